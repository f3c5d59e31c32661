"""`lmcore collect`."""

import json
import zipfile

import pytest

from lmcore.cli import main
from tools.labs import fill_cells, read_lab_notebook
from tools.submissions import LAB

MOODLE = "Ada King_12_assignsubmission_file"


def build_notebook(label):
    return json.dumps(
        fill_cells(read_lab_notebook(LAB), {"step-pad": f"def pad(): return 'is {label}'"})
    )


@pytest.fixture
def collect(course, capsys):
    def run_collect(files, status=0):
        path = course.parent / "download.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        assert main(["collect", LAB, str(path), "--course", str(course)]) == status
        return "".join(capsys.readouterr())

    return run_collect


def read_submission(course):
    return (course / f"submitted/12/{LAB}/{LAB}.ipynb").read_text("utf-8")


@pytest.mark.parametrize(
    "name",
    [
        "kingada_12_500_lab.ipynb",
        "kingada_LATE_12_500_lab_3_4_final-1.ipynb",
        "submissions/king_ada_12_500_lab.IPYNB",
        "李伟_12_500_lab.ipynb.txt",
        f"{MOODLE}/lab.ipynb",
        f"{MOODLE}_/work/lab_3_4_final.ipynb",
        f"{MOODLE}_lab_3_4_final.ipynb",
        f"NLP-Lab 1-77/{MOODLE}/lab.ipynb",
        f"{MOODLE}\\lab.ipynb",
    ],
)
def test_collect_identifies_student(collect, course, name):
    output = collect({name: build_notebook("new").encode("utf-8-sig"), f"__MACOSX/._{name}": "x"})
    assert "is new" in read_submission(course)
    assert ("submitted late" in output) == ("LATE" in name)
    assert "MACOSX" not in output


@pytest.mark.parametrize(
    ("old_name", "new_name"),
    [
        ("kingada_12_99_z.ipynb", "kingada_12_100_a.ipynb"),
        (f"{MOODLE}/lab (9).ipynb", f"{MOODLE}/lab (10).ipynb"),
        (
            zipfile.ZipInfo(f"{MOODLE}/lab (1).ipynb", (2027, 1, 5, 9, 0, 0)),
            zipfile.ZipInfo(f"{MOODLE}/final.ipynb", (2027, 1, 6, 9, 0, 0)),
        ),
    ],
)
def test_collect_selects_newest_attempt(collect, course, old_name, new_name):
    output = collect({new_name: build_notebook("new"), old_name: build_notebook("old")})
    assert "is new" in read_submission(course)
    assert "was skipped in favour of" in output


def test_collect_reports_ambiguous_attempts(collect, course):
    output = collect({f"{MOODLE}/{name}.ipynb": build_notebook(name) for name in "ab"})
    assert "Ada King (12): a.ipynb and b.ipynb differ" in output
    assert not (course / "submitted").exists()


def test_collect_replaces_only_with_newer_attempt(collect, course):
    collect({"kingada_12_500_lab.ipynb": build_notebook("first")})
    (course / f"submitted/12/{LAB}/{LAB}.ipynb").write_text("repaired")
    (autograded_directory := course / f"autograded/12/{LAB}").mkdir(parents=True)
    collect({"kingada_12_500_lab.ipynb": build_notebook("first")})
    collect({"kingada_12_400_lab.ipynb": build_notebook("older")})
    assert "essay.pdf" in collect({"kingada_12_550_essay.pdf": "x"})
    assert read_submission(course) == "repaired" and autograded_directory.exists()
    collect({"kingada_12_600_lab.ipynb": build_notebook("second")})
    assert "is second" in read_submission(course) and not autograded_directory.exists()
    assert [path.read_text() for path in course.glob("collected/*/replaced/*")] == ["repaired"]


def test_collect_writes_only_inside_course(collect, course):
    names = [f"../../{MOODLE}/../../a.ipynb", "../b.ipynb", f"{course.parent}/c.ipynb"]
    output = collect(dict.fromkeys(names, build_notebook("new")))
    assert "Files that match no student:\n  '../b.ipynb'" in output
    assert sorted(path.name for path in course.parent.iterdir()) == ["course", "download.zip"]
    assert {path.stem for path in course.rglob("*.ipynb")} == {LAB}


def test_collect_enforces_size_limits(collect, course, monkeypatch):
    monkeypatch.setattr("lmcore.commands.collect.archive.MAX_FILE_BYTES", 1_000_000)
    monkeypatch.setattr("lmcore.commands.collect.archive.MAX_ARCHIVE_BYTES", 2_000_000)
    files = {f"lee_{n}_5_lab.ipynb": " " * 900_000 for n in range(3)}
    assert "3 MB after decompression" in collect(files, status=1)
    output = collect({"a_12_5_a.ipynb": build_notebook("new"), "b_13_6_b.ipynb": " " * 3_000_000})
    assert "b (13): b.ipynb was skipped: it has 3 MB, and the limit is 1 MB" in output
    assert "is new" in read_submission(course)


@pytest.mark.parametrize("data", ["", "[]", '{"cells": [1]}', '{"cells": [{"source": 1}]}'])
def test_collect_reports_invalid_notebook(collect, data):
    output = collect({"lee_12_5_lab.ipynb": data, "kim_13_text.html": "<p>Sorry</p>"})
    assert "lee (12): lab.ipynb was skipped: it is damaged" in output
    assert "kim (13): text.html was skipped: it is not a notebook" in output


def test_collect_rejects_unknown_layout_and_unreleased_lab(collect, course, capsys):
    assert "without anonymous grading" in collect({"anon_a1b2c_5_lab_1_2_x.ipynb": "{}"}, status=1)
    assert main(["collect", "crf", f"{course.parent}/download.zip", "--course", str(course)]) == 1
    assert "has not released crf" in capsys.readouterr().err
