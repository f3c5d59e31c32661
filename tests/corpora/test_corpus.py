"""Choosing a corpus, its card, and its tags."""

import pytest

import lmcore as lm
from lmcore.corpora import Corpus, CorpusUnavailable


def test_load_first_notes_fallback_on_card(bare):
    corpus = lm.load_first("time-machine", "brown", "python-docs")
    assert corpus.name == "python-docs"
    for card in (repr(corpus), corpus._repr_html_()):
        assert "figures are for another text, The Time Machine" in card
        assert "lmcore data fetch time-machine" in card
        assert "characters" in card and "Python Software Foundation" in card
        assert str(bare) not in card
    assert "another text" not in repr(lm.load_first("python-docs", "brown"))


def test_load_never_gives_another_corpus(bare):
    with pytest.raises(CorpusUnavailable, match="lmcore data fetch brown"):
        lm.load("brown")
    with pytest.raises(CorpusUnavailable, match="lmcore data fetch brown"):
        lm.load_first("brown", "ewt")


@pytest.mark.parametrize(
    ("typed", "expected_name"),
    [
        ("time_machine", "time-machine"),
        ("Brown", "brown"),
        ("shakespear", "shakespeare"),
        ("my bok.txt", "My Book.txt"),
        ("My Book", "My Book.txt"),
    ],
)
def test_load_suggests_closest_name(bare, monkeypatch, typed, expected_name):
    (bare / "My Book.txt").write_text("It ran.")
    monkeypatch.chdir(bare)
    for sources in ([typed], [typed, "python-docs"], ["python-docs", typed]):
        with pytest.raises(lm.InputError, match=f"Did you mean '{expected_name}'"):
            lm.load_first(*sources)


def test_load_first_rejects_invalid_path(bare):
    book = bare / "book.txt"
    book.write_text("It ran.")
    corpus = lm.load_first("brown", book)
    assert corpus.sentences == [["It", "ran"]] and str(bare) not in corpus._repr_html_()
    assert lm.load(f'"{book}" ').text == "It ran."
    book.write_text("")
    with pytest.raises(lm.InputError, match="book.txt is empty"):
        lm.load_first(book, "python-docs")


@pytest.mark.parametrize("source", ["", " ", "a\0b", "It ran.\nIt stopped.", "x" * 5000, None, 3])
def test_load_rejects_invalid_source(source):
    with pytest.raises(lm.InputError):
        lm.load(source)


def test_from_text_and_from_bytes_create_corpus():
    pasted = Corpus.from_text("\ufeffThe Café ran.\r\nIt stopped.", "mine")
    uploaded = Corpus.from_bytes(memoryview("The Café ran.\nIt stopped.".encode("utf-16")), "mine")
    assert pasted.documents == uploaded.documents == {"mine": "The Café ran.\nIt stopped."}
    assert pasted.sentences == [["The", "Café", "ran"], ["It", "stopped"]]
    assert pasted.lowered == [["the", "café", "ran"], ["it", "stopped"]]
    with pytest.raises(lm.InputError, match="empty"):
        Corpus.from_text(" \n")
    with pytest.raises(TypeError):
        Corpus.from_bytes("text")


def test_card_escapes_file_name():
    card = Corpus.from_text("It ran.", "<script>$x$</script>")._repr_html_()
    assert "<script>" not in card and "$x$" not in card and "&lt;script&gt;" in card


def test_tagged_returns_independent_list():
    sample = lm.load("sample-tagged")
    test = list(sample.tagged("test"))
    sample.tagged().reverse()
    sample.tagged("test").clear()
    assert sample.tagged("test") == test
    assert {tag for s in sample.tagged(tags="entities") for _, tag in s} >= {"O", "B-PER"}


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("python-docs", {}, "has no tags"),
        ("sample-tagged", {"split": "val"}, "no split 'val'"),
        ("sample-tagged", {"tags": "brown"}, r"Choose from \['upos', 'entities'\]"),
    ],
)
def test_tagged_rejects_missing_tags_or_split(name, options, message):
    with pytest.raises(lm.InputError, match=message):
        lm.load(name).tagged(**options)


def conllu(*words):
    return "".join(
        f"1\t{word}\t_\tNOUN\tNN\t_\t0\troot\t_\t_\n2\t.\t_\tPUNCT\t.\t_\t1\tpunct\t_\t_\n\n"
        for word in words
    )


@pytest.mark.parametrize("name", ["mine.conllu", "mine.txt"])
def test_load_reads_tagged_file(tmp_path, name):
    (tmp_path / name).write_text(conllu(*"abcdefghij"))
    corpus = lm.load(tmp_path / name)
    assert len(corpus.tagged("train")) == 8
    assert (
        corpus.tagged("test") == corpus.tagged("test", "upos") == [[("j", "NOUN"), (".", "PUNCT")]]
    )
    assert corpus.tagged("dev", "xpos") == corpus.tagged("dev", 4) == [[("i", "NN"), (".", ".")]]
    with pytest.raises(lm.InputError, match="no 'entities' tags"):
        corpus.tagged(tags="entities")


def test_tagged_rejects_empty_split():
    with pytest.raises(lm.InputError, match="10 sentences"):
        Corpus.from_text(conllu("a", "b")).tagged("test")


def test_load_keeps_treebank_splits_and_tokens(tmp_path):
    for split, word in {"train": "a", "dev": "b", "test": "c"}.items():
        (tmp_path / f"xx_mine-ud-{split}.conllu").write_text(conllu(word))
    (tmp_path / "LICENSE.txt").write_text("Some rights reserved. " * 100)
    treebank = lm.load(tmp_path)
    assert [treebank.tagged(split)[0][0][0] for split in ("train", "dev", "test")] == list("abc")
    assert sorted(treebank.sentences) == [["a", "."], ["b", "."], ["c", "."]]
