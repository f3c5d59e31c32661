"""A small table that shows as HTML in a notebook and as aligned text elsewhere."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from html import escape, unescape
from numbers import Integral, Real
from typing import Any, Self

lazy import pandas

from lmcore.errors import InputError


class Html(str):
    """Trusted markup. Any other string is escaped when it is inserted into a page."""

    figures: tuple[Any, ...] = ()  # the tables and drawings that went into it

    def _repr_html_(self) -> str:
        return str(self)


class Cell(Html):
    """Markup for one value, which is exported to a spreadsheet or pandas in its place."""

    value: Any

    def __new__(cls, markup: str, value: Any = None) -> Self:
        cell = super().__new__(cls, markup)
        cell.value = value
        return cell


def number(value: Any, spec: str) -> Cell:
    """Return a cell that displays `value` by a format spec like ".1%", and exports it exactly."""
    return Cell("" if value is None else escape(format(value, spec)), value)


def round_cell(value: float, digits: int) -> Cell:
    """Return a cell that displays `value` rounded to `digits` decimals, and exports it exactly."""
    return Cell(format_value(round(value, digits) + 0), value)


def truncate_cell(text: str, max_length: int) -> Cell:
    """Return a cell that displays at most `max_length` characters of `text`, and exports all."""
    return Cell(to_html(text if len(text) <= max_length else text[: max_length - 1] + "…"), text)


def format_value(value: Any) -> str:
    """Return counts with thousands separators, other numbers to four significant digits."""
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    if isinstance(value, Integral):
        return f"{value:,}"
    return f"{value:,.0f}" if 1000 <= abs(float(value)) < 1e12 else f"{value:.4g}"


def to_html(value: Any) -> Html:
    """Return the value's own HTML if it has some, or else its text, escaped."""
    if hasattr(value, "_repr_html_"):
        return attach_figures(value._repr_html_(), [value])
    # JupyterLab typesets whatever lies between two delimiters, unless a tag splits them.
    text = escape(format_value(value))
    return Html(text.replace("$", "<span>$</span>").replace("\\", "<span>\\</span>"))


def get_figures(picture: Any) -> tuple[Any, ...]:
    """Return the parts of a picture that have data: each is a `Table` or has a ``table()``."""
    if isinstance(picture, Table) or hasattr(picture, "table"):
        return (picture,)
    return getattr(picture, "figures", ())


def attach_figures(markup: str, parts: Iterable[Any]) -> Html:
    """Return markup that references the figures of its `parts`."""
    result = Html(markup)
    result.figures = tuple(figure for part in parts for figure in get_figures(part))
    return result


def _extract_text(cell: Any) -> str:
    if not isinstance(cell, Html):
        return format_value(cell)
    return unescape(re.sub("<[^>]*>", "", re.sub("<br>|</div>", " ", cell))).strip()


def get_cell_value(cell: Any) -> Any:
    """Return a cell's value, without its markup."""
    if isinstance(cell, Cell):
        return cell.value
    return _extract_text(cell) if isinstance(cell, Html) else cell


