"""Fit a CRF's weights by gradient ascent. The gradient is observed minus expected feature counts.

W[f, j] is the weight of feature f for tag j, and A[i, j] is the weight of tag j after tag i. Both
trainers minimize the loss  -Σ ln P(tags | words) + l2 / 2 · (|W|² + |A|²),  reported per token.
"""

from inspect import unwrap
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.optimize import minimize

from lmcore.blas import use_one_blas_thread
from lmcore.errors import InputError
from lmcore.interrupts import defer_interrupts
from lmcore.jit import jit, register_jitable
from lmcore.progress import track_progress
from lmcore.tagging.batches import BATCH_CELLS, count_transitions
from lmcore.tagging.extraction import SparseFeatures
from lmcore.tagging.matrix_products import FLOAT_OPTIONS
from lmcore.tagging.trellis import EDGE, forward_backward, score

TOLERANCE = 1e-5  # Training has converged when an epoch changes the loss by less than this ratio.
MIN_GRADIENT = 0.01  # SGD skips the feature weights of a word and tag with a smaller gradient.
MAX_UNPRUNED_TAGS = 24  # With more tags, SGD prunes each sentence's trellis.
BEAM = 4.0  # A tag is pruned if it scores this far below the best tag at every word.
INITIAL_ACCUMULATOR = 0.1  # Added to AdaGrad's sums of squares, to limit the first steps.
MAX_DENSE_WEIGHTS = 500_000  # Above this, L-BFGS fits only the observed (feature, tag) pairs.
MIN_COMPILED_TOKENS = (
    100  # A smaller gradient runs as Python in less time than Numba takes to load.
)


