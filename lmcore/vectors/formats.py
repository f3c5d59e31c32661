"""Read and write vector files: each line has a word, followed by its vector.

word2vec's and fastText's files begin with a line "words dimensions". GloVe's do not.
"""

import gzip
import math
import re
import zlib
from array import array
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from reprlib import repr as brief
from statistics import mode
from typing import Any, TextIO

import numpy as np

from lmcore.errors import InputError
from lmcore.files import PathLike, write_atomically
from lmcore.progress import track_progress
from lmcore.vectors.similarity import to_dense

MAX_COLUMNS, MAX_NUMBERS = 10_000, 700_000_000
MAX_FLOAT32 = float(np.finfo(np.float32).max) * (1 + 1e-8)  # to nine digits, it rounds up
Line = tuple[int, list[str]]  # the line number and the fields
# The first bytes of a UTF-8 character, at the end of a word: the word2vec program cuts long words
# by bytes. One byte from E0 up, after plain ASCII, is left out: that is Latin-1, as in café.
_TRUNCATED_CHARACTER = re.compile(
    "([\udcc2-\udcde]|(?<![\0-\x7f])[\udce0-\udcf4]|[\udce0-\udcf4][\udc80-\udcbf]{1,2})(?=[ \t])"
)


def write_vectors(path: PathLike, words: list[str], matrix: Any) -> None:
    """Write the word2vec text format. Nine significant digits round-trip float32 exactly."""
    for word in words:
        if not word or re.search("[ \t\r\n\0\ud800-\udfff]", word):
            raise InputError(f"Cannot save the word {brief(word)}. Use _ for spaces and line ends.")
    if matrix.shape[1] > MAX_COLUMNS:
        raise InputError(
            f"The vectors have {matrix.shape[1]:,} dimensions, but a file's limit is "
            f"{MAX_COLUMNS:,}. Use svd(vectors) first."
        )
    if (suffix := Path(path).suffix.lower()) in (".zip", ".bz2", ".xz", ".zst"):
        raise InputError(f"Vectors cannot be saved as {suffix}. End path in .txt or .txt.gz.")
    line = b"%s" + b" %.9g" * matrix.shape[1] + b"\n"
    opener: Any = partial(gzip.open, compresslevel=1) if suffix == ".gz" else open
    with write_atomically(path) as temporary_path, opener(temporary_path, "wb") as file:
        file.write(b"%d %d\n" % matrix.shape)
        for i in track_progress("Saving", range(0, len(words), 100)):
            rows = zip(words[i : i + 100], to_dense(matrix[i : i + 100]).tolist())
            file.writelines(line % (word.encode(), *row) for word, row in rows)


