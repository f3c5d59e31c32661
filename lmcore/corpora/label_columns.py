"""Find the header, the label column and the text column of a table of labelled texts."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from lmcore.corpora.tables import (
    HEADER_SEARCH_ROWS,
    Column,
    ColumnKey,
    ParsedTable,
    Row,
    normalize_cell,
    quote_cell,
)
from lmcore.errors import InputError

MAX_LABEL_LENGTH = 200
FORMAT_ADVICE = (
    "Write a label, a comma and a text on each line, as in: spam, You have won a prize. "
    "Or give a folder that holds a file or a folder for each class."
)
# A heading states the labels if it is one of these, or if it contains one of _LABEL_WORDS.
_LABEL_HEADINGS = frozenset({"class", "category", "sentiment"})
_LABEL_WORDS = frozenset("label labels sentiment target rating stars polarity spam".split())
# These also head columns that are only metadata.
_CATEGORY_WORDS = frozenset("class category gender genre topic emotion intent stance score".split())
_TEXT_WORDS = frozenset(
    "text texts review message body content comment tweet sentence document description".split()
)
_METADATA_WORDS = frozenset("id name date timestamp title email sms".split())
_HEADING_WORDS = _LABEL_WORDS | _CATEGORY_WORDS | _TEXT_WORDS | _METADATA_WORDS
_DATE = re.compile(r"\d{1,4}[/.-]\d\d?[/.-]\d{1,4}\b.{0,30}|\d?\d:\d\d.{0,9}")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_WORD = re.compile(r"[\u2e80-\u9fff]{1,2}|\S+")  # Two CJK characters count as one word.
_SAMPLE_ROWS = 1000


class AmbiguousColumnsError(InputError):
    """An error for a table in which several columns could be the labels or the texts.

    Parameters
    ----------
    message : str
        The error message.
    columns : sequence of Column, optional
        All the columns of the table.

    Examples
    --------
    >>> import lmcore as lm
    >>> rows = "product,review,colour\\n" + "pen,It is good,red\\nmug,It is bad,blue\\n" * 5
    >>> table = lm.Corpus.from_bytes(rows.encode(), "reviews.csv")
    >>> try:
    ...     lm.read_labelled(table)
    ... except lm.corpora.AmbiguousColumnsError as error:
    ...     print([column.heading for column in error.columns])
    ['product', 'review', 'colour']
    """

    def __init__(self, message: str, columns: Sequence[Column] = ()) -> None:
        super().__init__(message)
        self.columns = list(columns)


def is_label_heading(cell: str) -> bool:
    """Return whether ``cell`` is a usual heading of class labels, such as "rating" or "gender"."""
    return normalize_cell(cell) in _LABEL_WORDS | _CATEGORY_WORDS


def apply_header(table: ParsedTable, *keys: ColumnKey | None) -> ParsedTable:
    """Return ``table`` with its header set, if it has one, and without its title.

    ``keys`` are the columns that the user asked for. A heading among them identifies the header.
    """
    top_rows = table.rows[:HEADER_SEARCH_ROWS]
    start = next((i for i, row in enumerate(top_rows) if row.count_filled_cells() > 1), 0)
    requested = {normalize_cell(key) for key in keys if isinstance(key, str)}
    for index, row in enumerate(top_rows[start:], start):
        if requested and requested <= set(map(normalize_cell, row.cells)):
            return _merge_unquoted_text(table.with_header(index))
    table = replace(table, rows=table.rows[start:])
    merged = _merge_unquoted_text(table)
    # The data starts at the first row that shares a value, such as its label, with another row.
    value_counts = _count_values(merged)
    leading_rows, known_rows = [], []
    for row, merged_row in zip(table.rows[:HEADER_SEARCH_ROWS], merged.rows):
        values = enumerate(map(normalize_cell, merged_row.cells))
        repeated = {value for index, value in values if value_counts[index, value] > 1}
        headings = [cell for cell in map(normalize_cell, row.cells) if cell]
        is_numbering = headings == [str(i) for i in range(len(headings))]  # pandas's default
        if is_numbering or not _HEADING_WORDS.isdisjoint(set(headings) - repeated):
            known_rows.append(row)
        elif repeated:
            break
        leading_rows.append(row)
    else:  # No value repeats, so nothing distinguishes a title from the data.
        leading_rows = leading_rows[:1]
    candidates = [row for row in leading_rows if row in known_rows or _resembles_header(table, row)]
    if not (candidates := candidates or known_rows):
        return merged
    # A title has fewer cells than the header, or has no known heading.
    header = max(candidates, key=lambda row: (row.count_filled_cells(), row in known_rows))
    return _merge_unquoted_text(table.with_header(table.rows.index(header)))


def _count_values(table: ParsedTable) -> Counter[tuple[int, str]]:
    """Count the distinct rows that have each short value, by column index and value."""
    return Counter(
        (index, normalize_cell(cell))
        for cells in {row.cells for row in table.rows}
        for index, cell in enumerate(cells)
        if len(cell) <= MAX_LABEL_LENGTH and cell.strip()
    )


def _resembles_header(table: ParsedTable, row: Row) -> bool:
    """Return whether a row whose label is unique is a header, and not data with a rare label."""
    cells = [cell for cell in map(str.strip, row.cells) if cell]
    if len(cells) < 2 or _has_number_or_date(cells):
        return False
    word_counts = [len(_WORD.findall(cell)) for cell in cells]
    return (
        max(word_counts) <= 3
        or sum(cell.endswith(("?", ":")) for cell in cells) > 1
        or not _HEADING_WORDS.isdisjoint(_split_heading(min(cells, key=len)))
        or _has_number_or_date(table.rows[-1].cells)
    )


def _has_number_or_date(cells: Sequence[str]) -> bool:
    return any(_NUMBER.fullmatch(cell) or _DATE.fullmatch(cell) for cell in map(str.strip, cells))


def _split_heading(heading: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower())


def _merge_unquoted_text(table: ParsedTable) -> ParsedTable:
    """In a two-column table, keep the delimiters that were typed without quotes in the text."""
    widths = Counter(len(row.cells) for row in table.rows)
    if table.delimiter in (None, "\t") or max(widths, default=0) <= 2:
        return table
    width, row_count = widths.most_common(1)[0]
    is_wide = width > 2 and row_count >= 0.9 * len(table.rows)
    first_cells = table.rows[0].cells
    is_prose = all(cell.startswith(" ") for cell in first_cells[1:])  # "spam, Win a prize, now"
    if table.header:
        if len(table.header) != 2 or (is_wide and not any(c.startswith(" ") for c in first_cells)):
            return table
    elif (is_wide or not widths[2]) and (not is_prose or _has_number_or_date(first_cells)):
        return table
    is_label_first = _is_label_first(table)
    delimiter, rows = str(table.delimiter), []
    for line_number, cells in table.rows:
        while len(cells) > 2 and not cells[-1].strip():
            cells = cells[:-1]
        # A row that quotes one delimiter uses the others as delimiters.
        is_unquoted = len(cells) > 2 and not any(delimiter in cell for cell in cells)
        if is_unquoted and is_label_first:
            cells = cells[0], delimiter.join(cells[1:])
        elif is_unquoted:
            cells = delimiter.join(cells[:-1]), cells[-1]
        rows.append(Row(line_number, cells))
    return replace(table, rows=rows)


def _is_label_first(table: ParsedTable) -> bool:
    """Return which end of the rows is headed as the label, or else has fewer distinct values."""
    label_words = _LABEL_WORDS | _CATEGORY_WORDS
    is_named = [not label_words.isdisjoint(_split_heading(cell)) for cell in table.header]
    if sum(is_named) == 1:
        return is_named[0]
    first_count, last_count = (len({row.cells[i].strip() for row in table.rows}) for i in (0, -1))
    return (first_count == 1, first_count) <= (last_count == 1, last_count)


class _ColumnProfile:
    """The statistics of a column that decide whether it can hold labels or texts."""

    def __init__(self, table: ParsedTable, column: Column) -> None:
        self.column, self.heading_words = column, _split_heading(column.heading)
        values = list(filter(None, (row.get_cell(column.index) for row in table.rows)))
        counts = Counter(normalize_cell(v) for v in values if len(v) <= MAX_LABEL_LENGTH)
        sample = values[:: len(values) // _SAMPLE_ROWS + 1] or [""]
        is_date = fmean(bool(_DATE.fullmatch(value)) for value in sample) > 0.5
        self.distinct_count = len(counts)
        self.mean_word_count = fmean(len(_WORD.findall(value[:2000])) for value in sample)
        self.is_textual = not is_date and fmean(any(map(str.isalpha, v)) for v in sample) > 0.5
        repeated_count = sum(count for count in counts.values() if count > 1)
        self.is_categorical = not is_date and 0 < len(values) <= 2 * repeated_count


def select_columns(
    table: ParsedTable, label_column: ColumnKey | None, text_column: ColumnKey | None
) -> tuple[Column, Column]:
    """Return the label column and the text column. One that is None must be unambiguous."""
    if not table.rows:
        raise InputError(f"{table.name} has no rows below its header.")
    profiles = {column.index: _ColumnProfile(table, column) for column in table.list_columns()}
    label = text = None
    if label_column is not None:
        label = profiles[table.find_column(label_column, "label_column")]
    if text_column is not None:
        text = profiles[table.find_column(text_column, "text_column")]
    if label and label is text:
        raise InputError(f"{table.name}: label_column and text_column are both {label.column}.")
    unused = [p for p in profiles.values() if p not in (label, text)]
    # An empty column with a known heading is kept, so that no other column silently replaces it.
    unused = [
        p for p in unused if p.column.example or not _HEADING_WORDS.isdisjoint(p.heading_words)
    ]
    labels = [label] if label else _find_label_candidates(table, unused, text is None)
    texts = [text] if text else _find_text_candidates([p for p in unused if [p] != labels])
    if len(labels) == len(texts) == 1:
        return labels[0].column, texts[0].column
    if len(profiles) < 2 or not (labels or table.header):
        raise InputError(f"Found no labels in {table.name}. {FORMAT_ADVICE}")
    roles = [role for role, matches in [("label", labels), ("text", texts)] if len(matches) != 1]
    candidates = labels if "label" in roles else texts
    example = f", as in {roles[0]}_column={candidates[-1].column.key!r}" if candidates else ""
    raise AmbiguousColumnsError(
        f"{table.name} does not state which column is the {' and which is the '.join(roles)}. "
        f"The columns: {table.describe_columns()}. Give "
        f"{' and '.join(f'{role}_column' for role in roles)} as a heading or an index{example}.",
        table.list_columns(),
    )


def _find_label_candidates(
    table: ParsedTable, profiles: list[_ColumnProfile], includes_text: bool
) -> list[_ColumnProfile]:
    """Return the columns headed as labels or, if there are none, those whose values repeat."""
    if stated := [p for p in profiles if p.heading_words in (["label"], ["labels"])]:
        return stated
    # A heading such as "Why did you give this rating?" is above texts, not labels.
    plausible = [p for p in profiles if p.mean_word_count < 3 or p.is_categorical]
    exact = [p for p in plausible if " ".join(p.heading_words) in _LABEL_HEADINGS]
    named = [p for p in plausible if p in exact or not _LABEL_WORDS.isdisjoint(p.heading_words)]
    categories = [p for p in plausible if not _CATEGORY_WORDS.isdisjoint(p.heading_words)]
    if named:
        named += [p for p in categories if p not in named and not exact]
        # Columns such as target and target_name encode the same classes, so either will do.
        label_rows = {tuple(row.get_cell(p.column.index) for p in named) for row in table.rows}
        if all(p.distinct_count == len(label_rows) for p in named):
            return [min(named, key=lambda p: len(p.heading_words))]
        return named
    if len(categories) == 1 and len(profiles) == 1 + includes_text:
        return categories
    candidates = [p for p in profiles if p.is_categorical or p in categories]
    candidates = [p for p in candidates if p.distinct_count > 1] or candidates
    if includes_text and len(candidates) > 1:  # Texts can repeat too.
        longest = max(profiles, key=lambda p: (p.mean_word_count, p.distinct_count))
        if longest.distinct_count > min(p.distinct_count for p in candidates) or (
            longest.mean_word_count >= 3
        ):
            return [p for p in candidates if p is not longest]
    return candidates


def _find_text_candidates(profiles: list[_ColumnProfile]) -> list[_ColumnProfile]:
    """Return the column headed as the text, or else those that hold phrases, or else any words."""
    candidates = [
        p
        for p in profiles
        if p.is_textual or not (p.column.example or _TEXT_WORDS.isdisjoint(p.heading_words))
    ]
    if any(p.mean_word_count > 2 for p in candidates):
        candidates = [p for p in candidates if p.column.example]
    if stated := [p for p in candidates if p.heading_words == ["text"]]:
        return stated
    named = [p for p in candidates if not _TEXT_WORDS.isdisjoint(p.heading_words[-1:])]
    if len(named) == 1 and named[0].mean_word_count == max(p.mean_word_count for p in candidates):
        return named
    # Under a heading, two words can be a name. Without one, they can be a part of the text.
    phrases = [
        p for p in candidates if p.mean_word_count > (2 if p.column.heading else 1) or p in named
    ]
    return phrases or candidates


def check_row_widths(table: ParsedTable) -> None:
    """Raise if a row has more cells than the table has columns, so that its cells are shifted."""
    widths = Counter(len(row.cells) for row in table.rows)
    width = len(table.header) or max(widths, key=widths.__getitem__, default=0)
    for line_number, cells in table.rows:
        if any(map(str.strip, cells[width:])):
            raise InputError(
                f"{table.name}, line {line_number}: {quote_cell(*cells)} has {len(cells)} cells, "
                f"but the table has {width} columns. Put double quotation marks around a text "
                f"that contains {table.delimiter!r}."
            )
