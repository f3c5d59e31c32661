"""The entities that a CRF finds in a text, and the weights behind each word's tag."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from lmcore.corpora import Corpus
from lmcore.explore import kit
from lmcore.explore.crf import examples
from lmcore.explore.crf.reading import label_steps_as_words
from lmcore.explore.hmm.pictures import get_tag_colour
from lmcore.explore.kit import Stepper, explorer, html, stack
from lmcore.table import Html, Table, truncate_cell
from lmcore.tagging import CRFTagger
from lmcore.tagging.crf import Entity
from lmcore.text.normalization import lower_case

NEWS = "Mira Okonkwo left the University of Lagos to join Zentrix Records in Lisbon."
PAGE_TOKENS = 120  # tokens


def _render_entities(words: Sequence[str], entities: Sequence[Entity], marked: int) -> Html:
    """Render the sentence, with each entity's type and confidence beside it."""
    parts = [html("<u><b>{}</b></u>" if i == marked else "{}", w) for i, w in enumerate(words)]
    box = '<span style="padding:3px 6px;border-radius:5px;background:{}">{} '
    box += "<small><b>{}</b>&nbsp;{:.0%}</small></span>"
    for _, entity_type, start, end, confidence in reversed(entities):
        background = kit.tint(get_tag_colour(entity_type), 0.12 + 0.3 * confidence)
        parts[start:end] = [
            html(box, background, kit.join(parts[start:end], " "), entity_type, confidence)
        ]
    return kit.join(parts, " ")


def _render_explanation(crf: CRFTagger, words: Sequence[str], i: int, source: str) -> Table:
    explanation = crf.explain(words, i)
    *rows, (_, _, _, total) = explanation.rows
    labels: list[str] = [truncate_cell(row[0], 60) for row in rows[:6]]
    values = [row[3] for row in rows[:6]]
    labels, values = [*labels, "all the others", "total"], [*values, total - sum(values), total]
    return kit.bars(
        *(
            labels,
            values,
            ("feature", f"for {explanation.columns[1]} (+) or {explanation.columns[2]} (−)"),
        ),
        caption=f"{explanation.caption}, by weights learned from {source}",
        colours=np.where(np.array(values) >= 0, kit.BLUE, kit.ORANGE).tolist(),
        show="{:+.1f}".format,
    )


def _create_stepper(
    crf: CRFTagger, source: str, get_sentences: Callable[..., Any], **options: Any
) -> Stepper:
    """Create a step for each word. ``get_sentences(**values)`` returns (sentences, footnote)."""
    find_entities = lru_cache(200)(crf.entities)

    def record_steps(min_confidence: float, **values: Any) -> list[Any]:
        sentences, footnote = get_sentences(**values)
        entities = [
            [e for e in find_entities(tuple(s)) if e.confidence >= min_confidence]
            for s in sentences
        ]
        positions = [(s, i) for s, words in enumerate(sentences) for i in range(len(words))]
        return [(sentences, entities, footnote, s, i) for s, i in positions]

    def render(steps: Sequence[Any], step: int) -> Any:
        sentences, entities, footnote, s, i = steps[step]
        lines = [
            _render_entities(w, entities[k], i if k == s else -1) for k, w in enumerate(sentences)
        ]
        page = '<div style="font-size:18px;line-height:2;max-width:800px">{}</div>'
        rows = [
            [e.text, e.type, e.confidence]
            for sentence_entities in entities
            for e in sentence_entities
        ]
        table = Table(["entity", "type", "confidence"], rows)
        text = kit.with_numbers(html(page, kit.join(lines, " ")), table)
        return stack(text, footnote, _render_explanation(crf, sentences[s], i, source))

    min_confidence = kit.slider("Least confidence", 0.0, 0, 1, 0.05)
    return label_steps_as_words(
        Stepper(
            "Entities, with reasons", record_steps, render, **options, min_confidence=min_confidence
        )
    )


@explorer
def entities(crf: CRFTagger, corpus: Corpus, example: str | None = None) -> Stepper:
    """Show the entities in typed text, starting at the last word that is part of one."""
    text = examples.select_sentence(corpus, example, NEWS)
    tags = [tag for words in corpus.split(text) for tag in crf.trellis(words).best]
    presets = {
        "Zentrix": {"text": NEWS, "step": 10},
        "Two Washingtons": {"text": "George Washington never lived in Washington.", "step": 6},
    }
    return _create_stepper(
        crf,
        corpus.title,
        lambda text: (corpus.split(text), None),
        start=max((i for i, tag in enumerate(tags) if tag != "O"), default=0),
        text=kit.textbox("Text", text, rows=2),
        presets=presets if examples.matches_language(corpus, NEWS) else {},
        actions=lambda text, **_: {"No capitals": {"text": lower_case(text)}},
    )


@explorer
def entities_in(mine: Corpus, crf: CRFTagger, corpus: Corpus) -> Stepper:
    """Show the entities in a text of any length, page by page, tokenized like `corpus`."""
    sentences = mine.sentences if mine is corpus else corpus.split(mine.text)
    pages: list[list[list[str]]] = [[]]
    for chunk in (s[k : k + PAGE_TOKENS] for s in sentences for k in range(0, len(s), PAGE_TOKENS)):
        if sum(map(len, pages[-1])) + len(chunk) > PAGE_TOKENS:
            pages.append([])
        pages[-1].append(chunk)
    has_long_sentence = any(len(s) > PAGE_TOKENS for s in sentences)
    split_note = (
        f" A sentence of over {PAGE_TOKENS} tokens is tagged in pieces." * has_long_sentence
    )

    def get_sentences(page: int = 1) -> tuple[list[list[str]], Html]:
        return pages[page - 1], kit.aside(
            f"{mine.title}, page {page:,} of {len(pages):,}.{split_note}"
        )

    page_controls = {"page": kit.slider("Page", 1, 1, len(pages))} if len(pages) > 1 else {}
    return _create_stepper(crf, corpus.title, get_sentences, **page_controls)
