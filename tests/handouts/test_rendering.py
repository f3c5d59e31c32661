"""Markdown, formulas, media and links, rendered without Sphinx."""

from base64 import b64encode
from unicodedata import normalize

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from turbohtml import parse_fragment

from lmcore.commands.course import load_course
from lmcore.commands.handouts.cells import render_cells, typeset_page
from lmcore.commands.handouts.deck import split_slides
from lmcore.commands.handouts.formulas import Typesetter
from lmcore.commands.handouts.links import resolve_links
from lmcore.commands.handouts.pages import load_notebook_pages, restore_hints
from lmcore.commands.handouts.stylesheets import remove_unused_rules


@pytest.fixture(scope="module")
def typesetter():
    return Typesetter()


@pytest.fixture
def render(tmp_path, typesetter):
    """Render cells as an instructor's notebook. Return its HTML, its page and the site's files."""

    def render_notebook(*cells, notes=False):
        cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
        notebooks, files = {"week.ipynb": new_notebook(cells=cells)}, {}
        (page,) = load_notebook_pages(notebooks, tmp_path, {}, notes=notes, execute=False)
        render_cells(page, {}, files)
        resolve_links([page], {"index.html"}, tmp_path / "site")
        typeset_page(page, typesetter)
        return parse_fragment("".join(cell.body.inner_html for cell in page.cells)), page, files

    return render_notebook


def make_output_cell(data):
    return new_code_cell("show()", outputs=[new_output("display_data", data)], execution_count=1)


def make_slide_cell(source, slide_type):
    return new_markdown_cell(source, metadata={"slideshow": {"slide_type": slide_type}})


def list_formulas(root):
    return [math.text for math in root.select("math")]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("$$\\begin{aligned}a&=b\\\\c&=d\\end{aligned}$$", ["a=bc=d"]),
        ("\\begin{align}\na &= b \\\\\nc &= d\n\\end{align}", ["a=bc=d"]),
        ("Thus\n\\begin{equation}\nx_1 * y_1 * z\n\\end{equation}", ["x1∗y1∗z"]),
        ("$\\text{<bos>}$ and $P(\\texttt{</s>})$", ["<bos>", "P(</s>)"]),
        ("<div class='note'>\n$a<b$\n</div>", ["a<b"]),
        ("$$\na\n=\nb\n- c\n$$", ["a=b−c"]),
        ("> $$a\n> + b$$", ["a+b"]),
        ("| $P(a|b)$ | $c$ |\n|--|--|", ["P(a|b)", "c"]),
        ("\\\\(a_1\\\\) and \\\\[b_2\\\\]", ["a1", "b2"]),
        ("$\\text{if $x$}$", ["if\xa0x"]),
        ("$\\require{physics}\\abs{x}$", ["|x|"]),
        ("It costs \\$5, or \\$6.", []),
        ("`$a$` and `$`, then $b$\n\n```\n$c$\n```", ["b"]),
    ],
)
def test_typeset_page_renders_latex_as_jupyterlab_does(render, source, expected):
    root, page, _ = render(source)
    assert (list_formulas(root), page.errors) == (expected, [])
    assert len(root.select("mjx-container > svg")) == len(expected)
    assert all(f'id="{use.attr("xlink:href")[1:]}"' in page.glyphs for use in root.select("use"))


def test_typeset_page_aligns_rows_and_keeps_escaped_dollars(render):
    root, _, _ = render("\\begin{align}a&=b\\\\c&=d\\end{align}", "\\$5 or \\$6")
    assert [len(row.select("mtd")) for row in root.select("mtr")] == [2, 2]
    assert "$5 or $6" in root.text


def test_typeset_page_applies_macros_to_later_cells_and_outputs_only(render):
    latex_cell = make_output_cell({"text/latex": "$$\\R^2$$", "text/plain": "<Latex>"})
    root, _, _ = render("$\\newcommand{\\R}{\\mathbb{R}}$", "$\\R$", latex_cell)
    assert list_formulas(root) == ["", "R", "R2"]
    _, other_page, _ = render("$\\R$")
    assert "Undefined control sequence \\R" in other_page.errors[0]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("$x^1^2$", "Double exponent: use braces to clarify"),
        ("$\\left( x$", "Extra \\left or missing \\right"),
        ("$\\frac{1$", "a brace or a delimiter is not closed"),
        ("\\begin{align} x", "a brace or a delimiter is not closed"),
    ],
)
def test_typeset_page_reports_errors_with_the_authors_cell_number(render, source, reason):
    root, page, _ = render(make_slide_cell("A note", "notes"), "$y$", source)
    assert page.errors == [f"week.ipynb, cell 3: LaTeX error in {source}: {reason}."]
    assert source in root.text and list_formulas(root) == ["y"]


