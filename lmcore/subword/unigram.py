"""The unigram tokenizer (Kudo 2018).

Each piece has a probability, and a segmentation has the product of its pieces' probabilities.
Training starts with too many pieces. It fits their probabilities by EM, drops those with the lowest
removal cost, and repeats. A word is segmented by the Viterbi algorithm (see `lattice`).
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import inf, isfinite
from numbers import Real
from reprlib import repr as brief
from typing import Any, NamedTuple, Self

import numpy as np

from lmcore.errors import ShapeError
from lmcore.progress import track_progress
from lmcore.subword.alphabet import UNKNOWN, Alphabet
from lmcore.subword.lattice import (
    Lattice,
    expected_counts,
    find_best_pieces,
    removal_costs,
    viterbi,
)
from lmcore.subword.packing import PackedWords, pack_code_points
from lmcore.subword.piece_trie import PieceTrie
from lmcore.subword.tokenizer import Source, Tokenizer, count_words
from lmcore.text.spans import rank_keys

MAX_PIECE_LENGTH = 16  # characters in a piece
SEED_FACTOR = 4  # the initial number of pieces, as a multiple of vocab_size
KEEP_FRACTION = 0.75  # the share of pieces that survives a round
EM_STEPS = 2  # in each round
FLOOR = 0.01  # the minimum expected count, so that no piece becomes impossible
TRAINING_COST = 6  # the work for each arc, relative to BPE's for each symbol
UNKNOWN_PENALTY = 10  # an unknown character scores this much below the rarest piece


def find_frequent_substrings(
    words: dict[str, int], max_length: int, max_count: int
) -> dict[str, int]:
    """Count up to `max_count` repeated substrings, ranked by the characters that they cover.

    A substring that always has the same next character is omitted in favour of the longer one.
    """
    text, (codes, offsets) = "".join(words), pack_code_points(list(words))
    word_counts = np.repeat(list(words.values()), np.diff(offsets))
    ends = np.repeat(offsets[1:], np.diff(offsets))
    starts, group = np.arange(len(text)), np.zeros(len(text), int)  # a group has one substring
    levels: list[np.ndarray] = []  # by length: a start, the length and the count of each group
    for length in range(1, max_length + 1):
        keys, group = rank_keys(group << 21 | codes[starts + length - 1])
        counts = np.bincount(group, word_counts[starts]).astype(int)
        representative = np.empty_like(keys)
        representative[group] = starts
        if length > 2:
            parents, parent_counts = keys >> 21, levels[-1][2]
            parent_counts[parents[parent_counts[parents] == counts]] = 0
        levels.append(np.stack([representative, np.full(len(keys), length), counts]))
        can_extend = (counts[group] > 1) & (starts + length < ends[starts])
        starts, group = starts[can_extend], group[can_extend]
    candidates = np.concatenate([level[:, level[2] > 1] for level in levels], axis=1)
    candidates = candidates[
        :, np.argsort(-candidates[1] * candidates[2], kind="stable")[:max_count]
    ]
    return {text[start : start + length]: count for start, length, count in candidates.T.tolist()}


def normalise(counts: np.ndarray, is_active: np.ndarray) -> np.ndarray:
    """M-step: return log probabilities in proportion to the counts of the active pieces."""
    counts = np.maximum(counts, FLOOR)
    return np.where(is_active, np.log(counts / counts[is_active].sum()), -inf)


def _pack_lattices(arcs: np.ndarray, cost: float = 1) -> PackedWords:
    """Divide `arcs` into words. The first arc of each, and no other, ends at node 1."""
    return PackedWords(arcs, np.append(np.flatnonzero(arcs[:, 1] == 1), len(arcs)), cost)


class Candidate(NamedTuple):
    token: str
    log_p: float
    cost: float  # infinite for the alphabet, which is never dropped
    kept: bool


@dataclass(frozen=True)
class Round:
    """One round of learning. ``losses`` has the corpus's loss, in nats, before each EM step."""

    size: int
    losses: list[float]
    _spelling: Alphabet = field(repr=False)
    _columns: list[np.ndarray] = field(repr=False, compare=False)  # those of a Candidate

    @property
    def candidates(self) -> list[Candidate]:
        """The pieces after EM, with what it would cost to drop each, and whether it was kept."""
        rows = zip(*(column.tolist() for column in self._columns))
        return [Candidate(self._spelling.format_token(piece), *numbers) for piece, *numbers in rows]

    def tokenizer(self) -> Unigram:
        """Return the model of this round, before pruning."""
        return Unigram(None)._set_scores(self._spelling, *self._columns[:2])


class Arc(NamedTuple):
    """A piece over symbols ``start:end``. ``score`` is that of the best path ending in it."""

    start: int
    end: int
    token: str
    log_p: float
    score: float
    best: bool  # the best of the arcs that end here
    chosen: bool  # on the best path through the whole word


