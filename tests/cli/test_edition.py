"""`lmcore publish`, and students who follow an edition from a directory or a git repository."""

import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from lmcore.cli import main
from lmcore.commands import edition, lab
from lmcore.commands.course import copy_lessons, load_course
from lmcore.commands.edition import MANIFEST_NAME, TEXT_RECORD_NAME, git, subscription
from lmcore.commands.notebooks import get_code_sources
from lmcore.errors import InputError

STUB = 'def double(x):\n    """Twice x."""\n    ...'
ONE = {"m0": "# One", "m1": "First.\nSecond.\nThird.", "double": STUB, "use": "four = double(2)"}
TWO = {"m0": "# Two", "m1": "Fourth.\nFifth.", "size": "size = 2"}
requires_posix = pytest.mark.skipif(os.name != "posix", reason="uses links and shell scripts")


def snapshot_files(directory):
    paths = [path for path in directory.rglob("*") if path.is_file()]
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def append_cells(path, *cells):
    notebook = nbformat.read(path, 4) if path.exists() else new_notebook()
    notebook.cells += cells
    write_file(path, nbformat.writes(notebook))


def replace_text(path, old, new):
    notebook = nbformat.read(path, 4)
    cell = next(cell for cell in notebook.cells if old in cell.source)
    cell.source = cell.source.replace(old, new, 1)
    nbformat.write(notebook, path)


def read_sources(path):
    return "\n".join(cell.source for cell in nbformat.read(path, 4).cells)


def execute_notebook(path):
    namespace = {}
    for source in get_code_sources(nbformat.read(path, 4)):
        exec(source, namespace)
    return namespace


class Classroom:
    """An instructor's directory, the edition that is published from it, and a student's."""

    def __init__(self, root):
        self.instructor, self.edition, self.student = root / "own", root / "edition", root / "work"
        self.source = str(self.edition)
        copy_lessons(self.instructor)

    def run_git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        command = ["git", "-C", self.edition, *identity, "-c", "commit.gpgsign=false", *arguments]
        subprocess.run(command, check=True, capture_output=True)

    def use_git(self):
        self.edition.mkdir(exist_ok=True)
        self.run_git("init")
        self.source = self.edition.as_uri()

    def commit(self):
        if (self.edition / ".git").exists():
            self.run_git("add", "--all")
            self.run_git("commit", "--allow-empty", "--message=Publish")

    def publish(self, *options):
        paths = ["--from", str(self.instructor), "--out", str(self.edition)]
        status = main(["publish", *paths, *options])
        self.commit()
        return status

    def subscribe(self):
        return lab.prepare_directory(self.student, self.source)

    def update(self, *options):
        return main(["update", str(self.student), *options])

    def list_in_manifest(self, name):
        manifest = json.loads((self.edition / MANIFEST_NAME).read_bytes())
        manifest["hashes"][name] = ""
        write_file(self.edition / MANIFEST_NAME, json.dumps(manifest))


@pytest.fixture
def classroom(tmp_path, install_lesson):
    install_lesson(ONE)
    install_lesson(TWO, "02_two.ipynb")
    return Classroom(tmp_path)


@pytest.fixture(params=["directory", "git"])
def any_classroom(classroom, request):
    if request.param == "git":
        classroom.use_git()
    return classroom


