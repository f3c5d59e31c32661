"""The checks for the lab that builds naive Bayes and logistic regression."""

import math
from collections import Counter
from functools import cache
from itertools import chain
from random import Random
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

import lmcore as lm
from lmcore import classify
from lmcore.corpora import Labelled, read_labelled
from lmcore.exercises.engine.call_recording import record_calls
from lmcore.exercises.engine.execution_monitor import Function
from lmcore.exercises.engine.task import Case
from lmcore.exercises.labs import Lab, NotYet, Seed, agree, difference, lend

check = Lab("sentence-polarity", "sample-reviews")

Documents = list[list[str]]
Encoded = list[list[int]]
TINY = [text.split() for text in ["fun warm fun", "warm plot", "fun", "dull plot", "dull fun"]]
LABELS = ["positive"] * 3 + ["negative"] * 2
WORDS = ["fun", "warm", "funny", "plot", "The", "long", "dull"]
EPOCHS = 20


@cache
def load_reviews() -> Labelled:
    return read_labelled(check.corpus)


def sample_corpus(rng: Random, size: int = 150) -> tuple[Documents, list[str]]:
    chosen = rng.sample(range(len(load_reviews().labels)), min(size, len(load_reviews().labels)))
    return [load_reviews().documents[i] for i in chosen], [load_reviews().labels[i] for i in chosen]


def sample_documents(rng: Random, size: int, max_classes: int = 3) -> tuple[Documents, list[str]]:
    """Two or more documents of each class, and each class leans to its own words."""
    names = rng.sample(["spam", "work", "home"], rng.randint(2, max_classes))
    labels = [*names, *names, *rng.choices(names, k=size)]
    rng.shuffle(labels)
    pools = {name: WORDS[2 * i : 2 * i + 3] * 2 + WORDS for i, name in enumerate(names)}
    return [rng.choices(pools[label], k=rng.randint(1, 4)) for label in labels], labels


def collect_predictions(
    predict: Function, model: classify.Classifier, texts: Documents, min_margin: float
) -> Any:
    """The labels of new documents, leaving out any where the model's best class leads by less."""
    new = [[], *([*d[::2], "unheard"] for d in texts[:20]), *(d * 400 for d in texts[:2])]
    new += [first + second for first, second in zip(texts[:20], texts[1:])]
    margins = np.diff(np.sort(model.probabilities(new))[:, -2:])[:, 0]
    return {tuple(d): predict(list(d)) for d, margin in zip(new, margins) if margin > min_margin}


def wrap_classifier(model: classify.Classifier) -> Function:
    return lend(lambda document: model.predict([document])[0])


@check.step(
    points=3,
    cases=[([["a"], ["b"]], ["x", "y"], 1), (TINY, LABELS, 1), (TINY, LABELS, 0.5)],
    hints=[
        "Make one Counter of tokens for each class, and one set of the words of all the documents.",
        "Find each class's total once, before you go through the words.",
    ],
    place=lambda part, c, *word: (
        f"the log likelihood of {word[0]!r} in the class {c!r}"
        if word
        else f"the {['log prior', 'log likelihoods'][part]} of the class {c!r}"
    ),
)
def count_classes(
    documents: Documents, labels: list[str], k: float, min_count: int = 1
) -> tuple[dict, dict]:
    counts = Counter(chain.from_iterable(documents))
    documents = [[word for word in document if counts[word] >= min_count] for document in documents]
    model = lm.NaiveBayes(k).fit(documents, labels)
    columns = (dict(zip(model.vocabulary, column)) for column in model.weights.T.tolist())
    return dict(zip(model.classes, model.bias.tolist())), dict(zip(model.classes, columns))


count_classes.random_cases(
    lambda rng, size: (*sample_documents(rng, size), rng.choice([1, 0.5, 2]))
)
count_classes.corpus_case(lambda rng: (*sample_corpus(rng), 1))
count_classes.mistake("every class needs every word of the shared vocabulary, seen or not.")(
    lambda actual, expected, *_: any(set(actual[1][c]) < set(expected[1][c]) for c in expected[1])
)
count_classes.mistake("these are probabilities. Return their natural logarithms.")(
    lambda actual, *_: agree(sum(actual[0].values()), 1.0)
)
count_classes.mistake("the prior is a class's share of the documents.")(
    lambda actual, expected, *_: agree(actual[1], expected[1]) and not agree(actual[0], expected[0])
)
count_classes.mistake("a class's likelihoods do not sum to 1. Divide by its tokens plus k * V.")(
    lambda actual, expected, *_: (
        agree(actual[0], expected[0])
        and not all(agree(sum(map(math.exp, row.values())), 1.0) for row in actual[1].values())
    )
)

