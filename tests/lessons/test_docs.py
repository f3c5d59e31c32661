"""The links in the docs lead somewhere, and the glossary's lead to where the term is taught."""

import re
from urllib.parse import unquote

import nbformat

from tools.lessons import ROOT


def test_doc_links_resolve():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for link in re.findall(r"\]\(([\w./-]+\.\w+)[#)]", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"


def test_glossary_terms_are_bold_in_linked_section():
    glossary = (ROOT / "docs/glossary.md").read_text(encoding="utf-8")
    entries = re.findall(r"^\| (.+?) \|.*\]\(\.\./(\S+)#(\S+)\) \|$", glossary, re.M)
    assert len(entries) > 100
    for term, lesson, anchor in entries:
        cells = nbformat.read(ROOT / lesson, 4).cells
        prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        _, *parts = re.split(r"^#+ (.*)$", prose, flags=re.M)
        anchors = [heading.replace("*", "").replace(" ", "-") for heading in parts[::2]]
        section = parts[1::2][anchors.index(unquote(anchor))]
        assert f"**{term}**".lower() in section.lower(), term
