"""A function that a student writes: its test cases, its known mistakes, and its evaluation."""

import dis
import pickle
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from lmcore.exercises.engine.comparison import TOLERANCE, PathFormat, agree, difference
from lmcore.exercises.engine.execution_monitor import (
    ExecutionMonitor,
    Function,
    Namespace,
    StepTimeoutError,
    mark_as_student_code,
)
from lmcore.exercises.engine.feedback import Feedback
from lmcore.exercises.engine.formatting import Seed, format_call, format_value

Case = tuple[Any, ...]
CASE_SIZES = range(1, 7)
INTERRUPTIONS = KeyboardInterrupt, StepTimeoutError


class Trial(NamedTuple):
    """One call of the student's function. It passed if ``errors`` is empty."""

    case_index: int
    case: Case
    actual: Any
    expected: Any
    errors: list[str]
    is_mismatch: bool  # whether actual is wrong, as opposed to a side effect
    changed_arguments: bool
    monitor: ExecutionMonitor


def is_stub(function: Any) -> bool:
    """Return whether ``function`` is missing, or has the body that lmcore or nbgrader gave it."""
    if not hasattr(function, "__code__"):
        return not callable(function)
    body, empty_body = (
        [(i.opname, i.argval) for i in dis.get_instructions(f.__code__) if i.opname != "NOP"]
        for f in (function, lambda: None)
    )
    return body == empty_body or function.__code__.co_names == ("NotImplementedError",)


def reject_library_call(library: str) -> Feedback:
    rule = f"It calls {library}. A step may use Python, NumPy and your earlier steps."
    return Feedback("failed", ["✗ Not yet: this is not your own code", rule])


def create_arguments(case: Case) -> Case:
    """Return a deep copy of ``case``, with a new generator for each `Seed`."""
    return tuple(a.create_generator() if isinstance(a, Seed) else a for a in deepcopy(case))


