"""Give Matplotlib fonts for a user's text. Its default font has no Chinese, Hindi or Thai."""

import warnings
from collections import Counter
from contextlib import suppress

lazy import matplotlib
lazy from matplotlib import font_manager, ft2font

_SAMPLE_LENGTH = 100_000
_LETTER_COUNT = 300


def _find_missing_letters(letters: set[str], font_path: str) -> set[str]:
    with suppress(OSError, RuntimeError):  # FreeType cannot open every installed font.
        font = ft2font.FT2Font(font_path)
        return {letter for letter in letters if not font.get_char_index(ord(letter))}
    return letters


def add_fallback_fonts(text: str) -> str:
    """Append installed fonts to Matplotlib's `font.family` until they cover `text`.

    Matplotlib warns once for each missing glyph. Those warnings are disabled, and the caller
    reports the returned letters in one message.

    Parameters
    ----------
    text : str
        The text whose most frequent letters need glyphs.

    Returns
    -------
    str
        The letters that no installed font has.

    Examples
    --------
    >>> add_fallback_fonts("café")
    ''
    """
    if (sample := text[:_SAMPLE_LENGTH]).isascii():
        return ""
    warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from font", UserWarning)
    letter_counts = Counter(filter(str.isalpha, sample))
    missing = {letter for letter, _ in letter_counts.most_common(_LETTER_COUNT)}
    families = list(matplotlib.rcParams["font.family"])
    for family in families:
        font_path = font_manager.findfont(font_manager.FontProperties(family=[family]))
        missing = _find_missing_letters(missing, font_path)
    # The Last Resort font has a placeholder for every code point.
    fonts = [
        font
        for font in font_manager.fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400)
        and "lastresort" not in font.name.lower().replace(" ", "")
    ]
    while missing:
        remaining, family = min(
            ((_find_missing_letters(missing, font.fname), font.name) for font in fonts),
            key=lambda candidate: (len(candidate[0]), candidate[1]),
        )
        if remaining == missing:
            break
        missing = remaining
        families.append(family)
    matplotlib.rcParams["font.family"] = families
    return "".join(letter for letter in letter_counts if letter in missing)
