"""Read class lists in the formats that spreadsheets and course websites export."""

import openpyxl
import pytest

from lmcore import InputError
from lmcore.problems.roster import read_roster


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "Zoë Brandt\r\n\r\nLi Wei\r\n",
        "Name\nZoë Brandt\nLi Wei",
        "First name,Last name,Email address\nZoë,Brandt,z@x.org\nLi,Wei,l@x.org\n",
        '"Last Name"\t"First Name"\t"Username"\n"Brandt"\t"Zoë"\t"zb"\n"Wei"\t"Li"\t"lw"\n',
        "Linguistics 101, spring;;\n;;\nID; FULL NAME ;Mark\n7;Zoë  Brandt;1,5\n;;\n8;Li Wei;2\n",
        'Student,ID\n    Points Possible,\nZoë Brandt,7\nLi Wei,8\n"Student, Test",9\n',
        "Name,Mark\nZoe\u0308 Brandt,1\nLi Wei,2\n---,\nTotal,3\n",
        "Surname,Name\nBrandt,Zoë\nWei,Li\n",
        "Zoë\tBrandt\nLi\tWei\n",
    ],
)
def test_read_roster_accepts_exported_formats(tmp_path, text, encoding):
    (tmp_path / "class.csv").write_bytes(text.encode(encoding))
    assert [s.name for s in read_roster(tmp_path / "class.csv")] == ["Zoë Brandt", "Li Wei"]


@pytest.mark.parametrize("header", ["", "Name\n"])
@pytest.mark.parametrize("row", ["Brandt, Zoë", '"Brandt, Zoë"'])
def test_read_roster_keeps_comma_in_single_column(tmp_path, header, row):
    (tmp_path / "class.txt").write_text(f"{header}{row}\n", "utf-8")
    assert [s.name for s in read_roster(tmp_path / "class.txt")] == ["Brandt, Zoë"]


@pytest.mark.parametrize("text", ["7,Zoë,z@x.org\n", "Class of 2027\nLi Wei\n", "Name\n"])
def test_read_roster_rejects_ambiguous_list(tmp_path, text):
    (tmp_path / "class.csv").write_text(text, "utf-8")
    with pytest.raises(InputError, match="Head the column"):
        read_roster(tmp_path / "class.csv")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Student #,Name\n1001,Lily Li\n1002,Ann Roe", [("Lily Li", "1001"), ("Ann Roe", "1002")]),
        ("Student,Name\ns1,Lily Li\ns2,Ann Roe", [("Lily Li", "s1"), ("Ann Roe", "s2")]),
        ("Name;Vorname\nLi;Lily\nRoe;Ann", [("Lily Li", ""), ("Ann Roe", "")]),
        ("Nom;Prénom\nLi;Lily\nRoe;Ann", [("Lily Li", ""), ("Ann Roe", "")]),
        ("Name,Surname\nLily,Li\nLi,Li", [("Lily Li", ""), ("Li Li", "")]),
        ("Name,Surname\nLily Li,Li\nAnn Roe,Roe", [("Lily Li", ""), ("Ann Roe", "")]),
        ("Nombre\nLily Li\nAnn Roe", [("Lily Li", ""), ("Ann Roe", "")]),
        ("Nombre,Apellido 1,Apellido 2\nAna,Gil,Paz", [("Ana Gil Paz", "")]),
        ("Students\n\nName\nLily Li\nName\nAnn Roe\nTotal: 2", [("Lily Li", ""), ("Ann Roe", "")]),
        ("Name,ID number,Email address\nLily Li,,l@x.org", [("Lily Li", "l@x.org")]),
        ("Email,Name,ID\nl@x.org,Lily Li,7", [("Lily Li", "7")]),
        ("sep=;\nName;ID\nLi, Lily;7", [("Li, Lily", "7")]),
        (
            "Last Name,First Name,Username\nLi,Lily,ll\nRoe_PreviewUser,Ann,ar_previewuser",
            [("Lily Li", "ll")],
        ),
    ],
)
def test_read_roster_selects_name_and_id_columns(tmp_path, text, expected):
    (tmp_path / "class.csv").write_text(text, "utf-8")
    assert read_roster(tmp_path / "class.csv") == expected


@pytest.mark.parametrize(
    ("text", "name_columns"),
    [
        ("Teilnehmer\nLily Li\nAnn Roe\nBo Ek", ["Teilnehmer"]),
        ("Name,Csaladnev\nLily,Li\nAnn,Roe\nBo,Ek", ["name,csaladnev"]),
        ("7,Li,Lily\n8,Roe,Ann\n9,Ek,Bo", ["2", "1"]),
        ("Kod,Vezeteknev,Keresztnev\n7,Li,Lily\n8,Roe,Ann\n9,Ek,Bo", [2, 1]),
    ],
)
def test_read_roster_requires_name_columns_when_ambiguous(tmp_path, text, name_columns):
    (tmp_path / "class.csv").write_text(text, "utf-8")
    with pytest.raises(InputError, match="--name-columns"):
        read_roster(tmp_path / "class.csv")
    students = read_roster(tmp_path / "class.csv", name_columns=name_columns)
    assert [student.name for student in students] == ["Lily Li", "Ann Roe", "Bo Ek"]


@pytest.mark.parametrize("row", ["Roe, Ann,8", ",8"])
def test_read_roster_rejects_malformed_row(tmp_path, row):
    (tmp_path / "class.csv").write_text(f"Name,ID\nLily Li,7\n{row}", "utf-8")
    with pytest.raises(InputError, match="class.csv, line 3"):
        read_roster(tmp_path / "class.csv")


def test_read_roster_reads_workbook(tmp_path):
    workbook = openpyxl.Workbook()
    for row in [["Linguistics 101"], [], ["ID", "First name", "Last name"], [1001, "Zoë", "Li"]]:
        workbook.active.append(row)
    workbook.save(tmp_path / "class.xlsx")
    assert read_roster(tmp_path / "class.xlsx") == [("Zoë Li", "1001")]
