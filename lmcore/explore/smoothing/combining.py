"""Smoothers that combine orders, and a comparison of all the smoothers."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import permutations
from typing import Any

import numpy as np

from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Axis, Chart, Explorer, Stepper, chip, explorer, note, stack
from lmcore.explore.phrases import NGRAM_NAMES, format_conditional, parse_phrase
from lmcore.ngram import (
    Interpolation,
    Katz,
    KneserNey,
    NgramCounts,
    NgramModel,
    Step,
    StupidBackoff,
)
from lmcore.ngram.model import Smoothing
from lmcore.table import Table, number
from lmcore.text import BOS

Sentences = list[list[str]]


def _parse_phrase(text: str, counts: NgramCounts, corpus: Corpus) -> tuple[str, list[str], Any]:
    """Return the last word of `text`, its history, and notes on unknown or ignored tokens."""
    *history, word = tokens = parse_phrase(text, corpus)
    if word == BOS:
        raise InputError("<s> is never predicted. Type a word after it.")
    history = history[1 - counts.order :]
    message = (
        f"A {NGRAM_NAMES.get(counts.order, 'model')} sees only the last {counts.order} tokens."
    )
    truncation_note = kit.aside(message) if len(tokens) > counts.order else None
    return (
        word,
        history,
        kit.join([kit.unknown_note([*history, word], counts.vocabulary), truncation_note]),
    )


def find_example_phrases(counts: NgramCounts, corpus: Corpus) -> dict[str, str]:
    """Find three phrases whose longest seen n-gram is the trigram, bigram and unigram."""
    frequent_trigrams = [g for g, _ in counts.most_common(3, 300) if all(map(str.isalpha, g))][:40]
    words = list(kit.content_words(counts.vocabulary))[:10]

    def choose_phrase(
        default_text: str, alternatives: Iterable[Sequence[str]], longest: int
    ) -> str:
        def is_suitable(text: str) -> bool:
            ngram = parse_phrase(text, corpus)[-3:]
            seen_orders = [n for n in range(1, len(ngram) + 1) if counts.count(ngram[-n:])]
            return (
                all(w in counts.vocabulary for w in ngram)
                and max(seen_orders, default=0) == longest
            )

        return kit.example(None, default_text, map(" ".join, alternatives), is_suitable)

    unseen_trigrams = (
        (u, v, w)
        for _, v, w in frequent_trigrams
        for u, _ in counts.preceding(v)[:5]
        if u.isalpha()
    )
    return {
        "Trigram seen": choose_phrase("opened the door", frequent_trigrams, 3),
        "Only the bigram": choose_phrase("painted the door", unseen_trigrams, 2),
        "Only the word": choose_phrase("painted purple door", permutations(words, 3), 1),
    }


def _create_phrase_box(text: str) -> Any:
    return kit.textbox("History, then word", text)


@explorer
def backoff(
    counts: NgramCounts, corpus: Corpus, start: str = "Katz", example: str | None = None
) -> Explorer:
    """Down from the longest history to the first that has an answer, and back up."""
    smoothers = {"Katz": Katz(), "Stupid backoff": StupidBackoff(), "Kneser-Ney": KneserNey(0.75)}
    get_model = cache(lambda method: NgramModel(counts.order, smoothers[method]).fit(counts))

    def record_steps(text: str, method: str) -> list[tuple[list[Step], float, Any]]:
        word, history, remarks = _parse_phrase(text, counts, corpus)
        steps = get_model(method).explain(word, history).steps
        return [(steps, get_model(method).distribution(history).p.sum(), remarks)] * (
            len(steps) + 1
        )

    def render_picture(frames: list[tuple[list[Step], float, Any]], i: int) -> Any:
        steps, total, remarks = frames[i]
        is_last, tokens = i == len(steps), [*steps[0].history, steps[0].word]
        active_length = len(tokens) if is_last else steps[i].order
        row = [
            chip(token, kit.BLUE if len(tokens) - j <= active_length else kit.GREY, strength=0.3)
            for j, token in enumerate(tokens[:-1])
        ]
        rows = [
            [s.name, s.numbers.get("count"), s.numbers.get("total"), s.own, s.weight]
            + [s.probability if is_last else None]
            for s in steps[: i + 1]
        ]
        columns = [f"in {corpus.title}", "count", "total", "first term", "weight", "result"]
        table = Table(columns, rows, highlight=[0 if is_last else i])
        if is_last:
            recurrence = kit.join(kit.html("{} = {}<br>", s.name, s.formula) for s in steps[::-1])
            sum_template = (
                "{}Over all outcomes after this history, the results sum to <b>{:.3f}</b>."
            )
            formula_view = kit.formula(sum_template, recurrence, total)
        else:
            formula_view = _render_step(steps[i], steps[i + 1 :])
        return stack(kit.chips([*row, chip(tokens[-1], kit.ORANGE)]), remarks, table, formula_view)

    texts = find_example_phrases(counts, corpus)
    default_text = {"Katz": "Only the word", "Stupid backoff": "Only the bigram"}.get(start)
    return Stepper(
        f"{start}, step by step",
        record_steps,
        render_picture,
        start=-1,
        text=_create_phrase_box(example or texts[default_text or "Trigram seen"]),
        method=kit.choice("Method", list(smoothers), start),
        presets={label: {"text": text} for label, text in texts.items()},
        keep=["method"],
    )


def _render_step(step: Step, lower_steps: list[Step]) -> Any:
    remark = f"{step.remark.capitalize()}. " if step.remark else ""
    if not lower_steps:
        return kit.formula("{} = {}<br>{}The chain stops here.", step.name, step.formula, remark)
    return kit.formula(
        "{} = {} + {} × <b>{}</b><br>{}Go down one order.",
        *(step.name, step.own_formula, step.weight_formula, lower_steps[0].name, remark),
    )


@explorer
def interpolation(
    counts: NgramCounts, dev: Sentences, corpus: Corpus, example: str | None = None
) -> Explorer:
    """Set the weights by hand, and try to beat the ones fitted on held-out text."""
    events = counts.events(dev)
    fitted_model = NgramModel(3, Interpolation(held_out=events)).fit(counts)
    uniform, unigram, bigram, trigram = fitted_model.smoothing.weights
    fitted_percents = [
        max(round(100 * weight), 1) for weight in (uniform + unigram, bigram, trigram)
    ]

    def build_mixture(raw_weights: list[int]) -> NgramModel:
        return fitted_model.with_smoothing(
            Interpolation([raw_weight / sum(raw_weights) for raw_weight in raw_weights])
        )

    fitted_score = -build_mixture(fitted_percents).cross_entropy(events)

    def render_picture(
        text: str, unigram_percent: int, bigram_percent: int, trigram_percent: int
    ) -> Any:
        weights = np.array([unigram_percent, bigram_percent, trigram_percent]) / (
            unigram_percent + bigram_percent + trigram_percent
        )
        model = build_mixture([unigram_percent, bigram_percent, trigram_percent])
        word, history, remarks = _parse_phrase(text, counts, corpus)
        explanation, parts, remaining_weight = (
            model.explain(word, history),
            dict.fromkeys(NGRAM_NAMES, 0.0),
            1.0,
        )
        for step in explanation.steps:
            parts[max(step.order, 1)] += remaining_weight * step.own
            remaining_weight *= step.weight
        labels = [f"{NGRAM_NAMES[n]}, λ = {weight:.2f}" for n, weight in zip(NGRAM_NAMES, weights)]
        columns = "estimate", f"its part of {format_conditional(word, history)}"
        table = kit.bars(labels, list(parts.values()), columns, "", kit.PALETTE[:3])
        summary = kit.formula(
            "The parts sum to {:.4g}.<br>"
            "Average log₂ probability of development text from {}: <b>{:.3f}</b>.<br>"
            "The fitted weights, {:.2f}, {:.2f} and {:.2f}, give {:.3f}.",
            *(explanation.probability, corpus.title, -model.cross_entropy(events)),
            *(*(raw_weight / sum(fitted_percents) for raw_weight in fitted_percents), fitted_score),
        )
        return stack(table, remarks, summary)

    def seen_orders(text: str) -> bool:
        words = parse_phrase(text, corpus)
        return all(word in counts.vocabulary for word in words) and counts.count(words[-3:]) > 0

    initial_text = kit.example(
        example, "at the door", [find_example_phrases(counts, corpus)["Trigram seen"]], seen_orders
    )
    return Explorer(
        "Mixing three orders",
        render_picture,
        text=_create_phrase_box(initial_text),
        unigram_percent=kit.slider("Unigram weight", 30, 1, 100),
        bigram_percent=kit.slider("Bigram weight", 30, 0, 100),
        trigram_percent=kit.slider("Trigram weight", 30, 0, 100),
        presets={
            "Trust the trigram": {"unigram_percent": 1, "bigram_percent": 1, "trigram_percent": 98},
            "Trust the unigram": {"unigram_percent": 98, "bigram_percent": 1, "trigram_percent": 1},
            "Fitted": dict(
                zip(["unigram_percent", "bigram_percent", "trigram_percent"], fitted_percents)
            ),
        },
    )


def find_narrow_words(counts: NgramCounts, k: int) -> list[str]:
    """Find `k` frequent words with the lowest ratio of continuation count to count."""
    count, continuation_count = counts[1].count[:-1], counts.get_continuation_table(1).count[:-1]
    frequent = np.flatnonzero(
        (count >= min(25, np.percentile(count, 90))) & (2 * continuation_count < count)
    )
    ranked = frequent[np.argsort(continuation_count[frequent] / count[frequent], kind="stable")]
    words = filter(str.isalpha, counts.vocabulary.decode(ranked[:100]))
    return [word for word in words if counts.preceding(word)[0][0].isalpha()][:k]


@explorer
def continuations(counts: NgramCounts, corpus: Corpus, example: str | None = None) -> Explorer:
    """Each word's count, against the number of different words that it follows."""
    count, continuation_count = counts[1].count, counts.get_continuation_table(1).count
    # Round to a coarse grid, so that coincident points are plotted once.
    points = np.column_stack([count, continuation_count])[count > 0]
    grid_points = 10 ** (np.unique((np.log10(points) * 30).round(), axis=0) / 30)
    narrow_words, name = find_narrow_words(counts, 4), corpus.title
    word_rows = zip(counts.vocabulary, count.tolist(), continuation_count.tolist())
    data = Table(["word", "count", "continuation count"], (r for r in word_rows if r[1]), name)

    def is_known(word: str) -> bool:
        return word in counts.vocabulary and count[counts.vocabulary[word]] > 0

    def render_picture(text: str) -> Any:
        typed = kit.entered(list(dict.fromkeys(corpus.tokenize(text, lower=True))), 6, "words")
        if not (words := [word for word in typed if is_known(word)]):
            raise InputError(f"Those words are not in the vocabulary of {name}. Try others.")
        axes = Axis("count", log=True), Axis("continuation count", log=True)
        chart = Chart(f"Counts and continuation counts: {name}", *axes, height=300)
        chart.numbers = data
        chart.points(grid_points[:, 0], grid_points[:, 1], colour="#cccccc", radius=2)
        alternatives = [word for word in narrow_words if word not in words]
        for group, label, colour in [
            (words, "yours", kit.BLUE),
            (alternatives, "narrowest", kit.ORANGE),
        ]:
            ids = counts.vocabulary.encode(group)
            chart.points(count[ids], continuation_count[ids], label, colour, 5, group)
        rows = []
        for word, w in zip(words, counts.vocabulary.encode(words)):
            predecessors = ", ".join(f"{h} ({n:,})" for h, n in counts.preceding(word)[:4])
            rows.append([word, count[w], continuation_count[w], predecessors])
        missing = ", ".join(f"“{word}”" for word in typed if word not in words)
        return stack(
            chart,
            Table(["word", "count", "continuation count", "mostly after"], rows),
            note("Left out, as the vocabulary has no count for it: {}.", missing)
            if missing
            else None,
        )

    def is_suitable(text: str) -> bool:
        return all(map(is_known, corpus.tokenize(text, lower=True)))

    ranked = [word for word in counts.vocabulary if word.isalpha()]
    pair = " ".join([*narrow_words[:1], *list(kit.content_words(ranked))[:1]])
    presets = {
        "The narrowest": " ".join(narrow_words),
        "Words that go anywhere": kit.example(
            None, "and or with", [" ".join(ranked[:3])], is_suitable
        ),
    }
    return Explorer(
        "Frequent, but only in one place",
        render_picture,
        text=kit.textbox("Words", kit.example(example, "francisco anxious", [pair], is_suitable)),
        presets={label: {"text": text} for label, text in presets.items() if text},
    )


