"""Explorers for word2vec's training examples, its update and its two architectures."""

from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Axis, Chart, Explorer, Stepper, explorer, note, stack
from lmcore.explore.vector_semantics.words import tokenize_words, truncate_text
from lmcore.table import Cell, Table
from lmcore.vectors import cosine, one_update, sgns
from lmcore.vectors.counts import index_words
from lmcore.vectors.word2vec import Update

SENTENCE = "she poured hot coffee into a blue cup"
MAX_WORDS = 30
CENTRE, TRUE, NOISE = kit.BLUE, kit.GREEN, kit.RED
TOY_CORPUS = {"tea": "hot drink", "cat": "furry pet", "coffee": "hot drink", "dog": "furry pet"}


def _parse_windows(corpus: Corpus, sentence: str, window: int) -> tuple[list[str], list[list[int]]]:
    """Return the sentence's words, and the context positions of each."""
    words = tokenize_words(corpus, sentence)
    if not 2 <= len(words) <= MAX_WORDS:
        raise InputError(f"Type a sentence of 2 to {MAX_WORDS} words. Numbers do not count.")
    spans = sgns.compute_windows(np.arange(len(words)), window, np.array([0, len(words)]))
    return words, [[j for j in range(start, stop) if j != i] for i, start, stop in spans.tolist()]


def _create_sentence_box(corpus: Corpus, example: str | None) -> Any:
    """Create a text box that contains SENTENCE, unless the corpus lacks most of its words."""
    vocabulary = set(chain.from_iterable(corpus.lowered[:5000]))

    def is_in_vocabulary(sentence: str) -> bool:
        words = tokenize_words(corpus, sentence)
        return len(words) > 3 and 2 * len(vocabulary.intersection(words)) >= len(words)

    sentence = kit.example(
        example, SENTENCE, kit.short_sentences(corpus.lowered, 6), is_in_vocabulary
    )
    return kit.textbox("Sentence", sentence)


def _render_window(words: list[str], centre: int, context: list[int]) -> Any:
    return kit.chips(
        kit.chip(word, CENTRE if i == centre else TRUE, strength=0.45)
        if i in [centre, *context]
        else kit.chip(word, kit.GREY, strength=0.1)
        for i, word in enumerate(words)
    )


@explorer
def sliding_window(
    sentences: list[list[str]], corpus: Corpus, example: str | None = None
) -> Explorer:
    """A window slides over a sentence. Each true pair brings noise words from the corpus."""
    (types, _, _), counts = index_words(sentences, 1)
    if len(types) < 2:
        raise InputError("Drawing noise words needs a text with two different words or more.")
    unigram_table = sgns.build_unigram_table(counts)

    def record_steps(sentence: str, window: int, k: int) -> list[Any]:
        words, contexts = _parse_windows(corpus, sentence, window)
        text = np.array([types.index(word) if word in types else -1 for word in words])
        noise = sgns.sample_noise_words(text, unigram_table, k, np.random.default_rng(0))[:, 1:]
        unknown = list(dict.fromkeys(word for word, i in zip(words, text) if i < 0))
        return [(words, context, noise[context], unknown) for context in contexts]

    def render_picture(steps: list[Any], i: int) -> Any:
        words, context, noise, unknown = steps[i]
        rows = []
        for j, noise_ids in zip(context, noise):
            negatives = kit.join(
                (kit.chip(truncate_text(types[n], 14), NOISE) for n in noise_ids), " "
            )
            rows.append(
                [
                    kit.chip(words[i], CENTRE),
                    kit.chip(words[j], TRUE),
                    Cell(negatives, " ".join(types[n] for n in noise_ids)),
                ]
            )
        columns = ["centre word", "positive: really near it", f"negative: from {corpus.title}"]
        unknown_note = kit.aside(
            f"Not in {corpus.title}, and so with no vector: {', '.join(unknown)}"
        )
        total = kit.formula(
            "{} context words × (1 positive + {} drawn) = <b>{}</b> pairs here. "
            "So far: {} positive pairs.",
            *(len(context), noise.shape[1], len(context) + noise.size),
            sum(len(step[1]) for step in steps[: i + 1]),
        )
        return stack(
            _render_window(words, i, context),
            Table(columns, rows),
            total,
            unknown_note if unknown else None,
        )

    return Stepper(
        "A sentence becomes training examples",
        record_steps,
        render_picture,
        start=3,
        sentence=_create_sentence_box(corpus, example),
        window=kit.slider("Window ±", 2, 1, 3),
        k=kit.slider("Negatives, k", 2, 1, 5),
        presets={"At the edge": {"step": 1}},
        actions={"Five negatives": {"k": 5}},
    )


