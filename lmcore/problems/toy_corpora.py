"""Tiny corpora for the n-gram problems, and the table and notation that those share."""

from collections.abc import Callable
from functools import cache
from itertools import permutations
from typing import Any

from lmcore.ngram import NgramCounts
from lmcore.problems.problem import Grid
from lmcore.problems.stable_random import StableRandom
from lmcore.text import BOS, EOS

Sentence = tuple[str, ...]

# An adjective, three nouns, a transitive verb and an intransitive verb.
VOCABULARIES = [
    "young cats dogs foxes chase sleep",
    "good teachers students parents help listen",
    "big ships boats whales follow turn",
    "old kings queens poets admire travel",
    "hungry crows gulls hawks watch wait",
    "new players coaches fans trust cheer",
]


@cache
def list_sentences(vocabulary: str) -> list[Sentence]:
    """List the sentences of ``vocabulary``. Short ones occur twice, which doubles their weight."""
    adjective, *nouns, verb, intransitive = vocabulary.split()
    templates = ["{a} {intransitive}", "{a} {verb} {b}"] * 2
    templates += ["{adj} {a} {intransitive}", "{adj} {a} {verb} {b}", "{a} {verb} {adj} {b}"]
    return [
        tuple(
            template.format(adj=adjective, a=a, b=b, verb=verb, intransitive=intransitive).split()
        )
        for template in templates
        for a, b in permutations(nouns, 2)
    ]


def sample_corpus(rng: StableRandom, size: int) -> tuple[list[Sentence], list[Sentence]]:
    """Return ``size`` distinct sentences of one vocabulary, and its other sentences, shuffled."""
    sentences = list_sentences(rng.choice(VOCABULARIES))
    shuffled = list(dict.fromkeys(rng.sample(sentences, len(sentences))))
    return shuffled[:size], shuffled[size:]


def list_words(corpus: list[Sentence]) -> list[str]:
    return sorted({word for sentence in corpus for word in sentence})


def build_corpus_grid(corpus: list[Sentence]) -> Grid:
    return Grid(["Corpus"], [[f"`{' '.join([BOS, *sentence, EOS])}`"] for sentence in corpus])


def build_bigram_grid(
    counts: NgramCounts, words: list[str], format_count: Callable[[int], Any] = str
) -> Grid:
    """Return C(h w), with a row for each history and a column for each next token."""
    outcomes = [*words, EOS]
    rows = [
        [
            f"`{h}`",
            *(format_count(counts.count([h, w])) for w in outcomes),
            format_count(counts.count([h])),
        ]
        for h in [BOS, *words]
    ]
    return Grid(["h ↓  w →", *(f"`{w}`" for w in outcomes), "C(h)"], rows)


def P(word: str, *history: str) -> str:
    return f"P(`{word}` | `{' '.join(history)}`)" if history else f"P(`{word}`)"
