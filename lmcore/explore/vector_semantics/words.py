"""Word input and neighbour lists, shared by the explorers of both vector lessons."""

from collections.abc import Mapping, Sequence
from typing import Any

from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.table import Table, truncate_cell
from lmcore.vectors import WordVectors


def parse_word(corpus: Corpus, text: str) -> str:
    """Parse one word from a text box, normalized as in ``corpus.lowered``."""
    if len(tokens := corpus.tokenize(text, lower=True)) > 1:
        token_list = truncate_text(" | ".join(tokens), 80)
        raise InputError(
            f"Type one word in the box. In {corpus.title} that is several: {token_list}"
        )
    if not tokens:
        raise InputError("Type one word in the box.")
    return tokens[0]


def tokenize_words(corpus: Corpus, text: str) -> list[str]:
    """Tokenize text, omitting punctuation and numbers as both lessons do."""
    return [token for token in corpus.tokenize(text, lower=True) if token[0].isalpha()]


def truncate_text(text: str, max_length: int = 24) -> str:
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def create_word_box(
    vectors: WordVectors, corpus: Corpus, example: str | None, default: str = "coffee"
) -> Any:
    """Create a text box that contains the example, or else a word that has neighbours."""

    def has_neighbours(word: str) -> bool:
        return any(cosine > 0 for _, cosine in vectors.most_similar(parse_word(corpus, word), 1))

    word = kit.example(example, default, kit.content_words(vectors.words), has_neighbours)
    return kit.textbox("Word", word, wide=False)


def filter_presets(vectors: WordVectors, presets: Mapping[str, Any]) -> dict[str, Any]:
    """Drop the presets that name a word with no vector."""
    return {
        name: preset
        for name, preset in presets.items()
        if "word" not in preset or preset["word"] in vectors
    }


def render_cosine_bars(
    neighbours: Sequence[tuple[str, float]], heading: str, colour: str = kit.BLUE, width: int = 110
) -> Table:
    """Render words and their cosines as bars, on a scale from 0 to 1."""
    words, cosines = (
        [truncate_cell(word, 24) for word, _ in neighbours],
        [cosine for _, cosine in neighbours],
    )
    colours = [colour] * len(neighbours)
    return kit.bars(words, cosines, (heading, "cosine"), "", colours, 1, width, "{:.2f}".format)
