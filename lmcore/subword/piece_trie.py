"""Find every piece that matches in every word, with one NumPy search for each length of piece."""

import numpy as np

from lmcore.subword.packing import pack_code_points
from lmcore.text.spans import rank_keys

_CODE_BITS = 21  # in a code point


class PieceTrie:
    """The prefixes of the pieces, by length. A prefix's key is its parent's row and a symbol."""

    def __init__(self, pieces: list[str]) -> None:
        codes, offsets = pack_code_points(pieces)
        self.levels: list[tuple[np.ndarray, np.ndarray]] = []  # sorted keys; their piece ids, or -1
        lengths = np.diff(offsets)
        ids = np.flatnonzero(lengths)
        rows = np.zeros_like(ids)
        while len(ids):
            keys, rows = rank_keys(rows << _CODE_BITS | codes[offsets[ids] + len(self.levels)])
            is_complete = lengths[ids] == len(self.levels) + 1
            piece_ids = np.full(len(keys), -1, np.int32)
            piece_ids[rows[is_complete]] = ids[is_complete]
            self.levels.append((keys, piece_ids))
            ids, rows = ids[~is_complete], rows[~is_complete]

    def find_arcs(self, words: list[str], unknown_id: int = 0) -> np.ndarray:
        """Return a row (i, j, piece id) for each match, ordered by word, then i, then j.

        An unknown symbol gets an arc too, so that a path always exists.
        """
        codes, offsets = pack_code_points(words)
        nodes = np.arange(len(codes)) - np.repeat(offsets[:-1], np.diff(offsets))
        word_ends = np.repeat(offsets[1:], np.diff(offsets))
        starts, rows = np.arange(len(codes)), np.zeros(len(codes), int)
        symbol_ids = np.full(len(codes), unknown_id, np.int32)
        matches = [(1, starts, symbol_ids)]
        for length, (keys, piece_ids) in enumerate(self.levels, 1):
            queries = rows << _CODE_BITS | codes[starts + (length - 1)]
            rows = keys[:-1].searchsorted(queries)
            is_prefix = keys[rows] == queries
            starts, rows = starts[is_prefix], rows[is_prefix]
            ids = piece_ids[rows]
            if length == 1:
                symbol_ids[starts[ids >= 0]] = ids[ids >= 0]
            else:
                matches.append((length, starts[ids >= 0], ids[ids >= 0]))
            can_extend = starts + length < word_ends[starts]
            starts, rows = starts[can_extend], rows[can_extend]
            if not len(starts):
                break

        arc_counts = np.bincount(np.concatenate([starts for _, starts, _ in matches]))
        arcs, next_rows = (
            np.empty((arc_counts.sum(), 3), np.int32),
            arc_counts.cumsum() - arc_counts,
        )
        arcs[:, 0] = np.repeat(nodes, arc_counts)
        for length, starts, ids in matches:
            rows = next_rows[starts]
            arcs[rows, 1], arcs[rows, 2] = nodes[starts] + length, ids
            next_rows[starts] += 1
        return arcs
