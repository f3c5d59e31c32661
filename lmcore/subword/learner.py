"""The base class of BPE and WordPiece: a vocabulary built by merges, and the training record."""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np

from lmcore.errors import InputError
from lmcore.subword.alphabet import Alphabet
from lmcore.subword.merging import Step, count_pairs, merge_everywhere, read_words, score_pair
from lmcore.subword.packing import PackedWords
from lmcore.subword.tokenizer import Tokenizer

MAX_VOCABULARY = 20_000_000  # symbols in all the tokens


class Merge(NamedTuple):
    """One step of learning. ``saved`` is how many tokens shorter it made the corpus."""

    left: str
    right: str
    token: str
    count: int  # type: ignore[assignment]
    left_count: int
    right_count: int
    saved: int
    score: float
    tied: bool


class Pair(NamedTuple):
    left: str
    right: str
    count: int  # type: ignore[assignment]
    left_count: int
    right_count: int
    score: float


class Snapshot(NamedTuple):
    """The training state between two merges. `pairs` is sorted, with the next merge first."""

    words: list[tuple[list[str], int]]
    pairs: list[Pair]
    vocabulary: list[str]


class MergeLearner(Tokenizer):
    _steps: list[Step] = []
    _corpus_lengths: list[int] = []  # initially, and after each merge
    _training_input: Any = None  # the words before training, for `snapshot`

    def _run_learner(
        self, learn: Callable[..., Any], spelling: Alphabet, counts: dict[str, int], *scoring: int
    ) -> None:
        tokens = self._build_initial_tokens(spelling, counts)
        ids = {token: i for i, token in enumerate(tokens)}
        items, offsets = spelling.encode_symbols(spelling.spell_all(counts), ids)
        arguments = np.fromiter(counts.values(), int), len(tokens)
        vocab_size = int(self.vocab_size or 2**62)
        steps, lengths = PackedWords(items, offsets).run(learn, *arguments, vocab_size, *scoring)
        total = 0
        for a, b, *_ in steps:
            tokens.append(spelling.join(tokens[a], tokens[b]))
            if (total := total + len(tokens[-1])) > MAX_VOCABULARY:
                raise InputError(
                    f"With vocab_size={self.vocab_size}, the words of source are so long that the "
                    "vocabulary is over the limit. Ask for fewer tokens, or put spaces in the text."
                )
        record = {
            "_steps": steps,
            "_corpus_lengths": lengths,
            "_training_input": (items, offsets, *arguments, *scoring),
        }
        self._replace_state(spelling, tokens, _loaded_merges=[], **record)

    @cached_property
    def steps(self) -> list[Merge]:
        """The merges in the order learned. The list is empty for a loaded tokenizer."""
        names, alphabet_size, N = (
            self.vocabulary,
            len(self) - len(self._steps),
            self._corpus_lengths,
        )
        return [
            Merge(
                names[a],
                names[b],
                names[alphabet_size + k],
                ab,
                na,
                nb,
                N[k] - N[k + 1],
                score,
                tied,
            )
            for k, (a, b, ab, na, nb, score, tied) in enumerate(self._steps)
        ]

    def _validate_merge_count(self, merges: int) -> None:
        size, max_count = len(self._get_fitted_tokens()) - len(self._steps), len(self._steps)
        if self._training_input is None:
            raise InputError("Only a tokenizer made by fit has a record of its training.")
        if not isinstance(merges, Integral) or not 0 <= merges <= max_count:
            raise InputError(
                f"merges is {merges!r}. Choose from 0 to {max_count:,} merges, which is {size:,} "
                f"to {len(self):,} tokens."
            )

    def snapshot(self, merges: int) -> Snapshot:
        """Reconstruct the training state after a number of merges.

        Parameters
        ----------
        merges : int
            The number of merges, from 0 to ``len(steps)``.

        Returns
        -------
        Snapshot
            The segmented `words` with their counts, all `pairs` by score, and the `vocabulary`.

        Raises
        ------
        InputError
            If `merges` is out of range, or the tokenizer was not created by `fit`.

        Examples
        --------
        >>> import lmcore as lm
        >>> bpe = lm.BPE(260).fit("low lower lowest slow slower")
        >>> bpe.snapshot(1).words[0]
        (['lo', 'w'], 1)
        """
        self._validate_merge_count(merges)
        items, offsets, counts, *arguments = self._training_input
        word_counts, names = counts.tolist(), self.vocabulary
        C = count_pairs(PackedWords(items, offsets).lists, word_counts, *arguments)
        for a, b, *_ in self._steps[:merges]:
            merge_everywhere(C, a, b)
        segmented = read_words(C)
        pair_ids = {pair: C.pair_ids[pair] for word in segmented for pair in zip(word, word[1:])}
        pairs = [
            Pair(
                names[a],
                names[b],
                C.pair_counts[p],
                C.token_counts[a],
                C.token_counts[b],
                score_pair(C, p),
            )
            for (a, b), p in pair_ids.items()
        ]
        words = [([names[token] for token in word], n) for word, n in zip(segmented, word_counts)]
        return Snapshot(words, sorted(pairs, key=lambda p: -p.score), names[: len(C.token_counts)])

    def truncated(self, vocab_size: int) -> Self:
        """Return the tokenizer that training would have produced at a smaller size.

        Parameters
        ----------
        vocab_size : int
            The number of tokens, from the size of the alphabet to ``len(self)``.

        Returns
        -------
        BPE or WordPiece
            A new tokenizer.

        Raises
        ------
        InputError
            If `vocab_size` is out of range, or the tokenizer was not created by `fit`.

        Examples
        --------
        >>> import lmcore as lm
        >>> bpe = lm.BPE(260).fit("low lower lowest slow slower")
        >>> bpe.truncated(257).tokenize("low")
        ['lo', 'w']
        """
        self._validate_merge_count(merges := vocab_size - len(self) + len(self._steps))
        truncated_model = copy(self)
        truncated_model.vocab_size = vocab_size
        return truncated_model._replace_state(
            self.spelling, self._tokens[:vocab_size], _steps=self._steps[:merges]
        )
