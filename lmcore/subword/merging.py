"""Incremental pair counts for BPE and WordPiece: find the best pair, and merge it everywhere.

A token is its index in the vocabulary. Overlapping pairs all count (``aaa`` contains ``a a``
twice), and a tie goes to the pair that occurs first when the words are read in order.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush, heapreplace
from math import log

import numpy as np

from lmcore.jit import register_jitable, register_overload, register_struct

COUNT, RATIO, GAIN = range(3)  # the scoring functions
BOUNDARY = -1  # the token before and after each word
NO_PAIR = 0  # the pair id at a position where no pair starts
Words = Sequence[list[int]]
Queue = list[tuple[float, int, int]]  # negated score, first position, pair id
Step = tuple[int, int, int, int, int, float, bool]  # a, b, C(a b), C(a), C(b), score, and a tie?


@register_jitable
def ratio(ab: int, a: int, b: int) -> float:
    """Divide the count of a pair by the counts of its two parts."""
    return ab / (float(a) * b)


@register_jitable
def gain(ab: int, a: int, b: int, N: int) -> float:
    """Estimate how much a merge adds to the log likelihood of a corpus of N tokens."""
    return ab * log(N * ratio(ab, a, b))


@register_struct
@dataclass
class Counts:
    """The distinct words as one linked list of tokens, and their counts.

    Pair ids p are assigned in order of appearance. Numba infers the types from the dummy NO_PAIR.
    """

    tokens: list[int]  # by position, like the next four
    weights: list[int]  # the count of the word
    previous: list[int]  # the position of the token on the left
    next: list[int]
    pair_at: list[int]  # the id of the pair that starts here
    token_counts: list[int]  # C(a)
    pair_ids: dict[tuple[int, int], int]
    pairs: list[tuple[int, int]]  # by pair id, like the next two
    pair_counts: list[int]  # C(a b)
    positions: list[list[int]]  # where the pair has ever started, in ascending order
    corpus_lengths: list[int]  # in tokens: initially, and after each merge
    scoring: int


def _create_table(values: np.ndarray) -> list[int]:
    """Return `values` in the type that is fastest to index: a list or, if compiled, an array."""
    return values.tolist()


register_overload(_create_table, lambda values: values)


@register_jitable
def create_counts(words: Words, word_counts: Sequence[int], size: int, scoring: int) -> Counts:
    """Link and count the tokens of an alphabet of this size, and create empty tables of pairs."""
    length = 1 + sum([len(word) + 1 for word in words])
    tokens = _create_table(np.full(length, BOUNDARY, np.int32))
    weights, token_counts, i = _create_table(np.zeros(length, np.int64)), [0] * size, 1
    for w, word in enumerate(words):
        for token in word:
            tokens[i], weights[i] = token, word_counts[w]
            token_counts[token] += word_counts[w]
            i += 1
        i += 1
    dummy = 0, BOUNDARY
    return Counts(
        tokens,
        weights,
        _create_table(np.arange(-1, length - 1, dtype=np.int32)),
        _create_table(np.arange(1, length + 1, dtype=np.int32)),
        _create_table(np.full(length, NO_PAIR, np.int32)),
        token_counts,
        {dummy: NO_PAIR},
        [dummy],
        [0],
        [[0]],
        [sum(token_counts)],
        scoring,
    )


@register_jitable
def add_pair(C: Counts, i: int) -> None:
    """Count the pair that starts at position i, unless a word ends there."""
    a, b = C.tokens[i], C.tokens[C.next[i]]
    if a != BOUNDARY and b != BOUNDARY:
        p = C.pair_ids.get((a, b), len(C.pairs))
        if p == len(C.pairs):
            C.pair_ids[a, b] = p
            C.pairs.append((a, b))
            C.pair_counts.append(0)
            C.positions.append(list(range(0)))  # From range, Numba infers the empty list's type.
        C.pair_at[i] = p
        C.pair_counts[p] += C.weights[i]
        C.positions[p].append(i)


@register_jitable
def remove_pair(C: Counts, i: int) -> None:
    """Undo `add_pair` at position i."""
    C.pair_counts[C.pair_at[i]] -= C.weights[i]
    C.pair_at[i] = NO_PAIR


@register_jitable
def count_pairs(
    words: Words, word_counts: Sequence[int], alphabet_size: int, scoring: int = COUNT
) -> Counts:
    """Count each pair of adjacent tokens. BPE's `scoring` is COUNT: it ranks pairs by count."""
    C = create_counts(words, word_counts, alphabet_size, scoring)
    for i in range(len(C.tokens) - 1):
        add_pair(C, i)  # It skips a pair that includes a boundary between words.
    return C


