"""Steppers over merges: learning them, replaying them on a new word, and WordPiece's choice."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from lmcore.explore import kit
from lmcore.explore.bpe.shared import (
    HUGS,
    TEXTBOOK,
    choose_example_word,
    expand_word_counts,
    fit_without_warning,
    parse_word,
    render_tokens,
    truncate_corpus,
)
from lmcore.explore.kit import Stepper, explorer, formula, note, stack
from lmcore.subword import BPE, WordPiece
from lmcore.subword.bpe import Join
from lmcore.subword.learner import MergeLearner, Pair
from lmcore.subword.merging import gain, ratio
from lmcore.table import Cell, Html, Table, number

MAX_MERGES = 100  # the most that the BPE stepper goes through
ROW_COUNT = 6
INITIAL_SYMBOLS = {"letters and </w>": "marked", "letters and spaces": "plain", "bytes": "bytes"}


def _render_pair(pair: Pair) -> Html:
    markup = kit.html(
        '<span style="white-space:nowrap">{}</span>', render_tokens([pair.left, pair.right])
    )
    return Cell(markup, f"{pair.left} {pair.right}")


def _list_states(model: MergeLearner) -> list[tuple[MergeLearner, int]]:
    return [(model, merge_count) for merge_count in range(min(len(model.steps), MAX_MERGES) + 1)]


def _render_final_state(model: MergeLearner, merge_count: int) -> Html:
    state = model.snapshot(merge_count)
    reason = "The stepper stops here" if state.pairs else "No pairs are left, so learning stops"
    words = note(
        "{}", kit.join([render_tokens(word, 10) for word, _ in state.words[:24]], "\u2003")
    )
    segmentations = Table(["times", "word"], [(n, " ".join(word)) for word, n in state.words])
    return stack(
        formula(
            "{}: {} merges, and a vocabulary of <b>{}</b>.",
            reason,
            merge_count,
            len(state.vocabulary),
        ),
        kit.with_numbers(words, segmentations),
        kit.aside(f"{len(state.words) - 24:,} more words are not shown.")
        if state.words[24:]
        else None,
    )


@explorer
def learning(example: str | None = None) -> Stepper:
    """BPE's training, a merge at a time."""

    def record_steps(text: str, start_from: str) -> list[tuple[MergeLearner, int]]:
        alphabet = "bytes" if start_from == "bytes" else "characters"
        size = max(256, len(set(text)) + 2) + MAX_MERGES + 1
        return _list_states(
            fit_without_warning(BPE(size, alphabet, start_from == "marked"), kit.entered(text))
        )

    def render_picture(states: list[tuple[MergeLearner, int]], i: int) -> Any:
        model, merge_count = states[i]
        if i == len(states) - 1:
            return _render_final_state(model, merge_count)
        before, after, step = (
            model.snapshot(merge_count),
            model.snapshot(merge_count + 1),
            model.steps[merge_count],
        )
        top = before.pairs[:ROW_COUNT]
        ties = [pair for pair in before.pairs[1:] if pair.count == step.count]
        overflow_note = f" and {len(ties) - 2} more" if len(ties) > 2 else ""
        tied_pairs = kit.join(map(_render_pair, ties[:2]), ", ")
        tie = kit.html("It <b>ties</b> with {}{}, but is met first.", tied_pairs, overflow_note)
        merged = formula(
            "Merge {}: <i>C</i>({}) = <b>{}</b>, so add {}.  {}",
            *(
                merge_count + 1,
                _render_pair(top[0]),
                step.count,
                render_tokens([step.token], new=step.token),
            ),
            tie if ties else "No other pair is as frequent.",
        )
        colours = [kit.ORANGE if pair.count == step.count else kit.BLUE for pair in top]
        counts = [pair.count for pair in top]
        pairs = kit.bars(
            [*map(_render_pair, top)], counts, ("pair", "count"), colours=colours, width=50
        )
        rows = [(n, old, new) for (old, n), (new, _) in zip(before.words, after.words)]
        if len(rows) > ROW_COUNT:
            rows.sort(key=lambda row: row[1] == row[2])  # those that change come first
        words = Table(
            ["times", "word", "after this merge"],
            [
                (n, render_tokens(old, 9), render_tokens(new, 9, step.token))
                for n, old, new in rows[:ROW_COUNT]
            ],
        )
        panel_style = "max-width:540px;padding-left:16px;border-left:2px solid #bbbbbb"
        panel = kit.html('<div style="{}">{}</div>', panel_style, words)
        initial_tokens = after.vocabulary[: -merge_count - 1]
        vocabulary = note(
            "Vocabulary of {}: {} + {}{}",
            len(after.vocabulary),
            render_tokens(initial_tokens)
            if len(initial_tokens) <= 14
            else f"{len(initial_tokens)} single symbols",
            "… " * (merge_count >= 14),
            render_tokens(after.vocabulary[len(initial_tokens) :][-14:], new=step.token),
        )
        hidden = (
            note("{} more words are not shown.", len(rows) - ROW_COUNT)
            if rows[ROW_COUNT:]
            else None
        )
        return stack(merged, kit.beside(pairs, panel), hidden, vocabulary)

    return Stepper(
        "Learning merges",
        record_steps,
        render_picture,
        text=kit.textbox("Text", example or expand_word_counts(TEXTBOOK)),
        start_from=kit.choice("Start from", INITIAL_SYMBOLS),
        presets={
            "banana": {"text": "banana", "start_from": "plain"},
            "A whole word": {"text": expand_word_counts(TEXTBOOK), "step": 7},
            "Overlaps": {"text": "aaaaa bc bc bc"},
            "Bytes": {"text": "été 🙂", "start_from": "bytes"},
        },
    )


