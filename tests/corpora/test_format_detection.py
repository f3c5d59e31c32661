"""Prose, tagged words and tables in plain-text files, and formats that are not read."""

import json
import re

import pytest

import lmcore as lm
from lmcore.corpora import Corpus

LINES = [f"The kettle sang {n} times, and nobody came." for n in range(12)]


def each(template, between="\n"):
    return between.join(template.format(line=line, n=n) for n, line in enumerate(LINES, 10))


NOT_PROSE = [
    ("HTML", "<!DOCTYPE html>\n<title>Tea</title>It ran."),
    ("XML", '<?xml version="1.0"?>\n<a>It ran.</a>'),
    ("XML", each("<seg>{line}</seg>")),
    ("subtitles", each("{n}\n00:00:{n},000 --> 00:00:{n},900\n{line}", "\n\n")),
    ("subtitles", "WEBVTT\n\n00:01.000 --> 00:02.000\nIt ran."),
    ("JSON", each('{{"id": {n}, "text": "{line}"}}')),
    ("JSON", json.dumps(LINES, indent=1)),
    ("JSON", json.dumps({"cells": [{"source": LINES}]}, indent=1)),
    ("LaTeX", "% mine\n\\documentclass{article}\nIt ran."),
    ("word/TAG", "The/at kettle/nn sang/vbd ./.\n" * 5),
]
TABLES = [
    "id,text\n" + each('{n},"{line}"'),
    "text;label\n" + each("{line};good"),
    each("{line}\tPOS"),
    each("1\t{line}"),
    "the\t120\nof\t80\nand\t75",
]
PROSE = [
    each("{line}"),
    each("\t{line}"),
    each("<s> {line} <unk> </s>"),
    each("<ann> {line}"),
    "3:9 It ran.\n" + each("3:{n} {line}"),
    each("{line}") * 3 + "\n10:30 was too late.",
    each("{line} See you at 10:{n}"),
    each("ANN: {line}"),
    each("It cost 1,0{n} pounds"),
    each("{line}") * 3 + " Write <b>this</b> or <i>that</i> for <u>stress</u>.",
    "# Tea\n\n" + each("- [{line}](tea.md)"),
    "[Enter Ann]\n" + each("{line}"),
    "It was a dark night.",
    "Thank you, NASA\nHello, BBC\nGoodbye, USA",
    "I was born in Leeds, in 1990.\nI write about tea.",
]


@pytest.mark.parametrize("name", ["mine.txt", "mine.conll"])
@pytest.mark.parametrize(("cause", "text"), NOT_PROSE)
def test_load_rejects_markup_and_tables_as_prose(tmp_path, name, cause, text):
    (tmp_path / name).write_bytes(text.encode())
    with pytest.raises(lm.InputError, match=f"{name} is .*{cause}"):
        lm.load(tmp_path / name)
    with pytest.raises(lm.InputError, match=cause):
        Corpus.from_text(text)


@pytest.mark.parametrize(("cause", "text"), NOT_PROSE)
def test_load_skips_unsupported_files_in_directory(tmp_path, cause, text):
    (tmp_path / "odd.txt").write_bytes(text.encode())
    with pytest.raises(lm.InputError, match=cause):
        lm.load(tmp_path)
    (tmp_path / "story.txt").write_text("It ran.")
    corpus = lm.load(tmp_path)
    assert corpus.text == "It ran." and "odd.txt" in corpus.note and cause in corpus.note


@pytest.mark.parametrize("name", ["me.txt", "me.bio"])
@pytest.mark.parametrize("text", PROSE)
def test_detect_content_type_accepts_prose(text, name):
    corpus = Corpus.from_bytes(text.encode(), name)
    assert corpus.text == text and "characters" in repr(corpus)


@pytest.mark.parametrize(
    "text", ["red fox\nblue hen\nold dog", "ROADS SHUT\nBANK FAILS\nTEAM WINS"]
)
def test_detect_content_type_reads_two_word_lines_as_prose(text):
    assert Corpus.from_text(text).sentences == [line.split() for line in text.split("\n")]


