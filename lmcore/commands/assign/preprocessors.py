"""The classes that a course's nbgrader_config.json names. They alter only lmcore's labs."""

import os
import shutil
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.api import Gradebook, Notebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearHiddenTests, NbGraderPreprocessor

from lmcore.commands.assign.course import read_lab, set_role
from lmcore.commands.assign.execution import ResilientExecute
from lmcore.commands.assign.roles import RoleRestorer
from lmcore.commands.assign.submission import (
    find_implemented_steps,
    parse_submission,
    validate_lab,
)
from lmcore.commands.course import find_labs
from lmcore.errors import InputError


def _is_lab(resources: Any) -> bool:
    return resources["nbgrader"]["notebook"] in find_labs()


def _build_role_cells(assignment: Notebook) -> dict[str, NotebookNode]:
    """Build the cells that nbgrader's database holds for a notebook, by grade id."""
    points = {cell.name: cell.max_score for cell in assignment.grade_cells}
    task_points = {cell.name: cell.max_score for cell in assignment.task_cells}
    solution_names = {cell.name for cell in assignment.solution_cells}
    cells = {}
    for stored in assignment.source_cells:
        build_cell = new_code_cell if stored.cell_type == "code" else new_markdown_cell
        cell = cells[stored.name] = build_cell(stored.source)
        cell.id = stored.name
        set_role(cell, stored.name in solution_names, points.get(stored.name))
        cell.metadata.nbgrader.update(locked=stored.locked, checksum=stored.checksum)
        if stored.name in task_points:
            cell.metadata.nbgrader.update(task=True, points=task_points[stored.name])
    return cells


class LabExporter(NotebookExporter):
    """Accept a lab that has another file name, or lacks fields that nbformat requires."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # nbgrader creates the exporter after it lists the files, and before it checks their names.
        converter: Any = self.parent
        for directory, paths in converter.assignments.items():
            lab = converter.init_single_notebook_resources(paths[0])["nbgrader"]["assignment"]
            expected_path = os.path.join(directory, f"{lab}.ipynb")
            if lab not in find_labs() or os.path.lexists(expected_path):
                continue
            ranks = {}
            for path in map(Path, paths):
                try:
                    notebook = parse_submission(path.read_bytes())
                    validate_lab(notebook, lab)
                except InputError, OSError:
                    continue  # nbgrader logs the file as an unknown notebook.
                ranks[path] = bool(find_implemented_steps(notebook, lab)), path.stat().st_mtime
            if ranks:
                newest_path = max(ranks, key=ranks.__getitem__)
                self.log.info("Copying %s to %s", newest_path, expected_path)
                paths[:] = [shutil.copyfile(newest_path, expected_path)]

    def from_file(self, file_stream: Any, resources: Any = None, **options: Any) -> Any:
        if not _is_lab(resources):
            return super().from_file(file_stream, resources, **options)
        notebook = parse_submission(file_stream.buffer.read())
        return self.from_notebook_node(notebook, resources, **options)


class RestoreRoles(NbGraderPreprocessor):
    """Restore the assignment's cells and metadata, however the submission was edited."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> Any:
        if not _is_lab(resources):
            return nb, resources
        lab, assignment = resources["nbgrader"]["notebook"], resources["nbgrader"]["assignment"]
        validate_lab(nb, lab)
        with Gradebook(resources["nbgrader"]["db_url"]) as gradebook:
            role_cells = _build_role_cells(gradebook.find_notebook(lab, assignment))
        course = CourseDirectory(config=self.config)
        paths = [
            Path(course.format_path(stage, ".", assignment), f"{lab}.ipynb")
            for stage in (course.release_directory, course.source_directory)
        ]
        templates = [*(nbformat.read(path, 4) for path in paths if path.exists()), read_lab(lab)]
        return RoleRestorer(role_cells, templates).restore_roles(nb), resources


class ExecuteLab(ResilientExecute):
    """Execute a lab with `ResilientExecute`, and any other notebook as nbgrader does."""

    def preprocess(self, nb: NotebookNode, resources: Any = None, km: Any = None) -> Any:
        if not _is_lab(resources):
            return super().preprocess(nb, resources, km)
        self.execute_lab(nb, resources)
        return nb, resources


class HideLabTests(ClearHiddenTests):
    """Remove the hidden tests from a feedback page, which a student might share."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, cell_index: int) -> Any:
        if not _is_lab(resources) or not cell.metadata.get("nbgrader", {}).get("locked"):
            return cell, resources
        for output in cell.get("outputs", []):
            if output.output_type == "error":  # A traceback would quote the cell's source.
                output.traceback = [output.evalue or output.ename]
        return super().preprocess_cell(cell, resources, cell_index)
