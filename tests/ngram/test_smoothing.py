"""The smoothers against hand arithmetic, their definitions over dictionaries, and peers."""

import random
from collections import Counter
from itertools import product

import numpy as np
import pytest
from pytest import approx

import lmcore as lm
from lmcore.ngram import AbsoluteDiscounting, NgramCounts
from lmcore.ngram.counts import _argsort

SENTENCES = [["a", "b"], ["a", "c"], ["b", "a", "b"]]


def witten_bell(count, total, followers, lower):
    if count == 0:
        return followers / (total + followers) * lower
    return (count + followers * lower) / (total + followers)


SMOOTHERS = [
    AbsoluteDiscounting(0.75),
    lm.AddK(1),
    lm.AddK(0.01),
    lm.Katz(),
    lm.Interpolation(),
    lm.Interpolation(held_out=[["a", "b"], ["z"]]),
    lm.KneserNey(),
    lm.KneserNey(1),
    lm.KneserNey((1, 2, 3)),
]


def sample_zipfian_text(seed, sentences=400, words=300):
    rng, weights = random.Random(seed), [1 / rank for rank in range(1, words + 1)]
    tokens = [f"w{i}" for i in range(words)]
    return [rng.choices(tokens, weights, k=rng.randrange(12)) for _ in range(sentences)]


def count_ngrams(sentences, order):
    padded = [["<s>", *sentence, "</s>"] for sentence in sentences]
    return Counter(
        tuple(s[end - n : end])
        for s in padded
        for end in range(2, len(s) + 1)
        for n in range(1, min(order, end) + 1)
    )


CORPORA = {
    "three sentences": SENTENCES,
    "one word": [["a"]],
    "only large counts": [["a", "b"]] * 20,
    "every outcome follows a": [["a", "a", "<unk>", "a"], ["a"], []],
    "zipfian": sample_zipfian_text(0),
}


@pytest.mark.parametrize("corpus", CORPORA)
@pytest.mark.parametrize("smoothing", SMOOTHERS, ids=repr)
def test_distribution_is_positive_and_sums_to_one(smoothing, corpus):
    counts = NgramCounts(CORPORA[corpus], 10)
    tokens = [*counts.vocabulary.tokens[1:5], "never seen"]
    contexts = [c for n in range(3) for c in product(tokens, repeat=n)]
    contexts += [("<s>", *s[:i]) for s in CORPORA[corpus][:3] for i in range(len(s) + 1)]
    for order in (1, 2, 3, 10):
        model = lm.NgramModel(order, smoothing).fit(counts)
        for context in contexts:
            distribution = model.distribution(context)
            assert sum(distribution.values()) == approx(1, abs=1e-12)
            assert min(distribution.values()) > 0
        assert model.prob("<s>", ["<s>"]) == 0


@pytest.mark.parametrize("smoothing", [*SMOOTHERS, lm.MLE(), lm.StupidBackoff(), witten_bell])
@pytest.mark.parametrize("order", [1, 2, 4])
def test_prob_matches_token_probs_distribution_and_explain(smoothing, order):
    model = lm.NgramModel(order, smoothing, min_count=order).fit(sample_zipfian_text(1))
    sentences = sample_zipfian_text(2, 8) + sample_zipfian_text(1)[:4]
    batch = iter(model.token_probs(sentences))
    for sentence in sentences:
        for i, word in enumerate([*sentence, "</s>"]):
            context, p = ["<s>", *sentence[:i]], next(batch)
            known = word if word in model.vocabulary else "<unk>"
            assert model.prob(word, context) == p
            assert model.distribution(context)[known] == approx(p, rel=1e-12)
            steps = model.explain(word, context).steps
            assert steps[0].probability == p
            for step, lower_step in zip(steps, [*steps[1:], None]):
                assert step.lower == lower_step.probability if lower_step else step.weight == 0
                # The displayed arithmetic must evaluate to the displayed result.
                expression = step.formula.translate(str.maketrans("×−", "*-", ",")).split(" = ")[0]
                assert eval(expression) == approx(step.probability, rel=5e-3)


@pytest.mark.parametrize("seed", range(3))
def test_ngram_counts_match_counter(seed):
    sentences = sample_zipfian_text(seed, 60, 8)
    counts, expected = NgramCounts(sentences, 6), count_ngrams(sentences, 6)
    assert {g: c for n in range(1, 7) for g, c in counts.most_common(n, 10**6)} == expected
    assert all(counts.count(ngram) == count for ngram, count in expected.items())
    assert counts.count(["<s>"]) == 60
    assert dict(counts.preceding("w3")) == {
        g[0]: c for g, c in expected.items() if g[1:] == ("w3",)
    }
    assert counts.count(["</s>", "<s>"]) == counts.count(["z", "w0", "w0"]) == 0


