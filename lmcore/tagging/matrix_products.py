"""Compile the operator @ between a vector and the transition matrix as an inline loop.

Numba compiles @ as a BLAS call, whose overhead is several times the cost of a product over a dozen
states. These overloads apply only to `TransitionBlock`, and only in compiled code.
"""

import operator
from typing import NamedTuple

import numpy as np

from lmcore.jit import register_overload

# With NumPy's error model, x / 0 is inf. The fastmath flags allow sums to be vectorized.
FLOAT_OPTIONS: dict = {"error_model": "numpy", "fastmath": {"reassoc", "arcp", "contract"}}


class TransitionBlock(NamedTuple):
    """The first K rows and columns of the (K + 1) by (K + 1) array `a`, without a copy."""

    a: np.ndarray


def _multiply_left(vector: np.ndarray, block: TransitionBlock) -> np.ndarray:
    a, K = block.a, len(vector)
    product = np.zeros(K)
    for i in range(K):
        factor = vector[i]
        for j in range(K):
            product[j] += factor * a[i, j]
    return product


def _multiply_right(block: TransitionBlock, vector: np.ndarray) -> np.ndarray:
    a, K = block.a, len(vector)
    product = np.empty(K)
    for i in range(K):
        total = 0.0
        for j in range(K):
            total += a[i, j] * vector[j]
        product[i] = total
    return product


register_overload(operator.matmul, _multiply_left, **FLOAT_OPTIONS)
register_overload(operator.matmul, _multiply_right, **FLOAT_OPTIONS)
