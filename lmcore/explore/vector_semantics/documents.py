"""Explorers for documents as vectors: their counts, and the cosine."""

import math
import sys
from collections.abc import Mapping
from itertools import chain, pairwise
from typing import Any

import numpy as np

from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Axis, Chart, Explorer, explorer, stack
from lmcore.explore.vector_semantics.words import parse_word, truncate_text
from lmcore.table import Table
from lmcore.vectors import cosine, dot, length, term_document

Documents = Mapping[str, list[str]]


def as_documents(corpus: Corpus) -> dict[str, list[str]]:
    """Return each document's lower-case tokens. A single text is split into eight equal parts."""
    if len(corpus.documents) > 1:
        return {
            name: list(map(sys.intern, corpus.tokenize(text, lower=True)))
            for name, text in corpus.documents.items()
        }
    tokens = list(chain.from_iterable(corpus.lowered))
    boundaries = [len(tokens) * i // 8 for i in range(9)]
    return {f"Part {i + 1} of 8": tokens[boundaries[i] : boundaries[i + 1]] for i in range(8)}


@explorer
def plays(documents: Documents, corpus: Corpus, example: str | None = None) -> Explorer:
    """Documents as arrows, in the plane of two words' counts. ``example`` is those two words."""
    longest = sorted(documents, key=lambda title: -len(documents[title]))[:8]
    counts = term_document({title: documents[title] for title in longest})

    def is_frequent(pair: str) -> bool:
        return all(word in counts and counts[word].sum() > 9 for word in pair.split())

    frequent_words = [
        counts.words[row] for row in np.argsort(-counts.matrix.sum(axis=1), kind="stable")
    ]
    candidates = map(" ".join, pairwise([*kit.content_words(frequent_words), *frequent_words[:2]]))
    initial_words = kit.example(example, "love blood", candidates, is_frequent).split()
    if len(initial_words) != 2:
        raise InputError(f'example must be two words, like "love blood", not {example!r}.')
    truncation_note = f"The 8 longest of {len(documents):,} documents are shown."

    def render_picture(across: str, up: str) -> Any:
        words = parse_word(corpus, across), parse_word(corpus, up)
        xs, ys = (counts[word] for word in words)
        x, y = (
            Axis(f"count of “{truncate_text(word)}”", limits=(0, 1.15 * max(5, counts[word].max())))
            for word in words
        )
        chart = Chart(corpus.title, x, y, 415, 400)
        rows = []
        for letter, title, tip in zip("ABCDEFGH", longest, zip(xs, ys)):
            chart.arrow((0, 0), tip, letter, kit.BLUE)
            rows.append([f"{letter}. {truncate_text(title, 25)}", *map(int, tip)])
        caption = f"2 of each vector's {len(counts):,} dimensions"
        table = Table(["document", *(truncate_text(word, 9) for word in words)], rows, caption)
        chart.numbers = Table(["document", *words], zip(longest, map(int, xs), map(int, ys)))
        picture = kit.with_numbers(kit.beside(chart, table), chart)
        return stack(picture, kit.aside(truncation_note) if len(documents) > 8 else None)

    return Explorer(
        "Documents as vectors",
        render_picture,
        across=kit.textbox("Across", initial_words[0], wide=False),
        up=kit.textbox("Up", initial_words[1], wide=False),
        presets={
            f"{a}, {b}": {"across": a, "up": b}
            for a, b in [("wit", "rome"), ("the", "of")]
            if is_frequent(f"{a} {b}")
        },
    )


@explorer
def dot_and_cosine() -> Explorer:
    """Two vectors to move, with their dot product and cosine worked out."""

    def render_picture(v1: int, v2: int, w1: int, w2: int) -> Any:
        v, w = (v1, v2), (w1, w2)
        x_axis, y_axis = (Axis(f"dimension {i}", limits=(-11, 11)) for i in (1, 2))
        chart = Chart("Two vectors", x_axis, y_axis, 380, 380)
        chart.arrow((0, 0), v, "v", kit.BLUE)
        chart.arrow((0, 0), w, "w", kit.ORANGE)
        angle = f"The angle is {math.degrees(math.acos(cosine(v, w))):.0f}°."
        calculation = kit.formula(
            "v · w = {}×{} + {}×{} = <b>{:.0f}</b><br><br>|v| = √{:.0f} = {:.2f}<br>"
            "|w| = √{:.0f} = {:.2f}<br><br>cos(v, w) = {} = <b>{:.2f}</b><br><br>{}",
            *(f"({x})" if x < 0 else x for x in (v1, w1, v2, w2)),
            *(dot(v, w), dot(v, v), length(v), dot(w, w), length(w)),
            kit.fraction(f"{dot(v, w):.0f}", f"{length(v):.2f} × {length(w):.2f}"),
            cosine(v, w),
            angle if any(v) and any(w) else "A zero vector has no direction,\nso we call this 0.",
        )
        return kit.beside(chart, calculation)

    return Explorer(
        "Dot product and cosine",
        render_picture,
        v1=kit.slider("v₁", 4, -10, 10),
        v2=kit.slider("v₂", 3, -10, 10),
        w1=kit.slider("w₁", 6, -10, 10),
        w2=kit.slider("w₂", 8, -10, 10),
        presets={
            "Half as long": {"w1": 3, "w2": 4},
            "Long, but far off": {"w1": 0, "w2": 10},
            "Nothing in common": {"v2": 0, "w1": 0},
            "Opposite": {"w1": -8, "w2": -6},
        },
    )
