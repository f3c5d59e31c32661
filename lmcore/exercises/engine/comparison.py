"""Compare nested results, and describe the first difference."""

import math
from collections.abc import Callable, Set
from numbers import Real
from typing import Any

from lmcore.exercises.engine.formatting import format_value, normalize_value

type KeyPath = tuple[Any, ...]  # the keys and indices that lead into a nested result
type PathFormat = str | Callable[..., str]
TOLERANCE = 1e-4  # above the rounding error that float32 arithmetic accumulates
_TYPE_NAMES: list[tuple[Any, str]] = [
    (int | float | Real, "a number"),
    (str, "a string"),
    (list | tuple, "a list or tuple"),
    (dict, "a dict"),
    (Set, "a set"),
]


def describe_type(value: Any) -> str:
    """Name the type of a normalized value. Types with the same name are interchangeable."""
    names = (name for types, name in _TYPE_NAMES if isinstance(value, types))
    return next(names, "None" if value is None else f"of type {type(value).__name__}")


def _find_difference(actual: Any, expected: Any, *tolerances: float) -> tuple[KeyPath, str] | None:
    actual, expected, detail = normalize_value(actual), normalize_value(expected), ""
    if describe_type(actual) != describe_type(expected):
        detail = f" Yours is {describe_type(actual)}, but it should be {describe_type(expected)}."
    elif isinstance(expected, dict):
        for key, item in expected.items():
            if key not in actual:
                return (key,), f"yours lacks it. lmcore has {format_value(item)}."
            if mismatch := _find_difference(actual[key], item, *tolerances):
                return (key, *mismatch[0]), mismatch[1]
        return _find_difference(actual.keys(), expected.keys())
    elif isinstance(expected, Set):
        for key in sorted(expected - actual or actual - expected, key=repr):
            return (key,), "yours has it, but should not." if key in actual else "yours lacks it."
        return None
    elif isinstance(expected, list | tuple):
        for index, (item, expected_item) in enumerate(zip(actual, expected)):
            if mismatch := _find_difference(item, expected_item, *tolerances):
                return (index, *mismatch[0]), mismatch[1]
        if len(actual) == len(expected):
            return None
        detail = f" The lengths are {len(actual):,} and {len(expected):,}."
    elif actual == expected or isinstance(expected, BaseException):
        return None
    elif isinstance(expected, Real) and not abs(actual) > 1e308:
        relative = 0 if isinstance(expected, int) else tolerances[0]
        is_close = math.isclose(actual, expected, rel_tol=relative, abs_tol=tolerances[1])
        if is_close or (math.isnan(actual) and math.isnan(expected)):
            return None
    return (), f"yours has {format_value(actual)}, and lmcore has {format_value(expected)}.{detail}"


def difference(
    actual: Any,
    expected: Any,
    place: PathFormat = "",
    tolerance: float = TOLERANCE,
    absolute_tolerance: float | None = None,
) -> str:
    """Describe the first difference in a sentence, or return "" if there is none.

    ``place`` formats the keys and indices that lead to it. A number may be within the relative
    ``tolerance`` or within ``absolute_tolerance``, which defaults to a tenth of it.
    """
    absolute = tolerance / 10 if absolute_tolerance is None else absolute_tolerance
    path, description = _find_difference(actual, expected, tolerance, absolute) or ((), "")
    if not path:
        return description[:1].upper() + description[1:]
    keys = list(map(format_value, path))
    try:
        location = place.format(*keys) if isinstance(place, str) else place(*path)
    except IndexError, TypeError:  # path is shorter than place expects
        location = ""
    return f"First difference, at {location or f'[{"][".join(keys)}]'}: {description}"


def agree(actual: Any, expected: Any, tolerance: float = TOLERANCE, **options: Any) -> bool:
    """Return whether `difference` finds none."""
    return not difference(actual, expected, "", tolerance, **options)
