"""The presenter window and the size of tables in a live deck, in JupyterLab."""

import re

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from lmcore.commands.notebooks import get_slide_type
from tools.lessons import LESSONS

pytestmark = pytest.mark.browser
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

CELLS = [
    ("slide", "# First"),
    ("fragment", "A fragment"),
    ("skip", "Skipped prose"),
    ("notes", "Ask about $x^2$ and `<b>`"),
    ("slide", "# Second"),
    ("slide", "# Third"),
    ("notes", "The last note"),
]


def open_cells(browser, server, page, name, cells):
    notebook = new_notebook(cells=cells)
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, server.directory / name)
    page.set_viewport_size({"width": 1280, "height": 720})
    server.open(page, name)
    browser.show_all(page)


def test_presenter_window_follows_and_controls_deck(browser, server, page):
    cells = [new_markdown_cell(s, metadata={"slideshow": {"slide_type": t}}) for t, s in CELLS]
    open_cells(browser, server, page, "presenter.ipynb", cells)
    expect(page.get_by_role("button", name="Presenter window")).to_be_hidden()
    browser.start_deck(page)
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    window = popup.value
    expect(window.locator("#notes")).to_contain_text(re.compile("Ask about .* and <b>", re.DOTALL))
    expect(window.locator("#notes mjx-container")).to_be_visible()
    expect(window.locator("#current .unrevealed")).to_have_text("A fragment")
    expect(window.locator("#next")).to_contain_text("Second")
    expect(window.locator("main")).not_to_contain_text("Skipped prose")
    expect(window.locator("#clock")).to_have_text(re.compile(r"\d:\d\d"))
    expect(window.locator("#elapsed")).not_to_have_text("0:00")
    expect(page.get_by_text("Ask about").first).to_be_hidden()

    window.keyboard.press("PageDown")
    expect(window.locator("#current .unrevealed")).to_have_count(0)
    window.get_by_role("button", name="Forward").click()
    browser.wait_for_cell(page, 4)
    expect(window.locator("#notes")).to_be_empty()
    window.get_by_role("button", name="Reset").click()
    window.keyboard.press("Space")
    expect(window.locator("#notes")).to_have_text("The last note")
    expect(window.locator("#next")).to_be_empty()
    window.reload()
    page.keyboard.press("PageUp")
    expect(window.locator("#position")).to_have_text("Slide 2 of 3")

    window.close()
    with page.expect_popup() as popup:
        page.get_by_role("button", name="Presenter window").click()
    page.keyboard.press("Space")
    expect(popup.value.locator("#position")).to_have_text("Slide 3 of 3")
    page.keyboard.press("Shift+Escape")
    expect(popup.value.locator("#position")).to_contain_text("No deck")
    assert [source for _, source in browser.get_cell_sources(page)] == [
        source for _, source in CELLS
    ]
    popup.value.close()
    browser.close_notebook(page)


def has_static_table(cell):
    return any(
        "<table" in data.get("text/html", "") and not data["text/plain"].startswith("Explorer")
        for data in (output.get("data", {}) for output in cell.get("outputs", []))
    )


def test_deck_enlarges_each_table_and_slide_still_fits(browser, server, page):
    slides = []
    for path in LESSONS:
        for index, cell in enumerate(nbformat.read(path, 4).cells):
            cell.id = f"{path.stem}-{index}"
            if get_slide_type(cell) == "slide":
                slides.append([cell])
            elif get_slide_type(cell) == "fragment":
                slides[-1].append(cell)
    slides = [slide for slide in slides if any(map(has_static_table, slide))]
    assert len(slides) >= 10
    open_cells(browser, server, page, "tables.ipynb", [cell for s in slides for cell in s])
    failures = []
    for number in browser.iterate_slides(page):
        font_size = page.locator(".jp-deck-mod-visible .jp-OutputArea td").evaluate_all(
            """cells => Math.min(...cells.map(
                cell => cell.currentCSSZoom * parseFloat(getComputedStyle(cell).fontSize)))"""
        )
        if (overflow := browser.measure_overflow(page)) or not 20 <= round(font_size) <= 24:
            failures.append(f"{slides[number - 1][0].id}: {font_size=:.0f}, {overflow=}")
    browser.close_notebook(page)
    assert not failures
