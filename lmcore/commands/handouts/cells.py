"""Render each cell of a page to HTML, which the book and the deck share."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from functools import partial
from html import escape
from typing import Any

from nbformat import NotebookNode
from turbohtml import Element, parse_fragment

from lmcore.commands.handouts.execution import Recordings, is_explorer
from lmcore.commands.handouts.explorers import render_explorer
from lmcore.commands.handouts.formulas import Typesetter
from lmcore.commands.handouts.markdown import render_markdown
from lmcore.commands.handouts.media import copy_media
from lmcore.commands.handouts.pages import Page, RenderedCell
from lmcore.commands.handouts.sanitizing import sanitize_html
from lmcore.commands.notebooks import get_slide_type

HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_ANSI_ESCAPE = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


def _render_text(text: str, css_class: str = "lm-text") -> Element:
    # A progress bar redraws its line after each carriage return.
    text = re.sub(r"(?m)^.*\r(?!$)", "", _ANSI_ESCAPE.sub("", text))
    return parse_fragment(f'<pre class="{css_class}">\n{escape(text)}</pre>')


def _render_image(mime_type: str, data: str, size: dict[str, Any], alt: str) -> Element:
    if mime_type == "image/svg+xml":
        data = b64encode(data.encode()).decode()
    attributes: dict[str, str] = {
        name: str(size[name]) for name in ("width", "height") if name in size
    }
    source = f"data:{mime_type};base64,{data}"
    return parse_fragment(Element("img", {"src": source, "alt": alt, **attributes}).html)


def _render_representations(output: NotebookNode, cell: NotebookNode) -> Iterator[Element]:
    """Yield the unsanitized HTML of each representation of `output`, in JupyterLab's order."""
    if output.output_type == "stream":
        yield _render_text(
            output.text, "lm-text lm-error" if output.name == "stderr" else "lm-text"
        )
    if output.output_type == "error":
        yield _render_text("\n".join(output.traceback), "lm-text lm-error")
    data = output.get("data", {})
    if "text/html" in data:
        yield parse_fragment(data["text/html"])
    if "text/markdown" in data:
        yield render_markdown(data["text/markdown"])
    if "text/latex" in data:
        yield parse_fragment(escape(data["text/latex"]))
    for mime_type in data:
        if mime_type.startswith("image/"):
            size = output.get("metadata", {}).get(mime_type) or {}
            alt = str(cell.metadata.get("alt") or "The plot that the code above draws")
            yield _render_image(mime_type, data[mime_type], size, alt)
    if "text/plain" in data:
        yield _render_text(data["text/plain"])


def _assign_heading_ids(page: Page) -> None:
    """Give each heading the id that JupyterLab, or GitHub for a Markdown file, links to."""
    counts: Counter[str] = Counter()
    for cell in page.cells:
        for heading in cell.body.select(", ".join(HEADING_TAGS)) if cell.code is None else []:
            anchor = heading.text.strip().replace(" ", "-")
            if not page.is_notebook:
                anchor = re.sub(r"[^\w-]", "", anchor.lower())
            heading.attrs.setdefault(
                "id", f"{anchor}-{counts[anchor]}" if counts[anchor] else anchor
            )
            counts[anchor] += 1


def render_cells(page: Page, recordings: Recordings, files: dict[str, bytes]) -> None:
    """Fill `page.cells` and `page.title`, and add the page's images and frames to `files`."""

    def clean_html(root: Element, index: int) -> Element:
        copy_media(root, page, page.notebook.cells[index], files, partial(page.add_error, index))
        return sanitize_html(root)

    def render_output(output: NotebookNode, index: int) -> Element:
        for root in _render_representations(output, page.notebook.cells[index]):
            root = clean_html(root, index)
            if root.text.strip() or root.select_one("img, svg, audio, video, hr"):
                return root
        return Element("div")

    def render_recorded_output(output: NotebookNode, index: int, recording: Any) -> Element:
        markup = output.data["text/html"].replace(recording["still"], '<div id="lm-still"></div>')
        root = clean_html(parse_fragment(markup), index)
        explorer = render_explorer(recording["data"], page, files)
        copy_media(
            explorer, page, page.notebook.cells[index], files, partial(page.add_error, index)
        )
        for placeholder in root.select("#lm-still"):
            placeholder.replace_with(*explorer.children)
        return root

    for index, cell in enumerate(page.notebook.cells):
        if not cell.source.strip():
            continue
        if cell.cell_type == "markdown":
            body = clean_html(render_markdown(cell.source), index)
        elif cell.cell_type == "code":
            body = Element("div")
            for output_index, output in enumerate(cell.get("outputs", [])):
                if recording := recordings.get((index, output_index)):
                    root = render_recorded_output(output, index, recording)
                else:
                    root = render_output(output, index)
                if is_explorer(output):
                    root.add_class("lm-explorer-output")
                body.append(root.add_class("lm-output"))
        else:
            body = _render_text(cell.source)
        code = cell.source if cell.cell_type == "code" else None
        page.cells.append(RenderedCell(index, get_slide_type(cell), code, body))
    _assign_heading_ids(page)
    titles = (cell.body.select_one("h1") for cell in page.cells if cell.code is None)
    page.title = next((t.text.strip() for t in titles if t), "") or page.source_path.stem


def typeset_page(page: Page, typesetter: Typesetter) -> None:
    """Typeset the formulas of `page` in order, so that a macro applies to the cells after it."""
    typesetter.start_page()
    for cell in page.cells:
        typesetter.typeset_formulas(cell.body, partial(page.add_error, cell.index))
    page.glyphs = typesetter.get_glyphs()
