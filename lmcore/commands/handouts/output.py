"""Write the website's files, and delete those of an earlier build that it no longer has."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote

from lmcore.errors import InputError
from lmcore.files import write_all

MANIFEST_NAME = ".lmcore-site.json"


def _hash_file(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()


def _is_file_in(directory: Path, name: str) -> bool:
    path = directory / name
    return path.is_file() and path.resolve().is_relative_to(directory.resolve())


def _find_unlisted_pages(directory: Path) -> dict[str, str]:
    """Return the pages of a site from lmcore 0.2.0, which wrote an index but no manifest."""
    if not _is_file_in(directory, "index.html"):
        return {}
    index = (directory / "index.html").read_text("utf-8", "replace")
    names = map(unquote, re.findall(r'<p><a href="([^"]+\.html)">', index))
    return {
        name: _hash_file(directory / name)
        for name in names
        if _is_file_in(directory, name)
        and b'index.html">All lessons</a></nav>' in (directory / name).read_bytes()
    }


def read_manifest(directory: Path) -> dict[str, str]:
    """Map each remaining file of the last build in `directory` to its SHA-256 when written."""
    try:
        hashes = dict(json.loads((directory / MANIFEST_NAME).read_bytes()))
    except FileNotFoundError, ValueError, TypeError:
        return _find_unlisted_pages(directory)
    return {name: digest for name, digest in hashes.items() if _is_file_in(directory, name)}


def check_targets(directory: Path, names: Iterable[str], force: bool) -> None:
    """Raise `InputError` if writing `names` would replace a file that it must not."""
    if directory.exists() and not directory.is_dir():
        raise InputError(f"--out {directory} is a file. Pass a directory.")
    manifest = read_manifest(directory)
    for name in names:
        if not (path := directory / name).exists():
            continue
        if not force:
            raise InputError(f"{path} exists already. Choose another --out, or add --force.")
        if path.is_dir():
            raise InputError(f"{path} is a directory. Move it, or choose another --out.")
        if path.suffix == ".ipynb" and _hash_file(path) != manifest.get(name):
            raise InputError(f"{path} has been edited, so it is not replaced. Move it elsewhere.")


def write_files(directory: Path, files: dict[str, bytes], force: bool) -> list[str]:
    """Write `files` under `directory`, delete stale generated files, and return messages."""
    changed_files = {
        name: data
        for name, data in files.items()
        if not (directory / name).is_file() or (directory / name).read_bytes() != data
    }
    check_targets(directory, changed_files, force)
    stale_hashes = {n: digest for n, digest in read_manifest(directory).items() if n not in files}
    manifest = {name: sha256(data).hexdigest() for name, data in sorted(files.items())}
    changed_files[MANIFEST_NAME] = json.dumps(manifest, indent=0).encode()
    for name in changed_files:
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
    write_all({directory / name: data for name, data in changed_files.items()})

    messages = []
    # On a case-insensitive file system, a renamed page may be the file that was just written.
    names_by_lowercase = {name.lower(): name for name in files}
    for name, digest in stale_hashes.items():
        path, current_name = directory / name, names_by_lowercase.get(name.lower())
        if current_name and path.samefile(directory / current_name):
            continue
        if _hash_file(path) != digest:
            messages.append(f"{path} is no longer part of the site. It was edited, so it remains.")
            continue
        path.unlink()
        with suppress(OSError):  # A directory that still has files stays.
            for parent in Path(name).parents[:-1]:
                (directory / parent).rmdir()
    return messages
