"""The three sizes of input."""

import gzip
import os
from pathlib import Path

import lmcore as lm
from lmcore.text.reading import pause_garbage_collection, read_sentences

SIZES = {"small": "The Time Machine", "medium": "Brown", "large": "three dictionaries"}
SCRATCH = "LMCORE_BENCHMARK_SCRATCH"  # names a folder that the sides of one run share
_CORPORA = {"small": "time-machine", "medium": "brown"}
_DICTIONARIES = [Path(f"/usr/share/dictd/{name}.dict.dz") for name in ("gcide", "wn", "foldoc")]


def text(size: str) -> str:
    """Raw text. The large one is about 10 million words, and nothing is tuned on it."""
    if size in _CORPORA:
        return lm.load(_CORPORA[size]).text
    if not all(path.exists() for path in _DICTIONARIES):
        raise FileNotFoundError(
            "The large text needs: apt-get install dict-gcide dict-wn dict-foldoc"
        )
    data = b"\n\n".join(gzip.decompress(path.read_bytes()) for path in _DICTIONARIES)
    return data.decode("utf-8", "replace")


def sentences(size: str) -> list[list[str]]:
    """Lower-cased, tokenized sentences."""
    if size in _CORPORA:
        return [[word.lower() for word in s] for s in lm.load(_CORPORA[size]).sentences]
    saved = Path(os.environ[SCRATCH], "large.txt") if SCRATCH in os.environ else None
    if saved and saved.exists():
        lines = saved.read_text("utf-8")
    else:
        lines = "\n".join(map(" ".join, read_sentences(text(size).lower(), size)))
        if saved:
            saved.write_text(lines, "utf-8")
    with pause_garbage_collection():
        return list(map(str.split, lines.split("\n")))
