"""Fill one column of a gradebook that Canvas or Moodle exported, and change no other cell."""

import csv
import io
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from lmcore.commands.export.results import Result
from lmcore.corpora.tables import Row, normalize_cell, read_table
from lmcore.errors import InputError
from lmcore.files import read_bytes

CANVAS, MOODLE_WORKSHEET, MOODLE_GRADES = "Canvas", "Moodle worksheet", "Moodle grades"
_ID_HEADINGS = ("id", "sis user id", "sis login id", "id number", "username", "email address")
_NAME_HEADINGS = (
    "student",
    "full name",
    "first name",
    "firstname",
    "last name",
    "lastname",
    "surname",
)
_PARTICIPANT = re.compile(r"\D+([0-9]+)")  # "Participant 12", in the site's language
_PROTECTED_VALUES = ("ex", "n/a")  # Canvas: excused, and not assigned to this student


def _build_key(text: str) -> str:
    """Reduce `text` to its letters and digits, since sites remove punctuation from file names."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def _detect_layout(cells: Sequence[str]) -> str | None:
    headings = set(map(normalize_cell, cells))
    if "id" in headings and headings & {"student", "lastname"}:
        return CANVAS
    if "identifier" in headings:
        return MOODLE_WORKSHEET
    if "first name" in headings and headings & {"last name", "surname"}:
        return MOODLE_GRADES
    return None


class SiteGradebook:
    """Canvas's gradebook, or Moodle's grading worksheet or grade export.

    Parameters
    ----------
    path : Path
        The CSV file.
    lab : str
        The name of the lab, which selects the column unless `column` is given.
    column : str, optional
        The heading of the column to fill.
    encoding : str, optional
        The file's encoding. By default it is detected.

    Raises
    ------
    InputError
        If the file has another layout, or the column is missing or ambiguous.
    """

    def __init__(
        self, path: Path, lab: str, column: str | None = None, encoding: str | None = None
    ) -> None:
        table = read_table(path, encoding=encoding, is_header=_detect_layout)
        if not table.header:
            table = read_table(path, encoding=encoding)
        if table.encoding is None or table.delimiter is None:
            raise InputError(f"--gradebook {path} is a workbook. Both sites import CSV: use that.")
        self.table, self.encoding, self.delimiter = table, table.encoding, table.delimiter
        self.text = read_bytes(path).decode(self.encoding)
        self.headings = [normalize_cell(heading) for heading in table.header]
        layout = _detect_layout(table.header)
        if not layout and table.rows:  # A worksheet in another language
            has_participants = all(_PARTICIPANT.fullmatch(row.get_cell(0)) for row in table.rows)
            layout = MOODLE_WORKSHEET if has_participants else None
        if not layout:
            raise InputError(
                f"--gradebook {path} is not Canvas's gradebook or Moodle's grading worksheet or "
                f"grade export. Its columns: {table.describe_columns()}."
            )
        self.layout = layout
        self.column_index = self._find_column(lab, column)
        # Canvas's "Points Possible" and posting policy rows have no ID.
        self.student_rows = [row for row in table.rows if layout != CANVAS or self._get_id(row)]
        self.max_points_text = self._find_max_points()
        self.new_values: dict[int, str] = {}  # By line number

    def _get_value(self, row: Row, heading: str) -> str:
        return row.get_cell(self.headings.index(heading)) if heading in self.headings else ""

    def _get_id(self, row: Row) -> str:
        """Return the id that the site's bulk download has for this row, if the row has it."""
        if self.layout == MOODLE_WORKSHEET:
            match = _PARTICIPANT.fullmatch(self._get_value(row, "identifier") or row.get_cell(0))
            return match[1] if match else ""
        return self._get_value(row, "id") if self.layout == CANVAS else ""

    def _get_name_parts(self, row: Row) -> list[str]:
        return [part for heading in _NAME_HEADINGS if (part := self._get_value(row, heading))]

    def _find_column(self, lab: str, column: str | None) -> int:
        if column is None and self.layout == MOODLE_WORKSHEET:
            column = "Grade"
        if column is not None and normalize_cell(column) in self.headings:
            return self.table.find_column(column, "--column")
        pattern = r"(.*)\(\d+\)" if self.layout == CANVAS else r"(.*)\(real\)"
        titles = {
            index: _build_key(match[1])
            for index, heading in enumerate(self.headings)
            if (match := re.fullmatch(pattern, heading))
        }
        key = _build_key(column or lab)
        indices = [index for index, title in titles.items() if title == key]
        if column is None and not indices:
            indices = [index for index, title in titles.items() if key in title]
        if len(indices) != 1:
            headings = [self.table.header[i] for i in indices or titles] or list(self.table.header)
            raise InputError(
                f"{self.table.name} has {len(indices)} columns that match {column or lab!r}. "
                f"Give --column with one of {headings}."
            )
        return indices[0]

    def _find_max_points(self) -> str:
        for row in self.table.rows:
            if self.layout == MOODLE_WORKSHEET:  # "Maximum Grade" follows "Grade".
                return self._get_value(row, "maximum grade") or row.get_cell(self.column_index + 1)
            value = row.get_cell(self.column_index)
            if self.layout == CANVAS and not self._get_id(row) and value[:1].isdigit():
                return value  # The "Points Possible" row
        return ""

    def compute_scale(self, max_score: float, scale: bool | None) -> float:
        """Compute the factor from the lab's points to the site's, or raise if it is undecided."""
        if self.layout == MOODLE_WORKSHEET and "scale" in self.headings:
            raise InputError(
                f"{self.table.name} is graded on a scale. Set its grade type to Point."
            )
        is_number = re.fullmatch(r"[0-9]+([.,][0-9]+)?", self.max_points_text)
        max_points = float(self.max_points_text.replace(",", ".")) if is_number else 0
        if scale and not max_points:
            raise InputError(f"--scale needs a maximum mark, and {self.table.name} has none.")
        if scale is None and max_points not in (0, max_score):
            raise InputError(
                f"The lab has {max_score:g} points, but {self.table.name} has a maximum of "
                f"{max_points:g}. Give --scale to convert the marks, or --no-scale to keep them."
            )
        return max_points / max_score if scale else 1.0

    def _match_rows(self, results: Sequence[Result]) -> list[list[Row]]:
        """List, for each result, the rows that could be that student's."""
        rows_by_id, rows_by_other_id, rows_by_name = (defaultdict(set) for _ in range(3))
        for row in self.student_rows:
            rows_by_id[self._get_id(row)].add(row)
            for student_id in (self._get_id(row), *(self._get_value(row, h) for h in _ID_HEADINGS)):
                rows_by_other_id[student_id.casefold()].add(row)
            parts = self._get_name_parts(row)
            for ordered_parts in (parts, parts[::-1]):
                rows_by_name[_build_key("".join(ordered_parts))].add(row)
        matches = []
        for result in results:
            if result.record is None:  # The instructor named the directory.
                rows = rows_by_other_id[result.student_id.casefold()]
            elif not self.layout.startswith(result.record.site):
                rows = set()
            elif self.layout == MOODLE_GRADES:  # It has no participant numbers.
                rows = rows_by_name[_build_key(result.name)]
            else:
                rows = rows_by_id[result.student_id]
            matches.append(sorted(rows))
        return matches

    def fill_column(self, results: Sequence[Result], factor: float) -> list[Result]:
        """Enter the scores, update `results`, and return results for the unmatched rows."""
        matches = self._match_rows(results)
        if not any(matches):
            raise InputError(
                f"No row of {self.table.name} matches a submission. Export it from the same site "
                "and course, and for Moodle from the same assignment, as the submissions."
            )
        match_counts = Counter(row for rows in matches for row in rows)
        for result, rows in zip(results, matches):
            if not rows:
                result.withhold_score(f"no row of {self.table.name} matches this student")
            elif len(rows) > 1 or match_counts[rows[0]] > 1:
                advice = ". Use the grading worksheet" * (self.layout == MOODLE_GRADES)
                result.withhold_score(f"several students have this name or id{advice}")
            else:
                self._fill_row(rows[0], result, factor)
        unmatched_results = []
        for row in self.student_rows:
            name = " ".join(self._get_name_parts(row))
            is_test_student = self.layout == CANVAS and _build_key(name) in (
                "studenttest",
                "teststudent",
            )
            if row not in match_counts and not is_test_student:
                student_id = self._get_id(row) or self._get_value(row, "email address")
                unmatched_results.append(Result(student_id, name, cause="no submission"))
                self._fill_row(row, unmatched_results[-1], factor)
        return unmatched_results

    def _fill_row(self, row: Row, result: Result, factor: float) -> None:
        old_value = row.get_cell(self.column_index)
        result.name = " ".join(self._get_name_parts(row)) or result.name
        result.is_late |= bool(re.search(r"\blate\b", self._get_value(row, "status")))
        if old_value.casefold() in _PROTECTED_VALUES:
            result.withhold_score("the gradebook exempts this student")
        has_old_value = old_value not in ("", "-")
        if result.score is None:
            if has_old_value:
                result.notes.append(f"the gradebook's {old_value} is unchanged")
            return
        new_value = f"{result.score * factor:.2f}"
        if has_old_value and old_value.replace(",", ".") not in (
            new_value,
            f"{result.score * factor:g}",
        ):
            result.notes.append(f"{new_value} replaces the gradebook's {old_value}")
        has_decimal_comma = re.search(r"\d,\d\d?$", self.max_points_text)
        self.new_values[row.line_number] = new_value.replace(".", "," if has_decimal_comma else ".")

    def serialize(self) -> bytes:
        """Return the file with the new values. A row without a new value is copied verbatim."""
        lines = io.StringIO(self.text, newline="").readlines()
        for line_number, value in sorted(self.new_values.items(), reverse=True):
            start = line_number - 1
            has_spaces = f'{self.delimiter} "' in lines[start]
            reader = csv.reader(
                lines[start:], delimiter=self.delimiter, skipinitialspace=has_spaces
            )
            cells = next(reader)
            cells += [""] * (self.column_index + 1 - len(cells))
            cells[self.column_index] = value
            last_line, output = lines[start + reader.line_num - 1], io.StringIO()
            csv.writer(output, delimiter=self.delimiter).writerow(cells)
            line_ending = last_line[len(last_line.rstrip("\r\n")) :]
            record = output.getvalue().removesuffix("\r\n") + line_ending
            lines[start : start + reader.line_num] = [record]
        return "".join(lines).encode(self.encoding)
