"""The numbers in the lab's prose."""

import numpy as np

import lmcore as lm
from lmcore.classify import cross_validate, with_bigrams
from lmcore.corpora import read_labelled
from lmcore.exercises.labs import classifier as lab
from tools.labs import read_lab_notebook

PROSE = {cell.id: cell.source for cell in read_lab_notebook("classifier").cells}


def test_prose_matches_worked_examples():
    prior, likelihood = lab.count_classes(lab.TINY, lab.LABELS, 1)
    for value in prior["positive"], likelihood["positive"]["dull"]:
        assert rf"is $\ln {np.exp(value):.1f}$" in PROSE["about-count_classes"]
    assert str(lab.number_words(lab.TINY)).replace("'", '"') in PROSE["about-number_words"]
    case = lab.THETA, 0, [[0, 0, 0, 1]], [1], 0
    assert f"the loss is {lab.loss(*case):.3f}." in PROSE["about-loss"]
    (first, second), b = lab.gradient(*case)
    assert f"({first:.3f}, {second:.3f})$, and the bias's is −{-b:.3f}." in PROSE["about-gradient"]


def test_prose_matches_corpus_and_target(real):
    train = read_labelled(real("sentence-polarity")).split()[0]
    assert f"{len(train.labels):,} film reviews" in PROSE["title"]
    assert f"has {len(lab.number_words(train.documents)):,} words" in PROSE["about-encode"]
    start = cross_validate(lm.NaiveBayes(), train.documents, train.labels)
    best = cross_validate(
        lm.NaiveBayes(binary=True), map(with_bigrams, train.documents), train.labels
    )
    assert f"scores {np.mean(start):.1%}." in PROSE["target"]
    assert f"**{np.mean(best):.1%}**" in PROSE["target"]
