"""Decode bytes to text, and enforce the size limit on input."""

from reprlib import repr as brief

lazy import chardet

from lmcore.errors import InputError

MAX_BYTES = 200_000_000
MIN_CONFIDENCE = 0.1  # Prose scores higher in every code page, and a list of names scores lower.
# Mac Roman and the DOS code pages are excluded: they would match more Windows files than their own.
_DETECTED_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("utf-32", "utf-32-le", "utf-32-be"),
    *(f"cp{number}" for number in range(1250, 1259)),
    *("cp874", "iso8859-2", "iso8859-5", "iso8859-7", "koi8-r", "koi8-u"),
    *("gb18030", "big5", "cp932", "euc-jp", "cp949"),
)
_BINARY_SIGNATURES = {
    b"%PDF-": "a PDF file, not plain text. Rename it to end in .pdf",
    b"PK\x03\x04": "a zip archive, not plain text. If it is a .docx, .xlsx or .epub file, "
    "give it that extension",
    b"\xd0\xcf\x11\xe0": "a binary Office file, not plain text. Save it as .docx or .xlsx",
    b"{\\rtf": "a rich text (RTF) file, not plain text. Save it as .docx or .txt",
    b"\x1f\x8b": "a gzip archive, not plain text. Rename it to end in .gz",
}


class EmptyTextError(InputError):
    """The text contains only white space."""


class AmbiguousEncodingError(InputError):
    """The bytes fit several encodings, so the caller must pass ``encoding``."""


def detect_encoding(data: bytes, name: str) -> str:
    """Return the encoding of ``data``. ``name`` identifies the file in error messages."""
    for signature, description in _BINARY_SIGNATURES.items():
        if data.startswith(signature):
            raise InputError(f"{name} is {description}.")
    result = chardet.detect(
        data, max_bytes=len(data) + 1, prefer_superset=True, include_encodings=_DETECTED_ENCODINGS
    )
    if not (encoding := result["encoding"]):
        raise InputError(f"{name} is not plain text. Save it as a UTF-8 .txt file first.")
    if not is_code_page(encoding):
        return encoding
    if data.isascii():
        return "utf-8"
    _reject_damaged_utf8(data, name)
    if result["confidence"] < MIN_CONFIDENCE:
        line_number, line = next(
            (number, line) for number, line in enumerate(data.splitlines(), 1) if not line.isascii()
        )
        text = line.decode("cp1252", "replace")
        start = max(0, next(i for i, byte in enumerate(line) if byte > 127) - 40)
        raise AmbiguousEncodingError(
            f"{name} is not UTF-8, and has too little accented text to identify its encoding. In "
            f"Windows-1252, line {line_number} reads {text[start : start + 80]!r}. If that is "
            'right, add encoding="cp1252" (on the command line, --encoding cp1252). Otherwise '
            "give the file's own encoding, or save it as UTF-8."
        )
    return encoding


def is_code_page(encoding: str) -> bool:
    """Return whether ``encoding`` can only be detected statistically."""
    return not encoding.lower().startswith(("utf", "ascii"))


def _reject_damaged_utf8(data: bytes, name: str) -> None:
    """Raise if valid multi-byte sequences outnumber invalid bytes, as they do in no code page."""
    valid_text = data.decode("utf-8", "ignore")
    invalid_byte_count = len(data) - len(valid_text.encode())
    if len(valid_text) - len(valid_text.encode("ascii", "ignore")) >= invalid_byte_count:
        decode_text(data, name, "UTF-8")


def decode_text(data: bytes, name: str, encoding: str | None = None) -> str:
    """Return the text in ``data`` with "\\n" line ends. ``encoding`` is detected if it is None."""
    encoding = detect_encoding(data, name) if encoding is None else encoding
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        prefix = error.object[: error.start].decode(encoding, "replace")
        line_number = 1 + prefix.count("\n") + prefix.count("\r") - prefix.count("\r\n")
        raise InputError(
            f"{name} is truncated or damaged at line {line_number} (byte {error.start:,}): it is "
            f"not {encoding} there. Correct that line, or give the file's encoding with encoding=."
        ) from None
    except LookupError, TypeError, ValueError:
        raise InputError(
            f"Cannot read {name} with encoding={brief(encoding)}. "
            "Give an encoding like 'utf-8' or 'cp1252'."
        ) from None
    return clean_text(text, name)


def clean_text(text: str, name: str) -> str:
    """Return ``text`` with "\\n" line ends and no byte-order mark or DOS end-of-file mark."""
    text = text.removeprefix("\ufeff").removesuffix("\x1a")
    if not text or text.isspace():
        raise EmptyTextError(f"{name} is empty.")
    if "\r" in text:  # The search is much faster than a replace that finds no match.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if (null_index := text.find("\0")) >= 0:
        line_number = text.count("\n", 0, null_index) + 1
        raise InputError(
            f"{name} is not plain text, or is damaged: line {line_number} has a zero byte."
        )
    return text


def check_size(size: int, name: str, max_bytes: int = MAX_BYTES) -> None:
    """Raise `InputError` if ``size`` exceeds ``max_bytes``."""
    if size > max_bytes:
        raise InputError(
            f"{name} holds {size / 1e6:,.1f} MB, over the limit of {max_bytes / 1e6:,.0f} MB. "
            "Use a part of it."
        )