frequent_words = count_classes.revise(
    2,
    cases=[
        (TINY, LABELS, 1, 3),
        (TINY, LABELS, 1, 2),
        ([["a", "a", "b"], ["c"]], ["x", "y"], 1, 2),
    ],
    hints=["Choose the vocabulary first. Then count only its words, in each class's total too."],
)


@frequent_words.random_cases
def _(rng: Random, size: int) -> Case:
    documents, labels = sample_documents(rng, size)
    counts = list(Counter(chain.from_iterable(documents)).values())
    return documents, labels, rng.choice([1, 0.5]), rng.choice(counts)


frequent_words.mistake("keep a word if it occurs min_count times or more in all classes together.")(
    lambda actual, expected, *_: any(set(actual[1][c]) != set(expected[1][c]) for c in expected[1])
)
frequent_words.mistake("the tokens of a dropped word count towards neither N_c nor V.")(
    lambda actual, expected, *_: agree(actual[0], expected[0])
)


@check.step(
    points=2,
    cases=[(TINY, LABELS, 1)],
    hints=[
        "Call count_classes once, outside predict.",
        "max(log_prior, key=score) gives the class whose score is highest.",
    ],
    place="the document {}",
)
def naive_bayes(documents: Documents, labels: list[str], k: float) -> Function:
    return wrap_classifier(lm.NaiveBayes(k).fit(documents, labels))


@naive_bayes.observe
def _(function: Function, documents: Documents, labels: list[str], k: float) -> Any:
    predict = function(documents, labels, k)
    return predict and collect_predictions(
        predict, lm.NaiveBayes(k).fit(documents, labels), documents, 1e-3
    )


def matches_modified_model(
    actual: Any, *case: Any, prior: bool = True, repeats: bool = True
) -> bool:
    """Return whether these could be the predictions of a model without priors or repeated words."""
    documents, labels, k = case
    model = lm.NaiveBayes(k).fit(documents, labels)
    scores = model.scores([list(document if repeats else set(document)) for document in actual])
    scores -= 0 if prior else model.bias
    chosen = scores[range(len(actual)), [model.classes.index(label) for label in actual.values()]]
    return np.allclose(chosen, scores.max(axis=1))


naive_bayes.random_cases(lambda rng, size: (*sample_documents(rng, size), rng.choice([1, 0.5])))
naive_bayes.corpus_case(lambda rng: (*sample_corpus(rng), 1))
naive_bayes.mistake("leave out a word that is not in the vocabulary.")(
    lambda actual, *_: isinstance(actual, KeyError) and actual.args == ("unheard",)
)
naive_bayes.mistake("each class's score starts from its log prior.")(
    lambda actual, _, *case: matches_modified_model(actual, *case, prior=False)
)
naive_bayes.mistake("a word that comes twice is scored twice.")(
    lambda actual, _, *case: matches_modified_model(actual, *case, repeats=False)
)


@check.step(
    points=2,
    cases=[(["a", "a", "b"], ["a", "b", "b"]), (["a", "b"], ["b", "b"]), (["a", "a"], ["a", "c"])],
    hints=["Counter(zip(gold, predicted)) is the confusion matrix."],
    place=lambda label, i: f"the {['precision', 'recall', 'F1'][i]} of {label!r}",
)
def class_scores(gold: list[str], predicted: list[str]) -> dict[str, tuple[float, float, float]]:
    neighbours = classify.Evaluation(gold, predicted)
    return {
        c: (neighbours.precision[c], neighbours.recall[c], neighbours.f1[c])
        for c in neighbours.classes
    }


@class_scores.random_cases
def _(rng: Random, size: int) -> Case:
    gold = rng.choices("abc", k=2 * size)
    return gold, [rng.choice([label, *"abc"]) for label in gold]


class_scores.mistake("precision and recall are the wrong way round.")(
    lambda actual, _, gold, predicted: agree(actual, class_scores(predicted, gold))
)
class_scores.mistake("a class with no true positives scores 0, with no division.")(
    lambda actual, *_: isinstance(actual, ZeroDivisionError)
)
class_scores.mistake("score every label that is in either list.")(
    lambda actual, expected, *_: set(actual) < set(expected)
)


