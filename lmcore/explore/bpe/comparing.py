"""Explorers that compare: kinds of token, sizes, learners, languages and language models."""

from collections import Counter
from typing import Any, NamedTuple

from lmcore import corpora
from lmcore.corpora import Corpus
from lmcore.explore import kit
from lmcore.explore.bpe.shared import (
    MAX_CHARACTERS,
    choose_example_passage,
    fit_without_warning,
    hold_out,
    render_tokens,
    truncate_corpus,
)
from lmcore.explore.kit import Axis, Chart, Explorer, explorer, formula, note, stack
from lmcore.ngram import KneserNey, NgramModel
from lmcore.subword import BPE, Tokenizer
from lmcore.subword.alphabet import Alphabet
from lmcore.table import Html, Table, number
from lmcore.text import UNK, Vocabulary

SENTENCE = "The unfriendly travellers were rebuilding their darkened machines."
PASSAGE = "The Traveller's unbreakable smartphone was glowing faintly in the darkness."
SIZES = [256, 270, 300, 400, 500, 700, 1000, 1500, 2000, 3000, 4000, 6000, 8000]
ORDERS = range(1, 7)
BYTES = Alphabet(characters=False)


def split_words(text: str) -> list[str]:
    """The words that the subword tokenizers start from, so that nothing of the text is lost."""
    results = BYTES.pattern.findall(text)
    names = {word: BYTES.format_token(BYTES.spell(word)) for word in dict.fromkeys(results)}
    return [names[word] for word in results]


def _render_segmentation(label: str, tokens: list[str]) -> Html:
    line = note("<b>{}</b>, {} tokens<br>{}", label, len(tokens), render_tokens(tokens, 70))
    return kit.with_numbers(line, Table([label], zip(tokens)))


@explorer
def units(train: str, held_out: str, name: str, example: str | None = None) -> Explorer:
    """A sentence as words and as characters, and what each choice costs on held-out text."""
    tokenizers_by_unit: dict[str, Any] = {
        "words": split_words,
        "characters": lambda t: [*t.replace(" ", "␣")],
    }
    vocabularies = {
        unit: Vocabulary(tokenizer(train)) for unit, tokenizer in tokenizers_by_unit.items()
    }
    rows = [
        (
            unit,
            len(vocabularies[unit]),
            len(test := tokenizer(held_out)),
            vocabularies[unit].encode(test).count(0),
        )
        for unit, tokenizer in tokenizers_by_unit.items()
    ]
    costs = Table(["unit", "vocabulary", "held-out tokens", "of which OOV"], rows, name)

    def render_picture(text: str) -> Any:
        lines = [
            _render_segmentation(
                unit,
                [
                    token if token in vocabularies[unit] else UNK
                    for token in tokenizer(kit.entered(text))
                ],
            )
            for unit, tokenizer in tokenizers_by_unit.items()
        ]
        return stack(*lines, costs)

    return Explorer(
        "Words or characters?",
        render_picture,
        text=kit.textbox("Text", choose_example_passage(held_out, example, SENTENCE)),
        presets={
            "Two opposite reviews": {"text": "It was superb. It was lousy."},
            "New characters": {"text": "A naïve café 🙂"},
        },
    )


def _count_tokens_by_size(largest: BPE, text: str, sizes: list[int]) -> dict[int, int]:
    """The text's tokens at each size. Undoing a merge turns each of its tokens back into two."""
    token_counts, lengths = Counter(largest.tokenize(text)), {}
    length, size = token_counts.total(), len(largest)
    for step in reversed(largest.steps):
        lengths[size] = length
        token_counts[step.left] += token_counts[step.token]
        token_counts[step.right] += token_counts[step.token]
        length, size = length + token_counts[step.token], size - 1
    return {n: lengths.get(n, length) for n in sizes}


