"""Exercises for the lesson on subwords."""

import math
from collections import Counter
from collections.abc import Callable
from random import Random

from lmcore.exercises.checker import Case, Checker

check = Checker()
Pair = tuple[str, str]
Counted = list[tuple[list[str], int]]
TOKENS = ["a", "a", "b", "b", "ab", "ba"]


@check.exercise(
    cases=[
        ([(["a", "b"], 3)],),
        ([(["a", "a", "a"], 1)],),
        ([(["a", "b"], 1), (["c", "a", "b"], 2)],),
        ([(["lo", "w"], 5), (["lo", "w", "e", "r"], 2), (["a"], 9)],),
    ],
    hints=[
        "zip(tokens, tokens[1:]) gives each token with the one after it.",
        "Start from an empty Counter, and add the word's count for each of its pairs.",
    ],
)
def count_pairs(words: Counted) -> dict[Pair, int]:
    pairs: Counter[Pair] = Counter()
    for tokens, count in words:
        for pair in zip(tokens, tokens[1:]):
            pairs[pair] += count
    return pairs


@count_pairs.random_cases
def _(rng: Random, size: int) -> Case:
    words = {tuple(rng.choices(TOKENS, k=rng.randint(1, size + 1))): 0 for _ in range(size)}
    return ([(list(word), rng.randint(1, 9)) for word in words],)


@count_pairs.mistake("you added 1 for each pair. Add the number of times that the word occurs.")
def _(words: Counted) -> dict[Pair, int]:
    return count_pairs.solution([(tokens, 1) for tokens, _ in words])


@count_pairs.mistake("you replaced a pair's count when you met it again. Add to it.")
def _(words: Counted) -> dict[Pair, int]:
    return {pair: count for tokens, count in words for pair in zip(tokens, tokens[1:])}


@count_pairs.mistake("you stepped two tokens at a time. Pairs overlap: a b c has a b and b c.")
def _(words: Counted) -> dict[Pair, int]:
    halves = [(tokens[i : i + 2], n) for tokens, n in words for i in range(0, len(tokens), 2)]
    return count_pairs.solution(halves)


@count_pairs.mistake("your keys are joined strings. Keep each pair as a tuple of two tokens.")
def _(words: Counted) -> dict[str, int]:
    return {left + right: n for (left, right), n in count_pairs.solution(words).items()}


@count_pairs.mistake("you counted a pair once in each word. Count every place where it stands.")
def _(words: Counted) -> dict[Pair, int]:
    once = [(list(pair), n) for tokens, n in words for pair in set(zip(tokens, tokens[1:]))]
    return count_pairs.solution(once)


@count_pairs.mistake("you paired letters. A token such as lo is one unit, so do not split it.")
def _(words: Counted) -> dict[Pair, int]:
    return count_pairs.solution([(list("".join(tokens)), n) for tokens, n in words])


@check.exercise(
    cases=[
        (["a", "b"], ("a", "b")),
        (["a", "b", "c"], ("a", "b")),
        (["a", "a", "a"], ("a", "a")),
        (["ca", "b", "a", "b"], ("a", "b")),
        (["a", "bc", "ab", "c"], ("ab", "c")),
        (list("banana"), ("a", "n")),
    ],
    hints=[
        "Walk along with an index i in a while loop, and build a new list.",
        "If the pair starts at i, append the joined token and move on by 2. If not, append "
        "tokens[i] and move on by 1.",
    ],
)
def merge(tokens: list[str], pair: Pair) -> list[str]:
    merged, i = [], 0
    while i < len(tokens):
        if tuple(tokens[i : i + 2]) == pair:
            merged.append(tokens[i] + tokens[i + 1])
            i += 2
        else:
            merged.append(tokens[i])
            i += 1
    return merged


@merge.random_cases
def _(rng: Random, size: int) -> Case:
    return rng.choices(TOKENS, k=size + 1), tuple(rng.choices(TOKENS, k=2))


