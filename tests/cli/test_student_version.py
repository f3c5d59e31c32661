"""`make_student_version` on real lessons. SECRET marks an answer, and KEEP what must remain."""

import re
from copy import deepcopy
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from lmcore.commands.assign.course import build_source_notebook
from lmcore.commands.course import load_course
from lmcore.commands.notebooks import parse_code, stamp_notebook
from lmcore.commands.student_version import make_student_version
from lmcore.lab import WIDGET_VIEW

COURSE = load_course()
LABS = [name for name in COURSE if name.startswith("labs/")]
HEADER = "def coverage(tokens, k):"
ANSWER = f"{HEADER}\n    return 'SECRET'"


def extract_exercise(name, function_name):
    """Return a short lesson with only the title and one exercise of the lesson `name`."""
    cells = COURSE[name].cells
    exercise = next(cell for cell in cells if cell.source.startswith(f"def {function_name}("))
    return stamp_notebook(new_notebook(cells=[cells[0], exercise]), name)


SHORT_COURSE = {
    "01_zipf.ipynb": extract_exercise("01_zipf.ipynb", "coverage"),
    "07_vector_semantics.ipynb": extract_exercise("07_vector_semantics.ipynb", "cosine"),
}


def publish(notebook, course=SHORT_COURSE):
    return make_student_version(notebook, course=course).notebook


def make_lesson(*added_cells, exercise=None):
    """Return the short lesson 1, with `added_cells` after its exercise."""
    lesson = deepcopy(SHORT_COURSE["01_zipf.ipynb"])
    lesson.cells[1].source = exercise or lesson.cells[1].source
    lesson.cells += added_cells
    return lesson


def make_executed_cell(source, text="SECRET"):
    return new_code_cell(source, outputs=[new_output("stream", text=text)], execution_count=1)


def assert_only_secrets_removed(notebook, course=SHORT_COURSE):
    before = nbformat.v4.writes(notebook)
    published = publish(notebook, course)
    after = nbformat.v4.writes(published)
    assert nbformat.v4.writes(notebook) == before
    assert [line for line in after.splitlines() if "SECRET" in line] == []
    assert after.count("KEEP") == before.count("KEEP")
    assert publish(published, course) == published
    nbformat.validate(published)
    return published


@pytest.mark.parametrize("is_added", [False, True])
@pytest.mark.parametrize(
    "source",
    [
        f"{ANSWER}\n    ...",
        f"{HEADER}\n    for t in tokens:\n        pass\n    return SECRET\n\n\nprint('KEEP')",
        f"{HEADER} return SECRET",
        f"async {ANSWER}",
        'def coverage(\n    t: list[str], k=5\n) -> "KEEP":\n    """A\n\nKEEP"""\n    SECRET',
        f'{HEADER}\n    # SECRET\n    """KEEP é"""\n    x = """\nSECRET\n"""',
        f"{HEADER}\n    x = 1\n# SECRET\n    x\n    # SECRET",
        f"{ANSWER}\n\n{ANSWER}",
        f"if True:\n    {HEADER}\n        return SECRET\nelse:\n    print('KEEP')",
        "class Answers:\n    def coverage(self, tokens, k):\n        return SECRET",
        "class Report:\n    def coverage(self):\n        return 'KEEP'",
        "def coverage_v2(words, n):\n    return SECRET",
        "def coverage_with_numpy(tokens, k):\n    return SECRET",
        "def plot_coverage(tokens, k):\n    print('KEEP', coverage(tokens, k))",
        "def cosine(v, w):\n    return SECRET",
        "coverage = lambda tokens, k: SECRET\nprint('KEEP')",
        "def compute(a, b):\n    return SECRET\n\ncoverage = compute",
        f"# SECRET\ndef inner():\n    SECRET\n\nouter = lambda: inner()\n{HEADER}\n    outer()",
        f"TABLE = {{}}\nTABLE['SECRET'] = 1\n{HEADER}\n    return TABLE",
        f"def given():\n    return 'KEEP'\n\n{HEADER}\n    return given(SECRET)\n\nprint(given())",
        f'def given():\n    return "KEEP"\n\n{HEADER}\n    """Use `given`."""\n    given(SECRET)',
        f"def unrelated():\n    return 'KEEP'\n\n{ANSWER}",
        f'{HEADER}\n    """KEEP"""\n    # Hint: KEEP the counts in a Counter.\n    ...',
        f"{HEADER}\n    ...  # return SECRET",
        f"{HEADER}\n    # return sum(\n    #     SECRET\n    # )\n    ...",
        f'{HEADER}\n    """KEEP"""\n    """return SECRET"""',
        f"# KEEP this for next week.\n# {HEADER}\n#     n = SECRET\n\n#     return SECRET",
        f"'''\n{ANSWER}\n'''\nprint('KEEP')",
        f'{HEADER}\n    """KEEP"""\n    return sum(SECRET\n\nprint("KEEP")',
        f"def inner():\n    SECRET\n{HEADER}\n    return inner( +",
        "def coverage(tokens, k)\n    return SECRET",
        f"{HEADER}\n    x = (\nSECRET +",
        f"{HEADER}\n    x = 1\nreturn SECRET",
        f"%%time\n{ANSWER}\n\n!echo KEEP",
        f"files = !ls KEEP\nlen?\n{ANSWER}",
        f"  {HEADER}\n      return SECRET",
        "x = 'KEEP' +",
        "# Solution\nprint(SECRET)",
        "x = 'KEEP'\n### BEGIN SOLUTION\nx = SECRET\n### END SOLUTION\ny = 'KEEP'",
        "assert 'KEEP'\n### BEGIN HIDDEN TESTS\nassert SECRET",
    ],
)
def test_make_student_version_removes_answers_from_code(source, is_added):
    lesson = make_lesson(new_code_cell(source)) if is_added else make_lesson(exercise=source)
    assert_only_secrets_removed(lesson)


