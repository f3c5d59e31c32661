"""Remove the time stamps of chat logs and diaries, and the numbers of numbered paragraphs."""

import re
from itertools import pairwise

_SPACE = r"[ \xa0\u202f]"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6}|Today|Yesterday)"
_DATE = (
    rf"(?:(?:{_WEEKDAY},? )?(?:\d{{1,4}}[/.-]\d\d?[/.-]\d{{1,4}}"
    rf"|(?:{_DAY} {_MONTH}|{_MONTH} {_DAY})(?:,? \d{{4}})?)|{_WEEKDAY})"
)
_MERIDIEM = rf"(?:{_SPACE}?(?:[AaPp][Mm]\b|[ap]\. ?m\.))"
_TIME = (
    rf"(?:\d?\d:[0-5]\d(?::\d\d)?(?:[.,]\d+)?{_MERIDIEM}?|\d?\d(?:\.\d\d)?{_MERIDIEM})"
    r"(?:Z|[+-]\d\d:?\d\d| (?:UTC|GMT)(?:[+-]\d\d:\d\d)?)?(?!\w)"
)
_STAMP = rf"(?:{_DATE}(?:,?{_SPACE}| at |T)(?:{_TIME}|\d\d\.\d\d\b)|{_TIME}(?:, {_DATE})?)"
_BRACKETED_STAMP = rf"[\[(](?:{_STAMP}|{_DATE})[\])]"
_SPEAKER = r"[^\s\[(]{1,30}(?: [^\s\[(]{1,30}){0,2},?"
# A time stamp starts its line, or follows the speaker's name.
_TIME_STAMP = re.compile(
    rf"^[ \t\u200e]*+(?:(?:{_BRACKETED_STAMP}|{_STAMP}(?: ?[-–] ?{_TIME})?)(?: [-–—]|[:,])?[ \t]*"
    rf"|(?P<speaker>{_SPEAKER})(?: {_BRACKETED_STAMP}(?=:|$)|(?: — |  +|\t|(?<=,) ){_STAMP}$))",
    re.M,
)
_VERSE_NUMBER = re.compile(r"^\d+:\d\b", re.M)  # "3:1" shows that "3:16" is not a time either.
_PARAGRAPH_NUMBER = re.compile(
    r"^ *(?:(?P<bare>\d+)|\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+|\[\d+\]"
    r"|\(?(?:\d+|[a-z]|[ivx]+)[.)]|[•◦*-])\t(?=[^\t\n]+$)",
    re.M,
)


def starts_with_time_stamp(line: str) -> bool:
    """Return whether ``line`` opens a message or a diary entry."""
    return bool(_TIME_STAMP.match(line))


def has_time_stamps(sample: str) -> bool:
    """Return whether more lines have a time stamp than wrapped prose would have by chance."""
    stamp_count = sum(1 for _ in _TIME_STAMP.finditer(sample))
    line_count = sum(1 for line in sample.split("\n") if line.strip())
    is_frequent = stamp_count >= max(3, line_count / 30) or 2 * stamp_count > line_count
    return is_frequent and not _VERSE_NUMBER.search(sample)


def remove_time_stamps(text: str) -> str:
    """Replace each time stamp by a blank line, so that no sentence spans two messages."""
    return _TIME_STAMP.sub(lambda match: f"\n{match['speaker'] or ''}", text).strip()


def has_paragraph_numbers(sample: str) -> bool:
    """Return whether most tabs follow a paragraph number or a bullet, and precede a phrase."""
    matches = list(_PARAGRAPH_NUMBER.finditer(sample))
    tab_line_count = sum("\t" in line.strip() for line in sample.split("\n"))
    # Bare numbers that repeat are class labels, and numbered single words are a tagged file.
    numbers = [int(match["bare"][:18]) for match in matches if match["bare"]]
    phrase_count = sum(" " in sample[m.end() : m.end() + 80].partition("\n")[0] for m in matches)
    return 2 * phrase_count > tab_line_count and all(a < b for a, b in pairwise(numbers))


def remove_paragraph_numbers(text: str) -> str:
    """Replace each paragraph number by a blank line."""
    return _PARAGRAPH_NUMBER.sub("\n", text).strip()
