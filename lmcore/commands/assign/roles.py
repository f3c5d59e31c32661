"""Rebuild a submission so that it has each of the assignment's nbgrader cells exactly once.

A cell's key is the id of the released cell that it corresponds to. The key is found from the
cell's metadata, its id, its source or the step that it defines, in that order.
"""

import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from lmcore.commands.assign.submission import find_defined_names, find_stub_name

_CONSTRUCTORS = {"code": new_code_cell, "markdown": new_markdown_cell}
# Any change to a placeholder stops nbgrader from giving it 0 automatically.
_MARKER_NOTE = "Note for the marker: no answer is in this cell. Look for it in the other cells."


@dataclass(eq=False)
class _Entry:
    """A cell of the submission. `key` is empty for a cell that the student added."""

    key: str
    cell_type: str
    source: str
    attachments: Any = field(default_factory=dict)


def _normalize_source(source: str) -> str:
    return "".join(source.split())


def _get_key(cell: NotebookNode) -> str:
    role = cell.metadata.get("nbgrader")
    return str((isinstance(role, dict) and role.get("grade_id")) or cell.get("id"))


class RoleRestorer:
    """Match the cells of submissions to those of an assignment.

    Parameters
    ----------
    role_cells : Mapping[str, NotebookNode]
        The cells in nbgrader's database by grade id, with their hidden tests and metadata.
    templates : Sequence[NotebookNode]
        The notebooks that a student may have started from. The first gives the order of cells.
    """

    def __init__(
        self, role_cells: Mapping[str, NotebookNode], templates: Sequence[NotebookNode]
    ) -> None:
        self.role_cells = role_cells
        self.keys = list(dict.fromkeys([*map(_get_key, templates[0].cells), *role_cells]))
        self.keys_by_source: dict[str, set[str]] = {}
        for cell in (cell for template in templates for cell in template.cells):
            source = _normalize_source(cell.source)
            self.keys_by_source.setdefault(source, set()).add(_get_key(cell))
        self.written_keys = [
            key
            for key in self.keys
            if key in role_cells
            and role_cells[key].metadata.nbgrader.solution
            and role_cells[key].metadata.nbgrader.grade
        ]

    def restore_roles(self, notebook: NotebookNode) -> NotebookNode:
        """Return a valid notebook with the student's cells, in order, and every role."""
        entries = self._identify_cells(notebook.cells)
        entries = self._assign_steps(entries)
        self._assign_written_answers(entries)
        self._insert_missing_cells(entries)
        cells = [self._build_cell(entry, index) for index, entry in enumerate(entries)]
        return new_notebook(cells=cells)

    def _is_unchanged(self, entry: _Entry) -> bool:
        return entry.key in self.keys_by_source.get(_normalize_source(entry.source), ())

    def _is_locked(self, key: str) -> bool:
        return key in self.role_cells and not self.role_cells[key].metadata.nbgrader.solution

    def _identify_cells(self, cells: Sequence[NotebookNode]) -> list[_Entry]:
        entries, used_keys = [], set()
        for cell in cells:
            entry = _Entry(_get_key(cell), cell.cell_type, cell.source, cell.get("attachments"))
            if entry.key not in self.keys:
                matches = self.keys_by_source.get(_normalize_source(cell.source), set())
                entry.key = min(matches) if len(matches) == 1 and cell.source.strip() else ""
            if self._is_locked(entry.key):
                if not self._is_unchanged(entry):
                    entry.key = ""  # The edit may be an answer. The check is inserted later.
                elif entry.key in used_keys:
                    continue
            if entry.key in used_keys:
                entry.key = ""
            if entry.key in self.role_cells:
                entry.cell_type = self.role_cells[entry.key].cell_type
            used_keys.add(entry.key)
            entries.append(entry)
        return entries

    def _assign_steps(self, entries: list[_Entry]) -> list[_Entry]:
        """Find steps by name, and remove any stub that would overwrite an implementation."""
        code_entries = [entry for entry in entries if entry.cell_type == "code"]
        defined_names = {entry: find_defined_names(entry.source) for entry in code_entries}
        all_names = set().union(*defined_names.values())
        stubs = {entry for entry in code_entries if find_stub_name(entry.source) in all_names}
        entries = [entry for entry in entries if entry not in stubs]
        used_keys = {entry.key for entry in entries}
        for entry in entries:
            if not entry.key and entry.cell_type == "code":
                names = defined_names[entry] | {find_stub_name(entry.source)}
                step_keys = {f"step-{name}" for name in names}.intersection(self.keys) - used_keys
                entry.key = min(step_keys, key=self.keys.index, default="")
                used_keys.add(entry.key)
        return entries

    def _assign_written_answers(self, entries: list[_Entry]) -> None:
        """Find answers by position, and keep nbgrader's automatic 0 for certain cases only."""
        for key in self.written_keys:
            keys = [entry.key for entry in entries]
            prompt_key = self.keys[self.keys.index(key) - 1]
            if key not in keys and prompt_key in keys[:-1]:
                entry = entries[keys.index(prompt_key) + 1]
                if not entry.key and entry.cell_type == self.role_cells[key].cell_type:
                    entry.key = key
        # An answer may be in any new or edited Markdown cell, or in new code after the last check.
        check_indices = [index for index, entry in enumerate(entries) if self._is_locked(entry.key)]
        has_other_work = any(
            entry.key not in self.role_cells
            and entry.source.strip()
            and not self._is_unchanged(entry)
            and (entry.cell_type != "code" or index > max(check_indices, default=-1))
            for index, entry in enumerate(entries)
        )
        for entry in entries:
            if entry.key in self.written_keys and self._is_unchanged(entry):
                entry.source = self._build_placeholder(entry.key, add_note=has_other_work)

    def _build_placeholder(self, key: str, add_note: bool) -> str:
        cell = self.role_cells[key]
        separator = "\n# " if cell.cell_type == "code" else "\n\n"
        return cell.source + (separator + _MARKER_NOTE if add_note else "")

    def _insert_missing_cells(self, entries: list[_Entry]) -> None:
        """Insert each missing role after the cell that precedes it in the assignment."""
        index = 0
        for key in self.keys:
            keys = [entry.key for entry in entries]
            if key in keys:
                index = keys.index(key) + 1
            elif key in self.role_cells:
                source = self._build_placeholder(key, add_note=key in self.written_keys)
                if key.startswith("step-"):  # A stub could overwrite a definition in another cell.
                    source = "# This cell was not in the submission."
                entries.insert(index, _Entry(key, self.role_cells[key].cell_type, source))
                index += 1

    def _build_cell(self, entry: _Entry, index: int) -> NotebookNode:
        if entry.key in self.role_cells:
            cell = deepcopy(self.role_cells[entry.key])
            if not self._is_locked(entry.key):
                cell.source = entry.source
        else:
            cell = _CONSTRUCTORS.get(entry.cell_type, new_raw_cell)(entry.source)
        is_valid_id = re.fullmatch(r"[\w-]{1,64}", entry.key, re.ASCII)
        cell.id = entry.key if is_valid_id else f"student-cell-{index}"
        if cell.cell_type == "markdown" and entry.attachments:
            cell.attachments = nbformat.from_dict(entry.attachments)
        return cell
