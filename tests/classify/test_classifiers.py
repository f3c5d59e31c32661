"""Both classifiers against a published example, finite differences and scikit-learn."""

from random import Random

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import lmcore as lm
from lmcore import classify
from lmcore.classify.logistic import softmax_loss
from lmcore.corpora import available, read_labelled

each_model_class = pytest.mark.parametrize("model_class", [lm.NaiveBayes, lm.LogisticRegression])
# The example in Manning, Raghavan and Schütze, Introduction to Information Retrieval, table 13.1.
CHINA = [
    text.split()
    for text in [
        "chinese beijing chinese",
        "chinese chinese shanghai",
        "chinese macao",
        "tokyo japan chinese",
    ]
]
IN_CHINA = ["yes", "yes", "yes", "no"]


def sample_corpus(seed, classes):
    rng = Random(seed)
    labels = [*range(classes), *rng.choices(range(classes), k=40)]
    return [rng.choices("abcdefghij"[c : c + 7], k=rng.randrange(9)) for c in labels], labels


def vectorize_documents(train, test, binary=False):
    vectorizer = CountVectorizer(analyzer=list, binary=binary)
    return vectorizer.fit_transform(train), vectorizer.transform(test)


def test_naive_bayes_matches_published_example():
    model = lm.NaiveBayes().fit(CHINA, IN_CHINA)
    document = ["chinese", "chinese", "chinese", "tokyo", "japan", "unheard"]
    joint = [1 / 4 * (2 / 9) ** 5, 3 / 4 * (3 / 7) ** 3 * (1 / 14) ** 2]
    assert np.exp(model.scores([document])[0]) == pytest.approx(joint)
    assert model.predict([document]) == ["yes"]


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("classes", [2, 3, 4])
@pytest.mark.parametrize("strength", [0.1, 1, 5])
def test_probabilities_match_scikit_learn(strength, classes, binary):
    documents, labels = sample_corpus(classes, classes)
    new = [*sample_corpus(9, classes)[0], ["z", "a"]]
    X, X_new = vectorize_documents(documents, new, binary)

    for model, peer, tolerance in [
        (lm.NaiveBayes(strength, binary), MultinomialNB(alpha=strength), 1e-12),
        (
            lm.LogisticRegression(strength, binary),
            LogisticRegression(alpha=strength, tol=1e-10, max_iter=5000),
            1e-3,
        ),
    ]:
        expected = peer.fit(X, labels).predict_proba(X_new)
        actual = model.fit(documents, labels).probabilities(new)
        assert actual == pytest.approx(expected, abs=tolerance)


@pytest.mark.skipif(not available("sentence-polarity"), reason="needs the corpus")
def test_probabilities_match_scikit_learn_on_film_reviews():
    train, _, test = read_labelled("sentence-polarity").split()
    bayes = lm.NaiveBayes().fit(train.documents, train.labels)
    logistic = lm.LogisticRegression().fit(train.documents, train.labels)
    assert round(bayes.evaluate(test.documents, test.labels).accuracy, 3) == 0.772
    X, X_test = vectorize_documents(train.documents, test.documents)
    for model, peer, tolerance in [
        (bayes, MultinomialNB(), 1e-10),
        (logistic, LogisticRegression(tol=1e-8, max_iter=5000), 1e-3),
    ]:
        expected = peer.fit(X, train.labels).predict_proba(X_test)
        assert model.probabilities(test.documents) == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("loss", [classify.logistic_loss, softmax_loss])
def test_gradients_match_finite_differences(loss):
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(9, 4)), np.eye(3)[rng.integers(3, size=9)]
    Y = Y if loss is softmax_loss else Y[:, 0]
    parameters = rng.normal(size=(5, *Y.shape[1:]))

    def compute_loss(flat):
        perturbed = flat.reshape(parameters.shape)
        return loss(perturbed[:-1], perturbed[-1], X, Y, 0.7)[0]

    gradient = np.append(*loss(parameters[:-1], parameters[-1], X, Y, 0.7)[1:])
    assert gradient == pytest.approx(approx_fprime(parameters.ravel(), compute_loss), abs=1e-5)


def test_gradient_descent_converges_to_fitted_weights():
    documents, labels = sample_corpus(1, 2)
    model = lm.LogisticRegression().fit(documents, labels)
    X = np.array([[document.count(word) for word in model.vocabulary] for document in documents])
    *_, (theta, b, *_) = classify.gradient_descent(X, np.array(labels), 0.01, 1, 3000)
    assert [*theta, b] == pytest.approx([*model.weights[:, 1], model.bias[1]], abs=1e-3)


