"""Remove answers from source code, and then the definitions that only those answers use."""

import ast
import re
import textwrap
from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from lmcore.cell_variables import CellVariables, find_cell_variables
from lmcore.commands.functions import (
    FunctionSource,
    find_functions,
    mask_ipython_syntax,
    parse_cell,
)
from lmcore.commands.notebooks import hash_text, join_segments, parse_code, split_segments
from lmcore.commands.student_version.exercises import ExerciseIndex

_PLACEHOLDER = r"(\s|\.\.\.|pass|raise NotImplementedError(\(\))?|#.*)*+"


def find_variables(code: str) -> CellVariables:
    """Return the global variables of `code`. In code that is not Python, every word is a read."""
    tree = parse_cell(code)
    variables = find_cell_variables(ast.unparse(tree) if tree else "")
    magics = "\n".join(re.findall(r"(?m)^[ \t]*(?:[\w, ]+= *)?[%!?].*|^[\w.]+\?+ *$", code))
    variables.read.update(re.findall(r"\w+", magics if tree else code))
    variables.assigned.update(re.findall(r"(?m)^%time\s+(\w+)\s*=", code))
    return variables


def _is_commented_code(comment: str) -> bool:
    """Return whether `comment` is Python code, and not prose that happens to parse."""
    code = textwrap.dedent(re.sub(r"(?m)^[ \t]*#+", "", comment)).strip()
    tree = parse_code(code) or parse_code(code + " pass") or ast.Module([], [])
    code_nodes = ast.Return | ast.Assign | ast.AugAssign | ast.Call | ast.For | ast.While | ast.If
    return any(
        isinstance(node, code_nodes | ast.FunctionDef | ast.comprehension)
        for statement in tree.body
        if not isinstance(statement, ast.AnnAssign)  # For example, "Hint: sorted(words)".
        for node in ast.walk(statement)
    )


def _find_commented_code(comments: list[str]) -> int:
    """Return the index of the first comment line that starts code, or `len(comments)`."""
    for index, line in enumerate(comments):
        if _is_commented_code(line) or _is_commented_code("\n".join(comments[index:])):
            return index
    return len(comments)


def _is_answered(function: FunctionSource) -> bool:
    text = function.preamble + function.body
    comments = re.findall("#.*", text)
    return not re.fullmatch(_PLACEHOLDER, text) or _find_commented_code(comments) < len(comments)


@dataclass(eq=False)
class Segment:
    """A top-level statement or a comment line, with the newlines before it."""

    text: str
    is_original: bool
    is_removed: bool = False

    @cached_property
    def node(self) -> ast.stmt | None:
        """The statement, or None for a comment or a syntax error."""
        return next(iter(getattr(parse_cell(self.text), "body", [])), None)

    @cached_property
    def variables(self) -> CellVariables:
        """The global variables. An assignment to `table[key]` counts as one to `table`."""
        variables = find_variables(self.text)
        if isinstance(self.node, ast.Assign):
            variables.assigned.update(re.findall(r"^(\w+)[.\[]", self.text.strip()))
        return variables

    @property
    def is_comment(self) -> bool:
        """Whether this is a comment line."""
        return self.node is None and bool(re.fullmatch(r"\s*#.*", self.text))