@lend
def nearest_neighbour(documents: Documents, labels: list[str]) -> Function:
    """A learner that remembers, so that a test document among its training ones will show."""
    known = [(Counter(document), label) for document, label in zip(documents, labels)]

    def predict(document: list[str]) -> str:
        bag = Counter(document)
        return min((((bag - old) + (old - bag)).total(), label) for old, label in known)[1]

    return lend(predict)


vars(nearest_neighbour)["description"] = "learn predicts the label of the most similar document."


class Learner:
    """A function that trains a classifier, in the form that lmcore cross-validates."""

    def __init__(self, learn: Function) -> None:
        self.learn = learn

    def fit(self, documents: Documents, labels: list[str]) -> Self:
        self.predict = self.learn(documents, labels)
        return self

    def evaluate(self, documents: Documents, labels: list[str]) -> classify.Evaluation:
        return classify.Evaluation(labels, map(self.predict, documents))


@check.step(
    points=3,
    cases=[
        (nearest_neighbour, TINY, LABELS, 2),
        (nearest_neighbour, TINY, LABELS, 5),
        *((nearest_neighbour, *sample_documents(Random(n), n), 5) for n in (20, 40, 80)),
    ],
    hints=[
        "sorted(range(len(labels)), key=...) puts the positions in order of label, and keeps the "
        "order within each label.",
        "Of a list, items[f::folds] is fold f. Everything else is that fold's training text.",
    ],
    place="fold {}",
    each_size=2,
)
def cross_validate(learn: Function, documents: Documents, labels: list[str], folds: int) -> Any:
    return classify.cross_validate(Learner(learn), documents, labels, folds)


cross_validate.random_cases(
    lambda rng, size: (nearest_neighbour, *sample_documents(rng, size + 2), rng.randint(2, 4))
)
cross_validate.mistake("return each fold's accuracy, and not their mean.")(
    lambda actual, expected, *_: agree(actual, sum(expected) / len(expected))
)
cross_validate.mistake("the held-out fold is in the training text too.")(
    lambda actual, _, learn, documents, labels, folds: agree(
        actual, cross_validate(lambda *_: learn(documents, labels), documents, labels, folds)
    )
)


cross_validate.mistake("documents with one label changed order. np.argsort needs kind='stable'.")(
    lambda actual, expected, _, documents, *__: len(documents) > 16 and len(actual) == len(expected)
)


@cross_validate.mistake("sort the documents by label before you deal them into folds.")
def _(actual: Any, _: Any, learn: Function, documents: Documents, labels: list, folds: int) -> bool:
    def learn_from_indices(some: Documents, indices: list[int]) -> Function:
        predict = learn([documents[i] for i in indices], [labels[i] for i in indices])
        return lambda d: int(d[0]) if predict(documents[int(d[0])]) == labels[int(d[0])] else -1

    indices = list(range(len(labels)))  # as labels, these leave the order as it is
    return agree(
        actual, cross_validate(learn_from_indices, [[str(i)] for i in indices], indices, folds)
    )


@check.step(
    points=1,
    cases=[([["b", "a"]],), (TINY,)],
    hints=["Sort the set of the words, and go through it with enumerate."],
    place="the word {}",
)
def number_words(documents: Documents) -> dict[str, int]:
    words = sorted(lm.Vocabulary(chain.from_iterable(documents)).counts)
    return {word: i - 1 for word, i in lm.Vocabulary(words).ids.items() if i}


number_words.random_cases(lambda rng, size: (sample_documents(rng, size)[0],))
number_words.corpus_case(lambda rng: (sample_corpus(rng)[0],))
number_words.mistake("the numbers start from 0, as the positions of an array do.")(
    lambda actual, expected, *_: actual == {word: i + 1 for word, i in expected.items()}
)
number_words.mistake("number the words in sorted order.")(
    lambda actual, expected, *_: (
        set(actual) == set(expected) and set(actual.values()) == set(expected.values())
    )
)


