import math
from collections import Counter
from random import Random

import matplotlib.pyplot as plt
import numpy as np

train = dev = None  # the notebook's


# %% step-count_classes
def count_classes(documents, labels, k, min_count=1):
    counts = {label: Counter() for label in labels}
    for document, label in zip(documents, labels):
        counts[label].update(document)
    words = {word for word, n in sum(counts.values(), Counter()).items() if n >= min_count}
    log_prior, log_likelihood = {}, {}
    for c in counts:
        log_prior[c] = math.log(labels.count(c) / len(labels))
        total = sum(counts[c][w] for w in words) + k * len(words)
        log_likelihood[c] = {w: math.log((counts[c][w] + k) / total) for w in words}
    return log_prior, log_likelihood


# %% step-naive_bayes
def naive_bayes(documents, labels, k):
    log_prior, log_likelihood = count_classes(documents, labels, k)

    def predict(document):
        def score(c):
            return log_prior[c] + sum(log_likelihood[c].get(word, 0) for word in document)

        return max(sorted(log_prior), key=score)

    return predict


# %% step-class_scores
def class_scores(gold, predicted):
    confusion = Counter(zip(gold, predicted))
    scores = {}
    for c in set(gold) | set(predicted):
        if confusion[c, c] == 0:
            scores[c] = (0, 0, 0)
        else:
            precision = confusion[c, c] / predicted.count(c)
            recall = confusion[c, c] / gold.count(c)
            scores[c] = (precision, recall, 2 * precision * recall / (precision + recall))
    return scores


# %% step-cross_validate
def cross_validate(learn, documents, labels, folds):
    order = sorted(range(len(labels)), key=lambda i: labels[i])
    accuracies = []
    for fold in range(folds):
        held_out = order[fold::folds]
        rest = [i for place, i in enumerate(order) if place % folds != fold]
        predict = learn([documents[i] for i in rest], [labels[i] for i in rest])
        right = sum(predict(documents[i]) == labels[i] for i in held_out)
        accuracies.append(right / len(held_out))
    return accuracies


# %% step-number_words
def number_words(documents):
    words = sorted({word for document in documents for word in document})
    return {word: j for j, word in enumerate(words)}


# %% step-encode
def encode(document, vocabulary):
    return [vocabulary[word] for word in document if word in vocabulary]


# %% step-loss
def loss(theta, b, batch, y, l2):
    total = 0
    for document, gold in zip(batch, y):
        z = theta[document].sum() + b
        total += np.logaddexp(0, -z if gold == 1 else z)
    return total / len(batch) + l2 / 2 * (theta**2).sum()


# %% step-gradient
def sigmoid(z):
    return 1 / (1 + math.exp(-z)) if z > 0 else math.exp(z) / (1 + math.exp(z))


def gradient(theta, b, batch, y, l2):
    for_theta, for_b = l2 * theta, 0
    for document, gold in zip(batch, y):
        error = (sigmoid(theta[document].sum() + b) - gold) / len(batch)
        for j in document:
            for_theta[j] += error
        for_b += error
    return for_theta, for_b


# %% step-make_batches
def make_batches(n, size, epochs, rng):
    order, batches = list(range(n)), []
    for _ in range(epochs):
        rng.shuffle(order)
        batches += [order[start : start + size] for start in range(0, n, size)]
    return batches


# %% step-sgd
def sgd(encoded, y, V, l2, rate, batches):
    theta, b = np.zeros(V), 0
    for t, batch in enumerate(batches):
        documents, golds = [encoded[i] for i in batch], [y[i] for i in batch]
        for_theta, for_b = gradient(theta, b, documents, golds, l2)
        step = rate * (1 - t / len(batches))
        theta = theta - step * for_theta
        b = b - step * for_b
    return theta, b


# %% step-logistic_regression
def logistic_regression(documents, labels, l2, epochs):
    first, second = sorted(set(labels))
    vocabulary = number_words(documents)
    encoded = [encode(document, vocabulary) for document in documents]
    y = [int(label == second) for label in labels]
    batches = make_batches(len(y), 8, epochs, Random(0))
    theta, b = sgd(encoded, y, len(vocabulary), l2, 1.0, batches)

    def predict(document):
        z = theta[encode(document, vocabulary)].sum() + b
        return second if z > 0 else first

    return predict


# %% experiment
# Does k matter to naive Bayes? I expect a broad peak near 1.
ks = [0.01, 0.1, 1, 10]
scores = []
for k in ks:
    predict = naive_bayes(train.documents, train.labels, k)
    scores.append(np.mean([predict(d) == label for d, label in zip(dev.documents, dev.labels)]))
plt.semilogx(ks, scores, marker="o")
plt.xlabel("k")
plt.ylabel("accuracy on development text")
plt.show()
