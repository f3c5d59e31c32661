"""Causal attention over three tokens, and two models' bits per byte.

The softmax is to base 2 and every score is an integer, so each weight is a small fraction.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import exp, log

import numpy as np

from lmcore.problems.formatting import format_answer, to_fraction
from lmcore.problems.problem import HARDER_PART_POINTS, Grid, Part, Problem
from lmcore.problems.stable_random import StableRandom
from lmcore.transformer import compute_attention

SENTENCES = ["the dog barked", "rain fell hard", "we saw stars", "old boats sink"]
# Each text, and its one two-byte character.
TEXTS = [
    ("a café is open", "é"),
    ("my piñata is red", "ñ"),
    ("the naïve cat ran", "ï"),
    ("one façade fell down", "ç"),
]
DIMENSION = 4  # of a query and a key, so that its square root is 2


def _format_vector(values: Iterable[object]) -> str:
    return f"({', '.join(map(str, values))})"


def _normalize(values: Sequence[Fraction | float]) -> list[Fraction | float]:
    return [value / sum(values) for value in values]


def _attend(query: list[int], keys: list[list[int]], values: list[int]) -> list[Fraction]:
    """Return the weights and then the output. Scaling the query by ln 2 makes the base 2."""
    V = np.array(values, float)[:, None]
    output, weights = compute_attention(np.array([query]) * log(2), np.array(keys, float), V)
    return [*map(to_fraction, weights[0]), to_fraction(output[0, 0])]


def generate_problem(rng: StableRandom) -> Problem | None:
    """Sample a problem, or return None to reject the sample."""
    tokens = rng.choice(SENTENCES).split()
    query, *keys = ([rng.choice([0, 1, 2]) for _ in range(DIMENSION)] for _ in range(4))
    products = [int(np.dot(query, key)) for key in keys]
    if len(set(products)) < 3 or any(product % 2 or product > 6 for product in products):
        return None
    scores, values = [product // 2 for product in products], rng.sample(range(1, 10), 3)
    powers = [2**score for score in scores]
    *weights, output = _attend(query, keys, values)
    *masked_weights, masked_output = _attend(query, keys[:2], values[:2])
    text, accented = rng.choice(TEXTS)
    byte_count = len(text.encode())
    bits = {"A": [rng.choice(range(1, 7)) for _ in range(4)]}
    bits["B"] = [rng.choice(range(1, 5)) for _ in range(6)]
    totals = {name: sum(costs) for name, costs in bits.items()}
    if not totals["A"] < totals["B"] < totals["A"] * 6 / 4:  # B wins per token, and loses per byte.
        return None
    rates = [Fraction(total, byte_count) for total in totals.values()]

    statement: list[str | Grid] = [
        "Parts 1 to 4 are about one attention head. Each token has a key k of d = 4 numbers, and a "
        f"value v of one number. The query is q = {_format_vector(query)}.",
        Grid(
            ["token", "k_{1}", "k_{2}", "k_{3}", "k_{4}", "v"],
            [[f"`{token}`", *key, value] for token, key, value in zip(tokens, keys, values)],
        ),
        "A token's score is s = q · k / √d. To spare you a calculator, the softmax here uses 2 in "
        "place of e: a weight is 2^{s}, divided by the sum of those powers. Give answers as "
        "fractions.",
    ]
    probabilities = {
        name: ", ".join(str(Fraction(1, 2**cost)) for cost in costs) for name, costs in bits.items()
    }
    parts = [
        Part(
            2,
            f"The query belongs to the last token, `{tokens[2]}`. Find the three scores.",
            [
                f"`{token}`: {product} / 2 = {format_answer(score)}"
                for token, product, score in zip(tokens, products, scores)
            ],
            answer_space_mm=32,
            answers={f"the score of `{token}`": score for token, score in zip(tokens, scores)},
            mistakes={
                "you did not divide by √d.": products,
                "you divided by d, and not by √d.": [Fraction(p, DIMENSION) for p in products],
            },
        ),
        Part(
            2,
            "Find the three attention weights.",
            [
                f"The powers are {', '.join(map(str, powers))}, which sum to {sum(powers)}. The "
                f"weights are {', '.join(map(format_answer, weights))}."
            ],
            answer_space_mm=32,
            answers={f"the weight of `{token}`": weight for token, weight in zip(tokens, weights)},
            prerequisites=[1],
            mistakes={
                "you divided the scores by their sum, but the softmax takes powers first.": (
                    _normalize(list(map(Fraction, scores)))
                ),
                "you used e in the softmax, but this problem uses 2.": (
                    _normalize(list(map(exp, scores)))
                ),
            },
        ),
        Part(
            1,
            "Find the head's output, which is the weighted average of the values.",
            [
                f"{' + '.join(f'{w} × {v}' for w, v in zip(weights, values))} = "
                f"{format_answer(output)}"
            ],
            answer_space_mm=28,
            answers={"the output": output},
            prerequisites=[1, 2],
            mistakes={
                "you gave the values equal weights.": [Fraction(sum(values), 3)],
                "you took only the value with the largest weight.": [
                    values[scores.index(max(scores))]
                ],
            },
        ),
        Part(
            2,
            f"Now the same query belongs to the second token, `{tokens[1]}`, and the causal mask "
            "hides every later token. Find the output.",
            [
                f"Only two powers remain, {powers[0]} and {powers[1]}. The output is "
                f"{' + '.join(f'{w} × {v}' for w, v in zip(masked_weights, values))} = "
                f"{format_answer(masked_output)}."
            ],
            answer_space_mm=45,
            answers={"the output": masked_output},
            mistakes={
                "you masked after the softmax, so the weights do not sum to 1.": [
                    output - weights[2] * values[2]
                ],
                "you did not apply the mask.": [output],
                "you hid the token from itself too.": [values[0]],
            },
        ),
        Part(
            4,
            f"Two models score the text “{text}”, which has {len(text)} characters. In UTF-8, "
            f"{accented} takes two bytes and each other character takes one. Model A's tokens have "
            f"the probabilities {probabilities['A']}. Model B's have {probabilities['B']}. A token "
            "costs log_{2}(1/p) bits. Find each model's bits per byte.",
            [
                f"{name}: ({' + '.join(map(str, costs))}) / {byte_count} = {format_answer(rate)}"
                for (name, costs), rate in zip(bits.items(), rates)
            ],
            answer_space_mm=60,
            answers={f"model {name}'s bits per byte": rate for name, rate in zip(bits, rates)},
            mistakes={
                "you divided by the characters, and not by the bytes.": [
                    Fraction(total, len(text)) for total in totals.values()
                ],
                "you divided by the tokens, and not by the bytes.": [
                    Fraction(sum(costs), len(costs)) for costs in bits.values()
                ],
            },
        ),
        Part(
            1,
            "Why is it unfair to compare two models with different tokenizers by bits a token?",
            [
                "A model that cuts the text into more tokens spreads its bits over more of them, "
                "so it can look better while it pays more in all. The bytes are the same for both."
            ],
            answer_space_mm=28,
        ),
    ]
    key = str([statement, text, bits])
    harder_part = _build_harder_part(tokens[2], powers, values, output)
    return Problem("Attention and bits per byte", key, statement, parts, harder_part)


def _build_harder_part(token: str, powers: list[int], values: list[int], output: Fraction) -> Part:
    visible_sum = powers[0] * values[0] + powers[1] * values[1]
    value = Fraction(10 * sum(powers) - visible_sum, powers[2])
    return Part(
        HARDER_PART_POINTS,
        f"The query belongs to the last token, `{token}`, and only that token's value changes. "
        "Which value makes the head's output exactly 10?",
        [
            "The weights depend on the query and the keys alone, so they do not change.",
            f"({visible_sum} + {powers[2]} v) / {sum(powers)} = 10, so v = {format_answer(value)}.",
        ],
        answer_space_mm=40,
        answers={"the value": value},
        mistakes={
            "you left out the other two tokens.": [Fraction(10 * sum(powers), powers[2])],
            "you forgot that the value is multiplied by its weight.": [values[2] + 10 - output],
        },
    )
