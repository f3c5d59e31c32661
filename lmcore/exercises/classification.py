"""Exercises for the lesson on text classification."""

import math
from random import Random

import numpy as np

from lmcore.exercises.checker import Case, Checker

check = Checker()
Documents = list[list[str]]
Vector = list[float]
WORDS = ["fun", "dull", "plot", "funny"]
TINY = [text.split() for text in ["fun warm fun", "warm plot", "fun", "dull plot", "dull fun"]]
LABELS = ["positive"] * 3 + ["negative"] * 2


@check.exercise(
    cases=[("fun", "positive", TINY, LABELS, 1), ("dull", "positive", TINY, LABELS, 0.5)],
    hints=[
        "Gather the tokens of the documents that have this label: zip(documents, labels) helps.",
        "V is the size of the set of the tokens of all the documents, whatever their labels.",
    ],
)
def word_likelihood(
    word: str, label: str, documents: Documents, labels: list[str], k: float
) -> float:
    tokens = [w for document, c in zip(documents, labels) if c == label for w in document]
    V = len({w for document in documents for w in document})
    return (tokens.count(word) + k) / (len(tokens) + k * V)


@word_likelihood.random_cases
def _(rng: Random, size: int) -> Case:
    labels = rng.choices(["spam", "work", "home"], k=size + 1)
    documents = [rng.choices(WORDS, k=rng.randint(1, 3)) for _ in labels]
    word = rng.choice(rng.choice(documents))
    return word, rng.choice(labels), documents, labels, rng.choice([1, 0.5, 2])


def _count_word_and_class(
    word: str, label: str, documents: Documents, labels: list[str]
) -> tuple[int, int, int]:
    """The word's count in the class, the class's tokens, and V."""
    tokens = [w for document, c in zip(documents, labels) if c == label for w in document]
    return tokens.count(word), len(tokens), len({w for document in documents for w in document})


@word_likelihood.mistake("your V counts the types of this class alone. All classes share one V.")
def _(word: str, label: str, documents: Documents, labels: list[str], k: float) -> float:
    class_documents = [document for document, c in zip(documents, labels) if c == label]
    return word_likelihood.solution(word, label, class_documents, [label] * len(class_documents), k)


@word_likelihood.mistake("you counted in every document. Count in those with this label.")
def _(word: str, label: str, documents: Documents, labels: list[str], k: float) -> float:
    return word_likelihood.solution(word, label, documents, [label] * len(labels), k)


@word_likelihood.mistake("you added V to the bottom. Each of V words gets k, so add k * V.")
def _(word: str, label: str, documents: Documents, labels: list[str], k: float) -> float:
    count, total, V = _count_word_and_class(word, label, documents, labels)
    return (count + k) / (total + V)


@word_likelihood.mistake("you divided by the class's documents. Divide by its tokens.")
def _(word: str, label: str, documents: Documents, labels: list[str], k: float) -> float:
    count, _, V = _count_word_and_class(word, label, documents, labels)
    return (count + k) / (labels.count(label) + k * V)


@word_likelihood.mistake("you counted the documents that hold the word. Count each time it occurs.")
def _(word: str, label: str, documents: Documents, labels: list[str], k: float) -> float:
    _, total, V = _count_word_and_class(word, label, documents, labels)
    return (sum(word in d for d, c in zip(documents, labels) if c == label) + k) / (total + k * V)


POSITIVE = {"fun": 0.4, "warm": 0.3, "plot": 0.2, "dull": 0.1}


@check.exercise(
    cases=[(["fun", "but", "dull"], 0.6, POSITIVE), (["dull"] * 400, 0.6, POSITIVE)],
    hints=[
        "Start from math.log(prior), and add math.log(P[word]) for each token.",
        "Skip a token that is not in P.",
    ],
)
def class_score(document: list[str], prior: float, P: dict[str, float]) -> float:
    return math.log(prior) + sum(math.log(P[word]) for word in document if word in P)


