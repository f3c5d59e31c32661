"""A smoother that wraps a user's function, and the check that its distributions sum to 1."""

from collections.abc import Callable, Iterator
from functools import cached_property
from inspect import signature
from reprlib import repr as brief

import numpy as np

from lmcore.errors import ShapeError
from lmcore.ngram.smoothing import Number, Smoother
from lmcore.ngram.trie import BOS_ID, UNSEEN, Rows
from lmcore.progress import MANY_TOKENS, show_elapsed_time

PARAMETER_NAMES = ["count", "total", "followers", "lower", "V", "n"]


class FunctionSmoother(Smoother):
    """Calls a function with Python scalars, one n-gram at a time. ``total`` is never 0."""

    own_formula = ""

    def __init__(self, function: Callable[..., float]) -> None:
        super().__init__(function, function=function)
        parameters = signature(function).parameters
        self.parameter_names = [name for name in parameters if name in PARAMETER_NAMES]
        required = {name for name, p in parameters.items() if p.default is p.empty}
        if not self.parameter_names or required - set(PARAMETER_NAMES):
            raise ShapeError(
                f"smoothing has the parameters {[*parameters]}. "
                f"Use one or more of {PARAMETER_NAMES}, "
                "and give any other parameter a default value."
            )
        positional = [name for name, p in parameters.items() if p.kind < p.KEYWORD_ONLY]
        self._is_positional = (
            positional[: len(self.parameter_names)] == self.parameter_names
        )  # faster than keywords

    def get_arguments(self, n: int, h: Rows, hw: Rows) -> dict[str, Number]:
        followers = self.counts[n].followers[h]
        return super().get_arguments(n, h, hw) | dict(followers=followers, V=self.counts.V, n=n)

    def apply_formula(self, n: int, h: Rows, hw: Rows, lower: Number) -> Number:
        arguments = self.get_arguments(n, h, hw) | dict(lower=lower)
        arrays = dict(zip(arguments, np.broadcast_arrays(*arguments.values())))
        p, is_seen = arrays["lower"].astype(float), arrays["total"] > 0
        columns = [arrays[name][is_seen].tolist() for name in self.parameter_names]
        with show_elapsed_time(f"Calling {self}", len(columns[0]) > MANY_TOKENS):
            if self._is_positional:
                results = list(map(self.formula, *columns))
            else:
                results = [
                    self.formula(**dict(zip(self.parameter_names, row))) for row in zip(*columns)
                ]
        if (result_array := np.array(results)).dtype.kind not in "if" or result_array.ndim != 1:
            invalid_result = next((x for x in results if not isinstance(x, float)), None)
            raise ShapeError(
                f"{self} must return a float, but it returned {brief(invalid_result)}."
            )
        p[is_seen] = result_array
        return p

    def _iter_sums(self) -> Iterator[tuple[int, np.ndarray, float]]:
        """Yield each order, the sum over outcomes after each history, and the minimum estimate."""
        counts, V = self.counts, self.counts.V
        p = np.delete(
            unigram_probs := self.compute_probability(counts.find_vocabulary_chain([])), BOS_ID
        )
        yield 1, p.sum(keepdims=True), p.min()
        p = unigram_probs
        for n in range(2, self.order + 1):
            table, h = counts[n], np.arange(counts[n].history_count)
            lower = p[counts.suffix[n]] if self.backs_off else np.full(len(table.history), 1 / V)
            p = self.apply_formula(n, table.history, np.arange(len(lower)), lower)
            # Evaluate the unseen outcomes once, at their mean lower-order probability.
            unseen_count = V - table.followers[h]
            mean_lower = np.abs(1 - table.sum_by_history(lower)[h]) / np.maximum(unseen_count, 1)
            unseen_mass = unseen_count * self.apply_formula(n, h, UNSEEN, mean_lower)
            yield (
                n,
                table.sum_by_history(p)[h] + unseen_mass,
                min(p.min(initial=0), unseen_mass.min(initial=0)),
            )

    @cached_property
    def fault(self) -> str:  # type: ignore[override]
        for n, sums, minimum in self._iter_sums():
            if minimum < 0:
                return f"gives some outcomes less than 0 ({minimum:.4g})"
            if len(sums):
                worst_row = np.argmax(abs(sums - 1))
                history = [int(ids) for ids in self.counts.get_token_ids(n - 1, worst_row)]
                # The mean is exact only for a formula linear in `lower`, so sum one history fully.
                exact_sum = np.delete(
                    self.compute_probability(self.counts.find_vocabulary_chain(history)), BOS_ID
                ).sum()
                if not abs(exact_sum - 1) < 1e-6 or not abs(sums[worst_row] - 1) < 1e-6:
                    words = " ".join(self.counts.vocabulary.decode(history))
                    context = f"after “{words}”" if words else "with no history"
                    return f"sums to {exact_sum:.7g} {context}"
        return ""

    def __repr__(self) -> str:
        return getattr(self.formula, "__name__", "your smoother")
