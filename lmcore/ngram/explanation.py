"""The steps of the computation of one probability, for display."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from lmcore.ngram.smoothing import Smoother
from lmcore.ngram.trie import Chain
from lmcore.table import Table, Tabular, format_value
from lmcore.text import BOS


@dataclass(frozen=True)
class Step:
    """One order's term of an `Explanation`: ``probability = own + weight * lower``.

    Attributes
    ----------
    order : int
        The n-gram length. Order 0 is the uniform distribution.
    history : tuple of str
        The tokens that this order conditions on.
    word : str
        The predicted token.
    numbers : dict
        The formula's arguments by name, such as ``count``, ``total`` and ``discount``.
    own, weight, lower, probability : float
        This order's own term, the backoff weight, the lower-order probability, and the result.
    own_formula, weight_formula : str
        The arithmetic of `own` and `weight`, with the arguments' values.
    remark : str
        The special cases that apply, such as an unseen history.

    Examples
    --------
    >>> import lmcore as lm
    >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
    >>> step = model.explain("b", ["a"]).steps[0]
    >>> step.name, step.numbers["count"], step.probability
    ('P(b | a)', 2, 0.375)
    """

    order: int
    history: tuple[str, ...]
    word: str
    numbers: dict[str, Any]
    own: float
    weight: float
    lower: float
    probability: float
    own_formula: str
    weight_formula: str
    remark: str
    symbol: str = "P"

    @property
    def name(self) -> str:
        """The quantity that the step computes, such as ``P(machine | the time)``."""
        if self.order == 0:
            return "uniform"
        condition = f" | {' '.join(self.history)}" if self.history else ""
        return f"{self.symbol}({self.word}{condition})"

    @property
    def formula(self) -> str:
        """The step's arithmetic on one line."""
        backoff = f" + {self.weight_formula} × {format_value(self.lower)}" if self.weight else ""
        return f"{self.own_formula}{backoff} = {format_value(self.probability)}"


def record_steps(smoother: Smoother, ngram: list[str], chain: Chain) -> list[Step]:
    """Return the steps from the longest history down, until the backoff weight is 0."""
    n, (h, hw), V = len(chain), chain[-1], smoother.counts.V
    uniform = f"1 / {V:,}", "0", "every outcome alike"
    lower_steps = [Step(0, (), ngram[-1], {"V": V}, 1 / V, 0, 0, 1 / V, *uniform)]
    if n > 1 and smoother.backs_off:
        lower_steps = record_steps(smoother, ngram[1:], chain[:-1])
    lower, p = lower_steps[0].probability, float(smoother.compute_probability(chain))
    own, weight = p, 0.0
    with suppress(ArithmeticError, ValueError):  # A user's formula may reject lower = 0.
        p_at_0, p_at_1 = smoother.apply_formula(n, h, hw, np.array([0.0, 1.0])).tolist()
        if smoother.backs_off and math.isclose(p_at_0 + (p_at_1 - p_at_0) * lower, p):
            own, weight = p_at_0, p_at_1 - p_at_0
    arguments = smoother.get_arguments(n, h, hw)
    numbers = {name: np.asarray(value).tolist() for name, value in arguments.items()}
    count, total = numbers.get("count"), numbers.get("total")
    if Ds := numbers.pop("Ds", None):
        numbers |= dict(zip(["D1", "D2", "D3"], Ds), discount=[0, *Ds][min(numbers["count"], 3)])
    formatted = {name: format_value(x) for name, x in (numbers | dict(lower=lower)).items()}
    own_formula = smoother.own_formula.format(**formatted)
    weight_formula = smoother.weight_formula.format(**formatted)
    call = ", ".join(f"{name}={formatted.get(name)}" for name in smoother.parameter_names)
    remarks = {
        f"{smoother}({call})": total and not own_formula,
        "history never seen": total == 0,
        "n-gram never seen": total and count == 0,
        "continuation counts": total and numbers.get("continuation") and ngram[0] != BOS,
        "1 added to the total, as no count was discounted": numbers.get("padded"),
    }
    if not own_formula or (own == 0 and (smoother.backs_off or total == 0)):
        own_formula = format_value(own)
    if total == 0 or weight == 0 or not weight_formula:
        weight_formula = format_value(weight)
    remark = "; ".join(text for text, applies in remarks.items() if applies)
    identity, values = (n, tuple(ngram[:-1]), ngram[-1]), (own, weight, lower, p)
    step = Step(*identity, numbers, *values, own_formula, weight_formula, remark, smoother.symbol)
    return [step, *lower_steps] if weight else [step]


@dataclass(frozen=True, repr=False)
class Explanation(Tabular):
    """The computation of one probability, as `NgramModel.explain` returns it.

    Attributes
    ----------
    steps : list of Step
        The steps from the longest history down, until the backoff weight is 0.
    smoothing : str
        The smoother's name and settings.
    notes : list of str
        The unknown words, and the fallbacks that fitting used.

    Examples
    --------
    >>> import lmcore as lm
    >>> [step.name for step in lm.NgramModel(2).fit([["a", "b"]]).explain("b", ["a"]).steps]
    ['P(b | a)', 'P(b)', 'uniform']
    """

    steps: list[Step]
    smoothing: str
    notes: list[str]

    @property
    def probability(self) -> float:
        """The result of the computation."""
        return self.steps[0].probability

    def table(self) -> Table:
        """Return the steps as the table that a notebook displays."""
        rows = [[step.name, step.formula, step.remark] for step in self.steps]
        summary = f"{self.steps[0].name} = {format_value(self.probability)} by {self.smoothing}."
        formula_heading = (
            "this order's term + weight × the estimate below" if rows[1:] else "arithmetic"
        )
        columns = ["estimate", formula_heading, "remark" if any(row[2] for row in rows) else ""]
        return Table(columns, rows, " ".join([summary, *self.notes]))