def _render_merge_tree(symbols: list[str], joins: list[Join], merge_count: int) -> kit.Svg:
    """The symbols in a row, and over them the first ``done`` joins."""
    cell_width = min(70, 770 / len(symbols))
    nodes = [(i, i + 1, 0, symbol) for i, symbol in enumerate(symbols)]  # start, end, level, name
    roots, children_by_node = list(nodes), []
    for join in joins:
        left, right = roots[join.position : join.position + 2]
        nodes.append((left[0], right[1], max(left[2], right[2]) + 1, join.tokens[join.position]))
        roots[join.position : join.position + 2] = nodes[-1:]
        children_by_node.append((left, right))
    height = max(node[2] for node in nodes)
    level_height = min(56, 280 / max(height, 1))
    rows = [(join.rank + 1, join.tokens[join.position]) for join in joins[:merge_count]]
    alt = f"The merge tree of {''.join(symbols)}"
    svg = kit.Svg(780, height * level_height + 64, alt, numbers=Table(["rank", "token"], rows))

    def get_centre(node: tuple[int, int, int, str]) -> tuple[float, float]:
        return 390 + cell_width * (
            node[0] + node[1] - len(symbols)
        ) / 2, svg.height - 24 - level_height * node[2]

    for node, children in zip(nodes[len(symbols) :], children_by_node[:merge_count]):
        for child in children:
            svg.line(get_centre(node), get_centre(child), kit.GREY, 2)
    used = {child for children in children_by_node[:merge_count] for child in children}
    for n, node in enumerate(nodes[: len(symbols) + merge_count], -len(symbols)):
        (x, y), name = get_centre(node), node[3]
        max_width = cell_width * (node[1] - node[0]) - 5
        width, size = min(max_width, 11 * len(name) + 20), min(18, 1.7 * max_width / len(name))
        frame = kit.RED if 0 <= n == merge_count - 1 else "none" if node in used else kit.INK
        fill = kit.tint(kit.colour_of(name), 0.14 if node in used else 0.4)
        svg.box(x - width / 2, y - 13, width, 26, "white", rx=5)
        svg.box(x - width / 2, y - 13, width, 26, fill, rx=5, stroke=frame, stroke_width=2)
        svg.text(x, y, name, size)
        if n >= 0:
            halo: dict[str, Any] = {"stroke": "white", "stroke_width": 4, "paint_order": "stroke"}
            svg.text(x, y - 23, f"{joins[n].rank + 1:,}", 14, colour=kit.BLUE, **halo)
    return svg


@explorer
def encoding(tokenizer: BPE, name: str, example: str | None = None) -> Stepper:
    """One word going through the learned merges, drawn as a tree."""
    textbook = BPE(20, "characters").fit(TEXTBOOK)
    models = {"corpus": tokenizer, "textbook": textbook}
    ranks = {key: {pair: n for n, pair in enumerate(m.merges, 1)} for key, m in models.items()}

    def record_steps(word: str, source: str) -> list[tuple[str, list[str], list[Join]]]:
        symbols, joins = models[source].trace(parse_word(models[source], word, 22))
        return [(source, symbols, joins)] * (len(joins) + 1)

    def render_picture(steps: list[tuple[str, list[str], list[Join]]], merge_count: int) -> Any:
        source, symbols, joins = steps[merge_count]
        segmentations = [symbols, *(join.tokens for join in joins)]
        ranked_pairs = sorted(
            {(ranks[source].get(pair, 0), pair) for pair in pairwise(segmentations[merge_count])}
        )
        applicable_merges = [
            kit.html("{} {}", render_tokens(pair), rank) for rank, pair in ranked_pairs if rank
        ]
        applied_note = kit.html("Start from {} symbols.", len(symbols))
        if merge_count:
            join = joins[merge_count - 1]
            pair = render_tokens(segmentations[merge_count - 1][join.position : join.position + 2])
            token = join.tokens[join.position]
            applied_note = kit.html(
                "Merge <b>{}</b>: {} → {}.", join.rank + 1, pair, render_tokens([token])
            )
        next_note = kit.html(
            "No merge is left that fits, so the tokens are {}",
            render_tokens(segmentations[merge_count]),
        )
        if applicable_merges:
            ellipsis = ", …" * (len(applicable_merges) > 5)
            next_note = kit.html(
                "Merges that fit, by rank: {}{}", kit.join(applicable_merges[:5], ",  "), ellipsis
            )
        return stack(
            formula("{}<br>{}", applied_note, next_note),
            _render_merge_tree(symbols, joins, merge_count),
        )

    word = choose_example_word(tokenizer, example, "unfriendly", 14)
    case_examples = ["travellers", "Travellers"] * ("␣Traveller" in tokenizer.vocabulary)
    return Stepper(
        "Encoding a word",
        record_steps,
        render_picture,
        start=-1,
        word=kit.textbox("Word", word, wide=False),
        source=kit.choice("Merges from", {name: "corpus", "the word list (8 merges)": "textbook"}),
        presets={
            "From the start": {"step": 1},
            "lower": {"word": "lower", "source": "textbook"},
            **{word: {"word": word} for word in [*case_examples, "naïve"]},
        },
    )


