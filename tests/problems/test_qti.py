"""The settings and the wording of a QTI quiz."""

import re
import zipfile
from xml.etree import ElementTree

import pytest

from lmcore.problems import TOPICS, write_problems


@pytest.fixture(scope="module")
def documents(tmp_path_factory):
    (path,) = write_problems(TOPICS, 1, tmp_path_factory.mktemp("quiz"), format="qti", harder=True)
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith(".xml")]
        roots = [ElementTree.fromstring(archive.read(name)) for name in names]
    return {root.tag.rpartition("}")[2]: root for root in roots}


def test_quiz_withholds_answers_and_feedback(documents):
    assert documents["quiz"].findtext("{*}show_correct_answers") == "false"
    assert documents["quiz"].findtext("{*}hide_results") == "always"


def test_quiz_asks_for_no_table_or_written_working(documents):
    questions = documents["questestinterop"].findall(".//{*}presentation//{*}mattext")
    assert len(questions) > 40
    for question in questions:
        assert not re.search(r"Fill in|Write out|List every|[Gg]ive each|Show each", question.text)
