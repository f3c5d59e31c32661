"""Split a long text into sentences of words, with a progress bar."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from lmcore.progress import track_progress
from lmcore.text.sentences import split_paragraph, split_paragraphs
from lmcore.text.tokenizers import standardize, words


@contextmanager
def pause_garbage_collection() -> Iterator[None]:
    """Disable the garbage collector, which would repeatedly scan many newly allocated lists."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def read_sentences(text: str, name: str) -> list[list[str]]:
    """Return each sentence that has a word, as a list of words. `name` labels the progress bar."""
    sentences: list[list[str]] = []
    bar = track_progress(f"Reading {name}", total=len(text), unit=" characters", unit_scale=True)
    with bar, pause_garbage_collection():
        for paragraph in split_paragraphs(text):
            for sentence in split_paragraph(standardize(paragraph)):
                if tokens := words(sentence):
                    sentences.append(list(map(sys.intern, tokens)))  # every "the" is one string
                bar.update(len(sentence))
    return sentences
