"""The methods that scikit-learn calls on a classifier. scikit-learn is not a dependency."""

import inspect
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
lazy from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

from lmcore.classify.classifier import Classifier
from lmcore.classify.features import Documents
from lmcore.errors import InputError


class Estimator(Classifier):
    """A classifier that works in `clone`, `cross_val_score`, `GridSearchCV` and `Pipeline`."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments.

        Parameters
        ----------
        deep : bool, default True
            Passed by scikit-learn. It has no effect, since no argument is an estimator.

        Returns
        -------
        dict
            The value of each argument, by name.

        Examples
        --------
        >>> lm.NaiveBayes(k=0.5).get_params()
        {'k': 0.5, 'binary': False}
        """
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **parameters: Any) -> Self:
        """Set constructor arguments, which take effect at the next `fit`.

        Parameters
        ----------
        **parameters
            The new values, by name.

        Returns
        -------
        Classifier
            This model.

        Raises
        ------
        InputError
            If the constructor has no such argument.

        Examples
        --------
        >>> lm.NaiveBayes().set_params(k=0.5).k
        0.5
        """
        if unknown_names := sorted(parameters.keys() - self.get_params()):
            raise InputError(
                f"{type(self).__name__} has no parameter {unknown_names[0]!r}. "
                f"Use one of {list(self.get_params())}."
            )
        vars(self).update(parameters)
        return self

    @property
    def classes_(self) -> np.ndarray:
        """The labels as an array in scikit-learn's order, in which "10" precedes "2"."""
        if not self.classes:
            raise AttributeError("classes_ is set by fit(documents, labels). Call that first.")
        return np.sort(self.classes)

    def predict_proba(self, documents: Documents) -> np.ndarray:
        """Compute P(class | document), with the columns in the order of `classes_`.

        Parameters
        ----------
        documents : iterable of list of str, or matrix
            The documents, in the form that `fit` was given.

        Returns
        -------
        numpy.ndarray
            A row for each document, and a column for each class.

        Examples
        --------
        >>> model = lm.NaiveBayes().fit([["fun"], ["dull"]], ["10", "2"])
        >>> model.classes_.tolist(), model.predict_proba([["fun"]]).round(2).tolist()
        (['10', '2'], [[0.67, 0.33]])
        """
        return self.probabilities(documents)[:, np.argsort(self.classes)]

    def score(self, documents: Documents, labels: Iterable[Any]) -> float:
        """Compute the accuracy of the predictions.

        Parameters
        ----------
        documents : iterable of list of str, or matrix
            The test documents.
        labels : iterable of str or int
            The gold label of each document.

        Returns
        -------
        float
            The fraction of the documents whose predicted label is the gold label.

        Examples
        --------
        >>> model = lm.NaiveBayes().fit([["fun"], ["dull"]], ["good", "bad"])
        >>> model.score([["fun"], ["fun"]], ["good", "bad"])
        0.5
        """
        return self.evaluate(documents, labels).accuracy

    def __sklearn_is_fitted__(self) -> bool:
        return bool(self.classes)

    def __sklearn_tags__(self) -> Tags:
        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(sparse=True, string=True),
        )
