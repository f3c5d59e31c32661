"""Perplexity as a function of order, training size, domain and vocabulary."""

from collections import Counter
from itertools import accumulate, chain, product
from typing import Any

import numpy as np

from lmcore import corpora
from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Axis, Chart, Explorer, chip, explorer, note, stack
from lmcore.explore.phrases import parse_sentences
from lmcore.ngram import AddK, Evaluation, KneserNey, NgramCounts, NgramModel
from lmcore.progress import map_in_threads, track_progress
from lmcore.table import Table
from lmcore.text import UNK, Vocabulary
from lmcore.text.frequencies import find_top_indices
from lmcore.text.interning import intern_tokens

Sentences = list[list[str]]
ORDERS = range(1, 6)
DOMAINS = {
    "time-machine": "Wells",
    "brown": "Brown",
    "inaugural": "inaugurals",
    "shakespeare": "Shakespeare",
    "python-docs": "Python docs",
    "sample-tagged": "built-in sample",
}


def _count_tokens(sentences: Sentences) -> int:
    return sum(map(len, sentences))


def _keep_alphabetic(sentences: Sentences) -> Sentences:
    """Keep only alphabetic tokens, because corpora tokenize the others differently."""
    return [words for s in sentences if (words := list(filter(str.isalpha, s)))]