@check.step(
    points=1,
    cases=[(["b", "a"], {"a": 0, "b": 1}), (["b", "z", "b"], {"a": 0, "b": 1})],
    hints=["One list comprehension, with a condition, will do."],
    place="position {}",
)
def encode(document: list[str], vocabulary: dict[str, int]) -> list[int]:
    known = lm.Vocabulary([word for word in document if word in vocabulary])
    return [vocabulary[known.tokens[i]] for i in known.encode(document) if i]


encode.random_cases(
    lambda rng, size: (rng.choices(WORDS, k=size + 1), number_words([rng.sample(WORDS, 4)]))
)
encode.mistake("leave out a word that is not in the vocabulary.")(
    lambda actual, expected, document, _: (
        isinstance(actual, KeyError) or len(actual) > len(expected)
    )
)
encode.mistake("the word numbered 0 was lost. Test with `in`, because 0 counts as false.")(
    lambda actual, expected, *_: actual == [i for i in expected if i]
)


def compute_loss_and_gradients(
    theta: np.ndarray, b: float, batch: Encoded, y: list[int], l2: float
) -> list[Any]:
    """The loss and its gradients. lmcore adds up the documents, and the lab takes their mean."""
    columns, ends = np.fromiter(chain.from_iterable(batch), int), np.cumsum([0, *map(len, batch)])
    X = csr_array((np.ones(len(columns)), columns, ends), (len(batch), len(theta)))
    with np.errstate(over="ignore"):
        sums = classify.logistic_loss(np.asarray(theta), b, X, np.array(y), l2 * len(batch))
    return [part / len(batch) for part in sums]


def sample_batch(rng: Random, size: int) -> Case:
    theta = np.array([rng.randint(-15, 15) / 10 for _ in range(size + 1)])
    batch = [rng.choices(range(size + 1), k=rng.randint(0, 4)) for _ in range(size + 1)]
    y = [rng.randint(0, 1) for _ in batch]
    return theta, rng.randint(-9, 9) / 10 + 0.05, batch, y, rng.choice([0, 0.1, 0.5])


def sample_corpus_batch(rng: Random) -> Case:
    documents, labels = sample_corpus(rng, 50)
    vocabulary = number_words(documents)
    theta = np.array([rng.gauss(0, 0.5) for _ in vocabulary])
    y = [int(label == "positive") for label in labels]
    return theta, 0.1, [encode(document, vocabulary) for document in documents], y, 0.01


THETA = np.array([0.5, -1.0])
BATCHES = [
    (THETA, 0.0, [[0]], [1], 0),
    (THETA, 0.0, [[0, 0, 0, 1]], [1], 0),
    (THETA, 0.5, [[0], [1], []], [1, 0, 0], 0),
    (THETA, 0.5, [[0], [1]], [1, 1], 0.1),
    (np.array([800.0, -800.0]), 0.0, [[0], [1]], [0, 1], 0),
]


def has_overflowed(actual: Any, expected: Any, theta: np.ndarray, *_: Any) -> bool:
    return np.abs(theta).max() > 700 and not isinstance(actual, NameError | TypeError)


@check.step(
    points=3,
    cases=BATCHES,
    hints=[
        "theta[document] is an array of the document's weights, one for each token.",
        "-ln sigmoid(z) is ln(1 + e^-z), and -ln(1 - sigmoid(z)) is ln(1 + e^z). "
        "np.logaddexp(0, z) finds ln(1 + e^z) safely.",
    ],
)
def loss(theta: np.ndarray, b: float, batch: Encoded, y: list[int], l2: float) -> float:
    return float(compute_loss_and_gradients(theta, b, batch, y, l2)[0])


loss.random_cases(sample_batch)
loss.corpus_case(sample_corpus_batch)
loss.mistake("a large z overflows, or rounds a probability to 0. Try np.logaddexp.")(has_overflowed)
loss.mistake("take the mean over the batch, and not the sum.")(
    lambda actual, expected, *case: agree(
        actual, expected + (len(case[2]) - 1) * loss(*case[:4], 0)
    )
)
loss.mistake("the penalty is l2 / 2 times the sum of the squared weights, without the bias.")(
    lambda actual, expected, *case: case[4] > 0 and actual >= loss(*case[:4], 0) - 1e-5
)


