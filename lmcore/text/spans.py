"""Compare many substrings of one UTF-8 buffer in NumPy, without a Python object for each."""

from collections import defaultdict
from itertools import count

import numpy as np

KEY_SIZE = 8  # bytes in a key
_MAX_VECTORIZED_LENGTH = 32  # Longer spans are rare, and are compared as bytes objects.
# _PADDING[n] sets all but the first n bytes of a key to 0xFF, which UTF-8 never uses.
_PADDING = np.array([2**64 - 256**n for n in range(KEY_SIZE + 1)], np.uint64)


def find_fields(data: bytes, separators: bytes = b" \t") -> tuple[np.ndarray, ...]:
    """Return the start and length of each field, and the offset of each line among the fields."""
    codes = np.frombuffer(b"\n" + data + b"\n", np.uint8)
    is_separator = is_newline = codes == ord("\n")
    for separator in separators:
        is_separator = is_separator | (codes == separator)
    starts, ends = np.flatnonzero(is_separator[:-1] != is_separator[1:]).reshape(-1, 2).T
    return starts.copy(), ends - starts, starts.searchsorted(np.flatnonzero(is_newline))


def read_keys(data: bytes, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return the first KEY_SIZE bytes of each span as one integer."""
    windows = np.ndarray(len(data) + 1, "<u8", data + bytes(KEY_SIZE), strides=1)
    return windows[starts] | _PADDING.take(lengths, mode="clip")


def slice_spans(data: bytes, starts: np.ndarray, lengths: np.ndarray) -> list[bytes]:
    """Return each span as a bytes object."""
    return [data[i:j] for i, j in zip(starts.tolist(), (starts + lengths).tolist())]


def expand_spans(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Concatenate ``range(start, start + length)`` for each span."""
    indices = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
    indices += np.arange(len(indices))
    return indices


def rank_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return ``np.unique(keys, return_inverse=True)``, several times faster if keys repeat."""
    distinct_keys, _ = np.unique(keys, return_counts=True)  # This option selects its fastest sort.
    return distinct_keys, distinct_keys.searchsorted(keys)


def intern_spans(
    data: bytes, starts: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Assign ids to distinct spans, in order. Return each span's id, and each id's first span."""
    _, groups = rank_keys(read_keys(data, starts, lengths))  # Spans in a group are equal so far.
    longer = np.flatnonzero(lengths > KEY_SIZE)
    for offset in range(KEY_SIZE, _MAX_VECTORIZED_LENGTH, KEY_SIZE):
        _, ranks = rank_keys(read_keys(data, starts[longer] + offset, lengths[longer] - offset))
        groups[longer] = groups.max(initial=0) + 1 + rank_keys(groups[longer] << 32 | ranks)[1]
        longer = longer[lengths[longer] > offset + KEY_SIZE]
    long_groups: dict[bytes, int] = defaultdict(count(groups.max(initial=0) + 1).__next__)
    groups[longer] = [long_groups[s] for s in slice_spans(data, starts[longer], lengths[longer])]

    first_indices = np.full(groups.max(initial=0) + 1, len(groups))
    np.minimum.at(first_indices, groups, np.arange(len(groups)))
    firsts = np.sort(first_indices[first_indices < len(groups)])
    return firsts.searchsorted(first_indices)[groups], firsts


def decode_spans(
    data: bytes, starts: np.ndarray, lengths: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """Return the distinct spans as strings, and each span's index among them."""
    ids, firsts = intern_spans(data, starts, lengths)
    return [span.decode() for span in slice_spans(data, starts[firsts], lengths[firsts])], ids
