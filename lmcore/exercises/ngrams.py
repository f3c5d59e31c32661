"""Exercises for the lesson on n-grams."""

import math
from collections import Counter
from collections.abc import Callable
from random import Random

from lmcore.exercises.checker import Case, Checker

check = Checker()
Sentences = list[list[str]]
Bigrams = dict[tuple[str, str], float]
TINY = [["a", "b"], ["a", "c"], ["b", "a", "b"]]
SAM = [line.split() for line in ["I am Sam", "Sam I am", "I do not like green eggs and ham"]]


def _count_padded_bigrams(sentences: Sentences) -> Counter[tuple[str, str]]:
    return Counter(pair for s in sentences for pair in zip(["<s>", *s], [*s, "</s>"]))


def _sample_corpus(rng: Random, size: int) -> Sentences:
    return [rng.choices(["a", "b", "ab"], k=rng.randint(1, size)) for _ in range((size + 1) // 2)]


@check.exercise(
    cases=[([["a"]],), ([["a", "a", "a"]],), ([["a"], ["b"]],), (TINY,)],
    hints=[
        'Pad one sentence at a time: padded = ["<s>"] + sentence + ["</s>"].',
        "zip(padded, padded[1:]) gives each token with the one after it.",
    ],
)
def count_bigrams(sentences: Sentences) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    for sentence in sentences:
        padded = ["<s>"] + sentence + ["</s>"]
        counts.update(zip(padded, padded[1:]))
    return counts


@count_bigrams.random_cases
def _(rng: Random, size: int) -> Case:
    return (_sample_corpus(rng, size),)


@count_bigrams.mistake("you left out the markers. Put <s> before each sentence and </s> after it.")
def _(sentences: Sentences) -> Counter[tuple[str, str]]:
    return Counter(pair for s in sentences for pair in zip(s, s[1:]))


@count_bigrams.mistake("you left out </s>, so the model could never learn where sentences end.")
def _(sentences: Sentences) -> Counter[tuple[str, str]]:
    return Counter(pair for s in sentences for pair in zip(["<s>", *s], s))


@count_bigrams.mistake("you joined the sentences. Each one needs its own <s> and </s>.")
def _(sentences: Sentences) -> Counter[tuple[str, str]]:
    return _count_padded_bigrams([[word for sentence in sentences for word in sentence]])


@count_bigrams.mistake("you counted (</s>, <s>). No bigram crosses from one sentence to the next.")
def _(sentences: Sentences) -> Counter[tuple[str, str]]:
    tokens = [token for s in sentences for token in ["<s>", *s, "</s>"]]
    return Counter(zip(tokens, tokens[1:]))


@check.exercise(
    cases=[
        ("b", "a", TINY),
        ("c", "a", TINY),
        ("a", "b", TINY),
        ("a", "<s>", TINY),
        ("</s>", "b", TINY),
        ("a", "z", TINY),
        ("am", "I", SAM),
    ],
    hints=[
        "Start from your count_bigrams. The top of the fraction is the count of (previous, word).",
        "The bottom is the sum of the counts of all the bigrams that begin with previous.",
    ],
)
def bigram_prob(word: str, previous: str, sentences: Sentences) -> float:
    followers = []
    for sentence in sentences:
        padded = ["<s>"] + sentence + ["</s>"]
        followers += [second for first, second in zip(padded, padded[1:]) if first == previous]
    return followers.count(word) / len(followers) if followers else 0.0


@bigram_prob.random_cases
def _(rng: Random, size: int) -> Case:
    sentences = _sample_corpus(rng, size)
    return rng.choice([*sentences[0], "</s>"]), rng.choice(["<s>", "a", "b", "ab"]), sentences


@bigram_prob.mistake(
    "you divided by all the bigrams, which gives the joint probability of the pair."
)
def _(word: str, previous: str, sentences: Sentences) -> float:
    return (
        _count_padded_bigrams(sentences)[previous, word] / _count_padded_bigrams(sentences).total()
    )


@bigram_prob.mistake("you divided by the count of the word. Divide by the count of its history.")
def _(word: str, previous: str, sentences: Sentences) -> float:
    pairs = _count_padded_bigrams(sentences)
    return pairs[previous, word] / sum(n for (_, second), n in pairs.items() if second == word)


@bigram_prob.mistake("you swapped the two. The pair to count is (previous, word).")
def _(word: str, previous: str, sentences: Sentences) -> float:
    return bigram_prob.solution(previous, word, sentences)


@bigram_prob.mistake("you counted previous without the markers, so <s> was never found.")
def _(word: str, previous: str, sentences: Sentences) -> float:
    total = sum(sentence.count(previous) for sentence in sentences)
    return _count_padded_bigrams(sentences)[previous, word] / total if total else 0.0


@bigram_prob.mistake("you left out both markers. Pad each sentence first.")
def _(word: str, previous: str, sentences: Sentences) -> float:
    followers = [b for s in sentences for a, b in zip(s, s[1:]) if a == previous]
    return followers.count(word) / len(followers) if followers else 0.0


@bigram_prob.mistake("a history that was never seen makes you divide by 0. Return 0 for it.")
def _(word: str, previous: str, sentences: Sentences) -> float:
    pairs = _count_padded_bigrams(sentences)
    return pairs[previous, word] / sum(n for (first, _), n in pairs.items() if first == previous)


TABLE = {("<s>", "a"): 0.5, ("<s>", "b"): 0.5, ("a", "</s>"): 0.25, ("a", "a"): 0.75}
TABLE |= {("b", "a"): 0.125, ("b", "b"): 0.125, ("b", "</s>"): 0.75}


@check.exercise(
    cases=[(["a"], TABLE), (["b", "a"], TABLE), (["a", "a", "a"], TABLE), (["b"] * 400, TABLE)],
    hints=[
        "Pad the sentence, and look up each of its bigrams in P.",
        "Take math.log2 of each probability first, and then add.",
    ],
)
def sentence_logprob(sentence: list[str], P: Bigrams) -> float:
    padded = ["<s>"] + sentence + ["</s>"]
    return sum(math.log2(P[pair]) for pair in zip(padded, padded[1:]))


@sentence_logprob.random_cases
def _(rng: Random, size: int) -> Case:
    sentence = rng.choices(["a", "b", "ab"], k=size)
    return sentence, {
        pair: rng.choice([0.1, 0.2, 0.25]) for pair in _count_padded_bigrams([sentence])
    }


@sentence_logprob.mistake("you did not score </s>. Ending is a choice too, with its own factor.")
def _(sentence: list[str], P: Bigrams) -> float:
    return sum(math.log2(P[pair]) for pair in zip(["<s>", *sentence], sentence))


@sentence_logprob.mistake("you multiplied first, and the product underflowed. Add the logarithms.")
def _(sentence: list[str], P: Bigrams) -> float:
    return math.log2(math.prod(P[pair] for pair in _count_padded_bigrams([sentence]).elements()))


@sentence_logprob.mistake("you left out both markers. Pad the sentence first.")
def _(sentence: list[str], P: Bigrams) -> float:
    return sum(math.log2(P[pair]) for pair in zip(sentence, sentence[1:]))


@sentence_logprob.mistake("that is the natural logarithm. Use math.log2.")
def _(sentence: list[str], P: Bigrams) -> float:
    return sentence_logprob.solution(sentence, P) * math.log(2)


@check.exercise(
    cases=[([0.2, 0.8], 0.5), ([0.2, 0.8], 2), ([0.5, 0.3, 0.2], 1), ([0.1, 0.6, 0.3], 0.25)],
    hints=[
        "Raise each probability to the power 1 / temperature.",
        "Then divide each result by the sum of the results.",
    ],
)
def apply_temperature(probs: list[float], temperature: float) -> list[float]:
    powers = [p ** (1 / temperature) for p in probs]
    return [power / sum(powers) for power in powers]


@apply_temperature.random_cases
def _(rng: Random, size: int) -> Case:
    cuts = [0, *sorted(rng.sample(range(1, 10), size)), 10]
    return [(end - start) / 10 for start, end in zip(cuts, cuts[1:])], rng.choice([0.2, 0.5, 2, 3])


@apply_temperature.mistake("your numbers do not sum to 1. Divide each by their sum.")
def _(probs: list[float], temperature: float) -> list[float]:
    return [p ** (1 / temperature) for p in probs]


@apply_temperature.mistake("you raised to the power T. The power is 1 / T, so that cold is sharp.")
def _(probs: list[float], temperature: float) -> list[float]:
    return apply_temperature.solution(probs, 1 / temperature)


@apply_temperature.mistake("nothing changed. Dividing by T cancels out: raise to the power 1 / T.")
def _(probs: list[float], temperature: float) -> list[float]:
    return list(probs)


@check.exercise(
    cases=[([0.6, 0.3, 0.1], 0.7), ([0.1, 0.3, 0.6], 0.7), ([0.2, 0.8], 0.5), ([0.25, 0.75], 0.75)],
    hints=[
        "Sort the positions by probability: sorted(range(len(probs)), key=lambda i: -probs[i]).",
        "Keep one position at a time, and stop as soon as the kept ones add up to p or more.",
    ],
)
def top_p(probs: list[float], p: float) -> list[float]:
    kept = [0.0] * len(probs)
    for i in sorted(range(len(probs)), key=lambda i: -probs[i]):
        if sum(kept) < p:
            kept[i] = probs[i]
    return [probability / sum(kept) for probability in kept]


@top_p.random_cases
def _(rng: Random, size: int) -> Case:
    # Different probabilities, and a p that no running total can equal, leave no ties.
    parts = rng.sample(range(1, 9), (size + 3) // 2 - 1)
    parts.insert(rng.randint(0, len(parts)), 40 - sum(parts))
    return [part / 40 for part in parts], rng.choice([0.31, 0.61, 0.81, 0.91])


def _keep_until(
    probs: list[float], order: list[int], should_stop: Callable[[float, float], bool]
) -> list[float]:
    kept = [0.0] * len(probs)
    for i in order:
        if any(kept) and should_stop(sum(kept), probs[i]):
            break
        kept[i] = probs[i]
    return [probability / sum(kept) for probability in kept]


def _rank_indices(probs: list[float]) -> list[int]:
    return sorted(range(len(probs)), key=lambda i: -probs[i])


@top_p.mistake("your numbers do not sum to 1. Divide the kept ones by their sum.")
def _(probs: list[float], p: float) -> list[float]:
    return [
        probability if kept else 0 for probability, kept in zip(probs, top_p.solution(probs, p))
    ]


@top_p.mistake("you went through them in the order given. Start from the likeliest.")
def _(probs: list[float], p: float) -> list[float]:
    return _keep_until(probs, list(range(len(probs))), lambda total, _: total >= p)


@top_p.mistake("you stopped one short. The outcome that takes the total past p is kept too.")
def _(probs: list[float], p: float) -> list[float]:
    return _keep_until(
        probs, _rank_indices(probs), lambda total, probability: total + probability > p
    )


@top_p.mistake("you went on when the total was exactly p. Reaching p is enough.")
def _(probs: list[float], p: float) -> list[float]:
    return _keep_until(probs, _rank_indices(probs), lambda total, _: total > p)


@top_p.mistake("your result is sorted. Give each outcome back in its own place.")
def _(probs: list[float], p: float) -> list[float]:
    return sorted(top_p.solution(probs, p), reverse=True)
