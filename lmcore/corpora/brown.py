"""The Brown corpus: 500 files, each with a sentence a line and its tokens written word/tag."""

import sys
from functools import cached_property
from typing import Any

import numpy as np

from lmcore.corpora.catalogue import CATALOGUE
from lmcore.corpora.corpus import TaggedCorpus
from lmcore.corpora.store import locate_file, read_members
from lmcore.corpora.tagged import Tagged
from lmcore.text.interning import Interned, decode_ids, intern_tokens
from lmcore.text.spans import decode_spans, find_fields


def _read_universal_tags() -> dict[str, str]:
    (file,) = CATALOGUE["brown"].extras
    ((_, table),) = read_members(file, locate_file("brown", file))
    fields = table.decode().split()
    return dict(zip(fields[::2], fields[1::2]))


class Brown(TaggedCorpus):
    """The corpus as ids of its distinct word/tag strings, each of which is parsed once."""

    def __init__(self, files: dict[str, bytes]) -> None:
        super().__init__("brown", list(files), ["universal", "brown"], self._read_pairs)
        data = b"\n".join(files.values())
        starts, lengths, line_offsets = find_fields(data)
        tokens, ids = decode_spans(data, starts, lengths)
        self._tokens = Interned(tokens, ids.astype(np.int32), np.unique(line_offsets))
        file_offsets = np.cumsum([0, *(len(file) + 1 for file in files.values())])
        bounds = self._tokens.offsets.searchsorted(starts.searchsorted(file_offsets)).tolist()
        self._sentence_slices = dict(zip(files, map(slice, bounds, bounds[1:])))
        self._pairs_by_tag_set: dict[str, Tagged] = {}

    @cached_property
    def _token_words(self) -> list[str]:
        return [sys.intern(token.rpartition("/")[0]) for token in self._tokens.types]

    @cached_property
    def _interned(self) -> Interned:
        words, word_ids, _ = intern_tokens([self._token_words])
        return Interned(words, word_ids[self._tokens.ids], self._tokens.offsets)

    @cached_property
    def sentences(self) -> list[list[str]]:
        """Each sentence in the corpus's own tokens."""
        return decode_ids(*self._interned)

    @property
    def size(self) -> str:
        return f"{len(self._tokens.offsets) - 1:,} sentences, {len(self._tokens.ids):,} tokens"

    def count_sentences(self) -> list[int]:
        return [part.stop - part.start for part in self._sentence_slices.values()]

    def _get_words(self, part: str) -> list[list[str]]:
        return self.sentences[self._sentence_slices[part]]

    def _read_pairs(self, part: str, tag_set: Any) -> Tagged:
        if tag_set not in self._pairs_by_tag_set:
            tokens, ids, offsets = self._tokens
            tags = [sys.intern(token.rpartition("/")[2].upper()) for token in tokens]
            if tag_set == "universal":
                universal_tags = _read_universal_tags()
                tags = [universal_tags.get(tag, "X") for tag in tags]
            pairs = list(zip(self._token_words, tags))
            self._pairs_by_tag_set[tag_set] = decode_ids(pairs, ids, offsets)
        return self._pairs_by_tag_set[tag_set][self._sentence_slices[part]]
