"""Explorers for the lesson on Zipf's law. Each takes a text's tokens and its name."""

from collections import Counter
from functools import cache
from string import ascii_lowercase
from typing import Any

import numpy as np

from lmcore import corpora
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Axis, Chart, Explorer, explorer, note, stack
from lmcore.table import Table, number
from lmcore.text import (
    by_rank,
    fit_heaps,
    fit_zipf,
    ngram_frequencies,
    random_typing,
    vocabulary_growth,
)
from lmcore.text.frequencies import METHODS

GRAMS = {1: "words", 2: "bigrams", 3: "trigrams"}
COLOURS = {1: kit.BLUE, 2: kit.ORANGE, 3: kit.GREEN}


def _validate_tokens(tokens: list[str], name: str) -> None:
    if len(tokens) < 10 or len(set(tokens[:-2])) < 2:
        raise InputError(
            f"This needs at least ten tokens, not all the same, and {name} gives {len(tokens)}. "
            "Use a longer text."
        )


def _try_fetch(name: str) -> bool:
    """Whether a corpus is here, or can be downloaded now."""
    try:
        corpora.fetch(name)
    except corpora.CorpusUnavailable:
        return False
    return True


def _list_round_numbers(top: int, minimum: int = 1) -> list[int]:
    """1, 2, 5, 10, 20, ... and then ``top`` itself."""
    steps = (digit * 10**power for power in range(9) for digit in (1, 2, 5))
    return [step for step in steps if minimum <= step < top] + [top]


def _list_ranks(counts: np.ndarray) -> np.ndarray:
    return np.arange(1, len(counts) + 1)


def _build_order_options() -> dict[str, int]:
    return {f"{name} (n = {n})": n for n, name in GRAMS.items()}


@explorer
def top_words(tokens: list[str], name: str) -> Explorer:
    """Twenty words at a time from the ranked list, and how much of the text they cover."""
    _validate_tokens(tokens, name)
    ranked = list(enumerate(Counter(tokens).most_common(), 1))

    def render_picture(first: int, hide: bool) -> Any:
        stop = corpora.stopwords() if hide else ()
        visible = [(rank, word, count) for rank, (word, count) in ranked if word not in stop]
        if not (displayed := [entry for entry in visible if entry[0] >= first][:20]):
            raise InputError("Only stop words are left from this rank on. Move the slider left.")
        tables = [
            kit.bars(
                [f"{rank:,}.  {word}" for rank, word, _ in part],
                [count for _, _, count in part],
                ("rank and word", f"count in {name}"),
                top=displayed[0][2],
                width=150,
            )
            for part in (displayed[:10], displayed[10:])
            if part
        ]
        covered = sum(count for _, _, count in displayed) / len(tokens)
        hidden_share = 1 - sum(count for _, _, count in visible) / len(tokens)
        words = note(
            "These {} types make up <b>{:.1%}</b> of the tokens. {}",
            len(displayed),
            covered,
            f"The {len(ranked) - len(visible)} hidden stop words make up {hidden_share:.1%}."
            if hide
            else "",
        )
        data = Table(["rank", "word", f"count in {name}"], displayed)
        return stack(kit.with_numbers(kit.beside(*tables), data), words)

    starts = _list_round_numbers(max(1, len(ranked) - 19))
    return Explorer(
        "The most frequent words",
        render_picture,
        first=kit.scale("Start at rank", starts, 1),
        hide=kit.toggle("Hide stop words"),
        presets={"What is it about?": {"hide": True}, "The tail": {"first": starts[-1]}},
    )


@explorer
def rank_frequency(tokens: list[str], name: str) -> Explorer:
    """Count against rank for n = 1, 2 and 3, with a line fitted over a movable range."""
    _validate_tokens(tokens, name)
    counts = {n: by_rank(ngram_frequencies(tokens, n)) for n in GRAMS}
    stops = _list_round_numbers(max(map(len, counts.values())))

    def render_picture(ranks: tuple[int, int], n: int, log: bool) -> Any:
        first, last = ranks[0], min(ranks[1], len(counts[n]))
        law = fit_zipf(counts[n], first, last)
        limits = (0.7, 3 * counts[1][0]) if log else None
        chart = Chart(f"Count against rank: {name}", Axis("rank", log), Axis("count", log, limits))
        chart.band(first, last, COLOURS[n])
        for m in GRAMS:  # thinner each time, so that steps at one height all show
            chart.points(_list_ranks(counts[m]), counts[m], GRAMS[m], COLOURS[m], 5.5 - 1.25 * m)
        x_values = np.unique(np.geomspace(1, len(counts[n]), 60).round().astype(int))
        chart.line(x_values, law(x_values), f"fit to {GRAMS[n]}", kit.INK, dashed=True)
        fitted = kit.formula(
            "Over ranks {} to {} (shaded), {} have  count ≈ {:,.0f} / rank<sup>{:.2f}</sup>,  "
            "so <b>α = {:.2f}</b>.",
            *(first, last, GRAMS[n], law.c, law.alpha, law.alpha),
        )
        return stack(chart, fitted)

    default_range = (10, 1000) if 1000 in stops and len(counts[1]) > 10 else (1, stops[-1])
    return Explorer(
        "Zipf's law",
        render_picture,
        ranks=kit.span("Ranks to fit", stops, default_range),
        n=kit.choice("Fit", _build_order_options()),
        log=kit.toggle("Log axes", True),
        presets={
            "Only the head": {"ranks": (1, stops[:4][-1])},
            "Every rank": {"ranks": (1, stops[-1])},
            "Bigrams": {"n": 2},
            "Trigrams": {"n": 3},
        },
    )


