"""Typed numbers, their marks and diagnoses, and the practice widget."""

import re
from collections import Counter
from decimal import Decimal
from fractions import Fraction as F
from itertools import islice, pairwise
from math import prod

import pytest

from lmcore import InputError
from lmcore.problems import TOPICS, practice_topic, write_problems
from lmcore.problems.generation import iterate_problems
from lmcore.problems.marking import get_numeric_answers, mark_entry
from lmcore.problems.number_entry import parse_number
from lmcore.problems.practice import MAX_ANSWERS_PER_PART
from lmcore.problems.problem import Part
from tests.problems.sheets import Sheet, strip_tags


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ("3/8| 3 / 8 |0.375|0,375|.375|,375|37.5%|37,5 %|3.75e-1|1.5/4|(3/8)|３／８|3⁄8", F(3, 8)),
        ("-1/2|−0,5|–.5|1/-2|-50%", F(-1, 2)),
        ("1000000|1,000,000|1 000 000|1\u202f000\u202f000|1'000'000|1E6|10^6|1,000,000.0", 10**6),
        ("4|+4|4.|4,00|2^2|2**2|16^(1/2)|16^{1/2}|√16|sqrt(16)|0.25^-1", 4),
    ],
)
def test_parse_number_accepts_common_forms(entries, expected):
    for entry in entries.split("|"):
        assert parse_number(entry) == expected, entry


@pytest.mark.parametrize("entry", ["1,000", "-12,500", "1/1,000", "1,000%", "2^7/4", "√1/4"])
def test_parse_number_rejects_ambiguous_entry(entry):
    with pytest.raises(InputError, match="ambiguous"):
        parse_number(entry)


@pytest.mark.parametrize(
    "entry",
    "|abc|1/0|1 1/2|1 2|1/2/3|3/|1.000,5|1,2,3|nan|inf|1e999999999|9^(9e9)|√(-1)|1+1|print(1)|%"
    "|(-8)^(1/3)|0^-1".split("|")
    + ["9" * 10_000],
    ids=lambda entry: entry[:20],
)
def test_parse_number_rejects_other_text(entry):
    with pytest.raises(InputError, match="Type one number"):
        parse_number(entry)


@pytest.mark.parametrize(
    ("answer", "entries_by_status"),
    [
        (F(1, 3), {"correct": "0.333 33.3% 0.335", "invalid": "0.33", "incorrect": "0.336 0.3 3"}),
        (F(3, 8), {"correct": "0.3769 0.3731", "invalid": "0.38", "incorrect": "0.3771 -3/8"}),
        (12, {"correct": "12 24/2", "incorrect": "12.01 11.9 13"}),
        (0, {"correct": "0 0/3", "incorrect": "0.0001"}),
        (40000, {"correct": "40000", "invalid": "40,000 40.000", "incorrect": "40001"}),
        (Decimal("3.36"), {"correct": "3.35 3.37 2^(7/4)", "invalid": "3.4", "incorrect": "3.38"}),
        ("√10", {"correct": "√10 sqrt(10) 3.16", "incorrect": "10"}),
    ],
)
def test_mark_entry_applies_key_tolerance(answer, entries_by_status):
    part = Part(1, "", answers={"x": answer})
    for status, entries in entries_by_status.items():
        for entry in entries.split():
            assert mark_entry(part, "x", entry).status == status, entry


@pytest.mark.parametrize("topic", TOPICS)
def test_mark_entry_accepts_each_key_and_diagnoses_each_mistake(topic):
    trigger_counts = Counter()
    for problem in islice(iterate_problems(topic, 1), 25):
        for index, part in enumerate([*problem.parts, problem.harder_part]):
            answers = get_numeric_answers(part)
            assert len(answers) <= MAX_ANSWERS_PER_PART and bool(answers) == bool(part.mistakes)
            for label, answer in answers.items():
                assert mark_entry(part, label, f"{float(answer):.10g}").status == "correct"
            for diagnosis, values in (part.mistakes or {}).items():
                trigger_counts[index, diagnosis] += 0
                for label, value in zip(part.answers, values, strict=True):
                    if value is not None:
                        mark = mark_entry(part, label, f"{float(value):.10g}")
                        assert mark.status == "correct" or diagnosis in mark.diagnoses
                        trigger_counts[index, diagnosis] += mark.status == "incorrect"
    assert [key for key, count in trigger_counts.items() if not count] == []


