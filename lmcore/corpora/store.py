"""Find a catalogue corpus's files: in LMCORE_DATA, on NLTK's path, in the cache, or by download."""

import hashlib
import os
import re
import shutil
import sys
import zipfile
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from lmcore.corpora.catalogue import CATALOGUE, Entry, File
from lmcore.corpora.download import DownloadError, create_parent_directories, download_file
from lmcore.corpora.model_catalogue import MODELS
from lmcore.errors import InputError
from lmcore.files import PathLike, write_atomically
from lmcore.table import Table


class CorpusUnavailable(InputError):
    """An error for a catalogue corpus that is not on this computer and cannot be downloaded.

    Examples
    --------
    >>> import lmcore as lm
    >>> issubclass(lm.corpora.CorpusUnavailable, lm.InputError)
    True
    """


def format_fetch_advice(name: str) -> str:
    """Return instructions for getting a missing corpus."""
    command = f"lmcore data fetch {name}" if name in MODELS else "lmcore data fetch"
    return (
        f"To get it, run `lmcore data fetch {name}` in a terminal with a network connection, "
        f"or set LMCORE_DATA to a folder that `{command} --to FOLDER` filled elsewhere."
    )


def suggest_name(name: str, other_names: Iterable[str] = ()) -> str:
    """Suggest the closest name in the catalogue or in `other_names`."""
    spellings = {known.lower(): known for known in [*other_names, *CATALOGUE]}
    if close_matches := get_close_matches(name[:100].lower(), spellings, n=1, cutoff=0.7):
        return f"Did you mean {spellings[close_matches[0]]!r}?"
    return f"The catalogue has {', '.join(CATALOGUE)}."


def get_entry(name: str) -> Entry:
    if name not in (entries := CATALOGUE | MODELS):
        raise InputError(f"There is no corpus named {name!r}. {suggest_name(name, MODELS)}")
    return entries[name]


def get_cache_directory() -> Path:
    return user_cache_path("lmcore", appauthor=False)


def list_nltk_directories() -> list[Path]:
    """Return NLTK's data path without importing NLTK, which takes longer than reading Brown."""
    if "nltk.data" in sys.modules:
        return [Path(str(directory)) for directory in sys.modules["nltk.data"].path]
    configured = [
        directory for directory in os.environ.get("NLTK_DATA", "").split(os.pathsep) if directory
    ]
    prefixes = ["~", sys.prefix, f"{sys.prefix}/share", f"{sys.prefix}/lib"]
    if os.name == "nt":
        prefixes += [os.environ.get("APPDATA", "C:"), "C:", "D:", "E:"]
    else:
        prefixes += ["/usr/share", "/usr/local/share", "/usr/lib", "/usr/local/lib"]
    return [
        Path(os.path.expanduser(p))
        for p in configured + [f"{prefix}/nltk_data" for prefix in prefixes]
    ]


def read_members(file: File, path: Path) -> Iterator[tuple[str, bytes]]:
    """Yield the name and bytes of each required member of an NLTK package, zipped or not."""
    if path.is_dir():
        for name in sorted(os.listdir(path)):
            if re.fullmatch(file.members, name) and not name.startswith("."):
                yield name, (path / name).read_bytes()
    else:
        with zipfile.ZipFile(path) as archive:
            for member in sorted(archive.namelist()):
                if re.fullmatch(file.members, name := member.partition("/")[2]):
                    yield name, archive.read(member)


def _is_intact(file: File, path: Path) -> bool:
    """Whether this is the pinned file, or the pinned package unpacked or packed anew."""
    try:
        stats = map(os.stat, path.iterdir() if path.is_dir() else [path])
        return _matches_digest(
            file, path, tuple((stat.st_size, stat.st_ctime_ns) for stat in stats)
        )
    except Exception:  # a garbled archive may name any decompressor, each with its own error
        return False


@cache
def _matches_digest(file: File, path: Path, file_stats: object) -> bool:
    """Compare with the pinned hash. `file_stats` is the cache key, and changes with the file."""
    algorithm, _, pinned = file.digest.partition(":")
    if path.is_file():
        with path.open("rb") as stream:
            if hashlib.file_digest(stream, algorithm).hexdigest() == pinned:
                return True
    digest = hashlib.sha256()
    for _, data in read_members(file, path) if file.members else ():
        digest.update(data)
    return digest.hexdigest() == file.contents


def _list_existing_copies(file: File, path: Path) -> list[Path]:
    """Return whichever of `path` and its unpacked directory exist."""
    variants = [path, path.with_suffix("")] if file.members else [path]
    return [variant for variant in variants if os.path.exists(variant)]


def _list_shared_copies(file: File) -> list[Path]:
    directory = os.environ.get("LMCORE_DATA")
    return (
        _list_existing_copies(file, Path(directory).expanduser() / file.path) if directory else []
    )


def _list_candidates(file: File) -> Iterator[Path]:
    yield from _list_shared_copies(file)
    for directory in list_nltk_directories() if file.members else ():
        yield from _list_existing_copies(file, directory / file.path.removeprefix("nltk_data/"))
    yield from _list_existing_copies(file, get_cache_directory() / file.path)


