"""Comparisons that the probability of <unk> does not decide."""

import math

import pytest
from pytest import approx

import lmcore as lm
from lmcore.ngram import compare

TRAIN = [["a", "b"], ["a", "c"], ["b", "a", "b"]]


@pytest.fixture(scope="module")
def novel_split(real):
    sentences = real("time-machine").lowered
    return [s for index, s in enumerate(sentences) if index % 10 != 9], sentences[9::10]


def test_bits_per_character_adds_spelling_of_each_unknown_token():
    model = lm.NgramModel(2, lm.AddK(1)).fit(TRAIN)
    byte_model = lm.NgramModel(4, vocabulary=[chr(byte) for byte in range(256)])
    byte_model.fit([["a"], ["b"], ["c"], list("<unk>")])
    spelling_bits = -2 * byte_model.sentence_logprob(["z"]) - byte_model.sentence_logprob(
        ["\xc3", "\xa9"]
    )
    sentences = [["z", "a", "z"], ["é"]]
    expected = (model.evaluate(sentences).bits + spelling_bits) / 8
    assert model.bits_per_character(sentences, "z a z\né\n") == approx(expected)
    assert model.bits_per_character(iter(sentences), 8) == approx(expected)
    assert model.bits_per_character(model.counts.events(sentences), 8) == approx(expected)


def test_bits_per_character_does_not_reward_small_vocabulary(novel_split):
    train, test = novel_split
    text = "\n".join(map(" ".join, test))
    full, small = (lm.NgramModel(3, min_count=count).fit(train) for count in (1, 50))
    assert small.perplexity(test) < full.perplexity(test) / 10
    assert small.bits_per_character(test, text) > full.bits_per_character(test, text)


def test_bits_per_character_supports_arpa_model_and_empty_vocabulary(tmp_path):
    model = lm.NgramModel(2).fit(TRAIN)
    model.save_arpa(tmp_path / "model.arpa")
    expected = model.bits_per_character([["a", "zebra"]], 7)
    loaded = lm.load_arpa(tmp_path / "model.arpa")
    assert loaded.bits_per_character([["a", "zebra"]], 7) == approx(expected, rel=0.05)
    empty = lm.NgramModel(2, vocabulary=[]).fit(TRAIN)
    assert 4 < empty.bits_per_character([["zebra"]], 5) < math.inf


def test_bits_per_character_rejects_unk_token():
    with pytest.raises(lm.InputError, match="contains the token <unk>"):
        lm.NgramModel(2).fit(TRAIN).bits_per_character([["a", "<unk>"]], 7)


@pytest.mark.parametrize("min_count", [1, 2])
@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("smoother", [lm.Katz(), lm.KneserNey(), lm.AddK(1)], ids=repr)
def test_compare_known_word_perplexity_matches_brute_force(smoother, order, min_count):
    model = lm.NgramModel(order, smoother, min_count).fit(TRAIN)
    sentence = ["<s>", "a", "zebra", "b", "c", "a", "</s>"]
    probabilities = []
    for index, word in enumerate(sentence[1:], 1):
        if word in model.vocabulary:
            distribution = model.distribution(sentence[:index])
            known_mass = sum(p for outcome, p in distribution.items() if outcome != "<unk>")
            probabilities.append(distribution[word] / known_mass)
    table = compare({"model": model}, [sentence[1:-1]]).to_pandas()
    expected = math.prod(probabilities) ** (-1 / len(probabilities))
    assert table["known-word perplexity"].tolist() == [approx(expected)]


@pytest.mark.parametrize("min_count", [1, 2])
def test_compare_ranks_kneser_ney_above_katz_for_any_min_count(novel_split, min_count):
    train, test = novel_split
    model = lm.NgramModel(3, min_count=min_count).fit(train)
    table = compare({"Katz": model.with_smoothing(lm.Katz()), "Kneser-Ney": model}, test)
    assert [row[:2] for row in table.rows] == [["Katz", 2], ["Kneser-Ney", 1]]


def test_compare_gives_no_rank_if_vocabularies_differ():
    models = {str(count): lm.NgramModel(2, min_count=count).fit(TRAIN) for count in (1, 2)}
    with pytest.warns(UserWarning, match="bits_per_character"):
        assert [row[1] for row in compare(models, TRAIN).rows] == [None, None]
