"""word2vec on Brown, compared with gensim's recorded results for the same settings."""

from collections import Counter
from itertools import chain

import numpy as np
from scipy.stats import spearmanr

import lmcore as lm

DIM = 32  # Every other setting is the default, in lmcore and in gensim.


def test_word2vec_matches_gensim_on_brown(real, peers):
    real("word-similarity")
    sentences = real("brown").lowered
    word_counts = Counter(chain.from_iterable(sentences))
    rating_by_pair = {
        (a.lower(), b.lower()): rating
        for a, b, rating in lm.corpora.similarity_pairs("wordsim353")
        if min(word_counts[a.lower()], word_counts[b.lower()]) >= 5
    }
    pairs, ratings = list(rating_by_pair), list(rating_by_pair.values())
    gensim_cosines = peers.call(
        "gensim.train_and_compute_cosines",
        lines=[" ".join(sentence) for sentence in sentences],
        pairs=pairs,
        dim=DIM,
        seeds=[0, 1, 2],
    )
    cosines = []
    for seed in (0, 1):
        vectors = lm.Word2Vec(dim=DIM, seed=seed).fit(sentences).vectors
        cosines.append([vectors.similarity(a, b) for a, b in pairs])

    # Seeds 0 to 2 give 0.957 to 0.966, and gensim's seeds correlate with each other at 0.97.
    # Wrong settings give 0.93 (subsample=0), 0.86 (window=2) and 0.62 (epochs=2).
    correlations = np.corrcoef(np.mean(gensim_cosines, axis=0), cosines)[0, 1:]
    assert correlations.mean() > 0.945

    def compute_mean_spearman(runs):
        return np.mean([spearmanr(run, ratings).statistic for run in runs])

    # One run's score has a standard deviation of about 0.015.
    assert compute_mean_spearman(cosines) > compute_mean_spearman(gensim_cosines) - 0.03
