"""Explorers for word contexts: a guessing game, PPMI neighbours and SVD."""

from collections import Counter
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Explorer, explorer, note, stack
from lmcore.explore.vector_semantics.words import (
    create_word_box,
    filter_presets,
    parse_word,
    render_cosine_bars,
    truncate_text,
)
from lmcore.table import Cell, Table
from lmcore.text.interning import intern_tokens
from lmcore.vectors import WordVectors, ppmi, svd, word_context

Sentences = list[list[str]]
MAX_CLUES = 6
WARM_UP = [
    "we keep the ladder behind the shed",
    "the ladder was too heavy for one person to carry",
    "she borrowed a ladder from the people next door",
    "he leaned the ladder against the wall",
    "somebody should hold the ladder while you are up there",
    "she climbed the ladder one rung at a time",
]
HIDDEN_WORDS = ["window", "horse", "winter", "kitchen", "music", "coffee"]
WINDOWS = [1, 2, 5]
_CLUE_ROW = (
    '<tr style="background:none"><td style="text-align:right">{}</td><td>{}</td>'
    '<td style="text-align:left">{}</td></tr>'
)


def _build_rounds(
    sentences: Sentences, title: str, first_word: str | None
) -> dict[str, tuple[str, Sentences]]:
    """Map each round to its hidden word and clues. All but the warm-up come from the corpus."""
    counts = Counter(chain.from_iterable(sentences))
    frequent_words = list(kit.content_words(word for word, _ in counts.most_common(400)))[::20]
    hidden_words = [
        word for word in dict.fromkeys(HIDDEN_WORDS + frequent_words) if counts[word] >= MAX_CLUES
    ]
    rounds = {"Warm-up": ("ladder", [clue.split() for clue in WARM_UP])}
    if first_word is not None:
        if not counts[first_word]:
            raise InputError(f"example={truncate_text(first_word)!r} does not occur in {title}.")
        rounds, hidden_words = {}, list(dict.fromkeys([first_word, *hidden_words]))
    for i, word in enumerate(hidden_words[:6], 1):
        clue_sentences = [sentence for sentence in sentences if word in sentence]
        rounds[f"{title}, word {i}"] = (
            word,
            clue_sentences[:: max(1, len(clue_sentences) // MAX_CLUES)][:MAX_CLUES],
        )
    return rounds


@explorer
def guessing_game(sentences: Sentences, corpus: Corpus, example: str | None = None) -> Explorer:
    """Guess a hidden word from the words around it. ``example`` is the first word to hide."""
    rounds = _build_rounds(sentences, corpus.title, example and parse_word(corpus, example))

    def render_picture(game: str, clues: int, guess: str, reveal: bool) -> Any:
        word, clue_sentences = rounds[game]
        is_correct = corpus.tokenize(guess, lower=True) == [word]
        gap = kit.chip(word, kit.GREEN) if is_correct or reveal else kit.chip("?????", kit.ORANGE)
        lines, data_rows = [], []
        for sentence in clue_sentences[:clues]:
            index = sentence.index(word)
            masked = ["?????" if w == word else w for w in sentence]
            data_rows.append([" ".join(masked[:index]), gap, " ".join(masked[index + 1 :])])
            sides = sentence[max(0, index - 6) : index], sentence[index + 1 : index + 7]
            left, right = (
                " ".join("?????" if w == word else truncate_text(w) for w in s) for s in sides
            )
            lines.append(
                ["… " * (index > 6) + left, gap, right + " …" * (index + 7 < len(sentence))]
            )
        message = "Which one word fits every gap?"
        if is_correct or reveal:
            message = f"{'Yes, it' if is_correct else 'It'} is “{word}”."
        elif guess.strip():
            message = f"Not “{truncate_text(guess.strip())}”. Try again, or take another clue."
        rows = kit.join(kit.html(_CLUE_ROW, *line) for line in lines)
        table = kit.html('<table style="font-size:17px;margin:0">{}</table>', rows)
        table = kit.with_numbers(table, Table(["before", "word", "after"], data_rows))
        return stack(table, kit.message(message, kit.GREEN if is_correct else kit.GREY))

    initial_values = {"clues": 2, "guess": "", "reveal": False}

    def get_actions(game: str, clues: int, **_: Any) -> dict[str, dict[str, Any]]:
        next_round = [*rounds, *rounds][list(rounds).index(game) + 1]
        return {
            "Another clue": {"clues": min(clues + 1, MAX_CLUES)},
            "Next word": {"game": next_round, **initial_values},
        }

    return Explorer(
        "Guess the hidden word",
        render_picture,
        actions=get_actions,
        resets={"game": initial_values},
        game=kit.choice("Round", list(rounds)),
        clues=kit.slider("Clues", 2, 1, MAX_CLUES),
        guess=kit.textbox("Your guess", "", wide=False, append=True),
        reveal=kit.toggle("Give up"),
    )


def _to_float32(vectors: WordVectors) -> WordVectors:
    """Convert to single precision, which halves the memory and the time."""
    return WordVectors(vectors.words, vectors.matrix.astype(np.float32), vectors.columns)


@explorer
def neighbours(
    sentences: Sentences, corpus: Corpus, min_count: int = 10, example: str | None = None
) -> Explorer:
    """A word's nearest neighbours under each window and weighting, and the contexts they share."""
    alphas = {"raw counts": 0, "PPMI": 1, "PPMI, α = 0.75": 0.75}
    interned = intern_tokens(sentences)
    counts = {w: _to_float32(word_context(interned, w, min_count)) for w in reversed(WINDOWS)}

    @lru_cache(1)
    def compute_weights(window: int, alpha: float) -> WordVectors:
        return ppmi(counts[window], alpha) if alpha else counts[window]

    def render_picture(word: str, window: int, weighting: str) -> Any:
        word, vectors = parse_word(corpus, word), compute_weights(window, alphas[weighting])
        if not (nearest := [pair for pair in vectors.most_similar(word, 8) if pair[1] > 0]):
            raise InputError(
                f"No word shares a context with {truncate_text(word)!r}. Try a wider window."
            )
        bars = render_cosine_bars(nearest, "neighbour")
        for row, (other, cosine) in zip(bars.rows, nearest):
            shared = vectors.shared(word, other, 4)
            markup = kit.join(
                (f"{truncate_text(c, 12)} {x / cosine:.0%}" for c, x in shared), " · "
            )
            row.append(Cell(markup, "; ".join(f"{c} {x / cosine}" for c, x in shared)))
        columns = [*bars.columns, "shared contexts, and their shares of the cosine"]
        return Table(columns, bars.rows, f"Nearest to “{truncate_text(word)}” in {corpus.title}")

    presets = {
        "monday, narrow": {"word": "monday", "window": 1},
        "monday, wide": {"word": "monday"},
        "good": {"word": "good", "window": 1},
    }
    return Explorer(
        "Neighbours, and why",
        render_picture,
        word=create_word_box(compute_weights(5, 0.75), corpus, example),
        window=kit.choice("Window ±", WINDOWS, 5),
        weighting=kit.choice("Weighting", list(alphas), "PPMI, α = 0.75"),
        presets=filter_presets(counts[5], presets),
        actions={"Raw counts": {"weighting": "raw counts"}},
    )


def _render_vector(vector: np.ndarray, title: str, colour: str) -> kit.Svg:
    """Render a vector as bars, upwards for a positive entry and downwards for a negative one."""
    nonzero_indices = np.flatnonzero(vector)
    svg = kit.Svg(
        385,
        110,
        title,
        Table(["dimension", "value"], zip(nonzero_indices + 1, vector[nonzero_indices])),
    )
    svg.text(10, 14, title, 15, "start")
    svg.line((10, 68), (375, 68))
    bar_spacing, max_magnitude = 365 / len(vector), abs(vector).max() or 1
    bars = "".join(
        f"M{10 + (j + 0.5) * bar_spacing:.0f} 68v{-38 * vector[j] / max_magnitude:.0f}"
        for j in nonzero_indices
    )
    svg.add("path", d=bars, stroke=colour, stroke_width=min(max(0.7 * bar_spacing, 0.5), 30.0))
    return svg


@explorer
def sparse_and_dense(weights: WordVectors, corpus: Corpus, example: str | None = None) -> Explorer:
    """One word's sparse vector beside its first few SVD dimensions, with the neighbours of each."""
    full_vectors = svd(weights, min(100, len(weights)))
    sizes = [k for k in (2, 5, 10, 20, 50) if k < full_vectors.dim] + [full_vectors.dim]
    vectors_by_dim = {k: WordVectors(full_vectors.words, full_vectors.matrix[:, :k]) for k in sizes}

    def render_picture(word: str, k: int) -> Any:
        word = parse_word(corpus, word)
        nonzero_count = np.count_nonzero(weights[word])
        sides = [
            (
                weights,
                f"Sparse: {weights.dim:,} numbers, {nonzero_count:,} of them not 0",
                kit.BLUE,
            ),
            (vectors_by_dim[k], f"Dense: {k} numbers", kit.ORANGE),
        ]
        pictures = [
            stack(
                _render_vector(v[word], title, colour),
                render_cosine_bars(v.most_similar(word, 8), "neighbour", colour),
            )
            for v, title, colour in sides
        ]
        return stack(
            note("The vector of <i>{}</i> in {}", truncate_text(word), corpus.title),
            kit.beside(*pictures),
        )

    return Explorer(
        "Sparse and dense",
        render_picture,
        word=create_word_box(weights, corpus, example),
        k=kit.scale("Dimensions kept, k", sizes, sizes[-1]),
        presets=filter_presets(
            weights, {"Two dimensions": {"k": sizes[0]}, "monday": {"word": "monday"}}
        ),
    )
