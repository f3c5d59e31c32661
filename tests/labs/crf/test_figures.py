"""The numbers in the lab's prose, and the goal's own checks."""

import re
from random import Random
from types import SimpleNamespace

import pytest
from pytest import approx

import lmcore as lm
from lmcore.exercises.labs import NotYet, crf
from tools.labs import read_lab_notebook

PROSE = {cell.id: cell.source for cell in read_lab_notebook("crf").cells}
A, B = crf.TINY_A, crf.TINY_B


def test_steps_match_worked_examples():
    namespace = {"np": crf.np}
    exec(PROSE["given-tiny"], namespace)
    assert crf.agree([namespace[f"tiny_{x}"] for x in "XWAB"], [crf.TINY_X, crf.TINY_W, A, B])
    assert f"`{crf.tag_scores(crf.TINY_X, crf.TINY_W, 2).tolist()}`" in PROSE["about-tag_scores"]
    assert f"scores {crf.path_score(A, B, [0, 1, 0])}." in PROSE["about-path_score"]
    assert f"= {crf.forward(A, B)[1, 0]:.3f}$" in PROSE["about-forward"]
    assert f"= {crf.backward(A, B)[1, 0]:.3f}$" in PROSE["about-backward"]
    gamma, _, log_z = crf.expected_counts(A, B)
    assert f"= {log_z:.3f}$" in PROSE["about-expected_counts"]
    assert f"= {gamma[1, 0]:.3f}$" in PROSE["about-expected_counts"]
    log_p, dW, _ = crf.gradient(crf.TINY_X, [1, 1, 0], crf.TINY_W, A)
    assert f"= {log_p:.3f}$" in PROSE["about-gradient"]
    assert f"1 - {gamma[2, 0]:.3f} = {dW['after to'][0]:.3f}$" in PROSE["about-gradient"]
    assert f"`{crf.viterbi(A, B)}`" in PROSE["about-viterbi"]


def test_goal_matches_prose():
    assert f"F1 of {crf.GOAL:.2f}" in PROSE["title"]
    assert f"{crf.EPOCHS} epochs at a rate of {crf.RATE}" in PROSE["about-done"]


@pytest.mark.parametrize(
    ("step", "message"), [("expected_counts", "listing every path"), ("gradient", "nudging")]
)
def test_goal_detects_small_error_by_brute_force(step, message):
    def perturb_step(*case):
        *rest, last = crf.check.steps[step](*case)
        return *rest, last * 1.01

    with pytest.raises(NotYet, match=message):
        crf.check.goal.run(SimpleNamespace(**crf.check.steps | {step: perturb_step}), Random(0))


def test_crf_tagger_matches_target_in_prose(real):
    sentences = real("wikineural").tagged("train", "entities")
    split_index = len(sentences) * 4 // 5
    f1 = (
        lm.CRFTagger()
        .fit(sentences[:split_index])
        .evaluate(sentences[split_index:])
        .spans()
        .overall.f1
    )
    assert float(re.search(r"\*\*(0\.\d+)\*\*", PROSE["target"])[1]) == approx(f1, abs=0.006)
