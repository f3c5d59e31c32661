"""Exercises for the lesson on conditional random fields."""

import math
from itertools import product
from random import Random

from lmcore.exercises.checker import Case, Checker

check = Checker()
Row = dict[str, float]
Spans = list[tuple[str, int, int]]
TRANSITIONS = {"LOC": {"LOC": 0.5, "O": -1.0}, "O": {"LOC": 0.0, "O": 0.25}}


@check.exercise(
    cases=[
        (tags.split(),)
        for tags in ["O", "B-PER", "B-LOC O", "B-LOC B-LOC O", "O B-PER I-PER O B-ORG I-ORG I-ORG"]
    ],
    hints=[
        "Go through enumerate(tags). A tag that starts with B- opens the span (tag[2:], i, i + 1).",
        "A tag that starts with I- moves the end of the latest span to i + 1.",
    ],
)
def find_spans(tags: list[str]) -> Spans:
    spans = []
    for i, tag in enumerate(tags):
        if tag.startswith("B-"):
            spans.append((tag[2:], i, i + 1))
        elif tag.startswith("I-"):
            entity_type, start, end = spans.pop()
            spans.append((entity_type, start, i + 1))
    return spans


@find_spans.random_cases
def _(rng: Random, size: int) -> Case:
    tags = []
    for entity_type in rng.choices(["", "PER", "PER", "MISC", "WORK-OF-ART"], k=size):
        tags += (
            [f"B-{entity_type}"] + [f"I-{entity_type}"] * rng.randint(0, 2)
            if entity_type
            else ["O"]
        )
    return (tags,)


@find_spans.mistake("a type may have any number of letters. It is tag[2:], not tag[-3:].")
def _(tags: list[str]) -> Spans:
    return [(entity_type[-3:], start, end) for entity_type, start, end in find_spans.solution(tags)]


@find_spans.mistake("a type may hold a hyphen, so splitting there cuts it short. It is tag[2:].")
def _(tags: list[str]) -> Spans:
    return [
        (entity_type.split("-")[0], start, end)
        for entity_type, start, end in find_spans.solution(tags)
    ]


@find_spans.mistake("your ends are one too small. As in a slice, the end is just past the span.")
def _(tags: list[str]) -> Spans:
    return [(entity_type, start, end - 1) for entity_type, start, end in find_spans.solution(tags)]


@find_spans.mistake("you lost the span that runs to the end of the sentence.")
def _(tags: list[str]) -> Spans:
    return [span for span in find_spans.solution(tags) if span[2] < len(tags)]


@find_spans.mistake("you merged two neighbouring entities. Every B- starts a new one.")
def _(tags: list[str]) -> Spans:
    pairs = zip(["O", *tags], tags)
    return find_spans.solution(["I" + b[1:] if a[2:] == b[2:] != "" else b for a, b in pairs])


@find_spans.mistake("you kept the B- in the type. The type is tag[2:].")
def _(tags: list[str]) -> Spans:
    return [
        (f"B-{entity_type}", start, end) for entity_type, start, end in find_spans.solution(tags)
    ]


@check.exercise(
    cases=[
        (words.split(), i)
        for words, i in [
            ("Dr Okoro", 1),
            ("Dr Okoro", 0),
            ("Ask the Dr", 0),
            ("Ms Li and Mr Roy", 4),
            ("the Dr is in", 2),
            ("Ask Okoro", 1),
            ("Ms McKay", 1),
            ("the Dr .", 2),
        ]
    ],
    hints=[
        "Three things must hold: i > 0, words[i - 1] is a title, and words[i][0].isupper().",
        "Test i > 0 first. In Python, words[-1] is the last word, not an error.",
    ],
)
def after_title(words: list[str], i: int) -> bool:
    return i > 0 and words[i - 1] in {"Dr", "Mr", "Ms"} and words[i][0].isupper()


