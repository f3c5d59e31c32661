"""What every lesson must have, checked by running it."""

import re
from collections import defaultdict

import nbformat
import pytest
from ipywidgets import Button, ToggleButton

from lmcore.cell_variables import find_cell_variables
from lmcore.exercises.checker import Feedback
from lmcore.explore.kit import Explorer, Picker, texts
from lmcore.explore.kit.lifetime import walk_widgets
from tools.lessons import (
    LESSONS,
    ODD_TEXTS,
    TAGGING_LESSONS,
    assert_safe,
    drive_explorer,
    find_explorers,
    find_initial_faults,
    list_interactions,
    list_slow_interactions,
    read_code_cells,
    run_cell,
    run_lesson_cells,
)

each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)


@pytest.fixture(autouse=True)
def _use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@each_lesson
def test_explorers_render_every_control_value(lesson):
    cell_results = list(run_lesson_cells(lesson))
    assert len(find_explorers(cell_results)) >= 3
    assert not find_initial_faults(cell_results)
    for explorer in find_explorers(cell_results):
        buttons = [w for w in walk_widgets(explorer.widget) if isinstance(w, Button | ToggleButton)]
        labels = [button.description for button in buttons]
        assert len(set(labels)) == len(labels), f"{explorer.title} repeats a button's label"
        first = explorer.picture
        pictures = drive_explorer(explorer, list_interactions(explorer)) | drive_explorer(
            explorer, list_slow_interactions(explorer)
        )
        assert len(pictures) > 1, f"{explorer.title} never changes"
        explorer.preset()
        assert explorer.picture == first, f"{explorer.title} does not reset"
    for picker in [result for result in cell_results if isinstance(result, Picker)]:
        for name, text in ODD_TEXTS.items():
            picker.paste.value = text
            assert_safe(picker.still(), name)
    feedback = [result for result in cell_results if isinstance(result, Feedback)]
    assert len(feedback) >= 3
    assert {result.status for result in feedback} == {"untouched"}


@each_lesson
def test_lesson_is_stored_executed_with_stills(lesson):
    notebook = nbformat.read(lesson, 4)
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    assert "vnd.jupyter.widget" not in lesson.read_text(encoding="utf-8")
    assert max(len(cell.source.splitlines()) for cell in code) <= 25


@each_lesson
def test_lesson_has_slides_and_speaker_notes(lesson):
    cells = nbformat.read(lesson, 4).cells
    slide_types = [cell.metadata.get("slideshow", {}).get("slide_type") for cell in cells]
    assert slide_types[0] == "slide"
    assert set(slide_types) - {"fragment"} == {"slide", "skip", "notes"}


def get_slide_type(cell):
    return cell.metadata["slideshow"]["slide_type"]


def is_explorer(cell):
    texts = [output.get("data", {}).get("text/plain", "") for output in cell.get("outputs", [])]
    return any(text.startswith("Explorer: ") for text in texts)


@each_lesson
def test_prediction_precedes_its_output(lesson):
    cells = nbformat.read(lesson, 4).cells
    prediction_indices = [
        i for i, cell in enumerate(cells) if re.search(r"\*\*Predict[.:]?\*\*", cell.source)
    ]
    prediction_indices = [
        i
        for i in prediction_indices
        if get_slide_type(cells[i]) != "skip" or cells[i].source[:2] == "**"
    ]
    assert prediction_indices
    assert not [cells[i].source for i in prediction_indices if not cells[i + 1].get("outputs")]


@each_lesson
def test_explorer_slide_precedes_conclusion(lesson):
    cells = nbformat.read(lesson, 4).cells
    deck = [cell for cell in cells if get_slide_type(cell) in ("slide", "fragment")]

    def is_conclusion(cell):
        return cell.cell_type == "markdown" and not cell.source.startswith(("## ", "**Predict"))

    pairs = zip(deck, [*deck[1:], deck[0]])
    assert not [
        cell.source for cell, after in pairs if is_explorer(cell) and not is_conclusion(after)
    ]


@each_lesson
def test_lesson_has_one_matplotlib_plot(lesson):
    outputs = [o for cell in nbformat.read(lesson, 4).cells for o in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 1


@each_lesson
def test_shared_variable_is_assigned_by_one_cell(lesson):
    setters, shared = defaultdict(set), set()
    for code in read_code_cells(lesson):
        assigned, imported, read = find_cell_variables(code)
        for name in assigned | imported:
            setters[name].add(code if name in assigned else "import")
        shared |= read - assigned - imported
    assert not [name for name in shared if len(setters[name]) > 1]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*the text has no more to learn")
@each_lesson
def test_lesson_cells_are_idempotent_on_spanish_corpus(lesson, real, tmp_path, capsys):
    sentences = real("conll2002").tagged("dev", "entities")
    if lesson in TAGGING_LESSONS:
        name, lines = "noticias.conll", ["".join(f"{w}\t{t}\n" for w, t in s) for s in sentences]
    else:
        name, lines = "noticias.txt", [" ".join(w for w, _ in s) + "\n" for s in sentences]
    (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
    texts.set_chosen_source(name)

    def format_result(result):
        cell_results = result.still() if isinstance(result, Explorer | Picker) else repr(result)
        return re.sub(r" at 0x\w+", "", capsys.readouterr().out + cell_results)

    names, cell_results, first = {}, [], []
    for code in read_code_cells(lesson):
        cell_results.append(run_cell(code, names))
        first.append((code, format_result(cell_results[-1])))
    # The picker always shows the name, so look in the lesson's own explorers. Lesson 5b needs
    # labels, and keeps its usual corpus.
    pictures = [r.title + r.still() for r in cell_results if isinstance(r, Explorer)]
    assert any(name in picture for picture in pictures) == ("classification" not in lesson.name)
    assert not find_initial_faults(cell_results)
    for code, expected in reversed(first):
        assert format_result(run_cell(code, names)) == expected, code
