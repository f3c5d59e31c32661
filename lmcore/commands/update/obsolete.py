"""Detect code that uses an lmcore API which has been removed or changed.

Only lmcore is imported. The student's code is parsed, and never executed.
"""

import ast
import inspect
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any

from lmcore.commands.notebooks import parse_code

Argument = tuple[str, int | str | None, str]  # (function, position or keyword, expression)


def _import_member(module: str, name: str) -> Any:
    """Return the result of `from module import name`."""
    return getattr(__import__(module, fromlist=[name]), name)


def _resolve_expression(node: ast.AST, names: dict[str, Any]) -> Any:
    """Return the lmcore object that `node` names, or None. Raise AttributeError if removed."""
    if isinstance(node, ast.Name):
        return names.get(node.id)
    if isinstance(node, ast.Attribute):
        owner = _resolve_expression(node.value, names)
        if inspect.ismodule(owner):
            return _import_member(owner.__name__, node.attr)
        if inspect.isclass(owner):
            return getattr(owner, node.attr)
    return None


def _resolve_imports(node: ast.AST) -> Iterator[tuple[str, Any]]:
    if isinstance(node, ast.Import):
        for alias in node.names:
            if alias.name.partition(".")[0] == "lmcore":
                module = import_module(alias.name)
                yield alias.asname or "lmcore", module if alias.asname else import_module("lmcore")
    elif isinstance(node, ast.ImportFrom) and (node.module or "").partition(".")[0] == "lmcore":
        for alias in node.names:
            if alias.name != "*":
                yield alias.asname or alias.name, _import_member(str(node.module), alias.name)


def _validate_call(call: ast.Call, function: Any) -> None:
    if any(isinstance(a, ast.Starred) for a in call.args) or not all(k.arg for k in call.keywords):
        return
    with suppress(ValueError):  # Some classes have no signature.
        inspect.signature(function).bind(*call.args, **{str(k.arg): k for k in call.keywords})


def is_obsolete(source: str, imports: str = "") -> bool:
    """Return whether `source` uses a removed lmcore name, or arguments that no longer bind."""
    names: dict[str, Any] = {}
    nodes = [
        node
        for tree in (parse_code(imports), parse_code(source))
        if tree
        for node in ast.walk(tree)
    ]
    # A variable or a parameter may shadow an import.
    variables = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    variables |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    local_names = variables | {
        n.name for n in nodes if isinstance(n, ast.FunctionDef | ast.ClassDef)
    }
    try:
        for node in nodes:
            names |= {
                name: value for name, value in _resolve_imports(node) if name not in local_names
            }
        for node in nodes:
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
                _resolve_expression(node, names)
            if isinstance(node, ast.Call) and callable(
                function := _resolve_expression(node.func, names)
            ):
                if getattr(function, "__module__", "").startswith("lmcore"):
                    _validate_call(node, function)
                argument_names = {
                    a.id for a in node.args[:1] if isinstance(a, ast.Name)
                } - variables
                if not argument_names <= set(
                    getattr(function, "exercises", argument_names)
                ):  # check(removed)
                    return True
    except ImportError, AttributeError, TypeError:
        return True
    return False


def find_arguments(sources: Iterable[str]) -> set[Argument]:
    """Return the non-constant arguments of every call in `sources`."""
    trees = filter(None, map(parse_code, sources))
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    return {
        (ast.unparse(call.func), slot, ast.unparse(value))
        for call in calls
        for slot, value in [*enumerate(call.args), *((k.arg, k.value) for k in call.keywords)]
        if not isinstance(value, ast.Constant)
    }


def find_obsolete_arguments(old: list[str], new: list[str]) -> set[Argument]:
    """Return the explorer arguments in `old` for which `new` passes a different expression.

    A signature does not show that ``zipf.plot(corpus.title)`` must now be ``zipf.plot(corpus)``.
    """
    modules = tuple(
        f"{alias.name}."
        for tree in filter(None, map(parse_code, new))
        for node in tree.body
        if isinstance(node, ast.ImportFrom) and node.module == "lmcore.explore"
        for alias in node.names
    )
    new_arguments = find_arguments(new)
    slots = {argument[:2] for argument in new_arguments if argument[0].startswith(modules)}
    return {argument for argument in find_arguments(old) - new_arguments if argument[:2] in slots}
