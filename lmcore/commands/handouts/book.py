"""Build the book with Sphinx and MyST-NB, from pages whose cells are already rendered."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from docutils import nodes
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell
from sphinx.application import Sphinx
from sphinx.util import rst
from sphinx.util.docutils import docutils_namespace, patch_docutils
from turbohtml import Element, Node, Text

from lmcore.commands.course import START_PAGE
from lmcore.commands.handouts.cells import HEADING_TAGS
from lmcore.commands.handouts.pages import Page
from lmcore.commands.handouts.reference import (
    API_INDEX,
    build_reference_sources,
    escape_bars,
    skip_tuple_field,
)
from lmcore.commands.handouts.stylesheets import remove_unused_rules
from lmcore.commands.handouts.templating import render_template
from lmcore.commands.notebooks import serialize_notebook

_PACKAGE_DIRECTORY = Path(__file__).parent
_GLOSSARY = "docs/glossary"
_CONFIGURATION: dict[str, Any] = {
    "extensions": ["myst_nb", "sphinx.ext.autodoc", "numpydoc"],
    "nb_execution_mode": "off",
    "myst_commonmark_only": True,
    "smartquotes": False,
    "suppress_warnings": ["myst.header"],
    "default_role": "literal",
    "autodoc_default_options": {"members": True, "inherited-members": "tuple,str,BaseException"},
    "autodoc_typehints": "none",
    "autodoc_preserve_defaults": True,
    "add_module_names": False,
    "toc_object_entries_show_parents": "hide",
    "numpydoc_show_class_members": False,
    "templates_path": [str(_PACKAGE_DIRECTORY / "templates/theme")],
    "html_theme": "sphinx_book_theme",
    "html_theme_options": {
        "use_download_button": False,
        "use_fullscreen_button": False,
        "navigation_with_keys": False,
        "search_as_you_type": True,
        "footer_content_items": [],
        "navbar_persistent": [],
    },
    "html_context": {"default_mode": "auto"},
    "html_static_path": [str(_PACKAGE_DIRECTORY / "static")],
    "html_css_files": ["mathjax.css", "content.css", "book.css"],
    "html_js_files": [("explorers.js", {"defer": "defer"})],
    "html_math_renderer": "mathjax",
    "html_copy_source": False,
    "html_show_search_summary": False,  # It fetches each page found, which file:// forbids.
    "html_use_index": False,
    "html_domain_indices": False,
}
_UNUSED_FILE = re.compile(r".*\.(map|po|mo)|\.buildinfo|.*/fontawesome\.js.*|_static/locales/.*")


def _escape_markdown(text: str) -> str:
    return re.sub(r"[^\w ]|_", lambda match: f"&#{ord(match[0])};", re.sub(r"\s", " ", text))


def _convert_heading(node: Node) -> str:
    """Return a heading's content as Markdown, in which only its formulas are HTML."""
    if isinstance(node, Text):
        return _escape_markdown(node.data)
    if isinstance(node, Element) and node.tag == "mjx-container":
        return node.remove(".lm-mathml").html.replace("\n", " ")
    return "".join(map(_convert_heading, node.children))


def _make_html_cell(markup: str) -> NotebookNode:
    return new_raw_cell(markup, metadata={"format": "text/html"})


def _split_at_headings(body: Element) -> Iterator[Element | str]:
    """Yield the top-level headings of `body`, and the HTML between them."""
    markup = ""
    for node in body.children:
        if isinstance(node, Element) and node.tag in HEADING_TAGS and node.text.strip():
            yield markup
            yield node
            markup = ""
        else:
            markup += node.html
    yield markup


