"""Explorers for the lesson on large language models. `gpt` is None if the weights are missing."""

from lmcore.explore.large_language_models.attention import (
    explore_attention_heads,
    explore_embeddings,
    explore_tiny_attention,
)
from lmcore.explore.large_language_models.compression import explore_compression
from lmcore.explore.large_language_models.context import explore_repetition, measure_context
from lmcore.explore.large_language_models.generation import (
    explore_failures,
    explore_sampling,
    explore_speculation,
)
from lmcore.explore.large_language_models.prediction import explore_next_token, explore_surprisal
from lmcore.explore.large_language_models.setup import load_lesson_model, split_corpus

__all__ = [
    "explore_attention_heads",
    "explore_compression",
    "explore_embeddings",
    "explore_failures",
    "explore_next_token",
    "explore_repetition",
    "explore_sampling",
    "explore_speculation",
    "explore_surprisal",
    "explore_tiny_attention",
    "load_lesson_model",
    "measure_context",
    "split_corpus",
]
