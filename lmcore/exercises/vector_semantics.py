"""Exercises for the lesson on vector semantics."""

import math
from random import Random

from lmcore.exercises.checker import Case, Checker

check = Checker()
Vector = list[float]
Documents = list[list[str]]
Counts = list[list[int]]


@check.exercise(
    cases=[
        ([1, 0], [0, 1]),
        ([4, 3], [3, 4]),
        ([1, 0], [10, 10]),
        ([0, 0], [10, 20]),
        ([10, 20], [0, 0]),
        ([10, -10], [3, 4]),
        ([1, -2, 2], [-3, 0, -4]),
    ],
    hints=[
        "The dot product is sum(a * b for a, b in zip(v, w)).",
        "A vector's length is the square root of its dot product with itself.",
        "Check whether the product of the two lengths is 0 before you divide by it.",
    ],
)
def cosine(v: Vector, w: Vector) -> float:
    product = sum(a * b for a, b in zip(v, w))
    lengths = math.sqrt(sum(a * a for a in v)) * math.sqrt(sum(b * b for b in w))
    return product / lengths if lengths else 0


@cosine.random_cases
def _(rng: Random, size: int) -> Case:
    return rng.choices(range(-3, 5), k=size), rng.choices(range(-3, 5), k=size)


def _compute_dot(v: Vector, w: Vector) -> float:
    return sum(a * b for a, b in zip(v, w))


@cosine.mistake("that is the dot product. Divide it by both lengths.")
def _(v: Vector, w: Vector) -> float:
    return _compute_dot(v, w)


@cosine.mistake("you divided by the squared lengths. A length needs a square root.")
def _(v: Vector, w: Vector) -> float:
    return _compute_dot(v, w) / (_compute_dot(v, v) * _compute_dot(w, w) or 1)


@cosine.mistake("you divided by zero. A zero vector has length 0, so return 0 for it.")
def _(v: Vector, w: Vector) -> float:
    return _compute_dot(v, w) / (math.hypot(*v) * math.hypot(*w))


@cosine.mistake("either vector can be all zeros. Check w as well as v.")
def _(v: Vector, w: Vector) -> float:
    return _compute_dot(v, w) / (math.hypot(*v) * math.hypot(*w)) if any(v) else 0


@cosine.mistake("numbers can add up to 0 without all being 0. Check the lengths instead.")
def _(v: Vector, w: Vector) -> float:
    return cosine.solution(v, w) if sum(v) and sum(w) else 0


@cosine.mistake("you multiplied by the second length. Put brackets round the two lengths.")
def _(v: Vector, w: Vector) -> float:
    return _compute_dot(v, w) / (math.hypot(*v) or 1) * math.hypot(*w)


TWO_DOCUMENTS = [["a", "b"], ["a", "c"]]
THREE_DOCUMENTS = [["b", "a", "b", "b"], ["a", "b"], ["a", "c"]]


@check.exercise(
    cases=[
        ("b", TWO_DOCUMENTS[0], TWO_DOCUMENTS),
        ("a", TWO_DOCUMENTS[0], TWO_DOCUMENTS),
        ("c", TWO_DOCUMENTS[0], TWO_DOCUMENTS),
        ("b", THREE_DOCUMENTS[0], THREE_DOCUMENTS),
    ],
    hints=[
        "The count is document.count(term). If it is 0, so is the answer.",
        "df is sum(term in d for d in documents): each document counts once at most.",
        "Use math.log10 in both factors.",
    ],
)
def tf_idf(term: str, document: list[str], documents: Documents) -> float:
    count = document.count(term)
    if count == 0:
        return 0
    df = sum(term in d for d in documents)
    return (1 + math.log10(count)) * math.log10(len(documents) / df)


@tf_idf.random_cases
def _(rng: Random, size: int) -> Case:
    documents = [rng.choices(["a", "b", "ab"], k=rng.randint(1, size + 1)) for _ in range(size + 1)]
    return rng.choice(rng.choice(documents)), rng.choice(documents), documents


