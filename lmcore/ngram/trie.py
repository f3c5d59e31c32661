"""N-grams as rows of sorted arrays, so that look-ups are vectorized.

An n-gram is a history and a word. The history is an n-gram of the level below, so a pair of
integers (the history's row, the word's id) identifies an n-gram of any length. Every level ends in
a sentinel row, ``UNSEEN``, which represents all absent n-grams and has a count of zero.
"""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from lmcore.errors import InputError
from lmcore.progress import MANY_TOKENS, show_elapsed_time
from lmcore.text import BOS, EOS, Vocabulary
from lmcore.text.interning import Interned, intern_tokens

UNK_ID, BOS_ID, EOS_ID = 0, 1, 2
UNSEEN = -1
MAX_ORDER = 10
MAX_TOKENS = 50_000_000

Rows = Any  # one row of a level, or an array of them
Chain = list[tuple[Rows, Rows]]  # the rows of the history and of the n-gram, for n = 1, 2, ...
Sentences = Iterable[Sequence[str]]


def pack_keys(history: Rows, word: Rows) -> Rows:
    """Pack each (history, word) pair into one integer, which sorts by history and then by word."""
    return np.int64(history) << 32 | word


class Level:
    """The distinct n-grams of one length. ``keys`` are their packed pairs, sorted."""

    def __init__(self, keys: np.ndarray) -> None:
        self.size = len(keys)
        self.keys = np.append(keys, np.iinfo(np.int64).max)
        self.word, self.history = self.keys[:-1].view(np.int32).reshape(-1, 2).T  # low, high bits

    def find_rows(self, history: Rows, word: Rows) -> Rows:
        keys = pack_keys(history, word)
        indices = self.keys.searchsorted(keys)
        return np.where(self.keys[indices] == keys, indices, UNSEEN)


def intern_sentences(sentences: Sentences | Interned) -> Interned:
    """Intern `sentences`, and reject a text that is too long or contains a sentence marker."""
    text = intern_tokens(sentences)
    if (token_count := len(text.ids) + len(text.offsets) - 1) > MAX_TOKENS:
        raise InputError(f"sentences has {token_count:,} tokens, over the limit of {MAX_TOKENS:,}.")
    for marker in (BOS, EOS):
        if marker in text.types:
            index = np.argmax(text.ids == text.types.index(marker))
            sentence_number = text.offsets.searchsorted(index, "right")
            raise InputError(
                f"Sentence {sentence_number:,} contains the token {marker}. "
                "The model adds the sentence markers itself: remove or rename it."
            )
    return text


def pad_sentences(text: Interned, vocabulary: Vocabulary) -> np.ndarray:
    """Return the ids of ``<s> first sentence </s> <s> second sentence </s>`` and so on."""
    offsets = text.offsets + 2 * np.arange(len(text.offsets))
    ids = np.zeros(offsets[-1], np.int32)
    ids[offsets[:-1]], ids[offsets[1:] - 1] = BOS_ID, EOS_ID
    vocabulary_ids = np.fromiter(map(vocabulary.ids.get, text.types, repeat(UNK_ID)), np.int32)
    ids[ids == 0] = vocabulary_ids.take(text.ids)
    return ids


class Events(NamedTuple):
    """Every token that a model must predict in a text, with its trie rows at every order."""

    trie: Trie
    word: np.ndarray
    max_order: np.ndarray  # the length of the n-gram from <s> to this token
    rows: Chain
    text: Interned  # the tokens before unknown words became <unk>


class Trie:
    """``levels[n]`` holds the n-grams. Level 0 is the empty history; level 1, the vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.V = len(vocabulary) - 1  # the outcomes: every token but <s>, which is never predicted
        self.levels = [Level(np.arange(1)), Level(np.arange(len(vocabulary)))]

    @property
    def order(self) -> int:
        """The length of the longest n-grams."""
        return len(self.levels) - 1

    def find_row(self, ids: Sequence[Rows]) -> Rows:
        """Return the row of the n-gram with these word ids, or ``UNSEEN``."""
        row = ids[0] if len(ids) else 0
        for level, word in zip(self.levels[2:], ids[1:]):
            row = level.find_rows(row, word)
        return row

    def get_token_ids(self, n: int, rows: np.ndarray) -> list[np.ndarray]:
        """Return the ids of the first words, second words and so on of the n-grams in `rows`."""
        level = self.levels[n]
        return [*self.get_token_ids(n - 1, level.history[rows]), level.word[rows]] if n else []

    def find_chain(self, ids: Sequence[Rows]) -> Chain:
        """Return the (history, n-gram) rows of each suffix of an n-gram, shortest first."""
        return [
            (self.find_row(ids[-n:-1]), self.find_row(ids[-n:])) for n in range(1, len(ids) + 1)
        ]

    def find_vocabulary_chain(self, history: list[int]) -> Chain:
        """Return the result of ``find_chain`` for every word of the vocabulary after `history`."""
        chain = []
        for level, (h, _) in zip(self.levels[1:], self.find_chain([*history, UNK_ID])):
            start, end = level.keys.searchsorted([pack_keys(h, 0), pack_keys(h + 1, 0)])
            rows = np.full(len(self.vocabulary), UNSEEN)
            rows[level.word[start:end]] = np.arange(start, end)
            chain.append((h, rows))
        return chain

    def events(self, sentences: Sentences | Interned | Events, order: int | None = None) -> Events:
        """Look up the n-grams of a text once, for all the models that share these counts.

        Parameters
        ----------
        sentences : iterable of list of str
            The tokenized text, without ``<s>`` and ``</s>``.
        order : int, optional
            The highest order to look up. The default is that of the counts.

        Returns
        -------
        Events
            A value that a model's scoring methods accept instead of `sentences`.

        Raises
        ------
        InputError
            If `sentences` is empty or contains a sentence marker.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
        >>> model.token_probs(model.counts.events([["a", "b"]])).tolist()
        [0.375, 0.375, 0.375]
        """
        order = order or self.order
        if isinstance(sentences, Events):
            if sentences.trie is not self or len(sentences.rows) < order:
                raise InputError(
                    "sentences is an Events from other counts, or of an order below "
                    f"{order}. Pass the tokenized sentences instead."
                )
            return sentences._replace(rows=sentences.rows[:order])
        text = intern_sentences(sentences)
        ids = pad_sentences(text, self.vocabulary)
        if not len(ids):
            raise InputError("sentences is empty. Pass at least one sentence to score.")
        positions, starts = np.flatnonzero(ids != BOS_ID), np.flatnonzero(ids == BOS_ID)
        word, ngram_rows = ids[positions], ids  # the row of the (n-1)-gram that ends at each token
        rows = [(np.zeros_like(word), word)]
        with show_elapsed_time("Finding n-grams", len(ids) > MANY_TOKENS):
            for level in self.levels[2 : order + 1]:
                history, ngram_rows = ngram_rows[positions - 1], np.full_like(ids, UNSEEN)
                ngram_rows[positions] = level.find_rows(history, word)
                rows.append((history, ngram_rows[positions]))
        max_order = positions + 1 - starts[starts.searchsorted(positions) - 1]
        return Events(self, word, max_order, rows, text)
