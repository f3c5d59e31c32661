"""Case, quotation marks and citations in text from outside English novels."""

import pytest

import lmcore as lm
from lmcore.text import fold_case, lower_case
from lmcore.text.conventions import tokenize_sentences


@pytest.mark.parametrize("word", ["İstanbul", "İSTANBUL", "I\u0307stanbul", "istanbul"])
def test_lower_case_maps_dotted_capital_i_to_i(word):
    assert lower_case(word) == fold_case(word) == "istanbul"
    assert lm.tokenize(word, "letters") == ["istanbul"]
    assert tokenize_sentences(word, lm.tokenize, lower=True) == [["istanbul"]]


def test_lowered_has_one_type_for_dotted_capital_i(tmp_path):
    (tmp_path / "text.txt").write_text("İstanbul istanbul", "utf-8")
    assert lm.load(tmp_path / "text.txt").lowered == [["istanbul", "istanbul"]]


@pytest.mark.parametrize(
    "sentences",
    [
        ["It rose.[1]", "It fell."],
        ["It rose.[1][23]", "It fell.[note 2]", "It ended.[citation needed]"],
        ["It rose.[4]: 12–15", "Did it fall?[a]", "It did."],
        ["He said “it rose.”[1]", "It fell.¹²", "It ended."],
        ["Li et al.[3] Showed it.", "It fell."],
        ["It rose.", "[1] It fell."],
        ["„Er ging.“", "Sie blieb."],
        ["„Er sagte: ‚Geh!‘“", "„Warum?“ fragte sie."],
        ["»Er ging.«", "»Sie blieb.«", "Es regnete."],
        ["« Il est parti. »", "Elle resta.", "« Pourquoi ? » dit-elle."],
        ["他走了。[1]", "她留下了。", "“好。”"],
    ],
    ids=" ".join,
)
def test_split_sentences_keeps_closing_marks_with_their_sentence(sentences):
    assert lm.split_sentences(" ".join(sentences)) == sentences


def test_split_sentences_keeps_chinese_opening_quote_with_next_sentence():
    assert lm.split_sentences("他走了。“好。”") == ["他走了。", "“好。”"]


def test_split_sentences_joins_wrapped_lines_that_end_in_citation():
    text = "The river rose over its banks in the\nspring of that year.[12][13]"
    assert lm.split_sentences(text) == [text.replace("\n", " ")]
