"""Warm-up exercises for the start page."""

from collections import Counter
from random import Random

from lmcore.exercises.checker import Case, Checker

check = Checker()
CASES = [
    (text.split(), word)
    for text, word in [
        ("a b", "a"),
        ("a b a c a c", "a"),
        ("we saw the sea and the sun and the sun", "the"),
        ("b a b c b c b", "b"),
        ("x a x m x m x z", "x"),
    ]
]


@check.exercise(
    cases=CASES,
    hints=[
        "zip(words, words[1:]) gives each word together with the one after it.",
        "Keep the second word of each pair whose first word is the one you were given.",
    ],
)
def followers(words: list[str], word: str) -> list[str]:
    return [after for before, after in zip(words, words[1:]) if before == word]


@followers.random_cases
def _(rng: Random, size: int) -> Case:
    words = rng.choices(["a", "b", "ab"], k=2 * size)
    return words, rng.choice(words[:-1])


@followers.mistake("you sorted them. Keep them in the order of the text.")
def _(words: list[str], word: str) -> list[str]:
    return sorted(followers.solution(words, word))


@followers.mistake("you dropped the repeats. A word that follows twice is listed twice.")
def _(words: list[str], word: str) -> list[str]:
    return list(dict.fromkeys(followers.solution(words, word)))


@followers.mistake("you kept the word itself. Keep the one after it.")
def _(words: list[str], word: str) -> list[str]:
    return [before for before in words[:-1] if before == word]


@followers.mistake("you stopped at the first match. The word may occur many times.")
def _(words: list[str], word: str) -> list[str]:
    return [words[words.index(word) + 1]]


@followers.mistake("nothing follows the last word, so stop one position before the end.")
def _(words: list[str], word: str) -> list[str]:
    return [words[i + 1] for i in range(len(words)) if words[i] == word]


@check.exercise(
    cases=CASES,
    hints=[
        "Start from followers(words, word), and count that list with Counter.",
        "most_common(1) gives a list that holds one (word, count) pair.",
    ],
)
def best_guess(words: list[str], word: str) -> str:
    counts = Counter(after for before, after in zip(words, words[1:]) if before == word)
    return counts.most_common(1)[0][0]


@best_guess.random_cases
def _(rng: Random, size: int) -> Case | None:
    words = rng.choices(["a", "b", "ab"], k=4 * size)
    word = rng.choice(words[:-1])
    top, *others = sorted(Counter(followers.solution(words, word)).values(), reverse=True)
    return None if top in others else (words, word)


@best_guess.mistake("that is the first follower. Count them, and take the most frequent.")
def _(words: list[str], word: str) -> str:
    return words[words.index(word) + 1]


@best_guess.mistake("max() of words, or of a Counter, takes the last in the alphabet.")
def _(words: list[str], word: str) -> str:
    return max(followers.solution(words, word))


@best_guess.mistake("you returned the count too. Return only the word.")
def _(words: list[str], word: str) -> tuple[str, int]:
    return Counter(followers.solution(words, word)).most_common(1)[0]


@best_guess.mistake("most_common(1) is a list that holds a pair. Take the word out of both.")
def _(words: list[str], word: str) -> list[tuple[str, int]]:
    return Counter[str](followers.solution(words, word)).most_common(1)


@best_guess.mistake("that is the commonest word of all. Count only those that follow the word.")
def _(words: list[str], word: str) -> str:
    return Counter(words).most_common(1)[0][0]


@check.exercise(
    cases=[(words, word, guess) for words, word in CASES[1:] for guess in (words[1], words[-2])],
    hints=[
        "Start from followers(words, word).",
        "Count the guess in that list, and divide by the list's length.",
    ],
)
def chance(words: list[str], word: str, guess: str) -> float:
    seen = [after for before, after in zip(words, words[1:]) if before == word]
    return seen.count(guess) / len(seen)


@chance.random_cases
def _(rng: Random, size: int) -> Case:
    words = rng.choices(["a", "b", "ab"], k=2 * size)
    return words, rng.choice(words[:-1]), rng.choice(words)


@chance.mistake("you divided by the length of the whole text. Divide by the number of followers.")
def _(words: list[str], word: str, guess: str) -> float:
    return followers.solution(words, word).count(guess) / len(words)


@chance.mistake("you divided by the number of different followers. Repeats count too.")
def _(words: list[str], word: str, guess: str) -> float:
    seen = followers.solution(words, word)
    return seen.count(guess) / len(set(seen))


@chance.mistake("you divided by the word's count, but nothing follows it at the end of the text.")
def _(words: list[str], word: str, guess: str) -> float:
    return followers.solution(words, word).count(guess) / words.count(word)
