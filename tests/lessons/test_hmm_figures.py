"""The numbers and claims in the prose of the lesson on hidden Markov models."""

import math
import re
from collections import Counter, defaultdict
from itertools import chain, product

import numpy as np
import pytest
from pytest import approx

import lmcore as lm
from lmcore.exercises import hmm as exercises
from lmcore.explore import hmm, numbers
from lmcore.explore.hmm.pictures import format_exp
from lmcore.tagging import HMM, BaselineTagger, HMMTagger, examples
from lmcore.tagging.trellis import forward
from tools.prose import Prose

TABLES = exercises.START, exercises.TRANSITIONS, exercises.EMISSIONS


def get_preset_text(explorer, preset=""):
    explorer.preset(preset)
    return " ".join(re.sub("<[^>]*>", " ", explorer.picture).split())


def count_tags_by_word(train):
    counts = defaultdict(Counter)
    for (word, tag), count in Counter(chain(*train)).items():
        counts[word][tag] = count
    return counts


@pytest.fixture(scope="module")
def prose():
    return Prose("09")


@pytest.fixture(scope="module")
def brown(real):
    return real("brown")


@pytest.fixture(scope="module")
def tagger(brown):
    return HMMTagger(split=0).fit(brown.tagged("train"))


def test_format_exp_keeps_digits_below_float_range():
    logs = [math.log(0.0128), math.log(9.999e-9), -1000 * math.log(10), -math.inf]
    assert list(map(format_exp, logs)) == ["0.0128", "1.00e-8", "1.00e-1000", "0"]


def test_tag_text_tokenizes_like_brown_and_reports_truncation(tagger, brown):
    user_corpus = lm.Corpus.from_text('“She didn’t come” — said Mr. Smith. He said "no" to me.')
    pairs = [
        tuple(row)
        for table in numbers(hmm.tag_text(tagger, brown, user_corpus))
        for row in table.rows
    ]
    assert {("didn't", "VERB"), ("Mr.", "NOUN"), ("--", ".")} <= set(pairs)
    assert [tag for word, tag in pairs if word in ("``", "''")] == ["."] * 4
    long_explorer = hmm.tag_text(
        tagger, brown, lm.Corpus.from_text("we ran and " * 30 + "so on. " * 20_000)
    )
    assert (
        len(numbers(long_explorer)[0].rows) > 90
        and "first 100,000 characters" in long_explorer.picture
    )


def test_hidden_weather_matches_prose(prose):
    model = HMM(*TABLES)
    prose.says("= 0.8 \\times 0.4 \\times 0.5 = {}", math.exp(model.chain.log_prob(list("HCH"))))
    assert abs(model.chain.after(5)["H"] - model.chain.after(50)["H"]) < 0.001
    weather = hmm.hidden_weather()
    prose.says("with {}, and cold stayed cold with {}", *list(weather.values.values())[:2])
    assert "P(hot hot hot | cones)" in get_preset_text(weather)
    assert "hot cold hot 0.16 0.08 0.0128 hot hot hot 0.288" in get_preset_text(
        weather, "As by hand"
    )
    prose.says("{prior } {}}", 0.8 * 0.4 * 0.5)
    prose.says("{likelihood } {}} = {}", 0.4 * 0.5 * 0.4, 0.0128)
    weather.preset()
    assert "9.60e-4" in weather.picture
    (paths,) = prose.figures("there are {} paths")
    assert f"best 8 of {paths:.0f} paths" in get_preset_text(weather, "A whole week")
    prose.says("about {} \\times 10^{21} for {} tags and {} words", 12**20 / 1e21, 12, 20)
    prose.says("products: {} for our {} words", 20 * 12**2, 20)


