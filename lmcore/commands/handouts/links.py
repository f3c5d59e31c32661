"""Rewrite the links between notebooks and documentation files, and find the dead ones."""

import os
import posixpath
import re
from pathlib import Path
from unicodedata import normalize
from urllib.parse import quote, unquote

from lmcore.commands.course import find_master_directory
from lmcore.commands.handouts.pages import Page

_EXTERNAL_URL = re.compile(r"[A-Za-z][\w+.-]*:|/")


def _normalize_path(path: Path) -> str:
    return normalize("NFC", os.path.normpath(path))


def _list_anchors(page: Page) -> set[str | None]:
    elements = [element for cell in page.cells for element in cell.body.select("[id], a[name]")]
    return {element.attr(name) for element in elements for name in ("id", "name")}


def resolve_links(pages: list[Page], site_paths: set[str], output_directory: Path) -> None:
    """Point each link to a source file at its page, and add an error for each dead link.

    A link may also name a file in `site_paths`, or one that the user put in `output_directory`.
    """
    master_directory = find_master_directory()
    # The manual links to the course's notebooks, which an instructor may rename or leave out.
    pages_by_path = {_normalize_path(master_directory / p.lesson): p for p in pages if p.lesson}
    pages_by_path |= {
        _normalize_path(master_directory / page.label): page
        for page in pages
        if page.label == page.lesson
    }
    pages_by_path |= {_normalize_path(page.source_path): page for page in pages}
    anchors_by_name = {page.name: _list_anchors(page) for page in pages}
    is_customized = not all(page.is_shipped for page in pages)

    for page in pages:
        for cell in page.cells:
            for link in cell.body.select("a[href]"):
                url = link.attr("href") or ""
                if _EXTERNAL_URL.match(url) or link.closest("mjx-container"):
                    continue
                path, _, anchor = map(unquote, url.partition("#"))
                source_path = page.source_path.parent / path if path else page.source_path
                if target := pages_by_path.get(_normalize_path(source_path)):
                    fragment = f"#{quote(anchor)}" if anchor else ""
                    link.attrs["href"] = page.get_url(f"{target.name}.html") + fragment
                    if not anchor or anchor in anchors_by_name[target.name]:
                        continue
                    reason = f"{target.label} has no such heading"
                else:
                    site_path = posixpath.normpath(posixpath.join(page.name, "..", path))
                    if site_path in site_paths or os.path.exists(output_directory / site_path):
                        continue
                    reason = "the site has no such page or file"
                if not (page.is_shipped and is_customized):
                    page.add_error(cell.index, f"dead link to {unquote(url)}: {reason}")
                elif not target:
                    link.unwrap()
