import pytest

import lmcore as lm
from lmcore import text
from lmcore.corpora.store import locate_file


def test_equivalence_classes_groups_normalized_types():
    tokens = ["U.S.A.", "usa", "USA", "to-day", "today", "3.14", "1-2", "usa"]
    assert text.equivalence_classes(tokens, text.fold_case, text.join_parts) == {
        "usa": ["U.S.A.", "usa", "USA"],
        "today": ["to-day", "today"],
        "3.14": ["3.14"],
        "1-2": ["1-2"],
    }


def test_normalize_unicode_and_strip_accents_match_examples():
    assert text.normalize_unicode("cafe\u0301 ﬁ²") == "café fi2"
    assert text.normalize_unicode("ﬁ²", "NFC") == "ﬁ²"
    assert text.fold_case("Straße") == text.fold_case("STRASSE")
    assert text.strip_accents("naïve año कुत्ता й 책") == "naive ano कुत्ता й 책"


def test_stems_match_the_examples_in_porters_paper():
    words = ["caresses", "ponies", "motoring", "hopping", "generalizations", "oscillators"]
    assert list(map(text.stem, words)) == ["caress", "poni", "motor", "hop", "gener", "oscil"]


def test_lemmatize_uses_part_of_speech(real):
    real("wordnet")
    wordnet = lm.corpora.wordnet()
    cases = [("mice", "noun"), ("leaves", "noun"), ("leaves", "verb"), ("better", "adjective")]
    assert [text.lemmatize(w, wordnet, p) for w, p in cases] == ["mouse", "leaf", "leave", "good"]
    assert [text.lemmatize(w, wordnet) for w in ("xyzzy", "was")] == ["xyzzy", "wa"]
    with pytest.raises(ValueError, match="noun"):
        text.lemmatize("mice", wordnet, "NN")


@pytest.mark.parametrize(
    ("part", "pairs"),
    [
        ("verb", "hated hate, hoping hope, hopping hop, feed feed, uses use, taped tape, saw see"),
        ("verb", "singing sing, stared stare, was be, need need, dying die, caring care"),
        ("noun", "boss boss, uses use, men man, years year, pass pass, species species, gas gas"),
        ("adjective", "later late, nicer nice, bitter bitter, worst bad, cuter cute"),
    ],
)
def test_lemmatize_prefers_frequent_lemma(real, part, pairs):
    real("wordnet")
    expected = dict(map(str.split, pairs.split(", ")))
    assert {w: text.lemmatize(w, lm.corpora.wordnet(), part) for w in expected} == expected


def test_lemmas_agree_with_the_web_treebank(real):
    real("wordnet"), real("ewt")
    file = locate_file("ewt", lm.corpora.CATALOGUE["ewt"].files[1])
    rows = zip(*(sum(lm.read_tagged(file, tag_column=i), [])[:8000] for i in (2, 3)))
    right = [
        text.lemmatize(word.lower(), lm.corpora.wordnet(), tag.lower()) == lemma.lower()
        for (word, lemma), (_, tag) in rows
        if tag in ("NOUN", "VERB")
    ]
    assert sum(right) / len(right) > 0.95
