"""Run each side of a job in a process of its own."""

import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from multiprocessing import get_context
from typing import Any, NamedTuple

from benchmarks.measurement import Result, Trial, measure_trial
from tools.peers.environment import call_in_environment

OURS = "lmcore"


class PeerTrial(NamedTuple):
    """A trial that ``benchmarks.peers.<function>(**arguments)`` sets up in a peers' environment.

    That trial's own ``quality`` returns a JSON value, which ``quality`` here formats.
    """

    function: str
    arguments: dict[str, Any]
    quality: Callable[[Any], str]
    environment: str = "default"


@dataclass
class Job:
    """``sides`` maps "lmcore" and each peer to a function that sets up a trial for a size."""

    name: str
    sides: dict[str, Callable[[str], Trial | PeerTrial]]
    sizes: tuple[str, ...] = ("small", "medium", "large")


def jobs(topic: str) -> list[Job]:
    return import_module(f"benchmarks.{topic}").JOBS


def measure_side(topic: str, job: int, side: str, size: str) -> Result:
    os.environ["LMCORE_PROGRESS"] = "0"
    trial = jobs(topic)[job].sides[side](size)
    if isinstance(trial, Trial):
        return measure_trial(trial)
    request = {"function": trial.function, "arguments": trial.arguments}
    seconds, megabytes, summary = call_in_environment(
        trial.environment, "benchmarks.measurement.measure_peer", request
    )
    return Result(seconds, megabytes, trial.quality(summary))


def measure_apart(topic: str, job: int, side: str, size: str) -> Result:
    """``measure_side``, in a new process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measure_side, topic, job, side, size).result()
