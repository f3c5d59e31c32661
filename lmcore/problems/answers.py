"""Build answers.csv, which has a row for each variant and question."""

import csv
import io
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from lmcore.errors import InputError
from lmcore.files import read_text
from lmcore.problems.formatting import strip_markup
from lmcore.problems.problem import Problem, compute_tolerance
from lmcore.problems.rendering import Paper
from lmcore.problems.roster import Student
from lmcore.table import Table

COLUMNS = "set variant student id question asks answer tolerance points".split()


def _format_decimal(value: Any) -> str:
    return format(Decimal(f"{float(value):.10g}"), "f")


def _iterate_answer_rows(problem: Problem, problem_label: str) -> Iterator[list[str]]:
    """Yield the columns from "question" to "points" for each answer of ``problem``."""
    for part_number, part in enumerate(problem.parts, 1):
        answers = part.answers or {part.question: " ".join(map(str, part.solution_steps))}
        # Rounding the cumulative points makes the shares sum to part.points.
        cumulative = [round(part.points * i / len(answers), 2) for i in range(len(answers) + 1)]
        for index, (label, answer) in enumerate(answers.items()):
            suffix = ascii_lowercase[index] if len(answers) > 1 else ""
            if isinstance(answer, str):
                text, tolerance = strip_markup(answer), ""
            else:
                text, tolerance = map(_format_decimal, [answer, compute_tolerance(answer)])
            points = _format_decimal(round(cumulative[index + 1] - cumulative[index], 2))
            question_id = f"{problem_label}{part_number}{suffix}"
            yield [question_id, strip_markup(label), text, tolerance, points]


def _read_retained_rows(
    path: Path, set_name: str, variant_count: int, force: bool
) -> list[list[str]]:
    """Return the rows in ``path`` of other sets, and of variants beyond ``variant_count``."""
    if not path.exists():
        return []
    header, *rows = list(csv.reader(io.StringIO(read_text(path)))) or [[]]
    if header != COLUMNS or any(len(row) != len(COLUMNS) for row in rows):
        raise InputError(f"{path} has been changed, so nothing was written. Move it first.")
    replaced_keys = {(set_name, str(variant)) for variant in range(1, variant_count + 1)}
    retained_rows = [row for row in rows if (row[0], row[1]) not in replaced_keys]
    if len(retained_rows) < len(rows) and not force:
        raise InputError(f"{path} has answers for {set_name} already. Replace them with --force.")
    return retained_rows


def build_answers_csv(
    path: Path, set_name: str, papers: Sequence[Paper], students: Sequence[Student], force: bool
) -> bytes:
    """Return the contents of ``path``, with the rows of ``papers`` added or replaced."""
    rows = _read_retained_rows(path, set_name, len(papers), force)
    for paper, student in zip(papers, students, strict=True):
        for problem_label, problem in paper.label_problems().items():
            for row in _iterate_answer_rows(problem, problem_label):
                rows.append([set_name, str(paper.variant), *student, *row])
    return Table(COLUMNS, rows).to_csv()
