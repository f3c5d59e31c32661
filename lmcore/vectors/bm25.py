"""BM25: search with saturating term frequencies, normalized by document length."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from lmcore.checks import validate_float, validate_int
from lmcore.errors import InputError
from lmcore.text.frequencies import find_top_indices
from lmcore.text.interning import validate_tokens
from lmcore.vectors.counts import Documents, term_document
from lmcore.vectors.tfidf import Hit, idf
from lmcore.vectors.wordvectors import WordVectors

MAX_K1 = 1000


def compute_bm25_tf(count: Any, relative_length: Any, k1: float, b: float) -> Any:
    """Compute BM25's term frequency, for a count of 1 or more."""
    length_factor = 1 - b + b * relative_length
    return count * (k1 + 1) / (count + k1 * length_factor)


class BM25:
    """A search index that ranks documents by BM25.

    This is the ATIRE variant, with the idf of `TfIdf`: log10(D / df), which is never negative.
    A changed setting takes effect at the next `fit`.

    Parameters
    ----------
    k1 : float, default 1.2
        How slowly the term frequency saturates, from 0 to 1,000. With 0, counts are ignored.
    b : float, default 0.75
        The strength of the length normalization, from 0 to 1. With 0, lengths are ignored.

    Attributes
    ----------
    counts : WordVectors
        The term-document matrix.
    relative_lengths : ndarray
        Each document's number of tokens, divided by the mean.

    Raises
    ------
    InputError
        If `k1` or `b` is out of range.

    References
    ----------
    S. Robertson and H. Zaragoza, "The probabilistic relevance framework: BM25 and beyond"
    (2009).

    Examples
    --------
    >>> from lmcore.vectors import BM25
    >>> index = BM25().fit([["love", "is", "sweet"], ["love"], ["sorrow"]])
    >>> [hit.document for hit in index.search(["love"])]
    ['d2', 'd1']
    """

    def __init__(self, k1: float = 1.2, b: float = 0.75) -> None:
        self.k1, self.b = k1, b
        self._validate_settings()
        self._fitted_settings: tuple[float, float] | None = None

    def _validate_settings(self) -> tuple[float, float]:
        return validate_float("k1", self.k1, 0, MAX_K1), validate_float("b", self.b, 0, 1)

    def fit(self, documents: Documents) -> BM25:
        """Index the documents, replacing any previous ones.

        Parameters
        ----------
        documents : mapping of str to list of str, or iterable of list of str
            Tokenized documents. A dict or pandas Series names them. Otherwise they are named d1,
            d2, and so on.

        Returns
        -------
        BM25
            This index.

        Raises
        ------
        InputError
            If `documents` is not tokenized, or contains no words.

        Examples
        --------
        >>> from lmcore.vectors import BM25
        >>> BM25().fit({"first": ["a", "b"], "second": ["a"]})
        BM25(k1=1.2, b=0.75): 2 terms, 2 documents
        """
        settings, counts = self._validate_settings(), term_document(documents)
        lengths = counts.matrix.sum(axis=0)
        self.counts, self.relative_lengths = counts, lengths / lengths.mean()
        self._fitted_settings = settings
        return self

    def search(self, query: Iterable[str], n: int = 10) -> list[Hit]:
        """Rank the documents by the sum of tf × idf over the query's tokens.

        Parameters
        ----------
        query : iterable of str
            The query's tokens. Terms that occur in no document are ignored. A repeated term
            counts each time.
        n : int, default 10
            The maximum number of results.

        Returns
        -------
        list of Hit
            The documents that score above 0, best first. Ties keep the documents' order.

        Raises
        ------
        InputError
            If the index is not fitted, or `query` is not tokenized.

        Examples
        --------
        >>> from lmcore.vectors import BM25
        >>> [hit] = BM25().fit([["love"], ["sorrow"]]).search(["love"])
        >>> hit.document, round(hit.score, 3)
        ('d1', 0.301)
        """
        if self._fitted_settings is None:
            raise InputError("BM25 is not fitted. Call fit(documents) first.")
        return rank_by_bm25(self.counts, self.relative_lengths, query, *self._fitted_settings, n)

    def __repr__(self) -> str:
        k1, b = self._fitted_settings or (self.k1, self.b)
        name = f"BM25(k1={k1}, b={b})"
        if self._fitted_settings is None:
            return f"{name}, not fitted"
        return f"{name}: {len(self.counts):,} terms, {self.counts.dim:,} documents"


def rank_by_bm25(
    counts: WordVectors,
    relative_lengths: np.ndarray,
    query: Iterable[str],
    k1: float,
    b: float,
    n: int,
) -> list[Hit]:
    """Return the n best documents of a term-document matrix, omitting those that score 0."""
    query_counts = Counter(term for term in validate_tokens(query) if term in counts)
    rows = counts.matrix[[counts.get_row_index(term) for term in query_counts]]
    term_weights = idf(np.diff(rows.indptr), counts.dim) * list(query_counts.values())
    cells = rows.tocoo()
    t, d = cells.coords  # the query term and the document of each nonzero count
    weights = compute_bm25_tf(cells.data, relative_lengths[d], k1, b) * term_weights[t]
    shares = sparse.csr_array((weights, (t, d)), rows.shape)
    scores = shares.sum(axis=0)
    top = [d for d in find_top_indices(scores, validate_int("n", n, 1)) if scores[d] > 0]
    return [
        Hit(counts.columns[d], float(scores[d]), dict(zip(query_counts, term_shares)))
        for d, term_shares in zip(top, shares[:, top].toarray().T.tolist())
    ]
