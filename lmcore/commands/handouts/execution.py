"""Execute notebooks to record their explorers, and decide which recordings a page may show."""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from lmcore.cell_variables import find_cell_variables
from lmcore.commands.course import Course
from lmcore.commands.handouts.pages import Page, describe_missing_outputs, match_notebooks
from lmcore.commands.notebooks import split_segments
from lmcore.commands.student_version import make_student_version
from lmcore.errors import InputError
from lmcore.lab import WIDGET_VIEW
from lmcore.progress import track_progress

MAX_KERNELS = 4
CELL_TIMEOUT = 1800
_RECORDER = "__import__('importlib').import_module('lmcore.commands.handouts.recorder')"
# A statement that modifies the variable that it begins with, such as `x[0] = 1` or `x.sort()`.
_MODIFICATION = re.compile(
    r"(?:del )?(\w+)(?:[.\[][^=(\n]*=(?!=)"
    r"|\.(?:add|append|clear|extend|fit|insert|pop|remove|reverse|sort|update)\()"
)
# The keys are a cell index and an output index.
type Recordings = dict[tuple[int, int], dict[str, Any]]


class Execution(NamedTuple):
    """The new outputs of each cell, and the recordings of the explorers among them."""

    outputs: list[list[NotebookNode]]
    recordings: Recordings
    is_corpus_missing: bool


def is_explorer(output: NotebookNode) -> bool:
    """Return whether `output` is an explorer or its saved picture."""
    return output.get("data", {}).get("text/plain", "").startswith("Explorer: ")


def _has_explorer(cell: NotebookNode) -> bool:
    return any(map(is_explorer, cell.get("outputs", [])))


def execute_notebook(notebook: NotebookNode, directory: Path | None = None) -> Execution:
    """Run `notebook` in `directory`, or else in an empty one, and record its explorers."""
    cells = [new_code_cell(c.source if c.cell_type == "code" else "") for c in notebook.cells]
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory:
        result_path = Path(temporary_directory, "recordings.json")
        setup_cell = new_code_cell(f"{_RECORDER}.track_missing_corpora()")
        recording_cell = new_code_cell("pass")

        def list_model_ids() -> dict[tuple[int, int], str]:
            return {
                (index, output_index): output.data[WIDGET_VIEW]["model_id"]
                for index, cell in enumerate(cells)
                for output_index, output in enumerate(cell.outputs)
                if WIDGET_VIEW in output.get("data", {})
            }

        def prepare_cell(cell: NotebookNode, **_: Any) -> None:
            if cell is recording_cell:
                arguments = list(list_model_ids().values()), str(result_path)
                cell.source = f"{_RECORDER}.write_recordings{arguments!r}"

        # With no kernel directories, "python3" is this interpreter, and never a user's kernel.
        manager = AsyncKernelManager(
            kernel_name=NATIVE_KERNEL_NAME,
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport_encryption="auto",
        )
        runnable = new_notebook()
        runnable.cells = [setup_cell, *cells, recording_cell]
        client = NotebookClient(
            runnable,
            manager,
            timeout=CELL_TIMEOUT,
            startup_timeout=300,
            allow_errors=True,
            coalesce_streams=True,
            record_timing=False,
            store_widget_state=False,
            shutdown_kernel="immediate",
            on_cell_start=prepare_cell,
        )
        environment = os.environ | {"IPYTHONDIR": temporary_directory, "LMCORE_PROGRESS": "0"}
        if data_directory := environment.get("LMCORE_DATA"):
            environment["LMCORE_DATA"] = os.path.abspath(os.path.expanduser(data_directory))
        try:
            client.execute(cwd=directory or temporary_directory, env=environment, cleanup_kc=True)
        except DeadKernelError, TimeoutError:
            raise InputError(f"its kernel died, or a cell ran for {CELL_TIMEOUT} s") from None
        if errors := [output for output in recording_cell.outputs if "ename" in output]:
            raise InputError(f"recording raised {errors[0].ename}: {errors[0].evalue}")
        result = json.loads(result_path.read_bytes())
    recordings = {
        key: result["recordings"][model_id]
        for key, model_id in list_model_ids().items()
        if model_id in result["recordings"]
    }
    return Execution([cell.outputs for cell in cells], recordings, result["is_corpus_missing"])


def _list_statements(cell: NotebookNode) -> list[str]:
    segments = split_segments(cell.source) if cell.cell_type == "code" else []
    return [text for text in map(str.strip, segments) if not text.startswith("#")]


def _compute_signatures(notebook: NotebookNode) -> list[int]:
    """Hash each cell's statements together with all earlier statements that they depend on."""
    signatures_by_name: dict[str, int] = {}
    cell_signatures = []
    for cell in notebook.cells:
        signatures = []
        for statement in _list_statements(cell):
            assigned, imported, read = find_cell_variables(statement)
            inputs = [signatures_by_name.get(name) for name in sorted(read)]
            signatures.append(signature := hash((statement, *inputs)))
            if modified := _MODIFICATION.match(statement):
                assigned.add(modified[1])
            signatures_by_name |= dict.fromkeys(assigned, signature)
            # Adding a name to an import statement does not change the others.
            module = statement.partition("import ")[0]
            signatures_by_name |= {name: hash((module, name)) for name in imported}
        cell_signatures.append(hash(tuple(signatures)))
    return cell_signatures


