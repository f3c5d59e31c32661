"""Determine each exercise's status from a notebook's source and outputs, without executing it."""

import ast
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

lazy from nbformat import NotebookNode

from lmcore.commands.notebooks import parse_code
from lmcore.source_hash import hash_definition

type Status = Literal["passed", "failed", "unchecked", "untouched"]
GOAL_NAME = "done"
# A regular expression also finds the call in a cell that has a syntax error.
_CHECK_CALL = re.compile(r"^[^#\n]*?(?<![\w.])check(?:\(\s*(\w+)\s*\)|\.(done)\(\))", re.MULTILINE)
# Outputs without metadata: those of 0.2.0 and earlier, and of print(check(...)).
_STATUS_BY_HEADING: dict[str, Status] = {
    r"✓ (Correct on all|Right on|Done)": "passed",
    r"✗ (Not yet|Right on)|Interrupted": "failed",
    r"Not (started|ready) yet": "untouched",
}


class ExerciseStatus(NamedTuple):
    """An exercise's status, and the id of the cell to continue in."""

    name: str
    status: Status
    cell_id: str


class _Definition(NamedTuple):
    cell: NotebookNode
    node: ast.FunctionDef | None  # None if the cell has a syntax error


class _CheckResult(NamedTuple):
    status: Status
    execution_count: int
    source_hash: str = ""


def list_checked_names(cell: NotebookNode) -> list[str]:
    """Return the exercise name of each call of ``check`` in ``cell``."""
    if cell.cell_type != "code":
        return []
    return [name or goal for name, goal in _CHECK_CALL.findall(cell.source)]


def _get_execution_count(cell: NotebookNode) -> int:
    return int(cell.get("execution_count") or 0)


def _iterate_results(cell: NotebookNode, name: str) -> Iterator[_CheckResult]:
    """Yield each saved output of ``cell`` that reports on the exercise ``name``."""
    execution_count = _get_execution_count(cell)
    is_last_call = list_checked_names(cell)[-1:] == [name]
    for output in cell.get("outputs", []):
        if metadata := output.get("metadata", {}).get("lmcore"):
            if metadata.get("check") == name and metadata["status"] in _STATUS_BY_HEADING.values():
                source_hash = metadata.get("source_hash", "")
                yield _CheckResult(metadata["status"], execution_count, source_hash)
        elif is_last_call and output.get("ename") in ("SyntaxError", "IndentationError"):
            if parse_code(cell.source) is None:
                yield _CheckResult("failed", execution_count)
        elif is_last_call:
            text = output.get("data", {}).get("text/plain") or output.get("text", "")
            for heading, status in _STATUS_BY_HEADING.items():
                if re.match(heading, text):
                    yield _CheckResult(status, execution_count)


def _find_definitions(cells: list[NotebookNode]) -> dict[str, _Definition]:
    """Map each top-level function's name to its last executed, or else last, definition."""
    definitions = {}
    for cell in sorted(cells, key=_get_execution_count):
        if (tree := parse_code(cell.source)) is None:
            for name in re.findall(r"^def (\w+)", cell.source, re.MULTILINE):
                definitions[name] = _Definition(cell, None)
            continue
        for node in tree.body:
            if isinstance(node, ast.FunctionDef):
                definitions[node.name] = _Definition(cell, node)
    return definitions


def _is_stub(definition: _Definition) -> bool:
    """Return whether the body has only constants, ``pass`` or nbgrader's placeholder."""
    return definition.node is not None and all(
        (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
        or ast.unparse(statement) in ("pass", "raise NotImplementedError()")
        for statement in definition.node.body
    )


def _is_stale(result: _CheckResult, definition: _Definition) -> bool:
    """Return whether the notebook shows that ``definition`` changed after ``result``."""
    if definition.node is None:
        return result.status != "failed"
    if result.source_hash:
        return result.source_hash != hash_definition(definition.node)
    return not 0 < _get_execution_count(definition.cell) <= result.execution_count


def _determine_status(result: _CheckResult | None, definition: _Definition | None) -> Status:
    if definition is None:
        return result.status if result else "untouched"
    if _is_stub(definition):
        return "untouched"
    if result is None or result.status == "untouched" or _is_stale(result, definition):
        return "unchecked"
    return result.status


def read_statuses(notebook: NotebookNode, names: list[str]) -> list[ExerciseStatus]:
    """Return the status of each exercise in ``names``.

    An exercise is "unchecked" if it has code but no saved result for that code.
    """
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    definitions = _find_definitions(cells)
    statuses: list[ExerciseStatus] = []
    for name in names:
        check_cells = [cell for cell in cells if name in list_checked_names(cell)]
        results = [result for cell in check_cells for result in _iterate_results(cell, name)]
        result = max(reversed(results), key=lambda r: r.execution_count, default=None)
        definition = None if name == GOAL_NAME else definitions.get(name)
        status = _determine_status(result, definition)
        if name == GOAL_NAME and result and status != "untouched":
            # A lab's goal runs its steps, so a later change to a step invalidates its result.
            steps = [definitions[step] for step in names if step in definitions]
            is_rerun = any(_is_stale(result._replace(source_hash=""), step) for step in steps)
            if is_rerun or any(step.status == "unchecked" for step in statuses):
                status = "unchecked"
        target_cells = [definition.cell] if definition else check_cells
        cell_id = str(target_cells[0].get("id", "")) if target_cells else ""
        statuses.append(ExerciseStatus(name, status, cell_id))
    return statuses
