"""Load the notebooks and documentation files that become the website's pages."""

import os
import posixpath
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook, new_raw_cell
from turbohtml import Element

from lmcore.commands.course import Course, find_master_directory
from lmcore.commands.handouts.output import MANIFEST_NAME, read_manifest
from lmcore.commands.notebooks import compute_fingerprint, get_slide_type, parse_notebook
from lmcore.commands.publish.selection import list_candidates
from lmcore.commands.student_version import make_student_version
from lmcore.commands.update.identification import identify_lesson
from lmcore.commands.update.matching import match_cells
from lmcore.errors import InputError


@dataclass
class RenderedCell:
    """A cell's code, and the HTML of its Markdown or its outputs."""

    index: int
    slide_type: str
    code: str | None
    body: Element


@dataclass
class Page:
    """One notebook or documentation file. `name` is its address in the site, without ".html"."""

    name: str
    source_path: Path
    label: str  # How messages refer to the source.
    notebook: NotebookNode  # The student's version.
    is_shipped: bool
    lesson: str | None = None  # The course notebook that this is, or is a copy of.
    cell_numbers: list[int] = field(default_factory=list)  # In the source, counted from 1.
    title: str = ""
    cells: list[RenderedCell] = field(default_factory=list)
    glyphs: str = ""  # The SVG definitions that the page's formulas reference.
    messages: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def is_notebook(self) -> bool:
        return self.source_path.suffix == ".ipynb"

    @property
    def has_deck(self) -> bool:
        return any(get_slide_type(cell) in ("slide", "subslide") for cell in self.notebook.cells)

    @property
    def deck_path(self) -> str:
        return f"{self.name}.slides.html"

    @property
    def download_path(self) -> str:
        return f"_downloads/{self.label}"

    def get_url(self, site_path: str) -> str:
        """Return the relative URL, from this page or its deck, of a file in the site."""
        return quote(posixpath.relpath(f"/{site_path}", posixpath.dirname(f"/{self.name}")))

    def describe_cell(self, index: int) -> str:
        """Name the source and the cell, as its author numbers it."""
        return f"{self.label}, cell {self.cell_numbers[index]}" if self.is_notebook else self.label

    def add_error(self, index: int, message: str) -> None:
        """Record a fault in the cell at `index`."""
        self.errors.append(f"{self.describe_cell(index)}: {message}.")


def match_notebooks(notebook: NotebookNode, base: NotebookNode) -> dict[int, int]:
    """Map the cell indices of `notebook` to those of `base`, which it was derived from."""
    fingerprints = [list(map(compute_fingerprint, each.cells)) for each in (notebook, base)]
    return match_cells(*fingerprints)


def read_notebooks(directory: Path) -> tuple[Course, list[str]]:
    """Read the notebooks that an edition would publish, and list those that are left out."""
    if not directory.is_dir():
        raise InputError(f"--from {directory} is not a directory. Pass your notebooks' directory.")
    names, exclusions = list_candidates(directory)
    generated_names = read_manifest(directory)  # The site may be in the same directory.
    notebooks = {}
    for name in names:
        if name.endswith(".ipynb") and name not in generated_names:
            try:
                notebooks[name] = parse_notebook((directory / name).read_bytes())
            except InputError as error:
                raise InputError(f"Cannot export {name}: {error}. Nothing was written.") from None
    messages = [
        f"{name} is left out: {reason}."
        for name, reason in exclusions.items()
        if name.endswith(".ipynb") or any((directory / name).rglob("*.ipynb"))
        if not (directory / name / MANIFEST_NAME).exists()
    ]
    if not notebooks:
        advice = f"--from {directory} has no notebooks to publish."
        raise InputError(" ".join([advice, *messages]))
    return notebooks, messages


def describe_missing_outputs(notebook: NotebookNode, name: str) -> list[str]:
    """Return a message if `notebook` has cells that were not run, or that failed."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    output_types = [output.output_type for cell in cells for output in cell.get("outputs", [])]
    unrun_count = sum(cell.get("execution_count") is None for cell in cells)
    error_count = output_types.count("error")
    if cells and not output_types:
        return [f"{name} has no outputs. Run it and save it, or it shows only code."]
    if unrun_count or error_count:
        return [f"{name} has cells with no outputs ({unrun_count} not run, {error_count} failed)."]
    return []


def load_notebook_pages(
    notebooks: Course, source_directory: Path | None, course: Course, *, notes: bool, execute: bool
) -> list[Page]:
    """Make a page of the student's version of each notebook of `source_directory` or the course."""
    directory = Path(os.path.abspath(source_directory or find_master_directory()))
    pages = []
    for name, notebook in notebooks.items():
        published, removals = make_student_version(notebook, name, notes=notes, course=course)
        page = Page(
            name.removesuffix(".ipynb"), directory / name, name, published, not source_directory
        )
        if origin := identify_lesson(notebook, name, course):
            page.lesson = origin.lesson
        indices = match_notebooks(published, notebook)
        page.cell_numbers = [indices.get(i, i) + 1 for i in range(len(published.cells))]
        page.messages = [] if execute else describe_missing_outputs(notebook, name)
        page.messages += [f"{name}: {removal}." for removal in removals]
        pages.append(page)
    return pages


def load_documentation_pages() -> list[Page]:
    """Load the README, the manual, the changelog and the licence, each as a one-cell notebook."""
    root = find_master_directory().parent
    paths = [root / "README.md", *sorted(root.glob("docs/*.md")), root / "CHANGELOG.md"]
    pages = []
    for path in [*paths, root / "LICENSE"]:
        text = path.read_text(encoding="utf-8")
        cells = [new_markdown_cell(text) if path.suffix == ".md" else new_raw_cell(text)]
        name, label = f"docs/{path.stem.lower()}", path.relative_to(root).as_posix()
        pages.append(Page(name, path, label, new_notebook(cells=cells), is_shipped=True))
    return pages


def restore_hints(page: Page, course: Course) -> None:
    """Give each cleared check the course's stored output, which holds the hints and no answer."""
    if page.lesson is None:
        return
    master = course[page.lesson]
    for index, master_index in match_notebooks(page.notebook, master).items():
        cell, master_cell = page.notebook.cells[index], master.cells[master_index]
        if cell.cell_type != "code" or cell.get("outputs"):
            continue
        if master_cell.source.rpartition("\n")[2] in cell.source:
            cell.outputs = [
                output
                for output in master_cell.get("outputs", [])
                if "<summary>Hint" in output.get("data", {}).get("text/html", "")
            ]
