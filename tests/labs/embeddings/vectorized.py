"""A correct solution in float32, whose training loop is compiled by Numba."""

# %% imports
import numba
import numpy as np


# %% step-encode
def encode(tokens, min_count):
    words, first, ids, counts = np.unique(tokens, True, True, True)
    order = np.lexsort([first, -counts])
    text = np.argsort(order)[ids][counts[ids] >= min_count]
    return words[order[counts[order] >= min_count]].tolist(), text.astype(np.int32)


# %% step-context_pairs
def context_pairs(text, window):
    positions = np.arange(len(text))[:, None] + np.arange(1, window + 1)
    left, distance = np.nonzero(positions < len(text))
    right = left + distance + 1
    return text[np.r_[right, left]], text[np.r_[left, right]]


# %% step-cooccurrences
def cooccurrences(text, window, V, D):
    centres, contexts = context_pairs(text, window)
    cells = (centres * D + contexts)[contexts < D]
    return np.bincount(cells, minlength=V * D).reshape(V, D).astype(np.float32)


# %% step-ppmi
def ppmi(counts, alpha, k=1):
    counts = counts.astype(np.float32)
    columns = counts.sum(axis=0) ** alpha
    with np.errstate(all="ignore"):
        pmi = np.log2(counts) - np.log2(counts.sum(1)[:, None]) - np.log2(columns / columns.sum())
    return np.fmax(pmi - np.log2(np.float32(k)), 0)


# %% step-subsample
def subsample(text, t, rng):
    ratios = np.float32(t * len(text) / np.bincount(text)[text])
    return text[rng.random(len(text), np.float32) < np.sqrt(ratios) + ratios]


# %% step-draw_noise
def draw_noise(counts, n, k, rng):
    totals = np.cumsum(np.float32(counts) ** 0.75)
    return totals.searchsorted(rng.random((n, k), np.float32) * totals[-1]).astype(np.int32)


# %% step-loss
def loss(w, c):
    scores = np.matvec(np.float32(c), np.float32(w))
    return np.logaddexp(0, scores).sum() - scores[:, 0].sum()


# %% step-gradients
def gradients(w, c):
    w, c = np.float32(w), np.float32(c)
    errors = (np.tanh(np.matvec(c, w) / 2) + 1) / 2 - (np.arange(c.shape[1]) == 0)
    return np.vecmat(errors, c), errors[..., None] * w[:, None]


# %% step-update
@numba.njit
def update(W, C, centres, targets, rate):
    steps_w = np.zeros((len(centres), W.shape[1]), np.float32)
    steps_c = np.zeros((len(centres), targets.shape[1], W.shape[1]), np.float32)
    for b, j in np.ndindex(targets.shape):
        w, c, score = W[centres[b]], C[targets[b, j]], 0.0
        for d in range(len(w)):
            score += w[d] * c[d]
        step = rate * ((j == 0) - 1 / (1 + np.exp(-score)))
        for d in range(len(w)):
            steps_w[b, d] += step * c[d]
            steps_c[b, j, d] = step * w[d]
    for b, d in np.ndindex(steps_w.shape):
        W[centres[b], d] += steps_w[b, d]
        for j in range(targets.shape[1]):
            C[targets[b, j], d] += steps_c[b, j, d]


# %% step-train
@numba.njit
def run_epoch(W, C, centres, targets, first_rate, last_rate):
    size = min(500, len(W))
    for i in range(0, len(centres), size):
        rate = first_rate + (last_rate - first_rate) * i / len(centres)
        update(W, C, centres[i : i + size], targets[i : i + size], rate)


def train(text, dim, window, k, t, epochs, rate, rng):
    counts, rates = np.bincount(text), np.linspace(rate, 0, epochs + 1)
    W = rng.standard_normal((len(counts), dim), np.float32) * 0.03
    C = np.zeros_like(W)
    for epoch in range(epochs):
        pairs = rng.permutation(np.column_stack(context_pairs(subsample(text, t, rng), window)))
        rows = np.column_stack([pairs, draw_noise(counts, len(pairs), k, rng)]).astype(int)
        run_epoch(W, C, rows[:, 0], rows[:, 1:], *rates[epoch : epoch + 2])
    return W, C
