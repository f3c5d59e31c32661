"""Documents in each supported format give their words, and nothing else."""

import gzip
import io
import re
import zipfile
from collections import Counter
from itertools import chain

import docx
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image

import lmcore as lm
from lmcore.corpora.tables import read_table

FIRST, SECOND = "The café was shut & dark.", "Zoë walked home alone."
EXPECTED = [["The", "café", "was", "shut", "dark"], ["Zoë", "walked", "home", "alone"]]
HTML = """<!DOCTYPE html><title>Tab</title><style>p {color: red}</style><nav>Home</nav>
<p>The caf&eacute; was <b>sh</b>ut &amp; dark.<script>let x</script>
<ol><li>Zoë walked<br>home alone.</ol>"""
SRT = """1
00:00:01,000 --> 00:00:02,000
<i>The café was</i>
shut & dark.

2
00:00:03,000 --> 00:00:04,000
Zoë walked home alone.
"""
VTT = """WEBVTT
Kind: captions

00:01.000 --> 00:02.000 align:start
<v Ann>The café <00:01.500><c>was</c> shut &amp; dark.

NOTE a comment

second-cue
00:03.000 --> 00:04.000
The café was shut &amp; dark.
Zoë walked home alone.
"""


def make_zip(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def make_docx(*paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def make_pdf(*pages):
    with PdfPages(buffer := io.BytesIO()) as pdf:
        for text in pages:
            (figure := Figure()).text(0.1, 0.5, text)
            pdf.savefig(figure)
    return buffer.getvalue()


def make_epub():
    page = '<?xml version="1.0"?><html><head><title/></head><body><p>{}</p></body></html>'
    return make_zip(
        {
            "META-INF/container.xml": '<container><rootfile full-path="OPS/a.opf"/></container>',
            "OPS/a.opf": '<package><item id="a" href="a.xhtml"/><item id="z" href="z%201.xhtml"/>'
            '<itemref idref="z"/><itemref idref="a"/></package>',
            "OPS/a.xhtml": page.format(SECOND),
            "OPS/z 1.xhtml": page.format(FIRST.replace("&", "&amp;")),
        }
    )


BUILDERS = {
    "essay.docx": lambda: make_docx(FIRST, SECOND),
    "essay.PDF": lambda: make_pdf(FIRST, SECOND),
    "book.epub": make_epub,
    "book.html": HTML.encode,
    "film.srt": SRT.encode,
    "film.vtt": VTT.encode,
    "corpus.txt.gz": lambda: gzip.compress(f"{FIRST}\r\n{SECOND}".encode("utf-16")),
}


@pytest.mark.parametrize("name", BUILDERS)
def test_load_reads_document_by_extension(tmp_path, name):
    (tmp_path / name).write_bytes(data := BUILDERS[name]())
    for corpus in (lm.load(tmp_path / name), lm.load(tmp_path), lm.Corpus.from_bytes(data, name)):
        assert corpus.sentences == EXPECTED
    assert re.findall(r"\w+", lm.read_text(tmp_path / name)) == EXPECTED[0] + EXPECTED[1]


@pytest.mark.parametrize("name", ["essay.docx", "essay.PDF", "book.epub", "corpus.txt.gz"])
def test_from_bytes_rejects_truncated_document(name):
    with pytest.raises(lm.InputError, match=f"{name} is damaged"):
        lm.Corpus.from_bytes(BUILDERS[name]()[:40], name)


def test_load_counts_docx_like_independent_code(tmp_path):
    document = docx.Document()
    document.add_heading("On kettles")
    paragraph = document.add_paragraph("The ket")
    paragraph.add_run("tle sang").bold = True
    paragraph.add_run("\nand nobody\tcame.")
    document.add_paragraph("The kettle boiled dry.", style="List Number")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["tea", "the pot"]):
        cell.text = text
    Image.new("1", (1, 1)).save(image := io.BytesIO(), "png")
    document.add_picture(image)
    document.save(tmp_path / "essay.docx")
    xml = zipfile.ZipFile(tmp_path / "essay.docx").read("word/document.xml").decode()
    pieces = re.findall(r"<w:t(?: [^>]*)?>([^<]*)|</w:p>|<w:br/>|<w:tab/>", xml)
    expected = Counter(re.findall(r"\w+", "".join(piece or " " for piece in pieces)))
    assert expected["kettle"] == 2
    assert Counter(chain.from_iterable(lm.load(tmp_path / "essay.docx").sentences)) == expected


def test_from_bytes_reads_docx_footnotes_and_tracked_changes():
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    body = (
        "<w:p><w:del><w:r><w:delText>Old</w:delText></w:r></w:del>"
        '<w:ins><w:r><w:t>New.</w:t></w:r></w:ins><w:r><w:footnoteReference w:id="1"/></w:r></w:p>'
    )
    footnote = '<w:footnote w:id="1"><w:p><w:r><w:t>A note.</w:t></w:r></w:p></w:footnote>'
    members = {
        "word/document.xml": f"<w:document {namespace}><w:body>{body}</w:body></w:document>",
        "word/footnotes.xml": f"<w:footnotes {namespace}>{footnote}</w:footnotes>",
    }
    assert lm.Corpus.from_bytes(make_zip(members), "essay.docx").text == "New.\n\nA note."


def test_from_bytes_reports_pdf_pages_without_text():
    Image.new("L", (9, 9)).save(scan := io.BytesIO(), "pdf")
    with pytest.raises(lm.InputError, match="scan.pdf has no text layer"):
        lm.Corpus.from_bytes(scan.getvalue(), "scan.pdf")
    assert "1 of the 2 pages" in lm.Corpus.from_bytes(make_pdf(FIRST, ""), "essay.pdf").note


def test_from_bytes_joins_pdf_word_hyphenated_at_line_end():
    data = make_pdf("A kettle is a well-\nknown ket-\ntle.")
    assert lm.Corpus.from_bytes(data, "a.pdf").text == "A kettle is a well-\nknown kettle."


@pytest.mark.parametrize("name", ["a.txt.gz", "a.docx", "a.epub", "a.xlsx"])
def test_size_limit_applies_after_decompression(tmp_path, name):
    content = b"a " * 1_000_000
    data = gzip.compress(content) if name.endswith(".gz") else make_zip({"member": content})
    (tmp_path / name).write_bytes(data)
    read = read_table if name.endswith(".xlsx") else lm.read_text
    with pytest.raises(lm.InputError, match="over the limit of 1 MB"):
        read(tmp_path / name, max_bytes=1_000_000)


def test_load_counts_converted_copy_once(tmp_path):
    (tmp_path / "essay.docx").write_bytes(make_docx(FIRST, SECOND))
    (tmp_path / "essay.txt").write_text(f"{FIRST} {SECOND}", encoding="utf-8")
    corpus = lm.load(tmp_path)
    assert corpus.sentences == EXPECTED and "essay.docx" in corpus.note
