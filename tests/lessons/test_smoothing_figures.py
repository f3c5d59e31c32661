"""The numbers and claims in the prose of the lesson on smoothing."""

import re

import numpy as np
import pytest
from pytest import approx

import lmcore as lm
from lmcore.exercises import smoothing as exercises
from lmcore.explore import smoothing
from lmcore.explore.smoothing.discounting import K_VALUES
from lmcore.ngram import NgramCounts, good_turing
from lmcore.ngram.kneser_ney import estimate_discounts
from tools.prose import Prose

prose = Prose("04")
TINY = [["a", "b"], ["a", "c"], ["b", "a", "b"]]


@pytest.fixture(scope="module")
def corpus(real):
    return real("brown")


@pytest.fixture(scope="module")
def brown(corpus):
    sentences = corpus.lowered
    train = [sentence for i, sentence in enumerate(sentences) if i % 10 < 8]
    return train, sentences[8::10], sentences[9::10], NgramCounts(train, 3, min_count=2)


def read_percentages(explorer, preset=""):
    explorer.preset(preset)
    text = re.sub("<.*?>", "", explorer.picture)
    return [float(share) / 100 for share in re.findall(r"([\d.]+)%", text)]


def test_zeros_shares_match_prose(brown, corpus):
    explorer = smoothing.zeros(*brown[:2], corpus)
    _, unseen, unknown = read_percentages(explorer)
    prose.says("about {} of new tokens are OOV, and {} end", unknown, unseen)
    assert read_percentages(explorer, "Trigram with <unk>")[1:] == [approx(unseen, abs=0.03), 0]


def test_add_k_figures_match_prose(brown, corpus):
    counts = brown[3]
    prose.says("seen {} times, and we have made up {} more", counts.count(["want"]), counts.V)
    assert lm.NgramModel(2, lm.MLE()).fit(counts).prob("to", ["want"]) == approx(0.5, abs=0.01)
    [bound] = prose.figures("from a half to under {}")
    assert lm.NgramModel(2, lm.AddK(1)).fit(counts).prob("to", ["want"]) < bound
    explorer = smoothing.add_k(counts, corpus)
    assert explorer.values == {"text": "want", "k": 1}
    assert 0.18 < read_percentages(explorer, "Common history")[-1] < 0.2


def test_explorers_use_corpus_tokenizer_and_report_unknown_words(brown, corpus):
    explorer = smoothing.backoff(brown[3], corpus, example="said Mr. Smith")
    assert "P(smith | said mr.)" in explorer.picture and "scored as" not in explorer.picture
    explorer.set(text="<s> The")
    assert "P(the | &lt;s&gt;)" in explorer.picture
    explorer = smoothing.add_k(brown[3], corpus, "laptop")
    assert "after “&lt;unk&gt;”" in explorer.picture and "“laptop”" in explorer.picture


def test_choose_k_optimum_matches_prose(brown):
    train, dev, _, counts = brown
    train_best, best, trigram_best = (
        preset["k"] for preset in smoothing.choose_k(counts, train, dev, "").presets.values()
    )
    prose.says("the best k is near {}", best)
    assert (train_best, trigram_best) == (K_VALUES[0], 0.001)  # the contest's
    bigram, trigram = (lm.NgramModel(n, lm.AddK(k)).fit(counts) for n, k in [(2, best), (3, 1e-3)])
    assert trigram.perplexity(dev) > bigram.perplexity(dev)


def test_good_turing_predicts_held_out_counts(brown):
    explorer = smoothing.good_turing(brown[3], brown[1], "")
    assert read_percentages(explorer) == approx([0.25, 0.25], abs=0.025)
    adjusted_count = float(re.findall(r"<b>([\d.]+)</b>", explorer.picture)[1])
    prose.says("a bigram seen {} times is worth about {}", explorer.values["r"], adjusted_count)
    for r in range(1, 7):
        explorer.set(r=r)
        forecast, measured = map(float, re.findall(r"<b>([\d.]+)</b>", explorer.picture))
        assert forecast == approx(measured, rel=0.05)
        assert measured == approx(1 / 3, abs=0.03) if r == 1 else 0.7 < r - measured < 1


def test_holding_out_figures_match_prose(corpus):
    sentences, documents = (
        [x.value for x in row[1:]] for row in smoothing.holding_out(corpus).rows
    )
    assert sentences[0] == approx(sentences[1], abs=0.001)
    prose.says("have {} unseen, against a forecast of {}", *documents[::-1])


def test_backoff_examples_match_prose(brown):
    counts = brown[3]
    assert counts.count(["painted", "purple"]) == counts.count(["purple", "door"]) == 0
    stupid = lm.NgramModel(3, lm.StupidBackoff()).fit(counts)
    prose.says("they sum to {}", stupid.distribution(["painted", "the"]).p.sum())


def test_em_worked_example_matches_prose():
    estimates, weights, rounds = np.array([[0.1, 0.3], [0.1, 0]]), np.array([0.5, 0.5]), []
    for _ in range(100):
        rounds.append((weights, estimates @ weights))
        weights = (estimates * weights / rounds[-1][1][:, None]).mean(axis=0)
    (_, before), (new, after) = rounds[:2]
    prose.says(r"{2} = {} \qquad \lambda_2 = \frac{0.75 + 0}{2} = {}", *new)
    prose.says(r"was {} \times {} = {}.", *before, before.prod())
    prose.says(r"Now it is {} \times {} = {}.", *after, after.prod())
    prose.says("settle at {} and {}", *weights)


