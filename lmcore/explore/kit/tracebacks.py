"""Render an unexpected exception in place of a picture."""

import site
import sysconfig
import traceback
from pathlib import Path

from IPython.core.getipython import get_ipython

from lmcore.explore.kit.markup import html, message
from lmcore.explore.kit.palette import RED
from lmcore.table import Html

_LIBRARY_DIRECTORIES: list[str | Path] = [
    Path(__file__).parents[2],
    sysconfig.get_path("stdlib"),
    site.getusersitepackages(),
    *filter(lambda path: path.endswith("-packages"), site.getsitepackages()),
]


def _is_user_frame(frame: traceback.FrameSummary) -> bool:
    is_library = any(map(Path(frame.filename).is_relative_to, _LIBRARY_DIRECTORIES))
    return not is_library and not frame.filename.startswith("<frozen")


def describe_exception(error: BaseException) -> str:
    """Return the type and message of `error`, as on the last line of a traceback."""
    return f"{type(error).__name__}: {str(error)[:500]}".removesuffix(": ")


def render_exception(error: BaseException) -> Html:
    """Render `error` with the innermost line of the user's code, or else its innermost line."""
    frames = traceback.extract_tb(error.__traceback__)
    frame = next(filter(_is_user_frame, reversed(frames)), frames[-1])
    shell = get_ipython()
    cell_label = shell.compile.format_code_name(frame.filename) if shell else None
    location = " ".join(cell_label) if cell_label else Path(frame.filename).name
    advice = "Correct the code and run its cell, then run this cell again."
    content = html(
        "<b>{}</b>\n{}, line {}, in {}:\n<code>{}</code>\n{}",
        *(describe_exception(error), location, str(frame.lineno), frame.name, frame.line),
        advice if _is_user_frame(frame) else "Change a setting, or run this cell again.",
    )
    return message(content, RED)