@explorer
def vocabulary_size(corpus: Corpus, example: str | None = None) -> Explorer:
    """A passage, and the compression curve, as the vocabulary grows."""
    train, held_out = hold_out(corpus.text)
    largest = fit_without_warning(BPE(SIZES[-1]), train)
    sizes = [size for size in SIZES if size < len(largest)] + [len(largest)]
    vocabulary = largest.vocabulary
    models = {size: largest.truncated(size) for size in sizes}
    texts = {"training": train[:MAX_CHARACTERS], "held-out": held_out[:MAX_CHARACTERS]}
    tokens = {
        split_name: _count_tokens_by_size(largest, text, sizes)
        for split_name, text in texts.items()
    }
    truncation_note = kit.aside(f"Each curve is measured on up to {MAX_CHARACTERS:,} characters.")

    def render_picture(size: int, text: str, real: bool) -> Any:
        axes = Axis("vocabulary size", log=True), Axis("characters per token")
        chart = Chart(f"Compression: {corpus.title}", *axes, height=320)
        for (split_name, split_text), colour in zip(texts.items(), (kit.BLUE, kit.ORANGE)):
            chart.line(
                sizes,
                [len(split_text) / tokens[split_name][n] for n in sizes],
                f"{split_name} text",
                colour,
            )
            chart.mark_point(size, len(split_text) / tokens[split_name][size], colour)
        characters, count = len(texts["held-out"]), tokens["held-out"][size]
        rate = formula(
            "Held out: {} characters / {} tokens = <b>{:.2f}</b>.  Newest tokens: {}",
            *(characters, count, characters / count),
            render_tokens(vocabulary[max(256, size - 2) : size]) if size > 256 else "none",
        )
        passage = " ".join(held_out[:400].split()[1:16]) if real else kit.entered(text)
        rendered_tokens = note("{}", render_tokens(models[size].tokenize(passage), 80))
        return stack(
            rendered_tokens, chart, rate, truncation_note if len(train) > MAX_CHARACTERS else None
        )

    default = max(size for size in sizes if size <= 1000)
    return Explorer(
        "How many merges?",
        render_picture,
        text=kit.textbox("Text", choose_example_passage(held_out, example, PASSAGE)),
        size=kit.scale("Vocabulary size", sizes, default),
        real=kit.toggle("Show a held-out passage"),
        keep=["real"],
        presets={"No merges": {"size": 256}, "The most": {"size": sizes[-1]}},
    )


@explorer
def side_by_side(
    tokenizers: list[Tokenizer], held_out: str, name: str, example: str | None = None
) -> Explorer:
    """Typed text, cut by each tokenizer."""
    held_out, name = truncate_corpus(held_out, name)
    names = [type(tokenizer).__name__ for tokenizer in tokenizers]
    rates = [len(held_out) / len(tokenizer.encode(held_out)) for tokenizer in tokenizers]
    columns = ("tokenizer", f"characters per token, held out from {name}")
    compression = kit.bars(names, rates, columns, show="{:.2f}".format)

    def render_picture(text: str) -> Any:
        segmentations = [tokenizer.tokenize(kit.entered(text)) for tokenizer in tokenizers]
        return stack(*map(_render_segmentation, names, segmentations), compression)

    return Explorer(
        "Three tokenizers",
        render_picture,
        text=kit.textbox("Text", choose_example_passage(held_out, example, SENTENCE)),
        presets={
            "One word, five ways": {"text": "the the The THE teh"},
            "Arithmetic": {"text": "1898 + 1 = 1899"},
            "Emoji": {"text": "A naïve café 🙂"},
        },
    )


