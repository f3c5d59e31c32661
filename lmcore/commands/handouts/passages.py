"""Detect the passages of a corpus in an explorer's pictures, which must not be published."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from turbohtml import parse_fragment

# Text is compared as letters alone, so that tokenization, case and punctuation do not matter.
_WINDOW_LENGTH = 24
_WINDOW_STRIDE = 4
PASSAGE_LENGTH = 60  # Letters, or about 14 English words.
_EXCERPT_LENGTH = 40
_TAG_NAME = re.compile(r"[A-Z][A-Z$-]+|[OX]")


def _keep_letters(text: str) -> str:
    return re.sub(r"[\W\d_]+", "", text.lower())


def _extract_letters(markup: str) -> str:
    """Return the letters that `markup` displays, without the tags shown between its words."""
    root = parse_fragment(markup)
    strings = list(root.stripped_strings)
    for image in root.select("img[src^='data:image/svg+xml,']"):
        strings += parse_fragment(unquote(image.attr("src") or "")).stripped_strings
    return _keep_letters(" ".join(text for text in strings if not _TAG_NAME.fullmatch(text)))


def is_passage_selector(quoted_lengths: list[int]) -> bool:
    """Return whether a control selects passages, given the letters that each of its values quotes.

    Some of a selector's passages are too short to detect, so all of its frames must be withheld.
    A language model's sample repeats its training text for only a few of a control's values.
    """
    quoting_count, value_count = sum(map(bool, quoted_lengths)), len(quoted_lengths)
    is_usual = quoting_count == value_count or quoting_count >= max(10, 0.4 * value_count)
    return is_usual and max(quoted_lengths, default=0) >= _EXCERPT_LENGTH


class PassageDetector:
    """An index of the overlapping windows of some texts."""

    def __init__(self) -> None:
        self._texts: set[str] = set()
        self._window_hashes: set[int] = set()

    def add_texts(self, texts: Iterable[str]) -> None:
        """Index those of `texts` that are new."""
        new_texts = set(texts) - self._texts
        self._texts |= new_texts
        self._window_hashes.update(
            hash(letters[offset : offset + _WINDOW_LENGTH])
            for letters in map(_keep_letters, new_texts)
            for offset in range(0, len(letters) - _WINDOW_LENGTH + 1, _WINDOW_STRIDE)
        )

    def count_quoted_letters(self, markup: str, published_markup: str) -> int:
        """Count the letters that `markup` quotes from the texts, beyond `published_markup`."""
        letters, published_letters = map(_extract_letters, (markup, published_markup))
        quoted_indices: set[int] = set()
        seen_windows = set()
        for offset in range(len(letters) - _WINDOW_LENGTH + 1):
            window = letters[offset : offset + _WINDOW_LENGTH]
            is_quoted = hash(window) in self._window_hashes and window not in published_letters
            if is_quoted and window not in seen_windows:
                seen_windows.add(window)
                quoted_indices.update(range(offset, offset + _WINDOW_LENGTH))
        return len(quoted_indices)
