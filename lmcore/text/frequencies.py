"""Counting tokens and n-grams, and the two laws that the counts follow.

The n-grams here cross sentence boundaries, unlike those of the language models in `ngram`.
"""

import random
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.optimize import minimize_scalar

from lmcore.errors import InputError
from lmcore.text.interning import intern_tokens, validate_tokens


def ngram_frequencies(tokens: Iterable[str], n: int) -> Counter[tuple[str, ...]]:
    """Count each run of n tokens.

    Parameters
    ----------
    tokens : iterable of str
        The tokens of a text, in order.
    n : int
        The length of an n-gram, from 1 to 10.

    Returns
    -------
    collections.Counter
        The count of each n-gram, which is a tuple of tokens.

    Raises
    ------
    InputError
        If `tokens` is not a list of strings, or `n` is out of range.

    Examples
    --------
    >>> from lmcore.text import ngram_frequencies
    >>> ngram_frequencies(["a", "b", "a", "b"], 2)
    Counter({('a', 'b'): 2, ('b', 'a'): 1})
    """
    if not 1 <= n <= 10:
        raise InputError(f"n must be from 1 to 10, but it is {n}.")
    tokens = validate_tokens(tokens)
    return Counter(zip(*(tokens[i:] for i in range(n))))


def by_rank(counts: Mapping[Any, int] | Iterable[int]) -> np.ndarray:
    """Sort the counts in descending order, so that the count of rank r is at index r - 1.

    Parameters
    ----------
    counts : mapping or iterable of int
        The count of each type.

    Returns
    -------
    numpy.ndarray
        The positive counts.

    Examples
    --------
    >>> from lmcore.text import by_rank
    >>> by_rank({"a": 1, "b": 3}).tolist()
    [3.0, 1.0]
    """
    values = np.fromiter(counts.values() if isinstance(counts, Mapping) else counts, float)
    return np.sort(values[values > 0])[::-1]


def find_top_indices(scores: np.ndarray, k: int) -> np.ndarray:
    """Return the indices of the `k` highest scores, highest first. Ties keep their order."""
    threshold = np.partition(scores, -k)[-k] if 0 < k < len(scores) else -np.inf
    candidates = np.flatnonzero(scores >= threshold)
    return candidates[np.argsort(-scores[candidates], kind="stable")[:k]]


class PowerLaw(NamedTuple):
    """y = scale * x ** exponent, which is a straight line on log-log axes."""

    scale: float
    exponent: float

    def __call__(self, x: Any) -> Any:
        return self.scale * np.asarray(x, float) ** self.exponent


def least_squares(x: np.ndarray, y: np.ndarray) -> PowerLaw:
    """Fit the straight line nearest to the points (log x, log y)."""
    slope, intercept = np.polyfit(np.log(x), np.log(y), deg=1)
    return PowerLaw(float(np.exp(intercept)), float(slope))


def fit_log_spaced(x: np.ndarray, y: np.ndarray) -> PowerLaw:
    """Fit by least squares to 50 points spaced evenly in log x, so each decade has equal weight."""
    sample_points = np.geomspace(x[0], x[-1], 50)
    return least_squares(sample_points, np.interp(sample_points, x, y))


def fit_maximum_likelihood(ranks: np.ndarray, counts: np.ndarray) -> PowerLaw:
    """Fit the law under which these counts are most probable. Each token has equal weight."""
    mean_log_rank = np.average(np.log(ranks), weights=counts)

    def compute_loss(
        alpha: float,
    ) -> float:  # the mean of -log P(r), with P(r) proportional to r ** -alpha
        return alpha * mean_log_rank + np.log(np.sum(ranks**-alpha))

    alpha = float(minimize_scalar(compute_loss, bounds=(0, 30), method="bounded").x)
    return PowerLaw(float(counts.sum() / np.sum(ranks**-alpha)), -alpha)


METHODS = {
    "least squares": least_squares,
    "log-spaced": fit_log_spaced,
    "maximum likelihood": fit_maximum_likelihood,
}


class Zipf(NamedTuple):
    """The count of rank r is c / r ** alpha."""

    c: float
    alpha: float

    def __call__(self, rank: Any) -> Any:
        return PowerLaw(self.c, -self.alpha)(rank)

    def __repr__(self) -> str:
        return f"Zipf(c={self.c:,.0f}, alpha={self.alpha:.2f})"


