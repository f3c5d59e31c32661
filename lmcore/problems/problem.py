"""The data model of a problem.

Its text is plain text with four kinds of markup: `token`, **answer**, x_{sub} and x^{super}.
"""

import re
from collections.abc import Hashable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

HARDER_PART_POINTS = 3


class Grid(NamedTuple):
    """A table. A cell that contains an answer is empty on the student's sheet."""

    header: Sequence[Any]
    rows: Sequence[Sequence[Any]]


class Part(NamedTuple):
    """One numbered question of a problem.

    Attributes
    ----------
    points : int
        The points for the whole part.
    question : str
        The text of the question.
    solution_steps : sequence of str or Grid
        The worked solution.
    answer_space_mm : int
        The height of the blank space on the sheet.
    grid : Grid, optional
        A table for the student to fill in.
    answers : mapping, optional
        Each result to mark, by its label. A value is text, an exact number, or a Decimal if the
        question asks for rounding.
    prerequisites : sequence of int
        The numbers of the earlier parts that the question refers to.
    quiz_question : str
        Replaces a ``question`` that asks for a table or for written steps, since a quiz accepts
        only one number.
    mistakes : mapping, optional
        For the diagnosis of each known mistake, the values that it gives, in the order of
        ``answers``. A value is None where the mistake does not apply.
    """

    points: int
    question: str
    solution_steps: Sequence[str | Grid] = ()
    answer_space_mm: int = 0
    grid: Grid | None = None
    answers: Mapping[str, Any] | None = None
    prerequisites: Sequence[int] = ()
    quiz_question: str = ""
    mistakes: Mapping[str, Sequence[Any]] | None = None


class Problem(NamedTuple):
    """One variant of a topic's problem.

    Attributes
    ----------
    title : str
        The topic's title.
    deduplication_key : hashable
        The sampled data, in a form that is equal for two variants that differ only in order.
    statement : sequence of str or Grid
        The data and definitions that the parts share.
    parts : sequence of Part
        The questions. A generator's last part is a conceptual question.
    harder_part : Part
        A question that inverts or transfers the method. Building it must not consume random
        numbers or reject a sample, or the problems of a released seed would change.
    """

    title: str
    deduplication_key: Hashable
    statement: Sequence[str | Grid]
    parts: Sequence[Part]
    harder_part: Part

    def list_numeric_answers(self) -> tuple[str, ...]:
        """Return the numbers that ``parts`` mark up as answers, in order."""
        return tuple(re.findall(r"\*\*([−\d][\d./]*)\*\*", repr(self.parts)))


def compute_tolerance(answer: Any) -> float:
    """Return 0.01 for a rounded Decimal, 0 for an integer, and otherwise 0.5% of ``answer``."""
    if isinstance(answer, Decimal):
        return 0.01
    return 0.0 if answer == int(answer) else float(f"{abs(answer) * 0.005:.2g}")
