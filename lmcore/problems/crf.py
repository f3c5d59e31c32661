"""Score every tagging of three words, normalise, and find one gradient.

The weights are integer multiples of ln 2, so every exp(score) is a power of 2.
"""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from lmcore.problems.formatting import format_answer, format_tokens, to_fraction
from lmcore.problems.problem import HARDER_PART_POINTS, Grid, Part, Problem
from lmcore.problems.stable_random import StableRandom
from lmcore.tagging import Trellis
from lmcore.tagging.trellis import build_transition_matrix

TAGS = ["PER", "O"]
PER, OUTSIDE = 0, 1
SENTENCES = {
    "Ask Rose today": "O PER O",
    "Thank Mark later": "O PER O",
    "Will met Dawn": "PER O PER",
    "Hope saw Bill": "PER O PER",
    "Grace sings well": "PER O O",
    "Pat Brown left": "PER PER O",
    "We called Joy": "O O PER",
    "Meet Frank Hill": "O PER PER",
}
# Each feature's description, its predicate on word t, its tag, and its possible weights.
FEATURES: list[tuple[str, Callable[[list[str], int], bool], int, list[int]]] = [
    ("the word has a capital", lambda words, t: words[t].istitle(), PER, [1, 2, 3]),
    ("the word has no capital", lambda words, t: words[t].islower(), OUTSIDE, [1, 2]),
    ("it is the first word", lambda words, t: t == 0, OUTSIDE, [-1, 1, 2]),
    ("it is the last word", lambda words, t: t == len(words) - 1, PER, [-2, -1, 1]),
]
MAX_Z = 150


def to_log2(score: float) -> int:
    return round(score / np.log(2))


def format_exp(score: float) -> str:
    return str(to_fraction(np.exp(score)))


