"""A correct solution in lists and loops, with NumPy only for the arrays that it returns."""

# %% imports
import math
from itertools import groupby

import numpy as np


# %% step-word_shape
def word_shape(word, max_run=1):
    def get_symbol(character):
        if character.isalpha():
            return "X" if character.isupper() else "x"
        return "d" if character.isdigit() else character

    return "".join(symbol * len(list(run)[:max_run]) for symbol, run in groupby(word, get_symbol))


# %% step-features
def features(words, t):
    before, word, after = (w.lower() for w in ["(edge)", *words, "(edge)"][t : t + 3])
    names = {"word[+1]": after, "word[-1]": before, "suffix3": word[-3:], "word": word}
    return [*map("=".join, names.items()), f"shape={word_shape(words[t])}", "bias"]


# %% step-tag_scores
def tag_scores(X, W, K):
    return np.array([[sum(W[f][j] for f in x if f in W) for j in range(K)] for x in X], float)


# %% step-path_score
def path_score(A, B, y):
    path = [-1, *y, -1] if len(y) == len(B) else [-1, *y]
    return sum([A[i][j] for i, j in zip(path, path[1:])] + [row[j] for row, j in zip(B, y)])


# %% step-forward
def log_sum_exp(values):
    top = max(values)
    return top + math.log(sum(math.exp(value - top) for value in values))


def forward(A, B):
    A, B, tags = A.tolist(), B.tolist(), range(len(A) - 1)
    alpha = [[A[-1][j] + B[0][j] for j in tags]]
    for row in B[1:]:
        alpha.append([row[j] + log_sum_exp([alpha[-1][i] + A[i][j] for i in tags]) for j in tags])
    return np.array(alpha)


# %% step-backward
def backward(A, B):
    return forward(A.T, B[::-1])[::-1] - B


# %% step-expected_counts
def expected_counts(A, B):
    alpha, beta, A, B = (table.tolist() for table in (forward(A, B), backward(A, B), A, B))
    tags, xi = range(len(A) - 1), [[0.0] * len(A) for _ in A]
    log_z = log_sum_exp([alpha[0][j] + beta[0][j] for j in tags])
    gamma = [[math.exp(a[j] + b[j] - log_z) for j in tags] for a, b in zip(alpha, beta)]
    for i in tags:
        xi[-1][i], xi[i][-1] = gamma[0][i], gamma[-1][i]
        for j in tags:
            for t in range(1, len(B)):
                xi[i][j] += math.exp(alpha[t - 1][i] + A[i][j] + B[t][j] + beta[t][j] - log_z)
    return np.array(gamma), np.array(xi), log_z


# %% step-gradient
def gradient(X, y, W, A):
    tags = range(len(A) - 1)
    B = tag_scores(X, W, len(tags))
    gamma, xi, log_z = expected_counts(A, B)
    dW = {f: [0.0] * len(tags) for f in sorted({f for fired in X for f in fired})}
    for fired, gold, marginals in zip(X, y, gamma.tolist()):
        for f in fired:
            dW[f] = [dW[f][j] + (j == gold) - marginals[j] for j in tags]
    steps = list(zip([len(tags), *y], [*y, len(tags)]))
    dA = [[steps.count((i, j)) - xi[i][j] for j in range(len(A))] for i in range(len(A))]
    return path_score(A, B, y) - log_z, {f: np.array(dW[f]) for f in dW}, np.array(dA)


# %% step-train_crf
def train_crf(data, K, epochs, rate):
    W, A = {}, np.zeros((K + 1, K + 1))
    for X, y in list(data) * epochs:
        _, dW, dA = gradient(X, y, W, A)
        for f, slopes in dW.items():
            W[f] = np.array([w + rate * slope for w, slope in zip(W.get(f, [0] * K), slopes)])
        A = A + rate * dA
    return W, A


# %% step-viterbi
def viterbi(A, B, fixed=None):
    best = [(0.0, [-1])]
    for t, row in enumerate(B):
        tags = [fixed[t]] if fixed and t in fixed else range(len(row))
        best = [max((s + A[p[-1]][j] + row[j], [*p, j]) for s, p in best) for j in tags]
    return max((score + A[path[-1]][-1], path) for score, path in best)[1][1:]


# %% step-span_f1
def list_spans(sentences):
    for index, tags in enumerate(sentences):
        start = 0
        while start < len(tags):
            end, label = start + 1, tags[start].partition("-")[2]
            while end < len(tags) and tags[end] == f"I-{label}":
                end += 1
            if label:
                yield index, label, start, end
            start = end


def span_f1(gold, predicted):
    gold, predicted = set(list_spans(gold)), set(list_spans(predicted))
    return 2 * len(gold & predicted) / (len(gold) + len(predicted) or 1)
