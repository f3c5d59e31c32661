"""Writing and reading ARPA files, the format in which n-gram toolkits exchange backoff models.

The file lists each seen n-gram with the log10 of its probability, and with the log10 of the backoff
weight that applies when that n-gram is the history of an unseen one.
"""

import gzip
import io
import re
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

import numpy as np

from lmcore.decoding import check_size, decode_text, detect_encoding
from lmcore.errors import InputError
from lmcore.files import PathLike, resolve_file_path, write_atomically
from lmcore.ngram.arpa_parser import ArpaParser, ArpaSmoother
from lmcore.ngram.smoothing import Smoother
from lmcore.ngram.trie import BOS_ID, UNSEEN, Trie
from lmcore.progress import track_progress
from lmcore.text import EOS, UNK
from lmcore.text.reading import pause_garbage_collection

MAX_BYTES = 2_000_000_000
_BATCH_SIZE = 100_000  # lines written at a time
_UNWRITABLE_TOKEN = re.compile(r"[\s\0\ud800-\udfff]|^$", re.ASCII)


def _format_log10(p: np.ndarray, separator: str) -> list[np.ndarray]:
    """Format the log10 of each value to 7 decimals, as two columns of strings to concatenate.

    Few values differ in their first 3 decimals, and each distinct half is formatted only once.
    """
    units = np.rint(np.log10(np.maximum(p, 1e-99)) * 1e7).astype(int)
    high, low = np.divmod(abs(units), 10_000)
    keys = 2 * high + (units < 0)
    heads = np.empty(keys.max() + 1, object)
    for key in np.flatnonzero(np.bincount(keys)).tolist():
        heads[key] = f"{'-' * (key % 2)}{key // 2 / 1000:.3f}"
    columns = [heads[keys], _format_tails(separator)[low]]
    columns[0][units == 0], columns[1][units == 0] = "0", separator
    return columns


@cache
def _format_tails(separator: str) -> np.ndarray:
    return np.array([f"{digits:04d}{separator}" for digits in range(10_000)], object)


def _validate_writable(trie: Trie, smoothing: Smoother, order: int) -> None:
    # The format cannot express probability that an unseen n-gram gets other than by backoff.
    unseen_terms = (
        smoothing.apply_formula(n + 1, np.arange(trie.levels[n].size), UNSEEN, lower=0)
        for n in range(1, order)
    )
    if smoothing.fault or (order > 1 and not smoothing.backs_off) or any(map(np.any, unseen_terms)):
        raise InputError(
            f"An ARPA file stores probabilities that back off, but smoothing is {smoothing}. "
            "Save model.with_smoothing(KneserNey()), or use Katz() or Interpolation()."
        )
    for token in filter(_UNWRITABLE_TOKEN.search, trie.vocabulary):
        raise InputError(
            f"An ARPA file cannot store the token {token!r}, because white space separates its "
            "tokens. Replace it before fitting: a space with '▁', for instance."
        )


def _compute_entries(trie: Trie, smoothing: Smoother, order: int, n: int, start: int) -> tuple:
    """Return the word ids, probabilities and backoff weights of one batch of n-grams."""
    rows = np.arange(start, min(start + _BATCH_SIZE, trie.levels[n].size))
    ids = trie.get_token_ids(n, rows)
    chain = [*trie.find_chain(ids[1:]), (trie.levels[n].history[rows], rows)]
    p = smoothing.compute_probability(chain) * (ids[-1] != BOS_ID)
    return ids, p, smoothing.apply_formula(n + 1, rows, UNSEEN, lower=1) if n < order else None


def write_arpa(trie: Trie, smoothing: Smoother, order: int, path: PathLike) -> None:
    """Write orders 1 to `order` to `path` atomically, with gzip if its suffix is ``.gz``."""
    _validate_writable(trie, smoothing, order)
    sizes = {n: trie.levels[n].size for n in range(1, order + 1)}
    words = np.array(trie.vocabulary.tokens, object)
    words_by_separator = {separator: words + separator for separator in " \t\n"}
    with (
        write_atomically(path) as temporary_path,
        (
            gzip.open(temporary_path, "wb", 1)
            if temporary_path.suffix == ".gz"
            else temporary_path.open("wb")
        ) as binary_file,
        io.TextIOWrapper(binary_file, "utf-8", newline="\n") as file,
        ThreadPoolExecutor(1) as pool,  # It computes each batch while the last is formatted.
    ):
        file.writelines(["\\data\\\n", *(f"ngram {n}={size}\n" for n, size in sizes.items())])
        for n, size in sizes.items():
            file.write(f"\n\\{n}-grams:\n")
            starts = range(0, size, _BATCH_SIZE)
            compute_batch = partial(_compute_entries, trie, smoothing, order, n)
            batches = pool.map(compute_batch, starts, buffersize=1)
            for ids, p, backoffs in track_progress(f"Saving {n}-grams", batches, total=len(starts)):
                separators = " " * (n - 1) + ("\t" if n < order else "\n")
                columns = _format_log10(p, "\t")
                columns += [words_by_separator[s][column] for s, column in zip(separators, ids)]
                if n < order:
                    columns += _format_log10(backoffs, "\n")
                file.write("".join(np.column_stack(columns).ravel().tolist()))
        file.write("\n\\end\\\n")


def _read_unigram_section(file: Any, name: str) -> bytes:
    """Check the decompressed size, and return the bytes up to the 2-grams: they have every word."""
    head, is_complete = bytearray(), False
    while chunk := file.read(1 << 20):
        check_size(file.tell(), f"Read so far, {name}", MAX_BYTES)
        if not is_complete:
            head += chunk
            is_complete = b"\\2-grams:" in head[-len(chunk) - 9 :]
    file.seek(0)
    if head.startswith(b"mmap lm "):
        raise InputError(f"{name} is in KenLM's binary format. Load the original ARPA file.")
    return bytes(head).partition(b"\\2-grams:")[0]


@pause_garbage_collection()
def read_arpa(path: PathLike, encoding: str | None = None) -> ArpaSmoother:
    """Decompress, decode and parse the file at `path`, and warn if it lacks <unk> or </s>."""
    path = resolve_file_path(path)
    check_size(path.stat().st_size, path.name, MAX_BYTES)
    try:
        with path.open("rb") as raw:
            file: Any = gzip.open(raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw  # noqa: SIM115
            head = _read_unigram_section(file, path.name)
            if encoding is None:
                encoding = detect_encoding(head, path.name)
            else:
                decode_text(head, path.name, encoding)  # Raises if the encoding does not fit.
            # An invalid byte becomes U+FFFD, which the parser rejects with its line number.
            with (
                io.TextIOWrapper(file, encoding, "replace") as text_file,
                ThreadPoolExecutor(1) as pool,
            ):
                smoother = ArpaParser(text_file, path.name, pool).parse_file()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path.name} is a truncated or corrupt gzip file: {error}.") from None
    for token, affected in [(UNK, "unknown words"), (EOS, "sentences")]:
        if smoother.probs[1][smoother.counts.vocabulary[token]] == 0:
            note = f"{path.name} has no {token}, so {affected} will get probability 0."
            smoother.notes += (note,)
            warnings.warn(note, stacklevel=4)
    return smoother