class Table:
    """A table that displays as HTML in a notebook, and as aligned text elsewhere.

    Parameters
    ----------
    columns : sequence
        The column headings.
    rows : iterable of sequence
        The cells of each row. Text is escaped.
    caption : str, optional
        The text above the table.
    highlight : iterable of int, optional
        The indices of the rows to emphasize.

    Examples
    --------
    >>> import lmcore as lm
    >>> table = lm.Table(["word", "count"], [["the", 2261]])
    >>> table
    word  count
    the   2,261
    """

    def __init__(
        self,
        columns: Sequence[Any],
        rows: Iterable[Sequence[Any]],
        caption: str = "",
        highlight: Iterable[int] = (),
    ) -> None:
        self.columns = list(columns)
        self.rows = [list(row) for row in rows]
        self.caption = caption
        self.highlight = set(highlight)

    def to_pandas(self) -> Any:
        """Convert the table to a DataFrame.

        Returns
        -------
        pandas.DataFrame
            The cells, with numbers unrounded.

        Raises
        ------
        InputError
            If pandas is not installed.

        Examples
        --------
        >>> import lmcore as lm
        >>> table = lm.Table(["word", "count"], [["the", 2261]])
        >>> table.to_pandas().shape
        (1, 2)
        """
        try:
            DataFrame = pandas.DataFrame
        except ModuleNotFoundError:
            raise InputError("This needs pandas. Run `%pip install pandas` in a cell.") from None
        rows = [map(get_cell_value, row) for row in self.rows]
        return DataFrame(map(list, rows), columns=list(map(get_cell_value, self.columns)))

    def to_csv(self) -> bytes:
        """Convert the table to the contents of a CSV file.

        Returns
        -------
        bytes
            UTF-8 with a byte-order mark. Text that resembles a formula gets a leading apostrophe.

        Examples
        --------
        >>> import lmcore as lm
        >>> table = lm.Table(["word", "count"], [["the", 2261]])
        >>> table.to_csv().decode("utf-8-sig").split()
        ['word,count', 'the,2261']
        """

        def escape_formula(value: Any) -> Any:
            is_formula = isinstance(value, str) and re.match(r"\s*[-=+@](?![\d.,e%-]*$)", value)
            return f"'{value}" if is_formula else value

        text = io.StringIO()
        csv.writer(text).writerows(
            [escape_formula(get_cell_value(c)) for c in r] for r in [self.columns, *self.rows]
        )
        return text.getvalue().encode("utf-8-sig", "replace")  # Excel needs the byte-order mark.

    def _get_alignments(self) -> list[str]:
        def is_number(cell: Any) -> bool:
            if isinstance(cell, Cell):  # a bar has a value too, but grows from the left
                return isinstance(cell.value, Real) and "<" not in cell
            return isinstance(cell, Real)

        return [
            "right" if any(is_number(row[i]) for row in self.rows) else "left"
            for i in range(len(self.columns))
        ]

    def _repr_html_(self) -> str:
        alignments = self._get_alignments()

        def render_cell(tag: str, cell: Any, alignment: str) -> str:
            text = to_html(cell)
            is_unbreakable = tag == "td" and (
                alignment == "right" or re.fullmatch(r"[^a-zA-Z<]{1,16}", text)
            )
            wrapping = ";white-space:nowrap" if is_unbreakable else ""
            style = f"text-align:{alignment};padding:2px 10px{wrapping}"
            tag = tag if text else "td"  # a screen reader would announce an empty heading
            return f'<{tag} style="{style}">{text}</{tag}>'

        def render_row(tag: str, cells: Sequence[Any], style: str) -> str:
            inner = "".join(render_cell(tag, *pair) for pair in zip(cells, alignments, strict=True))
            return f'<tr style="{style}">{inner}</tr>'

        highlight_style = "font-weight:bold;background:rgba(230,159,0,0.25)"
        head = render_row("th", self.columns, "border-bottom:1px solid #888")
        body = "".join(
            render_row("td", row, highlight_style if i in self.highlight else "")
            for i, row in enumerate(self.rows)
        )
        caption = f'<div style="font-size:15px;margin:4px 0">{to_html(self.caption)}</div>'
        return (
            f"<div>{caption if self.caption else ''}"
            '<table style="border-collapse:collapse;font-size:15px;line-height:1.4;margin:0">'
            f"<thead>{head}</thead><tbody>{body}</tbody></table></div>"
        )

    def __repr__(self) -> str:
        grid = [[_extract_text(cell) for cell in row] for row in [self.columns, *self.rows]]
        widths = [max(map(len, column)) for column in zip(*grid)]
        pads = [
            str.rjust if alignment == "right" else str.ljust for alignment in self._get_alignments()
        ]
        lines = ["  ".join(pad(c, w) for c, w, pad in zip(row, widths, pads)) for row in grid]
        return "\n".join(line.rstrip() for line in [self.caption, *lines] if line)


class Tabular:
    """A result that shows as the table that its ``table()`` makes."""

    def table(self) -> Table:
        raise NotImplementedError

    def to_pandas(self) -> Any:
        """Return the table as a DataFrame, with its numbers unrounded."""
        return self.table().to_pandas()

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()

    def __repr__(self) -> str:
        return repr(self.table())
