"""tf-idf weights, and search by the cosine between a query and each document."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from lmcore.checks import validate_int
from lmcore.errors import InputError
from lmcore.table import Table
from lmcore.text.frequencies import find_top_indices
from lmcore.text.interning import validate_tokens
from lmcore.vectors.counts import Documents, term_document
from lmcore.vectors.wordvectors import WordVectors

VARIANTS = ("count", "1+log", "log(1+count)", "binary")


def tf(count: Any, variant: str = "1+log") -> Any:
    """Compute the term frequency, for a count of 1 or more."""
    if variant == "1+log":
        return 1 + np.log10(count)
    if variant == "log(1+count)":
        return np.log10(1 + count)
    return count if variant == "count" else 1


def idf(df: Any, D: int) -> Any:
    """Compute the inverse document frequency of a term that is in df of the D documents."""
    return np.log10(D / df)


def tf_idf(counts: Any, variant: str = "1+log") -> Any:
    """Weight a term-document matrix. A count of 0 keeps the weight 0."""
    t, d = counts.nonzero()  # the term and the document of each other cell
    df = np.bincount(t)  # how many such cells each term has
    weights = tf(counts[t, d], variant) * idf(df, counts.shape[1])[t]
    return sparse.csr_array((weights, (t, d)), counts.shape)


class Hit(NamedTuple):
    """One search result.

    Attributes
    ----------
    document : str
        The document's name.
    score : float
        Its score for the query.
    shares : dict of str to float
        Each query term's contribution. They sum to `score`.
    """

    document: str
    score: float
    shares: dict[str, float]


class TfIdf:
    """A search index that ranks documents by the cosine of tf-idf vectors.

    Parameters
    ----------
    tf : {"1+log", "log(1+count)", "count", "binary"}, default "1+log"
        The term frequency variant. A change takes effect at the next `fit`.

    Attributes
    ----------
    counts, weights : WordVectors
        The term-document matrix, before and after weighting.
    df, idf : ndarray
        Each term's document frequency, and log10(D / df).
    lengths : ndarray
        The Euclidean length of each document's vector.

    Raises
    ------
    InputError
        If `tf` is not one of the variants.

    References
    ----------
    K. Spärck Jones, "A statistical interpretation of term specificity and its application in
    retrieval" (1972).

    Examples
    --------
    >>> from lmcore.vectors import TfIdf
    >>> index = TfIdf().fit([["sweet", "love"], ["sweet", "sorrow"]])
    >>> index.search(["love"])[0].document
    'd1'
    """

    def __init__(self, tf: str = "1+log") -> None:
        self.tf, self._variant = _validate_variant(tf), ""

    def fit(self, documents: Documents) -> TfIdf:
        """Index the documents, replacing any previous ones.

        Parameters
        ----------
        documents : mapping of str to list of str, or iterable of list of str
            Tokenized documents. A dict or pandas Series names them. Otherwise they are named d1,
            d2, and so on.

        Returns
        -------
        TfIdf
            This index.

        Raises
        ------
        InputError
            If `documents` is not tokenized, or contains no words.

        Examples
        --------
        >>> from lmcore.vectors import TfIdf
        >>> TfIdf().fit({"first": ["a", "b"], "second": ["a"]}).df.tolist()
        [2, 1]
        """
        variant, counts = _validate_variant(self.tf), term_document(documents)
        weights = WordVectors(counts.words, tf_idf(counts.matrix, variant), counts.columns)
        df = np.diff(counts.matrix.indptr)
        idfs, lengths = idf(df, counts.dim), np.sqrt((weights.matrix**2).sum(axis=0))
        # Assign the attributes last, so that an interrupt leaves the previous index intact.
        self._variant, self.counts, self.weights = variant, counts, weights
        self.df, self.idf, self.lengths = df, idfs, lengths
        return self

    def compute_query_weights(self, query: Iterable[str]) -> dict[str, float]:
        """Compute a query's tf-idf vector.

        Parameters
        ----------
        query : iterable of str
            The query's tokens. Terms that occur in no document are ignored.

        Returns
        -------
        dict of str to float
            The weight of each known term.

        Raises
        ------
        InputError
            If the index is not fitted, or `query` is not tokenized.

        Examples
        --------
        >>> from lmcore.vectors import TfIdf
        >>> index = TfIdf().fit([["sweet", "love"], ["sweet", "sorrow"]])
        >>> index.compute_query_weights(["sweet", "unseen"])
        {'sweet': 0.0}
        """
        if not self._variant:
            raise InputError("TfIdf is not fitted. Call fit(documents) first.")
        return {
            term: float(tf(count, self._variant) * self.idf[self.counts.get_row_index(term)])
            for term, count in Counter(validate_tokens(query)).items()
            if term in self.counts
        }

    def search(self, query: Iterable[str], n: int = 10) -> list[Hit]:
        """Rank the documents by their cosine with a query.

        Parameters
        ----------
        query : iterable of str
            The query's tokens. Terms that occur in no document are ignored.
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
        >>> from lmcore.vectors import TfIdf
        >>> index = TfIdf().fit([["sweet", "love"], ["sweet", "sorrow"]])
        >>> [(hit.document, hit.score) for hit in index.search(["love"])]
        [('d1', 1.0)]
        """
        q = {term: weight for term, weight in self.compute_query_weights(query).items() if weight}
        unit = np.array(list(q.values())) / math.hypot(*q.values())
        rows = self.weights.matrix[[self.weights.get_row_index(term) for term in q]]
        dots = unit @ rows
        matches = np.flatnonzero(dots > 0)
        top = matches[
            find_top_indices(dots[matches] / self.lengths[matches], validate_int("n", n, 1))
        ]
        shares = (rows[:, top].toarray() / self.lengths[top]).T * unit
        return [
            Hit(self.counts.columns[d], float(dots[d] / self.lengths[d]), dict(zip(q, term_shares)))
            for d, term_shares in zip(top, shares.tolist())
        ]

    def explain(self, query: Iterable[str], document: str) -> Table:
        """Tabulate the computation of one document's score.

        Parameters
        ----------
        query : iterable of str
            The query's tokens. Terms that occur in no document are ignored.
        document : str
            The document's name.

        Returns
        -------
        Table
            A row for each known query term. The last column sums to the cosine.

        Raises
        ------
        InputError
            If the index is not fitted, or `query` is not tokenized.
        UnknownWord
            If there is no such document.

        Examples
        --------
        >>> from lmcore.vectors import TfIdf
        >>> index = TfIdf().fit([["sweet", "love"], ["sweet", "sorrow"]])
        >>> index.explain(["love"], "d1").caption
        'd1: cosine 1, |query| = 0.301, |document| = 0.301'
        """
        q, d = self.compute_query_weights(query), self.counts.get_column_index(document)
        q_length, rows, cosine = math.hypot(*q.values()), [], 0.0
        for term in q:
            t = self.counts.get_row_index(term)
            count, weight = int(self.counts.matrix[t, d]), self.weights.matrix[t, d]
            term_frequency = float(tf(count, self._variant)) if count else 0.0
            share = q[term] * weight / (q_length * self.lengths[d]) if weight else 0.0
            rows.append(
                [term, self.df[t], self.idf[t], q[term], count, term_frequency, weight, share]
            )
            cosine += share
        query_columns = ["term", "df", "idf", "query weight"]
        document_columns = ["count", f"tf ({self._variant})", "document weight", "share"]
        lengths = f"|query| = {q_length:.4g}, |document| = {self.lengths[d]:.4g}"
        caption = f"{document}: cosine {cosine:.4g}, {lengths}"
        return Table(query_columns + document_columns, rows, caption)

    def __repr__(self) -> str:
        if not self._variant:
            return f"TfIdf(tf={self.tf!r}), not fitted"
        size = f"{len(self.counts):,} terms, {self.counts.dim:,} documents"
        return f"TfIdf(tf={self._variant!r}): {size}"


def _validate_variant(variant: str) -> str:
    if variant not in VARIANTS:
        raise InputError(f"tf must be one of {list(VARIANTS)}, but it is {variant!r}.")
    return variant
