"""The edition that a student's directory follows, with a local copy for use offline."""

import json
import threading
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from lmcore.commands.course import read_master_files
from lmcore.commands.edition import (
    compute_directory_id,
    hash_contents,
    is_text_record,
    parse_version,
    validate_names,
)
from lmcore.commands.edition.sources import fetch_edition, fetch_revision
from lmcore.errors import InputError
from lmcore.files import write_atomically, write_new

# One archive holds the record and the files, so that they are replaced together.
SUBSCRIPTION_NAME = ".lmcore-edition.zip"
_RECORD_NAME = ".subscription.json"


class Subscription(NamedTuple):
    """An edition as it was last fetched.

    Attributes
    ----------
    source : str
        An absolute path or a git URL.
    revision : str
        The commit id, or the hash of a directory's manifest.
    history : dict
        The hash of every version of each file that the directory has received. A data file with
        one of these hashes has not been edited by the student.
    files : dict
        The contents of each file, by relative path.
    """

    source: str
    revision: str
    history: dict[str, list[str]]
    files: dict[str, bytes]


def load_subscription(directory: Path) -> Subscription | None:
    """Return the subscription of `directory`, or None if it follows the installed lessons."""
    path = directory / SUBSCRIPTION_NAME
    if not path.exists():
        return None
    try:
        with ZipFile(path) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        subscription = Subscription(**json.loads(files.pop(_RECORD_NAME)), files=files)
        validate_names([*files, *subscription.history])
    except (BadZipFile, ValueError, TypeError, KeyError, EOFError) as error:
        raise InputError(f"{path} is damaged ({error}). Pass --from SOURCE again.") from None
    return subscription


def _save_subscription(directory: Path, subscription: Subscription) -> None:
    record = subscription._asdict()
    files = record.pop("files") | {_RECORD_NAME: json.dumps(record)}
    directory.mkdir(parents=True, exist_ok=True)
    with write_atomically(directory / SUBSCRIPTION_NAME) as temporary_path:
        temporary_path.touch(0o600)  # The URL may contain an access token.
        with ZipFile(temporary_path, "w") as archive:
            for name, data in files.items():
                archive.writestr(name, data)


def subscribe(directory: Path, source: str) -> Subscription:
    """Fetch the edition at `source`, and record that `directory` follows it."""
    manifest, files, revision = fetch_edition(source)
    if directory.is_dir() and compute_directory_id(directory) == manifest.publisher_id:
        raise InputError(
            f"The edition was published from {directory}, and an update would remove your speaker "
            "notes. To try it as a student, pass another DIRECTORY."
        )
    if parse_version(manifest.lmcore_version) != parse_version(version("lmcore")):
        print(
            f"The edition was published with lmcore {manifest.lmcore_version}, and "
            f"{version('lmcore')} is installed. If a lesson fails, tell your instructor."
        )
    previous = None
    with suppress(InputError):  # A damaged archive is replaced.
        previous = load_subscription(directory)
    if previous:
        history = previous.history
    else:
        history = {name: [hash_contents(data)] for name, data in read_master_files().items()}
    for name, data in files.items():
        if (digest := hash_contents(data)) not in history.setdefault(name, []):
            history[name].append(digest)
        # A student deletes the record to return to the usual texts, so it is delivered only once.
        if is_text_record(name) and not (previous and previous.files.get(name) == data):
            with suppress(FileExistsError):
                write_new(directory / name, data)
    subscription = Subscription(source, revision, history, files)
    _save_subscription(directory, subscription)
    return subscription


def poll_revision(source: str, timeout: float) -> str | None:
    """Return the revision at `source`, or None if it cannot be read within `timeout` seconds."""
    revisions = []

    def fetch() -> None:
        with suppress(InputError, OSError):
            revisions.append(fetch_revision(source, timeout))

    # Reading a disconnected network drive can block for minutes, and cannot be cancelled.
    thread = threading.Thread(target=fetch, daemon=True)
    thread.start()
    thread.join(timeout)
    return revisions[0] if revisions else None
