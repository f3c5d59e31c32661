"""Merge a student's work into the new version of a lesson."""

import re
from collections import Counter, defaultdict
from copy import deepcopy
from dataclasses import dataclass

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from lmcore.commands.functions import find_definitions, find_stubs
from lmcore.commands.notebooks import (
    compute_fingerprint,
    hash_text,
    is_written_answer,
    parse_code,
    split_segments,
)
from lmcore.commands.update.dependencies import Scope, Statement, parse_statements
from lmcore.commands.update.edits import insert_answers, merge_segments
from lmcore.commands.update.identification import Origin
from lmcore.commands.update.matching import match_cells
from lmcore.commands.update.obsolete import find_arguments, find_obsolete_arguments, is_obsolete

# Students' notebooks contain these texts, and the next update recognises them verbatim.
ORPHAN_HEADING = (
    "## Your work whose place has gone\n\n"
    "The lesson no longer has the cells that these belonged with."
)
CONFLICT_NOTICE = "**Your version of the cell above**, which the lesson has since changed:"
DISABLED_NOTICE = (
    "**Your code from the earlier lesson.** It no longer fits, so it is kept as text. "
    "To try it, make it a code cell."
)
RESTORED_COMMENT = "# Added by `lmcore update`, because the next cell needs it.\n"
RESTORED_ID_PREFIX = "restored-"


@dataclass
class MergedCell:
    """A cell of the result, with the student's cell that it came from and the lesson's fallback."""

    cell: NotebookNode
    local: NotebookNode | None = None
    fallback: NotebookNode | None = None


def _exclude_from_slides(cell: NotebookNode) -> NotebookNode:
    cell.metadata["slideshow"] = {"slide_type": "skip"}
    return cell


def _make_notice(text: str) -> MergedCell:
    return MergedCell(_exclude_from_slides(new_markdown_cell(text)))


def _is_restored(cell: NotebookNode) -> bool:
    """Return whether an earlier update added `cell`, and the student has not edited it."""
    return cell.get("id") == RESTORED_ID_PREFIX + hash_text(cell.source)


def _replace_source(cell: NotebookNode, source: str) -> NotebookNode:
    cell = deepcopy(cell)
    if source != cell.source and cell.cell_type == "code":
        cell.update(outputs=[], execution_count=None)
    cell.source = source
    return cell


