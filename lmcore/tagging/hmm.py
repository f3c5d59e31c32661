"""A hidden Markov model from tables of probabilities: decoding, sampling and Baum-Welch."""

import reprlib
import warnings
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain, combinations
from typing import Any, Self

import numpy as np

from lmcore.checks import validate_float, validate_int
from lmcore.errors import InputError
from lmcore.jit import jit, register_jitable
from lmcore.progress import track_progress
from lmcore.table import Table
from lmcore.tagging import trellis
from lmcore.tagging.batches import split_batches
from lmcore.tagging.markov import MAX_DISPLAYED_STATES, MarkovChain, sample_index
from lmcore.tagging.matrix_products import FLOAT_OPTIONS
from lmcore.tagging.probability_tables import (
    convert_pandas,
    read_probabilities,
    resolve_labels,
    to_list,
    to_nested_list,
    validate_sums,
)
from lmcore.tagging.trellis import EDGE, Trellis, forward_backward, log
from lmcore.text.interning import decode_ids

MIN_COMPILED_TOKENS = 1000  # A smaller batch runs as Python in less time than Numba takes to load.
MAX_DISPLAYED_SYMBOLS = 12


@register_jitable
def e_step(a: np.ndarray, emissions: np.ndarray, sequences: list) -> tuple[Any, Any, float]:
    """Return the expected counts of transitions and of emissions, and ln P(sequences).

    Parameters
    ----------
    a : ndarray of shape (K + 1, K + 1)
        Transition probabilities. The last row is for starting, and the last column for ending.
    emissions : ndarray of shape (K, V)
        P(symbol | state).
    sequences : list of ndarray
        The symbol indices of each sequence. No sequence may be empty.

    Returns
    -------
    transition_counts : ndarray of shape (K + 1, K + 1)
        The expected count of each transition.
    emission_counts : ndarray of shape (K, V)
        The expected count of each symbol in each state.
    log_likelihood : float
        The sum of the sequences' log probabilities.

    Examples
    --------
    >>> from lmcore.tagging.hmm import e_step
    >>> _, emission_counts, _ = e_step(np.full((3, 3), 0.5), np.eye(2), [np.array([0, 0, 1])])
    >>> emission_counts.tolist()
    [[2.0, 0.0], [0.0, 1.0]]
    """
    transition_counts = np.zeros_like(a)
    emission_counts = np.zeros_like(emissions)
    log_likelihood = 0.0
    for w in sequences:
        gamma, xi, log_p = forward_backward(a, emissions.T[w])
        transition_counts += xi
        for t in range(len(w)):
            emission_counts[:, w[t]] += gamma[t]
        log_likelihood += log_p
    return transition_counts, emission_counts, log_likelihood


def m_step(counts: np.ndarray, old: np.ndarray) -> np.ndarray:
    """Divide each row of counts by its sum. A row with no counts keeps its old probabilities.

    Parameters
    ----------
    counts : ndarray
        Expected counts, with a row for each state.
    old : ndarray
        The current probabilities, with the same shape.

    Returns
    -------
    ndarray
        The new probabilities.

    Examples
    --------
    >>> from lmcore.tagging.hmm import m_step
    >>> m_step(np.array([[3.0, 1.0], [0.0, 0.0]]), np.full((2, 2), 0.5)).tolist()
    [[0.75, 0.25], [0.5, 0.5]]
    """
    new = old.copy()
    for i, row in enumerate(counts):
        if row.sum() > 0:
            new[i] = row / row.sum()
    return new


@jit(**FLOAT_OPTIONS)
def _add_expected_counts(
    a: Any, emissions: Any, ids: Any, offsets: Any, transition_counts: Any, emission_counts: Any
) -> float:
    counts = e_step(a, emissions, [ids[i:j] for i, j in zip(offsets, offsets[1:])])
    transition_counts += counts[0]
    emission_counts += counts[1]
    return counts[2]