@pytest.mark.parametrize(
    "cell",
    [
        new_raw_cell(ANSWER),
        new_markdown_cell(f"KEEP\n```python\n{ANSWER}\n```\nKEEP"),
        new_markdown_cell(f"KEEP\n\n    {HEADER}\n        return SECRET\n\nKEEP"),
        new_markdown_cell(f"Write `{HEADER}` and KEEP it short."),
        new_markdown_cell("**Solution:** SECRET"),
        new_markdown_cell("<details><summary>Answer</summary>SECRET</details>"),
        new_markdown_cell("Answer these by Friday. KEEP"),
        new_markdown_cell("KEEP\n=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ==="),
        new_markdown_cell("SECRET", metadata={"tags": ["solution"]}),
        new_markdown_cell("SECRET", metadata={"slideshow": {"slide_type": "notes"}}),
        new_markdown_cell("SECRET", metadata={"nbgrader": {"solution": True}}),
        new_code_cell("x = SECRET", metadata={"nbgrader": {"solution": True}}),
        new_markdown_cell("KEEP", metadata={"history": "SECRET"}),
        new_markdown_cell("KEEP", attachments={"old.png": {"image/png": "SECRET"}}),
        make_executed_cell("check(coverage)"),
        make_executed_cell("check.solution(coverage)"),
        make_executed_cell("check.exercises['coverage'].hints"),
        make_executed_cell("print('KEEP', coverage(['a'], 1))"),
        make_executed_cell("%timeit coverage(['a'], 1)"),
        make_executed_cell("coverage??"),
        make_executed_cell("%history", ANSWER),
        make_executed_cell("print(len(corpus.text))", "KEEP"),
    ],
)
def test_make_student_version_removes_answers_outside_code(cell):
    assert_only_secrets_removed(make_lesson(cell))


def test_make_student_version_clears_outputs_that_depend_on_answer_indirectly():
    sources = ["def measure():\n    return coverage(['a'], 1)", "share = measure()", "print(share)"]
    reassignment = make_executed_cell("share = 1\nprint(share)", "KEEP")
    assert_only_secrets_removed(make_lesson(*map(make_executed_cell, sources), reassignment))


def test_make_student_version_removes_widget_state():
    output = new_output("display_data", {WIDGET_VIEW: {"model_id": "SECRET"}, "text/html": "KEEP"})
    lesson = make_lesson(new_code_cell("slider", outputs=[output]))
    lesson.metadata.widgets = {"state": "SECRET"}
    assert_only_secrets_removed(lesson)