class TrainingData(NamedTuple):
    """Sentence s has the tokens offsets[s]:offsets[s + 1]. Token n has row n of X, and tag y[n]."""

    X: SparseFeatures
    y: np.ndarray
    offsets: np.ndarray

    def split_batches(self, sentence_indices: np.ndarray, K: int) -> list[np.ndarray]:
        """Split `sentence_indices` into batches, between which an interrupt can be handled."""
        return np.array_split(sentence_indices, 1 + len(self.y) * K * K // (20 * BATCH_CELLS))


@register_jitable
def tag_scores(X: SparseFeatures, W: np.ndarray) -> np.ndarray:
    """Return B = X @ W: B[t, j] sums the weights, for tag j, of the features that fire at word t.

    Parameters
    ----------
    X : tuple of ndarray
        A sparse matrix of words by features, as (offsets, ids, values). Word t has the features
        ``ids[offsets[t]:offsets[t + 1]]``, and the same slice of ``values``.
    W : ndarray of shape (F, K)
        The weight of each feature for each tag.

    Returns
    -------
    ndarray of shape (m, K)
        The score of each tag at each word.

    Examples
    --------
    >>> from lmcore.tagging.crf_training import tag_scores
    >>> X = np.array([0, 2, 3]), np.array([0, 1, 0]), np.ones(3)
    >>> tag_scores(X, np.array([[-2.0, 0.0], [2.5, 0.0]])).tolist()
    [[0.5, 0.0], [-2.0, 0.0]]
    """
    m, K = count_words(X), W.shape[1]
    B = np.zeros((m, K))
    for t in range(m):
        features, values = get_features(X, t)
        for f, value in zip(features, values):
            for j in range(K):
                B[t, j] += value * W[f, j]
    return B


@register_jitable
def gradient(A: np.ndarray, B: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """Return ln P(y | words), and its gradient for A and for B: observed - expected counts.

    Parameters
    ----------
    A : ndarray of shape (K + 1, K + 1)
        Transition weights. The last row is for starting, and the last column for ending.
    B : ndarray of shape (m, K)
        The score of each tag at each word.
    y : ndarray of shape (m,)
        The gold tag index at each word.

    Returns
    -------
    log_p : float
        The log probability of `y`.
    dA, dB : ndarray
        Its partial derivatives, with the shapes of `A` and `B`.

    Raises
    ------
    TypeError
        If the shapes of `A` and `B` do not match.

    Examples
    --------
    >>> from lmcore.tagging.crf_training import gradient
    >>> log_p, dA, dB = gradient(np.zeros((3, 3)), np.zeros((1, 2)), np.array([0]))
    >>> print(round(log_p, 3), dB)
    -0.693 [[ 0.5 -0.5]]
    """
    a, b, shift = potentials(A, B)
    gamma, xi, log_z = forward_backward(a, b)
    dA, dB = -xi, -gamma  # Subtract the expected counts.
    previous = EDGE
    for t in range(len(y)):  # Add the observed counts.
        dA[previous, y[t]] += 1
        dB[t, y[t]] += 1
        previous = y[t]
    dA[previous, EDGE] += 1
    return score(A, B, y) - (log_z + shift), dA, dB


@register_jitable
def potentials(A: np.ndarray, B: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Return exp(A) and exp(B), with each word's best score subtracted to prevent overflow.

    Parameters
    ----------
    A : ndarray of shape (K + 1, K + 1)
        Transition weights.
    B : ndarray of shape (m, K)
        The score of each tag at each word.

    Returns
    -------
    a, b : ndarray
        The potentials, with the shapes of `A` and `B`.
    shift : float
        The total that was subtracted from the score of every path.

    Examples
    --------
    >>> from lmcore.tagging.crf_training import potentials
    >>> a, b, shift = potentials(np.zeros((3, 3)), np.array([[800.0, 799.0]]))
    >>> print(b.round(3), shift)
    [[1.    0.368]] 800.0
    """
    best = np.array([max(row) for row in B])
    return np.exp(A), np.exp(B - best[:, None]), best.sum()


@register_jitable
def count_words(X: SparseFeatures) -> int:
    """Return the number of rows of `X`."""
    return len(X[0]) - 1


@register_jitable
def get_features(X: SparseFeatures, t: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the feature ids and their values in row `t` of `X`."""
    offsets, ids, values = X
    return ids[offsets[t] : offsets[t + 1]], values[offsets[t] : offsets[t + 1]]


@register_jitable
def _get_sentence(data: TrainingData, s: int) -> tuple[SparseFeatures, np.ndarray]:
    offsets, ids, values = data.X
    start, stop = data.offsets[s], data.offsets[s + 1]
    return (offsets[start : stop + 1], ids, values), data.y[start:stop]


@jit(**FLOAT_OPTIONS)
def compute_corpus_scores(X: SparseFeatures, W: np.ndarray) -> np.ndarray:
    """Run `tag_scores` as compiled code."""
    return tag_scores(X, W)


@jit(**FLOAT_OPTIONS)
def _add_batch_gradient(data: TrainingData, batch: Any, W: Any, A: Any, dW: Any, dA: Any) -> float:
    log_likelihood = 0.0
    for s in batch:
        X, y = _get_sentence(data, s)
        log_p, sentence_dA, dB = gradient(A, tag_scores(X, W), y)
        log_likelihood += log_p
        dA += sentence_dA
        for t in range(len(y)):
            features, values = get_features(X, t)
            for f, value in zip(features, values):
                for j in range(W.shape[1]):
                    dW[f, j] += value * dB[t, j]
    return log_likelihood


def add_gradient(data: TrainingData, W: Any, A: Any, dW: np.ndarray, dA: np.ndarray) -> float:
    """Add the log-likelihood's exact gradient to `dW` and `dA`, and return the log-likelihood."""
    is_large = len(data.y) > MIN_COMPILED_TOKENS
    add_batch = _add_batch_gradient if is_large else unwrap(_add_batch_gradient)
    batches = data.split_batches(np.arange(len(data.offsets) - 1), len(A))
    return float(sum(add_batch(data, batch, W, A, dW, dA) for batch in batches))


@register_jitable
def _prune_tags(A: np.ndarray, B: np.ndarray, y: np.ndarray, beam: float) -> tuple:
    """Keep the gold tags, and those within `beam` of some word's best score.

    Return their ids, followed by the index of the edge, and then A, B and y restricted to them.
    """
    m, K = B.shape
    if beam == np.inf:
        return np.arange(K + 1), A, B, y
    is_kept = np.zeros(K + 1, np.bool_)
    is_kept[K] = True
    for t in range(m):
        is_kept[y[t]] = True
        threshold = max(B[t]) - beam
        for j in range(K):
            is_kept[j] |= B[t, j] > threshold
    (tags,) = is_kept.nonzero()
    n = len(tags) - 1
    pruned_A, pruned_B, pruned_y = np.empty((n + 1, n + 1)), np.empty((m, n)), y.copy()
    for i in range(n + 1):
        for j in range(n + 1):
            pruned_A[i, j] = A[tags[i], tags[j]]
    for t in range(m):
        for j in range(n):
            pruned_B[t, j] = B[t, tags[j]]
            if tags[j] == y[t]:
                pruned_y[t] = j
    return tags, pruned_A, pruned_B, pruned_y


@jit(**FLOAT_OPTIONS)
def _run_adagrad(
    data: TrainingData, batch: Any, model: tuple, W_rates: Any, rate: float, beam: float
) -> float:
    """Take one AdaGrad step for each sentence of `batch`, and return their log-likelihood."""
    W, A, W_squares, A_squares = model
    log_likelihood = 0.0
    for s in batch:
        X, y = _get_sentence(data, s)
        tags, pruned_A, pruned_B, pruned_y = _prune_tags(A, tag_scores(X, W), y, beam)
        log_p, dA, dB = gradient(pruned_A, pruned_B, pruned_y)
        log_likelihood += log_p
        for row, i in enumerate(tags):
            for column, j in enumerate(tags):
                g = dA[row, column]
                A_squares[i, j] += g * g
                A[i, j] += rate * g / np.sqrt(INITIAL_ACCUMULATOR + A_squares[i, j])
        for t in range(len(y)):
            features, values = get_features(X, t)
            for column in range(dB.shape[1]):
                if abs(dB[t, column]) > MIN_GRADIENT:
                    for k in range(len(features)):
                        f, j, g = features[k], tags[column], dB[t, column] * values[k]
                        W_squares[f, j] += g * g
                        W[f, j] += W_rates[f] * g / np.sqrt(INITIAL_ACCUMULATOR + W_squares[f, j])
    return log_likelihood


@jit(**FLOAT_OPTIONS)
def _decay_weights(weights: np.ndarray, squares: np.ndarray, decay: float) -> float:
    """Apply the L2 penalty's proximal step in place, and return the sum of the squared weights."""
    total = 0.0
    for i in range(len(weights)):
        root = np.sqrt(np.float32(INITIAL_ACCUMULATOR) + squares[i])  # float32 vectorizes best.
        weights[i] /= np.float32(1) + np.float32(decay) / root
        total += weights[i] * weights[i]
    return total


def _compute_feature_scales(X: SparseFeatures, feature_count: int) -> np.ndarray:
    """Return each feature's largest absolute value, at least 1. Its steps are divided by this."""
    _, ids, values = X
    scales = np.ones(feature_count, np.float32)
    non_unit = np.flatnonzero(values != 1)
    np.maximum.at(scales, ids[non_unit], abs(values[non_unit]))
    return scales


def train_sgd(
    data: TrainingData, W: np.ndarray, A: np.ndarray, l2: float, epochs: int, rate: float, seed: int
) -> tuple[list[float], bool]:
    """Update `W` and `A` by SGD. Return each epoch's loss, and whether training converged."""
    W_squares, A_squares = np.zeros(W.shape, W.dtype), np.zeros(A.shape)
    W_rates = rate / _compute_feature_scales(data.X, len(W))
    beam = BEAM if W.shape[1] > MAX_UNPRUNED_TAGS else np.inf
    rng = np.random.default_rng(seed)
    sentence_count = len(data.offsets) - 1
    losses: list[float] = []
    with track_progress("Training the CRF", total=epochs * sentence_count) as bar:
        for epoch in range(epochs):
            loss = 0.0
            for batch in data.split_batches(rng.permutation(sentence_count), len(A)):
                loss -= _run_adagrad(data, batch, (W, A, W_squares, A_squares), W_rates, rate, beam)
                bar.update(len(batch))
            if not np.isfinite(loss):
                raise InputError(f"The weights overflowed with rate={rate:g}. Use a lower rate.")
            for weights, squares in [(W, W_squares), (A, A_squares)]:
                loss += l2 / 2 * _decay_weights(weights.ravel(), squares.ravel(), rate * l2)
            losses.append(loss / len(data.y))
            bar.set_postfix(epoch=epoch + 1, loss=losses[-1], refresh=False)
    return losses, len(losses) > 1 and abs(losses[-1] - losses[-2]) <= TOLERANCE * losses[-1]


def train_lbfgs(
    data: TrainingData, W: np.ndarray, A: np.ndarray, l2: float, epochs: int
) -> tuple[list[float], bool]:
    """Update `W` and `A` by L-BFGS. Return each step's loss, and whether training converged."""
    K = W.shape[1]
    feature_offsets, ids, _ = data.X
    if W.size > MAX_DENSE_WEIGHTS:  # L-BFGS keeps about twenty copies of the parameters.
        is_observed = np.zeros(W.shape, bool)
        is_observed[ids, np.repeat(data.y.astype(np.int16), np.diff(feature_offsets))] = True
        trainable = np.flatnonzero(is_observed)
    else:
        trainable = np.arange(W.size)
    # The loss has the highest curvature for the most frequent features. A diagonal preconditioner
    # that compensates for this saves most of the steps.
    feature_ids = trainable // K
    transition_counts = count_transitions(data.y, data.offsets, K).ravel()
    counts = np.append(np.bincount(ids, minlength=len(W))[feature_ids], transition_counts)
    scales = np.append(_compute_feature_scales(data.X, len(W))[feature_ids], np.ones(A.size))
    preconditioner = (counts + 1) ** -0.3 / scales
    dW = np.zeros(W.shape)
    losses: list[float] = []

    def set_weights(weights: np.ndarray) -> None:
        W.ravel()[trainable], A.ravel()[:] = np.split(weights, [len(trainable)])

    def compute_loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights = parameters * preconditioner
        set_weights(weights)
        dW.ravel()[trainable] = 0  # The other cells are never read.
        dA = np.zeros(A.shape)
        loss = l2 / 2 * np.square(weights).sum() - add_gradient(data, W, A, dW, dA)
        loss_gradient = l2 * weights - np.append(dW.ravel()[trainable], dA)
        return loss, loss_gradient * preconditioner

    def record_loss(intermediate_result: Any) -> None:
        losses.append(float(intermediate_result.fun) / len(data.y))
        bar.set_postfix(loss=losses[-1], refresh=False)
        bar.update()

    with defer_interrupts():  # Resolve the lazy import.
        run_optimizer = minimize
    # Between SciPy's steps, idle BLAS threads would busy-wait on every other core.
    with track_progress("Training the CRF", total=epochs) as bar, use_one_blas_thread():
        result = run_optimizer(
            compute_loss,
            np.zeros(len(preconditioner)),
            method="L-BFGS-B",
            jac=True,
            callback=record_loss,
            options={"maxiter": epochs, "ftol": TOLERANCE, "maxcor": 6},
        )
    set_weights(result.x * preconditioner)
    return losses, bool(result.success)
