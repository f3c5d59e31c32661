import io
import sys
import time

import pytest

import lmcore as lm
from lmcore.progress import show_elapsed_time

LONG_ROWS = (b"The\tDET\n" + b"a" * 500 + b"\tNOUN\n\n") * 4000


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_progress_notice_refreshes_during_work(monkeypatch):
    monkeypatch.delenv("LMCORE_PROGRESS", raising=False)
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    deadline = time.monotonic() + 30
    with show_elapsed_time("Working"):
        assert "Working: 0 s" in screen.getvalue()
        while screen.getvalue().count("Working") < 3:
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.mark.parametrize(
    ("label", "work"),
    [
        ("Indexing words", lambda: lm.vectors.TfIdf().fit([["a"] * 1_600_000])),
        ("Counting", lambda: lm.NgramModel(2).fit([["a"] * 1_600_000])),
        ("Tokenizing", lambda: lm.tokenize("a" * 3_100_000)),
        ("Parsing a.conll", lambda: lm.Corpus.from_bytes(LONG_ROWS, "a.conll")),
        ("Learning", lambda: lm.BPE(256).fit(dict.fromkeys(map(str, range(20_000)), 1))),
    ],
)
def test_large_input_shows_progress(monkeypatch, label, work):
    monkeypatch.delenv("LMCORE_PROGRESS", raising=False)
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    work()
    assert f"» {label}" in screen.getvalue()


def test_small_input_shows_no_notice(monkeypatch):
    monkeypatch.delenv("LMCORE_PROGRESS", raising=False)
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    lm.NgramModel(2).fit(lm.Corpus.from_text("It ran. It stopped.").lowered).perplexity([["it"]])
    assert screen.getvalue() == ""
