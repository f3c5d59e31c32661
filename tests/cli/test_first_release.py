"""Lessons of 0.1.0, with a student's work, updated to the installed version.

Never regenerate the fixtures. Each has every exercise answered, and has edited and added cells,
which are marked by "# my" or "My".
"""

import re
import shutil
from pathlib import Path

import nbformat
import pytest

from lmcore.cli import main
from lmcore.commands.course import load_course
from lmcore.commands.functions import find_exercises
from lmcore.commands.notebooks import get_code_sources
from lmcore.commands.update import find_outdated_notebooks
from lmcore.exercises.checker import Feedback
from tools.lessons import run_lesson_cells

FIXTURE_DIRECTORY = Path(__file__).parent / "first_release"
NAMES = sorted(path.name for path in FIXTURE_DIRECTORY.iterdir())


@pytest.fixture(scope="module")
def updated_directory(tmp_path_factory):
    updated_directory = shutil.copytree(
        FIXTURE_DIRECTORY, tmp_path_factory.mktemp("student") / "lessons"
    )
    assert main(["update", str(updated_directory)]) == 0
    assert not find_outdated_notebooks(updated_directory)
    return updated_directory


@pytest.mark.parametrize("name", NAMES)
def test_update_preserves_work_from_first_release(updated_directory, name):
    old, updated = (
        nbformat.read(FIXTURE_DIRECTORY / name, 4),
        nbformat.read(updated_directory / name, 4),
    )
    nbformat.validate(updated)
    before, after = ("\n".join(c.source for c in notebook.cells) for notebook in (old, updated))
    work = re.findall(r"(?s)# my answer.*?(?=\n\S)|# my [^\n]*|My \w+: [^\n]*", before)
    assert len(work) >= 9
    assert [snippet for snippet in work if snippet not in after] == []
    for function in find_exercises(get_code_sources(load_course()[name])).values():
        assert function.docstring in after
    expected_ids = [cell.id for cell in load_course()[name].cells]
    assert [cell.id for cell in updated.cells if cell.id in expected_ids] == expected_ids


@pytest.mark.parametrize(
    "name", [*NAMES[:2], *(pytest.param(name, marks=pytest.mark.slow) for name in NAMES[2:])]
)
def test_update_result_executes_and_passes_checks(updated_directory, name, monkeypatch):
    monkeypatch.delenv("LMCORE_DATA", raising=False)  # The built-in corpora are faster.
    monkeypatch.chdir(updated_directory)
    statuses = [
        result.status
        for result in run_lesson_cells(updated_directory / name)
        if isinstance(result, Feedback)
    ]
    assert (
        statuses.count("passed")
        == (FIXTURE_DIRECTORY / name).read_bytes().count(b"# my answer")
        >= 3
    )
    assert "failed" not in statuses
