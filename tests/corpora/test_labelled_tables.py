"""Column selection, quoting, workbooks and published splits of labelled texts."""

import csv
import pickle
import re
from collections import Counter

import openpyxl
import pytest

import lmcore as lm
from lmcore.corpora import AmbiguousColumnsError, list_columns, read_labelled
from lmcore.corpora.tables import AmbiguousSheetError, read_table

LABELS = ["neg", "pos"] * 20
TEXTS = [f"The film w{index} was {label}, I think" for index, label in enumerate(LABELS)]
EXPECTED = sorted(zip(LABELS, (re.findall(r"\w+", text.lower()) for text in TEXTS)))


def make_rows(header, template):
    """Return a table whose cells are the "|"-separated fields of ``template``."""
    rows = [
        template.format(i=i, group=i % 3, bit=i % 2, label=LABELS[i], text=TEXTS[i]).split("|")
        for i in range(len(LABELS))
    ]
    return [header.split("|"), *rows] if header else rows


def write_table(path, rows):
    if path.suffix == ".xlsx":
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append([int(cell) if cell.isdigit() else cell for cell in row])
        workbook.save(path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",").writerows(rows)
    return path


def write_files(directory, texts):
    for name, text in texts.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text, encoding="utf-8")
    return directory


def get_pairs(labelled):
    return sorted(zip(labelled.labels, labelled.documents))


@pytest.mark.parametrize("name", ["reviews.csv", "reviews.tsv", "reviews.xlsx"])
@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("product|review|rating", "p{group}|{text}|{label}"),
        ("Author|Review|Stars", "Ann Roe{group}|{text}|{label}"),
        ("id|airline_sentiment|text|airline", "{i}|{label}|{text}|air{group}"),
        ("target|target_name|text", "{label}|class {bit}|{text}"),
        ("id|date|text|spam", "{i}|2024-01-0{group}|{text}|{label}"),
        ("Timestamp|Review|Label", "3/4/2024 10:02:1{group}|{text}|{label}"),
        ("review|sentiment", "<i>{text}</i><br /><br />&amp;|{label}"),
        ("Review|Rating||", "{text}|{label}||"),
        ("What did you think of the film, in a few words?|Your rating", "{text}|{label}"),
        ("What did you think of the film?|Would you see it once again?", "{text}|{label}"),
        ("|Bewertung|Urteil", "{i}|{text}|{label}"),
        ("0|1", "{label}|{text}"),
        ("", "{i}|{label}|{text}"),
    ],
)
def test_read_labelled_selects_unambiguous_columns(tmp_path, name, header, template):
    path = write_table(tmp_path / name, make_rows(header, template))
    assert get_pairs(read_labelled(path)) == EXPECTED
    assert get_pairs(read_labelled(lm.load(path))) == EXPECTED


@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("shop|verdict|opinion", "s{group}|{label}|{text}"),
        ("gender|verdict|text", "g{group}|{label}|{text}"),
        ("product_category|score|review", "c{group}|{label}|{text}"),
        ("category|rating|review", "c{group}|{label}|{text}"),
        ("question|label|answer", "Is film {i} any good?|{label}|{text}"),
        ("", "s{group}|{label}|{text}"),
    ],
)
def test_read_labelled_lists_ambiguous_columns(tmp_path, header, template):
    path = write_table(tmp_path / "reviews.csv", make_rows(header, template))
    keys = header.split("|") if header else [0, 1, 2]
    with pytest.raises(AmbiguousColumnsError, match="_column") as error:
        read_labelled(path)
    assert [column.key for column in error.value.columns] == keys
    assert list_columns(path) == lm.load(path).columns == error.value.columns
    assert pickle.loads(pickle.dumps(error.value)).columns == error.value.columns
    assert get_pairs(read_labelled(path, label_column=1, text_column=2)) == EXPECTED
    corpus = lm.load(path, label_column=keys[1], text_column=keys[2])
    assert get_pairs(read_labelled(corpus)) == EXPECTED
    assert re.search(f"Label column: {keys[1]}.*Text column: {keys[2]}", corpus._repr_html_())
    assert corpus.text == "\n\n".join(TEXTS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label_column": "stars"}, "label_column='stars' matches no column.*1 is 'text'"),
        ({"text_column": 2}, "text_column=2 matches no column"),
        ({"text_column": 1.0}, "text_column must be a heading or an index"),
        ({"label_column": 0, "text_column": "LABEL"}, "are both label"),
    ],
)
def test_read_labelled_rejects_invalid_column(options, message):
    with pytest.raises(lm.InputError, match=message):
        read_labelled("sample-reviews", **options)


