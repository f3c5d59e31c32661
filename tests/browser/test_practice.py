"""Practice and the progress table in JupyterLab, and problem sheets on paper."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
lazy from playwright.sync_api import expect

from lmcore.problems import TOPICS, write_problems
lazy from tools import browser

pytestmark = pytest.mark.browser
SOURCES = [
    'from lmcore.problems import practice_topic\npractice_topic("viterbi", seed=1)',
    "from lmcore.course_progress import show_progress\nshow_progress()",
]


def test_practice_marks_keyboard_entry_and_progress_links_to_exercise(tmp_path):
    with browser.run_jupyterlab() as server, browser.open_browser() as page:
        notebook = new_notebook(cells=list(map(new_code_cell, SOURCES)))
        notebook.metadata = nbformat.read(server.directory / "01_zipf.ipynb", 4).metadata
        nbformat.write(notebook, server.directory / "revision.ipynb")
        server.open(page, "revision.ipynb")
        browser.run_all(page)
        practice = page.locator(".lm-practice")
        practice.get_by_label("the joint probability").press_sequentially("0,5\n")
        expect(practice).to_contain_text(re.compile("Not right.*Worked step", re.S), timeout=60_000)
        for key in "Tab", "Tab", "Enter":
            page.keyboard.press(key)
        expect(practice.get_by_label("v2(N)")).to_be_focused(timeout=60_000)
        expect(practice.locator("label .sub").first).to_have_text("2")

        page.get_by_role("link", name="coverage").click()
        active_source = "jupyterapp.shell.currentWidget.content.activeCell?.model.toJSON().source"
        page.wait_for_function(f"{active_source}?.startsWith('def coverage')")
        page.wait_for_timeout(3000)


@pytest.mark.parametrize("harder", [False, True])
def test_problem_prints_on_two_sides(tmp_path, harder):
    write_problems(TOPICS, 3, tmp_path, 4, harder=harder)
    with browser.open_browser() as page:
        page.goto((tmp_path / "exam-all.html").as_uri())
        for paper_size in "A4", "Letter":
            page_count = len(re.findall(rb"/Type /Page\b", page.pdf(format=paper_size)))
            assert page_count == 2 * 4 * len(TOPICS), paper_size
