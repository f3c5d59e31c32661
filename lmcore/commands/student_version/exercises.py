"""Decide which functions in a notebook are exercises, without executing it."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from nbformat import NotebookNode

from lmcore.commands.course import Course
from lmcore.commands.functions import (
    FunctionSource,
    find_definitions,
    find_exercises,
    find_functions,
    parse_cell,
)
from lmcore.commands.notebooks import get_code_sources

_CHECKER_BINDING = r"(\w+) *= *(?:\w+\.)*(?:Checker|Lab)\(|\bcheck +as +(\w+)"
_CHECKER_IMPORT = r"from (lmcore\.exercises[\w.]*) import check\b"
_VARIANT_AFFIX = r"(?:my|old|new|alt|ref|reference|sol|solution|answer|fast|slow|v?\d+)"


@dataclass
class ExerciseIndex:
    """The exercises of one notebook.

    Attributes
    ----------
    names : set of str
        The names of the notebook's exercises, including those that the instructor wrote.
    stubs : dict
        The course's stub for each of `names` that has one.
    checkers : set of str
        The variables that refer to a checker.
    given_names : set of str
        The functions that the lesson itself implements.
    signatures : set of tuple of str
        The name and the parameters of every exercise in the course.
    """

    names: set[str]
    stubs: dict[str, FunctionSource]
    checkers: set[str]
    given_names: set[str]
    signatures: set[tuple[str, ...]]

    def is_registration(self, node: ast.expr) -> bool:
        """Return whether `node` is a decorator that registers a correct or a wrong solution."""
        match node.func if isinstance(node, ast.Call) else node:
            case ast.Attribute(attr="exercise" | "mistake"):
                return True
            case ast.Attribute(ast.Name(owner), "step" | "expect" | "compare"):
                return owner in self.checkers | self.names
        return False

    def is_exercise(self, function: FunctionSource) -> bool:
        """Return whether the body of `function` would reveal an answer."""
        name, parameters = function.name, function.parameters
        if any(map(self.is_registration, function.decorators)):
            return True
        if function.indent and parameters[:1] in (["self"], ["cls"]):
            return (name, *parameters[1:]) in self.signatures
        if name in self.names or name in self.given_names:
            return name in self.names
        return (name, *parameters) in self.signatures or any(
            self._is_variant(function, exercise) for exercise in self.names if exercise in name
        )

    def _is_variant(self, function: FunctionSource, name: str) -> bool:
        """Return whether `function` is a renamed answer to the exercise `name`."""
        if re.search(rf"\b{name}\(", function.body):
            return False  # It uses the exercise, as `plot_coverage` might.
        pattern = rf"_*(?:{_VARIANT_AFFIX}_)?{name}(?:_?{_VARIANT_AFFIX})?_*"
        has_same_parameters = name in self.stubs and (
            function.parameters == self.stubs[name].parameters
        )
        return has_same_parameters or bool(re.fullmatch(pattern, function.name))

    def is_defined_in(self, text: str) -> bool:
        """Return whether `text`, which may be a comment, prose or output, defines an exercise."""
        names = re.findall(r"\bdef\s+(\w+)\s*\(|(\w+)\s*=\s*lambda\b", text)
        return any(first in self.names or second in self.names for first, second in names)


def _find_registered_names(source: str, index: ExerciseIndex) -> Iterator[str]:
    for node in ast.walk(parse_cell(source) or ast.Module([], [])):
        match node:
            case ast.FunctionDef(name, decorator_list=decorators):
                if any(map(index.is_registration, decorators)):
                    yield name
            case ast.Call(ast.Call() as decorator, [ast.Name(name)]):
                if index.is_registration(decorator):
                    yield name


def build_exercise_index(
    notebook: NotebookNode, master: NotebookNode | None, course: Course
) -> ExerciseIndex:
    """Index the exercises of `notebook`, which is a copy of `master` unless that is None."""
    sources = [cell.source for cell in notebook.cells if cell.cell_type != "markdown"]
    code = "\n".join(sources)
    checker_modules = set(re.findall(_CHECKER_IMPORT, code))
    index = ExerciseIndex(set(), {}, {"check"}, set(), set())
    for lesson in course.values():
        lesson_sources = get_code_sources(lesson)
        stubs = find_exercises([source for source in lesson_sources if "..." in source])
        index.signatures |= {(name, *stub.parameters) for name, stub in stubs.items()}
        lesson_modules = re.findall(_CHECKER_IMPORT, "\n".join(lesson_sources))
        if lesson is master or checker_modules.intersection(lesson_modules):
            index.stubs |= stubs
            index.given_names.update(*map(find_definitions, lesson_sources))
    index.checkers.update(map("".join, re.findall(_CHECKER_BINDING, code)))
    index.names.update(index.stubs, *(_find_registered_names(s, index) for s in sources))

    # A function is also an exercise if it is checked, or if one of its definitions is a stub.
    checkers = "|".join(index.checkers)
    checked_names = re.findall(rf"(?<![\w.])(?:{checkers})(?:\.solution)?\(\s*(\w+)\s*\)", code)
    function_names = map("".join, re.findall(r"\bdef\s+(\w+)|(\w+)\s*=\s*lambda\b", code))
    index.names |= set(checked_names).intersection(function_names) | set(find_exercises(sources))
    index.names.discard("_")  # The name of every registered mistake and case generator.
    functions = [function for source in sources for function in find_functions(source)]
    index.names |= {f.name for f in functions if not f.indent and index.is_exercise(f)} - {"_"}
    return index
