"""The numbers and claims in the prose of the lesson on conditional random fields."""

import math
import re
from itertools import product
from pathlib import Path

import nbformat
import numpy as np
import pytest
from pytest import approx

import lmcore as lm
from lmcore.errors import InputError
from lmcore.exercises import crf as exercises
from lmcore.explore import crf, numbers
from lmcore.explore.crf.tiny import TRAIN, compute_updates
from lmcore.table import get_cell_value
from lmcore.tagging import BaselineTagger, CRFTagger, HMMTagger, Trellis, spans
from lmcore.tagging.bio import Score
from lmcore.tagging.trellis import build_transition_matrix
from tools.prose import Prose

PROSE = Prose("10")


def get_cell_source(cell_id):
    notebook = nbformat.read(Path(__file__).parents[2] / "notebooks" / "10_crf.ipynb", 4)
    return next(cell.source for cell in notebook.cells if cell.id == cell_id)


def extract_numbers(explorer, preset, pattern):
    """Return the numbers that `pattern` captures in the picture's text."""
    explorer.preset()
    explorer.preset(preset)
    text = " ".join(re.sub("<[^>]*>", " ", explorer.picture).split())
    return [float(x) for x in re.search(pattern.replace("#", r"(-?[\d.]+)"), text).groups()]


@pytest.fixture(scope="module")
def wiki(real):
    return [real("wikineural").tagged(split, "entities") for split in ("train", "test")]


@pytest.fixture(scope="module")
def taggers(wiki):
    untrained = {"baseline": BaselineTagger(), "HMM": HMMTagger(split=0), "CRF": CRFTagger()}
    return {name: tagger.fit(wiki[0]) for name, tagger in untrained.items()}


def test_span_scoring_matches_prose():
    two = Score(2, 2, 4)
    PROSE.says("out of 4: p = {}, r = {}, F1 = {}", two.precision, two.recall, two.f1)
    explorer, scores = crf.span_scoring(), "token: #%.*F1 = #"
    token_accuracy, f1 = extract_numbers(explorer, "", scores)
    PROSE.says("leaves {} of the tokens right, but an F1 of {}", token_accuracy / 100, f1)
    token_accuracy, f1 = extract_numbers(explorer, "Find nothing", scores)
    PROSE.says("gets {} of the tokens right here", token_accuracy / 100)
    PROSE.says("but its F1 is {}", f1)
    _, lenient = extract_numbers(explorer, "Forget a B-", scores)
    explorer.set(strict=True)
    PROSE.says(
        "The same tags score {} or {}", lenient, get_cell_value(numbers(explorer)[0].rows[-1][3])
    )


def test_every_path_matches_prose():
    explorer = crf.every_path()
    best, weight, second, other = extract_numbers(
        explorer, "", r"X\) LOC O LOC # # .* O O LOC # # "
    )
    PROSE.says("2.5 + 1.5 = {} | {} |", second, other)
    PROSE.says("2.5) + 2 = {} | {} |", best, weight)
    share, loc, outside, alpha, z = extract_numbers(
        explorer, "", r"12.18 #% .* Fly # # to # .* = #"
    )
    PROSE.says("LOC O LOC, {} / {} = {}", weight, z, share / 100)
    PROSE.says(r"({} \times e^{0.5} + {} \times e^{0}) \times e^{-2} = {}", loc, outside, alpha)
    assert extract_numbers(explorer, "Trust capitals less", r"X\) O O LOC #") == [1]
    for preset in explorer.presets:
        listed, forward = extract_numbers(explorer, preset, r"Z\(X\) = # .* = #")
        assert listed == forward


def test_gradient_ascent_matches_prose():
    unpenalized, penalized, diverging = (
        compute_updates(0.2, 0),
        compute_updates(0.2, 0.5),
        compute_updates(2, 0),
    )
    observed, expected = unpenalized[0].observed, unpenalized[0].observed - unpenalized[0].gradient
    PROSE.says("Of these {} words, {} are LOC", sum(map(len, TRAIN)), observed[0])
    PROSE.says("so the model expects {}", expected[0])
    PROSE.says(r"0.2 \times ({} - {}) = {}", observed[0], expected[0], unpenalized[1].weights[0])
    PROSE.says("Of the {} capitalized words, {} are LOC", 2 * expected[1], observed[1])
    PROSE.says("expects {} capitalized places and there are {}", expected[1], observed[1])
    assert unpenalized[-1].weights[1] > unpenalized[-2].weights[1] + 0.02
    assert penalized[-1].weights == approx(penalized[-2].weights, abs=0.002)
    assert penalized[-1].gradient == approx(0.5 * penalized[-1].weights, abs=0.01)
    assert diverging[1].log_likelihood < diverging[0].log_likelihood