@after_title.random_cases
def _(rng: Random, size: int) -> Case:
    before, names = ["Dr", "Mr", "Ms", "Drew", "M", "the"], ["Li", "McKay", "is", "7"]
    words = [rng.choice(names if i % 2 else before) for i in range(size + 1)]
    return words, rng.randrange(len(words))


@after_title.mistake("at i = 0 you looked at words[-1], which is the last word of the sentence.")
def _(words: list[str], i: int) -> bool:
    return words[i - 1] in {"Dr", "Mr", "Ms"} and words[i][0].isupper()


@after_title.mistake("you did not check that the word itself begins with a capital.")
def _(words: list[str], i: int) -> bool:
    return i > 0 and words[i - 1] in {"Dr", "Mr", "Ms"}


@after_title.mistake("istitle() is False for McKay. Test just the first letter.")
def _(words: list[str], i: int) -> bool:
    return after_title.solution(words, i) and words[i].istitle()


@after_title.mistake("punctuation passed for a capital. Use isupper() on the first character.")
def _(words: list[str], i: int) -> bool:
    return i > 0 and words[i - 1] in {"Dr", "Mr", "Ms"} and not words[i][0].islower()


@after_title.mistake('only "Dr" counts as a title. Test words[i - 1] in {"Dr", "Mr", "Ms"}.')
def _(words: list[str], i: int) -> bool:
    return after_title.solution(words, i) and words[i - 1] == "Dr"


@after_title.mistake("you fired on the title itself. The title is the word before, words[i - 1].")
def _(words: list[str], i: int) -> bool:
    return words[i] in {"Dr", "Mr", "Ms"}


@check.exercise(
    cases=[
        ([{"LOC": 1.0, "O": 0.0}], TRANSITIONS),
        ([{"LOC": -2.0, "O": 0.0}, {"LOC": 2.0, "O": 0.5}], TRANSITIONS),
        ([{"LOC": 0.5, "O": 0.0}, {"LOC": -2.0, "O": 0.0}, {"LOC": 2.0, "O": 0.0}], TRANSITIONS),
    ],
    hints=[
        "Start with alpha = {j: math.exp(scores[0][j]) for j in transitions}.",
        "For each later word t, the new alpha[j] is the sum over i of "
        "alpha[i] * math.exp(transitions[i][j] + scores[t][j]). Build it in a new dict.",
        "Z is the sum of the last alpha.",
    ],
)
def partition(scores: list[Row], transitions: dict[str, Row]) -> float:
    alpha = {j: math.exp(scores[0][j]) for j in transitions}
    for score in scores[1:]:
        alpha = {
            j: sum(alpha[i] * math.exp(transitions[i][j] + score[j]) for i in alpha) for j in alpha
        }
    return sum(alpha.values())


def _sample_tables(rng: Random, length: int, tags: list[str]) -> Case:
    def sample_row() -> Row:
        return {tag: rng.randint(-4, 4) / 2 for tag in tags}

    return [sample_row() for _ in range(length)], {tag: sample_row() for tag in tags}


