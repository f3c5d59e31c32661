"""The labs, with the reference solutions and the known wrong ones that the tests keep."""

import re
import runpy
from importlib import import_module
from typing import Any

import nbformat
from nbformat import NotebookNode

from lmcore.exercises.labs import Lab
from tools.lessons import ROOT

LABS = sorted(path.stem for path in (ROOT / "notebooks/labs").glob("*.ipynb"))
Cells = dict[str, str]  # sources, by cell id


def load_lab_check(lab: str) -> Lab:
    return import_module(f"lmcore.exercises.labs.{lab}").check


def read_lab_notebook(lab: str) -> NotebookNode:
    return nbformat.read(ROOT / f"notebooks/labs/{lab}.ipynb", 4)


def read_solution(lab: str, name: str = "solution") -> Cells:
    """What follows each "# %% ID" line. What comes before the first is there for the linter."""
    text = (ROOT / f"tests/labs/{lab}/{name}.py").read_text(encoding="utf-8")
    _, *parts = re.split(r"(?m)^# %% (\S+)\n", text)
    return {cell: source.strip() for cell, source in zip(parts[::2], parts[1::2])}


def read_wrong_solutions(lab: str) -> list[tuple[str, str, str]]:
    """Each is a step's name, words from its diagnosis, and the source of the step's cell."""
    solutions, cells = [], read_solution(lab)
    for step, diagnosis, edits in runpy.run_path(f"{ROOT}/tests/labs/{lab}/wrong.py")["WRONG"]:
        source = cells[f"step-{step}"]
        for old, new in edits.items():
            assert old in source, f"{lab}: {old!r} is not in the solution of {step}"
            source = source.replace(old, new)
        solutions.append((step, diagnosis, source))
    return solutions


def fill_cells(notebook: NotebookNode, cells: Cells) -> NotebookNode:
    for cell in notebook.cells:
        cell.source = cells.get(cell.id, cell.source)
    return notebook


def run_lab_cells(lab: str, cells: Cells) -> dict[str, Any]:
    """Run the set-up, given and step cells, with ``cells`` filled in, and return the globals."""
    namespace = {"__name__": "__lab__"}
    exec(cells.get("imports", ""), namespace)
    for cell in fill_cells(read_lab_notebook(lab), cells).cells:
        if cell.cell_type == "code" and cell.id.startswith(("setup", "given", "step-")):
            exec(cell.source, namespace)
    return namespace
