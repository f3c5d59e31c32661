"""What every explorer is built from: controls, pictures, and the frame that joins them."""

from lmcore.explore.kit.chart import Axis, Chart
from lmcore.explore.kit.controls import choice, entered, scale, slider, span, textbox, toggle
from lmcore.explore.kit.examples import content_words, example, short_sentences
from lmcore.explore.kit.explorer import Explorer, Stepper, explorer
from lmcore.explore.kit.listing import source
from lmcore.explore.kit.markup import (
    aside,
    bars,
    beside,
    chip,
    chips,
    formula,
    fraction,
    heatmap,
    html,
    join,
    message,
    note,
    stack,
    unknown_note,
    with_numbers,
)
from lmcore.explore.kit.palette import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALETTE,
    PINK,
    RED,
    SKY,
    YELLOW,
    colour_of,
    tint,
)
from lmcore.explore.kit.picker import Picker, own_text
from lmcore.explore.kit.saving import numbers, save
from lmcore.explore.kit.svg import Svg
from lmcore.explore.kit.texts import lesson_corpus
