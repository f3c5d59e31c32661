"""The claims in the prose of the start page."""

import lmcore as lm
from lmcore.explore import start
from tools.lessons import ROOT, find_lesson


def test_start_page_links_every_lab():
    page = find_lesson("00").read_text("utf-8")
    labs = list((ROOT / "notebooks/labs").glob("*.ipynb"))
    assert len(labs) == 6 and "Six labs" in page
    assert [lab.name for lab in labs if f"(labs/{lab.name})" not in page] == []


def test_judge_prefers_frequent_bigrams(real):
    corpus = real("time-machine")
    judge = start.judge(corpus)
    assert "<b>A is" in judge.picture
    judge.preset("Fool it")
    assert "<b>B is" in judge.picture
    counted = lm.NgramModel(2, lm.MLE()).fit(corpus.lowered)
    assert counted.token_probs([judge.values["b"].lower().split()]).min() > 0
    assert [word for word, _ in counted.distribution(["time"]).top(2)] == ["traveller", "machine"]


def test_stored_page_omits_local_setup():
    assert "✓" not in start.check_setup().still()


def test_judge_scores_words_and_lists_unknown_ones():
    judge = start.judge(lm.Corpus.from_text("I don’t see. " * 9), ("I don't", "laptop " * 40))
    assert judge.picture.count(">laptop<") >= 40 and "&lt;unk&gt;" in judge.picture
    judge.set(b="I don’t")
    assert "1.0 times" in judge.picture and "&lt;unk&gt;" not in judge.picture
