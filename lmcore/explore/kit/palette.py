"""The course's colours: Okabe and Ito's palette, which colour-blind readers can tell apart."""

from zlib import crc32

BLUE, ORANGE, GREEN, PINK = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
SKY, RED, YELLOW = "#56B4E9", "#D55E00", "#F0E442"
GREY, INK = "#888888", "#222222"
PALETTE = [BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW]

# Names that share a picture, and so must not share a colour by chance.
_FIXED = {
    BLUE: "cold PER NOUN NN NNS",
    ORANGE: "hot ORG VERB VB VBD VBZ VBN VBG",
    GREEN: "LOC ADJ JJ ADV",
    PINK: "GPE ADP IN RB",
    SKY: "PROPN NNP PRON",
    RED: "<unk> AUX MD",
    YELLOW: "MISC DET DT",
    GREY: "<s> </s> O PUNCT . X",
}
_COLOURS = {name: colour for colour, names in _FIXED.items() for name in names.split()}


def colour_of(name: str) -> str:
    """Return the colour that a token or tag has everywhere in the course.

    Parameters
    ----------
    name : str
        The token or tag.

    Returns
    -------
    str
        A hexadecimal colour.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.colour_of("NOUN") == kit.BLUE
    True
    """
    unreserved = [colour for colour in PALETTE if colour != RED]
    return _COLOURS.get(name) or unreserved[crc32(ascii(name).encode()) % len(unreserved)]


def tint(colour: str, strength: float = 0.3) -> str:
    """Make a colour translucent, so that text on it is legible in light and dark themes.

    Parameters
    ----------
    colour : str
        A hexadecimal colour.
    strength : float, default 0.3
        The opacity, from 0 to 1.

    Returns
    -------
    str
        A CSS colour.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.tint("#0072B2")
    'rgba(0,114,178,0.30)'
    """
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{strength:.2f})"
