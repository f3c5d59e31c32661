"""Make the version of a notebook that students may see: no answers and, by default, no notes.

The notebook's code is parsed, and never executed.
"""

import re
from copy import deepcopy
from typing import NamedTuple

from nbformat import NotebookNode

from lmcore.commands.course import Course, load_course
from lmcore.commands.functions import find_functions, find_stubs
from lmcore.commands.notebooks import (
    compute_fingerprint,
    get_slide_type,
    join_segments,
    read_stamp,
    split_segments,
)
from lmcore.commands.student_version.answers import AnswerRemover, find_variables
from lmcore.commands.student_version.cells import (
    find_answer_continuations,
    is_marked_solution,
    remove_answers_from_markdown,
    remove_marked_answers,
)
from lmcore.commands.student_version.exercises import build_exercise_index
from lmcore.commands.student_version.outputs import (
    clear_outputs,
    remove_answer_outputs,
    remove_metadata,
)
from lmcore.commands.update.identification import identify_lesson
from lmcore.commands.update.matching import match_cells


class StudentVersion(NamedTuple):
    """A notebook for students, and messages that tell the instructor what was removed from it."""

    notebook: NotebookNode
    messages: list[str]


def _find_public_names(
    cells: list[NotebookNode], master_cells: list[NotebookNode], exercise_names: set[str]
) -> set[str]:
    """Return the names that the lesson defines, or that the instructor's own prose mentions."""
    texts = [cell.source for cell in cells if cell.cell_type == "markdown"]
    for cell in cells:
        if cell.cell_type == "code":
            functions = find_functions(cell.source)
            texts += [f.docstring for f in functions if f.name in exercise_names]
    master_text = "\n".join(cell.source for cell in master_cells)
    prose = "\n".join(s for text in texts for s in text.split("\n") if s not in master_text)
    names = set(map("".join, re.findall(r"`(\w+)|(\w+)\(|\b(\w+_\w+|[A-Z]{2,})\b", prose)))
    code_cells = [cell for cell in master_cells if cell.cell_type == "code"]
    return names.union(*(find_variables(cell.source).assigned for cell in code_cells))


def _remove_repeated_stubs(source: str, other_sources: list[str]) -> str:
    """Remove stubs that repeat one in `other_sources`, and would override a student's answer."""
    repeated = [
        stub
        for stub in find_stubs(source).values()
        if any(stub.strip().removesuffix("...").strip() in other for other in other_sources)
    ]
    return join_segments([s for s in split_segments(source) if s not in repeated])


def make_student_version(
    notebook: NotebookNode, name: str = "", *, notes: bool = False, course: Course | None = None
) -> StudentVersion:
    """Make a copy of `notebook` without its answers, or the outputs that depend on them.

    Parameters
    ----------
    notebook : NotebookNode
        A lesson, lab, nbgrader source notebook or other notebook. It is not modified.
    name : str, optional
        Its path relative to the course directory, which helps to identify a heavily edited lesson.
    notes : bool, default False
        Whether to keep the cells whose slide type is "notes".
    course : dict, optional
        The result of `load_course`. Pass it to avoid reloading the course for each notebook.

    Returns
    -------
    StudentVersion
        The new notebook, and messages that list what was removed. The notebook keeps the stamp of
        the original, so restamp it before distributing it as a new base for `lmcore update`.

    Examples
    --------
    >>> from nbformat.v4 import new_code_cell, new_notebook
    >>> cell = new_code_cell("def double(x):\\n    return 2 * x\\ncheck(double)")
    >>> print(make_student_version(new_notebook(cells=[cell])).notebook.cells[0].source)
    def double(x):
        ...
    check(double)
    """
    course = load_course() if course is None else course
    notebook = deepcopy(notebook)
    origin = identify_lesson(notebook, name, course)
    master = course[origin.lesson] if origin else None
    master_cells = master.cells if master else []
    original_cells = [*origin.base, *read_stamp(course[origin.lesson])] if origin else []
    matches = match_cells(
        list(map(compute_fingerprint, notebook.cells)), list(map(compute_fingerprint, master_cells))
    )
    master_by_index = {index: master_cells[j] for index, j in matches.items()}
    exercises = build_exercise_index(notebook, master, course)
    remover = AnswerRemover(exercises, {h for cell in original_cells for h in cell.segment_hashes})
    original_contents = {cell.content for cell in original_cells}

    sources = [cell.source for cell in notebook.cells]
    continuations = find_answer_continuations(notebook.cells, master_by_index)
    cells: dict[int, NotebookNode] = {}
    edited_numbers, answer_names = [], set()
    for index, cell in enumerate(notebook.cells):
        if get_slide_type(cell) == "notes" and not notes:
            continue
        master_cell = master_by_index.get(index)
        stub_source = master_cell.source if master_cell and find_stubs(master_cell.source) else ""
        may_have_label = master_cell is None or bool(stub_source)
        is_solution = index in continuations or is_marked_solution(cell, may_have_label)
        if is_solution and not (stub_source and exercises.is_defined_in(cell.source)):
            remover.record_answer(cell.source if cell.cell_type == "code" else "")
            cell.source = stub_source
        else:
            cell.source = remove_marked_answers(cell, master_cell, remover)
        if cell.cell_type == "code" and cell.source != sources[index]:
            answer_names |= find_variables(sources[index]).assigned
        if (
            cell.cell_type == "markdown"
            and compute_fingerprint(cell).content not in original_contents
        ):
            cell.source = remove_answers_from_markdown(cell.source, remover)
        cells[index] = cell

    # `lmcore update` keeps outdated code, which may be an answer, in raw cells.
    code_cells = [
        cell
        for cell in cells.values()
        if cell.cell_type == "code"
        or (cell.cell_type == "raw" and exercises.is_defined_in(cell.source))
    ]
    public_names = _find_public_names(list(cells.values()), master_cells, exercises.names)
    student_sources = remover.remove_answers([cell.source for cell in code_cells], public_names)
    for cell, source in zip(code_cells, student_sources):
        cell.source = source
    lesson_sources = [cell.source for index, cell in cells.items() if index in matches]
    for index, cell in list(cells.items()):
        if cell.source != sources[index]:
            if cell.cell_type == "code" and index not in matches:
                cell.source = _remove_repeated_stubs(cell.source, lesson_sources)
            edited_numbers.append(str(index + 1))
            clear_outputs(cell)
            if not cell.source.strip():
                del cells[index]

    notebook.cells = list(cells.values())
    remove_answer_outputs(
        notebook.cells, master_cells, exercises, answer_names | remover.helper_names
    )
    remove_metadata(notebook)
    reports = {
        "removed the answers to": sorted(remover.answered_names - {"_"}),
        "removed the definitions that only answers use:": sorted(remover.helper_names),
        "kept the functions that both an answer and another cell use:": sorted(
            remover.shared_names
        ),
        "changed or removed the cells numbered": edited_numbers,
    }
    messages = [f"{text} {', '.join(items)}" for text, items in reports.items() if items]
    return StudentVersion(notebook, messages)
