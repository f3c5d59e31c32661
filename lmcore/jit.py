"""Compile functions with Numba, and cache the machine code on disk.

This is the only module that imports Numba, and it does so at the first call of a `jit` function.
`jit` marks an entry point, and `register_jitable` marks the functions that an entry point calls.
"""

import dataclasses
import inspect
import os
import shutil
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import cache, partial, wraps
from pathlib import Path
from threading import Lock
from typing import Any, Literal

lazy import numba
lazy from numba.core import event
lazy from numba.experimental import structref
lazy from numba.extending import overload

from lmcore.files import write_atomically
from lmcore.interrupts import defer_interrupts
from lmcore.progress import show_elapsed_time

Function = Callable[..., Any]
InlineMode = Literal["never", "always"]

_pending_registrations: list[Callable[[], None]] = []
_dispatcher_getters: dict[Function, Callable[[], Any]] = {}
_compile_lock = Lock()


def register_overload(
    function: Function, implementation: Function, inline: InlineMode = "never", **options: Any
) -> None:
    """Make compiled code call `implementation` wherever its source calls `function`.

    Parameters
    ----------
    function : callable
        The Python function, which is not modified.
    implementation : callable
        A function with the same parameters, which Numba can compile.
    inline : {"never", "always"}
        Whether Numba inlines `implementation` before it infers types.
    **options
        Options of ``numba.njit`` for `implementation`.

    Examples
    --------
    >>> def count_rows(matrix):
    ...     return len(list(matrix))
    >>> register_overload(count_rows, lambda matrix: matrix.shape[0])
    """
    _pending_registrations.append(
        partial(_install_overload, function, implementation, inline, options)
    )


def register_jitable(function: Function | None = None, **options: Any) -> Any:
    """Allow compiled code to call `function`. A direct call still runs it as Python.

    Parameters
    ----------
    function : callable, optional
        The function to register. Omit it to get a decorator that applies `options`.
    **options
        Options of `register_overload`.

    Returns
    -------
    callable
        `function` itself, or the decorator.

    Examples
    --------
    >>> @register_jitable
    ... def compute_square(x):
    ...     return x * x
    >>> compute_square(3)
    9
    """
    if function is None:
        return partial(register_jitable, **options)
    register_overload(function, function, **options)
    return function


def register_struct[T](cls: type[T]) -> type[T]:
    """Allow compiled code to create and use instances of the dataclass `cls`.

    Passing one costs a single reference count, whereas a tuple costs one for each of its fields.

    Parameters
    ----------
    cls : type
        A dataclass, which is not modified.

    Returns
    -------
    type
        `cls` itself.

    Examples
    --------
    >>> from dataclasses import dataclass
    >>> @register_struct
    ... @dataclass
    ... class Span:
    ...     start: int
    ...     end: int
    """
    _pending_registrations.append(partial(_install_struct, cls))
    return cls


def jit(function: Function | None = None, **options: Any) -> Any:
    """Compile `function` at its first call. The compiled code releases the GIL.

    A KeyboardInterrupt during the import of Numba, the compilation or the call is raised when the
    call returns, so a caller should divide long work into batches.

    Parameters
    ----------
    function : callable, optional
        The function to compile. Omit it to get a decorator that applies `options`.
    **options
        Options of ``numba.njit``.

    Returns
    -------
    callable
        A wrapper with the same parameters, or the decorator.

    Examples
    --------
    >>> @jit(fastmath=True)
    ... def compute_mean(x, y):
    ...     return (x + y) / 2
    >>> compute_mean.__wrapped__(1, 2)  # the Python function
    1.5
    """
    if function is None:
        return partial(jit, **options)
    options = {"nogil": True} | options
    dispatcher: Any = None

    @wraps(function)
    def call_compiled(*args: Any, **kwargs: Any) -> Any:
        nonlocal dispatcher
        with defer_interrupts(), ExitStack() as stack:
            if dispatcher is None or not dispatcher.overloads:
                stack.enter_context(_compile_lock)  # Other threads wait for the first call.
                while _pending_registrations:
                    _pending_registrations.pop()()
                dispatcher = dispatcher or _create_dispatcher(function, options)
                stack.enter_context(_report_compilation(function, stack))
            try:
                return dispatcher(*args, **kwargs)
            except OSError:  # The cache is full or unreadable, and the function has not run yet.
                dispatcher = numba.njit(function, **options)
                return dispatcher(*args, **kwargs)

    def get_dispatcher() -> Any:
        nonlocal dispatcher
        with defer_interrupts(), _compile_lock:
            dispatcher = dispatcher or _create_dispatcher(function, options)
        return dispatcher

    _dispatcher_getters[call_compiled] = get_dispatcher
    register_overload(call_compiled, function, **options)
    return call_compiled