def test_tag_uses_context_words_only_in_crf(taggers):
    born, married = "She was born in Tarvin .".split(), "She later married Tarvin .".split()
    hmm, model = taggers["HMM"], taggers["CRF"]
    assert not {"Tarvin", "Tarvinia"} & set(model.words)
    assert hmm.marginals(born)[-2] == approx(hmm.marginals(married)[-2], abs=0.005)
    assert (model.tag(born)[-2], model.tag(married)[-2]) == ("B-LOC", "B-PER")
    assert model.tag("She later married Tarvinia .".split())[-2] == "B-LOC"
    assert model.tag("Now Tarvin said no .".split())[1] == "B-PER"
    village = "Now Tarvin is a village .".split()
    assert max(model.marginals(village)[1].values()) < 0.6
    assert not any("village" in feature for feature in model.weights(village, 1))
    known = model.weights("She was born in Tarvinia in 1984 .".split(), 4)
    assert {"shape=Xx", "suffix4=inia", "word[-1]=in"} <= set(known)
    PROSE.says("where {} tags and", len(model.tags))


def test_retrain_matches_prose(wiki):
    def capitals_nearby(words, i):
        return "".join("01"[word[0].isupper()] for word in words[max(i - 2, 0) : i + 3])

    explorer = crf.retrain(wiki[0], "Wikipedia", [capitals_nearby])
    presets = ["", "Never the word", "The word and yours", "Everything"]
    (word_only, all_templates), (without_word, _), (with_function, _), (everything, _) = (
        extract_numbers(explorer, p, "all # #") for p in presets
    )
    PROSE.says("together reach an F1 of about {}", all_templates, rel=0.02)
    PROSE.says("alone gets an F1 of about {}", word_only, rel=0.03)
    PROSE.says("F1 rises to about {}", with_function, rel=0.02)
    assert without_word > word_only + 0.2
    assert abs(everything - all_templates) < PROSE.figures("less than about {} may be luck")[0]


def test_suggested_features_match_prose(wiki):
    def end_of_name(words, i):
        if not words[i][0].isupper():
            return None
        while i + 1 < len(words) and words[i + 1][0].isupper():
            i += 1
        return words[i]

    split_index = len(wiki[0]) * 4 // 5
    model = CRFTagger(["bias", "word"], [end_of_name]).fit(wiki[0][:split_index])
    PROSE.says(
        "lifts F1 to about {}", model.evaluate(wiki[0][split_index:]).spans().overall.f1, rel=0.03
    )
    sentences = ([word for word, _ in sentence] for sentence in wiki[0])
    fires = sum(exercises.after_title.solution(s, i) for s in sentences for i in range(len(s)))
    PROSE.says("the feature fires at {} word", fires)


def test_retrain_counts_feature_firings():
    train = [[("to", "O"), ("Rome", "B-LOC"), (".", "O")]] * 10
    explorer = crf.retrain(train, "toy", {"to": lambda words, i: words[i] == "to"})
    assert extract_numbers(explorer, "Everything", "to fires at # of the # training") == [8, 24]


def test_weights_and_entities_match_prose(taggers, real):
    model = taggers["CRF"]
    assert {"word[-1]=near", "word[-1]=in"} <= dict(model.top_features("B-LOC").rows).keys()
    for (i, before), (j, tag) in product(enumerate(model.tags), repeat=2):
        assert tag[0] != "I" or (model.A[i, j] > 0) == (before[2:] == tag[2:])
    entities = model.entities("George Washington never lived in Washington .".split())
    assert [entity.type for entity in entities] == ["PER", "LOC"]
    stepper = crf.entities(model, real("wikineural"))
    first, total = extract_numbers(stepper, "", r"Lisbon\S+ is B-LOC .*?\(−\) .*? \+# .* total \+#")
    assert first < total / 2
    transition_weight, total = extract_numbers(
        stepper, "Zentrix", r"B-PER \(−\) tag\[\+1\]=I-ORG \+# .* total \+#"
    )
    assert transition_weight > total / 2
    stepper.preset()
    stepper.set(**stepper.actions["No capitals"])
    entities, explanation = numbers(stepper)
    assert (
        not entities.rows
        and "lisbon" in explanation.caption
        and explanation.rows[0][0] == "shape=x"
    )


def test_entities_tokenizes_names_like_corpus(taggers, real):
    wiki = real("wikineural")
    for name in ("John F. Kennedy", "Jean-Paul Sartre"):
        picture = crf.entities(taggers["CRF"], wiki, f"In 1960 {name} went home.").picture
        assert picture.count("<b>PER</b>") == 1
    contexts = crf.two_contexts(taggers, wiki)
    contexts.set(word="Jean-Paul", first="He met Dr. _ in the U.S. today.")
    assert "He met Dr. Jean-Paul in the U.S. today ." in contexts.picture


def test_entities_explains_any_word_of_long_text(taggers, real):
    model, wiki = taggers["CRF"], real("wikineural")
    typed = crf.entities(model, wiki)
    typed.set(text="We went home. " * 30 + "We saw Oslo.", step=123)
    assert "'Oslo'" in numbers(typed)[1].caption
    user_corpus = lm.Corpus.from_text("We went home. " * 3000 + "We saw Oslo.")
    paged = crf.entities_in(user_corpus, model, wiki)
    paged.set(page=paged.controls["page"].max)
    assert [row[0] for row in numbers(paged)[0].rows] == ["Oslo"]


