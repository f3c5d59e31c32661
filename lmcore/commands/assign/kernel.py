"""An IPython extension that limits the output and the memory of a submission being graded."""

import os
import sys
import threading
from collections.abc import Callable
from typing import Any
lazy import resource

from tqdm import tqdm

# Output limits for each cell. Further output is discarded, and execution continues.
MAX_CHARACTERS, MAX_DISPLAYS = 50_000, 50
MAX_MEMORY_BYTES = 3 * 2**30


def load_ipython_extension(shell: Any) -> None:
    """Install the limits in the kernel that owns `shell`."""
    remaining: dict[str, int] = {}

    def reset_limits(*_: Any) -> None:
        remaining.update(characters=MAX_CHARACTERS, displays=MAX_DISPLAYS)

    def limit_writer(write: Callable[[str], Any]) -> Callable[[str], int]:
        def write_truncated(text: str) -> int:
            if (limit := remaining["characters"]) > 0:
                remaining["characters"] -= len(text)
                write(text if len(text) < limit else f"{text[:limit]}\n... Output truncated ...\n")
            return len(text)

        return write_truncated

    def filter_display(message: Any) -> Any:
        remaining["displays"] -= 1
        return message if remaining["displays"] >= 0 else None

    reset_limits()
    shell.events.register("pre_run_cell", reset_limits)
    shell.display_pub.register_hook(filter_display)
    # exit() stops the kernel after a delay, so the failure would be attributed to a later cell.
    shell.ask_exit = lambda: None
    # tqdm's default lock is a semaphore, which Python reports as leaked when the kernel stops.
    tqdm.set_lock(threading.RLock())
    for stream in (sys.stdout, sys.stderr):
        vars(stream)["write"] = limit_writer(stream.write)
    # Each BLAS thread allocates a buffer, which counts towards MAX_MEMORY_BYTES.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", LMCORE_PROGRESS="0")
    if sys.platform == "linux":
        if resource.getrlimit(resource.RLIMIT_DATA)[1] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
