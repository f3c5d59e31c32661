from collections import Counter

import matplotlib.pyplot as plt
import numpy as np

tokens = []  # the notebook's


def sigmoid(x):  # the notebook's
    return 1 / (1 + np.exp(-np.clip(x, -15, 15)))


# %% step-encode
def encode(tokens, min_count):
    words = [word for word, count in Counter(tokens).most_common() if count >= min_count]
    number = {word: i for i, word in enumerate(words)}
    return words, np.array([number[word] for word in tokens if word in number])


# %% step-context_pairs
def context_pairs(text, window):
    centres, contexts = [], []
    for distance in range(1, window + 1):
        left, right = text[:-distance], text[distance:]
        centres += [left, right]
        contexts += [right, left]
    return np.concatenate(centres), np.concatenate(contexts)


# %% step-cooccurrences
def cooccurrences(text, window, V, D):
    centres, contexts = context_pairs(text, window)
    common = contexts < D
    counts = np.zeros((V, D))
    np.add.at(counts, (centres[common], contexts[common]), 1)
    return counts


# %% step-ppmi
def ppmi(counts, alpha, k=1):
    p_pair = counts / counts.sum()
    p_word = p_pair.sum(axis=1)
    smoothed = counts.sum(axis=0) ** alpha
    p_context = smoothed / smoothed.sum()
    weights = np.zeros(counts.shape)
    w, c = counts.nonzero()
    weights[w, c] = np.log2(p_pair[w, c] / (p_word[w] * p_context[c] * k))
    return np.maximum(weights, 0)


# %% step-subsample
def subsample(text, t, rng):
    f = np.bincount(text)[text] / len(text)
    keep = np.sqrt(t / f) + t / f
    return text[rng.random(len(text)) < keep]


# %% step-draw_noise
def draw_noise(counts, n, k, rng):
    weights = counts**0.75
    return rng.choice(len(counts), (n, k), p=weights / weights.sum())


# %% step-loss
def loss(w, c):
    p = sigmoid(np.einsum("bd,bjd->bj", w, c))
    return -np.log(p[:, 0]).sum() - np.log(1 - p[:, 1:]).sum()


# %% step-gradients
def gradients(w, c):
    error = sigmoid(np.einsum("bd,bjd->bj", w, c))
    error[:, 0] -= 1
    return np.einsum("bj,bjd->bd", error, c), error[:, :, None] * w[:, None, :]


# %% step-update
def add_rows(matrix, rows, steps):
    cells = rows[..., None] * matrix.shape[1] + np.arange(matrix.shape[1])
    np.add.at(matrix.reshape(-1), cells.ravel(), steps.ravel())


def update(W, C, centres, targets, rate):
    dw, dc = gradients(W[centres], C[targets])
    add_rows(W, centres, -rate * dw)
    add_rows(C, targets, -rate * dc)


# %% step-train
def train(text, dim, window, k, t, epochs, rate, rng):
    counts = np.bincount(text)
    W = rng.normal(0, 0.03, (len(counts), dim))
    C = np.zeros((len(counts), dim))
    for epoch in range(epochs):
        centres, contexts = context_pairs(subsample(text, t, rng), window)
        noise = draw_noise(counts, len(centres), k, rng)
        targets = np.column_stack([contexts, noise])
        order = rng.permutation(len(centres))
        size = min(500, len(counts))
        for start in range(0, len(order), size):
            batch = order[start : start + size]
            done = (epoch + start / len(order)) / epochs
            update(W, C, centres[batch], targets[batch], rate * (1 - done))
    return W, C


# %% experiment
# Does a wider window make PPMI vectors less sparse? I expect a steady rise.
some_words, some_text = encode(tokens[:50_000], 5)
windows = [1, 2, 5, 10]
tables = [ppmi(cooccurrences(some_text, w, len(some_words), 200), 0.75) for w in windows]
plt.plot(windows, [np.mean(table > 0) for table in tables], marker="o")
plt.xlabel("window")
plt.ylabel("share of cells above 0")
plt.show()
