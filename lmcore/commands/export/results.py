"""Determine each student's mark, or the reason why there is none yet."""

import glob
import re
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.api import Grade, MissingEntry

from lmcore.commands.assign.execution import KERNEL_DIED, TIMED_OUT, get_errors, is_check
from lmcore.commands.assign.records import Assignment, Record
from lmcore.commands.assign.submission import parse_submission, validate_lab
from lmcore.errors import InputError

# The student's computer may have had the package or the file that the grader's lacks.
_ENVIRONMENT_ERRORS = ("ModuleNotFoundError", "FileNotFoundError")


@dataclass
class Result:
    """One student's outcome. `score` is None when `cause` says why no mark is exported."""

    student_id: str
    name: str = ""
    record: Record | None = None
    score: float | None = None
    is_late: bool = False
    cause: str = ""
    notes: list[str] = field(default_factory=list)

    def withhold_score(self, cause: str) -> None:
        """Remove the score, and add `cause` to the reasons."""
        self.score, self.cause = None, "; ".join(filter(None, [self.cause, cause]))


def _list_submitted_ids(assignment: Assignment) -> list[str]:
    course = assignment.course
    template = course.format_path(course.submitted_directory, "\0", assignment.lab)
    prefix, _, suffix = template.partition("\0")
    paths = glob.glob(f"{glob.escape(prefix)}*{glob.escape(suffix)}")
    return [path.removeprefix(prefix).removesuffix(suffix) for path in paths]


def _explain_ungraded(submitted_path: Path, lab: str, record: Record | None) -> str:
    """Explain why a submission has no autograded notebook."""
    if not submitted_path.exists():
        if record and record.error:
            return record.error
        names = [path.name for path in submitted_path.parent.glob("*")]
        return f"{submitted_path.name} is missing (the submitted files are {names})"
    try:
        validate_lab(parse_submission(submitted_path.read_bytes()), lab)
    except InputError as error:
        return f"{submitted_path.name} cannot be graded: {error}"
    return f"not autograded: run `nbgrader autograde {lab}`, which logs any failure"


def _review_errors(result: Result, notebook: NotebookNode, grades: dict[str, Grade]) -> None:
    """Withhold the score if a check failed for a reason that may not be the student's mistake."""
    environment_error = ""
    unreliable_checks: dict[str, list[str]] = {}
    for index, cell in enumerate(notebook.cells, 1):
        if not (errors := get_errors(cell)):
            continue
        name, message = errors[0].ename, errors[0].evalue
        label = cell.metadata.get("nbgrader", {}).get("grade_id", f"cell {index}")
        if name == KERNEL_DIED:
            result.notes.append(f"the kernel died in {label}")
        elif name == TIMED_OUT:
            result.notes.append(f"{label} timed out")
        pattern = f"(?:{'|'.join(_ENVIRONMENT_ERRORS)}).*"
        match = re.search(pattern, f"{name}: {message}")
        if not is_check(cell):
            environment_error = environment_error or (match[0] if match else "")
        elif label in grades and grades[label].manual_score is None:
            cause = match[0] if match else environment_error
            if label.startswith("check-") and name not in ("InputError", KERNEL_DIED):
                cause = cause or f"{name}: {message}"
            if cause:
                unreliable_checks.setdefault(cause[:200], []).append(label)
    for cause, labels in unreliable_checks.items():
        result.withhold_score(
            f"{', '.join(labels)} failed after {cause}. Remove the cause and autograde again "
            "with --force, or mark those cells in Formgrader"
        )


def _assess_student(assignment: Assignment, student_id: str, record: Record | None) -> Result:
    result = Result(student_id, record=record)
    if record:
        result.name, result.is_late, result.notes = record.name, record.is_late, [*record.notes]
    course, lab = assignment.course, assignment.lab
    autograded_path = assignment.get_path(course.autograded_directory, student_id)
    try:
        submission = assignment.gradebook.find_submission(lab, student_id)
    except MissingEntry:
        submission = None
    if submission is None or not autograded_path.exists():
        submitted_path = assignment.get_path(course.submitted_directory, student_id)
        result.withhold_score(_explain_ungraded(submitted_path, lab, record))
        return result
    result.score = max(0.0, submission.score - submission.late_submission_penalty)
    result.is_late |= submission.total_seconds_late > 0
    grades = {grade.name: grade for notebook in submission.notebooks for grade in notebook.grades}
    # nbgrader flags earlier manual marks on each autograde. They are stale for a new attempt.
    is_resubmission = record is not None and record.is_resubmission
    unmarked_names = sorted(
        name
        for name, grade in grades.items()
        if (grade.manual_score is None and grade.auto_score is None)
        or (is_resubmission and grade.needs_manual_grade)
    )
    if unmarked_names:
        result.withhold_score(f"not yet marked in Formgrader: {', '.join(unmarked_names)}")
    notebook = parse_submission(autograded_path.read_bytes())
    _review_errors(result, notebook, grades)
    if all(get_errors(cell) for cell in notebook.cells if is_check(cell)):
        result.notes.append("no check passed")
    return result


def compute_results(assignment: Assignment) -> list[Result]:
    """Compute a result for each student who submitted anything, in order of student id."""
    records = assignment.read_records()
    student_ids = sorted({*records, *_list_submitted_ids(assignment)})
    return [_assess_student(assignment, key, records.get(key)) for key in student_ids]
