"""The container widget of every explorer, which is saved as a still picture."""

import weakref
from collections.abc import Callable, Iterable, Sequence
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from IPython.display import display

from lmcore.explore.kit.lifetime import (
    close_widgets,
    get_shared_widget,
    retain_explorer,
    walk_widgets,
)
from lmcore.explore.kit.markup import html
from lmcore.lab import WIDGET_VIEW
from lmcore.table import Html

_CSS, _SCRIPT = (
    Path(__file__).with_suffix(suffix).read_text("utf-8") for suffix in (".css", ".js")
)
# A widget's HTML runs no <script>, but it does run the handlers of events.
_HEAD = f'<style onload="{escape(_SCRIPT)}">{_CSS}</style>'


def add_css_class(widget: Any, name: str) -> Any:
    widget.add_class(name)
    return widget


def create_row(children: Iterable[Any]) -> Any:
    layout = get_shared_widget(widgets.Layout, flex_flow="row wrap")
    return add_css_class(widgets.Box(list(children), layout=layout), "lm-row")


def create_button(label: str, action: Callable[[], object], **options: Any) -> Any:
    options["layout"] = get_shared_widget(widgets.Layout, width="auto")
    options["style"] = get_shared_widget(widgets.ButtonStyle)
    widget = widgets.Button(description=label, **options)
    widget.on_click(lambda _: action())
    return widget


class Live:
    """A widget that leaves a still picture in the saved notebook.

    Its widgets close when it is garbage-collected, so their callbacks must use `bind_weakly`.
    """

    def __init__(self, title: str, parts: Sequence[Any]) -> None:
        self.title = title
        self._heading = html('<div style="font-size:17px;font-weight:bold">{}</div>', title)
        header = widgets.HTML(_HEAD + self._heading)
        self.widget = add_css_class(widgets.VBox([header, *parts]), "lm-explorer")
        self._owned_widgets = list(walk_widgets(self.widget))
        weakref.finalize(self, close_widgets, self._owned_widgets).atexit = False

    def still(self) -> Html:
        raise NotImplementedError

    def _bundle(self) -> dict[str, Any]:
        return {
            WIDGET_VIEW: {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id},
            "text/plain": f"Explorer: {self.title}",
            "text/html": self._heading + self.still(),
        }

    def _ipython_display_(self) -> None:
        retain_explorer(self)
        display(self._bundle(), raw=True)
