"""Update a student's copies of the lessons to the installed version or to an edition.

The student's work is preserved, and no notebook is executed.
"""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from nbformat import NotebookNode

from lmcore.commands.course import (
    BACKUP_DIRECTORY,
    Course,
    copy_lessons,
    find_master_directory,
    list_files,
    load_course,
    parse_course,
    read_master_files,
)
from lmcore.commands.edition import MANIFEST_NAME
from lmcore.commands.edition.sources import normalize_source
from lmcore.commands.edition.subscription import Subscription, load_subscription, subscribe
from lmcore.commands.notebooks import is_assignment, parse_notebook, read_stamp, serialize_notebook
from lmcore.commands.update.data_files import update_data_files
from lmcore.commands.update.identification import Origin, identify_lesson
from lmcore.commands.update.merging import merge_notebook
from lmcore.commands.update.specifications import update_specifications
from lmcore.errors import InputError
from lmcore.files import write_atomically, write_new


def validate_student_directory(directory: Path) -> None:
    """Raise `InputError` if `directory` holds an edition, whose files students must not edit."""
    if (directory / MANIFEST_NAME).exists():
        raise InputError(
            f"{directory} is an edition. Pass it as --from, and work in another DIRECTORY."
        )


def _list_notebooks(directory: Path) -> Iterator[str]:
    names = list_files(directory)
    master_directories = [find_master_directory()]
    master_directories += [
        (directory / name).parent.resolve() for name in names if Path(name).name == MANIFEST_NAME
    ]
    for name in names:
        if name.endswith(".ipynb") and BACKUP_DIRECTORY not in name.split("/"):
            path = (directory / name).resolve()
            if not any(map(path.is_relative_to, master_directories)):
                yield name


def _find_origin(notebook: NotebookNode, name: str, course: Course) -> Origin | None:
    if is_assignment(notebook):
        return None  # An assignment must stay as the instructor released it.
    return identify_lesson(notebook, name, course)


def _compute_update(
    notebook: NotebookNode, origin: Origin, master: NotebookNode
) -> tuple[NotebookNode, str] | None:
    """Return the updated notebook and a summary, or None if `notebook` is up to date."""
    exercise_names = update_specifications(notebook, origin, master)
    if not exercise_names and notebook.metadata.get("lmcore") == master.metadata.lmcore:
        return None
    sources = [cell.source.strip() for cell in notebook.cells if cell.source.strip()]
    merged, summary = merge_notebook(notebook, origin, master)
    if exercise_names:
        names = ", ".join(exercise_names)
        return merged, f"{summary}; new specification for {names}: read it, and rerun the check"
    if not read_stamp(notebook) and sources == [cell.source.strip() for cell in merged.cells]:
        return None  # An editor that drops the stamp would otherwise cause an update at each save.
    return merged, summary


def _iterate_copies(directory: Path, course: Course) -> Iterator[tuple[str, NotebookNode, Origin]]:
    """Yield the relative path, contents and origin of each readable copy of a lesson."""
    for name in _list_notebooks(directory):
        with suppress(InputError, OSError):
            notebook = parse_notebook((directory / name).read_bytes())
            if origin := _find_origin(notebook, name, course):
                yield name, notebook, origin


def find_outdated_notebooks(directory: Path, course: Course | None = None) -> list[Path]:
    """Return the notebooks that an update to `course`, by default the masters, would change."""
    course = load_course() if course is None else course
    return [
        directory / name
        for name, notebook, origin in _iterate_copies(directory, course)
        if read_stamp(notebook) not in ([], read_stamp(course[origin.lesson]))
        or _compute_update(notebook, origin, course[origin.lesson])
    ]


def find_renames(directory: Path, course: Course) -> dict[str, str]:
    """Map each copy that still has its lesson's previous name to the lesson's name in `course`."""
    return {
        name: origin.lesson
        for name, notebook, origin in _iterate_copies(directory, course)
        if read_stamp(notebook) and notebook.metadata.lmcore.get("lesson") == name != origin.lesson
    }


