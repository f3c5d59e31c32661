"""Parse a submitted notebook, and determine from its source code what its cells define."""

import ast
import json
import re
import warnings
from functools import cache
from typing import Any

import nbformat
from nbformat import NotebookNode

from lmcore.commands.assign.course import read_lab
from lmcore.errors import InputError

_TOP_LEVEL_FUNCTION = re.compile(r"(?m)^def +(\w+)")
_STUB_STATEMENTS = {"pass", "raise NotImplementedError", "raise NotImplementedError()"}


@cache
def list_steps(lab: str) -> tuple[str, ...]:
    """List the names of the functions that `lab` asks for, in order."""
    cell_ids = [cell.id for cell in read_lab(lab).cells]
    return tuple(name.removeprefix("step-") for name in cell_ids if name.startswith("step-"))


def _parse_statements(source: str) -> list[ast.stmt] | None:
    """Parse the top-level statements, without IPython magics. Return None on a syntax error."""
    for candidate in (source, re.sub(r"(?m)^[%!].*", "", source)):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(candidate).body
        except SyntaxError, ValueError, RecursionError, MemoryError:
            continue
    return None


def _is_stub(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.FunctionDef) and all(
        (isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant))
        or (isinstance(child, ast.Pass | ast.Raise) and ast.unparse(child) in _STUB_STATEMENTS)
        for child in statement.body
    )


def find_stub_name(source: str) -> str | None:
    """Return the function's name if `source` is one unimplemented function, and else None."""
    match _parse_statements(source):
        case [ast.FunctionDef(name=name) as function] if _is_stub(function):
            return name
    return None


def find_defined_names(source: str) -> set[str]:
    """Find the global names that `source` defines, assigns or imports, excluding stubs."""
    statements = _parse_statements(source)
    if statements is None:
        return set(_TOP_LEVEL_FUNCTION.findall(source))
    names: set[str] = set()
    nodes: list[ast.AST] = [statement for statement in statements if not _is_stub(statement)]
    while nodes:
        match node := nodes.pop():
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.Name(id=name, ctx=ast.Store()):
                names.add(name)
            case ast.alias(name=name, asname=alias):
                names.add(alias or name.partition(".")[0])
            case _:
                nodes.extend(ast.iter_child_nodes(node))
    return names


def find_implemented_steps(notebook: NotebookNode, lab: str) -> set[str]:
    """Find the steps of `lab` that some code cell of `notebook` implements."""
    sources = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    return set().union(*map(find_defined_names, sources)).intersection(list_steps(lab))


def validate_lab(notebook: NotebookNode, lab: str) -> None:
    """Raise `InputError` unless `notebook` imports the lab's checker or defines most steps."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    imported_labs = re.findall(r"lmcore\.exercises\.labs\.(\w+)", code)
    if lab in imported_labs:
        return
    if 2 * len(find_implemented_steps(notebook, lab)) <= len(list_steps(lab)):
        actual = f"the lab {imported_labs[0]}" if imported_labs else "another notebook"
        raise InputError(f"it is {actual}, not the lab {lab}")


def parse_submission(data: bytes) -> NotebookNode:
    """Parse a notebook, and restore the required fields that some editors omit.

    Parameters
    ----------
    data : bytes
        The contents of the file, in any encoding that JSON allows.

    Returns
    -------
    NotebookNode
        The notebook, with a unique id for each cell.

    Raises
    ------
    InputError
        If `data` is not a notebook. The message is a clause, to follow the file's name.

    Examples
    --------
    >>> parse_submission(b'{"cells": [{"cell_type": "code", "source": ["1"]}]}').cells[0].source
    '1'
    """
    try:
        document: Any = json.loads(data)
        cell_ids = set()
        for index, cell in enumerate(document["cells"]):
            source = "".join(cell.get("source") or "").replace("\r\n", "\n")
            # A browser can save an unpaired surrogate, which nbgrader cannot encode.
            cell["source"] = source.encode("utf-8", "replace").decode()
            cell["metadata"] = cell.get("metadata") or {}
            if cell["cell_type"] == "code":
                cell["outputs"] = cell.get("outputs") or []
                cell.setdefault("execution_count", None)
            if not isinstance(cell.get("id"), str) or cell["id"] in cell_ids:
                cell["id"] = f"unidentified-{index}"
            cell_ids.add(cell["id"])
        document.update(metadata=document.get("metadata") or {}, nbformat=4, nbformat_minor=5)
        return nbformat.v4.to_notebook_json(document)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        detail = f"{type(error).__name__}: {error}"
        raise InputError(f"it is damaged, or is not a notebook ({detail})") from None
