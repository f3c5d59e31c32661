"""What a notebook's cells say about the cells that they depend on.

A cell that stops at an `InputError` leaves its variables undefined, so each later cell that reads
one would end in a NameError. Those cells repeat the advice instead. Any other error, a misspelt
name included, keeps its traceback.

Each variable records the corpora that it was computed from. A result of one corpus is never
displayed under the title of another, and a cell whose corpus is not the one that the lesson's
prose describes says so.
"""

from contextlib import suppress
from inspect import isclass, isfunction, ismodule
from typing import Any
from weakref import WeakKeyDictionary

from IPython.display import display

from lmcore.cell_variables import find_cell_variables
from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore.kit.fonts import add_fallback_fonts
from lmcore.explore.kit.markup import html
from lmcore.explore.kit.palette import ORANGE

FALLBACK_CAUTIONS: WeakKeyDictionary[Corpus, str] = WeakKeyDictionary()  # The caution for each one.
Origins = set[tuple[str, str]]  # The name of a corpus variable, and the title that it had.


def _display_caution(caution: str) -> None:
    line = '<div style="font-size:14px;padding-left:8px;border-left:4px solid {}">{}</div>'
    display({"text/plain": caution, "text/html": html(line, ORANGE, caution)}, raw=True)


def _configure_fonts(corpus: Corpus) -> None:
    text = corpus.title
    with suppress(InputError):  # A table has no running text.
        text += corpus.text
    if missing := add_fallback_fonts(text):
        _display_caution(
            f"No installed font has the letters {missing[:5]}, so Matplotlib draws them as boxes. "
            "Install a font for this script, such as a Noto font."
        )


