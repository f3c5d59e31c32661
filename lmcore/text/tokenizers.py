"""Four ways to cut text into tokens. Subword tokenizers, which are learned, are in `subword`."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from reprlib import repr as brief

import regex
lazy from nltk.tokenize import NLTKWordTokenizer

from lmcore.errors import InputError, ShapeError
from lmcore.interrupts import defer_interrupts
from lmcore.progress import show_elapsed_time, track_progress
from lmcore.text.normalization import lower_case
from lmcore.text.sentences import LONG_TEXT, split_sentences

# A letter or digit, then more of them with their marks (accents, vowel signs, joiners).
RUN = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d]*"
_WORD_TEMPLATE = "{0}(?:['’]{0})*"
WORD = regex.compile(_WORD_TEMPLATE.format(RUN))
_ASCII_WORD = re.compile(_WORD_TEMPLATE.format("[A-Za-z0-9]++"))  # twice as fast as WORD
# Soft hyphens, word joiners, and the marks that set the direction of writing.
_INVISIBLE = re.compile("[\u00ad\u2060\ufeff\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_APOSTROPHE = regex.compile(r"(?<=\w)[’‘ʼ´](?=\w)")
_LIGATURE = re.compile("[ﬀ-ﬆ]")


def remove_invisible(text: str) -> str:
    return text if text.isascii() else _INVISIBLE.sub("", text)


def standardize(text: str) -> str:
    """Normalize apostrophes, ligatures and accents, and remove invisible characters."""
    if text.isascii():
        return text
    text = _APOSTROPHE.sub("'", remove_invisible(text))
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return unicodedata.normalize("NFC", text)


def letters(text: str) -> list[str]:
    """Return runs of the letters a to z, lower-cased. Everything else is thrown away."""
    return re.findall("[a-z]+", lower_case(remove_invisible(text)))


def words(text: str) -> list[str]:
    """Return runs of letters and digits in any script, with inner apostrophes. Case is kept."""
    return _ASCII_WORD.findall(text) if text.isascii() else WORD.findall(remove_invisible(text))


@cache
@defer_interrupts()  # The first call imports NLTK.
def _load_treebank_tokenizer() -> Callable[[str], list[str]]:
    return NLTKWordTokenizer().tokenize


def treebank(text: str) -> list[str]:
    """Return the Penn Treebank's rules for English: punctuation and clitics are tokens."""
    # The rules expect one sentence at a time, and know only the straight apostrophe.
    tokenize_sentence, text = (
        _load_treebank_tokenizer(),
        _APOSTROPHE.sub("'", remove_invisible(text)),
    )
    sentences = split_sentences(text)
    if len(text) > LONG_TEXT // 30:  # These rules are 30 times as slow as `words`.
        sentences = track_progress("Tokenizing", sentences, unit=" sentences")
    return [token for sentence in sentences for token in tokenize_sentence(sentence)]


def characters(text: str) -> list[str]:
    """Every Unicode code point, spaces too. Nothing is lost."""
    return list(text)


TOKENIZERS: dict[str, Callable[[str], list[str]]] = {
    "letters": letters,
    "words": words,
    "treebank": treebank,
    "characters": characters,
}


def tokenize(text: str, tokenizer: str = "words") -> list[str]:
    """Split a text into tokens.

    Parameters
    ----------
    text : str
        The text.
    tokenizer : {"words", "letters", "treebank", "characters"}, default "words"
        What a token is: a run of letters and digits in any script, a lower-cased run of a to z,
        a Penn Treebank token, or a code point.

    Returns
    -------
    list of str
        The tokens.

    Raises
    ------
    InputError
        If `text` is not a string, or `tokenizer` is unknown.

    Examples
    --------
    >>> import lmcore as lm
    >>> lm.tokenize("Zoë won't pay $5.")
    ['Zoë', "won't", 'pay', '5']
    """
    if not isinstance(text, str):
        raise ShapeError(f"text must be a string, like 'The time machine', but got {brief(text)}.")
    if tokenizer not in TOKENIZERS:
        raise InputError(f"There is no tokenizer {tokenizer!r}. Choose from {list(TOKENIZERS)}.")
    with show_elapsed_time("Tokenizing", tokenizer != "treebank" and len(text) > LONG_TEXT):
        return TOKENIZERS[tokenizer](text)