@dataclass
class Task:
    """The base class of a lesson's exercise and a lab's step. Subclasses implement `diagnose`."""

    oracle: Function
    cases: Sequence[Case]
    hints: Sequence[str]
    _: KW_ONLY
    place: PathFormat = ""
    tolerance: float = TOLERANCE
    absolute_tolerance: float | None = None
    each_size: int = 4
    small_timeout: float = 5
    seconds: float = 30  # the timeout of a large case
    max_failures: int = 6  # enough to distinguish the known mistakes
    forbids_libraries = True
    failure_template = "✗ Not yet\nOn {call}"
    success_template = "✓ Right on {small_count} small cases{corpus}"

    def __post_init__(self) -> None:
        self.name = self.key = self.oracle.__name__
        self.mistakes: dict[str, Function] = {}
        self._sample_case: Function = lambda rng, size: None
        self._sample_large_cases: Function = lambda rng: []
        self._observe: Function = lambda function, *arguments: function(*arguments)
        self._expect: Function = lambda *case: self._observe(self.oracle, *create_arguments(case))
        self._stages: dict[tuple[str, str], list[tuple[Case, Any]]] = {}

    def random_cases(self, sample_case: Function) -> None:
        """Register ``sample_case(rng, size)``, which returns a case, or None for a tie."""
        self._sample_case = sample_case

    def mistake(self, diagnosis: str) -> Callable[[Function], Function]:
        """Register a function that identifies the mistake which ``diagnosis`` describes."""
        if diagnosis in self.mistakes:
            raise ValueError(f"{self.name} already has a mistake with diagnosis {diagnosis!r}.")
        return lambda function: self.mistakes.setdefault(diagnosis, function)

    def sample_cases(self, secret: str) -> list[Case]:
        rng = Random(f"{self.name} {secret}")
        cases = [self._sample_case(rng, n) for n in CASE_SIZES for _ in range(self.each_size)]
        return [case for case in cases if case is not None]

    @cached_property
    def small_cases(self) -> list[Case]:
        """The explicit cases, then random ones that are the same for every student."""
        return [*self.cases, *self.sample_cases("")]

    def get_stage(self, stage: str, secret: str = "") -> list[tuple[Case, Any]]:
        """Return the "small", "hidden" or "large" cases, each with its expected result."""
        if (stage, secret) not in self._stages:
            if stage == "large":
                cases = self._sample_large_cases(Random(f"{self.name} {secret}"))
            else:
                cases = self.small_cases if stage == "small" else self.sample_cases(secret)
            self._stages[stage, secret] = [(c, self._expect(*deepcopy(c))) for c in cases]
        return self._stages[stage, secret]

    def get_case(self, index: int) -> Case:
        """Return new arguments for a visible case. The large cases follow the small ones."""
        return create_arguments([*self.get_stage("small"), *self.get_stage("large")][index][0])

    def format_call(self, index: int, case: Case) -> str:
        return format_call(self.name, case, f"check.get_case({self.key!r}, {index})")

    def _compare(self, actual: Any, expected: Any, *case: Any) -> str:
        return difference(actual, expected, self.place, self.tolerance, self.absolute_tolerance)

    def _describe_mismatch(self, monitor: ExecutionMonitor, expected: Any, case: Case) -> list[str]:
        if isinstance(actual := monitor.result, BaseException):
            return monitor.format_exception()
        if actual is None:
            return ["It returned nothing. Is a return statement missing?"]
        try:
            return (self._compare(actual, expected, *case) or "").splitlines()
        except TypeError, ValueError, LookupError, AttributeError, ArithmeticError:
            return [f"Yours gave {format_value(actual)}, which is not of the specified form."]

    def run_trial(
        self, function: Function, namespace: Namespace, index: int, case: Case, expected: Any
    ) -> Trial:
        def run_once(arguments: Case) -> ExecutionMonitor:
            timeout = self.small_timeout if index < len(self.small_cases) else self.seconds
            monitor = ExecutionMonitor(namespace, timeout, self.forbids_libraries)
            return monitor.run(self._observe, mark_as_student_code(function), *arguments)

        monitor = run_once(arguments := create_arguments(case))
        actual, pairs = monitor.result, list(zip(case, arguments))
        errors = self._describe_mismatch(monitor, expected, case)
        is_mismatch = bool(errors)
        changed_arguments = any(
            not agree(after, before, 0) and agree(deepcopy(before), before, 0)
            for before, after in pairs
            if not isinstance(before, Seed)
        )
        if changed_arguments:
            errors.append("It changed its arguments, which the caller still needs. Work on a copy.")
        for seed, rng in pairs:
            if isinstance(seed, Seed) and not errors:
                if pickle.dumps(rng) == pickle.dumps(seed.create_generator()):
                    errors.append("It never used rng. Take all your randomness from rng.")
                elif not agree(run_once(create_arguments(case)).result, actual):
                    errors.append("One seed gave two results. Take all your randomness from rng.")
        return Trial(index, case, actual, expected, errors, is_mismatch, changed_arguments, monitor)

    def evaluate(self, function: Function, namespace: Namespace, secret: str = "") -> Feedback:
        """Run the small cases, hidden ones if there is a ``secret``, and then the large ones."""
        trials: list[Trial] = []
        failures: list[Trial] = []
        for stage in ["small", "hidden", "large"] if secret else ["small", "large"]:
            small_count, is_visible = len(trials), stage == "small" or not secret
            cases = self.get_stage(stage, "" if is_visible else secret)
            for index, case in enumerate(cases, len(self.small_cases) * (stage == "large")):
                trials.append(trial := self.run_trial(function, namespace, index, *case))
                if trial.monitor.library:
                    return reject_library_call(trial.monitor.library)
                failures += [trial] if trial.errors else []
                is_last = stage == "large" or len(failures) == self.max_failures
                if trial.errors and (is_last or isinstance(trial.actual, INTERRUPTIONS)):
                    break
            if failures:
                return self._describe_failures(function, trials, failures, is_visible)
        corpus = ", and on the corpus" if cases else ""
        counts = {"small_count": small_count, "case_count": len(trials)}
        return Feedback("passed", [self.success_template.format(corpus=corpus, **counts)])

    def _describe_failures(
        self, function: Function, trials: list[Trial], failures: list[Trial], is_visible: bool
    ) -> Feedback:
        was_interrupted = isinstance(failures[-1].actual, KeyboardInterrupt)
        trial = failures[-1 if was_interrupted else 0]
        is_stopped = isinstance(trial.actual, INTERRUPTIONS)
        call = self.format_call(trial.case_index, trial.case)
        template = "Interrupted\nIt was still running {call}" if was_interrupted else None
        counts = {"passed_count": len(trials) - len(failures), "case_count": len(trials)}
        lines = (template or self.failure_template).format(call=call, **counts).split("\n")
        lines += [value.description for value in trial.case if hasattr(value, "description")]
        lines += trial.errors + trial.monitor.format_output()
        if not is_visible:
            call, lines = "", ["✗ Right on the notebook's small cases, but not on a hidden one"]
            lines += trial.errors if is_stopped else []
        arguments = function, trial.monitor.namespace, trial.case_index, trial.case, trial.expected
        retry = None if is_stopped else lambda: not self.run_trial(*arguments).errors
        diagnosis = "" if was_interrupted else self.diagnose(trials, failures)
        return Feedback("failed", lines, diagnosis, call, retry)

    def diagnose(self, trials: list[Trial], failures: list[Trial]) -> str:
        raise NotImplementedError
