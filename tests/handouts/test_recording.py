"""Recording explorers, and deciding which recordings a page shows."""

from copy import deepcopy
from itertools import product

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from lmcore.commands.handouts import execution
from lmcore.commands.handouts.pages import load_notebook_pages
from lmcore.commands.handouts.passages import PassageDetector
from lmcore.commands.notebooks import stamp_notebook

SETUP = """
import lmcore as lm
from lmcore.explore import kit, lesson_corpus

def make_explorer(title, **controls):
    return kit.Explorer(title, lambda **values: repr(sorted(values.items())), **controls)
"""
SOURCES = {
    "setup": SETUP,
    "factor": "factor = 2",
    "small": 'make_explorer("Small", a=kit.slider("a", 0.1, 0, 0.3, 0.1), b=kit.toggle("b"))',
    "large": """make_explorer(
    "Large", a=kit.slider("a", 1, 1, 20), b=kit.slider("b", factor, 1, 20),
    epochs=kit.scale("Epochs", [1, 9], 1), text=kit.textbox("Text", "x"), slow=["epochs"],
    keep=["b"], presets={"Typed": {"text": "y", "a": 5}, "Trained": {"epochs": 9}},
)""",
    "stepper": """kit.Stepper(
    "Steps", lambda n: range(n), lambda steps, i: f"{i + 1} of {len(steps)}",
    n=kit.slider("n", 3, 2, 4),
)""",
    "corpus": 'manual = lm.load("python-docs")\nwords = manual.text.split()',
    "passage": """kit.Explorer(
    "Passages", lambda start, size: " ".join(words[start * 500 :][: 30 * bool(start)]) + str(size),
    start=kit.slider("Start", 0, 0, 5), size=kit.slider("Size", 1, 1, 2),
)""",
}


@pytest.fixture(scope="module")
def lesson():
    """A small lesson with its saved outputs, and the result of executing it."""
    notebook = new_notebook(cells=[new_code_cell(text, id=name) for name, text in SOURCES.items()])
    result = execution.execute_notebook(notebook)
    for cell, outputs in zip(notebook.cells, deepcopy(result.outputs)):
        cell.update(outputs=outputs, execution_count=1)
    return stamp_notebook(notebook, "lesson.ipynb"), result


def get_recording(lesson, cell_id):
    return lesson[1].recordings[list(SOURCES).index(cell_id), 0]["data"]


def record_copy(notebook, master, directory, execute=False):
    """Return the page of an instructor's copy, and the ids of its cells that have recordings."""
    course = {"lesson.ipynb": master}
    (page,) = load_notebook_pages(
        {"copy.ipynb": notebook}, directory, course, notes=False, execute=execute
    )
    recordings = execution.record_pages([page], course, execute=execute)["copy"]
    return page, {page.notebook.cells[index].id for index, _ in recordings}


def test_execute_notebook_records_all_combinations_where_there_are_few(lesson):
    data = get_recording(lesson, "small")
    actual = {
        (frame["values"]["a"], frame["values"]["b"]): data["pictures"][frame["picture"]]
        for frame in data["frames"]
    }
    assert actual == {
        (a, b): f"[(&#x27;a&#x27;, {a}), (&#x27;b&#x27;, {b})]"
        for a, b in product([0.0, 0.1, 0.2, 0.3], [False, True])
    }


def test_execute_notebook_records_each_value_and_preset_where_there_are_many(lesson):
    data = get_recording(lesson, "large")
    settings = {tuple(frame["values"].values()) for frame in data["frames"]}
    assert settings >= {(a, 2, 0, "x") for a in range(1, 21)} | {
        (1, b, 0, "x") for b in range(1, 21)
    }
    assert len(settings) <= 150
    presets = [data["frames"][preset["frame"]]["values"] for preset in data["presets"]]
    assert [tuple(values.values()) for values in presets] == [(5, 2, 0, "y"), (1, 2, 1, "x")]
    assert [c["name"] for c in data["controls"] if c["disabled"]] == ["epochs", "text"]
    assert set(data["kept"]) == {"b", "text"}