@pytest.mark.parametrize("name", ["reviews.csv", "reviews.xlsx"])
def test_read_labelled_counts_like_independent_code(tmp_path, name):
    rows = make_rows("product|review|rating", "p{group}|{text}|{bit}")
    expected = Counter(
        (rating, word)
        for _, review, rating in rows[1:]
        for word in re.findall(r"\w+", review.lower())
    )
    labelled = read_labelled(write_table(tmp_path / name, rows))
    actual = Counter((label, word) for label, words in get_pairs(labelled) for word in words)
    assert actual == expected
    assert "Label column: rating. Text column: review." in repr(labelled.corpus)


def test_read_labelled_reads_single_words_and_long_labels(tmp_path):
    rows = [["name", "gender"], *([f"Name{i % 14}", "fm"[i % 2] * 50] for i in range(40))]
    for source in (path := write_table(tmp_path / "names.csv", rows), lm.load(path)):
        expected = sorted((label, [name.lower()]) for name, label in rows[1:])
        assert get_pairs(read_labelled(source)) == expected


@pytest.mark.parametrize("template", ["{label}\t{text}", "{text}\t{label}"])
@pytest.mark.parametrize("closing_index", [4, 9])
def test_read_labelled_keeps_tsv_rows_between_quotation_marks(tmp_path, template, closing_index):
    texts = list(TEXTS)
    texts[3], texts[closing_index] = f'"{texts[3]}', f'{texts[closing_index]}"'
    lines = [template.format(label=label, text=text) for label, text in zip(LABELS, texts)]
    write_files(tmp_path, {"reviews.tsv": "\n".join(lines)})
    assert get_pairs(read_labelled(tmp_path / "reviews.tsv")) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('a,one\nb,"two\na,three\nb,four"\na,five\nb,six', "line 2: a quoted text continues"),
        ("id,text,label\n1,one,a\n2,two, too,b\n3,six,a\n4,ten,b", "line 3: .* has 4 cells"),
        ("text,label\n1,one,a\n2,two,b\n3,six,a\n4,ten,b", "line 2: .* has 3 cells"),
        ('label,text\na,"one\nmore"\nb,two\n,six\nb,ten', "line 5: label_column 'label' is empty"),
        ("product,review,rating\nlamp,,1\npot,,1\nlamp,,2\npot,,2", "'review' is empty"),
        ("product,review,rating\nlamp,a b,\npot,c d,\nlamp,e f,\npot,g h,", "'rating' is empty"),
        ("label,text", "no rows below its header"),
        ("__label__a one\n__label__a __label__b two", "line 2: .* has 2 __label__"),
    ],
)
def test_read_labelled_rejects_malformed_row(tmp_path, text, message):
    with pytest.raises(lm.InputError, match=message):
        read_labelled(write_files(tmp_path, {"reviews.csv": text}) / "reviews.csv")


def test_read_labelled_reads_cell_over_csv_field_limit(tmp_path):
    rows = [*make_rows("label|text", "{label}|{text}"), ["pos", "long, long\n" * 13_000]]
    labelled = read_labelled(write_table(tmp_path / "reviews.csv", rows))
    assert Counter(labelled.labels) == {"neg": 20, "pos": 21}
    assert labelled.documents[-1] == ["long"] * 26_000


def test_read_labelled_keeps_every_file_of_class_directories(tmp_path):
    texts = {f"{LABELS[i]}/{i}.txt": text.replace(" ", "<br />", 4) for i, text in enumerate(TEXTS)}
    texts["pos/1.txt"] = "The,film,w1,was\npos,I,think,"
    assert get_pairs(read_labelled(write_files(tmp_path, texts))) == EXPECTED


