"""Decoding methods: sampling, top-p sampling and beam search."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Explorer, Stepper, chip, explorer, note, stack
from lmcore.explore.phrases import (
    find_sentence_openings,
    fit_unsmoothed_models,
    format_conditional,
    parse_phrase,
    render_top_words,
)
from lmcore.ngram import Choice, NgramCounts, NgramModel, beam_search
from lmcore.ngram.sampling import keep_top, nucleus
from lmcore.table import Cell, Html, Table, number
from lmcore.text import BOS, EOS
from lmcore.text.detokenization import detokenize

MIN_COPIED_LENGTH = 6  # A run of this many words that occurs in the corpus is marked as copied.
MAX_NEW_TOKENS = 30


def mark_copied_words(tokens: list[str], counts: NgramCounts) -> list[bool]:
    """Return, for each word, whether it is in a long run or whole sentence of the corpus."""
    words = [token for token in tokens if token != EOS]
    if EOS in tokens and len(tokens) < counts.order and counts.count([BOS, *tokens]):
        return [True] * len(words)
    size, copied_flags = min(MIN_COPIED_LENGTH, counts.order), [False] * len(words)
    for i in range(len(words) - size + 1):
        if counts.count(words[i : i + size]):
            copied_flags[i : i + size] = [True] * size
    return copied_flags


def _require_continuation(model: NgramModel, history: Sequence[str], corpus: Corpus) -> None:
    if not model.distribution(history).p.any():
        history_text = " ".join(history[1 - model.order :])
        advice = "Change the words" + (", or lower the order." if model.order > 2 else ".")
        raise InputError(f"Nothing follows “{history_text}” in {corpus.title}. {advice}")


def _parse_prompt(text: str, model: NgramModel, corpus: Corpus) -> list[str]:
    """Tokenize `text`, and check that it starts one sentence that `model` can continue."""
    if len(corpus.split(text)) > 1:
        raise InputError("A prompt is the start of one sentence. Type just that.")
    words = [word for word in parse_phrase(text, corpus, min_length=0) if word != BOS]
    if EOS in words:
        raise InputError("A prompt is the start of a sentence, so </s> cannot be in it.")
    _require_continuation(model, [BOS, *words], corpus)
    return words


def _create_prompt_box(
    example: str | None, default_text: str, model: NgramModel, corpus: Corpus
) -> Any:
    def is_suitable(text: str) -> bool:
        return len(model.distribution([BOS, *_parse_prompt(text, model, corpus)]).top(2)) > 1

    alternatives = [*find_sentence_openings(model.counts), ""]
    return kit.textbox("Prompt", kit.example(example, default_text, alternatives, is_suitable))


@explorer
def generator(counts: NgramCounts, corpus: Corpus, example: str | None = None) -> Explorer:
    """Sample a sentence, and look at the distribution behind each word."""
    models = fit_unsmoothed_models(counts)

    def record_steps(
        prompt: str, order: int, temperature: float, top_k: int, seed: int
    ) -> list[Any]:
        prompt_tokens = _parse_prompt(prompt, models[order], corpus)
        choices = list(
            models[order].choices(prompt_tokens, temperature, top_k or None, seed, MAX_NEW_TOKENS)
        )
        tokens = prompt_tokens + [choice.token for choice in choices]
        copied_flags = mark_copied_words(tokens, counts)
        return [
            (choice, tokens, copied_flags, len(prompt_tokens) + i)
            for i, choice in enumerate(choices)
        ]

    def render_picture(steps: list[tuple[Choice, list[str], list[bool], int]], i: int) -> Any:
        choice, tokens, copied_flags, position = steps[i]
        row: list[Html] = []
        for j, (token, is_copied) in enumerate(zip(tokens, [*copied_flags, False])):
            token_chip = chip(
                token, kit.PINK if is_copied else kit.GREY, strength=0.5 if is_copied else 0.12
            )
            border_colour = kit.ORANGE if j == position else "transparent"
            frame_template = (
                '<div style="display:inline-block;margin:-1px;border:2px solid {}">{}</div>'
            )
            row.append(kit.html(frame_template, border_colour, token_chip))
        token_table = Table(["token", "copied"], zip(tokens, [*copied_flags, False]))
        sentence = kit.html('<div style="max-width:800px">{}</div>', kit.join(row))
        listed_words = [word for word, _ in choice.scored.top(4)]
        listed_words = (
            listed_words if choice.token in listed_words else [*listed_words[:3], choice.token]
        )
        colours = [kit.ORANGE if word == choice.token else kit.BLUE for word in listed_words]
        max_probability = max(choice.scored.p.max(), choice.drawn_from.p.max())
        stages = {"the model": choice.scored, "reshaped": choice.drawn_from}
        bar_tables = [
            render_top_words(
                [(w, distribution[w]) for w in listed_words],
                heading,
                colours=colours,
                top=max_probability,
            )
            for heading, distribution in stages.items()
        ]
        summary = kit.formula(
            "{} = {:.3g}, or <b>{:.3g}</b> after temperature and top-k. Possible outcomes: {}.",
            format_conditional(choice.token, choice.history),
            choice.scored[choice.token],
            choice.drawn_from[choice.token],
            np.count_nonzero(choice.scored.p),
        )
        truncation_note = (
            "" if tokens[-1] == EOS else f"We stopped it after {MAX_NEW_TOKENS} new words."
        )
        copied_template = "Pink: <b>{} of {}</b> words are copied from {}. {}"
        return stack(
            kit.with_numbers(sentence, token_table),
            note(
                copied_template, sum(copied_flags), len(copied_flags), corpus.title, truncation_note
            ),
            kit.unknown_note(tokens, counts.vocabulary),
            summary,
            kit.beside(*bar_tables),
        )

    max_order = min(counts.order, 5)
    return Stepper(
        "A sentence generator",
        record_steps,
        render_picture,
        prompt=_create_prompt_box(example, "I saw", models[min(4, max_order)], corpus),
        order=kit.slider("Order n", min(2, max_order), 1, max_order),
        temperature=kit.slider("Temperature", 1.0, 0.0, 3.0, 0.1),
        top_k=kit.scale("Top-k", {"1": 1, "2": 2, "5": 5, "20": 20, "all": 0}, 0),
        seed=kit.slider("Seed", 2, 1, 50),
        presets={
            "Unigram": {"order": 1},
            "Trigram": {"order": min(3, max_order)},
            "4-gram": {"order": min(4, max_order)},
            "Greedy": {"temperature": 0.0},
            "Hot": {"temperature": 3.0},
        },
    )


@explorer
def top_p(model: NgramModel, corpus: Corpus, example: str | None = None) -> Explorer:
    """What top-k and top-p each keep, after two histories side by side."""

    def render_column(text: str, k: int, threshold: float) -> Any:
        history = parse_phrase(text, corpus)[1 - model.order :]
        _require_continuation(model, history, corpus)
        distribution = model.distribution(history)
        p, top = distribution.p, distribution.top(6)
        top_k_mask, top_p_mask = keep_top(p, k) > 0, nucleus(p, threshold) > 0
        table = render_top_words(top, f"after “{' '.join(history)}”", top=1, width=70)
        table.highlight = set(range(top_p_mask.sum()))
        table.columns.append("running total")
        for row, total in zip(table.rows, np.cumsum([probability for _, probability in top])):
            row.append(number(total, ".3f"))
        summary = note(
            "Of {} possible outcomes:<br>top-k keeps <b>{}</b>, with {:.0%};<br>"
            "top-p keeps <b>{}</b>, with {:.0%}.",
            *(
                np.count_nonzero(p),
                top_k_mask.sum(),
                p[top_k_mask].sum(),
                top_p_mask.sum(),
                p[top_p_mask].sum(),
            ),
        )
        return stack(table, summary)

    def render_picture(first: str, second: str, k: int, threshold: float) -> Any:
        legend = kit.aside(f"The likeliest outcomes in {corpus.title}. Top-p keeps those in bold.")
        return stack(
            kit.beside(render_column(first, k, threshold), render_column(second, k, threshold)),
            legend,
        )

    def get_max_probability(word: str) -> float:
        return model.distribution(parse_phrase(word, corpus)[-1:]).p.max()

    frequent_words = sorted(
        list(kit.content_words(model.vocabulary))[:60], key=get_max_probability, reverse=True
    )
    peaked_history = kit.example(
        example, "began", frequent_words, lambda word: 0.5 < get_max_probability(word) < 0.9
    )
    flat_history = kit.example(
        None, "the", model.vocabulary.tokens[3:], lambda w: 0 < get_max_probability(w) < 0.2
    )
    return Explorer(
        "Top-k and top-p",
        render_picture,
        first=kit.textbox("History", peaked_history, wide=False),
        second=kit.textbox("Another", flat_history, wide=False),
        k=kit.slider("Top-k", 5, 1, 50),
        threshold=kit.slider("Top-p", 0.6, 0.01, 1.0, 0.01),
        presets={"A usual p": {"threshold": 0.9}, "Greedy": {"k": 1, "threshold": 0.01}},
    )


@explorer
def beam(counts: NgramCounts, corpus: Corpus, example: str | None = None) -> Explorer:
    """The candidates at each step of beam search, and where greedy decoding ends up."""
    models = {n: model for n, model in fit_unsmoothed_models(counts).items() if n in (2, 3)}

    def record_steps(prompt: str, width: int, order: int) -> list[Any]:
        start, predict = (
            [BOS, *_parse_prompt(prompt, models[order], corpus)],
            models[order].distribution,
        )
        *_, [greedy] = beam_search(predict, start, 1, MAX_NEW_TOKENS)
        steps = beam_search(predict, start, width, MAX_NEW_TOKENS)
        return [(candidates, width, greedy) for candidates in steps]

    def abbreviate_tokens(tokens: list[str]) -> list[str]:
        return tokens[1:] if len(tokens) < 14 else [*tokens[1:7], "…", *tokens[-5:]]

    def render_picture(steps: list[Any], i: int) -> Any:
        candidates, width, (greedy_logprob, greedy) = steps[i]
        rows = [
            [
                Cell(kit.html("{}", " ".join(abbreviate_tokens(tokens))), " ".join(tokens[1:])),
                number(logprob, ".2f"),
                "kept" if rank < width else "dropped",
            ]
            for rank, (logprob, tokens) in enumerate(candidates[: width + 2])
        ]
        columns = [f"from {corpus.title}", "log₂ probability of the new tokens", "beam"]
        table = Table(columns, rows, highlight=range(width))
        hidden_count = len(candidates) - len(rows)
        dropped_note = (
            kit.aside(f"{hidden_count} less likely candidates were dropped too.")
            if hidden_count
            else None
        )
        if i < len(steps) - 1:
            summary = "Next, each kept candidate that has not ended grows by one token."
            return stack(table, dropped_note, kit.formula(summary))
        logprob, tokens = candidates[0]
        truncation_notes = [
            "" if t[-1] == EOS else f", with no end in {MAX_NEW_TOKENS}" for t in (tokens, greedy)
        ]
        summary = kit.formula(
            "Beam search: {} (<b>{:.2f}</b>{})<br>Greedy: {} (<b>{:.2f}</b>{})",
            *(detokenize(abbreviate_tokens(tokens)), logprob, truncation_notes[0]),
            *(detokenize(abbreviate_tokens(greedy)), greedy_logprob, truncation_notes[1]),
        )
        return stack(table, dropped_note, summary, kit.unknown_note(tokens, counts.vocabulary))

    return Stepper(
        "Beam search",
        record_steps,
        render_picture,
        start=-1,
        prompt=_create_prompt_box(example, "She", models[max(models)], corpus),
        width=kit.slider("Beam width", 3, 1, 6),
        order=kit.choice("Model", {"bigram": 2, "trigram": 3} if 3 in models else {"bigram": 2}),
        presets={"Width 1": {"width": 1}, "Width 6": {"width": 6}},
        keep=["order"],
    )
