import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from lmcore.cli import main
from lmcore.commands import compilation

PARENT = """
import sys
from lmcore.commands.compilation import fill_cache_in_background
with fill_cache_in_background():
    print(flush=True)
    sys.stdin.readline()
"""

# Other data, sizes and settings than those that fill the cache.
WORKLOAD = """
import warnings
from numba.core import event
import lmcore as lm
from lmcore.tagging import examples

warnings.simplefilter("ignore")
docs, tagged = lm.load("python-docs"), lm.load("sample-tagged").tagged(tags="entities")
numbers = " ".join(map(str, range(0, 3_000_000, 47)))
with event.install_recorder("numba:compile") as recorder:
    for learner in lm.BPE, lm.WordPiece, lm.Unigram:
        learner(500, "characters").fit(numbers).encode(numbers)
    for architecture in "skip-gram", "cbow":
        lm.Word2Vec(20, architecture=architecture, threads=2, epochs=1).fit(docs.lowered)
    taggers = [lm.tagging.BaselineTagger(), lm.HMMTagger(split=0), lm.HMMTagger(suffixes=False)]
    taggers += [lm.CRFTagger(["word"], [lambda w, i: i / 2]), lm.CRFTagger(trainer="lbfgs")]
    for tagger in taggers:
        tagger.fit(tagged).save("tagger")
        tagger.tag_all(docs.sentences[:50]), tagger.marginals(["Ada"])
    lm.load_tagger("tagger").evaluate(tagged), tagger.gradient(tagged), taggers[1].guess("Zed")
    examples.ice_cream().fit([examples.DIARY] * 2000, 1).trellis([1, 2]).best
print(sorted({e.data["dispatcher"].py_func.__name__ for _, e in recorder.buffer}))
"""


def wait_until(condition, timeout=30):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_exited(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.skipif(sys.platform == "win32", reason="reads a POSIX priority")
@pytest.mark.parametrize("ending", ["exit", "kill"])
def test_fill_cache_in_background_is_nice_and_ends_with_parent(tmp_path, monkeypatch, ending):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))  # The child has a minute of work.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", PARENT], **pipes) as parent:
        parent.stdout.readline()
        (child,) = psutil.Process(parent.pid).children()
        wait_until(lambda: child.nice() >= 19)
        assert not has_exited(child)
        if ending == "kill":
            parent.kill()
    wait_until(lambda: has_exited(child), timeout=20)


def test_fill_cache_in_background_continues_if_process_cannot_start(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    events = []
    with compilation.fill_cache_in_background():
        events.append("ran")
    assert events == ["ran"]


def test_compile_rejects_read_only_cache(monkeypatch, capsys):
    monkeypatch.setattr(compilation, "find_cache_directory", lambda _: None)
    assert main(["compile"]) == 1
    assert "NUMBA_CACHE_DIR" in capsys.readouterr().err


@pytest.mark.slow
def test_compile_leaves_nothing_to_compile_after_two_concurrent_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    processes = [subprocess.Popen([sys.executable, "-m", "lmcore", "compile"]) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    result = subprocess.run(
        [sys.executable, "-c", WORKLOAD], capture_output=True, text=True, cwd=tmp_path
    )
    assert result.stdout == "[]\n", result.stderr