@explorer
def fitting_methods(tokens: list[str], name: str) -> Explorer:
    """Three ways to draw a line through the same points."""
    _validate_tokens(tokens, name)
    counts = {n: by_rank(ngram_frequencies(tokens, n)) for n in GRAMS}
    stops = _list_round_numbers(max(map(len, counts.values())), minimum=2)
    weighted_units = dict(
        zip(METHODS, ["each type", "each stretch of the rank axis", "each token"])
    )
    fit_zipf(counts[1], method="maximum likelihood")  # loads SciPy now, not at the first redraw

    def render_picture(n: int, last: int) -> Any:
        displayed = counts[n][:last]
        laws = {method: fit_zipf(displayed, method=method) for method in METHODS}
        title = f"Three fits to the {GRAMS[n]} of {name}"
        chart = Chart(title, Axis("rank", log=True), Axis("count", log=True), height=300)
        chart.points(_list_ranks(displayed), displayed, colour=kit.GREY, radius=3, series=GRAMS[n])
        ends = [1, len(displayed)]
        for (method, law), colour in zip(laws.items(), [kit.RED, kit.SKY, kit.INK]):
            chart.line(ends, law(ends), method, colour, dashed=colour == kit.INK)
        rows = [
            (m, weighted_units[m], number(law.alpha, ".2f"), number(law.c, ",.0f"))
            for m, law in laws.items()
        ]
        top = f"predicted count at rank 1 (really {displayed[0]:,.0f})"
        return stack(chart, Table(["method", "one vote for", "α", top], rows))

    return Explorer(
        "One set of counts, three slopes",
        render_picture,
        n=kit.choice("Fit", _build_order_options(), 2),
        last=kit.scale(
            "Last rank used", {f"{s:,}": s for s in stops[:-1]} | {"all": stops[-1]}, stops[-1]
        ),
        presets={"Top 200 only": {"last": stops[:7][-1]}, "Words": {"n": 1}, "Trigrams": {"n": 3}},
    )


@explorer
def sparsity(tokens: list[str], name: str) -> Explorer:
    """How many n-grams occur, against how many could, and how many of them occur only once."""
    _validate_tokens(tokens, name)
    lengths = range(1, 6)
    sizes = _list_round_numbers(min(len(tokens), 200_000), minimum=100)
    statistics = {}
    for size in sizes:
        counted = [by_rank(ngram_frequencies(tokens[:size], n)) for n in lengths]
        statistics[size] = [(len(counts), float(np.mean(counts == 1))) for counts in counted]

    def render_picture(n: int, size: int) -> Any:
        seen, singleton_share = zip(*statistics[size])
        possible = [float(seen[0]) ** m for m in lengths]
        x_axis = Axis("n", ticks={m: str(m) for m in lengths})
        type_chart = Chart(
            f"Seen and possible: {name}", x_axis, Axis("n-gram types", log=True), 385, 310
        )
        for values, label, colour in [
            (possible, "possible, Vⁿ", kit.GREY),
            (seen, "seen", kit.BLUE),
        ]:
            type_chart.line(lengths, values, label, colour)
            type_chart.mark_point(n, values[n - 1], colour)
        share = Axis("share of types", limits=(0, 1), format=".0%")
        singleton_chart = Chart(f"Seen only once: {name}", x_axis, share, 385, 310)
        singleton_chart.columns(lengths, singleton_share, colour=kit.SKY, series="seen only once")
        singleton_chart.columns([n], [singleton_share[n - 1]], colour=kit.BLUE, series=None)
        summary = kit.formula(
            "{} {} tokens have V = {} words, so V<sup>{}</sup> = {} {}-grams are possible. We "
            "see {} of them, or <b>1 in {}</b>, and <b>{:.1%}</b> of those occur just once.",
            *("The text's" if size == len(tokens) else "The first", size),
            *(
                seen[0],
                n,
                seen[0] ** n,
                n,
                seen[n - 1],
                seen[0] ** n // seen[n - 1],
                singleton_share[n - 1],
            ),
        )
        return stack(kit.beside(type_chart, singleton_chart), summary)

    return Explorer(
        "Most n-grams never occur",
        render_picture,
        n=kit.slider("n", 2, 1, lengths[-1]),
        size=kit.scale("Tokens read", sizes, sizes[-1]),
        presets={"Trigrams": {"n": 3}, "Trigrams, a few pages": {"n": 3, "size": sizes[:4][-1]}},
    )


