"""Exercises for the lesson on hidden Markov models."""

from collections import Counter, defaultdict
from math import prod
from random import Random
from typing import Any

from lmcore.exercises.checker import Case, Checker

check = Checker()
Row = dict[str, float]
Rows = dict[str, Row]
Pairs = list[tuple[str, str]]
START = {"H": 0.8, "C": 0.2}
TRANSITIONS = {"H": {"H": 0.6, "C": 0.4}, "C": {"H": 0.5, "C": 0.5}}
EMISSIONS = {"H": {1: 0.2, 2: 0.4, 3: 0.4}, "C": {1: 0.5, 2: 0.4, 3: 0.1}}


def _sample_distribution(rng: Random, keys: Any) -> dict:
    """Sample nonzero probabilities in tenths that sum to 1."""
    boundaries = [0, *sorted(rng.sample(range(1, 10), len(keys) - 1)), 10]
    return {key: (high - low) / 10 for key, low, high in zip(keys, boundaries, boundaries[1:])}


def _get_states(size: int) -> str:
    return "HC" if size < 3 else "HCW"


@check.exercise(
    cases=[
        ([("the", "DET")],),
        ([("play", "NOUN"), ("play", "VERB"), ("play", "VERB")],),
        ([("back", "ADV"), ("back", "ADV"), ("up", "PRT"), ("back", "VERB")],),
    ],
    hints=[
        "Keep one Counter of tags for each word: defaultdict(Counter) makes them as needed.",
        "counter.most_common(1) is a list of one (tag, count) pair.",
    ],
)
def most_frequent_tags(pairs: Pairs) -> dict[str, str]:
    counts: dict[str, Counter] = defaultdict(Counter)
    for word, tag in pairs:
        counts[word][tag] += 1
    return {word: tags.most_common(1)[0][0] for word, tags in counts.items()}


