"""Build the website: load the pages, record their explorers, render them, and write the files."""

from copy import deepcopy
from pathlib import Path

from lmcore.commands.course import load_course
from lmcore.commands.handouts.book import build_book
from lmcore.commands.handouts.cells import render_cells, typeset_page
from lmcore.commands.handouts.deck import build_decks
from lmcore.commands.handouts.execution import record_pages
from lmcore.commands.handouts.formulas import Typesetter
from lmcore.commands.handouts.links import resolve_links
from lmcore.commands.handouts.output import check_targets, write_files
from lmcore.commands.handouts.pages import (
    Page,
    load_documentation_pages,
    load_notebook_pages,
    read_notebooks,
    restore_hints,
)
from lmcore.commands.handouts.reference import build_reference_sources
from lmcore.commands.notebooks import get_slide_type, serialize_notebook
from lmcore.errors import InputError


def _rename_conflicts(pages: list[Page], reserved_names: set[str]) -> None:
    """Give another address to each notebook whose address is that of a generated page."""
    reserved_names = reserved_names | {f"{page.name}.slides" for page in pages if page.has_deck}
    for page in pages:
        if page.name.lower() in reserved_names:
            page.name += "-notebook"
            page.messages.append(f"{page.label} is at {page.name}.html: its address is reserved.")


def _serialize_download(page: Page) -> bytes:
    notebook = deepcopy(page.notebook)
    notebook.cells = [cell for cell in notebook.cells if get_slide_type(cell) != "notes"]
    return serialize_notebook(notebook)


def write_website(
    output_directory: Path,
    source_directory: Path | None = None,
    *,
    force: bool = False,
    notes: bool = False,
    execute: bool = False,
    record: bool = True,
) -> list[str]:
    """Write the book and the decks.

    Parameters
    ----------
    output_directory : Path
        The site's directory, which is created if necessary.
    source_directory : Path, optional
        An instructor's notebooks. The default is the course as it is shipped.
    force : bool, default False
        Whether to replace existing pages.
    notes : bool, default False
        Whether to publish the speaker notes, and give the decks a speaker view.
    execute : bool, default False
        Whether to run the notebooks of `source_directory`, and publish their new outputs.
    record : bool, default True
        Whether to record explorers. If False, no notebook is executed.

    Returns
    -------
    list of str
        Messages for the user, which include the faults in an instructor's notebooks.

    Raises
    ------
    InputError
        If a page exists and `force` is False, a notebook is unreadable, or the shipped course has
        a dead link, a missing image or a LaTeX error. Nothing is written.
    """
    course = load_course()
    execute = execute and source_directory is not None
    notebooks, messages = read_notebooks(source_directory) if source_directory else (course, [])
    notebook_pages = load_notebook_pages(
        notebooks, source_directory, course, notes=notes, execute=execute
    )
    documentation_pages = load_documentation_pages()
    generated_names = {"index", "search", "genindex", *build_reference_sources()}
    _rename_conflicts(notebook_pages, generated_names | {p.name for p in documentation_pages})
    pages = [*notebook_pages, *documentation_pages]
    site_paths = {f"{name}.html" for name in generated_names | {page.name for page in pages}}
    site_paths |= {page.deck_path for page in pages if page.has_deck}
    check_targets(output_directory, sorted(site_paths), force)

    files = {page.download_path: _serialize_download(page) for page in notebook_pages}
    recordings = record_pages(notebook_pages, course, execute=execute) if record else {}
    for page in pages:
        restore_hints(page, course)
        render_cells(page, recordings.get(page.name, {}), files)
    resolve_links(pages, site_paths | set(files), output_directory)
    typesetter = Typesetter()
    for page in pages:
        typeset_page(page, typesetter)
    errors = [error for page in pages for error in page.errors]
    if errors and source_directory is None:
        raise InputError("\n".join(["The course has errors, so nothing was written.", *errors]))

    files |= build_decks(notebook_pages, notes)
    book_files, warnings = build_book(pages)
    files |= book_files
    files["_static/mathjax.css"] = typesetter.get_style_sheet().encode()
    files[".nojekyll"] = b""  # GitHub Pages would otherwise omit the directories that begin with _.
    messages += [message for page in pages for message in page.messages] + errors + warnings
    messages += write_files(output_directory, files, force)
    page_count, deck_count = len(notebook_pages), sum(page.has_deck for page in notebook_pages)
    summary = f"Wrote {page_count} handout{'s' * (page_count != 1)}, {deck_count} with slides."
    return [*messages, f"{summary} Begin at {output_directory / 'index.html'}"]
