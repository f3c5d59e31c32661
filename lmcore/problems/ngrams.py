"""Count bigrams, estimate probabilities, score a new sentence, and generate greedily."""

from collections import Counter
from fractions import Fraction
from itertools import pairwise, product
from math import prod

from lmcore.ngram import MLE, NgramModel, Step
from lmcore.problems.formatting import format_answer, format_tokens, to_fraction
from lmcore.problems.problem import HARDER_PART_POINTS, Grid, Part, Problem
from lmcore.problems.stable_random import StableRandom
from lmcore.problems.toy_corpora import (
    P,
    Sentence,
    build_bigram_grid,
    build_corpus_grid,
    list_words,
    sample_corpus,
)
from lmcore.text import BOS, EOS


def explain_sentence(model: NgramModel, sentence: Sentence) -> list[Step]:
    """Return the step for each token of ``sentence``, up to the first with probability 0."""
    padded, steps = [BOS, *sentence, EOS], []
    for i in range(1, len(padded)):
        steps.append(model.explain(padded[i], padded[:i]).steps[0])
        if steps[-1].probability == 0:
            break
    return steps


def format_product(steps: list[Step]) -> list[str]:
    factors = " × ".join(step.own_formula.replace(" ", "") for step in steps)
    result = prod(to_fraction(step.probability) for step in steps)
    return [
        " × ".join(P(s.word, *s.history) for s in steps),
        f"= {factors} = {format_answer(result)}",
    ]


def format_estimate(step: Step) -> str:
    result = format_answer(to_fraction(step.probability))
    return f"{P(step.word, *step.history)} = {step.own_formula} = {result}"


def generate_problem(rng: StableRandom) -> Problem | None:
    """Sample a problem, or return None to reject the sample."""
    corpus, other_sentences = sample_corpus(rng, 6)
    trigram = NgramModel(3, MLE()).fit(corpus)
    bigram, unigram = trigram.with_smoothing(MLE(), 2), trigram.with_smoothing(MLE(), 1)
    choices = list(bigram.choices(temperature=0, seed=0, max_tokens=5))
    top_probabilities = [[to_fraction(p) for _, p in choice.scored.top(2)] for choice in choices]
    if choices[-1].token != EOS or any(len(set(top)) < len(top) for top in top_probabilities):
        return None
    candidates = (s for s in other_sentences if len(s) > 2 and bigram.token_probs([s]).all())
    test_sentence = next((s for s in candidates if not trigram.token_probs([s]).all()), None)
    if test_sentence is None:
        return None
    a, b = rng.choice([pair for s in corpus for pair in zip(s, s[1:])])
    explanations = [unigram.explain(b), bigram.explain(b, [a]), bigram.explain(a, [b])]
    steps = [explanation.steps[0] for explanation in explanations]
    trigram_steps = explain_sentence(trigram, test_sentence)
    unseen_trigram = format_tokens([*trigram_steps[-1].history, trigram_steps[-1].word])
    greedy_steps = [format_estimate(bigram.explain(c.token, c.history).steps[0]) for c in choices]
    greedy_sentence = format_tokens(choice.token for choice in choices[:-1])
    C, N = _count_ngrams(corpus), sum(len(sentence) + 1 for sentence in corpus)
    bigram_steps = explain_sentence(bigram, test_sentence)
    factors = [to_fraction(step.probability) for step in bigram_steps]
    statement: list[str | Grid] = [
        "Use maximum likelihood estimates from this corpus: P(w | h) = C(h w) / C(h), where C "
        "counts and the history h is the last n − 1 tokens. `</s>` is predicted like a word, and "
        "`<s>` never is. So the unigram estimate is P(w) = C(w) / N, where N counts the words and "
        "each `</s>`. Give probabilities as fractions.",
        build_corpus_grid(corpus),
    ]
    parts = [
        Part(
            2,
            "Fill in the bigram counts C(h w), and each row's total. You may leave zeros blank.",
            quiz_question="C(h) is the number of bigrams in the corpus that begin with h.",
            grid=build_bigram_grid(bigram.counts, list_words(corpus), format_answer),
            answers={f"C(`{a} {b}`)": C[a, b], f"C(`{a}`)": C[a,]},
            mistakes={
                "you reversed the bigram. The history comes first.": [C[b, a], None],
                "you left `</s>` out of the row.": [None, C[a,] - C[a, EOS]],
            },
        ),
        Part(
            3,
            f"Estimate {P(b)}, {P(b, a)} and {P(a, b)}.",
            [format_estimate(step) for step in steps],
            answer_space_mm=24,
            answers={P(step.word, *step.history): to_fraction(step.probability) for step in steps},
            mistakes={
                "you left the end markers `</s>` out of N.": [
                    Fraction(C[b,], N - len(corpus)),
                    None,
                    None,
                ],
                "you counted `<s>` in N, but it is never predicted.": [
                    Fraction(C[b,], N + len(corpus)),
                    None,
                    None,
                ],
                "you divided by the count of the word, and not of its history.": [
                    None,
                    Fraction(C[a, b], C[b,]),
                    Fraction(C[b, a], C[a,]),
                ],
                "you reversed the bigram. The history comes first.": [
                    None,
                    Fraction(C[b, a], C[a,]),
                    Fraction(C[a, b], C[b,]),
                ],
            },
        ),
        Part(
            2,
            "What probability does the bigram model give the sentence "
            f"{format_tokens(test_sentence)}? Write out every factor, from `<s>` to `</s>`.",
            format_product(bigram_steps),
            quiz_question=(
                "What probability does the bigram model give the sentence "
                f"{format_tokens(test_sentence)}, from `<s>` to `</s>`?"
            ),
            answer_space_mm=36,
            answers={"the probability of the sentence": prod(factors)},
            mistakes={
                "you left out the factor for the end marker `</s>`.": [prod(factors[:-1])],
                "you left out the first word's factor, whose history is `<s>`.": [
                    prod(factors[1:])
                ],
                "you left out the factors for both `<s>` and `</s>`.": [prod(factors[1:-1])],
            },
        ),
        Part(
            2,
            "What does the trigram model give the same sentence? The first word's history is "
            "just `<s>`. You may stop at a factor of 0.",
            [
                *format_product(trigram_steps),
                f"The corpus never has {unseen_trigram}, so no later factor matters.",
            ],
            answer_space_mm=36,
            answers={"the probability under the trigram model": 0},
            prerequisites=[3],
            mistakes={
                "you used one token of history, but a trigram model uses two.": [prod(factors)]
            },
        ),
        Part(
            2,
            "Generate greedily from the bigram model: start from `<s>`, and always take the "
            "likeliest next token, until that is `</s>`. Give each choice with its probability.",
            [*greedy_steps, f"The sentence is {format_answer(greedy_sentence)}."],
            answer_space_mm=40,
            quiz_question=(
                "Generate greedily from the bigram model: start from `<s>`, and choose the "
                "likeliest next token."
            ),
            answers={
                "the sentence": greedy_sentence,
                "the first choice's probability": top_probabilities[0][0],
            },
            mistakes={
                "you used the unigram estimate, but the first word follows `<s>`.": [
                    None,
                    Fraction(C[choices[0].token,], N),
                ]
            },
        ),
        Part(
            1,
            "The sentence in part 3 is not in the corpus. Why do the two models disagree about it?",
            [
                "The bigram model asks only that each pair of neighbours was seen somewhere, so "
                "it can join pieces of different sentences. The trigram model needs every triple, "
                f"and {unseen_trigram} is missing. Longer histories are seen less often, so they "
                "give more zeros."
            ],
            answer_space_mm=28,
        ),
    ]
    harder_part = _build_harder_part(C, corpus)
    return Problem("N-grams", frozenset(corpus), statement, parts, harder_part)


