"""Time one trial and measure its memory. The same code runs for lmcore and, on 3.12, for peers."""

import gc
import pkgutil
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

MIN_TOTAL_SECONDS = 0.5  # Repeat a trial five times, and a quick one until it has used this long.
MAX_TOTAL_SECONDS = 6  # Stop repeating once it has used this long.
SINGLE_RUN_SECONDS = 30  # A first run this long, well beyond any compilation, is not repeated.


class Trial(NamedTuple):
    """``run`` is timed. ``quality`` summarizes its result, and is not."""

    run: Callable[[], Any]
    quality: Callable[[Any], Any]


class Result(NamedTuple):
    seconds: float
    megabytes: float
    quality: Any


def read_megabytes(field: str) -> float:
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) / 1024


@contextmanager
def _sample_child_memory(samples: list[float]) -> Iterator[None]:
    """Sample the RSS of child programs, because their own peak would include the parent's."""
    stop_event, process = threading.Event(), psutil.Process()

    def sample_until_stopped() -> None:
        while not stop_event.wait(0.01):
            for child in process.children():
                with suppress(psutil.Error):
                    if child.name() != process.name():
                        samples.append(child.memory_info().rss / 2**20)

    thread = threading.Thread(target=sample_until_stopped)
    thread.start()
    try:
        yield
    finally:
        stop_event.set()
        thread.join()


def _needs_another_run(times: list[float]) -> bool:
    # The first run loads or compiles code, so it counts only if it is too slow for that to matter.
    first, later = sum(times[:1]), sum(times[1:])
    too_few = len(times) < 6 or later < MIN_TOTAL_SECONDS
    return too_few and later < MAX_TOTAL_SECONDS and first < SINGLE_RUN_SECONDS


def measure_trial(trial: Trial) -> Result:
    """Return the median time, and the peak memory that the work adds to its input (Linux only)."""
    gc.collect()  # Otherwise the trial pays for the collector's first traversal of its input.
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    baseline, child_samples = read_megabytes("VmRSS"), [0.0]
    times: list[float] = []
    while _needs_another_run(times):
        result = None
        with nullcontext() if times else _sample_child_memory(child_samples):
            start = time.perf_counter()
            result = trial.run()
            times.append(time.perf_counter() - start)
    peak = max(read_megabytes("VmHWM") - baseline, *child_samples)
    return Result(statistics.median(times[1:] or times), peak, trial.quality(result))


def measure_peer(function: str, arguments: dict[str, Any]) -> Result:
    """Measure the trial that ``benchmarks.peers.<function>(**arguments)`` returns."""
    return measure_trial(pkgutil.resolve_name(f"benchmarks.peers.{function}")(**arguments))