@pytest.mark.parametrize(
    ("path_template", "line_template", "header"),
    [
        ("{split}/{label}/{i}.txt", "{text}", ""),
        ("{label}/{split}/{i}.txt", "{text}", ""),
        ("{split}/{label}.txt", "{text}", ""),
        ("{label}_{split}.txt", "{text}", ""),
        ("{split}.csv", '{i},"{text}",{label}', "id,text,label\n"),
        ("{split}.txt", "{label}\t{text}", ""),
        ("{split}.txt", "{label}, {text}", ""),
        ("{split}.txt", "__label__{label} {text}", ""),
    ],
)
def test_split_keeps_published_test_set(tmp_path, path_template, line_template, header):
    texts = {}
    for i, (label, text) in enumerate(zip(LABELS, TEXTS)):
        fields = {"i": i, "label": label, "text": text, "split": "test" if i < 6 else "train"}
        name = path_template.format(**fields)
        texts[name] = texts.get(name, header) + line_template.format(**fields) + "\n"
    labelled = read_labelled(write_files(tmp_path, texts))
    train, dev, test = labelled.split()
    assert sorted(words[2] for words in test.documents) == [f"w{i}" for i in range(6)]
    assert sorted(get_pairs(train) + get_pairs(dev) + get_pairs(test)) == EXPECTED
    assert set(dev.labels) == {"neg", "pos"}
    assert "Published splits: train, test." in repr(labelled.corpus)


def test_split_rejects_file_in_no_split(tmp_path):
    for name in ("train.csv", "test.csv", "extra.csv"):
        write_table(tmp_path / name, make_rows("label|text", "{label}|{text}"))
    with pytest.raises(lm.InputError, match="Which split is extra.csv"):
        read_labelled(tmp_path).split()


@pytest.mark.parametrize("start", ["name,gender\nAnn,F\n,\n", "Pupils,\n\nname,gender\nAnn,F\n"])
def test_load_reads_single_word_table_with_empty_row(start):
    corpus = lm.Corpus.from_bytes(f"{start}Bo,M\nCy,M\nDi,F".encode(), "names.csv")
    assert (corpus.label_column, corpus.text_column) == ("gender", "name")


def test_load_prefers_tables_to_prose_only_when_they_are_splits(tmp_path):
    write_files(tmp_path, {"notes.txt": "It ran."})
    write_table(tmp_path / "test.csv", make_rows("label|text", "{label}|{text}"))
    assert lm.load(tmp_path).text == "It ran."
    write_table(tmp_path / "train.csv", make_rows("label|text", "{label}|{text}"))
    assert len(read_labelled(tmp_path).labels) == 80


def test_read_labelled_treats_lone_split_name_as_class(tmp_path):
    texts = {f"{label}/{i}.txt": TEXTS[i] for label in ("train", "bus") for i in range(10)}
    train, _, _ = read_labelled(write_files(tmp_path, texts)).split()
    assert Counter(train.labels) == {"train": 8, "bus": 8}


def test_read_table_returns_header_line_numbers_and_format(tmp_path):
    path = tmp_path / "marks.csv"
    path.write_text('Week 9;\n\nName;Mark\n"Li,\nLily";1,5\n;\n Ann ;2,5\n', "utf-8-sig")
    table = read_table(path)
    assert (table.header, table.delimiter, table.encoding) == (("Name", "Mark"), ";", "UTF-8-SIG")
    assert table.rows == [(4, ("Li,\nLily", "1,5")), (7, (" Ann ", "2,5"))]


def test_read_table_rejects_ambiguous_delimiter(tmp_path):
    with pytest.raises(lm.InputError, match="could be ';' or ','"):
        read_table(write_files(tmp_path, {"table.csv": "a;b,c\nd;e,f"}) / "table.csv")


def test_read_table_requires_sheet_when_several_have_data(tmp_path):
    workbook = openpyxl.Workbook()
    for title in ("May", "June"):
        workbook.create_sheet(title).append(["month", title])
    workbook.save(tmp_path / "marks.xlsx")
    with pytest.raises(AmbiguousSheetError, match=r"\['May', 'June'\].*sheet="):
        read_table(tmp_path / "marks.xlsx")
    assert read_table(tmp_path / "marks.xlsx", sheet="June").header == ("month", "June")
