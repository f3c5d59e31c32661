"""Three common faults of an HMM tagger, to fix one at a time."""

from functools import cache
from typing import Any

import numpy as np

from lmcore.corpora import Corpus
from lmcore.explore import kit
from lmcore.explore.hmm.pictures import (
    format_exp,
    get_window,
    iterate_short_sentences,
    render_tagged_words,
    tokenize_input,
)
from lmcore.explore.kit import Axis, Chart, Explorer, explorer, note, stack
from lmcore.table import Table
from lmcore.tagging import HMMTagger, Trellis, accuracy
from lmcore.tagging.batches import TaggedSentence
from lmcore.tagging.trellis import EDGE, backtrace

MIN_LOG_FLOAT = np.log(np.finfo(float).smallest_subnormal)
SCORED_SENTENCE_COUNT = 100


def _decode_with_faults(trellis: Trellis, starts: bool, logs: bool) -> tuple[Trellis, list[str]]:
    """Return the trellis and tags of a tagger with these faults that ignores all-zero columns."""
    A, B = trellis.A.copy(), trellis.B.copy()
    if not starts:
        A[EDGE] = -np.inf
    elif not logs:
        B[(trellis.v < MIN_LOG_FLOAT) & (trellis.v > -np.inf)] = -np.inf
    if not starts or (B != trellis.B).any():
        trellis = Trellis(trellis.words, trellis.states, A, B)
    return trellis, [trellis.states[j] for j in backtrace(A, trellis.v, trellis.back)]


@explorer
def broken(
    train: list[TaggedSentence],
    dev: list[TaggedSentence],
    corpus: Corpus,
    tagger: HMMTagger | None = None,
    example: str | None = None,
) -> Explorer:
    """Switch three fixes on and off. `tagger` is the smoothed tagger, if already trained."""
    smoothed = tagger or HMMTagger(split=0).fit(train)
    taggers = {False: HMMTagger(0, split=0).fit(train), True: smoothed}
    sample = [
        list(zip(*s))
        for s in dev[:: max(1, len(dev) // SCORED_SENTENCE_COUNT)][:SCORED_SENTENCE_COUNT]
        if s
    ]
    trellises = {k: [t.trellis(words) for words, _ in sample] for k, t in taggers.items()}

    @cache
    def compute_accuracy(starts: bool, smoothing: bool, logs: bool) -> float:
        predicted = [
            _decode_with_faults(trellis, starts, logs)[1] for trellis in trellises[smoothing]
        ]
        return accuracy([tags for _, tags in sample], predicted)

    def describe_outcome(correct: Trellis, starts: bool, first_zero: int) -> str:
        if not starts:
            return "No tag may start a sentence, so the first column is all 0, and so is the rest."
        if first_zero == len(correct.words):
            return (
                f"No column is all 0. The best last cell holds {format_exp(correct.v[-1].max())}."
            )
        if correct.v[first_zero].max() > -np.inf:
            position = first_zero + 1
            return f"At word {position} the products underflow, and every cell is 0 from there on."
        qualifier = (
            " after those tags" if (word := correct.words[first_zero]) in smoothed.words else ""
        )
        return f"Training never saw “{word}”{qualifier}, so every cell is 0 from there on."

    def render(text: str, starts: bool, smoothing: bool, logs: bool, copies: int) -> Any:
        words = tokenize_input(corpus, text, 25) * copies
        correct = taggers[smoothing].trellis(words)
        faulty, tags = _decode_with_faults(correct, starts, logs)
        best = faulty.v.max(axis=1)
        first_zero = int((best > -np.inf).sum())
        axes = Axis("word", limits=(0, len(words) + 1)), Axis("log₁₀ of the cell")
        chart = Chart(f"The best cell in each column: {corpus.title}", *axes, height=230)
        chart.points(np.arange(1, len(words) + 1), best / np.log(10), colour=kit.BLUE)
        chart.points([np.nan] * 2, [0, -2 * len(words)], colour=kit.BLUE)  # Fixes the y range.
        rows = zip(range(1, len(words) + 1), words, (best / np.log(10)).tolist())
        chart.numbers = Table(["position", "word", "log₁₀ of the best cell"], rows, chart.title)
        if copies > 1:
            chart.rule(
                y=MIN_LOG_FLOAT / np.log(10), label="the smallest number that a float can hold"
            )
        if first_zero < len(words):
            chart.band(first_zero + 0.5, len(words) + 1, kit.RED)
            chart.rule(x=first_zero + 0.5, label="every cell is 0 from here", colour=kit.RED)
        visible = range(len(words))[
            window_slice := get_window(len(words), first_zero % len(words), 12)
        ]
        range_note = kit.aside(f"Words {visible[0] + 1} to {visible[-1] + 1} of {len(words)}")
        return stack(
            chart,
            render_tagged_words(words[window_slice], tags[window_slice]),
            range_note if len(visible) < len(words) else None,
            kit.message(
                describe_outcome(correct, starts, first_zero),
                kit.RED if first_zero < len(words) else kit.GREEN,
            ),
            note(
                "Accuracy on {} development sentences: <b>{:.1%}</b>",
                *(len(sample), compute_accuracy(starts, smoothing, logs)),
            ),
        )

    def fails_at_unknown_word(text: str) -> bool:
        unsmoothed = taggers[False].trellis(tokenize_input(corpus, text, 25))
        first_zero = int((unsmoothed.v.max(axis=1) > -np.inf).sum())
        return (
            1 < first_zero < len(unsmoothed.words)
            and unsmoothed.words[first_zero] not in smoothed.words
        )

    default_text, fixes = (
        "The young man googled the answer twice.",
        {"starts": True, "smoothing": True},
    )
    with_unknown = [s for s in dev[:2000] if any(word not in smoothed.words for word, _ in s[2:9])]
    text = kit.example(
        example, default_text, iterate_short_sentences(with_unknown or dev), fails_at_unknown_word
    )
    return Explorer(
        "Mend the tagger",
        render,
        text=kit.textbox("Sentence", text),
        starts=kit.toggle("Count starts"),
        smoothing=kit.toggle("Smooth"),
        logs=kit.toggle("Use logs"),
        copies=kit.scale("Copies, end to end", [1, 2, 5, 10, 20, 30, 50], 1),
        presets={
            "1. Count starts": {"starts": True},
            "2. Smooth": fixes,
            "3. A long text": fixes | {"copies": 30},
            "4. Use logs": fixes | {"copies": 30, "logs": True},
        },
    )
