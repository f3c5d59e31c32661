"""Measure whether the embeddings lab's ``train`` follows its specification.

At a tiny learning rate W hardly moves and every sigmoid is 1/2. So C = M W, where M[j, i] is half
the sum of the learning rates of the true pairs (i, j), minus that of the noise pairs (i, j). Least
squares recovers M from any implementation. The two halves of the text share no word, so a block of
M off the diagonal holds only noise pairs.
"""

from typing import Any, NamedTuple

import numpy as np

from lmcore.exercises.engine.call_recording import record_calls
from lmcore.exercises.engine.execution_monitor import Function
from lmcore.exercises.engine.formatting import Seed, format_value
from lmcore.exercises.engine.task import Case
from lmcore.vectors import sgns

PROBE_RATE = 1e-5
WORD_SHARES = np.array([5, 1, 1, 1, 1, 1]) / 10  # in each half of the text
V = 2 * len(WORD_SHARES)
# Each tolerance is over six standard deviations of a correct trainer's result.
TOTAL_TOLERANCE, NOISE_TOLERANCE, SHARE_TOLERANCE = 0.16, 0.25, 0.07


class TrainingRun(NamedTuple):
    W: np.ndarray
    C: np.ndarray
    updates: list[tuple[int, float]]  # the batch size and rate of each call to update
    subsample_count: int


class Measurement(NamedTuple):
    """Ratios to the expected values. Each array has an entry for each half of the text."""

    total_ratios: np.ndarray
    noise_ratios: np.ndarray
    noise_share_error: float  # in the most frequent words' share of the noise
    kept_share: float  # of the tokens, after correct subsampling

    def matches(self, total_ratio: float = 1, noise_ratio: float = 1) -> bool:
        return np.allclose(self.total_ratios, total_ratio, TOTAL_TOLERANCE) and np.allclose(
            self.noise_ratios, noise_ratio, NOISE_TOLERANCE
        )


def create_probe_case(length: int, window: int, k: int, t: float, epochs: int) -> Case:
    counts = np.round(WORD_SHARES * length / 2).astype(int)
    half = np.random.default_rng(0).permutation(np.repeat(np.arange(V // 2), counts))
    text = np.concatenate([half, half + V // 2])
    return text, 16, window, k, t, epochs, PROBE_RATE, Seed(k, numpy=True)


# 600 words and exactly 2,000 pairs, to test the limit of 500 pairs in a batch.
BATCH_LIMIT_CASE = np.arange(1001) % 600, 2, 1, 2, 1, 1, PROBE_RATE, Seed(0, numpy=True)


def observe_training(train: Function, *arguments: Any) -> TrainingRun | None:
    with (
        record_calls(
            train, "update", lambda W, C, centres, targets, rate: (len(centres), rate)
        ) as updates,
        record_calls(train, "subsample", lambda *_, **__: None) as subsample_calls,
    ):
        if (matrices := train(*arguments)) is None:
            return None
    W, C = map(np.asarray, matrices)
    return TrainingRun(W, C, updates, len(subsample_calls))


def measure_training(run: TrainingRun, *case: Any) -> Measurement:
    text, _, window, k, t, epochs, rate, _ = case
    if rate != PROBE_RATE:
        raise ValueError(f"rate must be {PROBE_RATE} for C to be linear in W, got {rate}.")
    counts = np.bincount(text)
    kept_count = counts @ sgns.keep_probability(counts, t)
    # The pairs of one half of the text, weighted by the mean of the learning rate's schedule.
    pair_weight = kept_count * window * epochs * rate / 2
    M = np.linalg.lstsq(run.W.T.astype(float), run.C.T.astype(float))[0].T
    blocks = (2 * M / pair_weight).reshape(V, 2, V // 2).sum(axis=2)  # context word, centre's half
    noise = -np.array([blocks[V // 2 :, 0], blocks[: V // 2, 1]])
    expected_share = 2 * sgns.noise_distribution(counts)[0]
    return Measurement(
        blocks.sum(axis=0) / (1 - k),
        noise.sum(axis=1) / (k / 2),
        noise[:, 0].sum() / (noise.sum() or 1) - expected_share,
        kept_count / len(text),
    )


def find_training_error(run: TrainingRun, *case: Any) -> str:
    """Describe the first way in which ``run`` departs from the specification, or return ""."""
    *_, epochs, rate, _ = case
    if len(run.W) > V:
        counts = [size for size, _ in run.updates]
        error = f"2,000 pairs make four batches of 500, but yours have {format_value(counts)}."
        return error if counts and counts != [500] * 4 else ""
    mean, deviation = run.W.mean(), run.W.std()
    if not (abs(mean) < 0.015 and abs(deviation - 0.03) < 0.01):
        return f"W should start at mean 0 and deviation 0.03, not {mean:.3f} and {deviation:.3f}."
    measurement = measure_training(run, *case)
    if not measurement.matches():
        (first, second), noise = measurement.total_ratios, measurement.noise_ratios.mean()
        return (
            f"The updates from the two halves of the text add up to {first:.2f} and {second:.2f} "
            f"times what they should, and those from noise words to {noise:.2f} times."
        )
    if abs(measurement.noise_share_error) > SHARE_TOLERANCE:
        return "The noise words should be drawn by the counts of the whole text."
    if 0 < run.subsample_count < epochs:
        return "The text should be subsampled afresh in each epoch."
    if run.updates:
        sizes, rates = np.array(run.updates, float).T
        if abs(np.median(sizes) - V) > 1:
            return f"A batch should hold min(500, V) = {V} pairs, not {np.median(sizes):.0f}."
        progress = np.cumsum(sizes) / sizes.sum()
        errors = abs(rates / rate - (1 - progress))
        if errors[index := errors.argmax()] > 0.06:
            return (
                f"{progress[index]:.0%} of the way through training, the learning rate should be "
                f"{1 - progress[index]:.2f} × rate, and yours is {rates[index] / rate:.2f} × rate."
            )
    return ""
