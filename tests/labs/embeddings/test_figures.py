"""The numbers in the lab's prose."""

import numpy as np

import lmcore as lm
from lmcore.exercises.labs import embeddings as lab
from tools.labs import read_lab_notebook

PROSE = {cell.id: cell.source for cell in read_lab_notebook("embeddings").cells}


def test_prose_matches_worked_examples():
    words, text = lab.encode("b a c a b a".split(), 1)
    assert words == list("abc") and f"`{text.tolist()}`" in PROSE["about-encode"]
    counts = lab.cooccurrences(text, 1, 3, 2)
    assert f"`{counts.astype(int).tolist()}`" in PROSE["about-cooccurrences"]
    assert f"`{lab.ppmi(np.array([[4, 4], [0, 8]]), 1).round(2).tolist()}`" in PROSE["about-ppmi"]
    batch = lab.BATCHES[0]
    assert f"is {lab.loss(*batch):.2f}" in PROSE["about-loss"]
    assert f"`{lab.gradients(*batch)[0].round(2).tolist()}`" in PROSE["about-gradients"]


def test_prose_matches_goal_and_settings():
    assert f"at least {lab.MIN_SPEARMAN}" in PROSE["title"]
    assert ", ".join(f"{k}={v}" for k, v in lab.FULL_SETTINGS.items()) in PROSE["about-done"]


def test_prose_matches_ppmi_score_on_brown(real):
    real("word-similarity")
    sentences = [[w for w in s if w[0].isalpha()] for s in real("brown").lowered]
    counts = lm.vectors.word_context(sentences, 8, 5)
    score = lm.vectors.ppmi(counts, 0.75).score_similarity(lm.corpora.similarity_pairs())
    assert f"**{score.spearman:.2f}** on {score.used} pairs" in PROSE["target"]
