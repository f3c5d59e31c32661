"""`lmcore assign`."""

import json
import re

import nbformat
import pytest

from lmcore.cli import main
from lmcore.commands.assign.course import PREPROCESSORS, SETTINGS, build_source_notebook
from tools.labs import LABS, load_lab_check
from tools.submissions import LAB


def run_assign(course_directory, lab=LAB):
    return main(["assign", lab, "--seed", "7", "--out", str(course_directory)])


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def find_secret(notebook):
    return re.search(r'hidden_test\("\w+", "(\w+)"', "".join(c.source for c in notebook.cells))[1]


@pytest.mark.parametrize("lab", LABS)
def test_build_source_notebook_adds_points_guides_and_seeded_tests(lab):
    check, notebook = load_lab_check(lab), build_source_notebook(lab, 7)
    nbformat.validate(notebook)
    cells = {c.id: c for c in notebook.cells if c.metadata.get("nbgrader", {}).get("grade")}
    assert {name: cell.metadata.nbgrader.points for name, cell in cells.items()} == {
        **{f"check-{name}": points for name, points in check.points.items()},
        **{name: part.points for name, part in check.written.items()},
    }
    assert all("Marking guide" in cells[name].source for name in check.written)
    assert f"revision={check.revision})" in cells["check-done"].source
    assert notebook == build_source_notebook(lab, 7)
    assert find_secret(notebook) != find_secret(build_source_notebook(lab, 8))


def test_assign_never_overwrites_files(tmp_path, capsys):
    (tmp_path / "nbgrader_config.py").write_text("# mine")
    assert run_assign(tmp_path) == 0
    assert (tmp_path / "nbgrader_config.py").read_text() == "# mine"
    (tmp_path / f"source/{LAB}/{LAB}.ipynb").write_text("edited")
    expected = read_files(tmp_path)
    assert run_assign(tmp_path) == 1
    assert "exists already" in capsys.readouterr().err
    assert read_files(tmp_path) == expected


def test_assign_requires_preprocessors_in_existing_json(tmp_path, capsys):
    settings_path = tmp_path / "nbgrader_config.json"
    settings_path.write_text('{"Execute": {"timeout": 600}}')
    assert run_assign(tmp_path) == 1
    assert "ExecuteLab" in capsys.readouterr().err
    assert list(read_files(tmp_path)) == [settings_path]
    settings_path.write_text(json.dumps(SETTINGS | {"Execute": {"timeout": 600}}))
    assert run_assign(tmp_path) == 0


def test_assign_rejects_unknown_lab(tmp_path, capsys):
    assert run_assign(tmp_path / "course", "../04_smoothing") == 1
    assert LAB in capsys.readouterr().err
    assert not (tmp_path / "course").exists()


def test_preprocessors_include_all_nbgrader_defaults():
    converters = pytest.importorskip("nbgrader.converters")
    for section, options in PREPROCESSORS.items():
        for option, class_paths in options.items():
            expected = getattr(converters, section).class_traits()[option].default()
            actual = [path.rpartition(".")[2].removesuffix("Lab") for path in class_paths]
            actual = [name for name in actual if name not in ("HideLabTests", "RestoreRoles")]
            assert actual == [preprocessor.__name__ for preprocessor in expected]