def test_count_continuations_matches_distinct_predecessors():
    sentences = sample_zipfian_text(0, 60, 8)
    counts = NgramCounts(sentences, 3)
    expected = Counter(ngram[1:] for ngram in count_ngrams(sentences, 3) if len(ngram) > 1)
    assert {ngram: counts.count_continuations(ngram) for ngram in expected} == expected
    assert counts.count_continuations(["z", "w0"]) == 0


def test_add_k_includes_unk_and_end_marker_in_outcomes():
    assert lm.NgramModel(2, lm.AddK(1)).fit(SENTENCES).prob("b", ["a"]) == approx(3 / 8)


def test_kneser_ney_matches_worked_example():
    bigram, unigram, _ = (
        lm.NgramModel(2, lm.KneserNey(0.75)).fit(SENTENCES).explain("b", ["a"]).steps
    )
    assert (unigram.numbers["count"], unigram.numbers["total"]) == (2, 7)
    assert bigram.own + bigram.weight * 2 / 7 == approx(47 / 84)


def test_kneser_ney_reports_fallback_discounts():
    model = lm.NgramModel(2).fit(SENTENCES)
    assert model.smoothing.discounts == {1: (0.5, 1, 1.5), 2: (0.5, 1, 1.5)}
    assert model.prob("<unk>") == approx(0.1)
    assert model.prob("z", ["a"]) == approx(0.05)
    assert "fallback" in repr(model)
    assert "fallback" in repr(model.explain("b", ["a"]))


@pytest.mark.parametrize("lines", [["a b", "e", "e a"], ["e a", "a b", "e"]])
def test_kneser_ney_discounts_ignore_sentence_order(lines):
    model = lm.NgramModel(2).fit([line.split() for line in lines])
    assert model.smoothing.discounts[1] == approx((0.5, 0.5, 3))


def test_katz_matches_its_definition():
    sentences = sample_zipfian_text(3, 3000, 3000)
    c, model = count_ngrams(sentences, 2), lm.NgramModel(2, lm.Katz()).fit(sentences)
    assert not [note for note in model.smoothing.notes if "2-gram" in note]
    N = Counter(count for ngram, count in c.items() if len(ngram) == 2)
    A = 6 * N[6] / N[1]
    d = {r: ((r + 1) * N[r + 1] / N[r] / r - A) / (1 - A) for r in range(1, 6)}
    for h in ["w0", "w7", "w90"]:
        seen = {g[1]: d.get(r, 1) * r / c[h,] for g, r in c.items() if g[:-1] == (h,)}
        alpha = (1 - sum(seen.values())) / (1 - sum(model.prob(w) for w in seen))
        expected = {w: seen.get(w, alpha * p) for w, p in model.distribution().items()}
        assert dict(model.distribution([h])) == approx(expected)


def test_interpolation_matches_weighted_average():
    model = lm.NgramModel(3, lm.Interpolation([0.1, 0.2, 0.3, 0.4])).fit(SENTENCES)
    assert model.prob("b", ["<s>", "a"]) == approx(0.1 / 5 + 0.2 * 3 / 10 + 0.3 * 2 / 3 + 0.4 / 2)
    assert model.prob("b", ["c", "a"]) == approx((0.1 / 5 + 0.2 * 3 / 10 + 0.3 * 2 / 3) / 0.6)
    model = lm.NgramModel(2, lm.Interpolation([0.25, 0.75])).fit(SENTENCES)
    assert model.prob("b", ["a"]) == approx(0.25 * (3 + 1) / (10 + 5) + 0.75 * 2 / 3)


def test_interpolation_fitted_weights_beat_random_search():
    train = sample_zipfian_text(4)
    held_out = sample_zipfian_text(5, 300) + train[:100]
    model = lm.NgramModel(3, lm.Interpolation(held_out=iter(held_out))).fit(train)
    events, fitted = model.counts.events(held_out), np.array(model.smoothing.weights)
    rng = np.random.default_rng(0)
    random_weights = [*rng.dirichlet([1] * 4, 100), *rng.dirichlet(fitted * 300 + 1, 100)]
    best = min(model.with_smoothing(lm.Interpolation(w)).perplexity(events) for w in random_weights)
    assert model.perplexity(held_out) <= best * 1.0001


