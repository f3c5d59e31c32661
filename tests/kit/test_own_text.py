import gzip
import io
import json
import re
from datetime import datetime
from pathlib import Path

import nbformat
import openpyxl
import pytest
from nbclient import NotebookClient

import lmcore as lm
from lmcore.corpora import read_labelled
from lmcore.explore import classification, kit, lesson_corpus, zipf
from lmcore.explore.kit import texts
from lmcore.explore.kit.picker import PATH, UPLOAD


@pytest.fixture(autouse=True)
def _use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def picker():
    return kit.own_text(lambda corpus: corpus.text.upper(), "first")


def upload(picker, name, data):
    picker.source.value = UPLOAD
    about = {"name": name, "type": "", "size": len(data), "last_modified": datetime.now()}
    picker.upload.value = [{"content": memoryview(data), **about}]


def saved():
    return {path.name: path.read_bytes() for path in Path().glob("[!.]*")}


def test_picker_saves_upload_and_selects_it(picker):
    Path("my essay.txt").write_text("older")
    data = "déjà vu".encode("utf-16")
    for _ in range(2):
        upload(picker, "my essay.txt", data)
        picker.use()
    assert saved() == {"my essay.txt": b"older", "my essay (2).txt": data}
    assert picker.shown == "DÉJÀ VU"
    corpus = lesson_corpus("python-docs")
    assert (corpus.title, corpus.text) == ("my essay (2).txt", "déjà vu")
    assert kit.own_text(lambda corpus: corpus.text).shown == "déjà vu"
    picker.go_back()
    assert lesson_corpus("python-docs").name == "python-docs"


@pytest.mark.parametrize("name", ["notes/plot", "missing/plot"])
def test_save_rejects_parent_that_is_not_directory(name):
    Path("notes").write_text("mine")
    with pytest.raises(lm.InputError, match="Cannot save"):
        kit.save(lm.Table(["a"], [[1]]), name)
    assert saved() == {"notes": b"mine"}


def test_picker_saves_pasted_text_only_when_selected(picker):
    assert (picker.shown, picker.corpus.title) == ("FIRST", "sample text.txt")
    assert "2,000 words" not in picker.still()
    picker.paste.value = "second"
    assert "2,000 words" in picker.still()
    assert picker.shown == "SECOND" and not saved()
    picker.use()
    assert saved() == {"pasted text.txt": b"second"}
    assert lesson_corpus("python-docs").text == "second"


@pytest.mark.parametrize(
    ("name", "kept"),
    [("../up.txt", "up.txt"), ("random.py", "random.py.txt"), ("brown", "brown.txt")],
)
def test_picker_sanitizes_file_name(picker, name, kept):
    upload(picker, name, b"words")
    assert list(saved()) == [kept]


@pytest.mark.parametrize(
    ("name", "data", "advice"),
    [("a.pdf", b"%PDF-1.7", "not a .pdf file"), ("a.txt", b" ", "empty")],
)
def test_picker_discards_rejected_upload(picker, name, data, advice):
    upload(picker, name, data)
    assert advice in picker.shown and "FIRST" not in picker.still()
    assert not list(Path().iterdir())


def test_picker_does_not_adopt_a_text_that_the_view_refuses():
    picker = kit.own_text(lambda corpus: zipf.heaps(corpus.text.split(), corpus.title))
    upload(picker, "short.txt", b"two words")
    assert "at least ten tokens" in picker.shown
    assert not picker._status.value and not list(Path().iterdir())


def test_picker_warns_when_the_whole_lesson_cannot_use_the_text():
    picker = kit.own_text(lambda corpus: corpus.text, needs=lm.Corpus.tagged)
    upload(picker, "prose.txt", b"It ran. It sat.")
    assert "this one keeps its usual text" in picker._status.value
    assert kit.GREEN not in picker._status.value and texts.get_chosen_source() == "prose.txt"


def test_picker_shows_an_exception_of_the_view_and_raises_it():
    picker = kit.own_text(lambda corpus: corpus.text.split()[1], "one two")
    with pytest.raises(IndexError):
        picker.paste.value = "one"
    assert "IndexError" in picker.still() and "corpus.text.split()[1]" in picker.still()


def test_picker_keeps_a_compressed_uploads_extensions(picker):
    for text in (b"older", b"newer"):
        upload(picker, "book.txt.gz", gzip.compress(text))
    assert (picker.shown, picker.corpus.title) == ("NEWER", "book (2).txt.gz")
    assert picker.upload.value == ()


def get_visible_menus(picker):
    menus = picker.read_options.menus.items()
    return {name: menu.value for name, menu in menus if menu.layout.display != "none"}


def list_examples(corpus):
    labelled = read_labelled(corpus)
    return str(sorted({(a, *b) for a, b in zip(labelled.labels, labelled.documents)}))


