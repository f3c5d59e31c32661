"""Order class labels, and pair two sequences by their pandas index."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from reprlib import repr as brief
from typing import Any

from lmcore.errors import InputError


def sort_labels(labels: Iterable[Any]) -> list[Any]:
    """Return the distinct labels in natural order, in which numbers are compared by value.

    Parameters
    ----------
    labels : iterable of str or int
        The labels, which may repeat.

    Returns
    -------
    list
        The numeric labels by value, and then the others alphabetically.

    Examples
    --------
    >>> sort_labels(["10", "2", "-1", "topic10", "topic2", "2"])
    ['-1', '2', '10', 'topic2', 'topic10']
    """
    return sorted(set(labels), key=_compute_sort_key)


def _compute_sort_key(label: Any) -> tuple[Any, ...]:
    text = str(label)
    with suppress(ValueError):
        if math.isfinite(value := float(text)):
            return 0, value, text
    parts = re.split(r"(\d+)", text)  # The runs of digits are at the odd indices.
    return 1, [float(part) if i % 2 else part for i, part in enumerate(parts)], text


def align_by_index(reference: Any, values: Any, reference_name: str, values_name: str) -> Any:
    """Return `values` in the index order of `reference`, if both are pandas objects.

    Parameters
    ----------
    reference, values : object
        Two sequences whose items correspond. Unless both have a pandas index, they correspond by
        position, and `values` is returned unchanged.
    reference_name, values_name : str
        The caller's parameter names, for the error message.

    Returns
    -------
    object
        `values`, reordered if necessary.

    Raises
    ------
    InputError
        If the indexes differ and are not permutations of the same unique entries.

    Examples
    --------
    >>> import pandas as pd
    >>> texts, labels = pd.Series({1: "good", 2: "bad"}), pd.Series({2: "neg", 1: "pos"})
    >>> align_by_index(texts, labels, "texts", "labels").tolist()
    ['pos', 'neg']
    """
    if not (hasattr(reference, "iloc") and hasattr(values, "iloc")):
        return values
    expected, actual = reference.index, values.index
    if expected.equals(actual):
        return values
    if not (expected.is_unique and actual.is_unique and set(expected) == set(actual)):
        raise InputError(
            f"{reference_name} and {values_name} cannot be paired by their pandas indexes, "
            f"{brief(list(expected))} and {brief(list(actual))}. Give both the same unique index "
            f"entries, or pass {values_name}.to_numpy() to pair them by position."
        )
    return values.iloc[actual.get_indexer(expected)]