def _compute_idf(term: str, documents: Documents) -> float:
    return math.log10(len(documents) / sum(term in d for d in documents))


@tf_idf.mistake("you counted every occurrence for df. It counts documents, each once at most.")
def _(term: str, document: list[str], documents: Documents) -> float:
    count, total = document.count(term), sum(d.count(term) for d in documents)
    return count and (1 + math.log10(count)) * math.log10(len(documents) / total)


@tf_idf.mistake("you used the raw count as tf. This exercise wants 1 + log10(count).")
def _(term: str, document: list[str], documents: Documents) -> float:
    return document.count(term) * _compute_idf(term, documents)


@tf_idf.mistake("you used the natural logarithm. Use math.log10.")
def _(term: str, document: list[str], documents: Documents) -> float:
    count = document.count(term)
    return count and (1 + math.log(count)) * _compute_idf(term, documents) * math.log(10)


@tf_idf.mistake("the 1 belongs outside the logarithm: tf is 1 + log10(count).")
def _(term: str, document: list[str], documents: Documents) -> float:
    return math.log10(1 + document.count(term)) * _compute_idf(term, documents)


@tf_idf.mistake("idf multiplies the whole of tf. Put brackets round 1 + log10(count).")
def _(term: str, document: list[str], documents: Documents) -> float:
    count = document.count(term)
    return count and 1 + math.log10(count) * _compute_idf(term, documents)


@tf_idf.mistake("you took the log of a count of 0. A term that is absent has weight 0.")
def _(term: str, document: list[str], documents: Documents) -> float:
    return (1 + math.log10(document.count(term))) * _compute_idf(term, documents)


@check.exercise(
    cases=[
        (["a"], {"a"}),
        (["b", "a"], {"a"}),
        (["a", "b", "c"], {"a", "c"}),
        (["a"], {"a", "b"}),
        (["b"], {"a"}),
        ([], {"a"}),
        (["d", "a", "e", "b"], {"a", "b", "c"}),
    ],
    hints=[
        "enumerate(ranking, start=1) gives each document with its rank.",
        "Count the relevant documents so far. At each one, add that count / rank to a total.",
        "Divide by len(relevant), so that a relevant document that was never found counts as 0.",
    ],
)
def compute_average_precision(ranking: list[str], relevant: set[str]) -> float:
    match_count = 0
    total = 0.0
    for rank, document in enumerate(ranking, start=1):
        if document in relevant:
            match_count += 1
            total += match_count / rank
    return total / len(relevant)


@compute_average_precision.random_cases
def _(rng: Random, size: int) -> Case:
    names = [f"d{i}" for i in range(1, size + 3)]
    return rng.sample(names, rng.randint(1, size + 2)), set(rng.sample(names, rng.randint(1, size)))


def _list_precisions(ranking: list[str], relevant: set[str], first_rank: int = 1) -> list[float]:
    """Return the precision at the rank of each relevant document in ranking."""
    ranks = [rank for rank, name in enumerate(ranking, first_rank) if name in relevant]
    return [match_count / rank for match_count, rank in enumerate(ranks, 1)]


@compute_average_precision.mistake(
    "you divided by the relevant documents that were found. Divide by all the relevant ones."
)
def _(ranking: list[str], relevant: set[str]) -> float:
    precisions = _list_precisions(ranking, relevant)
    return sum(precisions) / (len(precisions) or 1)


@compute_average_precision.mistake(
    "you divided by the relevant documents that were found, and there may be none. "
    "Divide by all the relevant ones."
)
def _(ranking: list[str], relevant: set[str]) -> float:
    precisions = _list_precisions(ranking, relevant)
    return sum(precisions) / len(precisions)


