"""Read a user's file, and write files without risking the old copies."""

import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from reprlib import repr as brief
from tempfile import TemporaryDirectory

from lmcore.decoding import MAX_BYTES, check_size
from lmcore.documents import extract_text
from lmcore.errors import InputError, ShapeError

PathLike = str | os.PathLike[str]


def resolve_file_path(path: PathLike) -> Path:
    """Return the path of an existing file, or raise `InputError`."""
    if not isinstance(path, str | os.PathLike):
        raise ShapeError(f"Expected a path, like 'book.txt', but got {brief(path)}.")
    path = Path(os.path.expanduser(path))
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder. Name a file in it.")
    if not os.path.isfile(path):
        raise InputError(f"There is no file at {str(path)[:300]}.")
    return path


def read_bytes(path: PathLike, max_bytes: int = MAX_BYTES) -> bytes:
    """Return the contents of a file of at most ``max_bytes``, or raise `InputError`."""
    path = resolve_file_path(path)
    try:
        check_size(path.stat().st_size, path.name, max_bytes)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: PathLike, max_bytes: int = MAX_BYTES, *, encoding: str | None = None) -> str:
    """Read the whole text of a file.

    Parameters
    ----------
    path : str or path
        A text file, or a ``.docx``, ``.pdf``, ``.epub``, ``.html``, ``.srt`` or ``.vtt`` document.
        A name that ends in ``.gz`` is decompressed first.
    max_bytes : int
        The size limit, after decompression.
    encoding : str, optional
        The encoding of a text file. By default it is detected.

    Returns
    -------
    str
        The text, with "\\n" line ends.

    Raises
    ------
    InputError
        If the file is missing, empty, damaged or too large, or its encoding is ambiguous.

    Examples
    --------
    >>> read_text(__file__)[3:7]
    'Read'
    """
    return extract_text(read_bytes(path, max_bytes), Path(path).name, encoding, max_bytes).text


@contextmanager
def write_atomically(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, which replaces ``path`` only if the block succeeds."""
    path = Path(path).expanduser().resolve()
    if not path.parent.is_dir():
        raise InputError(f"Cannot save {path.name}: there is no folder {path.parent}.")
    if path.is_dir():
        raise InputError(f"Cannot save {path}: it is a folder. Name a file in it.")
    temporary_path = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield temporary_path
        if path.exists():
            shutil.copymode(path, temporary_path)  # Preserve the permissions.
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def write_new(path: Path, data: bytes) -> None:
    """Create a file, or leave nothing on failure. An existing file is never replaced."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("xb")
    try:
        with file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        path.unlink()  # Delete the partial file, or the next call would treat path as complete.
        raise


def write_all(contents: Mapping[Path, bytes]) -> None:
    """Write files that belong together. If one cannot be written, all stay as they were."""
    targets = [path.resolve() for path in contents]
    with ExitStack() as directories, ExitStack() as undo:
        temporary_directories = {
            parent: Path(directories.enter_context(TemporaryDirectory(prefix=".", dir=parent)))
            for parent in {path.parent for path in targets}
        }
        temporary_paths = [temporary_directories[path.parent] / path.name for path in targets]
        for temporary_path, data in zip(temporary_paths, contents.values()):
            temporary_path.write_bytes(data)
        for temporary_path, path in zip(temporary_paths, targets):
            if path.exists():
                shutil.copymode(path, temporary_path)
                backup_path = path.replace(temporary_path.with_name(f"{path.name}.old"))
                undo.callback(os.replace, backup_path, path)
            undo.callback(path.unlink, missing_ok=True)
            temporary_path.replace(path)
        undo.pop_all()
