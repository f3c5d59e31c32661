"""The probability of a sentence: its factors, the table that they come from, and their product."""

import math
from typing import Any

import numpy as np

from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Axis, Chart, Explorer, Stepper, chip, explorer, note, stack
from lmcore.explore.phrases import (
    MAX_WORDS,
    fit_unsmoothed_models,
    format_conditional,
    parse_sentence,
    render_top_words,
)
from lmcore.ngram import MLE, NgramCounts, NgramModel
from lmcore.table import Cell, format_value, number
from lmcore.text import BOS, EOS


@explorer
def chain_rule(
    counts: NgramCounts, corpus: Corpus, order: int, example: str | None = None
) -> Explorer:
    """The probability of a typed sentence, one factor at a time."""
    models, name = fit_unsmoothed_models(counts), corpus.title

    def record_steps(text: str, order: int) -> list[tuple[str, Any]]:
        tokens = [BOS, *parse_sentence(text, corpus), EOS]
        explain = models[order].explain
        return [(tokens[i], explain(tokens[i], tokens[:i]).steps[0]) for i in range(1, len(tokens))]

    def render_picture(steps: list[tuple[str, Any]], i: int) -> Any:
        tokens, (word, step) = [BOS, *(token for token, _ in steps)], steps[i]
        factors = [step.probability for _, step in steps[: i + 1]]
        history_start = i + 1 - len(step.history)
        history = tokens[history_start : i + 1]
        row = [
            chip(
                token,
                kit.ORANGE if j == i + 1 else kit.BLUE if history_start <= j <= i else kit.GREY,
                number(factors[j - 1], ".2g") if 1 <= j <= i + 1 else "\xa0",
                0.45 if history_start <= j <= i + 1 else 0.12,
            )
            for j, token in enumerate(tokens)
        ]
        denominator = f"C({' '.join(history)})" if history else "N"
        formula_view = kit.formula(
            "{} = {} = {} = <b>{:.3g}</b><br>Product so far: {:.3g} × {:.3g} = <b>{:.3g}</b>",
            format_conditional(word, history),
            kit.fraction(f"C({' '.join([*history, word])})", denominator),
            kit.fraction(step.numbers["count"], step.numbers["total"]),
            *(factors[-1], math.prod(factors[:-1]), factors[-1], math.prod(factors)),
        )
        if top := models[step.order].distribution(history).top(4):
            colours = [kit.ORANGE if w == word else kit.BLUE for w, _ in top]
            next_word_view = render_top_words(top, f"next in {name}", colours=colours)
        else:
            next_word_view = note("{} never has this history, so 0 / 0 is taken as 0.", name)
        unknown_note = kit.unknown_note(tokens, counts.vocabulary)
        return stack(
            kit.chips(row, ("token", "factor")), unknown_note, formula_view, next_word_view
        )

    def is_possible(text: str) -> bool:
        return bool(models[2].token_probs([parse_sentence(text, corpus)]).all())

    default_text = "I saw the little people"
    initial_text = kit.example(
        example, default_text, kit.short_sentences(corpus.lowered), is_possible
    )
    zero_indices = np.flatnonzero(
        models[order].token_probs([parse_sentence(initial_text, corpus)]) == 0
    )

    order_options = {"none (unigram)": 1, "1 word (bigram)": 2, "2 words (trigram)": 3}
    order_options = {label: n for label, n in order_options.items() if n < counts.order}
    order_options[f"all of it (up to {counts.order - 1} words)"] = counts.order
    last_step = {"step": MAX_WORDS + 1}
    presets: dict[str, dict[str, Any]] = {"To the end": last_step}
    if order < counts.order:
        reversed_text = " ".join(parse_sentence(initial_text, corpus)[::-1])
        shuffled = "little I people the saw" if initial_text == default_text else reversed_text
        presets["Unigram"] = {"order": 1} | last_step
        presets["Unigram, shuffled"] = {"order": 1, "text": shuffled} | last_step
        if is_possible(nonsense := "I was a little people were no doubt"):
            presets["Nonsense"] = {"text": nonsense} | last_step
    return Stepper(
        "The chain rule" if order == counts.order else "The chain rule, with a short memory",
        record_steps,
        render_picture,
        start=int(zero_indices[0]) if len(zero_indices) else -1,
        text=kit.textbox("Sentence", initial_text),
        order=kit.choice("History kept", order_options, order),
        presets=presets,
    )


