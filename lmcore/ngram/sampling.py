"""The distribution of the next token, with sampling and beam search."""

from collections.abc import Callable, Iterator, Mapping
from math import log2
from typing import NamedTuple

import numpy as np

from lmcore.checks import validate_int
from lmcore.table import Table, Tabular
from lmcore.text import BOS, EOS, Vocabulary
from lmcore.text.frequencies import find_top_indices


def temper(p: np.ndarray, temperature: float) -> np.ndarray:
    """Raise each probability to the power 1 / temperature, and scale the results to sum to 1."""
    if temperature == 0:
        return keep_top(p, 1)
    if temperature != 1:
        p = p / p.max()  # The largest is now 1, so the powers cannot all underflow to 0.
        p = p ** (1 / temperature)
    return p / p.sum()


def keep_top(p: np.ndarray, k: int) -> np.ndarray:
    """Keep the k likeliest outcomes, and scale them to sum to 1."""
    top_indices = np.argsort(-p, kind="stable")[:k]
    kept = np.zeros_like(p)
    kept[top_indices] = p[top_indices]
    return kept / kept.sum()


def nucleus(p: np.ndarray, top_p: float) -> np.ndarray:
    """Keep the fewest outcomes whose probabilities add up to top_p, likeliest first."""
    descending = np.sort(p)[::-1]
    running_total = np.cumsum(descending)
    short_count = np.count_nonzero(running_total < top_p - 1e-12)  # 1e-12 allows for rounding.
    return keep_top(p, int(short_count) + 1)


def draw(p: np.ndarray, rng: np.random.Generator) -> int:
    """Sample an index: the first whose running total exceeds a uniform random point."""
    running_total = np.cumsum(p)
    point = rng.random() * running_total[-1]
    return int(np.searchsorted(running_total, point, side="right"))


def beam_search(
    distribution: Callable[[list[str]], Distribution], start: list[str], width: int, steps: int
) -> Iterator[list[tuple[float, list[str]]]]:
    """Search for the most probable sentence, keeping the best `width` candidates at each step.

    Parameters
    ----------
    distribution : callable
        A function from a list of tokens to the next token's `Distribution`, such as
        ``model.distribution``.
    start : list of str
        ``<s>`` and the tokens of the prompt.
    width : int
        The beam width. 1 is greedy decoding.
    steps : int
        The maximum number of new tokens.

    Yields
    ------
    list of (float, list of str)
        Each step's candidates as (log2 probability of the new tokens, tokens), best first. The
        search ends when the best one ends in ``</s>``.

    Examples
    --------
    >>> import lmcore as lm
    >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
    >>> *_, candidates = lm.ngram.beam_search(model.distribution, ["<s>"], width=1, steps=9)
    >>> candidates[0][1]
    ['<s>', 'a', 'b', '</s>']
    """
    beam = [(0.0, start)]
    for _ in range(steps):
        candidates = [(logprob, tokens) for logprob, tokens in beam if tokens[-1] == EOS]
        unfinished = [(logprob, tokens) for logprob, tokens in beam if tokens[-1] != EOS]
        for logprob, tokens in unfinished:
            for word, p in distribution(tokens).top(width):
                candidates.append((logprob + log2(p), tokens + [word]))
        candidates.sort(key=lambda candidate: candidate[0], reverse=True)
        yield candidates
        beam = candidates[:width]
        if not beam:
            return
        _, best_tokens = beam[0]
        if best_tokens[-1] == EOS:  # Extending the others can only lower their probabilities.
            return


class Distribution(Tabular, Mapping[str, float]):
    """A mapping from every outcome to its probability, as `NgramModel.distribution` returns it.

    Parameters
    ----------
    vocabulary : Vocabulary
        The model's tokens. ``<s>`` is not an outcome.
    p : numpy.ndarray
        The probabilities, indexed by token id.

    Examples
    --------
    >>> import lmcore as lm
    >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
    >>> distribution = model.distribution(["a"])
    >>> distribution["b"], len(distribution)
    (0.375, 5)
    """

    def __init__(self, vocabulary: Vocabulary, p: np.ndarray) -> None:
        self.vocabulary, self.p = vocabulary, p

    def __getitem__(self, token: str) -> float:
        if token == BOS:
            raise KeyError(token)
        return self.p.item(self.vocabulary.ids[token])

    def __iter__(self) -> Iterator[str]:
        return (token for token in self.vocabulary if token != BOS)

    def __len__(self) -> int:
        return len(self.vocabulary) - 1

    def top(self, k: int = 10) -> list[tuple[str, float]]:
        """List the most probable outcomes, omitting those with probability 0.

        Parameters
        ----------
        k : int, default=10
            The maximum number of outcomes.

        Returns
        -------
        list of (str, float)
            Each outcome with its probability, in descending order. Ties are in vocabulary order.

        Raises
        ------
        InputError
            If `k` is less than 1.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
        >>> model.distribution(["a"]).top(1)
        [('b', 0.375)]
        """
        top_ids = find_top_indices(self.p, validate_int("k", k, 1))
        return [(self.vocabulary.tokens[i], self.p.item(i)) for i in top_ids if self.p[i] > 0]

    def table(self) -> Table:
        """Return the ten most probable outcomes as the table that a notebook displays."""
        top = self.top()
        caption = f"The likeliest {len(top)} of {len(self):,} outcomes"
        return Table(["next", "probability"], top, caption)


class Choice(NamedTuple):
    """One step of generation, as `NgramModel.choices` yields it.

    Attributes
    ----------
    history : tuple of str
        The tokens that the model conditioned on.
    token : str
        The sampled token.
    scored : Distribution
        The model's distribution.
    drawn_from : Distribution
        That distribution after top-k, temperature and top-p.

    Examples
    --------
    >>> import lmcore as lm
    >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
    >>> choice = next(model.choices(["a"], top_k=1))
    >>> choice.token, choice.scored["b"], choice.drawn_from["b"]
    ('b', 0.375, 1.0)
    """

    history: tuple[str, ...]
    token: str
    scored: Distribution
    drawn_from: Distribution
