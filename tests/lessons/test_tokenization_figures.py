"""The numbers and claims in the prose of the lesson on tokenization."""

import re

import pytest

import lmcore as lm
from lmcore import text
from lmcore.exercises.tokenization import split_clitic, unknown_rate
from lmcore.explore import tokenization
from tools.prose import Prose


def test_prose_matches_unknown_word_rates(real):
    tokens = sum(real("time-machine").lowered, [])
    train, held_out = tokens[: len(tokens) * 9 // 10], tokens[len(tokens) * 9 // 10 :]
    every, repeated = lm.Vocabulary(train), lm.Vocabulary(train, min_count=2)
    Prose("02").says("The Time Machine has {}", every.unknown_rate(held_out))
    assert len(repeated) / len(every) == pytest.approx(0.5, abs=0.05)
    assert repeated.unknown_rate(held_out) - every.unknown_rate(held_out) < 0.06
    assert unknown_rate.solution(train, held_out, 2) == repeated.unknown_rate(held_out)


def test_split_clitic_agrees_with_treebank():
    for (word,) in split_clitic.cases:
        assert split_clitic.solution(word) == lm.tokenize(word, "treebank")


def test_prose_matches_equivalence_classes():
    assert text.stem("universe") == text.stem("university")
    assert (text.stem("studies"), text.stem("mice")) == ("studi", "mice")
    assert text.normalize_unicode("10²") == "102"
    assert len(lm.split_sentences("She moved to the U.S. Her brother stayed.")) == 1


def test_normalizers_type_count_matches_lesson(real):
    corpus = real("time-machine")
    types = len(set(re.findall(tokenization.WHOLE_WORDS, corpus.text)))
    assert f"The Time Machine: {types:,} before" in tokenization.normalizers(corpus).picture


@pytest.mark.parametrize("pattern", ["(", "[a-", "a{999999999}", "(?:a|a)+$", "(?<x", "(?r)a"])
def test_patterns_rejects_invalid_pattern(pattern):
    explorer = tokenization.patterns()
    explorer.set(pattern=pattern, text="a" * 50 + "!")
    assert explorer.advice


def test_stems_are_shown_without_wordnet(monkeypatch):
    def missing():
        raise lm.corpora.CorpusUnavailable("WordNet is not on this computer.")

    monkeypatch.setattr(lm.corpora, "wordnet", missing)
    picture = tokenization.stems_and_lemmas().picture
    assert ">studi<" in picture and "WordNet is not on this computer" in picture