class _CellMonitor:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.advice_by_undefined_name: dict[
            str, str
        ] = {}  # a variable, and the advice of the cell that stopped
        self.cautions: dict[str, set[str]] = {}  # a variable, and its stand-in corpora's cautions
        self.origins: dict[str, Origins] = {}
        self.assigned: dict[str, Any] = {}  # by the running cell, with their values before it
        self.inherited: set[str] = set()
        self.inherited_origins: Origins = set()
        self.hidden: dict[str, Any] = {}  # Outdated variables, removed while the cell runs.

    def prepare_cell(self, code: str) -> None:
        namespace = self.shell.user_ns
        variables = find_cell_variables(self.shell.transform_cell(code))
        self.assigned = {name: namespace.get(name) for name in variables.assigned}
        inputs = (variables.read - variables.assigned).intersection(namespace)
        outdated = set(filter(self._find_outdated_title, inputs))
        if self._would_mislabel(inputs, outdated):
            self.hidden |= {name: namespace.pop(name) for name in outdated}
            inputs = set()
        self.inherited = {c for name in inputs for c in self.cautions.get(name, ())}
        self.inherited_origins = {
            origin
            for name in inputs
            if not _is_definition(namespace[name])
            for origin in self.origins.get(name, ())
        }
        for caution in sorted(self.inherited):
            _display_caution(caution)

    def _find_outdated_title(self, name: str) -> str | None:
        """Return the title of the corpus behind variable `name`, if another has replaced it."""
        namespace = self.shell.user_ns
        value = namespace.get(name)
        if isinstance(value, Corpus) or _is_definition(value):
            return None
        for corpus_name, title in sorted(self.origins.get(name, ())):
            corpus = namespace.get(corpus_name)
            if isinstance(corpus, Corpus) and corpus.title != title:
                return title
        return None

    def _would_mislabel(self, inputs: set[str], outdated: set[str]) -> bool:
        """Return whether a cell combines `outdated` with a new corpus, or explores a mixture."""
        replaced = {corpus_name for name in outdated for corpus_name, _ in self.origins[name]}
        values = [self.shell.user_ns[name] for name in inputs]
        explores = any(ismodule(v) and v.__name__.startswith("lmcore.explore.") for v in values)
        current = {c for name in inputs - outdated for c, _ in self.origins.get(name, ())}
        return bool(replaced & (current if explores else inputs))

    def finish_cell(self, result: Any) -> None:
        previous_values, self.assigned = self.assigned, {}
        namespace, error = self.shell.user_ns, result and result.error_in_exec
        advice = self._find_advice(error)
        namespace.update(self.hidden)
        self.hidden = {}
        unchanged = {
            name for name, value in previous_values.items() if namespace.get(name) is value
        }
        if error:
            self._discard_stale(unchanged, error, advice)
        for name in previous_values:
            self.advice_by_undefined_name.pop(name, None)
            if advice and name not in namespace:
                self.advice_by_undefined_name[name] = advice
        self._record_origins(previous_values.keys() - (unchanged if error else set()))
        if advice and self._is_interactive():
            result.error_in_exec = None  # or Run All would leave every later cell blank

    def _discard_stale(self, names: set[str], error: BaseException, advice: str | None) -> None:
        """Delete the results of an earlier run that the failed cell did not replace."""
        was_stopped = bool(advice) or isinstance(error, KeyboardInterrupt)
        lacks_input = bool(advice) and type(error) is NameError
        for name in names:
            is_result = bool(self.origins.get(name))
            if lacks_input or (was_stopped and is_result) or self._find_outdated_title(name):
                self.shell.user_ns.pop(name, None)

    def _record_origins(self, names: set[str]) -> None:
        namespace = self.shell.user_ns
        corpora = {n: namespace[n] for n in names if isinstance(namespace.get(n), Corpus)}
        cautions = {
            FALLBACK_CAUTIONS[corpus] for corpus in corpora.values() if corpus in FALLBACK_CAUTIONS
        }
        origins = {(name, corpus.title) for name, corpus in corpora.items()}
        origins |= {origin for origin in self.inherited_origins if origin[0] not in corpora}
        self.cautions |= dict.fromkeys(names, self.inherited | cautions)
        self.origins |= dict.fromkeys(names, origins)
        for corpus in corpora.values():
            if not corpus.citation:
                _configure_fonts(corpus)

    def _is_interactive(self) -> bool:
        """Whether a person ran the cell. A program that runs notebooks must see it fail."""
        request = self.shell.get_parent() if hasattr(self.shell, "get_parent") else {}
        return bool(request.get("content", {}).get("allow_stdin"))

    def _find_advice(self, error: BaseException | None) -> str | None:
        if type(error) is not NameError:
            return str(error) if isinstance(error, InputError) else None
        if (name := error.name or "") in self.hidden:
            return (
                f"`{name}` was computed from {self._find_outdated_title(name)}, and the corpus has "
                "changed since. Choose Run ▸ Run All Cells."
            )
        return self.advice_by_undefined_name.get(name)

    def show_name_error(self, error_type: type, error: NameError, traceback: Any) -> None:
        if advice := self._find_advice(error):
            lines = [
                f"This cell needs `{error.name}`, which an earlier cell could not make. It said:",
                advice,
                "Mend that, and run the cells again from there.",
            ]
            lines = [advice] if error.name in self.hidden else lines
            error._render_traceback_ = lambda: lines  # type: ignore[attr-defined]
        self.shell.showtraceback((error_type, error, traceback), running_compiled_code=True)


def _is_definition(value: Any) -> bool:
    """Return whether `value` reads its global variables when it is called."""
    return isfunction(value) or isclass(value)


def install_cell_monitor(shell: Any) -> None:
    """Watch the cells that this IPython shell runs."""
    monitor = _CellMonitor(shell)
    if history := shell.user_ns.get("In"):  # the cell that imports this module has begun already
        monitor.prepare_cell(history[-1])
    shell.events.register("pre_run_cell", lambda info: monitor.prepare_cell(info.raw_cell))
    shell.events.register("post_run_cell", monitor.finish_cell)
    shell.set_custom_exc((NameError,), lambda _, *error, **__: monitor.show_name_error(*error))
