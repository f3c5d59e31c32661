"""Entropy, cross-entropy and perplexity, of a distribution and of a model on a text. In bits."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from reprlib import repr as brief
from typing import Any

import numpy as np

from lmcore.errors import InputError, ShapeError
from lmcore.table import Table, Tabular

Probabilities = Mapping[Any, float] | Iterable[float]


def surprisal(p: Any) -> Any:
    """Compute log2(1 / p), the length in bits of the ideal code for probability p."""
    with np.errstate(divide="ignore"):
        return 0.0 - np.log2(p)


def cross_entropy(p: Probabilities, q: Probabilities) -> float:
    """Compute the mean bits per outcome, when outcomes follow p and the code is optimal for q.

    Parameters
    ----------
    p, q : sequence or mapping of float
        The true distribution and the model's. Sequences are matched by position, and dicts or
        pandas Series by label.

    Returns
    -------
    float
        The cross-entropy H(p, q), which is infinite if `q` gives 0 to a possible outcome.

    Raises
    ------
    InputError
        If `p` or `q` is not a distribution, their lengths differ, or only one has labels.

    Examples
    --------
    >>> from lmcore.ngram import cross_entropy
    >>> cross_entropy([1, 0], [0.25, 0.75])
    2.0
    """
    p, q = align_distributions(p, q)  # two arrays, with the same outcomes in the same order
    possible = p > 0  # An outcome that never occurs adds no bits.
    bits = surprisal(q[possible])  # log2(1 / q)
    return float(np.sum(p[possible] * bits))


def entropy(p: Probabilities) -> float:
    """Compute the mean bits per outcome under the optimal code for `p`.

    Parameters
    ----------
    p : sequence or mapping of float
        The probabilities of the outcomes, which sum to 1.

    Returns
    -------
    float
        The entropy H(p).

    Raises
    ------
    InputError
        If an argument is not a probability distribution.

    References
    ----------
    Shannon (1948). A Mathematical Theory of Communication.

    Examples
    --------
    >>> from lmcore.ngram import entropy
    >>> entropy([0.5, 0.25, 0.25])
    1.5
    """
    p = _validate_distribution(p)
    return cross_entropy(p, p)


def perplexity(p: Probabilities, q: Probabilities | None = None) -> float:
    """Compute 2 to the power of the entropy of `p`, or of the cross-entropy of `p` and `q`.

    Parameters
    ----------
    p : sequence or mapping of float
        The probabilities of the outcomes, which sum to 1.
    q : sequence or mapping of float, optional
        The model's distribution over the same outcomes.

    Returns
    -------
    float
        The number of equally likely outcomes that have the same entropy.

    Raises
    ------
    InputError
        If an argument is not a probability distribution.

    Examples
    --------
    >>> from lmcore.ngram import perplexity
    >>> perplexity([0.25] * 4)
    4.0
    """
    return float(np.exp2(entropy(p) if q is None else cross_entropy(p, q)))


def text_perplexity(probs: np.ndarray) -> float:
    """Compute the perplexity of a text from the probability of each of its N tokens.

    Parameters
    ----------
    probs : numpy.ndarray
        The token probabilities, such as `NgramModel.token_probs` returns.

    Returns
    -------
    float
        2 to the power of the mean surprisal.

    Examples
    --------
    >>> from lmcore.ngram import text_perplexity
    >>> text_perplexity([0.5, 0.125])
    4.0
    """
    N = len(probs)
    H = surprisal(probs).sum() / N
    return float(2**H)


def huffman_code(p: Mapping[str, float]) -> dict[str, str]:
    """Build the binary prefix code with the minimum expected length.

    Parameters
    ----------
    p : mapping of str to float
        The probability of each outcome.

    Returns
    -------
    dict of str to str
        The codeword of each outcome with positive probability.

    Raises
    ------
    InputError
        If an argument is not a probability distribution.

    References
    ----------
    Huffman (1952). A Method for the Construction of Minimum-Redundancy Codes.

    Examples
    --------
    >>> from lmcore.ngram import huffman_code
    >>> huffman_code({"sun": 0.5, "cloud": 0.25, "rain": 0.25})
    {'sun': '0', 'cloud': '10', 'rain': '11'}
    """
    _validate_distribution(p := _convert_labelled(p))
    code = {outcome: "" for outcome, probability in p.items() if probability > 0}
    groups = [(p[outcome], index, [outcome]) for index, outcome in enumerate(code)]
    heapify(groups)
    while len(groups) > 1:
        # Merge the two least probable groups, and prefix the bit that distinguishes them.
        pair = sorted([heappop(groups), heappop(groups)], key=lambda group: group[1])
        (probability, index, zeros), (other_probability, _, ones) = pair
        code |= {x: "0" + code[x] for x in zeros} | {x: "1" + code[x] for x in ones}
        heappush(groups, (probability + other_probability, index, zeros + ones))
    return code


def _validate_distribution(p: Probabilities, name: str = "p") -> np.ndarray:
    try:
        array = np.fromiter(p.values() if isinstance(p, Mapping) else p, float)
    except TypeError, ValueError:
        message = f"{name} must be probabilities like [0.25, 0.75], but it is {brief(p)}."
        raise ShapeError(message) from None
    if not (np.all(array >= 0) and abs(array.sum() - 1) < 1e-4):
        raise InputError(f"{name} must be non-negative and sum to 1, but it is {brief(p)}.")
    return array


def _convert_labelled(p: Any) -> Any:
    """Convert labelled values, such as a pandas Series, to a dict. Return others unchanged."""
    if not hasattr(p, "items"):
        return p
    if len(by_label := dict(p.items())) < len(p):
        raise InputError(f"Each outcome must be listed once, but {brief(p)} repeats a label.")
    return by_label


def align_distributions(p: Probabilities, q: Probabilities) -> tuple[np.ndarray, np.ndarray]:
    """Validate `p` and `q`, and return two arrays with the same outcomes in the same order."""
    p, q = _convert_labelled(p), _convert_labelled(q)
    if isinstance(p, dict) and isinstance(q, dict):
        outcomes = p | q
        p, q = [p.get(x, 0) for x in outcomes], [q.get(x, 0) for x in outcomes]
    elif isinstance(p, dict) or isinstance(q, dict):
        raise ShapeError("Only one of p and q has labels. Pass both as lists, or both with labels.")
    p, q = _validate_distribution(p), _validate_distribution(q, "q")
    if len(p) != len(q):
        raise InputError(f"p has {len(p)} outcomes and q has {len(q)}. Pass the same outcomes.")
    return p, q


@dataclass(frozen=True, repr=False)
class Evaluation(Tabular):
    """The scores of a model on a text, as `NgramModel.evaluate` returns them.

    Attributes
    ----------
    bits : float
        The total surprisal.
    perplexity : float
        The perplexity, pooled over all tokens.
    tokens : int
        The number of tokens scored: every word, and one ``</s>`` per sentence.
    unknown : int
        The number of tokens scored as ``<unk>``.
    zeros : int
        The number of tokens with probability 0.
    first_zero : tuple of str or None
        The n-gram of the first such token.

    Examples
    --------
    >>> import lmcore as lm
    >>> lm.NgramModel(2, lm.MLE()).fit([["a", "b"]]).evaluate([["b"]]).first_zero
    ('<s>', 'b')
    """

    bits: float
    perplexity: float
    tokens: int
    unknown: int
    zeros: int
    first_zero: tuple[str, ...] | None

    @property
    def cross_entropy(self) -> float:
        """The mean surprisal, in bits per token."""
        return self.bits / self.tokens

    def table(self) -> Table:
        """Return the scores as the table that a notebook displays."""
        columns = ["tokens scored", "unknown", "bits a token (log base 2)", "perplexity"]
        caption = ""
        if self.first_zero:
            caption = (
                f"The perplexity is infinite: {self.zeros:,} of the n-grams had probability 0, "
                f"starting with “{' '.join(self.first_zero)}”."
            )
        row = [self.tokens, self.unknown, self.cross_entropy, self.perplexity]
        return Table(columns, [row], caption)
