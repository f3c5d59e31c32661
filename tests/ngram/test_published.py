"""Figures printed in textbooks and lectures. SLP is Jurafsky and Martin, 3rd edition draft."""

import numpy as np
import pytest
from pytest import approx

import lmcore as lm
from lmcore.ngram import entropy, good_turing, huffman_code, perplexity
from lmcore.ngram.sampling import temper


def approx_printed(figure):
    """Within half a unit of the last digit."""
    return approx(float(figure), abs=0.5001 * 10 ** -len(figure.partition(".")[2]))


def test_mle_matches_slp_i_am_sam():
    text = ["I am Sam", "Sam I am", "I do not like green eggs and ham"]
    model = lm.NgramModel(2, lm.MLE()).fit([line.split() for line in text])
    bigrams = ["<s> I", "<s> Sam", "I am", "Sam </s>", "am Sam", "I do"]
    probs = [model.prob(word, [previous]) for previous, word in map(str.split, bigrams)]
    assert probs == approx([2 / 3, 1 / 3, 2 / 3, 1 / 2, 1 / 2, 1 / 3])


WORDS = ["i", "want", "to", "eat", "chinese", "food", "lunch", "spend"]
UNIGRAMS = [2533, 927, 2417, 746, 158, 1093, 341, 278]
BIGRAMS = """5 827 0 9 0 0 0 2
2 0 608 1 6 6 5 1
2 0 4 686 2 0 6 211
0 0 2 0 16 2 42 0
1 0 0 0 0 82 1 0
15 0 15 0 1 4 0 0
2 0 0 0 0 1 0 0
1 0 1 0 0 0 0 0"""
# The book prints .00092 for "food chinese", which is 0.000915, and .098 for five cells of 0.0985.
MLE_TABLE = """.002 .33 0.00000 .0036 0.00000 0.00000 0.00000 .00079
.0022 0.00000 .66 .0011 .0065 .0065 .0054 .0011
.00083 0.00000 .0017 .28 .00083 0.00000 .0025 .087
0.00000 0.00000 .0027 0.00000 .021 .0027 .056 0.00000
.0063 0.00000 0.00000 0.00000 0.00000 .52 .0063 0.00000
.014 0.00000 .014 0.00000 .000915 .0037 0.00000 0.00000
.0059 0.00000 0.00000 0.00000 0.00000 .0029 0.00000 0.00000
.0036 0.00000 .0036 0.00000 0.00000 0.00000 0.00000 0.00000"""
ADD_ONE_TABLE = """.0015 .21 .00025 .0025 .00025 .00025 .00025 .00075
.0013 .00042 .26 .00084 .0029 .0029 .0025 .00084
.00078 .00026 .0013 .18 .00078 .00026 .0018 .055
.00046 .00046 .0014 .00046 .0078 .0014 .02 .00046
.0012 .00062 .00062 .00062 .00062 .052 .0012 .00062
.0063 .00039 .0063 .00039 .00079 .002 .00039 .00039
.0017 .00056 .00056 .00056 .00056 .0011 .00056 .00056
.0012 .00058 .0012 .00058 .00058 .00058 .00058 .00058"""
RECONSTITUTED = """3.8 527 .64 6.4 .64 .64 .64 1.9
1.2 .39 238 .78 2.7 2.7 2.3 .78
1.9 .63 3.1 430 1.9 .63 4.4 133
.34 .34 1 .34 5.8 1 15 .34
.2 .0985 .0985 .0985 .0985 8.2 .2 .0985
6.9 .43 6.9 .43 .86 2.2 .43 .43
.57 .19 .19 .19 .19 .38 .19 .19
.32 .16 .32 .16 .16 .16 .16 .16"""


def build_restaurant_counts():
    """A corpus with the Berkeley Restaurant Project's published counts, and its V of 1446."""
    table = np.array(BIGRAMS.split(), int).reshape(8, 8)
    arcs = {word: list(np.repeat(WORDS, row)) for word, row in zip(WORDS, table)}
    starts = np.array(UNIGRAMS) - table.sum(axis=0)
    sentences = []
    for first in np.repeat(WORDS, starts):
        sentences.append(sentence := [first])
        while arcs[sentence[-1]]:
            sentence.append(arcs[sentence[-1]].pop())
    others = [f"word{i}" for i in range(1446 - len(WORDS) - 2)]
    counts = lm.ngram.NgramCounts(sentences, 2, vocabulary=WORDS + others)
    assert [counts.count([word]) for word in WORDS] == UNIGRAMS
    return counts


