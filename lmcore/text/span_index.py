"""Look up many substrings of one UTF-8 buffer in a fixed set of words."""

from itertools import repeat

import numpy as np

from lmcore.text.spans import KEY_SIZE, rank_keys, read_keys, slice_spans

_SENTINEL = np.uint64(2**64 - 1)  # Only an empty span has this key.


def _find_keys(sorted_keys: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Return the index of each key, or -1. The last of `sorted_keys` must be a sentinel."""
    rows = sorted_keys[:-1].searchsorted(keys)
    return np.where(sorted_keys[rows] == keys, rows, -1)


class SpanIndex:
    """The ids of known byte strings. Those that fit in two keys are found by NumPy searches."""

    def __init__(self, ids: dict[bytes, int]) -> None:
        self.ids, data, values = ids, b"".join(ids), np.fromiter(ids.values(), np.int32)
        lengths = np.fromiter(map(len, ids), int, len(ids))
        starts = lengths.cumsum() - lengths
        # A head is a word's first key, a tail is its second, and a pair packs the rows of both.
        is_short, is_double = lengths <= KEY_SIZE, (lengths - 1) // KEY_SIZE == 1
        heads, head_rows = rank_keys(read_keys(data, starts, lengths))
        tails, tail_rows = rank_keys(_read_second_keys(data, starts[is_double], lengths[is_double]))
        pairs, pair_rows = rank_keys(head_rows[is_double] << 32 | tail_rows)
        self.heads, self.tails = np.append(heads, _SENTINEL), np.append(tails, _SENTINEL)
        self.pairs = np.append(pairs, -1)
        self.head_ids = np.full(len(self.heads), -1, np.int32)
        self.pair_ids = np.full(len(self.pairs), -1, np.int32)
        self.head_ids[head_rows[is_short]] = values[is_short]
        self.pair_ids[pair_rows] = values[is_double]

    def find_ids(self, data: bytes, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Return the id of each span, or -1 if it is unknown."""
        head_rows = _find_keys(self.heads, read_keys(data, starts, lengths))
        ids, longer = self.head_ids[head_rows], np.flatnonzero(lengths > KEY_SIZE)
        tail_rows = _find_keys(self.tails, _read_second_keys(data, starts[longer], lengths[longer]))
        ids[longer] = self.pair_ids[_find_keys(self.pairs, head_rows[longer] << 32 | tail_rows)]
        longer = longer[lengths[longer] > 2 * KEY_SIZE]
        spans = slice_spans(data, starts[longer], lengths[longer])
        ids[longer] = np.fromiter(map(self.ids.get, spans, repeat(-1)), np.int32, len(longer))
        return ids


def _read_second_keys(data: bytes, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    return read_keys(data, starts + KEY_SIZE, lengths - KEY_SIZE)