def test_stupid_backoff_has_scores_but_no_perplexity():
    model = lm.NgramModel(3, lm.StupidBackoff()).fit(SENTENCES)
    assert [step.name for step in model.explain("c", ["b"]).steps] == ["S(c | b)", "S(c)"]
    assert model.prob("b", ["<s>", "a"]) == approx(1 / 2)
    assert model.prob("c", ["b", "a"]) == approx(0.4 / 3)
    assert model.prob("c", ["c", "c"]) == approx(0.4 * 0.4 / 10)
    for measure in (model.perplexity, model.cross_entropy, model.evaluate):
        with pytest.raises(ValueError, match="no perplexity"):
            measure(SENTENCES)


def test_with_smoothing_shares_only_counts():
    smoothing = lm.KneserNey()
    model = lm.NgramModel(4, smoothing).fit(sample_zipfian_text(6))
    before = model.token_probs(sample_zipfian_text(7))
    lm.NgramModel(2, smoothing).fit(SENTENCES)
    for other in SMOOTHERS:
        lower = model.with_smoothing(other, order=2)
        assert lower.counts is model.counts
        fresh = lm.NgramModel(2, other).fit(sample_zipfian_text(6))
        assert lower.perplexity(sample_zipfian_text(7)) == fresh.perplexity(sample_zipfian_text(7))
    assert np.array_equal(model.token_probs(sample_zipfian_text(7)), before)


def test_smoothing_setter_refits_model():
    model = lm.NgramModel(2).fit(SENTENCES)
    model.smoothing = lm.AddK(1)
    assert model.prob("b", ["a"]) == approx(3 / 8)


def test_argsort_handles_keys_too_large_to_pack():
    for keys in ([5, 1, 3], [2**62, 1, 3]):
        assert _argsort(np.array(keys)).tolist() == [1, 2, 0]


def test_absolute_discounting_backs_off_to_raw_counts():
    unigram = (3 - 0.75) / 10 + 0.75 * 4 / 10 / 5
    model = lm.NgramModel(2, AbsoluteDiscounting(0.75)).fit(SENTENCES)
    assert model.prob("b", ["a"]) == approx((2 - 0.75) / 3 + 0.75 * 2 / 3 * unigram)


def test_function_smoother_scores_generates_and_saves(tmp_path):
    model = lm.NgramModel(2, witten_bell).fit(SENTENCES)
    assert model.prob("b", ["a"]) == approx((2 + 2 * (3 + 4 / 5) / (10 + 4)) / (3 + 2))
    step = model.explain("b", ["a"]).steps[0]
    assert step.formula == "0.4 + 0.4 × 0.2714 = 0.5086"
    assert step.remark == "witten_bell(count=2, total=3, followers=2, lower=0.2714)"
    assert model.generate(temperature=0) == ["a", "b"]
    model.save_arpa(tmp_path / "m.arpa")
    test = [["b", "z", "c", "a"]]
    assert lm.load_arpa(tmp_path / "m.arpa").perplexity(test) == approx(model.perplexity(test))


@pytest.mark.parametrize("corpus", CORPORA)
def test_function_smoother_matches_builtin_smoother(corpus):
    def add_k(count, total, V, k=0.5):
        assert type(count) is type(total) is type(V) is int
        return (count + k) / (total + k * V)

    def absolute_discounting(count, total, D=0.75, *, followers, lower):
        return (max(count - D, 0) + D * followers * lower) / total

    for function, builtin in [
        (add_k, lm.AddK(0.5)),
        (absolute_discounting, AbsoluteDiscounting(0.75)),
    ]:
        model, test = (
            lm.NgramModel(4, function).fit(CORPORA[corpus]),
            sample_zipfian_text(2, 8) + SENTENCES,
        )
        assert model.perplexity(test) == approx(model.with_smoothing(builtin).perplexity(test))


UNNORMALIZED_FORMULAS = {
    "no discount": lambda count, total, lower: count / total + 0.4 * lower,
    "too little": lambda count, total, lower: 0.5 * count / total + 0.4 * lower,
    "only at one order": lambda count, total, n: count / total * (1.01 if n == 3 else 1),
    "only for a rare count": lambda count, total, n: (count + (n > 1 and count == 7)) / total,
    "a floor": lambda count, total, lower, n: max(lower, 1e-3) if n > 1 else count / total,
    "below zero": lambda count, total, lower: 2 * count / total - lower,
    "not a number": lambda count: float("nan"),
}


