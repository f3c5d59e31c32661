import random

import pytest

import lmcore as lm


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("letters", ["zo", "won", "t", "pay", "for", "e", "mail"]),
        ("words", ["Zoë", "won't", "pay", "100", "for", "e", "mail"]),
        ("treebank", ["Zoë", "wo", "n't", "pay", "$", "100", "for", "e-mail", "."]),
    ],
)
def test_tokenize_matches_example_for_each_tokenizer(name, expected):
    assert lm.tokenize("Zoë won't pay $100 for e-mail.", name) == expected


@pytest.mark.parametrize(
    "word", ["किताब", "cafe\u0301", "كِتَاب", "می\u200cخواهم", "o’clock", "책을"]
)
def test_tokenize_preserves_combining_marks(word):
    assert lm.tokenize(f"({word}),") == [word]


def test_treebank_splits_final_stops_and_curly_clitics():
    expected = ["Mr.", "Li", "ran", ".", "He", "did", "n't", "stop", "."]
    assert lm.tokenize("Mr. Li ran. He didn’t stop.", "treebank") == expected


def test_characters_tokenizer_is_lossless():
    text = " a  b\n x² 👩‍🔬"
    assert "".join(lm.tokenize(text, "characters")) == text


def test_tokenize_rejects_invalid_arguments():
    with pytest.raises(TypeError, match="text must be a string"):
        lm.tokenize(["a", "b"])
    with pytest.raises(ValueError, match="treebank"):
        lm.tokenize("a", "word")


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. Hale met Dr. Lee.", "They left."],
        ["H. G. Wells wrote it.", "So did I.", "No.", "See No. 5."],
        ["It cost 3.50 at example.org, e.g. today.", "Really?!", "Yes."],
        ["'Why?' said he.", "'Because.'", "She left."],
        ["the cat sat.", "the dog ran."],
        ["He paused... and went on.", "Good."],
        ["यह किताब है।", "वह घर है।"],
    ],
)
def test_split_sentences_ignores_wrap_width(sentences):
    text, rng = " ".join(sentences), random.Random(0)
    assert lm.split_sentences(text) == sentences
    for _ in range(20):
        wrapped = "".join(rng.choice([" ", "\n", "\r\n"]) if c == " " else c for c in text)
        assert lm.split_sentences(wrapped) == sentences


def test_split_sentences_splits_at_east_asian_stops():
    assert lm.split_sentences("雨が降った。「道は？」濡れた。") == [
        "雨が降った。",
        "「道は？」",
        "濡れた。",
    ]


def test_split_sentences_splits_unterminated_lines():
    assert lm.split_sentences("a b\na c\nb a b\n") == ["a b", "a c", "b a b"]
    assert lm.split_sentences("a\u2028b") == ["a b"]
    assert lm.split_sentences("Title\n\nIt ran\non.") == ["Title", "It ran on."]


def test_split_sentences_preserves_characters():
    rng = random.Random(1)
    for _ in range(500):
        text = "".join(rng.choices(["a", "B", "Mr", ".", "?", "'", " ", "\n", "。", "1"], k=25))
        assert "".join("".join(lm.split_sentences(text)).split()) == "".join(text.split())
