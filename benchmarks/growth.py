"""What ten times the input costs: python -m benchmarks.growth [NAME ...]

Each job runs once on 2 MB of the large text and once on 20 MB, taken evenly, so that both have the
same mix. It first runs on 300 kB, which loads its code. A silence is a stretch of the larger run in
which no progress bar is on show.
"""

import ctypes
import gc
import io
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import chain, cycle
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from tqdm import tqdm

import lmcore as lm
from benchmarks import documents, texts
from benchmarks.measurement import read_megabytes
from lmcore import progress
from lmcore.text.reading import read_sentences
from lmcore.vectors import BM25, TfIdf, ppmi, word_context

SIZES = [300_000, 2_000_000, 20_000_000]  # characters
BLOCK_LENGTH = 20_000
Work = Callable[[], Any]


@cache
def sample_text(size: int) -> str:
    text = texts.text("large")
    starts = range(0, len(text) - BLOCK_LENGTH, len(text) * BLOCK_LENGTH // size)
    return "".join(text[start : start + BLOCK_LENGTH] for start in starts)


@cache
def sample_sentences(size: int) -> list[list[str]]:
    return read_sentences(sample_text(size).lower(), "the sample")


@cache
def fit_tagger(class_name: str) -> Any:
    return getattr(lm, class_name)().fit(lm.load("brown").tagged("dev"))


def prepare_reading(extension: str, size: int) -> Work:
    data = documents.WRITERS[extension](sample_text(size))
    return lambda: repr(lm.Corpus.from_bytes(data, f"sample.{extension}"))


def prepare_on_text(function: Callable[[str], Any], size: int) -> Work:
    return partial(function, sample_text(size))


def prepare_on_sentences(function: Callable[[Any], Any], size: int) -> Work:
    return partial(function, sample_sentences(size))


def prepare_encoding(class_name: str, size: int) -> Work:
    return partial(
        getattr(lm, class_name)(4000).fit(sample_text(SIZES[0])).encode, sample_text(size)
    )


def prepare_scoring(size: int) -> Work:
    sentences = sample_sentences(size)
    return partial(lm.NgramModel(3).fit(sentences).perplexity, sentences)


def prepare_arpa(size: int) -> Work:
    model = lm.NgramModel(3).fit(sample_sentences(size))

    def save_and_load() -> None:
        with TemporaryDirectory() as directory:
            model.save_arpa(path := Path(directory, "model.arpa"))
            lm.load_arpa(path)

    return save_and_load


def prepare_classifier(class_name: str, size: int) -> Work:
    sentences = sample_sentences(size)
    labels = ["ab"[len(sentence[0]) % 2] for sentence in sentences]
    return lambda: getattr(lm, class_name)().fit(sentences, labels).evaluate(sentences, labels)


def prepare_tagger_training(class_name: str, size: int) -> Work:
    sentences = sample_sentences(size)
    tagged = list(map(list, map(zip, sentences, fit_tagger("HMMTagger").tag_all(sentences))))
    return partial(getattr(lm, class_name)().fit, tagged)


def search_100_times(sentences: list[list[str]]) -> None:
    index = BM25().fit(sentences)
    for _, query in zip(range(100), cycle(sentences)):
        index.search(query)


ON_TEXT: dict[str, Callable[[str], Any]] = {
    "Split, tokenize and lower": lambda text: lm.Corpus.from_text(text).lowered,
    "`tokenize`": lm.tokenize,
    "`tokenize`, Treebank rules": lambda text: lm.tokenize(text[: len(text) // 10], "treebank"),
    "`split_sentences`": lm.split_sentences,
    "Train BPE": lambda text: lm.BPE(8000).fit(text),
    "Train WordPiece": lambda text: lm.WordPiece(8000).fit(text),
    "Train Unigram": lambda text: lm.Unigram(8000).fit(text),
}
ON_SENTENCES: dict[str, Callable[[Any], Any]] = {
    "`Vocabulary`": lambda sentences: lm.Vocabulary(chain.from_iterable(sentences)),
    "Fit 3-grams": lambda sentences: lm.NgramModel(3).fit(sentences),
    "Fit 5-grams, Katz": lambda sentences: lm.NgramModel(5, lm.Katz()).fit(sentences),
    "tf-idf": lambda sentences: TfIdf().fit(sentences),
    "BM25, and 100 searches": search_100_times,
    "Count contexts, and PPMI": lambda sentences: ppmi(word_context(sentences, 5, 5)),
    "word2vec, 1 epoch": lambda sentences: lm.Word2Vec(epochs=1).fit(sentences),
    "Tag with an HMM": lambda sentences: fit_tagger("HMMTagger").tag_all(sentences),
    "Tag with a CRF": lambda sentences: fit_tagger("CRFTagger").tag_all(sentences),
}
JOBS: dict[str, Callable[[int], Work]] = {
    **{
        f"Read .{extension}": partial(prepare_reading, extension) for extension in documents.WRITERS
    },
    **{name: partial(prepare_on_text, function) for name, function in ON_TEXT.items()},
    **{f"Encode, {c}": partial(prepare_encoding, c) for c in ("BPE", "WordPiece", "Unigram")},
    **{name: partial(prepare_on_sentences, function) for name, function in ON_SENTENCES.items()},
    "Perplexity": prepare_scoring,
    "Save and load ARPA": prepare_arpa,
    **{f"`{c}`": partial(prepare_classifier, c) for c in ("NaiveBayes", "LogisticRegression")},
    **{f"Train `{c}`": partial(prepare_tagger_training, c) for c in ("HMMTagger", "CRFTagger")},
}


def measure_work(work: Work) -> tuple[float, float, float]:
    """Return the seconds, the added peak of memory in MB, and the longest silence in seconds."""
    intervals: list[tuple[float, float]] = []

    class RecordingBar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            self.shown_at = time.perf_counter() + options["delay"]
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})

        def close(self) -> None:
            if not self.disable:
                intervals.append((self.shown_at, time.perf_counter()))
            super().close()

    gc.collect()
    ctypes.CDLL("libc.so.6").malloc_trim(0)  # Freed memory would be reused unseen.
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    baseline, start = read_megabytes("VmRSS"), time.perf_counter()
    with patch.object(progress, "_create_bar_class", lambda: RecordingBar):
        work()
    end, silence, last_output = time.perf_counter(), 0.0, start
    for shown_at, closed_at in sorted([*intervals, (end, end)]):
        if shown_at <= closed_at:
            silence, last_output = max(silence, shown_at - last_output), max(last_output, closed_at)
    return end - start, read_megabytes("VmHWM") - baseline, silence


def measure_job(name: str) -> str:
    _, (seconds, megabytes, _), large = (measure_work(JOBS[name](size)) for size in SIZES)
    times = f"{seconds:.2f} | {large[0]:.2f} | {large[0] / seconds:.0f}"
    return f"| {name} | {times} | {megabytes:.0f} | {large[1]:.0f} | {large[2]:.1f} |"


def main() -> None:
    print("| Job | 2 MB, s | 20 MB, s | Times | 2 MB, MB | 20 MB, MB | Longest silence, s |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for size in SIZES:
        sample_sentences(size)
    gc.freeze()
    for name in JOBS:
        if any(word in name for word in sys.argv[1:] or [""]):
            with ProcessPoolExecutor(1, get_context("fork")) as pool:  # It inherits the samples.
                print(pool.submit(measure_job, name).result(), flush=True)


if __name__ == "__main__":
    main()
