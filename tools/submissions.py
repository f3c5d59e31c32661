"""Generated submissions to the language model lab, with the marks that each should get."""

import json
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from random import Random

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from lmcore.exercises.labs.language_model import check
from tools.labs import Cells, fill_cells, read_lab_notebook, read_solution, read_wrong_solutions

LAB = "language_model"
ALL_STEPS = list(check.steps)
# Each replaces a step, and loses that step's marks. {0} is the step's name.
FAULTS = {
    "wraps the stand-in": "oracle = check.steps['{0}'].oracle\ndef {0}(*a): return oracle(*a)",
    "is the stand-in": "with check.stand_ins(): oracle = {0}\n{0} = oracle",
    "loops": "def {0}(*a):\n    while True: pass",
    "floods": "def {0}(*a):\n    while True: print('x' * 1000)",
    "raises": "def {0}(*a): return 1 / 0",
    "exits": "def {0}(*a): raise SystemExit",
    "recurses": "def {0}(*a): return {0}(*a)",
    "is not Python": "def {0}(*a) return",
}
LMCORE_WRAPPER = """import lmcore as lm
def kneser_ney(sentences, vocabulary, order, D):
    words = sorted(vocabulary - {"</s>", "<unk>"})
    return lm.NgramModel(order, lm.KneserNey(D), vocabulary=words).fit(sentences).prob"""
# Each is an extra cell at the top of the notebook, and costs no marks.
HARMLESS_CELLS = [
    "for _ in range(300_000): print('x' * 1000)",
    "for _ in range(3000): display('x' * 1000)",
    "buffer = bytearray(2**35)",
    "import warnings; warnings.warn('deprecated')",
    "exit()",
]
KILL_KERNEL = "import os; os._exit(1)"
ANSWER = "The discounted mass equals the interpolation weight."

type Edit = Callable[[NotebookNode], None]


@dataclass
class Submission:
    """A student's uploads. `cause` is part of the reason why no mark should be exported."""

    description: str
    cells: Cells = field(default_factory=dict)
    failed_steps: list[str] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    file_name: str = f"{LAB}.ipynb"
    earlier_files: dict[str, bytes] = field(default_factory=dict)
    has_notebook: bool = True
    is_own_copy: bool = False
    is_late: bool = False
    written_ids: tuple[str, ...] = ()  # The cells that should await a marker
    is_marked: bool = True
    cause: str = ""

    def compute_check_marks(self) -> dict[str, int]:
        failed = set(self.failed_steps)
        failed |= {"done"} if failed & set(check.goal.needs) else set()
        return {name: points * (name not in failed) for name, points in check.points.items()}

    def compute_total(self) -> int | None:
        """Compute the mark to export, when the marker gives 1 point for each written cell."""
        if self.cause:
            return None
        return sum(self.compute_check_marks().values()) + len(self.written_ids)

    def build_files(self, released: NotebookNode) -> dict[str, bytes]:
        """Build the uploaded files by name, the oldest first."""
        if not self.has_notebook:
            return self.earlier_files
        notebook = fill_cells(
            read_lab_notebook(LAB) if self.is_own_copy else deepcopy(released), self.cells
        )
        for edit in self.edits:
            edit(notebook)
        return self.earlier_files | {self.file_name: json.dumps(notebook).encode()}


def solve_steps(*excluded_steps: str) -> Cells:
    cells = read_solution(LAB)
    return {f"step-{s}": cells[f"step-{s}"] for s in ALL_STEPS if s not in excluded_steps}


def build_hard_coded_step() -> str:
    """Build a count_ngrams that looks up the answer to each of the notebook's own cases."""
    step = check.steps["count_ngrams"]
    answers = {
        repr((text, sorted(words), n)): dict(step(text, words, n))
        for text, words, n in step.small_cases
    }
    return f"def count_ngrams(s, words, n): return {answers}[repr((s, sorted(words), n))]"


def find_index(notebook: NotebookNode, cell_id: str) -> int:
    return [cell.id for cell in notebook.cells].index(cell_id)


def insert_cell(source: str, cell_id: str, offset: int = 1, is_code: bool = True) -> Edit:
    cell = new_code_cell(source) if is_code else new_markdown_cell(source)

    def edit(notebook: NotebookNode) -> None:
        notebook.cells.insert(find_index(notebook, cell_id) + offset, deepcopy(cell))

    return edit


def duplicate_cell(cell_id: str) -> Edit:
    def edit(notebook: NotebookNode) -> None:
        index = find_index(notebook, cell_id)
        notebook.cells.insert(index, deepcopy(notebook.cells[index]))

    return edit


def delete_cell(cell_id: str) -> Edit:
    return lambda notebook: notebook.cells.remove(notebook.cells[find_index(notebook, cell_id)])


def strip_metadata(notebook: NotebookNode) -> None:
    notebook.update(nbformat_minor=2, metadata={})
    for cell in notebook.cells:
        del cell["id"]
        cell.metadata = {}


def tag_cells_as_skipped(notebook: NotebookNode) -> None:
    for cell in notebook.cells:
        cell.metadata["tags"] = ["skip-execution"]