@pytest.mark.parametrize("name", ["mine.txt", "mine.tsv", "mine.csv", "mine"])
@pytest.mark.parametrize(
    "row", ["{w}\t{t}", "{w} {t}", "{w},{t}", "{w};{t}", "{w}\tx{t}", "{w} {t} B-NP O"]
)
def test_sentences_omit_tags(name, row):
    sentence = "\n".join(row.format(w=w, t=t) for w, t in [("A", "DET"), ("dog", "NOUN")])
    corpus = Corpus.from_bytes(f"{sentence}\n\n{sentence}".encode(), name)
    assert corpus.sentences == [["A", "dog"]] * 2


@pytest.mark.parametrize("name", ["mine.txt", "mine.tsv", "mine.conll"])
@pytest.mark.parametrize("text", TABLES)
def test_text_rejects_table(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    for corpus in (lm.load(tmp_path / name), lm.load(tmp_path)):
        with pytest.raises(lm.InputError, match=f"{name} is a table"):
            assert corpus.sentences
    (tmp_path / "story.txt").write_text("It ran.")
    assert lm.load(tmp_path).text == "It ran." and name in lm.load(tmp_path).note


@pytest.mark.parametrize("name", ["a.json", "a.ipynb", "a.xml", "a.tex", "a.odt", "a.xls"])
def test_from_bytes_rejects_unsupported_extension(name):
    with pytest.raises(lm.InputError, match=f"{name} is a .* file, which lmcore does not read"):
        Corpus.from_bytes(b"It ran.", name)


@pytest.mark.parametrize(
    ("template", "speaker"),
    [
        ("[10:02:{n}] Ann: {line}", "Ann"),
        ("03/04/2024, 10:{n} - Ann: {line}", "Ann"),
        ("3/4/24, 9:{n}\u202fPM - Ann: {line}", "Ann"),
        ("\u200e[04.03.24, 10:02:{n}] Ann: {line}", "Ann"),
        ("2024-03-04T10:02:{n}Z <Ann> {line}", "Ann"),
        ("10:02:{n}\tAnn\t{line}", "Ann"),
        ("Ann (10:{n} AM): {line}", "Ann"),
        ("Ann — Today at 10:{n}\n{line}", "Ann"),
        ("Ann  10:{n} AM\n{line}", "Ann"),
        ("[00:{n}.50]{line}", ""),
        ("10:{n}\t{line}", ""),
        ("7.{n}am {line}", ""),
        ("Monday 3 March, 10:{n}\n{line}\n", ""),
        ("{n}.\t{line}", ""),
        ("{n}\t{line}", ""),
        ("2.{n}\t{line}\n", ""),
        ("•\t{line}", ""),
        ("{line}<br />", ""),
        ('<p><span class="a">{line}</span></p>', ""),
    ],
)
def test_from_bytes_removes_line_prefixes_and_tags(template, speaker):
    corpus = Corpus.from_bytes(each(template).encode(), "log.txt")
    expected = [word for line in LINES for word in re.findall(r"\w+", f"{speaker} {line}")]
    assert [word for sentence in corpus.sentences for word in sentence] == expected
    assert "Removed from the text" in repr(corpus)


def test_load_counts_chat_log_like_independent_code(tmp_path):
    messages = [
        "see you there",
        "ok, at the old mill then",
        "is it far",
        "not far, see you at 10:30",
    ]
    lines = [f"[10:{i:02}:15] {'AB'[i % 2]}nn: {messages[i % 4]}" for i in range(40)]
    (tmp_path / "chat.txt").write_text("\n".join(lines))
    expected = [re.findall(r"\w+", line.partition("] ")[2]) for line in lines]
    assert lm.load(tmp_path / "chat.txt").sentences == expected


def test_load_rejects_malformed_tagged_file():
    with pytest.raises(lm.InputError, match="line 4"):
        Corpus.from_bytes(b"A\tDET\ndog\tNOUN\nran\tVERB\nhome", "mine.tsv")


def test_tagged_resolves_ambiguity_by_column():
    corpus = Corpus.from_bytes(b"Dogs\tdog\tNOUN\nran\trun\tVERB\n", "mine.conll")
    assert "which column is the tag" in corpus._repr_html_()
    assert corpus.tagged(tags=2) == [[("Dogs", "NOUN"), ("ran", "VERB")]]
    with pytest.raises(lm.InputError, match="tags=2"):
        corpus.tagged()
