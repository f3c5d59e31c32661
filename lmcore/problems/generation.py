"""Generate a topic's problems by rejection sampling.

Each topic is a module with a function ``generate_problem(rng)``. It returns a `Problem`, or None
if the sampled numbers contain a tie, need a calculator, or do not show the topic's effect.
"""

import reprlib
import tomllib
from collections.abc import Hashable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path

from lmcore.errors import InputError
from lmcore.problems.problem import Part, Problem
from lmcore.problems.stable_random import StableRandom

TOPICS = (
    "zipf",
    "tokenization",
    "ngrams",
    "smoothing",
    "perplexity",
    "edit-distance",
    "naive-bayes",
    "bpe",
    "tfidf",
    "ppmi",
    "word2vec",
    "viterbi",
    "crf",
    "attention",
)


def validate_topic(topic: object) -> str:
    """Return ``topic`` in lower case, or raise InputError if it is not in `TOPICS`."""
    if not isinstance(topic, str) or topic.lower() not in TOPICS:
        raise InputError(
            f"topic {reprlib.repr(topic)} does not exist. Choose from {', '.join(TOPICS)}."
        )
    return topic.lower()


@cache
def _load_conceptual_questions() -> dict[str, list[dict[str, str]]]:
    return tomllib.loads(Path(__file__).with_name("conceptual_questions.toml").read_text("utf-8"))


def _select_conceptual_question(default: Part, topic: str, index: int) -> Part:
    """Return entry ``index``, cyclically, of ``default`` followed by the topic's alternatives."""
    parts = [default] + [
        default._replace(question=entry["question"], solution_steps=[entry["answer"]])
        for entry in _load_conceptual_questions()[topic]
    ]
    return parts[index % len(parts)]


def iterate_problems(topic: str, seed: int, namespace: str = "") -> Iterator[Problem]:
    """Yield problems without end. No two have the same data or the same numeric answers.

    ``namespace`` selects an independent sequence for the same ``seed``. Sheets use the default.
    """
    generate_problem = import_module(f"lmcore.problems.{topic.replace('-', '_')}").generate_problem
    rng = StableRandom(f"{namespace}{topic} {seed}")
    used_keys: set[Hashable] = set()
    question_index = seed
    while True:
        if (problem := generate_problem(rng)) is None:
            continue
        keys = [problem.deduplication_key, problem.list_numeric_answers()]
        if used_keys.isdisjoint(keys):
            used_keys.update(keys)
            *numeric_parts, default_question = problem.parts
            question = _select_conceptual_question(default_question, topic, question_index)
            yield problem._replace(parts=[*numeric_parts, question])
            question_index += 1
