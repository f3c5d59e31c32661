"""Explorers for the lesson on subwords."""

from lmcore.explore.bpe.comparing import bits, languages, side_by_side, units, vocabulary_size
from lmcore.explore.bpe.merging import count_or_score, encoding, learning
from lmcore.explore.bpe.shared import hold_out
from lmcore.explore.bpe.unigram import lattice, pruning

__all__ = [
    "bits",
    "count_or_score",
    "encoding",
    "hold_out",
    "languages",
    "lattice",
    "learning",
    "pruning",
    "side_by_side",
    "units",
    "vocabulary_size",
]