def generate_problem(rng: StableRandom) -> Problem | None:
    """Sample a problem, or return None to reject the sample."""
    sentence = rng.choice(list(SENTENCES))
    words, gold = sentence.split(), SENTENCES[sentence].split()
    weights = [rng.choice(choices) for *_, choices in FEATURES]
    transitions = [[rng.choice([-1, 0, 1, 2]) for _ in TAGS] for _ in TAGS]
    active_features = [
        [[k for k, f in enumerate(FEATURES) if f[1](words, t) and f[2] == j] for j in range(2)]
        for t in range(3)
    ]
    B = np.array([[sum(weights[k] for k in cell) for cell in row] for row in active_features])
    trellis = Trellis(
        words, TAGS, build_transition_matrix([0, 0], transitions, [0, 0]) * np.log(2), B * np.log(2)
    )
    scores = {path: trellis.score(path) for path in np.ndindex(2, 2, 2)}
    min_score, *_, runner_up_score, max_score = sorted(map(to_log2, scores.values()))
    Z, A, alpha = to_fraction(np.exp(trellis.log_z)), trellis.A, trellis.alpha
    if (
        min_score < 0
        or runner_up_score == max_score
        or Z > MAX_Z
        or len({*transitions[0], *transitions[1]}) < 3
    ):
        return None
    capital_indices = [t for t in range(3) if 0 in active_features[t][PER]]
    observed = sum(gold[t] == "PER" for t in capital_indices)
    marginals = [to_fraction(trellis.posteriors[t, PER]) for t in capital_indices]
    gradient = observed - sum(marginals)
    if gradient == 0:
        return None

    def format_tag_score(t: int, j: int) -> str:
        names = " + ".join(f"F_{{{k + 1}}}" for k in active_features[t][j])
        return f"{names or 'none'}: {format_answer(B[t, j])}"

    def build_path_row(path: tuple[int, ...]) -> list[str]:
        terms = [B[t, j] for t, j in enumerate(path)] + [
            transitions[i][j] for i, j in zip(path, path[1:])
        ]
        total = " + ".join(map(str, terms)).replace("+ -", "− ")
        tags = " ".join(TAGS[j] for j in path)
        return [
            tags,
            f"{total} = {format_answer(to_log2(scores[path]))}",
            format_answer(format_exp(scores[path])),
        ]

    def format_forward_cell(t: int, j: int) -> str:
        products = " + ".join(
            f"{format_exp(alpha[t - 1, i])} × {format_exp(A[i, j])}" for i in range(2)
        )
        expression = f"({products}) × {format_exp(trellis.B[t, j])}" if t else f"2^{{{B[t, j]}}}"
        return f"{expression} = {format_answer(format_exp(alpha[t, j]))}"

    def build_word_grid(cell: Callable[[int, int], str]) -> Grid:
        rows = [[tag, *(cell(t, j) for t in range(3))] for j, tag in enumerate(TAGS)]
        return Grid(["tag", *(f"`{word}`" for word in words)], rows)

    features = [
        [f"F_{{{k}}}", condition, TAGS[j], weight]
        for k, ((condition, _, j, _), weight) in enumerate(zip(FEATURES, weights), 1)
    ]
    best_path_count = sum(trellis.best[t] == "PER" for t in capital_indices)
    statement: list[str | Grid] = [
        f"A conditional random field tags {format_tokens(words)} with PER (part of a person's "
        "name) and O (anything else). The score of a tag sequence adds the weight of every "
        "feature that fires at each word, and of each transition between neighbouring tags. "
        "Starting and ending add nothing.",
        Grid(["feature", "fires when", "and the tag is", "weight"], features),
        Grid(["from ↓  to →", *TAGS], [[tag, *row] for tag, row in zip(TAGS, transitions)]),
        "P(tags | words) = exp(score) / Z, where Z sums exp(score) over all tag sequences. To "
        "spare you a calculator, the weights are in units of ln 2: if they add up to s, then "
        "exp(score) = 2^{s}. Give probabilities as fractions.",
    ]
    parts = [
        Part(
            2,
            "For each word and tag, add up the weights of the features that fire. Call this b(t, "
            "j), for word t and tag j.",
            grid=build_word_grid(format_tag_score),
            answers={f"b({t + 1}, PER)": int(B[t, PER]) for t in range(3)},
            mistakes={
                "you counted the features, and did not add their weights.": [
                    len(row[PER]) for row in active_features
                ],
                "you also added the features that go with the tag O.": B.sum(axis=1).tolist(),
            },
        ),
        Part(
            3,
            "Score all eight tag sequences: three values of b and two transitions each. Then find "
            "Z.",
            [f"Z = {' + '.join(map(format_exp, scores.values()))} = {format_answer(Z)}"],
            answer_space_mm=12,
            grid=Grid(
                ["tags", "the sum s of the weights", "2^{s}"], [*map(build_path_row, scores)]
            ),
            answers={"Z": Z},
            prerequisites=[1],
            mistakes={
                "you added the scores s, and not 2^{s}.": [sum(map(to_log2, scores.values()))],
                "you left out the transitions.": [(2.0**B).sum(axis=1).prod()],
            },
        ),
        Part(
            1,
            "Which tag sequence is the likeliest, and what is its probability?",
            [
                f"{format_answer(' '.join(trellis.best))} has the highest score. Its probability "
                f"is {2**max_score} / {Z} = {format_answer(2**max_score / Z)}."
            ],
            answer_space_mm=16,
            answers={
                "the tags": " ".join(trellis.best),
                "the likeliest sequence's probability": 2**max_score / Z,
            },
            mistakes={
                "you did not divide by Z.": [None, 2**max_score],
                "you divided the score s by Z, and not 2^{s}.": [None, max_score / Z],
            },
        ),
        Part(
            2,
            "Find Z again with the forward algorithm: α_{1}(j) = 2^{b(1, j)}, and α_{t}(j) = "
            "[Σ_{i} α_{t−1}(i) × 2^{transition(i, j)}] × 2^{b(t, j)}. Z is the sum of the last "
            "column.",
            [f"Z = {' + '.join(map(format_exp, alpha[-1]))} = {format_answer(Z)}, as before."],
            answer_space_mm=40,
            grid=build_word_grid(format_forward_cell),
            answers={
                f"α_{{3}}({tag})": Fraction(format_exp(alpha[-1, j])) for j, tag in enumerate(TAGS)
            },
            prerequisites=[1],
            mistakes={
                "you took the larger way into each cell, as Viterbi does, and not the sum.": np.exp(
                    trellis.v[-1]
                ).tolist(),
                "you did not multiply by 2^{b(t, j)} at the last word.": np.exp(
                    alpha[-1] - trellis.B[-1]
                ).tolist(),
            },
        ),
        Part(
            3,
            f"The right tags are {' '.join(gold)}. The gradient for a weight is its feature's "
            "observed count, with the right tags, minus its expected count under the model. Find "
            "both counts and the gradient for F_{1}. Should its weight go up or down?",
            [
                f"With the right tags, the count of F_{{1}} is {format_answer(observed)}. It can "
                "fire only at a word with a capital, when that word is PER. Add up those rows of "
                "part 2:",
                *(
                    f"P(`{words[t]}` is PER) = "
                    f"({' + '.join(format_exp(s) for y, s in scores.items() if y[t] == PER)}) "
                    f"/ {Z} = {p}"
                    for t, p in zip(capital_indices, marginals)
                ),
                f"The expected count is the sum of these, {format_answer(sum(marginals))}. The "
                f"gradient is {observed} − {sum(marginals)} = {format_answer(gradient)}, so the "
                f"weight should go {format_answer('up' if gradient > 0 else 'down')}.",
            ],
            answer_space_mm=55,
            answers={
                "the observed count": observed,
                "the expected count": sum(marginals),
                "the gradient": gradient,
            },
            prerequisites=[1, 2],
            mistakes={
                "you subtracted the observed count from the expected count.": [
                    None,
                    None,
                    -gradient,
                ],
                "you counted in the likeliest sequence only, and did not average over all.": [
                    None,
                    best_path_count,
                    observed - best_path_count,
                ],
            },
        ),
        Part(
            1,
            "Why does training need Z, when finding the best tags does not?",
            [
                "All tag sequences for a sentence share one Z, so dividing by it cannot change "
                "which is best. Training raises the probability of the right tags, and Z changes "
                "with the weights: it is where the expected counts come from."
            ],
            answer_space_mm=28,
        ),
    ]
    harder_part = _build_harder_part(to_fraction(trellis.posteriors[-1, PER]), Z, weights[-1])
    return Problem(
        "Conditional random fields", str([weights, transitions]), statement, parts, harder_part
    )


def _build_harder_part(p_person: Fraction, Z: Fraction, weight: int) -> Part:
    person_sum, outside_sum = p_person * Z, (1 - p_person) * Z
    old_factor = Fraction(2) ** weight
    new_factor = 3 * outside_sum * old_factor / person_sum
    return Part(
        HARDER_PART_POINTS,
        "Only the weight of F_{4} changes. What must 2^{weight} become for the last word to be "
        "PER with probability exactly 3/4? Give a fraction.",
        [
            f"F_{{4}} fires in just the sequences that end in PER. They sum to {person_sum}, or "
            f"to {person_sum / old_factor} without its factor of {old_factor}. Those that end in "
            f"O sum to {outside_sum}.",
            f"The first sum must be 3 times the second: {person_sum / old_factor} x = 3 × "
            f"{outside_sum}, so x = {format_answer(new_factor)}.",
        ],
        answer_space_mm=45,
        answers={"2^{weight}": new_factor},
        mistakes={
            "you did not remove the old weight's factor first.": [new_factor / old_factor],
            "you kept the old Z, but it changes with the weight.": [
                3 * Z * old_factor / (4 * person_sum)
            ],
        },
    )