class Step(NamedTuple):
    """One update on the toy corpus, with every vector before and after it."""

    word: str
    contexts: list[str]  # the true context, then the noise words
    before: dict[str, np.ndarray]
    after: dict[str, np.ndarray]
    update: Update
    rate: float


def train_toy_model(rate: float, k: int) -> list[Step]:
    """Record twelve epochs over eight positive pairs, in two dimensions."""
    rng = np.random.default_rng(0)
    contexts = list(dict.fromkeys(" ".join(TOY_CORPUS.values()).split()))
    angles = dict(zip([*TOY_CORPUS, *contexts], np.radians([10, 55, 170, 260, 100, 305, 215, 135])))
    vectors = {word: 1.2 * np.array([np.cos(a), np.sin(a)]) for word, a in angles.items()}
    steps = []
    for word, true_context in 12 * [
        (word, TOY_CORPUS[word].split()[i]) for i in (0, 1) for word in TOY_CORPUS
    ]:
        others = [context for context in contexts if context != true_context]
        update_words = [true_context, *(others[i] for i in rng.permutation(len(others))[:k])]
        update = one_update(vectors[word], [vectors[context] for context in update_words], rate)
        updated = vectors | {word: update.w} | dict(zip(update_words, update.contexts))
        steps.append(Step(word, update_words, vectors, updated, update, rate))
        vectors = updated
    return steps


def _plot_vectors(steps: list[Step], i: int) -> Chart:
    step = steps[i]
    limit = 1.3 * max(abs(v).max() for s in steps[: i + 1] for v in s.after.values())
    x_axis, y_axis = (Axis(f"dimension {d}", limits=(-limit, limit)) for d in (1, 2))
    chart = Chart("Toy corpus: arrows are w, dots are c", x_axis, y_axis, 410, 410)
    rows = [
        [word, "w" if word in TOY_CORPUS else "c", *v.tolist()] for word, v in step.after.items()
    ]
    chart.numbers = Table(["word", "vector", x_axis.label, y_axis.label], rows, chart.title)
    active = {step.word: CENTRE, step.contexts[0]: TRUE} | dict.fromkeys(step.contexts[1:], NOISE)
    for word in dict.fromkeys([*active, *step.after]):
        colour, (x, y) = active.get(word, "#BBBBBB"), step.after[word]
        if word in active:
            old_x, old_y = step.before[word]
            chart.line([old_x, x], [old_y, y], colour=colour)
            chart.points([old_x], [old_y], colour=colour, radius=2.5)
        if word in TOY_CORPUS:
            chart.arrow((0, 0), (x, y), word, colour)
        else:
            chart.points([x], [y], colour=colour, radius=6, names=[word])
    return chart


def _format_signed(x: float) -> str:
    return f"{x:z.2f}".replace("-", "−")


