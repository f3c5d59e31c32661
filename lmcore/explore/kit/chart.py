"""Lines, points and columns on a pair of labelled axes."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, cycle, repeat
from typing import Any

import numpy as np

from lmcore.explore.kit.palette import GREY, INK, PALETTE
from lmcore.explore.kit.svg import Svg, estimate_text_width
from lmcore.table import Table


@dataclass
class Axis:
    """The label and scale of one axis of a `Chart`.

    Parameters
    ----------
    label : str
        The axis label.
    log : bool, default False
        Whether the scale is logarithmic.
    limits : tuple of float, optional
        The range, which by default fits the data.
    ticks : mapping, optional
        The label of each tick position.
    format : str, default ",.10g"
        The format spec of automatic tick labels, such as ".0%".

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.Axis("rank", log=True).log
    True
    """

    label: str
    log: bool = False
    limits: tuple[float, float] | None = None
    ticks: Mapping[Any, str] | None = None
    format: str = ",.10g"

    def transform(self, values: Any) -> np.ndarray:
        """Values on the scale that the axis spaces evenly."""
        values = np.atleast_1d(np.asarray(values, float))
        return np.log10(np.where(values > 0, values, np.nan)) if self.log else values


class _Scale:
    """An axis fitted to its data: its tick positions, and the relative position of a value."""

    def __init__(self, axis: Axis, data: list[Any], max_tick_count: int) -> None:
        self.axis = axis
        values = np.concatenate(
            [axis.transform(v) for v in ([axis.limits] if axis.limits else data)]
        )
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if values.size else (0.0, 1.0)
        margin = (high - low) * (0 if axis.limits else 0.04) if high > low else 0.5
        self.low, self.high = low - margin, high + margin
        self.extent = [10**end if axis.log else end for end in (self.low, self.high)]
        ticks = axis.ticks or {t: self._format_tick(t) for t in self._locate_ticks(max_tick_count)}
        self.ticks = {t: label for t, label in ticks.items() if -1e-9 <= self(t)[0] <= 1 + 1e-9}

    def _locate_ticks(self, max_tick_count: int) -> list[float]:
        """Round values. Matplotlib's choice of them varies by version, as would stored pictures."""
        if self.axis.log and self.high - self.low > 0.7:
            stride = math.ceil((self.high - self.low) / (max_tick_count + 1))
            powers = range(math.floor(self.low / stride) * stride, math.ceil(self.high) + 1, stride)
            multiples = [1] if self.high - self.low > 2 else [1, 2, 5]
            return [m * 10.0**power for power in powers if power < 308 for m in multiples]
        low, high = self.extent
        min_step = (high - low) / max_tick_count
        step = next(
            s for m in (1, 2, 5, 10) if (s := m * 10 ** (math.log10(min_step) // 1)) >= min_step
        )
        ticks = range(math.floor(low / step), math.ceil(high / step) + 1)
        return [float(f"{i * step:.12g}") for i in ticks]

    def _format_tick(self, tick: float) -> str:
        if not self.axis.log or (self.low > -5 and self.high < 6):
            return format(tick, self.axis.format)
        power = math.floor(math.log10(tick) + 1e-9)
        superscript = str(power).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
        return f"{tick / 10.0**power:.3g}×10{superscript}".removeprefix("1×")

    def __call__(self, values: Any) -> np.ndarray:
        return (self.axis.transform(values) - self.low) / (self.high - self.low)


class Chart:
    """A plot of lines, points and columns, rendered as SVG. Non-finite values are skipped.

    Marks take the palette's colours in turn, and those with a ``label`` go in the legend.
    **Numbers** and **Save** export each mark's values, under its ``label`` or ``series``. Pass
    ``series=None`` for a mark that repeats or decorates the data, and set ``numbers`` to export
    another table if the coordinates are not the data.

    Parameters
    ----------
    title : str
        The title, which names the corpus.
    x, y : Axis
        The axes.
    width, height : int, default 780 and 340
        The size, in pixels.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> chart = kit.Chart("A novel", kit.Axis("rank"), kit.Axis("count"))
    >>> chart.line([1, 2], [60, 30], "words")
    >>> chart.table().rows
    [['words', 1, 60], ['words', 2, 30]]
    """

    def __init__(self, title: str, x: Axis, y: Axis, width: int = 780, height: int = 340) -> None:
        self.title, self.x, self.y, self.width, self.height = title, x, y, width, height
        self.numbers: Table | None = None
        self._xs: list[Any] = [[]]
        self._ys: list[Any] = [[]]
        self._marks: list[Callable[[Svg], None]] = []
        self._names: list[tuple[float, float, str]] = []
        self._legend: list[tuple[str, str, bool]] = []
        self._series: list[tuple[str, Any, Any, Sequence[str]]] = []
        self._colours = cycle(PALETTE)

    def _register_mark(
        self, xs: Any, ys: Any, label: str, colour: str, dashed: bool = False
    ) -> str:
        self._xs.append(xs)
        self._ys.append(ys)
        colour = colour or next(self._colours)
        if label:
            self._legend.append((label, colour, dashed))
        return colour

    def _add_series(self, name: str | None, xs: Any, ys: Any, names: Sequence[str] = ()) -> None:
        if name is not None:
            self._series.append((name or self.y.label, xs, ys, names))

    def _convert_to_pixels(self, xs: Any, ys: Any) -> np.ndarray:
        """Pixel positions, leaving out each that would cover the one before it."""
        left, top, right, bottom = self._frame
        x, y = left + self._x(xs) * (right - left), bottom - self._y(ys) * (bottom - top)
        at = np.column_stack([x, y])[np.isfinite(x + y)]
        return at[np.diff(at.round(), axis=0, prepend=np.inf).any(axis=1)]

    def line(
        self,
        xs: Any,
        ys: Any,
        label: str = "",
        colour: str = "",
        dashed: bool = False,
        series: str | None = "",
    ) -> None:
        colour = self._register_mark(xs, ys, label, colour, dashed)
        self._add_series(label or series, xs, ys)

        def render_mark(svg: Svg) -> None:
            points = " ".join(
                f"{x:.1f},{y:.1f}" for x, y in self._convert_to_pixels(xs, ys).tolist()
            )
            svg.add(
                "polyline", points=points, fill="none", stroke=colour, **_build_stroke_style(dashed)
            )

        self._marks.append(render_mark)

    def points(
        self,
        xs: Any,
        ys: Any,
        label: str = "",
        colour: str = "",
        radius: float = 4,
        names: Sequence[str] = (),
        series: str | None = "",
    ) -> None:
        """Dots. Each name goes beside its dot, unless earlier names have left no room."""
        colour = self._register_mark(xs, ys, label, colour)
        self._names += zip(xs, ys, names)
        self._add_series(label or series, xs, ys, names)

        def render_mark(svg: Svg) -> None:
            dots = "".join(
                f"M{x:.1f} {y:.1f}h0" for x, y in self._convert_to_pixels(xs, ys).tolist()
            )
            svg.add("path", d=dots, stroke=colour, stroke_width=2 * radius, stroke_linecap="round")

        self._marks.append(render_mark)

    def mark_point(self, x: float, y: float, colour: str, radius: float = 7) -> None:
        """Highlight the point of the current settings, which is not exported again."""
        self.points([x], [y], colour=colour, radius=radius, series=None)

    def columns(
        self,
        xs: Any,
        ys: Any,
        label: str = "",
        colour: str = "",
        width: float = 0.8,
        series: str | None = "",
    ) -> None:
        """Upright bars from zero, ``width`` wide in the units of a linear x axis."""
        edges = np.add.outer(xs, [-width / 2, width / 2])
        colour = self._register_mark(edges.ravel(), [*ys, 0], label, colour)
        self._add_series(label or series, xs, ys)

        def render_mark(svg: Svg) -> None:
            base = 10**self._y.low if self.y.log else 0
            for edge, y in zip(edges, ys):
                self._fill_rectangle(svg, edge, [base, y], colour)

        self._marks.append(render_mark)

    def band(self, start: float, end: float, colour: str = GREY) -> None:
        """Shade the stretch between two values of x."""

        def render_mark(svg: Svg) -> None:
            self._fill_rectangle(svg, [start, end], self._y.extent, colour, opacity=0.15)

        self._marks.insert(0, render_mark)

    def rule(
        self, x: float | None = None, y: float | None = None, label: str = "", colour: str = GREY
    ) -> None:
        """A dashed line right across the chart, at one value of x or of y."""
        self._register_mark(
            [] if x is None else x, [] if y is None else y, label, colour, dashed=True
        )
        self._add_series(label or None, [x], [y])

        def render_mark(svg: Svg) -> None:
            xs = self._x.extent if x is None else [x, x]
            ends = self._convert_to_pixels(xs, self._y.extent if y is None else [y, y])
            if len(ends) == 2:
                svg.line(ends[0], ends[1], colour, 2, stroke_dasharray="7 5")

        self._marks.append(render_mark)

    def arrow(self, start: Any, end: Any, name: str = "", colour: str = "") -> None:
        """An arrow between two (x, y) points, with its name at the tip. Exported as a vector."""
        xs, ys = zip(start, end)
        colour = self._register_mark(xs, ys, "", colour)
        self._names.append((end[0], end[1], name))
        self._add_series(name or None, [end[0] - start[0]], [end[1] - start[1]])

        def render_mark(svg: Svg) -> None:
            if len(ends := self._convert_to_pixels(xs, ys)) == 2:
                svg.arrow(ends[0], ends[1], colour, 3)

        self._marks.append(render_mark)

    def _fill_rectangle(self, svg: Svg, xs: Any, ys: Any, colour: str, **style: object) -> None:
        if len(corners := self._convert_to_pixels(xs, ys)) == 2:
            (x, y), (width, height) = corners.min(axis=0), np.ptp(corners, axis=0)
            svg.box(x, y, width, height, colour, **style)

    def _render_heading(self, svg: Svg) -> float:
        """Draw the title and the legend, and return the height that they take."""
        size = max(12, min(16, (self.width - 20) / (estimate_text_width(self.title, 1) or 1)))
        svg.text(10, 16, self.title, size, "start", font_weight="bold")
        x, y = 10.0, 40 if self._legend else 20
        for label, colour, dashed in self._legend:
            if x > 10 and x + 28 + estimate_text_width(label) > self.width:
                x, y = 10, y + 20
            svg.line((x, y), (x + 22, y), colour, 3 if dashed else 6, stroke_dasharray=5 * dashed)
            svg.text(x + 28, y, label, anchor="start")
            x += 40 + estimate_text_width(label)
        return y + 20

    def _render_axes(self, svg: Svg) -> None:
        left, top, right, bottom = self._frame
        for tick, label in self._x.ticks.items():
            x = left + self._x(tick)[0] * (right - left)
            svg.line((x, top), (x, bottom), "#e6e6e6")
            svg.text(x, bottom + 14, label, 14)
        for tick, label in self._y.ticks.items():
            y = bottom - self._y(tick)[0] * (bottom - top)
            svg.line((left, y), (right, y), "#e6e6e6")
            svg.text(left - 7, y, label, 14, "end")
        svg.box(left, top, right - left, bottom - top, "none", stroke=GREY)
        svg.text((left + right) / 2, bottom + 36, self.x.label, 16)
        svg.text(-(top + bottom) / 2, 15, self.y.label, 16, transform="rotate(-90)")

    def _render_names(self, svg: Svg) -> None:
        left, top, right, bottom = self._frame
        occupied_spans: list[tuple[float, float, float]] = []
        for data_x, data_y, name in self._names:
            width = estimate_text_width(name)
            for x, y in self._convert_to_pixels(data_x, data_y).tolist() if name else []:
                candidate_positions = [
                    (x + dx, y + dy) for dy in (-9, 11) for dx in (7, -7 - width)
                ]
                for at, label_y in candidate_positions:
                    inside = left <= at <= self.width - width and top <= label_y <= bottom - 6
                    if inside and not any(
                        at < end and start < at + width and abs(label_y - other) < 15
                        for start, end, other in occupied_spans
                    ):
                        occupied_spans.append((at, at + width, label_y))
                        halo = {"stroke": "white", "stroke_width": 3, "paint_order": "stroke"}
                        svg.text(at, label_y, name, 15, "start", INK, **halo)
                        break

    def table(self) -> Table:
        """Every point of every mark, with the mark's label or the point's own name."""
        if self.numbers is not None:
            return self.numbers
        rows = [
            [name or label, x, y]
            for label, xs, ys, names in self._series
            for x, y, name in zip(
                _convert_to_list(xs), _convert_to_list(ys), chain(names, repeat(""))
            )
        ]
        return Table(["series", self.x.label, self.y.label], rows, self.title)

    def to_svg(self) -> str:
        """The chart as the text of an SVG file."""
        return self._render_svg().to_svg()

    def _repr_html_(self) -> str:
        return self._render_svg()._repr_html_()

    def _render_svg(self) -> Svg:
        series = ", ".join(label for label, _, _ in self._legend)
        alt = f"{self.title}. {self.y.label} against {self.x.label}. {series}".strip()
        svg = Svg(self.width, self.height, alt)
        top = self._render_heading(svg)
        self._x = _Scale(self.x, self._xs, self.width // 85)
        self._y = _Scale(self.y, self._ys, self.height // 55)
        left = 38 + max(
            (estimate_text_width(label, 14) for label in self._y.ticks.values()), default=0
        )
        self._frame = left, top, right, bottom = left, top, self.width - 26, self.height - 50
        self._render_axes(svg)
        # An inner drawing clips the marks to the frame, with a little room for dots on its edge.
        x, y, width, height = map(round, (left - 5, top - 5, right - left + 10, bottom - top + 10))
        box = f'x="{x}" y="{y}" width="{width}" height="{height}"'
        svg.shapes.append(f'<svg {box} viewBox="{x} {y} {width} {height}">')
        for render_mark in self._marks:
            render_mark(svg)
        svg.shapes.append("</svg>")
        self._render_names(svg)
        return svg


def _convert_to_list(values: Any) -> list[Any]:
    return [None if value != value else value for value in np.atleast_1d(values).tolist()]


def _build_stroke_style(dashed: bool) -> dict[str, Any]:
    dashes = "7 5" if dashed else "none"
    return {"stroke_width": 2.5, "stroke_linejoin": "round", "stroke_dasharray": dashes}
