"""The Viterbi algorithm, a cell at a time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lmcore.corpora import Corpus
from lmcore.explore import kit
from lmcore.explore.hmm.pictures import (
    create_english_presets,
    format_exp,
    get_window,
    iterate_short_sentences,
    render_tagged_cell,
    render_tagged_words,
    tokenize_input,
)
from lmcore.explore.kit import Stepper, Svg, colour_of, explorer, formula, stack
from lmcore.table import Html, Table
from lmcore.tagging import Tagger, Trellis, examples
from lmcore.tagging.trellis import EDGE

JANET = "Janet will back the bill"
MAX_WORDS = 9
MAX_CANDIDATES = 3


class Step(NamedTuple):
    """``phase`` is "fill" (cell t, j), "end", "trace" (back to word t) or "compare"."""

    trellis: Trellis
    phase: str
    t: int = 0
    j: int = 0


def record_steps(trellis: Trellis) -> list[Step]:
    last = len(trellis.path) - 1
    fill = [Step(trellis, "fill", t, j) for t, j in np.argwhere(trellis.v > -np.inf).tolist()]
    trace = [Step(trellis, "trace", t) for t in reversed(range(last))]
    return [*fill, Step(trellis, "end", last), *trace, Step(trellis, "compare")]


def render_trellis(step: Step, name: str) -> Svg:
    """Render the filled cells and their backpointers. Tags that emit no word get no row."""
    trellis, phase, current_t, current_j = step
    v, back, words, greedy = trellis.v, trellis.back, trellis.words, trellis.greedy()
    greedy_errors = (
        sorted(set(enumerate(greedy)) - set(enumerate(trellis.path))) if phase == "compare" else []
    )
    columns = range(len(words))[
        get_window(len(words), greedy_errors[0][0] if greedy_errors else current_t, MAX_WORDS)
    ]
    rows = np.flatnonzero((v[columns] > -np.inf).any(axis=0)).tolist()
    column_width, row_height = 724 / max(len(columns), 4), min(32, max(17, 230 / len(rows)))
    half_width, font_size = min(42, column_width / 2 - 13), 14 if len(words) < 8 else 12
    alt = f"The Viterbi trellis for: {' '.join(map(str, words))}"
    data = trellis.table(limit=len(words))
    data.columns[0] = "ln v"  # A long sentence's probabilities would underflow.
    svg = Svg(790, 52 + row_height * len(rows), alt, data)
    svg.text(8, 12, f"Probabilities from {name}", 13, "start", kit.GREY)
    if len(words) > MAX_WORDS:
        svg.text(782, 12, f"words {columns[0] + 1} to {columns[-1] + 1} of {len(words)}", 13, "end")

    def get_position(t: int, j: int, side: int = 0) -> tuple[float, float]:
        return 62 + column_width * (t - columns[0] + 0.5) + side * half_width, 48 + row_height * (
            rows.index(j) + 0.5
        )

    def add_backpointer(t: int, i: int, j: int, colour: str, width: float) -> None:
        if t in columns[1:]:
            svg.arrow(get_position(t, j, -1), get_position(t - 1, i, 1), colour, width)

    for t in columns:
        word = str(words[t])
        heading = (
            word if len(word) <= column_width // 9 else word[: int(column_width // 9) - 1] + "…"
        )
        svg.text(get_position(t, rows[0])[0], 34, heading, 16, font_weight="bold")
    for j in rows:
        label = str(trellis.states[j])
        svg.text(58, get_position(0, j)[1], label, min(14, 80 / max(len(label), 1)), "end")
    cells = [(t, j) for t in columns for j in rows]
    filled = [
        (t, j)
        for t, j in cells
        if v[t, j] > -np.inf and (phase != "fill" or (t, j) <= (current_t, current_j))
    ]
    highlighted = (
        [(current_t, current_j)] if phase == "fill" else list(enumerate(trellis.path))[current_t:]
    )
    for t, j in filled:
        add_backpointer(t, back[t, j], j, "#aaaaaa", 1)
    if phase == "fill" and current_t:
        for i in np.flatnonzero(v[current_t - 1] + trellis.A[:EDGE, current_j] > -np.inf).tolist():
            svg.line(
                get_position(current_t - 1, i, 1),
                get_position(current_t, current_j, -1),
                kit.BLUE,
                1.5,
                stroke_dasharray="4 3",
            )
    for t, j in highlighted:
        if t > current_t or phase == "fill":
            add_backpointer(t, back[t, j], j, kit.INK, 2.5)
    for t, j in cells:
        (x, y), tag_colour = get_position(t, j), colour_of(str(trellis.states[j]))
        fill = kit.tint(tag_colour) if (t, j) in filled else "#f6f6f6"
        style: dict[str, Any] = (
            {"stroke": kit.INK, "stroke_width": 2.5} if (t, j) in highlighted else {}
        )
        if (t, j) in greedy_errors:
            style = {"stroke": kit.RED, "stroke_width": 2.5, "stroke_dasharray": "5 3"}
        svg.box(
            x - half_width,
            y - row_height / 2 + 2,
            2 * half_width,
            row_height - 4,
            fill,
            rx=4,
            **style,
        )
        if (t, j) in filled:
            svg.text(x, y, format_exp(v[t, j], 3 if len(words) < 8 else 2), font_size)
    return svg


def _tabulate_candidates(trellis: Trellis, t: int, j: int, heading: str) -> Table:
    """Tabulate the best products for a transition from word t - 1 into state j."""
    scores = trellis.v[t - 1] + trellis.A[:EDGE, j]
    reachable = [i for i in np.argsort(-scores, kind="stable") if scores[i] > -np.inf]
    rows = [
        [trellis.states[i], *map(format_exp, (trellis.v[t - 1, i], trellis.A[i, j], scores[i]))]
        for i in reachable[:MAX_CANDIDATES]
    ]
    source = (
        f"from (best {MAX_CANDIDATES} of {len(reachable)})"
        if len(reachable) > MAX_CANDIDATES
        else "from"
    )
    return Table(
        [source, "its cell", f"× transition to {heading}", "= product"], rows, highlight=[0]
    )


def render_calculation(step: Step) -> Html | Table:
    trellis, phase, t, j = step
    v, A, words, names, path = trellis.v, trellis.A, trellis.words, trellis.states, trellis.path
    if phase == "fill":
        i = trellis.back[t, j] if t else EDGE
        incoming_score = A[i, j] + (v[t - 1, i] if t else 0)
        line = formula(
            "v<sub>{}</sub>({}) = {} × P({} | {}) = {} × {} = <b>{}</b>",
            *(t + 1, names[j], "best product" if t else f"P({names[j]} | <s>)", words[t], names[j]),
            *map(format_exp, (incoming_score, trellis.B[t, j], v[t, j])),
        )
        return stack(line, _tabulate_candidates(trellis, t, j, names[j]) if t else None)
    if phase == "end":
        line = formula("The trellis is full. The best path ends in <b>{}</b>.", names[path[-1]])
        return stack(
            line,
            _tabulate_candidates(trellis, t + 1, EDGE, "</s>") if A[:EDGE, EDGE].any() else None,
        )
    if phase == "trace":
        line = formula(
            "The backpointer of {} at <i>{}</i> leads to <b>{}</b> at <i>{}</i>.",
            *(names[path[t + 1]], words[t + 1], names[path[t]], words[t]),
        )
        return stack(line, render_tagged_words(words[t:], trellis.best[t:]))
    greedy = trellis.greedy()
    mismatches = [t for t in range(len(path)) if greedy[t] != path[t]]
    rows = [
        [
            label,
            render_tagged_cell(words, [names[j] for j in tags], marked),
            format_exp(trellis.score(tags)),
        ]
        for label, tags, marked in [("Viterbi", path, []), ("greedy", greedy, mismatches)]
    ]
    measure = "probability, with </s>" if A[:EDGE, EDGE].any() else "probability"
    return Table(["search", "path", measure], rows)


def _create_renderer(name: str) -> Any:
    def render(steps: Sequence[Step], i: int) -> Html:
        return stack(render_trellis(steps[i], name), render_calculation(steps[i]))

    return render


@explorer
def viterbi_on_janet() -> Stepper:
    """Step through Viterbi on Jurafsky and Martin's example, with their probabilities."""
    steps = record_steps(examples.janet().trellis(JANET.split()))
    return Stepper(
        "Viterbi, a cell at a time",
        lambda: steps,
        _create_renderer("the Wall Street Journal, as given by Jurafsky and Martin"),
        start=-1,
        presets={
            "VB at “back”": {"step": 5},
            "RB takes the lead": {"step": 8},
            "VB wins after all": {"step": 10},
            "Backtrace": {"step": len(steps) - 3},
            "Against greedy": {"step": len(steps)},
        },
    )


@explorer
def viterbi_on_any_sentence(tagger: Tagger, corpus: Corpus, example: str | None = None) -> Stepper:
    """Step through Viterbi on a typed sentence, with the probabilities of `tagger`."""

    def is_greedy_suboptimal(text: str) -> bool:
        trellis = tagger.trellis(words := tokenize_input(corpus, text, 50))
        return all(word in tagger.words for word in words) and trellis.greedy() != trellis.path

    default_text = "The still water runs deep."
    preset_texts = {
        "We watch the play": "We watch the play.",
        "Nonsense": "The zorbs glimmed a snarkish wug.",
        "A garden path": "The old man the boats.",
    }
    return Stepper(
        "Viterbi on your sentence",
        lambda text: record_steps(tagger.trellis(tokenize_input(corpus, text, 50))),
        _create_renderer(corpus.title),
        start=-1,
        text=kit.textbox(
            "Sentence",
            kit.example(
                example, default_text, iterate_short_sentences(corpus), is_greedy_suboptimal
            ),
        ),
        presets=create_english_presets(tagger, preset_texts),
    )
