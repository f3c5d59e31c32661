"""Files and folders as people really have them."""

import os
import random
import re
from pathlib import Path

import pytest

import lmcore as lm
from lmcore.corpora import Corpus, directories
from lmcore.decoding import MAX_BYTES, AmbiguousEncodingError, decode_text
from lmcore.files import write_atomically

PROSE = "The café was shut, so Zoë said “never mind”\nand walked home.\n\nIt rained – a lot."
LICENCE = "Terms of use.\n\nProject Gutenberg-tm asks you to hear about new\neBooks.\n"
ENGLISH = "There was nothing else to do that evening but read the paper and wait for the morning."
STORY = "The kettle sang.\n\nNobody came."


@pytest.fixture
def saved(tmp_path):
    def save(data, name="book.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_read_text_decodes_encodings_and_newlines(saved, encoding, newline):
    for text in (f"{PROSE} {ENGLISH}", "a b\na c\nb a b\n"):
        assert lm.read_text(saved(text.replace("\n", newline).encode(encoding))) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Вчера мы долго гуляли по городу, а потом пили чай дома.", "cp1251"),
        ("Včera jsme se dlouho procházeli městem a večer četli příběhy.", "cp1250"),
        ("Dün şehirde uzun süre dolaştık, sonra ağacın altında çay içtik.", "cp1254"),
        ("昨日は町を長く歩いて、それから家でお茶を飲みました。", "cp932"),
        ("我们昨天在城里走了很久，然后回家喝茶。", "gbk"),
    ],
)
def test_read_text_detects_windows_code_pages(text, encoding):
    assert decode_text(text.encode(encoding), "book.txt") == text


POLISH = "Wczoraj długo chodziliśmy po mieście, a dzieci śpiewały piosenkę, którą lubią.\n"
RUSSIAN = "Вчера мы долго гуляли по городу, а потом пили чай дома.\n"
FRENCH = "L’été dernier, nous sommes allés à la mer, où il faisait déjà très chaud.\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (POLISH * 8, "iso8859-2"),
        (POLISH * 8, "cp1250"),
        (FRENCH * 8, "cp1252"),
        (RUSSIAN * 8, "cp1251"),
        ("It ran on and on.\n" * 2000 + FRENCH, "cp1252"),
    ],
    ids=["Latin-2", "Polish", "French", "Russian", "French after English"],
)
def test_load_names_detected_code_page(saved, text, encoding):
    corpus = lm.load(saved(text.encode(encoding)))
    assert corpus.text == text
    assert text.encode(re.search(r"Read as (\S+),", corpus.note)[1]) == text.encode(encoding)


@pytest.mark.parametrize(
    ("text", "encoding"), [("naïve café", "cp1252"), ("I don’t", "cp1252"), (FRENCH, "mac-roman")]
)
def test_read_text_requires_encoding_when_confidence_is_low(saved, text, encoding):
    path = saved(text.encode(encoding))
    with pytest.raises(AmbiguousEncodingError, match='encoding="cp1252"') as error:
        lm.read_text(path)
    assert text.strip().encode(encoding).decode("cp1252", "replace") in str(error.value)
    assert lm.read_text(path, encoding=encoding) == text


def test_read_text_accepts_explicit_encoding(saved, tmp_path):
    path = saved(RUSSIAN.encode("cp866"))
    assert lm.read_text(path, encoding="cp866") == RUSSIAN
    for corpus in (lm.load(path, encoding="cp866"), lm.load(tmp_path, encoding="cp866")):
        assert corpus.text == RUSSIAN and "guess" not in corpus.note
    assert lm.read_tagged(saved("мы\tPRON".encode("cp866")), encoding="cp866") == [[("мы", "PRON")]]
    for wrong, cause in [
        ("utf-8", "line 1"),
        ("klingon", "an encoding like"),
        (3, "an encoding like"),
    ]:
        with pytest.raises(lm.InputError, match=cause):
            lm.load(path, encoding=wrong)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("line", [POLISH, RUSSIAN, "She didn’t go.\n", "我们回家喝茶。\n"])
def test_read_text_reports_line_of_invalid_utf8(saved, line, newline):
    half = ("Plain.\n" + line * 40).replace("\n", newline).encode()
    with pytest.raises(lm.InputError, match="book.txt .* line 42 .* not UTF-8"):
        lm.load(saved(half + b"caf\xe9 " + half))


