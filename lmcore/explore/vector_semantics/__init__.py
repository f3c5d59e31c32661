"""Explorers for the lesson on vector semantics."""

from lmcore.explore.vector_semantics.contexts import guessing_game, neighbours, sparse_and_dense
from lmcore.explore.vector_semantics.documents import as_documents, dot_and_cosine, plays
from lmcore.explore.vector_semantics.meanings import ratings, relations, senses
from lmcore.explore.vector_semantics.retrieval import search, tune_bm25

__all__ = [
    "as_documents",
    "dot_and_cosine",
    "guessing_game",
    "neighbours",
    "plays",
    "ratings",
    "relations",
    "search",
    "senses",
    "sparse_and_dense",
    "tune_bm25",
]
