"""Skip-gram's pairs, its noise distribution, and one update with one negative example.

Dot products are integer multiples of ln 2, so each sigmoid is a small fraction.
"""

from collections.abc import Iterable
from fractions import Fraction
from math import exp, log

import numpy as np

from lmcore.problems.formatting import format_answer, format_tokens, to_fraction
from lmcore.problems.problem import HARDER_PART_POINTS, Grid, Part, Problem
from lmcore.problems.stable_random import StableRandom
from lmcore.vectors import dot
from lmcore.vectors.sgns import compute_windows, noise_distribution, update

# A sentence, then a centre word, a word beside it, and a noise word.
EXAMPLES = [
    ("we drank hot tea in the old garden", "tea hot anchor"),
    ("the small boat left the harbour at first light", "boat small lemon"),
    ("she plays the violin in a band", "violin plays gravel"),
    ("heavy rain fell on the roof", "rain heavy pencil"),
]
UNIT = log(2) ** 0.5  # Scaling both vectors by this scales their dot product by ln 2.


def to_small_fraction(x: float) -> Fraction:
    return Fraction(float(x)).limit_denominator(100)  # The update uses float32 precision.


def format_vector(values: Iterable[object]) -> str:
    return f"({', '.join(map(str, values))})"


def generate_problem(rng: StableRandom) -> Problem | None:
    """Sample a problem, or return None to reject the sample."""
    text, names = rng.choice(EXAMPLES)
    words, (centre, context, noise), window = text.split(), names.split(), rng.choice([2, 3])
    spans = compute_windows(np.arange(len(words)), window, np.array([0, len(words)]))
    context_counts = [int(stop - start - 1) for _, start, stop in spans]
    roots = rng.sample([1, 2, 3, 4], 3)
    counts = sorted((root**4 for root in roots), reverse=True)
    p_noise = list(map(to_fraction, noise_distribution(np.array(counts))))
    w, c_positive, c_negative = ([rng.choice([-1, 0, 1, 2]) for _ in range(2)] for _ in range(3))
    scores = [round(dot(w, c)) for c in (c_positive, c_negative)]
    if not all(0 < abs(score) <= 2 for score in scores) or c_positive == c_negative:
        return None
    p = [Fraction(2) ** score / (1 + Fraction(2) ** score) for score in scores]
    errors = [1 - p[0], -p[1]]
    W, C = np.array(w) * UNIT, np.array([c_positive, c_negative]) * UNIT
    update(W, C, np.arange(2), 1.0)
    new_w, new_c_positive, new_c_negative = (
        [to_small_fraction(x / UNIT) for x in v] for v in (W, *C)
    )
    statement: list[str | Grid] = [
        f"Part 1 is about the sentence {format_tokens(words)}. Part 2 is about a corpus of three "
        "words:",
        Grid(["word", "`a`", "`b`", "`c`"], [["count", *counts]]),
        f"Parts 3 to 5 make one skip-gram update. The centre word `{centre}` has the vector w. Its "
        f"true context `{context}` has c_{{+}}, and the one noise word `{noise}` has c_{{−}}.",
        Grid(
            ["vector", "first", "second"],
            [["w", *w], ["c_{+}", *c_positive], ["c_{−}", *c_negative]],
        ),
        "To spare you a calculator, the sigmoid here is σ(x) = 1 / (1 + 2^{−x}), with 2 in place "
        "of e. The learning rate is 1. Give answers as fractions.",
    ]

    def format_update(name: str, expression: str, values: list[Fraction]) -> str:
        return f"{name} = {expression} = {format_vector(map(format_answer, values))}"

    parts = [
        Part(
            2,
            f"The window is {window} words on each side, and stops at the sentence's ends. How "
            "many (centre, context) pairs does the sentence give?",
            [
                f"Word by word: {' + '.join(map(str, context_counts))} = "
                f"{format_answer(sum(context_counts))}"
            ],
            answer_space_mm=30,
            answers={"the pairs": sum(context_counts)},
            mistakes={
                "you gave every word a full window, but it stops at the sentence's ends.": [
                    2 * window * len(words)
                ],
                "you counted each pair once, but each of its words is the centre in turn.": [
                    sum(context_counts) // 2
                ],
                "you paired each word with itself too.": [sum(context_counts) + len(words)],
            },
        ),
        Part(
            2,
            "Noise words are drawn in proportion to count^{3/4}. Find the chance of `a`, of `b` "
            "and of `c`.",
            [
                "The counts to the power 3/4 are "
                f"{', '.join(str(root**3) for root in sorted(roots, reverse=True))}. Divided by "
                f"their sum, they give {', '.join(map(format_answer, p_noise))}."
            ],
            answer_space_mm=36,
            answers={
                f"the chance of `{word}`": probability for word, probability in zip("abc", p_noise)
            },
            mistakes={
                "you did not raise the counts to the power 3/4.": [
                    Fraction(count, sum(counts)) for count in counts
                ]
            },
        ),
        Part(
            2,
            "The model's probability that c is a true context is σ(c · w). Find p_{+} for c_{+}, "
            "and p_{−} for c_{−}.",
            [
                f"c_{{{sign}}} · w = {score}, so p_{{{sign}}} = 1 / (1 + {Fraction(2) ** -score}) "
                f"= {format_answer(probability)}"
                for sign, score, probability in zip("+−", scores, p)
            ],
            answer_space_mm=40,
            answers={"p_{+}": p[0], "p_{−}": p[1]},
            mistakes={
                "you used e in the sigmoid, but this problem uses 2.": [
                    1 / (1 + exp(-score)) for score in scores
                ],
                "you found σ(−c · w), the probability that c is noise.": [1 - p[0], 1 - p[1]],
            },
        ),
        Part(
            3,
            "Each context vector moves by (y − p) w, where y is 1 for the true context and 0 for "
            "noise. Find the new c_{+} and c_{−}.",
            [
                format_update(
                    "c_{+}",
                    f"{format_vector(c_positive)} + ({errors[0]}) × {format_vector(w)}",
                    new_c_positive,
                ),
                format_update(
                    "c_{−}",
                    f"{format_vector(c_negative)} + ({errors[1]}) × {format_vector(w)}",
                    new_c_negative,
                ),
            ],
            answer_space_mm=50,
            answers={
                f"the {ordinal} number of the new c_{{{sign}}}": x
                for sign, values in zip("+−", (new_c_positive, new_c_negative))
                for ordinal, x in zip(["first", "second"], values)
            },
            prerequisites=[3],
            mistakes={
                "you subtracted the step, but (y − p) w is added.": [
                    2 * old - new
                    for old, new in zip(c_positive + c_negative, new_c_positive + new_c_negative)
                ],
                "you used y = 1 for the noise word.": [
                    None,
                    None,
                    *(c + x for c, x in zip(new_c_negative, w)),
                ],
            },
        ),
        Part(
            2,
            "The centre vector moves by (y − p) c for both contexts, with y = 1 for the true one "
            "and 0 for noise, and each c as it was before the update. Find the new w.",
            [
                format_update(
                    "w",
                    f"{format_vector(w)} + ({errors[0]}) × {format_vector(c_positive)} + "
                    f"({errors[1]}) × {format_vector(c_negative)}",
                    new_w,
                )
            ],
            answer_space_mm=45,
            answers={
                "the first number of the new w": new_w[0],
                "the second number of the new w": new_w[1],
            },
            prerequisites=[3],
            mistakes={
                "you used the context vectors from after the update.": [
                    x + errors[0] * a + errors[1] * b
                    for x, a, b in zip(w, new_c_positive, new_c_negative)
                ],
                "you left out the noise word.": [x + errors[0] * c for x, c in zip(w, c_positive)],
                "you subtracted the step, but (y − p) c is added.": [
                    2 * old - new for old, new in zip(w, new_w)
                ],
            },
        ),
        Part(
            1,
            "Why does skip-gram need the noise words?",
            [
                "With true pairs alone, the best model says yes to everything: all the vectors "
                "grow long and point the same way. Noise pairs push unrelated words apart."
            ],
            answer_space_mm=28,
        ),
    ]
    harder_part = _build_harder_part(scores[0], errors[0], round(dot(w, w)))
    return Problem("word2vec", str(statement), statement, parts, harder_part)


def _build_harder_part(score: int, error: Fraction, squared_length: int) -> Part:
    learning_rate = (3 - score) / (error * squared_length)
    return Part(
        HARDER_PART_POINTS,
        "Start again from the table. Only c_{+} moves, by η (1 − p_{+}) w, where η is the "
        "learning rate. Which η makes the new p_{+} exactly 8/9?",
        [
            "σ(x) = 8/9 when 2^{−x} = 1/8, so the new c_{+} · w must be 3.",
            f"It is c_{{+}} · w + η (1 − p_{{+}}) w · w = {score} + η × {error} × "
            f"{squared_length}, so η = {format_answer(learning_rate)}.",
        ],
        answer_space_mm=45,
        answers={"η": learning_rate},
        prerequisites=[3],
        mistakes={
            "you left out the error 1 − p_{+}.": [learning_rate * error],
            "you left out w · w.": [learning_rate * squared_length],
            "you ignored the dot product from before the update.": [3 / (error * squared_length)],
        },
    )
