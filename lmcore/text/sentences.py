"""Sentence splitting by rule. It needs no trained model, and so no download.

It knows English abbreviations only, and never ends a sentence at one: "Mr. Wells" stays whole at
the price of missing the end of "... and so on, etc. Next".
"""

import re
import unicodedata
from itertools import pairwise
from reprlib import repr as brief

from lmcore.errors import ShapeError
from lmcore.progress import track_progress

LONG_TEXT = 3_000_000  # characters, from which splitting shows its progress
ABBREVIATIONS = frozenset(
    "mr mrs ms messrs dr prof rev hon gen col capt lt sgt gov sen st mt jr sr vs etc cf viz "
    "approx inc ltd co corp dept vol pp ch fig eq al jan feb apr aug sept oct nov dec".split()
)
_OPENERS = "'\"‘“«„‚»‹›([_*¿¡—- "
_CLOSERS = "'\"’”»)\\]_*」』）"
_TERMINATORS = ".!?…؟۔।॥።。！？"
# Reference marks, such as [1], [a], [note 2], [citation needed], [3]: 45 and superscript digits.
_CITATION = r"(?:\[[^\[\]]{1,30}\](?::[ \u200a]?\d+(?:[–-]\d+)?)?|[⁰¹²³⁴-⁹]+)"
# German closes a quotation with a mark that opens one in English, and French puts a space before
# the closing mark. These marks close a quotation only if no word follows them directly.
_FOREIGN_CLOSERS = rf"(?:[“‘«‹›]| [»›])[{_CLOSERS}“‘«‹›]*+(?![^\s\[])"
_SUFFIX = rf"[{_CLOSERS}]*+(?:{_FOREIGN_CLOSERS})?"
# A run of terminators, its closing marks and its citations. Only an East Asian terminator needs no
# space after it.
_STOP = re.compile(
    rf"(?P<mark>[{_TERMINATORS}](?<![.!?…].)[.!?…。！？]*+{_SUFFIX})"
    rf"{_CITATION}*+"
)
_LAST_STOP = re.compile(rf"[{_TERMINATORS}]{_SUFFIX}{_CITATION}*+$")
_FULL_STOP = re.compile(rf"[.।。]{_SUFFIX}{_CITATION}*+$")
_STOP_WINDOW = 80  # characters at the end of a line that are searched for its terminator
_PAUSE = re.compile("[,;:—，、；،]")
_MIN_WRAP_WIDTH = 20  # nobody wraps prose at fewer characters than this
_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]|[A-HJ-Z]")
_BLANK_LINE = re.compile(r"\n\s*\n")


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    """Whether this stop ends a sentence, in text whose white space is single spaces."""
    mark, after = stop["mark"], text[stop.end() : stop.end() + 2]
    if mark[0] in "。！？" or not after:
        return True
    if after[0] != " ":
        return False  # 3.14, example.org
    if mark != ".":
        return not after[1].islower()  # 'Why?' said he.
    word = text[max(stop.start() - 12, 0) : stop.start()].rpartition(" ")[2].lstrip("'\"‘“„‚«»([")
    if word.lower() == "no":
        return not after[1].isdigit()
    return word.lower() not in ABBREVIATIONS and not _INITIALS.fullmatch(word)


def _split_prose(text: str) -> list[str]:
    text = " ".join(text.split())
    ends = [stop.end() for stop in _STOP.finditer(text) if _ends_sentence(text, stop)]
    pieces = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, None]))
    return [piece for piece in pieces if piece]


def split_paragraphs(text: str) -> list[str]:
    """Split `text` at blank lines."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return list(filter(None, map(str.strip, _BLANK_LINE.split(text))))


def _is_prose(lines: list[str], sentences: list[str]) -> bool:
    """Whether sentences run on across these lines, as they do not in lyrics, headlines or chat."""
    break_count, width = len(lines) - 1, max(map(len, lines))
    has_terminator = [_LAST_STOP.search(line[-_STOP_WINDOW:]) is not None for line in lines]
    is_terminated = has_terminator[-1] or unicodedata.category(lines[-1][-1]).startswith("P")
    full_stops = [_FULL_STOP.search(sentence[-_STOP_WINDOW:]) is not None for sentence in sentences]
    # The first letter after each line that does not end in a stop.
    continuation_initials = [
        b.lstrip(_OPENERS)[:1] for b, has_stop in zip(lines[1:], has_terminator) if not has_stop
    ]
    inner_stops = len(sentences) - 1 - (break_count - len(continuation_initials))
    pause_count = len(_PAUSE.findall("".join(lines)))

    # Punctuation that is independent of the line breaks, as in verse.
    if 4 * inner_stops > break_count and inner_stops > break_count - len(continuation_initials):
        return True
    if (
        is_terminated
        and 2 * pause_count > break_count
        and any(_PAUSE.match(line[-1]) for line in lines[:-1])
    ):
        return True

    # A line was wrapped if the next word would not have fitted on it.
    full_line_count = sum(
        len(a) + len(b[:15].split(" ")[0]) >= 0.85 * width for a, b in pairwise(lines)
    )
    is_wrapped = width >= _MIN_WRAP_WIDTH and 3 * full_line_count >= 2 * break_count
    capital_count = 0 if lines[0].isupper() else sum(map(str.isupper, continuation_initials))
    if capital_count == len(continuation_initials) > 1 + full_stops[-1]:
        return is_wrapped and all(full_stops) and 2 * pause_count > break_count  # as German can be
    starts_capitalized = [not sentence.lstrip(_OPENERS)[:1].islower() for sentence in sentences]
    if is_wrapped and is_terminated:
        return (
            starts_capitalized[0]
            or any(full_stops[:-1])
            or (full_line_count == break_count and (pause_count > 0 or width > 60))
        )
    if is_wrapped:
        return inner_stops > 0 or (
            starts_capitalized[0]
            and pause_count > 0
            and 2 * capital_count < len(continuation_initials)
        )

    # The lines were broken manually, so they are prose only if they form plausible sentences.
    if any(a[-1] in "?!" and b[0].islower() for a, b in pairwise(lines)):
        return False
    if len(sentences) > 1:
        return is_terminated and (all(starts_capitalized) or all(full_stops))
    return is_terminated and starts_capitalized[0] and (full_stops[0] or break_count == 1)


def split_paragraph(paragraph: str) -> list[str]:
    """Split one paragraph into sentences."""
    prose, lines = _split_prose(paragraph), [line.strip() for line in paragraph.split("\n")]
    if len(lines) == 1 or _is_prose(lines, prose):
        return prose
    return [sentence for line in lines for sentence in _split_prose(line)]


def split_sentences(text: str) -> list[str]:
    """Split a text into sentences, by rules that know English abbreviations only.

    A blank line always ends a sentence. So does a single line end, except in wrapped prose.

    Parameters
    ----------
    text : str
        The text.

    Returns
    -------
    list of str
        The sentences, each on one line.

    Raises
    ------
    InputError
        If `text` is not a string.

    Examples
    --------
    >>> import lmcore as lm
    >>> lm.split_sentences("Mr. Li ran home. It rained.")
    ['Mr. Li ran home.', 'It rained.']
    """
    if not isinstance(text, str):
        raise ShapeError(
            f"text must be a string, like 'It ran. It stopped.', but got {brief(text)}."
        )
    paragraphs = split_paragraphs(text)
    if len(text) > LONG_TEXT:
        paragraphs = track_progress("Splitting sentences", paragraphs, unit=" paragraphs")
    return [sentence for paragraph in paragraphs for sentence in split_paragraph(paragraph)]
