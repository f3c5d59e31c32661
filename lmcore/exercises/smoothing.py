"""Exercises for the lesson on smoothing."""

from collections import Counter
from random import Random

from lmcore.exercises.checker import Case, Checker

check = Checker()
Counts = dict[str, int]
Bigrams = list[tuple[str, str]]
FOLLOWERS = {"b": 2, "c": 1}
WORDS = ["a", "b", "ab", "c", "d", "e"]


def _sample_counts(rng: Random, size: int) -> Counts:
    return {word: rng.randint(1, 4) for word in rng.sample(WORDS, size)}


@check.exercise(
    cases=[("b", FOLLOWERS, 5, 1), ("a", FOLLOWERS, 5, 1), ("c", FOLLOWERS, 10, 0.5)]
    + [("a", {}, 4, 0.1)],
    hints=[
        "followers.get(word, 0) is the count, and sum(followers.values()) is the history's total.",
        "Each of the V outcomes gains k, so the total gains k * V.",
    ],
)
def add_k(word: str, followers: Counts, V: int, k: float) -> float:
    return (followers.get(word, 0) + k) / (sum(followers.values()) + k * V)


@add_k.random_cases
def _(rng: Random, size: int) -> Case:
    return (
        rng.choice(WORDS),
        _sample_counts(rng, size - 1),
        rng.randint(6, 9),
        rng.choice([0.1, 0.5, 2]),
    )


@add_k.mistake("you added V to the total. Each of the V outcomes gained k, so add k * V.")
def _(word: str, followers: Counts, V: int, k: float) -> float:
    return (followers.get(word, 0) + k) / (sum(followers.values()) + V)


@add_k.mistake("you added k to the total only once. It was added to every one of the V outcomes.")
def _(word: str, followers: Counts, V: int, k: float) -> float:
    return (followers.get(word, 0) + k) / (sum(followers.values()) + k)


@add_k.mistake("len(followers) counts different words. The total is the sum of their counts.")
def _(word: str, followers: Counts, V: int, k: float) -> float:
    return (followers.get(word, 0) + k) / (len(followers) + k * V)


@add_k.mistake("you added k only for the seen words. All V outcomes get it.")
def _(word: str, followers: Counts, V: int, k: float) -> float:
    return add_k.solution(word, followers, len(followers), k)


@add_k.mistake("an unseen word is not in followers. Its count is followers.get(word, 0).")
def _(word: str, followers: Counts, V: int, k: float) -> float:
    return (followers[word] + k) / (sum(followers.values()) + k * V)


CATCH = {"carp": 10, "perch": 3, "whitefish": 2, "trout": 1, "salmon": 1, "eel": 1}


@check.exercise(
    cases=[({"a": 1, "b": 1, "c": 1, "d": 2}, 1), (CATCH, 1), (CATCH, 2), (CATCH, 3)],
    hints=[
        "Counter(counts.values()) counts the counts: entry r is how many were seen r times.",
        "Multiply r + 1 by the number seen r + 1 times, and divide by the number seen r times.",
    ],
)
def adjusted_count(counts: Counts, r: int) -> float:
    N = Counter(counts.values())
    return (r + 1) * N[r + 1] / N[r]


@adjusted_count.random_cases
def _(rng: Random, size: int) -> Case:
    counts = _sample_counts(rng, size)
    return counts, rng.choice(list(counts.values()))


@adjusted_count.mistake(
    "you multiplied by r. Things seen r + 1 times make (r + 1) × N[r + 1] tokens."
)
def _(counts: Counts, r: int) -> float:
    return adjusted_count.solution(counts, r) * r / (r + 1)


@adjusted_count.mistake("if no type was seen r + 1 times, N[r + 1] is 0. A Counter knows that.")
def _(counts: Counts, r: int) -> float:
    N = dict(Counter(counts.values()))
    return (r + 1) * N[r + 1] / N[r]


@adjusted_count.mistake("you divided by all the tokens. Divide by N[r], the types seen r times.")
def _(counts: Counts, r: int) -> float:
    return (r + 1) * Counter(counts.values())[r + 1] / sum(counts.values())