def test_trellis_matches_worked_examples(prose):
    trellis = HMM(*TABLES).trellis([3, 1, 3])
    v, alpha, beta = np.exp([trellis.v, trellis.alpha, trellis.beta])
    total, gamma = math.exp(trellis.log_z), trellis.posteriors[:, 0]

    def format_decimal(x):
        return f"{x:.4f}".rstrip("0")[1:]

    for table, sign in [(v, ", "), (alpha, " + ")]:
        for t, j in product((1, 2), (0, 1)):
            a, b = np.exp(trellis.A[:2, j]), math.exp(trellis.B[t, j])
            terms = sign.join(
                f"{format_decimal(x)} × {format_decimal(y)}" for x, y in zip(table[t - 1], a)
            )
            assert f"({terms}) × {format_decimal(b)} = {format_decimal(table[t, j])}" in prose.text
    prose.says("the same {} as by listing", v[2].max())
    prose.says('get {"H": {}, "C": {}}', *v[1])
    prose.says("has probability {} + {} = {}, the total", *alpha[2], total)
    scaled, scale = forward(np.exp(trellis.A), np.exp(trellis.B))
    prose.says(
        "is {} + {} = {}, and the first column becomes {} and {}", *alpha[0], scale[0], *scaled[0]
    )
    prose.says("0.4 \\times 0.1 \\times 1 = {}", beta[1, 0])
    prose.says("0.5 \\times 0.1 \\times 1 = {}", beta[1, 1])
    prose.says("= {} \\times {} / {} = {}.", alpha[1, 0], beta[1, 0], total, gamma[1])
    prose.says("hot}) | {} | {} | {} |", *gamma)
    trained = HMM(*TABLES).fit([[3, 1, 3]], rounds=1)
    prose.says("{{} + {}}{{} + {} + {}} = {}", *gamma[::2], *gamma, trained.emissions[0, 2])
    xi = np.zeros((2, 2, 2))
    for path in product((0, 1), repeat=3):
        xi[[0, 1], path[:2], path[1:]] += math.exp(trellis.score(path)) / total
    prose.says("\\times 0.5 \\times {}}{{}} = {}", beta[1, 1], total, xi[0, 0, 1])
    for row, values in [("after day 1", xi[0]), ("after day 2", xi[1])]:
        prose.says(row + " | {} | {} | {} | {} |", *values.ravel())
    counts = xi.sum(axis=0)
    prose.says("expected count | {} | {} | {} | {} |", *counts.ravel())
    prose.says("{{}}{{} + {}} = {}", counts[0, 1], *counts[0], trained.transitions[0, 1])


def test_viterbi_on_janet_matches_prose(prose):
    stepper = hmm.viterbi_on_janet()
    assert re.search("back VB .* 2.01e-15 .* back RB .* 1.43e-15", get_preset_text(stepper))
    adverb, verb = re.search(r"the adverb's (\S+) beats the verb's (\S+)\.", prose.text).groups()
    assert re.search(rf"\(VB\) .* = {verb}", get_preset_text(stepper, "VB at “back”"))
    assert re.search(rf"\(RB\) .* = {adverb}", get_preset_text(stepper, "RB takes the lead"))
    assert re.search(r"\(DT\) .* product VB", get_preset_text(stepper, "VB wins after all"))


def test_forward_backward_and_baum_welch_match_prose(prose):
    diary, trellis = examples.DIARY, examples.ice_cream().trellis(examples.DIARY)
    hot = trellis.posteriors[:, 1]
    prose.says("This {}-day diary", len(diary))
    prose.says("verdict, to {} for hot", hot[10])
    prose.says("Day 14 also has one cone, but begins a run of them, and gets {}", hot[13])
    prose.says("Day 27 lies between two spells, and at {} the model", hot[26])
    assert f"= {hot[26]:.3f}" in get_preset_text(hmm.forward_backward(), "Day 27")
    assert trellis.alpha[10].argmax() == 0 and diary[9:12] == [3, 1, 3]
    assert [t for t, cones in enumerate(diary) if cones == 1 and hot[t] > 0.5] == [10]
    assert examples.ice_cream().fit([diary], 10).trellis(diary).posteriors[10, 1] < 0.01
    stepper = hmm.baum_welch()
    assert "hot 0.000 0.534 0.466" in get_preset_text(stepper)
    assert "cold 0.000 0.534 0.466" in get_preset_text(stepper, "Backwards")
    assert re.search("(0.333 0.333 0.333.*){2} identical", get_preset_text(stepper, "No idea"))


def test_evaluate_matches_prose_for_baseline_and_hmm(prose, brown, tagger):
    train, dev, test = hmm.three_sets(brown)
    baseline, lexicalized = BaselineTagger().fit(train), HMMTagger().fit(train)
    before, after = baseline.evaluate(dev), tagger.evaluate(dev)
    prose.says("still gets {} of Brown right", before.accuracy)
    assert prose.figures("a new tagger is {} accurate")[0] < before.accuracy
    assert (1 - before.accuracy) * np.mean(list(map(len, dev))) == approx(1, abs=0.2)
    assert 0.4 < 1 - (1 - after.accuracy) / (1 - before.accuracy) < 0.5
    assert hmm.mistakes(after, "Brown").values["pair"] == "VERB\tNOUN"
    prose.says("the {} most ambiguous words", lexicalized.split)
    assert "PRT/to" in lexicalized.states
    assert lexicalized.evaluate(test).accuracy > tagger.evaluate(test).accuracy
    puzzle = brown.tokenize(
        hmm.ambiguity(baseline, count_tags_by_word(train), brown).values["text"]
    )
    assert baseline.tag(puzzle) == ["PRON", "VERB", "DET", "VERB", "."]
    assert tagger.tag(puzzle) == ["PRON", "VERB", "DET", "NOUN", "."]


