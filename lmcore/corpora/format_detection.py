"""Classify a user's text as prose, tagged words or a table, where its extension allows several."""

import re
from collections import Counter
from enum import Enum, auto
from itertools import pairwise, zip_longest

from lmcore.corpora.label_columns import is_label_heading
from lmcore.corpora.line_prefixes import (
    has_paragraph_numbers,
    has_time_stamps,
    starts_with_time_stamp,
)
from lmcore.corpora.tables import TABLE_EXTENSIONS, split_rows
from lmcore.corpora.tagged import KNOWN_TAG
from lmcore.corpora.tagged_rows import NUMBER, detect_separator, is_tagged_header, matches_most
from lmcore.documents import get_extension
from lmcore.errors import InputError

TAGGED_EXTENSIONS = (".conllu", ".conllup", ".conll", ".iob2", ".iob", ".bio")
SAMPLE_LENGTH = 30_000
FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_UNSUPPORTED_EXTENSIONS = {
    **dict.fromkeys([".json", ".jsonl", ".ipynb", ".xml", ".tex", ".ass", ".ssa"], ".txt"),
    **dict.fromkeys([".doc", ".odt", ".rtf", ".pages"], ".docx"),
    **dict.fromkeys([".xls", ".xlsb", ".ods", ".numbers"], ".xlsx"),
}
# The openings with which a file declares a format that its extension does not.
_DECLARATIONS = {
    r"(?i)\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b": "HTML. Save it as a .html file",
    r"(?s)\s*<(\?xml|(doc|text|seg|article|corpus)\b.*</\2>)": "XML. Save its words as a .txt file",
    r"\s*WEBVTT": "WebVTT subtitles. Save it as a .vtt file",
    r"\s*\d+\n[\d:,.]+ --> ": "SubRip subtitles. Save it as a .srt file",
    r'[\s\[]*\{\s*"[^"\n]*"\s*:|\s*\[\s*"[^"\n]*",\s*"': "JSON. Save its words as a .txt file",
    r"(\s|%.*\n)*+\\documentclass": "LaTeX. Use the PDF file that it compiles to",
    r"\s*([^\s/]+/[\w$+*.,:'`()-]{1,12}\s+){12}": "word/TAG text. Put each word on its own line",
}
_UPPER_CASE_TAG = re.compile(r"[A-Z][A-Z0-9$+_|*-]*|[BIESLU]-.+")
# Several words, or a long run of CJK characters, but not a CoNLL-U row with spaces for tabs.
_PHRASE = re.compile(r"(?s)(?!\d+ .* _)\S+\s(\S+\s.+|[a-z].*)|[^\0-\u2e7f]{7}.*")


class ContentType(Enum):
    """What a user's file contains."""

    PROSE = auto()
    TAGGED = auto()
    TABLE = auto()


class UnsupportedFormatError(InputError):
    """Reading the file as prose would count its markup or its other columns as words."""


def reject_unsupported_extension(name: str) -> None:
    """Raise if the extension of ``name`` is that of a known format which lmcore cannot read."""
    if (extension := get_extension(name)) in _UNSUPPORTED_EXTENSIONS:
        raise UnsupportedFormatError(
            f"{name} is a {extension} file, which lmcore does not read. Save its contents as a "
            f"{_UNSUPPORTED_EXTENSIONS[extension]} file."
        )


def detect_content_type(text: str, name: str) -> ContentType:
    """Classify the plain text of the file ``name``."""
    sample, extension = text[:SAMPLE_LENGTH], get_extension(name)
    if extension not in TABLE_EXTENSIONS:
        for pattern, description in _DECLARATIONS.items():
            if re.match(pattern, sample):
                raise UnsupportedFormatError(f"{name} is {description}.")
    first_line = sample.lstrip().partition("\n")[0]
    if FASTTEXT_LABEL.search(first_line):
        return ContentType.TABLE
    content_type = _classify_columns(sample, extension)
    if content_type == ContentType.PROSE or extension in TABLE_EXTENSIONS + TAGGED_EXTENSIONS:
        return content_type
    has_header = re.search(r"[\t,;]\S", first_line) and not starts_with_time_stamp(first_line)
    if has_time_stamps(sample) and not has_header:
        return ContentType.PROSE
    if content_type == ContentType.TABLE and has_paragraph_numbers(sample):
        return ContentType.PROSE
    return content_type