@class_score.random_cases
def _(rng: Random, size: int) -> Case:
    P = dict(zip(WORDS, rng.sample([0.2, 0.3, 0.5], 3)))
    return rng.choices(WORDS, k=size - 1), rng.choice([0.1, 0.5, 0.75]), P


@class_score.mistake("you left out the prior.")
def _(document: list[str], prior: float, P: dict[str, float]) -> float:
    return class_score.solution(document, 1, P)


@class_score.mistake("you added the prior itself. Add its logarithm.")
def _(document: list[str], prior: float, P: dict[str, float]) -> float:
    return prior + class_score.solution(document, 1, P)


@class_score.mistake("you counted each word once. A word that comes twice is scored twice.")
def _(document: list[str], prior: float, P: dict[str, float]) -> float:
    return class_score.solution(sorted(set(document)), prior, P)


@class_score.mistake("you looked up an unknown word. Leave out any that is not in P.")
def _(document: list[str], prior: float, P: dict[str, float]) -> float:
    return math.log(prior) + sum(math.log(P[word]) for word in document)


@class_score.mistake("you multiplied first, and the product underflowed. Add the logarithms.")
def _(document: list[str], prior: float, P: dict[str, float]) -> float:
    return math.log(prior * math.prod(P.get(word, 1) for word in document))


@class_score.mistake("that is in bits. This lesson uses natural logarithms: math.log.")
def _(document: list[str], prior: float, P: dict[str, float]) -> float:
    return class_score.solution(document, prior, P) / math.log(2)


@check.exercise(
    cases=[(["a", "a", "b"], ["a", "b", "b"], "a"), (["a", "b"], ["b", "b"], "a")],
    hints=[
        "tp counts the places where gold and predicted are both the label. If it is 0, return 0.",
        "Precision is tp / predicted.count(label), and recall is tp / gold.count(label).",
    ],
)
def f1_score(gold: list[str], predicted: list[str], label: str) -> float:
    tp = sum(g == p == label for g, p in zip(gold, predicted))
    if tp == 0:
        return 0.0
    precision, recall = tp / predicted.count(label), tp / gold.count(label)
    return 2 * precision * recall / (precision + recall)


@f1_score.random_cases
def _(rng: Random, size: int) -> Case:
    gold = rng.choices("abc", k=size + 1)
    return gold, [rng.choice([g, *"abc"]) for g in gold], rng.choice(gold)


def _compute_precision_recall(
    gold: list[str], predicted: list[str], label: str
) -> tuple[float, float]:
    tp = sum(g == p == label for g, p in zip(gold, predicted))
    return tp / (predicted.count(label) or 1), tp / gold.count(label)


@f1_score.mistake("that is the ordinary mean of precision and recall. F1 is the harmonic mean.")
def _(gold: list[str], predicted: list[str], label: str) -> float:
    return sum(_compute_precision_recall(gold, predicted, label)) / 2


@f1_score.mistake("you left out the factor of 2.")
def _(gold: list[str], predicted: list[str], label: str) -> float:
    return f1_score.solution(gold, predicted, label) / 2


@f1_score.mistake("you divided by 0. With no true positives, return 0.")
def _(gold: list[str], predicted: list[str], label: str) -> float:
    precision, recall = _compute_precision_recall(gold, predicted, label)
    return 2 * precision * recall / (precision + recall)


@f1_score.mistake("that is the accuracy. F1 looks at one class, and ignores true negatives.")
def _(gold: list[str], predicted: list[str], label: str) -> float:
    return sum(g == p for g, p in zip(gold, predicted)) / len(gold)


def _compute_error(theta: Vector, b: float, x: Vector, y: int) -> float:
    return 1 / (1 + math.exp(-b - sum(t * f for t, f in zip(theta, x)))) - y


