import math
import subprocess
import sys
from copy import deepcopy
from functools import cache
from itertools import product

import numba
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter

import lmcore as lm
from lmcore.exercises.checker import Checker

check = Checker()


@check.exercise(cases=[([3, 1, 2],), ([5],), ([1, 2],)], hints=["Add them up."])
def mean(numbers):
    return sum(numbers) / len(numbers)


@mean.mistake("you forgot to divide.")
def _(numbers):
    return sum(numbers)


def untouched(numbers):
    """Only a docstring."""
    ...


def flood(numbers):
    for _ in range(100_000):
        print("again and again")


def displays(numbers):
    for i in range(1000):
        display(i)  # noqa: F821


def seventh(numbers):
    return numbers[6]


def interrupted(numbers):
    print("so far")
    raise KeyboardInterrupt


def forgets_to_return(numbers):
    sum(numbers)


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (
            lambda numbers: sum(numbers),
            "mean([1, 2])\nExpected: 1.5\nYours gave: 3\nLikely mistake",
        ),
        (lambda numbers: numbers[7], "IndexError: list index out of range\nAt this line"),
        (lambda numbers: sys.exit(), "SystemExit"),
        (lambda: 1, "Expected: 5.0\nYours raised TypeError"),
        (lambda numbers: "5", "That is a string, but the answer should be a number"),
        (lambda numbers: np.ones((2, 2)), "That is a list"),
        (lambda numbers: (n for n in numbers), "of type generator"),
        (lambda numbers: float("nan"), "Yours gave: nan"),
        (lambda numbers: numbers.sort() or np.mean(numbers), "changed its arguments"),
        (forgets_to_return, "return statement"),
        (flood, "It printed:\nagain and again"),
        (displays, "It printed:\n0\n1\n2\n3\n4\n5\n6\n7\n8\n9 …"),
        (lambda numbers: seventh(numbers), "At this line: return numbers[6]"),
        (lambda numbers: 10**5000, "Yours gave: 1.000e+5000"),
        (interrupted, "still running mean([5])"),
        (interrupted, "At this line: raise KeyboardInterrupt\nIt printed:\nso far"),
    ],
)
def test_check_diagnoses_incorrect_function(function, advice, capsys):
    feedback = check.grade(function, mean)
    assert feedback.status == "failed"
    assert advice in repr(feedback)
    assert len(repr(feedback)) < 1000
    assert capsys.readouterr().out == ""
    assert check.grade(lambda numbers: np.mean(numbers), mean).status == "passed"


def test_check_reports_untouched_stub():
    assert check.grade(untouched, mean).status == "untouched"
    assert check.grade(lambda numbers: 0, mean).status == "failed"


def test_check_shows_solution_only_on_request():
    assert "sum(numbers)" not in check.grade(untouched, mean)._repr_html_()
    assert check.solution(mean.solution).startswith("<pre>def mean(numbers):")


def test_check_lists_exercises_for_unknown_name():
    with pytest.raises(lm.InputError, match="mean"):
        check(untouched)


@pytest.mark.parametrize(
    ("actual", "expected", "status"),
    [
        ({"a": np.array([0.1 + 0.2, 1e-17])}, {"a": (0.3, 0)}, "passed"),
        (np.float32([0.1, 1 + 1e-3]) - np.float32([0, 1]), [0.1, 1e-3], "passed"),
        (-np.inf, -np.inf, "passed"),
        (-999, -np.inf, "failed"),
        (2e-30, 1e-30, "failed"),
        (100_001, 100_000, "failed"),
        ([1, 2], [1, 2, 3], "failed"),
    ],
)
def test_grade_allows_only_rounding_error(actual, expected, status):
    exercise = Checker().exercise([()], [])(lambda: expected)
    assert check.grade(lambda: actual, exercise).status == status


@pytest.mark.filterwarnings("ignore::numba.core.errors.NumbaPendingDeprecationWarning")
def test_check_accepts_numba_function():
    @numba.njit
    def mean(numbers):
        return np.float32(sum(numbers)) / np.float32(len(numbers))

    assert check(mean).status == "passed"


def test_check_reports_exercise_published_without_solution():
    published = Checker()
    published.exercise([([1],)], [])(untouched)
    feedback = published.grade(sum, published.exercises["untouched"])
    assert feedback.status == "untouched"
    assert "without its solution" in repr(feedback)
    assert "without its solution" in published.solution(untouched)


