"""The classifiers inside scikit-learn's tools, beside scikit-learn's own models."""

import subprocess
import sys
from random import Random

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import lmcore as lm

RNG = Random(0)
LABELS = ["1", "2", "10"] * 30  # Natural order differs from scikit-learn's order.
DOCUMENTS = [RNG.choices("abcdefgh"[i % 3 :][:6], k=RNG.randint(5, 12)) for i in range(90)]
TEXTS = [" ".join(document) for document in DOCUMENTS]
each_model = pytest.mark.parametrize(
    ("model", "peer"),
    [
        (lm.NaiveBayes(0.5), MultinomialNB(alpha=0.5)),
        (
            lm.LogisticRegression(2),
            linear_model.LogisticRegression(alpha=2, tol=1e-8, max_iter=999),
        ),
    ],
)


@each_model
@pytest.mark.parametrize("scoring", [None, "f1_macro", "neg_log_loss", "roc_auc_ovr"])
def test_cross_val_score_matches_scikit_learn(model, peer, scoring):
    peer = make_pipeline(CountVectorizer(analyzer=list), peer)
    expected = cross_val_score(peer, DOCUMENTS, LABELS, scoring=scoring)
    actual = cross_val_score(model, DOCUMENTS, LABELS, scoring=scoring)
    assert actual == pytest.approx(expected, abs=1e-3)


@each_model
@pytest.mark.parametrize("vectorizer", [CountVectorizer, TfidfVectorizer])
def test_pipeline_accepts_vectorizer_output(model, peer, vectorizer):
    actual, expected = (
        make_pipeline(vectorizer(analyzer=str.split), clone(estimator)).fit(TEXTS, LABELS)
        for estimator in (model, peer)
    )
    assert actual.classes_.tolist() == expected.classes_.tolist()
    assert actual.predict_proba(TEXTS) == pytest.approx(expected.predict_proba(TEXTS), abs=1e-3)
    assert cross_val_predict(actual, TEXTS, LABELS).tolist() == (
        cross_val_predict(expected, TEXTS, LABELS).tolist()
    )


def test_grid_search_over_tokenizing_pipeline_matches_scikit_learn():
    tokenizer = FunctionTransformer(lambda texts: [text.split() for text in texts])
    actual = GridSearchCV(make_pipeline(tokenizer, lm.NaiveBayes()), {"naivebayes__k": [1, 50]})
    peer = make_pipeline(CountVectorizer(analyzer=str.split), MultinomialNB())
    expected = GridSearchCV(peer, {"multinomialnb__alpha": [1, 50]})
    actual.fit(TEXTS, LABELS), expected.fit(TEXTS, LABELS)
    assert actual.cv_results_["mean_test_score"] == pytest.approx(
        expected.cv_results_["mean_test_score"]
    )
    assert list(actual.predict(TEXTS)) == list(expected.predict(TEXTS))


def test_clone_copies_parameters_and_not_weights():
    copy = clone(lm.NaiveBayes().set_params(k=2, binary=True).fit(DOCUMENTS, LABELS))
    assert copy.get_params() == {"k": 2, "binary": True}
    assert not hasattr(copy, "classes_")


def test_set_params_rejects_unknown_name():
    with pytest.raises(lm.InputError, match="no parameter 'alpha'"):
        lm.NaiveBayes().set_params(alpha=1)


@pytest.mark.parametrize(
    ("train", "test", "message"),
    [
        (np.eye(2), np.eye(3), "3 columns"),
        (np.eye(2), [["a"]], "fitted to a matrix"),
        ([["a"], ["b"]], np.eye(2), "not the features"),
        (np.eye(2), -np.eye(2), "at least 0"),
    ],
)
def test_predict_rejects_mismatched_features(train, test, message):
    with pytest.raises(lm.InputError, match=message):
        lm.NaiveBayes().fit(train, [0, 1]).predict(test)


def test_score_does_not_import_scikit_learn():
    code = (
        "import sys, lmcore as lm\n"
        "lm.NaiveBayes().fit([['a'], ['b']], [0, 1]).score([['a']], [0])\n"
        "assert 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
