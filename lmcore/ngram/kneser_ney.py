"""Absolute discounting and Kneser-Ney, with one discount or Chen and Goodman's (1998) three."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lmcore.checks import validate_float
from lmcore.errors import InputError
from lmcore.ngram.counts import CountTable
from lmcore.ngram.smoothing import Discounting, Number
from lmcore.ngram.trie import Rows

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)  # the same as KenLM's


def kneser_ney(count: Number, total: Number, followers: Number, lower: Number, D: float) -> Number:
    """P(w | h) from C(h w), C(h), the number of different words after h, and P(w | shorter h)."""
    return np.maximum(count - D, 0) / total + D * followers / total * lower


def modified_kneser_ney(
    count: Number, total: Number, F1: Number, F2: Number, F3: Number, lower: Number, Ds: Any
) -> Number:
    """Use three discounts. F1, F2 and F3 words followed h once, twice, and more often."""
    D1, D2, D3 = Ds
    D = D1 * (count == 1) + D2 * (count == 2) + D3 * (count >= 3)
    return (count - D) / total + (D1 * F1 + D2 * F2 + D3 * F3) / total * lower


def estimate_discounts(N: np.ndarray) -> tuple[float, ...]:
    """Estimate D1, D2 and D3, where N[r] distinct n-grams have a count of r.

    Parameters
    ----------
    N : sequence of int
        The count of counts, for r from 0 to at least 4.

    Returns
    -------
    tuple of float
        The discounts for counts of 1, 2, and 3 or more.

    References
    ----------
    Chen and Goodman (1998). An Empirical Study of Smoothing Techniques for Language Modeling.

    Examples
    --------
    >>> from lmcore.ngram.kneser_ney import estimate_discounts
    >>> estimate_discounts([0, 100, 50, 25, 10])
    (0.5, 1.25, 2.2)
    """
    Y = N[1] / (N[1] + 2 * N[2])
    D1 = 1 - 2 * Y * N[2] / N[1]
    D2 = 2 - 3 * Y * N[3] / N[2]
    D3 = 3 - 4 * Y * N[4] / N[3]
    return float(D1), float(D2), float(D3)


class AbsoluteDiscounting(Discounting):
    """Subtract a discount from every count, and distribute that mass by the lower-order estimate.

    Parameters
    ----------
    discount : float or sequence of three floats, optional
        One discount in (0, 1], or the discounts for counts of 1, 2, and 3 or more. By default,
        three are estimated for each order.

    Attributes
    ----------
    discounts : mapping of int to tuple of float
        After fitting, the three discounts of each order.

    Raises
    ------
    InputError
        If `discount` is out of range, or is a sequence whose length is not 3.

    References
    ----------
    Ney, Essen and Kneser (1994). On Structuring Probabilistic Dependences in Stochastic Language
    Modelling.

    Examples
    --------
    >>> import lmcore as lm
    >>> sentences = [["a", "b"], ["a", "c"], ["b", "a", "b"]]
    >>> round(lm.NgramModel(2, lm.AbsoluteDiscounting(0.75)).fit(sentences).prob("b", ["a"]), 4)
    0.5592
    """

    def __init__(self, discount: float | Sequence[float] | None = None) -> None:
        if isinstance(discount, list | tuple | np.ndarray):
            discount = tuple(
                validate_float(f"Discount {r}", D, 1e-9, r) for r, D in enumerate(discount, 1)
            )
            if len(discount) != 3:
                raise InputError(
                    "discount must be one number, like 0.75, or three, like (0.5, 1, 1.5), "
                    f"but it is {discount}."
                )
        elif discount is not None:
            discount = validate_float("discount", discount, 1e-9, 1)
        if isinstance(discount, float):
            super().__init__(kneser_ney, discount=discount)
            self.weight_formula = "{D} × {followers} / {total}"
        else:
            super().__init__(modified_kneser_ney, discount=discount)
            self.weight_formula = "({D1} × {F1} + {D2} × {F2} + {D3} × {F3}) / {total}"

    def get_table(self, n: int) -> CountTable:
        """Return the counts that order `n` discounts."""
        return self.counts[n]

    def choose_discounts(self, n: int) -> tuple[float, ...]:
        """Return the given discounts, or else the estimates for order `n`, or else the fallback."""
        if self.discount:
            return self.discount if isinstance(self.discount, tuple) else (self.discount,) * 3
        N = self.get_table(n).count_of_counts
        if all(N[1:4]) and min(Ds := estimate_discounts(N)) > 1e-9:
            return Ds
        self.notes += (
            f"The {n}-gram counts give no estimate of the discounts, "
            "so the fallbacks 0.5, 1 and 1.5 are used.",
        )
        return FALLBACK_DISCOUNTS

    def get_arguments(self, n: int, h: Rows, hw: Rows) -> dict[str, Number]:
        table, Ds = self.get_table(n), self.discounts[n]
        arguments = dict(count=table.count[hw], total=table.total[h], followers=table.followers[h])
        arguments["continuation"] = table is not self.counts[n]
        if self.formula is kneser_ney:
            return arguments | dict(D=self.discount, Ds=Ds)
        F1, F2 = (follower_counts[h] for follower_counts in table.rare_followers)
        return arguments | dict(F1=F1, F2=F2, F3=arguments["followers"] - F1 - F2, Ds=Ds)


class KneserNey(AbsoluteDiscounting):
    """Interpolated Kneser-Ney: absolute discounting with continuation counts at the lower orders.

    Parameters
    ----------
    discount : float or sequence of three floats, optional
        One discount in (0, 1], or the discounts for counts of 1, 2, and 3 or more. By default,
        three are estimated for each order.

    Attributes
    ----------
    discounts : mapping of int to tuple of float
        After fitting, the three discounts of each order.

    Raises
    ------
    InputError
        If `discount` is out of range, or is a sequence whose length is not 3.

    References
    ----------
    Kneser and Ney (1995). Improved Backing-off for M-gram Language Modeling.
    Chen and Goodman (1998). An Empirical Study of Smoothing Techniques for Language Modeling.

    Examples
    --------
    >>> import lmcore as lm
    >>> sentences = [["a", "b"], ["a", "c"], ["b", "a", "b"]]
    >>> round(lm.NgramModel(2, lm.KneserNey(0.75)).fit(sentences).prob("b", ["a"]), 4)
    0.5488
    """

    def get_table(self, n: int) -> CountTable:
        """Return raw counts at the highest order, and continuation counts below it."""
        return self.counts[n] if n == self.order else self.counts.get_continuation_table(n)