def test_feedback_has_status_in_output_metadata():
    data, metadata = DisplayFormatter().format(check.grade(sum, mean))
    assert metadata == {"lmcore": {"check": "mean", "status": "failed"}}
    assert set(data) == {"text/plain", "text/html"}


def test_import_of_checkers_does_not_load_explorers():
    code = """
import gc, importlib, pkgutil, sys
import lmcore.exercises
thresholds = gc.get_threshold()
for module in pkgutil.walk_packages(lmcore.exercises.__path__, "lmcore.exercises."):
    importlib.import_module(module.name)
repr(sys.modules["lmcore.exercises.labs.tokenizer"].check.corpus)
check = sys.modules["lmcore.exercises.start"].check
check(check.exercises["chance"].solution)._repr_html_()
assert gc.get_threshold() == thresholds
assert not [name for name in sys.modules if name.startswith("lmcore.explore")]
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@check.exercise(cases=[([1, 2, 3],)], hints=["Keep their order."])
def positives(numbers: list[int]) -> list[int]:
    return [n for n in numbers if n > 0]


@positives.random_cases
def _(rng, size):
    return ([rng.randint(-3, 3) for _ in range(size)],)


@positives.mistake("you kept them all.")
def _(numbers):
    return numbers


def test_check_reports_smallest_failing_random_case():
    feedback = check.grade(lambda numbers: sorted(n for n in numbers if n > 0), positives)
    assert feedback.status == "failed"
    displayed = eval(feedback.lines[1].removeprefix("Smallest failing case: positives"))
    assert len(displayed) == 2
    assert displayed[0] > displayed[1] > 0


def test_check_matches_mistake_on_random_cases():
    assert check.grade(lambda numbers: list(numbers), positives).diagnosis == "you kept them all."
    assert check.grade(lambda numbers: [abs(n) for n in numbers], positives).diagnosis == ""


def test_check_matches_mistake_that_returns_nan():
    exercise = Checker().exercise([([0.0, 1.0],), ([0.5, 0.5],)], [])(
        lambda p: -sum(x * math.log2(x) for x in p if x)
    )
    exercise.mistake("0 log 0.")(lambda p: -np.sum(p * np.log2(p)))
    assert check.grade(lambda p: -np.dot(p, np.log2(p)), exercise).diagnosis == "0 log 0."


def test_check_skips_cases_sensitive_to_rounding():
    exercise = Checker().exercise([], [])(lambda a, b, c: a + b - c)
    exercise.random_cases(lambda rng, size: tuple(rng.randint(1, 6) / 10 for _ in range(3)))
    assert check.grade(lambda a, b, c: a - c + b, exercise).status == "passed"


@check.exercise(cases=[([[1.0, 2.0]],)], hints=["Multiply the rows' sums."])
def all_paths(rows: list[list[float]]) -> float:
    total: float = math.prod(map(sum, rows))  # one factor a row
    return total


@all_paths.large_cases("you listed every path.", up_to=60)
def _(rng, size):
    return ([[rng.randint(1, 9) / 10 for _ in range(3)] for _ in range(size)],)


def recursive(rows):
    return sum(x * recursive(rows[1:]) for x in rows[0]) if rows else 1


def remembering(rows):
    rest = cache(lambda t: sum(x * rest(t + 1) for x in rows[t]) if t < len(rows) else 1)
    return rest(0)


@pytest.mark.parametrize(
    "brute_force", [lambda rows: sum(map(math.prod, list(product(*rows)))), recursive]
)
def test_check_diagnoses_brute_force(brute_force):
    feedback = check.grade(brute_force, all_paths)
    assert (feedback.status, feedback.diagnosis) == ("failed", "you listed every path.")


def test_large_cases_accept_fast_correct_functions():
    assert check.grade(remembering, all_paths).status == "passed"
    feedback = check.grade(lambda rows: remembering(rows[:20]), all_paths)
    assert (feedback.status, feedback.diagnosis) == ("failed", "")


def test_solution_source_has_imports_and_no_annotations():
    assert check.solution(all_paths.solution) == (
        "<pre>import math\n\n\ndef all_paths(rows):\n"
        "    total = math.prod(map(sum, rows))  # one factor a row\n    return total\n</pre>"
    )


def test_check_ignores_set_order_in_mutation_detection():
    cases = [({n, n + 8, n + 16},) for n in range(8)]
    assert any(repr(deepcopy(case)) != repr(case) for case in cases)
    exercise = Checker().exercise(cases, [])(lambda items: len(items))
    assert check.grade(len, exercise).status == "passed"
    assert "changed its arguments" in repr(check.grade(lambda items: items.clear() or 3, exercise))
