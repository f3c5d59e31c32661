"""Pointwise mutual information: a pair's log probability, relative to independence."""

from typing import Any

import numpy as np
from scipy import sparse

from lmcore.checks import validate_float
from lmcore.errors import InputError, ShapeError
from lmcore.progress import MANY_TOKENS, show_elapsed_time
from lmcore.table import Table
from lmcore.vectors.wordvectors import WordVectors


def association(counts: Any, w: Any, c: Any, alpha: float = 1.0) -> Any:
    """Compute PMI(w, c) for row w and column c of a count matrix, or for arrays of such pairs."""
    rows = counts.sum(axis=1)
    columns = counts.sum(axis=0) ** alpha
    p_pair = counts[w, c] / rows.sum()
    p_word = rows / rows.sum()
    p_context = columns / columns.sum()
    return np.log2(p_pair / (p_word[w] * p_context[c]))


def positive_pmi(counts: Any, alpha: float = 1.0) -> Any:
    """Compute the matrix of max(PMI, 0). A count of 0 stays 0, so the matrix stays sparse."""
    w, c = counts.nonzero()
    cells = np.maximum(association(counts, w, c, alpha), 0)
    return sparse.csr_array((cells, (w, c)), counts.shape)


def ppmi(counts: WordVectors, alpha: float = 1.0) -> WordVectors:
    """Weight a count matrix by positive pointwise mutual information.

    Parameters
    ----------
    counts : WordVectors
        Co-occurrence counts, as from `word_context`.
    alpha : float, default 1
        The exponent of the context counts, above 0 and at most 1. A value below 1 lowers the
        PMI of rare contexts.

    Returns
    -------
    WordVectors
        The sparse matrix of max(PMI, 0), in bits.

    Raises
    ------
    InputError
        If `counts` is all zeros or has a negative entry, or `alpha` is out of range.

    References
    ----------
    K. Church and P. Hanks, "Word association norms, mutual information, and lexicography"
    (1990).

    Examples
    --------
    >>> from lmcore.vectors import WordVectors, ppmi
    >>> counts = WordVectors(["tea", "idea"], [[4, 4], [0, 8]], ["hot", "the"])
    >>> ppmi(counts)["tea"].tolist()
    [1.0, 0.0]
    """
    matrix = _validate_counts(counts, alpha)
    with show_elapsed_time("Computing PPMI", matrix.nnz > 4 * MANY_TOKENS):
        weights = positive_pmi(matrix, alpha)
    return WordVectors(counts.words, weights, counts.columns)


def pmi(counts: WordVectors, word: str, context: str, alpha: float = 1.0) -> float:
    """Compute the pointwise mutual information of one word and one context.

    Parameters
    ----------
    counts : WordVectors
        Co-occurrence counts, as from `word_context`.
    word, context : str
        The row and the column.
    alpha : float, default 1
        The exponent of the context counts, above 0 and at most 1. A value below 1 lowers the
        PMI of rare contexts.

    Returns
    -------
    float
        The PMI in bits, or minus infinity if the pair's count is 0.

    Raises
    ------
    InputError
        If `counts` is all zeros or has a negative entry, or `alpha` is out of range.
    UnknownWord
        If `word` or `context` is not in `counts`.

    References
    ----------
    K. Church and P. Hanks, "Word association norms, mutual information, and lexicography"
    (1990).

    Examples
    --------
    >>> from lmcore.vectors import WordVectors, pmi
    >>> counts = WordVectors(["tea", "idea"], [[4, 4], [0, 8]], ["hot", "the"])
    >>> pmi(counts, "tea", "hot")
    1.0
    """
    matrix, w, c = (
        _validate_counts(counts, alpha),
        counts.get_row_index(word),
        counts.get_column_index(context),
    )
    return float(association(matrix, w, c, alpha)) if matrix[w, c] else -np.inf


def explain_pmi(counts: WordVectors, word: str, context: str, alpha: float = 1.0) -> Table:
    """Tabulate the computation of one cell of the PPMI matrix.

    Parameters
    ----------
    counts : WordVectors
        Co-occurrence counts, as from `word_context`.
    word, context : str
        The row and the column.
    alpha : float, default 1
        The exponent of the context counts, above 0 and at most 1. A value below 1 lowers the
        PMI of rare contexts.

    Returns
    -------
    Table
        The three probabilities, the PMI and the PPMI, each with its arithmetic.

    Raises
    ------
    InputError
        If `counts` is all zeros or has a negative entry, or `alpha` is out of range.
    UnknownWord
        If `word` or `context` is not in `counts`.

    Examples
    --------
    >>> from lmcore.vectors import WordVectors, explain_pmi
    >>> counts = WordVectors(["tea", "idea"], [[4, 4], [0, 8]], ["hot", "the"])
    >>> explain_pmi(counts, "tea", "hot").rows[0][:2]
    ['P(tea, hot)', '4 / 16']
    """
    bits, c = pmi(counts, word, context, alpha), counts.get_column_index(context)
    count, row_sum = float(counts[word][c]), float(counts[word].sum())
    column_sums = counts.matrix.sum(axis=0, dtype=float)
    total, smoothed_total = column_sums.sum(), (column_sums**alpha).sum()
    p_pair, p_word, p_context = (
        count / total,
        row_sum / total,
        column_sums[c] ** alpha / smoothed_total,
    )
    context_fraction = f" / {total:,.10g}" if alpha == 1 else f"^{alpha:g} / {smoothed_total:,.6g}"
    rows = [
        [f"P({word}, {context})", f"{count:,.10g} / {total:,.10g}", p_pair],
        [f"P({word}) as a word", f"{row_sum:,.10g} / {total:,.10g}", p_word],
        [f"P({context}) as a context", f"{column_sums[c]:,.10g}{context_fraction}", p_context],
        ["PMI", f"log2({p_pair:.4g} / ({p_word:.4g} × {p_context:.4g}))", bits],
        ["PPMI", f"max({bits:.4g}, 0)", max(bits, 0.0)],
    ]
    return Table(["quantity", "working", "value"], rows, highlight=[4])


def _validate_counts(counts: WordVectors, alpha: float) -> Any:
    if not isinstance(counts, WordVectors):
        raise ShapeError(
            f"counts must be WordVectors, not {type(counts).__name__}. Use word_context(sentences)."
        )
    if not validate_float("alpha", alpha, 0, 1):
        raise InputError("alpha is 0, but must be above 0. Use 1 for plain PMI, or 0.75 to smooth.")
    matrix = sparse.csr_array(counts.matrix)
    if not matrix.nnz:
        raise InputError("counts is all zeros. PMI needs a sentence of two words or more.")
    if matrix.data.min() < 0:
        raise InputError(f"counts must not be negative, but contains {matrix.data.min():g}.")
    return matrix
