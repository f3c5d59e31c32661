"""Decide which of an instructor's files students receive."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from lmcore.commands.course import BACKUP_DIRECTORY
from lmcore.commands.edition import (
    MANIFEST_NAME,
    TEXT_RECORD_NAME,
    is_portable_path,
    shadows_installed_module,
)
from lmcore.errors import InputError
lazy from lmcore.corpora import CATALOGUE

# A directory that contains one of these files is not part of the course.
_DIRECTORY_MARKERS = {
    MANIFEST_NAME: "an edition",
    "searchindex.js": "a website",
    "pyvenv.cfg": "a virtual environment",
}
_NBGRADER_MARKERS = {"nbgrader_config.py", "nbgrader_config.json", "gradebook.db"}
_NBGRADER_DIRECTORIES = {"source", "release", "submitted", "autograded", "feedback"}
_PRIVATE_NAME = re.compile(
    r"(?i)(?<![a-z])((solutions?|private|drafts?)(?![a-z])|(answers|(answer)?keys?)[\W_\d]*$)"
)
_SCRATCH_NAME = re.compile(r"Untitled\d*|.*-(Copy\d+|checkpoint)")
_EXPORT_SUFFIXES = {".html", ".md", ".pdf", ".py", ".tex"}
_TEXT_OPTIONS = ("encoding", "sheet", "label_column", "text_column")


def _explain_exclusion(path: Path, name: str, sibling_names: set[str]) -> str:
    """Return why the file or directory `path` is never published, or "" if it may be."""
    stem = path.name if path.is_dir() else path.stem
    if path.is_symlink() or path.is_junction() or not (path.is_dir() or path.is_file()):
        return "a link or a special file"
    if _PRIVATE_NAME.search(stem):
        return "the name marks it as private"
    if not is_portable_path(name):
        return "the name is not valid on every platform"
    if path.is_dir():
        if path.name in _NBGRADER_DIRECTORIES and sibling_names & _NBGRADER_MARKERS:
            return "part of an nbgrader course"
        return next((text for n, text in _DIRECTORY_MARKERS.items() if (path / n).exists()), "")
    if path.name in _NBGRADER_MARKERS:
        return "part of an nbgrader course"
    if _SCRATCH_NAME.fullmatch(stem) or path.name.endswith(("~", ".bak", ".orig")):
        return "a scratch or backup copy"
    if path.suffix in _EXPORT_SUFFIXES and f"{path.name.split('.')[0]}.ipynb" in sibling_names:
        return "an export of a notebook, which may contain its answers"
    if shadows_installed_module(name):
        return "Python would import it in place of an installed module"
    return ""


def list_candidates(source: Path) -> tuple[list[str], dict[str, str]]:
    """Return the relative paths that may be published, and the reason for each other one.

    Hidden files, caches and the backups of `lmcore update` are in neither.
    """

    def raise_error(error: OSError) -> None:
        raise error  # Otherwise an unreadable directory would be withdrawn from the edition.

    candidates, exclusions = [], {}
    for parent, subdirectories, file_names in os.walk(source, onerror=raise_error):
        sibling_names = {*subdirectories, *file_names}
        subdirectories.clear()
        for base_name in sorted(sibling_names - {BACKUP_DIRECTORY, "__pycache__", MANIFEST_NAME}):
            path = Path(parent, base_name)
            name = path.relative_to(source).as_posix()
            if base_name.startswith("."):
                continue
            if reason := _explain_exclusion(path, name, sibling_names):
                exclusions[name] = reason
            elif path.is_dir():
                subdirectories.append(base_name)
            else:
                candidates.append(name)
    return sorted(candidates), exclusions


def find_referenced_files(text: str, referrer: str, names: Iterable[str]) -> set[str]:
    """Return those of `names` that `text`, the source of the file `referrer`, refers to.

    A reference is a file's path, an import of it, or the path of a directory that contains it.
    """
    text = unicodedata.normalize("NFC", f"{text}\n{unquote(text)}")
    text = re.sub(r"""["'] */ *["']|\\+""", "/", text)  # For example, Path("a") / "b" and "a\\b".
    text = re.sub(r"""["']\) */ *["']""", "/", text)
    text = re.sub(r"(?<![.\w])\./", "", text)
    paths = {match[2] for match in re.finditer(r"""(["'`])([^"'`\n]{1,250})\1""", text)}
    directories = {re.sub(r"/([^/]*[*{].*)?$", "", path) for path in paths}
    modules = {name.replace(".", "/") for name in re.findall(r"(?:import|from) +([\w.]+)", text)}
    modules |= {module.partition("/")[0] for module in modules}
    referenced = set()
    for name in names:
        path = PurePosixPath(name).relative_to(PurePosixPath(referrer).parent, walk_up=True)
        path = PurePosixPath(unicodedata.normalize("NFC", str(path)))
        parents = {str(parent) for parent in path.parents if parent.name not in ("", "..")}
        is_imported = path.suffix == ".py" and modules & {str(path.with_suffix("")), *parents}
        pattern = rf"(?<![\w./-]){re.escape(str(path))}(?!\w|[.-]\w)"
        is_named = str(path) in text and re.search(pattern, text)
        if is_imported or is_named or parents & directories:
            referenced.add(name)
    return referenced


def read_text_record(directory: Path) -> dict[str, object]:
    """Return the record of the text that was chosen for the notebooks in `directory`, or {}."""
    try:
        record = json.loads((directory / TEXT_RECORD_NAME).read_bytes())
        return {"text": str(record["text"])} | {k: record[k] for k in _TEXT_OPTIONS if k in record}
    except OSError, ValueError, TypeError, KeyError:
        return {}  # The lessons also ignore a damaged record.


def resolve_chosen_text(
    text: str, directory: Path, source: Path, candidates: Iterable[str]
) -> tuple[str, set[str]]:
    """Return `text` relative to `directory`, and its files. Raise `InputError` if it is private."""
    if text in CATALOGUE:
        return text, set()
    path = (directory / os.path.expanduser(text)).resolve()
    names = {name for name in candidates if (source / name).is_relative_to(path)}
    if not names or directory not in path.parents:
        raise InputError(
            f"Your chosen text, {text}, is not a publishable file beside the notebooks, so "
            "students get the usual texts. To share it, copy it there and choose it again."
        )
    return path.relative_to(directory).as_posix(), names
