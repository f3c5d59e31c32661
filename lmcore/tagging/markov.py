"""A Markov chain, from tables of probabilities."""

import reprlib
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np

from lmcore.checks import validate_int
from lmcore.errors import InputError
from lmcore.table import Table, Tabular
from lmcore.tagging.batches import MAX_TAGS
from lmcore.tagging.probability_tables import (
    read_probabilities,
    resolve_labels,
    to_list,
    to_nested_list,
    validate_sums,
)
from lmcore.tagging.trellis import EDGE, build_transition_matrix, log

MAX_SAMPLE_LENGTH = 1_000_000
MAX_DISPLAYED_STATES = 20


def sample_index(cumulative: Sequence[float], rng: np.random.Generator) -> int:
    """Sample an index, given the cumulative sums of its probabilities."""
    return bisect(cumulative, rng.random() * cumulative[-1])


class MarkovChain(Tabular):
    """A first-order Markov chain: the next state depends only on the current state.

    Each table may be a list, an array, a dict by state, or a pandas Series or DataFrame.

    Parameters
    ----------
    start : table of shape (K,)
        The probability of starting in each state.
    transitions : table of shape (K, K)
        P(column's state | row's state).
    end : table of shape (K,), optional
        The probability of stopping in each state. State i's transitions then sum to 1 - end[i].
    states : iterable, optional
        The names of the states. The default is the keys of `transitions`, or 0, 1, 2, ...
    excerpt : bool
        Whether a row may sum to less than 1, as it does in part of a larger table.

    Raises
    ------
    ValueError
        If a value is not a probability, a row has the wrong sum, or a label is unknown.
    TypeError
        If a table has the wrong shape.

    Examples
    --------
    >>> from lmcore.tagging import MarkovChain
    >>> chain = MarkovChain([1, 0], [[0.9, 0.1], [0.3, 0.7]], states=["dry", "wet"])
    >>> chain.after(1)
    {'dry': 0.9, 'wet': 0.1}
    """

    def __init__(
        self,
        start: Any,
        transitions: Any,
        end: Any = None,
        *,
        states: Iterable[Hashable] | None = None,
        excerpt: bool = False,
    ) -> None:
        self.excerpt = excerpt
        self.states = resolve_labels("states", states, transitions)
        if len(self.states) > MAX_TAGS:
            raise InputError(f"There are {len(self.states):,} states; the limit is {MAX_TAGS:,}.")
        self.start = read_probabilities("start", start, self.states)
        self.transitions = read_probabilities("transitions", transitions, self.states, self.states)
        self.end = None if end is None else read_probabilities("end", end, self.states)
        validate_sums("start probabilities", self.start.sum(keepdims=True), None, excerpt)
        name = "transitions" if end is None else "transitions and end"
        validate_sums(name, self._get_outcomes().sum(axis=1), self.states, excerpt)

    def _get_outcomes(self) -> np.ndarray:
        """Return `transitions`, with `end` as a last column if there is one."""
        return self.transitions if self.end is None else np.c_[self.transitions, self.end]

    @classmethod
    def from_sequences(cls, sequences: Iterable[Sequence[Hashable]]) -> Self:
        """Estimate a chain with an end state, by maximum likelihood.

        Parameters
        ----------
        sequences : iterable of sequences
            Observed sequences of states. Empty ones are ignored.

        Returns
        -------
        MarkovChain
            The chain whose probabilities are the relative frequencies in `sequences`.

        Raises
        ------
        ValueError
            If `sequences` holds no state.

        Examples
        --------
        >>> from lmcore.tagging import MarkovChain
        >>> MarkovChain.from_sequences([["a", "b"], ["a"]]).end.tolist()
        [0.5, 1.0]
        """
        counts: dict[Any, Counter] = defaultdict(Counter)
        edge = object()
        for states in filter(None, to_nested_list("sequences", sequences)):
            for state, next_state in pairwise([edge, *states, edge]):
                counts[state][next_state] += 1
        if not counts:
            raise InputError("sequences has no states. Pass a list such as [['a', 'b'], ['a']].")
        rows = {}
        for state, row in counts.items():
            total = row.total()
            rows[state] = {next_state: n / total for next_state, n in row.items()}
        start = rows.pop(edge)
        end = {state: row.pop(edge, 0) for state, row in rows.items()}
        return cls(start, rows, end)

    @property
    def A(self) -> np.ndarray:
        """The log transition matrix, with a last row for starting and a last column for ending."""
        end = 0 if self.end is None else log(self.end)
        return build_transition_matrix(log(self.start), log(self.transitions), end)

    def log_prob(self, states: Sequence[Hashable]) -> float:
        """Compute the log probability of a sequence of states.

        Parameters
        ----------
        states : sequence
            One or more state names.

        Returns
        -------
        float
            The natural logarithm. It includes stopping, if the chain has an end state.

        Raises
        ------
        ValueError
            If `states` is empty or holds an unknown state.

        Examples
        --------
        >>> from lmcore.tagging import MarkovChain
        >>> round(MarkovChain([1, 0], [[0.5, 0.5], [0, 1]]).log_prob([0, 1]), 3)
        -0.693
        """
        states = to_list("states", states)
        if not states or any(state not in self.states for state in states):
            raise InputError(
                f"states must hold one or more of {reprlib.repr(self.states)}, but it holds "
                f"{reprlib.repr([state for state in states if state not in self.states])}."
            )
        path = [self.states.index(state) for state in states]
        return float(self.A[[EDGE, *path], [*path, EDGE]].sum())

    def after(self, steps: int) -> dict[Hashable, float]:
        """Compute the distribution over states after a number of transitions.

        Parameters
        ----------
        steps : int
            The number of transitions after the first state.

        Returns
        -------
        dict
            Each state's probability. The remainder to 1 is the probability of having stopped.

        Raises
        ------
        ValueError
            If `steps` is negative.

        Examples
        --------
        >>> from lmcore.tagging import MarkovChain
        >>> MarkovChain([1, 0], [[0.5, 0.5], [0, 1]]).after(2)
        {0: 0.25, 1: 0.75}
        """
        power = np.linalg.matrix_power(self.transitions, validate_int("steps", steps, 0))
        return dict(zip(self.states, (self.start @ power).tolist()))

    def _sample_path(self, length: int | None, rng: np.random.Generator) -> list[int]:
        """Sample state indices, until the end state or `length` is reached."""
        if self.excerpt:
            raise InputError("A model with excerpt=True cannot be sampled: its rows are partial.")
        if length is None and self.end is None:
            raise InputError("length is None, but this model has no end state, so give a length.")
        limit = MAX_SAMPLE_LENGTH
        if length is not None:
            limit = validate_int("length", length, 0, MAX_SAMPLE_LENGTH)
        cumulative = [row.cumsum().data for row in [*self._get_outcomes(), self.start]]
        state = edge = len(self.states)
        path: list[int] = []
        while len(path) < limit and (state := sample_index(cumulative[state], rng)) < edge:
            path.append(state)
        if length is None and len(path) == limit:
            raise InputError(f"The end state was not reached in {limit:,} steps, so give a length.")
        return path

    def sample(self, length: int | None = None, seed: int | None = None) -> list[Hashable]:
        """Sample a sequence of states.

        Parameters
        ----------
        length : int, optional
            The maximum length. It is required if the chain has no end state.
        seed : int, optional
            The seed of the random number generator.

        Returns
        -------
        list
            State names.

        Raises
        ------
        ValueError
            If the chain is an excerpt, or if `length` is None and the chain does not stop.

        Examples
        --------
        >>> from lmcore.tagging import MarkovChain
        >>> MarkovChain([1, 0], [[0, 1], [1, 0]], states=["tick", "tock"]).sample(3)
        ['tick', 'tock', 'tick']
        """
        return [self.states[i] for i in self._sample_path(length, np.random.default_rng(seed))]

    def table(self) -> Table:
        """Format the probabilities of the first 20 states for display.

        Returns
        -------
        Table
            A row for the start and for each state, and a column for each outcome.

        Examples
        --------
        >>> from lmcore.tagging import MarkovChain
        >>> MarkovChain([1, 0], [[0, 1], [1, 0]], states=["a", "b"]).table().columns
        ['', 'a', 'b']
        """
        labels = list(map(str, self.states[:MAX_DISPLAYED_STATES]))
        n = len(labels)
        columns = ["", *labels]
        rows: list[list[Any]] = [["(start)", *self.start[:n]]]
        rows += [[label, *row[:n]] for label, row in zip(labels, self.transitions)]
        if self.end is not None:
            for row, cell in zip([columns, *rows], ["(end)", None, *self.end]):
                row.append(cell)
        caption = "P(column's state | row's state)"
        if len(self.states) > n:
            caption += f", for {n} of {len(self.states):,} states"
        return Table(columns, rows, caption)
