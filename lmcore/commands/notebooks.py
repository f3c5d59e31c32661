"""Read and write notebooks, and stamp each with the fingerprints of its original cells.

The stamp lets a later version distinguish a student's edits from the authors'. It is stored in the
notebook's metadata, so it survives a rename or a download.
"""

import ast
import json
import re
import warnings
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

import nbformat
from nbformat import NotebookNode

from lmcore.errors import InputError


class Fingerprint(NamedTuple):
    """A cell's id and type, a hash of its slide type and tags, and a hash of each segment."""

    id: str
    cell_type: str
    metadata_hash: str
    segment_hashes: tuple[str, ...]

    @property
    def content(self) -> tuple[str, ...]:
        """The fields that depend only on the cell's type and source."""
        return (self.cell_type, *self.segment_hashes)

    def __str__(self) -> str:
        return " ".join([self.id, self.cell_type, self.metadata_hash, *self.segment_hashes])

    @classmethod
    def parse(cls, line: str) -> Fingerprint:
        """Parse the result of `str(fingerprint)`."""
        cell_id, cell_type, metadata_hash, *segment_hashes = line.split(" ")
        return cls(cell_id, cell_type, metadata_hash, tuple(segment_hashes))


def parse_code(source: str) -> ast.Module | None:
    """Parse a cell, with `pass` for each IPython % or ! line. Return None on a syntax error."""
    for text in (source, re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", source)):
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    return None


def split_segments(source: str, cell_type: str = "code") -> list[str]:
    """Split code into top-level statements and comment lines, and other cells into lines.

    Each segment includes the newlines before it, so `join_segments` restores `source`. Released
    stamps hold hashes of these segments, so the boundaries must not change.
    """
    continued_lines: set[int] = set()
    if cell_type == "code":
        if (tree := parse_code(source)) is None:
            return ["\n" + source]
        for node in tree.body:
            first_line = min(n.lineno for n in [node, *getattr(node, "decorator_list", [])])
            continued_lines.update(range(first_line, node.end_lineno or first_line))
    segments, segment = [], ""
    for line_number, line in enumerate(source.split("\n"), 1):
        segment += "\n" + line
        if line.strip() and line_number not in continued_lines:
            segments.append(segment)
            segment = ""
    return segments


def join_segments(segments: list[str]) -> str:
    """Concatenate segments into a cell's source."""
    return "".join(segments).lstrip("\n")


def hash_text(text: str) -> str:
    """Return eight hexadecimal digits of the SHA-256 of `text`, ignoring surrounding whitespace."""
    return sha256(text.strip().encode("utf-8", "replace")).hexdigest()[:8]


def get_slide_type(cell: NotebookNode) -> str:
    """Return the cell's slide type, or "" if it has none."""
    return (cell.metadata.get("slideshow") or {}).get("slide_type") or ""


def compute_fingerprint(cell: NotebookNode) -> Fingerprint:
    """Compute the fingerprint of `cell`."""
    tags = sorted(cell.metadata.get("tags") or [])
    metadata_hash = hash_text(" ".join([get_slide_type(cell), *tags]))
    segment_hashes = tuple(map(hash_text, split_segments(cell.source, cell.cell_type)))
    cell_id = cell.get("id") or cell.metadata.get("id", "")  # Some editors move it to the metadata.
    return Fingerprint(str(cell_id), cell.cell_type, metadata_hash, segment_hashes)


def stamp_notebook(notebook: NotebookNode, name: str) -> NotebookNode:
    """Record in `notebook` that its current cells are those of the course file `name`."""
    fingerprints = [str(compute_fingerprint(cell)) for cell in notebook.cells]
    notebook.metadata["lmcore"] = {"lesson": name, "cells": fingerprints}
    return notebook


def read_stamp(notebook: NotebookNode) -> list[Fingerprint]:
    """Return the fingerprints that `stamp` recorded, or [] if they are missing or invalid."""
    try:
        return [Fingerprint.parse(line) for line in notebook.metadata["lmcore"]["cells"]]
    except KeyError, TypeError, ValueError, AttributeError:
        return []


def parse_notebook(data: bytes) -> NotebookNode:
    """Parse a notebook file, including one that strict schema validation would reject."""
    try:
        notebook: Any = nbformat.v4.to_notebook_json(json.loads(data))
        for cell in notebook.cells:
            cell.source = cell.source.replace("\r\n", "\n")
            compute_fingerprint(cell)  # Raises if a required field is missing.
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise InputError(f"it is damaged, or is not a notebook ({error})") from None
    return notebook


def assign_cell_ids(notebook: NotebookNode) -> NotebookNode:
    """Give each cell whose id is missing, invalid or repeated one that depends on its source."""
    used_ids: set[str] = set()
    for cell in notebook.cells:
        cell_id = compute_fingerprint(cell).id
        while cell_id in used_ids or not re.fullmatch(r"[\w-]{1,64}", cell_id, re.ASCII):
            cell_id = hash_text(cell_id + cell.source)
        cell.id = cell_id
        used_ids.add(cell_id)
    notebook.nbformat_minor = nbformat.v4.nbformat_minor
    return notebook


def serialize_notebook(notebook: NotebookNode) -> bytes:
    """Serialize `notebook` as UTF-8 JSON."""
    # A browser can save a lone surrogate, which `backslashreplace` writes as its JSON escape.
    return (nbformat.v4.writes(notebook) + "\n").encode("utf-8", "backslashreplace")


def get_code_sources(notebook: NotebookNode) -> list[str]:
    """Return the source of each code cell."""
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def is_assignment(notebook: NotebookNode) -> bool:
    """Return whether `notebook` is an nbgrader assignment."""
    return any("nbgrader" in cell.metadata for cell in notebook.cells)


def is_written_answer(cell: NotebookNode) -> bool:
    """Return whether `cell` is a lab's placeholder for a written answer or an experiment."""
    return bool(re.fullmatch(r"answer-\d+|experiment|beyond", str(cell.get("id"))))