@pytest.mark.parametrize("uses_git", [False, True])
def test_update_keeps_answers_through_two_editions(uses_git, tmp_path, install_lesson, capsys):
    masters = Path(__file__).parents[2] / "notebooks"
    for name in ("00_start_here.ipynb", "01_zipf.ipynb", "labs/classifier.ipynb"):
        shutil.copy(masters / name, install_lesson({}, name))
    classroom = Classroom(tmp_path)
    instructor, student = classroom.instructor, classroom.student
    if uses_git:
        classroom.use_git()
    cells = load_course()["01_zipf.ipynb"].cells
    stub = next(cell.source for cell in cells if cell.source.startswith("def coverage("))
    answer = stub.replace("    ...", "    return 'student answer'")
    replace_text(instructor / "01_zipf.ipynb", stub, stub.replace("    ...", "    return 'SECRET'"))
    note = new_markdown_cell("SECRET", metadata={"slideshow": {"slide_type": "notes"}})
    append_cells(instructor / "01_zipf.ipynb", note, new_markdown_cell("Read words.txt by Monday."))
    write_file(instructor / "words.txt", "week 1")
    assert classroom.publish() == 0
    assert classroom.subscribe() == "/lab/tree/00_start_here.ipynb"
    replace_text(student / "01_zipf.ipynb", stub, answer)
    replace_text(student / "labs/classifier.ipynb", "*Your answer.*", "My written answer.")
    append_cells(student / "01_zipf.ipynb", new_code_cell("my_value = 1"))

    replace_text(instructor / "01_zipf.ipynb", "by Monday", "by Friday")
    header = stub[: stub.index('"""') + 3]
    replace_text(instructor / "01_zipf.ipynb", header, f"{header}New. ")
    append_cells(instructor / "week 5/schéma.ipynb", new_code_cell(STUB.replace("double", "halve")))
    write_file(instructor / "words.txt", "week 5")
    assert classroom.publish() == 0
    before = snapshot_files(student)
    lab.prepare_directory(student)
    assert "There is an update" in capsys.readouterr().out and snapshot_files(student) == before
    assert classroom.update() == 0
    assert "new specification for coverage" in capsys.readouterr().out
    assert (student / "words.txt").read_text() == "week 5"
    replace_text(student / "week 5/schéma.ipynb", "...", "return x / 2")

    (instructor / "01_zipf.ipynb").rename(instructor / "week 1.ipynb")
    append_cells(instructor / "week 5/schéma.ipynb", new_code_cell("half = halve(3)"))
    append_cells(instructor / "labs/classifier.ipynb", new_markdown_cell("# Due in week 9"))
    (instructor / "00_start_here.ipynb").unlink()
    assert classroom.publish() == 0 and classroom.update() == 0
    lesson = read_sources(student / "week 1.ipynb")
    assert answer.replace('"""', '"""New. ', 1) in lesson and "my_value = 1" in lesson
    assert "by Friday" in lesson and "by Monday" not in lesson
    assert execute_notebook(student / "week 5/schéma.ipynb")["half"] == 1.5
    lab_text = read_sources(student / "labs/classifier.ipynb")
    assert "My written answer." in lab_text and "Due in week 9" in lab_text
    assert (student / "00_start_here.ipynb").exists() and not (student / "01_zipf.ipynb").exists()
    assert not (classroom.edition / "00_start_here.ipynb").exists()
    after = snapshot_files(student)
    assert not any(b"SECRET" in data for data in after.values())
    capsys.readouterr()
    assert lab.prepare_directory(student) == "/lab/tree/week%201.ipynb"
    assert classroom.update() == 0 and "up to date" in capsys.readouterr().out
    assert snapshot_files(student).keys() == after.keys()


@pytest.mark.parametrize(
    "name",
    [
        "backups/2027/01_one.ipynb",
        ".ipynb_checkpoints/01_one-checkpoint.ipynb",
        "01_one-Copy1.ipynb",
        "Untitled.ipynb",
        "01_one_Solutions.ipynb",
        "quiz answers 2.ipynb",
        "private/exam.ipynb",
        ".env",
        "homework/answers.csv",
        "homework/keys/1.html",
        "homework/quiz-key.html",
        "01_one.html",
        "01_one.py",
        "random.py",
        "ipykernel_launcher.py",
        "submitted/student/work.ipynb",
        "site/_downloads/work.ipynb",
        "helpers.py",
    ],
)
def test_publish_withholds_private_file_even_if_referenced(classroom, name):
    for marker in ("nbgrader_config.json", "site/searchindex.js"):
        write_file(classroom.instructor / marker, "{}")
    write_file(classroom.instructor / name, "def double(x): 2 * x" if name == "helpers.py" else "")
    append_cells(classroom.instructor / "01_one.ipynb", new_markdown_cell(f"[A link]({name})"))
    assert classroom.publish() == 0
    assert set(snapshot_files(classroom.edition)) == {MANIFEST_NAME, "01_one.ipynb", "02_two.ipynb"}


