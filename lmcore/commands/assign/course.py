"""Write a lab as an nbgrader source notebook, with the settings that grading it requires."""

import json
import os
import re
import textwrap
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from lmcore.commands.course import find_labs
from lmcore.commands.notebooks import serialize_notebook
from lmcore.errors import InputError
from lmcore.files import write_new

# Existing courses refer to this module path and to its class names.
_LMCORE = "lmcore.commands.assign.preprocessors"
_NBGRADER = "nbgrader.preprocessors"
# nbgrader's default lists, with one preprocessor replaced and two added.
PREPROCESSORS: dict[str, dict[str, list[str]]] = {
    "Autograde": {
        "sanitize_preprocessors": [
            f"{_LMCORE}.RestoreRoles",
            f"{_NBGRADER}.ClearOutput",
            f"{_NBGRADER}.DeduplicateIds",
            f"{_NBGRADER}.OverwriteKernelspec",
            f"{_NBGRADER}.OverwriteCells",
            f"{_NBGRADER}.CheckCellMetadata",
        ],
        "autograde_preprocessors": [
            f"{_LMCORE}.ExecuteLab",
            f"{_NBGRADER}.IgnorePattern",
            "nbconvert.preprocessors.ClearMetadataPreprocessor",
            f"{_NBGRADER}.LimitOutput",
            f"{_NBGRADER}.SaveAutoGrades",
            f"{_NBGRADER}.AssignLatePenalties",
            f"{_NBGRADER}.CheckCellMetadata",
        ],
    },
    "GenerateFeedback": {
        "preprocessors": [
            f"{_NBGRADER}.GetGrades",
            f"{_LMCORE}.HideLabTests",
            "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
        ]
    },
}
SETTINGS: dict[str, dict[str, Any]] = {
    **PREPROCESSORS,
    "Autograde": {**PREPROCESSORS["Autograde"], "exporter_class": f"{_LMCORE}.LabExporter"},
    "Validator": {"Execute": {"timeout": 600}},
}
# The test imports `check` again, because a student may have rebound the name.
_HIDDEN_TEST = """\
### BEGIN HIDDEN TESTS
from lmcore.exercises.labs.{lab} import check

check.hidden_test("{name}", "{secret}", revision={revision})
### END HIDDEN TESTS
"""


def set_role(cell: NotebookNode, is_solution: bool, points: float | None = None) -> None:
    """Set the nbgrader metadata of `cell`. It is a graded cell unless `points` is None."""
    cell.metadata["nbgrader"] = ({} if points is None else {"points": points}) | {
        "schema_version": 3,
        "grade_id": cell.id,
        "grade": points is not None,
        "solution": is_solution,
        "locked": not is_solution,
        "task": False,
    }


def _mark_solution_regions(stub: str, guide: str = "") -> str:
    """Mark each ``...`` or ``pass`` line as a region that the student writes."""
    comments = textwrap.wrap(guide, 96, initial_indent="# ", subsequent_indent="# ")
    region = "\n".join(["### BEGIN SOLUTION", *comments, "...", "### END SOLUTION"])
    return re.sub(r"(?m)^( *)(\.\.\.|pass)$", lambda line: textwrap.indent(region, line[1]), stub)


def read_lab(lab: str) -> NotebookNode:
    """Read the installed notebook of `lab`, or raise `InputError` with the valid names."""
    if lab not in find_labs():
        raise InputError(f"There is no lab called {lab!r}. The labs are {', '.join(find_labs())}.")
    return nbformat.read(find_labs()[lab], 4)


def build_source_notebook(lab: str, seed: int) -> NotebookNode:
    """Build the instructor's version of `lab`, with hidden tests and marking guides."""
    notebook = read_lab(lab)
    check = import_module(f"lmcore.exercises.labs.{lab}").check
    secret = sha256(f"{lab} {seed}".encode()).hexdigest()[:16]
    notebook.metadata.pop("lmcore", None)  # Otherwise `lmcore update` would update this notebook.
    for cell in notebook.cells:
        prefix, _, name = cell.id.partition("-")
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        else:  # Relative links do not resolve from an assignment's directory.
            cell.source = re.sub(r"\[([^]]+)\]\([\w./]+\.(ipynb|md)\)", r"\1", cell.source)
        if prefix == "step":
            cell.source = _mark_solution_regions(cell.source)
            set_role(cell, is_solution=True)
        elif prefix == "check":
            test = _HIDDEN_TEST.format(lab=lab, name=name, secret=secret, revision=check.revision)
            cell.source = test + cell.source
            set_role(cell, is_solution=False, points=check.points[name])
        elif cell.id in check.written:
            points, guide = check.written[cell.id]
            guide = f"Marking guide. {guide}"
            if cell.cell_type == "code":
                cell.source = f"# {points} points\n{_mark_solution_regions(cell.source, guide)}"
            else:
                region = f"=== BEGIN SOLUTION ===\n\n{guide}\n\n=== END SOLUTION ==="
                cell.source = f"*{points} points*\n\n{region}"
            set_role(cell, is_solution=True, points=points)
    return notebook


def _has_preprocessors(settings_path: Path) -> bool:
    try:
        settings: Any = json.loads(settings_path.read_bytes())
        return all(
            preprocessor in settings[section][option]
            for section, options in PREPROCESSORS.items()
            for option, preprocessors in options.items()
            for preprocessor in preprocessors
            if preprocessor.startswith(_LMCORE)
        )
    except ValueError, LookupError, TypeError:
        return False


def assign_lab(lab: str, seed: int, course_directory: Path) -> Path:
    """Add `lab` to an nbgrader course, without overwriting any file.

    Parameters
    ----------
    lab : str
        The name of the lab, such as ``"language_model"``.
    seed : int
        The seed of the hidden tests.
    course_directory : Path
        The root of the course. It is created if it does not exist.

    Returns
    -------
    Path
        The path of the source notebook.

    Raises
    ------
    InputError
        If the source notebook exists, or nbgrader_config.json lacks lmcore's preprocessors.
    """
    notebook = build_source_notebook(lab, seed)
    source_path = course_directory / "source" / lab / f"{lab}.ipynb"
    if os.path.lexists(course_directory) and not course_directory.is_dir():
        raise InputError(f"--out {course_directory} is not a directory. Name the course directory.")
    if os.path.lexists(source_path):
        raise InputError(f"{source_path} exists already. To generate new tests, move it first.")
    # nbgrader reads this file in addition to nbgrader_config.py, which the instructor edits.
    settings_path = course_directory / "nbgrader_config.json"
    settings_text = json.dumps(SETTINGS, indent=2) + "\n"
    if not os.path.lexists(settings_path):
        write_new(settings_path, settings_text.encode())
    elif not _has_preprocessors(settings_path):
        raise InputError(
            f"Add these settings to {settings_path}, and run this again.\n{settings_text}"
        )
    config_path = course_directory / "nbgrader_config.py"
    if not os.path.lexists(config_path) and not (course_directory / "source").exists():
        course_id = re.sub(r"[^A-Za-z0-9_-]", "_", course_directory.resolve().name)
        config_text = f'c = get_config()\nc.CourseDirectory.course_id = "{course_id}"\n'
        write_new(config_path, config_text.encode())
    write_new(source_path, serialize_notebook(notebook))
    return source_path
