"""Count a tiny text, and use Zipf's and Heaps' laws where the powers come out whole."""

from collections import Counter
from fractions import Fraction

from lmcore.problems.formatting import format_answer, format_tokens, to_fraction
from lmcore.problems.problem import HARDER_PART_POINTS, Grid, Part, Problem
from lmcore.problems.stable_random import StableRandom
from lmcore.problems.toy_corpora import sample_corpus
from lmcore.text import by_rank, ngram_frequencies
from lmcore.text.frequencies import Heaps, Zipf, fit_zipf


def generate_problem(rng: StableRandom) -> Problem | None:
    """Sample a problem, or return None to reject the sample."""
    text = [word for sentence in sample_corpus(rng, rng.choice([4, 5]))[0] for word in sentence]
    counts, bigrams = Counter(text), ngram_frequencies(text, 2)
    N, V, (top_count, second_count, *_) = len(text), len(counts), map(int, by_rank(counts))
    singleton_count = list(bigrams.values()).count(1)
    if singleton_count == len(bigrams):
        return None
    alpha = rng.choice([Fraction(1, 2), Fraction(1), Fraction(3, 2)])
    rank_ratio = rng.choice([4, 9, 25])
    rank, last_count = rng.choice([2, 5, 10]), rng.choice([2, 3, 4, 5])
    law = Zipf(last_count * (rank * rank_ratio**2) ** float(alpha), float(alpha))
    ranks = [rank, rank * rank_ratio, rank * rank_ratio**2]
    f1, f2, f3 = (round(law(r)) for r in ranks)
    slope = to_fraction(fit_zipf(law(range(1, ranks[-1] + 1)), ranks[0], ranks[1]).alpha)
    k = rng.choice([10, 20, 30, 40])
    sqrt_N = rng.choice([100, 200, 300])
    type_ratio = rng.choice([2, 3, 5])
    type_count = round(Heaps(k, 0.5)(sqrt_N**2))
    statement: list[str | Grid] = [
        f"Parts 1 to 3 are about this text, taken as one run of tokens: {format_tokens(text)}. "
        "Give shares as fractions.",
        "Part 4 is about a large corpus that follows Zipf's law exactly: f(r) = c / r^{α}, where "
        "f(r) is the count of the word of rank r.",
        Grid(["rank r", *ranks[:2]], [["count f(r)", f1, f2]]),
        "Part 5 is about a corpus that follows Heaps' law, V = k N^{β}, with β = 1/2.",
        Grid(["tokens N", sqrt_N**2], [["types V", type_count]]),
    ]
    coverage = Fraction(top_count + second_count, N)
    singleton_share = Fraction(singleton_count, len(bigrams))
    count_listing = ", ".join(f"`{word}` {count}" for word, count in counts.most_common())
    repeated_bigrams = ", ".join(
        f"{format_tokens(pair)} {n}" for pair, n in bigrams.items() if n > 1
    )
    parts = [
        Part(
            2,
            "How many tokens N does the text have, and how many types V?",
            [
                f"The counts are {count_listing}. So N = {format_answer(N)} and V = "
                f"{format_answer(V)}."
            ],
            answer_space_mm=36,
            answers={"N": N, "V": V},
            mistakes={
                "you swapped the two. A repeated word is one type.": [
                    V,
                    N,
                ]
            },
        ),
        Part(
            1,
            "What share of the tokens do the two most frequent types cover?",
            [f"({top_count} + {second_count}) / {N} = {format_answer(coverage)}"],
            answer_space_mm=24,
            answers={"the share covered": coverage},
            mistakes={
                "you divided by the number of types, and not of tokens.": [
                    Fraction(top_count + second_count, V)
                ],
                "you found the share of the types, and not of the tokens.": [Fraction(2, V)],
            },
        ),
        Part(
            3,
            "How many bigram tokens does the text have, and how many bigram types? What share of "
            "those types occur only once?",
            [
                f"There are N − 1 = {format_answer(N - 1)} bigram tokens, of "
                f"{format_answer(len(bigrams))} types. Those that repeat are {repeated_bigrams}.",
                f"The share seen once is {singleton_count} / {len(bigrams)} = "
                f"{format_answer(singleton_share)}.",
            ],
            answer_space_mm=55,
            answers={
                "bigram tokens": N - 1,
                "bigram types": len(bigrams),
                "the share seen once": singleton_share,
            },
            mistakes={
                "you started a bigram at the last token, which has no neighbour.": [N, None, None],
                "you counted a repeated bigram each time, but a type counts once.": [
                    None,
                    N - 1,
                    None,
                ],
                "you divided by the bigram tokens, and not by the types.": [
                    None,
                    None,
                    Fraction(singleton_count, N - 1),
                ],
            },
        ),
        Part(
            3,
            f"Find α. What is the count of the word of rank {ranks[2]}?",
            [
                f"Multiplying the rank by {rank_ratio} divides the count by {f1 // f2}, which is "
                f"{rank_ratio}^{{{slope}}}. So α = {format_answer(slope)}.",
                f"The rank grows {rank_ratio} times again, so f({ranks[2]}) = {f2} / "
                f"{f1 // f2} = {format_answer(f3)}.",
            ],
            answer_space_mm=45,
            answers={"α": slope, f"the count at rank {ranks[2]}": f3},
            mistakes={
                "you gave the slope of the log-log line, which is −α.": [-slope, None],
                "you inverted the ratio of the logarithms.": [1 / slope, None],
                "you assumed that α is 1.": [1, Fraction(f2, rank_ratio)],
            },
        ),
        Part(
            2,
            f"Find k. How many tokens must we read in all to meet {type_ratio * type_count} types?",
            [
                f"k = {type_count} / √{sqrt_N**2} = {format_answer(k)}",
                f"{type_ratio} times the types takes {type_ratio}^{{2}} times the tokens: "
                f"{type_ratio**2} × {sqrt_N**2} = {format_answer((type_ratio * sqrt_N) ** 2)}.",
            ],
            answer_space_mm=45,
            answers={"k": k, "the tokens needed": (type_ratio * sqrt_N) ** 2},
            mistakes={
                "you let the types grow in proportion to the tokens, as if β were 1.": [
                    Fraction(type_count, sqrt_N**2),
                    type_ratio * sqrt_N**2,
                ]
            },
        ),
        Part(
            1,
            "Why is a larger share of bigram types than of word types seen only once, in any "
            "long text?",
            [
                "There are about as many bigram tokens as word tokens, but they are spread over "
                "far more types: V^{2} are possible, against V."
            ],
            answer_space_mm=28,
        ),
    ]
    harder_part = _build_harder_part(k, 10 * type_ratio)
    return Problem("Zipf's law and Heaps' law", str(statement), statement, parts, harder_part)


def _build_harder_part(k: int, mean_count: int) -> Part:
    N = (k * mean_count) ** 2
    return Part(
        HARDER_PART_POINTS,
        "In the corpus of part 5, what is the largest number of tokens at which the average type "
        f"has still occurred at most {mean_count} times?",
        [
            f"The average count is N / V = N / ({k} √N) = √N / {k}. It is at most {mean_count} "
            f"while √N is at most {k * mean_count}, so N = {format_answer(N)}."
        ],
        answer_space_mm=45,
        answers={"the number of tokens": N},
        prerequisites=[5],
        mistakes={
            "you found √N, and did not square it.": [k * mean_count],
            "you found the number of types, and not of tokens.": [k**2 * mean_count],
        },
    )