@pytest.mark.parametrize(
    "smoothing, table, scale",
    [
        (lm.MLE(), MLE_TABLE, [1] * 8),
        (lm.AddK(1), ADD_ONE_TABLE, [1] * 8),
        (lm.AddK(1), RECONSTITUTED, UNIGRAMS),
    ],
    ids=["mle", "add-one", "reconstituted"],
)
def test_prob_matches_slp_restaurant_tables(smoothing, table, scale):
    model = lm.NgramModel(2, smoothing).fit(build_restaurant_counts())
    actual = [
        n * model.prob(word, [previous]) for previous, n in zip(WORDS, scale) for word in WORDS
    ]
    assert actual == [approx_printed(figure) for figure in table.split()]


def test_add_k_matches_slp_restaurant_discounts():
    mle = lm.NgramModel(2, lm.MLE()).fit(build_restaurant_counts())
    add_one = mle.with_smoothing(lm.AddK(1))
    for previous, word, discount in [("want", "to", ".39"), ("chinese", "food", ".10")]:
        assert add_one.prob(word, [previous]) / mle.prob(word, [previous]) == approx_printed(
            discount
        )


def test_sentence_logprob_matches_slp_english_food(tmp_path):
    sentence = ["<s>", "i", "want", "english", "food", "</s>"]
    steps = zip(np.log10([0.25, 0.33, 0.0011, 0.5, 0.68]), sentence, sentence[1:])
    lines = ["\\data\\", "ngram 1=7", "ngram 2=5", "\\1-grams:"]
    lines += [f"-1 {word}" for word in ["<unk>", *sentence]]
    lines += ["\\2-grams:", *(" ".join(map(str, step)) for step in steps), "\\end\\"]
    (tmp_path / "m.arpa").write_text("\n".join(lines))
    model = lm.load_arpa(tmp_path / "m.arpa")
    assert 10 ** model.sentence_logprob(sentence[1:-1], base=10) == approx_printed(".000031")


def test_perplexity_matches_slp_colours_and_digits():
    seen = {"red": 0.8, "blue": 0.2}
    assert perplexity(seen, dict.fromkeys(["red", "green", "blue"], 1 / 3)) == approx(3)
    skewed = perplexity(seen, {"red": 0.8, "green": 0.1, "blue": 0.1})
    assert skewed == approx_printed("1.89")
    assert skewed**-5 == approx(0.04096)
    assert perplexity([0.1] * 10) == approx(10)
    assert perplexity([0.9, 0.1] + [0] * 8, [0.91] + [0.01] * 9) == approx_printed("1.72529")


def test_entropy_matches_slp_horse_race():
    assert entropy([1 / 2, 1 / 4, 1 / 8, 1 / 16] + [1 / 64] * 4) == 2
    assert entropy([1 / 8] * 8) == 3


def test_good_turing_matches_goodman_fishing_example():
    catch = ["carp"] * 10 + ["perch"] * 3 + ["whitefish"] * 2 + ["trout", "salmon", "eel"]
    N = np.bincount(np.unique(catch, return_counts=True)[1], minlength=12)
    N[0] = 1  # all the unseen species, taken together
    assert good_turing(N, 0) / len(catch) == approx(3 / 18)
    assert good_turing(N, 1) == approx(2 / 3)
    assert good_turing(N, 1) / len(catch) == approx(1 / 27)
    assert good_turing(N, 3) == good_turing(N, 10) == 0


@pytest.mark.parametrize(
    "temperature, cheese", [(1, ".40"), (0.5, ".31"), (0.2, ".12"), (0, ".00")]
)
def test_temper_matches_cs324_example(temperature, cheese):
    p = temper(np.array([0.4, 0.6]), temperature)
    assert p[0] == approx_printed(cheese)
    assert p.sum() == approx(1)


def test_huffman_code_matches_slp_horse_race():
    p = dict(zip("abcdefgh", [1 / 2, 1 / 4, 1 / 8, 1 / 16] + [1 / 64] * 4))
    code = huffman_code(p)
    assert [len(code[horse]) for horse in p] == [1, 2, 3, 4, 6, 6, 6, 6]
    assert not any(code[a].startswith(code[b]) for a in p for b in p if a != b)
