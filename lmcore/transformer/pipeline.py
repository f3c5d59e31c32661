"""Run a long text through the network on several cores, as a pipeline of chunks.

A chunk needs only the keys and values of the chunk before it, so it can follow one layer behind.
BLAS's own threads would leave all but one core idle during the softmax and the GELU.
"""

import math
import os
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lmcore.blas import use_one_blas_thread
from lmcore.transformer.network import Array, KeyValueCache, Network, run_network

CHUNK_SIZE = 160  # tokens, at most
MAX_THREADS = 8


class _ChainedCache(KeyValueCache):
    """One layer's cache for one chunk, which waits for the previous chunk to reach that layer."""

    def __init__(self, length: int, previous: Future[tuple[Array, Array]] | None) -> None:
        self.length, self.previous = length, previous
        self.extended: Future[tuple[Array, Array]] = Future()

    def extend(self, K: Array, V: Array) -> tuple[Array, Array]:
        if self.previous:
            (self.K, self.V), self.previous = self.previous.result(), None
        self.extended.set_result(super().extend(K, V))
        return self.K, self.V


class _Job(NamedTuple):
    chunk: range
    first_output: int  # The tokens before this index are only context.
    caches: list[_ChainedCache]


def _iterate_jobs(windows: Iterable[tuple[range, int]], layer_count: int) -> Iterator[_Job]:
    for window, first_output in windows:
        chunk_count = 2 * math.ceil(len(window) / (2 * CHUNK_SIZE))  # An even count suits 2 cores.
        bounds = np.unique(np.linspace(window.start, window.stop, chunk_count + 1).astype(int))
        previous: list[Future | None] = [None] * layer_count
        for start, stop in pairwise(bounds.tolist()):
            caches = [_ChainedCache(start - window.start, future) for future in previous]
            previous = [cache.extended for cache in caches]
            yield _Job(range(start, stop), max(first_output, start), caches)


def map_final_vectors(
    function: Callable[[Array, range], Array],
    network: Network,
    ids: Array,
    windows: Iterable[tuple[range, int]],
) -> Generator[Array]:
    """Yield ``function(x, indices)`` by chunks, where x has the final vectors of ``ids[indices]``.

    Each of `windows` is a range of indices, and the first of them whose vector is needed.
    """

    def run_job(job: _Job) -> Array:
        try:
            x = run_network(network, ids[job.chunk], [*job.caches])
        finally:
            for cache in job.caches:
                cache.extended.cancel()  # After an error, the next chunk must not block.
        indices = range(job.first_output, job.chunk.stop)
        return function(x[-len(indices) :], indices) if indices else np.zeros(0)

    jobs = _iterate_jobs(windows, len(network.blocks))
    thread_count = min(os.process_cpu_count() or 1, MAX_THREADS)
    with use_one_blas_thread(), ThreadPoolExecutor(thread_count) as pool:
        yield from pool.map(run_job, jobs, buffersize=thread_count + 1)
