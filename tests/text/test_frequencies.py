import random
from collections import Counter

import numpy as np
import pytest

import lmcore as lm
from lmcore.text import fit_heaps, fit_zipf, ngram_frequencies, vocabulary_growth
from lmcore.text.frequencies import METHODS


def test_time_machine_counts_match_d2l(real):
    text = real("time-machine").text
    tokens = lm.tokenize(text, "letters")
    assert dict(Counter(tokens).most_common(10)) == {
        **{"the": 2261, "i": 1267, "and": 1245, "of": 1155, "a": 816},
        **{"to": 695, "was": 552, "in": 541, "that": 443, "my": 440},
    }
    line = lm.tokenize(text.split("\n")[10], "letters")
    assert line[:6] == "twinkled and his usually pale face".split()
    assert len(tokens) == 32_775
    assert [len(ngram_frequencies(tokens, n)) for n in (1, 2, 3)] == [4_579, 20_234, 29_882]


@pytest.mark.parametrize("method", METHODS)
def test_fit_zipf_recovers_exact_law(method):
    law = fit_zipf(5000 / np.arange(1, 2001) ** 1.2, first=5, last=1500, method=method)
    assert law == pytest.approx((5000, 1.2), rel=5e-3)


def test_maximum_likelihood_recovers_the_law_behind_a_sample():
    counts = Counter(random.Random(0).choices(range(200), np.arange(1, 201) ** -1.1, k=50_000))
    assert fit_zipf(counts, method="maximum likelihood").alpha == pytest.approx(1.1, abs=0.02)


def test_fit_heaps_recovers_exact_law():
    tokens = random.Random(0).choices("abcdefghij", k=40)
    assert list(vocabulary_growth(tokens)) == [len(set(tokens[: i + 1])) for i in range(40)]
    assert fit_heaps(3 * np.arange(1, 5001) ** 0.6) == pytest.approx((3, 0.6), rel=1e-3)


@pytest.mark.parametrize(
    "call",
    [
        lambda: fit_zipf({"a": 3}),
        lambda: fit_zipf([3, 2, 1], first=0),
        lambda: fit_zipf([3, 2, 1], method="eye"),
        lambda: fit_heaps(vocabulary_growth([])),
        lambda: ngram_frequencies("a b", 2),
        lambda: ngram_frequencies(["a"], 0),
    ],
)
def test_fit_functions_reject_invalid_input(call):
    with pytest.raises(lm.InputError):
        call()