@check.step(
    points=3,
    cases=BATCHES,
    hints=[
        "Start from l2 * theta. Each token then adds its document's error, over the batch's size, "
        "to its own word's entry.",
        "If z is far below 0, math.exp(-z) overflows. There, the sigmoid is e^z / (1 + e^z).",
    ],
    place=lambda part, *j: f"the derivative for {f'theta[{j[0]}]' if j else ['theta', 'b'][part]}",
)
def gradient(theta: np.ndarray, b: float, batch: Encoded, y: list[int], l2: float) -> Any:
    return tuple(compute_loss_and_gradients(theta, b, batch, y, l2)[1:])


gradient.random_cases(sample_batch)
gradient.corpus_case(sample_corpus_batch)
gradient.mistake("e^-z overflows when z is far below 0. Write the sigmoid so that it cannot.")(
    has_overflowed
)
gradient.mistake("the sign is wrong. The error is sigmoid(z) - y.")(
    lambda actual, expected, *_: agree(actual[1], -expected[1])
)
gradient.mistake("the penalty adds l2 * theta, once, to the weights' gradient.")(
    lambda actual, expected, *case: case[4] > 0 and agree(actual[1], expected[1])
)
gradient.mistake("a repeated word counts each time, but `array[indices] += x` adds only once.")(
    lambda actual, expected, theta, b, batch, *_: (
        agree(actual[1], expected[1])
        and all(
            any(document.count(j) > 1 for document in batch)
            for j in np.flatnonzero(~np.isclose(actual[0], expected[0]))
        )
    )
)


@check.step(
    points=1,
    cases=[(4, 2, 1, Seed(0)), (5, 2, 2, Seed(0)), (12, 5, 3, Seed(0))],
    hints=["For each epoch, shuffle a list of range(n) with rng.shuffle, and cut it into slices."],
)
def make_batches(n: int, size: int, epochs: int, rng: Random) -> list[list[int]]:
    orders = np.random.default_rng(rng.getrandbits(32)).permuted([range(n)] * epochs, axis=1)
    return [part.tolist() for order in orders for part in np.split(order, range(size, n, size))]


make_batches.random_cases(
    lambda rng, size: (rng.randint(12, 30), size + 1, rng.randint(1, 3), Seed(size))
)


def split_epochs(batches: list[list[int]], n: int) -> list[list[int]]:
    flat = [int(i) for batch in batches for i in batch]
    return [flat[start : start + n] for start in range(0, len(flat), n)]


@make_batches.compare
def _(actual: Any, expected: Any, n: int, *_: int) -> str:
    if (sizes := [*map(len, actual)]) != (expected_sizes := [*map(len, expected)]):
        return f"Your batches have the sizes {sizes}, and they should have {expected_sizes}."
    orders = split_epochs(actual, n)
    if incorrect := [order for order in orders if sorted(order) != list(range(n))]:
        return (
            f"An epoch should hold each of 0 to {n - 1} once, and one of yours is {incorrect[0]}."
        )
    # Twelve items fall in a given order less than once in 10**8 shuffles.
    if n >= 12 and len({*map(tuple, orders), tuple(range(n))}) <= len(orders):
        return f"Each epoch needs a new random order, and yours are {orders}."
    return ""


make_batches.mistake("the last batch of an epoch is kept, even if it is short.")(
    lambda actual, expected, n, size, *_: (
        len(actual) == sum(len(batch) == size for batch in expected)
    )
)
make_batches.mistake("shuffle again for each epoch.")(
    lambda actual, expected, n, *_: (
        len(actual) == len(expected) and len({*map(tuple, split_epochs(actual, n))}) == 1
    )
)


def run_gradient_descent(encoded: Encoded, y: list[int], V: int, l2: float, steps: Any) -> Any:
    """Follow lmcore's gradients, given a batch and a rate for each step."""
    both = np.zeros(V + 1)
    for batch, rate in steps:
        chosen = [encoded[i] for i in batch], [y[i] for i in batch]
        both -= rate * np.append(*gradient(both[:-1], both[-1], *chosen, l2))
    return both[:-1], float(both[-1])


@check.step(
    points=2,
    cases=[
        ([[0], [1]], [1, 0], 2, 0, 1.0, [[0]]),
        ([[0], [1]], [1, 0], 2, 0, 1.0, [[0], [1]]),
        ([[0, 0], [1], [0, 1]], [1, 0, 1], 2, 0.1, 0.5, [[2, 0], [1], [0, 1]]),
    ],
    hints=["Go through enumerate(batches). Pick out each batch's documents and their labels."],
    place=lambda part, *j: f"theta[{j[0]}]" if j else ["theta", "b"][part],
    each_size=2,
)
def sgd(encoded: Encoded, y: list[int], V: int, l2: float, rate: float, batches: Encoded) -> Any:
    return run_gradient_descent(
        encoded, y, V, l2, zip(batches, np.linspace(rate, 0, len(batches) + 1))
    )