def test_render_cells_copies_images_with_any_name(render, tmp_path):
    (tmp_path / normalize("NFD", "schéma.png")).write_bytes(b"accented")
    (tmp_path / "my plot.svg").write_bytes(b"<svg/>")
    cell = new_markdown_cell(
        '![a](schéma.png) <img src="my plot.svg" width=9> ![c](attachment:été%201.png)'
    )
    cell.attachments = {"été 1.png": {"image/png": b64encode(b"attached").decode()}}
    root, page, files = render(cell, make_output_cell({"image/svg+xml": "<svg>plot</svg>"}))
    contents = [files[image.attr("src")] for image in root.select("img")]
    assert contents == [b"accented", b"<svg/>", b"attached", b"<svg>plot</svg>"]
    assert page.errors == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("![a](attachment:gone.png)", "attachment:gone.png: the cell has no such attachment"),
        ("![a](gone.png)", "gone.png: there is no such file"),
        ("![a](marks.csv)", "marks.csv: it is not an image"),
        ("![a](https://example.org/a.png)", "a.png is shown as a link"),
        ('<iframe src="https://example.org/video"></iframe>', "video is shown as a link"),
        ("[a](gone.ipynb)", "dead link to gone.ipynb"),
        ("[a](#No-such-heading)", "week.ipynb has no such heading"),
    ],
)
def test_render_cells_reports_what_it_cannot_publish(render, tmp_path, source, expected):
    (tmp_path / "marks.csv").write_text("Ann,90")
    root, page, files = render("# Title", source)
    (error,) = page.errors
    assert error.startswith("week.ipynb, cell 2: ") and expected in error
    assert not root.select("[src]") and not files


def test_resolve_links_accepts_headings_pages_and_the_users_files(render, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/syllabus.pdf").touch()
    links = "[a](week.ipynb#Why-not%3F) [b](#Why-not?) [c](index.html) [d](syllabus.pdf)"
    root, page, _ = render("## Why not?", links)
    expected = ["week.html#Why-not%3F", "week.html#Why-not%3F", "index.html", "syllabus.pdf"]
    assert [link.attr("href") for link in root.select("a")] == expected
    assert page.errors == []


def test_render_cells_keeps_formatting_and_removes_active_html(render):
    markup = (
        '<div style="color:red" onclick="run()"><script>run()</script><style>p{}</style>'
        '<a href="javascript:run()">link</a><details><summary>Hint</summary>Count.</details>'
        '<p style="background:url(https://example.org/a.png)">$\\href{javascript:run()}{x}$</p>'
    )
    script_cell = make_output_cell({"text/html": "<script>run()</script>", "text/plain": "<b>"})
    root, _, _ = render(markup, make_output_cell({"text/html": markup}), script_cell, "After")
    assert "run()" not in root.html and "example.org" not in root.html and "p{}" not in root.html
    assert len(root.select("div[style*=red] > details > summary")) == 2
    assert root.select_one("pre").text == "<b>"
    assert root.children[-2].html == "<p>After</p>"  # The unclosed div ends with its cell.


def test_restore_hints_gives_an_answered_exercise_its_hints_and_no_result(tmp_path):
    course, notebook = load_course(), load_course()["01_zipf.ipynb"]
    cell = next(cell for cell in notebook.cells if cell.source.startswith("def coverage"))
    cell.source = cell.source.replace("...", "return secret")
    cell.outputs = [new_output("display_data", {"text/html": "Yours gave: secret"})]
    (page,) = load_notebook_pages(
        {"a.ipynb": notebook}, tmp_path, course, notes=False, execute=False
    )
    restore_hints(page, course)
    render_cells(page, {}, {})
    rendered = next(cell for cell in page.cells if (cell.code or "").startswith("def coverage"))
    assert rendered.body.select("details > summary")[0].text == "Hint 1"
    assert "secret" not in rendered.code + rendered.body.html


def test_split_slides_follows_slide_types(render):
    slide_types = ["slide", "-", "fragment", "skip", "notes", "subslide", "", "slide"]
    cells = [make_slide_cell(str(index), value) for index, value in enumerate(slide_types)]
    _, page, _ = render(*cells, notes=True)
    slides = [
        [parse_fragment(markup).text.split() for markup in [*slide.fragments, slide.notes]]
        for slide in split_slides(page.cells)
    ]
    assert slides == [[["0", "1"], ["2"], ["4"]], [["5", "6"], []], [["7"], []]]


def test_remove_unused_rules_keeps_the_rules_that_can_match():
    kept = ":root{--a:1}.used,.unused{a:1}p:not(.unused){a:1}@font-face{src:url(a.woff2)}"
    sheet = f"{kept}.used .unused{{a:1}}@media print{{.unused{{a:1}}.shown{{a:0.5em}}}}"
    files = {
        "a.html": b'<p class="used">unused</p>',
        "_static/a.js": b'classList.add("shown")',
        "_static/styles/a.css": sheet.encode(),
    }
    remove_unused_rules(files)
    assert files["_static/styles/a.css"].decode() == kept + "@media print{.shown{a:0.5em}}"