@adjusted_count.mistake("that is the probability. Leave it as a count: do not divide by the total.")
def _(counts: Counts, r: int) -> float:
    return adjusted_count.solution(counts, r) / sum(counts.values())


PAIRS = [("san", "francisco")] * 3 + [("my", "glasses"), ("his", "glasses"), ("my", "hat")]


@check.exercise(
    cases=[("b", [("a", "b"), ("a", "b"), ("b", "c")])]
    + [(word, PAIRS) for word in ("francisco", "glasses", "my")],
    hints=[
        "Repeats do not matter here, so start from set(bigrams).",
        "Count the bigram types that end in the word, and divide by the number of bigram types.",
    ],
)
def continuation_prob(word: str, bigrams: Bigrams) -> float:
    types = set(bigrams)
    return sum(second == word for first, second in types) / len(types)


@continuation_prob.random_cases
def _(rng: Random, size: int) -> Case:
    bigrams = [(rng.choice(WORDS[:3]), rng.choice(WORDS[:3])) for _ in range(size + 1)]
    return rng.choice(WORDS[:3]), bigrams


@continuation_prob.mistake("you counted tokens, which gives the plain unigram. Count types.")
def _(word: str, bigrams: Bigrams) -> float:
    return sum(second == word for _, second in bigrams) / len(bigrams)


@continuation_prob.mistake("you counted the words that follow it. Count those that come before it.")
def _(word: str, bigrams: Bigrams) -> float:
    return continuation_prob.solution(word, [(second, first) for first, second in bigrams])


@continuation_prob.mistake("you counted repeats on top. Each different pair counts once.")
def _(word: str, bigrams: Bigrams) -> float:
    return sum(second == word for _, second in bigrams) / len(set(bigrams))


@continuation_prob.mistake("you divided by the bigram tokens. Divide by the bigram types.")
def _(word: str, bigrams: Bigrams) -> float:
    return sum(second == word for _, second in set(bigrams)) / len(bigrams)


@check.exercise(
    cases=[("b", FOLLOWERS, 2 / 7, 0.75), ("a", FOLLOWERS, 2 / 7, 0.75), ("b", {"b": 9}, 0.1, 0.5)],
    hints=[
        "The first term is the word's count less D, but never below 0, over the history's total.",
        "D was taken from each different follower, so the weight is D * len(followers) / total.",
    ],
)
def kneser_ney(word: str, followers: Counts, continuation: float, D: float) -> float:
    total = sum(followers.values())
    discounted = max(followers.get(word, 0) - D, 0) / total
    weight = D * len(followers) / total
    return discounted + weight * continuation


@kneser_ney.random_cases
def _(rng: Random, size: int) -> Case:
    continuation, D = rng.choice([0.1, 0.2, 0.5]), rng.choice([0.25, 0.5, 0.75, 1])
    return rng.choice(WORDS), _sample_counts(rng, size), continuation, D


@kneser_ney.mistake("an unseen word's count went below 0. Use max(count - D, 0).")
def _(word: str, followers: Counts, continuation: float, D: float) -> float:
    count = followers.get(word, 0)
    return (count - D + D * len(followers) * continuation) / sum(followers.values())


@kneser_ney.mistake("you handed out D only once. It was taken from every different follower.")
def _(word: str, followers: Counts, continuation: float, D: float) -> float:
    return (max(followers.get(word, 0) - D, 0) + D * continuation) / sum(followers.values())


@kneser_ney.mistake("the weight is not D. It is the mass freed: D * len(followers) / total.")
def _(word: str, followers: Counts, continuation: float, D: float) -> float:
    return kneser_ney.solution(word, followers, 0, D) + D * continuation


@kneser_ney.mistake("you backed off only for unseen words. Seen words get their share too.")
def _(word: str, followers: Counts, continuation: float, D: float) -> float:
    return kneser_ney.solution(word, followers, continuation * (word not in followers), D)
