"""A CRF with two tags and four weights, small enough to compute by hand."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from lmcore import table
from lmcore.corpora import Corpus
from lmcore.explore import kit
from lmcore.explore.hmm.pictures import format_exp, tokenize_input
from lmcore.explore.kit import Axis, Chart, Explorer, Stepper, explorer, formula, stack
from lmcore.table import Table
from lmcore.tagging import CRFTagger, crf_training

LOC = 0  # the other tag is O
FEATURES = [
    "any word is LOC",
    "a capitalized word is LOC",
    "the word after “to” is LOC",
    "LOC follows LOC",
]
CORPUS = ["We flew to Rome*", "They drove to New* York*", "Paris* is hard to leave", "I love Oslo*"]
TRAIN = [[(w.rstrip("*"), "LOC" if "*" in w else "O") for w in line.split()] for line in CORPUS]
STEP_COUNT = 60


def _create_model(weights: Any) -> CRFTagger:
    functions = {
        "any": lambda words, i: 1.0,
        "capital": lambda words, i: float(words[i][0].isupper()),
        "after to": lambda words, i: float(i > 0 and words[i - 1] == "to"),
    }
    crf = CRFTagger([], functions, epochs=0).fit(TRAIN)
    crf.W[:, LOC], crf.A[LOC, LOC] = weights[:3], weights[3]
    return crf


def _extract_features(crf: CRFTagger, words: Sequence[str]) -> np.ndarray:
    """Return the value of each of the first three features, at each word."""
    return np.array([list(row.values()) for row in crf.features(words)])


def _count_features(X: np.ndarray, path: Sequence[int]) -> np.ndarray:
    """Count each of the four features along `path`."""
    is_location = np.equal(path, LOC)
    return np.append(X[is_location].sum(axis=0), (is_location[1:] & is_location[:-1]).sum())


@explorer
def every_path() -> Explorer:
    """Compute Z(X) twice: by listing the paths, and by the forward algorithm."""
    toy_corpus = Corpus.from_text("\n".join(CORPUS))

    def render(text: str, **weights: float) -> Any:
        words = tokenize_input(toy_corpus, text, 6)
        trellis = _create_model(list(weights.values())).trellis(words)
        scores = {path: trellis.score(path) for path in product(range(2), repeat=len(words))}
        rows = [
            [
                " ".join(trellis.states[j] for j in path),
                table.round_cell(score, 2),
                format_exp(score, 4),
                table.number(np.exp(score - trellis.log_z), ".1%"),
            ]
            for path, score in sorted(scores.items(), key=lambda item: -round(item[1], 5))[:8]
        ]
        caption = f"{'All' if len(scores) <= 8 else 'The best 8 of'} {len(scores)} paths"
        path_table = Table(["Y", "score", "exp(score)", "P(Y | X)"], rows, caption, highlight=[0])
        cells = [
            [word, *(format_exp(x, 4) for x in row)] for word, row in zip(words, trellis.alpha)
        ]
        forward = Table(["word", "α(LOC)", "α(O)"], cells, "The forward algorithm")
        total = np.log(sum(np.exp(score) for score in scores.values()))
        line = formula(
            "Adding all {} values of exp(score) gives Z(X) = <b>{}</b>.<br>"
            "Adding the last word's two α gives {} + {} = <b>{}</b>.",
            *(len(scores), format_exp(total, 4), *cells[-1][1:], format_exp(trellis.log_z, 4)),
        )
        return stack(kit.beside(path_table, forward), line)

    labels = {"base": "any word", "capital": "capitalized", "to": "after “to”", "loc": "after LOC"}
    sliders = {
        name: kit.slider(f"Weight: {label}", value, -4, 4, 0.5)
        for (name, label), value in zip(labels.items(), (-2.0, 2.5, 1.5, 0.5))
    }
    return Explorer(
        "Every path's score",
        render,
        text=kit.textbox("Sentence", "Fly to Rome"),
        **sliders,
        presets={
            "All weights 0": dict.fromkeys(labels, 0.0),
            "Trust capitals less": {"capital": 1.5},
            "Six words": {"text": "We all flew to New York"},
        },
    )


class Update(NamedTuple):
    weights: np.ndarray
    observed: np.ndarray
    gradient: np.ndarray
    log_likelihood: float
    rate: float


def compute_updates(rate: float, l2: float) -> list[Update]:
    """Record gradient ascent from zero weights, with the package's exact gradient."""
    crf, weights, steps = _create_model(np.zeros(4)), np.zeros(4), []
    paths = [
        (_extract_features(crf, [w for w, _ in s]), [crf.tags.index(t) for _, t in s])
        for s in TRAIN
    ]
    observed = np.sum([_count_features(X, path) for X, path in paths], axis=0)
    for _ in range(STEP_COUNT):
        crf.W[:, LOC], crf.A[LOC, LOC] = weights[:3], weights[3]
        log_likelihood, gradient = 0.0, np.zeros(4)
        for X, path in paths:
            log_p, dA, dB = crf_training.gradient(crf.A, X @ crf.W, np.array(path))
            log_likelihood += log_p
            gradient += [*dB[:, LOC] @ X, dA[LOC, LOC]]
        steps.append(Update(weights, observed, gradient, float(log_likelihood), rate))
        weights = weights + rate * (gradient - l2 * weights)
    return steps


@explorer
def gradient_ascent() -> Stepper:
    """Step through gradient ascent, with the observed and expected count of each feature."""

    def record_steps(rate: float, l2: float) -> list[tuple[Update, float]]:
        return [(update, l2) for update in compute_updates(rate, l2)]

    def render(steps: Sequence[tuple[Update, float]], i: int) -> Any:
        (weights, observed, gradient, log_likelihood, rate), l2 = steps[i]
        curve = [update.log_likelihood for update, _ in steps]
        axes = Axis("step"), Axis("log-likelihood")
        chart = Chart("Four training sentences", *axes, height=200)
        chart.line(range(1, STEP_COUNT + 1), curve, colour=kit.GREY, dashed=True)
        chart.line(range(1, i + 2), curve[: i + 1], colour=kit.BLUE, series=None)
        chart.mark_point(i + 1, log_likelihood, kit.BLUE, 6)
        exact = np.c_[weights, observed, observed - gradient, gradient]
        values = exact.round(2) + 0.0
        columns = ["feature", "weight", "observed", "expected", "difference"]
        k = int(abs(values[:, 3]).argmax())
        cells = [[table.round_cell(value, 2) for value in row] for row in exact.tolist()]
        counts = Table(columns, [[f, *row] for f, row in zip(FEATURES, cells)], "", [k])
        penalty = f" − {l2:g} × ({values[k, 0]:.2f})" if l2 else ""
        line = formula(
            "The bold weight becomes {:.2f} + {} × [{:.0f} − {:.2f}{}] = <b>{:.2f}</b>",
            *(values[k, 0], rate, *values[k, 1:3], penalty),
            weights[k] + rate * (gradient[k] - l2 * weights[k]),
        )
        return stack(chart, counts, line)

    return Stepper(
        "Learning: observed minus expected",
        record_steps,
        render,
        rate=kit.scale("Learning rate η", [0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0], 0.2),
        l2=kit.scale("Penalty λ", [0.0, 0.1, 0.2, 0.5], 0.0),
        presets={
            "The last step": {"step": STEP_COUNT},
            "With a penalty": {"l2": 0.5, "step": STEP_COUNT},
            "Steps too large": {"rate": 2.0, "step": STEP_COUNT},
        },
    )
