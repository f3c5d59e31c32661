"""Pre-tokenization: split a text into words, and spell them in bytes or in characters.

Either way a word is a string with one character for each symbol: byte 233 is ``chr(233)``. The
three markers have a space where no word has one, so no text can be mistaken for them.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain

import numpy as np
import regex

from lmcore.subword.packing import pack_code_points
from lmcore.subword.splitting import WHITE_SPACE, intern_words
from lmcore.text import UNK
from lmcore.text.interning import Interned, intern_tokens

UNKNOWN, CONTINUES, END = "[unknown token]", "## ", " "  # shown as <unk>, ## and </w>
BYTES = [chr(byte) for byte in range(256)]
# GPT-2's rule: an English clitic; letters, digits or other signs, with the space before; or spaces.
WORD = r"'s|'t|'re|'ve|'m|'ll|'d| ?[{0}]+| ?[{1}]+| ?[^\s{0}{1}]+|\s+(?!\S)|\s+"
_SPACED_WORD = regex.compile(r"\s*\S+")
_ESCAPES = str.maketrans({" ": "␣", "␣": r"\u2423", "\\": "\\\\"})


def format_bytes(data: bytes) -> str:
    r"""Escape `data`: a space is ␣, a newline is \n, and a partial character is like \xe2."""

    def escape_character(character: str) -> str:
        code = ord(character)
        if 0xDC80 <= code <= 0xDCFF:
            return rf"\x{code - 0xDC00:02x}"
        return rf"\u{code:04x}" if 0x80 <= code <= 0xFF else ascii(character)[1:-1]

    text = data.decode("utf-8", "surrogateescape").translate(_ESCAPES)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else escape_character(c) for c in text)


@dataclass(frozen=True)
class Alphabet:
    """The initial symbols, and the rule for word boundaries.

    With no `marker`, a space is an ordinary symbol. With END or CONTINUES, white space separates
    words, and only the marker records the boundaries.
    """

    characters: bool
    marker: str = ""
    # Counting marks and joiners as letters, unlike GPT-2, keeps a Hindi word whole.
    rule: str = WORD.format("\\p{L}\\p{M}\u200c-\u200d", r"\p{N}")

    @cached_property
    def pattern(self) -> regex.Pattern[str]:
        """The regular expression that matches one word."""
        return regex.compile(r"\S+" if self.marker else self.rule)

    def intern_words(self, texts: list[str]) -> Interned:
        """Split `texts` into words, and number the distinct ones."""
        if not self.marker:
            return intern_words(texts, partial(self.pattern.findall, concurrent=False))
        texts = [text.rstrip(WHITE_SPACE) for text in texts]
        spaced_words, ids, offsets = intern_words(texts, _SPACED_WORD.findall)
        words = intern_tokens([self.pattern.findall(" ".join(spaced_words))])
        return Interned(words.types, words.ids[ids], offsets)

    def count(self, texts: list[str]) -> dict[str, int]:
        """Count each distinct word, in order of first appearance."""
        words, ids, _ = self.intern_words(texts)
        return dict(zip(words, np.bincount(ids).tolist()))

    def has_ambiguous_space(self, word: str) -> bool:
        """Return whether `word` has white space that could be mistaken for a marker."""
        return bool(regex.search(r"\s" if self.marker else r"\S\s", word))

    def spell(self, word: str) -> str:
        if self.characters:
            return word + END if self.marker == END else word
        # A lone surrogate is not valid Unicode, but a Python string can hold one, so preserve it.
        return word.encode("utf-8", "surrogatepass").decode("latin-1")

    def spell_all(self, words: Iterable[str]) -> list[str]:
        if self.characters:
            return list(map(self.spell, words))
        return [word if word.isascii() else self.spell(word) for word in words]

    def to_bytes(self, spelled: str) -> bytes:
        return spelled.encode("utf-8" if self.characters else "latin-1", "surrogatepass")

    def split_symbols(self, spelled: str) -> Sequence[str]:
        """Split a spelled word into its initial tokens."""
        if self.marker == CONTINUES:
            return [spelled[0], *(CONTINUES + symbol for symbol in spelled[1:])]
        return spelled

    def encode_symbols(
        self, words: list[str], ids: Mapping[str, int], unknown_id: int = -1
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the ids of the initial tokens of spelled `words`, and the offsets of the words."""
        codes, offsets = pack_code_points(words)
        distinct_codes = np.flatnonzero(np.bincount(codes))
        tables = np.zeros((2, codes.max(initial=0) + 1), int)  # for first symbols, and for others
        for code in distinct_codes.tolist():
            tables[:, code] = [ids.get(s, unknown_id) for s in self.split_symbols(2 * chr(code))]
        items = tables[1][codes]
        items[offsets[:-1]] = tables[0][codes[offsets[:-1]]]
        return items, offsets

    def build_initial_tokens(self, words: Iterable[str]) -> list[str]:
        """Return the vocabulary before training."""
        if not self.characters:
            return list(BYTES)
        distinct_symbols = set(chain.from_iterable(map(self.split_symbols, map(self.spell, words))))
        return [UNKNOWN, *sorted(distinct_symbols, key=lambda symbol: (len(symbol), symbol))]

    def join(self, left: str, right: str) -> str:
        return left + (right.removeprefix(CONTINUES) if self.marker == CONTINUES else right)

    def format_token(self, token: str) -> str:
        """Return a unique display name, in which text that resembles a marker is escaped."""
        if not self.characters:
            return format_bytes(self.to_bytes(token))
        if token == UNKNOWN:
            return UNK
        prefix = suffix = ""
        if self.marker == CONTINUES and token.startswith(CONTINUES):
            prefix, token = "##", token.removeprefix(CONTINUES)
        if self.marker == END and token.endswith(END):
            suffix, token = "</w>", token.removesuffix(END)
        marker_pattern = (
            r"^(?=##)|(?=</?s>|<unk>)" if self.marker == CONTINUES else "(?=</?[sw]>|<unk>)"
        )
        return prefix + re.sub(marker_pattern, r"\\", format_bytes(self.to_bytes(token))) + suffix

    def get_surface_text(self, token: str) -> str:
        """Return the text that `token` decodes to."""
        text = UNK if self.characters and token == UNKNOWN else token
        if self.marker == CONTINUES:
            return text.removeprefix(CONTINUES) if text.startswith(CONTINUES) else " " + text
        return text

    def __str__(self) -> str:
        if not self.characters:
            return "bytes"
        return "characters (any white space becomes one space)" if self.marker else "characters"
