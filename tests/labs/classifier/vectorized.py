"""A correct solution that computes on float32 arrays."""

# %% imports
from random import Random

import numpy as np


# %% step-count_classes
def count_classes(documents, labels, k, min_count=1):
    classes, y = np.unique(labels, return_inverse=True)
    words, columns = np.unique([word for d in documents for word in d], return_inverse=True)
    counts = np.zeros((len(classes), len(words)), np.float32)
    np.add.at(counts, (np.repeat(y, [len(d) for d in documents]), columns), 1)
    is_kept = counts.sum(axis=0) >= min_count
    smoothed, words = counts[:, is_kept] + k, words[is_kept].tolist()
    logs = np.log(smoothed) - np.log(smoothed.sum(axis=1, keepdims=True))
    priors, classes = np.log(np.bincount(y) / len(y), dtype=np.float32), classes.tolist()
    return dict(zip(classes, priors)), {c: dict(zip(words, r)) for c, r in zip(classes, logs)}


# %% step-naive_bayes
def naive_bayes(documents, labels, k):
    priors, likelihoods = count_classes(documents, labels, k)
    classes = list(priors)[::-1]
    rows = {w: [likelihoods[c][w] for c in classes] for w in likelihoods[classes[0]]}

    def predict(document):
        terms = [[priors[c] for c in classes], *(rows[w] for w in document if w in rows)]
        return classes[np.array(terms, np.float32).sum(axis=0).argmax()]

    return predict


# %% step-class_scores
def class_scores(gold, predicted):
    classes, ids = np.unique([gold, predicted], return_inverse=True)
    confusion = np.zeros((len(classes), len(classes)), np.float32)
    np.add.at(confusion, tuple(ids), 1)
    sizes = [confusion.sum(0), confusion.sum(1), (confusion.sum(0) + confusion.sum(1)) / 2]
    return dict(zip(classes.tolist(), (confusion.diagonal() / np.maximum(sizes, 0.5)).T))


# %% step-cross_validate
def cross_validate(learn, documents, labels, folds):
    fold_of = np.argsort(np.argsort(labels, kind="stable")) % folds
    accuracies = np.zeros(folds, np.float32)
    for fold in range(folds):
        train, test = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        predict = learn([documents[i] for i in train], [labels[i] for i in train])
        accuracies[fold] = np.mean([predict(documents[i]) == labels[i] for i in test])
    return accuracies


# %% step-number_words
def number_words(documents):
    words = np.unique([word for document in documents for word in document]).tolist()
    return dict(zip(words, np.arange(len(words))))


# %% step-encode
def encode(document, vocabulary):
    ids = np.array([vocabulary.get(word, -1) for word in document], int)
    return ids[ids >= 0]


# %% step-loss
def compute_scores(theta, b, batch):
    return np.array([theta.astype(np.float32)[d].sum() for d in batch]) + np.float32(b)


def loss(theta, b, batch, y, l2):
    z = compute_scores(theta, b, batch)
    penalty = np.float32(l2 / 2) * np.square(theta, dtype=np.float32).sum()
    return float((np.logaddexp(0, z) - np.float32(y) * z).mean() + penalty)


# %% step-gradient
def gradient(theta, b, batch, y, l2):
    errors = ((1 + np.tanh(compute_scores(theta, b, batch) / 2)) / 2 - np.float32(y)) / len(batch)
    slopes = np.float32(l2 * theta)
    for document, error in zip(batch, errors):
        np.add.at(slopes, np.array(document, int), error)
    return slopes, errors.sum()


# %% step-make_batches
def make_batches(n, size, epochs, rng):
    generator = np.random.default_rng(rng.getrandbits(64))
    orders = [generator.permutation(n) for _ in range(epochs)]
    return [batch for order in orders for batch in np.split(order, range(size, n, size))]


# %% step-sgd
def sgd(encoded, y, V, l2, rate, batches):
    theta, b = np.zeros(V, np.float32), np.float32(0)
    for batch, step in zip(batches, np.linspace(rate, 0, len(batches) + 1, dtype=np.float32)):
        slopes = gradient(theta, b, [encoded[i] for i in batch], [y[i] for i in batch], l2)
        theta, b = theta - step * slopes[0], b - step * slopes[1]
    return theta, b


# %% step-logistic_regression
def logistic_regression(documents, labels, l2, epochs):
    (classes, y), vocabulary = np.unique(labels, return_inverse=True), number_words(documents)
    encoded = [encode(document, vocabulary) for document in documents]
    batches = make_batches(len(y), size=8, epochs=epochs, rng=Random(0))
    theta, b = sgd(encoded, y, len(vocabulary), l2=l2, rate=1, batches=batches)
    return lambda document: classes[int(theta[encode(document, vocabulary)].sum() + b > 0)]
