"""Restoring the roles of an edited submission, for every lab and without a kernel."""

import json

import nbformat
import pytest

from lmcore.commands.assign.course import build_source_notebook
from lmcore.commands.assign.roles import RoleRestorer
from lmcore.commands.assign.submission import find_defined_names, parse_submission, validate_lab
from lmcore.errors import InputError
from tools.labs import LABS, fill_cells, read_lab_notebook, read_solution
from tools.submissions import LAB, delete_cell, duplicate_cell, insert_cell, strip_metadata


def restore_sources(lab, notebook):
    """Return the source of each nbgrader cell by id, and the placeholders."""
    source_notebook = build_source_notebook(lab, 0)
    role_cells = {cell.id: cell for cell in source_notebook.cells if "nbgrader" in cell.metadata}
    restorer = RoleRestorer(role_cells, [read_lab_notebook(lab)])
    restored = restorer.restore_roles(parse_submission(json.dumps(notebook).encode()))
    nbformat.validate(restored)
    actual = [(cell.id, cell.source) for cell in restored.cells if "nbgrader" in cell.metadata]
    assert [cell_id for cell_id, _ in actual] == list(role_cells)
    return dict(actual), {cell_id: cell.source for cell_id, cell in role_cells.items()}


@pytest.mark.parametrize("lab", LABS)
def test_restore_roles_identifies_cells_without_ids(lab):
    cells = {key: source for key, source in read_solution(lab).items() if key.startswith("step-")}
    cells |= {"experiment": "print(1)", "answer-2": "Because."}
    notebook = fill_cells(read_lab_notebook(lab), cells)
    duplicate_cell(next(iter(cells)))(notebook)
    duplicate_cell("check-done")(notebook)
    strip_metadata(notebook)
    actual, placeholders = restore_sources(lab, notebook)
    assert actual == placeholders | cells


@pytest.mark.parametrize(
    "edit",
    [
        insert_cell("Because.", "answer-1", is_code=False),
        insert_cell("# Because.", "answer-1"),
        insert_cell("All my answers.", "title", is_code=False),
        lambda notebook: fill_cells(notebook, {"question-1": "Why? Because."}),
        delete_cell("answer-1"),
    ],
)
def test_restore_roles_prevents_automatic_zero_for_displaced_answer(edit):
    edit(notebook := read_lab_notebook(LAB))
    actual, placeholders = restore_sources(LAB, notebook)
    assert actual["answer-1"] != placeholders["answer-1"]


def test_find_defined_names_handles_magics_and_excludes_stubs_and_locals():
    source = "%%time\nimport a.b\nif a:\n    def f(): c = 1\nd = f\ndef g():\n    'Doc.'\n    ..."
    assert find_defined_names(source) == {"a", "f", "d"}


@pytest.mark.parametrize("lab", LABS)
def test_validate_lab_rejects_every_other_lab(lab):
    notebook = fill_cells(read_lab_notebook(lab), read_solution(lab))
    validate_lab(notebook, lab)
    for other_lab in set(LABS) - {lab}:
        with pytest.raises(InputError, match=f"it is the lab {lab}"):
            validate_lab(notebook, other_lab)
