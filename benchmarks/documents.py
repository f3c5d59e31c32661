"""Write a text in each format that the readers accept."""

import csv
import gzip
import html
import io
import zipfile
from collections.abc import Callable
from itertools import batched

import docx
import openpyxl
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def split_lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.split("\n")) if line.isprintable() and line]


def split_paragraphs(text: str) -> list[str]:
    return list(map(" ".join, batched(split_lines(text), 8, strict=False)))


def list_rows(text: str) -> list[list[str]]:
    rows = [["ab"[len(paragraph) % 2], f"A {paragraph}"] for paragraph in split_paragraphs(text)]
    return [["label", "text"], *rows]


def write_html(text: str) -> bytes:
    return "".join(f"<p>{html.escape(p)}</p>\n" for p in split_paragraphs(text)).encode()


def write_docx(text: str) -> bytes:
    document = docx.Document()
    last_paragraph = document.add_paragraph()
    for paragraph in split_paragraphs(text):
        last_paragraph.insert_paragraph_before(paragraph)
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def write_epub(text: str) -> bytes:
    chapters = [text[start : start + 50_000] for start in range(0, len(text), 50_000)]
    items = (
        f'<item id="c{k}" href="{k}.xhtml"/><itemref idref="c{k}"/>' for k in range(len(chapters))
    )
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("META-INF/container.xml", '<c><rootfile full-path="a.opf"/></c>')
        archive.writestr("a.opf", f"<package>{''.join(items)}</package>")
        for k, chapter in enumerate(chapters):
            archive.writestr(f"{k}.xhtml", write_html(chapter))
    return buffer.getvalue()


def write_pdf(text: str) -> bytes:
    def create_dictionary(**entries: object) -> DictionaryObject:
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    font = create_dictionary(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    writer = PdfWriter()
    for lines in batched(split_lines(text), 50, strict=False):
        page, stream = writer.add_blank_page(612, 792), DecodedStreamObject()
        commands = "".join(f"<{line.encode('ascii', 'ignore').hex()}> Tj T* " for line in lines)
        stream.set_data(f"BT /F 10 Tf 14 TL 50 750 Td {commands}ET".encode())
        page[NameObject("/Resources")] = create_dictionary(Font=create_dictionary(F=font))
        page.replace_contents(stream)
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()


def write_srt(text: str) -> bytes:
    cue = "{}\n00:00:01,000 --> 00:00:02,000\n{}\n\n"
    return "".join(cue.format(k, line) for k, line in enumerate(split_lines(text), 1)).encode()


def write_csv(text: str) -> bytes:
    csv.writer(buffer := io.StringIO()).writerows(list_rows(text))
    return buffer.getvalue().encode()


def write_xlsx(text: str) -> bytes:
    sheet = (workbook := openpyxl.Workbook(write_only=True)).create_sheet()
    for row in list_rows(text):
        sheet.append(row)
    workbook.save(buffer := io.BytesIO())
    return buffer.getvalue()


def write_columns(text: str) -> bytes:
    """Return a word and a made-up tag on each line, and a blank line after each sentence."""
    tags = ["NOUN", "VERB", "ADJ"]
    sentences = ([f"{w}\t{tags[len(w) % 3]}\n" for w in line.split()] for line in split_lines(text))
    return "\n".join(map("".join, sentences)).encode()


WRITERS: dict[str, Callable[[str], bytes]] = {
    "txt": str.encode,
    "txt.gz": lambda text: gzip.compress(text.encode("utf-16"), 1),
    "html": write_html,
    "docx": write_docx,
    "epub": write_epub,
    "pdf": write_pdf,
    "srt": write_srt,
    "csv": write_csv,
    "xlsx": write_xlsx,
    "conll": write_columns,
}