class Heaps(NamedTuple):
    """The first N tokens hold k * N ** beta types."""

    k: float
    beta: float

    def __call__(self, tokens: Any) -> Any:
        return PowerLaw(self.k, self.beta)(tokens)

    def __repr__(self) -> str:
        return f"Heaps(k={self.k:.2f}, beta={self.beta:.2f})"


def fit_zipf(
    counts: Mapping[Any, int] | Iterable[int],
    first: int = 1,
    last: int | None = None,
    method: str = "least squares",
) -> Zipf:
    """Fit Zipf's law to the counts of ranks `first` to `last`, inclusive.

    Parameters
    ----------
    counts : mapping or iterable of int
        The count of each type.
    first : int, default 1
        The first rank.
    last : int, optional
        The last rank. By default the fit extends to the rarest type.
    method : {"least squares", "log-spaced", "maximum likelihood"}, default "least squares"
        Whether each type, each decade of ranks or each token has equal weight.

    Returns
    -------
    Zipf
        The parameters `c` and `alpha`. Call it with a rank to predict the count.

    Raises
    ------
    InputError
        If `method` is unknown, or the range has fewer than two ranks.

    References
    ----------
    Zipf (1949), *Human Behavior and the Principle of Least Effort*.

    Examples
    --------
    >>> from lmcore.text import fit_zipf
    >>> fit_zipf([600, 300, 200, 150])
    Zipf(c=600, alpha=1.00)
    """
    if method not in METHODS:
        raise InputError(f"method is {method!r}. Choose from {list(METHODS)}.")
    ranked = by_rank(counts)
    ranks = np.arange(1, len(ranked) + 1)[first - 1 : last]
    if first < 1 or len(ranks) < 2:
        raise InputError(
            f"A line needs two ranks or more, and this text has ranks up to {len(ranked):,}. "
            f"Widen the range from first={first} to last={last}, or use a longer text."
        )
    law = METHODS[method](ranks.astype(float), ranked[ranks - 1])
    return Zipf(law.scale, max(0.0, -law.exponent))  # a flat line may round to just below zero


def vocabulary_growth(tokens: Iterable[str]) -> np.ndarray:
    """Count the types seen after each token.

    Parameters
    ----------
    tokens : iterable of str
        The tokens of a text, in order.

    Returns
    -------
    numpy.ndarray
        The vocabulary size of each prefix of `tokens`.

    Raises
    ------
    InputError
        If `tokens` is not a list of strings.

    Examples
    --------
    >>> from lmcore.text import vocabulary_growth
    >>> vocabulary_growth(["a", "b", "a", "c"]).tolist()
    [1, 2, 2, 3]
    """
    ids = intern_tokens([validate_tokens(tokens)]).ids  # each new type takes the next free id
    return np.maximum.accumulate(ids) + 1


def fit_heaps(growth: np.ndarray) -> Heaps:
    """Fit Heaps' law to a `vocabulary_growth` curve, past its first hundredth.

    At the very start nearly every token is new, which says little about what follows.

    Parameters
    ----------
    growth : numpy.ndarray
        The number of types after each token.

    Returns
    -------
    Heaps
        The parameters `k` and `beta`. Call it with a token count to predict the number of types.

    Raises
    ------
    InputError
        If `growth` has fewer than two values.

    References
    ----------
    Heaps (1978), *Information Retrieval: Computational and Theoretical Aspects*.

    Examples
    --------
    >>> import numpy as np
    >>> from lmcore.text import fit_heaps
    >>> fit_heaps(3 * np.arange(1, 10_000) ** 0.5)
    Heaps(k=3.00, beta=0.50)
    """
    if len(growth) < 2:
        raise InputError(f"Heaps' law needs two tokens or more, but growth has {len(growth)}.")
    start = len(growth) // 100
    return Heaps(*fit_log_spaced(np.arange(1, len(growth) + 1)[start:], growth[start:]))


def random_typing(keys: str, presses: int, seed: int = 0) -> list[str]:
    """Generate "words" by pressing keys at random.

    Parameters
    ----------
    keys : str
        The keys, including a space. A key that is listed twice is twice as likely.
    presses : int
        The number of key presses.
    seed : int, default 0
        The seed of the random number generator.

    Returns
    -------
    list of str
        The runs of keys between spaces.

    Examples
    --------
    >>> from lmcore.text import random_typing
    >>> random_typing("a", 3)
    ['aaa']
    """
    return "".join(random.Random(seed).choices(keys, k=presses)).split()
