"""Validate tokenized sentences, and convert their words to integer ids."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count, pairwise
from reprlib import repr as brief
from typing import Any, NamedTuple

import numpy as np

from lmcore.errors import ShapeError
from lmcore.progress import MANY_TOKENS, show_elapsed_time

_FORM = "a list of sentences, each a list of strings, like [['the', 'time'], ['it', 'ran']]"


class Interned(NamedTuple):
    """Sentence ``i`` is ``ids[offsets[i]:offsets[i + 1]]``; id ``j`` stands for ``types[j]``."""

    types: list[str]  # in order of first appearance
    ids: np.ndarray  # int32
    offsets: np.ndarray  # int64


def validate_sentences(sentences: Iterable[Sequence[str]]) -> list[Sequence[str]]:
    """Return `sentences` as a list. A string is rejected, since it would iterate as characters."""
    if isinstance(sentences, str | bytes) or not isinstance(sentences, Iterable):
        raise ShapeError(f"Expected {_FORM}, but got {brief(sentences)}.")
    sentence_list = list(sentences)
    for item_type in set(map(type, sentence_list)):
        if issubclass(item_type, str | bytes) or not issubclass(item_type, Sequence | np.ndarray):
            invalid_item = next(
                sentence for sentence in sentence_list if type(sentence) is item_type
            )
            raise ShapeError(f"Expected {_FORM}, but one sentence is {brief(invalid_item)}.")
    return sentence_list


def validate_tokens(tokens: Iterable[str]) -> list[str]:
    """Return `tokens` as a list, which must contain only strings."""
    if type(tokens) is list or (
        isinstance(tokens, Iterable) and not isinstance(tokens, str | bytes)
    ):
        tokens = list(tokens)
        try:
            "".join(tokens)  # the quickest way to learn that all are strings
        except TypeError:
            pass
        else:
            return tokens
    raise ShapeError(f"Expected a list of tokens, like ['the', 'time'], but got {brief(tokens)}.")


def intern_tokens(sentences: Iterable[Sequence[str]] | Interned) -> Interned:
    """Assign an id to each distinct word, and concatenate the sentences in one array."""
    if isinstance(sentences, Interned):  # done once, for several models
        return sentences
    sentence_list = validate_sentences(sentences)
    offsets = np.zeros(len(sentence_list) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, sentence_list), np.int64, len(sentence_list)), out=offsets[1:])
    index: dict[str, int] = defaultdict(count().__next__)
    try:
        with show_elapsed_time("Indexing words", offsets[-1] > MANY_TOKENS):
            ids = np.fromiter(
                map(index.__getitem__, chain.from_iterable(sentence_list)), np.int32, offsets[-1]
            )
    except TypeError:
        raise ShapeError(f"Expected {_FORM}, but the lists nest deeper than that.") from None
    if not all(issubclass(item_type, str) for item_type in set(map(type, index))):
        invalid_item = next(word for word in index if not isinstance(word, str))
        raise ShapeError(f"Expected {_FORM}, but one token is {brief(invalid_item)}.")
    return Interned(list(index), ids, offsets)


def decode_ids(names: Sequence[Any], ids: np.ndarray, offsets: np.ndarray) -> list[list[Any]]:
    """Replace each id by its entry in `names`, and split the result at `offsets`."""
    decoded = np.fromiter(names, object, len(names)).take(ids)
    return [decoded[start:stop].tolist() for start, stop in pairwise(offsets.tolist())]
