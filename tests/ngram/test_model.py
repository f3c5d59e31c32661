"""Scoring, generating, and input validation."""

import math
import os
import subprocess
import sys
from collections import Counter
from copy import deepcopy
from itertools import product
from pathlib import Path
from unittest.mock import patch

import pytest
from pandas import Series
from pytest import approx

import lmcore as lm
from lmcore.ngram import (
    NgramCounts,
    beam_search,
    compare,
    cross_entropy,
    entropy,
    huffman_code,
    perplexity,
    trie,
)

SENTENCES = [["a", "b"], ["a", "c"], ["b", "a", "b"]]


def fit_bigram(smoothing=None, sentences=SENTENCES):
    return lm.NgramModel(2, smoothing).fit(sentences)


def test_evaluate_scores_one_end_marker_at_every_order():
    for order in range(1, 11):
        assert lm.NgramModel(order).fit(SENTENCES).evaluate([["a", "b"]]).tokens == 3
    assert fit_bigram(lm.MLE()).perplexity([["a", "b"]]) == approx(1.5)
    assert fit_bigram(lm.AddK(1)).perplexity([["a", "b"]]) == approx(8 / 3)


def test_evaluate_pools_bits_over_text():
    model, sentences = fit_bigram(lm.AddK(1)), [["a", "b"], ["z"]]
    bits = -math.log2((3 / 8) ** 3 * 1 / 8 * 1 / 5)
    result = model.evaluate(sentences)
    assert (result.bits, result.tokens, result.unknown) == (approx(bits), 5, 1)
    assert "log base 2" in repr(result)
    assert model.cross_entropy(sentences) == approx(bits / 5)
    assert model.bits_per_character([["a", "b"]], "a b\n") == approx(-math.log2((3 / 8) ** 3) / 4)
    assert model.surprisals(["z"]) == [("z", 3), ("</s>", approx(math.log2(5)))]
    assert model.sentence_logprob(["z"], base=math.e) == approx(math.log(1 / 40))
    assert model.logprob("z", ["<s>"]) == -3


def test_sentence_logprob_sums_to_one_over_all_sentences():
    model = fit_bigram(lm.MLE(), [["a"], ["b"], ["b"], ["b", "a"], ["a", "b"]])
    sentences = (s for length in range(11) for s in product("ab", repeat=length))
    assert sum(2 ** model.sentence_logprob(s) for s in sentences) == approx(1, abs=1e-5)


@pytest.mark.parametrize(
    "sentences, first_zero",
    [([["a", "b"], ["c"]], "<s> c"), ([["b", "a", "c"]], "b a c"), ([["b"]], "<s> b </s>")],
)
def test_perplexity_warns_with_first_zero_ngram(sentences, first_zero):
    with pytest.warns(UserWarning, match=f"“{first_zero}”"):
        assert lm.NgramModel(3, lm.MLE()).fit(SENTENCES).perplexity(sentences) == math.inf


def test_compare_warns_if_vocabularies_differ(recwarn):
    models = {"one": fit_bigram(), "two": fit_bigram(lm.StupidBackoff())}
    assert compare(models, SENTENCES).rows[0][-1] == approx(fit_bigram().perplexity(SENTENCES))
    assert not recwarn
    with pytest.warns(UserWarning, match="vocabularies differ"):
        compare(models | {"small": lm.NgramModel(2, min_count=2).fit(SENTENCES)}, SENTENCES)


def test_fit_maps_rare_or_unlisted_words_to_unk():
    min_count_model = lm.NgramModel(2, lm.MLE(), min_count=2).fit(SENTENCES)
    assert dict(min_count_model.distribution(["a"])) == approx(
        {"a": 0, "b": 2 / 3, "<unk>": 1 / 3, "</s>": 0}
    )
    vocabulary_model = lm.NgramModel(2, lm.AddK(1), vocabulary={"a", "b", "d"}).fit(SENTENCES)
    assert vocabulary_model.prob("c", ["a"]) == vocabulary_model.prob("z", ["a"]) == approx(2 / 8)
    assert vocabulary_model.prob("d", ["a"]) == approx(1 / 8)
    assert set(
        lm.NgramModel(vocabulary=min_count_model.vocabulary).fit(SENTENCES).vocabulary
    ) == set(min_count_model.vocabulary)


def test_prob_truncates_long_context():
    assert fit_bigram(lm.MLE()).prob("b", ["b", "a"]) == approx(2 / 3)
    assert lm.NgramModel(3, lm.MLE()).fit(SENTENCES).prob("a", ["<s>", "<s>"]) == approx(2 / 3)