def _subsample_sentences(sentences: Sentences, max_tokens: int) -> Sentences:
    """Select evenly spaced sentences, with at most `max_tokens` tokens in total."""
    spaced = sentences[:: max(_count_tokens(sentences) // max_tokens, 1)]
    return [s for s, end in zip(spaced, accumulate(map(len, spaced))) if end <= max_tokens]


@explorer
def learning_curves(
    train: Sentences, dev: Sentences, vocabulary: Vocabulary, name: str
) -> Explorer:
    """Perplexity on training and held-out text, by order and by the amount of training text."""
    smoothers = {"Kneser-Ney": KneserNey(), "add-k, k = 0.001": AddK(0.001)}
    parts = {_count_tokens(part): part for part in (train[::step] for step in (64, 16, 4, 1))}
    sizes, perplexities, held_out = sorted(parts), {}, intern_tokens(dev)

    def evaluate_size(size: int) -> None:
        counts = NgramCounts(parts[size], ORDERS[-1], vocabulary=vocabulary)
        train_sample = parts[size][:: max(len(parts[size]) // 1000, 1)]
        texts = {"training": counts.events(train_sample), "held-out": counts.events(held_out)}
        for (method, smoothing), n in product(smoothers.items(), ORDERS):
            model = NgramModel(n, smoothing).fit(counts)
            for text, events in texts.items():
                perplexities[method, text, size, n] = model.perplexity(events)

    map_in_threads("Training", evaluate_size, sizes[::-1])

    def render_picture(order: int, size: int, method: str) -> Any:
        values = [value for key, value in perplexities.items() if key[0] == method]
        y_axis = Axis("perplexity", True, (min(values) / 1.3, max(values) * 1.3))
        order_axis = Axis("order n", ticks={n: str(n) for n in ORDERS})
        size_axis = Axis("training tokens", True, ticks={s: f"{s / 1000:.3g}k" for s in sizes})
        left = Chart(f"By order: {name}", order_axis, y_axis, 385, 330)
        right = Chart(f"By amount of text: {name}", size_axis, y_axis, 385, 330)
        selected = {
            text: perplexities[method, text, size, order] for text in ("training", "held-out")
        }
        for text, colour in zip(selected, [kit.BLUE, kit.ORANGE]):
            left.line(ORDERS, [perplexities[method, text, size, n] for n in ORDERS], text, colour)
            right.line(sizes, [perplexities[method, text, s, order] for s in sizes], text, colour)
            left.mark_point(order, selected[text], colour)
            right.mark_point(size, selected[text], colour)
        summary = "Order {} from {} tokens: {:,.1f} on its training text, <b>{:,.1f}</b> held out."
        return stack(kit.beside(left, right), note(summary, order, size, *selected.values()))

    return Explorer(
        "Training text flatters",
        render_picture,
        order=kit.slider("Order n", 3, 1, ORDERS[-1]),
        size=kit.scale("Training tokens", sizes, sizes[-1]),
        method=kit.choice("Smoothing", list(smoothers)),
        presets={
            "Order 5": {"order": 5},
            "Little text": {"size": sizes[0]},
            "Poor smoothing": {"method": list(smoothers)[-1]},
        },
    )


@explorer
def domains(
    corpus: Corpus | None = None, example: str = "The function returns a new list."
) -> Explorer:
    """Models of equal size from ``corpus`` and other kinds of text, each tried on every kind."""
    texts, tokenizer_corpus = {}, corpora.load("python-docs")
    keys = [key for key in DOMAINS if corpora.available(key)]
    if corpus and corpus.name not in keys:
        keys.insert(0, corpus.name)
    for key in track_progress("Reading", keys[:5]):
        source = corpus if corpus and key == corpus.name else corpora.load(key)
        sentences = _keep_alphabetic(source.lowered)
        texts[DOMAINS.get(key, source.title)] = _subsample_sentences(sentences, 31_000)
    if min(map(len, texts.values())) < 10:
        raise InputError("This needs ten sentences or more of each kind of text.")
    size = min(map(_count_tokens, texts.values()))
    texts = {label: _subsample_sentences(text, size) for label, text in texts.items()}
    train = {label: [s for i, s in enumerate(t) if i % 10 != 9] for label, t in texts.items()}
    shared_vocabulary = Vocabulary(
        Counter(chain.from_iterable(chain(*train.values()))), min_count=2
    )
    counts = {
        label: NgramCounts(text, 3, vocabulary=shared_vocabulary) for label, text in train.items()
    }
    models = {n: [NgramModel(n).fit(c) for c in counts.values()] for n in (1, 2, 3)}
    tests = [[c.events(text[9::10]) for text in texts.values()] for c in counts.values()]
    grids = {n: [list(map(m.perplexity, row)) for m, row in zip(models[n], tests)] for n in models}

    def render_picture(text: str, order: int) -> Any:
        typed = kit.entered(
            _keep_alphabetic(parse_sentences(text, tokenizer_corpus)), unit="sentences"
        )
        grid = [[*row, m.perplexity(typed)] for row, m in zip(grids[order], models[order])]
        best_cells = [(column.index(min(column)), j) for j, column in enumerate(zip(*grid))]
        table = kit.heatmap(
            list(texts),
            [*texts, "your sentence"],
            grid,
            "Perplexity. The lowest in each column is framed.",
            "trained ↓ tested →",
            "{:,.0f}".format,
            best_cells,
        )
        summary_template = "Each model learned from about {:,.0f} words, and all share {} outcomes."
        summary_template += " Only words that are all letters count."
        unknown_note = kit.unknown_note(
            [word for words in typed for word in words], shared_vocabulary
        )
        return stack(
            table, note(summary_template, round(0.9 * size, -2), models[1][0].trie.V), unknown_note
        )

    return Explorer(
        "A model of what?",
        render_picture,
        text=kit.textbox("Sentence", example),
        order=kit.slider("Order n", 3, 1, 3),
        presets={
            "A speech": {"text": "We must defend the freedom of our nation."},
            "A play": {"text": "My lord, I pray thee, speak no more."},
            "A story": {"text": "I felt something cold in the darkness."},
        },
    )


@explorer
def small_vocabulary(train: Sentences, dev: Sentences, name: str) -> Explorer:
    """Shrink the vocabulary, and watch perplexity fall as the model learns less."""
    text = intern_tokens(train)
    ranked = [text.types[i] for i in find_top_indices(np.bincount(text.ids), len(text.types))]
    if not dev:
        raise InputError(f"This needs held-out sentences, and {name} has too few.")
    sizes = [size for size in (0, 10, 100, 1000, 10_000) if size < len(ranked)] + [len(ranked)]
    vocabularies = {size: Vocabulary(ranked[:size]) for size in sizes}
    held_out = intern_tokens(dev)

    def evaluate_size(size: int) -> Evaluation:
        return NgramModel(2).fit(NgramCounts(text, 2, vocabulary=ranked[:size])).evaluate(held_out)

    results = dict(zip(sizes, map_in_threads("Training", evaluate_size, sizes[::-1])[::-1]))

    def is_known(text: str) -> bool:
        return not vocabularies[sizes[-1]].unknown_rate(text.split())

    default_text = "the doctor said that a glass of warm milk would help him to sleep"
    sentence = kit.example(None, default_text, kit.short_sentences(train, 8, 14), is_known).split()

    def render_picture(size: int) -> Any:
        result, indices = results[size], range(len(sizes))
        x_axis = Axis("words kept", ticks={i: f"{s:,}" for i, s in enumerate(sizes)})
        chart = Chart(f"Bigram models of {name}", x_axis, Axis("held-out perplexity"), height=270)
        chart.columns(indices, [r.perplexity for r in results.values()], colour=kit.SKY)
        chart.columns([sizes.index(size)], [result.perplexity], colour=kit.BLUE)
        rows = [
            [word_count, r.perplexity, r.unknown / r.tokens] for word_count, r in results.items()
        ]
        columns = ["words kept", "held-out perplexity", "share of tokens unknown"]
        chart.numbers = Table(columns, rows, chart.title)
        row = [
            chip(word, kit.GREY) if word in vocabularies[size] else chip(UNK) for word in sentence
        ]
        summary = "Perplexity <b>{:,.1f}</b>, with {:.1%} of the tokens unknown. The model sees:"
        unknown_rate = result.unknown / result.tokens
        return stack(chart, note(summary, result.perplexity, unknown_rate), kit.chips(row))

    return Explorer(
        "How to cheat",
        render_picture,
        size=kit.scale("Words kept", sizes, sizes[:3][-1]),
        presets={"Every word": {"size": sizes[-1]}, "No words at all": {"size": 0}},
    )
