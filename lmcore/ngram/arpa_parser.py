"""The parser of an ARPA file's text, which converts thousands of lines per NumPy call."""

import re
from collections.abc import Iterator
from concurrent.futures import Executor
from typing import NamedTuple, TextIO

import numpy as np

from lmcore.errors import InputError
from lmcore.ngram.smoothing import Number, Smoother
from lmcore.ngram.trie import MAX_ORDER, Level, Rows, Trie, pack_keys
from lmcore.progress import track_progress
from lmcore.text import BOS, EOS, UNK, Vocabulary
from lmcore.text.span_index import SpanIndex
from lmcore.text.spans import expand_spans, find_fields, slice_spans

_CHUNK_SIZE = 1 << 20  # characters split at a time
_PROGRESS_STEP = 100_000  # lines
# This maps separators to spaces, and every other byte that NumPy might skip as white space to "?".
_NUMBER_TABLE = bytes(
    32 if code in b" \t\n" else code if 32 < code < 127 else 63 for code in range(256)
)
_SIZE_LINE = re.compile(r"ngram (\d{1,3}) ?= ?(\d{1,18})")


def apply_backoff(stored: Number, backoff: Number, lower: Number) -> Number:
    """Return the stored probability if there is one, and otherwise `backoff` times `lower`."""
    return np.where(stored > 0, stored, backoff * lower)


class ArpaSmoother(Smoother):
    """The probabilities and backoff weights of an ARPA file, indexed by order and row."""

    own_formula = "{stored}"

    def __init__(self) -> None:
        super().__init__(apply_backoff)
        self.probs, self.backoffs = [np.zeros(2)], [np.zeros(2)]

    def fit(self) -> None:
        raise InputError("A model from an ARPA file cannot be refitted. Create a new NgramModel.")

    def get_arguments(self, n: int, h: Rows, hw: Rows) -> dict[str, Number]:
        return dict(stored=self.probs[n][hw], backoff=self.backoffs[n - 1][h])

    def __repr__(self) -> str:
        return "an ARPA file"


class _Lines(NamedTuple):
    """Non-blank lines of `data`. Line i has ``widths[i]`` fields, from field ``starts[i]`` on."""

    data: bytes
    field_starts: np.ndarray
    field_lengths: np.ndarray
    starts: np.ndarray
    widths: np.ndarray
    line_numbers: np.ndarray

    def select_lines(self, index: slice) -> _Lines:
        return _Lines(*self[:3], self.starts[index], self.widths[index], self.line_numbers[index])

    def get_spans(self, fields: np.ndarray) -> tuple[bytes, np.ndarray, np.ndarray]:
        return self.data, self.field_starts[fields], self.field_lengths[fields]


def _read_chunks(file: TextIO) -> Iterator[bytes]:
    """Yield whole lines in UTF-8. A last line of one backslash marks the end of file."""
    while text := file.read(_CHUNK_SIZE) + file.readline():
        yield text.removesuffix("\n").encode()
    yield b"\\"


def _split_lines(file: TextIO, pool: Executor) -> Iterator[_Lines]:
    """Split `file` into fields by chunks. `pool` splits each chunk while the last is parsed."""
    line_count = 0
    chunks = pool.map(lambda data: (data, *find_fields(data)), _read_chunks(file), buffersize=1)
    for data, field_starts, field_lengths, offsets in chunks:
        widths = np.diff(offsets)
        non_blank = np.flatnonzero(widths)
        line_columns = offsets[non_blank], widths[non_blank], line_count + 1 + non_blank
        yield _Lines(data + b"\n", field_starts, field_lengths, *line_columns)
        line_count += len(widths)


