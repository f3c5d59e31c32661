"""Weight terms and rank three documents. Counts are powers of 10, so weights are integers."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from math import isqrt

from lmcore.problems.formatting import format_answer, format_rounded, format_tokens, to_fraction
from lmcore.problems.problem import HARDER_PART_POINTS, Grid, Part, Problem
from lmcore.problems.stable_random import StableRandom
from lmcore.vectors import TfIdf, dot, tfidf

# Four terms for each collection. Two adjacent terms form a query.
COLLECTIONS = {
    "cookery books": "warm lemon cake recipe",
    "travel guides": "old harbour ferry timetable",
    "gardening books": "wild rose garden wall",
    "history books": "ancient river trade route",
    "science books": "giant planet orbit diagram",
}
D = 1000
BOOKS = ["d1", "d2", "d3"]


def format_square_root(square: int) -> str:
    return str(isqrt(square)) if isqrt(square) ** 2 == square else f"√{square}"


def format_ranking(scores: dict[str, float]) -> str:
    return ", ".join(sorted(scores, key=lambda name: -scores[name]))


def generate_problem(rng: StableRandom) -> Problem | None:
    """Sample a problem, or return None to reject the sample."""
    collection = rng.choice(list(COLLECTIONS))
    terms, query_start = ["the", *COLLECTIONS[collection].split()], rng.choice([1, 2, 3])
    query = ["the", *terms[query_start : query_start + 2]]
    df = {"the": D} | {term: rng.choice([10, 100]) for term in terms[1:]}
    counts = {term: [rng.choice([0, 1, 10, 100]) for _ in BOOKS] for term in terms}
    counts["the"] = [rng.choice([100, 1000]) for _ in BOOKS]
    if df[query[1]] == df[query[2]] or not all(map(any, counts.values())):
        return None
    documents = [[t for t in terms for _ in range(counts[t][d])] for d in range(len(BOOKS))]
    # The remaining documents only raise each term's document frequency to df.
    df_shortfall = {term: df[term] - sum(map(bool, counts[term])) for term in terms}
    documents += [[t for t in terms if i < df_shortfall[t]] for i in range(df_shortfall["the"])]
    index = TfIdf("1+log").fit(documents)
    idf = {term: round(index.idf[index.counts.get_row_index(term)]) for term in terms}
    weights = {term: [round(x) for x in index.weights[term][: len(BOOKS)]] for term in terms}
    q = [round(index.compute_query_weights(query).get(term, 0)) for term in terms]
    vectors = dict(zip(BOOKS, zip(*weights.values())))
    dots = {name: dot(q, vector) for name, vector in vectors.items()}
    if len({0, *dots.values()}) < 4:
        return None
    cosines = {hit.document: hit.score for hit in index.search(query, D) if hit.document in BOOKS}
    min_square, median_square, max_square = sorted(
        to_fraction(score**2) for score in cosines.values()
    )
    dot_winner, cosine_winner = (max(scores, key=scores.__getitem__) for scores in (dots, cosines))
    if (
        min(median_square - min_square, max_square - median_square) < 0.05
        or dot_winner == cosine_winner
    ):
        return None

    def format_weight(term: str, count: int, weight: int) -> str:
        tf = round(tfidf.tf(count, index.tf)) if count else 0
        return f"{tf} × {idf[term]} = {format_answer(weight)}"

    def format_dot_product(v: Sequence[int], w: Sequence[int]) -> str:
        return " + ".join(f"{a} × {b}" for a, b in zip(v, w) if a * b)

    squares = {name: round(dot(v, v)) for name, v in {"q": q, **vectors}.items()}
    statement: list[str | Grid] = [
        f"A library of D = {D} {collection} is indexed by just five terms. The table gives each "
        "term's document frequency df, which is the number of books that hold it, and its count "
        "in three of the books.",
        Grid(["term", "df", *BOOKS], [[f"`{t}`", df[t], *counts[t]] for t in terms]),
        "A term's weight is tf × idf. Here tf = 1 + log_{10}(count), or 0 if the count is 0, and "
        f"idf = log_{{10}}(D / df). The query q is {format_tokens(query)}, and is weighted like a "
        "document.",
    ]
    weight_rows = [
        [
            f"`{t}`",
            f"log_{{10}} {D // df[t]} = {format_answer(idf[t])}",
            *(
                format_weight(t, *cell)
                for cell in zip([*counts[t], query.count(t)], [*weights[t], x])
            ),
        ]
        for t, x in zip(terms, q)
    ]
    parts = [
        Part(
            4,
            "Find each term's idf, and its weight in each book and in the query.",
            grid=Grid(["term", "idf", *BOOKS, "q"], weight_rows),
            answers={
                f"the weight of `{query[1]}` in {d}": x for d, x in zip(BOOKS, weights[query[1]])
            },
            mistakes={
                "you used the count itself as tf.": [n * idf[query[1]] for n in counts[query[1]]],
                "you left out the 1 in tf = 1 + log_{10}(count).": [
                    max(weight - idf[query[1]], 0) for weight in weights[query[1]]
                ],
                "you did not multiply tf by idf.": [
                    Fraction(weight, idf[query[1]]) for weight in weights[query[1]]
                ],
            },
        ),
        Part(
            2,
            "Find the dot product of the query's weights with each book's, and rank the books by "
            "it.",
            [
                f"q · {d} = {format_dot_product(q, vectors[d])} = {format_answer(round(dots[d]))}"
                for d in BOOKS
            ]
            + [f"Highest first: {format_answer(format_ranking(dots))}."],
            answer_space_mm=45,
            answers={f"q · {d}": round(dots[d]) for d in BOOKS}
            | {"the ranking": format_ranking(dots)},
            mistakes={
                "you did not weight the query by idf.": [
                    *(sum(weights[term][d] for term in query) for d in range(len(BOOKS))),
                    None,
                ]
            },
        ),
        Part(
            2,
            "Find the length |v| = √(v · v) of each of the four vectors. Leave square roots as "
            "they are.",
            [
                f"|{name}| = √({format_dot_product(v, v)}) = "
                f"{format_answer(format_square_root(squares[name]))}"
                for name, v in {**vectors, "q": q}.items()
            ],
            answer_space_mm=48,
            answers={f"|{name}|": format_square_root(square) for name, square in squares.items()},
            mistakes={
                "you did not take the square root.": list(squares.values()),
                "you added the weights, and not their squares.": [
                    sum(v) for v in [q, *vectors.values()]
                ],
            },
        ),
        Part(
            3,
            "Find cos(q, d) = q · d / (|q| |d|) for each book, and rank the books by it. With no "
            "calculator, compare the squares of the cosines as fractions; with one, round the "
            "cosines to two decimal places.",
            [
                f"cos(q, {d}) = {round(dots[d])} / ({format_square_root(squares['q'])} × "
                f"{format_square_root(squares[d])}) ≈ "
                f"{format_answer(format_rounded(cosines[d]))}. Its square is "
                f"{format_answer(to_fraction(cosines[d] ** 2))}."
                for d in BOOKS
            ]
            + [f"Highest first: {format_answer(format_ranking(cosines))}."],
            answer_space_mm=60,
            answers={f"cos(q, {d})": Decimal(format_rounded(cosines[d])) for d in BOOKS}
            | {"the ranking": format_ranking(cosines)},
            mistakes={
                "you gave the square of the cosine. Type its square root here.": [
                    *(cosines[d] ** 2 for d in BOOKS),
                    None,
                ],
                "you did not divide by the length of the query.": [
                    *(dots[d] / squares[d] ** 0.5 for d in BOOKS),
                    None,
                ],
            },
        ),
        Part(
            1,
            "Why do the two rankings put different books first?",
            [
                f"The dot product favours long vectors, and {dot_winner} is longer than "
                f"{cosine_winner} ({format_square_root(squares[dot_winner])} against "
                f"{format_square_root(squares[cosine_winner])}). The cosine divides the length "
                f"out and compares only directions: the weights of {cosine_winner} are more "
                "nearly in the query's proportions."
            ],
            answer_space_mm=28,
        ),
    ]
    harder_part = _build_harder_part({term: (counts[term][0], idf[term]) for term in query})
    return Problem("Search with tf-idf", str(statement[1]), statement, parts, harder_part)


def _build_harder_part(count_and_idf: dict[str, tuple[int, int]]) -> Part:
    factors = [
        (round(tfidf.tf(count, "1+log")) if count else 0, idf + 1)
        for count, idf in count_and_idf.values()
    ]
    products = [tf * idf * idf for tf, idf in factors]
    new_idfs = ", ".join(f"`{term}` {idf + 1}" for term, (_, idf) in count_and_idf.items())
    addition = " + ".join(f"({tf} × {idf}) × {idf}" for tf, idf in factors)
    return Part(
        HARDER_PART_POINTS,
        f"The library grows to {10 * D} books, and no new book holds any of the five terms. Find "
        "the new dot product of the query's weights with those of d1.",
        [
            f"D is 10 times as large and no df changes, so each idf grows by 1: {new_idfs}. Each "
            "query term has tf = 1, so its weight in the query is its idf.",
            f"q · d1 = {addition} = {format_answer(sum(products))}",
        ],
        answer_space_mm=45,
        answers={"the new q · d1": sum(products)},
        mistakes={
            "you left `the` at weight 0, but it is no longer in every book.": [sum(products[1:])],
            "you kept the query's old weights.": [sum(tf * idf * (idf - 1) for tf, idf in factors)],
        },
    )