@explorer
def contest(
    counts: NgramCounts,
    smoothers: Mapping[str, Smoothing],
    test: Sentences,
    corpus: Corpus,
    example: str | None = None,
) -> Explorer:
    """Every smoother on the same counts, the same vocabulary and the same test text."""
    events = counts.events(test)
    models = {label: NgramModel(counts.order, s).fit(counts) for label, s in smoothers.items()}
    scores = {
        label: -model.evaluate(events).cross_entropy
        for label, model in models.items()
        if not model.smoothing.fault
    }
    best_indices = [list(models).index(max(scores, key=scores.__getitem__))] if scores else []
    fault_notes = [
        kit.aside(f"“{label}” {model.smoothing.fault}, so it cannot compete.")
        for label, model in models.items()
        if label not in scores
    ]

    def render_picture(text: str) -> Any:
        word, history, remarks = _parse_phrase(text, counts, corpus)
        rows = []
        for label, model in models.items():
            p, total = model.prob(word, history), model.distribution(history).p.sum()
            probability_cell = number(p, ".6f" if p >= 1e-5 else ".2g")
            rows.append(
                [label, probability_cell, number(total, ".6f"), number(scores.get(label), ".2f")]
            )
        columns = ["smoother", format_conditional(word, history), "sum over outcomes", "test text"]
        conditions_note = note(
            "{}, order {}, {} outcomes. Last column: average log₂ probability of {} tokens.",
            *(corpus.title, counts.order, counts.V, len(events.word)),
        )
        return stack(
            Table(columns, rows, highlight=best_indices), remarks, conditions_note, *fault_notes
        )

    texts = find_example_phrases(counts, corpus)
    return Explorer(
        "A fair contest",
        render_picture,
        text=_create_phrase_box(example or texts["Only the bigram"]),
        presets={label: {"text": text} for label, text in texts.items()},
    )