@pytest.mark.parametrize("formula_name", UNNORMALIZED_FORMULAS)
def test_function_smoother_rejects_unnormalized_formula(formula_name, tmp_path):
    model = lm.NgramModel(3, UNNORMALIZED_FORMULAS[formula_name]).fit(sample_zipfian_text(0))
    with pytest.raises(lm.InputError, match="no perplexity"):
        model.perplexity(sample_zipfian_text(1))
    with pytest.raises(lm.InputError, match="ARPA"):
        model.save_arpa(tmp_path / "m.arpa")
    assert lm.ngram.compare({formula_name: model}, SENTENCES).rows[0][-1] is None


def test_function_smoother_error_reports_sum_and_history():
    model = lm.NgramModel(2, lambda count, total, n: (count + (n == 2 and total == 1)) / total)
    with pytest.raises(lm.InputError, match="sums to 6 after “c”"):
        model.fit(SENTENCES).perplexity(SENTENCES)


def test_explain_handles_nonlinear_function():
    model = lm.NgramModel(2, lambda count, total, lower: count / total + 0.01 / lower).fit(
        SENTENCES
    )
    [step] = model.explain("b", ["a"]).steps
    assert step.probability == step.own == approx(2 / 3 + 0.01 / 0.35)
    assert "lower=0.35" in step.remark


def test_function_smoother_rejects_invalid_signature_or_result():
    with pytest.raises(lm.InputError, match="has the parameters .*history"):
        lm.NgramModel(2, lambda count, history: 0)
    with pytest.raises(lm.InputError, match="returned None"):
        lm.NgramModel(2, lambda count: None).fit(SENTENCES).prob("a")


def test_mle_bigrams_match_nltk():
    from nltk.lm import MLE
    from nltk.lm.preprocessing import padded_everygram_pipeline

    sentences, peer = sample_zipfian_text(8, 100, 10), MLE(2)
    peer.fit(*padded_everygram_pipeline(2, sentences))
    model = lm.NgramModel(2, lm.MLE()).fit(sentences)
    for before, word in product(model.vocabulary, repeat=2):
        assert model.prob(word, [before]) == approx(peer.score(word, [before]))


def compute_perplexity(log10_probabilities):
    return 10 ** -np.mean(log10_probabilities)


@pytest.mark.parametrize("order", [2, 4])
def test_kneser_ney_matches_arpa_file_from_lmplz(order, tmp_path, peers):
    sentences, path = sample_zipfian_text(0, 130, 60), tmp_path / "lmplz.arpa"
    train = sentences[:100] + sentences[:12] + sentences[:4]  # lmplz needs repeated 4-grams
    path.write_text(peers.call("kenlm.estimate_arpa", train=train, order=order), "utf-8")
    actual = lm.NgramModel(order).fit(train).token_probs(sentences)
    assert lm.load_arpa(path).token_probs(sentences) == approx(actual, rel=1e-3)


@pytest.mark.parametrize("order", [2, 4])
def test_kneser_ney_matches_lmplz_token_by_token(order, real, peers):
    sentences = real("time-machine").lowered
    train, test = sentences[:-200], sentences[-300:]
    scores = peers.call(
        "kenlm.estimate_and_score_tokens",
        train=train,
        test=test,
        order=order,
        summarize=lambda scores: [round(score, 5) for score in scores],
    )
    actual = lm.NgramModel(order).fit(train).token_probs(test)
    assert 10 ** np.array(scores) == approx(actual, rel=1e-3)


@pytest.mark.parametrize("order", [3, 5])
def test_kneser_ney_perplexity_matches_kenlm_on_brown(order, real, tmp_path, peers):
    sentences = real("brown").lowered
    train, test = [s for i, s in enumerate(sentences) if i % 10 != 9], sentences[9::10]
    model = lm.NgramModel(order, lm.KneserNey()).fit(train)
    expected = peers.call(
        "kenlm.estimate_and_score_tokens",
        train=train,
        test=test,
        order=order,
        summarize=compute_perplexity,
    )
    assert model.perplexity(test) == approx(expected, abs=0.005)
    model.save_arpa(path := tmp_path / "brown.arpa")
    perplexity_of_saved_model = peers.call(
        "kenlm.score_tokens", arpa_path=path, sentences=test, summarize=compute_perplexity
    )
    path.unlink()
    assert perplexity_of_saved_model == approx(expected, abs=0.005)
