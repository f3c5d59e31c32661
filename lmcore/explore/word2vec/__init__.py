"""Explorers for the lesson on word2vec."""

from lmcore.explore.word2vec.learning import one_at_a_time, sliding_window, two_architectures
from lmcore.explore.word2vec.meaning import analogies, bias, in_context, word_map
from lmcore.explore.word2vec.training import by_epoch, playground, scoreboard, side_by_side

__all__ = [
    "analogies",
    "bias",
    "by_epoch",
    "in_context",
    "one_at_a_time",
    "playground",
    "scoreboard",
    "side_by_side",
    "sliding_window",
    "two_architectures",
    "word_map",
]