class Unigram(Tokenizer):
    """A tokenizer that gives each piece a probability, and encodes by the Viterbi algorithm.

    Parameters
    ----------
    vocab_size : int or None, default 2000
        The number of tokens, including the alphabet. None continues until nothing is left to learn.
    alphabet : {"bytes", "characters"}, default "bytes"
        Bytes encode any string without loss. With characters, a run of characters that were not in
        the training text becomes one ``<unk>``. A space is a symbol in both.

    Raises
    ------
    InputError
        If `alphabet` is unknown, or `vocab_size` is smaller than the alphabet.

    References
    ----------
    Kudo (2018), "Subword Regularization: Improving Neural Network Translation Models with Multiple
    Subword Candidates".

    Examples
    --------
    >>> import lmcore as lm
    >>> lm.Unigram(6, "characters").fit({"hug": 10, "hugs": 5}).tokenize("hugs")
    ['hug', 's']
    """

    steps: list[Round] = []
    _log_p: list[float]

    @classmethod
    def from_scores(cls, scores: Mapping[str, float]) -> Self:
        """Create a tokenizer over characters with the given pieces.

        Parameters
        ----------
        scores : mapping of str to float
            The natural-log probability of each piece.

        Returns
        -------
        Unigram
            The tokenizer.

        Raises
        ------
        InputError
            If a piece is empty, or a score is not a finite number.

        Examples
        --------
        >>> import lmcore as lm
        >>> toy = lm.Unigram.from_scores({"a": -1, "b": -3, "c": -4, "ab": -2, "bc": -2})
        >>> toy.tokenize("abc")
        ['a', 'bc']
        """
        if not hasattr(scores, "items") or not all(
            piece and isinstance(score, Real) and isfinite(score) for piece, score in scores.items()
        ):
            raise ShapeError(
                "scores must map pieces to log probabilities, like {'a': -1, 'ab': -2.5}, "
                f"but it is {brief(scores)}."
            )
        model, scores = cls(None, "characters"), dict(scores.items())
        count_words(dict.fromkeys(scores, 1), model.spelling)  # validates the pieces
        log_p = [min(scores.values(), default=0), *scores.values()]
        return model._set_scores(model.spelling, [UNKNOWN, *scores], log_p)

    def _set_scores(self, spelling: Alphabet, pieces: Any, log_p: Any, **state: Any) -> Self:
        # Other JSON readers misread a 17th digit, and would then break ties another way.
        log_p = np.array(log_p, float).round(12).tolist()
        return self._replace_state(spelling, list(pieces), _log_p=log_p, **state)

    def _learn(self, spelling: Alphabet, counts: dict[str, int]) -> None:
        words, word_counts = spelling.spell_all(counts), np.fromiter(counts.values(), int)
        seeds = dict.fromkeys(self._build_initial_tokens(spelling, counts), 0)
        alphabet_size, symbol_count = len(seeds), sum(map(len, words))
        codes, offsets = pack_code_points(words)
        symbol_counts = np.bincount(codes, np.repeat(word_counts, np.diff(offsets)))
        seeds |= {chr(code): int(symbol_counts[code]) for code in np.flatnonzero(symbol_counts)}
        max_count = SEED_FACTOR * max(self.vocab_size or symbol_count, 100)
        for substring, count in find_frequent_substrings(
            counts, MAX_PIECE_LENGTH, max_count
        ).items():
            seeds[spelling.spell(substring)] = count
        sizes = [len(seeds)]
        while sizes[-1] > (self.vocab_size or inf):
            sizes.append(
                max(
                    self.vocab_size or 0,
                    alphabet_size + int(KEEP_FRACTION * (sizes[-1] - alphabet_size)),
                )
            )

        arcs = PieceTrie(list(seeds)).find_arcs(words)
        pieces, piece_counts = np.array(list(seeds), object), np.array(list(seeds.values()))
        is_active, steps = np.ones(len(seeds), bool), []
        # The last round drops nothing.
        for size in track_progress("Pruning", [*sizes[1:], sizes[-1]]):
            arcs, losses = arcs.compress(is_active.take(arcs[:, 2]), axis=0), []
            lattices = _pack_lattices(arcs, TRAINING_COST)
            for _ in range(EM_STEPS):
                log_p = normalise(piece_counts, is_active)
                halves = lattices.run_halves(expected_counts, log_p, word_counts)
                piece_counts, loss = (np.add(*partial_results) for partial_results in zip(*halves))
                losses.append(float(loss))
            log_p = normalise(piece_counts, is_active)
            halves = lattices.run_halves(removal_costs, log_p, word_counts)
            costs = np.where(is_active, np.add(*halves), -inf)
            costs[:alphabet_size] = inf
            kept = np.zeros(len(pieces), bool)
            # Of pieces with equal costs, the likelier is kept.
            kept[np.lexsort((piece_counts, costs))[-size:]] = True
            columns = [column[is_active] for column in (pieces, log_p, costs, kept)]
            steps.append(Round(len(columns[0]), losses, spelling, columns))
            is_active = kept
        self._set_scores(spelling, pieces[is_active], log_p[is_active], steps=steps)

    @cached_property
    def scores(self) -> dict[str, float]:
        """The natural-log probability of each token."""
        return dict(zip(self.vocabulary, self._log_p))

    @cached_property
    def _arc_scores(self) -> list[float]:
        lowest = min(self.scores.values()) - UNKNOWN_PENALTY
        return [lowest if i == self._unknown_id else log_p for i, log_p in enumerate(self._log_p)]

    @cached_property
    def _trie(self) -> PieceTrie:
        return PieceTrie(self._get_fitted_tokens())

    def _find_lattices(self, words: list[str]) -> PackedWords:
        return _pack_lattices(self._trie.find_arcs(words, self._unknown_id))

    def _build_lattices(self, source: Source) -> tuple[list[Lattice], list[int]]:
        counts = count_words(source, self.spelling)
        lattices = self._find_lattices(self.spelling.spell_all(counts)).lists
        return [list(map(tuple, arcs)) for arcs in lattices], list(counts.values())

    def _segment_words(self, words: list[str]) -> list[list[int]]:
        paths = self._find_lattices(words).run(find_best_pieces, self._arc_scores)
        if (unknown := self._unknown_id) < 0:
            return paths
        return [[b for a, b in zip([None, *ids], ids) if not a == b == unknown] for ids in paths]

    def lattice(self, word: str) -> list[Arc]:
        """List every piece that matches in one word, by end node and then by length.

        Parameters
        ----------
        word : str
            One word, with its leading space if it has one.

        Returns
        -------
        list of Arc
            Each arc's `start`, `end`, `token`, `log_p` and path `score`, whether it is the `best`
            at its node, and whether it is `chosen` for the best path.

        Raises
        ------
        InputError
            If the tokenizer is not fitted.

        Examples
        --------
        >>> import lmcore as lm
        >>> toy = lm.Unigram.from_scores({"a": -1, "b": -3, "c": -4, "ab": -2, "bc": -2})
        >>> [arc.token for arc in toy.lattice("abc") if arc.chosen]
        ['a', 'bc']
        """
        log_p, lattice_arcs = self._arc_scores, []
        for arcs in self._build_lattices({word: 1})[0]:
            best, path = viterbi(arcs, log_p)
            best_start = {j: i for i, j, piece in arcs[::-1] if best[i] + log_p[piece] == best[j]}
            for i, j, piece in sorted(arcs, key=lambda arc: (arc[1], -arc[0])):
                flags = best_start[j] == i, (i, j, piece) in path
                name, score = self.vocabulary[piece], best[i] + log_p[piece]
                lattice_arcs.append(Arc(i, j, name, log_p[piece], score, *flags))
        return lattice_arcs

    def loss(self, source: Source) -> float:
        """Compute the negative log probability of the best segmentations.

        Parameters
        ----------
        source : str, list of str, or mapping
            A text, a list of texts, or a count for each word.

        Returns
        -------
        float
            The loss, in nats.

        Raises
        ------
        InputError
            If the tokenizer is not fitted, or `source` has the wrong form.

        Examples
        --------
        >>> import lmcore as lm
        >>> toy = lm.Unigram.from_scores({"a": -1, "b": -3, "c": -4, "ab": -2, "bc": -2})
        >>> toy.loss("abc")
        3.0
        """
        words = zip(*self._build_lattices(source))
        return -sum((count * viterbi(arcs, self._arc_scores)[0][-1] for arcs, count in words), 0.0)

    def removal_costs(self, source: Source) -> dict[str, float]:
        """Compute how much `loss` would rise without each token. Pruning drops the cheapest.

        Parameters
        ----------
        source : str, list of str, or mapping
            A text, a list of texts, or a count for each word.

        Returns
        -------
        dict of str to float
            The cost of each token, in nats.

        Raises
        ------
        InputError
            If the tokenizer is not fitted, or `source` has the wrong form.

        Examples
        --------
        >>> import lmcore as lm
        >>> toy = lm.Unigram.from_scores({"a": -1, "b": -3, "c": -4, "ab": -2, "bc": -2})
        >>> toy.removal_costs({"abc": 10})["bc"]
        30.0
        """
        return dict(
            zip(self.vocabulary, removal_costs(*self._build_lattices(source), self._arc_scores))
        )

    def _serialize_model(self, names: list[str]) -> dict[str, Any]:
        return {"type": "Unigram", "vocab": list(zip(names, self._log_p))}