@compute_average_precision.mistake("ranks start at 1. Use enumerate(ranking, start=1).")
def _(ranking: list[str], relevant: set[str]) -> float:
    return sum(_list_precisions(ranking, relevant, first_rank=0)) / len(relevant)


@compute_average_precision.mistake(
    "that is the sum. Divide it by the number of relevant documents."
)
def _(ranking: list[str], relevant: set[str]) -> float:
    return sum(_list_precisions(ranking, relevant))


@compute_average_precision.mistake(
    "you added 1 / rank. The precision at a rank counts every relevant document up to there."
)
def _(ranking: list[str], relevant: set[str]) -> float:
    return sum(1 / rank for rank, name in enumerate(ranking, 1) if name in relevant) / len(relevant)


@compute_average_precision.mistake(
    "you added the precision at every rank. Add it only where the document is relevant."
)
def _(ranking: list[str], relevant: set[str]) -> float:
    ranks = range(1, len(ranking) + 1)
    return sum(len(relevant.intersection(ranking[:k])) / k for k in ranks) / len(relevant)


@compute_average_precision.mistake("that is recall, which ignores the order of the ranking.")
def _(ranking: list[str], relevant: set[str]) -> float:
    return len(relevant.intersection(ranking)) / len(relevant)


TABLES = [[[3, 1], [1, 3]], [[2, 0], [1, 1]], [[1, 4, 1], [5, 2, 3]]]


@check.exercise(
    cases=[(table, 0, c) for table in TABLES for c in (0, 1)],
    hints=[
        "P(w) is the sum of row w over the total, and P(c) is the sum of column c over the total.",
        "Column c adds up to sum(row[c] for row in counts).",
        "Return 0 for a count of 0 before you take a logarithm, and use max(..., 0) after.",
    ],
)
def ppmi_cell(counts: Counts, w: int, c: int) -> float:
    if counts[w][c] == 0:
        return 0
    total = sum(sum(row) for row in counts)
    p_word = sum(counts[w]) / total
    p_context = sum(row[c] for row in counts) / total
    return max(math.log2(counts[w][c] / total / (p_word * p_context)), 0)


@ppmi_cell.random_cases
def _(rng: Random, size: int) -> Case | None:
    rows, columns = rng.randint(2, 2 + size // 2), rng.randint(2, 2 + size // 2)
    counts = [rng.choices(range(size + 3), k=columns) for _ in range(rows)]
    if not all(map(any, [*counts, *zip(*counts)])):
        return None
    return counts, rng.randrange(rows), rng.randrange(columns)


def _compute_ratio(counts: Counts, w: int, c: int) -> float:
    return counts[w][c] * sum(map(sum, counts)) / sum(counts[w]) / sum(row[c] for row in counts)


@ppmi_cell.mistake("that is PMI. For PPMI, replace a negative value by 0.")
def _(counts: Counts, w: int, c: int) -> float:
    return math.log2(_compute_ratio(counts, w, c) or 1)


@ppmi_cell.mistake("you used the natural logarithm. PMI is in bits, so use math.log2.")
def _(counts: Counts, w: int, c: int) -> float:
    return math.log(max(_compute_ratio(counts, w, c), 1))


@ppmi_cell.mistake("you took the log of 0. A pair that never met has PPMI 0.")
def _(counts: Counts, w: int, c: int) -> float:
    return max(math.log2(_compute_ratio(counts, w, c)), 0)


@ppmi_cell.mistake(
    "your ratio is too small. Divide all three counts by the total, "
    "and put brackets round P(w) × P(c)."
)
def _(counts: Counts, w: int, c: int) -> float:
    return math.log2(max(_compute_ratio(counts, w, c) / sum(map(sum, counts)), 1))


@ppmi_cell.mistake("you summed row c for P(c). A context is a column.")
def _(counts: Counts, w: int, c: int) -> float:
    return math.log2(max(counts[w][c] * sum(map(sum, counts)) / sum(counts[w]) / sum(counts[c]), 1))