def test_explorers_select_examples_from_user_corpus():
    text = "Ana B-PER\nvive O\nen O\nLima B-LOC\n. O\n\n" * 10
    corpus = lm.Corpus.from_bytes(text.encode(), "mine.conll")
    crf.has_entities(corpus)
    hmm = HMMTagger().fit(corpus.tagged("train"))
    contexts = crf.two_contexts({"HMM": hmm}, corpus).values
    assert {contexts["first"], contexts["second"]} == {"_ vive en Lima .", "Ana vive en _ ."}
    assert crf.firing(corpus).values["text"] == "Ana vive en Lima ."
    assert crf.firing(corpus, example="Hola Eva").values == {"text": "Hola Eva", "step": 2}
    with pytest.raises(InputError):
        crf.has_entities(lm.Corpus.from_bytes(b"the DET\ncat NOUN\n\n" * 10, "mine.conll"))


def test_contest_and_domains_match_prose(taggers, wiki, real):
    tests = {"home": wiki[1], "away": real("uner").tagged("test")}
    results = {
        name: {k: t.evaluate(test) for k, t in taggers.items()} for name, test in tests.items()
    }
    rows = numbers(crf.contest(results["home"], "Wikipedia"))[0].rows
    assert (
        min(get_cell_value(row[1]) for row in rows) > PROSE.figures("get over {} of the tokens")[0]
    )
    low, high = PROSE.figures("from below {} to nearly {}")
    baseline, hmm, model = (get_cell_value(row[4]) for row in rows)
    assert baseline < low < hmm < high - 0.03 < model < high
    explorer = crf.domains(taggers, results)
    in_domain, out_of_domain = (
        np.array(extract_numbers(explorer, "", f"{name} # # #")) for name in ("home", "away")
    )
    before, after = PROSE.figures("from about {} to below {}")
    assert in_domain[2] == approx(before, abs=0.02) and out_of_domain[2] < min(
        after, out_of_domain[1] + 0.02
    )
    assert (in_domain - out_of_domain).argmax() == 2
    _, hmm, model = extract_numbers(explorer, "No capitals", "home # # #")
    assert model < 0.02 and hmm / in_domain[1] == approx(0.5, abs=0.1)

    namespace = {"lm": lm, "spans": spans, "results": results["home"]}
    exec(get_cell_source("a83f52d4"), namespace)
    lead = namespace["compare_crf_with_hmm"](results["home"])
    PROSE.says("gets {} more sentences in every hundred", 100 * lead.mean_difference)
    assert lead.interval[0] > 0.1
    lower, upper = namespace["compare_crf_with_hmm"](results["away"], "MISC").interval
    assert lower < 0 < upper

    def collect_long_spans(tag_lists):
        indexed_spans = ((s, span) for s, tags in enumerate(tag_lists) for span in spans(tags))
        return {(s, span) for s, span in indexed_spans if span.end - span.start >= 3}

    gold = collect_long_spans(results["home"]["CRF"].gold)
    recalls = [
        len(gold & collect_long_spans(r.predicted)) / len(gold) for r in results["home"].values()
    ]
    assert recalls[0] < 0.2 and min(recalls[1:]) > 0.5
    five = {(s, span) for s, span in gold if span.end - span.start == 5}
    _, by_hmm, by_crf = (
        len(five & collect_long_spans(r.predicted)) for r in results["home"].values()
    )
    assert by_hmm < len(five) / 2 < by_crf


def test_partition_check_rejects_enumeration():
    def partition(scores, transitions):
        return sum(map(math.exp, exercises._score_all_paths(scores, transitions)))

    assert "listed every path" in exercises.check(partition).diagnosis


def test_exercise_solutions_match_package():
    for (tags,) in exercises.find_spans.small_cases:
        assert exercises.find_spans.solution(tags) == spans(tags)
    for scores, transitions in exercises.partition.small_cases:
        A = build_transition_matrix(
            [0] * len(transitions), [list(row.values()) for row in transitions.values()], 0
        )
        trellis = Trellis(scores, transitions, A, [list(row.values()) for row in scores])
        assert exercises.partition.solution(scores, transitions) == approx(math.exp(trellis.log_z))
    words, gold = "Dr Li met Ms Roy".split(), ["O", "LOC", "O", "O", "O"]
    fires = [exercises.after_title.solution(words, i) for i in range(5)]
    model = CRFTagger([], [exercises.after_title.solution], epochs=1).fit([list(zip(words, gold))])
    slope = exercises.slope.solution(fires, gold, [row["LOC"] for row in model.marginals(words)])
    assert slope == approx(model.gradient([list(zip(words, gold))])[0][0, 0])
