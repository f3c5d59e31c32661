"""Fill the compile cache, by running every compiled algorithm on a built-in corpus.

As a program, this module is the background process of ``lmcore lab``.
"""

import os
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Thread

lazy from filelock import FileLock

import lmcore as lm
from lmcore.errors import InputError
lazy from lmcore.jit import find_cache_directory
lazy from lmcore.subword import packing
lazy from lmcore.tagging.crf_training import compute_corpus_scores
lazy from lmcore.tagging.hmm import MIN_COMPILED_TOKENS


def _list_jobs() -> dict[str, Callable[[], object]]:
    """Return a call of each algorithm by its label, in the order of the lessons."""
    corpus = lm.load("sample-tagged")
    text, sentences, tagged = corpus.text, corpus.lowered, corpus.tagged()
    hmm = lm.HMM([0.6, 0.4], [[0.7, 0.3], [0.4, 0.6]], [[0.9, 0.1], [0.2, 0.8]], symbols=["a", "b"])
    word2vec = partial(lm.Word2Vec, epochs=1, min_count=1)
    return {
        "BPE": lambda: lm.BPE(300).fit(text).encode(text),
        "WordPiece": lambda: lm.WordPiece(300).fit(text),
        "Unigram": lambda: lm.Unigram(300).fit(text).encode(text),
        "skip-gram": lambda: word2vec().fit(sentences),
        "CBOW": lambda: word2vec(architecture="cbow").fit(sentences),
        "the HMM tagger": lambda: lm.HMMTagger().fit(tagged).evaluate(tagged),
        "the CRF": lambda: lm.CRFTagger(epochs=1).fit(tagged).evaluate(tagged),
        "the CRF's gradient": lambda: lm.CRFTagger(trainer="lbfgs", epochs=1).fit(tagged),
        "Baum-Welch": lambda: hmm.fit([["a", "b"] * MIN_COMPILED_TOKENS], rounds=1),
    }


def fill_cache() -> None:
    """Compile whatever the cache lacks. A concurrent call waits for this one."""
    if (cache_directory := find_cache_directory(compute_corpus_scores)) is None:
        raise InputError(
            "No directory for compiled code is writable. Set NUMBA_CACHE_DIR to one that is."
        )
    packing.COMPILE_THRESHOLD = packing.LOAD_THRESHOLD = 0
    with FileLock(cache_directory / "lmcore.lock"), warnings.catch_warnings(action="ignore"):
        for label, run_job in _list_jobs().items():
            print(f"Compiling {label}, unless it is cached", flush=True)
            run_job()
    if cache_directory.is_relative_to(Path(lm.__file__).parent):
        print("The compiled code is inside the installation, for everyone who uses it.")
    else:
        print(f"The compiled code is cached for your account alone, in {cache_directory.parent}.")


@contextmanager
def fill_cache_in_background() -> Iterator[None]:
    """Run `fill_cache` in a low-priority process, which ends with the block or its parent."""
    try:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0),  # Windows only
        )
    except OSError:  # A limit on processes or memory must not stop JupyterLab.
        yield
        return
    with process:
        try:
            yield
        finally:
            process.kill()


def _exit_with_parent(pipe: int) -> None:
    """Exit when the parent's end of the pipe closes, as it does even if the parent is killed."""
    os.read(pipe, 1)
    os._exit(0)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(19)
    # On Windows, a read that blocks on standard input itself would also block loading NumPy.
    parent_pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    Thread(target=_exit_with_parent, args=[parent_pipe], daemon=True).start()
    fill_cache()