def _parse_floats(data: bytes, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Convert each span to a float. If one is not a number, the first such is NaN."""
    if not len(starts):
        return np.zeros(0)
    codes = np.frombuffer(data, np.uint8).take(expand_spans(starts, lengths + 1))
    try:
        return np.loadtxt([codes.tobytes().translate(_NUMBER_TABLE)], comments=None, ndmin=1)
    except ValueError:
        values, middle = np.full(len(starts), np.nan), len(starts) // 2
        values[:middle] = _parse_floats(data, starts[:middle], lengths[:middle])
        if middle and not np.isnan(values[:middle]).any():
            values[middle:] = _parse_floats(data, starts[middle:], lengths[middle:])
        return values


class ArpaParser:
    """A parser of one ARPA file. ``line`` and ``line_number`` describe the last heading read."""

    def __init__(self, file: TextIO, name: str, pool: Executor) -> None:
        self.name, self.chunks = name, _split_lines(file, pool)
        self.pending = next(self.chunks)
        self.smoother, self.word_ids = ArpaSmoother(), dict[bytes, int]()

    def parse_file(self) -> ArpaSmoother:
        """Parse the header and every section, or raise an InputError with the line number."""
        try:
            while self._read_line() != "\\data\\":
                pass
        except StopIteration:
            raise InputError(f"{self.name} is not an ARPA file: it has no \\data\\ line.") from None
        sizes: list[int] = []
        while (match := _SIZE_LINE.fullmatch(self._read_line())) and int(match[1]) == len(
            sizes
        ) + 1:
            sizes.append(int(match[2]))
        if not 1 <= len(sizes) <= MAX_ORDER:
            raise self._make_error(f"expected 1 to {MAX_ORDER} lines like 'ngram 1=42', in order")
        for n, size in enumerate(sizes, 1):
            self._expect_heading(f"\\{n}-grams:")
            self._parse_section(n, size)
        self._expect_heading("\\end\\")
        return self.smoother

    def _make_error(self, problem: str, line_number: int = 0) -> InputError:
        return InputError(f"{self.name}, line {line_number or self.line_number:,}: {problem}.")

    def _read_lines(self, max_count: int) -> _Lines:
        while max_count and not len(self.pending.starts):
            self.pending = next(self.chunks)
        lines = self.pending.select_lines(slice(max_count))
        self.pending = self.pending.select_lines(slice(max_count, None))
        return lines

    def _read_line(self) -> str:
        lines = self._read_lines(1)
        [start], [width], [self.line_number] = lines[3:]
        fields = slice_spans(*lines.get_spans(np.arange(start, start + width)))
        self.line = b" ".join(fields).decode().lower()
        return self.line

    def _expect_heading(self, heading: str) -> None:
        if self.line != heading:
            raise self._make_error(f"expected {heading} here, so the file is truncated or corrupt")

    def _parse_section(self, n: int, size: int) -> None:
        batches, parsed_count = [self._parse_entries(self._read_lines(0), n, 0, size)], 0
        for start in track_progress(f"Loading {n}-grams", range(0, size, _PROGRESS_STEP)):
            while parsed_count < min(start + _PROGRESS_STEP, size):
                lines = self._read_lines(size - parsed_count)
                batches.append(self._parse_entries(lines, n, parsed_count, size))
                parsed_count += len(lines.starts)
        if not self._read_line().startswith("\\"):
            raise self._make_error(f"the header declares {size:,} {n}-grams, but there are more")
        self._add_level(n, *map(np.hstack, zip(*batches)))

    def _parse_entries(
        self, lines: _Lines, n: int, parsed_count: int, size: int
    ) -> tuple[np.ndarray, ...]:
        """Return the word ids, the probabilities and backoff weights, and the line numbers."""
        starts, widths, line_numbers = lines[3:]

        def require_all(is_valid: np.ndarray, problem: str) -> None:
            for i in np.flatnonzero(~is_valid):
                if lines.data.startswith(b"\\", lines.field_starts[starts[i]]):
                    problem = f"the header declares {size:,} {n}-grams, but there are only "
                    problem += f"{parsed_count + i:,}"
                raise self._make_error(problem, line_numbers[i])

        logs = np.zeros((2, len(starts)))
        logs[0] = _parse_floats(*lines.get_spans(starts))
        require_all(logs[0] <= 0, "expected a log10 probability here, which is no greater than 0")
        require_all(widths > n, f"expected {n} word(s) here, so the file is truncated or corrupt")
        has_backoff = widths > n + 1
        logs[1, has_backoff] = _parse_floats(*lines.get_spans(starts[has_backoff] + n + 1))
        require_all(
            (logs[1] <= 30) & (widths <= n + 2),
            f"only a log10 backoff weight, up to 30, may follow {n} word(s)",
        )
        words = lines.get_spans((starts + np.arange(1, n + 1)[:, None]).ravel())
        ids = (self._add_words if n == 1 else self.word_index.find_ids)(*words).reshape(n, -1)
        require_all((ids >= 0).all(axis=0), "a word here is not among the 1-grams, or is corrupt")
        # A probability of 0 marks an unseen n-gram, so a listed one is at least 1e-300.
        values = np.power(10, logs.clip(min=-300), out=np.ones_like(logs), where=logs != 0)
        return ids, values, line_numbers

    def _add_words(self, data: bytes, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        ids, words = self.word_ids, slice_spans(data, starts, lengths)
        return np.array(
            [-1 if b"\0" in w else ids.setdefault(w, len(ids)) for w in words], np.int32
        )

    def _add_level(
        self, n: int, ids: np.ndarray, values: np.ndarray, line_numbers: np.ndarray
    ) -> None:
        smoother = self.smoother
        if n == 1:
            words = [word.decode() for word in self.word_ids]
            if UNK not in words:
                words = [UNK if word == "<UNK>" else word for word in words]
            self.word_index = SpanIndex(self.word_ids)
            smoother.counts = Trie(Vocabulary(words, reserved=[BOS, EOS]))
            self.vocabulary_ids = np.array(smoother.counts.vocabulary.encode(words), np.int32)
        trie, ids = smoother.counts, self.vocabulary_ids[ids]
        keys = pack_keys(trie.find_row(ids[:-1]), ids[-1])
        for line_number in line_numbers[keys < 0]:
            problem = f"this n-gram's history is not among the {n - 1}-grams"
            raise self._make_error(problem, line_number)
        sort_order = keys.argsort(kind="stable")
        keys = keys[sort_order]
        for line_number in line_numbers[sort_order[1:][np.diff(keys) == 0]]:
            raise self._make_error("this n-gram is listed twice", line_number)
        if n > 1:
            trie.levels.append(Level(keys))
        rows = keys if n == 1 else slice(-1)
        probs, backoffs = np.zeros(trie.levels[n].size + 1), np.ones(trie.levels[n].size + 1)
        probs[rows], backoffs[rows] = (row[sort_order] for row in values)
        smoother.order = n
        smoother.probs.append(probs)
        smoother.backoffs.append(backoffs)
