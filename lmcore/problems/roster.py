"""Read the names and ids in a class list, as spreadsheets and course websites save it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from lmcore.errors import InputError
from lmcore.files import PathLike
lazy from lmcore.corpora.tables import (
    HEADER_SEARCH_ROWS,
    ColumnKey,
    ParsedTable,
    Row,
    normalize_cell,
    quote_cell,
    read_table,
)

MAX_ROSTER_BYTES = 10_000_000
# Patterns for headings in lower case, without accents, spaces and punctuation.
_HEADINGS = {
    "given": "(student)?(first|given|fore)names?|first|vornamen?|prenoms?|voornaam|fornamn|fornavn"
    "|etunimi|imie|jmeno|ad|adı|имя",
    "family": "(student)?(last|family|sur)names?|last|nachname|familienname|nomdefamille|cognome"
    "|(primer|segundo)?apellidos?(paterno|materno|1|2)?|sobrenome|apelido|achternaam|efternamn"
    "|etternavn|efternavn|sukunimi|nazwisko|prijmeni|soyadı?|фамилия",
    "full": "(students?)?fullname|students?names?|nameofstudent|nombrecompleto|nombreyapellidos?"
    "|apellidos?ynombre|nomcomplet|nomecompleto|vollstandigername|adsoyad|фио|姓名|氏名",
    "name": "names?|nom|nombres?|nome|naam|namn|navn|nimi",  # The given, family or full name.
    "student": "students?|(display|sortable)name|alumnos?|estudiantes?|etudiants?|eleves?|alunos?",
    "id": "(student|sisuser|sislogin|orgdefined)?(id|idnumber)|student(number|no|nr)?|username"
    "|matrikel(nummer|nr)",
    "email": "email(address)?",
}
# Rows that websites and spreadsheets add to a gradebook.
_NON_STUDENT = re.compile(
    r"points possible|student, test|test student|.*_previewuser\b.*|\d+ students"
    r"|(class |grand )?(totals?|average|mean|median|sum)( students)?:?( \d+)?",
    re.I,
)
_TITLE_WORD = re.compile(
    r"\b(names?|class|list|roster|students?|course|section|group|participants?)\b", re.I
)
_ADVICE = (
    "Head the column Name, or two columns First name and Last name, or give --name-columns "
    "(in Python, name_columns=) with headings or indices from 0."
)


class Student(NamedTuple):
    name: str = ""
    id: str = ""


def read_roster(
    path: PathLike,
    *,
    encoding: str | None = None,
    name_columns: Sequence[ColumnKey] | None = None,
    sheet: str | None = None,
) -> list[Student]:
    r"""Read the students of a class list, in the file's order.

    Parameters
    ----------
    path : str or path
        A CSV, TSV or ``.xlsx`` table, or a text file with one name on each line.
    encoding : str, optional
        The encoding of a text file. By default it is detected.
    name_columns : sequence of str or int, optional
        The columns that are joined to make a name, as headings or indices from 0.
    sheet : str, optional
        The sheet to read, if a workbook has several.

    Returns
    -------
    list of Student
        Students who share a name have their id after it.

    Raises
    ------
    InputError
        If the encoding or the name columns are ambiguous, or there are no students.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     path = pathlib.Path(directory, "class.csv")
    ...     _ = path.write_text("Name,Surname,ID\nLily,Li,7\n")
    ...     read_roster(path)
    [Student(name='Lily Li', id='7')]
    """
    table = read_table(
        path, encoding=encoding, sheet=sheet, is_header=lambda _: False, max_bytes=MAX_ROSTER_BYTES
    )
    keys = _parse_column_keys(name_columns, table)
    table = _apply_header(table, keys)
    if keys:
        indices = [table.find_column(key, "name_columns") for key in keys]
    else:
        indices = _find_name_columns(table) if table.header else _check_headerless_list(table)
    # A comma in a list of one column is part of the name, as in "Brandt, Zoë".
    is_single_column = len(table.header) == 1 or not (table.header or keys)
    separator = ", " if is_single_column and table.delimiter == "," else " "
    id_index = _find_id_column(table, indices)
    students = []
    for row in table.rows:
        parts = row.cells if is_single_column else map(row.get_cell, indices)
        name = separator.join(filter(None, (" ".join(part.split()) for part in parts)))
        student_id = "" if id_index is None else row.get_cell(id_index)
        if _NON_STUDENT.fullmatch(name) or _NON_STUDENT.fullmatch(row.get_cell(0)):
            continue
        location = f"{table.name}, line {row.line_number}: {quote_cell(*row.cells)}"
        if len(table.header) > 1 and any(map(str.strip, row.cells[len(table.header) :])):
            raise InputError(
                f"{location} has more cells than the header. Put double quotation marks around a "
                f"cell that contains {table.delimiter!r}."
            )
        if any(map(str.isalnum, name)):
            students.append(Student(unicodedata.normalize("NFC", name), student_id))
        elif any(map(str.isalnum, student_id)):
            raise InputError(f"{location} has an id but no name. Fill it in, or delete the row.")
    if not students:
        raise InputError(f"{table.name} names no students. {_ADVICE}")
    name_counts = Counter(student.name for student in students)
    return [
        Student(f"{name} ({id})" if name_counts[name] > 1 and id else name, id)
        for name, id in students
    ]


def _parse_column_keys(keys: Sequence[ColumnKey] | None, table: ParsedTable) -> list[ColumnKey]:
    """Split "First,Last" and convert "0", as a command line gives them, unless they are cells."""
    cells = {normalize_cell(cell) for row in table.rows[:1] for cell in row.cells}
    parsed: list[ColumnKey] = []
    for key in [keys] if isinstance(keys, str | int) else keys or []:
        if not isinstance(key, str) or (normalize_cell(key) in cells and not key.isdecimal()):
            parsed.append(key)
        else:
            parsed += [int(part) if part.strip().isdecimal() else part for part in key.split(",")]
    return parsed


def _find_headings(cells: Sequence[str], *roles: str) -> list[int]:
    """Return the indices of the cells that are headings for one of ``roles``."""
    pattern = "|".join(_HEADINGS[role] for role in roles)
    headings = (
        unicodedata.normalize("NFKD", cell.lower().replace("#", "number")) for cell in cells
    )
    return [i for i, h in enumerate(headings) if re.fullmatch(pattern, re.sub(r"[\W_]", "", h))]


def _apply_header(table: ParsedTable, keys: list[ColumnKey]) -> ParsedTable:
    """Return ``table`` with its header set, if it has one."""
    top_rows = table.rows[:HEADER_SEARCH_ROWS]
    requested = {normalize_cell(key) for key in keys if isinstance(key, str)}
    scores: dict[tuple[str, ...], tuple[int, int]] = {}
    for index, row in enumerate(top_rows):
        if requested and requested <= set(map(normalize_cell, row.cells)):
            return table.with_header(index)
        if _find_headings(row.cells, "given", "family", "full", "name", "student"):
            scores.setdefault(row.cells, (len(_find_headings(row.cells, *_HEADINGS)), index))
    if scores:  # A title such as "Students" is above the header, and has no more headings.
        return table.with_header(max(scores.values())[1])
    if keys:
        table = replace(table, rows=_skip_title(table.rows))
        # Unknown headings have no digits, where the ids or marks below them do.
        has_digits = [any(map(str.isdigit, "".join(row.cells))) for row in table.rows]
        is_above_numbers = has_digits[1:] and all(has_digits[1:]) and not has_digits[0]
        if table.rows and (requested or is_above_numbers):
            return table.with_header(0)
    return table


def _skip_title(rows: list[Row]) -> list[Row]:
    return rows[next((i for i, row in enumerate(rows) if row.count_filled_cells() > 1), 0) :]


def _get_values(table: ParsedTable, index: int) -> list[str]:
    return list(filter(None, (row.get_cell(index) for row in table.rows)))


def _has_names(table: ParsedTable, index: int) -> bool:
    """Return whether most values in a column have letters, and no digits or "@"."""
    values = _get_values(table, index)
    name_count = sum(any(map(str.isalpha, v)) and not re.search(r"[\d@]", v) for v in values)
    return 2 * name_count > len(values)


def _contains_column(table: ParsedTable, whole_index: int, part_index: int) -> bool:
    """Return whether most cells of one column are the cell of another, with more words."""
    row_count = match_count = 0
    for row in table.rows:
        whole, part = (
            set(re.findall(r"\w+", normalize_cell(row.get_cell(index))))
            for index in (whole_index, part_index)
        )
        row_count += bool(part)
        match_count += bool(part) and part < whole
    return 2 * match_count > row_count


def _find_name_columns(table: ParsedTable) -> list[int]:
    """Return the columns that make up a name, with the given name first."""
    given, family, full, names, students = (
        [i for i in _find_headings(table.header, role) if _get_values(table, i)]
        for role in ("given", "family", "full", "name", "student")
    )
    if given and family:
        return given[:1] + family
    students = [index for index in students if _has_names(table, index)]
    names = [index for index in names if _has_names(table, index) or not students]
    if full:
        return full[:1]
    if not table.rows:
        return []
    if len(others := names or students[:1]) == 1 and (parts := given or family):
        if _contains_column(table, others[0], parts[0]):
            return others
        return given[:1] + others if given else others + family
    if len(indices := others + given + family) == 1:
        # Beside one-word names, a column of other distinct words may be the rest of each name.
        is_partial = all(len(value.split()) == 1 for value in _get_values(table, indices[0]))
        known = _find_headings(table.header, *_HEADINGS)
        if not is_partial or not any(
            _has_names(table, index)
            and len(set(values := _get_values(table, index))) > max(2, 0.7 * len(table.rows))
            and min(map(len, values)) > 1
            for index in (indices[0] - 1, indices[0] + 1)
            if index >= 0 and index not in known
        ):
            return indices
    raise InputError(
        f"{table.name} does not state which columns make up a name. "
        f"The columns: {table.describe_columns()}. {_ADVICE}"
    )


def _check_headerless_list(table: ParsedTable) -> list[int]:
    """Return every column, after checking that each row is only a name."""
    lines = [" ".join(" ".join(row.cells).split()) for row in table.rows]
    for row, line in zip(table.rows, lines):
        is_name = not re.search(r"[\d@:]|,.*,", line) and row.count_filled_cells() <= 2
        if not (is_name or _NON_STUDENT.fullmatch(line)):
            raise InputError(
                f"{table.name}, line {row.line_number}: {quote_cell(line)} is not just a name. "
                f"{_ADVICE}"
            )
    columns = table.list_columns()
    for column in columns[1:]:
        if 2 * len(set(values := _get_values(table, column.index))) <= len(values) > 3:
            raise InputError(
                f"{table.name}: column {column.index} repeats too often to be a name. {_ADVICE}"
            )
    full_name_count = sum(" " in line for line in lines)
    if lines[1:] and (
        _TITLE_WORD.search(lines[0]) or (" " not in lines[0] and 2 * full_name_count >= len(lines))
    ):
        raise InputError(
            f"{table.name}, line {table.rows[0].line_number}: {quote_cell(lines[0])} could be a "
            f"heading or a student. {_ADVICE}"
        )
    return [column.index for column in columns]


def _find_id_column(table: ParsedTable, name_indices: list[int]) -> int | None:
    """Return the first of the id columns that have the most values, with email addresses last."""
    indices = _find_headings(table.header, "id") + _find_headings(table.header, "email")
    indices = [i for i in indices if i not in name_indices]
    return max(indices, key=lambda index: len(_get_values(table, index)), default=None)
