"""The numbers in the lab's prose."""

import lmcore as lm
from tools.labs import read_lab_notebook

PROSE = {cell.id: cell.source for cell in read_lab_notebook("language_model").cells}


def test_kneser_ney_worked_example_matches_prose():
    model = lm.NgramModel(2, lm.KneserNey(0.75)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
    assert f"= {model.prob('b'):.4f}$" in PROSE["about-kneser_ney"]
    assert f"= {model.prob('b', ['a']):.4f}$" in PROSE["about-kneser_ney"]


def test_target_perplexity_matches_prose(real):
    sentences = real("brown").lowered
    train, dev = [s for i, s in enumerate(sentences) if i % 10 < 8], sentences[8::10]
    best = lm.NgramModel(5, min_count=2).fit(train)
    start = best.with_smoothing(lm.KneserNey(0.75), 3)
    assert f"perplexity of {start.perplexity(dev):.1f}" in PROSE["target"]
    assert f"**{best.perplexity(dev):.1f}**" in PROSE["target"]