def _stage_page(page: Page) -> tuple[NotebookNode, list[list[str]]]:
    """Return `page` as a notebook for MyST-NB, and the link targets of each of its headings."""
    blocks: list[Element | NotebookNode] = []
    for cell in page.cells:
        if cell.code is not None:
            outputs = [new_output("display_data", {"text/html": cell.body.inner_html})]
            blocks.append(new_code_cell(cell.code, outputs=outputs * bool(cell.body.inner_html)))
            continue
        for part in _split_at_headings(cell.body):
            if isinstance(part, Element):
                blocks.append(part)
            elif part.strip():
                blocks.append(_make_html_cell(f'<div class="lm-markdown">{part}</div>'))

    # Sphinx needs exactly one top-level heading, before any other.
    headings = [block for block in blocks if isinstance(block, Element)]
    if not headings or headings[0].tag != "h1":
        headings.insert(0, Element("h1", children=[Text(page.title)]))
        blocks.insert(0, headings[0])
    level_offset = any(heading.tag == "h1" for heading in headings[1:])
    cells = []
    for block in blocks:
        if not isinstance(block, Element):
            cells.append(block)
        elif block is not headings[0]:
            level = min(int(block.tag[1]) + level_offset, 6)
            cells.append(new_markdown_cell(f"{'#' * level} {_convert_heading(block)}"))
        else:
            cells.append(new_markdown_cell(f"# {_convert_heading(block)}"))
            links = render_template("page_links.html", page=page) if page.is_notebook else ""
            cells.append(_make_html_cell(links + page.glyphs))
    notebook = new_notebook(
        metadata={"language_info": {"name": "python", "pygments_lexer": "ipython3"}}
    )
    notebook.cells = cells
    anchors = [
        [
            anchor
            for element in [heading, *heading.select("[id], a[name]")]
            if (anchor := element.attr("id") or element.attr("name"))
        ]
        for heading in headings
    ]
    return notebook, anchors


def _render_index(pages: list[Page], title: str) -> str:
    sections: dict[str, list[str]] = {"Lessons": []}
    for page in pages:
        if page.is_notebook:
            caption = page.name.rpartition("/")[0].capitalize() or "Lessons"
            sections.setdefault(caption, []).append(f"/{page.name}.ipynb")
    documents = [page.name for page in pages if not page.is_notebook]
    sections.setdefault("Reference", []).extend([n for n in documents if n == _GLOSSARY])
    sections["Reference"].append(API_INDEX)
    sections.setdefault("Manual", []).extend(name for name in documents if name != _GLOSSARY)
    sections = {caption: entries for caption, entries in sections.items() if entries}
    return render_template(
        "index.rst", title=rst.escape(" ".join(title.split())), sections=sections
    )


def build_book(pages: list[Page]) -> tuple[dict[str, bytes], list[str]]:
    """Return the book's files by their paths in the site, and Sphinx's warnings."""
    title = next((page.title for page in pages if page.lesson == START_PAGE), "Course notes")
    texts = build_reference_sources() | {"index": _render_index(pages, title)}
    sources = {f"{name}.rst": text.encode("utf-8", "replace") for name, text in texts.items()}
    anchors_by_name = {}
    for page in pages:
        notebook, anchors_by_name[page.name] = _stage_page(page)
        sources[f"{page.name}.ipynb"] = serialize_notebook(notebook)

    def add_anchors(application: Sphinx, document: nodes.document) -> None:
        anchor_lists = anchors_by_name.get(application.env.docname, [])
        for section, anchors in zip(document.findall(nodes.section), anchor_lists):
            section["ids"] += [anchor for anchor in anchors if anchor not in section["ids"]]

    with TemporaryDirectory() as directory, patch_docutils(), docutils_namespace():
        source_directory, html_directory = Path(directory, "source"), Path(directory, "html")
        for name, data in sources.items():
            (source_directory / name).parent.mkdir(parents=True, exist_ok=True)
            (source_directory / name).write_bytes(data)
        (source_directory / "conf.py").write_text(
            f"globals().update({_CONFIGURATION | {'project': title, 'html_title': title}!a})"
        )
        warnings = io.StringIO()
        application = Sphinx(
            source_directory,
            source_directory,
            html_directory,
            Path(directory, "doctrees"),
            "html",
            status=None,
            warning=warnings,
        )
        application.connect("doctree-read", add_anchors)
        application.connect("autodoc-skip-member", skip_tuple_field)
        application.connect("autodoc-process-docstring", escape_bars)
        application.build()
        paths = [path for path in html_directory.rglob("*") if path.is_file()]
        files = {path.relative_to(html_directory).as_posix(): path.read_bytes() for path in paths}
    files = {name: data for name, data in files.items() if not _UNUSED_FILE.fullmatch(name)}
    remove_unused_rules(files)
    return files, re.sub(r"\x1b\[[\d;]*m", "", warnings.getvalue()).strip().splitlines()
