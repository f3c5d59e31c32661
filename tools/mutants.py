"""Generate the mutants of a piece of source code: copies with one small change each."""

import ast
from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any, NamedTuple

OPERATOR_REPLACEMENTS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitOr: [ast.BitAnd],
    ast.BitAnd: [ast.BitOr],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
}
NAME_REPLACEMENTS = {
    "min": "max",
    "max": "min",
    "any": "all",
    "sum": "max",
    "sorted": "list",
    "reversed": "list",
    "set": "list",
    "argmax": "argmin",
    "log": "log2",
    "log2": "log",
    "log10": "log",
    "zeros": "ones",
    "lower": "strip",
    "casefold": "lower",
    "isupper": "istitle",
    "isalpha": "islower",
    "startswith": "endswith",
    "endswith": "startswith",
    "maximum": "minimum",
    "permutation": "choice",
}


class Mutant(NamedTuple):
    description: str  # "original code -> replacement, in: the original line"
    source: str


def _copy_node(node: Any, **fields: Any) -> Any:
    replacement = copy(node)
    vars(replacement).update(fields)
    return replacement


def _parse_expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def _list_replacements(node: ast.AST, constants: Mapping[str, Any]) -> Iterator[ast.AST]:
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        for operator in OPERATOR_REPLACEMENTS.get(type(node.op), []):
            yield _copy_node(node, op=operator())
    match node:
        case ast.BinOp():
            yield from (node.left, node.right)
        case ast.BoolOp():
            yield from node.values
        case ast.UnaryOp():
            yield node.operand
            if ast.unparse(node).endswith(".inf"):
                yield ast.Constant(-999)
        case ast.Compare():
            for operator in OPERATOR_REPLACEMENTS.get(type(node.ops[0]), []):
                yield _copy_node(node, ops=[operator(), *node.ops[1:]])
            yield from map(ast.Constant, [True, False])
        case ast.Constant(value=bool()):
            yield ast.Constant(not node.value)
        case ast.Constant(value=int() | float() as value):
            values = [value * 2, value / 2] if value % 1 else [value + 1, value - 1]
            yield from (_parse_expression(repr(value)) for value in values)
        case ast.Constant(value=str() as value):
            yield ast.Constant(value + "?")
        case ast.Name(ctx=ast.Load()) if node.id in constants:
            yield _parse_expression(repr(constants[node.id]))
        case ast.Name(ctx=ast.Load()) if node.id in NAME_REPLACEMENTS:
            yield _copy_node(node, id=NAME_REPLACEMENTS[node.id])
        case ast.Attribute() if node.attr in NAME_REPLACEMENTS:
            yield _copy_node(node, attr=NAME_REPLACEMENTS[node.attr])
        case ast.Subscript(slice=ast.Slice(), ctx=ast.Load()):
            yield node.value
        case ast.Tuple(elts=[first, second]):
            yield _copy_node(node, elts=[second, first])
        case ast.AugAssign():
            yield from (ast.Assign([node.target], node.value, lineno=0), ast.Pass())
        case ast.Expr() | ast.Delete() | ast.Break() | ast.Assign(targets=[ast.Subscript()]):
            yield ast.Pass()


def generate_mutants(source: str, constants: Mapping[str, Any]) -> Iterator[Mutant]:
    """Yield each distinct mutant. One kind replaces a name by its value in ``constants``."""
    tree, lines = ast.parse(source), source.splitlines()
    seen_sources = {ast.unparse(tree)}
    for parent in list(ast.walk(tree)):
        for field, value in list(ast.iter_fields(parent)):
            for index, node in enumerate(value if isinstance(value, list) else [value]):
                for replacement in _list_replacements(node, constants):
                    is_list = isinstance(value, list)
                    new_value = (
                        [*value[:index], replacement, *value[index + 1 :]]
                        if is_list
                        else replacement
                    )
                    setattr(parent, field, new_value)
                    mutated_source = ast.unparse(tree)
                    setattr(parent, field, value)
                    if mutated_source not in seen_sources:
                        seen_sources.add(mutated_source)
                        change = f"{ast.unparse(node)} -> {ast.unparse(replacement)}"
                        line = lines[node.lineno - 1].strip()
                        yield Mutant(f"{change}, in: {line}", mutated_source)
