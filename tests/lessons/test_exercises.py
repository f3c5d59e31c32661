"""What every exercise must have, so that it cannot be passed by luck."""

import ast
import html
import re
from importlib import import_module
from pkgutil import iter_modules

import nbformat
import pytest

import lmcore.exercises
from lmcore.exercises.engine.comparison import agree
from tools.lessons import ROOT

MODULES = [m.name for m in iter_modules(lmcore.exercises.__path__) if not m.ispkg]
each_exercise = pytest.mark.parametrize(
    ("check", "exercise"),
    [
        pytest.param(module.check, exercise, id=f"{topic}-{name}")
        for topic in MODULES
        if hasattr(module := import_module(f"lmcore.exercises.{topic}"), "check")
        for name, exercise in module.check.exercises.items()
    ],
)


@each_exercise
def test_check_passes_solution_and_diagnoses_each_mistake(check, exercise):
    assert check(exercise.solution).status == "passed"
    assert exercise.hints
    assert len(exercise.mistakes) >= 2
    for diagnosis, wrong in exercise.mistakes.items():
        feedback = check.grade(wrong, exercise)
        assert (feedback.status, feedback.diagnosis) == ("failed", diagnosis)


@each_exercise
def test_check_matches_no_mistake_to_crashing_function(check, exercise):
    for diagnosis, wrong in exercise.mistakes.items():
        results = (
            exercise.run_trial(wrong, {}, 0, case, None).actual for case in exercise.small_cases
        )
        assert not all(isinstance(result, Exception) for result in results), diagnosis


@each_exercise
def test_check_passes_pasted_solution(check, exercise):
    displayed = check.solution(exercise.solution)
    cell = {}  # a lesson may have imported nothing that the solution needs
    exec(html.unescape(re.sub("<[^>]+>", "", displayed)), cell)
    feedback = check(cell[exercise.solution.__name__])
    assert feedback.status == "passed", feedback


@each_exercise
def test_exercise_has_random_cases(check, exercise):
    assert len(exercise.small_cases) >= len(exercise.cases) + 20


@each_exercise
def test_format_call_evaluates_to_the_case_in_the_lesson(check, exercise):
    statement = f"from {exercise.solution.__module__} import check"
    (path,) = (p for p in ROOT.glob("notebooks/*.ipynb") if statement in p.read_text("utf-8"))
    setup = next(cell.source for cell in nbformat.read(path, 4).cells if statement in cell.source)
    namespace = {exercise.name: lambda *arguments: arguments, "check": check}
    for node in ast.parse(setup).body:
        if re.match(r"(import|from) (numpy|collections)", source := ast.unparse(node)):
            exec(source, namespace)
    for index, (case, _) in enumerate(exercise.get_stage("small") + exercise.get_stage("large")):
        assert agree(eval(exercise.format_call(index, case), namespace), case, 0)
