"""Build an edition from an instructor's directory, and write it over the previous one."""

import json
import os
import re
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path, PurePosixPath

from nbformat import NotebookNode

from lmcore.commands.course import load_course
from lmcore.commands.edition import (
    MANIFEST_NAME,
    TEXT_RECORD_NAME,
    Manifest,
    compute_directory_id,
    hash_contents,
    parse_manifest,
    validate_names,
    validate_total_size,
)
from lmcore.commands.functions import find_exercises
from lmcore.commands.notebooks import (
    assign_cell_ids,
    get_code_sources,
    is_assignment,
    parse_notebook,
    serialize_notebook,
    stamp_notebook,
)
from lmcore.commands.publish.exercises import publish_exercises
from lmcore.commands.publish.selection import (
    find_referenced_files,
    list_candidates,
    read_text_record,
    resolve_chosen_text,
)
from lmcore.commands.student_version import make_student_version
from lmcore.commands.student_version.outputs import clear_outputs
from lmcore.errors import InputError
from lmcore.files import write_all

_CODE_SUFFIXES = (".py", ".md", ".tex", ".txt")


class EditionBuilder:
    """Selects and converts the files of the instructor's directory `source`.

    Attributes
    ----------
    exclusions : dict
        The reason that each visible file or directory is not published, by relative path.
    messages : list of str
        What was removed from the notebooks.
    """

    def __init__(self, source: Path) -> None:
        self.source = source
        self.messages: list[str] = []
        candidates, self.exclusions = list_candidates(source)
        self._notebook_names = [name for name in candidates if name.endswith(".ipynb")]
        self._data_names = set(candidates) - set(self._notebook_names)
        self._private_paths = {str(source)}

    def _build_text_records(self) -> tuple[dict[str, bytes], set[str]]:
        """Return the record of each chosen text that can be published, and the texts' files."""
        records, text_names = {}, set()
        for parent in sorted({PurePosixPath(name).parent for name in self._notebook_names}):
            if not (record := read_text_record(self.source / parent)):
                continue
            text = str(record["text"])
            if os.path.isabs(os.path.expanduser(text)) or text.startswith(".."):
                self._private_paths |= {text, os.path.expanduser(text)}
            try:
                record["text"], names = resolve_chosen_text(
                    text, self.source / parent, self.source, self._data_names
                )
            except InputError as error:
                self.messages.append(str(error))
                continue
            records[str(parent / TEXT_RECORD_NAME)] = json.dumps(record).encode()
            text_names |= names
            self.messages.append(f"Students' lessons run on your chosen text, {record['text']}.")
        return records, text_names

    def _clear_private_outputs(self, name: str, notebook: NotebookNode) -> None:
        paths = [json.dumps(path)[1:-1] for path in self._private_paths]
        for number, cell in enumerate(notebook.cells, 1):
            outputs = json.dumps(cell.get("outputs"))
            if any(path in outputs for path in paths):
                clear_outputs(cell)
                self.messages.append(
                    f"{name}: cleared an output with a private path, cell {number}."
                )

    def _build_notebooks(self, execute: bool) -> dict[str, NotebookNode]:
        course, notebooks = load_course(), {}
        for name in self._notebook_names:
            try:
                original = assign_cell_ids(parse_notebook((self.source / name).read_bytes()))
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
            if is_assignment(original):
                self.exclusions[name] = "an nbgrader assignment, which nbgrader releases"
                continue
            notebook, messages = make_student_version(original, name, course=course)
            directory = (self.source / name).parent if execute else None
            messages += publish_exercises(original, notebook, directory)
            self.messages += [f"{name}: {message}." for message in messages]
            self._clear_private_outputs(name, notebook)
            notebooks[name] = stamp_notebook(notebook, name)
        return notebooks

    def _select_data_files(self, notebooks: dict[str, NotebookNode]) -> set[str]:
        """Return the data files that the notebooks refer to, directly or through a module."""
        sources = [code for notebook in notebooks.values() for code in get_code_sources(notebook)]
        exercise_names, selected = set(find_exercises(sources)), set[str]()
        pending = [(n, "\n".join(cell.source for cell in nb.cells)) for n, nb in notebooks.items()]
        while pending:
            referrer, text = pending.pop()
            for name in find_referenced_files(text, referrer, self._data_names - selected):
                is_code = name.endswith(_CODE_SUFFIXES)
                code = (self.source / name).read_bytes().decode(errors="replace") if is_code else ""
                if answers := exercise_names.intersection(re.findall(r"def (\w+)\(", code)):
                    self.exclusions[name] = f"it defines the exercise {min(answers)}"
                    continue
                selected.add(name)
                if name.endswith(".py"):
                    pending.append((referrer, code))
        return selected

    def build_files(self, execute: bool) -> dict[str, bytes]:
        """Return the contents of each file of the edition, by relative path."""
        records, text_names = self._build_text_records()
        notebooks = self._build_notebooks(execute)
        if not notebooks:
            raise InputError("it contains no notebook that can be published")
        data_names = text_names | self._select_data_files(notebooks)
        for name in self._data_names - data_names:
            self.exclusions.setdefault(name, "no published cell refers to it")
        validate_names([*notebooks, *data_names])
        files = {
            name: serialize_notebook(notebook) for name, notebook in notebooks.items()
        } | records
        sizes = {name: (self.source / name).stat().st_size for name in data_names}
        validate_total_size(sizes | {name: len(data) for name, data in files.items()})
        files |= {name: (self.source / name).read_bytes() for name in data_names}
        return dict(sorted(files.items()))