def test_picker_remembers_the_chosen_columns():
    picker = kit.own_text(list_examples, classification.MESSAGES)
    assert "cheap&#x27;, &#x27;watches&#x27;, &#x27;free" in picker.still()
    upload(picker, "shop.csv", b"shop,review,town\n" + b"a,so good,x\nb,too bad,y\n" * 5)
    assert "menus above" in picker.shown and texts.get_chosen_source() is None
    picker.read_options.menus["label_column"].value = "town"
    picker.read_options.menus["text_column"].value = "review"
    expected = "[('x', 'so', 'good'), ('y', 'too', 'bad')]"
    assert picker.shown == list_examples(lesson_corpus("python-docs")) == expected
    reopened = kit.own_text(list_examples)
    assert get_visible_menus(reopened) == {"label_column": "town", "text_column": "review"}
    reopened.read_options.menus["label_column"].value = "shop"
    assert read_labelled(lesson_corpus("python-docs")).labels[0] == "a"
    assert lesson_corpus("python-docs").lowered[:2] == [["so", "good"], ["too", "bad"]]
    upload(picker, "other.csv", b"label,text\n" + b"p,so good\nq,too bad\n" * 5)
    assert get_visible_menus(picker) == {"label_column": "label", "text_column": "text"}


def test_picker_asks_for_a_workbooks_sheet():
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    for sheet in (workbook.active, workbook.create_sheet("Second")):
        for row in [["label", "text"], *[["p", sheet.title], ["q", "too bad"]] * 3]:
            sheet.append(row)
    workbook.save(file)
    picker = kit.own_text(list_examples, classification.MESSAGES)
    upload(picker, "book.xlsx", file.getvalue())
    assert get_visible_menus(picker) == {"sheet": None}
    picker.read_options.menus["sheet"].value = "Second"
    assert "('p', 'second')" in list_examples(lesson_corpus("python-docs"))


def test_picker_asks_for_an_ambiguous_encoding(picker):
    upload(picker, "names.txt", "Chloé Martin\nJosé Muñoz\n".encode("cp1252"))
    assert get_visible_menus(picker) == {"encoding": None} and not saved()
    picker.read_options.menus["encoding"].value = "cp1252"
    assert "JOSÉ MUÑOZ" in picker.shown and "José Muñoz" in lesson_corpus("python-docs").text


@pytest.mark.parametrize("extra", [{}, {"encoding": 3, "text_column": [], "other": 1}])
def test_lesson_corpus_opens_a_record_without_valid_options(extra):
    """Version 0.2.0 recorded only the path."""
    Path("mine.txt").write_text("It ran.")
    Path(".lmcore-text.json").write_text(json.dumps({"text": "mine.txt", **extra}))
    assert lesson_corpus("python-docs").text == "It ran."
    assert kit.own_text(lambda corpus: corpus.text).shown == "It ran."


def test_lesson_corpus_keeps_its_usual_text_for_a_table_without_a_text_column():
    Path("mine.csv").write_text("label,text\n" + "p,so good\nq,too bad\n" * 5)
    texts.set_chosen_source("mine.csv")
    assert lesson_corpus("python-docs").name == "python-docs"
    assert lesson_corpus("sample-reviews", needs=read_labelled).name == "mine.csv"


def test_picker_reports_prose_with_tagged_extension(picker):
    upload(picker, "me.bio", b"I was born in a small town by the sea.\nThen we moved.")
    assert "me.bio" in picker.still() and "Reading" not in picker._card.value


def test_picker_rereads_path(picker):
    Path("b.txt").write_text("on disk")
    picker.source.value, picker.path.value = PATH, "b.txt"
    assert picker.shown == "ON DISK"
    Path("b.txt").write_text("edited")
    picker.use()
    assert picker.shown == "EDITED"


def test_lesson_corpus_falls_back_on_unsuitable_text(picker):
    upload(picker, "prose.txt", b"It ran. It sat.")
    assert lesson_corpus("sample-tagged", needs=lm.Corpus.tagged).name == "sample-tagged"
    assert lesson_corpus("python-docs", own=False).name == "python-docs"
    Path("prose.txt").unlink()
    assert lesson_corpus("python-docs").name == "python-docs"


def test_cell_monitor_cautions_on_fallback_corpus(picker):
    upload(picker, "mine.txt", b"It ran.")
    cells = {
        "from lmcore.explore import lesson_corpus\ncorpus = lesson_corpus('python-docs')": False,
        "words = corpus.text.split()": True,
        "toy = [corpus for corpus in 'ab']\ntoy": False,
        "def size():\n    return len(words)": True,
        "size()": True,
        "words = ['a']": False,
        "words": False,
    }
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook).execute()
    marked = [bool(re.search("ran on mine.txt.*describe", str(c.outputs))) for c in notebook.cells]
    assert marked == list(cells.values())
