"""Split texts into words, and number the distinct words.

A regular expression is too slow for a whole corpus. So NumPy first splits the text into chunks,
before each run of white space, which no word crosses. The expression reads each distinct chunk.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, count, pairwise

import numpy as np
import regex

from lmcore.progress import track_progress
from lmcore.text.interning import Interned, intern_tokens
from lmcore.text.spans import expand_spans, intern_spans

Splitter = Callable[[str], list[str]]  # Its words concatenate to its argument.

MIN_CHUNKED_LENGTH = 20_000  # characters; a shorter input is split directly
BATCH_LENGTH = 4_000_000  # characters whose chunks one thread holds in arrays
WHITE_SPACE = "".join(regex.findall(r"\s", "".join(map(chr, range(0x3001)))))
_UNICODE_SPACE_ENDINGS = [int.from_bytes(c.encode()[-2:]) for c in WHITE_SPACE if not c.isascii()]
_BOUNDARY = re.compile(r"(?<=\S)[ \n]")


def _find_boundaries(data: bytes) -> np.ndarray:
    """Return a mask of the spaces and newlines in UTF-8 `data` that cannot follow white space."""
    codes = np.frombuffer(data, np.uint8)
    is_boundary = (codes == ord(" ")) | (codes == ord("\n"))
    is_boundary[1:] &= codes[:-1] > ord(" ")
    if not data.isascii():
        indices = np.flatnonzero(is_boundary[2:] & (codes[1:-1] > 127)) + 2
        endings = codes[indices - 2].astype(int) << 8 | codes[indices - 1]
        is_boundary[indices[np.isin(endings, _UNICODE_SPACE_ENDINGS)]] = False
    return is_boundary


def _iterate_batches(texts: list[str], length: int) -> Iterator[dict[int, str]]:
    """Yield non-empty parts of `texts`, by text index, in batches of about `length` characters."""
    batch, remaining = {}, length
    for index, text in enumerate(texts):
        start = 0
        while start < len(text):
            boundary = _BOUNDARY.search(text, start + remaining)
            end = boundary.start() if boundary else len(text)
            batch[index] = text[start:end]
            remaining, start = remaining - (end - start), end
            if remaining <= 0:
                yield batch
                batch, remaining = {}, length
    if batch:
        yield batch


def _split_chunks(
    split: Splitter, data: bytes, offsets: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """Return the words of the chunks ``data[offsets[c] : offsets[c + 1]]``, and their offsets."""
    # Adjacent chunks are split in one call, except where a word could cross between them.
    is_cut = ~_find_boundaries(data)[offsets[1:-1]]
    cuts = [0, *offsets[1:-1][is_cut].tolist(), len(data)]
    runs = (data[start:end].decode("utf-8", "surrogatepass") for start, end in pairwise(cuts))
    words = list(chain.from_iterable(map(split, runs)))
    is_first_byte = np.frombuffer(data, np.uint8) >> 6 != 0b10  # of a character
    chunk_ends = np.add.reduceat(is_first_byte, offsets[:-1], dtype=int).cumsum()
    word_ends = np.fromiter(map(len, words), int, len(words)).cumsum()
    return words, np.append(0, word_ends.searchsorted(chunk_ends, "right"))


def _split_batch(split: Splitter, batch: dict[int, str]) -> Interned:
    """Split each part of `batch` into words. Unlike that of `intern_words`, `types` has repeats."""
    parts = [part.encode("utf-8", "surrogatepass") for part in batch.values()]
    data, part_offsets = b"".join(parts), np.cumsum([0, *map(len, parts)])
    is_start = _find_boundaries(data)
    is_start[part_offsets[:-1]] = True
    starts = np.flatnonzero(is_start)
    lengths = np.diff(starts, append=len(data))
    chunk_ids, firsts = intern_spans(data, starts, lengths)

    distinct_data = np.frombuffer(data, np.uint8)[expand_spans(starts[firsts], lengths[firsts])]
    distinct_offsets = np.append(0, lengths[firsts].cumsum())
    words, word_offsets = _split_chunks(split, distinct_data.tobytes(), distinct_offsets)
    word_counts = np.diff(word_offsets)[chunk_ids]
    part_lengths = np.add.reduceat(word_counts, starts.searchsorted(part_offsets[:-1]))
    ids = expand_spans(word_offsets[chunk_ids], word_counts)
    return Interned(words, ids, np.append(0, part_lengths.cumsum()))


def intern_words(texts: list[str], split: Splitter) -> Interned:
    """Return ``intern_tokens(map(split, texts))``, for a `split` that respects the chunks."""
    if (total_length := sum(map(len, texts))) < MIN_CHUNKED_LENGTH:
        return intern_tokens(map(split, texts))
    batches = list(_iterate_batches(texts, min(BATCH_LENGTH, total_length // 2 + 1)))
    ids_by_word: dict[str, int] = defaultdict(count().__next__)
    batch_ids, text_lengths = [], np.zeros(len(texts), int)
    bar = track_progress("Splitting into words", batches, unit=" batches")
    with ThreadPoolExecutor(2) as pool:
        results = pool.map(partial(_split_batch, split), batches, buffersize=2)
        for batch, (words, ids, offsets) in zip(bar, results):
            batch_ids.append(np.fromiter(map(ids_by_word.__getitem__, words), np.int32)[ids])
            text_lengths[list(batch)] += np.diff(offsets)
    offsets = np.append(0, text_lengths.cumsum())
    return Interned(list(ids_by_word), np.concatenate(batch_ids), offsets)
