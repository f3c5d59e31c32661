"""The result of a check, as text, as HTML and as output metadata."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from lmcore.table import to_html

_COLORS = {"untouched": "#888888", "failed": "#D55E00", "passed": "#009E73"}


@dataclass(repr=False)
class Feedback:
    """The result of a check. ``lines[0]`` is the heading, and ``call`` is the failing case."""

    status: Literal["untouched", "failed", "passed"]
    lines: list[str]
    diagnosis: str = ""
    call: str = ""
    retry: Callable[[], bool] | None = None  # reruns the failing case, and returns if it passes
    name: str = ""
    source_hash: str = ""  # identifies the checked code in a saved notebook
    points: int | None = None
    hints: dict[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        heading, *details = self.lines
        if self.points is not None:
            earned = self.points if self.status == "passed" else 0
            heading += f" ({earned} of {self.points} point{'s' * (self.points != 1)})"
        diagnosis = [f"Likely mistake: {self.diagnosis}"] if self.diagnosis else []
        return "\n".join([heading, *details, *diagnosis])

    def _repr_html_(self) -> str:
        heading, _, details = map(str, map(to_html, repr(self).partition("\n")))
        if call := to_html(self.call):
            details = details.replace(call, f'<code style="user-select:all">{call}</code>', 1)
        if self.status != "passed":
            for summary, hint in self.hints.items():
                details += f"<details><summary>{summary}</summary>{to_html(hint)}</details>"
        color = _COLORS[self.status]
        background = "rgba({},{},{},0.10)".format(*bytes.fromhex(color[1:]))
        return (
            '<div style="font-size:17px;line-height:1.6;max-width:780px;padding:8px 12px;'
            f'white-space:pre-wrap;background:{background};border-left:4px solid {color}">'
            f'<b>{heading}</b><div style="font-size:15px">{details}</div></div>'
        )

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        metadata = {"check": self.name, "status": self.status}
        if self.source_hash and self.status != "untouched":
            metadata["source_hash"] = self.source_hash
        return {}, {"lmcore": metadata}
