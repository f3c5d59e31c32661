"""Evaluate a classifier: a confusion matrix, precision, recall, F1 and cross-validation."""

from collections import Counter
from collections.abc import Iterable
from copy import copy
from numbers import Integral, Number
from reprlib import repr as brief
from typing import Any

import numpy as np

from lmcore.checks import validate_int
from lmcore.classify.features import Documents
from lmcore.errors import InputError, ShapeError
from lmcore.table import Table
from lmcore.text.interning import validate_sentences
from lmcore.text.labels import align_by_index, sort_labels


def precision_recall_f1(tp: int, fp: int, fn: int) -> tuple[float, float, float]:
    """Score one class from its true positives, false positives and false negatives.

    Parameters
    ----------
    tp, fp, fn : int
        The three counts.

    Returns
    -------
    tuple of float
        Precision, recall and F1, which are all 0 if `tp` is 0.

    Examples
    --------
    >>> from lmcore.classify import precision_recall_f1
    >>> precision_recall_f1(3, 1, 3)
    (0.75, 0.5, 0.6)
    """
    if tp == 0:
        return 0.0, 0.0, 0.0
    precision = tp / (tp + fp)
    recall = tp / (tp + fn)
    return precision, recall, 2 * precision * recall / (precision + recall)


def validate_labels(labels: Iterable[Any], document_count: int) -> list[Any]:
    """Return `labels` as a list, which must have one label for each document."""
    requirement = "labels must be a list of labels, all strings or all integers, like ['a', 'b']"
    if isinstance(labels, str | bytes | dict | set) or not isinstance(labels, Iterable):
        raise ShapeError(f"{requirement}, but it is {brief(labels)}.")
    values = labels.tolist() if isinstance(labels, np.ndarray) else list(labels)
    if len(values) != document_count or not values:
        raise InputError(
            f"There are {document_count:,} documents and {len(values):,} labels. Give one or more "
            "documents, and a label for each."
        )
    expected_type = Integral if isinstance(values[0], Integral) else str
    if not all(issubclass(label_type, expected_type) for label_type in set(map(type, values))):
        invalid_label = next(label for label in values if not isinstance(label, expected_type))
        raise ShapeError(f"{requirement}, but one is {brief(invalid_label)}.")
    return values


class Evaluation(Table):
    """A confusion matrix with each class's precision, recall and F1, which displays as a table.

    Parameters
    ----------
    gold, predicted : iterable of str or int
        The correct and the predicted label of each document.

    Attributes
    ----------
    classes : list
        The labels, in natural order.
    confusion : numpy.ndarray
        The counts, with a row for each gold class and a column for each predicted class.
    accuracy, macro_f1 : float
        The fraction of correct predictions, and the mean F1 of the classes.
    precision, recall, f1 : dict
        The score of each class, by label.

    Raises
    ------
    InputError
        If the lengths differ, or strings are paired with numbers.

    Examples
    --------
    >>> from lmcore.classify import Evaluation
    >>> Evaluation(["a", "a", "b"], ["a", "b", "b"]).recall
    {'a': 0.5, 'b': 1.0}
    """

    def __init__(self, gold: Iterable[Any], predicted: Iterable[Any]) -> None:
        predicted = list(align_by_index(gold, predicted, "gold", "predicted"))
        pairs = Counter(zip(validate_labels(gold, len(predicted)), predicted))
        for expected, actual in pairs:
            if isinstance(actual, Number if isinstance(expected, str) else str):
                raise ShapeError(
                    f"gold has the label {brief(expected)} and predicted has {brief(actual)}, but "
                    "a string never equals a number. Convert one of them with int() or str()."
                )
        self.classes = sort_labels(label for pair in pairs for label in pair)
        self.confusion = np.array([[pairs[g, p] for p in self.classes] for g in self.classes])
        tp = self.confusion.diagonal()
        fp, fn = self.confusion.sum(axis=0) - tp, self.confusion.sum(axis=1) - tp
        scores = list(map(precision_recall_f1, tp.tolist(), fp.tolist(), fn.tolist()))
        self.precision, self.recall, self.f1 = (dict(zip(self.classes, s)) for s in zip(*scores))
        self.accuracy = float(tp.sum() / len(predicted))
        self.macro_f1 = sum(self.f1.values()) / len(self.classes)
        super().__init__(
            ["gold", *(f"called {c}" for c in self.classes), "precision", "recall", "F1"],
            [[c, *row, *s] for c, row, s in zip(self.classes, self.confusion.tolist(), scores)],
            f"Accuracy {self.accuracy:.1%} of {len(predicted):,}; macro F1 {self.macro_f1:.3f}",
        )


def cross_validate(
    model: Any, documents: Documents, labels: Iterable[Any], folds: int = 10
) -> list[float]:
    """Compute the accuracy on each fold, of a copy of the model fitted to the other folds.

    Parameters
    ----------
    model : Classifier
        The model, which is not changed.
    documents : iterable of list of str
        The tokens of each document.
    labels : iterable of str or int
        The gold label of each document.
    folds : int, default 10
        The number of stratified folds, from 2 to the number of documents.

    Returns
    -------
    list of float
        The accuracy on each fold.

    Raises
    ------
    InputError
        If `folds` is out of range, or the lengths differ.

    Examples
    --------
    >>> from lmcore.classify import cross_validate
    >>> cross_validate(lm.NaiveBayes(), [["fun"], ["dull"]] * 2, ["good", "bad"] * 2, folds=2)
    [1.0, 1.0]
    """
    labels = align_by_index(documents, labels, "documents", "labels")
    documents = validate_sentences(documents)
    # Sorting by label stratifies the folds, which take the pairs in turn.
    pairs = sorted(
        zip(documents, validate_labels(labels, len(documents))), key=lambda pair: pair[1]
    )
    accuracies = []
    for fold in range(validate_int("folds", folds, 2, max(len(pairs), 2))):
        train = [pair for i, pair in enumerate(pairs) if i % folds != fold]
        fitted = copy(model).fit([d for d, _ in train], [label for _, label in train])
        accuracies.append(fitted.evaluate(*zip(*pairs[fold::folds])).accuracy)
    return accuracies
