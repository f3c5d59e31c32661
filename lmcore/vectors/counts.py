"""Sparse term-document and word-context count matrices."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse

from lmcore.checks import validate_int
from lmcore.errors import InputError
from lmcore.progress import MANY_TOKENS, show_elapsed_time
from lmcore.text.interning import Interned, intern_tokens
from lmcore.vectors.wordvectors import WordVectors

Sentences = Iterable[Sequence[str]]
Documents = Mapping[str, Sequence[str]] | Sentences
MAX_WINDOW = 100


def term_document(documents: Documents) -> WordVectors:
    """Count each term in each document.

    Parameters
    ----------
    documents : mapping of str to list of str, or iterable of list of str
        Tokenized documents. A dict or pandas Series names them. Otherwise they are named d1,
        d2, and so on.

    Returns
    -------
    WordVectors
        A sparse matrix with a row for each term and a column for each document.

    Raises
    ------
    InputError
        If `documents` is not tokenized, or contains no words.

    Examples
    --------
    >>> from lmcore.vectors import term_document
    >>> term_document([["sweet", "sweet", "love"], ["sweet"]])["sweet"].tolist()
    [2.0, 1.0]
    """
    named_documents = list(documents.items()) if hasattr(documents, "items") else []
    words, ids, offsets = intern_tokens([tokens for _, tokens in named_documents] or documents)
    if not words:
        raise InputError("documents contains no words. Pass at least one non-empty document.")
    names = [str(name) for name, _ in named_documents] or [f"d{i}" for i in range(1, len(offsets))]
    # Each token puts a 1 in its document's column, and duplicate entries are summed.
    ones = sparse.csc_array((np.ones(len(ids), np.int32), ids, offsets.astype(np.int32)))
    return WordVectors(words, ones, names)


def word_context(
    sentences: Sentences | Interned, window: int = 2, min_count: int = 1, symmetric: bool = True
) -> WordVectors:
    """Count how often each pair of words co-occurs within a window.

    Parameters
    ----------
    sentences : iterable of list of str
        Tokenized sentences. A window never crosses a sentence boundary.
    window : int, default 2
        The maximum distance between the two words, from 1 to 100.
    min_count : int, default 1
        A rarer word gets no row or column, but still occupies its position in a window.
    symmetric : bool, default True
        Whether to count contexts on both sides, or only on the right.

    Returns
    -------
    WordVectors
        A sparse square matrix, with the words in descending order of frequency.

    Raises
    ------
    InputError
        If `sentences` is not tokenized, no word reaches `min_count`, or a setting is out of
        range.

    Examples
    --------
    >>> from lmcore.vectors import word_context
    >>> word_context([["drink", "hot", "tea"]], window=1)["hot"].tolist()
    [1.0, 0.0, 1.0]
    """
    validate_int("window", window, 1, MAX_WINDOW)
    (words, ids, offsets), _ = index_words(sentences, min_count)
    sentence_ids = np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))
    counts = sparse.csr_array((len(words), len(words)), dtype=np.int32)
    with show_elapsed_time("Counting contexts", len(ids) * window > 4 * MANY_TOKENS):
        for distance in range(1, window + 1):
            left, right = ids[:-distance], ids[distance:]
            is_pair = (
                (sentence_ids[:-distance] == sentence_ids[distance:]) & (left >= 0) & (right >= 0)
            )
            ones = np.ones(np.count_nonzero(is_pair), np.int32)
            counts += sparse.csr_array((ones, (left[is_pair], right[is_pair])), counts.shape)
        if symmetric:
            counts += counts.T
    return WordVectors(words, counts, words)


def index_words(sentences: Sentences | Interned, min_count: int) -> tuple[Interned, np.ndarray]:
    """Index the words by descending frequency, with -1 for a rare one, and return their counts."""
    validate_int("min_count", min_count, 1)
    types, ids, offsets = intern_tokens(sentences)
    if not types:
        raise InputError("sentences contains no words. Pass at least one non-empty sentence.")
    counts = np.bincount(ids)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
    if not len(order):
        raise InputError(
            f"No word occurs min_count={min_count} times. Use more text or lower min_count."
        )
    rank = np.full(len(types), -1, np.int32)
    rank[order] = np.arange(len(order))
    return Interned([types[i] for i in order.tolist()], rank[ids], offsets), counts[order]
