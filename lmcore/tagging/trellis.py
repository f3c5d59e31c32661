"""The trellis algorithms, which the HMM and the CRF share.

There are m words and K states. The score of a path y is  Σ_t A[y(t-1), y(t)] + B[t, y(t)].  A and B
hold log probabilities for an HMM, and sums of weights for a CRF. A has one more row and column, at
index EDGE: A[EDGE, j] scores starting in state j, and A[i, EDGE] scores ending in state i. Ties are
resolved in favour of the lower state index. The forward and backward algorithms add probabilities,
so their arguments are a = exp(A) and b = exp(B).
"""

from collections.abc import Callable, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from functools import cached_property
from typing import Any

import numpy as np

from lmcore.errors import InputError, ShapeError
from lmcore.jit import jit, register_jitable, register_overload
from lmcore.table import Table, Tabular
from lmcore.tagging.matrix_products import TransitionBlock

EDGE = -1
MAX_CELLS = 50_000_000


@register_jitable
def viterbi(A: np.ndarray, B: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return v[t, j], the score of the best path into state j at word t, and its backpointer.

    Parameters
    ----------
    A : ndarray of shape (K + 1, K + 1)
        Log transition scores. The last row is for starting, and the last column for ending.
    B : ndarray of shape (m, K)
        The log score of each state at each word.

    Returns
    -------
    v : ndarray of shape (m, K)
        The score of the best path into each cell.
    back : ndarray of shape (m, K)
        The previous state on that path.

    Raises
    ------
    TypeError
        If the shapes of `A` and `B` do not match, or `B` does not hold floats.

    References
    ----------
    A. J. Viterbi, "Error bounds for convolutional codes and an asymptotically optimum decoding
    algorithm", 1967.

    Examples
    --------
    >>> from lmcore.tagging.trellis import viterbi
    >>> v, back = viterbi(np.zeros((3, 3)), np.array([[1.0, 2.0], [4.0, 3.0]]))
    >>> v.tolist(), back[1].tolist()
    ([[1.0, 2.0], [6.0, 5.0]], [1, 1])
    """
    m, K = get_dimensions(A, B)
    v = np.full((m, K), -np.inf)
    back = np.full((m, K), 0)
    for j in range(K):
        v[0, j] = A[EDGE, j] + B[0, j]
    for t in range(1, m):
        for i in range(K):
            if v[t - 1, i] == -np.inf:  # No path reaches state i, so none can leave it.
                continue
            for j in range(K):
                candidate = v[t - 1, i] + A[i, j]
                if candidate > v[t, j]:
                    v[t, j] = candidate
                    back[t, j] = i
        for j in range(K):
            v[t, j] += B[t, j]
    return v, back


@register_jitable
def backtrace(A: np.ndarray, v: np.ndarray, back: np.ndarray) -> np.ndarray:
    """Return the best path: choose the best last state, then follow the backpointers.

    Parameters
    ----------
    A : ndarray of shape (K + 1, K + 1)
        Log transition scores, of which only the last column is used.
    v, back : ndarray of shape (m, K)
        The result of `viterbi`.

    Returns
    -------
    ndarray of shape (m,)
        The state index at each word.

    Raises
    ------
    TypeError
        If the shapes of `A` and `v` do not match.

    Examples
    --------
    >>> from lmcore.tagging.trellis import backtrace, viterbi
    >>> A, B = np.zeros((3, 3)), np.array([[1.0, 2.0], [4.0, 3.0]])
    >>> backtrace(A, *viterbi(A, B)).tolist()
    [1, 0]
    """
    m, K = get_dimensions(A, v)
    path = np.empty(m, np.int64)
    path[m - 1] = np.argmax(v[m - 1] + A[:K, EDGE])
    for t in range(m - 1, 0, -1):
        path[t - 1] = back[t, path[t]]
    return path


@register_jitable
def score(A: np.ndarray, B: np.ndarray, y: np.ndarray) -> float:
    """Return the score of the path y: each transition, plus each state's score at its word.

    Parameters
    ----------
    A : ndarray of shape (K + 1, K + 1)
        Log transition scores. The last row is for starting, and the last column for ending.
    B : ndarray of shape (m, K)
        The log score of each state at each word.
    y : ndarray of shape (m,)
        The state index at each word.

    Returns
    -------
    float
        The log score, which includes starting and ending.

    Examples
    --------
    >>> from lmcore.tagging.trellis import score
    >>> float(score(np.ones((3, 3)), np.array([[1.0, 2.0], [4.0, 3.0]]), np.array([1, 0])))
    9.0
    """
    total, previous = 0.0, EDGE
    for t in range(len(y)):
        total += A[previous, y[t]] + B[t, y[t]]
        previous = y[t]
    return total + A[previous, EDGE]


@register_jitable
def forward(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return alpha[t, j] = P(state j at word t | words up to t), and the scale of each row.

    Parameters
    ----------
    a : ndarray of shape (K + 1, K + 1)
        Transition probabilities. The last row is for starting, and the last column for ending.
    b : ndarray of shape (m, K)
        The emission probability of each word in each state.

    Returns
    -------
    alpha : ndarray of shape (m, K)
        The forward probabilities, with each row divided by its sum.
    scale : ndarray of shape (m + 1,)
        Those sums, and then the probability of ending. Their product is Z.

    Raises
    ------
    TypeError
        If the shapes of `a` and `b` do not match, or `b` does not hold floats.

    References
    ----------
    L. R. Rabiner, "A tutorial on hidden Markov models and selected applications in speech
    recognition", 1989.

    Examples
    --------
    >>> from lmcore.tagging.trellis import forward
    >>> a = np.array([[0.6, 0.4, 1], [0.5, 0.5, 1], [0.8, 0.2, 0]])
    >>> alpha, scale = forward(a, np.array([[0.4, 0.1], [0.2, 0.5], [0.4, 0.1]]))
    >>> print(alpha[0].round(2), scale.prod().round(6))
    [0.94 0.06] 0.028562
    """
    m, K = get_dimensions(a, b)
    start, transitions, end = split_edges(a)
    alpha, scale = np.zeros((m, K), b.dtype), np.zeros(m + 1, b.dtype)
    for t in range(m):
        row = (start if t == 0 else alpha[t - 1] @ transitions) * b[t]
        scale[t] = row.sum()
        if scale[t] > 0:  # It is 0 if no path reaches word t.
            row /= scale[t]
        alpha[t] = row
    scale[m] = (alpha[m - 1] * end).sum()
    return alpha, scale


@register_jitable
def backward(a: np.ndarray, b: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Return beta[t, i] = P(words after t | state i at word t), divided by the later scales.

    Parameters
    ----------
    a : ndarray of shape (K + 1, K + 1)
        Transition probabilities. The last row is for starting, and the last column for ending.
    b : ndarray of shape (m, K)
        The emission probability of each word in each state.
    scale : ndarray of shape (m + 1,)
        The scales that `forward` returned.

    Returns
    -------
    ndarray of shape (m, K)
        The scaled backward probabilities.

    Raises
    ------
    TypeError
        If the shapes of `a` and `b` do not match, or `b` does not hold floats.

    Examples
    --------
    >>> from lmcore.tagging.trellis import backward
    >>> a = np.array([[0.6, 0.4, 1], [0.5, 0.5, 1], [0.8, 0.2, 0]])
    >>> print(backward(a, np.array([[0.2, 0.5], [0.4, 0.1]]), scale=np.ones(3))[0])
    [0.28 0.25]
    """
    m, K = get_dimensions(a, b)
    start, transitions, end = split_edges(a)
    beta = np.zeros((m, K), b.dtype)
    beta[m - 1] = end / scale[m]
    for t in range(m - 2, -1, -1):
        beta[t] = transitions @ (b[t + 1] * beta[t + 1] / scale[t + 1])
    return beta


@register_jitable
def forward_backward(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Return gamma[t, j] = P(state j at word t), the expected transition counts xi, and ln Z.

    Parameters
    ----------
    a : ndarray of shape (K + 1, K + 1)
        Transition probabilities. The last row is for starting, and the last column for ending.
    b : ndarray of shape (m, K)
        The emission probability of each word in each state.

    Returns
    -------
    gamma : ndarray of shape (m, K)
        The probability of each state at each word, given all the words.
    xi : ndarray of shape (K + 1, K + 1)
        The expected count of each transition, including starting and ending.
    log_z : float
        The log of the sum over all paths.

    Raises
    ------
    TypeError
        If the shapes of `a` and `b` do not match, or `b` does not hold floats.

    Examples
    --------
    >>> from lmcore.tagging.trellis import forward_backward
    >>> a = np.array([[0.6, 0.4, 1], [0.5, 0.5, 1], [0.8, 0.2, 0]])
    >>> gamma, xi, log_z = forward_backward(a, np.array([[0.4, 0.1], [0.2, 0.5], [0.4, 0.1]]))
    >>> print(gamma[:, 0].round(3), xi[0, 1].round(2))
    [0.937 0.396 0.823] 0.62
    """
    m, K = get_dimensions(a, b)
    alpha, scale = forward(a, b)
    beta = backward(a, b, scale)
    gamma = alpha * beta
    future = b[1:] * beta[1:] / scale[1:m, None]
    xi = a[:K, :K] * (alpha[:-1].T @ future)  # The matrix product sums over t.
    log_z = log(scale).sum()
    return gamma, join_edges(gamma[0], xi, gamma[m - 1]), log_z


def get_dimensions(A: np.ndarray, B: np.ndarray) -> tuple[int, ...]:
    """Return m and K, after checking that the shapes of `A` and `B` match."""
    if B.ndim != 2 or not B.size or A.shape != (B.shape[1] + 1,) * 2 or B.dtype.kind not in "fO":
        raise ShapeError(
            "For m words and K states, A must be K + 1 by K + 1, and B must be m by K floats. "
            f"A has the shape {A.shape}, and B has the shape {B.shape} and the dtype {B.dtype}."
        )
    return B.shape


def split_edges(A: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the start, transition and end blocks of `A`."""
    return A[EDGE, :EDGE], A[:EDGE, :EDGE], A[:EDGE, EDGE]


@register_jitable
def join_edges(start: np.ndarray, transitions: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Invert `split_edges`, with 0 in the corner. Numba compiles loops faster than 2-D slices."""
    K = len(start)
    joined = np.zeros((K + 1, K + 1), transitions.dtype)
    for i in range(K):
        joined[EDGE, i], joined[i, EDGE] = start[i], end[i]
        for j in range(K):
            joined[i, j] = transitions[i, j]
    return joined


def build_transition_matrix(start: Any, transitions: Any, end: Any) -> np.ndarray:
    """Build the matrix A from the log scores of its start, transition and end blocks."""
    A = np.full((len(start) + 1,) * 2, -np.inf)
    A[EDGE, :EDGE] = start
    A[:EDGE, :EDGE] = transitions
    A[:EDGE, EDGE] = end
    return A


def log(p: Any) -> Any:
    """Return the natural logarithm of floats or Decimals. log(0) is -inf, with no warning."""
    if np.asarray(p).dtype == object:
        return np.vectorize(lambda x: float(Decimal(x).ln()))(p)
    with np.errstate(divide="ignore"):
        return np.log(p)


# Compiled code receives only validated arrays of floats.
register_overload(get_dimensions, lambda A, B: B.shape, inline="always")
register_overload(split_edges, lambda A: (A[EDGE, :EDGE], TransitionBlock(A), A[:EDGE, EDGE]))
register_overload(log, lambda p: np.log(p), inline="always")


def run_without_underflow(algorithm: Callable[..., Any], A: np.ndarray, B: np.ndarray) -> Any:
    """Return algorithm(exp(A), exp(B)), computed with Decimals if floats underflow or overflow."""
    try:
        with np.errstate(all="raise"):
            return algorithm(np.exp(A), np.exp(B))
    except FloatingPointError:
        exp = np.vectorize(lambda x: Decimal(x).exp())
        with localcontext(Context(Emin=MIN_EMIN, Emax=MAX_EMAX, traps=[])):
            return algorithm(exp(A), exp(B))


def _compute_log_tables(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return ln alpha and ln beta, with the scaling undone."""
    alpha, scale = forward(a, b)
    scale[scale == 0] = a.max() or 1  # Where alpha is 0, any positive scale is valid.
    beta = backward(a, b, scale)
    cumulative = log(scale).cumsum()[:, None]
    return log(alpha) + cumulative[:-1], log(beta) + (cumulative[-1] - cumulative[:-1])


@jit
def _fill_best_paths(A: np.ndarray, B: np.ndarray, offsets: np.ndarray, paths: np.ndarray) -> int:
    """Fill `paths`, and return the index of the first sentence that has no path, or -1."""
    for s in range(len(offsets) - 1):
        start, stop = offsets[s], offsets[s + 1]
        if stop > start:
            v, back = viterbi(A, B[start:stop])
            path = backtrace(A, v, back)
            for t in range(stop - start):
                paths[start + t] = path[t]
            if v[-1, path[-1]] + A[path[-1], EDGE] == -np.inf:
                return s
    return -1


def find_best_paths(
    sentences: Sequence[Any], A: np.ndarray, B: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    """Return the best paths, concatenated. Sentence s has the rows B[offsets[s]:offsets[s + 1]]."""
    paths = np.empty(len(B), np.int64)
    if len(B):
        _, K = get_dimensions(A, B)
        if (s := _fill_best_paths(A, B, offsets, paths)) >= 0:
            trellis = Trellis(sentences[s], range(K), A, B[offsets[s] : offsets[s + 1]])
            raise trellis._create_no_path_error()
    return paths


def validate_trellis_size(word_count: int, state_count: int) -> None:
    """Raise InputError if one sentence's trellis would exceed MAX_CELLS."""
    if word_count * state_count > MAX_CELLS:
        raise InputError(
            f"{word_count:,} words by {state_count:,} states make a trellis of over "
            f"{MAX_CELLS:,} cells. Split the text into shorter sequences."
        )


class Trellis(Tabular):
    """The dynamic programming tables of one sentence, each computed on first access.

    Row t of a table belongs to word t. All tables but `posteriors` hold natural logarithms.

    Parameters
    ----------
    words : sequence of length m
        The observations.
    states : sequence of length K
        The names of the states.
    A : array_like of shape (K + 1, K + 1)
        Log transition scores. The last row is for starting, and the last column for ending.
    B : array_like of shape (m, K)
        The log score of each state at each word.

    Raises
    ------
    ValueError
        If `words` is empty, or a score is NaN or +inf.
    TypeError
        If `A` or `B` has the wrong shape.

    Examples
    --------
    >>> from lmcore.tagging import Trellis
    >>> trellis = Trellis(["we", "fish"], ["N", "V"], np.zeros((3, 3)), [[2, 1], [3, 4]])
    >>> trellis.best, round(trellis.log_z, 3)
    (['N', 'V'], 6.627)
    """

    def __init__(self, words: Sequence[Any], states: Sequence[Any], A: Any, B: Any) -> None:
        self.words, self.states = list(words), list(states)
        self.A, self.B = np.asarray(A, float), np.asarray(B, float)
        m, K = len(self.words), len(self.states)
        if m == 0:
            raise InputError("words is empty, but a trellis needs at least one word.")
        if self.A.shape != (K + 1, K + 1) or self.B.shape != (m, K):
            raise ShapeError(
                f"A must be {K + 1} by {K + 1} and B must be {m} by {K}, "
                f"but their shapes are {self.A.shape} and {self.B.shape}."
            )
        for name, scores in [("A", self.A), ("B", self.B)]:
            if not scores.max() < np.inf:
                raise InputError(f"{name} holds {scores.max()}. A score must not be NaN or +inf.")

    @cached_property
    def _viterbi_tables(self) -> tuple[np.ndarray, np.ndarray]:
        return viterbi(self.A, self.B)

    @cached_property
    def _log_tables(self) -> tuple[np.ndarray, np.ndarray]:
        return run_without_underflow(_compute_log_tables, self.A, self.B)

    @property
    def v(self) -> np.ndarray:
        """The log score of the best path into each cell."""
        return self._viterbi_tables[0]

    @property
    def back(self) -> np.ndarray:
        """The backpointer of each cell: the previous state on its best path."""
        return self._viterbi_tables[1]

    @property
    def alpha(self) -> np.ndarray:
        """The log of the sum over all paths into each cell."""
        return self._log_tables[0]

    @property
    def beta(self) -> np.ndarray:
        """The log of the sum over all paths from each cell to the end."""
        return self._log_tables[1]

    @property
    def log_z(self) -> float:
        """The log of the sum over all paths. For an HMM, it is ln P(words)."""
        return float(np.logaddexp.reduce(self.alpha[-1] + self.A[:EDGE, EDGE]))

    @cached_property
    def posteriors(self) -> np.ndarray:
        """P(state j at word t | all the words) = alpha · beta / Z, as probabilities."""
        if self.log_z == -np.inf:
            raise self._create_no_path_error()
        return np.exp(np.minimum(self.alpha + self.beta - self.log_z, 0))

    @cached_property
    def path(self) -> list[int]:
        """The best path, as state indices."""
        path = backtrace(self.A, self.v, self.back).tolist()
        if self.score(path) == -np.inf:
            raise self._create_no_path_error()
        return path

    @property
    def best(self) -> list[Any]:
        """The best path, as state names."""
        return [self.states[j] for j in self.path]

    def greedy(self) -> list[int]:
        """Decode greedily: at each word, choose the best state to follow the previous choice.

        Returns
        -------
        list of int
            The state index at each word.

        Examples
        --------
        >>> from lmcore.tagging.examples import janet
        >>> trellis = janet().trellis("Janet will back the bill".split())
        >>> trellis.states[trellis.greedy()[2]], trellis.best[2]
        ('RB', 'VB')
        """
        path = [EDGE]
        for scores in self.B:
            path.append(int(np.argmax(self.A[path[-1], :EDGE] + scores)))
        return path[1:]

    def score(self, path: Sequence[int]) -> float:
        """Compute the log score of one path.

        Parameters
        ----------
        path : sequence of int
            The state index at each word.

        Returns
        -------
        float
            The log score. For an HMM, it is ln P(states, words).

        Raises
        ------
        ValueError
            If `path` does not have one state for each word.

        Examples
        --------
        >>> from lmcore.tagging import Trellis
        >>> Trellis(["we", "fish"], ["N", "V"], np.zeros((3, 3)), [[2, 1], [3, 4]]).score([0, 0])
        5.0
        """
        if len(path) != len(self.words):
            raise InputError(
                f"path has {len(path)} states for {len(self.words)} words. Pass one for each word."
            )
        return float(score(self.A, self.B, np.asarray(path)))

    def _create_no_path_error(self) -> InputError:
        """Create an error that names the first word which no path reaches."""
        unreachable = np.flatnonzero(self.v.max(axis=1) == -np.inf)
        if len(unreachable) == 0:
            cause = "no state that emits the last word can end a sequence"
        elif self.B[t := unreachable[0]].max() == -np.inf:
            cause = f"no state can emit {self.words[t]!r} (word {t + 1})"
        else:
            cause = f"no state that emits {self.words[t]!r} (word {t + 1}) can be reached"
        return InputError(f"Every path has probability 0: {cause}.")

    def table(self, name: str = "v", logs: bool = True, limit: int = 12) -> Table:
        """Format one table for display, with a row for each state and a column for each word.

        Parameters
        ----------
        name : {"v", "alpha", "beta", "posteriors"}
            The table to format.
        logs : bool
            Whether to show logarithms. Posteriors are always shown as probabilities.
        limit : int
            The maximum number of words.

        Returns
        -------
        Table
            The values, with a caption.

        Raises
        ------
        ValueError
            If `name` is not one of the four tables.

        Examples
        --------
        >>> from lmcore.tagging.examples import ice_cream
        >>> ice_cream().trellis([2, 3]).table("alpha", logs=False)
        Forward table
                2      3
        cold  0.1  0.009
        hot   0.1  0.063
        """
        titles = {"v": "Viterbi", "alpha": "Forward", "beta": "Backward", "posteriors": "Posterior"}
        if name not in titles:
            raise InputError(f"name must be one of {list(titles)}, but it is {name!r}.")
        values, caption = getattr(self, name)[:limit], f"{titles[name]} table"
        if name != "posteriors":
            if logs:
                caption += ", in logs"
            else:
                values = np.exp(values)
        if len(self.words) > limit:
            caption += f": the first {limit} of {len(self.words):,} words"
        rows = [[str(state), *row] for state, row in zip(self.states, values.T.tolist())]
        return Table(["", *map(str, self.words[:limit])], rows, caption)
