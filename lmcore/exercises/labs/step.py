"""A lab's step, whose mistakes are identified by symptoms in the failing results."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from lmcore.exercises.engine.execution_monitor import Function
from lmcore.exercises.engine.task import Case, Task, Trial

NEW_PARAMETER = "the step describes one more parameter. Add it last, with a default value."


def _has_symptom(symptom: Function, trial: Trial) -> bool:
    try:
        return bool(symptom(trial.actual, trial.expected, *trial.case))
    except Exception:  # a wrong result can have any type
        return False


@dataclass(kw_only=True)
class Step(Task):
    """A step. Each of its mistakes is a predicate ``symptom(actual, expected, *case)``."""

    points: int
    along_with: Sequence[str] = ()  # steps whose stand-ins this step's stand-in requires
    revision: int = 1
    revisions: list[Step] = field(default_factory=list)  # the step's later requirements

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.oracle(*arguments, **keywords)

    def corpus_case(self, sample_case: Function) -> None:
        """Register ``sample_case(rng)``, which returns one large case from the lab's corpus."""
        self._sample_large_cases = lambda rng: [sample_case(rng)]

    def observe(self, observer: Function) -> None:
        """Register ``observer(function, *case)``, whose result is compared."""
        self._observe = observer

    def expect(self, get_expected: Function) -> None:
        """Register ``get_expected(*case)``, which replaces observing the oracle."""
        self._expect = get_expected

    def compare(self, comparator: Function) -> None:
        """Register ``comparator(actual, expected, *case)``, which returns an error or ""."""
        vars(self)["_compare"] = comparator

    def revise(self, revision: int, cases: Sequence[Case], hints: Sequence[str]) -> Self:
        """Return a step for a requirement that applies from this ``revision`` of the lab on."""
        step = replace(self, cases=cases, hints=hints, revision=revision, revisions=[])
        step.key = f"{self.name}, revision {revision}"
        step.observe(self._observe)
        step.compare(self._compare)
        self.revisions.append(step)
        step.mistake(NEW_PARAMETER)(
            lambda actual, *_: re.search("positional argument|too many arguments", str(actual))
        )
        return step

    def diagnose(self, trials: list[Trial], failures: list[Trial]) -> str:
        """Name the first mistake whose symptom holds for every wrong result."""
        failures = [trial for trial in failures if trial.is_mismatch]
        matches = (d for d, s in self.mistakes.items() if all(_has_symptom(s, f) for f in failures))
        return next(matches, "") if failures else ""
