"""The word2vec model and its settings. The learning rule is in `sgns`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lmcore.checks import validate_float, validate_int
from lmcore.errors import InputError, ShapeError
from lmcore.vectors import training
from lmcore.vectors.counts import MAX_WINDOW, Sentences, index_words
from lmcore.vectors.reduction import MAX_DIM
from lmcore.vectors.sgns import sigmoid, update
from lmcore.vectors.similarity import to_float_array
from lmcore.vectors.wordvectors import WordVectors

MAX_NEGATIVES, MAX_THREADS, MAX_WEIGHTS = 100, 64, 500_000_000
ARCHITECTURES = ("skip-gram", "cbow")


@dataclass(eq=False)
class Word2Vec:
    """Learn dense word vectors by skip-gram or CBOW with negative sampling.

    A changed setting takes effect at the next `fit`.

    Parameters
    ----------
    dim : int, default 100
        The number of dimensions.
    window : int, default 5
        The maximum distance to a context word. Each position samples a radius from 1 to this.
    negatives : int, default 5
        The number of noise words in each update.
    epochs : int, default 5
        The number of passes over the text.
    min_count : int, default 5
        Rarer words are removed before windows are taken.
    subsample : float, default 1e-3
        The threshold for dropping tokens of frequent words. 0 keeps every token.
    threads : int, default 1
        The number of training threads. Results are reproducible only with 1.
    seed : int, default 0
        The random seed.
    architecture : {"skip-gram", "cbow"}, default "skip-gram"
        Whether the centre word predicts its contexts, or their mean predicts the centre word.
    rate : float, default 0.025
        The initial learning rate, which decays linearly to 0.

    Attributes
    ----------
    vectors : WordVectors
        The rows of W after the last completed epoch.
    losses : list of float
        Each epoch's mean loss per update, in nats.

    Raises
    ------
    InputError
        If a setting is out of range.

    References
    ----------
    T. Mikolov and others, "Distributed representations of words and phrases and their
    compositionality" (2013).

    Examples
    --------
    >>> import lmcore as lm
    >>> model = lm.Word2Vec(dim=4, epochs=2, min_count=1, subsample=0)
    >>> model.fit([["hot", "tea"], ["hot", "coffee"]]).vectors.words
    ['hot', 'tea', 'coffee']
    """

    dim: int = 100
    window: int = 5
    negatives: int = 5
    epochs: int = 5
    min_count: int = 5
    subsample: float = 1e-3
    threads: int = 1
    seed: int = 0
    architecture: str = "skip-gram"
    rate: float = 0.025

    def __post_init__(self) -> None:
        if self.architecture not in ARCHITECTURES:
            raise InputError(
                f"architecture must be 'skip-gram' or 'cbow', not {self.architecture!r}."
            )
        validate_int("dim", self.dim, 1, MAX_DIM)
        validate_int("window", self.window, 1, MAX_WINDOW)
        validate_int("negatives", self.negatives, 1, MAX_NEGATIVES)
        validate_int("epochs", self.epochs, 1)
        validate_int("min_count", self.min_count, 1)
        validate_float("subsample", self.subsample or 0, 0, 1)
        validate_int("threads", self.threads, 1, MAX_THREADS)
        validate_int("seed", self.seed, 0)
        if not validate_float("rate", self.rate, 0, 1):
            raise InputError("rate is 0, but must be above 0. Try 0.025.")
        self.losses: list[float] = []  # for each epoch, the mean loss of an update, in nats

    @property
    def vectors(self) -> WordVectors:
        """The rows of W after the last completed epoch."""
        if not self.losses:
            raise InputError("Word2Vec is not fitted. Call fit(sentences) first.")
        return self._vectors

    def fit(self, sentences: Sentences) -> Word2Vec:
        """Train from scratch. An interrupt keeps the result of the last completed epoch.

        Parameters
        ----------
        sentences : iterable of list of str
            Tokenized sentences.

        Returns
        -------
        Word2Vec
            This model.

        Raises
        ------
        InputError
            If `sentences` is not tokenized or has fewer than two usable words, a limit is
            exceeded, or training diverges.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.Word2Vec(dim=4, epochs=2, min_count=1, subsample=0)
        >>> model.fit([["hot", "tea"]])
        Word2Vec (skip-gram, 4 dimensions): 2 words, 2 of 2 epochs
        """
        for _ in self.train(sentences):
            pass
        return self

    def train(self, sentences: Sentences) -> Iterator[WordVectors]:
        """Train as `fit` does, and yield the vectors after each epoch.

        Parameters
        ----------
        sentences : iterable of list of str
            Tokenized sentences.

        Yields
        ------
        WordVectors
            A snapshot, which later epochs do not change.

        Raises
        ------
        InputError
            If `sentences` is not tokenized or has fewer than two usable words, a limit is
            exceeded, or training diverges.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.Word2Vec(dim=4, epochs=2, min_count=1, subsample=0)
        >>> len(list(model.train([["hot", "tea"]])))
        2
        """
        settings = replace(self)  # a validated copy, unaffected by later changes to self
        corpus, counts = index_words(sentences, settings.min_count)
        if len(counts) < 2:
            raise InputError(
                f"word2vec needs two or more words, but only {corpus.types[0]!r} occurs "
                f"min_count={settings.min_count} times. Use more text or lower min_count."
            )
        if len(counts) * settings.dim > MAX_WEIGHTS:
            raise InputError(
                f"{len(counts):,} words × dim={settings.dim} is over the limit of "
                f"{MAX_WEIGHTS:,} weights. Raise min_count or lower dim."
            )
        losses: list[float] = []
        for W, loss in training.train(settings, corpus, counts):
            vectors, losses = WordVectors(corpus.types, W), [*losses, loss]
            self._vectors, self._settings, self.losses = vectors, settings, losses
            yield vectors

    def __repr__(self) -> str:
        settings = self._settings if self.losses else self
        name = f"Word2Vec ({settings.architecture}, {settings.dim} dimensions)"
        if not self.losses:
            return f"{name}, not fitted"
        return (
            f"{name}: {len(self.vectors):,} words, {len(self.losses)} of {settings.epochs} epochs"
        )


class Update(NamedTuple):
    """The result of `one_update`. Row 0 of ``contexts`` and ``p`` is the true context."""

    w: np.ndarray  # after the update
    contexts: np.ndarray  # after the update
    p: np.ndarray  # each σ(c · w), before it
    loss: float  # before it


def one_update(w: ArrayLike, contexts: ArrayLike, rate: float) -> Update:
    """Apply one negative-sampling update to copies of the vectors.

    Parameters
    ----------
    w : array_like
        The centre word's vector.
    contexts : array_like
        A row for the true context, then one for each noise word.
    rate : float
        The learning rate, from 0 to 1.

    Returns
    -------
    Update
        `w` and `contexts` after the update, and the probabilities `p` and `loss` before it.

    Raises
    ------
    InputError
        If the shapes do not match, or `rate` is out of range.

    References
    ----------
    T. Mikolov and others, "Distributed representations of words and phrases and their
    compositionality" (2013).

    Examples
    --------
    >>> from lmcore.vectors import one_update
    >>> one_update([1, 0], [[0, 1], [1, 0]], rate=0.5).w.round(2).tolist()
    [0.63, 0.25]
    """
    v, C = (
        to_float_array(w, ()),
        to_float_array(contexts, (), w.keys() if hasattr(w, "keys") else ()),
    )
    if C.shape[1] != len(v) or not C.size:
        raise ShapeError(f"contexts must have rows of {len(v)} numbers, but has shape {C.shape}.")
    p = np.array([sigmoid(c @ v) for c in C])
    loss = update(v, C, np.arange(len(C)), validate_float("rate", rate, 0, 1))
    return Update(v, C, p, float(loss))
