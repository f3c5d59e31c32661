import random

import numpy as np
import pytest

from lmcore.text.span_index import SpanIndex
from lmcore.text.spans import decode_spans, expand_spans, find_fields, slice_spans


def sample_words(seed, count):
    """Words of up to 45 bytes, many of which differ only in length or in their last character."""
    rng = random.Random(seed)
    return ["a" * rng.randrange(44) + rng.choice("ab\0é") for _ in range(count)]


def find_words(words):
    data = " ".join(words).encode()
    return data, *find_fields(data)[:2]


@pytest.mark.parametrize("count", [0, 1, 5, 500])
def test_decode_spans_equals_dict(count):
    for seed in range(20):
        words = sample_words(seed, count)
        distinct, ids = decode_spans(*find_words(words))
        assert distinct == list(dict.fromkeys(words))
        assert [distinct[i] for i in ids] == words


@pytest.mark.parametrize("count", [0, 1, 5, 100])
def test_find_ids_equals_dict(count):
    for seed in range(20):
        known = dict.fromkeys(sample_words(seed, count))
        ids = {word.encode(): 2 * i for i, word in enumerate(known)}
        queries = sample_words(seed + 100, 300)
        expected = [ids.get(word.encode(), -1) for word in queries]
        assert SpanIndex(ids).find_ids(*find_words(queries)).tolist() == expected


def test_find_fields_groups_fields_by_line():
    data = b" a\tbb  c\n\n d\x0ce "
    starts, lengths, offsets = find_fields(data)
    assert slice_spans(data, starts, lengths) == [b"a", b"bb", b"c", b"d\x0ce"]
    assert offsets.tolist() == [0, 3, 3, 4]


def test_expand_spans_concatenates_ranges():
    assert expand_spans(np.array([7, 1, 2]), np.array([2, 0, 3])).tolist() == [7, 8, 2, 3, 4]
