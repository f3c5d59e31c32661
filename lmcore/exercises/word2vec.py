"""Exercises for the lesson on word2vec."""

import math
from random import Random

import numpy as np

from lmcore.exercises.checker import Case, Checker

check = Checker()
Pairs = list[tuple[str, str]]


@check.exercise(
    cases=[(list("ab"), 1), (list("abc"), 1), (list("aab"), 1), (list("abcde"), 2)],
    hints=[
        "Loop over each position i, and then over each position j from i - window to i + window.",
        "Keep j only if it lies inside the sentence and differs from i.",
        "range stops before its end, and a negative index wraps round to the end of the list.",
    ],
)
def positive_pairs(sentence: list[str], window: int) -> Pairs:
    pairs = []
    for i, centre in enumerate(sentence):
        for j in range(max(0, i - window), min(len(sentence), i + window + 1)):
            if j != i:
                pairs.append((centre, sentence[j]))
    return pairs


@positive_pairs.random_cases
def _(rng: Random, size: int) -> Case:
    return rng.choices(["a", "b", "ab"], k=rng.randint(0, size + 1)), rng.randint(1, 3)


def _list_pairs(
    sentence: list[str], shifts: range, min_index: int = 0, include_centre: bool = False
) -> Pairs:
    return [
        (centre, sentence[i + shift])
        for i, centre in enumerate(sentence)
        for shift in shifts
        if min_index <= i + shift < len(sentence) and (shift or include_centre)
    ]


@positive_pairs.mistake("you paired the centre word with itself. Skip its own position.")
def _(sentence: list[str], window: int) -> Pairs:
    return _list_pairs(sentence, range(-window, window + 1), include_centre=True)


@positive_pairs.mistake("your window is one short on the right. range stops before its end.")
def _(sentence: list[str], window: int) -> Pairs:
    return _list_pairs(sentence, range(-window, window))


@positive_pairs.mistake("a negative index wrapped round to the end of the sentence.")
def _(sentence: list[str], window: int) -> Pairs:
    return _list_pairs(sentence, range(-window, window + 1), min_index=-window)


@positive_pairs.mistake("your window ran past the end of the sentence. Keep j inside it.")
def _(sentence: list[str], window: int) -> Pairs:
    shifts = [shift for shift in range(-window, window + 1) if shift]
    positions = [(i, i + shift) for i in range(len(sentence)) for shift in shifts]
    return [(sentence[i], sentence[j]) for i, j in positions if j >= 0]


@positive_pairs.mistake("your pairs are back to front. The centre word comes first.")
def _(sentence: list[str], window: int) -> Pairs:
    return [(c, w) for w, c in positive_pairs.solution(sentence, window)]


@positive_pairs.mistake("you compared words, not positions. A word can be near a copy of itself.")
def _(sentence: list[str], window: int) -> Pairs:
    return [(w, c) for w, c in positive_pairs.solution(sentence, window) if w != c]


@check.exercise(
    cases=[(4, 10, 0.1), (1, 10, 0.1), (100, 10_000, 0.0001), (1, 50_000, 0.0001)],
    hints=["The word's share of the tokens is f = count / total.", "min(..., 1) caps it at 1."],
)
def chance_kept(count: int, total: int, t: float) -> float:
    f = count / total
    return min(math.sqrt(t / f) + t / f, 1)


@chance_kept.random_cases
def _(rng: Random, size: int) -> Case:
    return rng.randint(1, 9) * 10 ** rng.randrange(size), 10**size, 10 ** -rng.randint(1, 5)


@chance_kept.mistake("for a rare word the formula passes 1. A probability has to stop there.")
def _(count: int, total: int, t: float) -> float:
    return math.sqrt(t * total / count) + t * total / count


@chance_kept.mistake("max(..., 1) never goes below 1. To cap a number, use min.")
def _(count: int, total: int, t: float) -> float:
    return max(math.sqrt(t * total / count) + t * total / count, 1)


@chance_kept.mistake(
    "that is the paper's formula, correctly written. This exercise asks for the program's, "
    "which adds t / f after the square root."
)
def _(count: int, total: int, t: float) -> float:
    return min(math.sqrt(t * total / count), 1)


@chance_kept.mistake("you used the count for f. It is the word's share of all the tokens.")
def _(count: int, total: int, t: float) -> float:
    return chance_kept.solution(count, 1, t)


