"""Explorers for the lesson on tokenization."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import regex

from lmcore import corpora
from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Axis, Chart, Explorer, chip, chips, explorer, html, note, stack
from lmcore.table import Cell, Table
from lmcore.text import (
    TOKENIZERS,
    UNK,
    Vocabulary,
    equivalence_classes,
    fold_case,
    join_parts,
    lemmatize,
    normalize_unicode,
    split_sentences,
    stem,
    strip_accents,
    tokenize,
)
from lmcore.text.normalization import lower_case
from lmcore.text.tokenizers import standardize

MAX_CHARACTERS = 200_000  # characters of a corpus to normalize: a short novel, and quick to redraw
WHOLE_WORDS = r"\w+(?:[-'.]\w+)*"  # keeps U.S.A and to-day whole
TWO_SENTENCES = 'Mr. Hale met J. K. Lee at 9.30 and asked\nfor the key. "Why?" said Lee.'
PUZZLE = "Dr. O'Neil won't pay $100 for a second-hand map."
PASSAGE = (
    "That evening the traveller plugged in his laptop and began to type. He wrote of a silent "
    "palace, of small pale creatures under the ground, and of a girl who filled his pockets with "
    "flowers. Nobody believed a word of it, but the video went viral."
)


def _add_label(label: Any, picture: Any) -> Any:
    return html('<div style="font-size:15px">{}</div>{}', label, picture)


@explorer
def side_by_side(example: str = PUZZLE) -> Explorer:
    """One text through the four tokenizers, with what each one drops."""

    def render_picture(text: str) -> Any:
        parts = []
        for name in TOKENIZERS:
            tokens = tokenize(kit.entered(text), name)
            # The Treebank respells quotation marks, which loses nothing.
            kept = "".join(tokens).lower().replace("``", '"').replace("''", '"')
            quotes = "’" if name == "treebank" else ""
            dropped_characters = [
                c for c in dict.fromkeys(text.lower()) if c not in kept + quotes and c.strip()
            ]
            dropped = f", and dropped  {' '.join(dropped_characters)}" if dropped_characters else ""
            count = f"{len(tokens)} token{'s' * (len(tokens) != 1)}"
            heading = html("<b>{}</b>: {}{}", name, count, dropped)
            parts.append(_add_label(heading, chips(tokens, (name, ""))))
        return stack(*parts)

    return Explorer(
        "Four tokenizers",
        render_picture,
        text=kit.textbox("Text", example),
        presets={
            "Clitics": {"text": "She's sure it's Ann's, but we can't tell."},
            "Hyphens": {"text": "A well-known New York-based e-mail firm"},
            "Prices and dates": {"text": "It cost $1,299.50 on 3/4/2021, up 7%."},
            "Accents": {"text": "L'été, Zoë boit un café."},
            "Korean": {"text": "나는 오늘 책을 읽었다."},
            "Chinese": {"text": "我今天读了一本书。"},
            "Thai": {"text": "วันนี้ฉันอ่านหนังสือ"},
        },
    )


def _find_matches(pattern: str, text: str) -> list[Any]:
    try:
        if max(map(int, re.findall(r"(?<=[{,])\d+", pattern)), default=0) > 99:
            raise InputError("Keep the numbers in braces under 100.")
        re.compile(pattern)  # the lesson teaches Python's own syntax, which is the narrower
        # Unlike re, regex can give up on a pattern that backtracks for ever.
        return [match for match in regex.finditer(pattern, text, timeout=0.05) if match[0]]
    except (re.error, regex.error) as error:
        raise InputError(f"That is not a whole pattern yet: {error}.") from None
    except TimeoutError:
        raise InputError(
            "That pattern has too many ways to try. Avoid a + or * around another + or *."
        ) from None


@explorer
def patterns(example: str = PUZZLE) -> Explorer:
    """What a regular expression matches in a text, and the tokens that it makes."""

    def render_picture(pattern: str, text: str) -> Any:
        matches = _find_matches(kit.entered(pattern, 200), kit.entered(text))
        ends = [0, *(match.end() for match in matches)]
        mark = '{}<span style="background:{};border-radius:3px">{}</span>'
        marked = [
            html(mark, text[end : m.start()], kit.tint([kit.BLUE, kit.ORANGE][i % 2], 0.4), m[0])
            for i, (end, m) in enumerate(zip(ends, matches))
        ]
        return stack(
            kit.formula("{}{}", kit.join(marked), text[ends[-1] :]),
            note("<b>{}</b> {}", len(matches), "match:" if len(matches) == 1 else "matches:"),
            chips(match[0] for match in matches),
        )

    return Explorer(
        "Write a tokenizer",
        render_picture,
        pattern=kit.textbox("Pattern", "[a-z]+"),
        text=kit.textbox("Text", example),
        presets={
            "Any letter or digit": {"pattern": r"\w+"},
            "Not spaces": {"pattern": r"\S+"},
            "Whole words": {"pattern": WHOLE_WORDS},
            "Prices too": {"pattern": rf"\$\d+|{WHOLE_WORDS}"},
            "Capitalized": {"pattern": r"\b[A-Z]\w*"},
        },
    )


@explorer
def sentence_ends(example: str = TWO_SENTENCES) -> Explorer:
    """Cutting at every stop, against the package's rules."""

    def render_sentences(caption: str, sentences: list[str]) -> Any:
        table = Table(["", "sentence"], enumerate(sentences, 1), f"{caption}: {len(sentences)}")
        return html('<div style="width:380px">{}</div>', table)

    def render_picture(text: str) -> Any:
        naive = [
            piece for piece in re.split(r"(?<=[.!?。])|\n", kit.entered(text)) if piece.strip()
        ]
        return kit.beside(
            render_sentences("Cut at every stop and line end", naive),
            render_sentences("split_sentences", split_sentences(text)),
        )

    return Explorer(
        "Where do sentences end?",
        render_picture,
        text=kit.textbox("Text", example, rows=3),
        presets={
            "A list": {"text": "buy milk\ncall the bank\nwater the plants"},
            "Japanese": {"text": "雨が降った。道が濡れている。"},
            "It fails": {"text": "She moved to the U.S. Her brother stayed."},
        },
    )


