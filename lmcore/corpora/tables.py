"""The table reader: a header and rows with line numbers, from CSV, TSV and Excel files."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from numbers import Integral
from pathlib import Path
from reprlib import repr as brief
from typing import NamedTuple

lazy from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from lmcore.decoding import MAX_BYTES, EmptyTextError, decode_text, detect_encoding
from lmcore.documents import decompress, get_extension, open_archive, report_damage
from lmcore.errors import InputError, ShapeError
from lmcore.files import PathLike, read_bytes

WORKBOOK_EXTENSIONS = (".xlsx", ".xlsm")
TABLE_EXTENSIONS = (".csv", ".tsv", *WORKBOOK_EXTENSIONS)
DELIMITERS = "\t;,|"
HEADER_SEARCH_ROWS = 20
MAX_SHEET_CELLS = 50_000_000
_SAMPLE_ROWS = 500
_DELIMITER_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.I)  # Excel's convention

type ColumnKey = str | int


class AmbiguousSheetError(InputError):
    """A workbook has several sheets, whose names are in ``sheet_names``."""

    def __init__(self, message: str, sheet_names: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.sheet_names = list(sheet_names)


class Row(NamedTuple):
    """The cells of one record, as the file has them, and the line on which it starts."""

    line_number: int
    cells: tuple[str, ...]

    def get_cell(self, index: int) -> str:
        """Return the stripped cell at ``index``, or "" if the row is shorter."""
        return self.cells[index].strip() if index < len(self.cells) else ""

    def count_filled_cells(self) -> int:
        """Count the cells that are not blank."""
        return sum(bool(cell.strip()) for cell in self.cells)


class Column(NamedTuple):
    """One column of a table.

    Attributes
    ----------
    index : int
        The index, from 0.
    heading, example : str
        The heading, which may be empty, and the first value.
    key : str or int
        The value of `label_column` or `text_column` that selects this column.

    Examples
    --------
    >>> import lmcore as lm
    >>> [column.key for column in lm.corpora.list_columns("sample-reviews")]
    ['label', 'text']
    """

    index: int  # type: ignore[assignment]
    heading: str
    example: str
    key: ColumnKey

    def __str__(self) -> str:
        return self.heading or f"{self.index} ({quote_cell(self.example)}, ...)"


@dataclass(frozen=True)
class ParsedTable:
    """The non-empty rows of a table file.

    Attributes
    ----------
    name : str
        The file name, for error messages.
    rows : list of Row
        The rows below the header.
    delimiter, encoding : str or None
        How the file was read. Both are None for a workbook.
    header : tuple of str
        The headings. It is empty if the table has no header.
    title_rows : list of Row
        The rows above the header.
    """

    name: str
    rows: list[Row]
    delimiter: str | None = None
    encoding: str | None = None
    header: tuple[str, ...] = ()
    title_rows: list[Row] = field(default_factory=list)

    def with_header(self, row_index: int) -> ParsedTable:
        """Return the table with ``rows[row_index]`` as its header, and no repeats of that row."""
        header = self.rows[row_index].cells
        rows = [row for row in self.rows[row_index + 1 :] if row.cells != header]
        return replace(self, rows=rows, header=header, title_rows=self.rows[:row_index])

    def list_columns(self) -> list[Column]:
        """List the columns that have a heading or a value."""
        examples: dict[int, str] = {}
        for row in self.rows:
            for index, cell in enumerate(row.cells):
                if index not in examples and cell.strip():
                    examples[index] = cell.strip()
        headings = {i: " ".join(cell.split()) for i, cell in enumerate(self.header) if cell.strip()}
        heading_counts = Counter(map(normalize_cell, headings.values()))
        columns = []
        for index in sorted({*examples, *headings}):
            heading = headings.get(index, "")
            key = heading if heading_counts[normalize_cell(heading)] == 1 else index
            columns.append(Column(index, heading, examples.get(index, ""), key))
        return columns

    def describe_columns(self) -> str:
        """Describe the columns for an error message."""
        columns = self.list_columns()
        descriptions = [f"{c.index} is {quote_cell(c.heading or c.example)}" for c in columns[:30]]
        return ", ".join(descriptions) + ", ..." * (len(columns) > 30)

    def find_column(self, key: ColumnKey, parameter_name: str) -> int:
        """Return the index of the column with this heading, in any letter case, or this index."""
        if isinstance(key, str):
            expected = normalize_cell(key)
            indices = [i for i, cell in enumerate(self.header) if normalize_cell(cell) == expected]
        elif isinstance(key, Integral) and not isinstance(key, bool):
            indices = [column.index for column in self.list_columns() if column.index == key]
        else:
            raise ShapeError(
                f"{parameter_name} must be a heading or an index from 0, but got {brief(key)}."
            )
        if len(indices) != 1:
            problem = "several columns. Give an index" if indices else "no column"
            raise InputError(
                f"{self.name}: {parameter_name}={brief(key)} matches {problem}. "
                f"The columns: {self.describe_columns()}."
            )
        return indices[0]


def read_table(
    path: PathLike,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    is_header: Callable[[tuple[str, ...]], object] | None = None,
    max_bytes: int = MAX_BYTES,
) -> ParsedTable:
    """Read a delimited text file or an Excel workbook.

    Parameters
    ----------
    path : str or path
        The file. A name that ends in ``.xlsx`` is a workbook.
    encoding : str, optional
        The encoding of a text file. By default it is detected.
    sheet : str, optional
        The sheet to read, if a workbook has several.
    is_header : callable, optional
        A test on a row's cells. The header is the first of the top 20 rows that passes. By default
        it is the first that fills over half of the columns.
    max_bytes : int
        The size limit, after decompression.

    Returns
    -------
    ParsedTable

    Raises
    ------
    InputError
        If the file is unreadable, or its encoding, delimiter or sheet is ambiguous.

    Examples
    --------
    >>> table = read_table(Path(__file__).with_name("sample_reviews.tsv"))
    >>> table.header, table.rows[0].line_number, table.delimiter
    (('label', 'text'), 2, '\\t')
    """
    data, name = read_bytes(path, max_bytes), Path(path).name
    data = decompress(data, name, max_bytes)
    if get_extension(name) in WORKBOOK_EXTENSIONS:
        table = parse_workbook(data, name, sheet, max_bytes)
    else:
        encoding = detect_encoding(data, name) if encoding is None else encoding
        table = replace(parse_table(decode_text(data, name, encoding), name), encoding=encoding)
    top_rows = table.rows[:HEADER_SEARCH_ROWS]
    column_count = max((row.count_filled_cells() for row in top_rows), default=0)
    for index, row in enumerate(top_rows):
        if is_header(row.cells) if is_header else 2 * row.count_filled_cells() > column_count:
            return table.with_header(index)
    return table


def parse_table(text: str, name: str, delimiters: str = DELIMITERS) -> ParsedTable:
    """Split ``text`` into rows, at whichever of ``delimiters`` it uses. No header is set."""
    lines = split_lines(text)
    if declaration := _DELIMITER_DECLARATION.match(text):
        lines[0], delimiter = "", declaration[1]
    else:
        delimiter = detect_delimiter(lines, name, delimiters)
    return ParsedTable(name, list(split_rows(lines, delimiter)), delimiter)


def split_lines(text: str) -> list[str]:
    """Split at "\\n" only, and remove the byte-order marks that concatenated files keep."""
    return text.replace("\n\ufeff", "\n").split("\n")


def detect_delimiter(lines: list[str], name: str, delimiters: str = DELIMITERS) -> str:
    """Return the delimiter of ``lines``, or raise `InputError` if several fit equally well."""
    candidates = find_best_delimiters(lines, delimiters)
    if len(candidates) > 1:
        raise InputError(
            f"The delimiter of {name} could be {' or '.join(map(repr, candidates))}. Add a header "
            "row, or separate the columns with tabs."
        )
    return candidates[0] if candidates else "\t" if get_extension(name) == ".tsv" else ","


def find_best_delimiters(lines: list[str], delimiters: str) -> list[str]:
    """Return those of ``delimiters`` that split the most rows, and split them most evenly."""
    scores, samples = {}, {}
    for delimiter in delimiters:
        rows = samples[delimiter] = list(islice(split_rows(lines, delimiter), _SAMPLE_ROWS))
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        if delimiter == ":":  # Only "label: text" counts, not the colon of a time or a URL.
            widths = Counter(2 for row in rows if "".join(row.cells[1:2]).startswith(" "))
        score = (widths.total() + max(widths.values(), default=0)) / max(len(rows), 1)
        # A tab is rarely part of a cell, so it outranks punctuation that is about as regular.
        scores[delimiter] = score * (1.2 if delimiter == "\t" else 1)
    candidates = [d for d in delimiters if scores[d] == max(scores.values()) > 0]
    if len(candidates) > 1:
        return [d for d in candidates if not _is_punctuation(samples[d])] or candidates
    return candidates


def _is_punctuation(rows: list[Row]) -> bool:
    """Return whether the delimiter of ``rows`` mostly precedes a space or divides a number."""
    pairs = [left[-1:] + right[:1] for _, cells in rows for left, right in zip(cells, cells[1:])]
    return 2 * sum(pair.endswith(" ") or pair.isdigit() for pair in pairs) > len(pairs)


def split_rows(
    lines: list[str], delimiter: str, *, quoting: bool = True, multiline: bool = True
) -> Iterator[Row]:
    """Yield the non-empty rows. A quoted cell can span lines if ``multiline`` is true.

    Quoting is decided for each record: where it is malformed, a quotation mark is a character.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    start = 0
    while start < len(lines):
        cells, line_count = lines[start].split(delimiter), 1
        if quoting and '"' in lines[start]:
            end = len(lines) if multiline else start + 1
            reader = csv.reader(
                (f"{lines[index]}\n" for index in range(start, end)),
                delimiter=delimiter,
                skipinitialspace=f'{delimiter} "' in lines[start],
                strict=True,
            )
            try:
                quoted_cells = next(reader)
            except csv.Error:
                cells = [re.sub(r'^"(.+)"$', r"\1", cell) for cell in cells]
            else:
                record_lines = lines[start : start + reader.line_num]
                if delimiter != "\t" or not _has_merged_rows(quoted_cells, record_lines):
                    cells, line_count = quoted_cells, reader.line_num
        if any(map(str.strip, cells)):
            yield Row(start + 1, tuple(cells))
        start += line_count


