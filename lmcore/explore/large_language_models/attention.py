"""Inside the transformer: embeddings, attention on three tokens, and a real head's weights."""

from functools import lru_cache
from typing import Any

import numpy as np

from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import explorer
from lmcore.explore.large_language_models.rendering import encode_typed_text
from lmcore.explore.large_language_models.setup import require_model
from lmcore.table import Table, number
from lmcore.text.frequencies import find_top_indices
from lmcore.transformer import GPT2, compute_attention

TOKENS = ["the", "dog", "barked"]
KEYS = np.array([[0.0, 1.0], [2.0, 0.0], [1.0, 1.0]])
VALUES = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]])
MAX_TOKEN_COUNT = 24
# These roles were identified by inspecting the weights, and hold for distilgpt2 only.
_HEADS = {
    "Previous token": (3, 12),
    "Same token": (1, 2),
    "What came next": (4, 11),
    "Nothing to add": (5, 2),
}


@explorer
def explore_embeddings(gpt: GPT2 | None, example: str = "Paris") -> kit.Explorer:
    """List the tokens whose embeddings have the highest cosine with a typed word's."""
    model = require_model(gpt)
    embeddings = model.network.token_embeddings
    norms = np.sqrt(np.vecdot(embeddings, embeddings))

    def render_picture(word: str) -> Any:
        ids = encode_typed_text(model, f" {kit.entered(word, 40).strip()}", 120)
        cosines = embeddings @ embeddings[ids[0]] / (norms * norms[ids[0]])
        cosines[ids[0]] = -np.inf
        nearest = find_top_indices(cosines, 8)
        bars = kit.bars(
            [model.vocabulary[i] for i in nearest],
            cosines[nearest].tolist(),
            ("token", "cosine"),
            f"Nearest to {model.vocabulary[ids[0]]} in {model.name}",
            top=1,
            show="{:.2f}".format,
        )
        split_note = kit.note("That is {} tokens. These are the first one's neighbours.", len(ids))
        return kit.stack(bars, split_note if len(ids) > 1 else None)

    return kit.Explorer(
        "Neighbours of an embedding",
        render_picture,
        word=kit.textbox("Word", example, wide=False),
        presets={word: {"word": word} for word in ("Tuesday", "seven", "good")},
    )


def _format_vector(vector: np.ndarray, spec: str = "g") -> str:
    return f"({', '.join(format(x + 0, spec) for x in vector)})"


@explorer
def explore_tiny_attention() -> kit.Explorer:
    """Move one query, and see its scores, weights and output over three tokens."""

    def render_picture(index: int, x: float, y: float) -> Any:
        query, count = np.array([x, y]), index + 1
        outputs, all_weights = compute_attention(query[None], KEYS[:count], VALUES[:count])
        weights = np.pad(all_weights[0], (0, len(TOKENS) - count))
        rows = [
            [
                token,
                _format_vector(KEYS[i]),
                number(KEYS[i] @ query / 2**0.5 + 0, ".2f") if i < count else "masked",
                number(weights[i], ".2f"),
                _format_vector(VALUES[i]),
            ]
            for i, token in enumerate(TOKENS)
        ]
        table = Table(["token", "key", "score", "weight", "value"], rows, highlight=[index])
        x_axis, y_axis = (kit.Axis(f"dimension {i}", limits=(-0.2, 1.25)) for i in (1, 2))
        chart = kit.Chart("The output averages the values", x_axis, y_axis, 350, 280)
        for value, weight in zip(VALUES[:count], weights):
            colour = kit.tint(kit.BLUE, 0.1 + 0.9 * weight)
            xs, ys = zip(value, outputs[0])
            chart.line(xs, ys, colour=colour, series=None)
        chart.points(outputs[:, 0], outputs[:, 1], colour=kit.ORANGE, radius=8, names=["output"])
        chart.points(VALUES[:count, 0], VALUES[:count, 1], colour=kit.BLUE, names=TOKENS[:count])
        terms = [f"{w:.2f} × {_format_vector(v)}" for w, v in zip(weights[:count], VALUES)]
        output = _format_vector(outputs[0], ".2f")
        formula = kit.formula("output = {} = <b>{}</b>", " + ".join(terms), output)
        return kit.stack(kit.beside(table, chart), formula)

    return kit.Explorer(
        "Attention on three tokens",
        render_picture,
        x=kit.slider("Query, dimension 1", 1.0, -4.0, 4.0, 0.5),
        y=kit.slider("Query, dimension 2", 0.0, -4.0, 4.0, 0.5),
        index=kit.choice("The query of", dict(zip(TOKENS, range(3))), 2),
        presets={
            "A long query": {"x": 4.0},
            "No preference": {"x": 0.0},
            "From the middle": {"index": 1},
        },
    )


def _render_weights(tokens: list[str], weights: np.ndarray, title: str) -> kit.Svg:
    """Draw the lower triangle of `weights`, with the queries as rows."""
    labels = [token if len(token) <= 13 else f"{token[:12]}…" for token in tokens]
    size, left, top = min(34, 340 // len(tokens)), 125, 34
    side = size * len(tokens)
    table = Table(["query", *tokens], [[t, *w] for t, w in zip(tokens, weights.tolist())], title)
    svg = kit.Svg(max(left + side + 150, 560), top + side + 80, title, table)
    svg.text(10, 16, title, 16, "start", font_weight="bold")
    font_size = min(15, size)
    for i, label in enumerate(labels):
        x, y = left + (i + 0.5) * size, top + (i + 0.5) * size
        svg.text(left - 6, y, label, font_size, "end")
        rotation = f"rotate(-45 {x:.0f} {top + side + 10})"
        svg.text(x, top + side + 10, label, font_size, "end", transform=rotation)
        for j, weight in enumerate(weights[i, : i + 1].tolist()):
            cell = left + j * size, top + i * size, size, size
            svg.box(*cell, kit.tint(kit.BLUE, weight), stroke="#dddddd")
    for i, weight in enumerate([1, 0.5, 0.1, 0]):
        x, y = left + side + 30, top + 24 * i
        svg.box(x, y, 20, 20, kit.tint(kit.BLUE, weight), stroke="#dddddd")
        svg.text(x + 27, y + 10, f"weight {weight}", 14, "start")
    return svg


@explorer
def explore_attention_heads(
    gpt: GPT2 | None, example: str = "Dr Zorblat met Ann. Ann thanked Dr Zorblat"
) -> kit.Explorer:
    """Show one head's attention weights on a typed sentence."""
    model = require_model(gpt)
    blocks = model.network.blocks
    compute_weights = lru_cache(1)(model.compute_attention_weights)

    def render_picture(text: str, layer: int, head: int) -> Any:
        if not text.strip():
            raise InputError("Type a sentence in the box.")
        ids = encode_typed_text(model, text, MAX_TOKEN_COUNT)
        tokens = [model.vocabulary[i] for i in [model.end_id, *ids]]
        weights = compute_weights(text)[layer - 1, head - 1]
        title = f"{model.name}, layer {layer}, head {head}: each row attends to the columns"
        return _render_weights(tokens, weights, title)

    heads = _HEADS if model.name == "distilgpt2" else {}
    layer, head = heads.get("Previous token", (1, 1))
    return kit.Explorer(
        "A real attention head",
        render_picture,
        text=kit.textbox("Sentence", example),
        layer=kit.slider("Layer", layer, 1, len(blocks)),
        head=kit.slider("Head", head, 1, blocks[0].head_count),
        presets={name: {"layer": layer, "head": head} for name, (layer, head) in heads.items()},
    )
