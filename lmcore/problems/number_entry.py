"""Parse a number as a student types it. No entry is evaluated as code."""

import math
import re
from decimal import Decimal
from fractions import Fraction

from lmcore.errors import InputError

MAX_ENTRY_LENGTH = 40
_MAX_EXPONENT = 99
_ASCII_EQUIVALENTS = str.maketrans("−–⁄／÷，．％٫{}", "--///,.%.()")
_ACCEPTED_FORMS = "Type one number, such as 3/8, 0.375, 0,375 or 37.5%."


def parse_number(entry: str) -> Fraction:
    """Parse an integer, decimal, fraction, percentage, power or square root.

    Parameters
    ----------
    entry : str
        The typed text. The decimal separator is a point or a comma.

    Returns
    -------
    Fraction
        The value, which is exact except for a power or a root.

    Raises
    ------
    InputError
        If ``entry`` is not a number, or has two readings, as "1,000" does.

    Examples
    --------
    >>> from lmcore.problems.number_entry import parse_number
    >>> {parse_number(entry) for entry in ["3/8", "0.375", "0,375", "37.5%"]}
    {Fraction(3, 8)}
    """
    text = " ".join(entry.translate(_ASCII_EQUIVALENTS).lower().split())
    if len(text) > MAX_ENTRY_LENGTH:
        raise InputError(f"The entry has {len(text)} characters. {_ACCEPTED_FORMS}")
    try:
        if root := re.fullmatch(r"(?:√|sqrt) ?(\(.+\)|[\d.,]+)", text):
            return Fraction(math.sqrt(_parse_ratio(root[1])))
        if power := re.fullmatch(r"([\d.,]+) ?(?:\^|\*\*) ?(\(.+\)|-?[\d.,]+)", text):
            return Fraction(math.pow(_parse_ratio(power[1]), _parse_ratio(power[2])))
        if re.fullmatch(r"(√|sqrt|[\d.,]+ ?(\^|\*\*))[^()]+/.+", text):
            raise InputError(f"“{text}” is ambiguous. Use parentheses, as in 2^(7/4) or √(1/2).")
        if text.endswith("%"):
            return _parse_ratio(text.removesuffix("%")) / 100
        return _parse_ratio(text)
    except InputError:
        raise
    except ValueError, ArithmeticError:
        raise InputError(f"“{entry.strip()}” is not a number. {_ACCEPTED_FORMS}") from None


def _parse_ratio(text: str) -> Fraction:
    """Parse a decimal or a quotient of two decimals, with optional enclosing parentheses."""
    text = text.strip()
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1]
    numerator, slash, denominator = text.partition("/")
    return _parse_decimal(numerator) / (_parse_decimal(denominator) if slash else 1)


def _parse_decimal(text: str) -> Fraction:
    """Parse a decimal. A comma is a decimal separator unless it could separate thousands."""
    text = text.strip()
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        raise InputError(
            f"“{text}” is ambiguous. Type {text.replace(',', '')} or {text.replace(',', '.')}."
        )
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}([, '’])\d{3}(\1\d{3})*(\.\d+)?", text):
        text = re.sub(r"[, '’]", "", text)
    value = Decimal(text.replace(",", "."))
    if abs(value.adjusted()) > _MAX_EXPONENT:  # Fraction would compute the power of 10 in full.
        raise OverflowError(text)
    return Fraction(value)
