"""Exercises for the lesson on perplexity."""

import math
from random import Random

import numpy as np

from lmcore.exercises.checker import Case, Checker
from lmcore.ngram import edit_table

check = Checker()


def _sample_distribution(rng: Random, outcome_count: int, min_count: int) -> list[float]:
    """Sample multiples of 1/20 that sum to 1, with at least `min_count` twentieths each."""
    samples = rng.choices(
        range(outcome_count),
        [rng.random() ** 2 for _ in range(outcome_count)],
        k=20 - min_count * outcome_count,
    )
    return [(min_count + samples.count(i)) / 20 for i in range(outcome_count)]


@check.exercise(
    cases=[([0.5, 0.5],), ([0.5, 0.25, 0.25],), ([0.9, 0.1],), ([0.25, 0.0, 0.75],)],
    hints=[
        "Each outcome adds p * math.log2(1 / p).",
        "An outcome with p = 0 never happens, so it adds nothing. Skip it.",
    ],
)
def entropy(probs: list[float]) -> float:
    return sum(p * math.log2(1 / p) for p in probs if p > 0)


@entropy.random_cases
def _(rng: Random, size: int) -> Case:
    return (_sample_distribution(rng, size + 1, 0),)


@entropy.mistake("0 × log 0 is nan in NumPy. Leave out the outcomes with p = 0: they add nothing.")
def _(probs: list[float]) -> float:
    with np.errstate(all="ignore"):
        return float(-np.sum(probs * np.log2(probs)))


@entropy.mistake("the sign is wrong. Surprisal is log2(1 / p), which is minus log2(p).")
def _(probs: list[float]) -> float:
    return -entropy.solution(probs)


@entropy.mistake("that is the natural logarithm. Bits need math.log2.")
def _(probs: list[float]) -> float:
    return entropy.solution(probs) * math.log(2)


@entropy.mistake("you took a plain average. Weigh each surprisal by its own probability.")
def _(probs: list[float]) -> float:
    return sum(-math.log2(p) for p in probs if p) / len(probs)


@entropy.mistake("1 / p fails when p is 0. Skip that outcome: it adds nothing.")
def _(probs: list[float]) -> float:
    return sum(p * math.log2(1 / p) for p in probs)


@entropy.mistake("a probability of 0 breaks your code. Skip it: it adds nothing.")
def _(probs: list[float]) -> float:
    return sum(-p * math.log2(p) for p in probs)


@check.exercise(
    cases=[([0.5, 0.5], [0.5, 0.5]), ([0.75, 0.25], [0.5, 0.5]), ([0.5, 0.5], [0.2, 0.8])],
    hints=[
        "zip(p, q) pairs each outcome's true probability with the model's.",
        "The model sets the length, log2(1 / q). The truth sets how often you pay it.",
    ],
)
def cross_entropy(p: list[float], q: list[float]) -> float:
    return sum(p_x * math.log2(1 / q_x) for p_x, q_x in zip(p, q))


@cross_entropy.random_cases
def _(rng: Random, size: int) -> Case:
    return _sample_distribution(rng, size + 1, 1), _sample_distribution(rng, size + 1, 1)


@cross_entropy.mistake("you swapped p and q. The model's q goes inside the logarithm.")
def _(p: list[float], q: list[float]) -> float:
    return cross_entropy.solution(q, p)


@cross_entropy.mistake("a code's length is log2(1 / q), and not 1 / q.")
def _(p: list[float], q: list[float]) -> float:
    return sum(p_x / q_x for p_x, q_x in zip(p, q))


@cross_entropy.mistake("that is only the waste. Add the entropy of p to it.")
def _(p: list[float], q: list[float]) -> float:
    return cross_entropy.solution(p, q) - entropy.solution(p)


@check.exercise(
    cases=[([[0.25, 0.25]],), ([[0.5, 0.125]],), ([[0.5], [0.1, 0.2, 0.1]],), ([[0.01] * 200],)],
    hints=[
        "Put the surprisals of all the tokens, from all the sentences, in one list.",
        "The perplexity is 2 to the power of their mean.",
    ],
)
def text_perplexity(probs: list[list[float]]) -> float:
    bits = [math.log2(1 / p) for sentence in probs for p in sentence]
    return 2 ** (sum(bits) / len(bits))


@text_perplexity.random_cases
def _(rng: Random, size: int) -> Case:
    values = [0.5, 0.25, 0.2, 0.1, 1.0]
    return ([rng.choices(values, k=rng.randint(1, 3)) for _ in range(size)],)


