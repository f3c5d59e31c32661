import numpy as np
from scipy import sparse

from lmcore.vectors import reduction, truncated_svd


def test_truncated_svd_on_two_threads_equals_dense_svd(monkeypatch):
    monkeypatch.setattr(reduction, "MIN_PARALLEL_ENTRIES", 1)
    matrix = sparse.random_array((60, 45), density=0.2, format="csr", rng=0)
    U, sigma, Vt = truncated_svd(matrix, 4)
    dense_U, dense_sigma, dense_Vt = np.linalg.svd(matrix.toarray())
    assert np.allclose(U * sigma @ Vt, dense_U[:, :4] * dense_sigma[:4] @ dense_Vt[:4])