def test_broken_shows_each_fault_until_fixed(brown, tagger):
    explorer = hmm.broken(*hmm.three_sets(brown)[:2], brown, tagger)
    assert "The . young . man ." in get_preset_text(explorer)
    assert "man NOUN googled . the ." in get_preset_text(explorer, "1. Count starts")
    assert "googled VERB" in get_preset_text(explorer, "2. Smooth")
    assert "At word 106 the products underflow" in get_preset_text(explorer, "3. A long text")
    assert "No column is all 0" in get_preset_text(explorer, "4. Use logs")


def test_viterbi_on_any_sentence_and_new_words_match_prose(tagger, brown):
    stepper = hmm.viterbi_on_any_sentence(tagger, brown)
    assert re.search(
        "still ADJ .* runs VERB .* greedy .* still ADV .* runs NOUN", get_preset_text(stepper)
    )
    assert "zorbs NOUN glimmed VERB a DET snarkish ADJ wug NOUN" in get_preset_text(
        stepper, "Nonsense"
    )
    assert "man NOUN" in get_preset_text(stepper, "A garden path")
    lower_case, capital = (
        dict(zip(t.columns, t.rows[-1])) for t in map(tagger.guess, ["snarkish", "Snarkish"])
    )
    assert capital["NOUN"] > 4 * lower_case["NOUN"]
    backoff_explorer = hmm.new_words(tagger, brown)
    assert re.search(r"ends in -d \S+ 0.67", get_preset_text(backoff_explorer))
    assert re.search(
        r"ends in -sh \S+ 0.46 .* -ish \S+ 0.66", get_preset_text(backoff_explorer, "snarkish")
    )


@pytest.mark.parametrize("name", ["sample-tagged", "conll2002"])
def test_explorers_select_examples_from_other_corpus(name, real):
    corpus = lm.load(name) if name == "sample-tagged" else real(name)
    train, dev = (
        corpus.tagged(split, "pos" if name == "conll2002" else None) for split in ("train", "dev")
    )
    tagger, counts = HMMTagger(split=0).fit(train), count_tags_by_word(train)
    words = hmm.ambiguity(BaselineTagger().fit(train), counts, corpus)
    assert "never seen" not in words.picture and "in <b>1</b> way" not in words.picture
    faults = hmm.broken(train, dev, corpus, tagger)
    assert "Training never saw" in get_preset_text(faults, "1. Count starts")
    assert "underflow" in get_preset_text(faults, "3. A long text")
    backoff_explorer, stepper = (
        hmm.new_words(tagger, corpus),
        hmm.viterbi_on_any_sentence(tagger, corpus),
    )
    assert (
        backoff_explorer.values["text"] not in tagger.words
        and "ends in" in backoff_explorer.picture
    )
    assert set(corpus.tokenize(stepper.values["text"])) <= set(tagger.words)
    assert bool(stepper.presets) == (name == "sample-tagged")
    assert hmm.new_words(tagger, corpus, example="zorb").values["text"] == "zorb"


def test_three_sets_splits_missing_dev_from_train(real):
    wiki = real("wikineural")
    train, dev, test = hmm.three_sets(wiki)
    assert sorted(train + dev) == sorted(wiki.tagged("train")) and test == wiki.tagged("test")


def test_exercise_solutions_match_package():
    cones = [3, 1, 1, 2, 3]
    trellis = HMM(*TABLES).trellis(cones)
    v = [dict(zip("HC", column)) for column in np.exp(trellis.v)]
    emission = {state: exercises.EMISSIONS[state][1] for state in "HC"}
    assert exercises.viterbi_column.solution(v[0], exercises.TRANSITIONS, emission) == approx(v[1])
    pointers = [{"H": "HC"[h], "C": "HC"[c]} for h, c in trellis.back[1:]]
    assert exercises.follow_back.solution(trellis.best[-1], pointers) == trellis.best
    joint = exercises.joint_probability.solution(trellis.best, cones, *TABLES)
    assert joint == approx(max(v[-1].values()))
    emissions = exercises.hot_emissions.solution(cones, trellis.posteriors[:, 0])
    assert list(emissions.values()) == approx(HMM(*TABLES).fit([cones], 1).emissions[0])
    for (pairs,) in exercises.most_frequent_tags.cases:
        best_tags = exercises.most_frequent_tags.solution(pairs)
        assert BaselineTagger().fit([pairs]).tag(list(best_tags)) == list(best_tags.values())