@merge.mistake("you merged only the first place. Merge the pair everywhere.")
def _(tokens: list[str], pair: Pair) -> list[str]:
    for i in range(len(tokens) - 1):
        if (tokens[i], tokens[i + 1]) == pair:
            return [*tokens[:i], "".join(pair), *tokens[i + 2 :]]
    return tokens


@merge.mistake("the last token is lost. It starts no pair, but it is still part of the word.")
def _(tokens: list[str], pair: Pair) -> list[str]:
    merged = merge.solution(tokens, pair)
    return merged[:-1] if merged[-1] == tokens[-1] else merged


@merge.mistake("you used the pair's second token again. After a merge, move on by two.")
def _(tokens: list[str], pair: Pair) -> list[str]:
    return [a + b if (a, b) == pair else a for a, b in zip(tokens, [*tokens[1:], ""])]


@merge.mistake("you replaced text, so the a at the end of ca matched. Compare whole tokens.")
def _(tokens: list[str], pair: Pair) -> list[str]:
    return " ".join(tokens).replace(" ".join(pair), "".join(pair)).split()


@merge.mistake("you compared joined strings, but a bc is not the pair ab c. Compare each token.")
def _(tokens: list[str], pair: Pair) -> list[str]:
    merged, i = [], 0
    while i < len(tokens):
        step = 2 if i + 1 < len(tokens) and tokens[i] + tokens[i + 1] == "".join(pair) else 1
        merged.append("".join(tokens[i : i + step]))
        i += step
    return merged


@merge.mistake("nothing was merged. A list never equals a tuple, so compare tuple(...) with pair.")
def _(tokens: list[str], pair: Pair) -> list[str]:
    return tokens


@merge.mistake("you looked past the end of the list. The last token has no token after it.")
def _(tokens: list[str], pair: Pair) -> list[str]:
    merged = merge.solution(tokens, pair)
    if merged[-1] == tokens[-1]:
        raise IndexError("list index out of range")
    return merged


@merge.mistake("you looked past the end of the list, after a last token that could begin the pair.")
def _(tokens: list[str], pair: Pair) -> list[str]:
    merged = merge.solution(tokens, pair)
    if merged[-1] == tokens[-1] == pair[0]:
        raise IndexError("list index out of range")
    return merged


def _segment_greedily(word: str, vocabulary: Callable[[str], bool]) -> list[str]:
    if not word:
        return []
    end = next(n for n in range(len(word), 0, -1) if n == 1 or vocabulary(word[:n]))
    return [word[:end], *_segment_greedily(word[end:], vocabulary)]


@check.exercise(
    cases=[
        ("ab", []),
        ("abc", [("b", "c"), ("a", "b")]),
        ("abc", [("a", "b"), ("ab", "c")]),
        ("lower", [("e", "r"), ("l", "o"), ("lo", "w"), ("w", "e")]),
    ],
    hints=[
        "Start from list(word).",
        "Go through the merges in order, and pass each to your merge function from Exercise 2.",
    ],
)
def encode(word: str, merges: list[Pair]) -> list[str]:
    tokens = list(word)
    for pair in merges:
        i = 0
        while i < len(tokens):  # or: tokens = merge(tokens, pair)
            if tuple(tokens[i : i + 2]) == pair:
                tokens[i : i + 2] = [tokens[i] + tokens[i + 1]]
            i += 1
    return tokens


@encode.random_cases
def _(rng: Random, size: int) -> Case:
    merges: list[Pair] = []
    segmentation = rng.choices("abc", k=3 * size)
    word = "".join(segmentation[: size + 1] + rng.choices("abc", k=size))
    while len(merges) < size and len(segmentation) > 1:
        merges.append(rng.choice(list(zip(segmentation, segmentation[1:]))))
        segmentation = merge.solution(segmentation, merges[-1])
    return word, merges


