"""`lmcore update` between synthetic versions of a lesson."""

import errno
import os
import random
from copy import deepcopy

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from lmcore.cli import main
from lmcore.commands.course import copy_lessons
from lmcore.commands.update import find_outdated_notebooks
from lmcore.commands.update.merging import ORPHAN_HEADING

STUB = 'def double(x):\n    """Twice x."""\n    ...\n\n\nresult = double(4)'
ANSWER = STUB.replace("...", "return x * 2")
REWORDED = STUB.replace("Twice x.", "Two times x.")
REWORDED_ANSWER = REWORDED.replace("...", "return x * 2")
V1 = {
    "m0": "# Title",
    "setup": "import math\nimport lmcore as lm\n\nwords = ['a', 'b']",
    "m1": "## Counting\n\nCount them.\n\nThen stop.",
    "count": "size = len(words)",
    "m2": "### Exercise",
    "double": STUB,
    "m3": "## More",
    "total": "total = size + 1",
    "m4": "## Summary",
}
V2 = V1 | {"m0": "# A better title"}


def omit_cells(cells, *ids):
    return {cell_id: source for cell_id, source in cells.items() if cell_id not in ids}


def snapshot_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


class Student:
    def __init__(self, directory, install_lesson):
        self.directory, self.install_lesson, self.path = (
            directory,
            install_lesson,
            directory / "01_one.ipynb",
        )
        install_lesson(V1)
        copy_lessons(directory)
        self.notebook = nbformat.read(self.path, 4)

    @property
    def sources(self):
        return [cell.source for cell in self.notebook.cells]

    def find_index(self, cell_id):
        return [cell.id for cell in self.notebook.cells].index(cell_id)

    def __getitem__(self, cell_id):
        return self.notebook.cells[self.find_index(cell_id)]

    def insert_cell(self, after, source, cell_factory=new_code_cell):
        self.notebook.cells.insert(self.find_index(after) + 1, cell_factory(source))

    def save(self):
        self.path.write_text(nbformat.v4.writes(self.notebook), encoding="utf-8")

    def update(self, cells):
        """Update, assert idempotence, execute the notebook, and return its namespace."""
        self.save()
        self.install_lesson(cells)
        assert find_outdated_notebooks(self.directory) == [self.path]
        assert main(["update", str(self.directory)]) == 0
        first_snapshot = snapshot_files(self.directory)
        assert main(["update", str(self.directory)]) == 0
        assert snapshot_files(self.directory) == first_snapshot and not find_outdated_notebooks(
            self.directory
        )
        self.notebook = nbformat.v4.reads(self.path.read_text(encoding="utf-8"))
        assert len({cell.id for cell in self.notebook.cells}) == len(self.notebook.cells)
        nbformat.validate(self.notebook)
        namespace = {}
        for cell in self.notebook.cells:
            if cell.cell_type == "code" and "%" not in cell.source:
                exec(cell.source, namespace)
        return namespace


@pytest.fixture
def student(tmp_path, install_lesson):
    return Student(tmp_path / "mine", install_lesson)


def test_update_replaces_unedited_lesson(student):
    new = {"m9": "Preface"} | omit_cells(V1, "total") | {"count": "size = 2", "last": "z = size"}
    student.update(new)
    assert student.sources == list(new.values())


def test_update_preserves_work_and_writes_backup(student, capsys):
    student["double"].source = ANSWER
    student["count"].source = "size = 10 * len(words)"
    student["m3"].metadata["slideshow"] = {"slide_type": "skip"}
    student.insert_cell("count", "My note", new_markdown_cell)
    student.notebook.cells.insert(0, new_markdown_cell("Name: Kim"))
    student.save()
    before = student.path.read_bytes()
    moved = {
        cell_id: V1[cell_id]
        for cell_id in ["m0", "setup", "m2", "double", "m1", "count", "m3", "total"]
    }
    namespace = student.update(moved | {"double": REWORDED})
    assert (namespace["result"], namespace["total"]) == (8, 21)
    assert student.sources[0] == "Name: Kim" and student["double"].source == REWORDED_ANSWER
    assert student.sources[student.find_index("count") + 1] == "My note"
    assert student["m3"].metadata.slideshow.slide_type == "skip"
    assert [path.read_bytes() for path in student.directory.glob("backups/*/*")] == [before]
    assert "01_one.ipynb: kept 1 answer, 2 edited cells, 2 added cells" in capsys.readouterr().out