def test_make_student_version_blanks_instructors_exercise():
    registration = (
        "from lmcore.exercises.checker import Checker\n\ngrader = Checker()\n\n"
        "def normalize(word):\n    return SECRET\n\n"
        "@grader.exercise(cases=[(['KEEP'],)], hints=['KEEP'])\n"
        'def count_types(tokens):\n    """KEEP"""\n    return len(set(map(normalize, SECRET)))\n\n'
        "@count_types.mistake('KEEP')\ndef _(tokens):\n    return SECRET\n\n"
        "count_types.mistake('wrong')(lambda tokens: SECRET)\n\n"
        "@count_types.random_cases\ndef _(rng, size):\n    return (['KEEP'],)"
    )
    attempt = make_executed_cell("def count_types(tokens):\n    SECRET\n\ngrader(count_types)")
    published = assert_only_secrets_removed(
        new_notebook(cells=[new_code_cell(registration), attempt])
    )
    assert parse_code(published.cells[0].source)
    assert published.cells[1].source == "def count_types(tokens):\n    ...\n\ngrader(count_types)"


def test_make_student_version_drops_stub_that_would_override_students_answer():
    lesson = make_lesson(new_code_cell(ANSWER))
    assert publish(lesson) == publish(make_lesson())


@pytest.mark.parametrize("name", COURSE)
def test_make_student_version_preserves_unanswered_notebook(name):
    master = COURSE[name]
    published, messages = make_student_version(master, name, notes=True, course=COURSE)
    assert messages == []
    assert [cell.source for cell in published.cells] == [cell.source for cell in master.cells]
    for actual, expected in zip(published.cells, master.cells):
        has_check = re.search(r"(?m)^check[.(]", actual.source)
        assert actual.get("outputs", []) == ([] if has_check else expected.get("outputs", []))


@pytest.mark.parametrize("has_metadata", [True, False])
@pytest.mark.parametrize("name", LABS)
def test_make_student_version_restores_solved_lab(name, has_metadata):
    path = Path(__file__).parents[1] / name.removesuffix(".ipynb") / "solution.py"
    _, *sections = re.split(r"(?m)^# %% (\S+)\n", path.read_text("utf-8"))
    solutions = dict(zip(sections[::2], sections[1::2]))
    lab = deepcopy(COURSE[name])
    for cell in list(lab.cells):
        if cell.id.startswith("answer-") or cell.id == "beyond":
            cell.source = "SECRET"
            lab.cells.insert(lab.cells.index(cell) + 1, new_markdown_cell("Also SECRET"))
        elif cell.id in solutions:
            cell.source = solutions[cell.id]
        elif "stand_ins" in cell.source and cell.cell_type == "code":
            cell.outputs = [new_output("stream", text="SECRET")]
    if not has_metadata:
        lab.metadata = {}
        for index, cell in enumerate(lab.cells):
            cell.id = f"renumbered-{index}"
    published = assert_only_secrets_removed(lab, {name: COURSE[name]})
    assert len(published.cells) == len(COURSE[name].cells)
    for actual, expected in zip(published.cells, COURSE[name].cells):
        if expected.id.startswith("step-"):
            code = re.sub(r'(?s)""".*?"""|(?:import|from) [^\n]*', "", actual.source)
            assert re.fullmatch(r"\s*def \w+\([^:]*\):\s+\.\.\.\s*", code)
        else:
            assert actual.source == expected.source


@pytest.mark.parametrize("name", LABS)
def test_make_student_version_removes_hidden_tests_and_marking_guides(name):
    notebook = build_source_notebook(Path(name).stem, seed=1)
    pattern = "Marking guide|hidden_test|BEGIN|END SOLUTION"
    assert len(set(re.findall(pattern, nbformat.v4.writes(notebook)))) == 4
    published = publish(notebook, {name: COURSE[name]})
    assert not re.findall(pattern, nbformat.v4.writes(published))
    assert [cell.id for cell in published.cells] == [cell.id for cell in notebook.cells]


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("first_release").iterdir()))
def test_make_student_version_removes_answers_from_first_release(path):
    notebook = nbformat.read(path, 4)
    assert "# my answer" in nbformat.v4.writes(notebook)
    assert "# my answer" not in nbformat.v4.writes(publish(notebook, COURSE))
