"""Katz (1987) backoff, in which Good-Turing discounts free the mass for unseen n-grams."""

import numpy as np

from lmcore.checks import validate_int
from lmcore.ngram.smoothing import Discounting, Number
from lmcore.ngram.trie import Rows

FALLBACK_DISCOUNT = 0.5


def good_turing(N: np.ndarray, r: int) -> float:
    """Compute r*, the count to expect in new text for a type seen r times. N[r] types were.

    Parameters
    ----------
    N : sequence of int
        The count of counts: ``N[r]`` types occur exactly r times.
    r : int
        The observed count. ``N[r]`` must be positive.

    Returns
    -------
    float
        The adjusted count.

    References
    ----------
    Good (1953). The Population Frequencies of Species and the Estimation of Population Parameters.

    Examples
    --------
    >>> from lmcore.ngram import good_turing
    >>> good_turing([0, 4, 1], r=1)
    0.5
    """
    return float((r + 1) * N[r + 1] / N[r])


def katz(
    count: Number, total: Number, discount: Number, freed: Number, unseen: Number, lower: Number
) -> Number:
    """Discounts freed some mass after h. The words never seen there have `unseen` after h'."""
    alpha = freed / unseen
    return np.where(count > 0, (count - discount) / total, alpha * lower)


def estimate_discounts(N: np.ndarray, threshold: int) -> tuple[float, ...]:
    """Estimate the discounts for counts 1 to `threshold`, which total N[1], or () if invalid."""
    if not all(N[1 : threshold + 2]):
        return ()
    correction = (threshold + 1) * N[threshold + 1] / N[1]  # Katz's correction for the cut-off
    if correction >= 1:
        return ()
    D = tuple(float((r - good_turing(N, r)) / (1 - correction)) for r in range(1, threshold + 1))
    return D if all(1e-9 < discount < r - 1e-9 for r, discount in enumerate(D, 1)) else ()


class Katz(Discounting):
    """Katz backoff: the discounted count of a seen n-gram, or else the scaled lower-order estimate.

    Parameters
    ----------
    threshold : int, default=5
        The largest count that is discounted. It is lowered until the Good-Turing discounts are
        valid.

    Attributes
    ----------
    discounts : mapping of int to tuple of float
        After fitting, each order's discounts for counts of 1, 2 and so on.

    Raises
    ------
    InputError
        If `threshold` is not from 2 to 30.

    References
    ----------
    Katz (1987). Estimation of Probabilities from Sparse Data for the Language Model Component of a
    Speech Recognizer.

    Examples
    --------
    >>> import lmcore as lm
    >>> sentences = [["a", "b"], ["a", "c"], ["b", "a", "b"]]
    >>> round(lm.NgramModel(2, lm.Katz()).fit(sentences).prob("b", ["a"]), 3)
    0.5
    """

    weight_formula = "{freed} / {unseen}"

    def __init__(self, threshold: int = 5) -> None:
        super().__init__(katz, threshold=validate_int("threshold", threshold, 2, 30))

    def choose_discounts(self, n: int) -> tuple[float, ...]:
        """Return the discounts of order `n` at the highest valid threshold, or the fallback."""
        for threshold in range(self.threshold, 1, -1):
            if D := estimate_discounts(self.counts[n].count_of_counts, threshold):
                if threshold < self.threshold:
                    self.notes += (f"Only {n}-gram counts up to {threshold} are discounted.",)
                return D
        self.notes += (
            f"The {n}-gram counts give no Good-Turing estimate, so the fallback is used: "
            f"{FALLBACK_DISCOUNT} comes off each count up to {self.threshold}.",
        )
        return (FALLBACK_DISCOUNT,) * self.threshold

    def _get_discount(self, n: int, h: Rows, hw: Rows) -> Number:
        table = self.counts[n]
        discount = np.take([0, *self.discounts[n], 0], table.count[hw], mode="clip")
        # A history that every outcome followed needs no mass for unseen words.
        return discount * (table.followers[h] < self.counts.V)

    def fit(self) -> None:
        """Compute each history's freed mass, and the lower-order mass of its unseen words."""
        super().fit()
        self._history_arguments, V, p = {}, self.counts.V, np.empty(0)
        for n in range(1, self.order + 1):
            table, rows = self.counts[n], slice(0, -1)
            total_discount = table.sum_by_history(self._get_discount(n, table.history, rows))
            # Where no count is small enough to discount, 1 is added to the total, as SRILM does.
            padded = (total_discount == 0) & (table.followers < V) & (table.total > 0)
            freed = (total_discount + padded) / np.maximum(table.total + padded, 1)
            seen_mass = (
                table.sum_by_history(p[self.counts.suffix[n]]) if n > 1 else table.followers / V
            )
            self._history_arguments[n] = (
                padded,
                freed,
                np.where(table.followers < V, 1 - seen_mass, 1),
            )
            if n < self.order:
                p = self.apply_formula(n, table.history, rows, lower=0)

    def get_arguments(self, n: int, h: Rows, hw: Rows) -> dict[str, Number]:
        padded, freed, unseen = (values[h] for values in self._history_arguments[n])
        numbers = super().get_arguments(n, h, hw) | dict(freed=freed, unseen=unseen, padded=padded)
        return numbers | dict(
            total=numbers["total"] + padded, discount=self._get_discount(n, h, hw)
        )

    def __repr__(self) -> str:
        return "Katz()" if self.threshold == 5 else super().__repr__()
