"""Read and validate tables of probabilities: lists, dicts (a missing cell is 0) or pandas."""

import reprlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from lmcore.errors import InputError, ShapeError

SUM_TOLERANCE = 1e-6


def to_list(name: str, items: Any) -> list[Any]:
    """Convert the argument `name` to a list. A string is rejected, not split into characters."""
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise ShapeError(
            f"Expected a list for {name}, like [3, 1, 3] or [[3, 1], [2]], "
            f"but got {reprlib.repr(items)}."
        )
    return items.tolist() if isinstance(items, np.ndarray) else list(items)


def to_nested_list(name: str, sequences: Any) -> list[list[Any]]:
    """Convert the argument `name`, and each of its items, to a list."""
    return [to_list(f"each of {name}", items) for items in to_list(name, sequences)]


def convert_pandas(table: Any, labels: Sequence[Hashable] = ()) -> Any:
    """Convert a Series, or the rows of a DataFrame, to a dict. Return other tables unchanged."""
    if not hasattr(table, "iloc"):
        return table
    index, rows = list(table.index), [table.iloc[i] for i in range(len(table))]
    if len(set(index)) < len(index):
        raise InputError(f"A label is used twice in the index {reprlib.repr(index)}. Rename one.")
    has_default_index = index == list(range(len(labels))) and set(index) != set(labels)
    return rows if has_default_index else dict(zip(index, rows))


def resolve_labels(name: str, labels: Iterable[Hashable] | None, table: Any) -> list[Hashable]:
    """Return `labels` as a list. They default to the keys of `table`, or else to 0, 1, 2, ..."""
    if labels is None:
        table = convert_pandas(table)
        if not isinstance(table, Mapping):
            table = range(len(to_list(f"the table of {name}", table)))
        labels = table
    labels = to_list(name, labels)
    if not labels or len(set(labels)) < len(labels):
        raise InputError(
            f"There must be one or more {name}, all different, but {name} is "
            f"{reprlib.repr(labels)}."
        )
    return labels


def _order_cells(name: str, table: Any, labels: list[Hashable], *inner_axes: list[Hashable]) -> Any:
    """Convert `table` to nested lists, in the order of each axis's labels."""
    table = convert_pandas(table, labels)
    if isinstance(table, Mapping):
        if unknown_labels := table.keys() - set(labels):
            label = min(unknown_labels, key=str)
            raise InputError(f"{label!r} in {name} is not one of {reprlib.repr(labels)}.")
        table = [table.get(label, {} if inner_axes else 0) for label in labels]
    return [_order_cells(name, row, *inner_axes) for row in table] if inner_axes else table


def read_probabilities(name: str, table: Any, *axes: list[Hashable]) -> np.ndarray:
    """Convert the argument `name` to an array with one dimension for each list of labels."""
    shape = tuple(map(len, axes))
    try:
        array = np.array(_order_cells(name, table, *axes), float)
    except InputError:
        raise
    except TypeError, ValueError:
        array = np.empty(0)
    if array.shape != shape:
        size = " by ".join(map(str, shape))
        raise ShapeError(f"{name} must hold {size} numbers, but it is {reprlib.repr(table)}.")
    is_valid = (array >= 0) & (array <= 1 + SUM_TOLERANCE)
    if not is_valid.all():
        raise InputError(f"{name} holds {array[~is_valid][0]:g}, but a probability lies in [0, 1].")
    return array


def validate_sums(
    name: str, totals: np.ndarray, states: list[Hashable] | None, excerpt: bool
) -> None:
    """Raise InputError unless each of `totals` is 1, or at most 1 if `excerpt` is true."""
    for i, total in enumerate(totals):
        if total > 1 + SUM_TOLERANCE or (total < 1 - SUM_TOLERANCE and not excerpt):
            row = f" of state {states[i]!r}" if states else ""
            hint = " If they are part of a larger table, pass excerpt=True." if total < 1 else ""
            raise InputError(f"The {name}{row} sum to {total:.7g}, not 1.{hint}")
