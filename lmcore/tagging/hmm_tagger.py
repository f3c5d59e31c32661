"""A bigram hidden Markov tagger, trained by counting.

P(words, tags) = Π P(tag | previous tag) · P(word | tag), with a transition from the start of the
sentence and one to its end.
"""

from typing import Any

import numpy as np

from lmcore.checks import validate_float, validate_int
from lmcore.errors import InputError
from lmcore.progress import MANY_TOKENS, show_elapsed_time
from lmcore.table import Table
from lmcore.tagging import storage
from lmcore.tagging.batches import BATCH_CELLS, EncodedCorpus, count_transitions
from lmcore.tagging.lexicon import BACKOFF_LEVELS, Lexicon
from lmcore.tagging.tagger import Tagger
from lmcore.tagging.trellis import EDGE, log
from lmcore.text.interning import Interned, validate_tokens

MIN_LEXICALIZED_COUNT = 20


def transition_probabilities(counts: np.ndarray, k: float) -> np.ndarray:
    """Return P(next tag | tag) = (C(tag, next tag) + k) / (C(tag) + k · outcomes).

    Parameters
    ----------
    counts : ndarray of shape (K + 1, K + 1)
        Transition counts. The last row counts starts, and the last column counts ends.
    k : float
        The amount added to each count.

    Returns
    -------
    ndarray of shape (K + 1, K + 1)
        The probabilities. A row whose smoothed counts are all 0 stays 0.

    Examples
    --------
    >>> from lmcore.tagging.hmm_tagger import transition_probabilities
    >>> transition_probabilities(np.array([[0.0, 2.0], [2.0, 0.0]]), k=1).tolist()
    [[0.25, 0.75], [1.0, 0.0]]
    """
    smoothed = counts + k
    smoothed[EDGE, EDGE] = 0  # A sentence has at least one word.
    totals = smoothed.sum(axis=1, keepdims=True)
    totals[totals == 0] = 1  # Avoid 0 / 0 for a tag with no counts.
    return smoothed / totals


def _select_ambiguous_pairs(data: EncodedCorpus, word_count: int) -> np.ndarray:
    """Return the frequent pairs of the words that most often lack their most frequent tag."""
    word_ids, counts = data.pairs // len(data.tags), data.pair_counts
    majority_counts = np.maximum.reduceat(counts, np.unique(word_ids, return_index=True)[1])
    minority_counts = np.bincount(word_ids, counts) - majority_counts
    ambiguous_ids = np.argsort(-minority_counts, kind="stable")[:word_count]
    is_frequent = np.minimum(minority_counts[word_ids], counts) >= MIN_LEXICALIZED_COUNT
    return data.pairs[np.isin(word_ids, ambiguous_ids) & is_frequent]


