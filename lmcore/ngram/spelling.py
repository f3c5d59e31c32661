"""A noisy-channel spelling corrector, and minimum edit distance.

It also corrects real-word errors ("form" for "from"). Every edit is equally likely, and words are
never split or joined.
"""

from collections.abc import Sequence
from functools import lru_cache
from reprlib import repr as brief
from typing import NamedTuple

import numpy as np

from lmcore.checks import validate_float, validate_int
from lmcore.errors import ShapeError
from lmcore.ngram.entropy import surprisal
from lmcore.ngram.model import NgramModel
from lmcore.text import UNK, Vocabulary, lower_case
from lmcore.text.interning import validate_tokens

MAX_WORD_LENGTH = 40
MIN_PROBABILITY = 1e-30  # replaces a probability of 0, so that candidates can still be ranked
EDITS_PER_LETTER = 10  # approximate: deletion, transposition, and nearby keys
NEW_WORD_RATE = 0.02  # about the share of words in new text that a million-word corpus lacks


def edit_table(
    source: Sequence[str], target: Sequence[str], substitution: int = 1, swaps: bool = False
) -> list[list[int]]:
    """D[i][j] is the least cost of editing source[:i] into target[:j]. The answer is D[-1][-1].

    Parameters
    ----------
    source, target : str or sequence of str
        The two sequences.
    substitution : int, default=1
        The cost of a substitution. An insertion or deletion costs 1.
    swaps : bool, default=False
        Whether transposing two adjacent items is one edit.

    Returns
    -------
    list of list of int
        The table D, with ``len(source) + 1`` rows and ``len(target) + 1`` columns.

    References
    ----------
    Wagner and Fischer (1974). The String-to-String Correction Problem.

    Examples
    --------
    >>> from lmcore.ngram import edit_table
    >>> edit_table("intention", "execution", substitution=2)[-1][-1]
    8
    """
    # Row 0 is all insertions and column 0 all deletions. The loop overwrites the other cells.
    D = [[i + j for j in range(len(target) + 1)] for i in range(len(source) + 1)]
    for i in range(1, len(source) + 1):
        for j in range(1, len(target) + 1):
            delete = D[i - 1][j] + 1
            insert = D[i][j - 1] + 1
            substitute = D[i - 1][j - 1] + (0 if source[i - 1] == target[j - 1] else substitution)
            D[i][j] = min(delete, insert, substitute)
            if swaps and i > 1 and j > 1 and source[i - 2 : i] == target[j - 2 : j][::-1]:
                D[i][j] = min(D[i][j], D[i - 2][j - 2] + 1)
    return D


class Candidate(NamedTuple):
    """One possible intended word, with its edit distance, surprisals and posterior probability."""

    word: str
    edits: int
    channel_bits: float  # the surprisal of the typing, given this intended word
    language_bits: float  # the surprisal of this word, and of those whose history it is in
    posterior: float