def find_unchanged_cells(notebook: NotebookNode, master: NotebookNode) -> dict[int, int]:
    """Map the cells that compute what a cell of `master` does to their indices in `master`."""
    signatures, master_signatures = _compute_signatures(notebook), _compute_signatures(master)
    return {
        index: master_index
        for index, master_index in match_notebooks(notebook, master).items()
        if signatures[index] == master_signatures[master_index]
    }


def _summarize_outputs(cell: NotebookNode, outputs: list[NotebookNode]) -> list[Any]:
    """Return what must be equal in two runs on one corpus, which includes any corpus warning."""
    is_variable = "nbval-ignore-output" in (cell.metadata.get("tags") or [])
    return [
        output.data.get("text/plain" if is_variable and is_explorer(output) else "text/html")
        for output in outputs
        if "text/html" in output.get("data", {})
    ]


def _replace_outputs(page: Page, course: Course, execution: Execution) -> None:
    for cell, outputs in zip(page.notebook.cells, execution.outputs):
        if cell.cell_type == "code":
            cell.update(outputs=deepcopy(outputs), execution_count=1)
    page.messages += describe_missing_outputs(page.notebook, page.label)
    # The new outputs include those of checks, and of cells that call an unanswered exercise.
    cleaned = make_student_version(page.notebook, page.label, notes=True, course=course).notebook
    for index, cleaned_index in match_notebooks(page.notebook, cleaned).items():
        if page.notebook.cells[index].cell_type == "code":
            page.notebook.cells[index].outputs = cleaned.cells[cleaned_index].outputs


def _report_cells(page: Page, indices: list[int], reason: str) -> None:
    if indices:
        numbers = ", ".join(str(page.cell_numbers[index]) for index in indices)
        label = f"{page.label}, cell{'s' * (len(indices) > 1)} {numbers}"
        page.messages.append(f"{label}: the saved picture is shown, because {reason}.")


def _select_recordings(page: Page, indices: dict[int, int], execution: Execution) -> Recordings:
    """Return the recordings of the cells whose saved outputs `execution` reproduced.

    `indices` maps cells of `page` to cells of the executed notebook.
    """
    recordings: Recordings = {}
    mismatched_indices = []
    for index, executed_index in indices.items():
        cell, outputs = page.notebook.cells[index], execution.outputs[executed_index]
        if not _has_explorer(cell):
            continue
        if _summarize_outputs(cell, cell.outputs) != _summarize_outputs(cell, outputs):
            mismatched_indices.append(index)
            continue
        cell.outputs = outputs
        for (cell_index, output_index), recording in execution.recordings.items():
            if cell_index == executed_index:
                recordings[index, output_index] = recording
                page.messages += [
                    f"{page.describe_cell(index)}: a setting raises {error}"
                    for error in recording["errors"]
                ]
    reason = "the course's code draws another. Add --execute, or run and save the notebook"
    if execution.is_corpus_missing:
        reason = "a corpus or model is missing. Run `lmcore data fetch`, and build again"
    _report_cells(page, mismatched_indices, reason)
    return recordings


def _record_page(page: Page, course: Course, execute: bool) -> Recordings:
    cells = page.notebook.cells
    if execute and any(map(_list_statements, cells)):
        execution = execute_notebook(page.notebook, page.source_path.parent)
        if execution.is_corpus_missing:
            page.messages.append(
                f"{page.label} keeps its saved outputs, because a corpus or model is missing."
            )
        else:
            _replace_outputs(page, course, execution)
        return _select_recordings(page, {index: index for index in range(len(cells))}, execution)

    indices = find_unchanged_cells(page.notebook, course[page.lesson]) if page.lesson else {}
    changed_indices = [
        i for i, cell in enumerate(cells) if _has_explorer(cell) and i not in indices
    ]
    _report_cells(page, changed_indices, "it depends on your code. Add --execute to run that")
    if page.lesson and any(_has_explorer(cells[index]) for index in indices):
        return _select_recordings(page, indices, execute_notebook(course[page.lesson]))
    return {}


def record_pages(pages: list[Page], course: Course, *, execute: bool) -> dict[str, Recordings]:
    """Map each page's name to its recordings. Without `execute`, only the course's code runs."""

    def record_page(page: Page) -> Recordings:
        try:
            return _record_page(page, course, execute)
        except InputError as error:
            page.errors.append(f"{page.label} keeps its saved outputs: {error}.")
            return {}

    executor = ThreadPoolExecutor(min(MAX_KERNELS, os.process_cpu_count() or 1))
    try:
        results = track_progress("Recording", executor.map(record_page, pages), total=len(pages))
        return {page.name: recordings for recordings, page in zip(results, pages)}
    finally:
        executor.shutdown(cancel_futures=True)