@pytest.mark.parametrize(
    ("reference", "name", "is_published"),
    [
        ("lm.load('data/a.txt')", "data/a.txt", True),
        ("lm.load('./data')", "data/a.txt", True),
        ("Path('data') / 'a.txt'", "data/a.txt", True),
        ("open('data\\\\a.txt')", "data/a.txt", True),
        ("glob('data/*.txt')", "data/a.txt", True),
        ("open(f'data/{name}.txt')", "data/a.txt", True),
        ("# ![A figure](sch%C3%A9ma%201.png)", "schéma 1.png", True),
        ("import helpers", "helpers.py", True),
        ("from course.helpers import count", "course/helpers.py", True),
        ("open('key_concepts.txt')", "key_concepts.txt", True),
        ("open('data/a.txt')", "data/grades.csv", False),
        ("open('old-grades.csv')", "grades.csv", False),
        ("# The data is large.", "data/grades.csv", False),
        ("open('hidden.txt')  # BEGIN HIDDEN TESTS", "hidden.txt", False),
    ],
)
def test_publish_includes_only_referenced_data(classroom, reference, name, is_published, capsys):
    write_file(classroom.instructor / name, "text")
    append_cells(classroom.instructor / "02_two.ipynb", new_code_cell(reference))
    assert classroom.publish() == 0
    assert (classroom.edition / name).exists() == is_published
    assert (f"refers to it): {name}" in capsys.readouterr().out) != is_published


def test_publish_is_deterministic_and_leaves_source_unchanged(classroom, capsys):
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}}
    notebook["cells"] = [{"cell_type": "markdown", "metadata": {}, "source": "No id"}] * 2
    write_file(classroom.instructor / "old.ipynb", json.dumps(notebook))
    original = snapshot_files(classroom.instructor)
    assert classroom.publish() == 0 and snapshot_files(classroom.instructor) == original
    first = snapshot_files(classroom.edition)
    nbformat.validate(json.loads(first["old.ipynb"]))
    assert classroom.publish() == 0 and snapshot_files(classroom.edition) == first
    assert "Nothing has changed" in capsys.readouterr().out


def test_publish_never_replaces_or_deletes_foreign_files(classroom, capsys):
    write_file(classroom.edition / "README.md", "Ours")
    assert classroom.publish() == 0
    append_cells(classroom.edition / "02_two.ipynb", new_markdown_cell("Edited in the edition"))
    before = snapshot_files(classroom.edition)
    append_cells(classroom.instructor / "01_one.ipynb", new_markdown_cell("New"))
    assert classroom.publish() == 1 and snapshot_files(classroom.edition) == before
    assert "02_two.ipynb was not written by" in capsys.readouterr().err
    (classroom.instructor / "02_two.ipynb").unlink()
    assert classroom.publish() == 0
    after = snapshot_files(classroom.edition)
    assert all(after[name] == before[name] for name in ("README.md", "02_two.ipynb"))


def test_publish_rejects_damaged_notebook_and_enclosing_output(classroom, capsys):
    for output_directory in (classroom.instructor, classroom.instructor.parent):
        options = ["--from", str(classroom.instructor), "--out", str(output_directory)]
        assert main(["publish", *options]) == 1
        assert "contains your own notebooks" in capsys.readouterr().err
    write_file(classroom.instructor / "03.ipynb", "{")
    assert classroom.publish() == 1 and not classroom.edition.exists()
    assert "03.ipynb: it is damaged" in capsys.readouterr().err


def test_publish_skips_output_directory_inside_source(classroom):
    classroom.edition = classroom.instructor / "edition"
    assert classroom.publish() == 0 and classroom.publish() == 0
    assert not (classroom.edition / "edition").exists()


