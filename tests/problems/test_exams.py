"""Papers of several topics, answers.csv and quizzes, each read back from its files."""

import csv
import re
import zipfile
from fractions import Fraction
from html import unescape
from xml.etree import ElementTree

import pytest

from lmcore import InputError
from lmcore.cli import main
from lmcore.problems import TOPICS, write_problems


def read_answers(directory):
    with open(directory / "answers.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def list_boxed_answers(html):
    matches = re.findall("<strong>(.*?)</strong>", html)
    return [unescape(re.sub("<[^>]+>", "", x)).replace("−", "-") for x in matches]


def list_boxed_numbers(html):
    return [float(Fraction(x)) for x in list_boxed_answers(html) if re.fullmatch(r"-?\d[\d./]*", x)]


def read_key_parts(directory, variant):
    """Return the HTML of the key's parts, indexed by problem and part."""
    key = (directory / f"keys/exam-{variant:03}-key.html").read_text("utf-8")
    return [article.split("<section>")[1:] for article in key.split("<article")[1:]]


@pytest.fixture(scope="module")
def exam_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("exam")
    command = ["problems", *TOPICS, "--seed", "987654", "--out", str(directory), "--variants", "8"]
    assert main(command) == main([*command, "--format", "qti"]) == 0
    return directory


def test_answers_csv_matches_keys(exam_directory):
    rows = read_answers(exam_directory)
    for variant in range(1, 9):
        parts, variant_rows = (
            read_key_parts(exam_directory, variant),
            [r for r in rows if r["variant"] == str(variant)],
        )
        assert sum(float(row["points"]) for row in variant_rows) == pytest.approx(12 * len(TOPICS))
        assert len({row["question"] for row in variant_rows}) == len(variant_rows)
        for row in variant_rows:
            problem, number = ord(row["question"][0]) - ord("A"), int(row["question"][1])
            part = parts[problem][number - 1]
            if row["tolerance"]:
                assert pytest.approx(float(row["answer"])) in list_boxed_numbers(part), row
                three_figures = float(f"{float(row['answer']):.3g}")
                assert row["tolerance"] == "0" or three_figures == pytest.approx(
                    float(row["answer"]), abs=float(row["tolerance"])
                )
            elif number < len(parts[problem]):
                assert row["answer"] in list_boxed_answers(part), row


def test_sheets_contain_every_problem_and_no_answer_or_seed(exam_directory):
    combined_page = (exam_directory / "exam-all.html").read_text("utf-8")
    sheets = [path.read_text("utf-8") for path in sorted(exam_directory.glob("sheets/*"))]
    assert combined_page.count("<article") == 8 * len(TOPICS)
    for sheet in sheets:
        assert sheet[sheet.index("<article") : sheet.index("</body>")] in combined_page
    assert not re.search('<strong|class="working"|987654', combined_page + "".join(sheets))


def test_build_quiz_matches_keys(exam_directory):
    with zipfile.ZipFile(exam_directory / "exam-qti.zip") as package:
        assert "imsmanifest.xml" in package.namelist()
        files = [package.read(name) for name in package.namelist() if name.endswith(".xml")]
    (quiz,) = [ElementTree.fromstring(data) for data in files if b"<questestinterop" in data]
    groups = quiz.findall(".//{*}section/{*}section")
    first = (exam_directory / "sheets/exam-001.html").read_text("utf-8")
    titles, covered_titles = re.findall(r"<h1>\w\. (.*?)</h1>", first), set()
    for group in groups:
        assert group.findtext(".//{*}selection_number") == "1"
        for item in group.findall("{*}item"):
            title, number, variant = re.split(", part |, variant ", item.get("title"))
            part = read_key_parts(exam_directory, int(variant))[titles.index(title)][
                int(number) - 1
            ]
            question, feedback = (text.text for text in item.findall(".//{*}mattext"))
            scale = re.search(r"multiplied by ([\d,]+):", question)
            scale = int(scale[1].replace(",", "")) if scale else 1
            low, high = (float(item.findtext(f".//{{*}}{end}")) for end in ("vargte", "varlte"))
            accepted = [x * scale for x in list_boxed_numbers(part) if low <= x * scale <= high]
            assert accepted and high - low <= 0.0205 + 0.011 * abs(accepted[0]), item.get("title")
            assert low == high or low <= float(f"{accepted[0]:.3g}") <= high
            assert set(list_boxed_answers(part)) <= set(
                list_boxed_answers(feedback)
            ) and not list_boxed_answers(question)
            covered_titles.add(title)
    assert covered_titles == set(titles) and b"987654" not in b"".join(files)


def test_answers_csv_retains_other_sets_and_rejects_edited_file(tmp_path):
    write_problems("bpe", 1, tmp_path, 3)
    write_problems("zipf", 1, tmp_path)
    before = read_answers(tmp_path)
    write_problems("bpe", 2, tmp_path, 2, force=True)
    retained_rows = [row for row in before if row["set"] == "zipf" or row["variant"] == "3"]
    assert [row for row in read_answers(tmp_path) if row in retained_rows] == retained_rows
    assert len(read_answers(tmp_path)) == len(before)
    (tmp_path / "answers.csv").write_text("set,my marks\nbpe,12\n")
    with pytest.raises(InputError, match="has been changed"):
        write_problems("crf", 1, tmp_path, force=True)
    assert not list(tmp_path.rglob("crf*"))


def test_problems_command_requires_encoding_and_prints_students(tmp_path, capsys):
    (tmp_path / "class.csv").write_text("Name\nChloé Martin\nJosé Muñoz\n", "cp1252")
    arguments = ["problems", "zipf", "--seed", "1", "--out", str(tmp_path / "exam")]
    arguments += ["--roster", str(tmp_path / "class.csv")]
    assert main(arguments) == 1
    message = capsys.readouterr().err
    assert "line 2 reads 'Chloé Martin'" in message and "--encoding cp1252" in message
    assert main([*arguments, "--encoding", "cp1252", "--name-columns", "Name"]) == 0
    assert re.search("Read 2 students .*: Chloé Martin; José Muñoz", capsys.readouterr().out)
    assert "José Muñoz" in (tmp_path / "exam/sheets/zipf-002.html").read_text("utf-8")


def test_write_problems_escapes_names_and_leaves_spare_sheets_unnamed(tmp_path):
    roster = tmp_path / "class.csv"
    roster.write_text("Name,ID\n<b>**x**</b>,1\n=1+A1,2\nLi,3\nLi,4\n")
    paths = write_problems("zipf", 1, tmp_path, 5, roster=roster)
    assert "&lt;b&gt;**x**&lt;/b&gt;" in paths[0].read_text("utf-8")
    names = dict.fromkeys(row["student"] for row in read_answers(tmp_path))
    assert list(names) == ["<b>**x**</b>", "'=1+A1", "Li (3)", "Li (4)", ""]
    assert len(write_problems("bpe", 1, tmp_path, roster=roster)) == 8
    with pytest.raises(InputError, match="too few"):
        write_problems("crf", 1, tmp_path, 3, roster=roster)
