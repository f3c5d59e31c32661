"""The entropy after one history, and the surprisal of each token of a sentence."""

import math
from typing import Any

from lmcore.corpora import Corpus
from lmcore.explore import kit
from lmcore.explore.kit import Explorer, Svg, chip, explorer, html, note, stack
from lmcore.explore.phrases import parse_phrase, parse_sentences, render_top_words
from lmcore.ngram import NgramModel, entropy, perplexity
from lmcore.table import Cell, Table
from lmcore.text import UNK


def _render_squares(choices: float) -> Svg:
    """Render a square for each equally likely choice. Each row is one dashed line."""
    count = round(choices)
    numbers = Table(["equally likely choices", "squares"], [[choices, count]])
    svg = Svg(410, 250, f"{count:,} squares, one for each choice", numbers=numbers)
    column_count = max(20, math.ceil(math.sqrt(count * 1.8)))
    pitch = 400 / column_count
    dashes = f"{pitch * 0.75:.4f} {pitch * 0.25:.4f}"
    for row, start in enumerate(range(0, count, column_count)):
        y, length = 5 + (row + 0.5) * pitch, (min(column_count, count - start) - 0.2) * pitch
        svg.line((5, y), (5 + length, y), kit.ORANGE, pitch * 0.75, stroke_dasharray=dashes)
    return svg


@explorer
def branching(model: NgramModel, corpus: Corpus, example: str | None = None) -> Explorer:
    """The next word's distribution, beside the even choice that is just as hard."""

    def render_picture(text: str) -> Any:
        history = parse_phrase(text, corpus)[1 - model.order :] if model.order > 1 else []
        p = model.distribution(history)
        choices = perplexity(p.p)
        bars = render_top_words(p.top(8), f"next in {corpus.title}", width=110)
        summary = kit.formula(
            "All {} outcomes are possible. The entropy is {:.2f} bits, so this is as hard as "
            "choosing among 2<sup>{:.2f}</sup> = <b>{:,.1f}</b> equally likely squares.",
            *(len(p), entropy(p.p), entropy(p.p), choices),
        )
        unknown_note = kit.unknown_note(history, model.vocabulary)
        return stack(kit.beside(bars, _render_squares(choices)), summary, unknown_note)

    def is_seen(text: str) -> bool:
        words = parse_phrase(text, corpus)
        return (
            not model.vocabulary.unknown_rate(words)
            and model.counts.count(words[: model.order]) > 0
        )

    histories = {"Easy": "the united", "Middling": "want to", "Hard": "of the"}
    pairs = (" ".join(text.split()[:2]) for text in kit.short_sentences(corpus.lowered))
    return Explorer(
        "How many choices is that?",
        render_picture,
        text=kit.textbox("History", kit.example(example, histories["Easy"], pairs, is_seen)),
        presets={name: {"text": text} for name, text in histories.items() if is_seen(text)},
    )


@explorer
def surprisal(model: NgramModel, corpus: Corpus, example: str | None = None) -> Explorer:
    """A typed sentence, with each token shaded by its cost in bits."""
    models = {n: model.with_smoothing(model.smoothing, n) for n in range(1, model.order + 1)}

    def render_picture(text: str, order: int) -> Any:
        sentences = parse_sentences(text, corpus)
        token_surprisals = [
            token_surprisal
            for words in sentences
            for token_surprisal in models[order].surprisals(words)
        ]
        result = models[order].evaluate(sentences)
        row = [
            chip(
                token,
                kit.RED,
                Cell(
                    html("{:.1f}{}", bits, "" if token in model.vocabulary else f" as {UNK}"), bits
                ),
                0.75 * min(bits / 18, 1) ** 1.5,
            )
            for token, bits in token_surprisals
        ]
        formula_view = kit.formula(
            "{:.1f} bits / {} tokens = {:.2f} bits a token, so the perplexity is "
            "2<sup>{:.2f}</sup> = <b>{:,.1f}</b>.",
            *(result.bits, result.tokens, *[result.cross_entropy] * 2, result.perplexity),
        )
        heading = note("Bits for each token, trained on {}:", corpus.title)
        return stack(heading, kit.chips(row, ("token", "bits")), formula_view)

    presets = {
        "One odd word": {"text": "He sat down and drank a cup of gravel."},
        "Shuffled": {"text": "Down a he of drank coffee and sat cup."},
        "A made-up word": {"text": "He sat down and drank a cup of zorblax."},
    }
    default_text = "He sat down and drank a cup of coffee."

    def is_known(text: str) -> bool:
        return not model.vocabulary.unknown_rate(corpus.tokenize(text, lower=True))

    sentence = kit.example(example, default_text, kit.short_sentences(corpus.lowered), is_known)
    return Explorer(
        "Where the surprise is",
        render_picture,
        text=kit.textbox("Sentence", sentence),
        order=kit.slider("Order n", model.order, 1, model.order),
        presets=presets if is_known(default_text) else {},
    )
