"""Record the calls that a student's function makes to one of the student's other functions."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from lmcore.exercises.engine.execution_monitor import Function, lend, override_variables


@contextmanager
def record_calls(caller: Function, name: str, extract: Function) -> Iterator[list[Any]]:
    """Collect ``extract(*arguments)`` whenever ``caller`` calls its global ``name``."""
    namespace = getattr(inspect.unwrap(caller), "__globals__", {})
    callee, records = namespace.get(name, name), []

    def record_call(*arguments: Any, **keywords: Any) -> Any:
        with suppress(TypeError):  # the student's function may have other parameters
            records.append(lend(extract)(*arguments, **keywords))
        return callee(*arguments, **keywords)

    # A Numba function is left alone, because its compiled callers could not call the wrapper.
    with override_variables(namespace, {name: record_call} if inspect.isfunction(callee) else {}):
        yield records