def test_read_text_decodes_short_utf8():
    rng = random.Random(0)
    blocks = [0xC0, 0x3B1, 0x430, 0x5D0, 0x627, 0x915, 0xE01, 0x3042, 0x4E00, 0xAC00, 0x1F600]
    texts = ["👍🏽", "🇬🇧", "👨‍👩‍👧", "a\u2028b", "+/v8 x", "~{ab~}", '<meta charset="latin1"> café']
    for block in blocks:
        for length in (1, 1, 2, 3, 8):
            word = "".join(chr(block + rng.randrange(20)) for _ in range(length))
            texts += [word, f"a {word}\n"]
    for text in texts:
        assert decode_text(text.encode(), "note.txt") == text


def test_read_text_decodes_single_late_accent():
    text = "It ran on and on. " * 30_000 + "The café shut."
    assert decode_text(text.encode(), "book.txt") == text


def test_sentences_preserve_all_words(saved):
    assert lm.load(saved(PROSE)).sentences[0][-3:] == ["and", "walked", "home"]
    assert lm.load(saved("a b\na c\nb a b")).sentences == [["a", "b"], ["a", "c"], ["b", "a", "b"]]
    assert lm.load(saved("किताब cafe\u0301\u2028b")).sentences == [["किताब", "café", "b"]]
    assert lm.load(saved("word " * 20_000)).sentences == [["word"] * 20_000]
    assert lm.load(saved("a <s> b")).sentences == [["a", "s", "b"]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"%PDF-1.7\n1 0 obj", "is a PDF"),
        (b"PK\x03\x04\x14\x00", "is a zip archive"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "is a binary Office file"),
        (b"{\\rtf1\\ansi It ran.}", "rich text"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not plain text"),
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        ("Zoë’s café é".encode()[:-1], "byte 15"),
        ("It ran.".encode("utf-16")[:-1], "byte 14"),
        (b"It ran.\n" * 500 + b"\0\0\0", "line 501"),
    ],
)
def test_read_text_rejects_binary_file(saved, data, cause):
    for read in (lambda: lm.load(saved(data)), lambda: Corpus.from_bytes(data, "book.txt")):
        with pytest.raises(lm.InputError, match=f"book.txt .*{cause}"):
            read()


def test_from_bytes_reads_or_rejects_corrupted_data():
    rng, rejected_count = random.Random(0), 0
    for _ in range(150):
        data = bytearray(PROSE.encode(rng.choice(["utf-8", "utf-16", "cp1252"])))
        for _ in range(rng.randrange(4)):
            data[rng.randrange(len(data))] = rng.randrange(256)
        try:
            assert Corpus.from_bytes(data[: rng.randrange(len(data))]).text.strip()
        except lm.InputError:
            rejected_count += 1
    assert 0 < rejected_count < 150


