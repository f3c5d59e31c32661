"""Find the global variables that a notebook cell assigns, imports and reads, without running it."""

import ast
import dis
import warnings
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from types import CodeType
from typing import NamedTuple


class CellVariables(NamedTuple):
    """Names in a cell's global scope. ``read`` includes reads inside its functions and classes."""

    assigned: set[str]
    imported: set[str]
    read: set[str]


def _find_global_reads(code: CodeType, *, is_cell: bool) -> Iterator[str]:
    instructions = list(dis.get_instructions(code))
    class_attributes = (
        set() if is_cell else {i.argval for i in instructions if i.opname == "STORE_NAME"}
    )
    for instruction in instructions:
        is_read = instruction.opname in ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_FROM_DICT_OR_GLOBALS")
        if is_read and instruction.argval not in class_attributes:
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _find_global_reads(constant, is_cell=False)


def find_cell_variables(source: str) -> CellVariables:
    """Return the variables of `source`, which are empty if it is not valid Python."""
    return CellVariables(*map(set, _analyze_source(source)))  # The caller may modify the copies.


@lru_cache(4096)  # The commands ask about each statement of each lesson several times.
def _analyze_source(source: str) -> CellVariables:
    # `symtable` reports a comprehension's variables as the cell's own. The bytecode does not.
    try:
        with warnings.catch_warnings(action="ignore"):
            code = compile(source, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except SyntaxError, ValueError:
        return CellVariables(set(), set(), set())
    variables = CellVariables(set(), set(), set(_find_global_reads(code, is_cell=True)))
    instructions = (i for i in dis.get_instructions(code) if i.opname != "EXTENDED_ARG")
    for previous, instruction in pairwise(instructions):
        if instruction.opname in ("STORE_NAME", "STORE_GLOBAL", "DELETE_NAME"):
            is_import = previous.opname in ("IMPORT_NAME", "IMPORT_FROM")
            if not instruction.argval.startswith("__"):
                (variables.imported if is_import else variables.assigned).add(instruction.argval)
    return variables
