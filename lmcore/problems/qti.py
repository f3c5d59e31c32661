"""Build an automatically graded quiz for Canvas and similar sites, through text2qti.

A site samples each question from its own group, so one student's questions come from different
variants. Each question therefore repeats the problem's statement and its prerequisite parts.
"""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal

lazy from text2qti.config import Config
lazy from text2qti.qti import QTI
lazy from text2qti.quiz import Quiz

from lmcore.errors import InputError
from lmcore.problems.problem import Grid, Problem, compute_tolerance
from lmcore.problems.rendering import render_template


def _render_blocks(blocks: Sequence[str | Grid]) -> str:
    """Return one line of HTML, which text2qti's Markdown parser passes through unchanged."""
    html = render_template("quiz_text.html", blocks=blocks)
    return html.replace("\n", "").replace("\\", "&#92;")


def _iterate_question_lines(problem: Problem, part_number: int, variant: int) -> Iterator[str]:
    """Yield the question for a part's last nonzero numeric answer. text2qti rejects 0."""
    part = problem.parts[part_number - 1]
    numeric_answers = [
        (label, answer)
        for label, answer in (part.answers or {}).items()
        if not isinstance(answer, str) and answer != 0
    ]
    if not numeric_answers:
        return
    label, answer = numeric_answers[-1]
    scale = 1
    while abs(answer) * scale < 0.01:  # Sites store only four decimal places.
        scale *= 1000
    scaling = f", multiplied by {scale:,}" if scale > 1 else ""
    precision = "two decimal places" if isinstance(answer, Decimal) else "three significant figures"
    prompt = [f"Variant {variant}.", *problem.statement]
    solution: list[str | Grid] = []
    for number in [*part.prerequisites, part_number]:
        included = problem.parts[number - 1]
        prompt.append(f"Part {number}. {included.quiz_question or included.question}")
        solution += [f"Part {number}.", *filter(None, [included.grid]), *included.solution_steps]
    prompt.append(
        f"Work on paper, and enter only {label}{scaling}: a whole number, or else a decimal to "
        f"{precision}."
    )
    margin = math.ceil(compute_tolerance(answer) * scale * 10_000) / 10_000
    yield f"Title: {problem.title}, part {part_number}, variant {variant}"
    yield f"1.  {_render_blocks(prompt)}"
    yield f"... {_render_blocks(solution)}"
    yield f"=   {float(answer * scale):.4f} +- {margin + 0.0001 * (margin > 0):.4f}"


def build_quiz(problems_by_topic: Sequence[Sequence[Problem]]) -> bytes:
    """Return a QTI package, with a group for each numeric part and a question for each variant."""
    try:
        config = Config()
    except ImportError:
        raise InputError("format='qti' requires text2qti. Run: pip install text2qti") from None
    lines = [
        f"Quiz title: {', '.join(problems[0].title for problems in problems_by_topic)}",
        # This also sets hide_results, which withholds the worked steps in the feedback.
        "Show correct answers: false",
    ]
    for problems in problems_by_topic:
        for part_number, part in enumerate(problems[0].parts, 1):
            group = [
                line
                for variant, problem in enumerate(problems, 1)
                for line in _iterate_question_lines(problem, part_number, variant)
            ]
            if group:
                lines += ["GROUP", f"points per question: {part.points}", *group, "END_GROUP"]
    return QTI(Quiz("\n".join(lines), config=config)).zip_bytes()
