"""Small texts and pictures that several of the subword explorers use."""

import re
import warnings
from collections.abc import Iterator, Sequence

from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.subword import SmallVocabulary, Tokenizer
from lmcore.subword.tokenizer import Source
from lmcore.table import Cell, Html

MAX_CHARACTERS = (
    200_000  # characters: an explorer that retrains reads no more of a corpus than this
)
# The word lists of Jurafsky and Martin, and of the Hugging Face course.
TEXTBOOK = {"low": 5, "lowest": 2, "newer": 6, "wider": 3, "new": 2}
HUGS = {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}


def hold_out(text: str) -> tuple[str, str]:
    """Split a text into its first nine tenths, for training, and its last tenth, for testing."""
    if len(text) < 10:
        raise InputError(f"text must have at least ten characters, but it has {len(text)}.")
    split_index = len(text) * 9 // 10
    return text[:split_index], text[split_index:]


def expand_word_counts(counts: dict[str, int]) -> str:
    return " ".join(word for word, count in counts.items() for _ in range(count))


def fit_without_warning[T: Tokenizer](model: T, source: Source) -> T:
    """Fit `model` without `SmallVocabulary`, for a picture that shows the size reached."""
    with warnings.catch_warnings(action="ignore", category=SmallVocabulary):
        return model.fit(source)


def truncate_corpus(text: str, name: str) -> tuple[str, str]:
    return text[:MAX_CHARACTERS], name if len(text) <= MAX_CHARACTERS else f"the start of {name}"


def parse_word(tokenizer: Tokenizer, text: str, max_length: int) -> str:
    """Return the typed word as in mid-sentence, which over bytes has a leading space."""
    if len(text.split()) != 1:
        raise InputError("Type one word.")
    word = text.strip() if tokenizer.spelling.characters else f" {text.strip()}"
    if (size := len(tokenizer.spelling.spell(word))) > max_length:
        space = " with its space" * word.startswith(" ")
        problem = f"There is room for {max_length} symbols, and that has {size}{space}."
        raise InputError(f"{problem} Type a shorter word.")
    return word


def find_long_words(tokenizer: Tokenizer, max_length: int) -> Iterator[str]:
    """Yield the alphabetic tokens that are shorter than `max_length`, longest first."""
    pieces = sorted((piece for piece in tokenizer.pieces if len(piece) < max_length), key=len)
    words = (piece.decode("utf-8", "replace").strip() for piece in reversed(pieces))
    return (word for word in words if word.isalpha())


def choose_example_word(
    tokenizer: Tokenizer, example: str | None, default: str, max_length: int
) -> str:
    """Return `default` if the tokenizer has pieces for it, or else a word from its vocabulary."""

    def is_suitable(word: str) -> bool:
        return word != default or len(tokenizer.encode(f" {word}")) <= 4

    return kit.example(example, default, find_long_words(tokenizer, max_length), is_suitable)


def choose_example_passage(text: str, example: str | None, default: str) -> str:
    """Return `default` if `text` shares its function words, or else a short passage of `text`."""
    prefix = text[:MAX_CHARACTERS]
    has_common_words = all(
        f" {word} " in prefix for word in default.split()[1:] if word in ("the", "was", "were")
    )
    passages = re.findall(r"(?<!\S)\S.{20,70}(?!\S)|\S.{0,40}", " ".join(prefix[:2000].split()))
    return kit.example(
        example,
        default,
        passages[1:] + passages,
        lambda passage: has_common_words or passage != default,
    )


def render_tokens(
    tokens: Sequence[str], max_length: int = 60, new: str | None = None, colour: str = ""
) -> Html:
    """Render tokens in their own colours or in `colour`, with a frame around the token `new`."""

    def render_token(token: str) -> Html:
        return kit.html(
            '<span style="display:inline-block;margin:1px 0;padding:0 5px;border-radius:6px;'
            'font-size:16px;background:{} padding-box;border:2px solid {}"><bdi>{}</bdi></span>',
            kit.tint(colour or kit.colour_of(token), 0.35 if new in (None, token) else 0.14),
            kit.RED if token == new else "transparent",
            token if len(token) <= 24 else token[:23] + "…",
        )

    overflow_note = f" and {len(tokens) - max_length:,} more" if len(tokens) > max_length else None
    parts = kit.join([*map(render_token, tokens[:max_length]), overflow_note])
    return Cell(kit.html('<span style="line-height:1.4">{}</span>', parts), " ".join(tokens))
