"""Run a lesson in this process, and drive the explorers that it shows."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import ipywidgets as widgets
import nbformat

from lmcore.corpora import CorpusUnavailable
from lmcore.errors import InputError
from lmcore.explore.kit import Explorer, Picker, numbers

ROOT = Path(__file__).parent.parent
LESSONS = sorted((ROOT / "notebooks").glob("[0-9]*.ipynb"))
TAGGING_LESSONS = [lesson for lesson in LESSONS if lesson.name.startswith(("09_", "10_"))]
ODD_TEXTS = {
    "empty": "",
    "one word": "word",
    "Chinese": "机器从文字中学习语言。我们先数一数词。",
    "Hindi": "किताब मेज़ पर है। हम शब्द गिनते हैं।",
    "Arabic": "الكتاب على الطاولة. نحن نعد الكلمات.",
    "emoji": "🙂🙃 👩‍🔬 🎉🎉",
    "markup": "<script>x()</script> <img src=x onerror=x()> $a$ \\(b\\) {0} <s> </s> <unk>",
}
Interaction = tuple[str, Callable[[], object]]


def find_lesson(number: str) -> Path:
    return next(lesson for lesson in LESSONS if lesson.name.startswith(f"{number}_"))


def read_code_cells(lesson: Path) -> list[str]:
    return [cell.source for cell in nbformat.read(lesson, 4).cells if cell.cell_type == "code"]


def run_cell(code: str, namespace: dict[str, Any]) -> Any:
    """The value of the cell's last line. A Matplotlib figure is drawn, and then closed."""
    tree = ast.parse(code)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    with render_plots_offscreen(code):
        exec(compile(tree, "cell", "exec"), namespace)
        return last and eval(compile(ast.Expression(last.value), "cell", "eval"), namespace)


@contextmanager
def render_plots_offscreen(code: str) -> Iterator[None]:
    """While the code runs, `plt.show()` draws the figure and opens no window."""
    if "plt.show()" not in code:
        yield
        return
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    with patch.object(pyplot, "show", lambda: pyplot.gcf().canvas.draw()):
        yield
    pyplot.close("all")


def run_lesson_cells(lesson: Path) -> Iterator[Any]:
    """What each code cell would show."""
    namespace: dict[str, Any] = {"__name__": "__lesson__"}
    for code in read_code_cells(lesson):
        yield run_cell(code, namespace)


def find_explorers(cell_results: list[Any]) -> list[Explorer]:
    inner = [result.shown if isinstance(result, Picker) else result for result in cell_results]
    return [result for result in inner if isinstance(result, Explorer)]


def find_initial_faults(cell_results: list[Any]) -> list[str]:
    """The explorers that open on advice or on no numbers, unless a corpus is missing."""
    faults = [
        str(result.value)
        for result in cell_results
        if isinstance(getattr(result, "value", None), InputError)
        and not isinstance(result.value, CorpusUnavailable)
    ]
    for explorer in find_explorers(cell_results):
        tables = numbers(explorer)
        if explorer.advice:
            faults.append(f"{explorer.title}: {explorer.advice}")
        elif len(tables) < len(explorer.figures) or not any(table.rows for table in tables):
            faults.append(f"{explorer.title}: a picture has no numbers")
    return [fault for fault in faults if not fault.startswith("Do the controls work?")]


def _sample_evenly(values: list[Any], count: int = 9) -> list[Any]:
    """Evenly spaced values, both ends included."""
    indices = {round(i * (len(values) - 1) / (count - 1)) for i in range(count)}
    return [values[i] for i in sorted(indices)]


def list_control_values(control: Any) -> list[Any]:
    """Values that cover a control's range."""
    if isinstance(control, widgets.Text | widgets.Textarea):
        return [control.value[:-1], f"{control.value} the", *ODD_TEXTS.values()]
    if isinstance(control, widgets.Checkbox):
        return [not control.value]
    if isinstance(control, widgets.IntSlider | widgets.FloatSlider):
        count = round((control.max - control.min) / control.step)
        return _sample_evenly([control.min + i * control.step for i in range(count + 1)])
    values = [value for _, value in control.options]
    if isinstance(control, widgets.SelectionRangeSlider):
        ends = _sample_evenly(values, 4)
        return [(low, high) for i, low in enumerate(ends) for high in ends[i:]]
    return _sample_evenly(values, 20 if isinstance(control, widgets.Dropdown) else 9)


def list_interactions(explorer: Explorer) -> Iterator[Interaction]:
    """Everything that a reader can do and expects an instant answer to, one control at a time."""
    for name, control in explorer.controls.items():
        if name not in explorer.slow:
            for value in list_control_values(control):
                yield f"{name} = {value!r:.30}", partial(setattr, control, "value", value)
            explorer.preset()
    for i in range(len(explorer.actions)):
        if i < len(explorer.actions):
            label, values = list(explorer.actions.items())[i]
            yield label, partial(explorer.set, **values)
    for name, values in explorer.presets.items():
        if not explorer.slow & set(values):
            yield name, partial(explorer.preset, name)


def list_slow_interactions(explorer: Explorer) -> Iterator[Interaction]:
    """The work that sits behind a button: both ends of each such control, and its presets."""
    for name in sorted(explorer.slow):
        values = list_control_values(explorer.controls[name])
        for value in _sample_evenly(values, 2):
            yield f"{name} = {value!r:.30}", partial(explorer.set, **{name: value})
        explorer.preset()
    for name, preset in explorer.presets.items():
        if explorer.slow & set(preset):
            yield name, partial(explorer.preset, name)


def assert_safe(picture: str, description: str) -> None:
    assert picture, description
    assert not re.search(r"<script|<img src=x|<s>", picture), f"{description}: markup came alive"
    assert not re.search(r"(?<![\w␣])(nan|NaN)\b(?!</bdi>)", picture), (
        f"{description}: not a number"
    )


def drive_explorer(explorer: Explorer, interactions: Iterable[Interaction]) -> set[str]:
    """Make the moves, and check each picture on the way."""
    assert_safe(explorer.picture, explorer.title)
    pictures = {explorer.picture}
    for description, interaction in interactions:
        interaction()
        assert_safe(explorer.picture, f"{explorer.title}, {description}")
        pictures.add(explorer.picture)
    return pictures
