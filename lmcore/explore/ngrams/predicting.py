"""Applications of counts: a predictive keyboard, and phrase frequencies by year."""

from typing import Any

import numpy as np

from lmcore import corpora
from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Axis, Chart, Explorer, explorer, note, stack
from lmcore.explore.phrases import (
    NGRAM_NAMES,
    find_sentence_openings,
    fit_unsmoothed_models,
    parse_phrase,
    render_top_words,
)
from lmcore.ngram import NgramCounts
from lmcore.text import BOS, EOS
from lmcore.text.tokenizers import standardize

MAX_WORD_LENGTH = 40


@explorer
def keyboard(counts: NgramCounts, corpus: Corpus, example: str | None = None) -> Explorer:
    """Suggestions for the next word, or for the rest of this one, from three orders."""
    models = {n: model for n, model in fit_unsmoothed_models(counts).items() if n <= 3}
    spellings = np.array([token[:MAX_WORD_LENGTH] for token in counts.vocabulary])

    def parse_text(text: str) -> tuple[list[str], str]:
        """Return the completed tokens, and the prefix of the word being typed."""
        # One more letter either continues the last word or starts a new one.
        *words, last = parse_phrase(text + "A", corpus)
        if not (prefix := last[:-1]):
            *words, _ = parse_phrase(text + " A", corpus)
        return [BOS, *(word for word in words if word != BOS)], prefix

    def find_suggestions(history: list[str], prefix: str) -> dict[int, list[tuple[str, float]]]:
        has_prefix, suggestions_by_order = np.strings.startswith(spellings, prefix), {}
        for n in sorted(models, reverse=True):
            distribution = models[n].distribution(history)
            distribution.p *= has_prefix
            suggestions_by_order[n] = distribution.top(5)
        return suggestions_by_order

    def render_picture(text: str) -> Any:
        history, prefix = parse_text(text)
        suggestions_by_order = find_suggestions(history, prefix)
        max_probability = max(
            (p for top in suggestions_by_order.values() for _, p in top), default=1
        )
        columns = [
            render_top_words(top, NGRAM_NAMES[n], width=70, top=max_probability)
            if top
            else note("The {} has no suggestion.", NGRAM_NAMES[n])
            for n, top in suggestions_by_order.items()
        ]
        description = f"Words that begin with “{prefix}”" if prefix else "Next words"
        heading = note("{}, learned from {}:", description, corpus.title)
        unknown_note = kit.unknown_note(history[-2:], counts.vocabulary)
        return stack(heading, kit.beside(*columns), unknown_note)

    def build_key_actions(text: str) -> dict[str, dict[str, str]]:
        history, prefix = parse_text(text)
        suggestions_by_order = find_suggestions(history, prefix).values()
        start = standardize(text)
        start = start[: len(start) - len(prefix)]
        if start and not prefix:
            start = start.rstrip() + " "

        def complete_text(word: str) -> str:
            if word == EOS:
                return start if start.rstrip().endswith(tuple(".?!")) else f"{start.rstrip()}. "
            return f"{start}{word.capitalize() if history == [BOS] else word} "

        words = list(dict.fromkeys(word for top in suggestions_by_order for word, _ in top))
        return {word: {"text": complete_text(word)} for word in words[:3]}

    def is_suitable(text: str) -> bool:
        history, prefix = parse_text(text)
        is_known = all(word in counts.vocabulary for word in history)
        return is_known and len(find_suggestions(history, prefix)[max(models)]) > 1

    initial_text = kit.example(
        example, "Then I could ", (f"{o} " for o in find_sentence_openings(counts)), is_suitable
    )
    presets = {"Half a word": "Then I could s", "The time": "I saw the time "}
    presets = {label: text for label, text in presets.items() if is_suitable(text)}
    presets["Off the map"] = f"{initial_text.rstrip()} zorblax "
    return Explorer(
        "A keyboard that predicts",
        render_picture,
        text=kit.textbox("Type here", initial_text, append=True),
        actions=build_key_actions,
        presets={label: {"text": text} for label, text in presets.items()},
    )


@explorer
def viewer(example: str = "the united states, america") -> Explorer:
    """How often some phrases occur in the inaugural addresses, by year."""
    corpus, counts_by_year = corpora.load("inaugural"), {}
    for title, text in corpus.documents.items():
        counts_by_year[int(title[:4])] = NgramCounts(corpus.split(text, lower=True), 4)
    years = np.array(list(counts_by_year))
    word_counts = np.array(
        [counts[1].total[0] - counts.sentence_count for counts in counts_by_year.values()]
    )

    def render_picture(text: str, window_years: int, raw: bool) -> Any:
        phrases = [words for part in text.split(",") if (words := corpus.tokenize(part, True))]
        if not 1 <= len(phrases) <= 5 or max(map(len, phrases)) > 4:
            raise InputError("Type up to five phrases of up to four words, with commas between.")
        in_window = abs(years[:, None] - years) <= window_years
        unit = "uses an address" if raw else "uses in 10,000 words"
        chart = Chart(corpus.title, Axis("year", format=".0f"), Axis(unit))
        for words in phrases:
            phrase_counts = np.array([counts.count(words) for counts in counts_by_year.values()])
            rate = (
                in_window
                @ phrase_counts
                / (in_window.sum(axis=1) if raw else in_window @ word_counts / 10_000)
            )
            chart.line(years, rate, f"{' '.join(words)[:40]} ({phrase_counts.sum():,} in all)")
        return chart

    return Explorer(
        "An n-gram viewer",
        render_picture,
        text=kit.textbox("Phrases", example),
        window_years=kit.slider("Years pooled, each way", 12, 0, 24, 4),
        raw=kit.toggle("Raw counts"),
        presets={
            "Shall and will": {"text": "we shall, we will"},
            "I and we": {"text": "i, we"},
            "The Union": {"text": "the union, the world"},
        },
        actions={"No pooling": {"window_years": 0}},
    )
