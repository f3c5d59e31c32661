"""The behaviour that all taggers share, and the HMM tagger's estimates."""

import numpy as np
import pytest
from pytest import approx

import lmcore as lm
from lmcore.tagging import BaselineTagger, CRFTagger, HMMTagger

PETS = [list(zip(s.split(), "DNV")) for s in ("the dog runs", "the cat sleeps")]
parametrize_tagger_class = pytest.mark.parametrize(
    "tagger_class", [BaselineTagger, HMMTagger, CRFTagger]
)


@pytest.fixture(scope="module")
def sample():
    return lm.load("sample-tagged").tagged(tags="upos")


@pytest.mark.parametrize("tagger", [HMMTagger(), HMMTagger(suffixes=False), CRFTagger()])
def test_tag_uses_context_for_unknown_word(tagger):
    assert tagger.fit(PETS).tag(["the", "fox", "runs"]) == ["D", "N", "V"]
    long_sentence = ["the", "fox", "runs"] * 3400
    assert tagger.tag(long_sentence) == ["D", "N", "V"] * 3400
    assert [sum(row.values()) for row in tagger.marginals(long_sentence)] == approx(
        [1] * len(long_sentence)
    )


def test_fit_without_smoothing_gives_relative_frequencies():
    tagger = HMMTagger(smoothing=0).fit([*PETS, [("dog", "V")]])
    expected = [[0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1], [2 / 3, 0, 1 / 3, 0]]
    assert np.exp(tagger.A) == approx(np.array(expected))
    assert tagger.emissions(["dog"])[0] == approx([0, 1 / 2, 1 / 3])
    with pytest.raises(lm.InputError, match=r"no state can emit 'fox' \(word 2\)"):
        tagger.tag_all([["dog"], ["the", "fox", "runs"]])
    with pytest.raises(lm.InputError, match="can end"):
        tagger.tag(["the"])


@pytest.mark.parametrize("settings", [{}, {"suffixes": False}, {"smoothing": 0}])
def test_emissions_and_unknown_sum_to_one(sample, settings):
    tagger = HMMTagger(**settings).fit(sample)
    assert tagger.emissions(list(tagger.words)).sum(axis=0) + tagger.unknown == approx(1)
    assert np.exp(tagger.A).sum(axis=1) == approx(1)
    assert (tagger.emissions(["Blorfing"])[0] <= tagger.unknown).all()


def test_emissions_ignore_spelling_without_suffixes(sample):
    with_suffixes, without_suffixes = (
        HMMTagger(suffixes=flag).fit(sample) for flag in (True, False)
    )
    words = ["blorfed", "blorfly", "Blorf", "9073"]
    assert [with_suffixes.guess(word).columns[2] for word in words] == [
        "VERB",
        "ADV",
        "PROPN",
        "NUM",
    ]
    assert (without_suffixes.emissions(words) == without_suffixes.unknown).all()


def test_tag_uses_lexicalized_states():
    # After the tag P comes N or V equally often; only the word says which.
    tagged = [[("to", "P"), ("fish", "V")], [("of", "P"), ("fish", "N")]] * 30 + [
        [("to", "Q")]
    ] * 30
    unsplit, split = HMMTagger(split=0).fit(tagged), HMMTagger().fit(tagged)
    phrases = [["to", "fish"], ["of", "fish"]]
    assert unsplit.states == unsplit.tags and "P/to" in split.states
    assert unsplit.tag(phrases[0]) == unsplit.tag(phrases[1])
    assert split.tag_all(phrases) == [["P", "V"], ["P", "N"]]
    assert list(split.marginals(["to", "fish"])[0].items())[1] == ("P", approx(1, abs=0.01))


def test_baseline_tagger_predicts_most_frequent_tag():
    tagged = [[("a", "X"), ("a", "Y"), ("b", "Y"), ("c", "X"), ("c", "X"), ("c", "Y"), ("d", "Y")]]
    assert BaselineTagger().fit(tagged).tag(["a", "c", "new"]) == ["Y", "X", "Y"]


