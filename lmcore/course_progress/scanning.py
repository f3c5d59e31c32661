"""Find the copies of lessons and labs in a directory, whatever their file names."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

lazy from nbformat import NotebookNode

from lmcore.commands.course import list_course_files
from lmcore.commands.notebooks import get_code_sources, hash_text, parse_notebook, read_stamp
from lmcore.commands.update import BACKUP_DIRECTORY
from lmcore.course_progress.statuses import (
    GOAL_NAME,
    ExerciseStatus,
    list_checked_names,
    read_statuses,
)
from lmcore.errors import InputError
from lmcore.files import read_bytes

MAX_DIRECTORY_DEPTH = 3
MAX_NOTEBOOK_BYTES = 200_000_000


class NotebookProgress(NamedTuple):
    """The exercises of one copy of a lesson or lab. Both paths are relative POSIX paths."""

    path: str
    master_path: str
    title: str
    exercises: list[ExerciseStatus]

    @property
    def status_counts(self) -> Counter[str]:
        """The number of exercises that have each status."""
        return Counter(exercise.status for exercise in self.exercises)

    @property
    def first_unfinished(self) -> ExerciseStatus | None:
        """The first exercise that has not passed."""
        return next((e for e in self.exercises if e.status != "passed"), None)


class _Master(NamedTuple):
    path: str
    title: str
    exercise_names: list[str]


def _find_checker_module(notebook: NotebookNode) -> str:
    """Return the module that ``notebook`` imports ``check`` from, which identifies its lesson."""
    source = "\n".join(get_code_sources(notebook))
    match = re.search(r"^from lmcore\.exercises\.([\w.]+) import .*\bcheck\b", source, re.MULTILINE)
    return match[1] if match else ""


def _list_exercise_names(notebook: NotebookNode) -> list[str]:
    return list(dict.fromkeys(name for cell in notebook.cells for name in list_checked_names(cell)))


@cache
def _load_masters() -> dict[str, _Master]:
    """Map each checker module to the installed notebook that imports it."""
    masters = {}
    for name, path in list_course_files().items():
        if path.suffix == ".ipynb":
            notebook = parse_notebook(path.read_bytes())
            heading = notebook.cells[0].source.partition("\n")[0].removeprefix("# ")
            title = heading if name.startswith("labs/") else heading.partition(":")[0]
            if module := _find_checker_module(notebook):
                masters[module] = _Master(name, title, _list_exercise_names(notebook))
    return masters


def _iterate_notebook_paths(directory: Path) -> Iterator[Path]:
    for parent, subdirectories, file_names in directory.walk():
        subdirectories[:] = [
            name
            for name in subdirectories
            if not name.startswith(".")
            and name != BACKUP_DIRECTORY
            and len(parent.relative_to(directory).parts) < MAX_DIRECTORY_DEPTH
        ]
        for name in file_names:
            if name.lower().endswith(".ipynb") and not name.startswith("."):
                yield parent / name


def _read_notebook_progress(path: Path, relative_path: str) -> NotebookProgress | None:
    """Return None if ``path`` is not a copy of a lesson or lab."""
    notebook = parse_notebook(read_bytes(path, MAX_NOTEBOOK_BYTES))
    if (master := _load_masters().get(_find_checker_module(notebook))) is None:
        return None
    # The stamp distinguishes a check that the student deleted from one that the copy never had.
    stamped_hashes = {h for fingerprint in read_stamp(notebook) for h in fingerprint.segment_hashes}
    present_names = _list_exercise_names(notebook)
    names = [
        name
        for name in master.exercise_names
        if name in present_names
        or hash_text("check.done()" if name == GOAL_NAME else f"check({name})") in stamped_hashes
    ]
    return NotebookProgress(
        relative_path, master.path, master.title, read_statuses(notebook, names)
    )


def scan_directory(directory: Path) -> tuple[list[NotebookProgress], list[str]]:
    """Return the progress of each copy in course order, and the paths of unreadable notebooks.

    Of several copies of one lesson, those without any work are omitted, unless none has any.
    """
    copies, unreadable_paths = [], []
    for path in sorted(_iterate_notebook_paths(directory)):
        relative_path = os.fsencode(path.relative_to(directory).as_posix()).decode(errors="replace")
        try:
            if progress := _read_notebook_progress(path, relative_path):
                copies.append(progress)
        except InputError, OSError, AttributeError, KeyError, OverflowError, TypeError, ValueError:
            unreadable_paths.append(relative_path)  # The last five mean malformed outputs.
    copies.sort(key=lambda copy: (copy.master_path, copy.path != copy.master_path))
    rows = []
    for master_path in dict.fromkeys(copy.master_path for copy in copies):
        group = [copy for copy in copies if copy.master_path == master_path]
        started = [copy for copy in group if set(copy.status_counts) - {"untouched"}]
        rows += started or group[:1]
    return rows, unreadable_paths