def enter_answers(session, *entries):
    for box, entry in zip(session.entry_boxes, entries):
        box.value = str(entry)
    return strip_tags(session.feedback_view.value)


def test_practice_topic_diagnoses_missing_end_marker():
    session = practice_topic("ngrams", seed=1)
    corpus = [row[0].split() for row in Sheet(session.statement_view.value).tables[0][1:]]
    bigrams = [pair for sentence in corpus for pair in pairwise(sentence)]
    for _ in range(2):
        session.buttons["Next part"].click()
    sentence = re.search("the sentence <code>(.*?)<", session.question_view.value)[1].split()
    factors = [
        F(bigrams.count((h, w)), sum(h == history for history, _ in bigrams))
        for h, w in pairwise(["<s>", *sentence, "</s>"])
    ]
    assert "Likely mistake: you left out the factor for the end marker </s>" in enter_answers(
        session, prod(factors[:-1])
    )
    assert "✓ Correct" in enter_answers(session, prod(factors))


def test_practice_topic_diagnoses_vocabulary_without_unk():
    session = practice_topic("smoothing", seed=1)
    word, history = map(strip_tags, re.findall("<code>.*?</code>", session.question_view.value)[:2])
    row = Sheet(session.statement_view.value).read_table(0)[history]
    total = row.pop("C(h)")
    assert "left <unk> out of V" in enter_answers(session, (row[word] + 1) / (total + len(row)))


def test_practice_topic_shows_solution_only_after_every_entry_is_marked():
    session = practice_topic("zipf", seed=1)
    N, V = session.parts[0].answers.values()
    assert "Worked step" not in enter_answers(session, N)
    session.buttons["Check"].click()
    assert "Still to type: V" in enter_answers(session)
    assert "Worked step" not in enter_answers(session, N, "<img src=x>")
    assert "<img" not in session.feedback_view.value
    feedback = enter_answers(session, N, V)
    assert "✓ Correct" in feedback and f"V = {V}" in feedback


def test_practice_topic_keeps_entries_until_new_problem():
    session = practice_topic("zipf", seed=1)
    statement = session.statement_view.value
    enter_answers(session, 1, 2)
    session.buttons["Next part"].click()
    assert session.entry_boxes[0].value == "" and "Worked step" not in enter_answers(session)
    session.buttons["Previous part"].click()
    assert session.entry_boxes[1].value == "2" and "Worked step" in enter_answers(session)
    session.buttons["New problem"].click()
    assert session.statement_view.value != statement
    assert session.entry_boxes[1].value == "" and "Worked step" not in enter_answers(session)


def test_practice_topic_includes_harder_part_on_request():
    session = practice_topic("zipf", seed=1)
    assert "Part 1 of 6" in session.question_view.value
    session.harder_checkbox.value = True
    assert "Part 7 of 7" in session.question_view.value
    session.harder_checkbox.value = False
    assert "Part 6 of 6" in session.question_view.value
    assert "Part 1 of 7" in practice_topic("zipf", harder=True).question_view.value


@pytest.mark.parametrize("topic", TOPICS)
def test_practice_topic_hides_each_solution_until_requested(topic):
    session = practice_topic(topic, harder=True, seed=2)
    for _ in session.parts:
        views = [session.statement_view, session.question_view, session.feedback_view]
        assert "<strong" not in "".join(view.value for view in views) + session.still()
        session.buttons["Show worked step"].click()
        assert "Worked step" in session.feedback_view.value
        session.buttons["Next part"].click()


def test_practice_topic_is_random_with_deterministic_saved_output():
    sessions = [practice_topic("zipf") for _ in range(3)]
    assert len({session.statement_view.value for session in sessions}) > 1
    assert len({session.still() for session in sessions}) == 1


def test_practice_topic_does_not_reproduce_sheets_of_same_seed(tmp_path):
    sheets = write_problems("zipf", 40721, tmp_path, 20)[::2]
    statements = [re.findall("<p>Parts 1.*", path.read_text("utf-8")) for path in sheets]
    session = practice_topic("zipf", seed=40721)
    for _ in sheets:
        assert re.findall("<p>Parts 1.*", session.statement_view.value) not in statements
        session.buttons["New problem"].click()


def test_practice_topic_rejects_unknown_topic():
    with pytest.raises(InputError, match="topic 'hmm' does not exist. Choose from zipf"):
        practice_topic("hmm")
