"""word2vec's learning rule: skip-gram and CBOW with negative sampling (Mikolov et al. 2013).

Each word has two vectors: a row of W for when it predicts, and a row of C for when it is
predicted. The hierarchical softmax and phrase detection are not implemented.
"""

import numpy as np
from numpy import float32, ndarray

from lmcore.jit import register_jitable

# These functions run as Python when called directly, and are compiled into the trainer's loops.
jitable = register_jitable(fastmath=True, error_model="numpy")


def noise_distribution(counts: ndarray, alpha: float = 0.75) -> ndarray:
    """Return each word's probability of being sampled as a negative example."""
    weights = np.asarray(counts) ** alpha
    return weights / weights.sum()


def keep_probability(counts: ndarray, t: float) -> ndarray:
    """Return the probability that subsampling keeps a token, by the word2vec program's formula."""
    f = np.asarray(counts) / np.sum(counts)
    return np.minimum(np.sqrt(t / f) + t / f, 1)


def compute_windows(centres: ndarray, radius: ndarray | int, offsets: ndarray) -> ndarray:
    """Return a row (centre, start, stop) for each window, clipped to its sentence."""
    sentence = np.searchsorted(offsets, centres, side="right") - 1
    start = np.maximum(centres - radius, offsets[sentence])
    stop = np.minimum(centres + radius + 1, offsets[sentence + 1])
    return np.column_stack([centres, start, stop])


def build_unigram_table(counts: ndarray) -> ndarray:
    """Repeat each word index in proportion to its noise probability, for constant-time sampling."""
    entry_counts = np.ceil(noise_distribution(counts) * (10_000 + 50 * len(counts))).astype(int)
    return np.repeat(np.arange(len(counts), dtype=np.int32), entry_counts)


def sample_noise_words(text: ndarray, table: ndarray, k: int, rng: np.random.Generator) -> ndarray:
    """Return a row for each token: its word index, then k noise words that differ from it."""
    true_words = np.repeat(text, k)
    noise = rng.choice(table, len(true_words))
    while len(collisions := np.flatnonzero(noise == true_words)):
        noise[collisions] = rng.choice(table, len(collisions))
    return np.column_stack([text, noise.reshape(-1, k)])


@jitable(inline="always")
def sigmoid(x: float) -> float32:
    # Past ±15 the probability would round to 0 or 1, and the loss to infinity.
    return float32(1) / (float32(1) + np.exp(-min(max(float32(x), float32(-15)), float32(15))))


@jitable
def dot(c: ndarray, w: ndarray) -> float:
    total = float32(0)
    for d in range(len(w)):
        total += c[d] * w[d]
    return total  # type: ignore[return-value]


@jitable
def update(w: ndarray, C: ndarray, words: ndarray, rate: float) -> float:
    """Update w, and C's rows for ``words``: the true context, then the noise. Return the loss."""
    p = np.empty(len(words), w.dtype)
    for i in range(len(words)):
        p[i] = dot(C[words[i]], w)
    for i in range(len(words)):
        p[i] = sigmoid(p[i])
    old_w, likelihood = w.copy(), 1.0
    for i in range(len(words)):
        c, y = C[words[i]], i == 0  # True counts as 1, and False as 0
        likelihood *= p[i] if y else 1 - p[i]
        step = rate * (y - p[i])
        for d in range(len(w)):
            w[d] += step * c[d]
            c[d] += step * old_w[d]
    return -np.log(likelihood)


@jitable
def skip_gram(W: ndarray, C: ndarray, words: ndarray, windows: ndarray, rate: float) -> float:
    """Predict each context word from its window's centre word. Return the total loss.

    words[i] is the word at position i of the text, followed by its noise words.
    """
    loss = 0.0
    for i, start, stop in windows:
        w = W[words[i, 0]]
        for j in range(start, stop):
            if j != i:
                loss += update(w, C, words[j], rate)
    return loss


@jitable
def cbow(W: ndarray, C: ndarray, words: ndarray, windows: ndarray, rate: float) -> float:
    """Predict each window's centre word from the mean of its other words. Return the total loss."""
    loss = 0.0
    for i, start, stop in windows:
        mean, weight = np.zeros(W.shape[1], W.dtype), float32(1 / (stop - start - 1))
        for j in range(start, stop):
            if j != i:
                w = W[words[j, 0]]
                for d in range(len(w)):
                    mean[d] += weight * w[d]
        updated_mean = mean.copy()
        loss += update(updated_mean, C, words[i], rate)
        # As in the word2vec program, each word gets the mean's full update, undivided.
        for j in range(start, stop):
            if j != i:
                w = W[words[j, 0]]
                for d in range(len(w)):
                    w[d] += updated_mean[d] - mean[d]
    return loss
