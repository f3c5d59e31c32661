"""Entropy, cross-entropy and perplexity, where every probability is a power of 1/2."""

from decimal import Decimal
from fractions import Fraction
from statistics import fmean

from lmcore.ngram import MLE, NgramModel, cross_entropy, entropy
from lmcore.ngram.entropy import surprisal
from lmcore.problems.formatting import format_answer, format_rounded, format_tokens, to_fraction
from lmcore.problems.problem import HARDER_PART_POINTS, Grid, Part, Problem
from lmcore.problems.stable_random import StableRandom
from lmcore.problems.toy_corpora import P, build_bigram_grid, list_words, sample_corpus
from lmcore.text import BOS, EOS

COMPLETIONS = {
    "Tomorrow will be": "sunny cloudy wet windy cold",
    "She went to work by": "bus train bike car boat",
    "For lunch we had": "soup rice bread fish salad",
    "He is learning the": "piano guitar flute drums violin",
}
DENOMINATORS = [(2, 4, 8, 16, 16), (2, 8, 8, 8, 8), (4, 4, 4, 8, 8)]


def format_expected_surprisal(p: list[float], q: list[float]) -> str:
    return " + ".join(f"{to_fraction(a)} × {to_fraction(surprisal(b))}" for a, b in zip(p, q))


def format_perplexity(bits: Fraction) -> str:
    relation = "=" if bits.denominator == 1 else "≈"
    return f"2^{{{bits}}} {relation} {format_answer(format_rounded(2 ** float(bits)))}"


