"""Mark a typed answer against a part's key, and diagnose known mistakes."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from lmcore.errors import InputError
from lmcore.problems.number_entry import parse_number
from lmcore.problems.problem import Part, compute_tolerance


class Mark(NamedTuple):
    """The result for one entry. "invalid" means that the student should retype it."""

    status: Literal["correct", "incorrect", "invalid"]
    message: str = ""
    diagnoses: tuple[str, ...] = ()


def get_numeric_answers(part: Part) -> dict[str, Any]:
    """Return the answers of ``part`` that are numbers, including those printed as "√10"."""
    answers = {}
    for label, answer in (part.answers or {}).items():
        if not isinstance(answer, str):
            answers[label] = answer
        elif re.fullmatch(r"√?\d+", answer):
            answers[label] = parse_number(answer)
    return answers


def _is_within_tolerance(value: Fraction, expected: Any, is_rounded: bool) -> bool:
    tolerance = compute_tolerance(Decimal() if is_rounded else expected)
    return abs(value - Fraction(str(expected))) <= Fraction(str(tolerance))


def mark_entry(part: Part, label: str, entry: str) -> Mark:
    """Compare ``entry`` with the answer ``label`` of ``part``, within the key's tolerance."""
    try:
        value = parse_number(entry)
    except InputError as error:
        return Mark("invalid", str(error))
    expected = get_numeric_answers(part)[label]
    is_rounded = isinstance(expected, Decimal)
    if _is_within_tolerance(value, expected, is_rounded):
        return Mark("correct")
    # A point is the decimal separator, but in some locales "40.000" means 40000.
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", entry.strip()) and expected >= 1000:
        return Mark("invalid", f"“{entry.strip()}” is ambiguous. Omit the thousands separator.")
    index = list(part.answers or {}).index(label)
    diagnoses = tuple(
        diagnosis
        for diagnosis, values in (part.mistakes or {}).items()
        if values[index] is not None and _is_within_tolerance(value, values[index], is_rounded)
    )
    if not diagnoses and _is_coarse_rounding(value, Fraction(expected)):
        precision = (
            "two decimal places" if is_rounded else "a fraction, or three significant figures"
        )
        return Mark("invalid", f"That is close, but rounded too far. Give {precision}.")
    return Mark("incorrect", diagnoses=diagnoses)


def _is_coarse_rounding(value: Fraction, expected: Fraction) -> bool:
    """Return whether ``value`` is within 5% of ``expected``, and is a rounding or truncation."""
    return abs(value - expected) <= abs(expected) / 20 and any(
        (value * 10**places).denominator == 1 and abs(value - expected) * 10**places < 1
        for places in range(1, 10)
    )
