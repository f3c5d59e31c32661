"""The paired bootstrap, which tests whether one system is better than another."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from reprlib import repr as brief

import numpy as np

from lmcore.checks import validate_int
from lmcore.errors import InputError, ShapeError
from lmcore.progress import track_progress
from lmcore.table import Table, Tabular
from lmcore.text.labels import align_by_index

MAX_SAMPLE_COUNT = 1_000_000


def resample_means(
    differences: np.ndarray, sample_count: int, rng: np.random.Generator
) -> Iterator[float]:
    """Yield the mean difference on each of `sample_count` imitation test sets."""
    n = len(differences)
    for _ in range(sample_count):
        indices = rng.integers(n, size=n)  # n items, sampled with replacement
        yield differences[indices].mean()


@dataclass(frozen=True, repr=False)
class BootstrapResult(Tabular):
    """The result of `compute_paired_bootstrap`, which displays as a table.

    Parameters
    ----------
    mean_difference : float
        The mean of system A's scores minus the mean of system B's.
    interval : tuple of float
        The lower and upper bounds of the 95% percentile interval for `mean_difference`.
    p_value : float
        The two-sided p-value for the hypothesis that the true mean difference is 0.

    Examples
    --------
    >>> import lmcore as lm
    >>> result = lm.compute_paired_bootstrap([1, 0], [1, 0])
    >>> result.mean_difference, result.interval, result.p_value
    (0.0, (0.0, 0.0), 1.0)
    """

    mean_difference: float
    interval: tuple[float, float]
    p_value: float

    def table(self) -> Table:
        """Return the result as a table with one row."""
        columns = ["mean difference, A − B", "95% interval from", "to", "p-value"]
        return Table(columns, [[self.mean_difference, *self.interval, self.p_value]])


def _validate_scores(name: str, scores: Iterable[float]) -> np.ndarray:
    requirement = f"{name} must be a list with one finite number for each test item"
    if isinstance(scores, str | bytes | Mapping | Set) or not isinstance(scores, Iterable):
        raise ShapeError(f"{requirement}, but it is {brief(scores)}.")
    values = list(scores)
    for index, value in enumerate(values):
        if not isinstance(value, int | float | np.number | np.bool_) or not np.isfinite(value):
            raise ShapeError(f"{requirement}, but {name}[{index}] is {brief(value)}.")
    return np.array(values, float)


def compute_paired_bootstrap(
    scores_a: Iterable[float], scores_b: Iterable[float], sample_count: int = 10_000, seed: int = 0
) -> BootstrapResult:
    """Test whether two systems' mean scores on the same test items differ by more than chance.

    The items must be independent, so score a tagger by sentence and not by token. With fewer than
    about 100 items, the interval is too narrow and the p-value too small.

    Parameters
    ----------
    scores_a, scores_b : iterable of float
        Each system's score on each item, such as 1 for a correct label and 0 for an incorrect one.
        Two pandas Series are paired by their index.
    sample_count : int, default 10_000
        The number of bootstrap samples, from 100 to 1,000,000.
    seed : int, default 0
        The seed of the random number generator.

    Returns
    -------
    BootstrapResult
        The `mean_difference` of A minus B, its 95% `interval`, and a two-sided `p_value`: the share
        of sample means that are at least as far from the observed difference as 0 is. The observed
        test set counts as one such sample, so the p-value is never 0.

    Raises
    ------
    InputError
        If the lengths differ or are below 2, or a score is not a finite number.

    References
    ----------
    Efron and Tibshirani (1993), *An Introduction to the Bootstrap*, chapters 13 and 16.

    Berg-Kirkpatrick, Burkett and Klein (2012), "An Empirical Investigation of Statistical
    Significance in NLP".

    Examples
    --------
    >>> import lmcore as lm
    >>> correct_a = [1] * 80 + [0] * 20
    >>> correct_b = [0] * 8 + [1] * 78 + [0] * 14
    >>> result = lm.compute_paired_bootstrap(correct_a, correct_b)
    >>> result.mean_difference, result.p_value < 0.05
    (0.02, False)
    """
    sample_count = validate_int("sample_count", sample_count, 100, MAX_SAMPLE_COUNT)
    rng = np.random.default_rng(validate_int("seed", seed, 0))
    a = _validate_scores("scores_a", scores_a)
    b = _validate_scores("scores_b", align_by_index(scores_a, scores_b, "scores_a", "scores_b"))
    if len(a) != len(b) or len(a) < 2:
        raise InputError(
            f"scores_a has {len(a):,} scores and scores_b has {len(b):,}. Give both a score for "
            "each of the same two or more test items."
        )
    observed = float((a - b).mean())
    samples = resample_means(a - b, sample_count, rng)
    means = np.fromiter(track_progress("Resampling", samples, total=sample_count), float)
    lower, upper = np.percentile(means, [2.5, 97.5]).tolist()
    # Scores of 0 and 1 give exact ties, which the tolerance keeps from rounding either way.
    extreme_count = int(np.sum(abs(means - observed) >= abs(observed) * (1 - 1e-9)))
    return BootstrapResult(observed, (lower, upper), (extreme_count + 1) / (sample_count + 1))