@sgd.random_cases
def _(rng: Random, size: int) -> Case:
    theta, _, encoded, y, l2 = sample_batch(rng, size)
    return encoded, y, len(theta), l2, rng.choice([0.3, 1.0]), make_batches(len(y), 2, 2, rng)


sgd.mistake("the learning rate should fall at each step.")(
    lambda actual, _, encoded, y, V, l2, rate, batches: agree(
        actual, run_gradient_descent(encoded, y, V, l2, [(batch, rate) for batch in batches])
    )
)


@sgd.mistake("you overwrote rate, so it fell too fast. Work out each step's from the first.")
def _(actual: Any, _: Any, encoded: Encoded, y: list[int], V: int, l2: float, *rest: Any) -> bool:
    rate, batches = rest
    rates = rate * np.cumprod(1 - np.arange(len(batches)) / len(batches))
    return agree(actual, run_gradient_descent(encoded, y, V, l2, zip(batches, rates)))


sgd.mistake("you stepped uphill. Subtract the gradient.")(
    lambda actual, _, *case: agree(actual, sgd(*case[:4], -case[4], case[5]))
)
sgd.mistake("the bias never moved.")(lambda actual, expected, *_: actual[1] == 0 != expected[1])


@check.step(
    points=2,
    cases=[
        (TINY, LABELS, 0.05, 60),
        # The penalty decides whether the rare class is predicted.
        ([["a"]] * 7 + [["b"]], ["x"] * 7 + ["y"], 0.5, 50),
        ([["a"]] * 15 + [["b"]], ["y"] * 15 + ["x"], 0.001, 100),
        # One step on a symmetric text leaves b at exactly 0. Many labels expose a set's order.
        *(([["a"], ["b"]], [f"class {n}", f"class {9 - n}"], 1, 1) for n in range(10)),
        *(([["a"], ["b"]], [label, label.upper()], 1, 1) for label in "uvwxyz"),
    ],
    hints=[
        "sorted(set(labels)) gives the two classes. y is 1 for the second.",
        "The probability is above 0.5 exactly when z is above 0, so predict needs no sigmoid.",
    ],
    place="the document {}",
    each_size=1,
    max_failures=2,
)
def logistic_regression(documents: Documents, labels: list[str], l2: float, epochs: int) -> Any:
    return wrap_classifier(lm.LogisticRegression(l2 * len(labels)).fit(documents, labels))


@logistic_regression.observe
def _(function: Function, documents: Documents, labels: list[str], l2: float, epochs: int) -> Any:
    def get_batch_settings(n: int, size: int, epochs: int, rng: Random) -> dict[str, Any]:
        rng_source = "Random(0)" if rng.getstate() == Random(0).getstate() else "another generator"
        return {"size": size, "epochs": epochs, "rng": rng_source}

    def get_sgd_settings(encoded: Any, y: Any, V: int, l2: float, rate: float, batches: Any) -> Any:
        return {"l2": l2, "rate": rate}

    with (
        record_calls(function, "make_batches", get_batch_settings) as batch_settings,
        record_calls(function, "sgd", get_sgd_settings) as sgd_settings,
    ):
        predict = function(documents, labels, l2, epochs)
    model = lm.LogisticRegression(l2 * len(labels)).fit(documents, labels)
    # SGD ends only near the optimum, so predictions with a small margin are not compared.
    return predict and (
        {
            d: c
            for d, c in collect_predictions(predict, model, documents, 0.3).items()
            if len(d) < 99
        },
        {
            key: value
            for settings in batch_settings + sgd_settings
            for key, value in settings.items()
        },
        predict([]),
    )


@logistic_regression.compare
def _(
    actual: Any, expected: Any, documents: Documents, labels: list[str], l2: float, epochs: int
) -> str:
    specified = {"size": 8, "epochs": epochs, "rng": "Random(0)", "l2": l2, "rate": 1}
    for name, value in actual[1].items():
        if not agree(value, specified[name]):
            return f"Yours trains with {name} = {value}, which should be {specified[name]}."
    if epochs == 1 and actual[2] != min(labels):
        return f"The document [] has z = 0, so its label is {min(labels)!r}, not {actual[2]!r}."
    return difference(actual[0], expected[0], "the document {}")