@most_frequent_tags.random_cases
def _(rng: Random, size: int) -> Case | None:
    words, tags = ["up", "Up", "play"][: 1 + size // 2], ["ADV", "NOUN", "VERB"]
    pairs = [(rng.choice(words), rng.choice(tags)) for _ in range(2 * size + 1)]
    rankings = [Counter(t for w, t in pairs if w == word).most_common(2) for word in words]
    return (
        None
        if any(len(ranking) == 2 and ranking[0][1] == ranking[1][1] for ranking in rankings)
        else (pairs,)
    )


@most_frequent_tags.mistake(
    "max(counter) compares the tags themselves, so the last in the alphabet wins. "
    "Compare their counts: max(counter, key=counter.get)."
)
def _(pairs: Pairs) -> dict[str, str]:
    return {w: max(t for word, t in pairs if word == w) for w, _ in pairs}


@most_frequent_tags.mistake("all the words share one Counter. Each needs its own.")
def _(pairs: Pairs) -> dict[str, str]:
    return {w: Counter(t for _, t in pairs).most_common(1)[0][0] for w, _ in pairs}


@most_frequent_tags.mistake("each word got the last tag that it had, not its most frequent.")
def _(pairs: Pairs) -> dict[str, str]:
    return dict(pairs)


@most_frequent_tags.mistake("each word got the first tag that it had, not its most frequent.")
def _(pairs: Pairs) -> dict[str, str]:
    return dict(reversed(pairs))


@most_frequent_tags.mistake("you kept (tag, count) pairs. Keep just the tag.")
def _(pairs: Pairs) -> dict[str, tuple[str, int]]:
    return {w: Counter(t for word, t in pairs if word == w).most_common(1)[0] for w, _ in pairs}


@check.exercise(
    cases=[
        (list(path), cones, START, TRANSITIONS, EMISSIONS)
        for path, cones in [("H", [3]), ("HC", [3, 1]), ("CCH", [1, 2, 2]), ("HCH", [3, 1, 3])]
    ],
    hints=[
        "Day one contributes start[states[0]] * emissions[states[0]][cones[0]].",
        "Each later day t contributes transitions[states[t - 1]][states[t]], and its emission.",
    ],
)
def joint_probability(
    states: list, cones: list, start: Row, transitions: Rows, emissions: dict
) -> float:
    p = start[states[0]] * emissions[states[0]][cones[0]]
    for t in range(1, len(states)):
        p *= transitions[states[t - 1]][states[t]] * emissions[states[t]][cones[t]]
    return p


@joint_probability.random_cases
def _(rng: Random, size: int) -> Case:
    names = _get_states(size)
    transitions, emissions = (
        {state: _sample_distribution(rng, keys) for state in names} for keys in (names, [1, 2, 3])
    )
    days = rng.choices(names, k=size), rng.choices([1, 2, 3], k=size)
    return *days, _sample_distribution(rng, names), transitions, emissions


@joint_probability.mistake("you left out the probability of starting in the first state.")
def _(states: list, cones: list, start: Row, transitions: Rows, emissions: dict) -> float:
    return (
        joint_probability.solution(states, cones, start, transitions, emissions) / start[states[0]]
    )


@joint_probability.mistake("you left out the first day's emission.")
def _(states: list, cones: list, start: Row, transitions: Rows, emissions: dict) -> float:
    joint = joint_probability.solution(states, cones, start, transitions, emissions)
    return joint / emissions[states[0]][cones[0]]


@joint_probability.mistake("that is the prior alone. Multiply by each day's emission too.")
def _(states: list, cones: list, start: Row, transitions: Rows, emissions: dict) -> float:
    return start[states[0]] * prod(transitions[a][b] for a, b in zip(states, states[1:]))


def _transpose(transitions: Rows) -> Rows:
    return {a: {b: transitions[b][a] for b in transitions} for a in transitions}


_TRANSPOSED_DIAGNOSIS = (
    "your transitions run backwards. transitions[a][b] is the probability of b after a."
)


@joint_probability.mistake(_TRANSPOSED_DIAGNOSIS)
def _(states: list, cones: list, start: Row, transitions: Rows, emissions: dict) -> float:
    return joint_probability.solution(states, cones, start, _transpose(transitions), emissions)


@check.exercise(
    cases=[
        ({"H": 0.32, "C": 0.02}, TRANSITIONS, {"H": 0.2, "C": 0.5}),
        ({"H": 0.0384, "C": 0.064}, TRANSITIONS, {"H": 0.4, "C": 0.1}),
        ({"H": 0.05, "C": 0.045}, TRANSITIONS, {"H": 0.4, "C": 0.4}),  # The backpointers differ.
    ],
    hints=[
        "For state j, the products previous[i] * transitions[i][j] compete, one for each i.",
        "Take the largest of those, then multiply it by emission[j].",
    ],
)
def viterbi_column(previous: Row, transitions: Rows, emission: Row) -> Row:
    return {
        j: max(previous[i] * transitions[i][j] for i in previous) * emission[j] for j in emission
    }


@viterbi_column.random_cases
def _(rng: Random, size: int) -> Case:
    names = _get_states(size)
    previous = {state: rng.randrange(1, 40) / 100 for state in names}
    emission = {state: rng.randrange(1, 10) / 10 for state in names}
    return previous, {state: _sample_distribution(rng, names) for state in names}, emission


@viterbi_column.mistake(
    "you wrote each new cell into previous, so the next cell was built on it. Fill a new dict."
)
def _(previous: Row, transitions: Rows, emission: Row) -> Row:
    column = dict(previous)
    for j in emission:
        column[j] = max(column[i] * transitions[i][j] for i in column) * emission[j]
    return column


@viterbi_column.mistake("you added the products, which is the forward algorithm. Take the max.")
def _(previous: Row, transitions: Rows, emission: Row) -> Row:
    return {
        j: sum(previous[i] * transitions[i][j] for i in previous) * emission[j] for j in emission
    }


@viterbi_column.mistake("you always came from the best previous cell. Compare the whole products.")
def _(previous: Row, transitions: Rows, emission: Row) -> Row:
    best = max(previous, key=previous.__getitem__)
    return {j: previous[best] * transitions[best][j] * emission[j] for j in emission}


@viterbi_column.mistake("you left out the emission.")
def _(previous: Row, transitions: Rows, emission: Row) -> Row:
    return viterbi_column.solution(previous, transitions, dict.fromkeys(emission, 1))


@viterbi_column.mistake(_TRANSPOSED_DIAGNOSIS)
def _(previous: Row, transitions: Rows, emission: Row) -> Row:
    return viterbi_column.solution(previous, _transpose(transitions), emission)


@check.exercise(
    cases=[
        ("H", []),
        ("H", [{"H": "C", "C": "C"}]),
        ("C", [{"H": "C", "C": "H"}, {"H": "H", "C": "H"}]),
        ("H", [{"H": "H", "C": "H"}, {"H": "C", "C": "C"}, {"H": "H", "C": "C"}]),
    ],
    hints=[
        "Start with path = [last], and go through reversed(backpointers).",
        "In each dict, look up the state that you added last. Reverse the path at the end.",
    ],
)
def follow_back(last: str, backpointers: list[dict]) -> list[str]:
    path = [last]
    for pointers in reversed(backpointers):
        path.append(pointers[path[-1]])
    return path[::-1]


@follow_back.random_cases
def _(rng: Random, size: int) -> Case:
    names = ["DET", "NOUN", "VERB"]
    return rng.choice(names), [{j: rng.choice(names) for j in names} for _ in range(size)]


@follow_back.mistake("your path runs from the last word to the first. Reverse it.")
def _(last: str, backpointers: list[dict]) -> list[str]:
    return follow_back.solution(last, backpointers)[::-1]


@follow_back.mistake("you read the backpointers from first to last. Begin with the last word's.")
def _(last: str, backpointers: list[dict]) -> list[str]:
    return follow_back.solution(last, backpointers[::-1])


@follow_back.mistake("you looked up the last state every time. Look up the state just found.")
def _(last: str, backpointers: list[dict]) -> list[str]:
    return [pointers[last] for pointers in backpointers] + [last]


@follow_back.mistake("the last state belongs in the path too.")
def _(last: str, backpointers: list[dict]) -> list[str]:
    return follow_back.solution(last, backpointers)[:-1]


@check.exercise(
    cases=[
        ([3], [0.5]),
        ([3, 1], [0.75, 0.25]),
        ([3, 1, 3], [0.9, 0.4, 0.7]),
        ([2, 2], [0.2, 0.6]),
    ],
    hints=[
        "Start from {1: 0, 2: 0, 3: 0}, and add each day's p_hot to the entry for its cones.",
        "Divide each entry by the expected number of hot days, which is sum(p_hot).",
    ],
)
def hot_emissions(cones: list[int], p_hot: list[float]) -> dict[int, float]:
    expected = {1: 0.0, 2: 0.0, 3: 0.0}
    for eaten, p in zip(cones, p_hot):
        expected[eaten] += p
    return {eaten: count / sum(p_hot) for eaten, count in expected.items()}


@hot_emissions.random_cases
def _(rng: Random, size: int) -> Case:
    return rng.choices([1, 2, 3], k=size), [rng.randrange(1, 10) / 10 for _ in range(size)]


def _compute_expected_counts(
    cones: list[int], p_hot: list[float], total: float = 1
) -> dict[int, float]:
    return {k: sum(p for n, p in zip(cones, p_hot) if n == k) / total for k in (1, 2, 3)}


@hot_emissions.mistake("those are the expected counts. Divide each by their sum.")
def _(cones: list[int], p_hot: list[float]) -> dict[int, float]:
    return _compute_expected_counts(cones, p_hot)


@hot_emissions.mistake("you divided by the number of days. Divide by the expected hot days.")
def _(cones: list[int], p_hot: list[float]) -> dict[int, float]:
    return _compute_expected_counts(cones, p_hot, len(cones))


@hot_emissions.mistake("a later day replaced an earlier one with the same cones. Add them up.")
def _(cones: list[int], p_hot: list[float]) -> dict[int, float]:
    return {k: dict(zip(cones, p_hot)).get(k, 0) / sum(p_hot) for k in (1, 2, 3)}


@hot_emissions.mistake("a number of cones that never occurs still needs its entry, of 0.")
def _(cones: list[int], p_hot: list[float]) -> dict[int, float]:
    return {k: p for k, p in hot_emissions.solution(cones, p_hot).items() if p}
