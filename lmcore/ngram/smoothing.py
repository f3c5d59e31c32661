"""The three simplest estimates of P(w | h), and the recursion that all smoothers share.

A formula is a function of named numbers, which works on one n-gram or on arrays of them. ``count``
is C(h w), ``total`` is C(h), and ``lower`` is P(w | h without its oldest word).
"""

from collections.abc import Callable, Mapping
from inspect import signature
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from lmcore.checks import validate_float
from lmcore.errors import InputError
from lmcore.ngram.trie import Chain, Rows
from lmcore.progress import MANY_TOKENS, show_elapsed_time

Number = Any  # one number, or an array with one for each n-gram


def mle(count: Number, total: Number) -> Number:
    """P(w | h), from count = C(h w) and total = C(h)."""
    return count / total


def add_k(count: Number, total: Number, k: float, V: int) -> Number:
    """P(w | h), had each of the V outcomes followed h another k times."""
    return (count + k) / (total + k * V)


def stupid_backoff(count: Number, total: Number, lower: Number, alpha: float) -> Number:
    """Use the relative frequency if h w was seen, or else alpha times the lower order's score."""
    return np.where(count > 0, count / total, alpha * lower)


class Smoother:
    """The base class of the smoothers: a formula, and the arguments to evaluate it with.

    A model fits its own copy, so several models can be given one smoother. Assigning to a setting
    of the fitted copy refits it.

    Parameters
    ----------
    formula : callable
        P(w | h) as a function of named arguments, which `get_arguments` supplies.
    **settings
        The constructor arguments of the subclass, which become attributes.

    Attributes
    ----------
    notes : tuple of str
        The fallbacks that fitting used.
    fault : str
        Why the results are not probabilities, or "" if they are.

    Examples
    --------
    >>> from lmcore.ngram import NgramModel, Smoother
    >>> smoother = NgramModel(2).fit([["a", "b"]]).smoothing
    >>> isinstance(smoother, Smoother), smoother.fault
    (True, '')
    """

    formula: Callable[..., Number]
    own_formula = "{count} / {total}"  # the template that `explain` formats with the arguments
    weight_formula = ""
    symbol = "P"
    unseen_weight = 1.0  # the backoff weight of an unseen history
    fault = ""  # why the results are not probabilities, if they are not
    notes: tuple[str, ...] = ()  # the fallbacks that fitting used
    is_fitted = False

    def __init__(self, formula: Callable[..., Number], **settings: Any) -> None:
        vars(self).update(settings, settings=settings, formula=formula)
        self.parameter_names = list(signature(formula).parameters)
        self.backs_off = "lower" in self.parameter_names

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"{type(self).__name__} has no attribute {name}, or is not fitted.")

    def __setattr__(self, name: str, value: Any) -> None:
        """Refit when a setting changes, so that no value derived from the old setting remains."""
        if name in self.settings:
            smoother = type(self)(**self.settings | {name: value})
            smoother = smoother.fit_copy(self.counts, self.order) if self.is_fitted else smoother
            super().__setattr__("__dict__", vars(smoother))
        elif self.is_fitted:
            raise InputError(f"{name} is not a setting of {self}, so it cannot be changed.")
        else:
            vars(self)[name] = value

    def fit_copy(self, counts: Any, order: int) -> Self:
        """Return a copy of this smoother that is fitted to `counts`, up to `order`."""
        smoother = type(self)(**self.settings)
        smoother.counts, smoother.order = counts, order
        with show_elapsed_time("Smoothing", counts.levels[order].size > MANY_TOKENS):
            smoother.fit()
        smoother.is_fitted = True
        return smoother

    def fit(self) -> None:
        """Compute the values that the formula needs in addition to the counts."""

    def get_arguments(self, n: int, h: Rows, hw: Rows) -> dict[str, Number]:
        """Return the formula's arguments for the n-gram rows `hw` and their history rows `h`."""
        return dict(count=self.counts[n].count[hw], total=self.counts[n].total[h])

    def apply_formula(self, n: int, h: Rows, hw: Rows, lower: Number) -> Number:
        """Evaluate the formula at order `n`, given the lower-order probability `lower`."""
        arguments = self.get_arguments(n, h, hw) | dict(lower=lower)
        with np.errstate(divide="ignore", invalid="ignore"):
            p = self.formula(**{name: arguments[name] for name in self.parameter_names})
        return np.where(arguments.get("total", 1) > 0, p, self.unseen_weight * lower)

    def compute_probability(self, chain: Chain) -> Number:
        """Compute P(w | h). `chain` has the rows of the unigram, the bigram and so on to h w."""
        *lower_chain, (h, hw) = chain
        lower = (
            self.compute_probability(lower_chain)
            if lower_chain and self.backs_off
            else 1 / self.counts.V
        )
        return self.apply_formula(len(chain), h, hw, lower)

    def __repr__(self) -> str:
        values = [value for value in self.settings.values() if value is not None]
        formatted_values = (
            f"{value:g}" if isinstance(value, float) else str(value) for value in values
        )
        return f"{type(self).__name__}({', '.join(formatted_values)})"


