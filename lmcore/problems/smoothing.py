"""Add-one, interpolation and Kneser-Ney on one row of a bigram table."""

from fractions import Fraction
from itertools import permutations

from lmcore.ngram import MLE, AddK, KneserNey, NgramCounts, NgramModel, Smoother, Step
from lmcore.problems.formatting import format_answer, to_fraction
from lmcore.problems.problem import HARDER_PART_POINTS, Grid, Part, Problem
from lmcore.problems.stable_random import StableRandom
from lmcore.problems.toy_corpora import P, build_bigram_grid, list_words, sample_corpus
from lmcore.text import EOS, UNK


def generate_problem(rng: StableRandom) -> Problem | None:
    """Sample a problem, or return None to reject the sample."""
    corpus, _ = sample_corpus(rng, 7)
    words, counts = list_words(corpus), NgramCounts(corpus, 2)
    C, K = {w: counts.count([w]) for w in words}, {w: len(counts.preceding(w)) for w in words}
    # The frequent word must have the smaller continuation count, so that the smoothers disagree.
    pairs = [(a, b) for a, b in permutations(words, 2) if C[a] > C[b] and K[a] < K[b]]
    cases = [
        (h, a, b)
        for a, b in pairs
        for h in words
        if h not in (a, b) and C[h] > 1 and counts.count([h, a]) == counts.count([h, b]) == 0
    ]
    if not cases:
        return None
    h, frequent_word, rare_word = rng.choice(cases)
    unigram_weight, D = Fraction(1, rng.choice([3, 4, 5])), rng.choice([0.5, 0.75])
    target_words = [
        rng.choice([w for w in [*words, EOS] if counts.count([h, w])]),
        frequent_word,
        rare_word,
    ]

    def explain_targets(order: int, smoothing: Smoother, depth: int = 0) -> list[Step]:
        model = NgramModel(order, smoothing).fit(counts)
        return [model.explain(w, [h]).steps[depth] for w in target_words]

    add_one_steps = explain_targets(2, AddK(1))
    kneser_ney_steps = explain_targets(2, KneserNey(D))
    continuation_steps = explain_targets(2, KneserNey(D), 1)
    unigram_steps, bigram_steps = explain_targets(1, MLE()), explain_targets(2, MLE())
    p_continuation = [
        Fraction(step.numbers["count"], step.numbers["total"]) for step in continuation_steps
    ]
    unseen = [w for w in [*words, EOS] if not counts.count([h, w])] + [UNK]
    p_unseen = to_fraction(add_one_steps[1].probability)
    p_interpolated = [
        unigram_weight * to_fraction(u.probability)
        + (1 - unigram_weight) * to_fraction(b.probability)
        for u, b in zip(unigram_steps, bigram_steps)
    ]
    p_kneser_ney = [
        to_fraction(s.own) + to_fraction(s.weight) * p
        for s, p in zip(kneser_ney_steps, p_continuation)
    ]
    labels = [P(w, h) for w in target_words]
    V, bigram_counts = counts.V, [counts.count([h, w]) for w in target_words]
    statement: list[str | Grid] = [
        f"These are the bigram counts C(h w) of seven sentences. A model predicts V = {V} "
        f"outcomes: the {len(words)} words, `</s>`, and the never-seen `<unk>`. A column's sum is "
        f"C(w), and all the cells sum to N = {unigram_steps[0].numbers['total']}. Give "
        "probabilities as fractions.",
        build_bigram_grid(counts, words),
    ]
    parts = [
        Part(
            2,
            "Add-one smoothing gives P(w | h) = (C(h w) + 1) / (C(h) + V). "
            f"Find {P(target_words[0], h)}, {P(frequent_word, h)} and {P(rare_word, h)}.",
            [
                f"{P(s.word, h)} = {s.own_formula} = {format_answer(to_fraction(s.probability))}"
                for s in add_one_steps
            ],
            answer_space_mm=26,
            answers={label: to_fraction(s.probability) for label, s in zip(labels, add_one_steps)},
            mistakes={
                "you left `<unk>` out of V.": [
                    Fraction(c + 1, C[h] + V - 1) for c in bigram_counts
                ],
                "you left both `</s>` and `<unk>` out of V.": [
                    Fraction(c + 1, C[h] + V - 2) for c in bigram_counts
                ],
                "you added 1 to the count, but did not add V to the total.": [
                    Fraction(c + 1, C[h]) for c in bigram_counts
                ],
                "you did not add 1 to the count.": [Fraction(c, C[h] + V) for c in bigram_counts],
            },
        ),
        Part(
            1,
            f"How much probability in all does add-one give the outcomes never seen after `{h}`?",
            [
                f"There are {len(unseen)} of them: {', '.join(f'`{w}`' for w in unseen)}. "
                f"Together they get {len(unseen)} × {p_unseen} = "
                f"{format_answer(len(unseen) * p_unseen)}."
            ],
            answer_space_mm=20,
            answers={"the probability of all the unseen outcomes": len(unseen) * p_unseen},
            prerequisites=[1],
            mistakes={
                "you left `<unk>` out of the unseen outcomes.": [(len(unseen) - 1) * p_unseen],
                "you left `<unk>` out of V, and out of the unseen outcomes.": [
                    Fraction(len(unseen) - 1, C[h] + V - 1)
                ],
                "you gave the probability of just one unseen outcome.": [p_unseen],
            },
        ),
        Part(
            3,
            "Interpolation gives P(w | h) = λ_{1} C(w) / N + λ_{2} C(h w) / C(h). Find the same "
            f"three probabilities, with λ_{{1}} = {unigram_weight} and λ_{{2}} = "
            f"{1 - unigram_weight}.",
            [
                f"{P(u.word, h)} = {unigram_weight} × ({u.own_formula}) + {1 - unigram_weight} × "
                f"({b.own_formula}) = " + format_answer(p)
                for u, b, p in zip(unigram_steps, bigram_steps, p_interpolated)
            ],
            answer_space_mm=40,
            answers={f"the interpolated {label}": p for label, p in zip(labels, p_interpolated)},
            prerequisites=[1],
            mistakes={
                "you swapped the weights. λ_{1} goes with the unigram estimate.": [
                    (1 - unigram_weight) * u.probability + unigram_weight * b.probability
                    for u, b in zip(unigram_steps, bigram_steps)
                ]
            },
        ),
        Part(
            2,
            "A word's continuation count is the number of different tokens that it has followed. "
            "Divide by the sum of these counts over all outcomes, and you have P_{cont}(w). Find "
            f"it for `{target_words[0]}`, `{frequent_word}` and `{rare_word}`.",
            [
                "The sum is the number of cells above 0, which is "
                f"{continuation_steps[0].numbers['total']}."
            ]
            + [
                f"`{w}` follows {', '.join(f'`{v}`' for v, _ in sorted(counts.preceding(w)))}, so "
                f"P_{{cont}} = {s.numbers['count']} / {s.numbers['total']} = {format_answer(p)}."
                for w, s, p in zip(target_words, continuation_steps, p_continuation)
            ],
            answer_space_mm=50,
            answers={f"P_{{cont}}(`{w}`)": p for w, p in zip(target_words, p_continuation)},
            mistakes={
                "you counted the tokens that follow the word, and not those that it follows.": [
                    Fraction(
                        sum(counts.count([w, v]) > 0 for v in [*words, EOS]),
                        continuation_steps[0].numbers["total"],
                    )
                    for w in target_words
                ],
                "you counted occurrences, and not different preceding tokens.": [
                    u.probability for u in unigram_steps
                ],
            },
        ),
        Part(
            3,
            "Kneser-Ney gives P(w | h) = max(C(h w) − D, 0) / C(h) + (D × F(h) / C(h)) "
            "P_{cont}(w), where F(h) is the number of different tokens seen after h. Find the "
            f"three probabilities of part 1, with D = {D}.",
            [
                f"{P(s.word, h)} = {s.own_formula if s.own else 0} + ({s.weight_formula}) × {p} = "
                f"{to_fraction(s.own)} + {to_fraction(s.weight) * p} = " + format_answer(total)
                for s, p, total in zip(kneser_ney_steps, p_continuation, p_kneser_ney)
            ]
            + [
                "`lm.KneserNey` differs a little: it discounts P_{cont} too, to provide for "
                "`<unk>`."
            ],
            answer_space_mm=60,
            answers={f"Kneser-Ney's {label}": p for label, p in zip(labels, p_kneser_ney)},
            prerequisites=[1, 4],
            mistakes={
                "you used the unigram estimate in place of P_{cont}.": [
                    s.own + s.weight * u.probability
                    for s, u in zip(kneser_ney_steps, unigram_steps)
                ],
                "you left F(h) out of the weight.": [
                    s.own + D / C[h] * p for s, p in zip(kneser_ney_steps, p_continuation)
                ],
            },
        ),
        Part(
            1,
            f"Why do interpolation and Kneser-Ney disagree on which of `{frequent_word}` and "
            f"`{rare_word}` is likelier after `{h}`?",
            [
                f"Neither was seen after `{h}`, so the estimate with no history decides. "
                f"Interpolation goes by frequency, and prefers `{frequent_word}` "
                f"({C[frequent_word]} against {C[rare_word]}). Kneser-Ney goes by how many "
                f"different tokens a word has followed, and prefers `{rare_word}` ({K[rare_word]} "
                f"against {K[frequent_word]}): a word that has turned up in more contexts is "
                "likelier to turn up in a new one."
            ],
            answer_space_mm=28,
        ),
    ]
    harder_part = _build_harder_part(h, C[h], V - len(unseen), V)
    return Problem("Smoothing", str(statement[1]), statement, parts, harder_part)


def _build_harder_part(h: str, total: int, F: int, V: int) -> Part:
    # F <= V - 3 and V <= 8, so both denominators are positive.
    k = Fraction(total, 3 * V - 4 * F)
    return Part(
        HARDER_PART_POINTS,
        "Add-k smoothing gives P(w | h) = (C(h w) + k) / (C(h) + kV). What is the largest k for "
        f"which the outcomes seen after `{h}` still have at least 3/4 of the probability in all?",
        [
            f"The {F} seen outcomes have ({total} + {F}k) / ({total} + {V}k), which falls as k "
            "grows.",
            f"It is 3/4 when {4 * total} + {4 * F}k = {3 * total} + {3 * V}k, so k = "
            f"{format_answer(k)}.",
        ],
        answer_space_mm=45,
        answers={"k": k},
        mistakes={
            "you left `<unk>` out of V.": [Fraction(total, 3 * (V - 1) - 4 * F)],
            "you did not add k to the seen counts.": [Fraction(total, 3 * V)],
        },
    )
