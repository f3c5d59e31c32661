"""Filling the sites' gradebooks, and deciding which marks to withhold."""

import pytest

from lmcore.cli import main
from lmcore.errors import InputError
from tools.course_sites import collect_class, enrol_students, read_csv
from tools.submissions import LAB, Submission, solve_steps
lazy from lmcore.commands.assign.records import Record
lazy from lmcore.commands.export.gradebooks import SiteGradebook
lazy from lmcore.commands.export.results import Result

pytest.importorskip("nbgrader")
CANVAS = (
    "Student,ID,SIS User ID,Section,Language model (7),Essay (8)\n"
    "    Points Possible,,,,40.00,10.00\n"
    '"King, Ada",12,007,A,{},=1+1\n'
)


def fill_gradebook(tmp_path, text, results, encoding="utf-8", scale=None, column=None):
    (path := tmp_path / "site.csv").write_bytes(text.encode(encoding))
    gradebook = SiteGradebook(path, LAB, column)
    gradebook.fill_column(results, gradebook.compute_scale(40, scale))
    return gradebook.serialize().decode(encoding)


def build_result(site="Canvas", student_id="12", name="Ada King", score=30.5):
    return Result(student_id, name, Record(site, name), score)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_fill_column_changes_no_other_byte(tmp_path, encoding, newline):
    template = f'Autumn term\n\n{CANVAS}\n"Ng, Zoë",13,"008",A,,"two\nlines"'.replace("\n", newline)
    actual = fill_gradebook(tmp_path, template.format(""), [build_result()], encoding)
    assert actual == template.format("30.50")


def test_fill_column_keeps_semicolons_and_decimal_commas(tmp_path):
    template = "LastName;FirstName;ID;Language Model (7)\nPoints Possible;;;40,00\nKing;Ada;12;{}\n"
    actual = fill_gradebook(tmp_path, template.format(""), [build_result()])
    assert actual == template.format("30,50")


@pytest.mark.parametrize(("old_value", "score"), [("EX", 30), ("N/A", 30), ("12.00", None)])
def test_fill_column_keeps_exemption_and_existing_mark(tmp_path, old_value, score):
    result = build_result(score=score)
    assert fill_gradebook(tmp_path, CANVAS.format(old_value), [result]) == CANVAS.format(old_value)
    assert result.notes == [f"the gradebook's {old_value} is unchanged"]


def test_fill_column_matches_manually_named_directory_by_sis_id(tmp_path):
    assert (
        fill_gradebook(tmp_path, CANVAS.format(""), [Result("007", score=1)]).count(",1.00,") == 1
    )


def test_compute_scale_requires_choice_for_different_maximum(tmp_path):
    text = CANVAS.replace("40.00", "100.00").format("")
    with pytest.raises(InputError, match="40 points.*maximum of 100.*--scale"):
        fill_gradebook(tmp_path, text, [build_result()])
    assert ",76.25," in fill_gradebook(tmp_path, text, [build_result()], scale=True)
    assert ",30.50," in fill_gradebook(tmp_path, text, [build_result()], scale=False)


def test_site_gradebook_requires_unambiguous_column(tmp_path):
    text = CANVAS.replace("Language model", "Lab: language model").format("")
    text = text.replace("Essay", "Language model quiz")
    with pytest.raises(InputError, match="2 columns.*--column"):
        fill_gradebook(tmp_path, text, [build_result()])
    assert ",30.50,=1+1" in fill_gradebook(
        tmp_path, text, [build_result()], column="lab: language model"
    )


def test_fill_column_matches_moodle_grade_export_by_unique_name(tmp_path):
    template = (
        "First name,Last name,ID number,Assignment: Language model (Real)\n"
        "Zoë,O'Neil,1,{}\nSam,Lee,2,-\nSam,Lee,3,-\n"
    )
    results = [build_result("Moodle", "2", "Zoë ONeil"), build_result("Moodle", "1", "Sam Lee")]
    assert fill_gradebook(tmp_path, template.format("-"), results) == template.format("30.50")
    assert results[1].score is None and "grading worksheet" in results[1].cause


def test_fill_column_accepts_translated_worksheet(tmp_path):
    template = 'ID,Name,Bewertung,Bestwertung\nTeilnehmer/in12,Ada King,{},"40,00"\n'
    results = [build_result("Moodle")]
    actual = fill_gradebook(tmp_path, template.format(""), results, column="Bewertung")
    assert actual == template.format('"30,50"')


def test_fill_column_rejects_gradebook_of_other_site(tmp_path):
    with pytest.raises(InputError, match="No row of site.csv matches"):
        fill_gradebook(tmp_path, CANVAS.format(""), [build_result("Moodle")])


def test_export_lists_ungraded_submissions_without_gradebook(course, capsys):
    collect_class(course, "moodle-flat", enrol_students([Submission("", solve_steps())]))
    (path := course / f"submitted/bob/{LAB}/{LAB}.ipynb").parent.mkdir(parents=True)
    path.write_text("{")
    assert main(["export", LAB, "--course", str(course), "--out", str(course / "returned")]) == 0
    output = capsys.readouterr().out
    assert "(4100): not autograded" in output
    assert f"bob: {LAB}.ipynb cannot be graded: it is damaged" in output
    assert [row[2] for row in read_csv(course / f"returned/{LAB}-report.csv")] == ["score", "", ""]
