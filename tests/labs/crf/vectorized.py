"""A correct solution in float32, with its recurrences compiled by Numba."""

# %% imports
import re

import numba
import numpy as np


# %% step-word_shape
def word_shape(word, max_run=1):
    characters = np.array(list(word))
    tests = [test(characters) for test in (np.char.isupper, np.char.isalpha, np.char.isdigit)]
    symbols = "".join(np.select(tests, ["X", "x", "d"], characters))
    return re.sub(rf"(.)\1{{{max_run},}}", r"\1" * max_run, symbols)


# %% step-features
def features(words, t):
    window = {i: words[t + i].lower() if 0 <= t + i < len(words) else "(edge)" for i in (-1, 0, 1)}
    own = f"word={window[0]}", f"suffix3={window[0][-3:]}", f"shape={word_shape(words[t])}"
    return (*own, *(f"word[{i:+}]={window[i]}" for i in (1, -1)), "bias")


# %% step-tag_scores
def tag_scores(X, W, K):
    rows = [np.reshape([W[f] for f in fired if f in W], (-1, K)) for fired in X]
    return np.array([weights.sum(axis=0, dtype=np.float32) for weights in rows])


# %% step-path_score
def path_score(A, B, y):
    path = np.array([-1, *y, -1][: len(y) + 1 + (len(y) == len(B))])
    return np.float32(A)[path[:-1], path[1:]].sum() + np.float32(B)[range(len(y)), y].sum()


# %% step-forward
@numba.njit
def forward(A, B):
    alpha = np.full(B.shape, -np.inf, np.float32)
    for t in range(len(B)):
        for j in range(B.shape[1]):
            if t == 0:
                alpha[t, j] = A[-1, j]
            else:
                for i in range(B.shape[1]):
                    alpha[t, j] = np.logaddexp(alpha[t, j], alpha[t - 1, i] + np.float32(A[i, j]))
            alpha[t, j] += np.float32(B[t, j])
    return alpha


# %% step-backward
def backward(A, B):
    A, B = np.float32(A), np.float32(B)
    beta = np.tile(A[:-1, -1], (len(B), 1))
    for t in reversed(range(1, len(B))):
        beta[t - 1] = np.logaddexp.reduce(A[:-1, :-1] + (B[t] + beta[t]), axis=1)
    return beta


# %% step-expected_counts
def expected_counts(A, B):
    alpha, beta, A, B = (
        np.float32(forward(A, B)),
        np.float32(backward(A, B)),
        np.float32(A),
        np.float32(B),
    )
    log_z = np.logaddexp.reduce(alpha[-1] + beta[-1])
    gamma, xi = np.exp(alpha + beta - log_z), np.zeros_like(A)
    xi[:-1, :-1] = np.exp(alpha[:-1, :, None] + A[:-1, :-1] + (B + beta)[1:, None] - log_z).sum(0)
    xi[-1, :-1], xi[:-1, -1] = gamma[[0, -1]]
    return gamma, xi, float(log_z)


# %% step-gradient
def gradient(X, y, W, A):
    B = tag_scores(X, W, len(A) - 1)
    gamma, xi, log_z = expected_counts(A, B)
    np.subtract.at(xi, ([-1, *y], [*y, -1]), 1)
    names = sorted({f for fired in X for f in fired}, reverse=True)
    fires = np.array([[f in fired for fired in X] for f in names], np.float32)
    dW = fires @ (np.eye(len(A) - 1, dtype=np.float32)[y] - gamma)
    return path_score(A, B, y) - log_z, dict(zip(names, dW)), -xi


# %% step-train_crf
def train_crf(data, K, epochs, rate):
    W = {f: np.zeros(K, np.float32) for X, _ in data for fired in X for f in fired}
    A = np.zeros((K + 1, K + 1), np.float32)
    for example in data * epochs:
        _, dW, dA = gradient(*example, W, A)
        for weights, slopes in [(A, dA), *((W[f], dW[f]) for f in dW)]:
            weights += rate * slopes
    return W, A


# %% step-viterbi
def viterbi(A, B, fixed=None):
    A, v = np.float32(A), np.array(B, np.float32)
    for t, tag in (fixed or {}).items():
        v[t] = np.where(np.arange(v.shape[1]) == tag, v[t], -np.inf)
    v[-1] += A[:-1, -1]
    for t in reversed(range(1, len(v))):
        v[t - 1] += (A[:-1, :-1] + v[t]).max(axis=1)
    path = [-1]
    for row in v:
        path.append((A[path[-1], :-1] + row).argmax())
    return np.array(path[1:])


# %% step-span_f1
def find_spans(sentences):
    tags = np.array(["O", *(tag for sentence in sentences for tag in [*sentence, "O"])])
    labels = np.strings.slice(tags, 2, None)
    continues = np.strings.startswith(tags, "I") & (labels == np.roll(labels, 1))
    starts = np.flatnonzero(~continues)
    return {(labels[i], i, j) for i, j in zip(starts, starts[1:]) if labels[i]}


def span_f1(gold, predicted):
    gold, predicted = find_spans(gold), find_spans(predicted)
    return np.float32(2 * len(gold & predicted)) / max(1, len(gold) + len(predicted))
