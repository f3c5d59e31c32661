"""The file format of a tagger: a line naming the format, a line of JSON, then raw arrays."""

import json
import math
import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from lmcore.errors import InputError
from lmcore.files import PathLike, write_atomically

VERSIONS = (1, 2)  # In 2, each position of a list that a feature function returns has a feature.
_FIRST_LINE = re.compile(rb"lmcore-tagger (\d{1,9}) (\d{1,18}) ([0-9a-f]{8})\n")
_DTYPES = ("<f4", "<f8", "<i8")


def write_fields(path: PathLike, fields: dict[str, Any]) -> None:
    """Write `fields` to `path`. The field "version" is the format number, and defaults to 1."""
    fields = dict(fields)
    version = fields.pop("version", 1)
    arrays = {
        name: np.ascontiguousarray(value, value.dtype.newbyteorder("<"))
        for name, value in fields.items()
        if isinstance(value, np.ndarray)
    }
    header = {name: value for name, value in fields.items() if name not in arrays}
    header["arrays"] = [[name, array.dtype.str, array.shape] for name, array in arrays.items()]
    parts: list[Any] = [json.dumps(header).encode() + b"\n"]
    parts += [array.reshape(-1).view(np.uint8).data for array in arrays.values()]
    checksum = 0
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        file.write(b"lmcore-tagger %d %d %08x\n" % (version, sum(map(len, parts)), checksum))
        file.writelines(parts)


def read_fields(path: Path) -> dict[str, Any]:
    """Return the fields in `path`. The arrays are views of one buffer, not copies."""
    with path.open("rb") as file:
        match = _FIRST_LINE.fullmatch(file.readline(80))
        if not match:
            raise InputError(
                f"{path.name} is not a saved tagger, or was changed by a text editor: "
                "line 1 is not of the form 'lmcore-tagger VERSION LENGTH CHECKSUM'."
            )
        if (version := int(match[1])) not in VERSIONS:
            raise InputError(
                f"{path.name} is in format {version}, but this lmcore reads formats 1 to "
                f"{VERSIONS[-1]}. Upgrade lmcore."
            )
        size, expected_size = path.stat().st_size, match.end() + int(match[2])
        if size != expected_size:
            problem = "truncated" if size < expected_size else "damaged"
            raise InputError(
                f"{path.name} is {problem}: it ends at byte {size:,}, not {expected_size:,}."
            )
        line, body = file.readline(), np.fromfile(file, np.uint8)
    if zlib.crc32(body.data, zlib.crc32(line)) != int(match[3], 16):
        raise InputError(f"{path.name} is damaged: the data after line 1 fails its checksum.")
    fields, start = json.loads(line), 0
    for name, dtype, shape in fields["arrays"]:
        if dtype not in _DTYPES:
            raise ValueError(f"{name} has the unknown dtype {dtype!r}")
        end = start + math.prod(map(int, shape)) * np.dtype(dtype).itemsize
        fields[name] = np.require(body[start:end].view(dtype).reshape(shape), requirements="A")
        start = end
    return fields | {"version": version}


# Compiled code has no bounds checks, so every array that it reads from a file is validated here.


def validate_array(
    array: np.ndarray, shape: tuple[int, ...], dtype: type = np.float64
) -> np.ndarray:
    """Return `array` if it has this shape and dtype, and holds neither NaN nor +inf."""
    if array.shape != shape or array.dtype != dtype or not array.max(initial=0) < np.inf:
        raise ValueError(f"an array of shape {array.shape} must be {shape}, with no NaN or +inf")
    return array


def validate_indices(
    array: np.ndarray, shape: tuple[int, ...], limit: int, minimum: int = 0
) -> np.ndarray:
    """Return `array` if it has this shape, and holds integers from `minimum` to `limit` - 1."""
    if ((validate_array(array, shape, np.int64) < minimum) | (array >= limit)).any():
        raise ValueError(f"an index is not between {minimum} and {limit - 1}")
    return array


def index_names(names: Any, start: int = 0) -> dict[str, int]:
    """Return a dict from each of `names`, which must be distinct strings, to its index."""
    if type(names) is not list or set(map(type, names)) - {str} or len(set(names)) < len(names):
        raise ValueError("a list of names holds a duplicate or a non-string")
    return {name: k for k, name in enumerate(names, start)}
