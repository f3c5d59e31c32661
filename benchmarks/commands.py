"""What an instructor or a student waits for at the command line: python -m benchmarks.commands

Each command runs once, in a new process. `benchmarks.grading` times the grading commands.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from lmcore.problems import TOPICS, practice_topic
from tools.browser import run_jupyterlab
from tools.lessons import ROOT

COMMANDS = [
    "data list",
    "problems viterbi --seed 1 --out one",
    f"problems {' '.join(TOPICS)} --seed 1 --variants 12 --out dozen",
    f"problems {' '.join(TOPICS)} --seed 1 --variants 120 --out class",
    "assign language_model --seed 1 --out course",
    "publish --from notebooks --out edition",
    "update student --from edition",
    "handouts --no-record --out site",
]


def time_lab_start() -> float:
    """Return the seconds until the server of `lmcore lab` accepts a connection."""
    start = time.perf_counter()
    with run_jupyterlab():
        return time.perf_counter() - start


def time_new_problems() -> list[float]:
    """Return the milliseconds of ten presses of New problem in each topic."""
    times = []
    for topic in TOPICS:
        session = practice_topic(topic, seed=0)  # Its buttons work only while it is referenced.
        for _ in range(10):
            start = time.perf_counter()
            session.buttons["New problem"].click()
            times.append(1000 * (time.perf_counter() - start))
    return times


def main() -> None:
    print("| Command | Seconds |\n|---|--:|")
    with TemporaryDirectory() as directory:
        (ROOT / "notebooks").copy(Path(directory, "notebooks"))
        (ROOT / "notebooks").copy(Path(directory, "student"))
        for command in COMMANDS:
            arguments, start = (
                [sys.executable, "-m", "lmcore", *command.split()],
                time.perf_counter(),
            )
            subprocess.run(arguments, cwd=directory, check=True, stdout=subprocess.DEVNULL)
            label = command.replace(" ".join(TOPICS), "(every topic)").partition(" --out")[0]
            print(f"| `{label}` | {time.perf_counter() - start:.1f} |", flush=True)
        print(f"| `lab` | {time_lab_start():.1f} |")
        with patch.dict(os.environ, NUMBA_CACHE_DIR=f"{directory}/cache"):
            print(f"| `lab`, with an empty compile cache | {time_lab_start():.1f} |")
    times = time_new_problems()
    print(f"\nNew problem: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")


if __name__ == "__main__":
    main()