def test_load_enforces_size_limit(saved, tmp_path):
    os.truncate(saved("", "one/big.txt"), MAX_BYTES + 1)
    for name in ("two/a.txt", "two/deep/b.txt"):
        os.truncate(saved("", name), MAX_BYTES // 2 + 1)
    for name in ("one/big.txt", "one", "two"):
        with pytest.raises(lm.InputError, match="over the limit of 200 MB"):
            lm.load(tmp_path / name)


def test_load_enforces_file_count_limit(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(directories, "MAX_FILES", 2)
    for name in "abc":
        saved("It ran.", f"{name}.txt")
    with pytest.raises(lm.InputError, match="over 2 files"):
        lm.load(tmp_path)


@pytest.mark.parametrize(
    ("start", "end"),
    [
        (
            "*** START OF THE PROJECT GUTENBERG EBOOK TEA ***",
            "*** END OF THE PROJECT GUTENBERG EBOOK TEA ***",
        ),
        (
            "***START OF THE PROJECT GUTENBERG EBOOK A LONG\nTITLE***",
            "***END OF THE PROJECT GUTENBERG EBOOK A LONG\nTITLE***",
        ),
        (
            "*** START OF THIS PROJECT GUTENBERG EBOOK TEA ***\n\n\nProduced by volunteers\nonline",
            "End of Project Gutenberg's Tea\n\n*** END OF THIS PROJECT GUTENBERG EBOOK TEA ***",
        ),
        (
            "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*",
            "End of The Project Gutenberg Etext of Tea",
        ),
        (
            "*END THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.10/04/01*END*",
            "End of Project Gutenberg Etext Tea",
        ),
    ],
)
def test_load_removes_gutenberg_boilerplate(saved, start, end):
    book = f"A Project Gutenberg book\n\n{start}\n\n{STORY}\n\n{end}\n\n{LICENCE}"
    assert lm.load(saved(book.replace("\n", "\r\n"))).text == STORY
    assert Corpus.from_text(book.replace("T GUT", "T\xa0GUT")).text == STORY
    assert Corpus.from_text(book * 2).text == f"{STORY}\n\n{STORY}"
    assert Corpus.from_text(book[book.index(STORY) :]).text == STORY
    assert Corpus.from_text(book[: book.index(end)]).text == STORY
    own_text = (
        "I found this at Project Gutenberg.",
        "Between them.",
        "My notes on Project Gutenberg.",
    )
    joined = f"{own_text[0]}\n{book}{own_text[1]}\n\ufeff{book}\n{own_text[2]}"
    assert Corpus.from_text(joined).text == f"\n\n{STORY}\n\n".join(own_text)
    with pytest.raises(lm.InputError, match="empty"):
        Corpus.from_text(book.replace(STORY, ""))


def test_load_preserves_prose_about_gutenberg():
    essay = "Produced by hand, books were dear. Few foresee the\nend of Project Gutenberg's work.\n"
    assert Corpus.from_text(essay).text == essay


def test_load_reads_real_gutenberg_book():
    path = Path(os.environ.get("LMCORE_DATA", ""), "time-machine/35-0.txt")
    if not path.is_file():
        pytest.skip("Project Gutenberg's 35-0.txt is not in LMCORE_DATA")
    text = lm.load(path).text
    assert text.startswith("The Time Machine\n") and text.endswith("in the heart of man.")
    assert "gutenberg" not in text.lower() and "\r" not in text
    joined = Corpus.from_bytes(b"My essay.\n" + path.read_bytes() * 2 + b"My notes.")
    assert joined.text == f"My essay.\n\n{text}\n\n{text}\n\nMy notes."


def test_load_skips_hidden_and_unsupported_files(saved, tmp_path):
    saved("Ten".encode("utf-16"), "chapter10.TXT")
    saved("Two", "chapter2.txt")
    saved("Again", "more/chapter2.txt")
    hidden = [".DS_Store", "._chapter2.txt", "Thumbs.db", "~$draft.txt", "chapter2.txt~"]
    for name in [*hidden, ".ipynb_checkpoints/chapter2.txt", "__MACOSX/a.txt", "README.md"]:
        saved("Litter", name)
    saved(b"%PDF-1.7", "<scan>.pdf" if os.name == "posix" else "scan.pdf")
    saved("", "blank.txt")
    corpus = lm.load(tmp_path)
    assert list(corpus.documents) == ["chapter2.txt", "chapter10.TXT", "more/chapter2.txt"]
    assert corpus.sentences == [["Two"], ["Ten"], ["Again"]]
    assert ".pdf, blank.txt, README.md." in repr(corpus) and "DS_Store" not in repr(corpus)
    assert "<scan>" not in corpus._repr_html_()


def test_load_rejects_directory_without_text(saved, tmp_path):
    with pytest.raises(lm.InputError, match="holds no files"):
        lm.load(tmp_path)
    saved(b"PK\x03\x04", "essay.docx")
    with pytest.raises(lm.InputError, match="no readable text, only essay.docx"):
        lm.load(tmp_path)
    saved("It ran.", "good.txt")
    saved(b"%PDF-1.7", "renamed.txt")
    with pytest.raises(lm.InputError, match="renamed.txt is a PDF"):
        lm.load(tmp_path)


def test_write_atomically_preserves_file_on_failure(saved, tmp_path):
    path = saved("old")
    with pytest.raises(KeyboardInterrupt), write_atomically(path) as temporary_path:
        temporary_path.write_text("ne")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and os.listdir(tmp_path) == [path.name]
    path.chmod(0o600)
    mode = path.stat().st_mode
    with write_atomically(path) as temporary_path:
        temporary_path.write_text("new")
    assert path.read_text() == "new" and path.stat().st_mode == mode


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("word", "2,000 words or more, and this text has 1."),
        ("🙂🙃 🎉", "this text has 0."),
        ("机器从文字中学习语言。我们先数一数词。" * 2000, "spaces between words"),
        ("on and " * 2000, "need sentences"),
        ("机器 从 文字 中 学习 语言 。" * 400, None),
        ("किताब मेज़ पर है। " * 500, None),
    ],
    ids=["one word", "emoji", "Chinese", "no stops", "spaced Chinese", "Hindi"],
)
def test_card_reports_lesson_requirements(text, advice, tmp_path):
    (tmp_path / "mine.txt").write_text(text, encoding="utf-8")
    upload = Corpus.from_bytes(text.encode())
    for corpus in (lm.load(tmp_path / "mine.txt"), lm.load(tmp_path), upload):
        assert advice in corpus._repr_html_() if advice else not corpus.note


def test_tagged_rejects_prose():
    with pytest.raises(lm.InputError, match="^This needs tagged text.*\nmine, line 1"):
        lm.Corpus.from_text("It was a dark night.", "mine").tagged("train")
