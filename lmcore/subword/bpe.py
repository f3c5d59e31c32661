"""Byte-pair encoding (Sennrich, Haddow and Birch 2016).

Training merges the most frequent pair repeatedly. Encoding applies those merges in order.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from lmcore.jit import register_jitable
from lmcore.subword import packing
from lmcore.subword.alphabet import END, Alphabet
from lmcore.subword.learner import MergeLearner
from lmcore.subword.merging import (
    COUNT,
    Step,
    Words,
    build_queue,
    count_pairs,
    enqueue_pairs,
    merge,
    merge_everywhere,
    pop_best_pair,
    refresh_queue,
)
from lmcore.subword.tokenizer import count_words

Merges = Sequence[tuple[int, int, int]]  # by rank: a, b, and the token ab


@register_jitable
def learn_merges(
    words: Words, word_counts: Sequence[int], alphabet_size: int, vocab_size: int
) -> tuple[list[Step], list[int]]:
    """Grow an alphabet into a vocabulary. Return the merges, and the corpus length after each."""
    C = count_pairs(words, word_counts, alphabet_size, COUNT)
    queue, merges = build_queue(C), []
    while len(C.token_counts) < vocab_size:
        has_pairs = refresh_queue(queue, C)  # updates the entries whose counts have fallen
        if not has_pairs:
            break
        step = pop_best_pair(queue, C)
        a, b = step[:2]  # The rest of the step records their counts.
        new_pair_ids = merge_everywhere(C, a, b)
        enqueue_pairs(queue, C, new_pair_ids)
        merges.append(step)
    return merges, C.corpus_lengths


@register_jitable
def apply_merges(word: list[int], ranks: dict[tuple[int, int], int], merges: Merges) -> list[int]:
    """Apply the lowest-ranked merge that fits the word, until none fits."""
    no_rank = len(merges)  # higher than the rank of any merge
    while True:
        best = no_rank
        for pair in zip(word, word[1:]):
            best = min(best, ranks.get(pair, no_rank))
        if best == no_rank:
            return word
        a, b, ab = merges[best]
        word = merge(word, a, b, ab)


@register_jitable
def _rank_pairs(merges: Merges) -> dict[tuple[int, int], int]:
    return {(a, b): rank for rank, (a, b, _) in enumerate(merges)}


@register_jitable
def _apply_merges_to_words(words: Words, merges: Merges) -> list[list[int]]:
    ranks = _rank_pairs(merges)
    return [list(apply_merges(word, ranks, merges)) for word in words]


class Join(NamedTuple):
    """One step of encoding: merge number ``rank`` (from 0) has just made ``tokens[position]``."""

    rank: int
    position: int
    tokens: list[str]


class BPE(MergeLearner):
    """A byte-pair encoding tokenizer, which merges the most frequent pair of tokens repeatedly.

    Parameters
    ----------
    vocab_size : int or None, default 2000
        The number of tokens, including the alphabet. None continues until nothing is left to learn.
    alphabet : {"bytes", "characters"}, default "bytes"
        Bytes encode any string without loss. Characters give the textbook's form.
    end_of_word : bool, default True
        With characters, whether white space separates words, which end in the symbol ``</w>``.
        If False, a space is an ordinary symbol.

    Raises
    ------
    InputError
        If `alphabet` is unknown, or `vocab_size` is smaller than the alphabet.

    References
    ----------
    Sennrich, Haddow and Birch (2016), "Neural Machine Translation of Rare Words with Subword
    Units".

    Examples
    --------
    >>> import lmcore as lm
    >>> bpe = lm.BPE(260).fit("low lower lowest slow slower")
    >>> bpe.tokenize("a lower")
    ['a', '␣lowe', 'r']
    """

    _loaded_merges: list[tuple[int, int, int]] = []  # a file's merges: a, b and ab

    def __init__(
        self, vocab_size: int | None = 2000, alphabet: str = "bytes", end_of_word: bool = True
    ) -> None:
        self.end_of_word = end_of_word
        super().__init__(vocab_size, alphabet)

    def _get_marker(self) -> str:
        return END if self.end_of_word else ""

    def _learn(self, spelling: Alphabet, counts: dict[str, int]) -> None:
        self._run_learner(learn_merges, spelling, counts)

    @cached_property
    def _merge_ids(self) -> Merges:
        alphabet_size = len(self) - len(self._steps)
        return self._loaded_merges or [
            (step[0], step[1], ab) for ab, step in enumerate(self._steps, alphabet_size)
        ]

    @cached_property
    def _ranks(self) -> dict[tuple[int, int], int]:
        return _rank_pairs(self._merge_ids)

    @cached_property
    def merges(self) -> list[tuple[str, str]]:
        """The pairs that are merged, in order of rank."""
        names = self.vocabulary
        return [(names[a], names[b]) for a, b, _ in self._merge_ids]

    def _segment_words(self, words: list[str]) -> list[list[int]]:
        ids, unknown, merges = self._ids, self._unknown_id, self._merge_ids
        if not merges or sum(map(len, words)) <= packing.LOAD_THRESHOLD:
            spelled_words = ([ids.get(symbol, unknown) for symbol in word] for word in words)
            return [apply_merges(word, self._ranks, merges) for word in spelled_words]
        items, offsets = self.spelling.encode_symbols(words, ids, unknown)
        cost = 1 + np.square(np.diff(offsets)).sum() / len(items) / 200  # A merge reads a word.
        merge_array = np.fromiter(chain.from_iterable(merges), int).reshape(-1, 3)
        packed_words = packing.PackedWords(items, offsets, cost)
        return list(chain(*packed_words.run_halves(_apply_merges_to_words, merge_array)))

    def trace(self, word: str) -> tuple[list[str], list[Join]]:
        """Record each merge that the encoder applies to one word.

        Parameters
        ----------
        word : str
            One word, with its leading space if it has one.

        Returns
        -------
        symbols : list of str
            The word's initial tokens.
        joins : list of Join
            Each merge's `rank` and `position`, and the `tokens` after it.

        Raises
        ------
        InputError
            If the tokenizer is not fitted.

        Examples
        --------
        >>> import lmcore as lm
        >>> bpe = lm.BPE(260).fit("low lower lowest slow slower")
        >>> [join.tokens for join in bpe.trace("low")[1]]
        [['lo', 'w'], ['low']]
        """
        spelled_words = self.spelling.spell_all(count_words({word: 1}, self.spelling))
        ids = list(chain(*self._segment_words(spelled_words)))
        ranks, joins = {ab: rank for rank, (_, _, ab) in enumerate(self._merge_ids)}, []
        while applied := [(ranks[token], i) for i, token in enumerate(ids) if token in ranks]:
            rank, i = max(applied)  # undo the last merge applied
            joins.append(Join(rank, i, [self.vocabulary[token] for token in ids]))
            ids[i : i + 1] = self._merge_ids[rank][:2]
        return [self.vocabulary[token] for token in ids], joins[::-1]

    def _serialize_model(self, names: list[str]) -> dict[str, Any]:
        merges = [[names[a], names[b]] for a, b, _ in self._merge_ids]
        return {"type": "BPE", "vocab": {name: i for i, name in enumerate(names)}, "merges": merges}