@partition.random_cases
def _(rng: Random, size: int) -> Case:
    return _sample_tables(rng, 1 + size // 2, rng.choice([["LOC", "O"], ["LOC", "PER", "O"]]))


@partition.large_cases(
    "you listed every path. Keep one number for each tag, and go word by word.", up_to=60
)
def _(rng: Random, size: int) -> Case:
    return _sample_tables(rng, size, ["LOC", "PER", "O"])


@partition.mistake(
    "you updated alpha in place, so later tags read this word's values in place of the last "
    "word's. Build a new dict for each word."
)
def _(scores: list[Row], transitions: dict[str, Row]) -> float:
    alpha = {j: math.exp(scores[0][j]) for j in transitions}
    for score, j in product(scores[1:], transitions):
        alpha[j] = sum(alpha[i] * math.exp(transitions[i][j] + score[j]) for i in transitions)
    return sum(alpha.values())


def _score_all_paths(scores: list[Row], transitions: dict[str, Row]) -> list[float]:
    return [
        sum(score[j] for score, j in zip(scores, path))
        + sum(transitions[i][j] for i, j in zip(path, path[1:]))
        for path in product(transitions, repeat=len(scores))
    ]


@partition.mistake("that is the best path alone, as in Viterbi. Z adds up every path.")
def _(scores: list[Row], transitions: dict[str, Row]) -> float:
    return math.exp(max(_score_all_paths(scores, transitions)))


@partition.mistake("you took a max over the previous tags, as Viterbi does. Add them up.")
def _(scores: list[Row], transitions: dict[str, Row]) -> float:
    paths = _score_all_paths(scores, transitions)  # the last tag changes fastest
    return sum(math.exp(max(paths[j :: len(transitions)])) for j in range(len(transitions)))


@partition.mistake("you left out the transitions.")
def _(scores: list[Row], transitions: dict[str, Row]) -> float:
    return partition.solution(scores, {i: dict.fromkeys(transitions, 0) for i in transitions})


@partition.mistake("you added the scores themselves. Z adds exp(score).")
def _(scores: list[Row], transitions: dict[str, Row]) -> float:
    return sum(_score_all_paths(scores, transitions))


@partition.mistake("you multiplied by the transition's weight itself. Multiply by its exp.")
def _(scores: list[Row], transitions: dict[str, Row]) -> float:
    return sum(
        math.exp(sum(score[j] for score, j in zip(scores, path)))
        * math.prod(transitions[i][j] for i, j in zip(path, path[1:]))
        for path in product(transitions, repeat=len(scores))
    )


@partition.mistake("that is ln Z. Return Z itself.")
def _(scores: list[Row], transitions: dict[str, Row]) -> float:
    return math.log(partition.solution(scores, transitions))


@partition.mistake("your transitions run backwards. transitions[i][j] weighs j after i.")
def _(scores: list[Row], transitions: dict[str, Row]) -> float:
    return partition.solution(scores[::-1], transitions)


@check.exercise(
    cases=[
        ([True], ["LOC"], [0.25]),
        ([True, False], ["O", "LOC"], [0.5, 0.75]),
        ([True, False, True], ["O", "O", "LOC"], [0.6, 0.1, 0.9]),
    ],
    hints=[
        "Only the words where the feature fires matter.",
        "Observed counts those whose gold tag is LOC. Expected adds up their p_loc.",
    ],
)
def slope(fires: list[bool], gold: list[str], p_loc: list[float]) -> float:
    observed = sum(1 for f, tag in zip(fires, gold) if f and tag == "LOC")
    expected = sum(p for f, p in zip(fires, p_loc) if f)
    return observed - expected


@slope.random_cases
def _(rng: Random, size: int) -> Case:
    fires, gold = rng.choices([True, True, False], k=size), rng.choices(["LOC", "O"], k=size)
    return fires, gold, [rng.randint(1, 9) / 10 for _ in range(size)]


@slope.mistake("the sign is wrong. The gradient is observed minus expected.")
def _(fires: list[bool], gold: list[str], p_loc: list[float]) -> float:
    return -slope.solution(fires, gold, p_loc)


@slope.mistake("you counted every word. Count only those where the feature fires.")
def _(fires: list[bool], gold: list[str], p_loc: list[float]) -> float:
    return gold.count("LOC") - sum(p_loc)


@slope.mistake("your expected count used the gold tags. It adds p_loc wherever the feature fires.")
def _(fires: list[bool], gold: list[str], p_loc: list[float]) -> float:
    return sum(1 - p for f, tag, p in zip(fires, gold, p_loc) if f and tag == "LOC")


@slope.mistake("you rounded each probability to a decision. Add the probabilities themselves.")
def _(fires: list[bool], gold: list[str], p_loc: list[float]) -> float:
    return slope.solution(fires, gold, [round(p) for p in p_loc])
