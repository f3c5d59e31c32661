"""Learn four merges from five words, and use them to cut two new words."""

from collections import Counter
from itertools import pairwise
from typing import Any

from lmcore.problems.formatting import format_answer, format_tokens
from lmcore.problems.problem import HARDER_PART_POINTS, Grid, Part, Problem
from lmcore.problems.stable_random import StableRandom
from lmcore.subword import BPE

WORD_FAMILIES = [
    "at cat cats hat hats chat that sat cast chats",
    "in pin pins spin tin tins tip tips pint spins",
    "an ant ants pan pans plan plant tan span plans",
    "ear ears tear tea sea seat eat eats year rear",
    "old cold colt sold told cot lot lots slot scold",
    "end ends send sent ten tend tent net nets nest",
    "car cars care scar scare arc race are cares acre",
]
MERGE_COUNT = 4
# For the harder part. They share no pair, so at least one of them lacks the most frequent pair.
FALLBACK_WORDS = ["snap", "salt"]


def format_encoding(bpe: BPE, word: str) -> str:
    symbols, joins = bpe.trace(word)
    segmentations = [format_tokens(join.tokens) for join in joins]
    segmentations[-1] = format_answer(segmentations[-1])
    steps = (f" → {pieces} (merge {join.rank + 1})" for pieces, join in zip(segmentations, joins))
    return format_tokens(symbols) + "".join(steps)


def generate_problem(rng: StableRandom) -> Problem | None:
    """Sample a problem, or return None to reject the sample."""
    words = rng.sample(rng.choice(WORD_FAMILIES).split(), 10)
    counts = dict(zip(words, rng.sample(range(1, 10), 5)))
    letters = set("".join(counts))
    full_tokenizer = BPE(None, alphabet="characters").fit(counts)
    steps = full_tokenizer.steps[:MERGE_COUNT]
    if any(step.tied for step in steps):
        return None
    bpe = full_tokenizer.truncated(len(full_tokenizer) - len(full_tokenizer.steps) + MERGE_COUNT)
    test_words = [w for w in words[5:] if set(w) <= letters and len(bpe.trace(w)[1]) > 1][:2]
    if len(test_words) < 2:
        return None
    stages = [bpe.snapshot(merges) for merges in range(MERGE_COUNT + 1)]
    initial_length, final_length = (
        sum(len(pieces) * n for pieces, n in stages[i].words) for i in (0, -1)
    )
    pair_counts = []
    for pair in stages[0].pairs:
        target_pair = (pair.left, pair.right)
        terms = [
            str(n)
            for pieces, n in stages[0].words
            for bigram in zip(pieces, pieces[1:])
            if bigram == target_pair
        ]
        addition = f"{' + '.join(terms)} = " if terms[1:] else ""
        pair_counts.append(
            f"{format_tokens(target_pair)}: {addition}{format_answer(pair.count)}".replace(
                " ", "\xa0"
            )
        )
    merges, round_rows = [], []
    for number, (step, stage, next_stage) in enumerate(zip(steps, stages, stages[1:]), 1):
        merges.append(
            [
                number,
                format_answer(format_tokens([step.left, step.right])),
                format_answer(step.count),
            ]
        )
        runner_up = stage.pairs[1]
        segmentations = ", ".join(format_tokens(pieces) for pieces, _ in next_stage.words)
        round_rows.append(
            [
                number,
                f"{format_tokens([runner_up.left, runner_up.right])}: {runner_up.count}",
                segmentations,
            ]
        )
    statement: list[str | Grid] = [
        "Byte-pair encoding starts from single characters, and ends each word with the symbol "
        "`</w>`. Each round counts the pairs of neighbouring tokens inside words, each word as "
        "often as it occurs, and merges the most frequent pair into one new token, everywhere. A "
        "tie would go to the pair met first, but no round here has one. The corpus is:",
        Grid(
            ["word", *(format_tokens(pieces) for pieces, _ in stages[0].words)],
            [["count", *counts.values()]],
        ),
    ]
    parts = [
        Part(
            2,
            "Count every pair, before any merge.",
            [";  ".join(pair_counts)],
            answer_space_mm=40,
            answers={"the most frequent pair's count": steps[0].count},
            mistakes={
                "you counted each word once, and not as often as it occurs.": [
                    _count_word_types(stages[0], steps[0])
                ]
            },
        ),
        Part(
            4,
            f"Make {MERGE_COUNT} merges. Give each pair and its count, and rewrite the words after "
            "each.",
            [Grid(["merge", "runner-up", "the words afterwards"], round_rows)],
            answer_space_mm=68,
            quiz_question=f"Make {MERGE_COUNT} merges.",
            grid=Grid(["merge", "pair", "count"], merges),
            answers={f"merge {i}": format_tokens([s.left, s.right]) for i, s in enumerate(steps, 1)}
            | {"the last merge's count": steps[-1].count},
            mistakes={
                "you counted each word once, and not as often as it occurs.": [
                    *[None] * MERGE_COUNT,
                    _count_word_types(stages[-2], steps[-1]),
                ]
            },
        ),
        Part(
            2,
            "How many tokens long is the corpus before the merges, and after them? Count each word "
            "as often as it occurs. A `</w>` on its own is a token.",
            [
                f"{label}: {' + '.join(f'{n} × {len(pieces)}' for pieces, n in stage.words)} = "
                f"{format_answer(size)}"
                for label, stage, size in [
                    ("Before", stages[0], initial_length),
                    ("After", stages[-1], final_length),
                ]
            ]
            + [
                f"Check: the merges save {' + '.join(str(s.saved) for s in steps)} = "
                f"{initial_length - final_length}."
            ],
            answer_space_mm=34,
            answers={"the tokens before": initial_length, "the tokens after": final_length},
            prerequisites=[2],
            mistakes={
                "you counted each word once, and not as often as it occurs.": [
                    sum(len(pieces) for pieces, _ in stages[i].words) for i in (0, -1)
                ],
                "you did not count `</w>` as a token.": [
                    sum(n * (len(pieces) - pieces.count("</w>")) for pieces, n in stages[i].words)
                    for i in (0, -1)
                ],
            },
        ),
        Part(
            3,
            f"Encode the new words `{test_words[0]}` and `{test_words[1]}`: spell each out with "
            "its `</w>`, and apply your merges in the order learned. Show each merge that applies.",
            [format_encoding(bpe, word) for word in test_words],
            answer_space_mm=50,
            answers={
                f"the tokens of `{w}`": format_tokens(bpe.trace(w)[1][-1].tokens)
                for w in test_words
            },
        ),
        Part(
            1,
            "Neither of those words is in the corpus. Why does BPE need no `<unk>` for them, when "
            "a vocabulary of whole words would?",
            [
                "A merge adds a token and removes none, so every single character stays in the "
                "vocabulary. Any word made of known characters can be spelled, at worst one "
                "character at a time."
            ],
            answer_space_mm=28,
        ),
    ]
    harder_part = _build_harder_part(stages[0], [*words[5:], *FALLBACK_WORDS])
    return Problem("Byte-pair encoding", frozenset(counts.items()), statement, parts, harder_part)


