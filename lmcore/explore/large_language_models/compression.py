"""Arithmetic coding of a typed sentence under each model, one token at a time."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

from lmcore.explore import kit
from lmcore.explore.kit import explorer
from lmcore.explore.large_language_models.rendering import (
    Model,
    encode_typed_text,
    get_model_colour,
    list_models,
    render_missing_model,
)
from lmcore.table import Table
from lmcore.transformer import GPT2, SubwordNgramModel, decompress_text, narrow_intervals
from lmcore.transformer.arithmetic_coding import choose_bits

MAX_TOKEN_COUNT = 24


class _Encoding(NamedTuple):
    model: Model
    intervals: list[tuple[Fraction, Fraction]]  # starting with the whole of [0, 1)
    bits: str
    decoded_text: str


class _Step(NamedTuple):
    token: str
    byte_count: int
    encodings: list[_Encoding]


def _encode_ids(model: Model, ids: list[int]) -> _Encoding:
    intervals = [(Fraction(0), Fraction(1)), *narrow_intervals(ids, model.create_predictor())]
    bits = choose_bits(*intervals[-1])
    return _Encoding(model, intervals, bits, decompress_text(model, bits, len(ids)))


def _render_interval(encoding: _Encoding, index: int, token: str) -> kit.Svg:
    """Draw the previous interval at full width, and the part of it that `token` keeps."""
    (outer_low, outer_width), (low, width) = encoding.intervals[index : index + 2]
    start, p = float((low - outer_low) / outer_width), float(width / outer_width)
    total_bits = math.log2(width.denominator) - math.log2(width.numerator)
    name = encoding.model.name
    columns = ["model", "token", "start", "probability", "bits so far"]
    table = Table(columns, [[name, token, start, p, total_bits]])
    caption = (
        f"{name}: the token keeps {p:.2g} of the interval, "
        f"which is {-math.log2(p):.1f} bits. Total: {total_bits:.1f} bits."
    )
    svg = kit.Svg(780, 62, caption, table)
    svg.text(10, 14, caption, 15, "start")
    svg.box(10, 30, 760, 24, "#eeeeee", stroke=kit.GREY)
    svg.box(10 + 758 * start, 30, max(760 * p, 2), 24, get_model_colour(encoding.model))
    return svg


def _render_code(encoding: _Encoding, byte_count: int) -> Any:
    groups = " ".join(encoding.bits[i : i + 8] for i in range(0, len(encoding.bits), 8))
    content = kit.html(
        '<b>{} bits</b> in place of {}: <span style="font:14px monospace">{}</span><br>'
        "Decoded: <i>{}</i>",
        *(len(encoding.bits), 8 * byte_count, groups, encoding.decoded_text),
    )
    row = [encoding.model.name, len(encoding.bits), groups, encoding.decoded_text]
    table = Table(["model", "bits", "code", "decoded text"], [row])
    return kit.with_numbers(kit.message(content, get_model_colour(encoding.model)), table)


@explorer
def explore_compression(
    ngram: SubwordNgramModel, gpt: GPT2 | None, example: str | None = None
) -> kit.Explorer:
    """Step through the arithmetic coding of a typed sentence, and decode the result."""

    def record_steps(text: str) -> list[_Step]:
        ids = encode_typed_text(ngram, text, MAX_TOKEN_COUNT)
        encodings = [_encode_ids(model, ids) for model in list_models(ngram, gpt)]
        byte_count = len(text.encode("utf-8", "surrogatepass"))
        return [_Step(ngram.vocabulary[i], byte_count, encodings) for i in ids]

    def render_step(steps: list[_Step], index: int) -> Any:
        step = steps[index]
        chips = [
            kit.chip(
                other.token, kit.GREEN if i == index else kit.GREY, strength=0.45 * (i <= index)
            )
            for i, other in enumerate(steps)
        ]
        parts: list[Any] = [kit.chips(chips)]
        for encoding in step.encodings:
            parts.append(_render_interval(encoding, index, step.token))
            if index == len(steps) - 1:
                parts.append(_render_code(encoding, step.byte_count))
        return kit.stack(*parts, render_missing_model(gpt))

    presets = {
        "Predictable": "We must work together to protect the future.",
        "Shuffled": "Future the protect to together work must we.",
    }
    return kit.Stepper(
        "A sentence as one number",
        record_steps,
        render_step,
        start=-1,
        text=kit.textbox("Sentence", presets["Predictable"] if example is None else example),
        slow=["text"],
        run="Encode",
        presets={name: {"text": text} for name, text in presets.items()},
    )