def _split_words(text: str) -> list[str]:
    """Whole words, with every way of spelling an accent left for the switches to merge."""
    return regex.findall(WHOLE_WORDS + "[²³]?", text.replace("’", "'").replace("\u00ad", ""))


@explorer
def normalizers(corpus: Corpus, example: str | None = None) -> Explorer:
    """Switch each normalization on, and see which types merge in typed text and in the corpus."""
    counts = Counter(_split_words(corpus.text[:MAX_CHARACTERS]))
    name = (
        f"the first {MAX_CHARACTERS:,} characters of " * (len(corpus.text) > MAX_CHARACTERS)
        + corpus.title
    )
    steps: dict[str, Callable[[str], str]] = {
        "unicode": cache(normalize_unicode),
        "case": fold_case,
        "accents": cache(strip_accents),
        "joins": cache(join_parts),
        "stems": cache(stem),
    }
    for step_names in (["stems"], list(steps)):  # stem every type now, so that a switch is instant
        equivalence_classes(counts, *(steps[step] for step in step_names))

    def render_picture(text: str, **is_enabled: bool) -> Any:
        enabled_steps = [step for key, step in steps.items() if is_enabled[key]]
        tokens = _split_words(kit.entered(text))
        classes = equivalence_classes(tokens, *enabled_steps)
        normal = {token: form for form, members in classes.items() for token in members}
        token_chips = [
            chip(
                t,
                kit.ORANGE if len(classes[normal[t]]) > 1 else kit.GREY,
                Cell(html("→ {}", normal[t]), normal[t]),
            )
            for t in tokens
        ]
        type_count_note = note(
            "Types in your text: {} before, <b>{}</b> after. Orange ones merge.",
            len(normal),
            len(classes),
        )
        classes = equivalence_classes(counts, *enabled_steps)
        merged = [(form, members) for form, members in classes.items() if len(members) > 1]
        merged.sort(key=lambda item: (-len(item[1]), -min(counts[m] for m in item[1])))
        rows = [
            (
                form,
                Cell(html("{}{}", ", ".join(labels[:8]), " …" * (len(ms) > 8)), ", ".join(labels)),
            )
            for form, ms in merged[:4]
            for labels in [[f"{m} ({counts[m]})" for m in ms]]
        ]
        return stack(
            type_count_note,
            chips(token_chips, ("token", "normalized")),
            note("Types in {}: {} before, <b>{}</b> after.", name, len(counts), len(classes)),
            Table(["largest classes", "members, with their counts"], rows) if rows else None,
        )

    default = "The US told us that the U.S.A. and the usa may meet in May"
    return Explorer(
        "What merges, and what is lost",
        render_picture,
        text=kit.textbox("Text", example or default),
        unicode=kit.toggle("Unicode forms"),
        case=kit.toggle("Fold case", True),
        accents=kit.toggle("Strip accents"),
        joins=kit.toggle("Drop dots and hyphens"),
        stems=kit.toggle("Stem"),
        presets={
            "U.S.A.": {"text": default, "joins": True},
            "Look-alikes": {"text": "café cafe\u0301 ﬁre fire 10² 102", "unicode": True},
            "Accents": {"text": "naïve naive résumé resume año ano", "accents": True},
            "Hyphens": {"text": "to-day today re-sign resign", "joins": True},
            "Stems": {"text": "connect connected connection universe university", "stems": True},
        },
    )


