"""An instructor's edition of the course: its manifest, and the files that it may contain.

An edition is a directory of students' notebooks and data files, which ``lmcore-edition.json``
lists. `lmcore publish` writes it, and `lmcore lab` and `lmcore update` read it as data.
"""

import json
import ntpath
import platform
import sys
from collections.abc import Iterable, Mapping
from hashlib import sha256
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from lmcore.commands.course import BACKUP_DIRECTORY
from lmcore.errors import InputError

MANIFEST_NAME = "lmcore-edition.json"
TEXT_RECORD_NAME = ".lmcore-text.json"
MAX_EDITION_BYTES = 500 * 10**6
_MODULE_SUFFIXES = (".py", ".pyc", ".pyd", ".pyw", ".so")


class Manifest(NamedTuple):
    """The contents of ``lmcore-edition.json``.

    Attributes
    ----------
    lmcore_version : str
        The version that published the edition.
    publisher_id : str
        The result of `compute_directory_id` for the instructor's directory.
    hashes : dict
        The result of `hash_contents` for each file, by relative path.
    """

    lmcore_version: str
    publisher_id: str
    hashes: dict[str, str]

    def serialize(self) -> bytes:
        """Serialize the manifest as JSON."""
        return json.dumps(self._asdict(), indent=1, sort_keys=True).encode() + b"\n"


def hash_contents(data: bytes) -> str:
    """Return the SHA-256 of `data`, ignoring git's conversion of line endings on Windows."""
    return sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def compute_directory_id(directory: Path) -> str:
    """Return a hash that identifies `directory` on this computer, without revealing its path."""
    identity = f"{platform.node()} {directory.resolve()!a} {directory.stat().st_ino}"
    return sha256(identity.encode()).hexdigest()[:16]


def is_text_record(name: str) -> bool:
    """Return whether the file `name` records the text that the lessons beside it run on."""
    return PurePosixPath(name).name == TEXT_RECORD_NAME


def is_portable_path(name: str) -> bool:
    """Return whether `name` is a visible path inside a course directory on every platform."""
    parts = name.split("/")[: -1 if is_text_record(name) else None]
    return not any(
        part[:1] in ("", ".", "~")
        or part.casefold() == BACKUP_DIRECTORY
        or any(character in "\\:" or "\ud800" <= character <= "\udfff" for character in part)
        or ntpath.isreserved(part)
        for part in parts
    )


def shadows_installed_module(name: str) -> bool:
    """Return whether a kernel could import the file `name` in place of an installed module."""
    path = PurePosixPath(name)
    if path.suffix.lower() not in _MODULE_SUFFIXES:
        return False
    stem = path.name.partition(".")[0]
    module = path.parent.name if stem == "__init__" else stem
    if module.lower() in {*sys.stdlib_module_names, "lmcore", "sitecustomize", "usercustomize"}:
        return True
    if not module.isidentifier() or module == "__main__":
        return False
    origin = getattr(find_spec(module), "origin", None)  # A top-level lookup imports nothing.
    return origin is not None and Path(origin).is_relative_to(sys.prefix)


def validate_names(names: Iterable[str]) -> None:
    """Raise `InputError` unless all of `names` can be created inside one course directory."""
    names_by_key: dict[str, str] = {}
    for name in names:
        if not is_portable_path(name):
            raise InputError(f"{name!r} is not a valid path inside a course directory")
        if names_by_key.setdefault(name.casefold(), name) != name:
            raise InputError(f"{name} and {names_by_key[name.casefold()]} differ only in case")
    for key, name in names_by_key.items():
        if any(str(parent) in names_by_key for parent in PurePosixPath(key).parents):
            raise InputError(f"a parent directory of {name} is also listed as a file")


def validate_total_size(sizes: Mapping[str, int]) -> None:
    """Raise `InputError` if `sizes`, the bytes in each file, add up to more than the limit."""
    if (total := sum(sizes.values())) > MAX_EDITION_BYTES:
        raise InputError(
            f"its files total {total / 1e6:,.0f} MB, and the limit is "
            f"{MAX_EDITION_BYTES / 1e6:,.0f} MB. The largest is {max(sizes, key=sizes.__getitem__)}"
        )


def parse_manifest(data: bytes) -> Manifest:
    """Parse and validate ``lmcore-edition.json``, or raise `InputError`."""
    try:
        fields = json.loads(data)
        manifest = Manifest(fields["lmcore_version"], fields["publisher_id"], {**fields["hashes"]})
        is_newer = parse_version(manifest.lmcore_version) > parse_version(version("lmcore"))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise InputError(f"{MANIFEST_NAME} is damaged ({error})") from None
    if is_newer:
        raise InputError(
            f"it was published with lmcore {manifest.lmcore_version}, and {version('lmcore')} is "
            "installed. Upgrade lmcore"
        )
    validate_names(manifest.hashes)
    return manifest


def parse_version(text: str) -> list[int]:
    """Return the major and minor numbers of the version `text`."""
    return [int(number) for number in text.split(".")[:2]]