def read_vectors(path: Path, limit: int | None) -> tuple[list[str], np.ndarray]:
    """Return the words and their matrix. The file is streamed, since it may be gigabytes long."""
    try:
        with path.open("rb") as raw:
            magic_bytes = raw.read(2)
        opener: Any = gzip.open if magic_bytes == b"\x1f\x8b" else open
        encoding = "utf-16" if magic_bytes in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        with opener(path, "rt", encoding=encoding, errors="surrogateescape") as file:
            return _parse_lines(_split_lines(file), path.stat().st_size, limit)
    except (InputError, UnicodeError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read vectors from {path.name}. {error}") from None


def _split_lines(file: TextIO) -> Iterator[Line]:
    for line_number, line in enumerate(iter(partial(file.readline, 100 * MAX_COLUMNS), ""), 1):
        if not line.isascii():
            line = _TRUNCATED_CHARACTER.sub("\ufffd", line)
        if "\0" in line or (not line.isascii() and re.search("[\ud800-\udfff]", line)):
            raise InputError(
                f"Line {line_number} is not UTF-8 text. Unpack a .zip file first, use the text "
                "form of a .bin file, and save any other encoding as UTF-8."
            )
        # Only spaces and tabs separate: published vocabularies hold words with a no-break space.
        if fields := list(filter(None, line.rstrip("\n").replace("\t", " ").split(" "))):
            yield line_number, fields


def _parse_lines(
    lines: Iterator[Line], file_size: int, limit: int | None
) -> tuple[list[str], np.ndarray]:
    first_lines = list(islice(lines, 10))
    if not first_lines:
        raise InputError("It is empty.")
    header_line_count, declared_count, dim = _detect_layout(first_lines)
    line_number = first_lines[0][0]
    if not 1 <= dim <= MAX_COLUMNS:
        expected_format = (
            f"a word and 1 to {MAX_COLUMNS:,} numbers, separated by spaces (not commas)"
        )
        raise InputError(
            f"Line {line_number} gives {dim:,} dimensions. Expected {expected_format}."
        )
    expected_count = min(
        declared_count or file_size // len(" ".join(first_lines[-1][1])), limit or math.inf
    )
    limit_message = (
        f"over the limit of {MAX_NUMBERS:,} numbers. Read its start, with limit=100_000."
    )
    if expected_count * dim > MAX_NUMBERS:
        raise InputError(
            f"Line {line_number} implies {expected_count:,} words of {dim} numbers, {limit_message}"
        )
    words: dict[str, None] = {}
    values, row_count = array("f"), 0
    body = islice(chain(first_lines[header_line_count:], lines), limit)
    for line_number, fields in track_progress("Reading", body, total=expected_count):
        word, row = _parse_vector(line_number, fields, dim)
        row_count += 1
        if word not in words:
            words[word] = None
            values.fromlist(row)
        if len(values) > MAX_NUMBERS:  # file_size underestimates a compressed file
            raise InputError(f"Line {line_number} takes it {limit_message}")
    if declared_count is not None and row_count != min(declared_count, limit or declared_count):
        raise InputError(
            f"It may be truncated: its header declares {declared_count:,} words, "
            f"but it has {row_count:,}."
        )
    if not words:
        raise InputError("It contains no words.")
    return list(words), np.frombuffer(values, np.float32).reshape(-1, dim)


def _detect_layout(first_lines: list[Line]) -> tuple[int, int | None, int]:
    """Return the number of header lines, the declared word count if any, and the dimensions."""
    dim = mode(len(fields) for _, fields in reversed(first_lines)) - 1
    for i, (line_number, fields) in enumerate(first_lines):
        numeric_fields = list(filter(_is_number, fields))
        is_numbering = numeric_fields and _is_column_numbering(numeric_fields, dim)
        has_word_heading = fields[0].lower() in ("word", "words", "token", "term")
        if re.fullmatch(r"[0-9]{1,30} [0-9]{1,30}", " ".join(fields)) and fields != ["0", "1"]:
            return i + 1, int(fields[0]), int(fields[1])
        if (has_word_heading and not numeric_fields) or (
            is_numbering and (has_word_heading or len(fields) == dim)
        ):
            continue  # column headings
        if len(fields) == dim + 1 or len(numeric_fields) > 1:  # anything else is a title
            if (
                is_numbering
                and len(first_lines) > i + 1
                and all("." in x for x in first_lines[-1][1][1:])
            ):
                raise InputError(
                    f"Line {line_number} may be column headings or a vector. Delete it if it is "
                    "headings, and otherwise write its numbers as 1.0."
                )
            if all(_is_number(line[0]) for _, line in first_lines[i:]):
                raise InputError(
                    f"From line {line_number} it has numbers but no words. Start each line with "
                    'its word. If the words are numbers, put "words dimensions" on the first line.'
                )
            _reject_short_rows(first_lines[: i + 1], dim)
            return i, None, len(fields) - 1
    return len(first_lines), None, dim


def _reject_short_rows(lines: list[Line], dim: int) -> None:
    """Raise InputError if one of `lines` is a word followed by fewer than `dim` numbers."""
    for line_number, (word, *values) in lines:
        is_title_with_year = re.fullmatch(r"(19|20)\d\d", " ".join(values))
        is_header = _is_column_numbering([word, *values], dim)
        if (
            len(values) < dim
            and all(map(_is_number, values))
            and not (is_title_with_year or is_header)
        ):
            raise InputError(
                f"Line {line_number} has {len(values)} numbers after {brief(word)}, but the lines "
                f"below it have {dim}. Complete the vector, or delete the line if it is a title."
            )


def _is_column_numbering(fields: list[str], dim: int) -> bool:
    return fields in ([str(start + j) for j in range(dim)] for start in (0, 1))


def _parse_vector(line_number: int, fields: list[str], dim: int) -> tuple[str, list[float]]:
    """Return the word and its vector. A few of GloVe's words contain spaces, as in ". . ."."""
    word_field_count = 1
    while word_field_count < min(len(fields) - dim, 10) and not _is_number(
        fields[word_field_count]
    ):
        word_field_count += 1
    word, numeric_fields = " ".join(fields[:word_field_count]), fields[word_field_count:]
    try:
        row = list(map(float, numeric_fields))
    except ValueError:
        row = [math.nan]
    if not math.hypot(*row) < MAX_FLOAT32 and (
        invalid_fields := [x for x in numeric_fields if not _is_number(x)]
    ):
        raise InputError(
            f"Line {line_number} has {brief(invalid_fields[0])} where a number like -0.25 belongs."
        )
    if len(row) != dim:
        raise InputError(
            f"Line {line_number} has {len(row)} numbers after {brief(word)}, not {dim}."
        )
    return word, row


def _is_number(field: str) -> bool:
    try:
        return abs(float(field)) < MAX_FLOAT32
    except ValueError:
        return False