@explorer
def stems_and_lemmas(example: str = "walked studies mice went better leaves happiness") -> Explorer:
    """Porter's stem beside WordNet's lemma for each part of speech."""
    try:
        wordnet, parts, advice = corpora.wordnet(), ["noun", "verb", "adjective"], None
    except corpora.CorpusUnavailable as error:
        parts, advice = [], kit.message(f"These are the stems alone. {error}")

    def render_lemma(word: str, part: str) -> Any:
        lemma = lemmatize(word, wordnet, part)
        return html("<b>{}</b>", lemma) if lemma != word else word

    def render_picture(text: str) -> Any:
        words = kit.entered(tokenize(lower_case(standardize(text))), 20, "words")
        rows = [[word, stem(word), *(render_lemma(word, part) for part in parts)] for word in words]
        columns = ["wordform", "stem", *(f"lemma if {part}" for part in parts)]
        return stack(Table(columns, rows), advice)

    return Explorer(
        "Stem against lemma",
        render_picture,
        text=kit.textbox("Words", example),
        presets={
            "Stems merge too much": {"text": "universe university organ organization"},
            "Stems merge too little": {"text": "sing sang sung goose geese"},
            "Lemmas need context": {"text": "leaves meeting shot was"},
        },
    )


@explorer
def cut_off(corpus: Corpus, example: str | None = None) -> Explorer:
    """Build a vocabulary on nine tenths of a corpus, and read other text with it."""
    tokens = [word for sentence in corpus.lowered for word in sentence]
    if len(tokens) < 20:
        raise InputError(f"This needs 20 words or more, and {corpus.title} has {len(tokens)}.")
    train, held_out = tokens[: len(tokens) * 9 // 10], tokens[len(tokens) * 9 // 10 :]
    counts = Counter(train)
    vocabularies = {k: Vocabulary(counts, min_count=k) for k in (1, 2, 3, 5, 10, 20, 50, 100)}
    sizes = np.array([len(vocabulary) for vocabulary in vocabularies.values()])
    rates = {
        label: [vocabulary.unknown_rate(part) for vocabulary in vocabularies.values()]
        for label, part in [("training text", train), ("held-out text", held_out)]
    }

    def render_picture(text: str, min_count: int, borrowed: bool) -> Any:
        vocabulary, i = vocabularies[min_count], list(vocabularies).index(min_count)
        axes = Axis("vocabulary size", log=True), Axis("unknown tokens", format=".0%")
        chart = Chart(f"Tokens outside the vocabulary: {corpus.title}", *axes, height=250)
        for (label, rate), colour in zip(rates.items(), [kit.BLUE, kit.RED]):
            chart.line(sizes, rate, label, colour, dashed=colour == kit.BLUE)
            chart.mark_point(sizes[i], rate[i], colour)
        words = held_out[:45] if borrowed else corpus.tokenize(kit.entered(text), lower=True)
        token_chips = [
            chip(w, kit.GREY, strength=0.12) if w in vocabulary else chip(UNK) for w in words
        ]
        summary = note(
            "At a vocabulary size of <b>{}</b>, <b>{:.1%}</b> of the held-out tokens are unknown."
            "<br>{}, as a model would see it:",
            len(vocabulary),
            rates["held-out text"][i],
            "The start of the held-out text" if borrowed else "The passage in the box",
        )
        return stack(chart, summary, chips(token_chips))

    def is_suitable(text: str) -> bool:
        return vocabularies[1].unknown_rate(corpus.tokenize(text, lower=True)) < 0.3

    passage = kit.example(example, PASSAGE, [" ".join(held_out[:45])], is_suitable)
    return Explorer(
        "The vocabulary cut-off",
        render_picture,
        text=kit.textbox("Passage", passage, rows=3),
        min_count=kit.scale("min_count", list(vocabularies), 1),
        borrowed=kit.toggle("Use a passage of the held-out text"),
        presets={"Drop words seen once": {"min_count": 2}, "Only common words": {"min_count": 50}},
    )
