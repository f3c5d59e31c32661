"""Track dependencies between statements, so that each name in a merged notebook is defined."""

import ast
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field

from lmcore.cell_variables import find_cell_variables
from lmcore.commands.notebooks import hash_text, parse_code, split_segments
from lmcore.commands.update.obsolete import is_obsolete


@dataclass(eq=False)
class Statement:
    """A top-level statement. `dependencies` maps each name that it reads to its definition."""

    text: str
    defined_names: set[str]
    read_names: set[str]
    by_student: bool = False
    dependencies: dict[str, Statement] = field(default_factory=dict)


def _split_import(segment: str) -> list[str]:
    """Split an import into one statement per name, since a later lmcore may lack some of them."""
    match getattr(parse_code(segment), "body", []):
        case [ast.ImportFrom(module, names, level)]:
            return [ast.unparse(ast.ImportFrom(module, [name], level)) for name in names]
    return [segment.strip("\n")]


def parse_statements(source: str, base_hashes: Container[str] | None = None) -> Iterator[Statement]:
    """Yield a cell's statements. Those whose hash is not in `base_hashes` are the student's."""
    for segment in split_segments(source):
        for text in _split_import(segment):
            assigned, imported, read_names = find_cell_variables(re.sub(r"^%time\w* ", "", text))
            defined_names = assigned | imported
            if text.startswith(("for ", "with ", "def ", "class ")):
                read_names -= defined_names
            by_student = base_hashes is not None and hash_text(segment) not in base_hashes
            yield Statement(text, defined_names, read_names, by_student)


def _link_statements(program: Iterable[Statement]) -> dict[str, list[Statement]]:
    """Set the `dependencies` of each statement, and group the statements by their text."""
    definitions: dict[str, Statement] = {}
    statements_by_text = defaultdict(list)
    for statement in program:
        names = set(statement.read_names)
        while name := next(iter(names & set(definitions) - set(statement.dependencies)), None):
            statement.dependencies[name] = definitions[name]
            if definitions[name].text.startswith(("def ", "class ")):  # These read at call time.
                names |= definitions[name].read_names
        definitions |= dict.fromkeys(statement.defined_names, statement)
        statements_by_text[statement.text].append(statement)
    return dict(statements_by_text)


class Scope:
    """The latest definition of each name, as the cells of a merged notebook are added in order.

    `old` and `new` are the statements of the student's notebook and of the new lesson.
    """

    def __init__(self, old: Iterable[Statement], new: Iterable[Statement]) -> None:
        self.old, self.new = _link_statements(old), _link_statements(new)
        self.definitions: dict[str, Statement] = {}
        # The student has seen these lesson variables, so may have reassigned them deliberately.
        original = [s for group in self.old.values() for s in group if not s.by_student]
        self.seen_names = {name for s in original for name in s.defined_names | s.read_names}

    def _find_unsatisfied(self, statement: Statement, is_new: bool) -> dict[str, Statement]:
        """Return the dependencies that are undefined, or were redefined by another statement."""

        def is_satisfied(name: str, expected: Statement) -> bool:
            if (actual := self.definitions.get(name)) is None or actual.text == expected.text:
                return actual is not None
            if is_new and not expected.by_student:
                return actual.text in self.new or name in self.seen_names
            return not expected.by_student

        dependencies = sorted(statement.dependencies.items())
        return {name: s for name, s in dependencies if not is_satisfied(name, s)}

    def _add_statement(self, statement: Statement, is_new: bool) -> list[str]:
        missing = []
        for name, expected in self._find_unsatisfied(statement, is_new).items():
            if self.definitions.get(name) is not expected:
                missing += [*self._add_statement(expected, is_new), expected.text]
        self.definitions |= dict.fromkeys(statement.defined_names, statement)
        return missing

    def add_cell(self, source: str, by_student: bool) -> str:
        """Record a cell's definitions, and return the code that must precede it, usually ""."""
        missing: list[str] = []
        for statement in parse_statements(source):
            old = self.old.get(statement.text, [])
            is_new = statement.text in self.new and not (old and (by_student or old[0].by_student))
            candidates = self.new[statement.text] if is_new else old or [statement]
            best = min(candidates, key=lambda s: len(self._find_unsatisfied(s, is_new)))
            missing += self._add_statement(best, is_new)
        return "\n".join(missing)

    def get_imports(self) -> str:
        """Return the import statements in effect, excluding obsolete ones."""
        texts = dict.fromkeys(statement.text for statement in self.definitions.values())
        imports = [text for text in texts if text.startswith(("import ", "from "))]
        return "\n".join(text for text in imports if not is_obsolete(text))
