"""Rendering helpers that both tagging lessons use."""

import math
from collections.abc import Container, Iterator, Mapping, Sequence

from lmcore.corpora import Corpus
from lmcore.explore import kit
from lmcore.table import Cell, Html, Table
from lmcore.tagging import Tagger
from lmcore.tagging.batches import TaggedSentence


def tokenize_input(corpus: Corpus, text: str, max_tokens: int) -> list[str]:
    return kit.entered(corpus.tokenize(text), max_tokens, "tokens")


def iterate_short_sentences(source: Corpus | Sequence[TaggedSentence]) -> Iterator[str]:
    """Lazily yield candidates for an explorer's initial sentence."""
    sentences = (
        source.sentences if isinstance(source, Corpus) else [[w for w, _ in s] for s in source]
    )
    yield from kit.short_sentences(sentences)


def create_english_presets(tagger: Tagger, texts: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """Return a preset for each English text, or none if `tagger` has another language."""
    is_english = all(word in tagger.words for word in ("the", "and", "was"))
    return {name: {"text": text} for name, text in texts.items() if is_english}


def format_exp(log_value: float, digits: int = 3) -> Cell:
    """Format exp(`log_value`), even if it is outside the range of a float."""
    return Cell(
        _format_from_log(log_value, digits), math.exp(log_value) if log_value < 700 else math.inf
    )


def _format_from_log(log_value: float, digits: int) -> str:
    if log_value == -math.inf:
        return "0"
    if math.log(0.001) <= log_value < math.log(10**digits - 1):
        return f"{math.exp(log_value):.{digits}g}"
    exponent, fraction = divmod(log_value / math.log(10), 1)
    mantissa, carry = f"{10**fraction:.{digits - 1}e}".split("e")
    return f"{mantissa}e{int(exponent) + int(carry)}"


def get_tag_colour(tag: str) -> str:
    """Return the colour of `tag`. B-PER and I-PER have the colour of PER."""
    return kit.colour_of(tag[2:] if tag[:2] in ("B-", "I-") else tag)


def render_frame(picture: Html) -> Html:
    frame = '<div style="display:inline-block;vertical-align:top;border-radius:6px;'
    frame += 'outline:2px solid {};outline-offset:-2px">{}</div>'
    return kit.html(frame, kit.RED, picture)


def render_tagged_words(
    words: Sequence[str], tags: Sequence[str], marked: Container[int] = ()
) -> Html:
    """Render words above their tags, with a frame around the `marked` indices."""
    chips = [
        kit.chip(word, get_tag_colour(tag), tag, 0.1 if tag == "O" else 0.3)
        for word, tag in zip(words, tags)
    ]
    row = kit.chips(render_frame(chip) if i in marked else chip for i, chip in enumerate(chips))
    return kit.with_numbers(row, Table(["word", "tag"], zip(words, tags)))


def render_tagged_cell(
    words: Sequence[str], tags: Sequence[str], marked: Container[int] = ()
) -> Cell:
    """Render tagged words as a table cell that exports as word/tag pairs."""
    return Cell(
        render_tagged_words(words, tags, marked),
        " ".join(f"{w}/{tag}" for w, tag in zip(words, tags)),
    )


def get_window(length: int, centre: int, width: int) -> slice:
    """Return a slice of at most `width` indices around `centre`."""
    start = max(0, min(centre - width // 2, length - width))
    return slice(start, start + width)