@explorer
def tables(counts: NgramCounts, corpus: Corpus, example: str | None = None) -> Explorer:
    """A corner of the table of bigram counts, and the same corner as probabilities."""
    model = NgramModel(2, MLE()).fit(counts)

    def parse_words(text: str) -> list[str]:
        words = dict.fromkeys(w for w in corpus.tokenize(text, lower=True) if w not in (BOS, EOS))
        return kit.entered(list(words), 7, "different words")

    def render_picture(text: str, divide: bool) -> Any:
        words, name = parse_words(text), corpus.title
        rows, columns = [BOS, *words], [*words, EOS]
        totals = [counts.count([h]) for h in rows]
        if divide:
            values = [[model.prob(w, [h]) for w in columns] for h in rows]
        else:
            values = [[counts.count([h, w]) for w in columns] for h in rows]

        def format_cell(value: float) -> str:
            return f"{value:.3f}" if divide and value else format_value(round(value))

        quantity = "P(next | first)" if divide else "C(first next)"
        table = kit.heatmap(
            rows, columns, values, f"{quantity} in {name}", "first ↓ · next →", format_cell
        )
        table.columns += ["all others", "row total"]
        for table_row, row, total in zip(table.rows, values, totals):
            row_total = min(total, 1) if divide else total
            table_row += [
                Cell(format_cell(x), x) for x in (round(row_total - sum(row), 9), row_total)
            ]
        zero_indices = sum(value == 0 for row in values for value in row)
        density = counts.levels[2].size / counts.V**2
        summary = note(
            "{} of these {} cells are 0. In the whole {} × {} table, <b>{:.2%}</b> are.",
            *(zero_indices, len(rows) * len(columns), counts.V, counts.V, 1 - density),
        )
        return stack(table, summary, kit.unknown_note(words, counts.vocabulary))

    def is_known(text: str) -> bool:
        return all(word in counts.vocabulary for word in parse_words(text))

    sentences = kit.short_sentences(corpus.lowered, most=6)
    rare_words = [" ".join(list(kit.content_words(counts.vocabulary))[:6])]

    return Explorer(
        "Count, then divide",
        render_picture,
        text=kit.textbox(
            "Words", kit.example(example, "I saw the time machine was", sentences, is_known)
        ),
        divide=kit.toggle("Divide each row by its total"),
        presets={
            "Probabilities": {"divide": True},
            "Rarer words": {
                "text": kit.example(None, "dark night cold red sun moon", rare_words, is_known)
            },
        },
    )


@explorer
def underflow(model: NgramModel, sentences: list[list[str]], name: str) -> Explorer:
    """Multiply the probabilities of the text's first tokens, beside adding their logarithms."""
    p = model.token_probs(sentences[:400])[:400]
    if len(p) < 3 or p.min() == 0:
        raise InputError("This needs a few tokens, each of which the model finds possible.")
    token_numbers, logs = np.arange(1, len(p) + 1), np.log2(p).cumsum()

    def render_picture(length: int, dtype: str) -> Any:
        product = p.astype(dtype).cumprod()
        min_log = float(np.log2(np.finfo(dtype).smallest_subnormal))
        axes = Axis("tokens multiplied"), Axis("log₂ of the probability")
        chart = Chart(f"The probability of the opening of {name}", *axes, height=300)
        chart.line(token_numbers, logs, "sum of logarithms", kit.BLUE)
        is_nonzero = product > 0
        chart.points(
            token_numbers[is_nonzero],
            np.log2(product[is_nonzero]),
            "product, until it is 0",
            kit.ORANGE,
        )
        chart.rule(y=min_log, label="the smallest number above 0")
        chart.mark_point(length, logs[length - 1], kit.INK, 6)
        underflow_note = (
            f"It is 0 from token {is_nonzero.sum() + 1} on." if not is_nonzero[length - 1] else ""
        )
        summary = kit.formula(
            "After {} tokens the product is <b>{:.3g}</b>. {}<br>The logarithms sum to "
            "<b>{:,.1f}</b>, so the true probability is 2<sup>{:,.1f}</sup>.",
            *(length, product[length - 1], underflow_note, logs[length - 1], logs[length - 1]),
        )
        return stack(chart, summary)

    return Explorer(
        "Underflow",
        render_picture,
        length=kit.slider("Tokens", len(p), 1, len(p)),
        dtype=kit.choice("Numbers", {"64-bit, as in Python": "float64", "32-bit": "float32"}),
        presets={
            "A few sentences": {"length": min(50, len(p))},
            "32-bit numbers": {"dtype": "float32"},
        },
    )
