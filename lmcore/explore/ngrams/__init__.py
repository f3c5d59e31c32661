"""Explorers for the lesson on n-grams. Most take a corpus's counts, and the corpus."""

from lmcore.explore.ngrams.generating import beam, generator, top_p
from lmcore.explore.ngrams.predicting import keyboard, viewer
from lmcore.explore.ngrams.scoring import chain_rule, tables, underflow

__all__ = ["beam", "chain_rule", "generator", "keyboard", "tables", "top_p", "underflow", "viewer"]