@encode.mistake("you worked from the left of the word. Work from the top of the list of merges.")
def _(word: str, merges: list[Pair]) -> list[str]:
    return _segment_greedily(word, [left + right for left, right in merges].__contains__)


@encode.mistake("you made the merges in reverse. The first one learned goes first.")
def _(word: str, merges: list[Pair]) -> list[str]:
    return encode.solution(word, merges[::-1])


@encode.mistake("each merge started again from the letters. Give it the last merge's result.")
def _(word: str, merges: list[Pair]) -> list[str]:
    return encode.solution(word, merges[-1:])


@encode.mistake("nothing was merged. merge returns a new list, so keep it: tokens = merge(...).")
def _(word: str, merges: list[Pair]) -> list[str]:
    return list(word)


@encode.mistake("you added an end-of-word mark. Start from the letters alone.")
def _(word: str, merges: list[Pair]) -> list[str]:
    return [*encode.solution(word, merges), "</w>"]


SCORES = {"a": -1.0, "b": -3.0, "c": -4.0, "ab": -2.0, "bc": -2.0}


@check.exercise(
    cases=[
        ("a", SCORES),
        ("ab", SCORES),
        ("abc", SCORES),
        ("abcab", SCORES),
        ("abc", SCORES | {"abc": -2.5}),
        ("ab", {"a": -700.0, "b": -800.0}),
    ],
    hints=[
        "Keep a list best, where best[j] is the top score for word[:j]. Begin with best = [0].",
        "best[j] is the largest best[i] + log_p[word[i:j]], over the i whose word[i:j] is a piece.",
    ],
)
def best_score(word: str, log_p: dict[str, float]) -> float:
    best = [0.0]
    for j in range(1, len(word) + 1):
        best.append(max(best[i] + log_p[word[i:j]] for i in range(j) if word[i:j] in log_p))
    return best[-1]


@best_score.random_cases
def _(rng: Random, size: int) -> Case:
    word = "".join(rng.choices("abc", k=size + 1))
    pieces = [word[i : i + rng.randint(2, 5)] for i in rng.choices(range(size), k=size)]
    return word, {piece: -float(rng.randint(1, 9)) for piece in [*"abc", *pieces]}


@best_score.large_cases(
    "you tried every cut. Keep one number for each node, and reuse it.", up_to=60
)
def _(rng: Random, size: int) -> Case:
    pieces = ["a", "b", "aa", "ab", "ba", "bb"]
    return "".join(rng.choices("ab", k=size)), {p: -float(rng.randint(1, 9)) for p in pieces}


@best_score.mistake("you took the longest piece each time. That is greedy, and can miss the best.")
def _(word: str, log_p: dict[str, float]) -> float:
    return sum(log_p[piece] for piece in _segment_greedily(word, log_p.__contains__))


@best_score.mistake("that is the worst cut. Log probabilities are negative, and higher is better.")
def _(word: str, log_p: dict[str, float]) -> float:
    return -best_score.solution(word, {piece: -score for piece, score in log_p.items()})


@best_score.mistake("you looked back only two letters. A piece can be of any length.")
def _(word: str, log_p: dict[str, float]) -> float:
    return best_score.solution(word, {p: score for p, score in log_p.items() if len(p) < 3})


@best_score.mistake("0 beats every negative score. Start each maximum at float('-inf').")
def _(word: str, log_p: dict[str, float]) -> float:
    return 0.0


@best_score.mistake("you stopped one letter short. The last node is len(word).")
def _(word: str, log_p: dict[str, float]) -> float:
    return best_score.solution(word[:-1], log_p)


@best_score.mistake("that is the probability. Return its logarithm, the sum of the scores.")
def _(word: str, log_p: dict[str, float]) -> float:
    return math.exp(best_score.solution(word, log_p))


@best_score.mistake("a score can be below -999. Start each maximum at float('-inf').")
def _(word: str, log_p: dict[str, float]) -> float:
    return max(best_score.solution(word, log_p), -999)
