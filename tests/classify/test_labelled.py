"""Labelled texts as people save or type them."""

import csv

import pytest

import lmcore as lm
from lmcore.corpora import read_labelled

ROWS = [
    ("spam", "Win a prize, now"),
    ("ham", '"Lunch" at one; or two'),
    ("spam", "Cheap pills: café"),
    ("ham", "See you there"),
]
DOCUMENTS = ["win a prize now", "cheap pills café", "lunch at one or two", "see you there"]


def assert_reads_mail(source, **options):
    read = read_labelled(source, **options)
    pairs = sorted(zip(read.labels, map(" ".join, read.documents)))
    assert pairs == sorted(zip(["spam", "spam", "ham", "ham"], DOCUMENTS))


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        [("kind", "the message"), *ROWS],
        [("My mail", ""), ("", ""), ("Label", "Text"), *ROWS[:2], (), *ROWS[2:], ("", "")],
        [("Text", "Label"), *(row[::-1] for row in ROWS)],
        [("Mi correo", ""), ("Mayo",), (), ("texto", "tema"), *(row[::-1] for row in ROWS)],
        [("Mail",), ("id", "Class", "body", "year"), *((i, *r, 2020) for i, r in enumerate(ROWS))],
        [*ROWS[:2], ("SPAM ", ROWS[2][1].replace(" ", "\n")), ROWS[3]],
    ],
)
def test_read_labelled_reads_spreadsheet(rows, separator, encoding, tmp_path):
    with open(tmp_path / "mail.csv", "w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    assert_reads_mail(tmp_path / "mail.csv", encoding="cp1252" if encoding == "cp1252" else None)


@pytest.mark.parametrize("form", ["{0}, {1}", "{0}: {1}", "{0}\t{1}", "{1}, {0}", "{1}\t{0}"])
def test_read_labelled_reads_typed_lines(form):
    assert_reads_mail(lm.Corpus.from_text("\n".join(form.format(*row) for row in ROWS)))


def test_read_labelled_reads_class_files_and_directories(tmp_path):
    (tmp_path / "files").mkdir()
    for i, (label, text) in enumerate(ROWS):
        (tmp_path / "folders" / label).mkdir(parents=True, exist_ok=True)
        (tmp_path / "folders" / label / f"{i}.txt").write_text(text.replace(" ", "\n"), "utf-8")
        with open(tmp_path / "files" / f"{label}.txt", "a", encoding="utf-8") as file:
            file.write(f"{text}\n\n")
    assert_reads_mail(tmp_path / "files")
    assert_reads_mail(tmp_path / "folders")
    (tmp_path / "folders" / "stray.txt").write_text("Where do I go?")
    with pytest.raises(lm.InputError, match="stray.txt has no class"):
        read_labelled(tmp_path / "folders")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "However, it rained.\nHowever, we went.\nThen we left.\nSo it goes.",
            "line 3: text_column 1 is empty",
        ),
        ("a, one\na, two\nb, three\nb, four\nbb, five", "line 5: no other row has the label 'bb'"),
        ("a, one\na, two\nb, three\nb, four\nb,", "line 5: text_column 1 is empty"),
        ("aa, this one has a mistyped label\na, one\na, two\nb, three\nb, four", "mistyped"),
        ("a, one\na, two", "one class"),
        ("It rained.\nWe went home.", "Found no labels"),
    ],
)
def test_read_labelled_rejects_invalid_input(text, message):
    with pytest.raises(lm.InputError, match=message):
        read_labelled(lm.Corpus.from_text(text))


def test_split_includes_every_class():
    lines = [f"{'ab'[i % 2]}, text {i}" for i in range(20)]
    parts = read_labelled(lm.Corpus.from_text("\n".join(lines))).split()
    assert [sorted(part.labels) for part in parts] == [["a"] * 8 + ["b"] * 8, *[["a", "b"]] * 2]
    assert len({tuple(document) for part in parts for document in part.documents}) == 20
    with pytest.raises(lm.InputError, match="b has 9"):
        read_labelled(lm.Corpus.from_text("\n".join(lines[:-1]))).split()


def test_read_labelled_normalizes_label_accents():
    text = "café, one\nCAFE\u0301, two\ntea, three\nｔｅａ, four"
    assert read_labelled(lm.Corpus.from_text(text)).labels == ["café", "café", "tea", "tea"]
