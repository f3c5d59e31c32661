"""Every cell of every lesson in an IPython shell, with the corpus swapped for a student's file."""

import random
import re
from types import ModuleType

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import lmcore as lm
from lmcore.corpora.lesson_requirements import MIN_WORD_COUNT
from lmcore.explore.kit.cells import install_cell_monitor
from tools.lessons import (
    LESSONS,
    ODD_TEXTS,
    assert_safe,
    drive_explorer,
    find_explorers,
    list_interactions,
    render_plots_offscreen,
)
from tools.lessons import TAGGING_LESSONS as TAGGING
from tools.tiny_gpt2 import write_tiny_checkpoint

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:.*the text has no more to learn"),
]
RAW_TEXT = [x for x in LESSONS if x not in TAGGING and "classification" not in x.name]
SCRIPTS = ["Chinese", "Hindi", "Arabic", "emoji", "markup"]


def each(lessons):
    return pytest.mark.parametrize("lesson", lessons, ids=lambda lesson: lesson.stem)


@pytest.fixture
def run(tmp_path, capsys):
    """Run each cell, check what it shows, and give the advice of those that stop."""

    def run(lesson, text, name="odd.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        shell = InteractiveShell(
            config=Config(HistoryManager={"enabled": False}),
            ipython_dir=str(tmp_path),
            user_module=ModuleType("__lesson__"),
        )
        cell_results, stops = [], []
        shell._showtraceback = lambda entity_type, error, lines: stops.append("\n".join(lines))
        install_cell_monitor(shell)
        swapped = f"(lambda *_, **__: lm.load({str(tmp_path / name)!r}))("
        model_directory = str(write_tiny_checkpoint(tmp_path / "model", context_size=128))
        for cell in nbformat.read(lesson, 4).cells:
            if cell.cell_type == "code":
                code = re.sub(r"(lm\.load_first|lesson_corpus)\(", lambda _: swapped, cell.source)
                code = code.replace('"distilgpt2"', repr(model_directory))
                with render_plots_offscreen(code):
                    cell_results.append(result := shell.run_cell(code).result)
                assert not re.search(r"\bnan\b", capsys.readouterr().out), code
                if hasattr(result, "_repr_html_"):
                    assert_safe(result._repr_html_(), code)
        shell.reset()
        for stop in stops:
            assert "Traceback" not in stop and len(stop.split()) >= 3, stop
        for explorer in find_explorers(cell_results):
            drive_explorer(explorer, list_interactions(explorer) if len(text) < 10**6 else [])
        return stops

    return run


def sample_sentences(script):
    """The words of an odd text, made into enough sentences for any lesson."""
    rng, words = random.Random(0), re.split("[ .。।]+", ODD_TEXTS[script].rstrip(".。।"))
    words += [a + b for a in words for b in words]
    return [rng.choices(words, k=rng.randint(4, 12)) for _ in range(400)]


@each(LESSONS)
@pytest.mark.parametrize("odd", [*ODD_TEXTS, "a million words"])
def test_lesson_shows_picture_or_advice_on_unusual_corpus(run, lesson, odd):
    if odd in ODD_TEXTS:
        text = "\n".join([ODD_TEXTS[odd]] * (1 if odd == "one word" else 30))
    else:
        text = " ".join("ab" + "cdefgh"[i % 6] + "aeiou"[i * i % 11 % 5] for i in range(10**6))
    stops = run(lesson, text)
    if odd == "empty":
        assert stops and all("odd.txt is empty." in stop for stop in stops)
    elif lesson in TAGGING:
        assert stops and all("needs tagged text" in stop for stop in stops)


@each(RAW_TEXT)
def test_lesson_runs_on_minimum_word_count(run, lesson):
    words = lm.load("python-docs").text.split()[:MIN_WORD_COUNT]
    assert not run(lesson, " ".join(words))


@each(RAW_TEXT)
@pytest.mark.parametrize("script", ["Hindi", "Arabic", "markup"])
def test_lesson_runs_on_any_script_except_guessing_game(run, lesson, script):
    stops = run(lesson, ".\n".join(map(" ".join, sample_sentences(script))))
    assert all("The guessing game is in English" in stop for stop in stops)


@each(TAGGING)
@pytest.mark.parametrize("script", SCRIPTS)
def test_tagging_lesson_runs_on_unusual_words_and_tags(run, lesson, script):
    entity_type = ODD_TEXTS[script].split()[0]
    tags = ["O", "O", f"B-{entity_type}", "B-PER"]
    lines = ["".join(f"{w}\t{tags[len(w) % 4]}\n" for w in s) for s in sample_sentences(script)]
    assert not run(lesson, "\n".join(lines), "odd.conll")
