"""Choose, paste or upload a text, see an explorer on it, and make it the lessons' text."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import PureWindowsPath
from typing import Any

import ipywidgets as widgets
from IPython.display import DisplayHandle

from lmcore.corpora import Corpus, load
from lmcore.errors import InputError
from lmcore.explore.kit import texts
from lmcore.explore.kit.controls import choice, textbox
from lmcore.explore.kit.explorer import Explorer
from lmcore.explore.kit.frame import Live, add_css_class, create_button, create_row
from lmcore.explore.kit.lifetime import bind_weakly, retain_explorer
from lmcore.explore.kit.markup import aside, html, message, stack
from lmcore.explore.kit.palette import GREEN
from lmcore.explore.kit.read_options import ReadOptionMenus
from lmcore.explore.kit.saving import write_unique_file
from lmcore.explore.kit.tracebacks import render_exception
from lmcore.table import Cell, Html, to_html

SAMPLE = (
    "The keeper of the lighthouse kept a list of the ships that passed in the night. "
    "Most of the ships passed once and never came back, but a few came back every week, and "
    "the keeper knew them by their lights. In the winter the list grew slowly. In the summer "
    "the list grew so fast that the keeper ran out of paper and wrote on the walls of the "
    "lighthouse. One night a ship passed that was not on the list. The keeper was not surprised. "
    "After thirty years, the keeper knew that there is always a ship that is not on the list."
)
PASTE, UPLOAD, PATH = "Pasted text", "An uploaded file", "A file or folder by its path"
_CATALOGUE = ["time-machine", "brown", "inaugural", "shakespeare", "python-docs"]
_FORMATS = "plain text, .docx, .pdf, .epub, .html, .srt, .vtt, .csv, .tsv, .xlsx or .txt.gz"
View = Callable[[Corpus], Any]
Source = str | tuple[str, bytes]


class Picker(Live):
    """``corpus`` is the text now on show, and ``shown`` is what ``view`` made of it."""

    def __init__(self, view: View, text: str, needs: View | None = None) -> None:
        self._view, self._sample, self._needs = view, text, needs
        self.corpus: Corpus | None = None
        self.shown: Any = None
        self.source = choice("Text", [PASTE, UPLOAD, PATH, *_CATALOGUE])
        self.paste, self.path = textbox("Paste", text, rows=6), textbox("Path", "")
        # Pressing a button takes the focus from the box, which is what sends the box's text.
        self.paste.continuous_update = self.path.continuous_update = False
        self.upload = widgets.FileUpload(description="Choose a file", layout={"width": "auto"})
        self._uploaded: tuple[str, bytes] | None = None
        self.read_options = ReadOptionMenus(bind_weakly(self._change_option))
        self._use = create_button("Use this text", bind_weakly(self.use), button_style="primary")
        self._back = create_button(texts.GO_BACK, bind_weakly(self.go_back))
        self._card, self._status, self._picture = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self._entry = create_row([self.paste, self.upload, self.path])
        self._buttons, self._body = (
            create_row([self._use, self._back]),
            widgets.VBox([self._picture]),
        )
        self._output: Any = None
        rows = [create_row([self.source]), self._entry, self.read_options.widget, self._buttons]
        results = [
            add_css_class(part, "lm-result") for part in (self._status, self._card, self._body)
        ]
        super().__init__("Your own text", [*rows, *results])
        if (chosen := texts.get_chosen_source()) in _CATALOGUE:
            self.source.value = chosen
        elif chosen:
            self.source.value, self.path.value = PATH, chosen
            self.read_options.reset(texts.get_chosen_options())
        for control in (self.source, self.paste, self.path):
            control.observe(bind_weakly(self._change_source), "value")
        self.upload.observe(bind_weakly(self._receive_upload), "value")
        self._update()

    def use(self) -> None:
        """Read the text again, and make it that of every lesson."""
        try:
            self._update(adopt=True)
        finally:
            self._update_still()

    def _change_source(self) -> None:
        self.read_options.reset({})
        self._update()

    def _change_option(self) -> None:
        is_chosen = (
            self.source.value == PATH and self.path.value.strip() == texts.get_chosen_source()
        )
        if is_chosen or self.source.value == UPLOAD:
            self.use()
        else:
            self._update()

    def _receive_upload(self) -> None:
        if not self.upload.value:
            return
        file = self.upload.value[0]
        name = PureWindowsPath(file["name"]).name.lstrip(".")
        # Beside a notebook, random.py would be imported in place of Python's own.
        name += ".txt" * (name.endswith(".py") or "." not in name)
        self._uploaded = name, bytes(file["content"])
        self.upload.value = ()  # The browser sends a file only if it differs from this value.
        self.read_options.reset({})
        self.use()

    def go_back(self) -> None:
        try:
            texts.set_chosen_source(None)
            self._show_status(message(texts.WENT_BACK, GREEN))
        except InputError as error:
            self._show_status(message(str(error)))
        self._update_still()

    def _get_entry(self) -> Source:
        """A path or a catalogue name, or else a name and contents that are in no file yet."""
        if self.source.value == PASTE:
            name = "sample text.txt" if self.paste.value == self._sample else "pasted text.txt"
            return name, self.paste.value.encode("utf-8", "replace")
        if self.source.value == UPLOAD:
            if self._uploaded is None:
                raise InputError(f"Choose a file: {_FORMATS}.")
            return self._uploaded
        if self.source.value == PATH and not self.path.value.strip():
            raise InputError("Type the path of a text file or of a folder, then press Enter.")
        return self.path.value.strip() if self.source.value == PATH else self.source.value

    def _update(self, adopt: bool = False) -> None:
        entries = {PASTE: [self.paste], UPLOAD: [self.upload], PATH: [self.path]}
        self._entry.children = entries.get(self.source.value, [])
        self._card.value, self._body.children, self.corpus = message("Reading…"), [], None
        self._status.value, self.shown, status = "", message("You stopped it."), Html()
        try:
            source = self._get_entry()
            self.corpus, options = self.read_options.load_corpus(partial(self._load, source))
            self.shown = self._render_view(self.corpus)
            if adopt:
                status = self._select_corpus(source, self.corpus, options)
        except InputError as error:
            self.shown = message(self.read_options.describe_error(error))
        except KeyboardInterrupt:
            if self._output is None:  # the cell itself is running, and must stop too
                raise
        except Exception as error:
            self.shown = render_exception(error)
            raise
        finally:
            self._show_status(status)
            self._card.value = to_html(self.corpus)
            is_live = isinstance(self.shown, Explorer)
            self._picture.value = "" if is_live else to_html(self.shown)
            self._body.children = [self.shown.widget if is_live else self._picture]

    def _load(self, source: Source, **options: Any) -> Corpus:
        if isinstance(source, str):
            corpus = load(source, **options)
        else:
            encoding = {"encoding": "utf-8"} if self.source.value == PASTE else {}
            corpus = Corpus.from_bytes(source[1], source[0], **encoding | options)
        if self.source.value == PASTE and self.paste.value == self._sample:
            corpus.note = ""  # our sample is too short for a whole lesson, as we know
        repr(corpus)  # A corpus is read on first use, so this raises what its card would.
        return corpus

    def _render_view(self, corpus: Corpus) -> Any:
        """Return ``view(corpus)``, and raise the refusal that `explorer` turns into a message."""
        shown = self._view(corpus)
        if isinstance(shown, Cell) and isinstance(shown.value, InputError):
            raise shown.value
        return shown

    def _select_corpus(self, source: Source, corpus: Corpus, options: dict[str, Any]) -> Html:
        saved = None
        if not isinstance(source, str):
            name, source = source[0], os.fspath(write_unique_file(*source))
            saved = html("It is saved beside the notebooks as <b>{}</b>. ", source)
            if source != name:
                self.corpus = load(source, **options)
                self.shown = self._render_view(self.corpus)
        texts.set_chosen_source(source, **options)
        try:
            if self._needs:
                self._needs(corpus)
        except InputError as error:
            template = "{}Other lessons now use this text, but this one keeps its usual text.\n{}"
            return message(html(template, saved, str(error)))
        return message(html("{}The lessons now use this text. {}", saved, texts.RERUN), GREEN)

    def _show_status(self, status: Html) -> None:
        self._status.value = status
        self._buttons.children = (
            [self._use, self._back] if texts.get_chosen_source() else [self._use]
        )

    def still(self) -> Html:
        hint = aside("Run the cell to paste, upload or choose a text, and run the lesson on it.")
        shown = self.shown.still() if isinstance(self.shown, Explorer) else self.shown
        return stack(hint, self.corpus, shown)

    def _ipython_display_(self) -> None:
        retain_explorer(self)
        self._output = DisplayHandle()
        self._output.display(self._bundle(), raw=True)

    def _update_still(self) -> None:
        """So that the saved notebook shows the student's text, and not the sample."""
        if self._output:
            self._output.update(self._bundle(), raw=True)


def own_text(view: View, text: str = SAMPLE, needs: View | None = None) -> Picker:
    """Display a corpus picker above ``view(corpus)``.

    Parameters
    ----------
    view : callable
        A function from a corpus to a picture or an explorer. A text that it rejects is not saved.
    text : str, optional
        The initial text, if the student has not chosen one.
    needs : callable, optional
        The lesson's argument to `lesson_corpus`, with which the picker reports whether the whole
        lesson can use a text.

    Returns
    -------
    Picker
        The widget.

    Examples
    --------
    >>> from lmcore.explore import own_text
    >>> own_text(lambda corpus: corpus.sentences, "It ran.").shown
    [['It', 'ran']]
    """
    return Picker(view, text, needs)
