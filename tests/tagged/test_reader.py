import csv
import io
import random
import re
from itertools import product

import openpyxl
import pytest

from lmcore.corpora import load
from lmcore.corpora.tagged import parse_tagged, read_tagged
from lmcore.decoding import clean_text
from lmcore.errors import InputError, ShapeError

SENTENCES = [
    [("Zoë", "PROPN"), ("said", "VERB"), (",", "PUNCT"), ('"', "PUNCT"), ("café", "NOUN")],
    [("#", "SYM"), ("1", "NUM"), ("is", "AUX"), ("#blessed", "X"), (";", "PUNCT")],
    [("A", "DET"), ("word", "NOUN"), ("won't", "AUX"), ("do", "VERB")],
]


def lines(row, between="\n\n"):
    """SENTENCES with each word written by the template ``row``."""
    return between.join(
        "\n".join(row.format(w=w, t=t, s=s, i=i, j=i + 1) for i, (w, t) in enumerate(sentence))
        for s, sentence in enumerate(SENTENCES, 1)
    )


def sheet(*above, cells=lambda w, t: [w, t], **dialect):
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n", **dialect)
    writer.writerows(above)
    for sentence in SENTENCES:
        writer.writerows(cells(w, t) for w, t in sentence)
        writer.writerow(cells("", ""))
    return out.getvalue()


def conllu(*rows):
    return "".join("\t".join([*row, *"_" * (10 - len(row))]) + "\n" for row in rows)


TABS = lines("{w}\t{t}")
CONLLU = "# sent_id = 1\n" + lines("{j}\t{w}\t_\t{t}\t_\t_\t0\tdep\t_\t_", "\n\n# text = a, b\n")
FORMS = {
    "tabs": TABS,
    "spaces": lines("{w} {t}"),
    "aligned with spaces": lines("  {w:12}{t}  "),
    "aligned with tabs": TABS.replace("is\t", "is\t\t"),
    "a space for one tab": TABS.replace("said\t", "said "),
    "a tab for one space": lines("{w} {t}").replace("said ", "said\t"),
    "trailing tabs": lines("{w}\t{t}\t\t", "\n\t\t\t\n"),
    "extra blank lines": "\n\n" + lines("{w}\t{t}", "\n \n\n") + "\n\n\n",
    "comments": "# made by me\n#\n" + lines("{w}\t{t}", "\n\n# next one\n"),
    "comments and spaces": "# mine\n" + lines("{w} {t}", "\n\n# id = 2\n"),
    "title": "My tagged sentences\n\n" + TABS,
    "title and spaces": "My tagged sentences\n\n" + lines("{w} {t}"),
    "header": "Word\tPOS\n" + TABS,
    "header then comment": "word\ttag\n# first one\n" + TABS,
    "header puts the tag first": "TAG\tTOKEN\n" + lines("{t}\t{w}"),
    "header passes over lemmas": "form\tlemma\tupos\n" + lines("{w}\t{w}\t{t}"),
    "files joined": "\ufeffword\ttag\n" + lines("{w}\t{t}", "\n\n\ufeffword\ttag\n"),
    "index from 0": lines("{i}\t{w}\t{t}"),
    "index from 1 and placeholders": lines("{j}\t{w}\t{t}\t-\t-"),
    "index and no blank lines": lines("{j}\t{w}\t{t}", "\n"),
    "index after an empty column": lines("\t{j}\t{w}\t{t}"),
    "sentence numbers": lines("{s}\t{w}\t{t}", "\n"),
    "sentence and word numbers": lines("{s}\t{j}\t{w}\t{t}", "\n"),
    "sentence names": "sentence_id\tword\ttag\n" + lines("s{s}\t{w}\t{t}", "\n"),
    "commas": sheet(),
    "semicolons": sheet(delimiter=";"),
    "a spreadsheet's tabs": sheet(delimiter="\t"),
    "every cell quoted": sheet(["word", "tag"], quoting=csv.QUOTE_ALL),
    "title and header": sheet(["Week 9, group B", ""], [], ["Word", "Tag"]),
    "empty notes": sheet(["word", "tag", "notes"], cells=lambda w, t: [w, t, ""]),
    "CoNLL-U": CONLLU,
    "CoNLL-U with spaces": CONLLU.replace("\t", "  "),
    "CoNLL-U with spaces but for the last tab": CONLLU.replace("\t", " ").replace(" _\n", "\t_\n"),
    "CoNLL-U with spaces but for the first tab": lines("{j}\t{w}  _  {t}  _  _  0  dep  _  _"),
    "CoNLL-U with spaces but for one tab": CONLLU.replace("\t", " ").replace(" ", "\t", 4),
    "CoNLL-U Plus": "# global.columns = ID FORM UPOS LEMMA XPOS FEATS HEAD DEPREL DEPS NE\n"
    + lines("{j}\t{w}\t{t}\tlemma\t_\t_\t0\tdep\t_\tO"),
    "CoNLL-U Plus with three columns": "# global.columns = UPOS FORM XPOS\n" + lines("{t}\t{w}\tx"),
    "an empty row in a named sentence": "sentence_id,word,tag\n".replace(",", "\t")
    + lines("{s}\t{w}\t{t}", "\n").replace("VERB\n", "VERB\n\t\t\n"),
    "an empty row in a numbered sentence": lines("{s}\t{j}\t{w}\t{t}").replace("NUM", "NUM\n"),
    "document numbers": lines("7\t{w}\t{t}"),
}


