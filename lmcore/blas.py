"""Run BLAS on one thread, where its calls are too small to divide or the caller has threads."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

lazy from threadpoolctl import threadpool_limits

from lmcore.interrupts import defer_interrupts

_lock, _limit = Lock(), ExitStack()
_user_count = 0


@contextmanager
def use_one_blas_thread() -> Iterator[None]:
    """Limit the loaded BLAS libraries until the last concurrent user exits.

    The limit belongs to the process, so overlapping `threadpool_limits` could leave it in place.
    """
    global _user_count
    with ExitStack() as stack:
        with defer_interrupts(), _lock:
            if not _user_count:
                _limit.enter_context(threadpool_limits(1))
            _user_count += 1
            stack.callback(_release_limit)
        yield


def _release_limit() -> None:
    global _user_count
    with _lock:
        _user_count -= 1
        if not _user_count:
            _limit.close()
