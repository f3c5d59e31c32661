"""Release the explorers that a cell displayed, and their data, when the cell runs again.

ipywidgets references every open widget, and IPython's `Out` references every result. Widgets
therefore reference their explorer weakly, and `OutputRegistry` references it for as long as a cell
displays it. An explorer closes its widgets when it is garbage-collected, so one that a variable
or another cell still references keeps working.
"""

import ctypes
import gc
import sys
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

import ipywidgets as widgets
from IPython.core.getipython import get_ipython

_shared_widgets: set[Any] = set()
_registries: list[OutputRegistry] = []


@cache
def get_shared_widget(widget_type: Any, **traits: str) -> Any:
    """Return one layout or style for all explorers, since each is sent to the browser."""
    _shared_widgets.add(widget := widget_type(**traits))
    return widget


def bind_weakly(method: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
    """Return a callback for `method(*arguments)` that does not keep `method`'s object alive."""
    reference = weakref.WeakMethod(method)

    def call_method(*_event: Any, **keywords: Any) -> Any:
        target = reference()
        return None if target is None else target(*arguments, **keywords)

    return call_method


def walk_widgets(root: Any) -> Iterator[Any]:
    """Yield `root` and its descendants."""
    yield root
    for child in getattr(root, "children", ()):
        yield from walk_widgets(child)


def close_widgets(owned_widgets: Iterable[Any]) -> None:
    """Close each widget with its layout and style, unless a notebook variable references it."""
    shell = get_ipython()
    variable_ids = set(map(id, list(shell.user_ns.values()))) if shell else set()
    for widget in owned_widgets:
        if id(widget) not in variable_ids:
            for part in (widget, getattr(widget, "layout", None), getattr(widget, "style", None)):
                if isinstance(part, widgets.Widget) and part not in _shared_widgets:
                    part.close()


class OutputRegistry:
    """The explorers and the result of each cell's latest execution in one IPython shell."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._explorers_by_cell: dict[str | None, list[Any]] = {}
        self._result_index_by_cell: dict[str, int] = {}
        self._pending: list[Any] = []
        self._next_collection_time = 0.0

    def add_explorer(self, explorer: Any) -> None:
        """Keep `explorer` alive until the running cell runs again."""
        self._pending.append(explorer)

    def release_cell(self, info: Any) -> None:
        """Drop the previous output of the cell that `info` describes."""
        # No cell owns an explorer that a widget's callback displayed.
        self._explorers_by_cell.setdefault(None, []).extend(self._pending)
        self._pending = []
        key = _get_cell_key(info)
        if key not in self._explorers_by_cell:
            return
        del self._explorers_by_cell[key]
        if (index := self._result_index_by_cell.pop(key, None)) is not None:
            self._shell.drop_by_id({f"_{index}": self._shell.user_ns["Out"].pop(index, None)})
        self._free_memory()

    def _free_memory(self) -> None:
        """Collect reference cycles, such as a corpus, in at most a fifth of the processor time."""
        if (start := time.process_time()) >= self._next_collection_time:
            gc.collect()
            self._next_collection_time = start + 5 * (time.process_time() - start)
        _trim_heap()

    def record_cell(self, result: Any) -> None:
        """Assign the pending explorers, and a result of an lmcore type, to the finished cell."""
        if result is None:
            return
        key = _get_cell_key(result.info)
        self._explorers_by_cell.setdefault(key, []).extend(self._pending)
        self._pending = []
        if type(result.result).__module__.startswith("lmcore.") and result.execution_count:
            self._result_index_by_cell[key] = result.execution_count


def _trim_heap() -> None:
    """Return freed pages to the operating system. glibc keeps those between live arrays."""
    if sys.platform == "linux" and (malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        malloc_trim(0)


def _get_cell_key(info: Any) -> str:
    """Return the cell's id, or its source for a client such as nbclient that sends no id."""
    return info.cell_id or info.raw_cell


def retain_explorer(explorer: Any) -> None:
    """Keep `explorer` alive while the running cell displays it."""
    for registry in _registries:
        registry.add_explorer(explorer)


def register_output_hooks(shell: Any) -> None:
    """Make `shell` release each cell's previous explorers when the cell runs again."""
    _registries.append(registry := OutputRegistry(shell))
    shell.events.register("pre_run_cell", registry.release_cell)
    shell.events.register("post_run_cell", registry.record_cell)
