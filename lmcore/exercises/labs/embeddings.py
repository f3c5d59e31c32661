"""The checks for the lab that builds counted and learned word vectors."""

import math
from collections import Counter
from functools import cache
from itertools import pairwise
from random import Random
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.random import Generator, default_rng

import lmcore as lm
from lmcore import vectors
from lmcore.exercises.engine.execution_monitor import Function
from lmcore.exercises.engine.task import Case
from lmcore.exercises.labs import Lab, NotYet, Seed, agree
from lmcore.exercises.labs import training_probe as probe
from lmcore.vectors import sgns, training
from lmcore.vectors.counts import index_words

check = Lab("brown", "python-docs")

TINY_TEXT = np.array([1, 0, 2, 0, 1, 0])
MIN_SPEARMAN = 0.18
FULL_SETTINGS = {"dim": 24, "window": 8, "k": 2, "t": 2e-5, "epochs": 1, "rate": 0.2}
EXCERPT_SETTINGS = {"dim": 16, "window": 3, "k": 2, "t": 1e-3, "epochs": 2, "rate": 0.1}


@cache
def load_tokens() -> list[str]:
    return [word for sentence in check.corpus.lowered for word in sentence if word[0].isalpha()]


def sample_excerpt(rng: Random, size: int) -> list[str]:
    start = rng.randrange(max(1, len(load_tokens()) - size))
    return load_tokens()[start : start + size]


