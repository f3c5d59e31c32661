"""Extract the text of a document, whose format is given by its file extension."""

import gzip
import html
import io
import posixpath
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import unquote
lazy from xml.etree import ElementTree

lazy import mammoth
lazy import pypdf
lazy import pysubs2
lazy import turbohtml

from lmcore.decoding import (
    MAX_BYTES,
    EmptyTextError,
    check_size,
    clean_text,
    decode_text,
    detect_encoding,
)
from lmcore.errors import InputError
from lmcore.progress import show_elapsed_time, track_progress

_HTML_EXTENSIONS = (".html", ".htm", ".xhtml")
_SUBTITLE_EXTENSIONS = (".srt", ".vtt")
# The file sizes that take about a second to read.
_SLOW_SIZES = {".docx": 300_000, ".epub": 5_000_000, ".srt": 2_000_000, ".vtt": 2_000_000}
DOCUMENT_EXTENSIONS = (".docx", ".pdf", ".epub", *_HTML_EXTENSIONS, *_SUBTITLE_EXTENSIONS)
# The last two selectors match the footnote links that mammoth generates.
_NON_TEXT_ELEMENTS = (
    "nav, noscript, rt, rp, svg, [hidden], a[href*='note-ref-'], a[id*='note-ref-']"
)
_SELF_CLOSING_TAG = re.compile(r"<(title|script|style|textarea|iframe)\b[^<>]*/>")
_HYPHENATED_WORD = re.compile(r"\b([^\W\d_]+)[-\xad\u2010] ?\n([^\W\d_]+)")
_WORD_TIMING = re.compile(r"<[\d:.]{9,}>")


class ExtractedText(NamedTuple):
    """A file's text, its encoding if it is a text format, and a note on what was omitted."""

    text: str
    encoding: str | None = None
    note: str = ""


def get_extension(name: str) -> str:
    """Return the lower-case extension of ``name``, ignoring a final ".gz"."""
    return posixpath.splitext(name.lower().removesuffix(".gz"))[1]


@contextmanager
def report_damage(name: str) -> Iterator[None]:
    """Convert a parser's exception, whose type depends on the damage, to an `InputError`."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{name} is damaged, password-protected or not a {posixpath.splitext(name)[1]} file: "
            f"{str(error)[:200]}. Save it again from the program that made it."
        ) from None


def decompress(data: bytes, name: str, max_bytes: int = MAX_BYTES) -> bytes:
    """Return the contents of a ".gz" file, or ``data`` itself for any other ``name``."""
    if not name.lower().endswith(".gz"):
        return data
    with report_damage(name), gzip.open(io.BytesIO(data)) as stream:
        data = stream.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise InputError(
            f"{name} decompresses to over the limit of {max_bytes / 1e6:,.0f} MB. Use a part of it."
        )
    return data


def open_archive(data: bytes, name: str, max_bytes: int = MAX_BYTES) -> zipfile.ZipFile:
    """Open a zip container, unless its members decompress to more than ``max_bytes``."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    size = sum(member.file_size for member in archive.infolist())
    check_size(size, f"Decompressed, {name}", max_bytes)
    return archive


def extract_text(
    data: bytes, name: str, encoding: str | None = None, max_bytes: int = MAX_BYTES
) -> ExtractedText:
    """Return the text of the file ``name``, whose contents are ``data``."""
    data, extension = decompress(data, name, max_bytes), get_extension(name)
    is_slow = len(data) > _SLOW_SIZES.get(extension, 30_000_000) and extension != ".pdf"
    with show_elapsed_time(f"Reading {name}", is_slow):  # A PDF has a bar for its pages.
        return _extract_by_extension(data, name, extension, encoding, max_bytes)