def test_evaluation_and_cross_validate_match_scikit_learn():
    rng = Random(0)
    gold, predicted = rng.choices("abc", k=50), rng.choices("abd", k=50)
    evaluation = classify.Evaluation(gold, predicted)
    expected = metrics.precision_recall_fscore_support(
        gold, predicted, average=None, zero_division=0
    )[:3]
    for actual, scores in zip([evaluation.precision, evaluation.recall, evaluation.f1], expected):
        assert list(actual.values()) == pytest.approx(scores)
    assert evaluation.confusion.tolist() == metrics.confusion_matrix(gold, predicted).tolist()
    assert evaluation.accuracy == metrics.accuracy_score(gold, predicted)
    assert evaluation.macro_f1 == pytest.approx(expected[2].mean())

    documents, labels = sample_corpus(0, 3)
    folds = PredefinedSplit(np.argsort(np.argsort(labels, kind="stable")) % 4)
    peer = make_pipeline(CountVectorizer(analyzer=list), MultinomialNB())
    model = lm.NaiveBayes()
    actual = classify.cross_validate(model, documents, labels, 4)
    assert actual == pytest.approx(cross_val_score(peer, documents, labels, cv=folds))
    assert not model.classes


@each_model_class
@pytest.mark.parametrize("binary", [False, True])
def test_explain_sums_to_prediction(model_class, binary):
    model = model_class(binary=binary).fit(CHINA, IN_CHINA)
    document = ["tokyo", "<b>", "tokyo", "macao"]
    table = model.explain(document)
    *parts, total, probabilities = (row[2:] for row in table.rows)
    assert np.sum([part for part in parts if None not in part], axis=0) == pytest.approx(total)
    assert probabilities == pytest.approx(model.probabilities([document])[0])
    assert "&lt;b&gt; (unknown)" in table._repr_html_()


@each_model_class
@pytest.mark.filterwarnings("error")
def test_predict_accepts_long_empty_and_unknown_documents(model_class):
    model = model_class().fit(iter([*CHINA, ["japan"] * 50_000]), np.array([*IN_CHINA, "no"]))
    documents = [["japan"] * 100_000, [], ["unheard"]]
    assert model.probabilities(documents).sum(axis=1) == pytest.approx(1)
    assert model.predict(iter(documents)) == ["no", "yes", "yes"]
    assert model.predict([]) == []
    assert model_class().fit([["a"], ["b"]], [7, 3]).predict([["a"], ["a", "b"]]) == [7, 3]


@each_model_class
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda model_class: model_class().fit(["good film", "bad film"], ["a", "b"]),
            "list of strings",
        ),
        (
            lambda model_class: model_class().fit(CHINA, IN_CHINA).predict(["tokyo"]),
            "list of strings",
        ),
        (lambda model_class: model_class().fit(CHINA, IN_CHINA).explain("tokyo"), "list of tokens"),
        (lambda model_class: model_class().fit(CHINA, "abab"), "list of labels"),
        (lambda model_class: model_class().fit(CHINA, ["a", "b", "a", float("nan")]), "one is nan"),
        (lambda model_class: model_class().fit(CHINA, ["a", "b"]), "4 documents and 2 labels"),
        (lambda model_class: model_class().fit([], []), "0 documents"),
        (
            lambda model_class: model_class().fit(CHINA, ["a"] * 4),
            "2 to 500 different labels, not 1",
        ),
        (lambda model_class: model_class().fit([["a"]] * 501, range(501)), "not 501"),
        (lambda model_class: model_class().fit([[], []], ["a", "b"]), "0 different tokens"),
        (
            lambda model_class: model_class().fit([map(str, range(3))] * 2, ["a", "b"]),
            "list of strings",
        ),
        (
            lambda model_class: model_class().fit(
                [[*map(str, range(10**5 + 1))], *[[]] * 499], range(500)
            ),
            "1 to",
        ),
        (lambda model_class: model_class().predict([["a"]]), "Call fit"),
        (lambda model_class: model_class(-1), "must be a number"),
    ],
)
def test_classifier_rejects_invalid_input(model_class, call, message):
    with pytest.raises(lm.InputError, match=message):
        call(model_class)


def test_feature_functions_list_ngrams():
    assert classify.character_ngrams("a cat", 3) == ["a c", " ca", "cat"]
    assert classify.with_bigrams(["not", "good"]) == ["not", "good", "not good"]
