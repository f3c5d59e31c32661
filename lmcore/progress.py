"""One progress bar for all long work."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from functools import cache
from threading import RLock, Thread, current_thread
from typing import Any

lazy from tqdm.auto import tqdm

from lmcore.interrupts import defer_interrupts

LABEL_PREFIX = "» "  # begins every label, so that a bar can be left out of a saved notebook
MANY_TOKENS = 1_500_000  # A pass over more tokens than this can take a second or two.
_WORKER_NAME = "lmcore-worker"  # Such a thread shows no bar of its own.


@cache
@defer_interrupts()  # The first call imports tqdm and ipywidgets.
def _create_bar_class() -> Any:
    class Bar(tqdm):
        def close(self) -> None:
            super().close()
            # In a notebook, tqdm would leave a red bar for work that was stopped or ended early.
            if widget := getattr(self, "container", None):
                widget.close()

    Bar.set_lock(RLock())  # The default, a multiprocessing lock, starts a helper process.
    return Bar


def track_progress(label: str, items: Iterable[Any] | None = None, **options: Any) -> Any:
    """Return a tqdm bar that appears only after half a second, and is removed when closed.

    Loop over it, or give ``total=`` and call ``update`` inside ``with``.
    ``LMCORE_PROGRESS=0`` hides it, which keeps stored notebooks free of timings.
    """
    if os.environ.get("LMCORE_PROGRESS") == "0" or current_thread().name.startswith(_WORKER_NAME):
        options["disable"] = True
    options.setdefault("delay", 0.5)
    return _create_bar_class()(items, desc=LABEL_PREFIX + label, leave=False, **options)


def map_in_threads[T, R](label: str, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Map `function`, which should mostly release the GIL, over `items` on two threads.

    The calling thread takes items from the front, and a worker from the back. Put the largest job
    first: only the caller can be interrupted, and only it can reuse memory that was freed earlier.
    """
    pool = ThreadPoolExecutor(1, _WORKER_NAME)
    try:
        futures = [pool.submit(function, item) for item in reversed(items[1:])][::-1]
        jobs = track_progress(label, list(zip(items, [Future[R](), *futures])))
        return [function(item) if future.cancel() else future.result() for item, future in jobs]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def show_elapsed_time(label: str, is_shown: bool = True) -> Any:
    """Return a context manager that shows the elapsed time of a step with no known length.

    It appears at once, so pass ``is_shown=False`` for an input that is too small to need it.
    """
    if not is_shown:
        return nullcontext()
    bar_format = "{desc}: {elapsed_s:.0f} s"
    notice = track_progress(label, total=1, initial=1, delay=0, bar_format=bar_format, disable=None)

    def refresh_until_closed() -> None:
        while not notice.disable:  # closing a bar disables it
            time.sleep(0.25)
            notice.refresh()

    Thread(target=refresh_until_closed, daemon=True).start()
    return notice