def find_file(file: File) -> Path | None:
    """Return the path of the first intact local copy, or None."""
    return next((path for path in _list_candidates(file) if _is_intact(file, path)), None)


def locate_file(name: str, file: File, *, may_download: bool = True) -> Path:
    """Return the path of an intact copy of `file`, which is downloaded if necessary."""
    if path := find_file(file):
        return path
    # Falling back on another corpus would hide a fault in the directory that a class shares.
    if damaged := _list_shared_copies(file):
        raise InputError(
            f"{damaged[0]} is cut off, changed or unreadable: it does not have its pinned hash. "
            f"Run `lmcore data fetch {name} --to FOLDER` on the LMCORE_DATA folder to replace it."
        )
    if not may_download:
        size = f"{get_entry(name).megabytes:.0f} MB"
        raise _build_unavailable_error(name, file, f"it is downloaded only on request ({size})")
    return _download_or_raise(name, file, get_cache_directory())


def _download_or_raise(name: str, file: File, directory: Path) -> Path:
    try:
        return download_file(file, directory)
    except DownloadError as cause:
        raise _build_unavailable_error(name, file, str(cause)) from None


def _build_unavailable_error(name: str, file: File, cause: str) -> CorpusUnavailable:
    resource_type = "model" if name in MODELS else "corpus"
    lines = [
        f"The {resource_type} {name!r} is not on this computer, and {cause}.",
        format_fetch_advice(name),
    ]
    lines += [f"{path} is damaged or is another edition." for path in _list_candidates(file)]
    if (shared := os.environ.get("LMCORE_DATA")) and not Path(shared).expanduser().is_dir():
        lines.append(f"LMCORE_DATA is {shared}, which is not a folder.")
    return CorpusUnavailable("\n".join(lines))


def available(name: str) -> bool:
    """Check whether ``load(name)`` will work without a download.

    Parameters
    ----------
    name : str
        A catalogue name.

    Returns
    -------
    bool
        Whether every file of the corpus is on this computer and intact.

    Raises
    ------
    InputError
        If `name` is not in the catalogue.

    Examples
    --------
    >>> import lmcore as lm
    >>> lm.corpora.available("python-docs")
    True
    """
    return all(map(find_file, get_entry(name).files))


def fetch(name: str, directory: PathLike | None = None) -> None:
    """Download a corpus, unless an intact copy exists already.

    Parameters
    ----------
    name : str
        A catalogue name.
    directory : str or path, optional
        A directory to fill for use as ``LMCORE_DATA``. By default the user's cache is filled.

    Raises
    ------
    InputError
        If `name` is not in the catalogue, or the download fails.

    Examples
    --------
    >>> import lmcore as lm
    >>> lm.corpora.fetch("python-docs")  # A built-in corpus needs no download.
    """
    for file in get_entry(name).files + get_entry(name).extras:
        if directory is None:
            locate_file(name, file)
            continue
        target = Path(directory).expanduser() / file.path
        if any(_is_intact(file, copy) for copy in _list_existing_copies(file, target)):
            continue
        if source := find_file(file):
            _copy_file(source, target)
        else:
            _download_or_raise(name, file, Path(directory).expanduser())


def _copy_file(source: Path, target: Path) -> None:
    create_parent_directories(target)
    with write_atomically(target) as temporary_path:
        if source.is_dir():
            shutil.make_archive(
                str(temporary_path.with_suffix("")), "zip", source.parent, source.name
            )
        else:
            shutil.copyfile(source, temporary_path)
    target.chmod(0o644)


def fetch_all(names: Iterable[str] = (), directory: PathLike | None = None) -> None:
    """Fetch these corpora and models, or all corpora. One failure does not stop the rest."""
    entries = {name: get_entry(name) for name in names or CATALOGUE}
    failed = []
    for name in entries:
        try:
            fetch(name, directory)
            print(f"{name}: {'ready' if entries[name].files else 'built in'}", flush=True)
        except InputError as error:
            failed.append(name)
            print(str(error).replace(f"\n{format_fetch_advice(name)}", ""), file=sys.stderr)
    if failed:
        command = " ".join(["lmcore data fetch", *(failed if MODELS.keys() & failed else [])])
        raise InputError(
            f"Could not get {', '.join(failed)}. Try again, or run `{command} --to FOLDER` "
            "on another computer, copy the folder here and set LMCORE_DATA to it."
        )
    if directory is not None:
        print(f"To use these, set LMCORE_DATA to {Path(directory).expanduser().absolute()}")


def build_inventory() -> Table:
    """Tabulate each corpus and model, and whether it is on this computer."""
    rows = []
    for name, catalogue_entry in (CATALOGUE | MODELS).items():
        missing_files = [file for file in catalogue_entry.files if not find_file(file)]
        status = (
            "damaged"
            if any(map(_list_shared_copies, missing_files))
            else "missing"
            if missing_files
            else "ready"
        )
        size = (
            f"{max(catalogue_entry.megabytes, 0.1):.1f} MB" if catalogue_entry.files else "built in"
        )
        rows.append([name, status, size, catalogue_entry.title, catalogue_entry.licence])
    return Table(["Name", "Status", "Download", "Title", "Licence"], rows)
