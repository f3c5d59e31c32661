"""An explorer is some controls, and a pure function from their values to a picture."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any

import ipywidgets as widgets

from lmcore.errors import InputError
from lmcore.explore.kit.controls import entered
from lmcore.explore.kit.frame import Live, add_css_class, create_button, create_row
from lmcore.explore.kit.lifetime import bind_weakly
from lmcore.explore.kit.markup import aside, html, join, message, stack
from lmcore.explore.kit.palette import GREEN, GREY, ORANGE
from lmcore.explore.kit.saving import numbers, save
from lmcore.explore.kit.tracebacks import describe_exception, render_exception
from lmcore.table import Cell, Html, Table, get_cell_value, to_html

Settings = Mapping[str, Mapping[str, Any]]  # a name, and the values that it sets
_MAX_VISIBLE_ROWS = 50
_SAVE_TOOLTIP = "Save the picture as SVG and its numbers as CSV, beside the notebook"


class Explorer(Live):
    """Controls above a picture, which is rendered again when a control changes.

    Parameters
    ----------
    title : str
        The heading.
    draw : callable
        A pure function from the controls' values to a picture. An `InputError` is shown as advice
        in place of the picture. Any other exception is shown there too, and is raised again.
    presets : mapping, optional
        Buttons that set some controls and reset the rest, except text boxes and those in `keep`.
    keep : sequence of str, optional
        The controls that presets do not reset.
    actions : mapping or callable, optional
        Buttons that change only the controls that they name, or a function that returns them.
    resets : mapping, optional
        The values that other controls take when the reader changes one.
    slow : sequence of str, optional
        The controls that take effect only when the `run` button is pressed.
    run : str, default "Run"
        The label of that button.
    **controls : ipywidgets.Widget
        The controls, by the name of the argument that each supplies.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> square = kit.Explorer("Square", lambda x: x * x, x=kit.slider("x", 2, 0, 9))
    >>> square.set(x=3)
    >>> square.picture
    '9'
    """

    def __init__(
        self,
        title: str,
        draw: Callable[..., Any],
        /,
        *,
        presets: Settings | None = None,
        keep: Sequence[str] = (),
        actions: Settings | Callable[..., Settings] | None = None,
        resets: Settings | None = None,
        slow: Sequence[str] = (),
        run: str = "Run",
        **controls: Any,
    ) -> None:
        self.draw, self.controls, self.slow, self._run = draw, controls, set(slow), run
        self.presets, self._resets = dict(presets or {}), resets or {}
        self._actions = actions if callable(actions) else lambda **_: actions or {}
        self.actions: Settings = {}
        text_boxes = [
            n for n, c in controls.items() if isinstance(c, widgets.Text | widgets.Textarea)
        ]
        self._preserved_controls = {*keep, *text_boxes}
        self.defaults = {name: control.value for name, control in controls.items()}
        self.values = dict(self.defaults)
        self.picture, self.advice = Html(), ""
        self._is_updating = False
        self._picture, self._progress = (
            add_css_class(widgets.HTML(), "lm-picture"),
            widgets.Output(),
        )
        self._action_row, self._details = create_row([]), widgets.HTML()
        self._action_buttons: list[Any] = []
        self._numbers = widgets.ToggleButton(description="Numbers", layout={"width": "auto"})
        self._numbers.observe(bind_weakly(self._show_numbers), "value")
        self._export_buttons = [
            self._numbers,
            create_button("Save", bind_weakly(self._save), icon="download", tooltip=_SAVE_TOOLTIP),
        ]
        buttons = (
            [create_button(run, bind_weakly(self.set), button_style="primary")] if slow else []
        )
        buttons += [create_button(name, bind_weakly(self.preset, name)) for name in self.presets]
        buttons += [create_button("Reset", bind_weakly(self.preset), icon="undo")]
        buttons += [add_css_class(widget, "lm-report") for widget in self._export_buttons]
        rows = [*self._build_control_rows(), create_row(buttons), self._action_row]
        super().__init__(title, [*rows, self._progress, self._picture, self._details])
        for name, control in controls.items():
            control.observe(bind_weakly(self._handle_change, name), "value")
        self._redraw()

    @property
    def figures(self) -> tuple[Any, ...]:
        return self.picture.figures

    def set(self, **values: Any) -> None:
        """Set these controls, and render the picture once."""
        for name in [n for n in self._resets if values.get(n, self.values[n]) != self.values[n]]:
            values = {**values, **self._resets[name], **values}
        self._set_controls(values)
        previous_values = self.values
        self.values = {name: control.value for name, control in self.controls.items()}
        if not self.slow:
            return self._redraw()
        if any(self.values[name] != previous_values[name] for name in self.slow):
            self._show_status("Running…", GREY)
        # The Output widget holds the progress bar. It would suppress an exception raised inside it.
        with self._progress:
            failure = self._try_redraw()
        self._progress.clear_output()
        if failure:
            self.values |= {name: previous_values[name] for name in self.slow}
        if isinstance(failure, KeyboardInterrupt):
            self._show_status(f"You stopped it. Press {self._run} to start again.")
        elif failure:
            raise failure

    def preset(self, name: str = "") -> None:
        """Apply the named preset, or restore the defaults if `name` is empty."""
        default_values = {
            n: value
            for n, value in self.defaults.items()
            if not (name and n in self._preserved_controls)
        }
        self.set(**default_values | dict(self.presets[name] if name else {}))

    def _set_controls(self, values: Mapping[str, Any]) -> None:
        self._is_updating = True
        try:
            for name, value in values.items():
                self.controls[name].value = value
        finally:
            self._is_updating = False

    def _try_redraw(self) -> BaseException | None:
        try:
            self._redraw()
        except (Exception, KeyboardInterrupt) as error:
            return error
        return None

    def _build_control_rows(self) -> list[Any]:
        return [create_row(self.controls.values())]

    def _handle_change(self, name: str) -> None:
        if self._is_updating:
            return
        if name not in self.slow:
            self._set_controls(reset_values := self._resets.get(name, {}))
            self.values |= {name: self.controls[name].value, **reset_values}
        if any(self.controls[slow].value != self.values[slow] for slow in self.slow):
            self._show_status(f"The settings have changed. Press {self._run}.", GREY)
        else:
            self._redraw()

    def _redraw(self) -> None:
        try:
            for text in [value for value in self.values.values() if isinstance(value, str)]:
                entered(text, least=0)
            picture = to_html(self.draw(**self.values))
            self._show_picture(picture, "", self._actions(**self.values))
        except InputError as error:
            self._show_status(str(error))
        except KeyboardInterrupt:
            self._show_status("You stopped it. Change a setting to start again.")
            raise
        except Exception as error:
            self._show_picture(render_exception(error), describe_exception(error), {})
            raise

    def _show_status(self, text: str, colour: str = ORANGE) -> None:
        self._show_picture(message(text, colour), text, {})

    def _show_picture(self, picture: Html, advice: str, actions: Settings) -> None:
        self.picture, self.advice, self._picture.value = picture, advice, str(picture)
        for widget in self._export_buttons:
            widget.disabled = not picture.figures
        self.actions = actions
        self._show_numbers()
        self._show_actions()

    def _show_numbers(self) -> None:
        parts: list[Any] = []
        for table in numbers(self) if self._numbers.value else []:
            rows = [map(get_cell_value, cells) for cells in table.rows[:_MAX_VISIBLE_ROWS]]
            parts.append(Table(table.columns, map(list, rows), table.caption))
            if len(table.rows) > _MAX_VISIBLE_ROWS:
                parts.append(aside(f"Save writes all {len(table.rows):,} rows to a file."))
        self._details.value = str(stack(*parts))

    def _save(self) -> None:
        try:
            files = save(self, " ".join(re.findall(r"[\w-]+", self.title)))
            status = message(f"Saved beside the notebook: {', '.join(map(str, files))}", GREEN)
        except InputError as error:
            status = message(str(error))
        self._numbers.value = False
        self._details.value = str(status)

    def _run_action(self, i: int) -> None:
        if i < len(self.actions):  # a quick second click may arrive after its button has gone
            self.set(**list(self.actions.values())[i])

    def _show_actions(self) -> None:
        # The buttons are reused so that the one in use keeps the keyboard's focus.
        for i in range(len(self._action_buttons), len(self.actions)):
            action_button = create_button(
                "", bind_weakly(self._run_action, i), button_style="primary"
            )
            self._action_buttons.append(action_button)
            self._owned_widgets.append(action_button)
        for widget, label in zip(self._action_buttons, self.actions):
            widget.description = label
        self._action_row.children = self._action_buttons[: len(self.actions)]

    def still(self) -> Html:
        def format_control(control: Any) -> Any:
            if hasattr(control, "options"):
                indices = control.index if isinstance(control.index, tuple) else [control.index]
                return " to ".join(control.options[i][0] for i in indices)
            if isinstance(control.value, bool):
                return "on" if control.value else "off"
            return control.value

        settings = [
            html("{}: {}", c.description, format_control(c)) for c in self.controls.values()
        ]
        hint = aside(join([*settings, "Run the cell to use the controls."], " · "))
        return join([hint, self.picture])


class Stepper(Explorer):
    """An explorer over the recorded steps of an algorithm.

    A preset may name a ``step``, counted from 1. If it names nothing else, the other controls keep
    their values.

    Parameters
    ----------
    title : str
        The heading.
    record : callable
        A function from the controls' values to the steps. It is called when a control changes.
    draw : callable
        A function ``draw(steps, index)`` that returns the picture of one step.
    start : int, default 0
        The index of the initial step, which may be negative.
    **options
        The controls, and the options of `Explorer`.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> letters = kit.Stepper("Letters", lambda: "abc", lambda steps, i: steps[i], start=-1)
    >>> letters.picture
    'c'
    """

    def __init__(
        self,
        title: str,
        record: Callable[..., Sequence[Any]],
        draw: Callable[[Any, int], Any],
        /,
        *,
        start: int = 0,
        **options: Any,
    ) -> None:
        self._record, self._render_step, self._start = record, draw, start
        self._requested_index: int | None = start  # the step to open on, at the next redraw
        self._recorded: tuple[Any, Sequence[Any]] = (None, [])
        self._step = widgets.IntSlider(1, 1, 1, description="Step", layout={"width": "330px"})
        self._play = widgets.Play(value=1, min=1, max=1, interval=900, show_repeat=False)
        link = widgets.jslink((self._play, "value"), (self._step, "value"))
        super().__init__(title, bind_weakly(self._render_current_step), **options, step=self._step)
        self._owned_widgets.insert(0, link)
        self.defaults["step"] = None

    def preset(self, name: str = "") -> None:
        if name and set(self.presets[name]) == {"step"}:
            return self.set(**self.presets[name])
        super().preset(name)

    def set(self, **values: Any) -> None:
        self._play.playing = False
        if "step" in values:
            # The slider's range is not known until the steps are recorded.
            step = values.pop("step")
            self._requested_index = self._start if step is None else step - 1
        super().set(**values)

    def _move_by(self, offset: int) -> None:
        self._play.playing = False
        self._step.value += offset  # The slider clamps the value to its range.

    def _build_control_rows(self) -> list[Any]:
        offsets = {"First": -sys.maxsize, "Back": -1, "Next": 1, "Last": sys.maxsize}
        navigation = [
            create_button(label, bind_weakly(self._move_by, n)) for label, n in offsets.items()
        ]
        navigation.insert(-1, self._play)
        step = self._step
        return [
            create_row(c for c in self.controls.values() if c is not step),
            create_row([*navigation, step]),
        ]

    def _render_current_step(self, step: int, **values: Any) -> Any:
        if values != self._recorded[0]:
            if self._requested_index is None and step == self._step.max > 1:
                self._requested_index = (
                    -1
                )  # The last step was selected, so select the new last step.
            self._recorded = (values, self._record(**values))
        if not (steps := self._recorded[1]):
            raise InputError("There are no steps to show. Type a little more.")
        i = step - 1 if self._requested_index is None else self._requested_index
        i = max(0, min(i if i >= 0 else len(steps) + i, len(steps) - 1))
        self._requested_index, self._is_updating = None, True
        self._step.max = self._play.max = len(steps)
        self._step.value = self._play.value = self.values["step"] = i + 1
        self._is_updating = False
        return self._render_step(steps, i)


def explorer[**P](build: Callable[P, Explorer]) -> Callable[P, Explorer | Html]:
    """Decorate a function that builds an explorer, so that an `InputError` displays as advice.

    Parameters
    ----------
    build : callable
        A function that returns an `Explorer`.

    Returns
    -------
    callable
        A function with the same parameters.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> @kit.explorer
    ... def explore_text(text):
    ...     return kit.Explorer(kit.entered(text), lambda: text)
    >>> "Type a word" in explore_text("")
    True
    """

    @wraps(build)
    def build_or_advise(*args: P.args, **kwargs: P.kwargs) -> Explorer | Html:
        try:
            return build(*args, **kwargs)
        except InputError as error:
            return Cell(message(str(error)), error)

    return build_or_advise