logistic_regression.random_cases(
    lambda rng, size: (*sample_documents(rng, size, max_classes=2), 0.05, 60)
)
logistic_regression.mistake("predict returns one of the labels, and not a number.")(
    lambda actual, *_: not any(isinstance(label, str) for label in actual[0].values())
)
logistic_regression.mistake("pass l2 on to sgd.")(
    lambda actual, _, __, ___, l2, epochs: not agree(actual[1]["l2"], l2)
)
logistic_regression.mistake("every label is the wrong way round. z > 0 means the class of y = 1.")(
    lambda actual, expected, *_: {actual[0][d] == c for d, c in expected[0].items()} == {False}
)


@check.done_when(
    points=3,
    seconds=60,
    hints=["If it is slow, look for a loop over the whole vocabulary for each document."],
)
def _(work: Any, rng: Random | None) -> str:
    theta, b, *rest = sample_batch(rng or Random(0), 6)
    # Central differences with a wide step, since a float32 loss cannot resolve a narrow one.
    point, offsets = np.append(theta, b), 0.01 * np.eye(len(theta) + 1)
    above, below = (
        [work.loss(x[:-1], x[-1], *rest) for x in point + o] for o in (offsets, -offsets)
    )
    slopes = np.subtract(above, below) / 0.02
    if not np.allclose(np.append(*work.gradient(theta, b, *rest)), slopes, atol=1e-3):
        raise NotYet("Your gradient is not the slope of your loss.")

    train, _, test = ((part.documents, part.labels) for part in load_reviews().split())
    if rng and len(load_reviews().labels) > 6000:
        documents, labels = sample_corpus(rng, 6000)
        train, test = (documents[:1500], labels[:1500]), (documents[1500:], labels[1500:])
    folds = work.cross_validate(lend(lambda *text: work.naive_bayes(*text, 1)), *train, 3)
    bayes = np.mean(folds), np.mean(classify.cross_validate(lm.NaiveBayes(), *train, 3))
    predict = work.logistic_regression(*train, 1 / len(train[1]), EPOCHS)
    logistic = (
        classify.Evaluation(test[1], map(predict, test[0])).accuracy,
        lm.LogisticRegression().fit(*train).evaluate(*test).accuracy,
    )
    scores = (
        "On {}, your naive Bayes scores {:.1%} in cross-validation, and lmcore's {:.1%}. Your "
        "logistic regression scores {:.1%} on the test text, and lmcore's {:.1%}."
    ).format(check.corpus.title, *bayes, *logistic)
    # In a small test text, one document is worth more than a point.
    tolerance = max(0.01, 1.001 / len(test[1]))
    if any(actual < expected - tolerance for actual, expected in (bayes, logistic)):
        raise NotYet(scores)
    return f"Your gradient passes the gradient check. {scores}"


check.by_hand(
    "experiment",
    4,
    "1 for a question and a prediction stated before the result. 1 for changing one thing, scored "
    "by cross-validation or on the development text, and not on the test text. 1 for a plot with "
    "labelled axes. 1 for a conclusion that the plot supports, and that allows for chance.",
)
check.by_hand(
    "answer-1",
    2,
    "1: naive Bayes keeps its counts' ratios, apart from smoothing, but each word now votes twice, "
    "so the log odds from the words double: the verdicts hardly change, and the posteriors move "
    "towards 0 and 1. 1: logistic regression is fitted to the labels, so it splits each weight "
    "between the two copies and its probabilities stay about the same (the penalty is in effect "
    "halved).",
)
check.by_hand(
    "answer-2",
    2,
    "1: with the classes one after the other, each batch holds one class, so the weights and above "
    "all the bias chase the class seen last, and the model mostly predicts it. 1: a batch's "
    "gradient is a fair estimate of the whole gradient only if the batch is a random sample; naive "
    "Bayes only adds up counts, and a sum does not depend on order.",
)
check.by_hand(
    "answer-3",
    2,
    "1 for two real mistakes of their own model's, with the words that decided each. 1 for a cause "
    "that fits each (negation, contrast, sarcasm, unknown words, a doubtful label) and a feature "
    "that would help, or a reason why no count of words could.",
)