def test_publish_withholds_text_outside_source(classroom, tmp_path, capsys):
    path = tmp_path / "SECRET" / "diary.txt"
    write_file(path, "text")
    write_file(classroom.instructor / TEXT_RECORD_NAME, json.dumps({"text": str(path)}))
    output = new_output("stream", text=f"Reading {path}")
    append_cells(classroom.instructor / "02_two.ipynb", new_code_cell("1", outputs=[output]))
    assert classroom.publish() == 0 and "get the usual texts" in capsys.readouterr().out
    assert not any(b"SECRET" in data for data in snapshot_files(classroom.edition).values())


def test_update_delivers_chosen_text_once(any_classroom):
    classroom, record = any_classroom, any_classroom.student / TEXT_RECORD_NAME
    write_file(path := classroom.instructor / "novel.txt", "text")
    write_file(classroom.instructor / TEXT_RECORD_NAME, json.dumps({"text": str(path)}))
    assert classroom.publish() == 0 and classroom.subscribe()
    assert json.loads(record.read_bytes()) == {"text": "novel.txt"}
    assert (classroom.student / "novel.txt").read_text() == "text"
    record.unlink()
    assert classroom.subscribe() and classroom.update() == 0 and not record.exists()
    write_file(classroom.instructor / TEXT_RECORD_NAME, '{"text": "brown"}')
    assert classroom.publish() == 0 and classroom.update() == 0
    assert json.loads(record.read_bytes()) == {"text": "brown"}
    (classroom.instructor / TEXT_RECORD_NAME).unlink()
    assert classroom.publish() == 0 and classroom.update() == 0 and not record.exists()


REGISTRATION = """import numpy as np
from lmcore.exercises.checker import Checker

check = Checker()


@check.exercise(cases=[(np.array([1, 2]),)], hints=["Use a loop."])
def sum_squares(values):
    return sum(SECRET * SECRET for SECRET in values)


@sum_squares.random_cases
def _(rng, size):
    return ([rng.randint(0, 9) for _ in range(size)],)


@sum_squares.mistake("you squared the sum.")
def _(values):
    return sum(SECRET for SECRET in values) ** 2"""


@pytest.mark.parametrize("is_executed", [True, False])
def test_publish_makes_own_exercise_checkable_without_solution(classroom, is_executed, capsys):
    options = ["--execute"] * is_executed
    stub = 'def sum_squares(values):\n    """Add up the squares."""\n    ...'
    cells = map(new_code_cell, [REGISTRATION, stub, "feedback = check(sum_squares)"])
    append_cells(classroom.instructor / "quiz.ipynb", *cells)
    assert classroom.publish(*options) == 0 and classroom.subscribe()
    assert ("students cannot check sum_squares" in capsys.readouterr().out) != is_executed
    path = classroom.student / "quiz.ipynb"
    assert "SECRET" not in path.read_text()
    replace_text(path, stub, stub.replace("...", "return sum(values) ** 2"))

    replace_text(classroom.instructor / "quiz.ipynb", "Use a loop.", "Use sum.")
    assert classroom.publish(*options) == 0 and classroom.update() == 0
    namespace = execute_notebook(path)
    assert namespace["feedback"].hints["Hint 1"] == "Use sum."
    assert "without its solution" in namespace["check"].solution(namespace["sum_squares"])
    if is_executed:
        assert namespace["feedback"].diagnosis == "you squared the sum."
        replace_text(path, "sum(values) ** 2", "sum(value**2 for value in values)")
        assert execute_notebook(path)["feedback"].status == "passed"
    else:
        assert namespace["feedback"].lines[0] == "Cannot be checked here"


