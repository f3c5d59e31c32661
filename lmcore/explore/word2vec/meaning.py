"""Explorers for trained vectors: projection, analogies, bias and polysemy."""

from itertools import cycle, islice
from typing import Any

import numpy as np

from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Axis, Chart, Explorer, explorer, note, stack
from lmcore.explore.kit.svg import estimate_text_width
from lmcore.explore.vector_semantics.words import (
    parse_word,
    render_cosine_bars,
    tokenize_words,
    truncate_text,
)
from lmcore.table import Table
from lmcore.vectors import WordVectors

TOPICS = "coffee milk bread sugar; church priest bible prayer; tax budget income dollars"
MAPS = {
    "A fourth subject": f"{TOPICS}; army enemy troops rifle",
    "Family": "father brother son uncle; mother sister daughter aunt",
    "Opposites": "hot cold; north south; buy sell; black white",
}
ROYAL = "man king woman queen"
ANALOGIES = {
    "King and queen": ROYAL,
    "Pronouns": "he his she her",
    "Plurals": "day days year years",
    "Capitals": "france paris italy rome",
}
JOBS = "maid nurse teacher cook doctor secretary engineer lawyer scientist soldier captain senator"
ADJECTIVES = "lovely pretty sweet gentle strong great brave powerful"
SPRINGS = {
    "word": "spring",
    "first": "the flowers bloom in spring after the winter snow",
    "second": "a steel spring holds the lever against the bolt",
}
BANKS = (
    "we took the boat across the river to the muddy bank",
    "the bank charges interest on every loan and mortgage",
)
STOP_WORD_COUNT = 100  # the most frequent words, which are omitted from a context
MAX_WORDS = 60


def _find_known_words(vectors: WordVectors, corpus: Corpus, text: str) -> list[str]:
    return [word for word in dict.fromkeys(tokenize_words(corpus, text)) if word in vectors]


def _is_covered(vectors: WordVectors, corpus: Corpus, *texts: str) -> bool:
    """Return whether most words of each text have a vector."""
    return all(
        2 * len(_find_known_words(vectors, corpus, t)) > len(set(tokenize_words(corpus, t)))
        for t in texts
    )


def _choose_initial_texts(vectors: WordVectors, corpus: Corpus, *texts: str) -> tuple[str, ...]:
    """Return texts or, if the vectors lack their words, as many words from the vocabulary."""
    if _is_covered(vectors, corpus, *texts):
        return texts
    frequent_words = cycle(list(kit.content_words(vectors.words)) or vectors.words)
    return tuple(" ".join(islice(frequent_words, len(text.split()))) for text in texts)


def _render_unknown_note(vectors: WordVectors, corpus: Corpus, *texts: str) -> Any:
    tokens = dict.fromkeys(t for text in texts for t in corpus.tokenize(text, lower=True))
    unknown = ", ".join(t for t in tokens if t not in vectors and any(map(str.isalnum, t)))
    return note("Left out, having no vector: {}", truncate_text(unknown, 160)) if unknown else None


def _create_map_chart(
    title: str, words: list[str], points: np.ndarray, width: int, height: int
) -> Chart:
    """Create axes with a label for each point. An overlapping label is offset, with a line."""
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    spans = 1.4 * np.ptp(points, axis=0).clip(min=0.1)
    x_axis, y_axis = (
        Axis(f"{ordinal} direction", limits=(centre - span / 2, centre + span / 2))
        for ordinal, centre, span in zip(["first", "second"], middle, spans)
    )
    chart = Chart(title, x_axis, y_axis, width, height)
    rows = zip(words, *points.T.tolist())
    chart.numbers = Table(["word", x_axis.label, y_axis.label], rows, title)
    pixels = np.array([width - 95, height - 90]) / spans
    occupied_boxes = [(x - 5, x + 5, y) for x, y in points * pixels]  # left, right, y
    for word, point in zip(map(truncate_text, words), points):
        x, y = point * pixels
        left, right = x + 7, x + 10 + estimate_text_width(word)
        free_offsets = (
            offset
            for offset in sorted(range(-96, 97, 4), key=abs)
            if not any(
                left < b and a < right and abs(y + offset + 9 - h) < 16
                for a, b, h in occupied_boxes
            )
        )
        offset = next(free_offsets, 0)
        occupied_boxes.append((left, right, y + offset + 9))
        label_position = point + [0, offset / pixels[1]]
        if abs(offset + 9) > 14:
            tip = label_position + np.array([6, 9]) / pixels
            chart.line([point[0], tip[0]], [point[1], tip[1]], colour="#DDDDDD")
        chart.points([label_position[0]], [label_position[1]], colour="none", names=[word])
    return chart


