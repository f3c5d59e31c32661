"""Remove the saved outputs and the metadata that could contain an answer."""

import html
import re
from urllib.parse import unquote

from nbformat import NotebookNode

from lmcore.commands.functions import find_stubs
from lmcore.commands.notebooks import split_segments
from lmcore.commands.student_version.answers import find_variables
from lmcore.commands.student_version.exercises import ExerciseIndex
from lmcore.lab import WIDGET_VIEW

# Allowlists, because an editor or extension may store a cell's history under any other key.
_DECK_KEY = "@deathbeds/jupyterlab-deck"
_NOTEBOOK_KEYS = {"kernelspec", "language_info", "lmcore", "title", "authors", _DECK_KEY}
_CELL_KEYS = {"slideshow", "tags", "alt", "jupyter", "editable", "deletable", "format"}
_CELL_KEYS |= {"raw_mimetype", "nbgrader", _DECK_KEY}


def clear_outputs(cell: NotebookNode) -> None:
    """Reset `cell` to its unexecuted state."""
    if cell.cell_type == "code":
        cell.update(outputs=[], execution_count=None)


def _extract_text(cell: NotebookNode) -> str:
    """Return the text of the cell's outputs, without HTML tags or terminal colours."""
    values = []
    for output in cell.get("outputs", []):
        texts = [v for key, v in output.get("data", {}).items() if not key.startswith("image/")]
        values += [output.get("text", ""), *output.get("traceback", []), *texts]
    return html.unescape(re.sub(r"</?\w[^<>]*>|\x1b\[[\d;]*m", "", "\n".join(map(str, values))))


def remove_answer_outputs(
    cells: list[NotebookNode],
    master_cells: list[NotebookNode],
    exercises: ExerciseIndex,
    answer_names: set[str],
) -> None:
    """Clear the outputs of checks, and of cells that depend on an exercise or on `answer_names`."""
    checkers = "|".join(exercises.checkers)
    check_pattern = rf"\b({checkers})(\(|\.(?!corpus\b|stand_ins\b)\w)"
    master_outputs = {cell.source: cell.get("outputs") for cell in master_cells}
    tainted_names = exercises.names | answer_names
    for cell in cells:
        if cell.cell_type != "code":
            continue
        is_tainted = has_check = False
        for segment in split_segments(cell.source):
            assigned, _, read = find_variables(segment)
            is_check = bool(read & exercises.checkers and re.search(check_pattern, segment))
            has_check |= is_check
            if is_check or read & tainted_names or find_stubs(segment):
                is_tainted = True
                tainted_names |= assigned - exercises.checkers
            else:
                tainted_names -= assigned - answer_names
        shows_answer = cell.source not in master_outputs and exercises.is_defined_in(
            _extract_text(cell)
        )
        # The outputs that the course distributes were computed with no exercise answered.
        is_original = cell.get("outputs") == master_outputs.get(cell.source)
        is_test = (cell.metadata.get("nbgrader") or {}).get("grade")
        if has_check or is_test or shows_answer or (is_tainted and not is_original):
            clear_outputs(cell)


def remove_metadata(notebook: NotebookNode) -> None:
    """Remove widget state, unrecognised metadata, and attachments that no cell displays."""
    for key in set(notebook.metadata) - _NOTEBOOK_KEYS:
        del notebook.metadata[key]
    for cell in notebook.cells:
        for key in set(cell.metadata) - _CELL_KEYS:
            del cell.metadata[key]
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)
        for name in list(cell.get("attachments", {})):
            if f"attachment:{name}" not in unquote(cell.source) + cell.source:
                del cell.attachments[name]