def generate_problem(rng: StableRandom) -> Problem | None:
    """Sample a problem, or return None to reject the sample."""
    corpus, other_sentences = sample_corpus(rng, 8)
    model, words = NgramModel(2, MLE()).fit(corpus), list_words(corpus)
    surprisals = iter(surprisal(model.token_probs(other_sentences)).round(9).tolist())
    candidates = [
        s for s in other_sentences if all([next(surprisals).is_integer() for _ in [*s, EOS]])
    ]
    # With different lengths, the pooled rate differs from the mean of the two rates.
    test_sentences = list({len(s): s for s in candidates}.values())[:2]
    if len(test_sentences) < 2:
        return None
    prefix = rng.choice(list(COMPLETIONS))
    p, q = ([1 / n for n in rng.sample(rng.choice(DENOMINATORS), 5)] for _ in range(2))
    rates = [to_fraction(model.cross_entropy([sentence])) for sentence in test_sentences]
    if p == q or rates[0] == rates[1]:
        return None
    H = to_fraction(entropy(p))
    H_pq = to_fraction(cross_entropy(p, q))
    evaluation = model.evaluate(test_sentences)
    rows, surprisal_by_label = [], {}
    for sentence in test_sentences:
        for h, (w, bits) in zip([BOS, *sentence], model.surprisals(sentence)):
            step = model.explain(w, [h]).steps[0]
            rows.append([P(w, h), step.own_formula, format_answer(to_fraction(bits))])
            surprisal_by_label[f"the surprisal of {P(w, h)}"] = round(bits)
    pooled_rate = to_fraction(evaluation.cross_entropy)
    first_zeros = (
        (s, model.evaluate([s]).first_zero) for s in other_sentences if set(s) <= set(words)
    )
    impossible_sentence, unseen_bigram = next((pair for pair in first_zeros if pair[1]), ((), None))
    if unseen_bigram is None:
        return None
    total_bits, token_count = to_fraction(evaluation.bits), evaluation.tokens
    end_bits = sum(to_fraction(list(model.surprisals(s))[-1][1]) for s in test_sentences)
    wrong_rates = {
        "you did not score the end markers `</s>`.": (total_bits - end_bits) / (token_count - 2),
        "you scored `</s>`, but did not count it as a token.": total_bits / (token_count - 2),
        "you counted `<s>` as a token, but it is never scored.": total_bits / (token_count + 2),
        "you averaged the two sentences' rates, and did not pool them.": (rates[0] + rates[1]) / 2,
    }
    statement: list[str | Grid] = [
        "Logarithms are to base 2. An outcome of probability q has a surprisal of log_{2}(1/q) "
        "bits, and H bits a token make a perplexity of 2^{H}. Give bits as fractions. Leave a "
        "perplexity as a power of 2, or round it to two decimal places.",
        f"For parts 1 and 2: people finish the sentence “{prefix} …” with the probabilities p, "
        "and a model predicts them with q.",
        Grid(
            ["x", *(f"`{word}`" for word in COMPLETIONS[prefix].split())],
            [["p(x)", *map(to_fraction, p)], ["q(x)", *map(to_fraction, q)]],
        ),
        "For parts 3 to 5: a bigram model has P(w | h) = C(h w) / C(h), from these counts. Each "
        "sentence starts from `<s>`, which is not scored, and ends in `</s>`, which is.",
        build_bigram_grid(model.counts, words),
    ]
    parts = [
        Part(
            2,
            "Find the entropy H(p) = Σ p(x) log_{2}(1/p(x)), and its perplexity.",
            [
                f"H(p) = {format_expected_surprisal(p, p)} = {format_answer(H)} bits. The "
                f"perplexity is {format_perplexity(H)}."
            ],
            answer_space_mm=34,
            answers={"the perplexity": Decimal(format_rounded(2 ** float(H))), "the entropy": H},
            mistakes={
                "you averaged the surprisals equally, and did not weight them by p(x).": [
                    2 ** fmean(map(surprisal, p)),
                    fmean(map(surprisal, p)),
                ],
                "you used log p(x), and not log(1/p(x)).": [2 ** -float(H), -H],
                "you used the model's q in place of p.": [2 ** entropy(q), entropy(q)],
            },
        ),
        Part(
            2,
            "Find the cross-entropy H(p, q) = Σ p(x) log_{2}(1/q(x)). How many bits an outcome "
            "does the model waste, compared with one that knows p?",
            [
                f"H(p, q) = {format_expected_surprisal(p, q)} = {format_answer(H_pq)} bits.",
                f"The waste is H(p, q) − H(p) = {H_pq} − {H} = {format_answer(H_pq - H)}.",
            ],
            answer_space_mm=34,
            answers={"the cross-entropy": H_pq, "the bits wasted": H_pq - H},
            mistakes={
                "you swapped p and q. The weights come from p, and the surprisals from q.": [
                    cross_entropy(q, p),
                    cross_entropy(q, p) - H,
                ],
                "you weighted by q, which gives the model's own entropy.": [
                    entropy(q),
                    entropy(q) - H,
                ],
            },
        ),
        Part(
            3,
            f"The test text is two sentences: {format_tokens(test_sentences[0])} and "
            f"{format_tokens(test_sentences[1])}. List every token that is scored, with its "
            "probability and its surprisal.",
            [Grid(["prediction", "C(h w) / C(h)", "bits"], rows)],
            answer_space_mm=62,
            quiz_question=f"The test text is {' and '.join(map(format_tokens, test_sentences))}.",
            answers=surprisal_by_label,
            mistakes={
                "you gave the probability, and not its surprisal in bits.": [
                    Fraction(1, 2**bits) for bits in surprisal_by_label.values()
                ]
            },
        ),
        Part(
            2,
            "Find the model's cross-entropy on the whole test text, in bits a token, and its "
            "perplexity.",
            [
                f"Pool the sentences: {to_fraction(evaluation.bits)} bits / {evaluation.tokens} "
                f"tokens = {format_answer(pooled_rate)} bits a token. The perplexity is "
                f"{format_perplexity(pooled_rate)}.",
                f"Averaging the two sentences' own rates, {rates[0]} and {rates[1]}, is a slip: it "
                "gives the tokens of the shorter one more weight.",
            ],
            answer_space_mm=32,
            answers={
                "the perplexity": Decimal(format_rounded(2 ** float(pooled_rate))),
                "the bits a token": pooled_rate,
            },
            prerequisites=[3],
            mistakes={
                diagnosis: [2 ** float(rate), rate] for diagnosis, rate in wrong_rates.items()
            },
        ),
        Part(
            2,
            f"Add the sentence {format_tokens(impossible_sentence)} to the test text. What is the "
            "perplexity now, and which bigram is the first to blame?",
            [
                f"The bigram {format_answer(format_tokens(unseen_bigram))} has count 0, so its "
                "probability is 0 and its surprisal is infinite. The perplexity is "
                f"{format_answer('infinite')}, however well the rest was predicted."
            ],
            answer_space_mm=28,
            answers={"the perplexity": "infinite", "the bigram": format_tokens(unseen_bigram)},
        ),
        Part(
            1,
            "Why do we divide by the number of tokens, and not just report the total of bits?",
            [
                "Every token adds bits, so the total grows with the length of the text, however "
                "good the model is. Bits a token measure how hard the average prediction was."
            ],
            answer_space_mm=28,
        ),
    ]
    harder_part = _build_harder_part(total_bits, token_count)
    return Problem("Entropy and perplexity", str(statement[-1]), statement, parts, harder_part)


def _build_harder_part(total_bits: Fraction, token_count: int) -> Part:
    rate = total_bits // token_count + 1
    added_bits = rate * (token_count + 4) - total_bits
    return Part(
        HARDER_PART_POINTS,
        "Suppose that a sentence of three words joins the two test sentences of part 3, and the "
        f"perplexity of all three together is exactly {2**rate}. What is the new sentence's total "
        "surprisal, in bits?",
        [
            f"A perplexity of {2**rate} is {rate} bits a token. With its `</s>`, the sentence "
            f"adds 4 scored tokens to the {token_count}, so the total is {rate} × "
            f"{token_count + 4} bits.",
            f"The first two sentences have {total_bits}, which leaves {format_answer(added_bits)}.",
        ],
        answer_space_mm=40,
        answers={"the new sentence's bits": added_bits},
        prerequisites=[3],
        mistakes={
            "you did not score the new sentence's end marker `</s>`.": [added_bits - rate],
            "you used the perplexity as the bits a token.": [
                2**rate * (token_count + 4) - total_bits
            ],
            "you gave the new sentence alone that perplexity.": [4 * rate],
        },
    )
