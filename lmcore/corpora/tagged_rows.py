"""Apply the conventions of tagged files to a table: space separators, comments and titles."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from lmcore.corpora.tables import find_best_delimiters, quote_cell, split_lines, split_rows

Rows = dict[int, tuple[str, ...]]  # cells by line number, so a gap in the numbers is a blank line
SAMPLE_ROWS, MAX_COLUMNS = 500, 100  # the rows and columns that the layout is worked out from
WORD_HEADING = re.compile(r"(word|token)s?|(word.?)?form|text", re.I)
TAG_HEADING = re.compile(
    r"([ux]?pos|ner?|bio|iob2?|chunk|entity|entities|part.of.speech)(.?(tag|label)s?)?"
    r"|(tag|label)s?",
    re.I,
)
NUMBER = re.compile(r"[0-9]{1,9}([-.][0-9]{1,9})?")  # CoNLL-U also has "1-2" and "2.1"
_SPACED_CONLLU = re.compile(r"(?=.* )(?=.*[ \t]_)[0-9.-]+([ \t]+[^ \t]+){9}")
_COMMENT = re.compile(r"#+( |$)|#[\w.]+ = ")
_QUOTED = re.compile(r'"([^"]|"")+"')
_FIELD = re.compile(r"[^ \t]+")  # not str.split, which also splits at a no-break space


class RowError(Exception):
    """A line number and what is wrong there."""


def read_rows(text: str) -> tuple[Rows, tuple[str, ...], str]:
    """Return the rows that hold words, the header if there is one, and the separator."""
    lines = split_lines(text)
    separator = detect_separator(lines)
    rows: Rows = {}
    if separator == " ":
        rows = {
            n: tuple(fields) for n, line in enumerate(lines, 1) if (fields := _FIELD.findall(line))
        }
    else:
        # In a tab-separated tagged file, a quotation mark is usually a word.
        for n, cells in split_rows(lines, separator, multiline=False, quoting=separator != "\t"):
            rows[n] = _clean_cells(cells, lines[n - 1], separator)
    if "-DOCSTART-" in text:
        rows = {n: row for n, row in rows.items() if row[0] != "-DOCSTART-"}
    if separator in "\t " and '"' in text:
        rows = _remove_quoting(rows)
    header = _pop_header(rows)
    if not (rows := _remove_comments(rows, separator)):
        raise RowError(1, "there are no tagged words. Put a word and its tag on each line.")
    _drop_title(rows)
    if separator == "\t" and not header and len(set(map(len, rows.values()))) > 1:
        closed = {n: tuple(filter(None, row)) for n, row in rows.items()}
        if len(set(map(len, closed.values()))) == 1:  # lined up by eye, with runs of tabs
            rows = closed
    return rows, header, separator


def detect_separator(lines: list[str]) -> str:
    """Return the separator that divides the most lines."""
    filled = (line.strip() for line in lines if line.strip(" \t,;") and line[0] != "#")
    sample = list(islice(filled, SAMPLE_ROWS)) or lines[:SAMPLE_ROWS]
    if matches_most(_SPACED_CONLLU, sample) and any(
        0 < line.count("\t") < 9 for line in sample[:1]
    ):
        return " "
    separator = [*find_best_delimiters(sample, "\t;,"), "\t"][0]
    return max([separator, " "], key=lambda mark: sum(mark in line for line in sample))


def _clean_cells(cells: tuple[str, ...], line: str, separator: str) -> tuple[str, ...]:
    """Strip the cells of one line, and drop its trailing empty cells."""
    if separator != "\t" and line.startswith("# "):
        return (line.rstrip(),)
    # Spaces typed for a tab: "dog NOUN", but not "New York", which has lost its tag.
    is_spaced = separator == "\t" and len(cells) == 1 and line[0] != "#"
    if is_spaced and line.rstrip().rpartition(" ")[2].isupper():
        return tuple(_FIELD.findall(line))
    while not cells[-1].strip():
        cells = cells[:-1]
    return tuple(cell.strip(" ") for cell in cells) if " " in line else cells


def _remove_quoting(rows: Rows) -> Rows:
    """Undo a spreadsheet's quoting. In other files a quotation mark is a word like any other."""
    quoted = {cell for row in rows.values() for cell in row if '"' in cell and cell[:2] != "# "}
    has_required_quotes = any(re.search('[",;]', cell[1:-1]) for cell in quoted)
    has_all_quoted_row = any(len(row) > 1 and quoted.issuperset(row[:2]) for row in rows.values())
    if not (all(map(_QUOTED.fullmatch, quoted)) and (has_required_quotes or has_all_quoted_row)):
        return rows
    plain = {cell: cell[1:-1].replace('""', '"') for cell in quoted}
    return {n: tuple(plain.get(cell, cell) for cell in row) for n, row in rows.items()}