def test_fit_accepts_iterator():
    assert fit_bigram(None, iter(SENTENCES)).perplexity(iter(SENTENCES)) == fit_bigram().perplexity(
        SENTENCES
    )


def test_perplexity_does_not_underflow_on_long_sentence():
    sentence = [f"w{i}" for i in range(20_000)]
    model = lm.NgramModel(1, lm.MLE()).fit([sentence])
    assert model.perplexity([sentence]) == approx(20_001)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end, last", [("\n", "\n"), ("\r\n", "\r\n"), ("\n", "")])
def test_fit_is_independent_of_encoding_and_line_ends(tmp_path, encoding, line_end, last):
    path = tmp_path / "t.txt"
    path.write_bytes((line_end.join(map(" ".join, SENTENCES)) + last).encode(encoding))
    assert fit_bigram(None, lm.load(path).sentences).perplexity(
        SENTENCES
    ) == fit_bigram().perplexity(SENTENCES)


def test_fit_accepts_any_string_as_token():
    sentence = ["किताब", "cafe\u0301", "a\u2028b", " ", "\n", "#"]
    assert fit_bigram(lm.MLE(), [sentence]).generate() == sentence


def test_choices_follows_model_distribution():
    model = fit_bigram(lm.AddK(1))
    sample_counts = Counter(next(model.choices(["c"], seed=seed)).token for seed in range(3000))
    assert {w: n / 3000 for w, n in sample_counts.items()} == approx(
        {"</s>": 1 / 3, "a": 1 / 6, "b": 1 / 6, "c": 1 / 6, "<unk>": 1 / 6}, abs=0.025
    )


def test_generate_is_seeded_and_stops_at_end_marker():
    model = lm.NgramModel(1, lm.MLE()).fit([list("ab" * 500)])
    sentence = model.generate(["b"], seed=1, max_tokens=30)
    assert sentence == model.generate(["<s>", "b"], seed=1, max_tokens=30)
    assert sentence != model.generate(["b"], seed=2, max_tokens=30)
    assert len(sentence) == 31 and set(sentence[1:]) == {"a", "b"}
    for seed in range(50):
        *words, last = [choice.token for choice in fit_bigram().choices(seed=seed)]
        assert last == "</s>" and not {"<s>", "</s>"} & set(words)


def test_choices_applies_temperature_and_top_k():
    model = fit_bigram(lm.AddK(1))
    for options in [dict(temperature=0), dict(temperature=1e-300), dict(top_k=1)]:
        assert model.generate(**options) == ["a", "b"]
    choice = next(model.choices(["a"], temperature=0.5, top_k=2))
    assert choice.history == ("a",)
    assert choice.scored == model.distribution(["a"])
    assert choice.drawn_from.top() == [("b", approx(9 / 13)), ("c", approx(4 / 13))]
    assert len(next(model.choices(top_k=99)).drawn_from.top()) == 5
    assert len(next(fit_bigram(lm.MLE()).choices(temperature=1e300)).drawn_from.top()) == 2


def test_cross_entropy_matches_closed_form():
    assert cross_entropy([0.5, 0.5], [0.25, 0.75]) == approx(1 + 0.5 * math.log2(4 / 3))
    assert cross_entropy({"a": 0.5, "b": 0.5}, {"a": 1}) == math.inf
    assert entropy([1, 0]) == 0
    assert entropy(fit_bigram(lm.AddK(1)).distribution(["z"])) == approx(math.log2(5))


def test_repr_html_escapes_tokens():
    model = fit_bigram(None, [["<script>", "$x$"]])
    for result in (model.explain("<script>", ["$x$"]), model.distribution()):
        assert "<script>" not in result._repr_html_()
        assert "<script>" in repr(result)