class Speller:
    """A noisy-channel spelling corrector.

    Parameters
    ----------
    model : NgramModel
        A fitted model of words.
    error_rate : float, default=0.02
        The probability that any one word is mistyped.

    Raises
    ------
    InputError
        If `model` is not a fitted `NgramModel`, or `error_rate` is not between 0 and 0.99.

    References
    ----------
    Mays, Damerau and Mercer (1991). Context Based Spelling Correction.

    Examples
    --------
    >>> import lmcore as lm
    >>> model = lm.NgramModel(2).fit([["sign", "the", "form"], ["far", "from", "it"]] * 50)
    >>> lm.ngram.Speller(model).correct(["sign", "the", "from"])
    ['sign', 'the', 'form']
    """

    def __init__(self, model: NgramModel, error_rate: float = 0.02) -> None:
        if not isinstance(model, NgramModel):
            raise ShapeError(f"model must be a fitted NgramModel, but it is {brief(model)}.")
        self.model, self.error_rate = model, validate_float("error_rate", error_rate, 1e-12, 0.99)
        self._vocabulary: Vocabulary | None = None
        self._update_index()

    def _update_index(self) -> None:
        """Index the vocabulary of ``model``, unless it is the one that was indexed last."""
        if (vocabulary := self.model.vocabulary) is self._vocabulary:
            return
        self._words = np.array(sorted(filter(_is_word, vocabulary), key=len), str)
        self._is_lower_case = all(word == word.lower() for word in self._words.tolist())
        self._letter_counts = _count_letters(self._words)
        self._character_model = NgramModel(4).fit(list(map(list, vocabulary)))
        self._cached_neighbours = lru_cache(10_000)(self._search_neighbours)
        self._vocabulary = vocabulary

    def find_neighbours(self, typed: str) -> dict[str, int]:
        """Find the known words within one edit of a known word, or two edits of an unknown word.

        Parameters
        ----------
        typed : str
            The word as typed.

        Returns
        -------
        dict of str to int
            Each word with its edit distance, including `typed` at distance 0.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2).fit([["sign", "the", "form"], ["far", "from", "it"]] * 50)
        >>> lm.ngram.Speller(model).find_neighbours("form")
        {'form': 0, 'from': 1}
        """
        self._update_index()
        return self._cached_neighbours(typed)

    def _search_neighbours(self, typed: str) -> dict[str, int]:
        distances, max_edits = {typed: 0}, 1 if typed in self.model.vocabulary else 2
        if _is_word(typed):
            # An edit adds and removes at most one letter each, which excludes most words.
            count_differences = self._letter_counts - _count_letters(np.array([typed]))
            is_near = (
                np.maximum(
                    count_differences.clip(min=0).sum(0), -count_differences.clip(max=0).sum(0)
                )
                <= max_edits
            )
            for word in self._words[is_near].tolist():
                if (edits := edit_table(typed, word, swaps=True)[-1][-1]) <= max_edits:
                    distances[word] = edits
        return distances

    def candidates(self, sentence: Sequence[str], position: int) -> list[Candidate]:
        """Rank the words that may have been intended at one position.

        Parameters
        ----------
        sentence : sequence of str
            The tokens as typed.
        position : int
            The index of the word.

        Returns
        -------
        list of Candidate
            Tuples of ``word``, ``edits``, ``channel_bits``, ``language_bits`` and ``posterior``,
            most probable first.

        Raises
        ------
        InputError
            If `position` is not an index of `sentence`.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2).fit([["sign", "the", "form"], ["far", "from", "it"]] * 50)
        >>> candidates = lm.ngram.Speller(model).candidates(["far", "form", "it"], 1)
        >>> [candidate.word for candidate in candidates]
        ['from', 'form']
        """
        sentence = self._fold_case(sentence)
        return self._rank_candidates(
            sentence, validate_int("position", position, 0, len(sentence) - 1)
        )

    def _rank_candidates(self, sentence: list[str], i: int) -> list[Candidate]:
        """Apply Bayes' rule: P(word | typed) is proportional to P(typed | word) × P(word)."""
        neighbours = self.find_neighbours(sentence[i])
        words, edits = list(neighbours), np.array(list(neighbours.values()))
        p_edit = self.error_rate / (EDITS_PER_LETTER * max(len(sentence[i]), 1))
        channel = surprisal(np.where(edits == 0, 1 - self.error_rate, p_edit**edits))
        language = self._compute_language_bits(sentence, i, words)
        bits = channel + language
        posterior = np.exp2(bits.min() - bits)
        columns = edits, channel, language, posterior / posterior.sum()
        ranked = map(Candidate, words, *(column.tolist() for column in columns))
        return sorted(ranked, key=lambda candidate: -candidate.posterior)

    def _compute_language_bits(self, sentence: list[str], i: int, words: list[str]) -> np.ndarray:
        """Score the n-grams that contain position `i`. The others are equal for all `words`."""
        n = self.model.order
        left_context, right_context = sentence[max(i - n + 1, 0) : i], sentence[i + 1 : i + n]
        p = self.model.token_probs([[*left_context, word, *right_context] for word in words])
        p = p.reshape(len(words), -1)[:, len(left_context) : len(left_context) + n]
        bits = surprisal(np.maximum(p, MIN_PROBABILITY)).sum(axis=1)
        return bits + [
            0 if w in self.model.vocabulary else self._compute_new_word_bits(w) for w in words
        ]

    def _compute_new_word_bits(self, word: str) -> float:
        """Compute the bits, in addition to those of ``<unk>``, that spell an unknown `word`."""
        rescale = NEW_WORD_RATE / max(self.model.prob(UNK), MIN_PROBABILITY)
        return surprisal(rescale) - self._character_model.sentence_logprob(list(word))

    def correct(self, sentence: Sequence[str]) -> list[str]:
        """Replace each word of `sentence` with its most probable candidate.

        Parameters
        ----------
        sentence : sequence of str
            The tokens as typed.

        Returns
        -------
        list of str
            The corrected tokens, with the capitalization of the typed ones.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2).fit([["sign", "the", "form"], ["far", "from", "it"]] * 50)
        >>> lm.ngram.Speller(model).correct(["Sing", "teh", "form"])
        ['Sign', 'the', 'form']
        """
        typed = validate_tokens(sentence)
        folded, corrected = self._fold_case(typed), self._fold_case(typed)
        # Correct unknown words first, because they are context for the adjacent words.
        for i in sorted(range(len(typed)), key=lambda i: folded[i] in self.model.vocabulary):
            corrected[i] = self._rank_candidates(corrected, i)[0].word
        return [
            word if old == new else new if word == old else _copy_case(new, word)
            for word, old, new in zip(typed, folded, corrected)
        ]

    def _fold_case(self, sentence: Sequence[str]) -> list[str]:
        self._update_index()
        return [
            lower_case(word) if self._is_lower_case else word for word in validate_tokens(sentence)
        ]


def _count_letters(words: np.ndarray) -> np.ndarray:
    """Return a column of letter counts for each word, with code points hashed modulo 32."""
    codes = words.view(np.int32).reshape(len(words), words.itemsize // 4)
    return np.array([((codes > 0) & (codes % 32 == i)).sum(1) for i in range(32)], np.int8)


def _is_word(token: str) -> bool:
    """Return whether `token` is alphabetic. Numbers and punctuation are never corrected."""
    return len(token) <= MAX_WORD_LENGTH and token.replace("'", "").isalpha()


def _copy_case(word: str, template: str) -> str:
    return word.upper() if template.isupper() and len(template) > 1 else word.capitalize()