def _classify_columns(sample: str, extension: str) -> ContentType:
    # A comment line is blanked, and not deleted, to keep the gaps between sentences.
    lines = ["" if line.startswith("#") else line.strip() for line in sample.split("\n")]
    separator = detect_separator(lines)
    if separator in ",;":
        rows_by_line = dict(split_rows(lines, separator))
    else:
        pattern = re.compile(f"[\t{separator}]+")
        rows_by_line = {n: tuple(pattern.split(line)) for n, line in enumerate(lines) if line}
    rows = list(rows_by_line.values())
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if 3 * widths.total() <= 2 * len(rows):
        return ContentType.PROSE
    width, row_count = widths.most_common(1)[0]
    is_rectangular = 3 * row_count >= 2 * len(rows)
    cells = ([cell.strip(' "') for cell in row[: min(width, 20)]] for row in rows)
    columns = list(zip_longest(*cells, fillvalue=""))
    has_tags = any(matches_most(KNOWN_TAG, column) for column in columns)
    if separator == " ":
        # Spaces divide prose too, so the tags must be evident: upper case, or few and repeated.
        is_upper = [matches_most(_UPPER_CASE_TAG, column) for column in columns]
        has_tags = has_tags or (any(is_upper) and not is_upper[0] and len(rows) > 2)
        type_counts = [len(set(column)) for column in columns]
        has_few_tags = len(rows) > 50 and 2 < type_counts[-1] < max(type_counts) / 2
        is_declared = extension in TAGGED_EXTENSIONS and len(rows) > 2
        is_tagged = (has_tags and (is_rectangular or width < 5)) or (
            is_rectangular and width < 4 and (is_declared or (has_few_tags and "\n\n" in sample))
        )
        return ContentType.TAGGED if is_tagged and len(rows) > 1 else ContentType.PROSE
    # In prose a space follows a comma, unless it is inside a number.
    unspaced_count = sum(len(row) > 1 and not re.match(r" |\d{3}( |$)", row[1]) for row in rows)
    is_delimited = (
        separator == "\t"
        or extension in TABLE_EXTENSIONS
        or (is_rectangular and (has_tags or 2 * unspaced_count > len(rows)))
    )
    if not is_delimited or (len(rows) == 1 and not (has_tags and separator == "\t")):
        return ContentType.PROSE
    if has_tags and extension in TAGGED_EXTENSIONS:
        return ContentType.TAGGED
    has_phrases = any(matches_most(_PHRASE, column) for column in columns)
    if has_phrases or all(matches_most(NUMBER, column) for column in columns[1:]):
        return ContentType.TABLE
    # One word and a category in each row is a tagged file only if something marks it as one.
    line_numbers = [number for number, row in rows_by_line.items() if sum(map(bool, row)) > 1]
    gap_count = sum(after > before + 1 for before, after in pairwise(line_numbers))
    if extension in TABLE_EXTENSIONS and any(map(is_label_heading, rows[0])):
        gap_count = 0  # The empty rows of a "name,gender" table are not sentence boundaries.
    is_tagged = (
        has_tags
        or extension in TAGGED_EXTENSIONS
        or any(is_tagged_header(row) and "text" not in map(str.lower, row) for row in rows[:10])
        or len(rows) < 50 * gap_count
        or any(
            f" {' '.join(column)}".count(" 1 2 3 ") > 1 for column in columns[:2]
        )  # word numbers
    )
    return ContentType.TAGGED if is_tagged else ContentType.TABLE
