"""Running cells again frees their previous outputs, and never mixes two corpora's results."""

import gc
import sys
import weakref
from pathlib import Path

import ipywidgets as widgets
import matplotlib
import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.figure import Figure
from traitlets.config import Config

from lmcore.explore import kit
from lmcore.explore.kit import fonts, lifetime, texts
from lmcore.explore.kit.cells import install_cell_monitor
from tools.lessons import LESSONS, find_lesson, render_plots_offscreen

IMPORTS = "import lmcore as lm\nfrom lmcore.explore import kit, lesson_corpus, own_text, zipf"
ECHO = "kit.Explorer('Echo', lambda n: n, n=kit.slider('n', 1, 1, 9))"


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lifetime, "_registries", [])
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it.
    config = Config(HistoryManager={"enabled": False})
    shell = InteractiveShell.instance(config=config, ipython_dir=str(tmp_path / "ipython"))
    shell.messages = []
    shell._showtraceback = lambda kind, error, lines: shell.messages.append("\n".join(lines))
    shell.display_formatter.ipython_display_formatter.enabled = True
    install_cell_monitor(shell)
    lifetime.register_output_hooks(shell)
    shell.run_cell(IMPORTS, store_history=True)
    with matplotlib.rc_context():
        yield shell
    shell.reset()
    InteractiveShell.clear_instance()


def run_cell(shell, source, cell_id=None):
    with render_plots_offscreen(source):
        return shell.run_cell(source, store_history=True, cell_id=cell_id).result


def run_lesson(shell, lesson):
    cells = [cell for cell in nbformat.read(lesson, 4).cells if cell.cell_type == "code"]
    return [run_cell(shell, cell.source, cell.id) for cell in cells]


def count_open_widgets():
    gc.collect()
    return sum(issubclass(type(x), widgets.Widget) and x.comm is not None for x in gc.get_objects())


def test_run_all_frees_the_previous_runs_explorers_widgets_and_corpus(shell):
    Path("mine.txt").write_text("The cat sat on the mat. A dog ran far away. " * 30)
    texts.set_chosen_source("mine.txt")
    results = run_lesson(shell, find_lesson("03"))
    references = [weakref.ref(r) for r in results if isinstance(r, kit.Explorer | kit.Picker)]
    references += [weakref.ref(shell.user_ns[name]) for name in ("corpus", "counts")]
    del results
    widget_count = count_open_widgets()
    run_lesson(shell, find_lesson("03"))
    assert count_open_widgets() == widget_count
    assert len(references) > 10 and [r() for r in references if r() is not None] == []


def test_lesson_corpus_reuses_a_catalogue_corpus_without_its_modified_tokens(shell):
    first = run_cell(shell, "corpus = lesson_corpus('sample-tagged')\ncorpus")
    expected = list(first.lowered[0])
    first.lowered[0].clear()
    assert run_cell(shell, "corpus = lesson_corpus('sample-tagged')\ncorpus") is first
    assert first.lowered[0] == expected


@pytest.mark.parametrize("second_source", ["displayed", ECHO])
def test_release_cell_keeps_an_explorer_that_another_cell_displays(shell, second_source):
    first_source = f"displayed = {ECHO}\ndisplayed"
    run_cell(shell, first_source, "a")
    reference = weakref.ref(run_cell(shell, second_source, "b"))
    for _ in range(4):
        run_cell(shell, first_source, "a")
        run_cell(shell, ECHO, "c")
    gc.collect()
    reference().controls["n"].value = 7
    assert reference().picture == "7" and reference().widget.comm is not None


def test_release_cell_keeps_an_explorer_or_control_that_a_variable_references(shell):
    run_cell(shell, f"kept = {ECHO}\nslider = kit.slider('n', 1, 1, 9)", "a")
    for _ in range(5):
        kept = run_cell(shell, "kept", "b")
        shared = run_cell(shell, "kit.Explorer('Echo', lambda n: n, n=slider)", "c")
    gc.collect()
    for explorer in (kept, shared):
        explorer.controls["n"].value = 3
        assert explorer.picture == "3" and explorer.controls["n"].comm is not None


