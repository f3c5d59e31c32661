"""Format values for feedback, and test cases as calls that a student can paste and run."""

import math
import re
import reprlib
from collections import Counter
from collections.abc import Mapping, MutableSequence, Sequence
from dataclasses import dataclass
from decimal import Decimal
from random import Random
from typing import Any

import numpy as np

MAX_LITERAL_LENGTH = 600


@dataclass(frozen=True)
class Seed:
    """An argument in a case that each call receives as a new random number generator."""

    value: int
    numpy: bool = False

    def create_generator(self) -> Any:
        return np.random.default_rng(self.value) if self.numpy else Random(self.value)

    def __repr__(self) -> str:
        return f"{'np.random.default_rng' if self.numpy else 'Random'}({self.value})"


class _AbbreviatedRepr(reprlib.Repr):
    def repr_float(self, value: float, level: int) -> str:
        return repr(float(f"{value:.8g}"))

    def repr_int(self, value: int, level: int) -> str:
        # repr raises ValueError for an integer of thousands of digits.
        return repr(value) if abs(value) < 10**30 else f"{Decimal(value):.3e}"


def _escape_combining_marks(text: str) -> str:
    return re.sub("[\u0300-\u036f]", lambda mark: ascii(mark[0])[1:-1], text)


def normalize_value(value: Any) -> Any:
    """Convert NumPy and Numba containers and scalars to their built-in equivalents."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, MutableSequence) and not isinstance(value, list | bytearray):
        return list(value)
    return dict(value) if isinstance(value, Mapping) else value


def format_value(value: Any) -> str:
    """Return an abbreviated repr, with floats rounded to 8 significant digits."""
    formatter = _AbbreviatedRepr(maxlist=30, maxtuple=30, maxdict=30, maxset=30, maxstring=300)
    return _escape_combining_marks(formatter.repr(normalize_value(value)))


def format_literal(value: Any) -> str:
    """Return source code that evaluates to ``value``, with NUL for a part that has no literal."""
    match value:
        case np.ndarray() if value.size and value.dtype in (float, int, bool):
            return f"np.array({format_literal(value.tolist())})"
        case float() if not math.isfinite(value):
            return f"float('{value}')"
        case np.generic():
            return repr(value.item())
        case None | str() | bytes() | int() | float() | Seed():
            return repr(value)
        case dict() if type(value) in (dict, Counter):
            items = ", ".join(": ".join(map(format_literal, item)) for item in value.items())
            return f"Counter({{{items}}})" if type(value) is Counter else f"{{{items}}}"
        case set():
            return f"{{{', '.join(sorted(map(format_literal, value)))}}}" if value else "set()"
        case list() if type(value) is list:
            return f"[{', '.join(map(format_literal, value))}]"
        case tuple() if type(value) is tuple:
            return f"({', '.join(map(format_literal, value))}{',' * (len(value) == 1)})"
    return "\0"


def format_call(name: str, case: Sequence[Any], source: str) -> str:
    """Return a call on ``case``. An argument with no short literal indexes ``source``."""
    arguments = (
        literal if len(literal) <= MAX_LITERAL_LENGTH and "\0" not in literal else f"{source}[{i}]"
        for i, literal in enumerate(map(format_literal, case))
    )
    return _escape_combining_marks(f"{name}({', '.join(arguments)})")