@parametrize_tagger_class
def test_tag_all_is_invariant_to_batches_iterators_and_empty_sentences(
    tagger_class, sample, monkeypatch
):
    sentences = [[], *([word for word, _ in s] for s in sample[200:]), []]
    expected = list(map(tagger_class().fit(sample[:200]).tag, sentences))
    monkeypatch.setattr("lmcore.tagging.batches.BATCH_CELLS", 500)
    tagger = tagger_class().fit(PETS).fit(iter([[], *sample[:200]]))
    assert tagger.tag_all(iter(sentences)) == expected
    assert tagger.tag_all([]) == tagger.tag([]) == tagger.marginals([]) == []


@parametrize_tagger_class
def test_fit_and_tag_reject_wrong_shape(tagger_class):
    for invalid in (
        "a b",
        ["ab", "cd"],
        [["ab", "cd"]],
        PETS[0],
        [[("a", 1)]],
        [[("a", "B", "c")]],
        3,
        [None],
    ):
        with pytest.raises(TypeError, match=r"like \[\[\('the', 'DET'\)"):
            tagger_class().fit(invalid)
    with pytest.raises(ValueError, match="no words"):
        tagger_class().fit([[]])
    with pytest.raises(ValueError, match="untrained"):
        tagger_class().tag(["a"])
    tagger = tagger_class().fit(PETS)
    for call, invalid in [
        (tagger.tag, "the dog"),
        (tagger.tag, PETS[0]),
        (tagger.tag_all, ["the"]),
    ]:
        with pytest.raises(TypeError, match="like"):
            call(invalid)


@parametrize_tagger_class
def test_fit_rejects_too_many_tags(tagger_class):
    with pytest.raises(lm.InputError, match="1,001 different tags.*wrong column"):
        tagger_class().fit([[("w", f"t{i}")] for i in range(1001)])


def test_fit_accepts_pairs_as_lists(sample):
    mixed = [*sample[:50], *([list(pair) for pair in sentence] for sentence in sample[50:])]
    words = ["The", "blorfs", "ran"]
    assert HMMTagger().fit(mixed).marginals(words) == HMMTagger().fit(sample).marginals(words)


def test_tag_rejects_oversized_trellis():
    tagger = HMMTagger().fit([[(f"w{i}", f"t{i}")] for i in range(1000)])
    assert tagger.tag(["w7", "w999"]) == ["t7", "t999"]
    with pytest.raises(lm.InputError, match="50,000,000 cells"):
        tagger.tag(["w1"] * 50_001)


@pytest.mark.parametrize(
    ("tagger_class", "changes"),
    [
        (HMMTagger, {"smoothing": 0, "suffixes": False, "split": 0}),
        (CRFTagger, {"templates": ["shape"], "functions": {"i": lambda words, i: i}, "l2": 9}),
    ],
)
def test_settings_take_effect_at_next_fit(tagger_class, changes, sample, tmp_path):
    tagger, words = tagger_class().fit(sample), ["The", "blorfs", "ran"]
    before = tagger.marginals(words)
    vars(tagger).update(changes)
    tagger.save(tmp_path / "tagger")
    assert tagger.marginals(words) == lm.load_tagger(tmp_path / "tagger").marginals(words) == before
    if tagger_class is CRFTagger:
        assert tagger.features(words) == tagger_class().features(words)
    known = [word for word, _ in sample[0]]
    assert tagger.fit(sample).marginals(known) == tagger_class(**changes).fit(sample).marginals(
        known
    )


def test_fit_validates_changed_settings():
    tagger = HMMTagger()
    tagger.smoothing = -1
    with pytest.raises(lm.InputError, match="smoothing must be"):
        tagger.fit(PETS)


def test_to_pandas_gives_numeric_scores():
    tagged = [[("Ann", "B-PER"), ("ran", "O"), ("Bo", "B-PER")]]
    result = BaselineTagger().fit([[*tagged[0][:2], ("far", "O")]]).evaluate(tagged)
    assert result.to_pandas()["accuracy"].tolist() == [1, 0, 2 / 3]
    assert result.spans().to_pandas()["F1"].tolist() == [2 / 3, 2 / 3]
