"""What every lab must do: untouched, solved, and with each known wrong solution."""

import os
import re
from functools import cache

import nbformat
import pytest
from nbclient import NotebookClient

from lmcore.corpora import available
from lmcore.exercises.labs.step import NEW_PARAMETER
from tools.labs import (
    LABS,
    fill_cells,
    load_lab_check,
    read_lab_notebook,
    read_solution,
    read_wrong_solutions,
    run_lab_cells,
)

each_lab = pytest.mark.parametrize("lab", LABS)


@cache
def solved(lab):
    """The variables after the set-up cell and the solution's steps."""
    return run_lab_cells(lab, read_solution(lab))


def get_output_text(cell):
    return "".join(output.get("data", {}).get("text/plain", "") for output in cell.outputs)


@each_lab
def test_lab_has_required_sections(lab):
    check, cells = load_lab_check(lab), {cell.id: cell for cell in read_lab_notebook(lab).cells}
    steps = [f"{kind}-{name}" for name in check.steps for kind in ("step", "check")]
    assert [name for name in cells if name.startswith(("step-", "check-"))] == [
        *steps,
        "check-done",
    ]
    for name, step in check.steps.items():
        assert cells[f"check-{name}"].source == f"check({name})"
        assert re.search(r"(?m)^ +\.\.\.$", cells[f"step-{name}"].source)
        assert step.hints
        assert len(step.mistakes) >= 2
        assert repr(step.sample_cases("one")) != repr(step.sample_cases("another")), (
            "no hidden cases"
        )
    assert cells["check-done"].source == "check.done()"
    assert cells["score"].source == "check.score()"
    answers = [name for name in cells if name.startswith("answer-")]
    assert len(answers) in (2, 3)
    assert list(check.written) == ["experiment", *answers]
    assert re.search(r"(?m)^(\.\.\.|pass)$", cells["experiment"].source)
    assert "target" in cells


@each_lab
def test_lab_is_stored_without_errors_or_answers(lab):
    notebook = read_lab_notebook(lab)
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    assert all(
        get_output_text(cell).startswith("Not ") for cell in code if cell.id.startswith("check-")
    )
    text = "\n".join(cell.source for cell in notebook.cells)
    assert not [part for part in load_lab_check(lab).written.values() if part.guide[:40] in text]


@each_lab
@pytest.mark.parametrize("corpora", ["real", "built-in"])
def test_solution_gets_full_marks(lab, corpora, tmp_path):
    env, check = dict(os.environ), load_lab_check(lab)
    if corpora == "built-in":
        env |= dict.fromkeys(["LMCORE_DATA", "XDG_CACHE_HOME", "NLTK_DATA"], str(tmp_path))
    elif not available(check.corpora[0]):
        pytest.skip(f"{check.corpora[0]} is not on this computer")
    notebook = fill_cells(read_lab_notebook(lab), read_solution(lab))
    NotebookClient(notebook).execute(cwd=tmp_path, env=env)
    cells = {cell.id: cell for cell in notebook.cells}
    for name in check.points:
        assert get_output_text(cells[f"check-{name}"]).startswith("✓"), get_output_text(
            cells[f"check-{name}"]
        )
    assert "{0} of {0} points".format(sum(check.points.values())) in get_output_text(cells["score"])
    assert any("image/png" in output.get("data", {}) for output in cells["experiment"].outputs)


@pytest.mark.parametrize(
    ("lab", "step", "diagnosis", "source"),
    [
        pytest.param(lab, *wrong, id=f"{lab}-{wrong[0]}-{wrong[1]}")
        for lab in LABS
        for wrong in read_wrong_solutions(lab)
    ],
)
def test_check_diagnoses_each_wrong_solution(lab, step, diagnosis, source):
    names = solved(lab)
    right = dict(names)
    try:
        exec(source, names)
        report = load_lab_check(lab).report(step, names)
    finally:
        names.update(right)
    assert report.status == "failed", report
    assert diagnosis in report.diagnosis, report


@each_lab
def test_every_diagnosis_has_a_wrong_solution(lab):
    for name, step in load_lab_check(lab).steps.items():
        tried = [words for wrong, words, _ in read_wrong_solutions(lab) if wrong == name]
        diagnoses = {d for part in [step, *step.revisions] for d in part.mistakes} - {NEW_PARAMETER}
        assert not [d for d in diagnoses if not any(words in d for words in tried)]


@each_lab
def test_hidden_test_passes_solution_and_rejects_wrapper(lab):
    check, names = load_lab_check(lab), solved(lab)
    right = dict(names)
    try:
        for name, step in check.steps.items():
            names.update(dict.fromkeys(check.steps) | {name: right[name]})
            assert (report := check.report(name, names, "secret")).status == "passed", report
            names["theirs"] = step.oracle
            exec(f"def {name}(*a, **k): return theirs(*a, **k)", names)
            assert "not your own" in repr(check.report(name, names))
            exec(f"def {name}(*a, **k): return undefined", names)
            report = check.report(name, names)
            assert (report.status, report.diagnosis) == ("failed", ""), report
    finally:
        names.update(right)
