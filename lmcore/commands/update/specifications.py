"""Give an answered exercise the docstring of the installed lesson, and note a new signature."""

import inspect
from collections.abc import Container

from nbformat import NotebookNode

from lmcore.commands.functions import (
    FunctionSource,
    find_exercises,
    find_functions,
    has_registration,
)
from lmcore.commands.notebooks import get_code_sources, hash_text
from lmcore.commands.update.identification import Origin, load_releases


def _normalize_whitespace(text: str) -> str:
    return " ".join(text.split())


def _is_original(answer: FunctionSource, header: str, hashes: Container[str]) -> bool:
    """Return whether `header` and the docstring of `answer` are those of a distributed stub."""
    first_line, *lines = answer.docstring.split("\n")
    docstring = "\n".join([first_line, *(s.replace(answer.body_indent, "    ", 1) for s in lines)])
    return hash_text("\n    ".join(filter(None, [header, docstring, "..."]))) in hashes


def _apply_specification(
    answer: FunctionSource, stub: FunctionSource, hashes: Container[str]
) -> str:
    """Return the text of `answer` with the docstring of `stub`, and all of the student's work."""
    newline, comments = "\n" + answer.body_indent, []
    # The header is never replaced: the body may use a renamed parameter, or ignore a new one.
    if answer.parameters != stub.parameters and f"# {stub.header}" not in answer.body:
        comments += ["The lesson's signature is now:", *stub.header.split("\n")]
    is_redundant = _normalize_whitespace(answer.docstring) in (
        "",
        _normalize_whitespace(stub.docstring),
    )
    if not (is_redundant or any(_is_original(answer, f.header, hashes) for f in (answer, stub))):
        comments += ["Your previous docstring:", *inspect.cleandoc(answer.docstring).split("\n")]
    line_end, separator, remainder = (answer.preamble.rstrip() + answer.body).partition("\n")
    if line_end.strip() and not line_end.strip().startswith("#"):  # The body is on the `def` line.
        line_end, separator, remainder = "", newline, line_end.strip() + separator + remainder
    docstring = stub.docstring.replace("\n" + stub.body_indent, newline)
    lines = filter(
        None, [answer.header + line_end, docstring, *(f"# {c}".strip() for c in comments)]
    )
    return newline.join(lines) + separator + remainder


def update_specifications(
    notebook: NotebookNode, origin: Origin, master: NotebookNode
) -> list[str]:
    """Update the answers in `notebook` in place, and return the names of those that changed."""
    stubs = find_exercises(get_code_sources(master))
    base_hashes = {segment for cell in origin.base for segment in cell.segment_hashes}
    known_hashes = base_hashes | {
        segment
        for release in load_releases()
        for cell in release.base
        for segment in cell.segment_hashes
    }
    names = []
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        for answer in reversed(list(find_functions(cell.source))):
            stub = stubs.get(answer.name)
            if not stub or answer.indent or hash_text(answer.text) in base_hashes:
                continue
            if has_registration(answer.decorators):
                continue
            if _normalize_whitespace(answer.stub) == _normalize_whitespace(stub.stub):
                continue
            is_unchanged = origin.is_base_known and hash_text(stub.text) in base_hashes
            # `lmcore update` of 0.2.0 left old docstrings in notebooks that it stamped as current.
            if is_unchanged and not _is_original(answer, answer.header, known_hashes):
                continue
            text = _apply_specification(answer, stub, known_hashes)
            if text != answer.text:
                cell.source = cell.source[: answer.start] + text + cell.source[answer.end :]
                names.append(answer.name)
    return list(dict.fromkeys(names))
