"""Defer KeyboardInterrupt in code that would lose it or be left in an inconsistent state."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def defer_interrupts() -> Iterator[None]:
    """Record SIGINT during the block, and call its handler when the block exits.

    Python discards an exception that is raised in a ctypes callback or a finalizer, and LLVM runs
    both while Numba compiles. An exception during an import leaves a package half initialized, and
    one raised while Numba converts a returned tuple of arrays becomes a SystemError.

    Examples
    --------
    >>> with defer_interrupts():
    ...     import fractions
    """
    # Python runs signal handlers in the main thread only.
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or not callable(handler := signal.getsignal(signal.SIGINT)):
        yield
        return
    interrupted_frames: list[FrameType | None] = []
    signal.signal(signal.SIGINT, lambda _, frame: interrupted_frames.append(frame))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if interrupted_frames:
            handler(signal.SIGINT, interrupted_frames[0])
