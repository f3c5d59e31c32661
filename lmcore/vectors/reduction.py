"""Truncated singular value decomposition: dense, low-dimensional vectors from sparse ones."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import ArpackError, LinearOperator, aslinearoperator, svds

from lmcore.blas import use_one_blas_thread
from lmcore.checks import validate_float, validate_int
from lmcore.errors import InputError, ShapeError
from lmcore.progress import show_elapsed_time
from lmcore.text.frequencies import find_top_indices
from lmcore.vectors.similarity import to_dense
from lmcore.vectors.wordvectors import WordVectors

MAX_DIM = 1000
MIN_PARALLEL_ENTRIES = 200_000


def truncated_svd(matrix: Any, k: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Factorize the best rank-`k` approximation of a matrix as U diag(σ) Vᵀ.

    Parameters
    ----------
    matrix : ndarray or sparse array
        The matrix, of shape (m, n).
    k : int
        The rank, at most min(m, n, 1000).

    Returns
    -------
    U : ndarray
        The left singular vectors, of shape (m, k).
    sigma : ndarray
        The k largest singular values, in descending order.
    Vt : ndarray
        The right singular vectors, of shape (k, n).

    Raises
    ------
    InputError
        If `k` is out of range, or `matrix` is all zeros or not finite.

    Examples
    --------
    >>> import numpy as np
    >>> from lmcore.vectors import truncated_svd
    >>> truncated_svd(np.diag([1.0, 3.0, 2.0]), 2)[1].tolist()
    [3.0, 2.0]
    """
    validate_int("The number of dimensions", k, 1, min(*matrix.shape, MAX_DIM))
    if not 0 < abs(matrix).max() < np.inf:
        raise InputError(
            f"The largest magnitude in matrix is {abs(matrix).max():g}. An SVD needs a nonzero "
            "entry, and no infinity or NaN."
        )
    if min(matrix.shape) <= 2 * k + 1:
        U, sigma, Vt = np.linalg.svd(to_dense(matrix), full_matrices=False)
    else:
        U, sigma, Vt = _solve_iteratively(
            matrix.astype(np.result_type(matrix.dtype, "f4"), copy=False), k
        )
    # A singular vector's sign is arbitrary, so make its entry of largest magnitude positive.
    signs = np.sign(U[np.abs(U[:, :k]).argmax(axis=0), np.arange(k)])
    return U[:, :k] * signs, sigma[:k], Vt[:k] * signs[:, None]


def _view_rows(matrix: Any, start: int, stop: int) -> Any:
    """Return ``matrix[start:stop]`` of a CSR array, without copying its entries."""
    view = sparse.csr_array((stop - start, matrix.shape[1]), dtype=matrix.dtype)
    offsets = matrix.indptr
    entries = slice(offsets[start], offsets[stop])
    view.data, view.indices = matrix.data[entries], matrix.indices[entries]
    view.indptr = offsets[start : stop + 1] - offsets[start]
    return view


def _create_product(matrix: Any, pool: ThreadPoolExecutor) -> Callable[[np.ndarray], np.ndarray]:
    """Return the function x -> matrix @ x. For a large sparse matrix, `pool` does half the rows."""
    if not sparse.issparse(matrix) or matrix.nnz < MIN_PARALLEL_ENTRIES:
        return matrix.__matmul__
    rows = sparse.csr_array(matrix)  # A product by rows is three times as fast as one by columns.
    middle = rows.indptr.searchsorted(rows.nnz // 2)
    top, bottom = _view_rows(rows, 0, middle), _view_rows(rows, middle, rows.shape[0])

    def multiply(x: np.ndarray) -> np.ndarray:
        bottom_product = pool.submit(bottom.__matmul__, x)
        return np.concatenate([top @ x, bottom_product.result()])

    return multiply


def _solve_iteratively(matrix: Any, k: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Run ARPACK until the residual has no singular value above the k-th largest."""
    pool = ThreadPoolExecutor(1)
    multiply, multiply_transposed = (_create_product(m, pool) for m in (matrix, matrix.T))
    residual = operator = LinearOperator(
        matrix.shape, multiply, multiply_transposed, multiply, matrix.dtype, multiply_transposed
    )
    solve, batch_size = partial(svds, random_state=np.random.default_rng(0)), k
    U, Vt = (
        np.empty((operator.shape[0], 0), operator.dtype),
        np.empty((0, operator.shape[1]), operator.dtype),
    )
    sigma, squared_norm = np.empty(0, operator.dtype), (matrix**2).sum(dtype=float)
    # One run can miss repeated singular values, or fail, so it is repeated on the residual.
    with show_elapsed_time("Finding the SVD"), use_one_blas_thread(), pool:
        while len(sigma) < k or (
            sigma @ sigma < (1 - 1e-6) * squared_norm  # ARPACK fails on a zero residual
            and solve(residual, 1, tol=0.2)[1] > sigma[-1] + 1e-5 * sigma[0]
        ):
            try:
                u, s, vt = solve(residual, batch_size)
            except ArpackError:
                batch_size //= 2
                continue
            sigma = np.append(sigma, s)
            top_indices = find_top_indices(sigma, k)
            U, sigma, Vt = (
                np.hstack([U, u])[:, top_indices],
                sigma[top_indices],
                np.vstack([Vt, vt])[top_indices],
            )
            residual = operator - aslinearoperator(U * sigma) @ aslinearoperator(Vt)
    return U, sigma, Vt


def svd(vectors: WordVectors, dim: int = 100, power: float = 0.5) -> WordVectors:
    """Reduce word vectors to `dim` dense dimensions by truncated SVD.

    Parameters
    ----------
    vectors : WordVectors
        The vectors to reduce, usually weighted by PPMI.
    dim : int, default 100
        The number of dimensions to keep.
    power : float, default 0.5
        The exponent of the singular values. 1 best preserves dot products, and 0 weights all
        dimensions equally.

    Returns
    -------
    WordVectors
        Each word's row of U diag(σ)^power.

    Raises
    ------
    InputError
        If `dim` or `power` is out of range, or the matrix is all zeros.

    References
    ----------
    S. Deerwester and others, "Indexing by latent semantic analysis" (1990).

    Examples
    --------
    >>> from lmcore.vectors import svd, term_document
    >>> terms = term_document([["doctor", "cures"], ["physician", "cures"]])
    >>> round(svd(terms, dim=1).similarity("doctor", "physician"), 2)
    1.0
    """
    if not isinstance(vectors, WordVectors):
        raise ShapeError(
            f"vectors must be WordVectors, not {type(vectors).__name__}. "
            "Use ppmi(word_context(sentences))."
        )
    validate_float("power", power, 0, 1)
    U, sigma, _ = truncated_svd(vectors.matrix.astype(np.float32), dim)
    # Zero the rounding errors in empty rows and null dimensions, which a cosine would amplify.
    U[abs(vectors.matrix).sum(axis=1) == 0] = 0
    U[:, sigma < 1e-5 * sigma[0]] = 0
    return WordVectors(vectors.words, U * sigma**power)
