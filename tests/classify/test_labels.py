"""The type, order and pairing of labels."""

import numpy as np
import pandas as pd
import pytest

import lmcore as lm
from lmcore.classify import Evaluation, cross_validate

DOCUMENTS = [["good"], ["bad"], ["good", "fine"], ["bad", "dull"]]
LABELS = ["pos", "neg", "pos", "neg"]


@pytest.mark.parametrize(
    ("train_labels", "test_labels", "message"),
    [
        ([1, 0, 1, 0], ["1", "0", "1", "0"], r"with int\(\)"),
        (["1", "0", "1", "0"], np.array([1, 0, 1, 0]), r"with str\(\)"),
        (LABELS, ["Pos", "neg", "Pos", "neg"], "'Pos', but the model's class is 'pos'"),
        (LABELS, ["pos", " neg", "pos", "neg"], "' neg', but the model's class is 'neg'"),
        (LABELS, ["1", "0", "1", "0"], "none of which"),
    ],
)
def test_evaluate_rejects_labels_in_another_representation(train_labels, test_labels, message):
    with pytest.raises(lm.InputError, match=message):
        lm.NaiveBayes().fit(DOCUMENTS, train_labels).evaluate(DOCUMENTS, test_labels)


def test_evaluate_counts_unseen_class_as_error():
    model = lm.NaiveBayes().fit(DOCUMENTS, LABELS)
    assert model.evaluate(DOCUMENTS, ["pos", "neg", "pos", "neutral"]).accuracy == 0.75


@pytest.mark.parametrize(("gold", "predicted"), [(["0"], [0]), ([0], ["0"]), (["0"], np.zeros(1))])
def test_evaluation_rejects_strings_paired_with_numbers(gold, predicted):
    with pytest.raises(lm.InputError, match="never equals a number"):
        Evaluation(gold, predicted)


@pytest.mark.parametrize(
    "expected",
    [
        [-2, 1, 2, 10],
        ["-2", "-1", "2", "10"],
        ["0.25", "0.5", "2", "nan"],
        ["a", "t1", "t2", "t10"],
    ],
)
def test_classes_are_in_natural_order(expected):
    model = lm.NaiveBayes().fit(DOCUMENTS, expected[::-1])
    assert model.classes == model.evaluate(DOCUMENTS, expected).classes == expected


def test_classifier_pairs_series_by_index():
    documents, labels = pd.Series(DOCUMENTS), pd.Series(LABELS)[::-1]
    model = lm.NaiveBayes().fit(documents, labels)
    assert model.predict(DOCUMENTS) == LABELS
    assert model.evaluate(documents, labels).accuracy == 1
    assert Evaluation(pd.Series(LABELS), labels).accuracy == 1
    assert cross_validate(model, documents, labels[[1, 0, 2, 3]], folds=2) == [1, 1]


def test_fit_accepts_equal_indexes_with_duplicates():
    frame = pd.DataFrame({"document": DOCUMENTS, "label": LABELS}, index=[0, 1, 0, 1])
    assert lm.NaiveBayes().fit(frame.document, frame.label).predict(DOCUMENTS) == LABELS


@pytest.mark.parametrize("index", [[4, 5, 6, 7], [0, 1, 2, 2]])
def test_fit_rejects_series_with_different_index_entries(index):
    with pytest.raises(lm.InputError, match="documents and labels cannot be paired"):
        lm.NaiveBayes().fit(pd.Series(DOCUMENTS), pd.Series(LABELS, index))
