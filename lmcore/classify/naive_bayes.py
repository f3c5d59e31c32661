"""Multinomial naive Bayes: a unigram language model for each class, on one shared vocabulary."""

from typing import Any

import numpy as np

from lmcore.checks import validate_float
from lmcore.classify.estimator import Estimator


def likelihood(count: Any, total: Any, V: int, k: float) -> Any:
    """Compute P(w | c), from the count of w in class c and the count of all the tokens in c.

    Parameters
    ----------
    count, total : float or numpy.ndarray
        The count of the word in the class, and of all the tokens in the class.
    V : int
        The size of the vocabulary that the classes share.
    k : float
        The pseudocount added to each word.

    Returns
    -------
    float or numpy.ndarray
        The smoothed probability.

    Examples
    --------
    >>> from lmcore.classify import likelihood
    >>> likelihood(3, 6, V=4, k=1)
    0.4
    """
    return (count + k) / (total + k * V)


def train_naive_bayes(X: Any, Y: np.ndarray, k: float) -> tuple[np.ndarray, np.ndarray]:
    """Fit to X[d, w], the count of word w in document d, and Y[d, c], 1 if d has class c.

    Parameters
    ----------
    X : numpy.ndarray or sparse matrix
        The counts, with a row for each document.
    Y : numpy.ndarray
        The labels, one-hot encoded.
    k : float
        The pseudocount added to each word.

    Returns
    -------
    tuple of numpy.ndarray
        ln P(w | c), with a row for each word, and ln P(c).

    Examples
    --------
    >>> from lmcore.classify import train_naive_bayes
    >>> log_likelihood, log_prior = train_naive_bayes(2 * np.eye(2), np.eye(2), k=1)
    >>> np.exp(log_likelihood).round(2).tolist()
    [[0.75, 0.25], [0.25, 0.75]]
    """
    prior = Y.sum(axis=0) / len(Y)  # each class's share of the documents
    count = X.T @ Y  # count[w, c] adds up X[d, w] over the documents of class c
    total = count.sum(axis=0)
    V = len(count)
    return np.log(likelihood(count, total, V, k)), np.log(prior)


class NaiveBayes(Estimator):
    """Multinomial naive Bayes with add-k smoothing.

    Parameters
    ----------
    k : float, default 1
        The pseudocount added to each word in each class, above 0.
    binary : bool, default False
        Whether a document counts each token once.

    Raises
    ------
    InputError
        If `k` is out of range.

    References
    ----------
    Manning, Raghavan and Schütze (2008), *Introduction to Information Retrieval*, chapter 13.

    Examples
    --------
    >>> import lmcore as lm
    >>> model = lm.NaiveBayes().fit([["fun"], ["dull"]], ["good", "bad"])
    >>> model.predict([["such", "fun"]])
    ['good']
    """

    MAX_WEIGHTS = 50_000_000
    BIAS_LABEL, WEIGHT_LABEL = "ln prior", "ln P(token | class)"

    def __init__(self, k: float = 1, binary: bool = False) -> None:
        super().__init__(binary)
        self.k = k
        self._validate_parameters()

    def _validate_parameters(self) -> None:
        validate_float("k", self.k, 1e-12, 10**12)

    def _train(self, X: Any, Y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return train_naive_bayes(X, Y, self.k)
