"""Read the figures that a lesson's Markdown states, so that a test can check each one."""

import re
from typing import Any

import nbformat

from tools.lessons import find_lesson

_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_DIGITS = r"(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?%?"
_NUMBER = rf"({_DIGITS}|(?i:\b(?:{'|'.join(_WORDS)})\b))(?![.,]?\d)"


def _strip_markdown(markdown: str) -> str:
    """Without emphasis, the signs round formulas and code, or line breaks."""
    text = re.sub(r"^> ?", "", markdown, flags=re.M).replace("{,}", ",").replace("\\%", "%")
    return " ".join(re.sub(r"[*$`]", "", text).replace("−", "-").split())


def _parse_number(written: str) -> tuple[float, float]:
    """The number, and half a unit in its last place."""
    if written.lower() in _WORDS:
        return _WORDS.index(written.lower()), 0.5
    digits, unit = written.rstrip("%").replace(",", ""), 0.01 if written.endswith("%") else 1
    return float(digits) * unit, 0.5 * 10 ** -len(digits.partition(".")[2]) * unit


class Prose:
    """The Markdown of the lesson with this number. In a phrase, each {} stands for a figure."""

    def __init__(self, number: str) -> None:
        cells = nbformat.read(find_lesson(number), 4).cells
        self.text = "\n".join(_strip_markdown(c.source) for c in cells if c.cell_type == "markdown")
        self._read: set[int] = set()

    def _find(self, phrase: str) -> list[tuple[str, ...]]:
        pattern = _NUMBER.join(map(re.escape, _strip_markdown(phrase).split("{}")))
        matches = list(re.finditer(pattern, self.text))
        assert matches, f"The lesson does not say: {phrase}"
        self._read.update(i for match in matches for i in range(*match.span()))
        return [match.groups() for match in matches]

    def says(self, phrase: str, *values: Any, rel: float = 0) -> None:
        """Wherever the phrase stands, its figures are these values, rounded as it writes them.

        A share is given as a fraction. ``rel`` is the slack for "about 3,000".
        """
        for figures in self._find(phrase):
            for written, value in zip(figures, values, strict=True):
                stated, rounding = _parse_number(written)
                tolerance = max(rounding * (1 + 1e-9), rel * abs(value))
                assert abs(stated - value) <= tolerance, f"{phrase}: {written} should be {value}"

    def figures(self, phrase: str) -> list[float]:
        """The phrase's figures, for a test of a bound such as "more than {}"."""
        (figures,) = set(self._find(phrase))
        return [_parse_number(written)[0] for written in figures]

    def unread(self) -> list[str]:
        """Each figure of two digits or more that no phrase has covered yet, in its context."""
        return [
            self.text[max(0, match.start() - 30) : match.end() + 20]
            for match in re.finditer(_DIGITS, self.text)
            if match.start() not in self._read and len(match[0]) > 1
        ]
