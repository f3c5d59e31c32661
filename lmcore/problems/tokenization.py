"""Cut one text by three patterns, fold its case, and measure a vocabulary's OOV rate."""

import math
import re
from collections import Counter
from fractions import Fraction
from typing import Any

from lmcore.problems.formatting import format_answer, format_tokens, to_fraction
from lmcore.problems.problem import HARDER_PART_POINTS, Grid, Part, Problem
from lmcore.problems.stable_random import StableRandom
from lmcore.problems.toy_corpora import sample_corpus
from lmcore.text import UNK, Vocabulary, equivalence_classes, fold_case

PHRASES = [
    ["The cook", "Dr. Lee", "The co-pilot", "Ann's aunt", "The US team", "Mr. O'Neil"],
    ["won't sell", "didn't lend", "may re-use", "can't find", "sent us", "will buy"],
    ["the map", "the well-known map", "25 maps", "the X-ray", "the cook's 2 pans", "an e-book"],
    ["in May.", "for $4.50.", "at 9 o'clock.", "to us.", "in the U.K.", "by the sea."],
]
PATTERNS = {r"\S+": "runs of anything but spaces", r"\w+": "runs of letters and digits"}


def generate_problem(rng: StableRandom) -> Problem | None:
    """Sample a problem, or return None to reject the sample."""
    phrase_pairs = [rng.sample(phrases, 2) for phrases in PHRASES]
    sentences = [" ".join(phrases) for phrases in zip(*phrase_pairs)]
    text = " ".join(sentences)
    nonspace_runs, words, lowercase_runs = (re.findall(p, text) for p in [*PATTERNS, "[a-z]+"])
    classes = equivalence_classes(words, fold_case)
    merged_classes = [members for members in classes.values() if len(members) > 1]
    training_sentences, other_sentences = sample_corpus(rng, 3)
    train, held_out = (
        [word for s in part for word in s] for part in (training_sentences, other_sentences[:3])
    )
    full_vocabulary, pruned_vocabulary = Vocabulary(train), Vocabulary(train, min_count=2)
    full_rate, pruned_rate = (
        to_fraction(v.unknown_rate(held_out)) for v in (full_vocabulary, pruned_vocabulary)
    )
    if not merged_classes or not 0 < full_rate < pruned_rate < 1:
        return None
    statement: list[str | Grid] = [
        "Parts 1 to 3 are about this text of two sentences. A regular expression takes the "
        "longest match that it can, and goes on from the end of it.",
        Grid(["Text"], [[f"`{sentence}`"] for sentence in sentences]),
        "Parts 4 and 5 are about these tokens. Give rates as fractions.",
        Grid(
            ["Part", "Tokens"],
            [["training", format_tokens(train)], ["held out", format_tokens(held_out)]],
        ),
    ]

    def format_oov_rate(vocabulary: Vocabulary, rate: Fraction) -> str:
        decoded = vocabulary.decode(vocabulary.encode(held_out))
        quotient = f"{decoded.count(UNK)} / {len(decoded)}"
        return f"{format_tokens(decoded)}: {quotient} = {format_answer(rate)}"

    count_listing = ", ".join(f"`{word}` {count}" for word, count in Counter(train).most_common())
    parts = [
        Part(
            3,
            "How many tokens does each pattern find: "
            + ", and ".join(f"`{pattern}` ({meaning})" for pattern, meaning in PATTERNS.items())
            + "?",
            [
                f"{format_tokens(matches)}: {format_answer(len(matches))}"
                for matches in (nonspace_runs, words)
            ],
            answer_space_mm=45,
            answers={
                f"the tokens of `{p}`": len(matches)
                for p, matches in zip(PATTERNS, (nonspace_runs, words))
            },
            mistakes={
                r"you kept apostrophes and hyphens inside words, but `\w` matches neither.": [
                    None,
                    len(re.findall(r"[\w'-]+", text)),
                ],
                r"you split at punctuation, but `\S+` splits only at spaces.": [len(words), None],
            },
        ),
        Part(
            2,
            "The text is not lower-cased. How many tokens does `[a-z]+` find?",
            [
                f"It passes over capitals and digits. {format_tokens(lowercase_runs)}: "
                f"{format_answer(len(lowercase_runs))}"
            ],
            answer_space_mm=36,
            answers={"the tokens of `[a-z]+`": len(lowercase_runs)},
            mistakes={
                "you lower-cased the text first.": [len(re.findall("[a-z]+", text.lower()))],
                "you skipped each word with a capital, but the pattern matches the rest of it.": [
                    sum(word.islower() for word in words)
                ],
            },
        ),
        Part(
            2,
            r"How many types do the tokens of `\w+` have, before case folding and after it?",
            [
                f"Before: {format_answer(len(set(words)))}. Folding merges "
                f"{', '.join(map(format_tokens, merged_classes))}, which leaves "
                f"{format_answer(len(classes))}."
            ],
            answer_space_mm=40,
            answers={"the types before": len(set(words)), "the types after": len(classes)},
            mistakes={
                "you counted tokens, but a repeated word is one type.": [len(words), len(words)]
            },
        ),
        Part(
            2,
            "A vocabulary holds every training word, and `<unk>`. Find its size, and the share of "
            "held-out tokens that are out of vocabulary (the OOV rate).",
            [
                f"The counts are {count_listing}, so the size is "
                f"{format_answer(len(full_vocabulary))}.",
                format_oov_rate(full_vocabulary, full_rate),
            ],
            answer_space_mm=45,
            answers={"the size": len(full_vocabulary), "the OOV rate": full_rate},
            mistakes=_list_vocabulary_mistakes(full_vocabulary, held_out),
        ),
        Part(
            2,
            "Now the vocabulary holds only the training words seen at least twice, and `<unk>`. "
            "Find its size and its OOV rate on the held-out tokens.",
            [
                f"{format_tokens(pruned_vocabulary)}: {format_answer(len(pruned_vocabulary))}",
                format_oov_rate(pruned_vocabulary, pruned_rate),
            ],
            answer_space_mm=45,
            answers={"the size": len(pruned_vocabulary), "the OOV rate": pruned_rate},
            mistakes=_list_vocabulary_mistakes(pruned_vocabulary, held_out),
        ),
        Part(
            1,
            "Why might we prefer the vocabulary of part 5, although its OOV rate is higher?",
            [
                "It is smaller, and it puts `<unk>` into the training text. A model can then learn "
                "how often, and where, to expect a word that it does not know."
            ],
            answer_space_mm=28,
        ),
    ]
    harder_part = _build_harder_part(len(held_out), full_rate, pruned_rate)
    return Problem("Tokenization", str(statement), statement, parts, harder_part)


