"""N-gram models beside KenLM. Every tenth sentence is held out.

Fit and score: our time runs from lists of words to the perplexity. KenLM's is `lmplz` (with 1 GB to
sort in, or 200 MB for the medium text), loading its ARPA file, and scoring; its text files are
made beforehand.
Save: from lists of words to an ARPA file on disk, since `lmplz` does both in one.
Load: from the same ARPA file to a model that is ready to score.
"""

from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import lmcore as lm
from benchmarks import texts
from benchmarks.harness import OURS, Job, PeerTrial
from benchmarks.measurement import Trial

_get_temporary_directory = cache(TemporaryDirectory)


def get_arpa_path() -> Path:
    return Path(_get_temporary_directory().name, "model.arpa")


def split_sentences(size: str) -> tuple[list[list[str]], list[list[str]]]:
    sentences = texts.sentences(size)
    return [sentence for i, sentence in enumerate(sentences) if i % 10 != 9], sentences[9::10]


def format_perplexity(value: float) -> str:
    return f"perplexity {value:.2f}"


def prepare_fit(order: int, size: str) -> Trial:
    train, test = split_sentences(size)
    return Trial(lambda: lm.NgramModel(order).fit(train).perplexity(test), format_perplexity)


def prepare_save(size: str) -> Trial:
    (train, test), path = split_sentences(size), get_arpa_path()
    return Trial(
        lambda: lm.NgramModel(3).fit(train).save_arpa(path),
        lambda _: format_perplexity(lm.load_arpa(path).perplexity(test)),
    )


def prepare_lmplz(function: str, order: int, size: str) -> PeerTrial:
    train, test = split_sentences(size)
    arguments = {"train": train, "test": test, "arpa_path": get_arpa_path(), "order": order}
    arguments["sort_memory"] = "1G" if size == "large" else "200M"
    return PeerTrial(function, arguments, format_perplexity)


def prepare_load(side: str, size: str) -> Trial | PeerTrial:
    (train, test), path = split_sentences(size), get_arpa_path()
    lm.NgramModel(3).fit(train).save_arpa(path)
    if side != OURS:
        return PeerTrial("kenlm.prepare_load", {"test": test, "arpa_path": path}, format_perplexity)
    return Trial(
        partial(lm.load_arpa, path), lambda model: format_perplexity(model.perplexity(test))
    )


JOBS = [
    *(
        Job(
            f"Kneser-Ney {order}-gram: fit and score",
            {
                OURS: partial(prepare_fit, order),
                "KenLM": partial(prepare_lmplz, "kenlm.prepare_fit", order),
            },
            sizes,
        )
        for order, sizes in [(3, ("medium", "large")), (5, ("medium",))]
    ),
    Job(
        "3-gram: fit and save ARPA",
        {OURS: prepare_save, "KenLM": partial(prepare_lmplz, "kenlm.prepare_save", 3)},
        ("medium",),
    ),
    Job(
        "3-gram: load ARPA",
        {side: partial(prepare_load, side) for side in (OURS, "KenLM")},
        ("medium",),
    ),
]
