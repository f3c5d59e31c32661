"""Document search (tf-idf, BM25) and word vectors (PPMI, SVD, word2vec)."""

from lmcore.vectors.association import explain_pmi, pmi, ppmi
from lmcore.vectors.bm25 import BM25
from lmcore.vectors.counts import term_document, word_context
from lmcore.vectors.ranking_metrics import compute_average_precision, compute_precision_at_k
from lmcore.vectors.reduction import svd, truncated_svd
from lmcore.vectors.similarity import cosine, dot, length
from lmcore.vectors.tfidf import TfIdf
from lmcore.vectors.word2vec import Word2Vec, one_update
from lmcore.vectors.wordvectors import UnknownWord, WordVectors, load_vectors

__all__ = [
    "BM25",
    "TfIdf",
    "UnknownWord",
    "Word2Vec",
    "WordVectors",
    "compute_average_precision",
    "compute_precision_at_k",
    "cosine",
    "dot",
    "explain_pmi",
    "length",
    "load_vectors",
    "one_update",
    "pmi",
    "ppmi",
    "svd",
    "term_document",
    "truncated_svd",
    "word_context",
]