@text_perplexity.mistake("you averaged the sentences' perplexities. Pool the bits of all tokens.")
def _(probs: list[list[float]]) -> float:
    return sum(text_perplexity.solution([sentence]) for sentence in probs) / len(probs)


@text_perplexity.mistake("that is the cross-entropy. Raise 2 to that power.")
def _(probs: list[list[float]]) -> float:
    return math.log2(text_perplexity.solution(probs))


@text_perplexity.mistake("you multiplied the probabilities, and they underflowed. Add logarithms.")
def _(probs: list[list[float]]) -> float:
    tokens = [p for sentence in probs for p in sentence]
    return math.prod(tokens) ** (-1 / len(tokens))


@text_perplexity.mistake("you divided the bits by the sentences. Divide by the tokens.")
def _(probs: list[list[float]]) -> float:
    return 2 ** (sum(-math.log2(p) for sentence in probs for p in sentence) / len(probs))


@text_perplexity.mistake("the sign is wrong. Surprisal is log2(1 / p), which is minus log2(p).")
def _(probs: list[list[float]]) -> float:
    return 1 / text_perplexity.solution(probs)


@text_perplexity.mistake("you mixed bases: natural logarithms, and then a power of 2.")
def _(probs: list[list[float]]) -> float:
    return 2 ** math.log(text_perplexity.solution(probs))


@check.exercise(
    cases=[(4, 10, 10), (256, 10, 50), (200, 1000, 5500)],
    hints=[
        "math.log2(perplexity) is the number of bits for each token.",
        "Find the bits for the whole text, and share them among its characters.",
    ],
)
def bits_per_character(perplexity: float, tokens: int, characters: int) -> float:
    return math.log2(perplexity) * tokens / characters


@bits_per_character.random_cases
def _(rng: Random, size: int) -> Case:
    tokens = rng.randint(1, 5 * size)
    return rng.randint(2, 50 * size), tokens, rng.randint(tokens, 6 * tokens)


@bits_per_character.mistake("those are bits for each token. Share the total among the characters.")
def _(perplexity: float, tokens: int, characters: int) -> float:
    return math.log2(perplexity)


@bits_per_character.mistake("log2(perplexity) is for one token. Multiply by the tokens first.")
def _(perplexity: float, tokens: int, characters: int) -> float:
    return math.log2(perplexity) / characters


@bits_per_character.mistake("that is upside down. Multiply by tokens, and divide by characters.")
def _(perplexity: float, tokens: int, characters: int) -> float:
    return math.log2(perplexity) * characters / tokens


@bits_per_character.mistake("perplexities cannot be shared out, but bits can. Take log2 first.")
def _(perplexity: float, tokens: int, characters: int) -> float:
    return perplexity * tokens / characters


@check.exercise(
    cases=[("a", ""), ("", "ab"), ("a", "b"), ("at", "cut"), ("form", "from"), ("spelt", "sleep")],
    hints=[
        "You need only the row above. The first is 0, 1, ..., len(target).",
        "Row i starts with i. Each later cell is the least of three: the cell above plus 1, the "
        "cell to the left plus 1, and the cell above and to the left plus 0 or 1.",
    ],
)
def edit_distance(source: str, target: str) -> int:
    above = list(range(len(target) + 1))
    for i, old in enumerate(source, 1):
        row = [i]
        for j, new in enumerate(target, 1):
            row.append(min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (old != new)))
        above = row
    return above[-1]


@edit_distance.random_cases
def _(rng: Random, size: int) -> Case:
    return tuple("".join(rng.choices("abc", k=rng.randint(size - 1, size + 1))) for _ in "st")


@edit_distance.large_cases(
    "you work out the same prefixes again and again. Fill a table.", up_to=40
)
def _(rng: Random, size: int) -> Case:
    return "".join(rng.choices("abcd", k=size)), "".join(rng.choices("defg", k=size))


@edit_distance.mistake("a substitution costs 1 here, and not 2.")
def _(source: str, target: str) -> int:
    return edit_table(source, target, substitution=2)[-1][-1]


@edit_distance.mistake("you compared place by place. One insertion can shift all that follows.")
def _(source: str, target: str) -> int:
    return sum(a != b for a, b in zip(source, target)) + abs(len(source) - len(target))


@edit_distance.mistake("you charged for keeping a letter. Where the two are the same, it is free.")
def _(source: str, target: str) -> int:
    return max(len(source), len(target))


@edit_distance.mistake("the first row and column are not 0. From nothing, j letters cost j.")
def _(source: str, target: str) -> int:
    ends = [(source[i:], target) for i in range(len(source) + 1)]
    ends += [(source, target[j:]) for j in range(len(target) + 1)]
    return min(edit_distance.solution(*pair) for pair in ends)
