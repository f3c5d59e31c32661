"""Notebooks of 0.2.0, answered and updated. The fixture is the release without its outputs."""

import json
from pathlib import Path

import nbformat
import pytest

from lmcore.cli import main
from lmcore.commands import course, update
from lmcore.commands.functions import find_exercises, find_stubs
from lmcore.commands.notebooks import get_code_sources, get_slide_type, serialize_notebook

RELEASE = json.loads(Path(__file__).with_name("second_release.json").read_bytes())


def answer_exercises(source, cell_id):
    if cell_id.startswith("answer-"):
        return f"Because of {cell_id}."
    if cell_id == "experiment":
        return "result = 'my experiment'"
    return source.replace("    ...", f"    return {cell_id!r}") if find_stubs(source) else source


@pytest.mark.parametrize("dropped", ["", "metadata", "ids", "metadata and ids"])
@pytest.mark.parametrize("name", RELEASE)
def test_update_converts_second_release_to_installed_version(name, dropped, tmp_path, monkeypatch):
    # Revise the installed lesson, so that its prose and docstrings differ from the release.
    master = course.load_course()[name]
    master.cells[0].source = "# A revised title"
    for cell in master.cells:
        if cell.cell_type == "code" and find_stubs(cell.source):
            cell.source = cell.source.replace('"""', '"""Revised. ', 1)
    master_path = tmp_path / "masters" / name
    master_path.parent.mkdir(parents=True)
    master_path.write_bytes(serialize_notebook(master))
    for module in (course, update):
        monkeypatch.setattr(module, "find_master_directory", lambda: tmp_path / "masters")

    notebook, answers = nbformat.from_dict(RELEASE[name]), {}
    for cell in notebook.cells:
        if (source := answer_exercises(cell.source, cell.id)) != cell.source:
            answers[cell.id] = f"return {cell.id!r}" if find_stubs(cell.source) else source
            cell.source = source
        if "metadata" in dropped:
            notebook.metadata, cell.metadata = {}, {}
        if "ids" in dropped:
            del cell["id"]
    path = tmp_path / "student" / "copy.ipynb"
    path.parent.mkdir()
    path.write_bytes(serialize_notebook(notebook))

    assert update.find_outdated_notebooks(path.parent) == [path]
    assert main(["update", str(path.parent)]) == 0
    assert not update.find_outdated_notebooks(path.parent)
    updated = nbformat.read(path, 4)
    nbformat.validate(updated)
    assert [cell.id for cell in updated.cells] == [cell.id for cell in master.cells]
    assert len(answers) >= 3 and set(answers) <= {cell.id for cell in updated.cells}
    for actual, expected in zip(updated.cells, master.cells):
        assert get_slide_type(actual) == get_slide_type(expected)
        if actual.id in answers:
            assert answers[actual.id] in actual.source
        else:
            assert actual.source == expected.source
    code = "\n".join(get_code_sources(updated))
    assert "previous docstring" not in code
    assert all(stub.docstring in code for stub in find_exercises(get_code_sources(master)).values())
