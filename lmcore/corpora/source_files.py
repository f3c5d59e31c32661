"""Read one of a user's files, and record what was decided about it."""

import html
import re
from typing import NamedTuple

from lmcore.corpora import line_prefixes
from lmcore.corpora.format_detection import (
    SAMPLE_LENGTH,
    ContentType,
    detect_content_type,
    reject_unsupported_extension,
)
from lmcore.corpora.gutenberg import remove_boilerplate
from lmcore.corpora.tables import WORKBOOK_EXTENSIONS, ParsedTable, format_as_tsv, parse_workbook
from lmcore.decoding import is_code_page
from lmcore.documents import DOCUMENT_EXTENSIONS, decompress, extract_text, get_extension
from lmcore.progress import show_elapsed_time

_ATTRIBUTES = r"(?: [^<>=]{0,20}=[^<>]{0,500})? ?/?"
_BLOCK_TAG = re.compile(rf"</?(?:br|p|div|li|ul|ol|hr|h[1-6]){_ATTRIBUTES}>", re.I)
_INLINE_TAG = re.compile(rf"</?(?:a|b|i|u|em|strong|span|font|img){_ATTRIBUTES}>", re.I)
_CHARACTER_REFERENCE = re.compile(r"&#?\w{1,10};")
_WEB_TEXT_TAG = re.compile(r"<(?:br ?/?|p|/(?:div|span|li|a))>", re.I)


class SourceFile(NamedTuple):
    """The contents of a user's file."""

    text: str
    content_type: ContentType
    detected_code_page: str = ""
    note: str = ""  # A warning for the card.
    worksheet: ParsedTable | None = None


def parse_source_file(
    data: bytes, name: str, encoding: str | None = None, sheet: str | None = None
) -> SourceFile:
    """Read ``data`` in the format that the extension of ``name`` gives."""
    reject_unsupported_extension(name)
    if (extension := get_extension(name)) in WORKBOOK_EXTENSIONS:
        with show_elapsed_time(f"Reading {name}", len(data) > 3_000_000):
            worksheet = parse_workbook(decompress(data, name), name, sheet)
            text = format_as_tsv(worksheet)
        is_table = len(worksheet.list_columns()) > 1
        content_type = detect_content_type(text, name) if is_table else ContentType.PROSE
        return SourceFile(text, content_type, worksheet=worksheet)
    text, used_encoding, note = extract_text(data, name, encoding)
    is_detected = encoding is None and used_encoding and is_code_page(used_encoding)
    is_document = extension in DOCUMENT_EXTENSIONS
    content_type = ContentType.PROSE if is_document else detect_content_type(text, name)
    return SourceFile(text, content_type, str(used_encoding) if is_detected else "", note)


def remove_markup(text: str) -> str:
    """Remove the HTML tags and character references that text from the web often keeps."""
    text = _INLINE_TAG.sub("", _BLOCK_TAG.sub("\n", text))
    return _CHARACTER_REFERENCE.sub(lambda match: html.unescape(match[0]), text)


def extract_prose(text: str) -> tuple[str, list[str]]:
    """Return the words of ``text`` alone, and the names of what was removed, for the card."""
    text, removed = remove_boilerplate(text), []
    if _WEB_TEXT_TAG.search(text):
        text, removed = remove_markup(text), ["HTML tags"]
    if line_prefixes.has_time_stamps(text[:SAMPLE_LENGTH]):
        return line_prefixes.remove_time_stamps(text), [*removed, "time stamps"]
    if "\t" in text and line_prefixes.has_paragraph_numbers(text[:SAMPLE_LENGTH]):
        return line_prefixes.remove_paragraph_numbers(text), [*removed, "paragraph numbers"]
    return text, removed