def _extract_by_extension(
    data: bytes, name: str, extension: str, encoding: str | None, max_bytes: int
) -> ExtractedText:
    note = ""
    if extension in (".docx", ".pdf", ".epub"):
        encoding = None
        with report_damage(name):
            if extension == ".pdf":
                text, note = _extract_pdf(data, name, max_bytes)
            elif extension == ".docx":
                open_archive(data, name, max_bytes)
                text = _extract_docx(data)
            else:
                text = _extract_epub(open_archive(data, name, max_bytes), name)
    else:
        encoding = detect_encoding(data, name) if encoding is None else encoding
        text = decode_text(data, name, encoding)
        if extension in _HTML_EXTENSIONS:
            text = _extract_html(text)
        elif extension in _SUBTITLE_EXTENSIONS:
            with report_damage(name):
                text = _extract_subtitles(text, extension)
        else:
            return ExtractedText(text, encoding)
    if not text.strip():
        raise EmptyTextError(f"{name} contains no text when read as a {extension} file.")
    check_size(len(text), f"The text of {name}", max_bytes)
    return ExtractedText(clean_text(text.replace("\0", ""), name), encoding, note)


def _extract_html(markup: str) -> str:
    # XHTML allows <title/>, which an HTML parser would leave open to the end of the file.
    document = turbohtml.parse(_SELF_CLOSING_TAG.sub("", markup))
    for element in document.select(_NON_TEXT_ELEMENTS):
        element.extract()
    # Render list items and table cells as paragraphs, without numbers or column padding.
    for element in document.select("ol, ul, li, table, thead, tbody, tfoot, tr, th, td"):
        element.tag = "div"
    return document.to_text()


def _extract_docx(data: bytes) -> str:
    skip_image = mammoth.images.img_element(lambda image: {})
    return _extract_html(mammoth.convert_to_html(io.BytesIO(data), convert_image=skip_image).value)


def _extract_epub(archive: zipfile.ZipFile, name: str) -> str:
    """Join the chapters in the reading order that the package's spine gives."""
    container = ElementTree.fromstring(archive.read("META-INF/container.xml"))
    package_path = container.findall(".//{*}rootfile")[0].attrib["full-path"]
    package = ElementTree.fromstring(archive.read(package_path))
    items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
    chapters = []
    for item_id in dict.fromkeys(ref.get("idref") for ref in package.iterfind(".//{*}itemref")):
        item = items[item_id]
        if "nav" in item.get("properties", "").split() or "image" in item.get("media-type", ""):
            continue
        path = posixpath.join(posixpath.dirname(package_path), unquote(item.attrib["href"]))
        try:
            markup = decode_text(archive.read(posixpath.normpath(path)), path)
        except EmptyTextError:
            continue
        except InputError:
            raise InputError(f"{name} is copy-protected or damaged: cannot read {path}.") from None
        chapters.append(_extract_html(markup))
    return "\n\n".join(filter(None, chapters))


def _extract_pdf(data: bytes, name: str, max_bytes: int) -> tuple[str, str]:
    """Return the text, and a note on the pages that have none."""
    pages, character_count = [], 0
    reader = pypdf.PdfReader(io.BytesIO(data))
    for page in track_progress(f"Reading {name}", reader.pages, unit=" pages"):
        pages.append(page.extract_text().strip())
        character_count += len(pages[-1])
        check_size(character_count, f"The text of {name}", max_bytes)
    if not character_count:
        raise InputError(
            f"{name} has no text layer, so it is probably a scan. Run text recognition (OCR) on "
            "it first, or use the document that it was made from."
        )
    text = "\n".join(filter(None, pages))
    words = set(re.findall(r"[^\W\d_]+", text.lower()))
    text = _HYPHENATED_WORD.sub(
        lambda match: match[1] + match[2] if (match[1] + match[2]).lower() in words else match[0],
        text,
    )
    empty_count = pages.count("")
    note = f"{empty_count} of the {len(pages)} pages of {name} have no text layer."
    return text, note if empty_count else ""


def _extract_subtitles(source: str, extension: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # pysubs2 warns of cues that are just a number.
        cues = pysubs2.SSAFile.from_string(source, format_=extension[1:])
    lines: list[str] = []
    # Automatic captions have word timings, and repeat each line while it scrolls.
    is_scrolling = bool(_WORD_TIMING.search(source))
    for cue in cues:
        # pysubs2 appends the WebVTT comments and identifiers after a cue to that cue's text.
        text = cue.plaintext.partition("\n\n")[0] if extension == ".vtt" else cue.plaintext
        for line in map(str.strip, html.unescape(_WORD_TIMING.sub("", text)).split("\n")):
            if line and not (is_scrolling and lines[-1:] == [line]):
                lines.append(line)
    return "\n".join(lines)