class NotebookMerger:
    """A three-way merge of the student's cells (`local`), their base version, and the `new` cells.

    Throughout, `i` is an index in `local`, `j` in `base`, and `k` in `new`.
    """

    def __init__(self, local: list[NotebookNode], origin: Origin, new: list[NotebookNode]) -> None:
        self.local, self.base, self.new = local, origin.base, new
        self.is_base_known = origin.is_base_known
        self.counts: Counter[str] = Counter()
        self.fingerprints = list(map(compute_fingerprint, local))
        self.has_cell_metadata = any(c.metadata_hash != hash_text("") for c in self.fingerprints)
        self.local_to_base = match_cells(self.fingerprints, self.base)
        new_to_base = match_cells(list(map(compute_fingerprint, new)), self.base)
        self.base_to_new = {j: k for k, j in new_to_base.items()}
        self.local_to_new = {
            i: self.base_to_new[j] for i, j in self.local_to_base.items() if j in self.base_to_new
        }
        self.base_hashes = {segment for cell in self.base for segment in cell.segment_hashes}
        self.answers = self._find_answers()

    def _is_edited(self, i: int) -> bool:
        j = self.local_to_base.get(i)
        return j is None or self.fingerprints[i].content != self.base[j].content

    def _find_answers(self) -> dict[str, str]:
        """Find each answer by its function name, and map its cell to the exercise's new cell."""
        code = {k: cell.source for k, cell in enumerate(self.new) if cell.cell_type == "code"}
        stub_indices = {name: k for k in code for name in find_stubs(code[k])}
        definitions: dict[str, tuple[int, str]] = {}

        def is_in_stub_cell(name: str) -> bool:
            return self.local_to_new.get(definitions[name][0]) == stub_indices[name]

        for i, cell in enumerate(self.local):
            if cell.cell_type == "code":
                for name, text in find_definitions(cell.source).items():
                    if name in stub_indices and not (name in definitions and is_in_stub_cell(name)):
                        definitions[name] = i, text
        answer_indices = {i for name, (i, _) in definitions.items() if is_in_stub_cell(name)}
        for name, (i, _) in definitions.items():
            k = stub_indices[name]
            if i not in answer_indices and k not in map(self.local_to_new.get, answer_indices):
                self.local_to_new = {m: n for m, n in self.local_to_new.items() if n != k} | {i: k}
                answer_indices.add(i)
        return {
            name: text
            for name, (_, text) in definitions.items()
            if hash_text(text) not in self.base_hashes
        }

    def _copy_with_answers(self, new: NotebookNode) -> NotebookNode:
        if new.cell_type == "code" and set(find_stubs(new.source)) & set(self.answers):
            return _replace_source(new, insert_answers(new.source, self.answers))
        return deepcopy(new)

    def _merge_cell(self, i: int, new: NotebookNode) -> list[MergedCell]:
        """Return the cells that replace local cell `i`, whose new version is `new`."""
        local, updated = self.local[i], self._copy_with_answers(new)
        base = self.base[self.local_to_base[i]] if i in self.local_to_base else None
        metadata_hash = self.fingerprints[i].metadata_hash
        if base and self.has_cell_metadata and metadata_hash != base.metadata_hash:
            updated.metadata = local.metadata
            self.counts["edited cell"] += not self._is_edited(i)
        if not self._is_edited(i) or local.source == new.source:
            return [MergedCell(updated)]
        is_code = local.cell_type == "code"
        exercises = find_stubs(new.source) if new.cell_type == "code" else {}
        is_answer = any(re.search(rf"(def|class) {name}\b", local.source) for name in exercises)
        self.counts["answer" if is_answer else "edited cell"] += 1

        source = None
        if base is None or (is_code and is_answer and parse_code(local.source) is None):
            source = local.source
        elif not self.is_base_known and not is_written_answer(new):
            # A segment that differs may be an edit or an older version, so it is a conflict.
            expected_hashes = compute_fingerprint(updated).segment_hashes
            if set(expected_hashes) <= set(self.fingerprints[i].segment_hashes):
                source = local.source
        elif base.content == compute_fingerprint(new).content:
            source = local.source
        elif local.cell_type == new.cell_type:
            segments = (split_segments(cell.source, cell.cell_type) for cell in (local, updated))
            source = merge_segments(base.segment_hashes, *segments)
        if source is not None:
            cell = _replace_source(local, source)
            cell.update(id=new.id, metadata=local.metadata | updated.metadata)
            return [MergedCell(cell, local, updated)]
        if is_code:
            return [MergedCell(updated), *self._disable_cell(local)]
        return [MergedCell(updated), _make_notice(CONFLICT_NOTICE), MergedCell(local)]

    def _disable_cell(self, local: NotebookNode) -> list[MergedCell]:
        self.counts["disabled"] += 1
        raw_cell = _exclude_from_slides(new_raw_cell(local.source))
        return [_make_notice(DISABLED_NOTICE), MergedCell(raw_cell)]

    def _find_insertion_index(self, i: int) -> int | None:
        """Return the index in `new` for added cell `i`, or None if its neighbours were removed."""
        if any(cell.source == ORPHAN_HEADING for cell in self.local[:i]):
            return None
        lesson_indices = sorted({*self.local_to_base, *self.local_to_new})
        before, after = [m for m in lesson_indices if m < i], [m for m in lesson_indices if m > i]
        if not before:
            return 0
        if before[-1] in self.local_to_new:
            return self.local_to_new[before[-1]] + 1
        if after and after[0] in self.local_to_new:
            following = self.new[self.local_to_new[after[0]]]
            if not (following.cell_type == "markdown" and following.source.startswith("#")):
                return self.local_to_new[after[0]]
        return None

    def merge_cells(self) -> list[MergedCell]:
        """Return the new lesson's cells in order, with the student's cells inserted."""
        insertions: dict[int | None, list[MergedCell]] = defaultdict(list)
        for i, cell in enumerate(self.local):
            if i in self.local_to_new or not self._is_edited(i) or not cell.source.strip():
                continue
            if cell.source == ORPHAN_HEADING or _is_restored(cell):
                continue  # An earlier update generated it, and this one does so again if needed.
            if i in self.local_to_base and self.local_to_base[i] not in self.base_to_new:
                self.counts.update(["edited cell", "orphaned"])
                is_code = cell.cell_type == "code"
                insertions[None] += self._disable_cell(cell) if is_code else [MergedCell(cell)]
            else:
                index = self._find_insertion_index(i)
                if cell.source not in (CONFLICT_NOTICE, DISABLED_NOTICE):
                    self.counts["added cell"] += 1
                    self.counts["orphaned"] += index is None
                insertions[index].append(MergedCell(cell, cell))
        new_to_local = {k: i for i, k in self.local_to_new.items()}
        merged = []
        for k, new in enumerate(self.new):
            merged += insertions[k]
            if k in new_to_local:
                merged += self._merge_cell(new_to_local[k], new)
            else:
                merged.append(MergedCell(self._copy_with_answers(new)))
        merged += insertions[len(self.new)]
        if insertions[None]:
            merged += [_make_notice(ORPHAN_HEADING), *insertions[None]]
        return merged

    def _parse_programs(self) -> tuple[list[Statement], list[Statement]]:
        """Return the statements of the student's notebook, and those of the new lesson."""
        old: list[Statement] = []
        for cell in self.local:
            if cell.cell_type == "code":
                base_hashes = None if _is_restored(cell) else self.base_hashes
                old += parse_statements(cell.source, base_hashes)
        code = [self._copy_with_answers(c).source for c in self.new if c.cell_type == "code"]
        return old, [statement for source in code for statement in parse_statements(source)]

    def resolve_dependencies(self, merged: list[MergedCell]) -> list[NotebookNode]:
        """Insert the definitions that each code cell lacks, and disable obsolete code."""
        old, new = self._parse_programs()
        scope, cells, stack = Scope(old, new), [], merged[::-1]
        obsolete_arguments = find_obsolete_arguments(
            [s.text for s in old if not s.by_student], [s.text for s in new]
        )
        while stack:
            item = stack.pop()
            if item.cell.cell_type == "code":
                previous_definitions, imports = dict(scope.definitions), scope.get_imports()
                for statement in parse_statements(item.fallback.source if item.fallback else ""):
                    scope.seen_names |= statement.defined_names
                missing = scope.add_cell(item.cell.source, by_student=item.local is not None)
                code = f"{missing}\n{item.cell.source}"
                if item.local and (
                    is_obsolete(code, imports) or find_arguments([code]) & obsolete_arguments
                ):
                    scope.definitions = previous_definitions
                    fallback = [MergedCell(item.fallback)] if item.fallback else []
                    stack += [*fallback, *self._disable_cell(item.local)][::-1]
                    continue
                if missing and not is_obsolete(missing, imports):
                    source = RESTORED_COMMENT + missing
                    cell = new_code_cell(source, id=RESTORED_ID_PREFIX + hash_text(source))
                    cells.append(_exclude_from_slides(cell))
            cells.append(item.cell)
        return cells

    def format_summary(self) -> str:
        """Describe in one line what the merge preserved."""

        def format_count(key: str, noun: str) -> str:
            return f"{self.counts[key]} {noun}{'s' * (self.counts[key] != 1)}"

        keys = ("answer", "edited cell", "added cell")
        preserved = [format_count(key, key) for key in keys if self.counts[key]]
        clauses = ["kept " + ", ".join(preserved) if preserved else "it held no work of yours"]
        if self.counts["orphaned"]:
            clauses.append(f"{format_count('orphaned', 'cell')} moved to the end")
        if self.counts["disabled"]:
            clauses.append(f"{format_count('disabled', 'cell')} of outdated code kept as text")
        return "; ".join(clauses)


def merge_notebook(
    local: NotebookNode, origin: Origin, new: NotebookNode
) -> tuple[NotebookNode, str]:
    """Return the lesson `new` with the student's work from `local`, and a one-line summary."""
    merger = NotebookMerger(local.cells, origin, new.cells)
    merged = deepcopy(new)
    merged.metadata |= local.metadata | {"lmcore": new.metadata.lmcore}
    merged.cells = merger.resolve_dependencies(merger.merge_cells())
    # The lesson's cells have priority for their ids, which the next update matches them by.
    local_objects = {id(cell) for cell in local.cells}
    added = [c for c in merged.cells if id(c) in local_objects or _is_restored(c)]
    used_ids = {cell.id for cell in new.cells}
    for cell in added:
        if cell.get("id") in used_ids or not re.fullmatch(r"[\w-]{1,64}", str(cell.get("id", ""))):
            cell.id = new_raw_cell().id
        used_ids.add(cell.id)
    return merged, merger.format_summary()
