"""P(tag | word), for frequent, rare and unknown words.

A word has one context at each backoff level, from general to specific: its shape, its suffixes of
one to four letters, its lower-case form, and the word itself. Each context's tag counts are
smoothed with the estimate from the level before, as in TnT (Brants 2000). Shapes and suffixes are
counted on rare words only, because unknown words resemble them.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count, repeat

import numpy as np

from lmcore.jit import jit
from lmcore.tagging.features import shape
from lmcore.text.spans import rank_keys

MAX_RARE_COUNT = 10  # A more frequent word is not smoothed.
MIN_PROBABILITY = 1e-4  # A smaller estimate is set to 0, which keeps the trellis sparse.
# Each level's name, and the weight of the previous level's estimate as a pseudocount.
BACKOFF_LEVELS = {
    "any rare word": 0.0,
    "shape": 1.0,
    **{f"last {n}": 4.0 for n in (1, 2, 3, 4)},
    "in any case": 1.0,
    "itself": 0.5,
}
PSEUDOCOUNTS = np.array(list(BACKOFF_LEVELS.values()))


def _extract_contexts(word: str) -> tuple[str, ...]:
    """Return the word's context at each level but the last."""
    word_shape, lower = shape(word), word.lower()
    cased = lower + word_shape[:1]  # The marker separates the suffixes of Rowling and rolling.
    return "", word_shape, cased[-2:], cased[-3:], cased[-4:], cased[-5:], lower


@jit(error_model="numpy")
def _interpolate_levels(
    context_ids: np.ndarray, tag_counts: tuple, pseudocounts: np.ndarray, p: np.ndarray
) -> None:
    """Set p[w] = (counts + pseudocount · p[w]) / (total + pseudocount), level by level."""
    offsets, tags, counts = tag_counts
    for w in range(len(context_ids)):
        has_estimate = False
        for level in range(context_ids.shape[1]):
            context = context_ids[w, level]
            if context < 0 or offsets[context] == offsets[context + 1]:
                continue
            total = pseudocount = pseudocounts[level] if has_estimate else 0.0
            for k in range(offsets[context], offsets[context + 1]):
                total += counts[k]
            for j in range(p.shape[1]):
                p[w, j] *= pseudocount / total
            for k in range(offsets[context], offsets[context + 1]):
                p[w, tags[k]] += counts[k] / total
            has_estimate = True
        if context_ids[w, 0] >= 0:
            for j in range(p.shape[1]):
                p[w, j] = p[w, j] if p[w, j] >= MIN_PROBABILITY else 0.0


class Lexicon:
    """Tag counts by context. The word ``pairs // K`` had the tag ``pairs % K``, `counts` times."""

    def __init__(
        self,
        words: dict[str, int],
        pairs: np.ndarray,
        counts: np.ndarray,
        K: int,
        uses_suffixes: bool,
    ) -> None:
        self.words, self.K = words, K
        V = len(words)
        word_ids, tag_ids = np.divmod(pairs, K)
        self.frequencies = np.bincount(word_ids, counts, V)
        is_rare = self.frequencies <= max(MAX_RARE_COUNT, self.frequencies.min())
        is_rare_pair = is_rare[word_ids]
        # For shapes and suffixes, each rare word has a total count of 1, shared among its tags.
        type_counts = (counts / self.frequencies[word_ids])[is_rare_pair]
        # All levels share one range of context ids, in which 0 to V - 1 are the words themselves.
        self.context_ids = np.full((V, len(BACKOFF_LEVELS)), -1)
        self.context_ids[:, -1] = np.arange(V)
        self._ids_by_level: list[dict[str, int]] = []
        keys, weights, id_counter = [pairs], [counts], count(V)
        contexts_by_level = zip(*map(_extract_contexts, words)) if uses_suffixes else []
        for level, (name, contexts) in enumerate(zip(BACKOFF_LEVELS, contexts_by_level)):
            ids_by_context: dict[str, int] = defaultdict(id_counter.__next__)
            ids = np.fromiter(map(ids_by_context.__getitem__, contexts), np.int64, V)
            self._ids_by_level.append(dict(ids_by_context))
            self.context_ids[:, level] = np.where(is_rare, ids, -1)
            level_keys = ids[word_ids] * K + tag_ids
            keys.append(level_keys if name == "in any case" else level_keys[is_rare_pair])
            weights.append(counts if name == "in any case" else type_counts)
        unique_keys, inverse = rank_keys(np.concatenate(keys))
        offsets = np.searchsorted(unique_keys, np.arange(next(id_counter) + 1) * K)
        # A matrix of contexts by tags, in compressed sparse row form.
        self.tag_counts = offsets, unique_keys % K, np.bincount(inverse, np.concatenate(weights))

    def find_context_ids(self, words: Sequence[str]) -> np.ndarray:
        """Return each word's context ids, with -1 for an unseen one. The last is the word id."""
        word_ids = np.fromiter(map(self.words.get, words, repeat(-1)), np.intp, len(words))
        context_ids = self.context_ids[word_ids]
        for t in np.flatnonzero(word_ids < 0).tolist():
            ids = list(map(dict.get, self._ids_by_level, _extract_contexts(words[t]), repeat(-1)))
            context_ids[t] = ids + [-1] * (len(BACKOFF_LEVELS) - len(ids))
        return context_ids

    def estimate_probabilities(self, context_ids: np.ndarray) -> np.ndarray:
        """Return P(tag | contexts) for each word. A word with no known context gets zeros."""
        p = np.zeros((len(context_ids), self.K))
        _interpolate_levels(context_ids, self.tag_counts, PSEUDOCOUNTS, p)
        return p