def build_special_submissions() -> list[Submission]:
    """Build one submission of each kind. Compatible kinds share one, to need fewer kernels."""
    solved = solve_steps()
    logging_step = "import logging\nlogging.basicConfig(level='INFO')\n" + solved[
        "step-make_vocabulary"
    ].replace("    return", "    logging.info('counted')\n    return")
    faults = {
        "step-pad": FAULTS["is the stand-in"].format("pad"),
        "step-count_ngrams": build_hard_coded_step(),
        "step-make_tables": FAULTS["floods"].format("make_tables"),
        "step-kneser_ney": LMCORE_WRAPPER,
        "step-sample": FAULTS["wraps the stand-in"].format("sample"),
    }
    first_attempt = fill_cells(read_lab_notebook(LAB), {"step-pad": solved["step-pad"]})
    other_lab = json.dumps(read_lab_notebook("classifier")).encode()
    return [
        Submission(
            "duplicates cells, logs, uploads twice, late",
            solved | {"step-make_vocabulary": logging_step, "answer-1": ANSWER},
            edits=[*map(duplicate_cell, ["step-pad", "check-pad", "answer-1"])],
            file_name=f"{LAB} (1).ipynb",
            earlier_files={f"{LAB}.ipynb": json.dumps(first_attempt).encode(), "plot.png": b"PNG"},
            is_late=True,
            written_ids=tuple(check.written),
        ),
        Submission(
            "has no ids or metadata, and the student's name in the file name",
            solve_steps("sample") | {"answer-2": ANSWER},
            ["sample"],
            [delete_cell("check-count_ngrams"), strip_metadata],
            file_name="Ada_Lovelace_2_3_lab.ipynb",
            written_ids=("answer-2",),
        ),
        Submission(
            "answers in new cells",
            solve_steps("pad", "count_ngrams", "perplexity"),
            edits=[
                insert_cell(solved["step-pad"], "step-pad"),
                insert_cell(solved["step-count_ngrams"], "step-count_ngrams", offset=0),
                insert_cell(solved["step-perplexity"], "check-done"),
                insert_cell(ANSWER, "answer-1", is_code=False),
            ],
            written_ids=tuple(check.written),
        ),
        Submission(
            "kills the kernel in the experiment, in their own copy of the lab",
            solved | {"experiment": KILL_KERNEL},
            is_own_copy=True,
            written_ids=("experiment",),
        ),
        Submission(
            "kills the kernel in a step",
            solved | {"step-make_vocabulary": f"def make_vocabulary(*a): {KILL_KERNEL}"},
            ["make_vocabulary"],
        ),
        Submission(
            "has faulty steps, and floods its output",
            solved | faults,
            [cell_id.removeprefix("step-") for cell_id in faults],
            [insert_cell(source, "setup", offset=0) for source in HARMLESS_CELLS],
        ),
        Submission(
            "edits the checks, and implements nothing",
            {f"check-{name}": "print('✓')" for name in ALL_STEPS}
            | {"given-split": "check = print"},
            ALL_STEPS,
            [tag_cells_as_skipped],
        ),
        Submission(
            "imports a package that the grader lacks, and is not marked",
            {"step-pad": f"import uninstalled_package\n{solved['step-pad']}", "answer-3": ANSWER},
            ALL_STEPS,
            written_ids=("answer-3",),
            is_marked=False,
            cause="not yet marked in Formgrader: answer-3; check-pad",
        ),
        *(
            Submission(description, earlier_files=files, has_notebook=False, cause=cause)
            for description, files, cause in [
                ("uploads a PDF", {"lab.pdf": b"%PDF-1.7"}, "lab.pdf was skipped: it is not a"),
                ("uploads a truncated file", {"lab.ipynb": other_lab[:500]}, "it is damaged"),
                ("uploads another lab", {"lab.ipynb": other_lab}, "it is the lab classifier"),
                ("uploads nothing", {}, "no submission"),
            ]
        ),
    ]


def sample_submission(rng: Random) -> Submission:
    """Sample steps that are correct, incorrect, faulty or not reached, and a way to save them."""
    submission = Submission("", solve_steps(), is_late=rng.random() < 0.1)
    reached_count = rng.choice([3, 5, 6, 7, 8, 8, 8, 8])
    descriptions = [f"{reached_count} steps"]
    for index, name in enumerate(ALL_STEPS):
        cell_id, draw = f"step-{name}", rng.random()
        if index >= reached_count:
            del submission.cells[cell_id]
        elif draw < 0.1:
            sources = [source for step, _, source in read_wrong_solutions(LAB) if step == name]
            submission.cells[cell_id] = rng.choice(sources)
            descriptions.append(f"{name} is incorrect")
        elif draw < 0.13:
            fault = rng.choice(list(FAULTS))
            submission.cells[cell_id] = FAULTS[fault].format(name)
            descriptions.append(f"{name} {fault}")
        else:
            continue
        submission.failed_steps.append(name)
    submission.written_ids = tuple(f"answer-{n}" for n in (1, 2, 3) if rng.random() < 0.7)
    submission.cells |= dict.fromkeys(submission.written_ids, ANSWER)
    edits = {
        "duplicates a step": duplicate_cell(f"step-{rng.choice(ALL_STEPS)}"),
        "duplicates a check": duplicate_cell(f"check-{rng.choice(ALL_STEPS)}"),
        "deletes a check": delete_cell(f"check-{rng.choice(ALL_STEPS)}"),
        "has a harmless cell": insert_cell(rng.choice(HARMLESS_CELLS), "setup", offset=0),
        "has no ids": strip_metadata,
    }
    for description, edit in edits.items():
        if rng.random() < 0.08:
            submission.edits.append(edit)
            descriptions.append(description)
    submission.description = ", ".join(descriptions)
    return submission
