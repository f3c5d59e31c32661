"""What the explorers of n-gram models share: typed sentences and histories, and next-word bars."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.ngram import MLE, NgramCounts, NgramModel
from lmcore.text import BOS, EOS

MAX_WORDS = 40
NGRAM_NAMES = {1: "unigram", 2: "bigram", 3: "trigram"}


def parse_sentences(text: str, corpus: Corpus, max_length: int = MAX_WORDS) -> list[list[str]]:
    """Typed sentences in the corpus's lower-case tokens, less any markers: a model adds its own."""
    runs = (groupby(s, lambda token: token in (BOS, EOS)) for s in corpus.split(text, lower=True))
    sentences = [list(run) for groups in runs for is_marker, run in groups if not is_marker]
    kit.entered([token for sentence in sentences for token in sentence], max_length, "tokens")
    return sentences


def parse_sentence(text: str, corpus: Corpus, max_length: int = MAX_WORDS) -> list[str]:
    first, *remaining = parse_sentences(text, corpus, max_length)
    if remaining:
        raise InputError(f"Type one sentence. A second begins at “{remaining[0][0]}”.")
    return first


def parse_phrase(text: str, corpus: Corpus, min_length: int = 1) -> list[str]:
    """A typed run of tokens from within a sentence. Only what follows the last ``<s>`` counts."""
    first, *remaining = corpus.split(text, lower=True) or [[]]
    tokens = [BOS, *remaining[-1]] if remaining else first
    starts = [i for i, token in enumerate(tokens) if token == BOS]
    return kit.entered(tokens[max(starts, default=0) :], MAX_WORDS, "tokens", min_length)


def fit_unsmoothed_models(counts: NgramCounts) -> dict[int, NgramModel]:
    """The maximum likelihood model of each order."""
    return {n: NgramModel(n, MLE()).fit(counts) for n in range(1, counts.order + 1)}


def find_sentence_openings(counts: NgramCounts) -> list[str]:
    """The commonest ways to start a sentence, in two words and then in one."""
    orders = range(min(counts.order, 3), 1, -1)
    common = (ngram for n in orders for ngram, _ in counts.most_common(n, 500))
    return [" ".join(g[1:]) for g in common if g[0] == BOS and all(w[0].isalpha() for w in g[1:])]


def format_conditional(word: str, history: Sequence[str]) -> str:
    return f"P({word} | {' '.join(history)})" if history else f"P({word})"


def render_top_words(pairs: Sequence[tuple[str, float]], heading: str, **options: Any) -> Any:
    """Bars for the likeliest next words."""
    options = {"width": 150, "show": "{:.3f}".format, **options}
    return kit.bars(
        [w for w, _ in pairs], [p for _, p in pairs], (heading, "probability"), **options
    )