@chance_kept.mistake("that is the chance of dropping the token. Return the chance of keeping it.")
def _(count: int, total: int, t: float) -> float:
    return 1 - chance_kept.solution(count, total, t)


def sigmoid(x: float) -> float:
    return 1 / (1 + math.exp(-x))


@check.exercise(
    cases=[
        (*np.array(vectors, float), rate)
        for *vectors, rate in [
            ([1, 0], [0, 1], [1, 0], 0.5),
            ([1, 2], [2, 0], [0, 1], 0.1),
            ([0.5, -1, 2], [1, 1, 0], [-1, 0.5, 1], 0.25),
        ]
    ],
    hints=[
        "The classifier's two guesses are sigmoid(c_pos @ w) and sigmoid(c_neg @ w).",
        "Add rate × (1 − the first guess) × c_pos, and take away rate × the second guess × c_neg.",
        "Write w + ..., not w += ...: the second changes the caller's array.",
    ],
)
def move_centre(w: np.ndarray, c_pos: np.ndarray, c_neg: np.ndarray, rate: float) -> np.ndarray:
    p_pos = 1 / (1 + math.exp(-c_pos @ w))
    p_neg = 1 / (1 + math.exp(-c_neg @ w))
    return w + rate * ((1 - p_pos) * c_pos - p_neg * c_neg)


@move_centre.random_cases
def _(rng: Random, size: int) -> Case:
    vectors = [rng.choices([-1.0, -0.5, 0.0, 0.5, 1.0, 2.0], k=size) for _ in range(3)]
    return *np.array(vectors), rng.choice([0.1, 0.25, 0.5])


@move_centre.mistake("you went uphill. Move towards the true context, and away from the noise.")
def _(w: np.ndarray, c_pos: np.ndarray, c_neg: np.ndarray, rate: float) -> np.ndarray:
    return move_centre.solution(w, c_pos, c_neg, -rate)


@move_centre.mistake("you left out the rate.")
def _(w: np.ndarray, c_pos: np.ndarray, c_neg: np.ndarray, rate: float) -> np.ndarray:
    return move_centre.solution(w, c_pos, c_neg, 1)


@move_centre.mistake("the pull towards the true context is its error, 1 − σ, and not σ.")
def _(w: np.ndarray, c_pos: np.ndarray, c_neg: np.ndarray, rate: float) -> np.ndarray:
    return w + rate * (sigmoid(c_pos @ w) * c_pos - sigmoid(c_neg @ w) * c_neg)


@move_centre.mistake("you moved towards the noise word. Its error is 0 − σ, which is negative.")
def _(w: np.ndarray, c_pos: np.ndarray, c_neg: np.ndarray, rate: float) -> np.ndarray:
    return w + rate * (sigmoid(-c_pos @ w) * c_pos + sigmoid(c_neg @ w) * c_neg)


@move_centre.mistake("for the noise word y is 0, so the push is σ, and not 1 − σ.")
def _(w: np.ndarray, c_pos: np.ndarray, c_neg: np.ndarray, rate: float) -> np.ndarray:
    return w + rate * (sigmoid(-c_pos @ w) * c_pos - sigmoid(-c_neg @ w) * c_neg)


@move_centre.mistake("the rate multiplies the push from the noise word too.")
def _(w: np.ndarray, c_pos: np.ndarray, c_neg: np.ndarray, rate: float) -> np.ndarray:
    return w + rate * sigmoid(-c_pos @ w) * c_pos - sigmoid(c_neg @ w) * c_neg


@move_centre.mistake("you left out the push away from the noise word.")
def _(w: np.ndarray, c_pos: np.ndarray, c_neg: np.ndarray, rate: float) -> np.ndarray:
    return move_centre.solution(w, c_pos, 0 * c_neg, rate)


@move_centre.mistake("you moved w between the two guesses. Make both with the old w.")
def _(w: np.ndarray, c_pos: np.ndarray, c_neg: np.ndarray, rate: float) -> np.ndarray:
    intermediate_w = move_centre.solution(w, c_pos, 0 * c_neg, rate)
    return move_centre.solution(intermediate_w, 0 * c_pos, c_neg, rate)


@move_centre.mistake("that is the step. Add it to w.")
def _(w: np.ndarray, c_pos: np.ndarray, c_neg: np.ndarray, rate: float) -> np.ndarray:
    return move_centre.solution(w, c_pos, c_neg, rate) - w
