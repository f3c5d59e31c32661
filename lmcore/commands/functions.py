"""Locate the header, docstring and body of each function in a cell, despite syntax errors."""

import ast
import re
import tokenize
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO
from itertools import accumulate

from lmcore.commands.notebooks import parse_code, split_segments

_DEFINITION = re.compile(r"(?m)^([ \t]*)(?:async[ \t]+)?def[ \t]+(\w+)")
_LAYOUT_TOKENS = (tokenize.COMMENT, tokenize.NL, tokenize.NEWLINE, tokenize.INDENT)


@dataclass(frozen=True)
class FunctionSource:
    """A function definition, without its decorators.

    Attributes
    ----------
    name : str
    start, end : int
        Offsets in the cell. That slice is `header + preamble + docstring + body`.
    indent : str
        The whitespace before `def`.
    header : str
        From `def` to the colon.
    preamble : str
        The whitespace and comments before the docstring.
    docstring : str
        The literal, with its quotes. It and `preamble` are empty if there is no docstring.
    body : str
        The remainder, including trailing comments that are indented.
    decorators : tuple of ast.expr
        Empty if the cell has a syntax error.
    """

    name: str
    start: int
    end: int
    indent: str
    header: str
    preamble: str
    docstring: str
    body: str
    decorators: tuple[ast.expr, ...]

    @property
    def text(self) -> str:
        """The whole definition."""
        return self.header + self.preamble + self.docstring + self.body

    @property
    def parameters(self) -> list[str]:
        """The parameter names, or [] if the header has a syntax error."""
        tree = parse_code(self.header + " ...") or ast.Module([], [])
        return [node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)]

    @property
    def body_indent(self) -> str:
        """The indentation of the first statement."""
        match = re.search(r"\n([ \t]+)[^\s#]", self.text[len(self.header) :])
        return match[1] if match else self.indent + "    "

    @property
    def stub(self) -> str:
        """The definition with `...` in place of its body."""
        lines = filter(None, [self.header, self.docstring, "..."])
        return f"\n{self.body_indent}".join(lines)


def mask_ipython_syntax(source: str) -> str:
    """Replace `name = !command` and `name?` lines, which `parse_code` rejects, line for line."""
    if parse_code(source):
        return source
    source = re.sub(r"(?m)^([ \t]*[\w, ]+= *)[%!].*", r"\1None", source)
    return re.sub(r"(?m)^([ \t]*)(\?+[\w.]+|[\w.]+\?+) *$", r"\1pass", source)


def parse_cell(source: str) -> ast.Module | None:
    """Parse a cell that may contain any IPython syntax. Return None on a syntax error."""
    return parse_code(source) or parse_code(mask_ipython_syntax(source))


def _find_boundaries(text: str) -> tuple[int, int, int]:
    """Return the offsets of the header's end, and of the docstring's start and end."""
    line_offsets = [0, 0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    header_end = len(text.partition("\n")[0])  # The fallback for a header with a syntax error.
    tokens, depth = tokenize.generate_tokens(StringIO(text).readline), 0
    with suppress(tokenize.TokenError, SyntaxError, StopIteration):
        for token in tokens:
            if token.type == tokenize.OP:
                depth += (token.string in "([{") - (token.string in ")]}")
            if depth == 0 and (token.string == ":" or token.type == tokenize.NEWLINE):
                header_end = line_offsets[token.end[0]] + token.start[1] + (token.string == ":")
                break
        first = next(token for token in tokens if token.type not in _LAYOUT_TOKENS)
        if first.type == tokenize.STRING and next(tokens).type in _LAYOUT_TOKENS:
            start, end = (line_offsets[row] + column for row, column in (first.start, first.end))
            return header_end, start, end
    return header_end, header_end, header_end


def _find_block_end(source: str, offset: int, indent: str) -> int:
    """Return the end of the last line after `offset` that is indented further than `indent`."""
    end = offset + len(source[offset:].partition("\n")[0])
    for line in re.compile(r"\n([ \t]*)(.*)").finditer(source, end):
        if line[2] and len(line[1]) > len(indent):
            end = line.end()
        elif line[2] and not line[2].startswith("#"):
            break
    return end


def find_functions(source: str) -> Iterator[FunctionSource]:
    """Yield each function definition in `source`, at any depth, in order of position."""
    tree = parse_cell(source)
    nodes = {
        node.lineno: node
        for node in (ast.walk(tree) if tree else [])
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    }
    line_offsets = [0, 0, *accumulate(len(line) + 1 for line in source.split("\n"))]
    for match in _DEFINITION.finditer(source):
        start = match.end(1)
        node = nodes.get(source.count("\n", 0, start) + 1)
        if tree and not node:
            continue  # The match is inside a string literal.
        header_end, doc_start, doc_end = (start + n for n in _find_boundaries(source[start:]))
        last_line = line_offsets[node.end_lineno or 0] if node else doc_end
        end = _find_block_end(source, last_line, match[1])
        yield FunctionSource(
            name=match[2],
            start=start,
            end=end,
            indent=match[1],
            header=source[start:header_end],
            preamble=source[header_end:doc_start],
            docstring=source[doc_start:doc_end],
            body=source[doc_end:end],
            decorators=tuple(node.decorator_list) if node else (),
        )


def has_registration(decorators: Iterable[ast.expr]) -> bool:
    """Return whether `decorators` register an instructor's solution or mistake with a checker."""
    return any(
        isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("exercise", "mistake")
        for node in decorators
    )


def _iterate_definitions(source: str) -> Iterator[tuple[ast.FunctionDef | ast.ClassDef, str]]:
    for segment in split_segments(source):
        for node in getattr(parse_code(segment), "body", []):
            is_definition = isinstance(node, ast.FunctionDef | ast.ClassDef)
            if is_definition and not has_registration(node.decorator_list):
                yield node, segment


def _is_stub(node: ast.stmt) -> bool:
    """Return whether `node` has only a docstring and `...`, or is a class with such a method."""
    if isinstance(node, ast.ClassDef):
        return any(map(_is_stub, node.body))
    return isinstance(node, ast.FunctionDef) and all(
        isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant) for line in node.body
    )


def find_definitions(source: str) -> dict[str, str]:
    """Map the name of each top-level function or class in `source` to its segment."""
    return {node.name: segment for node, segment in _iterate_definitions(source)}


def find_stubs(source: str) -> dict[str, str]:
    """Map the name of each unimplemented top-level function or class to its segment."""
    return {node.name: segment for node, segment in _iterate_definitions(source) if _is_stub(node)}


def find_exercises(sources: list[str]) -> dict[str, FunctionSource]:
    """Map the name of each stub function in the code cells `sources` to its definition."""
    return {
        name: function
        for source in sources
        for name, segment in find_stubs(source).items()
        for function in find_functions(segment)
        if function.name == name
    }