def test_update_merges_edits_to_different_segments(student):
    student["setup"].source = V1["setup"].replace("'b'", "'b', 'c'") + "\nmine = 1"
    student["m1"].source += "\n\nMy thought."
    new = {"setup": "import os\n" + V1["setup"], "m1": V1["m1"].replace("them", "the words")}
    namespace = student.update(V1 | new)
    assert (namespace["size"], namespace["mine"], namespace["os"]) == (3, 1, os)
    assert student["m1"].source == "## Counting\n\nCount the words.\n\nThen stop.\n\nMy thought."
    assert len(student.sources) == len(V1)


def test_update_keeps_conflicting_edit_as_text(student):
    student["count"].source = "size = len(words) + 1"
    student["m3"].source = "## More, I hope"
    new = {"count": "n = len(words)", "total": "total = n + 1", "m3": "## Further"}
    assert student.update(V1 | new)["total"] == 3
    disabled_cell = student.notebook.cells[student.find_index("count") + 2]
    assert (disabled_cell.cell_type, disabled_cell.source) == ("raw", "size = len(words) + 1")
    assert student.sources[student.find_index("m3") + 2] == "## More, I hope"


def test_update_collects_orphaned_cells_under_one_heading(student):
    student["total"].source = "total = size + 2"
    student.insert_cell("total", "seen = total")
    student.insert_cell("count", "Kept till later", new_markdown_cell)
    second = omit_cells(V1, "m3", "total")
    assert student.update(second)["seen"] == 4
    assert student.update(omit_cells(second, "m1", "count"))["seen"] == 4
    assert student.sources.count(ORPHAN_HEADING) == 1
    end = student.sources[student.sources.index(ORPHAN_HEADING) :]
    assert {"total = size + 2", "seen = total", "Kept till later"} <= set(end)


def test_update_restores_dependencies_of_answer(student):
    student.insert_cell("count", "def two():\n    return math.isqrt(4)")
    student["double"].source = STUB.replace("...", "return x * two()")
    new = {cell_id: V1[cell_id] for cell_id in ["m0", "setup", "m2", "double", "m1", "count"]}
    new["setup"] = "words = []"
    assert student.update(new)["result"] == 8
    length = len(student.sources)
    assert student.update(new | {"m0": "# Third"})["result"] == 8
    assert len(student.sources) == length


def test_update_separates_variables_with_same_name(student):
    student.insert_cell("count", "rate = 'mine'")
    student.insert_cell("total", "seen = rate")
    student.insert_cell("setup", "words = ['on', 'purpose', '!']")
    new = V1 | {"count": "size = len(words)\nrate = 5", "total": "total = size * rate"}
    namespace = student.update(new)
    assert (namespace["total"], namespace["seen"]) == (15, "mine")


def test_update_restores_nothing_for_repeated_statement(student):
    student.insert_cell("count", "x = 1\nseen = [x]\nx = 2\nseen = [x]")
    assert student.update(V2)["seen"] == [2]
    assert len(student.sources) == len(V1) + 1


@pytest.mark.parametrize(
    "code",
    [
        "lm.no_longer_here(words)",
        "from lmcore.ngram import no_longer_here",
        "import lmcore.no_longer_here",
        "lm.tokenize('a', no_longer_here=1)",
        "from lmcore.exercises.start import check\ndef gone(): ...\ncheck(gone)",
    ],
)
def test_update_disables_code_that_uses_removed_api(student, code):
    student.insert_cell("count", "seen = lm.tokenize('a b')")
    student.insert_cell("count", code)
    student["total"].source += "\n" + code
    namespace = student.update(V2)
    assert (namespace["seen"], namespace["total"]) == (["a", "b"], 3)
    raw = [cell.source for cell in student.notebook.cells if cell.cell_type == "raw"]
    assert raw == [code, V1["total"] + "\n" + code]


def test_update_disables_call_with_obsolete_argument(student):
    show = "from lmcore.explore import start\n\n\ndef show():\n    return start.judge({})"
    student.update(V1 | {"show": show.format("words[0]")})
    student.insert_cell("show", copied := "def again():\n    return start.judge(words[0])")
    student.insert_cell("show", "def other():\n    return start.judge(size)")
    student.update(V1 | {"show": show.format("words")})
    assert [cell.source for cell in student.notebook.cells if cell.cell_type == "raw"] == [copied]


def test_update_preserves_moved_statement(student):
    student.update(V1 | {"last": "a = 1\nb = 2\nc = 3"})
    student["last"].source = "b = 2\nc = 3\na = 1"
    student.update(V1 | {"last": "a = 1\nb = 2\nc = 3\nd = 4"})
    assert student["last"].source == "b = 2\nc = 3\na = 1\nd = 4"


def split_cell(student, first_keeps_id):
    halves = ANSWER.split("\n\n\n")
    student["double"].source = halves[not first_keeps_id]
    student.insert_cell("double" if first_keeps_id else "m2", halves[first_keeps_id])


