"""What a student waits for in each lesson: python -m benchmarks.lessons [NUMBER ...]

Each lesson runs in a real kernel, whose peak memory is read from /proc (Linux only). A redraw is
the time from a control's change to the finished picture, on the first visit to each value.

Python's own bytecode should be there, as pip leaves it. With uv, pass --compile-bytecode.
"""

import argparse
import contextlib
import gc
import io
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime
from multiprocessing import get_context
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from lmcore.explore import GC_THRESHOLD
from tools.lessons import (
    LESSONS,
    find_explorers,
    list_interactions,
    list_slow_interactions,
    run_lesson_cells,
)

_PEAK = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"


def run(lesson: Path) -> str:
    """The lesson's time in all, in its first and slowest cells, and at most without any output."""
    notebook = nbformat.read(lesson, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(_PEAK))
    output_times: list[float] = []

    class Client(NotebookClient):
        def process_message(self, *arguments: object) -> object:
            output_times.append(time.perf_counter())
            return super().process_message(*arguments)

    env = os.environ | {"PYTHONPATH": str(lesson.parents[1])}  # the lesson's own lmcore
    Client(notebook, extra_arguments=["--log-level=ERROR"]).execute(cwd=lesson.parent, env=env)
    *cells, peak = [cell for cell in notebook.cells if cell.cell_type == "code"]

    def read_clock(cell: nbformat.NotebookNode, status: str) -> float:
        return datetime.fromisoformat(cell.metadata.execution[f"iopub.status.{status}"]).timestamp()

    times = [read_clock(cell, "idle") - read_clock(cell, "busy") for cell in cells]
    slowest = f"{max(times):.1f} (cell {times.index(max(times)) + 1})"
    silence = max(after - before for before, after in zip(output_times, output_times[1:]))
    figures = f"{sum(times):.1f} | {times[0]:.1f} | {slowest} | {silence:.1f}"
    return f"| {lesson.stem} | {figures} | {int(peak.outputs[0].text) / 1024:.0f} |"


def measure_redraws(lesson: Path, clock: Callable[[], float]) -> list[str]:
    def measure_ms(move: Callable[[], object]) -> float:
        start = clock()
        move()
        return 1000 * (clock() - start)

    os.environ["LMCORE_PROGRESS"] = "0"
    gc.set_threshold(*GC_THRESHOLD)  # as in a lesson's kernel
    with contextlib.redirect_stdout(io.StringIO()):
        cell_results = list(run_lesson_cells(lesson))
    rows = []
    for explorer in find_explorers(cell_results):
        times = [
            (measure_ms(move), description) for description, move in list_interactions(explorer)
        ] or [(0, "")]
        worst, description = max(times)
        median = statistics.median(t for t, _ in times)
        button = max(
            (measure_ms(move) for _, move in list_slow_interactions(explorer)), default=None
        )
        rows.append(
            f"| {lesson.name.split('_')[0]} | {explorer.title} | {median:.0f} "
            f"| {worst:.0f}{' MISS' * (worst > 100)} | {description} "
            f"| {button and round(button) or ''} |"
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numbers", nargs="*")
    parser.add_argument("--cold", action="store_true", help="as in a new install: nothing compiled")
    parser.add_argument("--cpu", action="store_true", help="time redraws by CPU, on a busy machine")
    parser.add_argument("--against", type=Path, help="another checkout, to time in turn with this")
    parser.add_argument("--no-redraws", action="store_true", help="time Run All alone")
    options = parser.parse_args()
    lessons = [n for n in LESSONS if not options.numbers or n.name.split("_")[0] in options.numbers]
    print("| Lesson | Seconds | First cell | Slowest cell | Longest silence | MB |")
    print("|---|--:|--:|--:|--:|--:|")
    for lesson in lessons:
        others = options.against.glob(f"notebooks/{lesson.name}") if options.against else []
        for path in [lesson, *others]:
            with tempfile.TemporaryDirectory() as empty:
                if options.cold:
                    os.environ["NUMBA_CACHE_DIR"] = empty
                print(run(path.resolve()), "" if path is lesson else "(the other)", flush=True)
    if options.cold or options.no_redraws:
        return
    print("\n| Lesson | Explorer | Median ms | Worst ms | Worst move | Button ms |")
    print("|---|---|--:|--:|---|--:|")
    clock = time.process_time if options.cpu else time.perf_counter
    for lesson in lessons:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            print(*pool.submit(measure_redraws, lesson, clock).result(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
