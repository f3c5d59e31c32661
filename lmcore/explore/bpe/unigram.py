"""Steppers over Unigram: the lattice of one word, and the rounds of pruning."""

from collections import Counter
from math import isfinite
from typing import Any

from lmcore.explore import kit
from lmcore.explore.bpe.shared import (
    HUGS,
    choose_example_word,
    expand_word_counts,
    fit_without_warning,
    parse_word,
    render_tokens,
)
from lmcore.explore.kit import Stepper, explorer, formula, note, stack
from lmcore.subword import Unigram
from lmcore.subword.unigram import Arc, Candidate, Round
from lmcore.table import Html, Table, number

TOY = {"a": -1, "b": -3, "c": -4, "ab": -2, "bc": -2}


def _format_signed(number: float) -> str:
    return f"{number:.1f}".replace("-", "−")


def _assign_rows(arcs: list[Arc]) -> dict[Arc, int]:
    """A row for each arc, short ones on top, such that none overlap."""
    occupied_cells: set[tuple[int, int]] = set()
    row_by_arc = {}
    for arc in sorted(arcs, key=lambda arc: arc.end - arc.start):
        span, row = range(arc.start, arc.end), 0
        while any((row, i) in occupied_cells for i in span):
            row += 1
        occupied_cells.update((row, i) for i in span)
        row_by_arc[arc] = row
    return row_by_arc


def _render_lattice(arcs: list[Arc], node: int) -> kit.Svg:
    """The lattice as Viterbi reaches this node. Past the last one, the best path is marked."""
    last, row_by_arc = arcs[-1].end, _assign_rows(arcs)
    cell_width = min(130, 670 / last)
    numbers = Table(["from", "to", "piece", "ln P", "path's ln P"], [arc[:5] for arc in arcs])
    height = 78 + 44 * (max(row_by_arc.values()) + 1)
    svg = kit.Svg(780, height, "A word's lattice of pieces", numbers=numbers)
    xs = [415 + cell_width * (i - last / 2) for i in range(last + 1)]
    best = {0: 0.0} | {arc.end: arc.score for arc in arcs if arc.best}
    svg.text(xs[0] - 28, 18, "node", 14, "end", kit.GREY)
    svg.text(xs[0] - 28, 48, "best", 14, "end", kit.GREY)
    for i, x in enumerate(xs):
        svg.line((x, 60), (x, svg.height - 6), "#cccccc")
        svg.circle(x, 18, 13, kit.tint(kit.ORANGE if i == node else kit.GREY, 0.35))
        svg.text(x, 18, str(i))
        svg.text(x, 48, _format_signed(best[i]) if i <= node else "", 15, font_weight="bold")
    for arc, row in row_by_arc.items():
        active = arc.chosen if node > last else arc.end == node
        colour = (kit.ORANGE if arc.best else kit.SKY) if active else kit.GREY
        left, right, y = xs[arc.start] + 2, xs[arc.end] - 2, 70 + 44 * row
        frame = kit.INK if arc.best and arc.end <= node else "none"
        svg.box(left, y, right - left, 39, "white", rx=5)
        fill = kit.tint(colour, 0.45 if active else 0.12)
        svg.box(left, y, right - left, 39, fill, rx=5, stroke=frame)
        svg.text((left + right) / 2, y + 11, arc.token, 17)
        svg.text((left + right) / 2, y + 29, _format_signed(arc.log_p), 13)
    return svg