def _rename_copies(directory: Path, renames: dict[str, str]) -> None:
    # Each file moves to an unused name first, because two lessons may have exchanged names.
    paths = {}
    for old_name, new_name in renames.items():
        new_path = directory / new_name
        new_path.parent.mkdir(parents=True, exist_ok=True)
        candidates = (new_path.with_stem(f"{new_path.stem} ({n})") for n in count(2))
        unused_path = next(path for path in candidates if not os.path.lexists(path))
        paths[old_name] = (directory / old_name).rename(unused_path)
    for old_name, path in paths.items():
        if not os.path.lexists(directory / renames[old_name]):
            path = path.rename(directory / renames[old_name])
        print(f"Renamed {old_name} to {path.relative_to(directory).as_posix()}.")


def _update_file(directory: Path, name: str, course: Course, backup_directory: Path) -> str:
    """Update one notebook atomically, and return a summary, or "" if it is unchanged."""
    path = directory / name
    original_bytes = path.read_bytes()
    notebook = parse_notebook(original_bytes)
    origin = _find_origin(notebook, name, course)
    if not origin and name in course:
        raise InputError("it is not a copy of that lesson. Rename it to get the lesson")
    if not origin or not (result := _compute_update(notebook, origin, course[origin.lesson])):
        return ""
    merged, summary = result
    with write_atomically(path) as temporary_path:
        write_new(temporary_path, serialize_notebook(merged))
        write_new(backup_directory / name, original_bytes)
        shutil.copymode(path, backup_directory / name)
        if path.read_bytes() != original_bytes:
            raise InputError("it was saved during the update. Close it in Jupyter")
    return summary


def _update_directory(directory: Path, subscription: Subscription | None) -> list[str]:
    """Merge the edition, or else the masters, into `directory`. Return the files that failed."""
    files = subscription.files if subscription else read_master_files()
    course, timestamp = parse_course(files), time.strftime("%Y-%m-%d-%H%M%S")
    candidates = (directory / BACKUP_DIRECTORY / (timestamp + f"-{n}" * (n > 1)) for n in count(1))
    backup_directory = next(path for path in candidates if not os.path.lexists(path))
    _rename_copies(directory, find_renames(directory, course))
    updated, failed = [], []
    try:
        for name in _list_notebooks(directory):
            try:
                if summary := _update_file(directory, name, course, backup_directory):
                    updated.append(name)
                    print(f"Updated {name}: {summary}.", flush=True)
            except (InputError, OSError) as error:
                failed.append(name)
                print(f"Skipped {name}: {getattr(error, 'strerror', error)}.", flush=True)
        if subscription:
            for name in update_data_files(directory, subscription, backup_directory):
                updated.append(name)
                print(f"Updated {name}.", flush=True)
    finally:
        if updated:
            print(f"The old files are in {backup_directory}")
            print("If one is open in Jupyter, choose File > Reload Notebook from Disk.")
    if added := copy_lessons(directory, files):
        print(f"Added {', '.join(added)}.")
    history = subscription.history if subscription else {}
    if removed := [name for name in history if name not in files and (directory / name).exists()]:
        print(f"Not in the edition, and left unchanged: {', '.join(removed)}.")
    if not (updated or added or failed):
        print(f"The lessons in {directory} are up to date.")
    return failed


def update_course(directory: Path, source: str | None = None) -> None:
    """Update each copy of a lesson under `directory`, whatever its name, and add new lessons.

    The new lessons come from the edition at `source`, or else from the edition that `directory`
    follows, or else from the installed package.
    """
    if not directory.is_dir():
        raise InputError(f"{directory} is not a directory. Pass the directory of your lessons.")
    if directory.resolve() == find_master_directory():
        raise InputError(
            f"{directory} holds the master lessons. If your answers are there, see CHANGELOG.md."
        )
    validate_student_directory(directory)
    if source is None and (previous := load_subscription(directory)):
        source = previous.source
    subscription = None if source is None else subscribe(directory, normalize_source(source))
    if failed := _update_directory(directory, subscription):
        raise InputError(
            f"Not updated: {', '.join(failed)}. Fix the error, or move the file away to get a new "
            "copy, and run this again."
        )