def _format_score(score: float) -> str:
    if score >= 100:
        return f"{score:,.0f}"
    return np.format_float_positional(score, precision=3, fractional=False, trim="-")


def _render_rankings(model: WordPiece, merge_count: int) -> Html:
    state, step = model.snapshot(merge_count), model.steps[merge_count]
    N = sum(len(word) * n for word, n in state.words)
    scores: dict[str, Callable[[Pair], float]] = {
        "count": lambda pair: pair.count,
        "ratio": lambda pair: ratio(pair.count, pair.left_count, pair.right_count),
        "gain": lambda pair: gain(pair.count, pair.left_count, pair.right_count, N),
    }
    used = "ratio" if model.score == "ratio" else "gain"
    tables = []
    for name, score in scores.items():
        top = sorted(state.pairs, key=score, reverse=True)[:ROW_COUNT]
        format_spec = ",.0f" if top and (name == "count" or score(top[0]) >= 100) else ".3g"
        rows = [(_render_pair(pair), number(score(pair), format_spec)) for pair in top]
        caption = "By count, as in BPE" if name == "count" else f"By {name}"
        tables.append(Table(["pair", name], rows, caption, highlight=[0] * (name == used)))
    calculation = kit.fraction(step.count, f"{step.left_count:,} × {step.right_count:,}")
    if used == "gain":
        calculation = kit.html("{} × ln({} × {})", step.count, N, calculation)
    summary = formula(
        "Merge {}: {}({}) = {} = <b>{}</b>, so add {}.  {}",
        *(
            merge_count + 1,
            used,
            _render_pair(state.pairs[0]),
            calculation,
            _format_score(step.score),
        ),
        *(render_tokens([step.token]), "It ties, but is met first." * step.tied),
    )
    return stack(summary, kit.beside(*tables))


def _record_wordpiece(text: str, score: str) -> list[tuple[WordPiece, int]]:
    """The first sixteen merges, and the state after them."""
    alphabet = WordPiece(None, "characters").spelling
    size = len(alphabet.build_initial_tokens(alphabet.count([text]))) + 16
    model = fit_without_warning(WordPiece(size, "characters", score), text)
    return [(model, merge_count) for merge_count in range(len(model.steps) + 1)]


@explorer
def count_or_score(text: str, name: str, example: str | None = None) -> Stepper:
    """WordPiece's training, with the same pairs ranked by count, by ratio and by gain."""
    text, name = truncate_corpus(text, name)
    from_corpus = {score: _record_wordpiece(text, score) for score in ("ratio", "likelihood")}

    def record_steps(words: str, source: str, score: str) -> list[tuple[WordPiece, int]]:
        return (
            from_corpus[score]
            if source == "corpus"
            else _record_wordpiece(kit.entered(words), score)
        )

    def render_picture(states: list[tuple[WordPiece, int]], i: int) -> Html:
        return _render_rankings(*states[i]) if states[i + 1 :] else _render_final_state(*states[i])

    return Stepper(
        "Three rankings of the same pairs",
        record_steps,
        render_picture,
        words=kit.textbox("Text", example or expand_word_counts(HUGS), rows=2),
        source=kit.choice("Learn from", {"the text above": "typed", name: "corpus"}),
        score=kit.choice("Merge by", {"ratio": "ratio", "gain": "likelihood"}),
        keep=["score"],
        presets={"ab ab ab xy": {"words": "ab ab ab xy"}, "The corpus": {"source": "corpus"}},
    )
