"""Files for a report: a picture's drawings as SVG, and its numbers as CSV."""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from lmcore.errors import InputError
from lmcore.files import write_new
from lmcore.table import Table, get_figures


def write_unique_file(name: str, data: bytes) -> Path:
    """Save beside the notebook, under a numbered name if another file has this one."""
    path, suffixes = Path(name), count(2)
    # The extension gives the format, so book.txt.gz becomes "book (2).txt.gz".
    extension = "".join(path.suffixes[-2:]) if path.suffix.lower() == ".gz" else path.suffix
    stem = path.name.removesuffix(extension)
    try:
        os.listdir(path.parent)  # Raises if the parent is not a directory, to end the loop.
        while True:
            if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
                return path
            with suppress(FileExistsError):
                write_new(path, data)
                return path
            path = path.with_name(f"{stem} ({next(suffixes)}){extension}")
    except OSError as error:
        raise InputError(f"Cannot save {name} in {Path.cwd()}: {error.strerror}.") from None


def numbers(picture: Any) -> list[Table]:
    """Return the data of a picture or an explorer.

    Parameters
    ----------
    picture : object
        An explorer, a chart or a table.

    Returns
    -------
    list of Table
        A table for each of its parts.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.numbers(kit.chips(["the"]))[0].rows
    [['the']]
    """
    tables = [part if isinstance(part, Table) else part.table() for part in get_figures(picture)]
    return [table for table in tables if table is not None]


def save(picture: Any, name: str = "picture") -> list[Path]:
    """Write each drawing as SVG and each table as CSV. No file is ever overwritten.

    Parameters
    ----------
    picture : object
        An explorer, a chart or a table.
    name : str, default "picture"
        The file name, without an extension. A number is added if it is taken.

    Returns
    -------
    list of pathlib.Path
        The files.

    Raises
    ------
    InputError
        If a file cannot be written.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> [path.name for path in kit.save(kit.chips(["the"]), "tokens")]
    ['tokens.csv']
    """
    drawings = [part.to_svg() for part in get_figures(picture) if hasattr(part, "to_svg")]
    files = [write_unique_file(f"{name}.svg", drawing.encode()) for drawing in drawings]
    return files + [write_unique_file(f"{name}.csv", table.to_csv()) for table in numbers(picture)]