class AnswerRemover:
    """Removes the answers from the code of one notebook.

    Parameters
    ----------
    exercises : ExerciseIndex
    original_hashes : container of str
        The hashes of the segments that the course distributed, which are not answers.

    Attributes
    ----------
    answered_names, helper_names : set of str
        The exercises whose bodies were removed, and the definitions that were removed with them.
    shared_names : set of str
        The functions that an answer calls, and that were kept because other cells refer to them.
    """

    def __init__(self, exercises: ExerciseIndex, original_hashes: Container[str]) -> None:
        self.exercises, self.original_hashes = exercises, original_hashes
        self.answered_names: set[str] = set()
        self.helper_names: set[str] = set()
        self.shared_names: set[str] = set()
        self._answer_reads: set[str] = set()

    def record_answer(self, code: str) -> None:
        """Record that `code` was removed, so that the definitions which only it uses are too."""
        self._answer_reads |= find_variables(textwrap.dedent(code)).read

    def reduce_to_stubs(self, source: str) -> str:
        """Return only the function stubs, imports and checks of `source`."""
        self.record_answer(source)
        checkers = "|".join(self.exercises.checkers)
        imports = re.findall(r"(?m)^(?:import|from) [\w., ]+$", source)
        stubs = [function.stub for function in find_functions(source) if not function.indent]
        checks = re.findall(rf"(?m)^(?:{checkers})\(\w+\)", source)
        return "\n\n\n".join(filter(None, ["\n".join(imports), *stubs, *checks])) or "..."

    def _blank_functions(self, source: str) -> str:
        """Replace the body of each exercise in `source` with `...`."""
        is_valid = parse_cell(source) is not None
        result, offset, has_exercise = "", 0, False
        for function in find_functions(source):
            # Decorators are not parsed in a cell with a syntax error.
            is_registered = not is_valid and re.search(r"@\w+\.(exercise|mistake|step)\b", source)
            if function.start >= offset and (is_registered or self.exercises.is_exercise(function)):
                has_exercise = True
                if _is_answered(function):
                    self.record_answer(function.indent + function.text)
                    self.answered_names.add(function.name)
                    result += source[offset : function.start] + function.stub
                    offset = function.end
        result += source[offset:]
        if (has_exercise or self.exercises.is_defined_in(result)) and not parse_cell(result):
            # With a syntax error outside the function, the extent of the answer is unknown.
            return self.reduce_to_stubs(textwrap.dedent(result))
        return result

    def _split_cell(self, source: str) -> list[Segment]:
        remaining = iter(source.split("\n"))
        texts = [
            "".join("\n" + next(remaining) for _ in range(segment.count("\n")))
            for segment in split_segments(mask_ipython_syntax(source))
        ]
        return [Segment(text, hash_text(text) in self.original_hashes) for text in texts]

    def _find_assigned_exercise(self, segment: Segment, function_names: set[str]) -> str | None:
        """Return the exercise that `segment` binds to a callable, as `name = lambda` does."""
        if segment.node is None or isinstance(segment.node, ast.FunctionDef | ast.ClassDef):
            return None
        names = segment.variables.assigned & self.exercises.names
        is_alias = isinstance(getattr(segment.node, "value", None), ast.Name | ast.Attribute)
        uses_function = segment.variables.read & (function_names - self.exercises.names)
        if names and (
            is_alias or uses_function or re.search(r"\b(lambda|partial)\b", segment.text)
        ):
            return min(names)
        return None

    def _reveals_answer(self, segment: Segment) -> bool:
        """Return whether `segment` is a solution call, a marking guide or an answer in a string."""
        if segment.node is None or isinstance(segment.node, ast.FunctionDef | ast.ClassDef):
            return False
        for node in ast.walk(segment.node):
            match node:
                case ast.Call(ast.Attribute(ast.Name(owner), "solution" | "by_hand")):
                    if owner in self.exercises.checkers:
                        return True
                case ast.Call(decorator, [ast.Lambda()]):
                    if self.exercises.is_registration(decorator):
                        return True
                case ast.Constant(str(text)) if self.exercises.is_defined_in(text):
                    return isinstance(segment.node, ast.Expr | ast.Assign)
        return isinstance(segment.node, ast.Return)  # A function's last line, unindented.

    def _remove_statements(self, segments: list[Segment], function_names: set[str]) -> None:
        is_exercise_cell = self.exercises.is_defined_in("".join(s.text for s in segments))
        for index, segment in enumerate(segments):
            if segment.is_original:
                continue
            if name := self._find_assigned_exercise(segment, function_names):
                self.record_answer(segment.text)
                self.answered_names.add(name)
                if name in self.exercises.stubs:
                    stub = self.exercises.stubs[name].text
                else:
                    parameters = re.search(r"lambda\b ?([^:]*)", segment.text)
                    stub = f"def {name}({parameters[1] if parameters else '*args'}):\n    ..."
                segments[index] = Segment("\n\n\n" + stub, is_original=False)
            elif self._reveals_answer(segment):
                self.record_answer(segment.text)
                segment.is_removed = True
        for is_comment, group in groupby(segments, lambda s: s.is_comment and not s.is_original):
            if is_comment:
                block = list(group)
                comments = [segment.text.strip("\n") for segment in block]
                if is_exercise_cell or re.search(r"#\s*return\b", "\n".join(comments)):
                    for segment in block[_find_commented_code(comments) :]:
                        self.record_answer(segment.text.replace("#", "").strip())
                        segment.is_removed = True

    def _remove_helpers(self, segments: list[Segment], public_names: set[str]) -> None:
        """Remove the definitions that are reachable from an answer, and from nothing else."""
        protected_names = self.exercises.names | self.exercises.checkers
        definitions = [
            segment
            for segment in segments
            if isinstance(segment.node, ast.FunctionDef | ast.ClassDef | ast.Assign | ast.AnnAssign)
            and not (segment.is_original or segment.variables.assigned & protected_names)
        ]

        def find_reachable(names: set[str]) -> set[Segment]:
            reached: set[Segment] = set()
            while matches := {s for s in definitions if s.variables.assigned & names} - reached:
                reached |= matches
                names = names.union(*(segment.variables.read for segment in matches))
            return reached

        helpers = find_reachable(self._answer_reads)
        public_names.update(*(s.variables.read for s in segments if s not in helpers))
        shared = helpers & find_reachable(public_names)
        for segment in helpers - shared:
            segment.is_removed = True
            self.helper_names |= segment.variables.assigned
        self.shared_names |= {s.node.name for s in shared if isinstance(s.node, ast.FunctionDef)}

    def remove_answers(self, sources: list[str], public_names: Iterable[str] = ()) -> list[str]:
        """Return each of `sources`, the cells of one program, without its answers.

        The definitions of `public_names` are kept, even if only an answer uses them.
        """
        blanked = [self._blank_functions(source) for source in sources]
        cells = [self._split_cell(source) for source in blanked]
        unedited = [list(cell) for cell in cells]
        function_names = {
            name
            for cell in cells
            for segment in cell
            if isinstance(segment.node, ast.FunctionDef) or "lambda" in segment.text
            for name in segment.variables.assigned
        }
        for cell in cells:
            self._remove_statements(cell, function_names)
        retained = [segment for cell in cells for segment in cell if not segment.is_removed]
        self._remove_helpers(retained, set(public_names))
        for index, cell in enumerate(cells):
            is_above_removed = False  # Comments directly above a removed statement describe it.
            for segment in reversed(cell):
                if segment.is_comment:
                    is_above_removed &= not segment.is_original
                    segment.is_removed |= is_above_removed
                else:
                    is_above_removed = segment.is_removed
                is_above_removed &= not segment.text.startswith("\n\n")
            if (kept := [s for s in cell if not s.is_removed]) != unedited[index]:
                blanked[index] = join_segments([segment.text for segment in kept])
        return blanked
