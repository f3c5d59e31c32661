"""The lessons' exercises, whose mistakes are identified by matching known wrong solutions."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from random import Random
from typing import Any

from lmcore.errors import InputError
from lmcore.exercises.engine.comparison import TOLERANCE, agree, describe_type
from lmcore.exercises.engine.execution_monitor import Function, StepTimeoutError
from lmcore.exercises.engine.feedback import Feedback
from lmcore.exercises.engine.formatting import format_value, normalize_value
from lmcore.exercises.engine.task import Case as Case
from lmcore.exercises.engine.task import Task, Trial, is_stub
from lmcore.exercises.solutions import get_standalone_source
from lmcore.source_hash import hash_function
from lmcore.table import Html, to_html

# A large case is too slow if it exceeds both this time and this multiple of the solution's time.
SLOW_SECONDS, SLOW_RATIO = 0.1, 100
NO_SOLUTION = "This exercise was published without its solution."


def _list_magnitudes(value: Any) -> Iterator[float]:
    if isinstance(value := normalize_value(value), dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _list_magnitudes(item)
    elif isinstance(value, float):
        yield abs(value)


def _agree_at_scale(actual: Any, expected: Any) -> bool:
    """Like `agree`, but the absolute tolerance shrinks for a tiny result, such as 1e-30."""
    scale = min(1, 10 * max(_list_magnitudes(expected), default=0)) or 1
    return agree(actual, expected, absolute_tolerance=TOLERANCE / 10 * scale)


class Exercise(Task):
    """An exercise. Each of its mistakes is a wrong solution with the same parameters."""

    forbids_libraries = False
    failure_template = (
        "✗ Not yet: right on {passed_count} of {case_count} cases\nSmallest failing case: {call}"
    )
    success_template = "✓ Correct on all {case_count} cases"
    _slow_diagnosis = ""

    @property
    def solution(self) -> Function:
        return self.oracle

    def large_cases(self, diagnosis: str, up_to: int) -> Callable[[Function], Function]:
        """Register ``sample_case(rng, size)`` for sizes up to one too large for brute force."""

        def register(sample_case: Function) -> Function:
            # No timeout can stop a call inside itertools or NumPy, so the size grows by 1.
            sizes, self._slow_diagnosis = range(1, up_to + 1), diagnosis
            self._sample_large_cases = lambda _: [sample_case(Random(n), n) for n in sizes]
            return sample_case

        return register

    @cached_property
    def small_cases(self) -> list[Case]:
        """The distinct cases, shortest first, without those whose result may be an inexact 0."""
        cases = {repr(case): case for case in self.cases} | {
            repr(case): case
            for case in self.sample_cases("")
            if not any(0 < magnitude < 1e-9 for magnitude in _list_magnitudes(self._expect(*case)))
        }
        return [cases[key] for key in sorted(cases, key=len)]

    def run_trial(self, function: Function, *arguments: Any) -> Trial:  # type: ignore[override]
        run = super().run_trial
        trial = run(function, *arguments)
        if trial.errors and (trial.actual is None or isinstance(trial.actual, Exception)):
            trial.errors.insert(0, f"Expected: {format_value(trial.expected)}")
        if trial.case_index >= len(self.small_cases) and trial.monitor.seconds > SLOW_SECONDS:
            limit = max(SLOW_SECONDS, SLOW_RATIO * run(self.oracle, *arguments).monitor.seconds)
            # A second measurement excludes a garbage collection or a compilation in the first.
            if not trial.errors and run(function, *arguments).monitor.seconds > limit:
                error = "The answer is right, but a long input would never finish."
                return trial._replace(actual=StepTimeoutError(), errors=[error])
        return trial

    def _compare(self, actual: Any, expected: Any, *case: Any) -> str:
        if _agree_at_scale(actual, expected):
            return ""
        error = f"Expected: {format_value(expected)}\nYours gave: {format_value(actual)}"
        actual_type, expected_type = (describe_type(normalize_value(v)) for v in (actual, expected))
        if actual_type == expected_type:
            return error
        expected_type = "True or False" if isinstance(expected, bool) else expected_type
        return f"{error}\nThat is {actual_type}, but the answer should be {expected_type}."

    def diagnose(self, trials: list[Trial], failures: list[Trial]) -> str:
        """Name the mistake that behaves as the student's function did, on every small case."""

        def is_match(wrong_solution: Function, trial: Trial) -> bool:
            wrong = self.run_trial(wrong_solution, {}, trial.case_index, trial.case, trial.expected)
            is_same_result = _agree_at_scale(trial.actual, wrong.actual)
            return is_same_result and trial.changed_arguments >= wrong.changed_arguments

        if len(trials) > len(self.small_cases):
            return self._slow_diagnosis * isinstance(trials[-1].actual, StepTimeoutError)
        trials = failures[:1] + trials  # most mistakes already differ on a failing case
        diagnoses = (d for d, f in self.mistakes.items() if all(is_match(f, t) for t in trials))
        return next(diagnoses, "")


class Checker:
    """One lesson's exercises. ``check(function)`` finds the exercise by the function's name."""

    def __init__(self) -> None:
        self.exercises: dict[str, Exercise] = {}

    def exercise(
        self, cases: Sequence[Case], hints: Sequence[str]
    ) -> Callable[[Function], Exercise]:
        """Register a solution, with tuples of arguments and hints in order of specificity."""

        def register(solution: Function) -> Exercise:
            exercise = Exercise(solution, cases, hints, each_size=25, max_failures=10**6)
            self.exercises[exercise.name] = exercise
            return exercise

        return register

    def _find_exercise(self, function: Function) -> Exercise:
        if getattr(function, "__name__", None) not in self.exercises:
            raise InputError(
                "Pass the function itself, with no brackets after it, and keep its name. "
                f"This lesson's exercises are: {', '.join(self.exercises)}."
            )
        return self.exercises[function.__name__]

    def __call__(self, function: Function) -> Feedback:
        return self.grade(function, self._find_exercise(function))

    def grade(self, function: Function, exercise: Exercise) -> Feedback:
        """Check ``function`` against ``exercise``, whatever the function's name."""
        if is_stub(exercise.oracle):
            feedback = Feedback("untouched", ["Cannot be checked here", NO_SOLUTION])
        elif is_stub(function):
            lines = ["Not started yet", "Replace the ... with your code, and run the cell again."]
            feedback = Feedback("untouched", lines)
        else:
            feedback = exercise.evaluate(
                function, getattr(inspect.unwrap(function), "__globals__", {})
            )
        feedback.name, feedback.source_hash = exercise.name, hash_function(function)
        feedback.hints = {f"Hint {i}": hint for i, hint in enumerate(exercise.hints, 1)}
        feedback.hints["Solution"] = f"To see the solution, run check.solution({exercise.name})"
        return feedback

    def get_case(self, name: str, index: int) -> Case:
        """Return the arguments of the case that feedback on exercise ``name`` refers to."""
        return self.exercises[name].get_case(index)

    def solution(self, function: Function) -> Html:
        """Show one way to write ``function``, ready to paste into a cell."""
        solution = self._find_exercise(function).solution
        source = NO_SOLUTION if is_stub(solution) else get_standalone_source(solution)
        return Html(f"<pre>{to_html(source)}</pre>")
