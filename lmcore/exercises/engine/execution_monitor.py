"""Run a student's code with a timeout, capture its output, and detect calls to model libraries."""

import builtins
import dis
import gc
import io
import re
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial, wraps
from types import CodeType, FrameType
from typing import Any, Self

import numpy as np

type Function = Callable[..., Any]
type Namespace = dict[str, Any]
MAX_OUTPUT_CHARACTERS, MAX_OUTPUT_LINES = 600, 10
TIMER_INTERVAL = 0.01
GRACE_SECONDS = 20.0  # for stand-ins, imports and compilation, in addition to the timeout
_TOOL_ID, _PY_START = 4, sys.monitoring.events.PY_START
# Modules that implement the labs' models, or hold reference answers.
_ALGORITHM_MODULE = re.compile(
    r"(gensim|hmmlearn|nltk|sentencepiece|seqeval|sklearn|lmcore\.(classify|jit|ngram|subword"
    r"|tagging|text|vectors|exercises\.(?!engine\b|checker$|labs\.(lab|step)$)\w+))\b"
)
# Modules that run handlers, listeners, finalizers or loaders that the student did not call.
_CALLBACK_MODULE = re.compile(
    r"(importlib|logging|numba|warnings|_py_warnings|weakref|lmcore\.corpora)\b"
)
_lent_calls: list[Function] = []


class StepTimeoutError(BaseException):
    """Stops a call that exceeds its timeout. ``except Exception`` does not catch it."""


def lend(function: Function) -> Function:
    """Wrap ``function`` so that a student's code may call it, although it calls lmcore."""

    @wraps(function)
    def call_lent_function(*arguments: Any, **keywords: Any) -> Any:
        _lent_calls.append(function)
        try:
            return function(*arguments, **keywords)
        finally:
            _lent_calls.pop()

    return call_lent_function


def _call_student_function(function: Function, /, *arguments: Any, **keywords: Any) -> Any:
    return function(*arguments, **keywords)


def mark_as_student_code(function: Function) -> Function:
    """Wrap ``function`` so that it counts as the student's call, even if it is lmcore's own."""
    return wraps(function, assigned=(), updated=())(partial(_call_student_function, function))


@contextmanager
def override_variables(namespace: Namespace, overrides: Namespace) -> Iterator[None]:
    """Set variables within a ``with`` block. Unlike `patch.dict`, it restores only those."""
    originals = {name: namespace[name] for name in overrides if name in namespace}
    namespace.update(overrides)
    try:
        yield
    finally:
        for name in overrides:
            namespace.pop(name, None)
        namespace.update(originals)


def _is_finalizing(frame: FrameType) -> bool:
    """Return whether ``frame`` is a finalizer, or is releasing a reference, which can run one."""
    operation = dis.opname[frame.f_code.co_code[frame.f_lasti]]
    return frame.f_code.co_name == "__del__" or operation.startswith(("POP_", "STORE_", "DELETE_"))


