"""Remove the answers that a cell's id, tag, label or nbgrader markup identifies."""

import re
import textwrap

from nbformat import NotebookNode

from lmcore.commands.notebooks import is_written_answer
from lmcore.commands.student_version.answers import AnswerRemover

TEXT_PLACEHOLDER = "*Your answer.*"
_SOLUTION_TAGS = {"solution", "remove-cell"}
_SOLUTION_LABEL = re.compile(
    r"(?i)(<\w+>|\W)*+((my|model|sample) )?(solution|answer)s?( to [^:\n]*| \d+)?[*_ ]*([:.<\n]|$)"
)
_NEW_SECTION = re.compile(r"#|\W*\d+[.)]|.*\?", re.DOTALL)
# A region with no end marker extends to the end of its cell.
_REGION = re.compile(
    r"(?m)^([ \t]*).*BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)((?s:.*?))(?:^.*END \2.*\n?|\Z)"
)
_FENCED_CODE = re.compile(r"(?ms)^([ \t]*)(```+|~~~+)([^\n]*\n)(.*?)(\n[ \t]*\2|\Z)")
_UNFENCED_FUNCTION = re.compile(
    r"(\bdef \w+\(.*\).*:)(?: *return\b[^`\n]*|(?:\n[>\n]*(?: {2}|\t).*)+)"
)


def is_marked_solution(cell: NotebookNode, may_have_label: bool) -> bool:
    """Return whether `cell` has a solution tag, or begins with a label such as "Solution:"."""
    has_tag = _SOLUTION_TAGS.intersection(cell.metadata.get("tags") or [])
    is_label = cell.cell_type != "code" or cell.source.startswith("#")
    is_labelled = may_have_label and is_label and _SOLUTION_LABEL.match(cell.source)
    return bool(has_tag or (is_labelled and cell.source.strip() != TEXT_PLACEHOLDER))


def find_answer_continuations(
    cells: list[NotebookNode], master_cells: dict[int, NotebookNode]
) -> set[int]:
    """Return the indices of cells added after a written answer, up to a heading or a question."""
    indices, is_in_answer = set(), False
    for index, cell in enumerate(cells):
        if index in master_cells:
            is_in_answer = is_written_answer(master_cells[index])
        elif cell.cell_type == "markdown" and _NEW_SECTION.match(cell.source):
            is_in_answer = False
        elif is_in_answer:
            indices.add(index)
    return indices


def remove_marked_answers(
    cell: NotebookNode, master_cell: NotebookNode | None, remover: AnswerRemover
) -> str:
    """Return the source of `cell` without nbgrader's private regions or a written answer."""
    is_code = cell.cell_type == "code"

    def replace_region(match: re.Match[str]) -> str:
        remover.record_answer(match[3].partition("\n")[2] if is_code else "")
        placeholder = "..." if is_code else TEXT_PLACEHOLDER
        return f"{match[1]}{placeholder}\n" if match[2] == "SOLUTION" else ""

    source, region_count = _REGION.subn(replace_region, cell.source)
    if master_cell and is_written_answer(master_cell):
        remover.record_answer(cell.source if is_code else "")
        points = re.findall(r"^# \d+ points\n|^\*\d+ points\*\n\n", source)  # From `lmcore assign`.
        return "".join([*points, master_cell.source])
    is_solution = is_written_answer(cell) or (cell.metadata.get("nbgrader") or {}).get("solution")
    if is_solution and "BEGIN SOLUTION" not in cell.source:
        if not is_code:
            return TEXT_PLACEHOLDER
        if not remover.exercises.is_defined_in(source):
            return remover.reduce_to_stubs(source)
    return source.rstrip("\n") if region_count else source


def remove_answers_from_markdown(source: str, remover: AnswerRemover) -> str:
    """Return `source` with the body of each exercise in its code blocks replaced by `...`."""

    def replace_block(match: re.Match[str]) -> str:
        code = textwrap.dedent(match[4])
        if not remover.exercises.is_defined_in(code):
            return match[0]
        code = textwrap.indent(remover.remove_answers([code])[0], match[1])
        return "".join([match[1], match[2], match[3], code, match[5]])

    def replace_function(match: re.Match[str]) -> str:
        return f"{match[1]} ..." if remover.exercises.is_defined_in(match[1]) else match[0]

    result, offset = "", 0
    for block in _FENCED_CODE.finditer(source):
        result += _UNFENCED_FUNCTION.sub(replace_function, source[offset : block.start()])
        result, offset = result + replace_block(block), block.end()
    return result + _UNFENCED_FUNCTION.sub(replace_function, source[offset:])
