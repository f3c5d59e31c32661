"""Fetch an edition from its source, which is a directory or a git URL, and validate it."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from lmcore.commands.edition import (
    MANIFEST_NAME,
    Manifest,
    hash_contents,
    is_portable_path,
    is_text_record,
    parse_manifest,
    shadows_installed_module,
    validate_total_size,
)
from lmcore.commands.edition.git import GitTree, fetch_commit_id
from lmcore.commands.notebooks import (
    assign_cell_ids,
    parse_notebook,
    serialize_notebook,
    stamp_notebook,
)
from lmcore.errors import InputError

_GIT_URL = re.compile(r"(https?|ssh|git|file)://|\w[\w.-]*@\w[\w.-]*:")


class Edition(NamedTuple):
    """An edition's manifest, its files by relative path, and its source's revision."""

    manifest: Manifest
    files: dict[str, bytes]
    revision: str


def normalize_source(source: str) -> str:
    """Return a git URL unchanged, or a directory's absolute path."""
    if source.startswith("-") or not source.strip():
        raise InputError(
            f"--from must be a directory or a git URL, but is {source!r}. "
            "Put ./ before a directory name that begins with a hyphen."
        )
    return source if _GIT_URL.match(source) else os.path.abspath(os.path.expanduser(source))


def redact_credentials(text: str) -> str:
    """Remove the user name and password, or token, from each HTTP URL in `text`."""
    return re.sub(r"(https?://)[^/\s]*@", r"\1", text)


def _is_git_source(source: str) -> bool:
    is_bare_repository = all(os.path.exists(Path(source, name)) for name in ("HEAD", "objects"))
    return bool(_GIT_URL.match(source)) or is_bare_repository


def _select_manifest(names: Iterable[str]) -> str:
    """Return the manifest at the top level of `names`, or else the only one in a subdirectory."""
    manifests = sorted(name for name in names if PurePosixPath(name).name == MANIFEST_NAME)
    if MANIFEST_NAME in manifests:
        return MANIFEST_NAME
    if not manifests:
        raise InputError(f"it has no {MANIFEST_NAME}, so it is not the output of `lmcore publish`")
    if len(manifests) > 1:
        raise InputError(f"it contains several editions: {', '.join(manifests)}")
    return manifests[0]


def _find_manifest_path(directory: Path) -> Path:
    if not directory.is_dir():
        raise InputError("it is neither an existing directory nor a git URL")
    paths = [*directory.glob(MANIFEST_NAME), *directory.glob(f"*/{MANIFEST_NAME}")]
    names = [path.relative_to(directory).as_posix() for path in paths if path.is_file()]
    return directory / _select_manifest(names)


def _validate_text_record(data: bytes) -> None:
    try:
        is_valid = is_portable_path(json.loads(data)["text"])
    except ValueError, TypeError, KeyError, AttributeError:
        is_valid = False
    if not is_valid:
        raise InputError("it must name a corpus, or a file inside the edition")


def _read_files(
    manifest: Manifest, sizes: Mapping[str, int], read_file: Callable[[str], bytes]
) -> dict[str, bytes]:
    """Read and validate the files of `manifest`. `sizes` has a key for each regular file."""
    if missing := [name for name in manifest.hashes if name not in sizes]:
        raise InputError(f"{missing[0]} is missing, or is a link")
    validate_total_size({name: sizes[name] for name in manifest.hashes})
    files = {}
    for name in manifest.hashes:
        files[name] = read_file(name)
        try:
            if shadows_installed_module(name):
                raise InputError("Python would import it in place of an installed module")
            if is_text_record(name):
                _validate_text_record(files[name])
            if name.endswith(".ipynb"):  # It may have been edited since it was published.
                files[name] = serialize_notebook(
                    stamp_notebook(assign_cell_ids(parse_notebook(files[name])), name)
                )
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    return files


def _read_directory(directory: Path) -> Edition:
    manifest_path = _find_manifest_path(directory)
    root, data = manifest_path.parent.resolve(), manifest_path.read_bytes()
    manifest = parse_manifest(data)
    sizes = {
        name: (root / name).stat().st_size
        for name in manifest.hashes
        if (root / name).is_file() and (root / name).resolve() == root / name
    }
    files = _read_files(manifest, sizes, lambda name: (root / name).read_bytes())
    return Edition(manifest, files, hash_contents(data))


def _read_repository(url: str) -> Edition:
    with TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        tree = GitTree(url, Path(directory))
        manifest_name = _select_manifest(tree.sizes)
        prefix = manifest_name.removesuffix(MANIFEST_NAME)
        manifest = parse_manifest(tree.read_file(manifest_name))
        sizes = {
            name.removeprefix(prefix): size
            for name, size in tree.sizes.items()
            if name.startswith(prefix)
        }
        files = _read_files(manifest, sizes, lambda name: tree.read_file(prefix + name))
    return Edition(manifest, files, tree.commit_id)


def fetch_edition(source: str) -> Edition:
    """Read the edition at `source`, a result of `normalize_source`, or raise `InputError`."""
    try:
        return _read_repository(source) if _is_git_source(source) else _read_directory(Path(source))
    except (InputError, OSError) as error:
        message = f"Cannot read the edition at {source}: {error}."
        raise InputError(redact_credentials(message)) from None


def fetch_revision(source: str, timeout: float) -> str:
    """Return the revision that `fetch_edition` would read. `timeout` applies only to git."""
    if _is_git_source(source):
        return fetch_commit_id(source, timeout)
    return hash_contents(_find_manifest_path(Path(source)).read_bytes())
