"""Explorers for training progress, and for comparing learned and counted vectors."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from lmcore import corpora
from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Axis, Chart, Explorer, explorer, note, stack
from lmcore.explore.vector_semantics.words import (
    create_word_box,
    filter_presets,
    parse_word,
    render_cosine_bars,
    truncate_text,
)
from lmcore.progress import track_progress
from lmcore.table import Cell, Table, number
from lmcore.vectors import Word2Vec, WordVectors
from lmcore.vectors.word2vec import ARCHITECTURES

Methods = Mapping[str, WordVectors]


def _render_loss_and_neighbours(
    losses: list[float], epoch: int, vectors: WordVectors, word: str, corpus: Corpus
) -> Any:
    epochs = range(1, len(losses) + 1)
    ticks = {e: str(e) for e in epochs if e == 1 or e % max(1, len(losses) // 5) == 0}
    chart = Chart(f"Loss: {corpus.title}", Axis("epoch", ticks=ticks), Axis("mean loss"), 420, 300)
    chart.line(epochs, losses)
    chart.mark_point(epoch, losses[epoch - 1], kit.ORANGE)
    neighbours = vectors.most_similar(word := parse_word(corpus, word))
    return kit.beside(chart, render_cosine_bars(neighbours, f"near “{truncate_text(word, 14)}”"))


@explorer
def by_epoch(
    snapshots: Mapping[int, WordVectors],
    losses: list[float],
    corpus: Corpus,
    example: str | None = None,
) -> Explorer:
    """The loss, and a word's neighbours as they stood after each epoch."""

    def render_picture(word: str, epoch: int) -> Any:
        return _render_loss_and_neighbours(losses, epoch, snapshots[epoch], word, corpus)

    first, last = min(snapshots), max(snapshots)
    presets = {
        "Last epoch": {"epoch": last},
        **{w: {"word": w, "epoch": last} for w in ("church", "hot")},
    }
    return Explorer(
        "Neighbours, epoch by epoch",
        render_picture,
        word=create_word_box(snapshots[last], corpus, example),
        epoch=kit.scale("After epoch", sorted(snapshots), first),
        presets=filter_presets(snapshots[last], presets),
    )


def scoreboard(methods: Methods, corpus: Corpus) -> Any:
    """Each method's scores on the three test sets, with how much of each test was tried."""
    try:
        datasets = [corpora.similarity_pairs(test) for test in ("wordsim353", "simlex999")]
        questions, rows = corpora.analogies(), []
        for method, vectors in track_progress("Scoring", methods.items()):
            similarity_scores = [vectors.score_similarity(pairs) for pairs in datasets]
            analogy_score = vectors.score_analogies(questions)
            rows.append(
                [
                    method,
                    *(number(s.spearman, ".2f") for s in similarity_scores),
                    analogy_score.right,
                ]
            )
    except InputError as error:
        return kit.message(str(error))
    coverage = [f"{s.used} of {s.total}" for s in similarity_scores] + [
        f"{analogy_score.tried:,} of {analogy_score.total:,}"
    ]
    columns = [f"trained on {corpus.title}", "WordSim-353", "SimLex-999", "analogies right"]
    caption = "Tried: {} and {} pairs, and {} analogies.".format(*coverage)
    return Table(columns, rows, caption)


@explorer
def side_by_side(methods: Methods, corpus: Corpus, example: str | None = None) -> Explorer:
    """One word's neighbours by each method. A word that all of them find is marked."""
    first = next(iter(methods.values()))

    def render_picture(word: str) -> Any:
        word = parse_word(corpus, word)
        neighbour_lists = [
            [other for other, _ in v.most_similar(word, 8)] for v in methods.values()
        ]
        common_words = set.intersection(*map(set, neighbour_lists))
        rows = [
            [
                Cell(
                    kit.chip(truncate_text(w, 18), kit.GREEN, strength=0.4 * (w in common_words)), w
                )
                for w in row
            ]
            for row in zip(*neighbour_lists)
        ]
        caption = (
            f"Nearest to “{truncate_text(word)}” in {corpus.title}. Green words are in every list."
        )
        return Table(list(methods), rows, caption)

    return Explorer(
        "Counted and learned",
        render_picture,
        word=create_word_box(first, corpus, example, "monday"),
        presets=filter_presets(
            first, {word: {"word": word} for word in ("coffee", "three", "violin")}
        ),
    )


@explorer
def playground(corpus: Corpus, example: str | None = None) -> Explorer:
    """Train on any text. It opens with as many epochs as take about a second."""
    sentences = corpus.lowered
    token_count = sum(map(len, sentences))
    epoch_choices = [n for n in (1, 2, 5, 10, 20, 50) if n == 1 or n * token_count <= 25_000_000]
    initial_epochs = max(n for n in epoch_choices if n == 1 or n * token_count <= 1_500_000)
    min_count, subsample = (5, 1e-3) if token_count > 10_000 else (1, 0)

    @lru_cache(1)
    def train_model(architecture: str, window: int, epochs: int) -> Word2Vec:
        return Word2Vec(
            window=window,
            epochs=epochs,
            min_count=min_count,
            subsample=subsample,
            architecture=architecture,
        ).fit(sentences)

    def render_picture(word: str, architecture: str, window: int, epochs: int) -> Any:
        model = train_model(architecture, window, epochs)
        picture = _render_loss_and_neighbours(model.losses, epochs, model.vectors, word, corpus)
        return stack(picture, note("{} tokens gave {} vectors.", token_count, len(model.vectors)))

    return Explorer(
        "Train your own",
        render_picture,
        slow=["architecture", "window", "epochs"],
        run="Train",
        word=create_word_box(
            train_model(ARCHITECTURES[0], 5, initial_epochs).vectors, corpus, example
        ),
        architecture=kit.choice("Architecture", ARCHITECTURES),
        window=kit.slider("Window ±", 5, 1, 10),
        epochs=kit.scale("Epochs", epoch_choices, initial_epochs),
    )