def test_interpolation_weights_match_prose(brown):
    train, dev, _, counts = brown

    def fit_weights(text):
        return lm.NgramModel(3, lm.Interpolation(held_out=text)).fit(counts).smoothing.weights

    _, unigram, bigram, trigram = fit_weights(dev)
    assert bigram > unigram > trigram
    prose.says("the most weight, {}, and the trigram the least, {}", bigram, trigram)
    assert fit_weights(train[::20])[3] > 0.95


def test_find_narrow_words_matches_prose(brown):
    counts = brown[3]
    assert counts.count(["francisco"]) > counts.count(["anxious"])
    assert len(counts.preceding("anxious")) > 5 * len(counts.preceding("francisco"))
    assert dict(counts.preceding("same"))["the"] > 0.8 * counts.count(["same"])
    assert {"york", "angeles", "same"} <= set(smoothing.combining.find_narrow_words(counts, 4))


def test_bigram_continuation_count_matches_prose(brown):
    step = lm.NgramModel(3).fit(brown[3]).explain("door", ["opened", "the"]).steps[1]
    prose.says("has the door {} times", brown[3].count(["the", "door"]))
    prose.says("only {} different words, so it counts as {}", *[step.numbers["count"]] * 2)


def test_kneser_ney_worked_example_matches_prose():
    model = lm.NgramModel(2, lm.KneserNey(0.75)).fit(TINY)
    p, lower = model.prob("b", ["a"]), model.prob("b")
    prose.says(r"\frac{1}{5} = {}", lower)
    prose.says(r"{3} \times {} = {}", lower, p)
    prose.says("{}, 0.75), which gives {}", lower, p)
    N = [0, *prose.figures("N_4 of {}, {}, {} and {},")]
    prose.says("the discounts are {}, {} and {}", *estimate_discounts(N))


def test_contest_scores_match_prose(brown):
    _, dev, test, counts = brown
    smoothers = [lm.AddK(0.001), lm.Interpolation(held_out=dev), lm.Katz()]
    smoothers += [lm.AbsoluteDiscounting(0.75), lm.KneserNey(0.75), lm.KneserNey()]
    models = [lm.NgramModel(3, s).fit(counts) for s in smoothers]
    add_k, mixed, katz, absolute, one, three = (-model.cross_entropy(test) for model in models)
    prose.says("from {} for add-k to {} for absolute discounting", add_k, absolute)
    prose.says("lift that to {}, and three discounts to {}", one, three)
    assert 0 < katz - mixed < 0.1 and 0 < absolute - mixed < 0.1
    doors = [model.prob("door", ["painted", "the"]) for model in models]
    prose.says("about {} in 100,000", doors[0] * 100_000)
    assert all(0.001 < p < 0.0025 for p in doors[1:])


def test_contest_excludes_unnormalized_smoother(corpus):
    smoothers = {"cheat": lambda count, total, lower: count / total + lower, "Katz": lm.Katz()}
    explorer = smoothing.contest(NgramCounts(TINY), smoothers, TINY, corpus)
    table = explorer.figures[0]
    assert (table.rows[0][-1].value, table.highlight) == (None, {1})
    assert "“cheat” sums to 2 with no history" in explorer.picture


def test_explorers_use_examples_of_other_corpus():
    corpus = lm.load("sample-tagged")
    train, dev = corpus.lowered[10:], corpus.lowered[:10]
    counts = NgramCounts(train, 3, min_count=2)
    for explorer in [
        smoothing.add_k(counts, corpus),
        smoothing.backoff(counts, corpus),
        smoothing.interpolation(counts, dev, corpus),
        smoothing.continuations(counts, corpus),
        smoothing.contest(counts, {"Katz": lm.Katz()}, dev, corpus),
    ]:
        for preset in ["", *explorer.presets]:
            explorer.preset(preset)
            assert not explorer.advice and "&lt;unk&gt;:" not in explorer.picture, (
                explorer.title,
                preset,
            )


def test_exercise_solutions_match_package():
    add_k = lm.NgramModel(2, lm.AddK(0.5)).fit(TINY)
    assert exercises.add_k.solution("b", {"b": 2, "c": 1}, 5, 0.5) == add_k.prob("b", ["a"])
    assert exercises.adjusted_count.solution(exercises.CATCH, 1) == good_turing([0, 3, 1], 1)
    model = add_k.with_smoothing(lm.KneserNey(0.75))
    bigrams = [pair for pair, n in model.counts.most_common(2, 99) for _ in range(n)]
    numbers = model.explain("b").steps[0].numbers
    assert exercises.continuation_prob.solution("b", bigrams) == numbers["count"] / numbers["total"]
    solve = exercises.kneser_ney.solution
    assert solve("b", {"b": 2, "c": 1}, model.prob("b"), 0.75) == approx(model.prob("b", ["a"]))
