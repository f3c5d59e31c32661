"""N-gram counts, which are computed once and shared read-only by all smoothers."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from lmcore.checks import validate_int
from lmcore.errors import InputError
from lmcore.ngram.trie import (
    BOS_ID,
    MAX_ORDER,
    Level,
    Sentences,
    Trie,
    intern_sentences,
    pack_keys,
    pad_sentences,
)
from lmcore.progress import MANY_TOKENS, show_elapsed_time
from lmcore.text import BOS, EOS, Vocabulary
from lmcore.text.frequencies import find_top_indices
from lmcore.text.interning import Interned, validate_tokens


def count_pairs(first: np.ndarray, second: np.ndarray, size: int) -> tuple[np.ndarray, ...]:
    """Count each distinct pair (first[i], second[i]). All ids are less than size."""
    keys = first * size + second  # One integer for each pair: with size 10, (3, 7) is 37.
    distinct_keys, counts = np.unique(keys, return_counts=True)
    return distinct_keys // size, distinct_keys % size, counts


def continuation_counts(second: np.ndarray, size: int) -> np.ndarray:
    """For each word id w, count the distinct pairs that end in w."""
    # `second` has the last id of each distinct pair, and bincount(x)[w] is how often w is in x.
    return np.bincount(second, minlength=size)


def _count_ids(ids: np.ndarray, size: int) -> np.ndarray:
    """Return ``np.bincount(ids, minlength=size)``, without its copy of `ids` in 64 bits."""
    counts = np.zeros(size, int)
    np.add.at(counts, ids, 1)
    return counts


def _argsort(keys: np.ndarray) -> np.ndarray:
    """Argsort by sorting `keys` in place with each index in the low bits, which is faster."""
    index_bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + index_bits > 63:
        return keys.argsort()
    keys <<= index_bits
    keys |= np.arange(len(keys), dtype=np.int32)
    keys.sort()
    keys &= (1 << index_bits) - 1
    return keys


class CountTable:
    """The counts of one order: ``count[hw]`` is C(h w), and ``total[h]`` is its sum over all w."""

    def __init__(self, count: np.ndarray, history: np.ndarray, history_count: int) -> None:
        self.count = np.concatenate([count, [0]], dtype=np.int32)  # the last row is UNSEEN
        self.history, self.history_count = history, history_count

    def sum_by_history(self, values: np.ndarray) -> np.ndarray:
        """Sum `values`, which has one value for each n-gram, over the n-grams of each history."""
        return np.bincount(self.history, values[: len(self.history)], self.history_count + 1)

    @cached_property
    def _history_offsets(self) -> np.ndarray:
        """The first row of each history, and of UNSEEN, which has none. Rows are sorted."""
        row_counts = _count_ids(self.history, self.history_count + 1)
        return np.concatenate([[0], row_counts.cumsum()], dtype=np.int32)

    def _sum_integers(self, values: np.ndarray) -> np.ndarray:
        """Compute `sum_by_history` faster, by differences that only integers keep exact."""
        sums = values[:-1].cumsum(dtype=np.int32)
        return np.diff(np.append(np.int32(0), sums).take(self._history_offsets))

    @cached_property
    def total(self) -> np.ndarray:
        return self._sum_integers(self.count)

    @cached_property
    def followers(self) -> np.ndarray:
        """For each history, how many different words followed it."""
        return self._sum_integers(self.count > 0)

    @cached_property
    def rare_followers(self) -> list[np.ndarray]:
        """For each history, how many different words followed it just once, and just twice."""
        return [self._sum_integers(self.count == r) for r in (1, 2)]

    @cached_property
    def count_of_counts(self) -> np.ndarray:
        """``N[r]``, the number of different n-grams seen exactly r times. ``N[0]`` is left at 0."""
        N = np.bincount(self.count, minlength=32)
        N[0] = 0
        return N


def build_vocabulary(text: Interned, min_count: int, words: Iterable[str] | None) -> Vocabulary:
    """Build the vocabulary from `words`, or else from the types that occur `min_count` times."""
    counts = dict(zip(text.types, _count_ids(text.ids, len(text.types)).tolist()))
    if words is None:
        return Vocabulary(counts, validate_int("min_count", min_count, 1), reserved=[BOS, EOS])
    if min_count != 1:
        raise InputError(f"Pass either min_count={min_count} or vocabulary, not both.")
    # Sorted, so that a set of words gives the same ids in every run.
    counts = {word: counts.get(word, 0) for word in sorted(validate_tokens(words))}
    return Vocabulary(counts, min_count=0, reserved=[BOS, EOS])


class NgramCounts(Trie):
    """The counts of a text's n-grams, for each n up to `order`.

    ``counts[n]`` is the table of order n, and ``counts[n].count_of_counts[r]`` is the number of
    distinct n-grams that occur r times. `NgramModel.fit` accepts an instance, so that several
    models share it.

    Parameters
    ----------
    sentences : iterable of list of str
        The tokenized text, without ``<s>`` and ``</s>``.
    order : int, default=3
        The length of the longest n-grams, from 1 to 10.
    min_count : int, default=1
        Words that occur fewer times become ``<unk>``.
    vocabulary : iterable of str, optional
        The known words, instead of `min_count`. All others become ``<unk>``.

    Attributes
    ----------
    V : int
        The number of outcomes: the known words, ``</s>`` and ``<unk>``.
    sentence_count : int
        The number of sentences.

    Raises
    ------
    InputError
        If `sentences` has no tokens or contains a sentence marker, or both `min_count` and
        `vocabulary` are given.

    Examples
    --------
    >>> from lmcore.ngram import NgramCounts
    >>> counts = NgramCounts([["a", "b"], ["a", "c"], ["b", "a", "b"]], order=2)
    >>> counts.V, counts.count(["a", "b"])
    (5, 2)
    """

    def __init__(
        self,
        sentences: Sentences | Interned,
        order: int = 3,
        min_count: int = 1,
        vocabulary: Iterable[str] | None = None,
    ) -> None:
        order, text = validate_int("order", order, 1, MAX_ORDER), intern_sentences(sentences)
        if not text.types:
            raise InputError("sentences has no tokens. Pass at least one sentence with a word.")
        super().__init__(build_vocabulary(text, min_count, vocabulary))
        self.sentence_count = len(text.offsets) - 1
        self.suffix: dict[int, np.ndarray] = {}  # each n-gram's row without its oldest word
        self._continuations: dict[int, CountTable] = {}
        ids = pad_sentences(text, self.vocabulary)
        unigram_counts = _count_ids(ids, len(self.vocabulary))
        unigram_counts[BOS_ID] = 0  # <s> is never predicted.
        self.tables = {1: CountTable(unigram_counts, self.levels[1].history, 1)}
        with show_elapsed_time("Counting", len(ids) > MANY_TOKENS), ThreadPoolExecutor(1) as pool:
            ngram_rows = ids  # the row of the (n-1)-gram at each position
            for n in range(2, order + 1):
                size: Any = np.int64(self.levels[n - 1].size + 1)  # The keys then have 64 bits.
                pairs = ngram_rows[:-1], ngram_rows[1:], size
                if n == order:
                    self._add_level(n, *count_pairs(*pairs))
                    break
                # The second thread sorts the positions while this one counts.
                sorting = pool.submit(_argsort, pairs[0] * np.int64(self.V + 1) + ids[n - 1 :])
                history, suffix, count = count_pairs(*pairs)
                is_valid = self._add_level(n, history, suffix, count)
                rows = np.where(is_valid, is_valid.cumsum() - 1, self.levels[n].size)
                ngram_rows = np.empty(len(pairs[0]), np.int32)
                ngram_rows[sorting.result()] = np.repeat(rows.astype(np.int32), count)

    def _add_level(
        self, n: int, history: np.ndarray, suffix: np.ndarray, count: np.ndarray
    ) -> np.ndarray:
        """Store the n-grams, as pairs of (n-1)-grams that overlap: "a b c" is "a b", then "b c".

        Return whether each pair is an n-gram. One that spans two sentences is not.
        """
        lower_level = self.levels[n - 1]
        if n == 2:
            is_valid = suffix != BOS_ID
        else:
            is_valid = (history < lower_level.size) & (suffix < lower_level.size)
        self.suffix[n] = suffix[is_valid].astype(np.int32)
        level = Level(pack_keys(history[is_valid], lower_level.word[self.suffix[n]]))
        self.levels.append(level)
        self.tables[n] = CountTable(count[is_valid], level.history, lower_level.size)
        return is_valid

    def __getitem__(self, n: int) -> CountTable:
        return self.tables[validate_int("n", n, 1, self.order)]

    def get_continuation_table(self, n: int) -> CountTable:
        """Return the cached table of continuation counts of order `n`."""
        if n not in self._continuations:
            table = self[validate_int("n", n, 1, self.order - 1)]
            predecessor_counts = continuation_counts(self.suffix[n + 1], self.levels[n].size)
            # No word precedes <s>, so an n-gram that begins with it keeps its raw count.
            count = np.where(predecessor_counts > 0, predecessor_counts, table.count[:-1])
            self._continuations[n] = CountTable(count, table.history, table.history_count)
        return self._continuations[n]

    def count(self, ngram: Sequence[str]) -> int:
        """Return the number of occurrences of one n-gram.

        Parameters
        ----------
        ngram : sequence of str
            The tokens. A word outside the vocabulary is counted as ``<unk>``.

        Returns
        -------
        int
            The count.

        Raises
        ------
        InputError
            If `ngram` is empty, or longer than the counts' order.

        Examples
        --------
        >>> from lmcore.ngram import NgramCounts
        >>> counts = NgramCounts([["a", "b"], ["a", "c"], ["b", "a", "b"]], order=2)
        >>> counts.count(["<s>", "a"])
        2
        """
        ids = self.vocabulary.encode(ngram)
        table = self[validate_int("len(ngram)", len(ids), 1, self.order)]
        return self.sentence_count if ids == [BOS_ID] else int(table.count[self.find_row(ids)])

    def count_continuations(self, ngram: Sequence[str]) -> int:
        """Return the continuation count of one n-gram: the number of distinct words before it.

        Parameters
        ----------
        ngram : sequence of str
            The tokens. An n-gram that begins with ``<s>`` has its raw count.

        Returns
        -------
        int
            The continuation count.

        Raises
        ------
        InputError
            If `ngram` is empty, or not shorter than the counts' order.

        References
        ----------
        Kneser and Ney (1995). Improved Backing-off for M-gram Language Modeling.

        Examples
        --------
        >>> from lmcore.ngram import NgramCounts
        >>> counts = NgramCounts([["san", "francisco"]] * 3, order=2)
        >>> counts.count(["francisco"]), counts.count_continuations(["francisco"])
        (3, 1)
        """
        ids = self.vocabulary.encode(ngram)
        n = validate_int("len(ngram)", len(ids), 1, self.order - 1)
        return int(self.get_continuation_table(n).count[self.find_row(ids)])

    def preceding(self, word: str) -> list[tuple[str, int]]:
        """List the words that occur immediately before `word`.

        Parameters
        ----------
        word : str
            The second word of the bigrams.

        Returns
        -------
        list of (str, int)
            Each preceding word with its bigram count, most frequent first.

        Raises
        ------
        InputError
            If the counts' order is 1.

        Examples
        --------
        >>> from lmcore.ngram import NgramCounts
        >>> counts = NgramCounts([["a", "b"], ["a", "c"], ["b", "a", "b"]], order=2)
        >>> counts.preceding("b")
        [('a', 2), ('<s>', 1)]
        """
        count, level = self[2].count, self.levels[2]
        rows = np.flatnonzero(level.word == self.vocabulary[word])
        rows = rows[np.argsort(-count[rows], kind="stable")]
        return list(zip(self.vocabulary.decode(level.history[rows]), count[rows].tolist()))

    def most_common(self, n: int, k: int = 10) -> list[tuple[tuple[str, ...], int]]:
        """List the most frequent n-grams of one length.

        Parameters
        ----------
        n : int
            The n-gram length.
        k : int, default=10
            The maximum number of n-grams.

        Returns
        -------
        list of (tuple of str, int)
            Each n-gram with its count, most frequent first.

        Raises
        ------
        InputError
            If `n` is above the counts' order, or `k` is negative.

        Examples
        --------
        >>> from lmcore.ngram import NgramCounts
        >>> counts = NgramCounts([["a", "b"], ["a", "c"], ["b", "a", "b"]], order=2)
        >>> counts.most_common(2, k=1)
        [(('<s>', 'a'), 2)]
        """
        count = self[n].count
        rows = find_top_indices(count, min(validate_int("k", k, 0), int(np.count_nonzero(count))))
        ngrams = zip(*map(self.vocabulary.decode, self.get_token_ids(n, rows)))
        return list(zip(ngrams, count[rows].tolist()))

    def __repr__(self) -> str:
        sizes = (f"{np.count_nonzero(t.count):,} {n}-grams" for n, t in self.tables.items())
        return f"Counts from {self.sentence_count:,} sentences: {', '.join(sizes)}"
