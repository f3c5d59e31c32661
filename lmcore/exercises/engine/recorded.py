"""An exercise whose solution has been replaced by a table of results, by `lmcore publish`.

Published notebooks import `register_recorded_exercise`, so its module and parameters are fixed.
"""

import textwrap
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Any

from lmcore.errors import InputError
from lmcore.exercises.checker import Case, Checker, Exercise
from lmcore.exercises.engine.comparison import agree
from lmcore.exercises.engine.execution_monitor import Function
from lmcore.exercises.engine.formatting import format_literal

RANDOM_CASE_COUNT = 20


class RecordedExercise(Exercise):
    """An exercise whose oracle looks its results up, and which has no solution to show."""

    @property
    def solution(self) -> Function:
        return lambda: None


def register_recorded_exercise(
    checker: Checker,
    name: str,
    cases: Sequence[Case],
    results: Sequence[Any],
    hints: Sequence[str],
    mistakes: Mapping[str, Sequence[Any]],
) -> None:
    """Register an exercise by its results, so that it can be checked without its solution.

    Parameters
    ----------
    checker : Checker
    name : str
        The name of the function that students write.
    cases : sequence of tuple
        The arguments of each case.
    results : sequence
        The expected result of each case.
    hints : sequence of str
    mistakes : mapping
        For each diagnosis, the result of its wrong solution on each case.

    Examples
    --------
    >>> check = Checker()
    >>> register_recorded_exercise(check, "double", [(1,), (3,)], [2, 6], [], {"Squared.": [1, 9]})
    >>> def double(x):
    ...     return x * x
    >>> check(double).diagnosis
    'Squared.'
    """

    def create_lookup(values: Sequence[Any]) -> Function:
        def look_up(*arguments: Any) -> Any:
            return deepcopy(values[keys.index(_compute_key(arguments))])

        look_up.__name__ = name
        return look_up

    keys = [_compute_key(deepcopy(case)) for case in cases]
    exercise = RecordedExercise(create_lookup(results), cases, hints, max_failures=len(cases))
    exercise.mistakes |= {text: create_lookup(values) for text, values in mistakes.items()}
    checker.exercises[name] = exercise


def _compute_key(value: Any) -> Any:
    """Return a value that is equal for copies of `value`, whatever the order of its sets."""
    if isinstance(value, set | frozenset):
        return value
    if isinstance(value, list | tuple):
        return type(value), [_compute_key(item) for item in value]
    if isinstance(value, dict):
        return type(value), [(key, _compute_key(item)) for key, item in value.items()]
    return format_literal(value)


def format_registration(exercise: Exercise, checker: str) -> str:
    """Return the code that registers the results of `exercise` with the variable `checker`."""
    explicit_keys = [repr(case) for case in exercise.cases]
    random_cases = [case for case in exercise.small_cases if repr(case) not in explicit_keys]
    stride = max(1, len(random_cases) // RANDOM_CASE_COUNT)
    cases = [*exercise.cases, *random_cases[::stride]]

    def compute_results(function: Function) -> list[Any]:
        return [function(*deepcopy(case)) for case in cases]

    results, mistakes = compute_results(exercise.solution), {}
    for diagnosis, wrong_solution in exercise.mistakes.items():
        with suppress(Exception):  # A mistake that raises has no results to record.
            wrong_results = compute_results(wrong_solution)
            if "\0" not in format_literal(wrong_results) and not agree(wrong_results, results):
                mistakes[diagnosis] = wrong_results
    tables = {"cases": cases, "results": results, "hints": [*exercise.hints], "mistakes": mistakes}
    arguments = "".join(f"{key}={format_literal(value)},\n" for key, value in tables.items())
    if "\0" in arguments:
        raise InputError("its cases or results include a value that has no Python literal")
    imports = {"np.array(": "import numpy as np", "Counter(": "from collections import Counter"}
    return "\n".join(
        [
            *(statement for call, statement in imports.items() if call in arguments),
            f"from {__name__} import register_recorded_exercise\n",
            "register_recorded_exercise(",
            textwrap.indent(f"{checker},\n{exercise.name!r},\n{arguments}", "    ") + ")",
        ]
    )
