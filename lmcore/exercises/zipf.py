"""Exercises for the lesson on Zipf's law."""

import math
from collections import Counter
from random import Random

from lmcore.exercises.checker import Case, Checker

check = Checker()
TEXTS = ["a b a", "b a a c", "to be or not to be", "one fish two fish red fish blue fish"]
TOKENS = [text.split() for text in TEXTS]


@check.exercise(
    cases=[(tokens, k) for tokens in TOKENS for k in (1, 2)],
    hints=[
        "Counter(tokens).most_common(k) gives the k most frequent types as (word, count) pairs.",
        "Add up the counts in those pairs, and divide by the number of tokens.",
    ],
)
def coverage(tokens: list[str], k: int) -> float:
    top = Counter(tokens).most_common(k)
    return sum(count for word, count in top) / len(tokens)


@coverage.random_cases
def _(rng: Random, size: int) -> Case:
    tokens = rng.choices(["a", "b", "c", "ab"], k=2 * size)
    return tokens, rng.randint(1, len(set(tokens)))


@coverage.mistake("you divided by the number of types. Coverage is a share of the tokens.")
def _(tokens: list[str], k: int) -> float:
    return sum(count for _, count in Counter(tokens).most_common(k)) / len(set(tokens))


@coverage.mistake("you took the first k types that appear, and not the k most frequent.")
def _(tokens: list[str], k: int) -> float:
    return sum(list(Counter(tokens).values())[:k]) / len(tokens)


@coverage.mistake("that is a count. Divide it by the number of tokens to get a share.")
def _(tokens: list[str], k: int) -> float:
    return sum(count for _, count in Counter(tokens).most_common(k))


@coverage.mistake("that is the share of the types. Add up their counts to get a share of tokens.")
def _(tokens: list[str], k: int) -> float:
    return k / len(set(tokens))


@coverage.mistake("that is a percentage. Return a share between 0 and 1.")
def _(tokens: list[str], k: int) -> float:
    return 100 * coverage.solution(tokens, k)


@check.exercise(
    cases=[(1, 8, 2, 2), (1, 100, 100, 10), (10, 440, 1000, 4), (2, 90, 6, 30)],
    hints=[
        "On log-log axes the two points are (log r1, log f1) and (log r2, log f2).",
        "The slope is the change in log f over the change in log r, and α is minus the slope.",
    ],
)
def zipf_alpha(r1: int, f1: int, r2: int, f2: int) -> float:
    slope = (math.log(f2) - math.log(f1)) / (math.log(r2) - math.log(r1))
    return -slope


@zipf_alpha.random_cases
def _(rng: Random, size: int) -> Case:
    r1, r2 = sorted(rng.sample(range(1, 5 * size), 2))
    f2, f1 = sorted(rng.sample(range(1, 20 * size), 2))
    return r1, f1, r2, f2


@zipf_alpha.mistake("that is the slope of the line. α is minus the slope, so it is positive.")
def _(r1: int, f1: int, r2: int, f2: int) -> float:
    return math.log(f2 / f1) / math.log(r2 / r1)


@zipf_alpha.mistake("you used the raw ranks and counts. The line is straight only after logs.")
def _(r1: int, f1: int, r2: int, f2: int) -> float:
    return (f1 - f2) / (r2 - r1)


@zipf_alpha.mistake("the two ratios are right, but you need the logarithm of each.")
def _(r1: int, f1: int, r2: int, f2: int) -> float:
    return (f1 / f2) / (r2 / r1)


@zipf_alpha.mistake("that works only when the rank doubles. Divide by the log of the ranks' ratio.")
def _(r1: int, f1: int, r2: int, f2: int) -> float:
    return math.log2(f1 / f2)


@zipf_alpha.mistake("the fraction is upside down. The counts go on top, and the ranks below.")
def _(r1: int, f1: int, r2: int, f2: int) -> float:
    return math.log(r2 / r1) / math.log(f1 / f2)


@check.exercise(
    cases=[(tokens, n) for tokens in TOKENS for n in (1, 2)] + [("a b c a b c a d".split(), 3)],
    hints=[
        "The n-gram that starts at position i is tuple(tokens[i:i + n]). Count those.",
        "There are len(tokens) - n + 1 starting positions.",
        "Divide the number of counts that equal 1 by the number of distinct n-grams.",
    ],
)
def share_seen_once(tokens: list[str], n: int) -> float:
    counts = Counter(tuple(tokens[i : i + n]) for i in range(len(tokens) - n + 1))
    return sum(count == 1 for count in counts.values()) / len(counts)


@share_seen_once.random_cases
def _(rng: Random, size: int) -> Case:
    return rng.choices(["a", "aa", "b"], k=2 * size + 1), rng.randint(1, 3)


@share_seen_once.mistake('joined into one string, "a" "aa" and "aa" "a" look alike. Use tuples.')
def _(tokens: list[str], n: int) -> float:
    counts = Counter("".join(tokens[i : i + n]) for i in range(len(tokens) - n + 1))
    return list(counts.values()).count(1) / len(counts)


def _compute_singleton_share(tokens: list[str], n: int, starts: range) -> float:
    counts = list(Counter(tuple(tokens[i : i + n]) for i in starts).values())
    return counts.count(1) / len(counts)


@share_seen_once.mistake("you divided by the number of n-gram tokens, and not of n-gram types.")
def _(tokens: list[str], n: int) -> float:
    grams = [tuple(tokens[i : i + n]) for i in range(len(tokens) - n + 1)]
    return list(Counter(grams).values()).count(1) / len(grams)


@share_seen_once.mistake("you missed the last n-gram. It starts at position len(tokens) - n.")
def _(tokens: list[str], n: int) -> float:
    return _compute_singleton_share(tokens, n, range(len(tokens) - n))


@share_seen_once.mistake("you ran off the end, and counted pieces shorter than n as n-grams.")
def _(tokens: list[str], n: int) -> float:
    return _compute_singleton_share(tokens, n, range(len(tokens)))


@share_seen_once.mistake("your n-grams do not overlap. Move on one token at a time, not n.")
def _(tokens: list[str], n: int) -> float:
    return _compute_singleton_share(tokens, n, range(0, len(tokens) - n + 1, n))