class Discounting(Smoother):
    """Subtracts a discount from each count. ``discounts[n]`` is for counts of 1, 2 and so on."""

    own_formula = "({count} − {discount}) / {total}"

    def fit(self) -> None:
        self._discounts = {n: self.choose_discounts(n) for n in range(1, self.order + 1)}

    @property
    def discounts(self) -> Mapping[int, tuple[float, ...]]:
        return MappingProxyType(self._discounts)


class MLE(Smoother):
    """The maximum likelihood estimate, C(h w) / C(h). An unseen n-gram has probability 0.

    Examples
    --------
    >>> import lmcore as lm
    >>> sentences = [["a", "b"], ["a", "c"], ["b", "a", "b"]]
    >>> lm.NgramModel(2, lm.MLE()).fit(sentences).prob("</s>", ["c"])
    1.0
    """

    unseen_weight = 0.0

    def __init__(self) -> None:
        super().__init__(mle)


class AddK(Smoother):
    """Add-k smoothing: (C(h w) + k) / (C(h) + k V), for V outcomes.

    Parameters
    ----------
    k : float, default=1.0
        The pseudocount. 1 is Laplace smoothing.

    Raises
    ------
    InputError
        If `k` is not positive.

    References
    ----------
    Chen and Goodman (1998). An Empirical Study of Smoothing Techniques for Language Modeling.

    Examples
    --------
    >>> import lmcore as lm
    >>> sentences = [["a", "b"], ["a", "c"], ["b", "a", "b"]]
    >>> lm.NgramModel(2, lm.AddK(1)).fit(sentences).prob("b", ["a"])
    0.375
    """

    own_formula = "({count} + {k}) / ({total} + {k} × {V})"

    def __init__(self, k: float = 1.0) -> None:
        super().__init__(add_k, k=validate_float("k", k, 1e-100, 1e100))

    def get_arguments(self, n: int, h: Rows, hw: Rows) -> dict[str, Number]:
        return super().get_arguments(n, h, hw) | dict(k=self.k, V=self.counts.V)


class StupidBackoff(Smoother):
    """The relative frequency of the longest seen n-gram, times `alpha` for each word dropped.

    The scores do not sum to 1, so a model with this smoother has no perplexity.

    Parameters
    ----------
    alpha : float, default=0.4
        The backoff factor.

    Raises
    ------
    InputError
        If `alpha` is not in (0, 1].

    References
    ----------
    Brants, Popat, Xu, Och and Dean (2007). Large Language Models in Machine Translation.

    Examples
    --------
    >>> import lmcore as lm
    >>> sentences = [["a", "b"], ["a", "c"], ["b", "a", "b"]]
    >>> round(lm.NgramModel(2, lm.StupidBackoff()).fit(sentences).prob("c", ["b"]), 3)
    0.04
    """

    fault = "gives scores that do not sum to 1"
    symbol = "S"

    def __init__(self, alpha: float = 0.4) -> None:
        super().__init__(stupid_backoff, alpha=validate_float("alpha", alpha, 1e-9, 1))
        self.unseen_weight = self.alpha

    def get_arguments(self, n: int, h: Rows, hw: Rows) -> dict[str, Number]:
        return super().get_arguments(n, h, hw) | dict(alpha=self.alpha if n > 1 else 0)
