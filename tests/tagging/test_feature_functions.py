"""The features that a CRF derives from a feature function's result."""

from pathlib import Path

import numpy as np
import pytest

import lmcore as lm

TAGGED = [[("up", "U")], [("down", "D")]] * 10


def embed_word(words, i):
    return [1.0, -0.5] if words[i] == "up" else [-1.0, 0.25]


@pytest.mark.parametrize(
    "vector",
    [[1.0, -1.0], (1.0, -1.0), np.array([1, -1], np.float32), [1, 0], [True, False]],
    ids=repr,
)
def test_fit_gives_each_position_its_own_weight(vector, tmp_path):
    functions = {"vector": lambda words, i: vector if words[i] == "up" else vector[::-1]}
    tagger = lm.CRFTagger([], functions).fit(TAGGED)
    assert tagger.tag_all([["up"], ["down"]]) == [["U"], ["D"]]
    tagger.save(path := tmp_path / "crf.tagger")
    assert path.read_bytes().startswith(b"lmcore-tagger 2 ")
    assert lm.load_tagger(path, functions).marginals(["up"]) == tagger.marginals(["up"])


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ([0.5, -1.0], {"f[0]": 0.5, "f[1]": -1.0}),
        (["a", "b", "a"], {"f=a": 2.0, "f=b": 1.0}),
        ({"v": [[0.5], [2.0]]}, {"f.v[0][0]": 0.5, "f.v[1][0]": 2.0}),
        ({3, 4}, {"f=3": 1.0, "f=4": 1.0}),
    ],
)
def test_features_lists_the_values_that_scoring_uses(result, expected):
    tagger = lm.CRFTagger([], {"f": lambda words, i: result}).fit([*TAGGED, [("up", "U")]])
    assert tagger.features(["up"]) == [expected]
    weights = dict(zip(tagger.index.get_names(range(len(tagger.W))), tagger.W))
    scores = sum(value * weights[name] for name, value in expected.items())
    assert tagger.trellis(["up"]).B[0] == pytest.approx(scores, abs=1e-6)


def test_features_rejects_set_of_floats():
    with pytest.raises(lm.InputError, match="Return a list or a dict"):
        lm.CRFTagger([], {"f": lambda words, i: {0.5, 1.5}}).features(["up"])


def test_load_tagger_keeps_summed_list_features_of_format_1(tmp_path):
    path = Path(__file__).with_name("format1") / "crf-list-feature.tagger"
    tagger = lm.load_tagger(path, [embed_word])
    tagger.save(tmp_path / "copy.tagger")
    assert (tmp_path / "copy.tagger").read_bytes() == path.read_bytes()
    assert tagger.features(["up"]) == [{"embed_word": 0.5}]
    assert tagger.tag_all([["up"], ["down"]]) == [["U"], ["D"]]
    # The probability that version 0.2.0, which wrote the file, computes.
    assert tagger.marginals(["up"])[0]["U"] == pytest.approx(0.922477, abs=1e-6)
    assert tagger.fit(TAGGED).features(["up"]) == [{"embed_word[0]": 1, "embed_word[1]": -0.5}]