INVALID_CALLS = {
    "a list of sentences": lambda: lm.NgramModel().fit("a b"),
    "one sentence is 'a'": lambda: lm.NgramModel().fit(["a", "b"]),
    "but one sentence is": lambda: fit_bigram().perplexity(["a", "b"]),
    "a list of tokens": lambda: fit_bigram().prob("b", "a"),
    "like \\['the', 'time'\\]": lambda: fit_bigram().generate("a"),
    "one token": lambda: fit_bigram().prob(["a"]),
    "Sentence 2 contains the token <s>": lambda: fit_bigram(None, [["a"], ["<s>", "b"]]),
    "contains the token </s>": lambda: fit_bigram().perplexity([["a", "</s>"]]),
    "cannot be in it": lambda: fit_bigram().generate(["a", "</s>"]),
    "sentences has no tokens": lambda: fit_bigram(None, [[]]),
    "sentences is empty": lambda: fit_bigram().perplexity([]),
    "not been fitted": lambda: lm.NgramModel().prob("a"),
    "from 1 to 10, but it is 11": lambda: lm.NgramModel(11),
    "a whole number": lambda: lm.NgramModel(2.5),
    "like KneserNey\\(\\)": lambda: lm.NgramModel(2, lm.KneserNey),
    "above the counts' order": lambda: fit_bigram().with_smoothing(lm.MLE(), 3),
    "a vocabulary already": lambda: lm.NgramModel(min_count=2).fit(NgramCounts(SENTENCES)),
    "not both": lambda: lm.NgramModel(min_count=2, vocabulary=["a"]).fit(SENTENCES),
    "other counts": lambda: fit_bigram().perplexity(fit_bigram().counts.events(SENTENCES)),
    "k must be": lambda: lm.AddK(0),
    "it is nan": lambda: lm.AddK(math.nan),
    "discount must be": lambda: lm.KneserNey(1.5),
    "or three": lambda: lm.KneserNey([0.5, 1]),
    "sum to 0.9": lambda: lm.Interpolation([0.4, 0.5]),
    "covers unseen words": lambda: lm.Interpolation([0, 1]),
    "needs 2 weights": lambda: fit_bigram(lm.Interpolation([1])),
    "temperature must be": lambda: fit_bigram().generate(temperature=-1),
    "top_k must be": lambda: fit_bigram().generate(top_k=0),
    "never has “z”": lambda: fit_bigram(lm.MLE()).generate(["z"]),
    "p must be non-negative and sum to 1, but it is .3, 4.": lambda: entropy([3, 4]),
    "p has 2 outcomes and q has 1": lambda: cross_entropy([0.5, 0.5], [1]),
}


@pytest.mark.parametrize("message", INVALID_CALLS)
def test_ngram_api_rejects_invalid_input(message):
    with pytest.raises(lm.InputError, match=message):
        INVALID_CALLS[message]()


def test_fit_rejects_text_over_token_limit(monkeypatch):
    monkeypatch.setattr(trie, "MAX_TOKENS", 9)
    with pytest.raises(lm.InputError, match="10 tokens, over the limit"):
        fit_bigram()


@pytest.mark.parametrize("smoothing", [lm.MLE(), lm.AddK(0.1), lm.Katz(), lm.KneserNey()], ids=repr)
def test_distribution_matches_prob_for_every_history(smoothing):
    model = lm.NgramModel(3, smoothing).fit([list("abracadabra"), list("cabbed"), list("decade")])
    for context in product([*model.vocabulary, "z"], repeat=2):
        distribution = model.distribution(context)
        assert dict(distribution) == {word: model.prob(word, context) for word in distribution}


def collect_outputs(model):
    context = ["<s>", "b", "a"]
    outputs = [model.prob("b", context), model.distribution(context), model.explain("c", context)]
    return repr([model, *outputs, model.token_probs(SENTENCES).tolist(), model.generate(seed=3)])


@pytest.mark.parametrize(
    "smoother_type, name, old, new",
    [
        (lm.AddK, "k", 1, 2),
        (lm.Katz, "threshold", 5, 2),
        (lm.KneserNey, "discount", None, 0.25),
        (lm.KneserNey, "discount", 0.25, (0.5, 1, 2)),
        (lm.StupidBackoff, "alpha", 0.4, 0.1),
        (lm.Interpolation, "weights", None, [0.6, 0.3, 0.1]),
        (lm.Interpolation, "held_out", None, [["a", "z"]]),
    ],
)
def test_smoother_refits_when_setting_changes(smoother_type, name, old, new):
    model, other = (
        lm.NgramModel(3, smoother_type(**{name: value})).fit(SENTENCES) for value in (old, new)
    )
    before = collect_outputs(model)
    with pytest.raises(lm.InputError):
        setattr(model.smoothing, name, -1)
    assert collect_outputs(model) == before != collect_outputs(other)
    setattr(model.smoothing, name, new)
    assert collect_outputs(model) == collect_outputs(other)


def test_smoother_rejects_assignment_to_fitted_state():
    smoothing = fit_bigram(lm.Katz()).smoothing
    for name in ("order", "discounts", "D"):
        with pytest.raises(lm.InputError, match="not a setting"):
            setattr(smoothing, name, 1)
    with pytest.raises(TypeError):
        smoothing.discounts[2] = (0.1,)