def find_cache_directory(wrapper: Function) -> Path | None:
    """Return the directory in which Numba caches a `jit` function.

    Parameters
    ----------
    wrapper : callable
        A result of `jit`.

    Returns
    -------
    Path or None
        The directory, or None if none is writable.

    Examples
    --------
    >>> find_cache_directory(jit(eval("lambda x: x"))) is None  # It has no source file.
    True
    """
    directory = _dispatcher_getters[wrapper]().stats.cache_path
    return Path(directory) if directory else None


def is_cached(wrapper: Function) -> bool:
    """Return whether a `jit` function has been compiled, in this process or in an earlier one.

    Parameters
    ----------
    wrapper : callable
        A result of `jit`.

    Returns
    -------
    bool
        True if a call would load code rather than compile it. The check imports Numba.

    Examples
    --------
    >>> is_cached(jit(lambda x: x + 1))
    False
    """
    dispatcher, directory = _dispatcher_getters[wrapper](), find_cache_directory(wrapper)
    has_files = directory is not None and _list_cache_files(dispatcher.py_func, directory)
    return bool(dispatcher.overloads or has_files)


def _install_struct(cls: Any) -> None:
    @structref.register
    class StructType(numba.types.StructRef):
        def preprocess_fields(self, fields: Any) -> Any:
            return tuple((name, numba.types.unliteral(field)) for name, field in fields)

    structref.define_constructor(cls, StructType, [field.name for field in dataclasses.fields(cls)])


def _install_overload(
    function: Function, implementation: Function, inline: InlineMode, options: Any
) -> None:
    decorate = overload(function, jit_options=options, inline=inline, strict=False)
    decorate(lambda *args, **kwargs: implementation)


def _create_dispatcher(function: Function, options: dict[str, Any]) -> Any:
    # Cached code includes its callees and their constants, but Numba checks only the function's own
    # file. It names cache files by __qualname__, so the checksum invalidates them for any change in
    # the directory.
    name, function.__qualname__ = function.__qualname__, _get_cache_name(function)
    try:
        dispatcher = numba.njit(function, cache=True, **options)
    except RuntimeError:  # No cache directory is writable.
        return numba.njit(function, **options)
    finally:
        function.__qualname__ = name
    _copy_shared_cache(function, str(dispatcher.stats.cache_path))
    return dispatcher


def _get_cache_name(function: Function) -> str:
    checksum = _compute_checksum(Path(inspect.getfile(function)).parent)
    return f"{function.__qualname__}_{checksum:08x}"


def _list_cache_files(function: Function, directory: str | Path) -> list[Path]:
    """Return the function's data files (.nbc), followed by its index file (.nbi)."""
    name = _get_cache_name(function).replace("<", "").replace(">", "")
    return sorted(Path(directory).glob(f"*.{name}-*.nb[ci]"), key=lambda path: path.suffix)


def _copy_shared_cache(function: Function, user_directory: str) -> None:
    """Copy the code cached in a read-only installation, where Numba itself would not look."""
    shared_directory = Path(inspect.getfile(function)).with_name("__pycache__")
    if os.access(shared_directory, os.W_OK) or _list_cache_files(function, user_directory):
        return
    with suppress(OSError):
        for path in _list_cache_files(function, shared_directory):
            with write_atomically(Path(user_directory, path.name)) as temporary_path:
                shutil.copyfile(path, temporary_path)


@cache
def _compute_checksum(directory: Path) -> int:
    return zlib.crc32(b"".join(map(Path.read_bytes, sorted(directory.glob("[!.]*.py")))))


def _report_compilation(function: Function, stack: ExitStack) -> AbstractContextManager[Any]:
    """Show a progress message until `stack` exits, if `function` is not found in the cache."""

    class CompilationListener(event.Listener):
        is_reported = False

        def on_start(self, compile_event: Any) -> None:
            if compile_event.data["dispatcher"].py_func is function and not self.is_reported:
                self.is_reported = True
                stack.enter_context(show_elapsed_time(f"Compiling {function.__name__} (once only)"))

        def on_end(self, compile_event: Any) -> None:
            pass

    # A listener that stayed registered would also run in users' own Numba functions.
    return event.install_listener("numba:compile", CompilationListener())
