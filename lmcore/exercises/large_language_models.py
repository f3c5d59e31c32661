"""Exercises for the lesson on large language models."""

import math
from random import Random

from lmcore.exercises.checker import Case, Checker

check = Checker()
Vector = list[float]


@check.exercise(
    cases=[([0.5, 0.125], "go on"), ([0.25], "a"), ([0.5, 0.25], "café")],
    hints=[
        "Each token costs math.log2(1 / p) bits. Add those up.",
        "The number of bytes is len(text.encode()), in UTF-8. An é is two bytes.",
    ],
)
def compute_bits_per_byte(probs: Vector, text: str) -> float:
    return sum(math.log2(1 / p) for p in probs) / len(text.encode())


@compute_bits_per_byte.random_cases
def _(rng: Random, size: int) -> Case:
    words = rng.choices(["the", "sea", "año", "día", "to", "naïve", "€"], k=size)
    return [rng.choice([0.5, 0.25, 0.2, 0.1, 0.05]) for _ in words], " ".join(words)


@compute_bits_per_byte.mistake("len(text) counts characters. Encode the text, and count its bytes.")
def _(probs: Vector, text: str) -> float:
    return sum(-math.log2(p) for p in probs) / len(text)


@compute_bits_per_byte.mistake("that is bits a token. Divide by the number of bytes.")
def _(probs: Vector, text: str) -> float:
    return sum(-math.log2(p) for p in probs) / len(probs)


@compute_bits_per_byte.mistake("that is the total. Divide it by the number of bytes.")
def _(probs: Vector, text: str) -> float:
    return sum(-math.log2(p) for p in probs)


@compute_bits_per_byte.mistake("the sign is wrong. Surprisal is log2(1 / p), or minus log2(p).")
def _(probs: Vector, text: str) -> float:
    return -compute_bits_per_byte.solution(probs, text)


@compute_bits_per_byte.mistake("that is the natural logarithm. Bits need math.log2.")
def _(probs: Vector, text: str) -> float:
    return compute_bits_per_byte.solution(probs, text) * math.log(2)


@check.exercise(
    cases=[
        ([1, 0], [[0, 1], [2, 0], [1, 1]], 2),
        ([1, 0], [[0, 1], [2, 0], [1, 1]], 1),
        ([1], [[1], [2]], 0),
        ([1, 0, 2], [[1, 1, 0], [0, 1, 1]], 1),
    ],
    hints=[
        "Score each key in keys[: position + 1] by its dot product with the query.",
        "Divide each score by math.sqrt(len(query)), and then take the softmax.",
        "The later tokens get weight 0, so the result is as long as keys.",
    ],
)
def compute_attention_weights(query: Vector, keys: list[Vector], position: int) -> Vector:
    scores = [math.sumprod(query, key) / math.sqrt(len(query)) for key in keys[: position + 1]]
    powers = [math.exp(score) for score in scores] + [0.0] * (len(keys) - position - 1)
    return [power / sum(powers) for power in powers]


@compute_attention_weights.random_cases
def _(rng: Random, size: int) -> Case:
    dimension = rng.randint(1, 4)
    query, *keys = ([rng.randint(-1, 2) for _ in range(dimension)] for _ in range(size + 2))
    return query, keys, rng.randrange(len(keys))


@compute_attention_weights.mistake("a token saw the future. Tokens after position get weight 0.")
def _(query: Vector, keys: list[Vector], position: int) -> Vector:
    return compute_attention_weights.solution(query, keys, len(keys) - 1)


@compute_attention_weights.mistake("divide each dot product by the square root of len(query).")
def _(query: Vector, keys: list[Vector], position: int) -> Vector:
    return compute_attention_weights.solution(
        [q * len(query) ** 0.5 for q in query], keys, position
    )


@compute_attention_weights.mistake("you divided by the dimension. Divide by its square root.")
def _(query: Vector, keys: list[Vector], position: int) -> Vector:
    return compute_attention_weights.solution(
        [q / len(query) ** 0.5 for q in query], keys, position
    )


@compute_attention_weights.mistake("you masked after the softmax, so the weights do not sum to 1.")
def _(query: Vector, keys: list[Vector], position: int) -> Vector:
    weights = compute_attention_weights.solution(query, keys, len(keys) - 1)
    return [weight * (i <= position) for i, weight in enumerate(weights)]


