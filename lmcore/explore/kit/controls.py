"""Labelled controls. Each is a plain ipywidget, so the keyboard works on it."""

from collections.abc import Mapping, Sequence
from typing import Any

import ipywidgets as widgets

from lmcore.errors import InputError
from lmcore.table import format_value

Options = Sequence[Any] | Mapping[str, Any]
HALF, FULL = "390px", "790px"
MAX_TYPED = 2000


def _build_widget_options(label: str, width: str) -> dict[str, Any]:
    layout = {"width": width, "max_width": "100%", "margin": "2px 10px 2px 0"}
    return {"description": label, "style": {"description_width": "initial"}, "layout": layout}


def _label_options(options: Options) -> list[tuple[str, Any]]:
    if isinstance(options, Mapping):
        return list(options.items())
    return [(format_value(option), option) for option in options]


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> Any:
    """Create a slider over evenly spaced numbers, which are integers if all four given are.

    Parameters
    ----------
    label : str
        The text beside the control.
    value, low, high : float
        The initial, minimum and maximum values.
    step : float, default 1
        The interval between values.

    Returns
    -------
    ipywidgets.Widget
        The control.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.slider("Order", 2, 1, 5).value
    2
    """
    is_integer = all(isinstance(number, int) for number in (value, low, high, step))
    slider_class = widgets.IntSlider if is_integer else widgets.FloatSlider
    return slider_class(
        value=value, min=low, max=high, step=step, **_build_widget_options(label, HALF)
    )


def scale(label: str, options: Options, value: Any) -> Any:
    """Create a slider over listed values, such as 1, 2, 5, 10.

    Parameters
    ----------
    label : str
        The text beside the control.
    options : sequence or mapping
        The values. A mapping gives a label for each.
    value : object
        The initial value.

    Returns
    -------
    ipywidgets.Widget
        The control.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.scale("k", [0.1, 1, 10], 1).value
    1
    """
    return widgets.SelectionSlider(
        options=_label_options(options), value=value, **_build_widget_options(label, HALF)
    )


def span(label: str, options: Options, value: tuple[Any, Any]) -> Any:
    """Create a slider with two handles over listed values.

    Parameters
    ----------
    label : str
        The text beside the control.
    options : sequence or mapping
        The values. A mapping gives a label for each.
    value : tuple
        The initial lower and upper values.

    Returns
    -------
    ipywidgets.Widget
        The control.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.span("Ranks", [1, 10, 100], (1, 10)).value
    (1, 10)
    """
    widget_options = _build_widget_options(label, "480px")
    return widgets.SelectionRangeSlider(
        options=_label_options(options), value=value, **widget_options
    )


def choice(label: str, options: Options, value: Any = None) -> Any:
    """Create a drop-down menu.

    Parameters
    ----------
    label : str
        The text beside the control.
    options : sequence or mapping
        The values. A mapping gives a label for each.
    value : object, optional
        The initial value, which by default is the first.

    Returns
    -------
    ipywidgets.Widget
        The control.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.choice("Order", {"unigram": 1, "bigram": 2}).value
    1
    """
    pairs = _label_options(options)
    value = pairs[0][1] if value is None else value
    return widgets.Dropdown(options=pairs, value=value, **_build_widget_options(label, "auto"))


def toggle(label: str, value: bool = False) -> Any:
    """Create a check box.

    Parameters
    ----------
    label : str
        The text beside the control.
    value : bool, default False
        Whether it is initially checked.

    Returns
    -------
    ipywidgets.Widget
        The control.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.toggle("Log axes").value
    False
    """
    return widgets.Checkbox(value=value, indent=False, **_build_widget_options(label, "auto"))


def textbox(label: str, value: str, rows: int = 1, wide: bool = True, append: bool = False) -> Any:
    """Create a text box. The picture is rendered again at each key press.

    Parameters
    ----------
    label : str
        The text beside the control.
    value : str
        The initial text.
    rows : int, default 1
        The height, in lines.
    wide : bool, default True
        Whether the box takes the full width.
    append : bool, default False
        Whether the explorer's buttons give the focus back to the box, as in a typing game.

    Returns
    -------
    ipywidgets.Widget
        The control.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.textbox("Text", "the time").value
    'the time'
    """
    widget_options = _build_widget_options(label, FULL if wide else "255px")
    box = (
        widgets.Text(value, **widget_options)
        if rows == 1
        else widgets.Textarea(value, rows=rows, **widget_options)
    )
    if append:
        box.add_class("lm-append")
    return box


def entered[Typed: Sequence[Any]](
    typed: Typed, most: int = MAX_TYPED, unit: str = "characters", least: int = 1
) -> Typed:
    """Validate the length of a text box's text, or of its tokens.

    Parameters
    ----------
    typed : sequence
        The text or the tokens.
    most : int, default 2000
        The maximum length.
    unit : str, default "characters"
        The name of an item, for the message.
    least : int, default 1
        The minimum length.

    Returns
    -------
    sequence
        `typed`, unchanged.

    Raises
    ------
    InputError
        If the length is out of range.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.entered(["the", "time"], 40, "tokens")
    ['the', 'time']
    """
    if len(typed.strip() if isinstance(typed, str) else typed) < least:
        raise InputError("Type a word or two in the box.")
    if len(typed) > most:
        raise InputError(f"There is room for {most:,} {unit} here, and that is {len(typed):,}.")
    return typed
