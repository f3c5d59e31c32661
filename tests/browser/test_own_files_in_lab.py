"""Lessons 1 and 5b in real JupyterLab on uploaded files, against independently computed counts."""

import csv
import json
import re
from collections import Counter
from random import Random

import docx
import openpyxl
import pytest

pytestmark = pytest.mark.browser
WORDS = "the a keeper ship light night saw kept wrote list sea wall paper week came back".split()


def sample_sentences(count, seed):
    rng = Random(seed)
    weights = [1 / rank for rank in range(1, len(WORDS) + 1)]
    return [" ".join(rng.choices(WORDS, weights, k=rng.randint(5, 12))) for _ in range(count)]


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect


def open_lesson(server, page, name, path, **options):
    """Open the lesson with `path` as its chosen text, which saves a run on the usual corpus."""
    (server.directory / ".lmcore-text.json").write_text(json.dumps({"text": str(path), **options}))
    server.open(page, name)


def upload_file(browser, page, path):
    picker = browser.find_explorer(page, "Your own text")
    picker.locator("select").first.select_option(label="An uploaded file")
    with page.expect_file_chooser() as chooser:
        picker.get_by_role("button", name="Choose a file").click()
    chooser.value.set_files(path)
    return picker


def test_zipf_lesson_counts_a_docx_file_and_a_chat_log(browser, server, page, expect, tmp_path):
    essay, document = [f"{s.capitalize()}." for s in sample_sentences(300, 1)], docx.Document()
    for paragraph in essay:
        document.add_paragraph(paragraph)
    document.save(tmp_path / "essay.docx")
    chat = [f"{['Ann', 'Bo'][i % 2]}: {s}" for i, s in enumerate(sample_sentences(300, 2))]
    lines = [f"[10:{i // 60:02}:{i % 60:02}] {line}\n" for i, line in enumerate(chat)]
    (tmp_path / "chat.txt").write_text("".join(lines))

    open_lesson(server, page, "01_zipf.ipynb", tmp_path / "chat.txt")
    for name, texts in [("chat.txt", chat), ("essay.docx", essay)]:
        if name == "essay.docx":
            picker = upload_file(browser, page, tmp_path / name)
            expect(picker).to_contain_text(f"saved beside the notebooks as {name}")
        browser.run_all(page)
        counts = Counter(re.findall("[a-z]+", " ".join(texts).lower()))
        summary = f"{name}: N = {counts.total():,} tokens, V = {len(counts)} types"
        expect(page.locator(".jp-OutputArea", has_text=summary)).to_have_count(1)
        top_row = browser.find_explorer(page, "The most frequent words").locator("tbody tr").first
        expect(top_row).to_have_text(re.compile(rf"1\.\s+the\s*{counts['the']}$"))
    browser.close_notebook(page)


def test_classification_lesson_reads_the_chosen_columns(browser, server, page, expect, tmp_path):
    rng = Random(0)
    rows = [
        [rng.choice(["kettle", "lamp"]), f"{text}, really", rng.choice(["Positive", "Negative"])]
        for text in sample_sentences(150, 3)
    ]
    with (tmp_path / "reviews.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["product", "review", "verdict"], *rows])
    workbook = openpyxl.Workbook()
    for row in [["product", "review", "verdict"], *rows[:120]]:
        workbook.active.append(row)
    workbook.save(tmp_path / "reviews.xlsx")

    path = tmp_path / "reviews.csv"
    open_lesson(server, page, "05b_classification.ipynb", path, label_column="verdict")
    for name, examples in [("reviews.csv", rows), ("reviews.xlsx", rows[:120])]:
        if name == "reviews.xlsx":
            for _ in range(2):  # The same file can be uploaded again.
                picker = upload_file(browser, page, tmp_path / name)
                expect(picker.get_by_text("in the menus above")).to_be_visible()
            picker.get_by_label("Label column").select_option(label="verdict")
            expect(picker).to_contain_text(f"saved beside the notebooks as {name}")
            expect(picker.get_by_label("Text column")).to_have_value("review")
        browser.run_all(page)
        output = page.locator(".jp-OutputArea", has_text="development  ").first.inner_text()
        actual = Counter()
        for count, label in re.findall(r"(\d+) (Positive|Negative)", output):
            actual[label] += int(count)
        assert actual == Counter(label for _, _, label in examples)
        expect(browser.find_explorer(page, f"Trained on {name}")).to_contain_text("Accuracy")
        expect(page.locator("[data-mime-type='application/vnd.jupyter.error']")).to_have_count(0)
    browser.close_notebook(page)
