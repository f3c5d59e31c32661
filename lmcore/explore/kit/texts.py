"""The text that a student has chosen for the lessons, which a file beside the notebooks records."""

import json
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import ipywidgets as widgets
from IPython.display import display

from lmcore.corpora import CATALOGUE, Corpus, load, load_first
from lmcore.errors import InputError
from lmcore.explore.kit.cells import FALLBACK_CAUTIONS
from lmcore.explore.kit.frame import Live, create_button, create_row
from lmcore.explore.kit.lifetime import bind_weakly
from lmcore.explore.kit.markup import html, message
from lmcore.explore.kit.palette import GREEN
from lmcore.files import write_atomically
from lmcore.table import Html

RECORD_PATH = Path(".lmcore-text.json")
GO_BACK = "Back to the lessons’ usual texts"
RERUN = html("Choose <b>Run ▸ Run All Cells</b> to see the whole lesson on it.")
WENT_BACK = html("The lessons use their usual texts again. Choose <b>Run ▸ Run All Cells</b>.")
_OPTION_TYPES: dict[str, Any] = {
    "encoding": str,
    "sheet": str,
    "label_column": str | int,
    "text_column": str | int,
}
_default_corpora: WeakValueDictionary[tuple[str, ...], Corpus] = WeakValueDictionary()


def _read_record() -> dict[str, Any]:
    try:
        record = json.loads(RECORD_PATH.read_bytes())
    except OSError, ValueError:
        return {}
    return record if isinstance(record, dict) and "text" in record else {}


def get_chosen_source() -> str | None:
    """Return the chosen text's path or catalogue name."""
    return str(record["text"]) if (record := _read_record()) else None


def get_chosen_options() -> dict[str, Any]:
    """Return the keywords of `load` that were recorded with the chosen text."""
    record = _read_record()
    return {
        name: record[name]
        for name, value_type in _OPTION_TYPES.items()
        if isinstance(record.get(name), value_type)
    }


def set_chosen_source(source: str | None, **options: Any) -> None:
    """Make `load(source, **options)` the text of every lesson. None restores the usual texts."""
    try:
        if source is None:
            return RECORD_PATH.unlink(missing_ok=True)
        with write_atomically(RECORD_PATH) as temporary_path:
            temporary_path.write_text(json.dumps({"text": source, **options}), encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot record your choice in {Path.cwd()}: {error.strerror}.") from None


def _load_default_corpus(names: tuple[str, ...]) -> Corpus:
    """Load the first available corpus, reusing the object from the cell's previous run.

    Later cells' explorers reference that object until they run again, so a second one would
    double the memory. Its token lists are built again, since a cell may have modified them.
    """
    corpus = load_first(*names)
    previous = _default_corpora.get(names)
    if previous is None or not corpus.citation or previous.title != corpus.title:
        _default_corpora[names] = corpus
        return corpus
    for cached_property_name in ("documents", "text", "sentences", "lowered"):
        vars(previous).pop(cached_property_name, None)
    return previous


class _Notice(Live):
    def __init__(self, status: Html) -> None:
        self._status = widgets.HTML(status)
        back_button = create_button(GO_BACK, bind_weakly(self._go_back))
        super().__init__("You chose a text", [self._status, create_row([back_button])])

    def _go_back(self) -> None:
        try:
            set_chosen_source(None)
            self._status.value = message(WENT_BACK, GREEN)
        except InputError as error:
            self._status.value = message(str(error))

    def still(self) -> Html:
        return Html(self._status.value)


def lesson_corpus(
    *usual: str, needs: Callable[[Corpus], object] | None = None, own: bool = True
) -> Corpus:
    """Load the text that the student has chosen, or else the lesson's first available corpus.

    Parameters
    ----------
    *usual : str
        The lesson's corpora, in order of preference.
    needs : callable, optional
        A function that raises `InputError` if the chosen corpus is unsuitable. By default the
        lesson needs running text.
    own : bool, default True
        Whether to use the student's choice.

    Returns
    -------
    Corpus
        The corpus.

    Raises
    ------
    InputError
        If none of the corpora is available.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.lesson_corpus("python-docs").name
    'python-docs'
    """
    corpus = None
    if own and (source := get_chosen_source()):
        try:
            corpus = load(source, **get_chosen_options())
            repr(corpus)  # a corpus is read when first needed, and so may fail only then
            (needs or attrgetter("text"))(corpus)
            status = message(html("The lesson is running on <b>{}</b>.", corpus.title), GREEN)
        except InputError as error:
            template = "The lesson keeps its usual text here, because <b>{}</b> will not do.\n{}"
            corpus, status = None, message(html(template, Path(source).name, str(error)))
        display(_Notice(status))
    corpus = _load_default_corpus(usual) if corpus is None else corpus
    described_title = next(
        (CATALOGUE[name].title for name in usual if name in CATALOGUE), corpus.title
    )
    FALLBACK_CAUTIONS.pop(corpus, None)
    if corpus.title != described_title:
        FALLBACK_CAUTIONS[corpus] = (
            f"This ran on {corpus.title}. The words around it describe {described_title}, "
            "and may not hold here."
        )
    return corpus