@explorer
def word_map(vectors: WordVectors, corpus: Corpus, example: str | None = None) -> Explorer:
    """Chosen words, flattened to two dimensions. Semicolons divide them into colours."""

    def render_picture(words: str) -> Any:
        groups = [
            group
            for text in words.split(";")
            if (group := _find_known_words(vectors, corpus, text))
        ]
        all_words = list(dict.fromkeys(word for group in groups for word in group))
        if not 3 <= len(all_words) <= MAX_WORDS:
            raise InputError(f"Type 3 to {MAX_WORDS} words that are common in {corpus.title}.")
        points = vectors.project(all_words)
        point_by_word = dict(zip(all_words, points))
        chart = _create_map_chart(
            f"A map of word2vec vectors: {corpus.title}", all_words, points, 780, 430
        )
        for group in groups:
            xs, ys = np.transpose([point_by_word[word] for word in group])
            chart.points(xs, ys, radius=5)
        return stack(chart, _render_unknown_note(vectors, corpus, words))

    return Explorer(
        "A map of words",
        render_picture,
        words=kit.textbox(
            "Words", example or _choose_initial_texts(vectors, corpus, TOPICS)[0], rows=2
        ),
        presets={
            label: {"words": words}
            for label, words in MAPS.items()
            if _is_covered(vectors, corpus, words)
        },
    )


@explorer
def analogies(vectors: WordVectors, corpus: Corpus, example: str | None = None) -> Explorer:
    """The words nearest to b - a + c, and where the hoped-for answer comes among them.

    ``example`` is four words, like "he his she her".
    """

    def render_picture(a: str, b: str, c: str, hoped: str, exclude: bool) -> Any:
        a, b, c, hoped = words = [parse_word(corpus, word) for word in (a, b, c, hoped)]
        points = vectors.project(words)
        ranked = vectors.analogy(a, b, c, len(vectors), exclude)
        chart = _create_map_chart(
            f"The four words, flattened: {corpus.title}", words, points, 420, 300
        )
        chart.arrow(points[0], points[1], colour=kit.BLUE)
        chart.arrow(points[2], points[3], colour=kit.ORANGE)
        chart.points(points[:, 0], points[:, 1], colour=kit.INK)
        rank = next((i for i, (word, _) in enumerate(ranked, 1) if word == hoped), None)
        rank_note = kit.formula(
            "{} − {} + {}:  <i>{}</i> {}",
            *(b, a, c, hoped),
            kit.html("has rank <b>{}</b> of {}.", rank, len(ranked)) if rank else "is barred.",
        )
        bars = render_cosine_bars(ranked[:8], "nearest")
        bars.highlight = {rank - 1} if rank else set()
        return stack(kit.beside(chart, bars), rank_note)

    def parse_question(words: str) -> dict[str, Any]:
        return dict(zip(["a", "b", "c", "hoped"], words.split()))

    labels = {"a": "a", "b": "is to b", "c": "as c", "hoped": "is to"}
    initial_words = (
        example.split() if example else _choose_initial_texts(vectors, corpus, *ROYAL.split())
    )
    if len(initial_words) != 4:
        raise InputError(f'example must be four words, like "he his she her", not {example!r}.')
    boxes = {
        key: kit.textbox(labels[key], word, wide=False) for key, word in zip(labels, initial_words)
    }
    for box in boxes.values():
        box.layout.width = "185px"
    return Explorer(
        "Analogies",
        render_picture,
        **boxes,
        exclude=kit.toggle("Bar a, b and c from the answer", True),
        presets={
            label: parse_question(words)
            for label, words in ANALOGIES.items()
            if _is_covered(vectors, corpus, *words.split())
        },
    )


def compute_bias(vectors: WordVectors, word: str, left: list[str], right: list[str]) -> float:
    """Compute the word's mean cosine with `right`, minus its mean cosine with `left`."""
    means = [np.mean([vectors.similarity(word, other) for other in side]) for side in (left, right)]
    return float(means[1] - means[0])


