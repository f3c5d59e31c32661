"""Mutation testing of the checks: a mutant of a solution must fail its check.

Run `python -m tools.mutation`, optionally naming targets by prefix: `labs/crf hmm/follow_back`.
A surviving mutant needs an entry, with its reason, in tests/labs/surviving_mutants.toml.
"""

import inspect
import sys
import tomllib
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, redirect_stdout
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, NamedTuple

import lmcore.exercises
from lmcore.exercises.engine.execution_monitor import override_variables
from lmcore.exercises.engine.task import Task
from lmcore.exercises.solutions import get_standalone_source
from tools.labs import LABS, load_lab_check, read_solution, run_lab_cells
from tools.lessons import ROOT
from tools.mutants import generate_mutants


class Target(NamedTuple):
    name: str
    tasks: list[Task]  # an exercise, or a step and its revisions
    source: str
    lab: str = ""


def list_targets() -> Iterator[Target]:
    for module in iter_modules(lmcore.exercises.__path__):
        if check := getattr(import_module(f"lmcore.exercises.{module.name}"), "check", None):
            for name, exercise in check.exercises.items():
                source = get_standalone_source(exercise.solution)
                yield Target(f"{module.name}/{name}", [exercise], source)
    for lab in LABS:
        cells = read_solution(lab)
        for name, step in load_lab_check(lab).steps.items():
            yield Target(f"labs/{lab}/{name}", [step, *step.revisions], cells[f"step-{name}"], lab)


def load_accepted_survivors() -> dict[str, str]:
    """Return the reason for each accepted survivor, by "target: description"."""
    text = (ROOT / "tests/labs/surviving_mutants.toml").read_text(encoding="utf-8")
    return {mutant: reason for reason, mutants in tomllib.loads(text).items() for mutant in mutants}


@cache
def _get_solved_namespace(lab: str) -> dict[str, Any]:
    with redirect_stdout(None):
        return run_lab_cells(lab, read_solution(lab)) if lab else {}


def _passes_check(target: Target, source: str) -> bool:
    namespace = dict(_get_solved_namespace(target.lab))
    try:
        with warnings.catch_warnings(action="ignore"):
            exec(source, namespace)
            function = namespace[target.tasks[0].name]
            return all(t.evaluate(function, namespace).status == "passed" for t in target.tasks)
    except SyntaxError:
        return False


def find_survivors(target: Target) -> tuple[int, list[str]]:
    """Return the number of mutants, and "target: description" for each that passes the check."""
    task = target.tasks[0]
    first_case = zip(inspect.signature(task.oracle).parameters, task.small_cases[0])
    constants = {name: value for name, value in first_case if isinstance(value, int | float)}
    mutants = list(generate_mutants(target.source, constants))
    with ExitStack() as stack:
        for task in target.tasks:  # stop at the first failure, and skip the diagnosis
            options = {"max_failures": 1, "mistakes": {}, "small_timeout": task.small_timeout / 5}
            stack.enter_context(override_variables(vars(task), options))
        if not _passes_check(target, target.source):
            raise AssertionError(f"The unmutated solution of {target.name} fails its check.")
        survivors = [m for m in mutants if _passes_check(target, m.source)]
    return len(mutants), [f"{target.name}: {mutant.description}" for mutant in survivors]


def main(prefixes: list[str]) -> int:
    accepted, counts = load_accepted_survivors(), Counter[str]()
    for target in list_targets():
        if target.name.startswith(tuple(prefixes or [""])):
            mutant_count, survivors = find_survivors(target)
            print(f"{target.name}: {len(survivors)} of {mutant_count} survive", flush=True)
            counts["mutants"] += mutant_count
            counts.update(accepted.get(survivor, "unexplained") for survivor in survivors)
            for survivor in survivors:
                if survivor not in accepted:
                    print(f"UNEXPLAINED {survivor}", flush=True)
    for reason, count in counts.items():
        print(f"{count:6,} {reason}")
    return int(counts["unexplained"] > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
