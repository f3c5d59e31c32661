"""Exercise statuses, read from notebooks whose outputs come from the real checker."""

import json
import linecache

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from lmcore import InputError
from lmcore.commands.course import copy_lessons
from lmcore.commands.notebooks import stamp_notebook
from lmcore.course_progress import show_progress
from lmcore.course_progress.scanning import scan_directory
from lmcore.exercises.zipf import check
from tools.lessons import LESSONS

STUB = 'def coverage(tokens, k):\n    """The share."""\n    ...\n'
WRONG = "def coverage(tokens, k):\n    return 2\n"
CORRECT = """def coverage(tokens, k):
    counts = sorted(map(tokens.count, set(tokens)), reverse=True)
    return sum(counts[:k]) / len(tokens)
"""


def run_check(source):
    """Return the output that Jupyter saves for ``source`` followed by its check."""
    file_name, namespace = f"<cell-{hash(source)}>", {}
    linecache.cache[file_name] = len(source), None, source.splitlines(True), file_name
    exec(compile(source, file_name, "exec"), namespace)
    feedback = check(namespace["coverage"])
    _, metadata = feedback._repr_mimebundle_()
    return new_output("execute_result", {"text/plain": repr(feedback)}, metadata=metadata)


def create_released_output(heading):
    return new_output("execute_result", {"text/plain": f"{heading}\nMore text."})


def create_cell(source, execution_count=None, *outputs):
    return new_code_cell(source, execution_count=execution_count, outputs=list(outputs))


def save_notebook(path, *cells, module="zipf"):
    setup_cell = create_cell(f"from lmcore.exercises.{module} import check")
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=[setup_cell, *cells]), path)


def read_status_by_name(directory):
    (notebook,), unreadable_paths = scan_directory(directory)
    assert not unreadable_paths
    return {exercise.name: exercise.status for exercise in notebook.exercises}


@pytest.mark.parametrize(
    ("checked_source", "saved_source", "expected"),
    [
        (CORRECT, CORRECT, "passed"),
        (CORRECT, CORRECT + "    # A comment.\n", "passed"),
        (WRONG, WRONG, "failed"),
        (STUB, STUB, "untouched"),
        (CORRECT, STUB, "untouched"),
        (STUB, CORRECT, "unchecked"),
        (CORRECT, WRONG, "unchecked"),
        (WRONG, CORRECT, "unchecked"),
        (CORRECT, "def coverage(tokens, k)\n", "unchecked"),
        (None, CORRECT, "unchecked"),
    ],
)
def test_scan_directory_matches_output_to_source(tmp_path, checked_source, saved_source, expected):
    outputs = [run_check(checked_source)] if checked_source else []
    save_notebook(tmp_path / "a.ipynb", create_cell(saved_source + "check(coverage)", 2, *outputs))
    assert read_status_by_name(tmp_path) == {"coverage": expected}


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("✓ Correct on all 150 cases", "passed"),
        ("✓ Right on 30 small cases (1 of 1 point)", "passed"),
        ("✗ Not yet: right on 3 of 150 cases", "failed"),
        ("Interrupted", "failed"),
        ("Not started yet", "unchecked"),
    ],
)
def test_scan_directory_reads_released_outputs(tmp_path, heading, expected):
    cell = create_cell(CORRECT + "check(coverage)", 2, create_released_output(heading))
    save_notebook(tmp_path / "a.ipynb", cell)
    assert read_status_by_name(tmp_path) == {"coverage": expected}


@pytest.mark.parametrize(
    ("definition_count", "check_count", "expected"),
    [(2, 3, ["passed", "passed"]), (9, 3, ["unchecked"] * 2), (9, 10, ["passed", "unchecked"])],
)
def test_scan_directory_detects_step_redefined_after_check(
    tmp_path, definition_count, check_count, expected
):
    save_notebook(
        tmp_path / "a.ipynb",
        create_cell("def spell(word):\n    return word", definition_count),
        create_cell("check(spell)", check_count, create_released_output("✓ Right on 9 cases")),
        create_cell("check.done()", 5, create_released_output("✓ Done")),
        module="labs.tokenizer",
    )
    assert read_status_by_name(tmp_path) == dict(zip(["spell", "done"], expected))


def test_scan_directory_reports_syntax_error_as_failed(tmp_path):
    error = new_output("error", ename="SyntaxError", evalue="", traceback=[])
    save_notebook(tmp_path / "a.ipynb", create_cell("def coverage(:\ncheck(coverage)", 2, error))
    assert read_status_by_name(tmp_path) == {"coverage": "failed"}


def test_scan_directory_counts_exercise_whose_check_was_deleted(tmp_path):
    save_notebook(path := tmp_path / "a.ipynb", create_cell(STUB + "check(coverage)"))
    notebook = stamp_notebook(nbformat.read(path, 4), "01_zipf.ipynb")
    notebook.cells[1].source = CORRECT
    nbformat.write(notebook, path)
    assert read_status_by_name(tmp_path) == {"coverage": "unchecked"}


def test_scan_directory_lists_fresh_course_as_untouched(tmp_path):
    names = [name for name in copy_lessons(tmp_path) if name.endswith(".ipynb")]
    notebooks, unreadable_paths = scan_directory(tmp_path)
    assert [notebook.path for notebook in notebooks] == names and len(names) > len(LESSONS)
    assert not unreadable_paths
    for notebook in notebooks:
        saved_check_count = (tmp_path / notebook.path).read_text("utf-8").count('"check": ')
        assert notebook.status_counts == {"untouched": saved_check_count}, notebook.path


def test_show_progress_links_renamed_copy_and_executes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed_cell = create_cell(WRONG + "check(coverage)", 2, run_check(WRONG))
    for name in "week 1/a&b #1.ipynb", "backups/1/a.ipynb", ".ipynb_checkpoints/a.ipynb":
        save_notebook(tmp_path / name, create_cell("open('executed', 'w')"), failed_cell)
    save_notebook(tmp_path / "01_zipf.ipynb", create_cell(STUB + "check(coverage)"))
    nbformat.write(new_notebook(), tmp_path / "unrelated.ipynb")
    paths = set(tmp_path.rglob("*"))
    report = show_progress()
    assert [notebook.path for notebook in report.notebooks] == ["week 1/a&b #1.ipynb"]
    assert f'"./week%201/a%26b%20%231.ipynb#cell-id={failed_cell.id}"' in report.html
    assert "a&amp;b" in report.html and "coverage" not in report.still()
    assert set(tmp_path.rglob("*")) == paths


def test_show_progress_names_and_skips_damaged_notebooks(tmp_path):
    save_notebook(path := tmp_path / "a.ipynb", create_cell(STUB + "check(coverage)"))
    malformed = json.loads(path.read_bytes())
    malformed["cells"][1]["outputs"] = [{"output_type": "display_data", "metadata": 7}]
    contents = [b"", b"[]", b"\xff\x00", path.read_bytes()[:99], json.dumps(malformed).encode()]
    contents.append(path.read_bytes().replace(b'count": null', b'count": Infinity'))
    for index, data in enumerate(contents):
        (tmp_path / f"damaged{index}.ipynb").write_bytes(data)
    report = show_progress(tmp_path)
    assert len(report.notebooks) == 1
    assert all(f"damaged{index}.ipynb</code> is damaged" in report.html for index in range(6))


def test_show_progress_rejects_missing_directory():
    with pytest.raises(InputError, match="directory must be .* 'no such directory'"):
        show_progress("no such directory")