def _count_word_types(stage: Any, step: Any) -> int:
    """Count the pair that ``step`` merges, giving each word of ``stage`` a count of 1."""
    pairs = [pair for pieces, _ in stage.words for pair in pairwise(pieces)]
    return pairs.count((step.left, step.right))


def _build_harder_part(stage: Any, candidate_words: list[str]) -> Part:
    pair_counts = Counter({(pair.left, pair.right): pair.count for pair in stage.pairs})
    ((top_pair, top_count),) = pair_counts.most_common(1)
    word = next(w for w in candidate_words if top_pair not in pairwise([*w, "</w>"]))
    runner_up = max(pairwise([*word, "</w>"]), key=pair_counts.__getitem__)
    min_count = top_count - pair_counts[runner_up] + 1
    return Part(
        HARDER_PART_POINTS,
        f"The word `{word}` joins the corpus before any merge. What is the smallest count that it "
        "needs for some pair to become more frequent than the pair that you merged first?",
        [
            f"`{word}` does not hold {format_tokens(top_pair)}, which stays at {top_count}. Of "
            f"its own pairs, {format_tokens(runner_up)} has the highest count so far, "
            f"{pair_counts[runner_up]}.",
            f"That pair must reach {top_count + 1}, so the count is {format_answer(min_count)}.",
        ],
        answer_space_mm=35,
        answers={"the smallest count": min_count},
        prerequisites=[2],
        mistakes={
            "you stopped at a tie.": [min_count - 1],
            "you ignored the counts that the word's pairs have already.": [top_count + 1],
        },
    )
