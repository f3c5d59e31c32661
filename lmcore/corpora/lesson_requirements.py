"""Check that a user's prose is sufficient for the lessons."""

from itertools import islice

lazy from lmcore.text import split_sentences, tokenizers

MIN_WORD_COUNT = 2000  # With fewer words, some cells of the lessons have nothing to show.


def describe_shortfall(text: str, min_word_count: int = MIN_WORD_COUNT) -> str:
    """Return a sentence on the first requirement that ``text`` fails, or ""."""
    words = list(islice(tokenizers.WORD.finditer(text), MIN_WORD_COUNT))
    sample = text[: words[-1].end()] if words else ""
    if sum(len(word[0]) for word in words) > 15 * len(sample.split()):
        return "The lessons need spaces between words. Without them, a phrase counts as one word."
    if len(words) < min_word_count:
        return (
            f"The lessons need {MIN_WORD_COUNT:,} words or more, and this text has {len(words):,}."
        )
    if len(words) == MIN_WORD_COUNT and len(split_sentences(sample)) < 10:
        return "The lessons need sentences. End each with a full stop or a blank line."
    return ""
