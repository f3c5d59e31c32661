"""A lab: its steps in order, the goal that combines them, and the parts that a person marks."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property, partial, wraps
from random import Random
from types import SimpleNamespace
from typing import Any, NamedTuple

from lmcore.corpora import Corpus, load_first
from lmcore.errors import InputError
from lmcore.exercises.engine.execution_monitor import (
    ExecutionMonitor,
    Function,
    Namespace,
    lend,
    mark_as_student_code,
    override_variables,
)
from lmcore.exercises.engine.feedback import Feedback
from lmcore.exercises.engine.task import Case, is_stub, reject_library_call
from lmcore.exercises.labs.step import Step
from lmcore.source_hash import hash_function
from lmcore.table import Table

DONE = "done"


class NotYet(Exception):
    """Raised by a goal, with a message that says which requirement the model does not meet."""


class Goal(NamedTuple):
    run: Callable[[Any, Random | None], str]
    points: int
    needs: Sequence[str]
    seconds: float
    hints: Sequence[str]


class MarkingGuide(NamedTuple):
    points: int
    guide: str


class Lab:
    """The ``check`` of a lab's notebook. Its corpus is the first available one of ``corpora``."""

    def __init__(self, *corpora: str) -> None:
        self.corpora = corpora
        self.steps: dict[str, Step] = {}
        self.written: dict[str, MarkingGuide] = {}
        self._results: dict[str, tuple[Any, bool]] = {}  # the function checked, and if it passed

    @cached_property
    def corpus(self) -> Corpus:
        return load_first(*self.corpora)

    @property
    def points(self) -> dict[str, int]:
        return {name: step.points for name, step in self.steps.items()} | {DONE: self.goal.points}

    @property
    def revision(self) -> int:
        """The latest revision of the specification."""
        return max(
            part.revision for step in self.steps.values() for part in [step, *step.revisions]
        )

    def step(
        self, points: int, cases: Sequence[Case], hints: Sequence[str], **options: Any
    ) -> Callable[[Function], Step]:
        """Register the next step's oracle, under the name of the student's function."""
        return lambda oracle: self.steps.setdefault(
            oracle.__name__, Step(oracle, cases, hints, points=points, **options)
        )

    def done_when(
        self,
        points: int,
        needs: Sequence[str] = (),
        seconds: float = 120,
        hints: Sequence[str] = (),
    ) -> Callable[[Function], None]:
        """Register ``run(work, rng)``, which returns a summary or raises `NotYet`."""

        def register(run: Function) -> None:
            self.goal = Goal(run, points, needs or list(self.steps), seconds, hints)

        return register

    def by_hand(self, cell: str, points: int, guide: str) -> None:
        """Register the marking guide for the notebook's cell with this id."""
        self.written[cell] = MarkingGuide(points, guide)

    def __call__(self, function: Function) -> Feedback | None:
        """Check one step."""
        namespace = sys._getframe(1).f_globals
        for name in self.steps:
            if namespace.get(name, self) is function:
                return self._run_visible_check(name, namespace)
        raise InputError(
            "Pass the function itself, with no brackets after it, and keep its name. "
            f"This lab's steps are: {', '.join(self.steps)}."
        )

    def done(self) -> Feedback | None:
        """Check the steps together, on the corpus."""
        return self._run_visible_check(DONE, sys._getframe(1).f_globals)

    def get_case(self, key: str, index: int) -> Case:
        """Return the arguments of a case that feedback refers to."""
        parts = (part for step in self.steps.values() for part in [step, *step.revisions])
        return {part.key: part for part in parts}[key].get_case(index)

    def score(self) -> Table:
        """List the points from each check's last run."""
        passed = {name for name, (_, has_passed) in self._results.items() if has_passed}
        rows = [[name, points * (name in passed), points] for name, points in self.points.items()]
        earned = sum(self.points[name] for name in passed)
        return Table(
            ["check", "points", "out of"],
            rows,
            f"{earned} of {sum(self.points.values())} points from the checks. The experiment and "
            f"the questions carry {sum(part.points for part in self.written.values())} more.",
        )

    def stand_ins(self) -> AbstractContextManager[None]:
        """Within ``with check.stand_ins():``, lmcore does each step that has not passed."""
        namespace = sys._getframe(1).f_globals
        unfinished = self._find_unfinished(list(self.steps), namespace)
        required = set(unfinished).union(*(self.steps[name].along_with for name in unfinished))
        oracles = {name: step.oracle for name, step in self.steps.items() if name in required}
        if oracles:
            print(f"lmcore stands in for {', '.join(oracles)}.")
        return override_variables(namespace, oracles)

    def hidden_test(self, name: str, secret: str, revision: int = 1) -> None:
        """Run nbgrader's test, which earns its points unless it raises or writes to stderr."""
        with override_variables(vars(sys.stderr), {"write": len}):
            feedback = self.report(name, sys._getframe(1).f_globals, secret, revision)
        if feedback.status != "passed":
            raise InputError(repr(feedback))
        print(feedback)

    def _run_visible_check(self, name: str, namespace: Namespace) -> Feedback | None:
        nbgrader_mode = os.environ.get("NBGRADER_EXECUTION")
        if nbgrader_mode == "autograde" and name in self._results:
            return None  # hidden_test has just run, in the same cell
        feedback = self.report(name, namespace)
        if nbgrader_mode and feedback.status != "passed":
            raise InputError(repr(feedback))  # nbgrader passes any cell that raises no error
        return feedback

    def _find_unfinished(
        self, names: Sequence[str], namespace: Namespace, secret: str = "", revision: int = 0
    ) -> list[str]:
        for name in names:
            if name not in self._results or self._results[name][0] is not namespace.get(name):
                self.report(name, namespace, secret, revision)
        return [name for name in names if not self._results[name][1]]

    def report(
        self, name: str, namespace: Namespace, secret: str = "", revision: int = 0
    ) -> Feedback:
        """Check a step or the goal. ``revision`` defaults to the notebook's ``LAB_REVISION``."""
        revision = revision or namespace.get("LAB_REVISION", 1)
        if name == DONE:
            feedback, hints = self._evaluate_goal(namespace, secret, revision), self.goal.hints
        else:
            step = self.steps[name]
            parts = [step, *(part for part in step.revisions if part.revision <= revision)]
            feedback = self._evaluate_step(parts, namespace, secret, revision)
            hints = [hint for part in parts for hint in part.hints]
        self._results[name] = namespace.get(name), feedback.status == "passed"
        feedback.source_hash = hash_function(namespace.get(name))
        feedback.name, feedback.points = name, self.goal.points if name == DONE else step.points
        feedback.hints = {f"Hint {i}": hint for i, hint in enumerate(hints, 1)}
        return feedback

    def _evaluate_step(
        self, parts: list[Step], namespace: Namespace, secret: str, revision: int
    ) -> Feedback:
        names, function = list(self.steps), namespace.get(parts[0].name)
        if function is None or is_stub(function):
            return Feedback("untouched", ["Not started yet", "Write your code above, and run it."])
        earlier = names[: names.index(parts[0].name)]
        unfinished = self._find_unfinished(earlier, namespace, secret, revision)
        called: set[str] = set()

        def call_oracle(name: str, /, *arguments: Any, **keywords: Any) -> Any:
            called.add(name)
            return self.steps[name](*arguments, **keywords)

        def run_with_stand_ins(action: Function, replaced: Sequence[str]) -> Any:
            stand_ins = {
                name: lend(wraps(self.steps[name].oracle)(partial(call_oracle, name)))
                for name in [*unfinished, *replaced]
            }
            with override_variables(namespace, stand_ins):
                return action()

        def evaluate_parts() -> Feedback:
            first = parts[0].evaluate(function, namespace, secret)
            later = (p.evaluate(function, namespace, secret) for p in parts[1:])
            failed = (result for result in later if result.status != "passed")
            return next(failed, first) if first.status == "passed" else first

        feedback = run_with_stand_ins(evaluate_parts, [])
        stood_in = [name for name in unfinished if name in called]
        # A step is not failed for a freedom that an earlier step's specification allows.
        finished, retry = [name for name in earlier if name not in unfinished], feedback.retry
        if retry and finished and run_with_stand_ins(retry, finished):
            finished = [name for name in finished if name in called]
            causes = next(([n] for n in finished if run_with_stand_ins(retry, [n])), finished)
            if causes and (second := run_with_stand_ins(evaluate_parts, causes)).status == "passed":
                feedback = second
                feedback.lines.append(
                    f"It is right with lmcore's {', '.join(causes)}, but not with yours. It relies "
                    "on something that the earlier step need not give, such as an order. Change "
                    "one of the two before you use them together."
                )
        if stood_in:
            feedback.lines.append(
                f"lmcore stood in for {', '.join(stood_in)}, which you can correct later."
            )
        return feedback

    def _evaluate_goal(self, namespace: Namespace, secret: str, revision: int) -> Feedback:
        if unfinished := self._find_unfinished(self.goal.needs, namespace, secret, revision):
            lines = ["Not ready yet", f"This check needs your own {', '.join(unfinished)}."]
            return Feedback("untouched", lines)
        work = {name: mark_as_student_code(namespace[name]) for name in self.goal.needs}
        if os.environ.get("NBGRADER_EXECUTION") == "validate":
            secret = secret or "validate"  # Validate's 30-second timeout allows only a sample
        monitor = ExecutionMonitor(namespace, self.goal.seconds, detect_libraries=True)
        monitor.run(self.goal.run, SimpleNamespace(**work), Random(secret) if secret else None)
        if monitor.library:
            return reject_library_call(monitor.library)
        if isinstance(monitor.result, NotYet):
            return Feedback("failed", ["✗ Not yet", str(monitor.result)])
        if isinstance(monitor.result, BaseException):
            return Feedback("failed", ["✗ Not yet", *monitor.format_exception()])
        return Feedback("passed", ["✓ Done", monitor.result])
