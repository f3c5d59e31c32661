"""Simulate Canvas's and Moodle's downloads, and take a generated class to their gradebooks."""

import csv
import io
import os
import subprocess
import sys
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import nbformat
lazy from nbgrader.api import Gradebook

from tools.submissions import LAB, Submission, check

MAX_SCORE = sum(check.points.values()) + sum(points for points, _ in check.written.values())
NAMES = [("Zoë", "O'Neil"), ("Wei", "李"), ("Sam", "Lee"), ("Sam", "Lee"), ("=Al", "van Dijk")]


class Student(NamedTuple):
    student_id: str
    first_name: str
    last_name: str
    submission: Submission


def enrol_students(submissions: Sequence[Submission]) -> list[Student]:
    return [
        Student(str(4100 + index), *NAMES[index % len(NAMES)], submission)
        for index, submission in enumerate(submissions)
    ]


def run_module(course_directory: Path, *arguments: str, **variables: str) -> str:
    """Run ``python -m`` in the course directory, and return its output."""
    # nbgrader calls other programs of its environment by name.
    path = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    process = subprocess.run(
        [sys.executable, "-m", *arguments],
        cwd=course_directory,
        env=os.environ | {"PATH": path} | variables,
        capture_output=True,
        encoding="utf-8",
    )
    assert process.returncode == 0, process.stderr
    return process.stdout + process.stderr


def release_lab(course_directory: Path, seed: int) -> None:
    course_directory.mkdir(exist_ok=True)
    run_module(course_directory, "lmcore", "assign", LAB, "--seed", str(seed), "--out", ".")
    run_module(course_directory, "nbgrader", "generate_assignment", LAB)


def write_download(path: Path, site: str, students: Sequence[Student], course: Path) -> None:
    """Write the bulk download of "canvas", "moodle", or "moodle-flat" (without directories)."""
    released = nbformat.read(course / f"release/{LAB}/{LAB}.ipynb", 4)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for student_id, first_name, last_name, submission in students:
            for index, (file_name, data) in enumerate(submission.build_files(released).items()):
                if site == "canvas":
                    name = "".join(filter(str.isalpha, last_name + first_name)).lower()
                    prefix = (
                        f"{name}_{'LATE_' * submission.is_late}{student_id}_{student_id}{index}_"
                    )
                else:
                    name = f"{first_name} {last_name}".replace("'", "")
                    separator = "/" if site == "moodle" else "_"
                    prefix = f"{name}_{student_id}_assignsubmission_file{separator}"
                archive.writestr(prefix + file_name, data)


def write_csv(path: Path, rows: Iterable[Sequence[str]]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(rows)


def read_csv(path: Path) -> list[list[str]]:
    return list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))


def build_gradebook(site: str, students: Sequence[Student], fill: bool) -> list[list[str]]:
    """Build Canvas's gradebook or Moodle's worksheet, with the expected marks if `fill`."""
    maximum = f"{MAX_SCORE:.2f}"
    if site == "canvas":
        rows = [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Essay (70)"]
            + ["Lab 1: Language Model (71)", "Current Score"],
            ["", "", "", "", "", "Manual Posting", "", ""],
            ["    Points Possible", "", "", "", "", "10.00", maximum, "(read only)"],
        ]
    else:
        rows = [
            ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
            + ["Grade can be changed", "Last modified (grade)", "Feedback comments"]
        ]
    for student_id, first_name, last_name, submission in students:
        total = submission.compute_total()
        mark = f"{total:.2f}" if fill and total is not None else ""
        if site == "canvas":
            name = f"{last_name}, {first_name}"
            rows.append([name, student_id, f"00{student_id}", "", "1-2", "7.50", mark, "75.00"])
        else:
            status = "Submitted for grading" + " - 2 hours late" * submission.is_late
            rows.append(
                [f"Participant {student_id}", f"{first_name} {last_name}", "", status, mark]
                + [maximum, "Yes", "-", 'Says "hello",\r\non two lines']
            )
    return rows + [["Student, Test", "9999", "", "a1b2", "1-2", "", "", ""]] * (site == "canvas")


def mark_written_answers(course_directory: Path, students: Sequence[Student]) -> None:
    """Give 1 point to each cell that awaits a marker, as Formgrader would."""
    with Gradebook(f"sqlite:///{course_directory}/gradebook.db") as gradebook:
        for student in students:
            if student.submission.has_notebook and student.submission.is_marked:
                notebook = gradebook.find_submission_notebook(LAB, LAB, student.student_id)
                for grade in notebook.grades:
                    if grade.needs_manual_grade:
                        grade.manual_score, grade.needs_manual_grade = 1, False
        gradebook.db.commit()


def read_check_marks(course_directory: Path, student_id: str) -> dict[str, float]:
    with Gradebook(f"sqlite:///{course_directory}/gradebook.db") as gradebook:
        return {
            name: gradebook.find_grade(f"check-{name}", LAB, LAB, student_id).score
            for name in check.points
        }


def collect_class(course_directory: Path, site: str, students: Sequence[Student]) -> str:
    write_download(course_directory / "download.zip", site, students, course_directory)
    return run_module(course_directory, "lmcore", "collect", LAB, "download.zip", "--course", ".")


def export_class(course_directory: Path, site: str, students: Sequence[Student]) -> str:
    write_csv(course_directory / "site.csv", build_gradebook(site, students, fill=False))
    options = ["--course", ".", "--gradebook", "site.csv", "--out", "returned"]
    return run_module(course_directory, "lmcore", "export", LAB, *options)


def find_discrepancies(course_directory: Path, site: str, students: Sequence[Student]) -> list[str]:
    """Compare each check's mark, each gradebook cell, the report and the pages with `students`."""
    output_directory = course_directory / "returned"
    actual_rows = read_csv(output_directory / f"{LAB}-gradebook.csv")
    discrepancies = [
        f"expected the row {expected}, but got {actual}"
        for expected, actual in zip(build_gradebook(site, students, True), actual_rows, strict=True)
        if expected != actual
    ]
    report = {row[0]: row for row in read_csv(output_directory / f"{LAB}-report.csv")}
    with zipfile.ZipFile(output_directory / f"{LAB}-feedback.zip") as archive:
        page_ids = [name.split("_")[1] for name in archive.namelist()]
    for student_id, _, _, submission in students:
        *_, late, cause, _ = report[student_id]
        expected = [True, submission.is_late, int(not submission.cause)]
        actual = [submission.cause in cause, bool(late), page_ids.count(student_id)]
        if submission.has_notebook:
            expected.append(submission.compute_check_marks())
            actual.append(read_check_marks(course_directory, student_id))
        if expected != actual:
            description = f"{student_id} ({submission.description}; {cause})"
            discrepancies.append(f"{description}: expected {expected}, but got {actual}")
    return discrepancies


def copy_autograded_results(source_directory: Path, course_directory: Path) -> None:
    """Reuse another course's autograding, after checking that its submissions are identical."""
    notebooks = [
        {path.relative_to(root): path.read_bytes() for path in root.glob("submitted/*/*/*")}
        for root in (source_directory, course_directory)
    ]
    assert notebooks[0] == notebooks[1], "The two sites' downloads gave different notebooks."
    for name in ("autograded", "gradebook.db"):
        (source_directory / name).copy(course_directory / name)
