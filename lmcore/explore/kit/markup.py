"""Pictures made of HTML: notes, formulas, tokens, bars and heat maps.

Plain strings are escaped; `Html`, tables and charts pass through. Styles are inline because
JupyterLab strips style sheets from a notebook that it does not trust yet.
"""

from collections.abc import Callable, Container, Iterable, Sequence
from string import Formatter
from typing import Any

from lmcore.explore.kit.palette import BLUE, ORANGE, colour_of, tint
from lmcore.table import Cell, Html, Table, attach_figures, format_value, get_cell_value, to_html
from lmcore.text import BOS, EOS, UNK

MAX_CHIPS = 400
_VISIBLE = str.maketrans({" ": "␣", "\n": "↵", "\t": "⇥"})


class _Chip(Cell):
    below: Any


class _Escaper(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return to_html(format(value, format_spec) if format_spec else value)


def html(template: str, /, *values: Any, **named: Any) -> Html:
    """Fill an HTML template as ``str.format`` does, escaping the values.

    Parameters
    ----------
    template : str
        A format string, which must be a literal and never a user's text.
    *values, **named
        The values, which are escaped unless they are pictures.

    Returns
    -------
    Html
        The picture.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.html("<b>{}</b>", "<s>")
    '<b>&lt;s&gt;</b>'
    """
    return attach_figures(_Escaper().format(template, *values, **named), [*values, *named.values()])


def join(parts: Iterable[Any], separator: str = "") -> Html:
    """Concatenate pictures or text.

    Parameters
    ----------
    parts : iterable
        The parts. None is skipped.
    separator : str, default ""
        The text between them.

    Returns
    -------
    Html
        The picture.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.join(["a", None, "b"], ", ")
    'a, b'
    """
    rendered = [to_html(part) for part in parts if part is not None]
    return attach_figures(to_html(separator).join(rendered), rendered)


def with_numbers(picture: Any, *tables: Any) -> Html:
    """Set the data that **Numbers** and **Save** export for a picture.

    Parameters
    ----------
    picture : object
        The picture.
    *tables
        The tables or charts to export.

    Returns
    -------
    Html
        The picture.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> import lmcore as lm
    >>> kit.numbers(kit.with_numbers("one half", lm.Table(["p"], [[0.5]])))[0].rows
    [[0.5]]
    """
    return attach_figures(to_html(picture), tables)


def stack(*parts: Any) -> Html:
    """Arrange pictures vertically.

    Parameters
    ----------
    *parts
        The pictures. None is skipped.

    Returns
    -------
    Html
        The picture.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.stack("top", None, "bottom").count("<div")
    2
    """
    return join(html('<div style="margin:6px 0">{}</div>', p) for p in parts if p is not None)


def beside(*parts: Any) -> Html:
    """Arrange pictures horizontally. They wrap in a narrow window.

    Parameters
    ----------
    *parts
        The pictures. None is skipped.

    Returns
    -------
    Html
        The picture.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.beside("left", "right").count("<div")
    2
    """
    box = '<div style="display:inline-block;vertical-align:top;margin:0 16px 4px 0">{}</div>'
    return join(html(box, part) for part in parts if part is not None)


def note(template: str, /, *values: Any, **named: Any) -> Html:
    """Render a sentence that interprets the picture.

    Parameters
    ----------
    template : str
        A format string, which must be a literal and never a user's text.
    *values, **named
        The values, which are escaped unless they are pictures.

    Returns
    -------
    Html
        The picture.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> "1,000 types" in kit.note("{} types", 1000)
    True
    """
    text = html(template, *values, **named)
    return html('<div style="font-size:16px;line-height:1.5;max-width:800px">{}</div>', text)


def aside(text: Any) -> Html:
    """Render a line of secondary text.

    Parameters
    ----------
    text : object
        The text or picture.

    Returns
    -------
    Html
        The picture.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> "opacity" in kit.aside("More rows follow.")
    True
    """
    return html('<div style="opacity:0.8;max-width:800px">{}</div>', text)


def unknown_note(tokens: Iterable[str], vocabulary: Container[str]) -> Html | None:
    """Render a line that lists the tokens which a model scores as ``<unk>``.

    Parameters
    ----------
    tokens : iterable of str
        The typed tokens.
    vocabulary : container of str
        The model's vocabulary.

    Returns
    -------
    Html or None
        The picture, or None if every token is known.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> "“laptop”" in kit.unknown_note(["the", "laptop"], {"the"})
    True
    """
    unknown = [t for t in dict.fromkeys(tokens) if t not in vocabulary and t not in (BOS, EOS, UNK)]
    if not unknown:
        return None
    word_list = ", ".join(f"“{word[:30]}”" for word in unknown[:5])
    overflow = f" and {len(unknown) - 5} more" if len(unknown) > 5 else ""
    return note("Not in the vocabulary, and so scored as {}: {}{}.", UNK, word_list, overflow)


def _render_panel(content: Any, colour: str) -> Html:
    return html(
        '<div style="font-size:17px;line-height:1.6;max-width:780px;padding:8px 12px;'
        'white-space:pre-wrap;background:{};border-left:4px solid {}">{}</div>',
        tint(colour, 0.1),
        colour,
        content,
    )


def formula(template: str, /, *values: Any, **named: Any) -> Html:
    """Render a formula with its numbers filled in. Use ``<i>``, ``<sub>`` and ``<sup>``.

    Parameters
    ----------
    template : str
        A format string, which must be a literal and never a user's text.
    *values, **named
        The values, which are escaped unless they are pictures.

    Returns
    -------
    Html
        The picture.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> "= 0.38" in kit.formula("<i>P</i> = {:.2f}", 3 / 8)
    True
    """
    return _render_panel(html(template, *values, **named), BLUE)


def message(text: Any, colour: str = ORANGE) -> Html:
    """Render advice, in place of a picture or beside one."""
    return _render_panel(text, colour)


def fraction(top: Any, bottom: Any) -> Html:
    """Render a fraction, for use inside a formula.

    Parameters
    ----------
    top, bottom : object
        The numerator and the denominator.

    Returns
    -------
    Html
        The picture.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> ">8<" in kit.fraction(3, 8)
    True
    """
    return html(
        '<span style="display:inline-block;vertical-align:middle;text-align:center">'
        '<span style="display:block;padding:0 4px;border-bottom:1px solid #888">{}</span>'
        '<span style="display:block;padding:0 4px">{}</span></span>',
        top,
        bottom,
    )


def chip(token: str, colour: str = "", below: Any = None, strength: float = 0.3) -> Html:
    """Render a token in a coloured box, with its white space made visible.

    Parameters
    ----------
    token : str
        The token.
    colour : str, optional
        A hexadecimal colour. By default it is the token's own.
    below : object, optional
        A label under the token.
    strength : float, default 0.3
        The opacity of the colour.

    Returns
    -------
    Html
        The picture.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> "␣time" in kit.chip(" time", below="NOUN")
    True
    """
    label = None if below is None else html('<div style="font-size:13px">{}</div>', below)
    markup = html(
        '<div style="display:inline-block;vertical-align:top;text-align:center;font-size:16px;'
        'line-height:1.4;margin:2px;padding:1px 6px;border-radius:4px;background:{}">'
        "<bdi>{}</bdi>{}</div>",
        tint(colour or colour_of(token), strength),
        (token if len(token) <= 60 else token[:59] + "…").translate(_VISIBLE),
        label,
    )
    result = _Chip(markup, token)
    result.below = None if isinstance(below, str) and below.isspace() else below  # A spacer.
    return result


def chips(
    tokens: Iterable[str], columns: tuple[str, str] = ("token", "label"), caption: str = ""
) -> Html:
    """Render a sequence of tokens, each in its own colour.

    Parameters
    ----------
    tokens : iterable of str
        The tokens, or results of `chip`.
    columns : tuple of str, default ("token", "label")
        The headings of the exported table.
    caption : str, optional
        The caption of the exported table.

    Returns
    -------
    Html
        The picture.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.numbers(kit.chips(["the", "time"]))[0].rows
    [['the'], ['time']]
    """
    tokens = list(tokens)
    rendered = [t if isinstance(t, Html) else chip(t) for t in tokens[:MAX_CHIPS]]
    overflow = len(tokens) - len(rendered)
    run = join([*rendered, f" and {overflow:,} more" if overflow else None])
    rows = [[get_cell_value(token), getattr(token, "below", None)] for token in tokens]
    width = 2 if any(label is not None for _, label in rows) else 1
    table = Table(columns[:width], [row[:width] for row in rows], caption)
    return with_numbers(html('<div style="max-width:800px">{}</div>', run), table)


def bars(
    labels: Sequence[Any],
    values: Sequence[float],
    columns: tuple[str, str],
    caption: str = "",
    colours: Sequence[str] | None = None,
    top: float | None = None,
    width: int = 240,
    show: Callable[[Any], str] = format_value,
) -> Table:
    """Render a horizontal bar for each label.

    Parameters
    ----------
    labels, values : sequence
        The label and the value of each bar.
    columns : tuple of str
        The headings of the labels and the values.
    caption : str, optional
        The caption.
    colours : sequence of str, optional
        The colour of each bar.
    top : float, optional
        The value that fills `width`, which by default is the largest.
    width : int, default 240
        The maximum length of a bar, in pixels.
    show : callable, optional
        A function that formats a value.

    Returns
    -------
    Table
        The picture.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.bars(["the"], [60], ("word", "count")).rows[0][1].value
    60
    """
    top = top or max(map(abs, values), default=0) or 1
    bar = (
        '<div style="white-space:nowrap;min-width:{}px"><span style="display:inline-block;'
        'vertical-align:middle;height:14px;width:{:.0f}px;background:{}"></span> {}</div>'
    )
    cells = [
        Cell(html(bar, width + 60, width * min(abs(value) / top, 1), colour, show(value)), value)
        for value, colour in zip(values, colours or [BLUE] * len(values), strict=True)
    ]
    return Table(columns, zip(labels, cells, strict=True), caption)


def heatmap(
    rows: Sequence[Any],
    columns: Sequence[Any],
    values: Any,
    caption: str = "",
    corner: str = "",
    show: Callable[[Any], str] = format_value,
    marked: Iterable[tuple[int, int]] = (),
) -> Table:
    """Render a table shaded by value: blue above zero, and orange below.

    Parameters
    ----------
    rows, columns : sequence
        The headings.
    values : array_like
        A value for each row and column.
    caption, corner : str, optional
        The caption, and the text of the top left cell.
    show : callable, optional
        A function that formats a value.
    marked : iterable of (int, int), optional
        The row and column indices of the cells to frame.

    Returns
    -------
    Table
        The picture.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.heatmap(["hot"], ["cold"], [[0.4]]).rows[0][1].value
    0.4
    """
    top = max((abs(value) for row in values for value in row), default=0) or 1
    marked_cells = set(marked)

    def render_cell(i: int, j: int, value: float) -> Html:
        markup = html(
            '<div style="margin:-1px -9px;padding:1px 6px;text-align:right;white-space:nowrap;'
            'background:{};border:2px solid {}">{}</div>',
            tint(BLUE if value > 0 else ORANGE, 0.55 * (abs(value) / top) ** 0.5),
            ORANGE if (i, j) in marked_cells else "transparent",
            show(value),
        )
        return Cell(markup, value)

    body = [
        [html("<b>{}</b>", name), *(render_cell(i, j, value) for j, value in enumerate(row))]
        for i, (name, row) in enumerate(zip(rows, values, strict=True))
    ]
    return Table([corner, *columns], body, caption)
