"""What naive Bayes and logistic regression share: each class's score is a sum of weights."""

from collections import Counter
from collections.abc import Iterable, Sequence
from reprlib import repr as brief
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from lmcore.classify.evaluation import Evaluation, validate_labels
from lmcore.classify.features import Documents, count_features
from lmcore.errors import InputError, ShapeError
from lmcore.table import Table
from lmcore.text.interning import validate_tokens
from lmcore.text.labels import align_by_index, sort_labels
from lmcore.text.normalization import fold_case

MAX_CLASSES = 500


def softmax(z: np.ndarray) -> np.ndarray:
    """Convert scores to probabilities, along each row.

    Parameters
    ----------
    z : numpy.ndarray
        The scores, with the classes along the last axis.

    Returns
    -------
    numpy.ndarray
        An array of the same shape, in which each row sums to 1.

    Examples
    --------
    >>> from lmcore.classify import softmax
    >>> softmax(np.log([1, 3])).round(2).tolist()
    [0.25, 0.75]
    """
    powers = np.exp(z - z.max(axis=-1, keepdims=True))  # the same ratios, and no overflow
    return powers / powers.sum(axis=-1, keepdims=True)


class Classifier:
    """The base class of the linear classifiers.

    Class c scores ``bias[c]``, plus ``weights[vocabulary[w], c]`` for each token w. Only `fit`
    reads the constructor's parameters, so a change to one takes effect at the next fit.

    Parameters
    ----------
    binary : bool
        Whether a document counts each token once.

    Attributes
    ----------
    classes : list
        The labels, in natural order.
    vocabulary : dict
        Each token's row index in `weights`.
    weights, bias : numpy.ndarray
        The fitted parameters, with a column for each class.

    Examples
    --------
    >>> from lmcore.classify import Classifier
    >>> isinstance(lm.NaiveBayes(), Classifier)
    True
    """

    MAX_WEIGHTS: int  # words × classes
    BIAS_LABEL: str  # the bias's name in `explain`
    WEIGHT_LABEL: str  # a weight's name in `explain`

    def __init__(self, binary: bool) -> None:
        self.binary = self._fitted_binary = binary
        self.classes: list[Any] = []
        self.vocabulary: dict[Any, int] = {}

    def _validate_parameters(self) -> None:
        """Raise InputError if a parameter is out of range."""

    def _train(self, X: csr_array, Y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the weights and the biases. Y[d, c] is 1 if document d has class c, or else 0."""
        raise NotImplementedError

    def fit(self, documents: Documents, labels: Iterable[Any]) -> Self:
        """Fit the model to labelled documents.

        Parameters
        ----------
        documents : iterable of list of str, or matrix
            The tokens of each document, or a matrix of counts with a row for each document.
        labels : iterable of str or int
            The label of each document.

        Returns
        -------
        Classifier
            This model.

        Raises
        ------
        InputError
            If the lengths differ, or there are fewer than 2 classes or more than 500.

        Examples
        --------
        >>> import lmcore as lm
        >>> lm.NaiveBayes().fit([["fun"], ["dull"]], ["good", "bad"])
        NaiveBayes: 2 classes, 2 words
        """
        self._validate_parameters()
        labels = align_by_index(documents, labels, "documents", "labels")
        X, vocabulary = count_features(documents, self.binary)
        labels = validate_labels(labels, X.shape[0])
        classes = {label: c for c, label in enumerate(sort_labels(labels))}
        if not 2 <= len(classes) <= MAX_CLASSES:
            raise InputError(
                f"labels must have 2 to {MAX_CLASSES} different labels, not {len(classes):,}."
            )
        if not 0 < len(vocabulary) * len(classes) <= self.MAX_WEIGHTS:
            raise InputError(
                f"documents has {len(vocabulary):,} different tokens. With {len(classes)} "
                f"classes, this model takes 1 to {self.MAX_WEIGHTS // len(classes):,}."
            )
        Y = np.eye(len(classes))[[classes[label] for label in labels]]
        self.weights, self.bias = self._train(X, Y)
        self.classes, self.vocabulary = list(classes), vocabulary
        self._fitted_binary = self.binary
        return self

    def scores(self, documents: Documents) -> np.ndarray:
        """Compute each class's sum of weights, before softmax.

        Parameters
        ----------
        documents : iterable of list of str, or matrix
            The documents, in the form that `fit` was given.

        Returns
        -------
        numpy.ndarray
            A row for each document, and a column for each of `classes`.

        Raises
        ------
        InputError
            If the model is not fitted, or `documents` has the wrong form.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NaiveBayes().fit([["fun"], ["dull"]], ["good", "bad"])
        >>> model.scores([["fun"]]).round(2).tolist()
        [[-1.79, -1.1]]
        """
        if not self.classes:
            raise InputError("This classifier is not fitted. Call fit(documents, labels).")
        X, _ = count_features(documents, self._fitted_binary, self.vocabulary)
        return X @ self.weights + self.bias

    def probabilities(self, documents: Documents) -> np.ndarray:
        """Compute P(class | document).

        Parameters
        ----------
        documents : iterable of list of str, or matrix
            The documents, in the form that `fit` was given.

        Returns
        -------
        numpy.ndarray
            A row for each document, and a column for each of `classes`.

        Raises
        ------
        InputError
            If the model is not fitted, or `documents` has the wrong form.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NaiveBayes().fit([["fun"], ["dull"]], ["good", "bad"])
        >>> model.probabilities([["fun"]]).round(2).tolist()
        [[0.33, 0.67]]
        """
        return softmax(self.scores(documents))

    def predict(self, documents: Documents) -> list[Any]:
        """Predict the most probable label of each document.

        Parameters
        ----------
        documents : iterable of list of str, or matrix
            The documents, in the form that `fit` was given.

        Returns
        -------
        list
            A label for each document. A tie goes to the label that is first in `classes`.

        Raises
        ------
        InputError
            If the model is not fitted, or `documents` has the wrong form.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NaiveBayes().fit([["fun"], ["dull"]], ["good", "bad"])
        >>> model.predict([["such", "fun"]])
        ['good']
        """
        # Rounding keeps floating-point error from breaking a tie.
        class_indices = self.scores(documents).round(9).argmax(axis=1)
        return [self.classes[c] for c in class_indices.tolist()]

    def evaluate(self, documents: Documents, labels: Iterable[Any]) -> Evaluation:
        """Score the predictions against gold labels.

        Parameters
        ----------
        documents : iterable of list of str, or matrix
            The documents, in the form that `fit` was given.
        labels : iterable of str or int
            The gold label of each document.

        Returns
        -------
        Evaluation
            The confusion matrix, accuracy, precision, recall and F1.

        Raises
        ------
        InputError
            If `labels` differ from `classes` in type, case or spacing, or include none of them.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NaiveBayes().fit([["fun"], ["dull"]], ["good", "bad"])
        >>> model.evaluate([["fun"], ["fun"]], ["good", "bad"]).accuracy
        0.5
        """
        labels = align_by_index(documents, labels, "documents", "labels")
        predicted = self.predict(documents)
        labels = validate_labels(labels, len(predicted))
        self._validate_gold_labels(labels)
        return Evaluation(labels, predicted)

    def _validate_gold_labels(self, labels: list[Any]) -> None:
        """Raise InputError if `labels` represents the classes differently from the training set."""
        if isinstance(labels[0], str) != isinstance(self.classes[0], str):
            convert = "str" if isinstance(self.classes[0], str) else "int"
            raise ShapeError(
                f"labels has {brief(labels[0])}, but the model's classes are "
                f"{brief(self.classes)}, and a string never equals a number. "
                f"Convert each label with {convert}()."
            )
        unknown_labels = sort_labels(set(labels) - set(self.classes))
        class_by_folded_name = {fold_case(str(name).strip()): name for name in self.classes}
        for label in unknown_labels:
            if (name := class_by_folded_name.get(fold_case(str(label).strip()))) is not None:
                raise InputError(
                    f"labels has {brief(label)}, but the model's class is {brief(name)}. "
                    "Use the same case and spacing as in the training labels."
                )
        if set(labels).isdisjoint(self.classes):
            raise InputError(
                f"labels has {brief(unknown_labels)}, none of which is among the model's classes, "
                f"{brief(self.classes)}. Map the labels to those classes."
            )

    def explain(self, document: Sequence[str]) -> Table:
        """Tabulate what each token adds to each class's score.

        Parameters
        ----------
        document : list of str
            The tokens of one document.

        Returns
        -------
        Table
            A row for the bias and for each token, then the sums and the probabilities.

        Raises
        ------
        InputError
            If the model is not fitted, or `document` has the wrong form.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NaiveBayes().fit([["fun"], ["dull"]], ["good", "bad"])
        >>> [row[0] for row in model.explain(["such", "fun"]).rows]
        ['ln prior', 'such (unknown)', 'fun', 'sum', 'probability']
        """
        tokens = validate_tokens(document)
        scores = self.scores([tokens])[0]
        rows: list[list[Any]] = [[self.BIAS_LABEL, None, *self.bias.tolist()]]
        for token, count in Counter(tokens).items():
            if token in self.vocabulary:
                multiplier = 1 if self._fitted_binary else count
                rows.append(
                    [
                        token,
                        multiplier,
                        *(multiplier * self.weights[self.vocabulary[token]]).tolist(),
                    ]
                )
            else:
                rows.append([f"{token} (unknown)", count, *[None] * len(self.classes)])
        rows += [["sum", None, *scores.tolist()], ["probability", None, *softmax(scores).tolist()]]
        caption = (
            f"Each token adds count × {self.WEIGHT_LABEL}. Verdict: {self.predict([tokens])[0]}."
        )
        return Table(["token", "count", *self.classes], rows, caption, [len(rows) - 1])

    def __repr__(self) -> str:
        summary = f"{len(self.classes)} classes, {len(self.vocabulary):,} words"
        return f"{type(self).__name__}: {summary if self.classes else 'not fitted yet'}"