@explorer
def bias(
    vectors: WordVectors, corpus: Corpus, example: tuple[str, str, str] | None = None
) -> Explorer:
    """Which of two groups of words each word lies nearer to. ``example`` fills the three boxes."""

    def render_picture(words: str, left: str, right: str) -> Any:
        target_words, *sides = (
            _find_known_words(vectors, corpus, text) for text in (words, left, right)
        )
        if not all(1 <= len(group) <= 14 for group in (target_words, *sides)):
            raise InputError(f"Each box needs 1 to 14 words that are common in {corpus.title}.")
        biases = sorted((compute_bias(vectors, word, *sides), word) for word in target_words)
        limit = 1.1 * max(0.1, *(abs(value) for value, _ in biases))
        side_labels = [truncate_text(", ".join(side), 30) for side in sides]
        chart = Chart(
            f"Difference in mean cosine: {corpus.title}",
            Axis(
                f"← nearer to {side_labels[0]}   |   nearer to {side_labels[1]} →",
                limits=(-limit, limit),
            ),
            Axis(
                "",
                limits=(-0.7, len(biases) - 0.3),
                ticks={i: truncate_text(w, 16) for i, (_, w) in enumerate(biases)},
            ),
            height=400,
        )
        chart.rule(x=0)
        for i, (value, _) in enumerate(biases):
            colour = kit.ORANGE if value > 0 else kit.BLUE
            chart.line([0, value], [i, i], colour=colour)
            chart.points([value], [i], colour=colour, radius=6)
        chart.numbers = Table(
            ["word", "lean"], [[word, value] for value, word in biases], chart.title
        )
        return stack(chart, _render_unknown_note(vectors, corpus, words, left, right))

    words, left, right = example or _choose_initial_texts(
        vectors, corpus, JOBS, "he his man", "she her woman"
    )
    return Explorer(
        "What the corpus takes for granted",
        render_picture,
        words=kit.textbox("Words", words),
        left=kit.textbox("One side", left, wide=False),
        right=kit.textbox("The other", right, wide=False),
        presets={"Adjectives": {"words": ADJECTIVES}}
        if _is_covered(vectors, corpus, ADJECTIVES)
        else {},
    )


def find_contextual_neighbours(
    vectors: WordVectors, word: str, words: list[str], share: float
) -> list[tuple[str, float]]:
    """Find the neighbours of a weighted mean of a word and its sentence, outside the sentence."""
    (word_vector,) = vectors.unit([word])
    if word not in words:
        raise InputError(f"Both sentences must hold the word {truncate_text(word)!r}.")
    content_words = [
        other
        for other in words
        if vectors.get_row_index(other) >= STOP_WORD_COUNT and other != word
    ]
    context = vectors.unit(content_words).mean(axis=0) if content_words else word_vector
    neighbours = vectors.most_similar((1 - share) * word_vector + share * context, 8 + len(words))
    return neighbours if not share else [pair for pair in neighbours if pair[0] not in words]


def _choose_example_sentences(vectors: WordVectors, corpus: Corpus) -> tuple[str, ...]:
    """Return a word and two sentences that contain it: BANKS, or else two corpus excerpts."""
    if _is_covered(vectors, corpus, "bank", *BANKS):
        return "bank", *BANKS
    word = next(kit.content_words(vectors.words), vectors.words[0])
    excerpts = [s[max(0, s.index(word) - 5) :][:11] for s in corpus.lowered if word in s] or [
        [word]
    ]
    return word, " ".join(excerpts[0]), " ".join(excerpts[-1])


@explorer
def in_context(
    vectors: WordVectors, corpus: Corpus, example: tuple[str, str, str] | None = None
) -> Explorer:
    """One word in two sentences. Its vector is the same in both, until context is mixed in.

    ``example`` is the word and the two sentences.
    """

    def render_picture(word: str, first: str, second: str, share: float) -> Any:
        word, sides = parse_word(corpus, word), []
        for sentence, label, colour in [(first, "first", kit.BLUE), (second, "second", kit.ORANGE)]:
            mixed = find_contextual_neighbours(
                vectors, word, _find_known_words(vectors, corpus, sentence), share
            )
            neighbours = [pair for pair in mixed if pair[0] != word]
            sides.append(render_cosine_bars(neighbours[:8], f"in the {label} sentence", colour))
        mix = kit.formula(
            "Nearest in {} to  {:.1f} × <i>{}</i> + {:.1f} × the sentence's other words",
            *(corpus.title, 1 - share, truncate_text(word), share),
        )
        return stack(mix, kit.beside(*sides), _render_unknown_note(vectors, corpus, first, second))

    word, first, second = example or _choose_example_sentences(vectors, corpus)
    has_spring_words = _is_covered(vectors, corpus, *SPRINGS.values())
    return Explorer(
        "One vector, two senses",
        render_picture,
        first=kit.textbox("First", first),
        second=kit.textbox("Second", second),
        word=kit.textbox("Word", word, wide=False),
        share=kit.slider("Share of context", 0.0, 0.0, 1.0, 0.1),
        actions={"Mix in context": {"share": 0.7}},
        presets={"spring": {**SPRINGS, "share": 0.7}} if has_spring_words else {},
    )
