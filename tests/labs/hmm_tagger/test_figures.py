"""The numbers in the lab's prose."""

import math

import lmcore as lm
from lmcore.exercises.labs import hmm_tagger as lab
from lmcore.tagging import BaselineTagger
from tools.labs import read_lab_notebook

PROSE = {cell.id: cell.source for cell in read_lab_notebook("hmm_tagger").cells}


def test_steps_match_worked_examples():
    assert lab.TRANSITIONS["VERB"] == {"NOUN": 2 / 7, "PRON": 1 / 7, "VERB": 1 / 7, "</s>": 3 / 7}
    assert '{"NOUN": 2/7, "PRON": 1/7, "VERB": 1/7, "</s>": 3/7}' in PROSE["about-make_transitions"]
    assert lab.EMISSIONS["VERB"] == {"fish": 1 / 6, "swim": 1 / 6, "eat": 1 / 6, "<unk>": 3 / 6}
    assert '{"fish": 1/6, "swim": 1/6, "eat": 1/6, "<unk>": 3/6}' in PROSE["about-make_emissions"]
    columns = [lab.emission_column(word, lab.EMISSIONS) for word in ("we", "fish")]
    assert (
        '"NOUN": {NOUN:.3f}, "PRON": -inf, "VERB": {VERB:.3f}'.format(**columns[1])
        in PROSE["about-emission_column"]
    )
    (first, last), _ = lab.viterbi(columns, lab.TRANSITIONS)
    for score in (first["PRON"], last["NOUN"], last["VERB"]):
        assert f"= {score:.3f}" in PROSE["about-viterbi"]
    for tag in ("NOUN", "VERB"):
        assert (
            f"= {last[tag] + math.log(lab.TRANSITIONS[tag]['</s>']):.3f}"
            in PROSE["about-backtrace"]
        )
    assert lab.tag_sentence(["we", "fish"], lab.TRANSITIONS, lab.EMISSIONS) == ["PRON", "NOUN"]


def test_hmm_tagger_matches_goal_and_target_in_prose(real):
    train, dev, test = map(real("ewt").tagged, ("train", "dev", "test"))
    basic_tagger = lm.HMMTagger(suffixes=False, split=0).fit(train)
    assert basic_tagger.evaluate(test).accuracy - 0.003 >= 0.9
    assert f"gets {BaselineTagger().fit(train).evaluate(test).accuracy:.1%}" in PROSE["title"]
    basic_result = basic_tagger.evaluate(dev)
    assert (
        f"gets {basic_result.accuracy:.1%} right, but only {basic_result.unknown:.0%}"
        in PROSE["target"]
    )
    for tagger in (lm.HMMTagger(split=0), lm.HMMTagger()):
        assert f"**{tagger.fit(train).evaluate(dev).accuracy:.1%}**" in PROSE["target"]
