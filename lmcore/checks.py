"""Validate numeric arguments."""

import math
from numbers import Integral, Real
from reprlib import repr as brief
from typing import Any

from lmcore.errors import InputError, ShapeError


def _validate_number(
    name: str, value: Any, expected_type: type, type_name: str, minimum: float, maximum: float
) -> None:
    has_wrong_type = isinstance(value, bool) or not isinstance(value, expected_type)
    if has_wrong_type or not minimum <= value <= maximum or value == math.inf:
        range_text = (
            f"of at least {minimum:,}"
            if maximum == math.inf
            else f"from {minimum:,} to {maximum:,}"
        )
        error = ShapeError if has_wrong_type else InputError
        raise error(f"{name} must be {type_name} {range_text}, but it is {brief(value)}.")


def validate_int(name: str, value: Any, minimum: int, maximum: float = math.inf) -> int:
    _validate_number(name, value, Integral, "a whole number", minimum, maximum)
    return int(value)


def validate_float(name: str, value: Any, minimum: float, maximum: float = math.inf) -> float:
    _validate_number(name, value, Real, "a number", minimum, maximum)
    return float(value)
