"""When a single line end is the end of a sentence."""

import textwrap

import pytest

import lmcore as lm

LISTS = [
    "i walked home\nthe rain fell\nnobody came\nso i slept",
    "I walked home\nThe rain fell\nNobody came\nSo I slept",
    "i walked home along the river road\nthe rain fell down on all the town\n"
    "nobody came to meet me at the door\nso i slept until the morning light",
    "Council votes to close the old harbour bridge\nStorm leaves six villages without any power\n"
    "Bakers, brewers warn of another price rise\nCan the national team win again this year",
    "hey\nare you there?\nyes\nok, see you at six",
    "Hey\nare you there?\nyes!\nok see you",
    "hi!\nhow are you?\nfine",
    "я шёл домой\nлил дождь\nникто не пришёл\nи я уснул",
]
PROSE = [
    "The keeper of the lighthouse kept a list of the ships that passed in the night.",
    "Most of them passed once, and Mr. Hale never saw them again, but a few came back each week.",
    "Why did he keep it?",
    "Nobody in Port Ellen could say, and nobody in all those years thought to ask him about it!",
]


@pytest.mark.parametrize("end", ["", "!", "?", ".", "…"])
@pytest.mark.parametrize("text", LISTS)
def test_split_sentences_splits_lists_at_newlines(text, end):
    assert lm.split_sentences(text + end) == (text + end).split("\n")


@pytest.mark.parametrize("case", [str, str.upper])
@pytest.mark.parametrize("sentences", [PROSE, PROSE[:1], PROSE[1:2], PROSE[3:]])
def test_split_sentences_joins_wrapped_prose(sentences, case):
    sentences = list(map(case, sentences))
    for width in range(24, 100):
        assert lm.split_sentences(textwrap.fill(" ".join(sentences), width)) == sentences, width


def test_split_sentences_joins_punctuated_verse():
    verse = (
        "The tide came in, and with it came\nA boat that had no crew;\nWe never learned its name."
    )
    assert lm.split_sentences(verse) == [verse.replace("\n", " ")]
