"""Exercises for the lesson on tokenization."""

import unicodedata
from collections import Counter
from random import Random

from lmcore.exercises.checker import Case, Checker

check = Checker()


@check.exercise(
    cases=[
        (w,)
        for w in [
            "cat",
            "it's",
            "we're",
            "I'll",
            "don't",
            "o'clock",
            "O'Neil's",
            "isn't",
            "o'reilly",
            "boss's",
        ]
    ],
    hints=[
        "Try each clitic in turn with word.endswith(clitic).",
        "If one matches, the rest of the word is word[:-len(clitic)].",
        "If none matches, return the word alone in a list.",
    ],
)
def split_clitic(word: str) -> list[str]:
    for clitic in ["n't", "'s", "'re", "'ll"]:
        if word.endswith(clitic):
            return [word[: -len(clitic)], clitic]
    return [word]


@split_clitic.random_cases
def _(rng: Random, size: int) -> Case:
    start = rng.choice(["", "", "d'", "o's", "o'll"]) + "".join(rng.choices("aelnrs", k=size))
    return (start + rng.choice(["", "n't", "'s", "'re", "'ll"]),)


@split_clitic.mistake(
    "you split on the apostrophe, which throws it away. It belongs to the clitic."
)
def _(word: str) -> list[str]:
    return word.split("'")


@split_clitic.mistake(
    "you cut at any apostrophe. But o'clock is one word, and n't starts at its n."
)
def _(word: str) -> list[str]:
    before, mark, after = word.rpartition("'")
    return [before, mark + after] if mark else [word]


@split_clitic.mistake("the n belongs to the clitic: don't is do + n't.")
def _(word: str) -> list[str]:
    return [word[:-2], "'t"] if word.endswith("n't") else split_clitic.solution(word)


@split_clitic.mistake("rstrip removes any of those letters, again and again. Use a slice.")
def _(word: str) -> list[str]:
    _, *clitic = split_clitic.solution(word)
    return [word.rstrip("".join(clitic)), *clitic]


@split_clitic.mistake("a clitic counts only at the end of the word. Use endswith.")
def _(word: str) -> list[str]:
    for clitic in ["n't", "'s", "'re", "'ll"]:
        if clitic in word:
            return [word[: word.index(clitic)], clitic]
    return [word]


@split_clitic.mistake("a word with no clitic must still come back in a list.")
def _(word: str) -> list[str] | str:
    parts = split_clitic.solution(word)
    return parts if len(parts) == 2 else word


@check.exercise(
    cases=[
        ("a", "b"),
        ("Cat", "cat"),
        ("año", "ano"),
        ("café", "cafe\u0301"),
        ("CAFÉ", "cafe\u0301"),
        ("Straße", "STRASSE"),
        ("chapter 10²", "chapter 102"),
    ],
    hints=[
        'unicodedata.normalize("NFC", word) gives one spelling to each accented letter.',
        "word.casefold() is like word.lower(), but also handles letters such as ß.",
        "Apply both to each word, and compare the results.",
    ],
)
def same_word(a: str, b: str) -> bool:
    def normal(word: str) -> str:
        return unicodedata.normalize("NFC", word).casefold()

    return normal(a) == normal(b)


@same_word.random_cases
def _(rng: Random, size: int) -> Case:
    alike = [["e", "E"], ["é", "É", "e\u0301"], ["ñ", "N\u0303"], ["n"], ["ß", "SS", "ss"]]
    one = rng.choices(alike, k=size)
    other = one if rng.random() < 0.6 else [*one[:-1], rng.choice(alike)]
    return "".join(map(rng.choice, one)), "".join(map(rng.choice, other))


@same_word.mistake(
    "you did not normalize. One é is a single code point, and the other is e + accent."
)
def _(a: str, b: str) -> bool:
    return a.casefold() == b.casefold()


@same_word.mistake("lower() leaves ß as it is, so it never matches SS. Use casefold().")
def _(a: str, b: str) -> bool:
    return unicodedata.normalize("NFC", a).lower() == unicodedata.normalize("NFC", b).lower()


@same_word.mistake("lower() is not enough. Normalize the accents first, and then use casefold().")
def _(a: str, b: str) -> bool:
    return a.lower() == b.lower()


@same_word.mistake("NFKC merges too much: it takes ² for 2. Use NFC.")
def _(a: str, b: str) -> bool:
    return same_word.solution(unicodedata.normalize("NFKC", a), unicodedata.normalize("NFKC", b))


@same_word.mistake("you normalized the accents but did not fold the case.")
def _(a: str, b: str) -> bool:
    return unicodedata.normalize("NFC", a) == unicodedata.normalize("NFC", b)


@check.exercise(
    cases=[
        (train.split(), test.split(), k)
        for train, test, k in [
            ("a", "a b", 1),
            ("a a b", "a b c", 2),
            ("a b", "c c c a", 1),
            ("a a a b b c", "a b b c d", 2),
            ("a a a b b c", "b c c a", 3),
        ]
    ],
    hints=[
        "Count the training tokens only. A Counter gives 0 for a word that it has not seen.",
        "A held-out token is unknown when its training count is below min_count.",
        "Divide the number of such tokens, repeats included, by len(held_out).",
    ],
)
def unknown_rate(train: list[str], held_out: list[str], min_count: int) -> float:
    counts = Counter(train)
    return sum(counts[token] < min_count for token in held_out) / len(held_out)


@unknown_rate.random_cases
def _(rng: Random, size: int) -> Case:
    train = rng.choices(["a", "b", "ab"], k=2 * size)
    return train, rng.choices(["a", "b", "ab", "c"], k=size), rng.randint(1, 3)


@unknown_rate.mistake("you counted types. An unknown word counts each time that it occurs.")
def _(train: list[str], held_out: list[str], min_count: int) -> float:
    return unknown_rate.solution(train, list(set(held_out)), min_count)


@unknown_rate.mistake("off by one: a word seen exactly min_count times is kept.")
def _(train: list[str], held_out: list[str], min_count: int) -> float:
    return unknown_rate.solution(train, held_out, min_count + 1)


@unknown_rate.mistake("you ignored min_count. A word seen too rarely is unknown too.")
def _(train: list[str], held_out: list[str], min_count: int) -> float:
    return unknown_rate.solution(train, held_out, 1)


@unknown_rate.mistake("the held-out text leaked into your counts. Count the training text only.")
def _(train: list[str], held_out: list[str], min_count: int) -> float:
    return unknown_rate.solution(train + held_out, held_out, min_count)


@unknown_rate.mistake("that is the share of tokens that are known. Count the others.")
def _(train: list[str], held_out: list[str], min_count: int) -> float:
    return 1 - unknown_rate.solution(train, held_out, min_count)
