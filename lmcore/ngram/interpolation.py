"""Linear interpolation (Jelinek and Mercer 1980): a weighted average over all the orders."""

from collections.abc import Iterable, Sequence
from reprlib import repr as brief

import numpy as np

from lmcore.checks import validate_float
from lmcore.errors import InputError, ShapeError
from lmcore.ngram.smoothing import Number, Smoother
from lmcore.ngram.trie import Events, Rows, Sentences
from lmcore.text.interning import validate_sentences


def interpolate(count: Number, total: Number, lower: Number, weight: float) -> Number:
    """Give this order's relative frequency a weight, and the mix of the lower orders the rest."""
    return weight * count / total + (1 - weight) * lower


def fit_weights(estimates: np.ndarray, has_history: np.ndarray) -> np.ndarray:
    """Find the weights that maximize held-out likelihood, by expectation-maximization.

    ``estimates[n, i]`` is the probability that order n gives token i, and ``has_history[n, i]`` is
    whether order n has seen that token's history. Order 0 is the uniform distribution.
    """
    weights = np.full(len(estimates), 1 / len(estimates))
    for _ in range(500):
        # E-step: the expected number of tokens that each order generated.
        expected_counts = weights * (estimates @ (1 / (weights @ estimates)))
        # M-step: divide by each order's exposure, which counts only the tokens whose history it
        # has seen. A pseudocount of 0.5 keeps every weight positive.
        exposure = has_history @ (1 / (weights @ has_history))
        previous, weights = weights, (expected_counts + 0.5) / (exposure + 0.5 * len(weights))
        weights /= weights.sum()
        if np.abs(weights - previous).max() < 1e-6:
            break
    return weights


class Interpolation(Smoother):
    """Linear interpolation: P = λ0 / V + λ1 P(w) + λ2 P(w | one word) + ...

    Each P on the right is a relative frequency. An order that has not seen the history is omitted,
    and the other weights are renormalized. After fitting, ``weights`` is (λ0, λ1, ...).

    Parameters
    ----------
    weights : sequence of float, optional
        One weight for each order, unigram first; the unigram estimate is then add-one. With one
        more weight, the first is λ0. By default the weights are equal.
    held_out : iterable of list of str, optional
        Sentences on which to fit the weights by expectation-maximization.

    Raises
    ------
    InputError
        If both arguments are given, `weights` does not sum to 1, or its first value is 0.

    References
    ----------
    Jelinek and Mercer (1980). Interpolated Estimation of Markov Source Parameters from Sparse Data.

    Examples
    --------
    >>> import lmcore as lm
    >>> sentences = [["a", "b"], ["a", "c"], ["b", "a", "b"]]
    >>> model = lm.NgramModel(2, lm.Interpolation([0.25, 0.75])).fit(sentences)
    >>> round(model.prob("b", ["a"]), 4)
    0.5667
    """

    own_formula = "{weight} × {count} / {total}"
    weight_formula = "(1 − {weight})"

    def __init__(
        self, weights: Sequence[float] | None = None, held_out: Sentences | Events | None = None
    ) -> None:
        if weights is not None and held_out is not None:
            raise InputError("Pass either weights or held_out sentences to fit them on, not both.")
        weights = None if weights is None else _validate_weights(weights)
        held_out = held_out if isinstance(held_out, Events | None) else validate_sentences(held_out)
        super().__init__(interpolate, weights=weights, held_out=held_out)

    def fit(self) -> None:
        """Set ``weights`` to (λ0, λ1, ...), from the given weights or from `held_out`."""
        counts, order = self.counts, self.order
        weights = self.weights or [1 / order] * order
        if self.held_out is not None:
            events = counts.events(self.held_out, order)
            estimates = np.full((order + 1, len(events.word)), 1 / counts.V)
            has_history = np.ones_like(estimates)
            for n, (h, hw) in enumerate(events.rows, 1):
                count, total = counts[n].count[hw], counts[n].total[h]
                estimates[n], has_history[n] = count / np.maximum(total, 1), total > 0
            weights = fit_weights(estimates, has_history).tolist()
        elif len(weights) == order:
            # Add-one is itself a mixture of the uniform and the unigram distributions.
            uniform = counts.V / (int(counts[1].total[0]) + counts.V)
            weights = [weights[0] * uniform, weights[0] * (1 - uniform), *weights[1:]]
        elif len(weights) != order + 1:
            raise InputError(
                f"weights has {len(weights)} values, but order {order} needs {order} weights, "
                f"unigram first, or {order + 1} with the uniform distribution's first."
            )
        vars(self)["weights"] = tuple(weights)  # Assignment would change the setting and refit.

    def get_arguments(self, n: int, h: Rows, hw: Rows) -> dict[str, Number]:
        # This order's fraction of the total weight of orders 0 to n.
        weight = self.weights[n] / sum(self.weights[: n + 1])
        return super().get_arguments(n, h, hw) | dict(weight=weight)

    def __repr__(self) -> str:
        if self.held_out is not None:
            return "Interpolation(held_out=...)"
        return f"Interpolation({[round(w, 4) for w in self.settings['weights'] or []] or ''})"


def _validate_weights(weights: Sequence[float]) -> tuple[float, ...]:
    if isinstance(weights, str) or hasattr(weights, "items") or not isinstance(weights, Iterable):
        raise ShapeError(f"weights must be like [0.1, 0.3, 0.6], but it is {brief(weights)}.")
    values = tuple(validate_float("Each weight", weight, 0, 1) for weight in weights)
    if abs(sum(values) - 1) > 1e-6:
        raise InputError(f"weights must sum to 1, but they sum to {sum(values):g}.")
    if values[0] < 1e-6:
        raise InputError(
            f"weights[0] must be at least 1e-6, because it alone covers unseen words, "
            f"but it is {values[0]:g}."
        )
    return values