@compute_attention_weights.mistake("a score of 0 is no mask, since exp(0) is 1. Use -math.inf.")
def _(query: Vector, keys: list[Vector], position: int) -> Vector:
    zeroed = [[k * (i <= position) for k in key] for i, key in enumerate(keys)]
    return compute_attention_weights.solution(query, zeroed, len(keys) - 1)


@compute_attention_weights.mistake("the weights are right, but add a 0 for each later token.")
def _(query: Vector, keys: list[Vector], position: int) -> Vector:
    return compute_attention_weights.solution(query, keys[: position + 1], position)


@check.exercise(
    cases=[
        (["of", "the"], ["of", "a", "day"]),
        (["of", "the"], ["of", "the", "day"]),
        (["in", "the"], ["of", "the", "day"]),
        ([], ["of"]),
    ],
    hints=[
        "Count the drafts that equal their choices, and stop at the first that does not.",
        "Keep that many choices, and one more.",
    ],
)
def accept_drafts(drafts: list[str], choices: list[str]) -> list[str]:
    count = 0
    while count < len(drafts) and drafts[count] == choices[count]:
        count += 1
    return choices[: count + 1]


@accept_drafts.random_cases
def _(rng: Random, size: int) -> Case:
    words = ["we", "the", "of", "a", "day"]
    choices = rng.choices(words, k=size + 1)
    return [word if rng.random() < 0.7 else rng.choice(words) for word in choices[:-1]], choices


@accept_drafts.mistake("add the large model's own next token. Every pass gives at least one.")
def _(drafts: list[str], choices: list[str]) -> list[str]:
    return accept_drafts.solution(drafts, choices)[:-1]


@accept_drafts.mistake("when every draft is accepted, the last choice is valid too. Keep it.")
def _(drafts: list[str], choices: list[str]) -> list[str]:
    return accept_drafts.solution(drafts, choices)[: len(drafts)]


@accept_drafts.mistake("stop at the first mismatch. Later choices assume the rejected draft.")
def _(drafts: list[str], choices: list[str]) -> list[str]:
    return [draft for draft, choice in zip(drafts, choices) if draft == choice] + choices[-1:]


@accept_drafts.mistake("after a mismatch, add the choice at that position, and not the last one.")
def _(drafts: list[str], choices: list[str]) -> list[str]:
    return accept_drafts.solution(drafts, choices)[:-1] + choices[-1:]


@check.exercise(
    cases=[
        (0.0, 1.0, [0.5, 0.25, 0.25], 1),
        (0.5, 0.25, [0.5, 0.25, 0.25], 0),
        (0.5, 0.25, [0.25, 0.25, 0.5], 2),
    ],
    hints=[
        "The outcomes before this one take a share sum(probs[:index]) of the interval.",
        "Both that share and probs[index] are shares of width, so multiply them by it.",
    ],
)
def narrow_interval(low: float, width: float, probs: Vector, index: int) -> tuple[float, float]:
    return low + width * sum(probs[:index]), width * probs[index]


@narrow_interval.random_cases
def _(rng: Random, size: int) -> Case:
    edges = [0, *sorted(rng.sample(range(1, 16), size)), 16]
    probs = [(end - start) / 16 for start, end in zip(edges, edges[1:])]
    return rng.choice([0.0, 0.25, 0.5]), rng.choice([0.5, 0.25]), probs, rng.randrange(len(probs))


@narrow_interval.mistake("skip only the outcomes before this one: probs[:index].")
def _(low: float, width: float, probs: Vector, index: int) -> tuple[float, float]:
    return low + width * sum(probs[: index + 1]), width * probs[index]


@narrow_interval.mistake("the skipped outcomes take a share of width, so multiply by it.")
def _(low: float, width: float, probs: Vector, index: int) -> tuple[float, float]:
    return low + sum(probs[:index]), width * probs[index]


@narrow_interval.mistake("move low with the old width, before you shrink it.")
def _(low: float, width: float, probs: Vector, index: int) -> tuple[float, float]:
    return low + width * probs[index] * sum(probs[:index]), width * probs[index]


@narrow_interval.mistake("you returned the upper end. Return the new width.")
def _(low: float, width: float, probs: Vector, index: int) -> tuple[float, float]:
    return low + width * sum(probs[:index]), low + width * sum(probs[: index + 1])