def sample_text(rng: Random, size: int) -> ndarray:
    return np.array(rng.choices(range(2 + size // 2), k=2 + 2 * size))


def format_cell(name: str, *index: int) -> str:
    return f"{name}{list(index) or ''}"


@check.step(
    points=1,
    cases=[
        (list("aab"), 1),
        (list("bacaba"), 1),
        (list("bacaba"), 2),
        (list("cbbcaa"), 2),
        (list("qwertyuiopasdfghjklzxcvbnm" + "hm"), 1),
    ],
    hints=[
        "Counter(tokens).most_common() lists the words in just the order that you need.",
        "Make a dict from each word to its number. words.index would be far too slow.",
    ],
    place=format_cell,
)
def encode(tokens: list[str], min_count: int) -> tuple[list[str], ndarray]:
    (words, ids, _), _ = index_words([tokens], min_count)
    return words, ids[ids >= 0].astype(int)


def _list_words_above(min_count: int, tokens: list[str]) -> list[str]:
    return [word for word, count in Counter(tokens).most_common() if count > min_count]


encode.random_cases(
    lambda rng, size: (rng.choices(["a", "b", "ab"], k=4 + 2 * size), rng.randint(1, 2))
)
encode.corpus_case(lambda rng: (sample_excerpt(rng, 20_000), 2))
encode.observe(lambda function, *case: dict(zip(["words", "text"], function(*case), strict=True)))
encode.mistake("the commonest word comes first, and a tie goes to the word that appeared first.")(
    lambda actual, expected, *_: (
        actual["words"] != expected["words"] and {*actual["words"]} == {*expected["words"]}
    )
)
encode.mistake("a word seen exactly min_count times is kept.")(
    lambda actual, _, tokens, min_count: actual["words"] == _list_words_above(min_count, tokens)
)
encode.mistake("a rare word's tokens are left out of the text.")(
    lambda actual, expected, *_: (
        isinstance(actual, KeyError) or len(actual["text"]) > len(expected["text"])
    )
)


@check.step(
    points=2,
    cases=[(TINY_TEXT[:2], 1), (TINY_TEXT[:3], 1), (TINY_TEXT, 2), (TINY_TEXT[:3], 5)],
    hints=[
        "Take one distance d at a time. text[:-d] and text[d:] line up the words that are d apart.",
        "Each such pair counts in both directions. np.concatenate joins a list of arrays.",
    ],
    place="the count of the pair {}",
    seconds=5,
)
def context_pairs(text: ndarray, window: int) -> tuple[ndarray, ndarray]:
    spans = sgns.compute_windows(np.arange(len(text)), window, np.array([0, len(text)])).tolist()
    positions = [(i, j) for i, start, stop in spans for j in range(start, stop) if j != i]
    centres, contexts = text[np.array(positions, int).reshape(-1, 2).T]
    return centres, contexts


def _count_pairs(function: Function, text: ndarray, window: int) -> Counter[tuple[int, int]]:
    centres, contexts = function(text, window)
    if not isinstance(centres, ndarray) or not isinstance(contexts, ndarray):
        raise TypeError("context_pairs should return two NumPy arrays.")
    return Counter(zip(centres.tolist(), contexts.tolist(), strict=True))


context_pairs.random_cases(lambda rng, size: (sample_text(rng, size), rng.randint(1, 4)))
context_pairs.corpus_case(lambda rng: (encode(sample_excerpt(rng, 3000), 1)[1], 3))
context_pairs.observe(_count_pairs)
context_pairs.mistake("each two words make two pairs, since each is a context of the other.")(
    lambda actual, expected, *_: 2 * actual.total() == expected.total()
)
context_pairs.mistake("a position is not its own context.")(
    lambda actual, expected, text, _: actual.total() == expected.total() + len(text)
)
context_pairs.mistake("your window is one short. Words exactly `window` apart make a pair.")(
    lambda actual, _, text, window: (
        isinstance(actual, ValueError)
        if window == 1
        else actual == _count_pairs(context_pairs, text, window - 1)
    )
)


@check.step(
    points=2,
    cases=[(TINY_TEXT[:3], 1, 3, 3), (TINY_TEXT, 1, 3, 3), (TINY_TEXT, 2, 4, 2)],
    hints=[
        "Start from np.zeros((V, D)). The mask contexts < D picks out the pairs that count.",
        "counts[rows, columns] += 1 adds only once to a cell that is listed twice. "
        "np.add.at(counts, (rows, columns), 1) adds every time.",
    ],
    place="row {}, column {}",
)
def cooccurrences(text: ndarray, window: int, V: int, D: int) -> ndarray:
    # A sentence of one word has no pairs, but gives that word a row.
    names = [str(i) for i in range(V)]
    table = vectors.word_context([[names[i] for i in text], *zip(names)], window)
    rows = [table.get_row_index(name) for name in names]
    return table.matrix[rows][:, rows[:D]].toarray()


def _sample_counting_case(rng: Random) -> Case:
    words, text = encode(sample_excerpt(rng, 3000), 2)
    return text, 2, len(words), min(len(words), 30)


cooccurrences.random_cases(
    lambda rng, size: (sample_text(rng, size), rng.randint(1, 3), 5, rng.randint(2, 5))
)
cooccurrences.corpus_case(_sample_counting_case)
cooccurrences.mistake("a pair that occurs again must be counted again. See np.add.at.")(
    lambda actual, expected, *_: agree(actual, np.minimum(expected, 1))
)
cooccurrences.mistake("only the first D words are columns, so leave out the other contexts.")(
    lambda actual, _, text, window, V, D: (
        isinstance(actual, IndexError) or actual.shape == (V, V) != (V, D)
    )
)


@check.step(
    points=3,
    cases=[
        (np.array([[3.0, 1], [1, 3]]), 1),
        (np.array([[4.0, 4], [0, 8]]), 1),
        (np.array([[8.0, 1], [8, 0], [1, 2]]), 0.75),
        (np.array([[2.0, 0, 1], [0, 0, 0], [1, 0, 3]]), 0.75),
        (np.array([[4, 4], [0, 8]]), 1),
    ],
    hints=[
        "counts.sum(axis=1) gives each row's sum, and counts.sum(axis=0) each column's.",
        "w, c = counts.nonzero() lists the cells that need a logarithm. The rest stay 0.",
    ],
    place="row {}, column {}",
)
def ppmi(counts: ndarray, alpha: float, k: float = 1) -> ndarray:
    table = lm.WordVectors(map(str, range(len(counts))), counts)
    return np.maximum(vectors.ppmi(table, alpha).matrix.toarray() - math.log2(k), 0)


def _compute_unnormalized_ppmi(counts: ndarray, alpha: float) -> ndarray:
    """Compute PPMI with P(c) raised to alpha but not renormalized."""
    shift = np.log2(((counts.sum(axis=0) / counts.sum()) ** alpha).sum())
    return np.maximum(ppmi(counts, alpha) - shift, 0)


ppmi.random_cases(
    lambda rng, size: (
        cooccurrences(np.append(sample_text(rng, size), 0), 2, 5, rng.randint(2, 5)),
        rng.choice([0.5, 0.75, 1]),
    )
)
ppmi.corpus_case(lambda rng: (cooccurrences(*_sample_counting_case(rng)), 0.75))
ppmi.mistake("a row or column of zeros gave 0 / 0. A pair that never met has PPMI 0.")(
    lambda actual, *_: np.isnan(actual).any()
)
ppmi.mistake("an array of integers dropped the fractions. Start from np.zeros(counts.shape).")(
    lambda actual, expected, *_: agree(actual, np.trunc(expected + 1e-6))
)
ppmi.mistake("that is PMI. Replace each negative value by 0.")(
    lambda actual, expected, *_: agree(np.maximum(actual, 0), expected)
)
ppmi.mistake("PMI is in bits here, so use np.log2.")(
    lambda actual, expected, *_: agree(actual, expected * math.log(2))
)
ppmi.mistake("after raising the column sums to alpha, divide them by their own new total.")(
    lambda actual, _, *case: agree(actual, _compute_unnormalized_ppmi(*case))
)
ppmi.mistake("you left out alpha, which smooths the columns' sums.")(
    lambda actual, _, counts, alpha: agree(actual, ppmi(counts, 1))
)

shifted_ppmi = ppmi.revise(
    2,
    cases=[(np.array([[9.0, 1], [1, 3]]), 1, 2), (np.array([[8.0, 1], [8, 0], [1, 2]]), 0.75, 1.5)],
    hints=["Subtract np.log2(k) before you replace the negative values."],
)
shifted_ppmi.random_cases(
    lambda rng, size: (
        np.reshape(rng.choices([0.0, 0, 1, 2, 20], k=4 * size + 4), (-1, 4)) + np.eye(size + 1, 4),
        rng.choice([0.75, 1]),
        rng.randint(2, 3),
    )
)
shifted_ppmi.mistake("k has no effect. Subtract its logarithm from each PMI.")(
    lambda actual, _, counts, alpha, k: agree(actual, ppmi(counts, alpha))
)
shifted_ppmi.mistake("subtract log2(k) first, and then replace each negative value by 0.")(
    lambda actual, expected, *_: agree(np.maximum(actual, 0), expected)
)


def _find_outliers(observed_counts: ndarray, n: Any, p: ndarray) -> ndarray:
    """Find counts too far from n × p. A correct sampler fails less than once in 10**8 times."""
    return np.flatnonzero(abs(observed_counts - n * p) > 6.7 + np.sqrt(45 + 40 * n * p * (1 - p)))


def _create_shuffled_text(counts: list[int], seed: int) -> ndarray:
    return default_rng(seed).permutation(np.repeat(np.arange(len(counts)), counts))


@check.step(
    points=2,
    cases=[
        (_create_shuffled_text([18_000, 2000], 0), 0.1, Seed(0, numpy=True)),
        (_create_shuffled_text([9000, 6000, 5000], 0), 0.04, Seed(1, numpy=True)),
    ],
    hints=[
        "np.bincount(text) counts each word, so np.bincount(text)[text] is each token's count.",
        "rng.random(len(text)) < keep is True for each token with just that chance.",
    ],
    each_size=1,
)
def subsample(text: ndarray, t: float, rng: Generator) -> ndarray:
    _, word, counts = np.unique(text, return_inverse=True, return_counts=True)
    return text[rng.random(len(text)) < sgns.keep_probability(counts, t)[word]]


def _compare_kept_tokens(actual: ndarray, probabilities: ndarray, text: ndarray) -> str:
    counts, observed_counts = np.bincount(text), np.bincount(actual, minlength=len(probabilities))
    for word in _find_outliers(observed_counts, counts, probabilities):
        return (
            f"Of the {counts[word]:,} tokens of word {word}, yours kept {observed_counts[word]:,}. "
            f"About {counts[word] * probabilities[word]:,.0f} were expected."
        )
    remaining_tokens = iter(text.tolist())
    return (
        ""
        if all(word in remaining_tokens for word in actual.tolist())
        else "The tokens are out of order."
    )


subsample.random_cases(
    lambda rng, size: (
        _create_shuffled_text([1000 * rng.randint(1, 9) for _ in range(1 + size)], size),
        rng.choice([0.02, 0.05]),
        Seed(rng.randrange(1000), numpy=True),
    )
)
subsample.expect(lambda text, t, _: sgns.keep_probability(np.bincount(text), t))
subsample.compare(
    lambda actual, probabilities, text, *_: _compare_kept_tokens(actual, probabilities, text)
)
subsample.mistake("the formula gives the chance of keeping a token, not of dropping it.")(
    lambda actual, probabilities, text, *_: (
        not _compare_kept_tokens(actual, 1 - probabilities, text)
    )
)
subsample.mistake("that is the paper's formula. This step uses the program's, which adds t / f.")(
    lambda actual, _, text, t, __: (
        not _compare_kept_tokens(actual, np.sqrt(t * len(text) / np.bincount(text)), text)
    )
)
subsample.mistake("f is the word's share of the tokens, not its count.")(
    lambda actual, _, text, *__: len(actual) < len(text) / 100
)


@check.step(
    points=2,
    cases=[
        (np.array([16, 1]), 5000, 2, Seed(0, numpy=True)),
        (np.array([81, 16, 1]), 2000, 5, Seed(1, numpy=True)),
    ],
    hints=["rng.choice(V, shape, p=chances) draws numbers below V. The chances must sum to 1."],
    each_size=1,
)
def draw_noise(counts: ndarray, n: int, k: int, rng: Generator) -> ndarray:
    return rng.choice(sgns.build_unigram_table(counts), (n, k))


def _compare_noise(actual: ndarray, probabilities: ndarray, n: int, k: int) -> str:
    if actual.shape != (n, k):
        return f"Yours has the shape {actual.shape}, and should have {(n, k)}."
    observed_counts = np.bincount(actual.ravel(), minlength=len(probabilities))
    for word in _find_outliers(observed_counts, n * k, probabilities):
        return (
            f"In {n * k:,} draws, yours drew word {word} {observed_counts[word]:,} times. "
            f"About {n * k * probabilities[word]:,.0f} were expected."
        )
    return "Each row holds one word, k times." if (actual == actual[:, :1]).all() else ""


draw_noise.random_cases(
    lambda rng, size: (
        np.array(rng.sample(range(1, 99), 1 + size)),
        4000,
        3,
        Seed(rng.randrange(1000), numpy=True),
    )
)
draw_noise.expect(lambda counts, *_: sgns.noise_distribution(counts))
draw_noise.compare(
    lambda actual, probabilities, _, n, k, __: _compare_noise(actual, probabilities, n, k)
)
draw_noise.mistake("you drew by the plain counts. Raise them to the power 0.75 first.")(
    lambda actual, _, counts, n, k, __: (
        not _compare_noise(actual, sgns.noise_distribution(counts, 1), n, k)
    )
)
draw_noise.mistake("every word is as likely as any other. Pass the chances as p=.")(
    lambda actual, _, counts, n, k, __: (
        not _compare_noise(actual, sgns.noise_distribution(counts, 0), n, k)
    )
)


def sample_array(rng: Random, *shape: int) -> ndarray:
    return np.reshape(rng.choices([-1, -0.5, 0.25, 0.5, 1], k=math.prod(shape)), shape).astype(
        float
    )


def sample_batch(rng: Random, size: int) -> Case:
    pairs, k, dim = rng.randint(1, size), rng.randint(1, 3), rng.randint(2, 4)
    return sample_array(rng, pairs, dim), sample_array(rng, pairs, 1 + k, dim)


BATCHES = [
    (np.array([[1.0, 0]]), np.array([[[0.0, 1], [1, 0]]])),
    (np.array([[1.0, 2], [0.5, -1]]), np.array([[[2.0, 0], [0, 1]], [[1, 1], [-1, 0.5]]])),
]


@check.step(
    points=2,
    cases=BATCHES,
    hints=[
        "(c * w[:, None, :]).sum(axis=2) has every score, a row for each pair. "
        "np.einsum('bd,bjd->bj', w, c) gives the same, and sooner.",
        "Column 0 is the true context, whose answer is yes. For the other columns it is no.",
    ],
)
def loss(w: ndarray, c: ndarray) -> float:
    return sum(vectors.one_update(*pair, 0).loss for pair in zip(w, c))


loss.random_cases(sample_batch)
loss.mistake("the loss is minus the log of the probabilities.")(
    lambda actual, expected, *_: agree(actual, -expected)
)
loss.mistake("the loss is in nats, so use np.log.")(
    lambda actual, expected, *_: agree(actual, expected / math.log(2))
)
loss.mistake("add the pairs' losses up. Do not average them.")(
    lambda actual, expected, w, _: agree(actual, expected / len(w))
)
loss.mistake("for a noise word the right answer is no, whose probability is 1 − σ.")(
    lambda actual, _, w, c: agree(actual, sum(loss(w, c[:, [j]]) for j in range(c.shape[1])))
)


@check.step(
    points=4,
    cases=BATCHES,
    hints=[
        "First find σ − y for every score: an array with a row for each pair, and 1 + k columns.",
        "error[:, :, None] has one more axis, so it can multiply c, or w[:, None, :].",
        "dw adds up over a pair's 1 + k contexts. dc adds up over nothing.",
    ],
    place=format_cell,
)
def gradients(w: ndarray, c: ndarray) -> tuple[ndarray, ndarray]:
    # One step of lmcore's trainer at rate 1, on a text in which every vector is used once.
    pair_count, target_count, dim = c.shape
    W, C = w.astype(np.float32), c.reshape(-1, dim).astype(np.float32)
    words = np.zeros((2 * pair_count, target_count), np.int32)
    words[:pair_count, 0], words[pair_count:].flat = np.arange(pair_count), np.arange(len(C))
    windows = np.arange(pair_count)[:, None] + [0, pair_count, pair_count + 1]
    training.SKIP_GRAM(W, C, words, windows, np.float32(1))
    return w - W, c - C.reshape(c.shape)


gradients.random_cases(sample_batch)
gradients.observe(lambda function, *case: dict(zip(["dw", "dc"], function(*case), strict=True)))
gradients.mistake("the signs are reversed. The gradient points uphill, so its error is σ − y.")(
    lambda actual, expected, *_: agree(actual["dw"], -expected["dw"])
)
gradients.mistake("y is 1 for the true context, in column 0, so its error is σ − 1.")(
    lambda actual, expected, _, c: agree(actual["dw"], expected["dw"] + c[:, 0])
)
gradients.mistake("dw is right. For dc, multiply each context's error by w.")(
    lambda actual, expected, *_: agree(actual["dw"], expected["dw"])
)


@check.step(
    points=3,
    cases=[
        (np.eye(2), np.eye(2)[::-1].copy(), np.array([0]), np.array([[0, 1]]), 0.5),
        (np.eye(2), np.eye(2) + 1, np.array([0, 0]), np.array([[0, 1], [1, 1]]), 0.5),
    ],
    hints=[
        "W[centres] and C[targets] have just the shapes that gradients takes.",
        "W[centres] -= ... changes a row only once, even if it is listed twice. "
        "np.add.at(W, centres, ...) adds every time.",
    ],
    place=format_cell,
)
def update(W: ndarray, C: ndarray, centres: ndarray, targets: ndarray, rate: float) -> None:
    for matrix, rows, gradient in zip(
        [W, C], [centres, targets], gradients(W[centres], C[targets])
    ):
        np.subtract.at(matrix, rows, rate * gradient)


def _observe_update(function: Function, W: ndarray, C: ndarray, *rest: Any) -> dict[str, ndarray]:
    function(W := W.copy(), C := C.copy(), *rest)
    return {"W": W, "C": C}


def _sample_update_case(rng: Random, size: int) -> Case:
    words = np.reshape(rng.choices(range(4), k=4 * size), (size, 4))
    return (
        sample_array(rng, 4, 3),
        sample_array(rng, 4, 3),
        words[:, 0],
        words[:, 1:],
        rng.choice([0.1, 0.5]),
    )


update.random_cases(_sample_update_case)
update.observe(_observe_update)
update.mistake("W and C are as they were. Change the arrays themselves, and not copies.")(
    lambda actual, _, W, C, *__: agree(actual, {"W": W, "C": C})
)
update.mistake("you went uphill. Subtract rate × the gradient.")(
    lambda actual, expected, W, *_: agree(actual["W"], 2 * W - expected["W"])
)
update.mistake("the context vectors must move too.")(
    lambda actual, _, W, C, *__: agree(actual["C"], C)
)
update.mistake("a word that is in the batch twice must get both of its steps. See np.add.at.")(
    lambda actual, expected, W, C, centres, targets, _: all(
        agree(actual[name][is_unique], expected[name][is_unique])
        for name, words in [("W", centres), ("C", targets.ravel())]
        for is_unique in [np.bincount(words, minlength=len(W)) < 2]
    )
)


def _sample_topic_case(rng: Random, size: int) -> Case:
    """Sample a text that alternates between two disjoint sets of words."""
    text = [word for i in range(6) for word in rng.sample(range(i % 2, 12, 2), 6) * 4]
    return (
        np.array(text),
        3 + size // 2,
        2,
        rng.randint(1, 3),
        1,
        3,
        0.2,
        Seed(rng.randrange(1000), numpy=True),
    )


@check.step(
    points=3,
    cases=[
        probe.create_probe_case(12_000, window=1, k=2, t=0.005, epochs=1),
        probe.create_probe_case(6000, window=2, k=3, t=0.005, epochs=2),
        probe.BATCH_LIMIT_CASE,
    ],
    small_timeout=15,
    max_failures=1,
    hints=[
        "In each epoch: subsample, make the pairs, and draw all their noise at once. "
        "np.column_stack puts each context before its noise words.",
        "rng.permutation(n) is the numbers below n in random order. Each slice of it is a batch.",
    ],
    each_size=1,
)
def train(
    text: ndarray, dim: int, window: int, k: int, t: float, epochs: int, rate: float, rng: Generator
) -> tuple[ndarray, ndarray]:
    table = sgns.build_unigram_table(counts := np.bincount(text))
    W = rng.normal(0, 0.03, (len(counts), dim)).astype(np.float32)
    C = np.zeros_like(W)
    for epoch in range(epochs):
        words = sgns.sample_noise_words(subsample(text, t, rng).astype(np.int32), table, k, rng)
        windows = sgns.compute_windows(
            rng.permutation(len(words)), window, np.array([0, len(words)])
        )
        for i, batch in enumerate(np.array_split(windows, 50)):
            training.SKIP_GRAM(
                W, C, words, batch, np.float32(rate * (1 - (epoch + i / 50) / epochs))
            )
    return W, C


def compute_mean_loss(model: Any, text: ndarray, k: int, t: float) -> float:
    """Compute the loss over adjacent words, with the same noise words for every model."""
    (W, C), rng = model, default_rng(0)
    centres, contexts = np.array(list(pairwise(subsample(np.tile(text, 5), t, rng)))).T
    noise = draw_noise(np.bincount(text), len(centres), k, rng)
    targets = np.column_stack([contexts, noise])
    scores = np.einsum("bd,bjd->bj", W[centres], C[targets]) * [-1, *[1] * k]
    return float(np.logaddexp(0, scores).sum(axis=1).mean())


def compare_losses(
    student_model: Any, reference_model: Any, text: ndarray, k: int, t: float, share: float
) -> str:
    """Require a share of the reference's loss reduction, since correct trainers vary randomly."""
    start, actual, expected = (
        (1 + k) * math.log(2),
        *(compute_mean_loss(m, text, k, t) for m in (student_model, reference_model)),
    )
    if start - actual >= share * (start - expected):
        return ""
    return (
        f"A pair's loss starts at {start:.2f}. Yours ends at {actual:.2f}, "
        f"and lmcore's at {expected:.2f}."
    )


train.random_cases(_sample_topic_case)
train.observe(probe.observe_training)
train.expect(
    lambda *case: case[-2] == probe.PROBE_RATE or train(*case[:-1], case[-1].create_generator())
)


@train.compare
def _(actual: probe.TrainingRun, expected: Any, *case: Any) -> str:
    text, dim, _, k, t, _, rate, _ = case
    if not actual.W.shape == actual.C.shape == (shape := (int(text.max()) + 1, dim)):
        return f"W and C should have the shape {shape}, not {actual.W.shape} and {actual.C.shape}."
    if rate == probe.PROBE_RATE:
        return probe.find_training_error(actual, *case)
    return compare_losses(actual[:2], expected, text, k, t, 0.5)


def _has_wrong_k(actual: probe.TrainingRun, _: Any, *case: Any) -> bool:
    measurement, k = probe.measure_training(actual, *case), case[3]
    if abs(measurement.total_ratios).max() < 0.05:  # one noise word cancels the true context
        return measurement.noise_ratios.min() > 0.1
    inferred_k = round(measurement.total_ratios.mean() * (k - 1) + 1)
    return inferred_k != k and np.allclose(measurement.noise_ratios, inferred_k / k, 0.12)


def _is_not_subsampled(actual: probe.TrainingRun, _: Any, *case: Any) -> bool:
    measurement = probe.measure_training(actual, *case)
    return measurement.matches(1 / measurement.kept_share, 1 / measurement.kept_share)


def _is_not_shuffled(actual: probe.TrainingRun, _: Any, *case: Any) -> bool:
    ratios = probe.measure_training(actual, *case).total_ratios
    return abs(ratios.mean() - 1) < 0.1 < abs(ratios[0] - 1)


train.mistake("if W and C both start at 0, every gradient is 0. Start W small and random.")(
    lambda actual, *_: not actual.W.any()
)
train.mistake("the vectors blew up. Keep the batches small, and the rate between `rate` and 0.")(
    lambda actual, *_: not abs(actual.W).max() < 100 or any(r < 0 for _, r in actual.updates)
)
train.mistake("C is still 0, so no update was made.")(lambda actual, *_: not actual.C.any())
train.mistake("each pair needs k noise words, whatever k is.")(_has_wrong_k)
train.mistake("the learning rate is constant. It should fall in a straight line to 0.")(
    lambda actual, _, *case: probe.measure_training(actual, *case).matches(2, 2)
)
train.mistake("the text is not subsampled. Call subsample in each epoch.")(_is_not_subsampled)
train.mistake("the pairs are not shuffled. Go through them in random order.")(_is_not_shuffled)


def _measure_gradient_error(work: Any, rng: Generator) -> float:
    """Return the largest difference between the gradients and central finite differences."""
    batch, max_error = [rng.normal(0, 0.5, (3, 4)), rng.normal(0, 0.5, (3, 3, 4))], 0.0
    for array, gradient in zip(batch, work.gradients(*batch)):
        for index in np.ndindex(array.shape):
            array[index] += 1e-2
            upper_loss = work.loss(*batch)
            array[index] -= 2e-2
            lower_loss = work.loss(*batch)
            array[index] += 1e-2
            max_error = max(max_error, abs((upper_loss - lower_loss) / 2e-2 - gradient[index]))
    return max_error


@check.done_when(
    points=4,
    seconds=300,
    hints=[
        "If it is slow, look for a Python loop over pairs, or noise drawn afresh for each batch."
    ],
)
def _(work: Any, rng: Random | None) -> str:
    numpy_rng = default_rng(rng.randrange(10**6) if rng else 0)
    if not (error := _measure_gradient_error(work, numpy_rng)) < 1e-3:
        raise NotYet(f"Your gradients differ from the slopes of your loss by {error:.2g}.")
    gradient_message = "Your gradients match the slopes of your loss."
    if rng or check.corpus.builtin or not lm.corpora.available("word-similarity"):
        _, text = work.encode(sample_excerpt(rng or Random(0), 40_000), 5)
        student_model, reference_model = (
            trainer(text, *EXCERPT_SETTINGS.values(), numpy_rng) for trainer in (work.train, train)
        )
        if loss_error := compare_losses(
            student_model,
            reference_model,
            text,
            int(EXCERPT_SETTINGS["k"]),
            EXCERPT_SETTINGS["t"],
            0.85,
        ):
            raise NotYet(loss_error)
        return (
            f"{gradient_message} On a part of {check.corpus.title}, "
            "your loss falls much as lmcore's does."
        )
    words, text = work.encode(load_tokens(), 5)
    pairs = lm.corpora.similarity_pairs("wordsim353")
    for _ in range(3):  # a correct trainer scores 0.24 ± 0.04, and fails one run in twenty
        W = work.train(text, *FULL_SETTINGS.values(), numpy_rng)[0]
        if not np.isfinite(W).all():
            raise NotYet("Training diverged: W holds infinity or NaN.")
        if (score := lm.WordVectors(words, W).score_similarity(pairs)).spearman >= MIN_SPEARMAN:
            return f"{gradient_message} On WordSim-353 your vectors get {score}."
    raise NotYet(f"On WordSim-353 the last of three runs gets {score}. The goal is {MIN_SPEARMAN}.")


check.by_hand(
    "experiment",
    4,
    "1 for a question and a prediction stated before the result. 1 for changing one thing, with "
    "one vocabulary throughout, and more than one seed if it trains. 1 for a plot with labelled "
    "axes. 1 for a conclusion that the plot supports.",
)
check.by_hand(
    "answer-1",
    2,
    "1: the slope of ln σ(x) is 1 − σ(x), and that of ln(1 − σ(x)) is −σ(x), so either term of the "
    "loss has slope σ − y in its score; x = c · w then gives (σ − y) c for w. 1: with W and C both "
    "0, every gradient is a multiple of a zero vector, so nothing moves; with only C at 0, C moves "
    "first, along w, and W follows.",
)
check.by_hand(
    "answer-2",
    2,
    "1 for two lists of their own for one word, with a real difference named (substitutes against "
    "words of one subject). 1 for a cause in the settings: the window of 2 against 8, the 1,000 "
    "commonest contexts, subsampling, or how little the skip-gram model has trained.",
)
check.by_hand(
    "answer-3",
    2,
    "1: no; the seed alone moves the score by a few hundredths, and 274 pairs is a small sample. "
    "1 for a sound remedy: several seeds for each setting, resampling the pairs, or a second test "
    "set, and not choosing settings on the pairs that are reported.",
)