def _has_merged_rows(cells: list[str], lines: list[str]) -> bool:
    """Return whether a quoted TSV cell spans lines that are each a row with its own tabs."""
    return any("\n" in cell and "\t" in cell for cell in cells) and all(
        "\t" in line.strip() for line in lines if line.strip()
    )


def parse_workbook(
    data: bytes, name: str, sheet: str | None = None, max_bytes: int = MAX_BYTES
) -> ParsedTable:
    """Read the sheet named ``sheet``, or the only visible one with data. No header is set."""
    with report_damage(name):
        open_archive(data, name, max_bytes)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        worksheets = {
            item.name: workbook.get_sheet_by_name(item.name, load_merged_cells=False)
            for item in workbook.sheets_metadata
            if item.typ == SheetTypeEnum.WorkSheet
            and (item.visible == SheetVisibleEnum.Visible or item.name == sheet)
        }
    sheet_names = [title for title, worksheet in worksheets.items() if worksheet.height]
    if not sheet_names:
        raise EmptyTextError(f"{name} is empty.")
    if sheet is None and len(sheet_names) == 1:
        sheet = sheet_names[0]
    if sheet not in sheet_names:
        problem = "has several sheets" if sheet is None else f"has no data in sheet={brief(sheet)}"
        raise AmbiguousSheetError(
            f"{name} {problem}. Choose from {sheet_names}, as in sheet={sheet_names[0]!r} "
            f'(on the command line, --sheet "{sheet_names[0]}").',
            sheet_names,
        )
    worksheet = worksheets[sheet]
    last_row, last_column = worksheet.end or (0, 0)
    if (last_row + 1) * (last_column + 1) > MAX_SHEET_CELLS:
        raise InputError(
            f"{name} spans {last_row + 1:,} rows and {last_column + 1:,} columns, over the limit "
            f"of {MAX_SHEET_CELLS:,} cells. Delete the cells outside the table."
        )
    rows = []
    for line_number, values in enumerate(worksheet.to_python(skip_empty_area=False), 1):
        if any(map(str.strip, cells := tuple(map(_format_value, values)))):
            rows.append(Row(line_number, cells))
    return ParsedTable(name, rows)


def format_as_tsv(worksheet: ParsedTable) -> str:
    """Return a worksheet as tab-separated text, with each row on the line of its number."""
    lines = {n: "\t".join(" ".join(cell.split()) for cell in cells) for n, cells in worksheet.rows}
    return "\n".join(lines.get(n, "") for n in range(1, max(lines, default=0) + 1))


def _format_value(value: object) -> str:
    """Format a cell. A workbook stores the integer 5 as the float 5.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def normalize_cell(cell: str) -> str:
    """Return a key that is equal for cells that differ in letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split())


def quote_cell(*cells: str) -> str:
    """Quote the first 60 characters of ``cells`` for a message."""
    text = " ".join(cells)
    return repr(text if len(text) <= 60 else text[:60] + "…")