class HMMTagger(Tagger):
    """A bigram hidden Markov tagger, trained by counting.

    Parameters
    ----------
    smoothing : float
        The amount added to each transition count. With 0, nothing is smoothed, so a word or
        transition that training did not see has probability 0.
    suffixes : bool
        Whether to estimate the tags of unknown and rare words from their suffixes and shapes.
        Otherwise all unknown words are treated as one word, <unk>.
    split : int
        How many of the most ambiguous words get lexicalized states, such as ``PART/to``. With 0,
        the states are the tags.

    Raises
    ------
    ValueError
        If `smoothing` is negative, or `split` is not from 0 to 100.

    References
    ----------
    T. Brants, "TnT: a statistical part-of-speech tagger", 2000.

    Examples
    --------
    >>> import lmcore as lm
    >>> tagger = lm.HMMTagger().fit([[("the", "D"), ("dog", "N")], [("a", "D"), ("cat", "N")]])
    >>> tagger.tag(["the", "fox"])
    ['D', 'N']
    """

    SETTINGS = ("smoothing", "suffixes", "split")

    def __init__(self, smoothing: float = 0.1, suffixes: bool = True, split: int = 25) -> None:
        self.smoothing = validate_float("smoothing", smoothing, 0, 1e9)
        self.suffixes = bool(suffixes)
        self.split = validate_int("split", split, 0, 100)

    def _fit_encoded(self, data: EncodedCorpus) -> None:
        self._add_lexicalized_states(_select_ambiguous_pairs(data, self.split))
        state_count = len(self.states)
        y = self._assign_states(data.text.ids, data.y)
        self.transition_counts = count_transitions(y, data.text.offsets, state_count)
        self.A = log(transition_probabilities(self.transition_counts, self.smoothing))
        word_ids, tag_ids = np.divmod(data.pairs, len(self.tags))
        pairs = word_ids * state_count + self._assign_states(word_ids, tag_ids)
        order = pairs.argsort(kind="stable")
        with show_elapsed_time("Estimating emissions", len(y) > MANY_TOKENS):
            self._estimate_emissions(pairs[order], data.pair_counts[order])

    def _add_lexicalized_states(self, pairs: np.ndarray) -> None:
        self._lexicalized_pairs = pairs
        words = list(self.words)
        word_ids, tag_ids = np.divmod(pairs, len(self.tags))
        self.states = self.tags + [f"{self.tags[j]}/{words[w]}" for w, j in zip(word_ids, tag_ids)]
        self.labels = self.tags + [self.tags[j] for j in tag_ids]

    def _assign_states(self, word_ids: np.ndarray, tag_ids: np.ndarray) -> np.ndarray:
        """Return each (word, tag) pair's lexicalized state if it has one, and otherwise its tag."""
        K = len(self.tags)
        pairs = word_ids * np.int64(K) + tag_ids
        is_lexicalized = np.isin(pairs, self._lexicalized_pairs)
        states = tag_ids.copy()
        states[is_lexicalized] = K + np.searchsorted(self._lexicalized_pairs, pairs[is_lexicalized])
        return states

    def _estimate_emissions(self, pairs: np.ndarray, counts: np.ndarray) -> None:
        """Estimate P(state | word), and the state totals that Bayes' rule needs to invert it."""
        K = len(self.states)
        self._pairs, self._pair_counts = pairs, counts
        self._uses_suffixes = self.suffixes and self.smoothing > 0
        self.lexicon = lexicon = Lexicon(self.words, pairs, counts, K, self._uses_suffixes)
        # Good-Turing: a state emits about as many unknown words as words that occurred once.
        hapax_counts = np.bincount(pairs[lexicon.frequencies[pairs // K] == 1] % K, minlength=K)
        self._unknown_counts = hapax_counts + 1.0 if self.smoothing else np.zeros(K)
        self._totals = self._unknown_counts.copy()
        batch_size = BATCH_CELLS // K
        for start in range(0, len(self.words), batch_size):
            batch = slice(start, start + batch_size)
            p = lexicon.estimate_probabilities(lexicon.context_ids[batch])
            self._totals += np.einsum("w,wt->t", lexicon.frequencies[batch], p)
        self._totals[self._totals == 0] = 1  # All the words of such a tag are lexicalized.

    def emissions(self, words: list[str]) -> np.ndarray:
        """Compute P(word | state) for each word and state.

        Parameters
        ----------
        words : list of str
            Known or unknown words.

        Returns
        -------
        ndarray
            A row for each word, and a column for each of `states`.

        Raises
        ------
        ValueError
            If the tagger is untrained.

        Examples
        --------
        >>> import lmcore as lm
        >>> tagger = lm.HMMTagger(smoothing=0).fit([[("the", "D"), ("dog", "N"), ("cat", "N")]])
        >>> tagger.emissions(["dog"]).tolist()
        [[0.0, 0.5]]
        """
        words = validate_tokens(words)
        self._validate_ready(len(words))
        context_ids = self.lexicon.find_context_ids(words)
        word_ids = context_ids[:, -1]
        p = self.lexicon.estimate_probabilities(context_ids)
        if not self._uses_suffixes:
            p[word_ids < 0] = self._unknown_counts
        # Bayes' rule: P(word | tag) = P(tag | word) · C(word) / C(tag), with C(unknown word) = 1.
        p *= np.where(word_ids < 0, 1, self.lexicon.frequencies[word_ids])[:, None]
        return p / self._totals

    def _compute_scores(self, text: Interned) -> np.ndarray:
        p = self.emissions(text.types)
        return np.log(p, out=np.full(p.shape, -np.inf), where=p > 0)[text.ids]

    @property
    def unknown(self) -> np.ndarray:
        """P(any unknown word | state). With the emissions of the known words, it sums to 1."""
        self._require_fit()
        return self._unknown_counts / self._totals

    def guess(self, word: str) -> Table:
        """Tabulate P(tag | word) at each backoff level, for the five most probable tags.

        Parameters
        ----------
        word : str
            A known or unknown word.

        Returns
        -------
        Table
            A row for each level that has training examples, from general to specific.

        Raises
        ------
        ValueError
            If the tagger is untrained, or `word` is unknown and there is no suffix model.

        Examples
        --------
        >>> import lmcore as lm
        >>> tagger = lm.HMMTagger().fit([[("dogs", "N"), ("barked", "V")]])
        >>> tagger.guess("parked").columns
        ['clue', 'examples', 'V', 'N']
        """
        self._require_fit()
        ids = self.lexicon.find_context_ids(validate_tokens([word]))[0]
        offsets, _, counts = self.lexicon.tag_counts
        example_counts = [counts[offsets[i] : offsets[i + 1]].sum() if i >= 0 else 0 for i in ids]
        if not any(example_counts):
            raise InputError(
                f"The word {word!r} is unknown, and this tagger has no suffix model. "
                "Train it with suffixes=True and smoothing above 0."
            )
        # Row n uses only the levels up to n.
        p = self.lexicon.estimate_probabilities(np.where(np.tri(len(ids)), ids, -1))
        top_states = np.lexsort((-p.max(axis=0), -p[-1].round(2)))[:5]
        levels = zip(BACKOFF_LEVELS, example_counts, p[:, top_states].round(3).tolist())
        rows = [[level, round(n), *estimates] for level, n, estimates in levels if n]
        columns = ["clue", "examples", *(self.states[j] for j in top_states)]
        return Table(columns, rows, f"P(tag | {word!r})", highlight=[len(rows) - 1])

    def _export_fields(self) -> dict[str, Any]:
        return {
            "own": self._lexicalized_pairs,
            "transitions": self.transition_counts,
            "pairs": self._pairs,
            "counts": self._pair_counts,
        }

    def _import_fields(self, fields: dict[str, Any]) -> None:
        V, lexicalized, pairs = len(self.words), fields["own"], fields["pairs"]
        storage.validate_indices(lexicalized, (lexicalized.size,), V * len(self.tags))
        self._add_lexicalized_states(lexicalized)
        K = len(self.states)
        self.transition_counts = storage.validate_array(fields["transitions"], (K + 1, K + 1))
        storage.validate_indices(pairs, (pairs.size,), V * K)
        counts = storage.validate_indices(fields["counts"], (pairs.size,), 2**53, minimum=1)
        self._estimate_emissions(pairs, counts)
