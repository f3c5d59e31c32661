"""Validate tagged sentences, encode them as arrays, and split sentences into batches."""

import reprlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, count, pairwise
from typing import Any, NamedTuple

import numpy as np

from lmcore.errors import InputError, ShapeError
from lmcore.progress import MANY_TOKENS, show_elapsed_time
from lmcore.text.interning import Interned, intern_tokens

TaggedSentence = Sequence[tuple[str, str]]
MAX_TAGS = 1000
BATCH_CELLS = 1_000_000  # A compiled call cannot be interrupted, so its input is limited to this.
_EXPECTED_FORM = "a list of tagged sentences, like [[('the', 'DET'), ('bill', 'NOUN')]]"


class EncodedCorpus(NamedTuple):
    """Token n has the word id ``text.ids[n]`` and the tag ``tags[y[n]]``. No sentence is empty."""

    text: Interned
    tags: list[str]  # Sorted, so that ties do not depend on the order of the sentences.
    y: np.ndarray
    pairs: np.ndarray  # Each distinct (word, tag) as word id * len(tags) + tag id, ascending.
    pair_counts: np.ndarray


def _intern_pairs(tokens: Iterable[Any], token_count: int) -> tuple[list[Any], np.ndarray]:
    """Return the distinct (word, tag) pairs, and each token's index among them."""
    ids_by_pair: dict[Any, int] = defaultdict(count().__next__)
    with show_elapsed_time("Indexing words and tags", token_count > MANY_TOKENS):
        pair_ids = np.fromiter(map(ids_by_pair.__getitem__, tokens), np.int32, token_count)
    return list(ids_by_pair), pair_ids


def encode_tagged(tagged: Iterable[TaggedSentence]) -> EncodedCorpus:
    """Validate `tagged`, and replace its words and tags by integer ids."""
    try:
        sentences = list(tagged)
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        try:
            pairs, pair_ids = _intern_pairs(chain.from_iterable(sentences), int(lengths.sum()))
        except TypeError:  # A pair may be a list, which is not hashable.
            tokens = (tuple(x) if isinstance(x, list) else x for x in chain(*sentences))
            pairs, pair_ids = _intern_pairs(tokens, int(lengths.sum()))
        if not all(isinstance(pair, tuple) for pair in pairs):
            raise TypeError
        words = intern_tokens([[word for word, _ in pairs]])
        tags = intern_tokens([[tag for _, tag in pairs]])
    except TypeError, ValueError:
        raise ShapeError(
            f"tagged must be {_EXPECTED_FORM}, but it is {reprlib.repr(tagged)}."
        ) from None
    if not pairs:
        raise InputError(f"tagged has no words. It must be {_EXPECTED_FORM}.")
    if len(tags.types) > MAX_TAGS:
        raise InputError(
            f"tagged has {len(tags.types):,} different tags, such as "
            f"{reprlib.repr(tags.types[-3:])}; the limit is {MAX_TAGS:,}. The wrong column may "
            "have been read: the tag is the second item of each pair."
        )
    sorted_tags = sorted(tags.types)
    tag_ids = np.array([sorted_tags.index(tag) for tag in tags.types])[tags.ids]
    offsets = np.concatenate([[0], lengths[lengths > 0].cumsum()])
    text = Interned(words.types, words.ids[pair_ids], offsets)
    keys = words.ids * np.int64(len(sorted_tags)) + tag_ids
    order = keys.argsort()
    counts = np.bincount(pair_ids)
    return EncodedCorpus(text, sorted_tags, tag_ids[pair_ids], keys[order], counts[order])


def split_batches(sentences: Sequence[Any], state_count: int) -> list[Any]:
    """Split `sentences` into consecutive batches of about BATCH_CELLS trellis cells."""
    offsets = list(accumulate(map(len, sentences), initial=0))
    batch_tokens = BATCH_CELLS // max(state_count, 16)
    starts = {bisect_left(offsets, n) for n in range(0, offsets[-1] + 1, batch_tokens)}
    return [sentences[i:j] for i, j in pairwise(sorted({*starts, len(sentences)}))]


def count_transitions(y: np.ndarray, offsets: np.ndarray, K: int) -> np.ndarray:
    """Return C(tag i, then tag j). The last row counts starts, and the last column counts ends."""
    states = np.insert(y, offsets, K)
    counts = np.bincount(states[:-1] * (K + 1) + states[1:], minlength=(K + 1) ** 2)
    return counts.reshape(K + 1, K + 1).astype(float)
