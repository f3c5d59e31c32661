"""The paired bootstrap against SciPy, exhaustive enumeration and simulated data."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lmcore as lm


def test_paired_bootstrap_agrees_with_scipy():
    rng = np.random.default_rng(1)
    a = rng.exponential(size=300)
    b = a + rng.normal(-0.03, 0.3, size=300)
    result = lm.compute_paired_bootstrap(a, b)
    expected = stats.bootstrap(
        (a, b), lambda x, y, axis: (x - y).mean(axis), paired=True, method="percentile", rng=2
    )
    assert result.mean_difference == pytest.approx(a.mean() - b.mean())
    assert result.interval == pytest.approx(tuple(expected.confidence_interval), abs=0.002)
    assert result.p_value == pytest.approx(stats.ttest_rel(a, b).pvalue, abs=0.015)


def test_paired_bootstrap_p_value_matches_enumeration_with_ties():
    differences = [1, 1, 1, 0, -1]
    expected = np.mean([abs(sum(sample) - 2) >= 2 for sample in product(differences, repeat=5)])
    result = lm.compute_paired_bootstrap([1, 1, 1, 1, 0], [0, 0, 0, 1, 1])
    assert result.p_value == pytest.approx(expected, abs=0.015)


def test_paired_bootstrap_has_nominal_coverage_and_false_positive_rate():
    rng, is_covered, is_significant = np.random.default_rng(0), [], []
    for seed in range(400):
        difficulty = rng.uniform(0.5, 0.9, size=400)
        a, b, c = (rng.random(400) < difficulty + gain for gain in (0.05, 0, 0))
        lower, upper = lm.compute_paired_bootstrap(a, b, 200, seed).interval
        is_covered.append(lower <= 0.05 <= upper)
        is_significant.append(lm.compute_paired_bootstrap(b, c, 200, seed).p_value < 0.05)
    assert np.mean(is_covered) == pytest.approx(0.95, abs=0.03)
    assert np.mean(is_significant) == pytest.approx(0.05, abs=0.03)


def test_paired_bootstrap_pairs_series_by_index():
    scores = pd.Series([1, 0, 0.5])
    assert lm.compute_paired_bootstrap(scores, scores[::-1], 100).interval == (0, 0)


def test_paired_bootstrap_depends_only_on_its_seed():
    results = [lm.compute_paired_bootstrap(range(50), [20] * 50, 100, seed) for seed in (1, 1, 2)]
    assert results[0] == results[1] != results[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 0], [1]), "scores_a has 2 scores and scores_b has 1"),
        (([1], [0]), "two or more"),
        ((0.77, 0.74), "scores_a must be a list .* 0.77"),
        (([1, 0], ["1", "0"]), r"scores_b\[0\] is '1'"),
        (([1, np.nan], [1, 0]), r"scores_a\[1\] is nan"),
        (([[1, 0], [1]], [1, 0]), r"scores_a\[0\]"),
        (([1, 0], [1, 0], 5), "sample_count"),
    ],
)
def test_paired_bootstrap_rejects_invalid_input(arguments, message):
    with pytest.raises(lm.InputError, match=message):
        lm.compute_paired_bootstrap(*arguments)
