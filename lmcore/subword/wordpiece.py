"""WordPiece (Schuster and Nakajima 2012).

Training merges the pair that adds most to the corpus's likelihood (see `merging.gain`). Encoding
ignores the merges, and takes the longest matching token from left to right.
"""

from collections.abc import Container, Iterable, Sequence
from typing import Any, Self

from lmcore.errors import InputError
from lmcore.jit import register_jitable
from lmcore.subword import merging
from lmcore.subword.alphabet import CONTINUES, UNKNOWN, Alphabet
from lmcore.subword.learner import MergeLearner
from lmcore.subword.tokenizer import count_words
from lmcore.text import UNK
from lmcore.text.interning import validate_tokens

SCORES = {"likelihood": merging.GAIN, "ratio": merging.RATIO}


@register_jitable
def learn_wordpiece_merges(
    words: merging.Words,
    word_counts: Sequence[int],
    alphabet_size: int,
    vocab_size: int,
    scoring: int,
) -> tuple[list[merging.Step], list[int]]:
    """Learn as BPE does, but rescore every pair that contains a or b, whose counts have fallen."""
    C = merging.count_pairs(words, word_counts, alphabet_size, scoring)
    queue, merges = merging.build_queue(C), []
    pair_ids_by_token, new_pair_ids = [[0] for _ in range(alphabet_size)], range(1, len(C.pairs))
    while len(C.token_counts) < vocab_size and merging.refresh_queue(queue, C):
        for p in new_pair_ids:
            for token in C.pairs[p]:
                pair_ids_by_token[token].append(p)
        best_pair = merging.pop_best_pair(queue, C)
        new_pair_ids = merging.merge_everywhere(C, best_pair[0], best_pair[1])
        for token in best_pair[0], best_pair[1]:
            merging.enqueue_pairs(queue, C, pair_ids_by_token[token])
        merging.enqueue_pairs(queue, C, new_pair_ids)
        if len(queue) > 3 * len(C.pairs):  # most entries are stale
            queue = merging.build_queue(C)
        pair_ids_by_token.append([0])
        merges.append(best_pair)
    return merges, C.corpus_lengths


def longest_match(word: str, vocabulary: Container[str], max_length: int, marker: str) -> list[str]:
    """Take the longest token that fits at the left, and repeat. Later tokens carry the marker."""
    tokens, start = [], 0
    while start < len(word):
        for end in range(min(start + max_length, len(word)), start, -1):
            token = marker + word[start:end] if start else word[:end]
            if token in vocabulary:
                break
        else:  # no token fits, so as in BERT the whole word is unknown
            return [UNKNOWN]
        tokens.append(token)
        start = end
    return tokens


class WordPiece(MergeLearner):
    """A tokenizer that merges pairs by their gain in likelihood, and encodes by longest match.

    Parameters
    ----------
    vocab_size : int or None, default 2000
        The number of tokens, including the alphabet. None continues until nothing is left to learn.
    alphabet : {"bytes", "characters"}, default "bytes"
        Bytes encode any string without loss. Characters give BERT's form, in which white space
        separates words and ``##`` marks a token that continues a word.
    score : {"likelihood", "ratio"}, default "likelihood"
        How pairs are ranked. The ratio, C(a b) / (C(a) C(b)), favours rare pairs.

    Raises
    ------
    InputError
        If `alphabet` or `score` is unknown, or `vocab_size` is smaller than the alphabet.

    References
    ----------
    Schuster and Nakajima (2012), "Japanese and Korean Voice Search".

    Examples
    --------
    >>> import lmcore as lm
    >>> lm.WordPiece(7, "characters").fit({"hug": 10, "hugs": 5}).tokenize("hugs")
    ['hug', '##s']
    """

    def __init__(
        self, vocab_size: int | None = 2000, alphabet: str = "bytes", score: str = "likelihood"
    ) -> None:
        self.score = score
        super().__init__(vocab_size, alphabet)

    @classmethod
    def from_vocabulary(cls, tokens: Iterable[str]) -> Self:
        """Create a tokenizer over characters with the given tokens and ``<unk>``.

        Parameters
        ----------
        tokens : iterable of str
            The tokens. ``##`` marks one that continues a word.

        Returns
        -------
        WordPiece
            The tokenizer.

        Raises
        ------
        InputError
            If a token is not a string, or contains white space.

        Examples
        --------
        >>> import lmcore as lm
        >>> lm.WordPiece.from_vocabulary(["hug", "##s"]).tokenize("hugs bum")
        ['hug', '##s', '<unk>']
        """
        model = cls(None, "characters")
        names = count_words(
            {name: 1 for name in validate_tokens(tokens) if name != UNK}, model.spelling
        )
        marked_tokens = [
            CONTINUES + name[2:] if name[:2] == "##" != name else name for name in names
        ]
        return model._replace_state(model.spelling, [UNKNOWN, *marked_tokens])

    def _get_marker(self) -> str:
        return CONTINUES

    def _validate_parameters(self) -> Alphabet:
        if self.score not in list(SCORES):
            raise InputError(f"score must be 'likelihood' or 'ratio', not {self.score!r}.")
        return super()._validate_parameters()

    def _learn(self, spelling: Alphabet, counts: dict[str, int]) -> None:
        self._run_learner(learn_wordpiece_merges, spelling, counts, SCORES[self.score])

    def _segment_words(self, words: list[str]) -> list[list[int]]:
        ids, max_length, marker = self._ids, self._max_token_length, self.spelling.marker
        return [[ids[t] for t in longest_match(word, ids, max_length, marker)] for word in words]

    def _serialize_model(self, names: list[str]) -> dict[str, Any]:
        return {"type": "WordPiece", "vocab": {name: i for i, name in enumerate(names)}}
