"""Taggers beside NLTK's TnT and CRFsuite, and Baum-Welch beside hmmlearn.

"Train and tag" runs from lists of tagged sentences to the test set's tags, on one core. That
includes features, and for CRFsuite the model file that it cannot tag without. Medium is Brown with
universal tags. Large adds the dictionaries' 10 million tokens to Brown's training set, tagged by
TnT as trained on that set, so neither CRF learns from its own output. Both sizes are scored on
Brown's test set. Entities are WikiNEuRal's. The Penn tags are the 49 of the English Web Treebank.

CRFsuite gets the word, its shape, affixes of up to 4 letters, words within 2 and shapes within 1,
built with cached string operations. It runs its passive-aggressive trainer for 5 passes, which on
development data is within 0.05 points of the accuracy of 10. On the large text it makes 3, as
lmcore does. TnT has its capitalization flag on, which makes it quicker and more accurate.

Baum-Welch starts from a random 12-state model, on Brown's words. lmcore's time includes turning
words into numbers; hmmlearn is handed an array, and uses its faster "scaling" sums.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
lazy from nltk.tag.tnt import TnT

import lmcore as lm
from benchmarks import texts
from benchmarks.harness import OURS, Job, PeerTrial
from benchmarks.measurement import Trial
from lmcore.tagging import accuracy
from lmcore.text.reading import pause_garbage_collection, read_sentences

TagFunction = Callable[[list[list[str]]], Any]  # from sentences to their tags
STATE_COUNT, ROUND_COUNT = 12, 3
TASKS = {  # The corpus and the tag set of each task.
    "universal": ("brown", "universal"),
    "penn": ("ewt", "xpos"),
    "entities": ("wikineural", "entities"),
}
_get_temporary_directory = cache(tempfile.TemporaryDirectory)


def load_tagged_dictionaries(train: Any) -> Any:
    """Return the large text with TnT's tags. A file caches it for all the processes of a run."""
    path = Path(
        os.environ.get(texts.SCRATCH) or _get_temporary_directory().name, "large-tagged.txt"
    )
    if not path.exists():
        sentences = read_sentences(texts.text("large"), "large")
        lines = zip(map(" ".join, sentences), map(" ".join, train_tnt(train)(sentences)))
        path.write_text("\n".join(map("\t".join, lines)), "utf-8")
    with pause_garbage_collection():
        rows = (line.split("\t") for line in path.read_text("utf-8").split("\n"))
        return [list(zip(*(map(sys.intern, field.split()) for field in row))) for row in rows]


def train_lmcore(class_name: str, train: Any) -> TagFunction:
    return getattr(lm, class_name)().fit(train).tag_all


def train_tnt(train: Any) -> TagFunction:
    tagger = TnT(C=True)
    tagger.train(train)
    return lambda sentences: [[tag for _, tag in tagger.tag(words)] for words in sentences]


def load_task(task: str, size: str) -> tuple[Any, list[list[str]], Callable[[Any], str]]:
    """Return the training set, the test set's words, and a function that scores their tags."""
    corpus, tag_set = TASKS[task]
    train, test = (lm.load(corpus).tagged(split, tag_set) for split in ("train", "test"))
    if size == "large":
        train = train + load_tagged_dictionaries(train)
    words, gold = ([[pair[i] for pair in sentence] for sentence in test] for i in (0, 1))

    def format_quality(predicted: Any) -> str:
        if task == "entities":
            return f"span F1 {lm.span_f1(gold, predicted):.3f}"
        return f"accuracy {accuracy(gold, predicted):.2%}"

    return train, words, format_quality


def prepare_tagging(task: str, fit: Callable[[Any], TagFunction], size: str) -> Trial:
    train, words, format_quality = load_task(task, size)
    return Trial(lambda: fit(train)(words), format_quality)


def prepare_crfsuite(task: str, size: str) -> PeerTrial:
    train, words, format_quality = load_task(task, size)
    arguments = {"train": train, "test": words, "iterations": 3 if size == "large" else 5}
    return PeerTrial("python_crfsuite.prepare_tagging", arguments, format_quality)


def format_log_likelihood(value: float) -> str:
    return f"log-likelihood {value:,.0f}"


def prepare_baum_welch(side: str, size: str) -> Trial | PeerTrial:
    sentences, rng = texts.sentences(size), np.random.default_rng(0)
    ids = {word: k for k, word in enumerate(dict.fromkeys(w for s in sentences for w in s))}
    start = rng.dirichlet(np.ones(STATE_COUNT))
    tables = [start, *(rng.dirichlet(np.ones(n), STATE_COUNT) for n in (STATE_COUNT, len(ids)))]
    if side == OURS:
        return Trial(
            lambda: (
                lm.HMM(*tables, symbols=list(ids)).fit(sentences, ROUND_COUNT).log_likelihoods[-1]
            ),
            format_log_likelihood,
        )
    sequences = [[ids[word] for word in sentence] for sentence in sentences]
    arguments = {"tables": tables, "sequences": sequences, "iterations": ROUND_COUNT}
    return PeerTrial("hmmlearn.prepare_baum_welch", arguments, format_log_likelihood)


def create_crf_sides(task: str) -> dict[str, Any]:
    return {
        OURS: partial(prepare_tagging, task, partial(train_lmcore, "CRFTagger")),
        "CRFsuite": partial(prepare_crfsuite, task),
    }


SIZES = ("medium", "large")
JOBS = [
    Job(
        "HMM: train and tag",
        {
            OURS: partial(prepare_tagging, "universal", partial(train_lmcore, "HMMTagger")),
            "TnT": partial(prepare_tagging, "universal", train_tnt),
        },
        SIZES,
    ),
    Job("CRF: train and tag", create_crf_sides("universal"), SIZES),
    Job("CRF with Penn tags: train and tag", create_crf_sides("penn"), ("small",)),
    Job("CRF entities: train and tag", create_crf_sides("entities"), ("small",)),
    Job(
        f"Baum-Welch, {ROUND_COUNT} rounds",
        {side: partial(prepare_baum_welch, side) for side in (OURS, "hmmlearn")},
        ("medium",),
    ),
]