def test_update_moves_student_from_installed_lessons_to_edition(classroom, capsys):
    lab.prepare_directory(classroom.student)
    replace_text(classroom.student / "01_one.ipynb", "...", "return 2 * x")
    replace_text(classroom.instructor / "01_one.ipynb", "Second.", "Revised.")
    (classroom.instructor / "01_one.ipynb").rename(classroom.instructor / "week1.ipynb")
    (classroom.instructor / "02_two.ipynb").unlink()
    before = snapshot_files(classroom.student)
    assert classroom.publish() == 0 and classroom.subscribe()
    assert "run: lmcore update" in capsys.readouterr().out
    assert snapshot_files(classroom.student).items() > before.items()
    assert classroom.update() == 0
    assert "left unchanged: 02_two.ipynb" in capsys.readouterr().out
    path = classroom.student / "week1.ipynb"
    assert execute_notebook(path)["four"] == 4 and "Revised." in read_sources(path)


def test_update_follows_exchanged_names(classroom):
    assert classroom.publish() == 0 and classroom.subscribe()
    replace_text(classroom.student / "01_one.ipynb", "...", "return 2 * x")
    one, two = (classroom.instructor / name for name in ("01_one.ipynb", "02_two.ipynb"))
    contents = one.read_bytes(), two.read_bytes()
    two.write_bytes(contents[0])
    one.write_bytes(contents[1])
    assert classroom.publish() == 0 and classroom.update() == 0 and classroom.update() == 0
    assert execute_notebook(classroom.student / "02_two.ipynb")["four"] == 4
    assert read_sources(classroom.student / "01_one.ipynb") == "\n".join(TWO.values())


def test_update_keeps_edited_data_file_and_unrelated_notebook(classroom, capsys):
    append_cells(classroom.instructor / "02_two.ipynb", new_markdown_cell("See words.txt."))
    write_file(classroom.instructor / "words.txt", "first")
    assert classroom.publish() == 0 and classroom.subscribe()
    write_file(classroom.student / "words.txt", "edited")
    append_cells(classroom.student / "notes.ipynb", new_markdown_cell("My notes"))
    write_file(classroom.instructor / "words.txt", "second")
    append_cells(classroom.instructor / "notes.ipynb", new_markdown_cell("Course notes"))
    assert classroom.publish() == 0 and classroom.update() == 1
    output = capsys.readouterr().out
    assert "Kept your version of words.txt" in output and "Skipped notes.ipynb" in output
    assert (classroom.student / "words.txt").read_text() == "edited"
    assert read_sources(classroom.student / "notes.ipynb") == "My notes"


def test_prepare_directory_works_without_source(any_classroom, capsys):
    classroom = any_classroom
    replace_text(classroom.instructor / "02_two.ipynb", "Fifth.", "Revised.")
    assert classroom.publish() == 0 and classroom.subscribe()
    classroom.edition.rename(classroom.edition.with_name("moved"))
    (classroom.student / "02_two.ipynb").unlink()
    assert classroom.subscribe() == "/lab/tree/01_one.ipynb"
    assert "Could not check" in capsys.readouterr().out
    assert "Revised." in read_sources(classroom.student / "02_two.ipynb")
    before = snapshot_files(classroom.student)
    assert classroom.update() == 1 and snapshot_files(classroom.student) == before
    assert classroom.update("--from", f"{classroom.source.removesuffix('edition')}moved") == 0


def test_poll_revision_returns_while_source_blocks(monkeypatch):
    release_event = threading.Event()
    monkeypatch.setattr(subscription, "fetch_revision", lambda *_: str(release_event.wait(60)))
    assert subscription.poll_revision("edition", timeout=0.01) is None
    release_event.set()


@requires_posix
def test_fetch_commit_id_stops_git_at_timeout(tmp_path, monkeypatch):
    write_file(tmp_path / "git", f"#!{sys.executable}\nimport time; time.sleep(60)")
    (tmp_path / "git").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="within 0.1 seconds"):
        git.fetch_commit_id(tmp_path.as_uri(), timeout=0.1)