@pytest.mark.parametrize("smoother_type", [lm.MLE, lm.Katz, lm.Interpolation, lm.KneserNey])
def test_order_setter_refits_or_requires_fit(smoother_type):
    model = lm.NgramModel(3, smoother_type()).fit(SENTENCES)
    for order in (2, 1, 3):
        model.order = order
        assert collect_outputs(model) == collect_outputs(
            lm.NgramModel(order, smoother_type()).fit(SENTENCES)
        )
    model.order = 4
    for query in (model.generate, model.distribution, lambda: model.perplexity(SENTENCES)):
        with pytest.raises(lm.InputError, match="not been fitted at order 4"):
            query()
    assert collect_outputs(model.fit(SENTENCES)) == collect_outputs(
        lm.NgramModel(4, smoother_type()).fit(SENTENCES)
    )


@pytest.mark.parametrize("stage", ["counts.count_pairs", "katz.estimate_discounts"])
def test_fit_preserves_model_if_interrupted(stage):
    model = lm.NgramModel(3, lm.Katz()).fit(SENTENCES)
    before = collect_outputs(model)
    interrupt = patch(f"lmcore.ngram.{stage}", side_effect=KeyboardInterrupt)
    with interrupt, pytest.raises(KeyboardInterrupt):
        model.fit([["x", "y"]])
    assert collect_outputs(model) == before


def test_deepcopy_preserves_model_outputs():
    model = lm.NgramModel(3, lm.Katz()).fit(SENTENCES)
    assert collect_outputs(deepcopy(model)) == collect_outputs(model)


def test_cross_entropy_aligns_series_by_label():
    p, q = {"a": 0.75, "b": 0.25}, {"b": 0.1, "a": 0.9}
    expected = -0.75 * math.log2(0.9) - 0.25 * math.log2(0.1)
    for pair in [(Series(p), Series(q)), (p, Series(q)), (Series(p), q)]:
        assert cross_entropy(*pair) == approx(expected)
        assert perplexity(*pair) == approx(2**expected)
    assert huffman_code(Series(p)) == huffman_code(p)
    with pytest.raises(lm.InputError, match="both with labels"):
        cross_entropy(Series(p), [0.1, 0.9])
    with pytest.raises(lm.InputError, match="listed once"):
        cross_entropy(Series([0.5, 0.5], ["a", "a"]), q)
    weights = Series({2: 0.75, 1: 0.25})
    with pytest.raises(lm.InputError, match="weights must be like"):
        lm.Interpolation(weights)


def test_choices_keeps_smallest_nucleus():
    model = fit_bigram(lm.AddK(1))  # after a: 3/8, 2/8, and three of 1/8
    for top_p, expected_count in [(0.01, 1), (3 / 8, 1), (0.5, 2), (5 / 8, 2), (0.63, 3), (1, 5)]:
        assert len(next(model.choices(["a"], top_p=top_p)).drawn_from.top()) == expected_count
    assert next(model.choices(["a"], top_p=0.5)).drawn_from["b"] == approx(3 / 5)


def test_beam_search_matches_brute_force_and_greedy():
    model = fit_bigram(lm.MLE(), [list(s) for s in ["ab", "ac", "ad", "abb", "e", "e", "e"]])
    sentences = [list(s) for length in range(5) for s in product("abcde", repeat=length)]
    best = max(sentences, key=model.sentence_logprob)
    results = {w: list(beam_search(model.distribution, ["<s>"], w, 9))[-1][0] for w in (1, 2)}
    assert results[2] == (approx(model.sentence_logprob(best)), ["<s>", *best, "</s>"])
    assert results[1][1][1:-1] == model.generate(temperature=0) == ["a", "b"] != best


def test_ngram_model_does_not_import_numba(tmp_path):
    code = (
        "import sys, lmcore as lm; m = lm.NgramModel().fit([['a']]); m.perplexity([['a']]); "
        "m.generate(); m.save_arpa('m'); lm.load_arpa('m'); sys.exit('numba' in sys.modules)"
    )
    env = os.environ | {"PYTHONPATH": str(Path(lm.__file__).parents[1])}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=env, check=True)


@pytest.mark.parametrize(
    "token, message",
    [("<s>", "Sentence 2 contains"), ("</s>", "Sentence 2 contains"), (7, "is 7"), (["a"], "nest")],
)
def test_perplexity_reports_invalid_token(token, message):
    with pytest.raises(lm.InputError, match=message):
        fit_bigram().perplexity([["a", "<unk>"], ["z", token]])