def cut_and_paste(student):
    del student.notebook.cells[student.find_index("double")]
    student.insert_cell("setup", ANSWER)


def paste_stub_above(student):
    student["double"].source = ANSWER
    student.insert_cell("m0", STUB)


def answer_in_next_cell(student):
    student.insert_cell("double", ANSWER)


def merge_with_other_cell(student):
    student["count"].source += "\n\n" + ANSWER
    del student.notebook.cells[student.find_index("double")]


def renumber_ids(student):
    student["double"].source = ANSWER
    student.insert_cell("m0", "mine = 1")
    for cell, cell_id in zip(student.notebook.cells, [*V1, "last"]):
        cell.id = cell_id


def drop_ids(student):
    student["double"].source = ANSWER
    student.notebook.nbformat_minor = 4
    for cell in student.notebook.cells:
        del cell["id"]


@pytest.mark.parametrize("stub", [STUB, REWORDED])
@pytest.mark.parametrize(
    "edit",
    [
        lambda student: split_cell(student, True),
        lambda student: split_cell(student, False),
        cut_and_paste,
        paste_stub_above,
        answer_in_next_cell,
        merge_with_other_cell,
        renumber_ids,
        drop_ids,
    ],
)
def test_update_finds_answer_after_cell_operations(student, edit, stub):
    edit(student)
    namespace = student.update(V2 | {"double": stub})
    assert (namespace["result"], namespace["double"](5), namespace["total"]) == (8, 10, 3)
    assert "# Title" not in student.sources and ORPHAN_HEADING not in student.sources


def test_update_preserves_invalid_syntax_and_magics(student):
    student["double"].source = STUB.replace("...", "return x %")
    student.insert_cell("count", "%time len(words)")
    student.update(V1 | {"double": REWORDED})
    assert student["double"].source == REWORDED.replace("...", "return x %")
    assert student.notebook.cells[student.find_index("count") + 1].cell_type == "code"


@pytest.mark.parametrize("seed", range(30))
def test_update_preserves_work_under_random_edits(student, seed):
    rng, cells, markers = random.Random(seed), dict(V1), []
    student["double"].source = ANSWER
    for version in range(3):
        local_cells = student.notebook.cells
        for step in range(3):
            i, j = rng.randrange(len(local_cells)), rng.randrange(len(local_cells))
            markers.append(marker := f"# mine {version} {step}")
            operation = rng.choice(["add", "edit", "paste"])
            if operation == "edit":
                local_cells[i].source += rng.choice(["\n", "  "]) + marker
            else:
                new_cell = new_code_cell() if operation == "add" else deepcopy(local_cells[i])
                new_cell.update(id=f"own{version}{step}", source=f"{new_cell.source}\n{marker}")
                local_cells.insert(max(i, j) + 1, new_cell)
        for cell_id in rng.sample(list(cells), 3):
            if cell_id.startswith("m") and rng.random() < 0.3:
                del cells[cell_id]
            else:
                cells[cell_id] += rng.choice(["\n", "  "]) + f"# theirs {version}"
        cells[f"new{version}"] = f"new{version} = size"
        assert student.update(cells)["double"](5) == 10
        assert [marker for marker in markers if marker not in "\n".join(student.sources)] == []


def test_update_handles_renamed_copies_and_skips_unrelated_notebooks(student, install_lesson):
    student["double"].source = ANSWER
    student.path = student.directory / "week 1" / "final.ipynb"
    student.path.parent.mkdir()
    (student.directory / "01_one.ipynb").unlink()
    unrelated_path = student.directory / "own.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[student["count"]]), unrelated_path)
    before = unrelated_path.read_bytes()
    lab = install_lesson({"m0": "# Lab"}, "labs/tagger.ipynb")
    lab.with_name("data.txt").write_text("words")
    assert student.update(V2)["result"] == 8
    assert unrelated_path.read_bytes() == before
    assert (student.directory / "labs/data.txt").read_text() == "words"
    install_lesson({"m0": "# A better lab"}, "labs/tagger.ipynb")
    assert find_outdated_notebooks(student.directory) == [student.directory / "labs/tagger.ipynb"]


def test_update_skips_nbgrader_assignment(student, install_lesson):
    student["double"].metadata["nbgrader"] = {"grade_id": "double"}
    student.path = student.directory / "assignment.ipynb"
    student.save()
    install_lesson(V2)
    assert find_outdated_notebooks(student.directory) == [student.directory / "01_one.ipynb"]


def test_update_follows_renamed_lesson(student, install_lesson):
    install_lesson(V1).unlink()
    install_lesson(V2, "02_two.ipynb")
    assert main(["update", str(student.directory)]) == 0
    assert nbformat.read(student.directory / "02_two.ipynb", 4).cells[0].source == V2["m0"]
    assert not student.path.exists()


