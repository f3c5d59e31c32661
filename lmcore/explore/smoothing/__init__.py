"""Explorers for the lesson on smoothing. Most take a corpus's counts, and the corpus."""

from lmcore.explore.smoothing.combining import backoff, contest, continuations, interpolation
from lmcore.explore.smoothing.discounting import add_k, choose_k, good_turing, holding_out, zeros

__all__ = [
    "add_k",
    "backoff",
    "choose_k",
    "contest",
    "continuations",
    "good_turing",
    "holding_out",
    "interpolation",
    "zeros",
]
