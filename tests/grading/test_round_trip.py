"""One student of each kind, from each site's download through nbgrader to its gradebook."""

import re
import zipfile
from pathlib import Path

import nbformat
import pytest

from lmcore.cli import main
from lmcore.commands.assign.course import set_role
from tools import course_sites
from tools.course_sites import run_module
from tools.submissions import LAB, Submission, build_special_submissions, solve_steps
lazy from lmcore.commands.assign.records import open_assignment
lazy from lmcore.commands.export.results import compute_results

pytest.importorskip("nbgrader")
execution = pytest.importorskip("lmcore.commands.assign.execution")


@pytest.fixture(scope="module")
def students():
    return course_sites.enrol_students(build_special_submissions())


@pytest.fixture(scope="module")
def graded_course(released_course, students, tmp_path_factory):
    course = released_course.copy(tmp_path_factory.mktemp("graded") / "course")
    course_sites.collect_class(course, "canvas", students)
    (course / "autograde.log").write_text(run_module(course, "nbgrader", "autograde", LAB))
    course_sites.mark_written_answers(course, students)
    course_sites.export_class(course, "canvas", students)
    return course


def test_export_gives_expected_marks_for_canvas(graded_course, students):
    assert course_sites.find_discrepancies(graded_course, "canvas", students) == []
    report = (graded_course / f"returned/{LAB}-report.csv").read_text("utf-8-sig")
    for note in ("the kernel died in experiment", "no check passed", "ModuleNotFoundError"):
        assert note in report
    assert "Student, Test" not in report


def test_export_gives_expected_marks_for_moodle(graded_course, course, students):
    course_sites.collect_class(course, "moodle", students)
    course_sites.copy_autograded_results(graded_course, course)
    course_sites.export_class(course, "moodle", students)
    assert course_sites.find_discrepancies(course, "moodle", students) == []
    assert ",'=Al van Dijk," in (course / f"returned/{LAB}-report.csv").read_text("utf-8-sig")


def test_export_withholds_marks_of_replaced_attempt_until_reviewed(graded_course, tmp_path):
    course = graded_course.copy(tmp_path / "course")
    with open_assignment(LAB, course) as assignment:
        # `nbgrader autograde` sets this flag on each manual mark whenever it grades again.
        assignment.gradebook.find_grade("answer-1", LAB, LAB, "4100").needs_manual_grade = True
        assignment.gradebook.db.commit()
        assert compute_results(assignment)[0].score == 28
        records = assignment.read_records()
        records["4100"].is_resubmission = True
        assignment.write_records(records)
        assert compute_results(assignment)[0].cause == "not yet marked in Formgrader: answer-1"


def test_export_accepts_manual_marks_after_missing_package(graded_course, tmp_path):
    with open_assignment(LAB, graded_course.copy(tmp_path / "course")) as assignment:
        for grade in assignment.gradebook.find_submission_notebook(LAB, LAB, "4107").grades:
            grade.manual_score = grade.max_score
        assignment.gradebook.db.commit()
        assert compute_results(assignment)[7].score == course_sites.MAX_SCORE


def test_autograde_logs_no_warnings_and_limits_output(graded_course):
    assert "WARNING" not in (graded_course / "autograde.log").read_text()
    assert max(path.stat().st_size for path in graded_course.glob("autograded/*/*/*")) < 500_000


def test_release_and_feedback_omit_hidden_tests(graded_course):
    source = (graded_course / f"source/{LAB}/{LAB}.ipynb").read_text("utf-8")
    secret = re.search(r'\\"([0-9a-f]{16})\\"', source)[1]
    with zipfile.ZipFile(graded_course / f"returned/{LAB}-feedback.zip") as archive:
        pages = "".join(archive.read(name).decode() for name in archive.namelist())
    released = (graded_course / f"release/{LAB}/{LAB}.ipynb").read_text("utf-8")
    assert not re.search(f"918273645|{secret}|hidden_test|Marking guide", pages + released)
    assert "but not on a hidden one" in pages
    assert "this is not your own code" in pages


def test_autograde_accepts_renamed_file_without_collect(course):
    submission = Submission("", solve_steps("sample"), ["sample"])
    files = submission.build_files(nbformat.read(course / f"release/{LAB}/{LAB}.ipynb", 4))
    path = course / f"submitted/ada/{LAB}/{LAB} (1).ipynb"
    path.parent.mkdir(parents=True)
    path.write_bytes(b"\xef\xbb\xbf" + files[f"{LAB}.ipynb"])
    run_module(course, "nbgrader", "autograde", LAB)
    assert course_sites.read_check_marks(course, "ada") == submission.compute_check_marks()


def test_autograde_grades_course_from_version_0_2_0(tmp_path, students):
    fixtures = Path(__file__).with_name("course_0.2.0")
    (tmp_path / f"source/{LAB}").mkdir(parents=True)
    (fixtures / "source_notebook.json").copy(tmp_path / f"source/{LAB}/{LAB}.ipynb")
    (fixtures / "nbgrader_config.json").copy_into(tmp_path)
    config = 'c = get_config()\nc.CourseDirectory.course_id = "nlp"\n'
    (tmp_path / "nbgrader_config.py").write_text(config)
    run_module(tmp_path, "nbgrader", "generate_assignment", LAB)
    course_sites.collect_class(tmp_path, "canvas", students[:1])
    run_module(tmp_path, "nbgrader", "autograde", LAB)
    course_sites.mark_written_answers(tmp_path, students[:1])
    course_sites.export_class(tmp_path, "canvas", students[:1])
    assert course_sites.find_discrepancies(tmp_path, "canvas", students[:1]) == []
    assert main(["assign", "classifier", "--seed", "1", "--out", str(tmp_path)]) == 0


def test_execute_lab_continues_after_uninterruptible_cell(monkeypatch):
    monkeypatch.setattr(execution, "CELL_TIMEOUT_SECONDS", 3)
    monkeypatch.setattr(execution, "INTERRUPT_TIMEOUT_SECONDS", 3)
    blocking_source = "import signal, time\nsignal.signal(2, signal.SIG_IGN)\ntime.sleep(60)"
    cells = [*map(nbformat.v4.new_code_cell, ["x = 1", blocking_source, "print(x)"])]
    set_role(cells[2], is_solution=False, points=1)
    notebook = nbformat.v4.new_notebook(cells=cells)
    execution.ResilientExecute(timeout=1, shutdown_kernel="immediate").execute_lab(notebook, {})
    assert notebook.cells[1].outputs[0].ename == execution.TIMED_OUT
    assert notebook.cells[2].outputs[0].text == "1\n"