def _hash_existing_file(path: Path) -> str | None:
    """Return the hash of a regular file, "" for any other entry, or None if `path` is unused."""
    if path.resolve() != path:
        return ""  # Writing through a link would modify a file outside the edition.
    if not path.exists():
        return None
    return hash_contents(path.read_bytes()) if path.is_file() else ""


def _write_edition(directory: Path, files: dict[str, bytes], publisher_id: str) -> list[str]:
    """Replace the files of the previous edition in `directory`, and describe the changes."""
    manifest_path = directory / MANIFEST_NAME
    if _hash_existing_file(manifest_path) == "":
        raise InputError(f"{manifest_path} is not a regular file")
    old = parse_manifest(manifest_path.read_bytes()).hashes if manifest_path.exists() else {}
    new = {name: hash_contents(data) for name, data in files.items()}
    actual = {name: _hash_existing_file(directory / name) for name in old | new}
    if conflicts := [n for n in new if actual[n] not in {None, new[n], *old.values()}]:
        raise InputError(
            f"{directory / conflicts[0]} was not written by `lmcore publish`, or has been edited "
            "since. Move it away, or choose another --out"
        )
    removed = [name for name in old if name not in new]
    for name in removed:
        if actual[name] == old[name]:
            (directory / name).unlink()
            with suppress(OSError):  # The directory is not empty.
                for parent in PurePosixPath(name).parents[:-1]:
                    (directory / parent).rmdir()
    contents = {
        directory / name: data
        for name, data in files.items()
        if actual[name] != new[name] or not (directory / name).exists()
    }
    contents[manifest_path] = Manifest(version("lmcore"), publisher_id, new).serialize()
    for path in contents:
        path.parent.mkdir(parents=True, exist_ok=True)
    write_all(contents)
    changes = {
        "Added": [name for name in new if name not in old],
        "Changed": [name for name in new if old.get(name, new[name]) != new[name]],
        "Removed": removed,
        "Not deleted, because it was edited in the edition": [
            name for name in removed if actual[name] not in (None, old[name])
        ],
    }
    return [f"{heading}: {', '.join(names)}." for heading, names in changes.items() if names]


def _format_exclusions(exclusions: dict[str, str]) -> list[str]:
    names_by_reason: dict[str, list[str]] = {}
    for name, reason in sorted(exclusions.items()):
        names_by_reason.setdefault(reason, []).append(name)
    return [
        f"Not published ({reason}): {', '.join(names[:20])}"
        + (f" and {len(names) - 20:,} more." if len(names) > 20 else ".")
        for reason, names in names_by_reason.items()
    ]


def publish_edition(source: Path, output_directory: Path, *, execute: bool = False) -> list[str]:
    """Write the students' edition of the notebooks in `source`.

    Parameters
    ----------
    source : Path
        The instructor's directory.
    output_directory : Path
        The edition. Only unedited files of an earlier edition are replaced or deleted.
    execute : bool, default False
        Whether to run the notebooks that register exercises, to record their expected results.

    Returns
    -------
    list of str
        Messages that tell the instructor what was published, changed and withheld.

    Raises
    ------
    InputError
        If a notebook is damaged, or another file would be overwritten. Nothing is then written.

    Examples
    --------
    >>> from lmcore.commands.course import copy_lessons
    >>> names = copy_lessons(Path("my-notebooks"))
    >>> messages = publish_edition(Path("my-notebooks"), Path("edition"))
    >>> Path("edition/01_zipf.ipynb").exists()
    True
    """
    source, output_directory = source.resolve(), output_directory.resolve()
    if not source.is_dir():
        raise InputError(f"--from must be the directory of your notebooks, but is {source}.")
    if source.is_relative_to(output_directory):
        raise InputError(
            f"--out is {output_directory}, which contains your own notebooks. "
            "Choose a separate directory, because students can read all of it."
        )
    try:
        builder = EditionBuilder(source)
        files = builder.build_files(execute)
        changes = _write_edition(output_directory, files, compute_directory_id(source))
    except InputError as error:
        raise InputError(f"Cannot publish {source}: {error}. Nothing was written.") from None
    return [
        *builder.messages,
        *_format_exclusions(builder.exclusions),
        *(changes or ["Nothing has changed since the previous edition."]),
        f"The edition is in {output_directory}. Students run: lmcore lab --from SOURCE",
    ]
