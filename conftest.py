"""Settings for the tests and for the kernels that run the notebooks."""

import doctest
import os
from collections.abc import Generator
from pathlib import Path

import pytest
lazy import numpy as np

import lmcore as lm
lazy from lmcore.corpora import CATALOGUE, CorpusUnavailable, available

os.environ["LMCORE_OFFLINE"] = "1"
os.environ["LMCORE_PROGRESS"] = "0"
if data_directory := os.environ.get("LMCORE_DATA"):  # Kernels start in another directory.
    os.environ["LMCORE_DATA"] = os.path.abspath(os.path.expanduser(data_directory))
# The workers already use every core, and idle BLAS threads would spin against each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

# Without a corpus, the tests in these directories run on built-in text. All others skip.
FALLBACK_DIRECTORIES = ("notebooks/", "tests/lessons/", "tests/labs/")
SKIPPED_CACHE_KEY = "lmcore/skipped"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--corpus-tests",
        action="store_true",
        help="after a run with no corpora, run only the tests that the corpora can change",
    )


def pytest_configure(config: pytest.Config) -> None:
    # Stored outputs come from the real corpora, so only those can reproduce them.
    if not (config.option.nbval or config.option.nbval_lax):
        config.option.nbval = all(map(available, [*CATALOGUE, "distilgpt2"]))
        config.option.nbval_lax = not config.option.nbval


def pytest_report_header(config: pytest.Config) -> str:
    if config.option.nbval:
        return "notebooks: every cell is run, and its output compared with the stored one"
    return "notebooks: every cell is run; with the corpora and distilgpt2, outputs are compared too"


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """Do not import a module to look for docstring examples, unless it has some."""
    is_module = collection_path.suffix == ".py" and not collection_path.name.startswith("test_")
    return True if is_module and b">>> " not in collection_path.read_bytes() else None


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if config.option.corpus_tests:
        skipped_ids = config.cache.get(SKIPPED_CACHE_KEY, None)
        if skipped_ids is None:
            raise pytest.UsageError("--corpus-tests needs an earlier run with no corpora.")
        items[:] = [
            item
            for item in items
            if item.nodeid in skipped_ids or item.nodeid.startswith(FALLBACK_DIRECTORIES)
        ]


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    config = terminalreporter.config
    if config.option.nbval_lax and hasattr(config, "cache"):
        reports = terminalreporter.stats.get("skipped", [])
        config.cache.set(SKIPPED_CACHE_KEY, [report.nodeid for report in reports])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call() -> Generator[None]:
    """Skip a docstring example that needs a corpus which is not on this computer."""
    try:
        return (yield)
    except doctest.UnexpectedException as failure:
        if isinstance(error := failure.exc_info[1], CorpusUnavailable):
            pytest.skip(str(error).splitlines()[0])
        raise


@pytest.fixture(autouse=True)
def _prepare_doctest(request: pytest.FixtureRequest) -> None:
    """Run each example in a temporary directory, with `lm` and `np` imported."""
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("doctest_namespace").update(lm=lm, np=np)
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
