"""Convert numbers and tokens to the markup of a problem's text."""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from typing import Any


def to_fraction(value: float) -> Fraction:
    """Return the fraction with a small denominator that ``value`` approximates."""
    return Fraction(float(value)).limit_denominator(10**6)


def format_rounded(value: float, decimal_places: int = 2) -> str:
    """Round half up, ignoring the floating-point error that differs between processors."""
    quantum = Decimal(10) ** -decimal_places
    return str(Decimal(f"{value:.10f}").quantize(quantum, ROUND_HALF_UP) + 0)  # -0.00 + 0 is 0.00


def format_answer(value: Any) -> str:
    """Mark up ``value`` as an answer."""
    return f"**{str(value).replace('-', '−')}**"


def format_tokens(tokens: Iterable[str]) -> str:
    """Mark up ``tokens`` as code, separated by spaces."""
    return f"`{' '.join(tokens)}`"


def strip_markup(text: str) -> str:
    """Return ``text`` as plain text."""
    text = re.sub(r"([_^])\{(.+?)\}", r"\1\2", text)
    return text.replace("`", "").replace("**", "")
