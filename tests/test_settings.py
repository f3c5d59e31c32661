"""A setting that changes after fit never produces a mixture of two models."""

import pytest

import lmcore as lm
from lmcore.ngram import Speller
from lmcore.vectors import TfIdf

SENTENCES = [["a", "a", "a", "b"], ["b", "b", "c"], ["a", "c", "c"], ["cab", "b"]]
TAGGED = [[(word, word[0].upper()) for word in sentence] for sentence in SENTENCES]
TEXT = "low lower lowest newer wider new " * 3


def explain_document(model):
    return model.explain(["a", "a", "b"]).rows


def compute_marginals(model):
    return model.marginals(["a", "cob"])


def tokenize_text(model):
    return model.tokenize("lower newest")


CASES = [
    (lm.NaiveBayes, {}, {"binary": True, "k": 5}, [SENTENCES, list("xyxy")], explain_document),
    (
        lm.LogisticRegression,
        {"binary": True},
        {"binary": False, "l2": 5},
        [SENTENCES, list("xyxy")],
        explain_document,
    ),
    (lm.NgramModel, {}, {"min_count": 2}, [SENTENCES], lambda model: model.prob("cab")),
    (lm.HMMTagger, {}, {"smoothing": 2.0, "suffixes": False}, [TAGGED], compute_marginals),
    (lm.CRFTagger, {}, {"templates": ["word"], "l2": 3.0}, [TAGGED], compute_marginals),
    (
        lm.BPE,
        {"vocab_size": 260},
        {"alphabet": "characters", "vocab_size": 16},
        [TEXT],
        tokenize_text,
    ),
    (lm.WordPiece, {"vocab_size": 260}, {"vocab_size": 264}, [TEXT], tokenize_text),
    (lm.Unigram, {"vocab_size": 258}, {"vocab_size": 261}, [TEXT], lambda model: model.scores),
    (TfIdf, {}, {"tf": "binary"}, [SENTENCES], lambda model: model.search(["a", "a", "c"])),
    (
        lm.Word2Vec,
        {"min_count": 1, "subsample": 0},
        {"dim": 3},
        [SENTENCES],
        lambda model: model.vectors["a"].tolist(),
    ),
]


@pytest.mark.parametrize(
    ("model_class", "settings", "changes", "data", "get_result"),
    CASES,
    ids=[case[0].__name__ for case in CASES],
)
def test_changed_setting_takes_effect_at_next_fit(model_class, settings, changes, data, get_result):
    model = model_class(**settings).fit(*data)
    original_result = get_result(model)
    for name, value in changes.items():
        setattr(model, name, value)
    assert get_result(model) == original_result
    expected = get_result(model_class(**settings | changes).fit(*data))
    assert get_result(model.fit(*data)) == expected != original_result


@pytest.mark.parametrize(
    ("model_class", "name"), [(lm.NaiveBayes, "k"), (lm.LogisticRegression, "l2")]
)
def test_fit_validates_changed_setting(model_class, name):
    model = model_class()
    setattr(model, name, -1)
    with pytest.raises(lm.InputError, match=f"{name} must be a number"):
        model.fit(SENTENCES, list("xyxy"))


def test_speller_uses_vocabulary_of_refitted_model():
    model = lm.NgramModel(2).fit([["the", "cart"]] * 50)
    speller = Speller(model)
    assert speller.correct(["the", "carx"]) == ["the", "cart"]
    model.fit([["the", "card"]] * 50)
    assert speller.correct(["the", "carx"]) == ["the", "card"]
