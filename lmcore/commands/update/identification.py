"""Identify the lesson that a notebook is a copy of, and the version that it was copied from."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode

from lmcore.commands.course import Course
from lmcore.commands.notebooks import Fingerprint, compute_fingerprint, read_stamp

# A student's own notebook is not a copy of a lesson because it has a few cells pasted from one.
MIN_SIMILARITY = 0.3
# A lesson has been renamed if another contains more than this fraction of its segments.
MIN_RENAME_OVERLAP = 0.5


class Origin(NamedTuple):
    """A lesson's path in the course, and the cells of the version that was copied.

    `is_base_known` is False if the notebook has no stamp and is closer to the installed lesson than
    to any release. `base` is then the installed lesson, although the copy may be older.
    """

    lesson: str
    base: list[Fingerprint]
    is_base_known: bool = True


@cache
def load_releases() -> list[Origin]:
    """Load the stamp of each lesson of each earlier release, oldest first."""
    return [
        Origin(lesson, list(map(Fingerprint.parse, lines)))
        for path in sorted(Path(__file__).with_name("releases").glob("*.json"))
        for lesson, lines in json.loads(path.read_bytes()).items()
    ]


def _follow_rename(origin: Origin, installed: list[Origin]) -> Origin | None:
    """Return `origin` under its lesson's current name, or None if the lesson has been removed."""
    base_hashes = {segment for cell in origin.base for segment in cell.segment_hashes}
    overlaps = {
        lesson: len(base_hashes & {segment for cell in cells for segment in cell.segment_hashes})
        / max(len(base_hashes), 1)
        for lesson, cells, _ in installed
    }
    # After a renumbering, the old name may belong to a different lesson.
    if overlaps.get(origin.lesson, 0) > MIN_RENAME_OVERLAP:
        return origin
    closest = max(overlaps, key=overlaps.__getitem__)
    if overlaps[closest] > MIN_RENAME_OVERLAP:
        return origin._replace(lesson=closest)
    return origin if origin.lesson in overlaps else None


def identify_lesson(notebook: NotebookNode, name: str, course: Course) -> Origin | None:
    """Return the origin of `notebook`, whose relative path is `name`, or None if it is no copy."""
    fingerprints = list(map(compute_fingerprint, notebook.cells))
    contents = {cell.content for cell in fingerprints}
    hashes = {segment for cell in fingerprints for segment in cell.segment_hashes}

    def compute_similarity(origin: Origin) -> int:
        cell_count = sum(cell.content in contents for cell in origin.base)
        if not cell_count or (
            cell_count < MIN_SIMILARITY * len(origin.base) and origin.lesson != name
        ):
            return 0
        return cell_count + sum(h in hashes for cell in origin.base for h in cell.segment_hashes)

    installed = [Origin(lesson, read_stamp(master), False) for lesson, master in course.items()]
    if base := read_stamp(notebook):
        origin = Origin(str(notebook.metadata.lmcore.get("lesson")), base)
    else:
        # `max` resolves a tie to the oldest version, so that no later change is skipped.
        origin = max([*load_releases(), *installed], key=compute_similarity)
    if not (compute_similarity(origin) or (base and origin.lesson == name)):
        return None
    return _follow_rename(origin, installed)