@check.exercise(
    cases=[([0.5, -1.0], 0.0, [3, 1], 1, 0.1), ([0.0], 0.0, [2], 0, 1.0)],
    hints=[
        "Find z and then the error, sigmoid(z) - y, once, before you change anything.",
        "Each weight loses rate * error * its own feature. The bias loses rate * error.",
    ],
)
def gradient_step(theta: Vector, b: float, x: Vector, y: int, rate: float) -> tuple[Vector, float]:
    z = sum(weight * feature for weight, feature in zip(theta, x)) + b
    error = 1 / (1 + math.exp(-z)) - y
    return [weight - rate * error * feature for weight, feature in zip(theta, x)], b - rate * error


@gradient_step.random_cases
def _(rng: Random, size: int) -> Case:
    b, *theta = rng.choices([-1.0, -0.5, 0.0, 0.5, 1.0], k=size + 1)
    return theta, b, rng.choices(range(4), k=size), rng.randint(0, 1), rng.choice([0.1, 0.5])


@gradient_step.mistake("you stepped uphill. Subtract the gradient, which is (sigmoid(z) - y) * x.")
def _(theta: Vector, b: float, x: Vector, y: int, rate: float) -> tuple[Vector, float]:
    return gradient_step.solution(theta, b, x, y, -rate)


@gradient_step.mistake("the bias did not move. It is a weight whose feature is always 1.")
def _(theta: Vector, b: float, x: Vector, y: int, rate: float) -> tuple[Vector, float]:
    return gradient_step.solution(theta, b, x, y, rate)[0], b


@gradient_step.mistake("you left the bias out of z.")
def _(theta: Vector, b: float, x: Vector, y: int, rate: float) -> tuple[Vector, float]:
    new_theta, change = gradient_step.solution(theta, 0, x, y, rate)
    return new_theta, b + change


@gradient_step.mistake("every weight moved alike. Multiply each one's step by its feature.")
def _(theta: Vector, b: float, x: Vector, y: int, rate: float) -> tuple[Vector, float]:
    step = rate * _compute_error(theta, b, x, y)
    return [weight - step for weight in theta], b - step


@gradient_step.mistake("you found the error again after moving a weight. Find it once.")
def _(theta: Vector, b: float, x: Vector, y: int, rate: float) -> tuple[Vector, float]:
    new_theta = list(theta)
    for j, feature in enumerate(x):
        new_theta[j] -= rate * _compute_error(new_theta, b, x, y) * feature
    return new_theta, b - rate * _compute_error(new_theta, b, x, y)


@check.exercise(
    cases=[([2.0, 1.0, 0.0],), ([1000.0, 999.0],), ([-1000.0, -1001.0],), ([800.0, 0.0, 799.0],)],
    hints=[
        "Raise e to each score with math.exp, and divide each result by their sum.",
        "Subtract max(scores) from every score first. The answer is the same, and cannot overflow.",
    ],
)
def softmax(scores: Vector) -> Vector:
    powers = [math.exp(z - max(scores)) for z in scores]
    return [power / sum(powers) for power in powers]


@softmax.random_cases
def _(rng: Random, size: int) -> Case:
    return ([rng.randint(-6, 6) / 2 for _ in range(size + 1)],)


@softmax.mistake("math.exp cannot take such large scores. Subtract the largest score first.")
def _(scores: Vector) -> Vector:
    return [math.exp(z) / sum(map(math.exp, scores)) for z in scores]


@softmax.mistake("np.exp gave infinity, or 0. Subtract the largest score first.")
def _(scores: Vector) -> Vector:
    return list(np.exp(scores) / np.exp(scores).sum())


@softmax.mistake("you divided the scores themselves by their sum. Raise e to each one first.")
def _(scores: Vector) -> Vector:
    return [z / sum(scores) for z in scores]


@softmax.mistake("your numbers do not sum to 1. Divide each by their sum.")
def _(scores: Vector) -> Vector:
    return [math.exp(z - max(scores)) for z in scores]
