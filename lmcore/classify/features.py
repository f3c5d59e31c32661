"""A classifier's features: the tokens of a document, and then their counts."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse, sparray

from lmcore.checks import validate_int
from lmcore.errors import InputError
from lmcore.text.interning import intern_tokens, validate_tokens

type Documents = Iterable[Sequence[str]] | np.ndarray | sparray


def character_ngrams(text: str, n: int) -> list[str]:
    """List every run of n characters, spaces included.

    Parameters
    ----------
    text : str
        The text to cut.
    n : int
        The length of each n-gram, at least 1.

    Returns
    -------
    list of str
        The overlapping n-grams, in order.

    Raises
    ------
    InputError
        If `n` is not a positive integer.

    Examples
    --------
    >>> from lmcore.classify import character_ngrams
    >>> character_ngrams("a cat", 3)
    ['a c', ' ca', 'cat']
    """
    return [text[i : i + n] for i in range(len(text) - validate_int("n", n, 1) + 1)]


def with_bigrams(document: Sequence[str]) -> list[str]:
    """List the tokens, and then each adjacent pair as one more token.

    Parameters
    ----------
    document : list of str
        The tokens.

    Returns
    -------
    list of str
        The tokens, followed by the bigrams, each joined by a space.

    Raises
    ------
    InputError
        If `document` is not a list of strings.

    Examples
    --------
    >>> from lmcore.classify import with_bigrams
    >>> with_bigrams(["not", "good"])
    ['not', 'good', 'not good']
    """
    tokens = validate_tokens(document)
    return tokens + [f"{first} {second}" for first, second in zip(tokens, tokens[1:])]


def _is_matrix(documents: Documents) -> bool:
    return (
        issparse(documents) or isinstance(documents, np.ndarray) and documents.dtype.kind in "biuf"
    )


def _validate_matrix(matrix: Documents, vocabulary: dict[Any, int] | None) -> csr_array:
    X = csr_array(matrix, dtype=float, copy=True)
    if X.ndim != 2 or not (np.isfinite(X.data) & (X.data >= 0)).all():
        raise InputError(
            f"documents is a matrix of shape {X.shape}. It must have a row for each document and "
            "a column for each feature, and only finite values of at least 0."
        )
    if vocabulary is not None and (0 not in vocabulary or len(vocabulary) != X.shape[1]):
        raise InputError(
            f"documents is a matrix with {X.shape[1]:,} columns, which are not the features that "
            "the model was fitted to. Pass documents in the form that fit was given."
        )
    X.eliminate_zeros()
    return X


def _count_tokens(
    documents: Documents, vocabulary: dict[Any, int] | None
) -> tuple[csr_array, dict[Any, int]]:
    types, columns, offsets = intern_tokens(documents)
    if vocabulary is None:
        vocabulary = dict(zip(types, range(len(types))))
    elif 0 in vocabulary:
        raise InputError(
            "documents holds tokens, but the model was fitted to a matrix. Pass a matrix from the "
            "same vectorizer."
        )
    else:
        columns = np.array([vocabulary.get(word, -1) for word in types], np.int32)[columns]
        known = np.flatnonzero(columns >= 0)
        columns, offsets = columns[known], np.searchsorted(known, offsets)
    shape = len(offsets) - 1, len(vocabulary)
    return csr_array((np.ones(len(columns)), columns, offsets), shape), vocabulary


def count_features(
    documents: Documents, binary: bool, vocabulary: dict[Any, int] | None = None
) -> tuple[csr_array, dict[Any, int]]:
    """Return X, where X[d, w] counts feature w in document d, and each feature's column index.

    Tokens outside a given `vocabulary` are dropped. With `binary`, no count is above 1. The
    features of a matrix, such as a vectorizer's output, are its column indices.
    """
    if _is_matrix(documents):
        X = _validate_matrix(documents, vocabulary)
        vocabulary = vocabulary or {column: column for column in range(X.shape[1])}
    else:
        X, vocabulary = _count_tokens(documents, vocabulary)
    X.sum_duplicates()
    if binary:
        X.data[:] = 1
    return X, vocabulary
