"""A correct solution in lists and loops, with NumPy only for its arguments and results."""

# %% imports
import math
from collections import Counter
from random import Random

import numpy as np


# %% step-encode
def encode(tokens, min_count):
    counts = Counter(tokens)
    words = sorted((w for w in counts if counts[w] >= min_count), key=lambda w: -counts[w])
    ids = dict(zip(words, range(len(words))))
    return words, np.array([ids[token] for token in tokens if counts[token] >= min_count])


# %% step-context_pairs
def context_pairs(text, window):
    text, offsets = text.tolist(), [d for d in range(-window, window + 1) if d]
    positions = [(i, i + d) for i in range(len(text)) for d in offsets if 0 <= i + d < len(text)]
    return np.array([text[i] for i, _ in positions]), np.array([text[j] for _, j in positions])


# %% step-cooccurrences
def cooccurrences(text, window, V, D):
    counts = Counter(zip(*context_pairs(text, window)))
    return np.array([[counts[w, c] for c in range(D)] for w in range(V)])


# %% step-ppmi
def ppmi(counts, alpha, k=1):
    rows = counts.tolist()
    columns = [sum(column) ** alpha for column in zip(*rows)]

    def compute_weight(count, row, column):
        return max(0, math.log2(count / sum(row) * sum(columns) / column / k)) if count else 0

    return np.array([[compute_weight(n, row, c) for n, c in zip(row, columns)] for row in rows])


# %% step-subsample
def subsample(text, t, rng):
    ratios = {word: t * len(text) / count for word, count in Counter(text.tolist()).items()}
    return np.array([w for w in text.tolist() if rng.random() < ratios[w] ** 0.5 + ratios[w]])


# %% step-draw_noise
def draw_noise(counts, n, k, rng):
    weights, generator = [count**0.75 for count in counts], Random(rng.random())
    words = generator.choices(range(len(counts)), weights, k=n * k)
    return np.array([words[i::n] for i in range(n)])


# %% step-loss
def loss(w, c):
    return sum(
        math.log1p(math.exp(math.sumprod(centre, context) * (1 if j else -1)))
        for centre, contexts in zip(w.tolist(), c.tolist())
        for j, context in enumerate(contexts)
    )


# %% step-gradients
def gradients(w, c):
    dw, dc = [], []
    for centre, contexts in zip(w.tolist(), c.tolist()):
        errors = [1 / (1 + math.exp(-math.sumprod(centre, context))) for context in contexts]
        errors[0] -= 1
        dw.append([math.sumprod(errors, column) for column in zip(*contexts)])
        dc.append([[error * x for x in centre] for error in errors])
    return np.array(dw), np.array(dc)


# %% step-update
def update(W, C, centres, targets, rate):
    for centre, words, dw, dc in zip(centres, targets, *gradients(W[centres], C[targets])):
        W[centre] -= rate * dw
        for word, slopes in zip(words, dc):
            C[word] -= rate * slopes


# %% step-train
def train(text, dim, window, k, t, epochs, rate, rng):
    counts = np.bincount(text)
    W, C = rng.normal(0, 0.03, (len(counts), dim)), np.zeros((len(counts), dim))
    batches, size = [], min(500, len(counts))
    for _ in range(epochs):
        pairs = list(zip(*context_pairs(subsample(text, t, rng), window)))
        rows = [
            [*pair, *noise] for pair, noise in zip(pairs, draw_noise(counts, len(pairs), k, rng))
        ]
        rng.shuffle(rows)
        batches += [np.array(rows[i : i + size]) for i in range(0, len(rows), size)]
    for index, batch in enumerate(batches):
        update(W, C, batch[:, 0], batch[:, 1:], rate=rate * (1 - index / len(batches)))
    return W, C