def _count_ngrams(corpus: list[Sentence]) -> Counter[tuple[str, ...]]:
    """Count the unigrams and bigrams of the padded sentences."""
    padded = [(BOS, *sentence, EOS) for sentence in corpus]
    return Counter(ngram for s in padded for ngram in [*zip(s), *pairwise(s)])


def _build_harder_part(C: Counter[tuple[str, ...]], corpus: list[Sentence]) -> Part:
    length = min(map(len, corpus))
    factors_by_sentence = {
        sentence: [Fraction(C[h, w], C[h,]) for h, w in pairwise([BOS, *sentence, EOS])]
        for sentence in product(list_words(corpus), repeat=length)
        if all(C[bigram] for bigram in pairwise([BOS, *sentence, EOS]))
    }
    total = sum(map(prod, factors_by_sentence.values()))
    steps = [
        f"{format_tokens(sentence)}: {' × '.join(map(str, factors))} = {prod(factors)}"
        for sentence, factors in factors_by_sentence.items()
    ]
    corpus_share = Fraction(sum(len(sentence) == length for sentence in corpus), len(corpus))
    return Part(
        HARDER_PART_POINTS,
        "Now sample from the bigram model, each token with its probability. What is the "
        f"probability that the sentence has exactly {length} words?",
        [
            f"List each sentence of {length} words that the model can generate, from `<s>` to "
            "`</s>`.",
            *steps,
            f"The sum is {format_answer(total)}.",
        ],
        answer_space_mm=50,
        answers={"the probability of that length": total},
        mistakes={
            "you found the share of the corpus's sentences, and not the model's probability.": [
                corpus_share
            ],
            "you left out the factor for the end marker `</s>`.": [
                sum(prod(factors[:-1]) for factors in factors_by_sentence.values())
            ],
        },
    )