@register_jitable
def merge(word: list[int], a: int, b: int, ab: int) -> list[int]:
    """Return the word with each a b replaced by the token ab, from left to right."""
    merged, last = word.copy(), 0  # merged[last] is the last token written
    for i in range(1, len(word)):
        if merged[last] == a and word[i] == b:
            merged[last] = ab
        else:
            last += 1
            merged[last] = word[i]
    return merged[: last + 1]


@register_jitable
def merge_at(C: Counts, i: int, ab: int) -> None:
    """Turn "x a b y" into "x ab y", where a is at position i. x or y may be a boundary."""
    h = C.previous[i]  # the position of x
    j = C.next[i]  # of b
    k = C.next[j]  # of y
    remove_pair(C, h)  # x a
    remove_pair(C, i)  # a b
    remove_pair(C, j)  # b y
    C.tokens[i] = ab
    C.next[i], C.previous[k] = k, i  # The links now skip b.
    add_pair(C, h)  # x ab
    add_pair(C, i)  # ab y


@register_jitable
def merge_everywhere(C: Counts, a: int, b: int) -> range:
    """Merge a b into a new token wherever it occurs. Return the new pairs' ids."""
    ab = len(C.token_counts)  # the next free token id
    pair_id = C.pair_ids[a, b]
    first_new_id = len(C.pairs)
    occurrences = 0
    for i in C.positions[pair_id]:  # every position at which a b has ever started
        if C.pair_at[i] == pair_id:  # An earlier merge may have used this a or this b.
            merge_at(C, i, ab)
            occurrences += C.weights[i]  # the count of the word that contains position i
    C.token_counts[a] -= occurrences
    C.token_counts[b] -= occurrences
    C.token_counts.append(occurrences)
    C.corpus_lengths.append(C.corpus_lengths[-1] - occurrences)
    return range(first_new_id, len(C.pairs))


def read_words(C: Counts) -> list[list[int]]:
    """Return the current tokens of each word."""
    words: list[list[int]] = []
    i = 0
    while i < len(C.tokens) - 1:
        if C.tokens[i] == BOUNDARY:
            words.append([])
        else:
            words[-1].append(C.tokens[i])
        i = C.next[i]
    return words


@register_jitable
def score_pair(C: Counts, p: int) -> float:
    a, b = C.pairs[p]
    if C.scoring == GAIN:
        return gain(C.pair_counts[p], C.token_counts[a], C.token_counts[b], C.corpus_lengths[-1])
    if C.scoring == RATIO:
        return ratio(C.pair_counts[p], C.token_counts[a], C.token_counts[b])
    return float(C.pair_counts[p])


@register_jitable
def find_first_position(C: Counts, p: int) -> int:
    for i in C.positions[p]:
        if C.pair_at[i] == p:
            return i
    return -1


@register_jitable
def enqueue_pairs(queue: Queue, C: Counts, pair_ids: Iterable[int]) -> None:
    for p in pair_ids:
        if C.pair_counts[p] > 0:
            heappush(queue, (-score_pair(C, p), C.positions[p][0], p))


@register_jitable
def build_queue(C: Counts) -> Queue:
    queue = [(0.0, 0, NO_PAIR)]
    enqueue_pairs(queue, C, range(len(C.pairs)))
    return queue


@register_jitable
def refresh_queue(queue: Queue, C: Counts) -> bool:
    """Update stale entries until the best pair is on top. Return whether any pair remains."""
    while queue:
        p = queue[0][2]
        if C.pair_counts[p] <= 0:
            heappop(queue)
            continue
        entry = -score_pair(C, p), find_first_position(C, p), p
        if entry == queue[0]:
            return True
        heapreplace(queue, entry)
    return False


@register_jitable
def pop_best_pair(queue: Queue, C: Counts) -> Step:
    """Remove the pair with the highest score."""
    negated_score, _, p = heappop(queue)
    a, b = C.pairs[p]
    count, C.pair_counts[p] = C.pair_counts[p], 0  # The queue may have other entries for it.
    tied = refresh_queue(queue, C) and queue[0][0] == negated_score
    C.pair_counts[p] = count
    return a, b, count, C.token_counts[a], C.token_counts[b], -negated_score, tied
