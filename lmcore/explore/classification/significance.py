"""The paired bootstrap on two classifiers, by the size of the test set."""

from typing import Any

import numpy as np

from lmcore.classify.bootstrap import compute_paired_bootstrap, resample_means
from lmcore.corpora import Corpus
from lmcore.explore import kit
from lmcore.explore.kit import Axis, Chart, Explorer, explorer

SAMPLE_COUNT = 2000


@explorer
def explore_bootstrap(correct_a: list[bool], correct_b: list[bool], corpus: Corpus) -> Explorer:
    """Show the lead of naive Bayes (A) over logistic regression (B) in each bootstrap sample."""
    results = {}
    for stride in (8, 4, 2, 1):
        a, b = np.array(correct_a[::stride], float), np.array(correct_b[::stride], float)
        if len(a) >= 2:
            means = list(resample_means(a - b, SAMPLE_COUNT, np.random.default_rng(0)))
            results[len(a)] = means, compute_paired_bootstrap(a, b, SAMPLE_COUNT)
    sizes = list(results)
    limit = 100 * max(0.01, *(np.abs(means).max() for means, _ in results.values())) + 1

    def render_picture(size: int) -> Any:
        means, result = results[size]
        # A mean is a multiple of 1 / size, so each bin holds the same number of possible values.
        bin_width = max(1, size // 250) / size
        bins, counts = np.unique(
            np.floor(np.array(means) / bin_width + 0.5 + 1e-9), return_counts=True
        )
        x_axis = Axis(
            "lead of naive Bayes over logistic regression, in points", limits=(-limit, limit)
        )
        title = f"{SAMPLE_COUNT:,} bootstrap samples: {corpus.title}"
        chart = Chart(title, x_axis, Axis("samples"), height=280)
        lower, upper = (100 * bound for bound in result.interval)
        chart.columns(100 * bins * bin_width, counts, colour=kit.BLUE, width=100 * bin_width)
        chart.band(lower, upper)
        chart.rule(x=0, label="no difference", colour=kit.INK)
        summary = kit.note(
            "The difference is <b>{:.1f}</b> points. The shaded 95% interval, from {:.1f} to "
            "{:.1f}, <b>{}</b> 0. The p-value is {:.2f}.",
            100 * result.mean_difference,
            lower,
            upper,
            "includes" if lower <= 0 <= upper else "excludes",
            result.p_value,
        )
        return kit.stack(chart, summary)

    return Explorer(
        "Could it be luck?",
        render_picture,
        size=kit.scale("Test documents", sizes, sizes[-1]),
        presets={"A small test set": {"size": sizes[0]}},
    )