@explorer
def languages(tokenizer: Tokenizer, name: str, example: str | None = None) -> Explorer:
    """The tokens that each language needs to say the same thing."""
    documents = corpora.load("udhr").documents
    texts = {language: documents[code] for language, code in corpora.UDHR_LANGUAGES.items()}
    mixed = fit_without_warning(
        BPE(len(tokenizer)), [text[: len(text) // 2] for text in texts.values()]
    )
    models = {"corpus": tokenizer, "mixed": mixed}
    costs = {
        key: {language: len(m.encode(text[len(text) // 2 :])) for language, text in texts.items()}
        for key, m in models.items()
    }
    top = max(max(cost.values()) for cost in costs.values())

    def render_picture(source: str, text: str) -> Any:
        cost = costs[source]
        ranked = sorted(cost, key=cost.__getitem__)
        tables = [
            kit.bars(
                split_name,
                [cost[language] for language in split_name],
                ("language", "tokens in the UDHR's second half"),
                colours=[
                    kit.ORANGE if language == "English" else kit.BLUE for language in split_name
                ],
                top=top,
                width=150,
                show=lambda count: f"{count:,} (×{count / cost['English']:.1f})",
            )
            for split_name in (ranked[:9], ranked[9:])
        ]
        data = Table(tables[0].columns, [(language, cost[language]) for language in ranked])
        line = _render_segmentation("Your text", models[source].tokenize(kit.entered(text)))
        return stack(kit.with_numbers(kit.beside(*tables), data), line)

    return Explorer(
        "Tokens for each language",
        render_picture,
        source=kit.choice("Learned from", {name: "corpus", f"all {len(texts)} languages": "mixed"}),
        text=kit.textbox("Text", example or "all people", wide=False),
        presets={
            "Russian": {"text": "все люди"},
            "Hindi": {"text": "सभी लोग"},
            "Hindi, shared merges": {"text": "सभी लोग", "source": "mixed"},
        },
    )


class EncodingCost(NamedTuple):
    """The bits that n-gram models over one type of token need for a held-out text."""

    tokens: int
    bits: dict[int, float]  # by order
    unknown: int = 0
    spelling: float = 0  # the bits to spell out the unknown words


def _compute_cost(train: list[str], test: list[str], **options: Any) -> EncodingCost:
    model = NgramModel(ORDERS[-1], **options).fit([train])
    scores = {n: model.with_smoothing(KneserNey(), n).evaluate([test]) for n in ORDERS}
    return EncodingCost(len(test), {order: score.bits for order, score in scores.items()})


def compute_encoding_costs(train: str, held_out: str) -> dict[str, EncodingCost]:
    """Characters, subwords and words, each made to spell out the same held-out text."""
    largest = fit_without_warning(BPE(2000), train)
    byte_tokenizer = largest.truncated(256)
    tokenizers_by_unit = {"characters": byte_tokenizer}
    for size in (min(500, len(largest)), len(largest)):
        tokenizers_by_unit[f"BPE, {size:,}"] = largest.truncated(size)
    results = {
        label: _compute_cost(
            tokenizer.tokenize(train), tokenizer.tokenize(held_out), vocabulary=tokenizer.vocabulary
        )
        for label, tokenizer in tokenizers_by_unit.items()
    }
    split = BYTES.pattern.findall
    counts = Counter(split(train))
    speller = NgramModel(4, vocabulary=byte_tokenizer.vocabulary).fit(
        map(byte_tokenizer.tokenize, counts)
    )
    unknown = [byte_tokenizer.tokenize(word) for word in split(held_out) if counts[word] < 2]
    spelling = speller.evaluate(unknown).bits if unknown else 0
    words = _compute_cost(split_words(train), split_words(held_out), min_count=2)
    return results | {"words": words._replace(unknown=len(unknown), spelling=spelling)}


@explorer
def bits(train: str, held_out: str, name: str) -> Explorer:
    """Bits per character against the order of the model, for each kind of token."""
    (train, name), held_out = truncate_corpus(train, name), held_out[: MAX_CHARACTERS // 9]
    results = compute_encoding_costs(train, held_out)

    def render_picture(order: int, spell: bool) -> Any:
        def compute_total_bits(cost: EncodingCost, n: int) -> float:
            return cost.bits[n] + spell * cost.spelling

        axes = Axis("order n", ticks={n: str(n) for n in ORDERS}), Axis("bits per character")
        chart = Chart(f"Held-out text of {name}", *axes, height=320)
        chart.band(order - 0.06, order + 0.06)
        rows: list[list[Any]] = []
        for label, cost in results.items():
            omits_spelling = bool(cost.unknown) and not spell
            rates = [compute_total_bits(cost, n) / len(held_out) for n in ORDERS]
            chart.line(
                list(ORDERS),
                rates,
                label + " (unknowns not spelled)" * omits_spelling,
                "",
                omits_spelling,
            )
            perplexity = 2 ** (cost.bits[order] / (cost.tokens + 1))
            row = (
                label,
                cost.tokens,
                cost.unknown,
                number(perplexity, ",.1f"),
                number(compute_total_bits(cost, order), ",.0f"),
            )
            rows.append([*row, number(rates[order - 1], ".2f")])
        columns = ["unit", "tokens", "unknown", "perplexity", "bits", "bits per character"]
        best_index = min(range(len(rows)), key=lambda i: rows[i][4].value)
        return stack(chart, Table(columns, rows, highlight=[best_index]))

    return Explorer(
        "A fair race",
        render_picture,
        order=kit.slider("Order", 3, ORDERS[0], ORDERS[-1]),
        spell=kit.toggle("Charge for spelling unknown words", True),
        presets={"Long histories": {"order": 6}},
        actions={"Let words cheat": {"spell": False}},
    )