@pytest.mark.parametrize("form", FORMS)
def test_parse_tagged_reads_every_layout(form):
    assert parse_tagged(clean_text(FORMS[form], "f"), "f") == SENTENCES


@pytest.mark.parametrize(
    ("encoding", "newline"),
    list(product(["utf-8", "utf-8-sig", "utf-16", "cp1252"], ["\n", "\r\n", "\r"])),
)
def test_read_tagged_accepts_any_encoding_and_newline(tmp_path, encoding, newline):
    path = tmp_path / "columns.conllu"
    path.write_text(TABS, encoding=encoding, newline=newline)
    # A list of words is too little evidence for a code page.
    assert read_tagged(path, encoding="cp1252" if encoding == "cp1252" else None) == SENTENCES


def test_read_tagged_reads_workbook(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Word", "Tag"])
    for sentence in SENTENCES:
        for word, tag in sentence:
            workbook.active.append([int(word) if word.isdigit() else word, tag])
        workbook.active.append([])
    workbook.save(tmp_path / "tags.xlsx")
    assert read_tagged(tmp_path / "tags.xlsx") == SENTENCES
    assert load(tmp_path / "tags.xlsx").tagged() == SENTENCES


def test_parse_tagged_reads_unquoted_quotation_marks_as_words():
    expected = [[('"', "P"), ("dog", "N"), ('"', "P")]]
    assert parse_tagged('",P\ndog,N\n",P', "tags.csv") == expected


def test_conllu_keeps_only_words():
    text = conllu(
        ["1-2", "du"],
        ["1", "de", "de", "ADP", "P"],
        ["2", "le", "le", "DET", "D"],
        ["2.1", "x", "x", "VERB", "V"],
        ["3", "10 000", "10000", "NUM", "N"],
    )
    assert parse_tagged(text, "f") == [[("de", "ADP"), ("le", "DET"), ("10 000", "NUM")]]
    assert parse_tagged(text, "f", word_column=2, tag_column=4)[0][2] == ("10000", "N")


def test_conll_2003_gives_entities_and_no_docstart():
    text = "-DOCSTART- -X- -X- O\n\nOslo NNP B-NP B-LOC\nslept VBD B-VP O\n"
    assert parse_tagged(text, "f") == [[("Oslo", "B-LOC"), ("slept", "O")]]
    assert parse_tagged(text, "f", tag_column=1) == [[("Oslo", "NNP"), ("slept", "VBD")]]


def test_parse_tagged_skips_empty_nested_entity_column():
    text = "#\tnews\t[2009]\n1\tMara\tB-PER\tO\n2\tsang\tO\tO\n"
    assert parse_tagged(text, "f") == [[("Mara", "B-PER"), ("sang", "O")]]
    assert parse_tagged("It PRP B-NP O\nran VBD B-VP O", "f") == [[("It", "O"), ("ran", "O")]]


@pytest.mark.parametrize("separator", "\t ,")
def test_parse_tagged_accepts_ragged_rows_with_explicit_columns(separator):
    text = "a D\ndog N sure\nran V ask her\n\nGo V".replace(" ", separator)
    expected = [[("a", "D"), ("dog", "N"), ("ran", "V")], [("Go", "V")]]
    assert parse_tagged(text, "f", word_column=0, tag_column=1) == expected
    with pytest.raises(InputError, match="give both word_column and tag_column"):
        parse_tagged(text, "f")


def test_parse_tagged_never_reads_header_as_word():
    text = "WORT,LEMMA,KLASSE\nder,die,ART\nHund,Hund,NN"
    with pytest.raises(InputError, match="line 1: 'WORT KLASSE' looks like a title or header"):
        parse_tagged(text, "f", tag_column=2)
    assert parse_tagged(f"word,x,tag\n{text}", "f")[0][0] == ("WORT", "KLASSE")


def test_parse_tagged_reads_sparse_sentence_ids():
    text = "Sentence #,Word,POS,Tag\nSentence: 1,Oslo,NNP,B-geo\n,slept,VBD,O\nSentence: 2,Go,VB,O"
    assert parse_tagged(text, "f") == [[("Oslo", "B-geo"), ("slept", "O")], [("Go", "O")]]


def test_parse_tagged_reads_continuous_row_numbers():
    text = ",word,tag\n0,Go,V\n1,on,P\n\n2,Stop,V\n"
    assert parse_tagged(text, "f") == [[("Go", "V"), ("on", "P")], [("Stop", "V")]]


@pytest.mark.parametrize("word", ["a\u2028b", "10\xa0000", "किताब", '"hi"', "1990", "#", "_"])
@pytest.mark.parametrize("separator", "\t ")
def test_parse_tagged_preserves_words(word, separator):
    text = f"{word}{separator}X\ngo{separator}V"
    assert parse_tagged(text, "f") == [[(word, "X"), ("go", "V")]]


def test_parse_tagged_reads_hash_sign_as_word():
    assert parse_tagged("#\tsym\none\tcd", "f") == [[("#", "sym"), ("one", "cd")]]


GO, ON = ["1", "Go", "go", "VERB"], ["2", "on", "on", "ADP"]
AMBIGUOUS = [
    ("DET\tthe\nNOUN\tdog\nVERB\tran", 1, "word_column"),
    ("1\tthe\n2\tdog\n3\tran", 1, "word_column"),
    ("s1\tdog\tO\n" * 30, 1, "word_column"),
    ("text,label\nI like it,pos\nI hate it,neg\nIt will do,pos", 2, "word_column"),
    ("a\tDET\ncat\tNOUN\ndog\tNOUN\nhen\tnoun", 4, "'NOUN' elsewhere"),
    ("a\tDET\ncat\tNOUN\ndog\tNOUN\nhen\tNOUN.", 4, "'NOUN' elsewhere"),
    ("New\tB-LOC\nYork\tI-LOC\nis\tO\nOslo\tB-", 4, "B-TYPE"),
    ("a\tD\n\ndog\tN\n\n" * 15, 1, "every sentence is one word"),
]
MALFORMED = [
    (conllu(GO) + "2\ton\ton\n", 2, "3 columns"),
    (conllu(GO, ["2", "on"]), 2, "no tag in column 3"),
    (conllu(GO, ["3", *ON[1:]]), 2, "word 3 follows word 1"),
    (conllu(GO, ON, ["Jan-02", "x"]), 3, "word's number"),
    (conllu(GO) + "\n" + conllu(ON), 3, "starts at word 2"),
    (conllu(ON), 1, "starts at word 2"),
    ("1\ta\tD\n2\tdog\tN\n\n2\tcat\tN", 4, "starts at word 2"),
    ("The\ndog\tN\nran\tV", 1, "1 column"),
    ("in\tP\nold\tA\nNew York\n", 3, "1 column"),
    ("in P\nNew York N\nnow R", 2, "tabs"),
    ("a\tD\n# note\ndog\tN", 2, "1 column"),
    ("# note\na at\ndog nn", 1, "comment or a word"),
    ("dogs\tdog\tNOUN\nran\trun\tVERB", 1, "tag_column: 0 is 'dogs', 1 is 'dog', 2 is 'NOUN'"),
    ("the/D dog/N\na/D cat/N", 1, "word/TAG"),
    ("word,tag\na,D\ndog,", 3, "no tag"),
    ("a\t_\ndog\t_", 1, "no tags"),
    ("word\tclass\nthe\tat\ndog\tnn", 1, "title or header"),
    ("Wort\tWortart\nder\tART\nHund\tNN", 1, "title or header"),
    ("WORT,KLASSE\nder,ART\nHund,NN", 1, "title or header"),
    ("词\t词性\n我\tPRON\n走\tVERB", 1, "title or header"),
    ("mot;catégorie\n" + "le;det\nchat;nom\n\n" * 15, 1, "title or header"),
    ("Ord\tKLS\n" + "en\tDET\nhund\tNOUN\n\n" * 15, 1, "title or header"),
    *[(f"Go\tV\n{stop}\tP\n" * 100, 1, "one sentence") for stop in ".。?।"],
    ("1\tBank\tB-ORG\tO\n2\tOslo\tI-ORG\tB-LOC", 1, "Give tag_column"),
    ("Oslo NNP\tB-LOC\nis VBZ\tO\nbig JJ\tO", 1, "word_column"),
    ("one\ntwo", 1, "no tag"),
    ("word\ttag\n", 1, "no tagged words"),
    ("", 1, "no tagged words"),
]


@pytest.mark.parametrize(("text", "line", "cause"), MALFORMED + AMBIGUOUS)
def test_parse_tagged_reports_line_and_cause(text, line, cause):
    with pytest.raises(InputError, match=rf"^my\.txt, line {line}: .*{re.escape(cause)}"):
        parse_tagged(text, "my.txt")


@pytest.mark.parametrize("text", [text for text, _, _ in AMBIGUOUS])
def test_parse_tagged_resolves_ambiguity_by_tag_column(text):
    last = re.split("[\t,]", text.strip().splitlines()[-1])
    assert parse_tagged(text, "f", tag_column=1)[-1][-1] == (last[0], last[1])


def test_parse_tagged_rejects_invalid_columns():
    with pytest.raises(InputError, match="line 1: there is no column 2"):
        parse_tagged(TABS, "f", tag_column=2)
    with pytest.raises(InputError, match="the same"):
        parse_tagged(TABS, "f", word_column=1, tag_column=1)
    for column in ["upos", -1, 1.0, True]:
        with pytest.raises(ShapeError, match="tag_column=2"):
            parse_tagged(TABS, "f", tag_column=column)


def test_parse_tagged_reads_or_rejects_corrupted_file():
    rng = random.Random(0)
    junk = ["", "\t", " ", "\n", "\n\n", ",", ";", '"', "#", "_", "1", "1-2", "²", "\r", "9" * 5000]
    outcomes = set()
    for _ in range(4000):
        text = rng.choice(list(FORMS.values()))
        for _ in range(rng.randint(1, 4)):
            at = rng.randint(0, len(text))
            text = text[:at] + rng.choice(junk) + text[at + rng.choice([0, 1, 5, 40, 999]) :]
        options = rng.choice([{}, {}, {"tag_column": rng.randrange(4)}, {"word_column": 1}])
        try:
            sentences = parse_tagged(text, "f", **options)
        except InputError as error:
            assert 1 <= int(re.match(r"f, line (\d+): ", str(error))[1]) <= text.count("\n") + 1
            assert len(str(error)) < 700
            outcomes.add("error")
        else:
            assert sentences and all(sentences)
            assert all(word and tag for sentence in sentences for word, tag in sentence)
            outcomes.add("read")
    assert outcomes == {"error", "read"}


def test_read_tagged_reports_line_of_null_byte(tmp_path):
    (tmp_path / "f.tsv").write_text("the\tD\n" * 200 + "d\0g\tN")
    with pytest.raises(InputError, match="line 201 has a zero byte"):
        read_tagged(tmp_path / "f.tsv")


def test_parse_tagged_rejects_or_reads_prefix_of_truncated_file():
    whole = [pair for sentence in SENTENCES for pair in sentence]
    for end in range(CONLLU.index("\n2\t"), len(CONLLU)):
        try:
            pairs = [pair for sentence in parse_tagged(CONLLU[:end], "f") for pair in sentence]
        except InputError as error:
            assert f"line {CONLLU[:end].count(chr(10)) + 1}:" in str(error)
        else:
            assert pairs == whole[: len(pairs)]