def _remove_comments(rows: Rows, separator: str) -> Rows:
    """Return the rows less the comments above each sentence. "#" and "#tag" can also be words."""
    plain = {n: row for n, row in rows.items() if not row[0].startswith("#")}
    width, tags = find_modal_width(plain or rows), {row[-1] for row in plain.values()}
    if width > 2 and matches_most(NUMBER, [row[0] for row in islice(plain.values(), SAMPLE_ROWS)]):
        return plain
    lower_case_tags = any(tag != tag.upper() for tag in tags)
    kept: Rows = {}
    for n, row in rows.items():
        if n in plain or n - 1 in kept or not _COMMENT.match(" ".join(row)):
            kept[n] = row
        elif len(row) == width and not row[0].startswith("# ") and "=" not in row[1:3]:
            if separator != " " or row[-1] in tags or row[-1] == row[-1].upper():
                kept[n] = row
            elif lower_case_tags:
                raise RowError(
                    n, f"{quote_cell(*row)} may be a comment or a word. Use tabs between columns."
                )
    return kept


def is_tagged_header(row: Sequence[str]) -> bool:
    """Return whether ``row`` has a heading for words and a heading for tags."""
    return any(map(WORD_HEADING.fullmatch, row)) and any(map(TAG_HEADING.fullmatch, row))


def _pop_header(rows: Rows) -> tuple[str, ...]:
    """Remove the row that names the columns, any repeats of it, and any title above it."""
    top = list(islice(((n, row) for n, row in rows.items() if row[0][:1] != "#"), 10))
    for i, (line, row) in enumerate(top):
        if is_tagged_header(row):
            tags = {other[-1] for other in islice(rows.values(), i + 1, SAMPLE_ROWS)}
            if any(above[-1] in tags for _, above in top[:i]):
                break
            for n in [n for n, other in rows.items() if other == row or n < line]:
                del rows[n]
            return row
    return ()


def _drop_title(rows: Rows) -> None:
    """Remove a first paragraph that is plainly prose."""
    width, last = find_modal_width(rows), next(n for n in rows if n + 1 not in rows)
    title = {n: rows[n] for n in range(next(iter(rows)), last + 1)}
    tags = {row[-1] for row in islice(rows.values(), len(title), len(title) + SAMPLE_ROWS)}
    if tags and all(
        len(row) != width and " " in " ".join(row) and tags.isdisjoint(row) and not row[0].isdigit()
        for row in title.values()
    ):
        for n in title:
            del rows[n]


def find_modal_width(rows: Rows) -> int:
    counts = Counter(map(len, rows.values()))
    return max(counts, key=lambda width: (width > 1, counts[width], width == 10), default=0)


def matches_most(pattern: re.Pattern[str], cells: Sequence[str]) -> bool:
    return 2 * sum(bool(pattern.fullmatch(cell)) for cell in cells) > len(cells)


def find_headings(pattern: re.Pattern[str] | str, header: Iterable[str]) -> list[int]:
    """Return the columns whose heading fits the pattern."""
    return [i for i, heading in enumerate(header) if re.fullmatch(pattern, heading.lower())]
