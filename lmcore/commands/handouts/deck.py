"""Lay out a notebook's rendered cells as a reveal.js deck."""

from dataclasses import dataclass, field
from importlib.resources import files

from lmcore.commands.handouts.markdown import highlight_code
from lmcore.commands.handouts.pages import Page, RenderedCell
from lmcore.commands.handouts.templating import render_template

_REVEAL_FILES = ["LICENSE", "dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js"]


@dataclass
class Slide:
    """The HTML of each fragment, the first of which is visible at once, and of the notes."""

    fragments: list[str] = field(default_factory=lambda: [""])
    notes: str = ""


def _render_cell(cell: RenderedCell) -> str:
    if cell.code is None:
        return f'<div class="lm-markdown">{cell.body.inner_html}</div>'
    # As in JupyterLab's deck, an explorer or a listing stands without the line that displays it.
    is_code_hidden = cell.body.select_one(".lm-explorer-output, .highlight")
    code = "" if is_code_hidden else highlight_code(cell.code, "ipython3")
    return code + cell.body.inner_html


def split_slides(cells: list[RenderedCell]) -> list[Slide]:
    """Group `cells` by their slide types. A cell with no type continues the current fragment."""
    slides: list[Slide] = []
    for cell in cells:
        if cell.slide_type == "skip" or (cell.slide_type == "notes" and not slides):
            continue
        if cell.slide_type in ("slide", "subslide") or not slides:
            slides.append(Slide())
        elif cell.slide_type == "fragment":
            slides[-1].fragments.append("")
        if cell.slide_type == "notes":
            slides[-1].notes += _render_cell(cell)
        else:
            slides[-1].fragments[-1] += _render_cell(cell)
    return slides


def build_decks(pages: list[Page], notes: bool) -> dict[str, bytes]:
    """Return each page's deck, and the reveal.js files, by their paths in the site."""
    decks = {
        page.deck_path: render_template(
            "deck.html", page=page, slides=split_slides(page.cells), has_speaker_view=notes
        ).encode("utf-8", "replace")
        for page in pages
        if page.has_deck
    }
    reveal_directory = files("sphinx_revealjs") / "_static/revealjs"
    return decks | {
        f"_static/reveal/{name.rpartition('/')[2]}": (reveal_directory / name).read_bytes()
        for name in _REVEAL_FILES
    }