def _list_vocabulary_mistakes(vocabulary: Vocabulary, held_out: list[str]) -> dict[str, list[Any]]:
    rate_over_types = to_fraction(vocabulary.unknown_rate(sorted(set(held_out))))
    return {
        "you left `<unk>` out of the vocabulary.": [len(vocabulary) - 1, None],
        "you found the share of held-out types, and not of tokens.": [None, rate_over_types],
    }


def _build_harder_part(token_count: int, full_rate: Fraction, pruned_rate: Fraction) -> Part:
    unknown_count = pruned_rate * token_count
    min_length = math.ceil(unknown_count / full_rate)
    added_count = min_length - token_count
    return Part(
        HARDER_PART_POINTS,
        "We lengthen the held-out text with words that the vocabulary of part 5 knows. How many "
        "tokens must we add, at the least, to bring its OOV rate down to the rate that you found "
        "in part 4, or below?",
        [
            f"The {unknown_count} unknown tokens stay, so we need {unknown_count} / "
            f"({token_count} + n) ≤ {full_rate}. The text must have at least {min_length} tokens, "
            f"so n = {format_answer(added_count)}."
        ],
        answer_space_mm=45,
        answers={"the tokens to add": added_count},
        prerequisites=[4, 5],
        mistakes={"you gave the whole length, and not the number added.": [min_length]},
    )