@pytest.mark.parametrize(
    "invalid_bytes",
    [b"", b'{"cells": [', b"[]", b'{"cells": [{}]}', b"<<<<<<< HEAD\n{}", b"\xff\x00\x01"],
)
def test_update_skips_damaged_notebook(student, install_lesson, invalid_bytes, capsys):
    damaged = student.directory / "00_damaged.ipynb"
    damaged.write_bytes(invalid_bytes)
    install_lesson(V2)
    assert main(["update", str(student.directory)]) == 1
    assert damaged.read_bytes() == invalid_bytes and not find_outdated_notebooks(student.directory)
    assert "Skipped 00_damaged.ipynb: it is damaged" in capsys.readouterr().out


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
@pytest.mark.parametrize("successful_write_count", [0, 1])
def test_update_is_atomic_on_write_failure(
    student, install_lesson, failure, successful_write_count
):
    student["double"].source = ANSWER
    student.save()
    install_lesson(V2)
    before, calls = snapshot_files(student.directory), iter(range(9))

    def fsync(_):
        if next(calls) == successful_write_count:
            raise failure

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert main(["update", str(student.directory)]) in (1, 130)
    assert snapshot_files(student.directory) == before
    assert student.update(V2)["result"] == 8


def test_update_rejects_missing_and_master_directories(student, install_lesson, tmp_path, capsys):
    assert main(["update", str(tmp_path / "typo")]) == 1
    assert main(["update", str(install_lesson(V2).parent)]) == 1
    stderr = capsys.readouterr().err
    assert "not a directory" in stderr and "master lessons" in stderr


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (ANSWER, REWORDED_ANSWER),
        (ANSWER.replace("    ", "\t"), REWORDED_ANSWER.replace("    ", "\t")),
        (ANSWER.replace("(x):", "(x: int):"), REWORDED_ANSWER.replace("(x):", "(x: int):")),
        (ANSWER.replace("(x):", "(x):  # done"), REWORDED_ANSWER.replace("(x):", "(x):  # done")),
        (ANSWER.replace('    """Twice x."""\n', ""), REWORDED_ANSWER),
        (ANSWER.replace('\n    """Twice x."""\n   ', ""), REWORDED_ANSWER),
        (
            ANSWER.replace("Twice x.", "Mine."),
            REWORDED_ANSWER.replace(
                "return", '# Your previous docstring:\n    # """Mine."""\n    return'
            ),
        ),
    ],
)
def test_update_gives_answer_the_new_docstring(student, answer, expected, capsys):
    student["double"].source = answer
    assert student.update(V1 | {"double": REWORDED})["result"] == 8
    assert student["double"].source == expected
    assert "new specification for double" in capsys.readouterr().out


def test_update_keeps_edited_docstring_if_specification_is_unchanged(student, capsys):
    student["double"].source = answer = ANSWER.replace("Twice x.", "Mine.")
    student.update(V2)
    assert student["double"].source == answer
    assert "specification" not in capsys.readouterr().out


def test_update_adds_new_signature_as_comment_once(student, capsys):
    student["double"].source = ANSWER
    new = V1 | {"double": REWORDED.replace("(x)", "(value, scale=1)")}
    assert student.update(new)["result"] == 8
    assert "new specification for double" in capsys.readouterr().out
    student.update(new | {"m0": "# Third"})
    assert student["double"].source.count("# def double(value, scale=1):") == 1
    assert "Two times" in student["double"].source and "Twice" not in student["double"].source


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize(
    "change",
    [{"m0": "# A better title"}, {"count": "size = 2"}, {"double": REWORDED}, {"z": "z = 1"}],
)
def test_update_applies_changes_to_unstamped_copy_of_unknown_version(student, change, has_ids):
    del student.notebook.metadata["lmcore"]
    student["double"].source = ANSWER
    if not has_ids:
        drop_ids(student)
    assert student.update(V1 | change)["result"] == 8
    for cell_id, source in omit_cells(V1 | change, "double").items():
        assert student[cell_id].source == source
    assert ("Two times" in student["double"].source) == ("double" in change)


def test_update_leaves_unstamped_current_copy_unchanged(student, capsys):
    del student.notebook.metadata["lmcore"]
    student["double"].source = ANSWER
    student.insert_cell("count", "extra = 1")
    student.save()
    before = snapshot_files(student.directory)
    assert main(["update", str(student.directory)]) == 0
    assert "up to date" in capsys.readouterr().out
    assert snapshot_files(student.directory) == before and not find_outdated_notebooks(
        student.directory
    )
