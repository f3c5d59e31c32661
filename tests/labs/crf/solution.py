import matplotlib.pyplot as plt
import numpy as np

EDGE = -1
train = dev = tags = encode = evaluate = None


# %% step-word_shape
def word_shape(word, max_run=1):
    shape = ""
    for c in word:
        kind = "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c
        if not shape.endswith(kind * max_run):
            shape += kind
    return shape


# %% step-features
def features(words, t):
    word = words[t].lower()
    before = words[t - 1].lower() if t > 0 else "(edge)"
    after = words[t + 1].lower() if t + 1 < len(words) else "(edge)"
    return [
        "bias",
        "word=" + word,
        "shape=" + word_shape(words[t]),
        "suffix3=" + word[-3:],
        "word[-1]=" + before,
        "word[+1]=" + after,
    ]


# %% step-tag_scores
def tag_scores(X, W, K):
    B = np.zeros((len(X), K))
    for t, fired in enumerate(X):
        for f in fired:
            if f in W:
                B[t] += W[f]
    return B


# %% step-path_score
def path_score(A, B, y):
    total = A[EDGE, y[0]] + A[y[-1], EDGE] * (len(y) == len(B))
    total += sum(A[i, j] for i, j in zip(y, y[1:]))
    return total + sum(B[t, j] for t, j in enumerate(y))


# %% step-forward
def forward(A, B):
    alpha = np.zeros(B.shape)
    alpha[0] = A[EDGE, :EDGE] + B[0]
    for t in range(1, len(B)):
        ways = alpha[t - 1][:, None] + A[:EDGE, :EDGE]
        alpha[t] = np.logaddexp.reduce(ways, axis=0) + B[t]
    return alpha


# %% step-backward
def backward(A, B):
    beta = np.zeros(B.shape)
    beta[-1] = A[:EDGE, EDGE]
    for t in range(len(B) - 2, -1, -1):
        ways = A[:EDGE, :EDGE] + B[t + 1] + beta[t + 1]
        beta[t] = np.logaddexp.reduce(ways, axis=1)
    return beta


# %% step-expected_counts
def expected_counts(A, B):
    alpha, beta = forward(A, B), backward(A, B)
    log_z = np.logaddexp.reduce(alpha[-1] + A[:EDGE, EDGE])
    gamma = np.exp(alpha + beta - log_z)
    xi = np.zeros(A.shape)
    for t in range(len(B) - 1):
        step = np.exp(alpha[t][:, None] + A[:EDGE, :EDGE] + B[t + 1] + beta[t + 1] - log_z)
        xi[:EDGE, :EDGE] += step
    xi[EDGE, :EDGE], xi[:EDGE, EDGE] = gamma[0], gamma[-1]
    return gamma, xi, log_z


# %% step-gradient
def gradient(X, y, W, A):
    B = tag_scores(X, W, len(A) - 1)
    gamma, xi, log_z = expected_counts(A, B)
    dW, dA, dB = {}, -xi, -gamma
    for i, j in zip([EDGE, *y], [*y, EDGE]):
        dA[i, j] += 1
    for t, fired in enumerate(X):
        dB[t, y[t]] += 1
        for f in fired:
            dW[f] = dW.get(f, 0) + dB[t]
    return path_score(A, B, y) - log_z, dW, dA


# %% step-train_crf
def train_crf(data, K, epochs, rate):
    W, A = {}, np.zeros((K + 1, K + 1))
    for _ in range(epochs):
        for X, y in data:
            _, dW, dA = gradient(X, y, W, A)
            A += rate * dA
            for f in dW:
                W[f] = W.get(f, 0) + rate * dW[f]
    return W, A


# %% step-viterbi
def viterbi(A, B, fixed=None):
    B = B.copy()
    for t, tag in (fixed or {}).items():
        B[t, np.arange(len(A) - 1) != tag] = -np.inf
    v, back = A[EDGE, :EDGE] + B[0], []
    for t in range(1, len(B)):
        ways = v[:, None] + A[:EDGE, :EDGE]
        back.append(ways.argmax(axis=0))
        v = ways.max(axis=0) + B[t]
    path = [(v + A[:EDGE, EDGE]).argmax()]
    for pointers in reversed(back):
        path.append(pointers[path[-1]])
    return path[::-1]


# %% step-span_f1
def all_spans(sentences):
    found = []
    for s, labels in enumerate(sentences):
        for t, tag in enumerate(labels):
            if tag[0] == "I" and t > 0 and labels[t - 1][2:] == tag[2:]:
                found[-1][-1] = t + 1
            elif tag != "O":
                found.append([s, tag[2:], t, t + 1])
    return set(map(tuple, found))


def span_f1(gold, predicted):
    right, guessed = all_spans(gold), all_spans(predicted)
    if not right & guessed:
        return 0.0
    return 2 * len(right & guessed) / (len(right) + len(guessed))


# %% experiment
# How does F1 grow with the training text? I expect each doubling to add about as much.
sizes = [50, 100, 200]
scores = [evaluate(*train_crf(encode(train[:n]), len(tags), 2, 0.1), dev[:200]) for n in sizes]
plt.semilogx(sizes, scores, marker="o")
plt.xlabel("training sentences")
plt.ylabel("F1 on development text")
plt.show()
