"""The picker's menus for what a file leaves open: its encoding, its sheet and its columns."""

from collections.abc import Callable, Mapping
from typing import Any

from lmcore.corpora import AmbiguousColumnsError, Corpus
from lmcore.corpora.format_detection import UnsupportedFormatError
from lmcore.corpora.tables import AmbiguousSheetError
from lmcore.decoding import AmbiguousEncodingError
from lmcore.errors import InputError
from lmcore.explore.kit.controls import choice
from lmcore.explore.kit.frame import create_row
from lmcore.explore.kit.lifetime import bind_weakly

ENCODINGS = {
    "Western European (Windows-1252)": "cp1252",
    "Western European (Mac Roman)": "mac-roman",
    "Central European (Windows-1250)": "cp1250",
    "Central European (ISO 8859-2)": "iso8859-2",
    "Cyrillic (Windows-1251)": "cp1251",
    "Cyrillic (KOI8-R)": "koi8-r",
    "Greek (Windows-1253)": "cp1253",
    "Turkish (Windows-1254)": "cp1254",
    "Hebrew (Windows-1255)": "cp1255",
    "Arabic (Windows-1256)": "cp1256",
    "Baltic (Windows-1257)": "cp1257",
    "Vietnamese (Windows-1258)": "cp1258",
    "Thai (Windows-874)": "cp874",
    "Simplified Chinese (GB 18030)": "gb18030",
    "Traditional Chinese (Big5)": "big5",
    "Japanese (Shift JIS)": "cp932",
    "Japanese (EUC-JP)": "euc-jp",
    "Korean (Windows-949)": "cp949",
    "UTF-8": "utf-8",
    "UTF-16": "utf-16",
}
# Each keyword of `load`, and the label of its menu.
_LABELS = {
    "encoding": "Encoding",
    "sheet": "Sheet",
    "label_column": "Label column",
    "text_column": "Text column",
}
_COLUMN_KEYWORDS = ("label_column", "text_column")


class ReadOptionMenus:
    """A row of menus, each displayed only for a file that needs it.

    Parameters
    ----------
    on_change : callable
        Called with no arguments after the user changes a menu.

    Attributes
    ----------
    selected : dict
        The keywords of `load` that the user has chosen.
    """

    def __init__(self, on_change: Callable[[], object]) -> None:
        self._on_change = on_change
        self._is_filling = False
        self.selected: dict[str, Any] = {}
        self.menus = {name: choice(label, {"": None}) for name, label in _LABELS.items()}
        self.widget = create_row(self.menus.values())
        for name, menu in self.menus.items():
            menu.observe(bind_weakly(self._select, name), "value")
        self.reset({})

    def reset(self, selected: Mapping[str, Any]) -> None:
        """Start on another file, with the keywords in `selected`."""
        self.selected = dict(selected)
        for name in self.menus:
            self._fill_menu(name, {}, selected.get(name))
        if "encoding" in selected:
            self._fill_menu("encoding", ENCODINGS, selected["encoding"])

    def load_corpus(self, load: Callable[..., Corpus]) -> tuple[Corpus, dict[str, Any]]:
        """Call `load` with the menus' values, and return the corpus and those keywords."""
        try:
            corpus = load(**self.selected)
        except AmbiguousEncodingError:
            self._fill_menu("encoding", ENCODINGS, None)
            raise
        except AmbiguousSheetError as error:
            self._fill_menu("sheet", {name: name for name in error.sheet_names}, None)
            raise
        files = corpus.source_files.values()
        if code_page := next((f.detected_code_page for f in files if f.detected_code_page), None):
            self._fill_menu("encoding", ENCODINGS, code_page.lower())
        options = dict(self.selected)
        columns = {str(column)[:40]: column.key for column in corpus.columns}
        if len(columns) < len(corpus.columns):
            columns = {f"{c.index}: {str(c)[:40]}": c.key for c in corpus.columns}
        for name in _COLUMN_KEYWORDS:
            self._fill_menu(name, columns, key := getattr(corpus, name))
            if key is not None and len(files) == 1:
                options[name] = key
        # Only an explicit text_column is running text, which the other lessons need.
        if "text_column" in options.keys() - self.selected.keys():
            corpus = load(**options)
        return corpus, options

    def describe_error(self, error: InputError) -> str:
        """Return the message of `error`, and the menu that answers it."""
        if isinstance(error, AmbiguousEncodingError | AmbiguousSheetError):
            label = "Sheet" if isinstance(error, AmbiguousSheetError) else "Encoding"
            return f"{error}\nHere, choose it in the {label} menu above."
        has_columns = self.menus["text_column"].layout.display != "none"
        if has_columns and isinstance(error, AmbiguousColumnsError):
            return "Choose the label column and the text column in the menus above."
        if has_columns and isinstance(error, UnsupportedFormatError):
            return "This is a table. Choose its text column in the menu above."
        return str(error)

    def _fill_menu(self, name: str, options: Mapping[str, Any], value: Any) -> None:
        pairs = list(options.items())
        if value is not None and value not in options.values():
            pairs.append((str(value), value))
        menu, self._is_filling = self.menus[name], True
        menu.options = [("Choose…", None), *pairs]
        menu.index = [key for _, key in menu.options].index(value)
        menu.layout.display = None if pairs else "none"
        self._is_filling = False

    def _select(self, name: str) -> None:
        if self._is_filling:
            return
        if name not in _COLUMN_KEYWORDS:  # Another sheet or encoding has other headings.
            self.selected = {n: v for n, v in self.selected.items() if n not in _COLUMN_KEYWORDS}
        self.selected.pop(name, None)
        if (value := self.menus[name].value) is not None:
            self.selected[name] = value
        self._on_change()
