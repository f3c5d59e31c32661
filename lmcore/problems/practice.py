"""The notebook widget that presents a topic's problems one part at a time, and marks them."""

import re
import secrets
from typing import Any

import ipywidgets as widgets

from lmcore.checks import validate_int
from lmcore.explore.kit.frame import Live, create_button, create_row
from lmcore.explore.kit.lifetime import bind_weakly
from lmcore.problems.generation import iterate_problems, validate_topic
from lmcore.problems.marking import Mark, get_numeric_answers, mark_entry
from lmcore.problems.problem import Part
from lmcore.problems.rendering import render_markup, render_template
from lmcore.table import Html

MAX_ANSWERS_PER_PART = 12
# No seed of `write_problems` selects a sequence in this namespace.
_SEED_NAMESPACE = "practice "
_SYMBOLS = {"correct": "✓", "incorrect": "✗", "invalid": "?"}


def _render_label(label: str) -> str:
    """Return HTML for a widget's description, from which ipywidgets strips <sub> and <sup>."""
    html = re.sub(r"<(su[bp])>", r'<span class="\1">', render_markup(label))
    return re.sub(r"</su[bp]>", "</span>", html)


class PracticeSession(Live):
    """The widget that `practice_topic` returns. Each part keeps its entries until a new problem."""

    def __init__(self, topic: str, harder: bool, seed: int) -> None:
        self._problems = iterate_problems(topic, seed, _SEED_NAMESPACE)
        # The saved output always shows this problem, so that executing a lesson is reproducible.
        self._example = next(iterate_problems(topic, 0, _SEED_NAMESPACE))
        self._is_updating = False
        self.statement_view, self.question_view, self.feedback_view = (
            widgets.HTML() for _ in range(3)
        )
        self.entry_boxes = [
            widgets.Text(continuous_update=False, description_allow_html=True)
            for _ in range(MAX_ANSWERS_PER_PART)
        ]
        self._mark_labels = [widgets.Label() for _ in self.entry_boxes]
        self._entry_rows = [widgets.HBox(pair) for pair in zip(self.entry_boxes, self._mark_labels)]
        self.harder_checkbox = widgets.Checkbox(harder, description="Harder part", indent=False)
        callbacks = {
            "Check": bind_weakly(self._check_entries),
            "Next part": bind_weakly(self._move_by, 1),
            "Previous part": bind_weakly(self._move_by, -1),
            "Show worked step": bind_weakly(self._reveal_solution),
            "New problem": bind_weakly(self._start_problem),
        }
        self.buttons = {
            label: create_button(label, callback) for label, callback in callbacks.items()
        }
        self.buttons["Check"].button_style = "primary"
        controls = create_row([*self.buttons.values(), self.harder_checkbox])
        # Feedback is below the buttons, which must not move when a click commits an entry.
        views = [self.statement_view, self.question_view, *self._entry_rows, controls]
        super().__init__(f"Practice: {self._example.title}", [*views, self.feedback_view])
        self.widget.add_class("lm-practice")
        for box in self.entry_boxes:
            box.observe(bind_weakly(self._record_entries), "value")
        self.harder_checkbox.observe(bind_weakly(self._toggle_harder_part), "value")
        self._start_problem()

    @property
    def parts(self) -> list[Part]:
        """The current problem's parts, including the harder part if it is enabled."""
        return [*self.problem.parts, *[self.problem.harder_part] * self.harder_checkbox.value]

    def still(self) -> Html:
        return Html(render_template("practice_preview.html", problem=self._example))

    def _start_problem(self) -> None:
        self.problem = next(self._problems)
        self._entries: dict[int, dict[str, str]] = {}
        self._revealed_indices: set[int] = set()
        self.statement_view.value = render_template("practice_statement.html", problem=self.problem)
        self._show_part(0)

    def _move_by(self, offset: int) -> None:
        self._show_part(max(0, min(self.part_index + offset, len(self.parts) - 1)))
        has_entries = get_numeric_answers(self.parts[self.part_index])
        (self.entry_boxes[0] if has_entries else self.buttons["Show worked step"]).focus()

    def _toggle_harder_part(self) -> None:
        last_index = len(self.parts) - 1
        is_enabled = self.harder_checkbox.value
        self._show_part(last_index if is_enabled else min(self.part_index, last_index))

    def _show_part(self, index: int) -> None:
        self.part_index, part = index, self.parts[index]
        labels = list(get_numeric_answers(part))
        entries = self._entries.setdefault(index, dict.fromkeys(labels, ""))
        self._is_updating = True
        for box, (label, entry) in zip(self.entry_boxes, entries.items()):
            box.description, box.value = _render_label(label), entry
        self._is_updating = False
        for row_index, entry_row in enumerate(self._entry_rows):
            entry_row.layout.display = None if row_index < len(labels) else "none"
        self.buttons["Check"].disabled = not labels
        self.buttons["Previous part"].disabled = index == 0
        self.buttons["Next part"].disabled = index == len(self.parts) - 1
        self.question_view.value = render_template(
            "practice_question.html", parts=self.parts, part_index=index, numeric_labels=labels
        )
        self._show_feedback()

    def _record_entries(self) -> None:
        if not self._is_updating:
            entries = self._entries[self.part_index]
            entries.update(zip(list(entries), (box.value.strip() for box in self.entry_boxes)))
            self._show_feedback()

    def _check_entries(self) -> None:
        self._show_feedback(report_empty=True)

    def _reveal_solution(self) -> None:
        self._revealed_indices.add(self.part_index)
        self._show_feedback()

    def _mark_part(self, index: int) -> dict[str, Mark]:
        """Return the mark of each nonempty entry of part ``index``, by its label."""
        entries = self._entries.get(index, {}).items()
        return {label: mark_entry(self.parts[index], label, e) for label, e in entries if e}

    def _show_feedback(self, report_empty: bool = False) -> None:
        labels, marks = list(self._entries[self.part_index]), self._mark_part(self.part_index)
        for label, mark_label in zip(labels, self._mark_labels):
            mark_label.value = _SYMBOLS[marks[label].status] if label in marks else ""
        if labels and sum(mark.status != "invalid" for mark in marks.values()) == len(labels):
            self._revealed_indices.add(self.part_index)
        all_marks = [mark for i in range(len(self.parts)) for mark in self._mark_part(i).values()]
        context: dict[str, Any] = {
            "part": self.parts[self.part_index],
            "marks": marks,
            "empty_labels": [label for label in labels if report_empty and label not in marks],
            "is_revealed": self.part_index in self._revealed_indices,
            "correct_count": sum(mark.status == "correct" for mark in all_marks),
            "answer_count": sum(len(get_numeric_answers(part)) for part in self.parts),
        }
        self.feedback_view.value = render_template("practice_feedback.html", **context)


def practice_topic(topic: str, harder: bool = False, seed: int | None = None) -> PracticeSession:
    """Show a new problem on a topic, mark each typed answer, and show the worked steps.

    Parameters
    ----------
    topic : str
        One of `lmcore.problems.TOPICS`, such as "viterbi".
    harder : bool, default False
        Whether to include the part that inverts or transfers the method. The widget has a
        checkbox for it too.
    seed : int, optional
        Determines the sequence of problems, which is random by default. It is independent of the
        sequence that `write_problems` generates from the same seed.

    Returns
    -------
    PracticeSession
        A widget. Make it the last expression of a notebook cell.

    Raises
    ------
    InputError
        If ``topic`` does not exist, or ``seed`` is not a nonnegative integer.

    Examples
    --------
    >>> from lmcore.problems import practice_topic
    >>> practice_topic("zipf").title
    "Practice: Zipf's law and Heaps' law"
    """
    seed = secrets.randbits(64) if seed is None else validate_int("seed", seed, 0)
    return PracticeSession(validate_topic(topic), bool(harder), seed)
