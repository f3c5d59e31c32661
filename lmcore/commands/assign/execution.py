"""Execute a submission so that no cell can cost the marks of an unrelated check."""

from typing import Any

from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_output
from nbgrader.preprocessors import Execute
from nbgrader.utils import is_grade, is_solution

from lmcore.commands.assign.submission import find_defined_names

CELL_TIMEOUT_SECONDS = 120
INTERRUPT_TIMEOUT_SECONDS = 30
MAX_RESTARTS = 3
# Names of the errors that are recorded in the autograded notebook.
KERNEL_DIED, NOT_EXECUTED, TIMED_OUT = "DeadKernelError", "NotExecutedError", "CellTimeoutError"


def is_check(cell: NotebookNode) -> bool:
    """Return whether nbgrader computes the cell's mark from its outputs."""
    return cell.cell_type == "code" and is_grade(cell) and not is_solution(cell)


def get_errors(cell: NotebookNode) -> list[NotebookNode]:
    """Return the error outputs of `cell`."""
    return [output for output in cell.get("outputs", []) if output.output_type == "error"]


def _get_step_name(check: NotebookNode) -> str:
    return check.metadata.nbgrader.grade_id.removeprefix("check-")


def _set_error(cell: NotebookNode, name: str, message: str) -> None:
    cell.outputs = [new_output("error", ename=name, evalue=message, traceback=[message])]


class ResilientExecute(Execute):
    """Execute a lab with resource limits, restarting the kernel if a cell terminates it."""

    timeout: int | None
    extra_arguments: list[str]
    iopub_timeout: int
    is_executing_lab = False

    def execute_lab(self, notebook: NotebookNode, resources: Any) -> None:
        """Execute `notebook` in place. A check that was not executed has an error output."""
        saved_options = self.timeout, list(self.extra_arguments), self.iopub_timeout
        if self.timeout is not None and 0 < self.timeout < CELL_TIMEOUT_SECONDS:
            self.timeout = CELL_TIMEOUT_SECONDS
        # nbclient raises CellTimeoutError if the kernel is still busy this long after an interrupt.
        self.iopub_timeout = INTERRUPT_TIMEOUT_SECONDS
        self.extra_arguments = [*self.extra_arguments, "--ext=lmcore.commands.assign.kernel"]
        self.is_executing_lab = True
        self._fatal_indices: set[int] = set()
        self._current_index: int | None = None
        for cell in filter(is_check, notebook.cells):  # A check without outputs gets full marks.
            _set_error(cell, NOT_EXECUTED, "The kernel died too often to reach this check.")
        try:
            for _ in range(1 + MAX_RESTARTS):
                try:
                    super().preprocess(notebook, resources)
                    return
                except (DeadKernelError, CellTimeoutError) as error:
                    if self._current_index is None:
                        raise
                    self._fatal_indices.add(self._current_index)
                    name = KERNEL_DIED if isinstance(error, DeadKernelError) else TIMED_OUT
                    message = "The kernel died, or could not be interrupted, in this cell."
                    _set_error(notebook.cells[self._current_index], name, message)
                    self._current_index = None
        finally:
            self.is_executing_lab = False
            self.timeout, self.extra_arguments, self.iopub_timeout = saved_options

    def create_kernel_manager(self) -> Any:
        manager = super().create_kernel_manager()
        if self.is_executing_lab and manager.transport_encryption == "disabled":
            manager.transport_encryption = "auto"  # Otherwise each kernel logs a warning.
        return manager

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> Any:
        if not self.is_executing_lab:
            return super().preprocess_cell(cell, resources, index)
        if cell.cell_type == "code":
            self._execute_at(index, resources)
            self._repeat_failed_checks(index, resources)
        return cell, resources

    def _execute_at(self, index: int, resources: Any) -> None:
        cell = self.nb.cells[index]
        if index in self._fatal_indices:
            if is_check(cell):  # Later checks would call the step, and terminate the kernel again.
                self._execute_source(f"globals().pop({_get_step_name(cell)!r}, None)", index)
            return
        self._current_index = index
        super().preprocess_cell(cell, resources, index)
        if is_check(cell):  # nbgrader gives 0 for any output on stderr, such as a log message.
            for output in cell.outputs:
                if output.output_type == "stream":
                    output.name = "stdout"

    def _execute_source(self, source: str, index: int) -> None:
        """Execute `source` without changing the notebook."""
        cell = self.nb.cells[index]
        try:
            self.execute_cell(new_code_cell(source), index, store_history=False)
        finally:
            self.nb.cells[index] = cell  # execute_cell stores its argument at this index.

    def _repeat_failed_checks(self, index: int, resources: Any) -> None:
        """Repeat each earlier check that failed, if the cell at `index` defines what it lacked."""
        names = find_defined_names(self.nb.cells[index].source)
        has_new_pass = is_check(self.nb.cells[index]) and not get_errors(self.nb.cells[index])
        for check_index, cell in enumerate(self.nb.cells[:index]):
            if not is_check(cell) or not (errors := get_errors(cell)):
                continue
            step = _get_step_name(cell)
            if (
                step in names
                or (step == "done" and has_new_pass)
                or any(f"name '{name}' is not defined" in errors[0].evalue for name in names)
            ):
                self._execute_at(check_index, resources)
                has_new_pass = has_new_pass or not get_errors(cell)