def test_execute_notebook_records_every_step(lesson):
    expected = {f"{step} of {n}" for n in (2, 3, 4) for step in range(1, n + 1)}
    assert set(get_recording(lesson, "stepper")["pictures"]) == expected


def test_execute_notebook_omits_passages_and_disables_their_control(lesson):
    data = get_recording(lesson, "passage")
    assert data["pictures"] == ["1", "2"]
    assert [c["name"] for c in data["controls"] if c["disabled"]] == ["start"]


def test_count_quoted_letters_ignores_tokenization_and_tags():
    text = "The keeper of the lighthouse kept a list of the ships that passed in the night."
    detector = PassageDetector()
    detector.add_texts([text])
    tagged = "".join(f"<div><b>{word.lower()}</b><i>NOUN</i></div>" for word in text.split())
    assert detector.count_quoted_letters(tagged, "") >= 60
    assert detector.count_quoted_letters(tagged, text) == 0
    assert detector.count_quoted_letters(" ".join(sorted(text.split())), "") == 0


@pytest.mark.parametrize(
    ("index", "added_code", "expected"),
    [
        (1, "print(factor)", {"small", "large", "stepper", "passage"}),
        (0, "from lmcore.explore import kit, own_text", {"small", "large", "stepper", "passage"}),
        (1, "factor = 3", {"small", "stepper", "passage"}),
        (5, "words.reverse()", {"small", "large", "stepper"}),
        (5, "words[0] = 'a'", {"small", "large", "stepper"}),
        (0, "def make_explorer(): pass", {"stepper", "passage"}),
        (4, "1", {"small", "large", "passage"}),
    ],
)
def test_record_pages_runs_only_the_course_and_skips_changed_explorers(
    lesson, tmp_path, monkeypatch, index, added_code, expected
):
    master, result = lesson
    calls = []
    monkeypatch.setattr(execution, "execute_notebook", lambda *a: calls.append(a) or result)
    notebook = deepcopy(master)
    notebook.cells[index].source += f"\n{added_code}"
    page, cell_ids = record_copy(notebook, master, tmp_path)
    assert cell_ids == expected and calls == [(master,)]
    assert any("--execute" in message for message in page.messages) == (len(expected) < 4)


def test_record_pages_with_execute_runs_the_students_version_in_its_directory(lesson, tmp_path):
    (tmp_path / "title.txt").write_text("From a file")
    notebook = deepcopy(lesson[0])
    notebook.cells[2:] = [
        new_code_cell("def solve():\n    return 'secret'\nprint(solve())\ncheck(solve)"),
        new_code_cell('make_explorer(open("title.txt").read(), b=kit.toggle("b"))', id="added"),
    ]
    page, cell_ids = record_copy(notebook, lesson[0], tmp_path, execute=True)
    assert cell_ids == {"added"}
    assert "From a file" in str(page.notebook.cells[3].outputs)
    assert page.notebook.cells[2].outputs == [] and "secret" not in str(page.notebook)


def test_record_pages_keeps_saved_outputs_if_the_corpus_is_missing(lesson, tmp_path, monkeypatch):
    for name in ("LMCORE_DATA", "XDG_CACHE_HOME", "HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    notebook = deepcopy(lesson[0])
    # The opening picture is the same on any corpus, and the cell's outputs may vary.
    notebook.cells[5].source = 'manual = lesson_corpus("time-machine", "python-docs")\nwords = []'
    notebook.cells[6].metadata.tags = ["nbval-ignore-output"]
    del notebook.cells[3:5]
    page, cell_ids = record_copy(notebook, lesson[0], tmp_path, execute=True)
    assert cell_ids == {"small"}
    assert "Python" not in str(page.notebook.cells[4].outputs)
    assert "cell 5: the saved picture is shown, because a corpus" in page.messages[-1]
