import threading

import numpy  # noqa: F401 (It loads BLAS.)
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from lmcore.blas import use_one_blas_thread
from lmcore.progress import map_in_threads


def test_map_in_threads_keeps_order_and_calls_once_for_each_item():
    calls = []
    results = map_in_threads("Testing", lambda x: calls.append(x) or x * x, range(200))
    assert results == [x * x for x in range(200)]
    assert sorted(calls) == list(range(200))


def test_map_in_threads_runs_two_items_at_once():
    barrier = threading.Barrier(2, timeout=30)
    assert sorted(map_in_threads("Testing", lambda _: barrier.wait(), "ab")) == [0, 1]


@pytest.mark.parametrize("items", [[0, 1], [1, 0]])
def test_map_in_threads_raises_error_of_any_item(items):
    with pytest.raises(ZeroDivisionError):
        map_in_threads("Testing", lambda x: 1 / x, items)


def test_use_one_blas_thread_restores_limit_after_overlapping_uses():
    def get_thread_counts():
        return {library["num_threads"] for library in threadpool_info()}

    first, second = use_one_blas_thread(), use_one_blas_thread()
    with threadpool_limits(2):
        expected = get_thread_counts()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert get_thread_counts() <= {1}
        second.__exit__(None, None, None)
        assert get_thread_counts() == expected
