"""`lmcore handouts`, on small notebooks and from a wheel."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from turbohtml import parse

import lmcore
from lmcore.cli import main
from lmcore.commands.course import load_course
from lmcore.commands.handouts import book, website

ROOT = Path(__file__).parents[2]


def read_page(path):
    return parse(path.read_text(encoding="utf-8"))


def write_notebook(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(new_notebook(cells=cells), path)


def make_slide_cell(source, slide_type):
    return new_markdown_cell(source, metadata={"slideshow": {"slide_type": slide_type}})


def read_site(directory):
    return b"".join(path.read_bytes() for path in directory.rglob("*") if path.is_file())


@pytest.fixture
def omit_manual(monkeypatch):
    """Leave out the manual and the API reference, which take most of a small site's build."""
    monkeypatch.setattr(website, "load_documentation_pages", list)
    sources = {"api/index": "API\n===\n", "docs/installing": ":orphan:\n\nUse\n===\n"}
    monkeypatch.setattr(book, "build_reference_sources", sources.copy)


def test_handouts_publishes_an_instructors_notebooks_without_running_them(
    tmp_path, capsys, omit_manual
):
    source, site = tmp_path / "source", tmp_path / "source/site"
    marker_path = tmp_path / "executed"
    write_notebook(
        source / "week 2/schéma & co.ipynb",
        make_slide_cell("# A & &lt;b&gt; $x^2$\n\n[Search](../search.ipynb#Why?)", "slide"),
        make_slide_cell("Pollnote the class.", "notes"),
        new_code_cell(f"open({str(marker_path)!r}, 'w')"),
        new_code_cell("def double(x):\n    return secretanswer\ncheck(double)"),
        "# A second title\n```{include} ../private/exam.ipynb\n```\n% Not a comment",
    )
    write_notebook(source / "search.ipynb", "### Why?\n[Gone](gone.ipynb) $\\oops$")
    write_notebook(source / "private/exam.ipynb", "secretexam")
    write_notebook(source / "backups/old.ipynb", "secretbackup")
    arguments = ["handouts", "--from", str(source), "--out", str(site)]

    assert main(arguments) == 0
    output = capsys.readouterr().out
    for expected in (
        "private is left out",
        "week 2/schéma & co.ipynb has no outputs",
        "removed the answers to double",
        "search.ipynb, cell 1: dead link to gone.ipynb",
        "search.ipynb, cell 1: LaTeX error in $\\oops$",
    ):
        assert expected in output
    assert "WARNING" not in output and not marker_path.exists()
    assert b"secret" not in read_site(site) and b"ollnot" not in read_site(site)
    index = read_page(site / "index.html")
    titles = [link.text.strip() for link in index.select(".lm-contents a")]
    assert titles == ["search", "A & <b>", "API"]
    page = read_page(site / "week 2/schéma & co.html")
    assert page.select_one(".lm-markdown a").attr("href") == "../search-notebook.html#Why%3F"
    assert read_page(site / "search-notebook.html").select('[id="Why?"]')
    assert page.select("article h1 svg") and "% Not a comment" in page.text
    assert "notes.js" not in (site / "week 2/schéma & co.slides.html").read_text("utf-8")

    (site / "search-notebook.html").with_name("mine.html").write_text("mine")
    assert main(arguments) == 1 and "--force" in capsys.readouterr().err
    (source / "search.ipynb").unlink()
    assert main([*arguments, "--force", "--notes"]) == 0
    assert sorted(path.name for path in site.glob("*.html")) == [
        "index.html",
        "mine.html",
        "search.html",
    ]
    deck = read_page(site / "week 2/schéma & co.slides.html")
    assert deck.select_one("aside.notes").text.strip() == "Pollnote the class."
    assert "Pollnote" in read_page(site / "week 2/schéma & co.html").text
    (download_path,) = site.rglob("*.ipynb")
    sources = [cell.source for cell in nbformat.read(download_path, 4).cells]
    assert "def double(x):\n    ...\ncheck(double)" in sources and "Pollnote" not in str(sources)


def test_handouts_rejects_a_damaged_notebook(tmp_path, capsys):
    (tmp_path / "broken.ipynb").write_text("{")
    assert main(["handouts", "--from", str(tmp_path), "--out", str(tmp_path / "site")]) == 1
    assert "broken.ipynb" in capsys.readouterr().err and not (tmp_path / "site").exists()


def test_handouts_fails_on_a_dead_link_in_the_course(tmp_path, capsys, monkeypatch, omit_manual):
    course = {"a.ipynb": new_notebook(cells=[new_markdown_cell("# A\n[Next](a.ipynb#B)")])}
    monkeypatch.setattr(website, "load_course", lambda: course)
    assert main(["handouts", "--out", str(tmp_path / "site")]) == 1
    assert "a.ipynb, cell 1: dead link to a.ipynb#B" in capsys.readouterr().err
    assert not (tmp_path / "site").exists()


@pytest.mark.slow
def test_handouts_builds_the_course_from_a_wheel(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    script = "import lmcore.cli as c; print(c.__file__); c.main(['handouts', '--no-record'])"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    result = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert result.stderr == ""
    module_path, summary = result.stdout.splitlines()  # Any other line is a warning.
    assert module_path.startswith(str(tmp_path)) and summary.startswith("Wrote")

    site = tmp_path / "handouts"
    for name in load_course():
        page = read_page(site / name.replace(".ipynb", ".html"))
        assert "Hint 1" in page.select_one("article").text and page.select("a[download]"), name
    assert {path.stem for path in ROOT.glob("docs/*.md")} <= {p.stem for p in site.glob("docs/*")}
    images = read_page(site / "docs/readme.html").select("article img")
    assert images and all((site / "docs" / image.attr("src")).is_file() for image in images)
    entries = [entry for path in site.glob("api/*") for entry in read_page(path).select("dl.py")]
    documented_names = {
        entry.select_one("dt").attr("id", "").rpartition(".")[2]
        for entry in entries
        if entry.select_one("dd").text.strip()
    }
    assert documented_names >= set(lmcore.__all__)
