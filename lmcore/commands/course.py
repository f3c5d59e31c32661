"""Locate the master notebooks of the installed version, and copy them to a student's directory."""

import os
from collections.abc import Mapping
from pathlib import Path

import nbformat

from lmcore.commands.notebooks import parse_notebook, serialize_notebook, stamp_notebook
from lmcore.errors import InputError
from lmcore.files import write_new

START_PAGE = "00_start_here.ipynb"
BACKUP_DIRECTORY = "backups"
type Course = dict[str, nbformat.NotebookNode]


def find_master_directory() -> Path:
    """Return the notebook directory of the installed wheel, or else that of the checkout."""
    package_directory = Path(__file__).resolve().parents[1]
    for directory in (package_directory / "notebooks", package_directory.parent / "notebooks"):
        if directory.is_dir():
            return directory
    raise InputError(f"{package_directory} has no notebooks directory. Reinstall lmcore.")


def list_files(directory: Path) -> list[str]:
    """List relative file paths recursively, excluding hidden files and bytecode caches."""
    paths = []
    for parent, subdirectories, names in os.walk(directory):
        subdirectories[:] = [n for n in subdirectories if not n.startswith((".", "__pycache__"))]
        paths += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(path.relative_to(directory).as_posix() for path in paths)


def list_course_files() -> dict[str, Path]:
    """Map the relative path of each master file, including labs, to its absolute path."""
    directory = find_master_directory()
    return {name: directory / name for name in list_files(directory)}


def parse_course(files: Mapping[str, bytes]) -> Course:
    """Map the relative path of each notebook in `files` to its stamped contents."""
    return {
        name: stamp_notebook(parse_notebook(data), name)
        for name, data in files.items()
        if name.endswith(".ipynb")
    }


def load_course() -> Course:
    """Map the relative path of each master notebook to its stamped contents."""
    return parse_course({name: path.read_bytes() for name, path in list_course_files().items()})


def read_master_files() -> dict[str, bytes]:
    """Map the relative path of each master file to the contents that a student receives."""
    files = {name: path.read_bytes() for name, path in list_course_files().items()}
    return files | {
        name: serialize_notebook(notebook) for name, notebook in parse_course(files).items()
    }


def find_labs() -> dict[str, Path]:
    """Map the name of each master lab to its path."""
    return {path.stem: path for path in sorted(find_master_directory().glob("labs/*.ipynb"))}


def resolve_course_directory(path: str | None = None) -> Path:
    """Resolve `path`, which defaults to my-notebooks in a checkout and to ./notebooks elsewhere."""
    if path is not None:
        return Path(path).expanduser().absolute()
    for parent in (Path.cwd(), *Path.cwd().parents):
        if os.path.isfile(parent / "lmcore/cli.py") and os.path.isfile(parent / "pyproject.toml"):
            return parent / "my-notebooks"
    return Path.cwd() / "notebooks"


def copy_lessons(directory: Path, files: Mapping[str, bytes] | None = None) -> list[str]:
    """Create those of `files`, by default the masters, that `directory` lacks, and list them.

    A hidden file is a setting, which a student may have deleted deliberately, so it is skipped.
    """
    if os.path.lexists(directory) and not directory.is_dir():
        raise InputError(f"{directory} is not a directory. Pass the directory for the lessons.")
    files = read_master_files() if files is None else files
    missing = [
        name
        for name in files
        if not (os.path.lexists(directory / name) or Path(name).name.startswith("."))
    ]
    for name in missing:
        write_new(directory / name, files[name])
    return missing
