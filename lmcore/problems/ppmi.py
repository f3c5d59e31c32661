"""Count contexts in a window, and turn a small table of counts into PPMI."""

import math
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

from lmcore.problems.formatting import format_answer, format_rounded, format_tokens, to_fraction
from lmcore.problems.problem import HARDER_PART_POINTS, Grid, Part, Problem
from lmcore.problems.stable_random import StableRandom
from lmcore.vectors import WordVectors, explain_pmi, pmi, ppmi, word_context

# Three words, a context that suits each, and a sentence that has the first word twice.
THEMES = [
    ("tea soup bread", "cup bowl slice", "we like hot tea but they like tea with ice"),
    ("dog cat horse", "bark purr ride", "when my dog sees your dog my cat hides"),
    (
        "train ship plane",
        "station harbour airport",
        "the slow train follows the fast train to town",
    ),
    ("rain snow wind", "wet cold strong", "first light rain and then heavy rain and hail"),
    ("song book film", "sing read watch", "she sang a song and a song came back"),
]
# Every term of a ratio divides this, so the logarithms of 3 and 5 are sufficient.
COMMON_MULTIPLE = 2**7 * 3**4 * 5**3
MAX_RATIO_TERM = 30


def generate_problem(rng: StableRandom) -> Problem | None:
    """Sample a problem, or return None to reject the sample."""
    theme, window = rng.choice(THEMES), rng.choice([2, 3])
    words, contexts, sentence = theme[0].split(), ["the", *theme[1].split()], theme[2].split()
    table = [
        [rng.choice([4, 5, 6, 8, 9, 10, 12])]
        + [rng.choice([2, 3, 4, 5, 6] if w == c else [0, 0, 1, 2]) for c in range(3)]
        for w in range(3)
    ]
    row_sums, column_sums = list(map(sum, table)), list(map(sum, zip(*table)))
    total, w = sum(row_sums), rng.choice(range(3))
    if any(COMMON_MULTIPLE % n for n in [total, *row_sums, *column_sums]) or table[w][0] <= max(
        table[w][1:]
    ):
        return None
    counts, word, context = WordVectors(words, table, contexts), words[w], contexts[w + 1]
    pmis = [[pmi(counts, a, c) for c in contexts] for a in words]
    ratios = [[to_fraction(2**value) for value in row] for row in pmis]
    if max(max(r.as_integer_ratio()) for row in ratios for r in row) > MAX_RATIO_TERM:
        return None
    if sorted(ratios[w])[-2] >= ratios[w][w + 1]:
        return None
    weights, cooccurrences = ppmi(counts), word_context([sentence], window)
    context_counts = [
        (c, round(n)) for c, n in zip(cooccurrences.columns, cooccurrences[words[0]]) if n
    ]
    word_indices = [i for i, token in enumerate(sentence) if token == words[0]]
    probability_rows = explain_pmi(counts, word, context).rows[:3]
    joint, p_word, p_context = (to_fraction(value) for *_, value in probability_rows)
    header = ["w ↓  c →", *(f"`{c}`" for c in contexts)]
    sorted_counts = dict(sorted(context_counts, key=lambda pair: (pair[1], pair[0])))
    statement: list[str | Grid] = [
        "The table counts how often each word w was seen near each context word c. Take every "
        "probability from the table: P(w, c) is a cell, P(w) a row's sum and P(c) a column's sum, "
        "each divided by the sum of all the cells.",
        Grid(header, [[f"`{a}`", *row] for a, row in zip(words, table)]),
        "PMI(w, c) = log_{2} [P(w, c) / (P(w) P(c))], and PPMI = max(PMI, 0). A count of 0 has "
        "PPMI 0. Give probabilities and ratios as fractions, and round logarithms to two decimal "
        "places. You need only log_{2} 3 = 1.58496 and log_{2} 5 = 2.32193.",
    ]
    ratio_rows = [
        [f"`{a}`"]
        + [
            f"{n} × {total} / ({r} × {c}) = {format_answer(x)}"
            for n, c, x in zip(row, column_sums, xs)
        ]
        for a, row, r, xs in zip(words, table, row_sums, ratios)
    ]
    ppmi_rows = [
        [f"`{a}`"]
        + [
            f"log_{{2}} {x} = {format_answer(format_rounded(value))}" if x > 1 else format_answer(0)
            for x, value in zip(xs, weights[a])
        ]
        for a, xs in zip(words, ratios)
    ]
    parts = [
        Part(
            2,
            f"Such tables come from text. In the sentence {format_tokens(sentence)}, count the "
            f"contexts of `{words[0]}`, with a window of {window} words on each side. (These "
            "counts are not part of the table.)",
            [
                "The windows are "
                + "; ".join(
                    format_tokens(sentence[max(i - window, 0) : i + window + 1])
                    for i in word_indices
                )
                + ". A word is not its own context, but another use of it can be.",
                ";  ".join(f"`{c}`: {format_answer(n)}" for c, n in sorted(context_counts)),
            ],
            answer_space_mm=30,
            answers={f"the count of `{c}`": n for c, n in sorted_counts.items()},
            mistakes={
                "you counted only the contexts on the left.": _count_contexts(
                    sentence, word_indices, range(-window, 0), sorted_counts
                ),
                "you counted only the contexts on the right.": _count_contexts(
                    sentence, word_indices, range(1, window + 1), sorted_counts
                ),
                "you counted the word as its own context.": _count_contexts(
                    sentence, word_indices, range(-window, window + 1), sorted_counts
                ),
            },
        ),
        Part(
            3,
            f"From the table, find P(`{word}`, `{context}`), P(`{word}`), P(`{context}`) and "
            f"PMI(`{word}`, `{context}`).",
            [
                f"The rows sum to {', '.join(map(str, row_sums))}, the columns to "
                f"{', '.join(map(str, column_sums))}, and all the cells to {total}.",
                *(
                    f"{name} = {quotient} = {format_answer(to_fraction(p))}"
                    for name, quotient, p in probability_rows
                ),
                f"PMI = log_{{2}} [{joint} / ({p_word} × {p_context})] = log_{{2}} "
                f"{ratios[w][w + 1]} = {format_answer(format_rounded(pmis[w][w + 1]))}",
            ],
            answer_space_mm=42,
            answers={
                "P(w, c)": joint,
                "P(w)": p_word,
                "P(c)": p_context,
                "the PMI": Decimal(format_rounded(pmis[w][w + 1])),
            },
            mistakes={
                "you divided by the row's sum, and not by the sum of all the cells.": [
                    joint / p_word,
                    None,
                    None,
                    None,
                ],
                "you swapped the row and the column.": [None, p_context, p_word, None],
                "you took the natural logarithm, and not base 2.": [
                    None,
                    None,
                    None,
                    pmis[w][w + 1] * math.log(2),
                ],
                "you gave the ratio, and not its logarithm.": [None, None, None, ratios[w][w + 1]],
            },
        ),
        Part(
            3,
            "Find the ratio P(w, c) / (P(w) P(c)) for every cell. It comes to the cell × the sum "
            "of all cells / (its row's sum × its column's sum).",
            answer_space_mm=35,
            quiz_question=(
                "The ratio P(w, c) / (P(w) P(c)) comes to the cell × the sum of all cells / "
                "(its row's sum × its column's sum)."
            ),
            grid=Grid(header, ratio_rows),
            answers={f"the ratio for `{a}` and `the`": row[0] for a, row in zip(words, ratios)},
            mistakes={
                "you did not multiply by the sum of all the cells.": [
                    row[0] / total for row in ratios
                ],
                "you inverted the ratio.": [1 / row[0] for row in ratios],
            },
        ),
        Part(
            3,
            "Fill in the PPMI table.",
            ["A ratio of 1 or less has a logarithm of 0 or less, so its PPMI is 0."],
            answer_space_mm=40,
            quiz_question="Find the PPMI from the counts.",
            grid=Grid(header, ppmi_rows),
            answers={
                f"PPMI(`{a}`, `{contexts[i]}`)": Decimal(format_rounded(weights[a][i]))
                for i, a in enumerate(words, 1)
            },
            mistakes={
                "you kept a negative PMI, but PPMI replaces it with 0.": [
                    pmis[i][i + 1] for i in range(3)
                ],
                "you took the natural logarithm, and not base 2.": [
                    pmis[i][i + 1] * math.log(2) for i in range(3)
                ],
                "you gave the ratio, and not its logarithm.": [ratios[i][i + 1] for i in range(3)],
            },
        ),
        Part(
            1,
            f"The most frequent context of `{word}` is `the`. Why does it not get the highest "
            "PPMI?",
            [
                "`the` is frequent near every word, so chance alone would put it near "
                f"`{word}` often: its ratio is {ratios[w][0]}, against {ratios[w][w + 1]} for "
                f"`{context}`. PMI rewards only what goes beyond chance."
            ],
            answer_space_mm=28,
        ),
    ]
    harder_part = _build_harder_part(word, context, ratios[w][w + 1], total)
    return Problem("Pointwise mutual information", str(table), statement, parts, harder_part)