def _run_e_step(a: np.ndarray, emissions: np.ndarray, ids: np.ndarray, offsets: np.ndarray) -> Any:
    """Run `e_step` on one batch: compiled if it is large, and with Decimals if floats underflow."""
    if len(ids) >= MIN_COMPILED_TOKENS:
        counts = np.zeros(a.shape), np.zeros(emissions.shape)
        log_likelihood = _add_expected_counts(a, emissions, ids, offsets, *counts)
        if np.isfinite(log_likelihood + counts[0].sum() + counts[1].sum()):
            return *counts, log_likelihood
    algorithm = partial(e_step, sequences=np.split(ids, offsets[1:-1]))
    results = trellis.run_without_underflow(algorithm, log(a), log(emissions))
    return [np.asarray(result, float) for result in results]


class HMM:
    """A hidden Markov model: a Markov chain in which each state emits one observed symbol.

    Each table may be a list, an array, a dict by label, or a pandas Series or DataFrame.

    Parameters
    ----------
    start : table of shape (K,)
        The probability of starting in each state.
    transitions : table of shape (K, K)
        P(column's state | row's state).
    emissions : table of shape (K, V)
        P(column's symbol | row's state).
    end : table of shape (K,), optional
        The probability of stopping in each state.
    states, symbols : iterable, optional
        The labels of the rows and columns. The default is the tables' keys, or 0, 1, 2, ...
    excerpt : bool
        Whether a row may sum to less than 1, as it does in part of a larger table.

    Attributes
    ----------
    log_likelihoods : list of float
        The log-likelihood before each round of the last `fit`.
    converged : bool
        Whether the last `fit` reached its tolerance.

    Raises
    ------
    ValueError
        If a value is not a probability, a row has the wrong sum, or a label is unknown.
    TypeError
        If a table has the wrong shape.

    References
    ----------
    L. R. Rabiner, "A tutorial on hidden Markov models and selected applications in speech
    recognition", 1989.

    Examples
    --------
    >>> import lmcore as lm
    >>> weather = lm.HMM(
    ...     start=[0.8, 0.2],
    ...     transitions={"hot": [0.6, 0.4], "cold": [0.5, 0.5]},
    ...     emissions={"hot": {1: 0.2, 2: 0.4, 3: 0.4}, "cold": {1: 0.5, 2: 0.4, 3: 0.1}},
    ... )
    >>> weather.viterbi([3, 1, 3])
    ['hot', 'cold', 'hot']
    """

    def __init__(
        self,
        start: Any,
        transitions: Any,
        emissions: Any,
        end: Any = None,
        *,
        states: Iterable[Hashable] | None = None,
        symbols: Iterable[Hashable] | None = None,
        excerpt: bool = False,
    ) -> None:
        self.chain = MarkovChain(start, transitions, end, states=states, excerpt=excerpt)
        self.states = self.chain.states
        emissions = convert_pandas(emissions, self.states)
        rows = emissions.values() if isinstance(emissions, Mapping) else emissions
        rows = list(map(convert_pandas, to_list("emissions", rows)))
        is_keyed = all(isinstance(row, Mapping) for row in rows)
        columns = dict.fromkeys(chain(*rows)) if is_keyed else rows[0]
        self.symbols = resolve_labels("symbols", symbols, columns)
        self.emissions = read_probabilities("emissions", emissions, self.states, self.symbols)
        validate_sums("emissions", self.emissions.sum(axis=1), self.states, excerpt)
        self._ids_by_symbol = {symbol: k for k, symbol in enumerate(self.symbols)}
        self.log_likelihoods: list[float] = []
        self.converged = False

    start = property(lambda self: self.chain.start, doc="P(first state), for each state.")
    transitions = property(lambda self: self.chain.transitions, doc="P(column | row).")
    end = property(lambda self: self.chain.end, doc="P(stop | state), or None with no end state.")

    def _encode_sequences(self, sequences: list[list[Hashable]]) -> tuple[np.ndarray, np.ndarray]:
        """Return the concatenated symbol ids, and the offset of each sequence."""
        trellis.validate_trellis_size(max(map(len, sequences)), len(self.states))
        try:
            ids = np.fromiter(map(self._ids_by_symbol.__getitem__, chain(*sequences)), np.int32)
        except KeyError, TypeError:
            unknown = next(symbol for symbol in chain(*sequences) if symbol not in self.symbols)
            raise InputError(
                f"No state can emit {reprlib.repr(unknown)}. "
                f"The model's symbols are {reprlib.repr(self.symbols)}."
            ) from None
        return ids, np.cumsum([0, *map(len, sequences)])

    def trellis(self, observations: Sequence[Hashable]) -> Trellis:
        """Build the trellis of one sequence.

        Parameters
        ----------
        observations : sequence
            One or more of the model's symbols.

        Returns
        -------
        Trellis
            The Viterbi, forward, backward and posterior tables.

        Raises
        ------
        ValueError
            If `observations` is empty or holds an unknown symbol.

        Examples
        --------
        >>> from lmcore.tagging.examples import DIARY, ice_cream
        >>> print(ice_cream().trellis(DIARY).posteriors[10].round(3))
        [0.248 0.752]
        """
        observations = to_list("observations", observations)
        ids, _ = self._encode_sequences([observations])
        return Trellis(observations, self.states, self.chain.A, log(self.emissions.T[ids]))

    def viterbi(self, observations: Sequence[Hashable]) -> list[Hashable]:
        """Find the most probable states for one sequence.

        Parameters
        ----------
        observations : sequence
            One or more of the model's symbols.

        Returns
        -------
        list
            A state name for each observation.

        Raises
        ------
        ValueError
            If `observations` is empty, holds an unknown symbol or has probability 0.

        Examples
        --------
        >>> from lmcore.tagging.examples import janet
        >>> janet().viterbi("Janet will back the bill".split())
        ['NNP', 'MD', 'VB', 'DT', 'NN']
        """
        return self.trellis(observations).best

    def viterbi_all(self, sequences: Iterable[Sequence[Hashable]]) -> list[list[Hashable]]:
        """Find the most probable states for each sequence, with compiled code.

        Parameters
        ----------
        sequences : iterable of sequences
            Sequences of the model's symbols.

        Returns
        -------
        list of list
            A state name for each observation of each sequence.

        Raises
        ------
        ValueError
            If a sequence holds an unknown symbol or has probability 0.

        Examples
        --------
        >>> from lmcore.tagging.examples import ice_cream
        >>> ice_cream().viterbi_all([[3, 3], [1]])
        [['hot', 'hot'], ['cold']]
        """
        A, log_emissions = self.chain.A, log(self.emissions.T).copy()
        state_lists = []
        for batch in split_batches(to_nested_list("sequences", sequences), len(A)):
            ids, offsets = self._encode_sequences(batch)
            paths = trellis.find_best_paths(batch, A, log_emissions[ids], offsets)
            state_lists += decode_ids(self.states, paths, offsets)
        return state_lists

    def log_prob(self, observations: Sequence[Hashable]) -> float:
        """Compute ln P(observations), summed over all paths by the forward algorithm.

        Parameters
        ----------
        observations : sequence
            One or more of the model's symbols.

        Returns
        -------
        float
            The natural logarithm, which is -inf if no path is possible.

        Raises
        ------
        ValueError
            If `observations` is empty or holds an unknown symbol.

        Examples
        --------
        >>> from lmcore.tagging.examples import DIARY, ice_cream
        >>> round(ice_cream().log_prob(DIARY), 2)
        -41.54
        """
        return min(self.trellis(observations).log_z, 0.0)

    def sample(self, length: int | None = None, seed: int | None = None) -> list[tuple[Any, Any]]:
        """Sample a sequence of symbols with their states.

        Parameters
        ----------
        length : int, optional
            The maximum length. It is required if the model has no end state.
        seed : int, optional
            The seed of the random number generator.

        Returns
        -------
        list of tuple
            (symbol, state) pairs.

        Raises
        ------
        ValueError
            If the model is an excerpt, or if `length` is None and the model does not stop.

        Examples
        --------
        >>> import lmcore as lm
        >>> lm.HMM([1, 0], [[0, 1], [1, 0]], np.eye(2), symbols=["x", "y"]).sample(3)
        [('x', 0), ('y', 1), ('x', 0)]
        """
        rng = np.random.default_rng(seed)
        path = self.chain._sample_path(length, rng)
        cumulative = [row.cumsum().data for row in self.emissions]
        return [(self.symbols[sample_index(cumulative[i], rng)], self.states[i]) for i in path]

    def fit(
        self, sequences: Iterable[Sequence[Hashable]], rounds: int = 100, tolerance: float = 1e-6
    ) -> Self:
        """Re-estimate the tables from observations alone, by the Baum-Welch algorithm.

        The current tables are the initial estimate. An interrupt leaves them unchanged.

        Parameters
        ----------
        sequences : iterable of sequences
            Sequences of the model's symbols.
        rounds : int
            The maximum number of iterations.
        tolerance : float
            Training has converged when a round adds less than this to the log-likelihood per
            symbol.

        Returns
        -------
        HMM
            This model.

        Raises
        ------
        ValueError
            If there are no observations, or a sequence has an unknown symbol or probability 0.

        Warns
        -----
        UserWarning
            If two states have identical emissions after training.

        Examples
        --------
        >>> from lmcore.tagging.examples import DIARY, ice_cream
        >>> print(ice_cream().fit([DIARY], rounds=10).emissions.round(2))
        [[0.64 0.15 0.21]
         [0.   0.53 0.47]]
        """
        sequences = list(filter(None, to_nested_list("sequences", sequences)))
        if not sequences:
            raise InputError("sequences has no observations. Pass a list such as [[3, 1], [2]].")
        min_gain = validate_float("tolerance", tolerance, 0, 1e9) * sum(map(len, sequences))
        batches = list(map(self._encode_sequences, split_batches(sequences, len(self.states))))
        a, emissions = np.exp(self.chain.A), self.emissions
        trellis.get_dimensions(a, emissions.T)
        trainable = np.s_[:, :EDGE] if self.end is None else np.s_[:, :]
        history: list[float] = []
        converged = False
        for _ in track_progress("Baum-Welch", range(validate_int("rounds", rounds, 0))):
            transition_counts, emission_counts = np.zeros(a.shape), np.zeros(emissions.shape)
            log_likelihood = 0.0
            for ids, offsets in batches:
                results = _run_e_step(a, emissions, ids, offsets)
                transition_counts += results[0]
                emission_counts += results[1]
                log_likelihood += float(results[2])
            if not log_likelihood > -np.inf:
                self.viterbi_all(sequences)  # Raises an error that names the impossible symbol.
            a[trainable] = m_step(transition_counts[trainable], a[trainable])
            emissions = m_step(emission_counts, emissions)
            history.append(log_likelihood)
            if converged := len(history) > 1 and abs(history[-1] - history[-2]) < min_gain:
                break
        start, transitions, end = trellis.split_edges(a)
        tables = (start, transitions) if self.end is None else (start, transitions, end)
        new_chain = MarkovChain(*tables, states=self.states, excerpt=self.chain.excerpt)
        self._warn_if_identical(emissions)
        self.chain, self.emissions = new_chain, emissions
        self.log_likelihoods, self.converged = history, converged
        return self

    def _warn_if_identical(self, new_emissions: np.ndarray) -> None:
        for i, j in combinations(range(len(self.states)), 2):
            min_distance = 0.1 if np.array_equal(self.emissions[i], self.emissions[j]) else 1e-6
            if abs(new_emissions[i] - new_emissions[j]).sum() < min_distance:
                return warnings.warn(
                    f"The states {self.states[i]!r} and {self.states[j]!r} have identical "
                    "emissions, or nearly. Start Baum-Welch from emissions in which they differ.",
                    stacklevel=3,
                )

    def table(self) -> Table:
        """Format the emission probabilities of the first 20 states and 12 symbols for display.

        Returns
        -------
        Table
            A row for each state, and a column for each symbol.

        Examples
        --------
        >>> from lmcore.tagging.examples import ice_cream
        >>> ice_cream().table()
        P(symbol | state)
                1    2    3
        cold  0.7  0.2  0.1
        hot   0.1  0.2  0.7
        """
        n = MAX_DISPLAYED_SYMBOLS
        states = self.states[:MAX_DISPLAYED_STATES]
        rows = [[str(state), *row[:n]] for state, row in zip(states, self.emissions)]
        caption = "P(symbol | state)"
        if len(self.symbols) > n:
            caption += f", for {n} of {len(self.symbols):,} symbols"
        return Table(["", *map(str, self.symbols[:n])], rows, caption)

    def _repr_html_(self) -> str:
        return self.chain._repr_html_() + self.table()._repr_html_()

    def __repr__(self) -> str:
        return f"{self.chain!r}\n\n{self.table()!r}"