@pytest.mark.parametrize(
    "name",
    ["../outside.txt", "/outside.txt", "C:/a.txt", "a\\..\\..\\b", ".git/config", "backups/a.txt"]
    + ["NUL.txt", "01_ONE.ipynb", "01_one.ipynb/a.txt", "missing.txt", ""],
)
def test_subscribe_rejects_invalid_path(classroom, name, tmp_path):
    write_file(tmp_path / "outside.txt", "text")
    assert classroom.publish() == 0
    classroom.list_in_manifest(name)
    with pytest.raises(InputError, match="valid path|only in case|listed as a file|is missing"):
        classroom.subscribe()
    assert not classroom.student.exists()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("ipykernel_launcher.py", "", "in place of an installed module"),
        (TEXT_RECORD_NAME, '{"text": "../outside.txt"}', "inside the edition"),
        (TEXT_RECORD_NAME, '{"text": "~/outside.txt"}', "inside the edition"),
        ("damaged.ipynb", "[]", "it is damaged"),
    ],
)
def test_subscribe_rejects_invalid_file(classroom, name, text, message):
    assert classroom.publish() == 0
    write_file(classroom.edition / name, text)
    classroom.list_in_manifest(name)
    with pytest.raises(InputError, match=message):
        classroom.subscribe()


@requires_posix
@pytest.mark.parametrize("name", ["link.txt", "link/outside.txt"])
def test_publish_and_subscribe_never_follow_links(any_classroom, name, tmp_path):
    classroom = any_classroom
    write_file(tmp_path / "other/outside.txt", "text")
    append_cells(classroom.instructor / "02_two.ipynb", new_markdown_cell(f"See {name}"))
    for directory in (classroom.instructor, classroom.edition):
        directory.mkdir(exist_ok=True)
        (directory / "link").symlink_to(tmp_path / "other")
        (directory / "link.txt").symlink_to(tmp_path / "other/outside.txt")
    assert classroom.publish() == 0
    assert name not in json.loads((classroom.edition / MANIFEST_NAME).read_bytes())["hashes"]
    classroom.list_in_manifest(name)
    classroom.commit()
    with pytest.raises(InputError, match="or is a link"):
        classroom.subscribe()


@requires_posix
def test_update_runs_no_hook_filter_or_cell(classroom, tmp_path, monkeypatch):
    classroom.use_git()
    marker = tmp_path / "marker"
    write_file(classroom.edition / ".gitattributes", "* filter=test\n")
    append_cells(classroom.instructor / "02_two.ipynb", new_code_cell(f"open('{marker}', 'w')"))
    assert classroom.publish() == 0
    for hook in ("post-checkout", "post-merge"):
        write_file(tmp_path / "hooks" / hook, f"#!/bin/sh\ntouch '{marker}'")
        (tmp_path / "hooks" / hook).chmod(0o700)
    config = f"[core]\nhooksPath = {tmp_path}/hooks\n[filter \"test\"]\nsmudge = touch '{marker}'\n"
    write_file(tmp_path / "gitconfig", config)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    assert classroom.subscribe() and classroom.update() == 0 and not marker.exists()
    classroom.run_git("clone", ".", str(tmp_path / "checkout"))
    assert marker.exists()  # An ordinary clone does run them.


def test_subscribe_rejects_invalid_sources(classroom, monkeypatch):
    assert classroom.publish() == 0
    for directory, source, message in [
        (classroom.student, "--upload-pack=true", "begins with a hyphen"),
        (classroom.student, "", "must be a directory or a git URL"),
        (classroom.student, "ext::true", "neither an existing directory nor a git URL"),
        (classroom.student, str(classroom.instructor), "not the output of `lmcore publish`"),
        (classroom.instructor, classroom.source, "would remove your speaker notes"),
        (classroom.edition, classroom.source, "is an edition"),
    ]:
        with pytest.raises(InputError, match=message):
            lab.prepare_directory(directory, source)
    monkeypatch.setattr(edition, "MAX_EDITION_BYTES", 10)
    with pytest.raises(InputError, match="The largest is 01_one.ipynb"):
        classroom.subscribe()
    monkeypatch.setattr(edition, "version", lambda _: "0.1.0")
    with pytest.raises(InputError, match="Upgrade lmcore"):
        classroom.subscribe()
    assert not classroom.student.exists()