def _count_contexts(
    sentence: list[str], word_indices: list[int], offsets: range, contexts: Iterable[str]
) -> list[int]:
    """Count each of ``contexts`` at ``offsets`` from ``word_indices``."""
    indices = [i + offset for i in word_indices for offset in offsets]
    counts = Counter(sentence[i] for i in indices if 0 <= i < len(sentence))
    return [counts[context] for context in contexts]


def _build_harder_part(word: str, context: str, ratio: Fraction, total: int) -> Part:
    target_pmi = int(ratio).bit_length()  # the smallest integer above log2(ratio)
    min_total = math.ceil(2**target_pmi * total / ratio)
    return Part(
        HARDER_PART_POINTS,
        f"More text adds n to the sum of all the cells, but nothing to the row of `{word}` or the "
        f"column of `{context}`. What is the smallest whole n for which PMI(`{word}`, "
        f"`{context}`) is at least {target_pmi}?",
        [
            f"The ratio is {ratio} now, and grows in proportion to the sum of all the cells. It "
            f"must reach 2^{{{target_pmi}}}, so {ratio} × ({total} + n) / {total} ≥ "
            f"{2**target_pmi}.",
            f"The sum must be at least {min_total}, so n = {format_answer(min_total - total)}.",
        ],
        answer_space_mm=40,
        answers={"n": min_total - total},
        mistakes={
            "you gave the new sum, and not the amount added.": [min_total],
            "you rounded down, which leaves the PMI too low.": [min_total - total - 1],
        },
    )