@explorer
def heaps(tokens: list[str], name: str) -> Explorer:
    """Fit Heaps' law to the opening of a text, and see it forecast the rest."""
    _validate_tokens(tokens, name)
    growth = vocabulary_growth(tokens)
    x_values = np.unique(np.geomspace(1, len(growth), 400).round().astype(int))
    sizes = _list_round_numbers(len(growth), minimum=100)

    def render_picture(read: int, log: bool) -> Any:
        law = fit_heaps(growth[:read])
        types = Axis("types met, V", log, (1 if log else 0, 1.5 * growth[-1]))
        chart = Chart(f"The vocabulary keeps growing: {name}", Axis("tokens read, N", log), types)
        chart.band(1, read, kit.BLUE)
        chart.line(x_values, growth[x_values - 1], "counted", kit.BLUE)
        chart.line(x_values, law(x_values), "fitted to the shaded part", kit.INK, dashed=True)
        forecast = kit.formula(
            "From {} tokens,  V ≈ {:.2f} · N<sup>{:.2f}</sup>.  That gives <b>{:,.0f}</b> types "
            "for the whole text, which really has <b>{}</b>.",
            *(read, law.k, law.beta, law(len(growth)), growth[-1]),
        )
        return stack(chart, forecast)

    return Explorer(
        "Heaps' law",
        render_picture,
        read=kit.scale("Tokens used for the fit", sizes, sizes[:6][-1]),
        log=kit.toggle("Log axes"),
        presets={
            "One page": {"read": sizes[:3][-1]},
            "All, on log axes": {"read": sizes[-1], "log": True},
        },
    )


@explorer
def rivals(tokens: list[str], name: str) -> Explorer:
    """The text beside Brown, other languages and random typing."""
    _validate_tokens(tokens, name)
    keys = " ".join(tokens[:100_000])  # enough for the keys' shares, and for a smooth line
    texts = {
        name: tokens,
        "random typing, all keys alike": random_typing(ascii_lowercase + " ", 5 * len(keys)),
        "random typing, keys as in this text": random_typing(keys, 3 * len(keys) // 2),
    }

    load_udhr = cache(lambda: corpora.load("udhr"))

    @cache
    def get_tokens(text: str) -> list[str]:
        if text in texts:
            return texts[text]
        if text == "Brown":
            return [w for s in corpora.load("brown").lowered for w in s if w[0].isalnum()]
        code = corpora.UDHR_LANGUAGES[text.removesuffix(" UDHR")]
        return load_udhr().tokenize(load_udhr().documents[code], lower=True)

    @cache
    def get_counts(text: str, size: int | None) -> np.ndarray:
        return by_rank(Counter(get_tokens(text)[:size]))

    def render_picture(one: str, other: str, same_size: bool) -> Any:
        size = min(len(get_tokens(one)), len(get_tokens(other))) if same_size else None
        axes = Axis("rank", log=True), Axis("share of tokens", log=True)
        chart = Chart(f"{one} against {other}", *axes, height=310)
        rows = []
        for text in (one, other):
            counts = get_counts(text, size)
            chart.points(_list_ranks(counts), counts / counts.sum(), text, radius=3)
            alpha = fit_zipf(counts, method="log-spaced").alpha if len(counts) > 1 else None
            singleton_share = number(np.mean(counts == 1), ".0%")
            rows.append(
                [text, int(counts.sum()), len(counts), singleton_share, number(alpha, ".2f")]
            )
        return stack(chart, Table(["text", "tokens", "types", "seen once", "α (log-spaced)"], rows))

    brown, udhr = ["Brown"], [f"{language} UDHR" for language in corpora.UDHR_LANGUAGES]
    available_texts = (brown if _try_fetch("brown") else []) + (udhr if _try_fetch("udhr") else [])
    available_texts += reversed(texts)
    for text in available_texts:
        get_counts(text, None)  # count now, so that choosing is instant
    options = [*texts, *brown, *udhr]
    return Explorer(
        "Is it just this book?",
        render_picture,
        one=kit.choice("Compare", options),
        other=kit.choice("with", options, available_texts[0]),
        same_size=kit.toggle("Cut both to the same length"),
        presets={
            "English and Finnish": {"one": "English UDHR", "other": "Finnish UDHR"},
            "Random typing": {"other": options[2]},
            "English and Chinese": {"one": "English UDHR", "other": "Chinese UDHR"},
        },
    )