def test_redraw_shows_an_exception_with_the_line_of_the_students_cell(shell):
    run_cell(shell, "def next_word(words, i):\n    return words[i + 1]")
    run_cell(shell, "train = lm.load('sample-tagged').tagged('train', 'entities')[:20]")
    run_cell(shell, "from lmcore.explore import crf")
    explorer = run_cell(shell, "crf.retrain(train, 'mine', [next_word])")
    with pytest.raises(IndexError):
        explorer.preset("Everything")
    assert "IndexError" in explorer.picture and "return words[i + 1]" in explorer.picture
    assert "Cell In[2], line 2, in next_word" in explorer.picture
    assert "F1" not in explorer.picture and not kit.numbers(explorer)


def test_cell_monitor_rejects_results_of_previous_corpus(shell):
    run_cell(shell, "corpus = lm.Corpus.from_text('a b c d e f ' * 9, 'old.txt')")
    run_cell(shell, "tokens = corpus.text.split()\ndef count(): return len(tokens)")
    run_cell(shell, "corpus = lm.Corpus.from_text('u v w x y ' * 9, 'new.txt')")
    assert run_cell(shell, "zipf.top_words(tokens, corpus.title)") is None
    assert "`tokens` was computed from old.txt" in shell.messages[0]
    assert run_cell(shell, "len(tokens)") == 54
    run_cell(shell, "tokens = corpus.text.split()")
    assert run_cell(shell, "corpus.title, count()") == ("new.txt", 45)


@pytest.mark.parametrize("error", ["lm.InputError('Too short.')", "KeyboardInterrupt"])
def test_cell_monitor_discards_results_of_failed_cell(shell, error):
    run_cell(shell, f"def stop(): raise {error}")
    run_cell(shell, "typed = 1")
    run_cell(shell, "corpus = lm.Corpus.from_text('a b')")
    run_cell(shell, "snapshots = corpus.lowered")
    run_cell(shell, "snapshots = typed = stop()")
    assert "snapshots" not in shell.user_ns and shell.user_ns["typed"] == 1


@pytest.mark.parametrize(
    "lesson",
    [p if p.name[:2] == "01" else pytest.param(p, marks=pytest.mark.slow) for p in LESSONS],
    ids=lambda lesson: lesson.stem,
)
@pytest.mark.filterwarnings("ignore:.*the text has no more to learn")
def test_lesson_shows_no_result_of_previous_corpus(shell, lesson, monkeypatch):
    """The second corpus loads, but then refuses to be read as text, labels or tags."""
    monkeypatch.setattr("lmcore.explore.zipf._try_fetch", lambda name: False)
    monkeypatch.setattr(texts, "_load_default_corpus", lambda names: texts.load(names[-1]))
    run_lesson(shell, lesson)
    Path("mine.csv").write_text("a,b,c\n" + "x,y,z\nu,v,w\n" * 9)
    monkeypatch.setattr(texts, "_load_default_corpus", lambda names: texts.load("mine.csv"))
    shell.messages.clear()
    for result in run_lesson(shell, lesson):
        if isinstance(result, kit.Explorer):
            assert "mine.csv" not in result.title + result.still()
    assert shell.messages and "Traceback" not in "".join(shell.messages)


@pytest.mark.filterwarnings("error")
def test_plot_gives_no_glyph_warnings(shell):
    run_cell(shell, "corpus = lm.Corpus.from_text('机器 学习 语言', '课文.txt')")
    figure = Figure()
    figure.suptitle("课文 机器")
    figure.savefig("plot.png")
    assert Path("plot.png").stat().st_size


def test_add_fallback_fonts_appends_a_font_that_has_the_letters():
    with matplotlib.rc_context({"font.family": ["cmr10"]}):  # This bundled font has no Cyrillic.
        assert fonts.add_fallback_fonts("слово") == ""
        assert len(matplotlib.rcParams["font.family"]) == 2