@explorer
def lattice(tokenizer: Unigram, name: str, example: str | None = None) -> Stepper:
    """Viterbi on one word, a node at a time."""
    models = {"corpus": tokenizer, "toy": Unigram.from_scores(TOY)}

    def record_steps(word: str, source: str) -> list[list[Arc]]:
        arcs = models[source].lattice(parse_word(models[source], word, 14))
        return [arcs] * (arcs[-1].end + 1)

    def render_picture(steps: list[list[Arc]], i: int) -> Any:
        arcs, node = steps[i], i + 1
        if incoming_arcs := [arc for arc in arcs if arc.end == node]:
            candidate_scores = [
                kit.html(
                    '<span style="white-space:nowrap">{} − {:.1f} for {}</span>',
                    *(_format_signed(arc.score - arc.log_p), -arc.log_p),
                    render_tokens([arc.token], colour=kit.ORANGE if arc.best else kit.SKY),
                )
                for arc in incoming_arcs
            ]
            top = _format_signed(max(arc.score for arc in incoming_arcs))
            explanation = formula(
                "best({}) = max( {} ) = <b>{}</b>", node, kit.join(candidate_scores, ",  "), top
            )
        else:
            path = [arc for arc in arcs if arc.chosen]
            explanation = formula(
                "Walk back along the winners: {}, with ln <i>P</i> = <b>{}</b>.",
                *(
                    render_tokens([arc.token for arc in path], colour=kit.ORANGE),
                    _format_signed(path[-1].score),
                ),
            )
        return stack(explanation, _render_lattice(arcs, node))

    word = choose_example_word(tokenizer, example, "darkened", 12)
    presets: dict[str, dict[str, Any]] = {
        "From the start": {"step": 1},
        "The answer": {"step": 99},
        "abc": {"word": "abc", "source": "toy", "step": 3},
    }
    if word == "darkened":
        presets["meandered"] = {"word": "meandered"}
    return Stepper(
        "The best cut, by Viterbi",
        record_steps,
        render_picture,
        start=-1,
        word=kit.textbox("Word", word, wide=False),
        source=kit.choice("Pieces from", {name: "corpus", "the abc example": "toy"}),
        presets=presets,
    )


def _render_costs(candidates: list[Candidate], max_count: int = 9) -> Html:
    """Pieces over their removal costs. A long list is shown by its two ends."""
    if len(candidates) <= max_count:
        return kit.join([kit.chip(c.token, below=number(c.cost, ",.1f")) for c in candidates])
    head, tail = candidates[: max_count // 2], candidates[-(max_count // 2) :]
    return kit.html("{} … {}", _render_costs(head), _render_costs(tail))


def _render_round(i: int, step: Round, words: list[str]) -> Html:
    pieces = sorted((c for c in step.candidates if isfinite(c.cost)), key=lambda c: -c.cost)
    kept, dropped = [c for c in pieces if c.kept], [c for c in pieces if not c.kept]
    fitted = formula(
        "Round {}: <b>{} piece{}</b> besides the alphabet. "
        "A step of EM takes the loss from {:,.1f} to <b>{:,.1f}</b> nats. {}",
        *(i + 1, len(pieces), "s" * (len(pieces) != 1), step.losses[0], step.losses[-1]),
        f"Drop the {len(dropped):,} cheapest." if dropped else "That is few enough, so stop.",
    )
    model = step.tokenizer()
    segmentations = kit.join([render_tokens(model.tokenize(word), 8) for word in words], "\u2003")
    groups = {"keep": kept, "drop": dropped}
    rows = [
        (f"{action} {len(group):,}", _render_costs(group))
        for action, group in groups.items()
        if group
    ]
    costs = kit.with_numbers(
        Table(["", "pieces and their removal costs"], rows),
        Table(["piece", "ln P", "removal cost", "kept"], pieces),
    )
    return stack(fitted, note("Some best cuts now: {}", segmentations), costs)


@explorer
def pruning(tokenizer: Unigram, name: str, example: str | None = None) -> Stepper:
    """Unigram's training, a round at a time."""
    word = choose_example_word(tokenizer, None, "darkened", 12)
    words = [" darkened", " rebuilding", " travellers"] if word == "darkened" else [f" {word}"]

    def record_steps(text: str, source: str, pieces: int) -> list[tuple[Round, list[str]]]:
        if source == "corpus":
            return [(step, words) for step in tokenizer.steps]
        counts = Counter(kit.entered(text).split())
        size = len(set("".join(counts))) + 1 + pieces
        model = fit_without_warning(Unigram(size, "characters"), counts)
        return [(step, list(counts)[:5]) for step in model.steps]

    return Stepper(
        "Pruning the pieces",
        record_steps,
        lambda rounds, i: _render_round(i, *rounds[i]),
        start=-1,
        text=kit.textbox("Text", example or expand_word_counts(HUGS), rows=2),
        source=kit.choice("Learn from", {"the text above": "typed", name: "corpus"}),
        pieces=kit.slider("Pieces to keep (text above only)", 3, 1, 12),
        presets={"The first round": {"step": 1}, "The corpus": {"source": "corpus"}},
    )
