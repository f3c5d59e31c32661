"""Render problems as HTML, through the Jinja templates in the templates directory."""

import html
import re
from collections.abc import Sequence
from functools import cache
from string import ascii_uppercase
from typing import Any, NamedTuple
from zlib import crc32

lazy from jinja2 import Environment, PackageLoader, StrictUndefined
lazy from markupsafe import Markup

from lmcore.problems.problem import Problem

_TAG_BY_PATTERN = {
    r"`(.+?)`": "code",
    r"\*\*(.+?)\*\*": "strong",
    r"_\{(.+?)\}": "sub",
    r"\^\{(.+?)\}": "sup",
}


class Paper(NamedTuple):
    """The problems of one variant, with its number from 1 and its student's name."""

    variant: int
    student_name: str
    problems: Sequence[Problem]

    def label_problems(self) -> dict[str, Problem]:
        """Map the letters A, B, ... to the problems. A single problem has the label ""."""
        return dict(zip(ascii_uppercase if len(self.problems) > 1 else [""], self.problems))


def render_markup(value: Any) -> Markup:
    """Escape ``value``, and convert its markup to HTML."""
    text = re.sub(r"-(?=\d)", "−", html.escape(str(value), quote=False))
    for pattern, tag in _TAG_BY_PATTERN.items():
        text = re.sub(pattern, rf"<{tag}>\1</{tag}>", text)
    return Markup(text)


def _compute_sheet_code(statement_html: str) -> str:
    """Return four digits that match a sheet to its key, without disclosing the seed."""
    return f"{crc32(statement_html.strip().encode()) % 10_000:04}"


@cache
def _get_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("lmcore.problems"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"markup": render_markup, "sheet_code": _compute_sheet_code}
    return environment


def render_template(template_name: str, **context: Any) -> str:
    """Render the template ``template_name`` with the variables in ``context``."""
    return _get_environment().get_template(template_name).render(context)
