"""With default settings, the taggers beat NLTK's and CRFsuite's scores on standard test sets."""

import pytest

from lmcore import span_f1
from lmcore.tagging import BaselineTagger, CRFTagger, HMMTagger


def fit_and_evaluate(tagger, corpus, tags):
    return tagger.fit(corpus.tagged("train", tags)).evaluate(corpus.tagged("test", tags))


def test_taggers_reach_accuracy_on_ewt(real):
    ewt = real("ewt")
    assert fit_and_evaluate(BaselineTagger(), ewt, "upos").accuracy == pytest.approx(
        0.862, abs=0.001
    )
    assert fit_and_evaluate(HMMTagger(), ewt, "upos").accuracy >= 0.925
    assert fit_and_evaluate(CRFTagger(), ewt, "upos").accuracy >= 0.950


@pytest.mark.parametrize("name", ["wikineural", "conll2002"])
def test_crf_tagger_exceeds_crfsuite_span_f1(real, peers, name):
    corpus = real(name)
    test = corpus.tagged("test", "entities")
    words, gold = ([[pair[index] for pair in sentence] for sentence in test] for index in (0, 1))
    # The settings of sklearn-crfsuite's tutorial: slower and more accurate than the benchmark's.
    parameters = {"c1": 0.1, "c2": 0.1, "max_iterations": 100, "feature.possible_transitions": True}
    crfsuite_f1 = peers.call(
        "python_crfsuite.train_and_tag",
        train=corpus.tagged("train", "entities"),
        test=words,
        algorithm="lbfgs",
        parameters=parameters,
        summarize=lambda predicted: span_f1(gold, predicted),
    )
    assert (
        fit_and_evaluate(CRFTagger(), corpus, "entities").spans().overall.f1 > crfsuite_f1 + 0.0005
    )


def test_hmm_tagger_beats_baseline_on_full_brown_tag_set(real):
    brown, tagger = real("brown"), HMMTagger()
    hmm_accuracy = fit_and_evaluate(tagger, brown, "brown").accuracy
    assert len(tagger.tags) > 400
    assert hmm_accuracy > fit_and_evaluate(BaselineTagger(), brown, "brown").accuracy + 0.04
