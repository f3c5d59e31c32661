"""Match the cells of a notebook to those of the version that it was derived from."""

from collections.abc import Callable, Sequence

from lmcore.commands.notebooks import Fingerprint


def _compute_overlap(cell: Fingerprint, base: Fingerprint) -> float:
    """Return the fraction of the segments of `base` that `cell` contains."""
    common_hashes = set(cell.segment_hashes) & set(base.segment_hashes)
    return len(common_hashes) / max(len(base.segment_hashes), 1)


# In order of decreasing reliability. An id alone is weak evidence: an editor may assign it to the
# other half of a split cell, and a cell that is cut and pasted may get a new one.
_RULES: list[Callable[[Fingerprint, Fingerprint], bool]] = [
    lambda cell, base: cell.id == base.id and cell.content == base.content,
    lambda cell, base: cell.id == base.id and _compute_overlap(cell, base) >= 0.5,
    lambda cell, base: cell.content == base.content,
    lambda cell, base: cell.id == base.id and _compute_overlap(cell, base) > 0,
    lambda cell, base: cell.cell_type == base.cell_type and _compute_overlap(cell, base) >= 0.5,
    lambda cell, base: cell.id == base.id and cell.cell_type == base.cell_type,
]


def match_cells(cells: Sequence[Fingerprint], base: Sequence[Fingerprint]) -> dict[int, int]:
    """Map indices in `cells` to indices in `base`, one to one. Added cells are omitted."""
    matches: dict[int, int] = {}
    unmatched = dict(enumerate(base))
    for rule in _RULES:
        previous = -1
        for i, cell in enumerate(cells):
            if i not in matches and (indices := [j for j in unmatched if rule(cell, unmatched[j])]):
                # Of identical cells, such as answer placeholders, take the next in order.
                matches[i] = next((j for j in indices if j > previous), indices[0])
                del unmatched[matches[i]]
            previous = matches.get(i, previous)
    if not {cell.id for cell in cells} & {cell.id for cell in base}:
        # The editor dropped the ids, so only its position identifies a cell that was rewritten.
        previous = -1
        for i, cell in enumerate(cells):
            candidate = unmatched.get(previous + 1)
            if i not in matches and candidate and candidate.cell_type == cell.cell_type:
                matches[i] = previous + 1
                del unmatched[previous + 1]
            previous = matches.get(i, previous)
    return matches
