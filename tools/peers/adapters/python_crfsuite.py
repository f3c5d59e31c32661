"""CRFsuite, through python-crfsuite."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pycrfsuite

Features = list[list[str]]


def create_feature_extractor() -> Callable[[Sequence[str]], Features]:
    """Use the word, its shape, affixes of up to 4 letters, words within 2, shapes within 1."""

    @cache
    def describe_word(word: str) -> tuple[str, str, list[str]]:
        lower = word.lower()
        classes = (
            "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word
        )
        shape = re.sub(r"(.)\1+", r"\1", "".join(classes))
        affixes = [a for n in (1, 2, 3, 4) for a in (f"p{n}={lower[:n]}", f"s{n}={lower[-n:]}")]
        return lower, shape, ["bias", f"w={lower}", f"x={shape}", *affixes]

    def extract_features(words: Sequence[str]) -> Features:
        padding: Any = [("", "", [])] * 2
        v = padding + [describe_word(word) for word in words] + padding
        return [
            here[2] + [f"a={a[0]}", f"b={b[0]}", f"c={c[0]}", f"d={d[0]}", f"e={b[1]}", f"f={c[1]}"]
            for a, b, here, c, d in zip(v, v[1:], v[2:], v[3:], v[4:])
        ]

    return extract_features


def train_tagger(
    examples: Iterable[tuple[Features, Sequence[str]]], algorithm: str, parameters: dict[str, Any]
) -> pycrfsuite.Tagger:
    trainer, tagger = pycrfsuite.Trainer(algorithm, parameters, False), pycrfsuite.Tagger()
    for features, tags in examples:
        trainer.append(features, tags)
    with TemporaryDirectory() as directory:
        trainer.train(model_path := str(Path(directory, "model.crfsuite")))
        tagger.open(model_path)
    return tagger


def train_and_tag(
    train: list[Any], test: list[list[str]], algorithm: str, parameters: dict[str, Any]
) -> list[list[str]]:
    """Train on sentences of (word, tag) pairs, and return the tags of the test sentences."""
    extract_features = create_feature_extractor()
    columns = (zip(*sentence) for sentence in train)
    examples = ((extract_features(words), tags) for words, tags in columns)
    tagger = train_tagger(examples, algorithm, parameters)
    return [tagger.tag(extract_features(words)) for words in test]


def train_and_explain(examples: list[Any], features: Features) -> dict[str, Any]:
    """Return the parameters learned from examples, and the best tags for one sentence."""
    tagger = train_tagger(examples, "lbfgs", {})
    tags, info = tagger.tag(features), tagger.info()
    return {
        "state_features": [[*key, weight] for key, weight in info.state_features.items()],
        "transitions": [[*key, weight] for key, weight in info.transitions.items()],
        "tags": tags,
        "probability": tagger.probability(tags),
    }
