"""Print time, memory and quality for each job, and how it compares with each peer."""

import argparse
import os
import subprocess
import sys
from tempfile import TemporaryDirectory

from benchmarks.harness import OURS, jobs, measure_apart
from benchmarks.texts import SCRATCH, SIZES

TOPICS = ["text", "ngram", "classify", "subword", "vectors", "tagging", "transformer"]


def compare(topic: str, job: int, size: str) -> str:
    """One row of the table. A peer's figure is its time over ours."""
    baseline, peers = measure_apart(topic, job, OURS, size), []
    for side in [side for side in jobs(topic)[job].sides if side != OURS]:
        try:
            seconds, _, quality = measure_apart(topic, job, side, size)
        except FileNotFoundError as error:
            peers.append(f"{side} not run: {error!s:.80}")
        else:
            differing = f" ({quality})" if quality != baseline.quality else ""
            peers.append(f"**{seconds / baseline.seconds:.2f}** {side}{differing}")
    figures = f"{baseline.seconds:.3g} | {baseline.megabytes:.0f} | {baseline.quality}"
    return f"| {jobs(topic)[job].name} | {size} | {figures} | {'; '.join(peers)} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", default=TOPICS, help=f"any of {', '.join(TOPICS)}")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--job", default="", help="only the jobs whose name contains this")
    options = parser.parse_args()
    subprocess.run(
        [sys.executable, "-m", "lmcore", "compile"], stdout=subprocess.DEVNULL, check=True
    )
    print("| Job | Size | Seconds | MB | Quality | Times as fast as |")
    print("|---|---|--:|--:|---|---|")
    for topic in options.topics:
        for i, job in enumerate(jobs(topic)):
            for size in options.sizes:
                if size in job.sizes and options.job in job.name:
                    try:
                        print(compare(topic, i, size), flush=True)
                    except FileNotFoundError as error:
                        print(f"| {job.name} | {size} | | | not run: {error} | |")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.environ[SCRATCH] = scratch
        main()
