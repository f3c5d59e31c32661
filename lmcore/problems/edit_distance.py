"""Fill two tables of minimum edit distance, and weigh two corrections of a typed word."""

from fractions import Fraction

from lmcore.ngram import edit_table
from lmcore.problems.formatting import format_answer
from lmcore.problems.problem import HARDER_PART_POINTS, Grid, Part, Problem
from lmcore.problems.stable_random import StableRandom

SOURCES = "cart late rose tear sale mast near dare pace lean rest tone idea star".split()
TARGETS = "trace least stare arose cream plate react stone ideal learn paste dream".split()
# A typed string, followed by two words that are one edit away from it.
TYPOS = ["dor door for", "teh the ten", "wich which with", "hte the hate", "cort court sort"]


def build_distance_grid(source: str, target: str, D: list[list[int]]) -> Grid:
    rows = [
        [f"`{letter}`", *(format_answer(d) if i and j else d for j, d in enumerate(D[i]))]
        for i, letter in enumerate("#" + source)
    ]
    return Grid(["i ↓  j →", *(f"`{letter}`" for letter in "#" + target)], rows)


def generate_problem(rng: StableRandom) -> Problem | None:
    """Sample a problem, or return None to reject the sample."""
    source, target = rng.choice(SOURCES), rng.choice(TARGETS)
    D1, D2 = (edit_table(source, target, substitution) for substitution in (1, 2))
    typed, *candidates = rng.choice(TYPOS).split()
    channel_denominators = rng.sample([100, 200, 500, 1000], 2)
    prior_denominators = rng.sample([10, 20, 50, 100, 200], 2)
    joint = [Fraction(1, c * w) for c, w in zip(channel_denominators, prior_denominators)]
    if not 2 <= D1[-1][-1] < min(D2[-1][-1], 5) or joint[0] == joint[1]:
        return None
    retained_count = (len(source) + len(target) - D2[-1][-1]) // 2
    winner, posterior = candidates[joint.index(max(joint))], max(joint) / sum(joint)
    statement: list[str | Grid] = [
        "D[i][j] is the least cost of editing the first i letters of the source into the first j "
        "of the target, and `#` stands for no letters. It is the least of D[i − 1][j] + 1 "
        "(delete), D[i][j − 1] + 1 (insert), and D[i − 1][j − 1] plus the cost of substituting, "
        "which is 0 if the two letters are the same.",
        Grid(["source", "target"], [[f"`{source}`", f"`{target}`"]]),
        f"For parts 4 and 5: someone typed `{typed}`, and meant one of these two words.",
        Grid(
            ["meant", f"P(`{typed}` | meant)", "P(meant | context)"],
            [
                [f"`{word}`", f"1/{c}", f"1/{w}"]
                for word, c, w in zip(candidates, channel_denominators, prior_denominators)
            ],
        ),
    ]
    parts = [
        Part(
            4,
            "A substitution costs 1. Fill in the table. Its last cell is the distance.",
            answer_space_mm=10,
            quiz_question="Find the minimum edit distance when a substitution costs 1.",
            grid=build_distance_grid(source, target, D1),
            answers={"the distance": D1[-1][-1]},
            mistakes={"you charged 2 for a substitution.": [D2[-1][-1]]},
        ),
        Part(
            3,
            "Now a substitution costs 2. Fill in the table.",
            answer_space_mm=10,
            quiz_question="Find the minimum edit distance when a substitution costs 2.",
            grid=build_distance_grid(source, target, D2),
            answers={"the distance": D2[-1][-1]},
            mistakes={"you charged 1 for a substitution.": [D1[-1][-1]]},
        ),
        Part(
            1,
            "A substitution that costs 2 is just a deletion and an insertion. So how many of the "
            "source's letters does the cheapest way keep?",
            [
                f"Each letter kept saves one deletion and one insertion: ({len(source)} + "
                f"{len(target)} − {D2[-1][-1]}) / 2 = {format_answer(retained_count)}."
            ],
            answer_space_mm=36,
            answers={"the letters kept": retained_count},
            prerequisites=[2],
            mistakes={
                "you did not halve the saving. Each letter kept saves two edits.": [
                    2 * retained_count
                ],
                "you counted the letters deleted, and not those kept.": [
                    len(source) - retained_count
                ],
            },
        ),
        Part(
            2,
            "A noisy-channel speller scores a word by P(typed | meant) × P(meant | context). Score "
            "both words, as fractions. Which does it choose?",
            [
                *(
                    f"`{word}`: 1/{c} × 1/{w} = {format_answer(p)}"
                    for word, c, w, p in zip(
                        candidates, channel_denominators, prior_denominators, joint
                    )
                ),
                f"It chooses {format_answer(f'`{winner}`')}.",
            ],
            answer_space_mm=45,
            answers={f"the score of `{w}`": p for w, p in zip(candidates, joint)}
            | {"the choice": winner},
            mistakes={
                "you left out P(meant | context).": [
                    *(Fraction(1, c) for c in channel_denominators),
                    None,
                ],
                "you left out P(typed | meant).": [
                    *(Fraction(1, w) for w in prior_denominators),
                    None,
                ],
            },
        ),
        Part(
            1,
            "Find the chosen word's posterior probability.",
            [f"({max(joint)}) / ({joint[0]} + {joint[1]}) = {format_answer(posterior)}"],
            answer_space_mm=36,
            answers={"the posterior probability": posterior},
            prerequisites=[4],
            mistakes={
                "you did not divide by the sum of the two scores.": [max(joint)],
                "you found the other word's posterior.": [1 - posterior],
                "you divided by the other word's score, and not by the sum.": [
                    max(joint) / min(joint)
                ],
            },
        ),
        Part(
            1,
            "Why is it enough for each cell to look at only three others?",
            [
                "The last edit deletes, inserts, or substitutes or keeps a letter. In each case "
                "what came before it must be the cheapest way between two shorter prefixes, and "
                "that cell is filled already."
            ],
            answer_space_mm=28,
        ),
    ]
    harder_part = _build_harder_part(winner, channel_denominators[candidates.index(winner)], joint)
    return Problem("Minimum edit distance", str(statement), statement, parts, harder_part)


def _build_harder_part(winner: str, channel_denominator: int, joint: list[Fraction]) -> Part:
    threshold = min(joint) * channel_denominator
    return Part(
        HARDER_PART_POINTS,
        "A new context lowers P(meant | context) for the word chosen in part 4, and changes "
        "nothing else. At what value of that probability do the two words tie?",
        [
            f"The other word scores {min(joint)}, and `{winner}` scores 1/{channel_denominator} × "
            f"x. They tie at x = {channel_denominator} × {min(joint)} = "
            f"{format_answer(threshold)}."
        ],
        answer_space_mm=40,
        answers={"the probability at the tie": threshold},
        prerequisites=[4],
        mistakes={
            "you gave the score at the tie, and did not divide by P(typed | meant).": [min(joint)],
            "you gave the factor by which it falls, and not its new value.": [
                min(joint) / max(joint)
            ],
        },
    )
