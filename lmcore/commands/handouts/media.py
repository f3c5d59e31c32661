"""Copy the images, audio and video that a cell embeds into the site, so that it needs no other."""

import mimetypes
from base64 import b64decode
from collections.abc import Callable
from hashlib import sha256
from unicodedata import normalize
from urllib.parse import unquote, unquote_to_bytes

from nbformat import NotebookNode
from turbohtml import Element

from lmcore.commands.handouts.pages import Page
from lmcore.errors import InputError
from lmcore.files import read_bytes


def decode_media(mime_type: str, data: str) -> bytes:
    """Decode the data of an output or an attachment. SVG may be stored as text."""
    is_text = mime_type == "image/svg+xml" and "<" in data
    return data.encode() if is_text else b64decode(data)


def _read_media(url: str, page: Page, cell: NotebookNode) -> tuple[str, bytes]:
    """Return the MIME type and contents of the data URL, attachment or file that `url` names."""
    if url.startswith("data:"):
        header, _, data = url.removeprefix("data:").partition(",")
        contents = unquote_to_bytes(data)
        return header.split(";")[0], b64decode(contents) if header.endswith("base64") else contents
    if url.startswith("attachment:"):
        bundles = {normalize("NFC", n): b for n, b in (cell.get("attachments") or {}).items()}
        name = normalize("NFC", url.removeprefix("attachment:"))
        if not (bundle := bundles.get(name) or bundles.get(normalize("NFC", unquote(name)))):
            raise InputError("the cell has no such attachment")
        mime_type, data = next(iter(bundle.items()))
        return mime_type, decode_media(mime_type, data)
    name = unquote(url.partition("#")[0].partition("?")[0])
    # macOS and Linux can store the accents of one file name in different Unicode forms.
    paths = [page.source_path.parent / normalize(form, name) for form in ("NFC", "NFD")]
    if not (path := next((path for path in paths if path.is_file()), None)):
        raise InputError("there is no such file")
    return mimetypes.guess_file_type(path)[0] or "", read_bytes(path)


def add_media_file(files: dict[str, bytes], mime_type: str, data: bytes) -> str:
    """Add `data` to the site's `files`, and return its path there."""
    extension = mimetypes.guess_extension(mime_type, strict=False)
    if not (extension and mime_type.startswith(("image/", "audio/", "video/"))):
        raise InputError("it is not an image, audio or video file")
    path = f"_media/{sha256(data).hexdigest()[:16]}{extension}"
    files[path] = data
    return path


def copy_media(
    root: Element,
    page: Page,
    cell: NotebookNode,
    files: dict[str, bytes],
    report: Callable[[str], None],
) -> None:
    """Point each media element in `root` at a copy in `files`. Remote media become links."""
    for element in root.select(":is(img, audio, video, source, iframe, embed)[src]"):
        url = (element.attr("src") or "").strip()
        is_remote = url.lower().startswith(("http:", "https:", "//"))
        if is_remote or element.tag in ("iframe", "embed"):
            report(f"{url[:80]} is shown as a link, because the site loads nothing from elsewhere")
            link = Element("a", {"href": f"https:{url}" if url.startswith("//") else url})
            link.text = element.attr("alt") or url[:80]
            element.replace_with(link)
            continue
        try:
            path = add_media_file(files, *_read_media(url, page, cell))
        except (ValueError, OSError) as error:
            report(f"cannot embed {unquote(url)[:80]}: {str(error).rstrip('.')}")
            placeholder = Element("code", {"class": "lm-error"})
            placeholder.text = element.attr("alt") or "missing image"
            element.replace_with(placeholder)
        else:
            element.attrs.update({"src": page.get_url(path), "loading": "lazy"})
