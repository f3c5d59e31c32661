"""A drawing surface for charts, graphs and trellises.

The browser does the drawing, so a redraw costs the kernel a few milliseconds and labels work in
any script. The drawing goes into an image on white, which reads in every theme, shows in an
untrusted notebook, and can run no code.
"""

import math
import re
from html import escape
from urllib.parse import quote

from lmcore.explore.kit.palette import GREY, INK
from lmcore.table import Table

_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
Point = tuple[float, float]


def estimate_text_width(text: str, size: float = 15) -> float:
    """Estimate the width of `text`, in pixels."""
    return size * sum(1.0 if ord(c) > 0x2E80 else 0.74 if c.isupper() else 0.54 for c in text)


class Svg:
    """A drawing, with coordinates in pixels from the top left.

    Parameters
    ----------
    width, height : float
        The size, in pixels.
    alt : str
        A description for screen readers.
    numbers : Table, optional
        The data that **Numbers** and **Save** export.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> svg = kit.Svg(100, 50, "One state")
    >>> svg.circle(25, 25, 20, kit.BLUE)
    >>> "<circle" in svg.to_svg()
    True
    """

    def __init__(self, width: float, height: float, alt: str, numbers: Table | None = None) -> None:
        self.numbers = numbers
        self.width, self.height, self.alt = round(width), round(height), alt
        self.shapes: list[str] = []

    def add(self, tag: str, content: str = "", /, **attributes: object) -> None:
        """Any element. Underscores in the attributes' names become hyphens."""
        pairs = " ".join(
            f'{name.replace("_", "-")}="{value:.1f}"'
            if isinstance(value, float) and "opacity" not in name
            else f'{name.replace("_", "-")}="{escape(str(value))}"'
            for name, value in attributes.items()
        )
        self.shapes.append(f"<{tag} {pairs}>{escape(_NOT_XML.sub('�', content))}</{tag}>")

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = 15,
        anchor: str = "middle",
        colour: str = INK,
        **style: object,
    ) -> None:
        """Text centred on ``y``, whose "start", "middle" or "end" is at ``x``."""
        y += 0.35 * size
        self.add("text", text, x=x, y=y, font_size=size, text_anchor=anchor, fill=colour, **style)

    def line(
        self, a: Point, b: Point, colour: str = GREY, width: float = 1, **style: object
    ) -> None:
        self.add(
            "line", x1=a[0], y1=a[1], x2=b[0], y2=b[1], stroke=colour, stroke_width=width, **style
        )

    def box(
        self, x: float, y: float, width: float, height: float, fill: str, **style: object
    ) -> None:
        self.add("rect", x=x, y=y, width=width, height=height, fill=fill, **style)

    def circle(self, x: float, y: float, radius: float, fill: str, **style: object) -> None:
        self.add("circle", cx=x, cy=y, r=radius, fill=fill, **style)

    def arrow(
        self, a: Point, b: Point, colour: str = GREY, width: float = 2, bend: float = 0
    ) -> None:
        """An arrow from ``a`` to ``b``, whose middle bows ``bend`` pixels to its left."""
        start, tip = complex(*a), complex(*b)
        if abs(tip - start) < 1:
            return
        control_point = (start + tip) / 2 - 2j * bend * (tip - start) / abs(tip - start)
        head = (7 + 1.5 * width) * (tip - control_point) / abs(tip - control_point)

        def format_points(*points: complex) -> str:
            return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)

        curve = f"M{format_points(start)} Q{format_points(control_point, tip - head)}"
        self.add("path", d=curve, fill="none", stroke=colour, stroke_width=width)
        head_corners = (tip - head * complex(1, side * math.tan(0.4)) for side in (1, -1))
        self.add("polygon", points=format_points(tip, *head_corners), fill=colour)

    def table(self) -> Table | None:
        return self.numbers

    def to_svg(self) -> str:
        """The drawing as the text of an SVG file."""
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}" '
            f'width="{self.width}" height="{self.height}" font-family="Helvetica,Arial,sans-serif">'
            f'<rect width="100%" height="100%" rx="6" fill="white"/>{"".join(self.shapes)}</svg>'
        )

    def _repr_html_(self) -> str:
        encoded_svg = quote(self.to_svg().replace('"', "'"), safe=" '=/:,;()")
        return (
            f'<img alt="{escape(self.alt)}" width="{self.width}" height="{self.height}" '
            f'style="max-width:100%;height:auto;margin:0" src="data:image/svg+xml,{encoded_svg}">'
        )
