"""The dot product, Euclidean length and cosine similarity, and conversion to float arrays."""

import math
from collections.abc import Iterable
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from lmcore.errors import InputError, ShapeError


def dot(v: ArrayLike, w: ArrayLike) -> float:
    """Compute the dot product, v · w = v₁w₁ + v₂w₂ + ...

    Parameters
    ----------
    v, w : array_like
        Vectors of the same size. Two pandas Series are aligned by their labels.

    Returns
    -------
    float
        The sum of the elementwise products.

    Raises
    ------
    InputError
        If an argument is not a vector of finite numbers, or the sizes differ.

    Examples
    --------
    >>> from lmcore.vectors import dot
    >>> dot([4, 3], [3, 4])
    24.0
    """
    v, w = to_float_array(v, ()), to_float_array(w, v.keys() if hasattr(v, "keys") else ())
    if len(v) != len(w):
        raise ShapeError(
            f"v and w must have the same size, but have {len(v)} and {len(w)} entries."
        )
    return float(v @ w.astype(float))


def length(v: ArrayLike) -> float:
    """Compute the Euclidean length, |v| = √(v · v).

    Parameters
    ----------
    v : array_like
        The vector.

    Returns
    -------
    float
        Its length.

    Raises
    ------
    InputError
        If `v` is not a vector of finite numbers.

    Examples
    --------
    >>> from lmcore.vectors import length
    >>> length([4, 3])
    5.0
    """
    return math.sqrt(dot(v, v))


def cosine(v: ArrayLike, w: ArrayLike) -> float:
    """Compute v · w / |v||w|, or 0 if either vector is all zeros.

    Parameters
    ----------
    v, w : array_like
        Vectors of the same size. Two pandas Series are aligned by their labels.

    Returns
    -------
    float
        The cosine of the angle between them, from -1 to 1.

    Raises
    ------
    InputError
        If an argument is not a vector of finite numbers, or the sizes differ.

    Examples
    --------
    >>> from lmcore.vectors import cosine
    >>> cosine([4, 3], [3, 4])
    0.96
    """
    product, lengths = dot(v, w), length(v) * length(w)
    return min(max(product / lengths, -1.0), 1.0) if lengths else 0.0  # rounding may exceed ±1


def to_dense(matrix: Any) -> np.ndarray:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def to_float_array(values: Any, *axes: Iterable[Any]) -> np.ndarray:
    """Copy a vector or matrix to finite floats, preserving float32.

    Each of `axes` gives one axis's labels, by which a pandas Series or DataFrame is reordered.
    """
    try:
        array = np.array(values, np.float32 if getattr(values, "dtype", 0) == "f4" else float)
    except TypeError, ValueError:
        array = np.empty(())
    if array.ndim != len(axes):
        expected_shapes = [
            "a vector, like [1, 0, 2]",
            "rows of equal length, like [[1, 0], [2, 3]]",
        ]
        raise ShapeError(f"Expected {expected_shapes[len(axes) - 1]}, but got {brief(values)}.")
    if not np.isfinite(array).all():
        value = array[~np.isfinite(array)][0]
        raise InputError(f"A vector contains {value}. Every entry must be a finite number.")
    for axis, (actual, expected) in enumerate(zip(getattr(values, "axes", ()), map(list, axes))):
        if actual.is_unique and len(actual) == len(expected) and set(actual) == set(expected):
            array = array.take(actual.get_indexer(expected), axis)
        elif expected and list(actual) not in (expected, list(range(len(actual)))):
            raise InputError(
                f"Expected the labels {brief(expected)}, but got {brief(list(actual))}."
            )
    return array