class ExecutionMonitor:
    """Runs one call. ``namespace`` holds the student's globals, and ``timeout`` is CPU seconds."""

    def __init__(self, namespace: Namespace, timeout: float, detect_libraries: bool) -> None:
        self.namespace, self.timeout, self.detect_libraries = namespace, timeout, detect_libraries
        self.result: Any = None  # the return value, or the exception
        self.library = ""  # the package of the first algorithm that the student's code called
        self._output, self._grace_seconds = io.StringIO(), GRACE_SECONDS
        self._thread, self._collection_depth = threading.current_thread(), 0

    def run(self, function: Function, *arguments: Any) -> Self:
        with ExitStack() as stack, np.errstate(all="ignore"):
            # Overriding write, unlike replacing the stream, also captures existing log handlers.
            for stream in (sys.stdout, sys.stderr):
                stack.enter_context(override_variables(vars(stream), {"write": self._write_output}))
            stack.enter_context(override_variables(vars(builtins), {"display": print}))
            start = self._last_tick = time.thread_time()
            self._deadline = start + self.timeout
            if self.detect_libraries and sys.monitoring.get_tool(_TOOL_ID) is None:
                sys.monitoring.use_tool_id(_TOOL_ID, "lmcore")
                stack.callback(sys.monitoring.free_tool_id, _TOOL_ID)
                sys.monitoring.register_callback(_TOOL_ID, _PY_START, self._on_function_start)
                sys.monitoring.set_events(_TOOL_ID, _PY_START)
                gc.callbacks[:] = [self._on_collection, *gc.callbacks, self._on_collection]
                for _ in range(2):
                    stack.callback(gc.callbacks.remove, self._on_collection)
            if hasattr(signal, "setitimer") and self._thread is threading.main_thread():
                previous_handler = signal.signal(signal.SIGPROF, self._on_tick)
                stack.callback(signal.signal, signal.SIGPROF, previous_handler)
                stack.callback(signal.setitimer, signal.ITIMER_PROF, 0)
                signal.setitimer(signal.ITIMER_PROF, TIMER_INTERVAL, TIMER_INTERVAL)
            try:
                self.result = self._call(function, arguments)
            except BaseException as error:
                self.result = error
            self.seconds = time.thread_time() - start
        return self

    def _call(self, function: Function, arguments: tuple[Any, ...]) -> Any:
        return function(*arguments)

    def _list_frames(self, frame: FrameType | None) -> list[tuple[FrameType, str]]:
        """List the monitored call's frames and their modules, outermost first."""
        frames = []
        while frame and frame.f_code is not self._call.__code__:
            frames.append((frame, str(frame.f_globals.get("__name__"))))
            frame = frame.f_back
        return frames[::-1] if frame else []

    def _on_function_start(self, code: CodeType, offset: int) -> Any:
        callee = sys._getframe(1)
        module = str(callee.f_globals.get("__name__"))
        if code.co_name == "<genexpr>" or not _ALGORITHM_MODULE.match(module):
            return sys.monitoring.DISABLE
        is_other_thread = threading.current_thread() is not self._thread
        if _lent_calls or self._collection_depth or is_other_thread or self.library:
            return None
        is_student_call, library = False, ""
        for frame, module in self._list_frames(callee):
            if _CALLBACK_MODULE.match(module) or _is_finalizing(frame):
                return None
            if frame.f_globals is self.namespace or frame.f_code is _call_student_function.__code__:
                is_student_call = True
            elif is_student_call and _ALGORITHM_MODULE.match(module):
                library = library or module.partition(".")[0]
        self.library = library
        return None

    def _on_collection(self, phase: str, info: Any) -> None:
        self._collection_depth += 1 if phase == "start" else -1

    def _on_tick(self, signal_number: int, frame: FrameType | None) -> None:
        modules = [module for _, module in self._list_frames(frame)]
        previous_tick, self._last_tick = self._last_tick, time.thread_time()
        is_exempt = _lent_calls or any(m.startswith(("numba.", "importlib.")) for m in modules)
        if is_exempt and self._grace_seconds > 0:
            self._grace_seconds -= self._last_tick - previous_tick
            self._deadline += self._last_tick - previous_tick
        if self._last_tick > self._deadline and modules and modules[-1] != __name__:
            self._deadline = self._last_tick + 10 * TIMER_INTERVAL
            raise StepTimeoutError(f"It was stopped after {self.timeout:g} seconds.")

    def _write_output(self, text: str) -> int:
        self._output.write(text[: max(0, MAX_OUTPUT_CHARACTERS + 1 - self._output.tell())])
        return len(text)

    def format_output(self) -> list[str]:
        output = self._output.getvalue()
        start = "".join(output[:MAX_OUTPUT_CHARACTERS].splitlines(True)[:MAX_OUTPUT_LINES])
        return [f"It printed:\n{start.rstrip()}{' …' * (start != output)}"] if output else []

    def format_exception(self) -> list[str]:
        """Describe the exception in ``result``, with the last line of the student's code."""
        error = self.result
        summary = f"Yours raised {type(error).__name__}: {str(error)[:300]}"
        if isinstance(error, StepTimeoutError | KeyboardInterrupt):
            summary = f"{error} Does every loop end, and is any work done twice?".strip()
        entries = traceback.walk_tb(error.__traceback__)
        student_entries = [entry for entry in entries if entry[0].f_globals is self.namespace]
        last = traceback.StackSummary.extract(student_entries[-1:])
        return [summary, *(f"At this line: {entry.line}" for entry in last if entry.line)]