def _render_calculation(step: Step) -> Any:
    def format_vector(v: np.ndarray) -> str:
        return f"({_format_signed(v[0])}, {_format_signed(v[1])})"

    w, p = step.before[step.word], step.update.p
    predictions, terms, update_terms = [], [], []
    for k, context in enumerate(step.contexts):
        chip = kit.chip(context, NOISE if k else TRUE)
        score = _format_signed(step.before[context] @ w)
        predictions.append(
            kit.html("{} σ({}) = {:.2f}, should be {}<br>", chip, score, p[k], int(not k))
        )
        terms.append(f"− ln {1 - p[k] if k else p[k]:.2f}")
        coefficient = f"− {step.rate:g} × {p[k]:.2f}" if k else f"+ {step.rate:g} × {1 - p[k]:.2f}"
        update_terms.append(
            kit.html("    {} × {}<br>", coefficient, format_vector(step.before[context]))
        )
    return kit.formula(
        "Centre word {}<br>{}L = {} = <b>{:.2f}</b><br>w ← {}<br>{}    = <b>{}</b><br>"
        "cos(tea, coffee) = {}<br>cos(tea, dog) = {}",
        *(kit.chip(step.word, CENTRE), kit.join(predictions), " ".join(terms), step.update.loss),
        *(format_vector(w), kit.join(update_terms), format_vector(step.update.w)),
        *(
            _format_signed(cosine(step.after["tea"], step.after[other]))
            for other in ("coffee", "dog")
        ),
    )


@explorer
def one_at_a_time() -> Explorer:
    """The trainer's own update, stepped through on vectors of two dimensions."""
    return Stepper(
        "One update at a time",
        train_toy_model,
        lambda steps, i: kit.beside(_plot_vectors(steps, i), _render_calculation(steps[i])),
        rate=kit.scale("Rate, η", [0.01, 0.1, 0.3, 1.0], 0.3),
        k=kit.slider("Negatives, k", 1, 1, 2),
        start=-1,
        presets={"Too timid": {"rate": 0.01}},
    )


def _render_architecture(centre: str, context: list[str], cbow: bool) -> kit.Svg:
    title = (
        "CBOW: 1 update" if cbow else f"Skip-gram: {len(context)} update{'s' * (len(context) > 1)}"
    )
    pairs = [[" + ".join(context), centre]] if cbow else [[centre, word] for word in context]
    svg = kit.Svg(385, 290, title, Table(["predicts", "is predicted"], pairs, title))
    svg.box(1, 1, 383, 288, "none", stroke="#CCCCCC", rx=6)
    svg.text(192, 20, title, 16, font_weight="bold")
    svg.text(60, 46, "w: predicts", 14)
    svg.text(325, 46, "c: is predicted", 14)

    def add_box(x: float, y: float, word: str, colour: str, half_width: int = 50) -> None:
        svg.box(x - half_width, y - 14, 2 * half_width, 28, kit.tint(colour, 0.35), rx=4)
        svg.text(x, y, truncate_text(word, 11), 16)

    add_box(325 if cbow else 60, 170, centre, CENTRE)
    for i, word in enumerate(context):
        y = 170 + 37 * (i - (len(context) - 1) / 2)
        add_box(60 if cbow else 325, y, word, TRUE)
        if cbow:
            svg.line((112, y), (168, 170), width=2)
        else:
            svg.arrow((112, 170), (272, y))
    if cbow:
        add_box(198, 170, "mean", kit.GREY, 30)
        svg.arrow((230, 170), (272, 170))
    return svg


@explorer
def two_architectures(corpus: Corpus, example: str | None = None) -> Explorer:
    """Each window of a sentence, as skip-gram sees it and as CBOW does."""

    def record_steps(sentence: str, window: int) -> list[Any]:
        words, contexts = _parse_windows(corpus, sentence, window)
        return list(zip(words, contexts))

    def render_picture(steps: list[Any], i: int) -> Any:
        words, contexts = map(list, zip(*steps))
        context_words = [words[j] for j in contexts[i]]
        return stack(
            _render_window(words, i, contexts[i]),
            kit.beside(
                *(_render_architecture(words[i], context_words, cbow) for cbow in (False, True))
            ),
            note(
                "The whole sentence costs skip-gram <b>{}</b> updates, and CBOW <b>{}</b>.",
                *(sum(map(len, contexts)), len(words)),
            ),
        )

    return Stepper(
        "Skip-gram and CBOW",
        record_steps,
        render_picture,
        start=3,
        sentence=_create_sentence_box(corpus, example),
        window=kit.slider("Window ±", 2, 1, 3),
    )
