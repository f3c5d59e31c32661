"""Corpora can be sent to other processes, before or after they are read."""

import pickle

import pytest

import lmcore as lm
from lmcore.corpora import available, read_labelled


def copy_by_pickle(value):
    return pickle.loads(pickle.dumps(value))


def load_or_skip(name):
    if not available(name):
        pytest.skip(f"{name} is not on this computer")
    return lm.load(name)


@pytest.mark.parametrize("name", ["python-docs", "sample-tagged", "time-machine", "uner"])
def test_pickle_preserves_catalogue_corpus(name):
    corpus = load_or_skip(name)
    unread_copy = copy_by_pickle(corpus)
    expected = corpus.sentences, corpus.tokenize("He didn't."), repr(corpus)
    for copy in (unread_copy, copy_by_pickle(corpus)):
        assert (copy.sentences, copy.tokenize("He didn't."), repr(copy)) == expected


def test_pickle_preserves_brown():
    corpus = load_or_skip("brown")
    assert copy_by_pickle(corpus).tagged("test") == corpus.tagged("test")


def test_pickle_preserves_user_corpora():
    assert copy_by_pickle(lm.Corpus.from_text("It ran.")).sentences == [["It", "ran"]]
    corpus = copy_by_pickle(lm.Corpus.from_text("It\tPRON\nran\tVERB"))
    assert copy_by_pickle(corpus.tagged(tags=1)) == [[("It", "PRON"), ("ran", "VERB")]]


@pytest.mark.parametrize("name", ["sample-reviews", "sentence-polarity"])
def test_pickle_preserves_labelled(name):
    labelled = read_labelled(load_or_skip(name)).split()[2]
    copy = copy_by_pickle(labelled)
    assert (copy.documents, copy.labels) == (labelled.documents, labelled.labels)
    assert copy.tokenize("It's dull!") == labelled.tokenize("It's dull!")
