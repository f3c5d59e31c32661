"""The checks for the lab that builds a conditional random field for named entities."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, product
from random import Random
from types import SimpleNamespace
from typing import Any

import numpy as np

import lmcore as lm
from lmcore.exercises.engine.execution_monitor import Function
from lmcore.exercises.engine.task import Case
from lmcore.exercises.labs import Lab, NotYet, agree, difference
from lmcore.tagging import Trellis, bio_tags, crf_training, spans, trellis
from lmcore.tagging.features import shape
from lmcore.tagging.trellis import EDGE

check = Lab("wikineural", "sample-tagged")

Array = np.ndarray
Features = Sequence[Sequence[str]]
Weights = dict[str, Array]
TagLists = list[list[str]]
GOAL, EPOCHS, RATE = 0.6, 3, 0.1

# The lesson's tiny CRF on "Fly to Rome". Tag 0 is LOC, and tag 1 is O.
TINY_X = [["bias", "capital"], ["bias"], ["bias", "capital", "after to"]]
TINY_W = {
    "bias": np.array([-2.0, 0]),
    "capital": np.array([2.5, 0]),
    "after to": np.array([1.5, 0]),
}
TINY_A = np.array([[0.5, 0, 0], [0, 0, 0], [0, 0, 0]])
TINY_B = np.array([[0.5, 0], [-2, 0], [2, 0]])
UNEVEN = np.array([[0.5, -1, 2], [1, 0, -0.5], [-1.5, 1, 0]])
HUGE_B = np.array([[0.5, 0], [800, 799], [800, 0]])
TABLES = [(TINY_A, TINY_B), (UNEVEN, TINY_B[:1]), (UNEVEN, TINY_B), (UNEVEN, HUGE_B)]
TABLES += [(UNEVEN, TINY_B[:, ::-1] - [[1100], [0], [0]])]
# In float32, a difference of two logarithms near 1,000 has an error near 0.001.
MARGINAL_TOLERANCES: dict[str, Any] = {"tolerance": 1e-3, "absolute_tolerance": 2e-3}


def marginals_agree(actual: Any, expected: Any) -> bool:
    return agree(actual, expected, **MARGINAL_TOLERANCES)


def _sample_weights(rng: Random, *sizes: int) -> Array:
    return np.array([rng.randint(-20, 20) / 10 for _ in np.ndindex(sizes)]).reshape(sizes)


def _sample_tables(rng: Random, size: int) -> Case:
    K = rng.randint(2, 4)
    return _sample_weights(rng, K + 1, K + 1), _sample_weights(rng, size, K)


def _sample_example(rng: Random, size: int, K: int) -> tuple[Features, list[int]]:
    X = [rng.sample(["a", "b", "c", "ab"], rng.randint(1, 3)) for _ in range(size)]
    return X, rng.choices(range(K), k=size)


def _sample_model(rng: Random, X: Features, K: int) -> tuple[Weights, Array]:
    """Sample weights for all of these features but one."""
    known = sorted({f for word_features in X for f in word_features})[1:]
    return {f: _sample_weights(rng, K) for f in known}, _sample_weights(rng, K + 1, K + 1)


def _sample_sentences(rng: Random, n: int) -> list[Any]:
    return rng.sample(check.corpus.tagged("train", "entities"), n)


def _encode_sentences(extract: Function, sentences: Sequence[Any], tags: list[str]) -> list[Any]:
    pairs = [([word for word, _ in s], [tags.index(tag) for _, tag in s]) for s in sentences]
    return [([extract(words, t) for t in range(len(words))], y) for words, y in pairs]


def _list_tags(sentences: Sequence[Any]) -> list[str]:
    return sorted({tag for sentence in sentences for _, tag in sentence})


def _sample_corpus_sentence(rng: Random) -> tuple[Features, list[int], Weights, Array]:
    tags = _list_tags(sentences := _sample_sentences(rng, 40))
    ((X, y),) = _encode_sentences(features, [max(sentences, key=len)], tags)
    return X, y, *_sample_model(rng, X, len(tags))


def _sample_corpus_tables(rng: Random) -> Case:
    X, _, W, A = _sample_corpus_sentence(rng)
    return A, tag_scores(X, W, len(A) - 1)


def _create_trellis(A: Array, B: Array) -> Trellis:
    return Trellis(range(len(B)), range(len(A) - 1), A, B)


def _zero_cells(A: Array, cells: Any) -> Array:
    changed = A.copy()
    changed[cells] = 0
    return changed


def _transpose_transitions(A: Array) -> Array:
    return trellis.build_transition_matrix(A[EDGE, :EDGE], A[:EDGE, :EDGE].T, A[:EDGE, EDGE])


STARTS, ENDS = np.s_[EDGE, :], np.s_[:, EDGE]
NO_START = "a path begins with A[EDGE, j], the weight for starting in its first tag."
NO_END = "a path finishes with A[i, EDGE], the weight for ending in its last tag."
TRANSPOSED = "your transitions run backwards. A[i, j] weighs tag j after tag i."
OVERFLOW = "exp overflowed or underflowed. Stay in logs, and add with log-sum-exp."


def _has_overflowed(actual: Any, *_: Any) -> bool:
    return isinstance(actual, OverflowError) or not np.isfinite(actual).all()


@check.step(
    points=1,
    cases=[(word,) for word in ["a", "Rome", "McKay", "1984", "DC10-30", "U.S.", "Évora", "東京"]],
    hints=[
        "Map each character to its kind, with isupper(), isalpha() and isdigit().",
        "Add a kind to the shape only if the shape does not end in it already.",
    ],
)
def word_shape(word: str, max_run: int = 1) -> str:
    return re.sub(r"(.)\1+", lambda run: run[0][:max_run], "".join(map(shape, word)))


word_shape.random_cases(lambda rng, size: ("".join(rng.choices("abdxABÉé07-.", k=size + 1)),))
word_shape.mistake("a run of one kind is written only once, even a run of punctuation.")(
    lambda actual, expected, _: len(actual) > len(expected) and set(actual) == set(expected)
)
word_shape.mistake("letters such as É and é count too. Use isupper() and isalpha().")(
    lambda actual, _, word: not word.isascii() and not actual.isascii()
)

longer_runs = word_shape.revise(
    2,
    cases=[("Rome", 2), ("1984", 3), ("McKay", 4), ("Wait...", 2)],
    hints=["The shape is full when it ends in kind * max_run."],
)
longer_runs.random_cases(
    lambda rng, size: ("".join(rng.choices("aaéXX07-", k=2 * size)), rng.randint(2, 4))
)
longer_runs.mistake("every run was cut to one symbol. Keep up to max_run of each.")(
    lambda actual, _, word, __: actual == word_shape(word)
)


@lru_cache(4)
def _extract_features(words: tuple[str, ...]) -> list[list[str]]:
    templates = ["bias", "word", "shape", "suffixes", "previous word", "next word"]
    excluded = ("suffix1", "suffix2", "suffix4")
    rows = lm.CRFTagger(templates).features(words)
    return [[f for f in row if not f.startswith(excluded)] for row in rows]


@check.step(
    points=2,
    cases=[(["Fly", "to", "Rome"], t) for t in (2, 1, 0)] + [(["OSLO"], 0)],
    hints=[
        "Lower-case the sentence once, and put '(edge)' at each end. Word t is then at t + 1.",
        "The shape is the only feature that needs the word as it was written.",
    ],
    place="the feature {}",
)
def features(words: Sequence[str], t: int) -> list[str]:
    return list(_extract_features(tuple(words))[t])


def _sample_position(rng: Random, words: list[str]) -> Case:
    return words, rng.randrange(len(words))


def _compare_features(actual: Sequence[str], expected: Sequence[str], *_: Any) -> str:
    missing, extra = sorted(set(expected) - set(actual)), sorted(set(actual) - set(expected))
    if missing and extra:
        return f"Yours lacks {missing}, and has {extra}."
    duplicate_message = "Yours lists a feature twice." if len(actual) > len(set(actual)) else ""
    return difference(set(actual), set(expected), "the feature {}") or duplicate_message


features.random_cases(
    lambda rng, size: _sample_position(
        rng, rng.choices("Ada in NATO born 1984 . Lisbon".split(), k=size)
    )
)
features.corpus_case(
    lambda rng: _sample_position(rng, [word for word, _ in _sample_sentences(rng, 1)[0]])
)
features.compare(_compare_features)
features.mistake("outside the sentence the word is (edge). Note that words[-1] is the last word.")(
    lambda actual, expected, *_: (
        isinstance(actual, IndexError)
        or {f[-6:] for f in set(expected) - set(actual)} == {"(edge)"}
    )
)
features.mistake("take the shape before you lower-case the word.")(
    lambda actual, expected, words, t: (
        set(actual) - set(expected) == {"shape=" + shape(words[t].lower())}
    )
)
features.mistake("every feature but the shape is in lower case.")(
    lambda actual, expected, *_: sorted(map(str.lower, actual)) == sorted(map(str.lower, expected))
)


@check.step(
    points=1,
    cases=[(TINY_X[1:2], TINY_W, 2), (TINY_X, TINY_W, 2), ([["bias", "new"], []], TINY_W, 2)],
    hints=["Start from np.zeros((len(X), K)), and add a whole vector W[f] to a row at a time."],
    place="word {}, tag {}",
)
def tag_scores(X: Features, W: Weights, K: int) -> Array:
    rows = [W.get(f, np.zeros(K)) for word_features in X for f in word_features]
    sparse_X = np.cumsum([0, *map(len, X)]), np.arange(len(rows)), np.ones(len(rows))
    return crf_training.tag_scores(sparse_X, np.reshape(rows, (-1, K)))


@tag_scores.random_cases
def _(rng: Random, size: int) -> Case:
    X, _ = _sample_example(rng, size, K := rng.randint(2, 4))
    return X, _sample_model(rng, X, K)[0], K


tag_scores.mistake("a feature that is not in W adds nothing.")(
    lambda actual, *_: isinstance(actual, KeyError)
)
tag_scores.mistake("only a word's last feature counted. Add with +=.")(
    lambda actual, _, X, W, K: agree(
        actual, tag_scores([[f for f in x if f in W][-1:] for x in X], W, K)
    )
)


@check.step(
    points=1,
    cases=[(TINY_A, TINY_B, [0, 1, 0]), (TINY_A, TINY_B, [0, 0, 0]), (UNEVEN, TINY_B, [0, 0, 1])],
    hints=["Keep the previous tag in a variable, which starts as EDGE."],
)
def path_score(A: Array, B: Array, y: Sequence[int]) -> float:
    return _create_trellis(A if len(y) == len(B) else _zero_cells(A, ENDS), B[: len(y)]).score(y)


@path_score.random_cases
def _(rng: Random, size: int) -> Case:
    A, B = _sample_tables(rng, size)
    return A, B, rng.choices(range(len(A) - 1), k=size)


path_score.mistake(NO_END)(
    lambda actual, _, A, *rest: agree(actual, path_score(_zero_cells(A, ENDS), *rest))
)
path_score.mistake(TRANSPOSED)(
    lambda actual, _, A, *rest: any(
        agree(actual, path_score(T, *rest)) for T in (A.T, _transpose_transitions(A))
    )
)
path_score.mistake(NO_START)(
    lambda actual, _, A, *rest: any(
        agree(actual, path_score(_zero_cells(T, STARTS), *rest)) for T in (A, _zero_cells(A, ENDS))
    )
)

partial_path = path_score.revise(
    2,
    cases=[(UNEVEN, TINY_B, [0]), (UNEVEN, TINY_B, [0, 1])],
    hints=["Add the weight for ending only if len(y) == len(B)."],
)


@partial_path.random_cases
def _(rng: Random, size: int) -> Case:
    A, B = _sample_tables(rng, size + 1)
    return A, B, rng.choices(range(len(A) - 1), k=rng.randint(1, size))


partial_path.mistake("a partial path has not ended, so it has no weight for ending.")(
    lambda actual, _, A, B, y: agree(actual, path_score(A, B[: len(y)], y))
)


@check.step(
    points=3,
    cases=TABLES,
    hints=[
        "Fill in row 0, and then each row from the one before. A[:EDGE, :EDGE] has no edge.",
        "alpha[t - 1][:, None] + A[:EDGE, :EDGE] is a table with a row for each i and a column for "
        "each j. Which axis do you sum over?",
    ],
    place="word {}, tag {}",
)
def forward(A: Array, B: Array) -> Array:
    return _create_trellis(A, B).alpha


forward.random_cases(_sample_tables)
forward.corpus_case(_sample_corpus_tables)
forward.mistake(NO_START)(lambda actual, _, A, B: agree(actual, forward(_zero_cells(A, STARTS), B)))
forward.mistake(TRANSPOSED)(
    lambda actual, _, A, B: agree(actual, forward(_transpose_transitions(A), B))
)
forward.mistake("you kept the best path into each cell, as Viterbi does. Add them all up.")(
    lambda actual, _, A, B: agree(actual, _create_trellis(A, B).v)
)
forward.mistake("that is alpha itself. Return its logarithm, and work in logs throughout.")(
    lambda actual, expected, *_: agree(actual[0], np.exp(expected[0]))
)
forward.mistake(OVERFLOW)(_has_overflowed)
forward.mistake(
    "row 0 is right. For each later row, add alpha[t - 1, i] to row i of A, as [:, None] does. "
    "Then sum over i, which is axis 0, and add B[t]."
)(lambda actual, expected, *_: agree(actual[0], expected[0]))


@check.step(
    points=2,
    cases=TABLES,
    hints=[
        "Fill in the last row, and then go down through range(m - 2, -1, -1).",
        "This time you sum over the next tag j, which is the other axis of A.",
    ],
    place="word {}, tag {}",
)
def backward(A: Array, B: Array) -> Array:
    return _create_trellis(A, B).beta


backward.random_cases(_sample_tables)
backward.corpus_case(_sample_corpus_tables)
backward.mistake(NO_END)(lambda actual, _, A, B: agree(actual, backward(_zero_cells(A, ENDS), B)))
backward.mistake(TRANSPOSED)(
    lambda actual, _, A, B: agree(actual, backward(_transpose_transitions(A), B))
)
backward.mistake("row t takes the scores of the next word, B[t + 1]. Its own are in alpha.")(
    lambda actual, expected, A, B: (
        agree(actual, backward(A, np.roll(B, 1, axis=0))) or agree(actual, expected + B)
    )
)
backward.mistake(OVERFLOW)(_has_overflowed)
backward.mistake("row 0 is never filled in. A range that counts down to 0 must stop at -1.")(
    lambda actual, expected, *_: agree(actual[1:], expected[1:]) and not np.any(actual[0])
)
backward.mistake(
    "the last row is right. For each earlier row, add B[t + 1, j] and beta[t + 1, j] to column j "
    "of A. Then sum over j, which is axis 1."
)(lambda actual, expected, *_: agree(actual[-1], expected[-1]))


def _create_path_formatter(*names: str) -> Function:
    """Return a formatter for a path into a tuple. `names` has a template for each item."""
    return lambda part, *indices: names[part].format(*map(repr, indices))


@check.step(
    points=3,
    cases=TABLES,
    hints=[
        "Find log_z first. Each probability is then np.exp(a sum of logs - log_z).",
        "For one t, alpha[t][:, None] + A[:EDGE, :EDGE] + B[t + 1] + beta[t + 1] covers every "
        "i and j.",
        "A path starts in j just when its first tag is j, and gamma has that probability.",
    ],
    place=_create_path_formatter("gamma, word {}, tag {}", "xi, from tag {} to tag {}", "log_z"),
    **MARGINAL_TOLERANCES,
)
def expected_counts(A: Array, B: Array) -> tuple[Array, Array, float]:
    shift = A.max()  # it adds the same amount to every path, and np.exp(A) could overflow
    gamma, xi, log_z = trellis.run_without_underflow(
        trellis.forward_backward, A - shift, np.asarray(B, float)
    )
    return gamma.astype(float), xi.astype(float), float(log_z + shift * (len(B) + 1))


expected_counts.random_cases(_sample_tables)
expected_counts.corpus_case(_sample_corpus_tables)
expected_counts.mistake("ln Z is wrong. It includes the weight for ending, A[i, EDGE].")(
    lambda actual, _, A, B: marginals_agree(
        actual[2], _create_trellis(_zero_cells(A, ENDS), B).log_z
    )
)
expected_counts.mistake("each row of gamma must sum to 1. Take log_z away before you use exp.")(
    lambda actual, expected, *_: (
        marginals_agree(actual[2], expected[2])
        and not np.allclose(np.sum(actual[0], axis=1), 1, 0.01)
    )
)
expected_counts.mistake("xi also counts starting and ending, in its last row and last column.")(
    lambda actual, expected, A, _: (
        marginals_agree(actual[0], expected[0])
        and marginals_agree(
            np.array(actual[1])[: len(A) - 1, : len(A) - 1], expected[1][:EDGE, :EDGE]
        )
    )
)
expected_counts.mistake("neighbouring tags are not independent, so xi is no product of gammas.")(
    lambda actual, expected, *_: marginals_agree(
        actual[1][:EDGE, :EDGE], expected[0][:-1].T @ expected[0][1:]
    )
)
expected_counts.mistake(
    "gamma is right, so look at xi. It adds up over t, and each term has four parts: "
    "alpha at t, the transition, and both B and beta at t + 1."
)(
    lambda actual, expected, *_: (
        marginals_agree(actual[0], expected[0]) and marginals_agree(actual[2], expected[2])
    )
)

extreme_transitions = expected_counts.revise(
    2,
    cases=[(UNEVEN + 750, TINY_B[:2]), (UNEVEN - 750, TINY_B[:2])],
    hints=["Never take np.exp(A). Add up the logs, subtract log_z, and only then use np.exp."],
)


@extreme_transitions.random_cases
def _(rng: Random, size: int) -> Case:
    A, B = _sample_tables(rng, 1 + size % 2)
    return A + rng.choice([-750, 750]), B


extreme_transitions.mistake(OVERFLOW)(lambda *_: True)  # the cases with small weights have passed


@check.step(
    points=3,
    cases=[
        ([["bias"]], [0], {}, np.zeros((3, 3))),
        (TINY_X, [1, 1, 0], TINY_W, TINY_A),
        (TINY_X, [1, 1, 1], TINY_W, UNEVEN),
    ],
    hints=[
        "Start from dB = -gamma and dA = -xi. Then walk along y, and add 1 for each thing you see.",
        "dW[f] is the sum of the rows dB[t] at which f fires.",
        "After dW[f] = dB[t], a later dW[f] += ... changes dB too. Start each from zeros.",
    ],
    place=_create_path_formatter("log_p", "dW, feature {}, tag {}", "dA, from tag {} to tag {}"),
    **MARGINAL_TOLERANCES,
)
def gradient(X: Features, y: Sequence[int], W: Weights, A: Array) -> tuple[float, Weights, Array]:
    log_p, dA, dB = crf_training.gradient(A, tag_scores(X, W, len(A) - 1), np.asarray(y))
    names = dict.fromkeys(f for word_features in X for f in word_features)
    return (
        float(log_p),
        {f: np.array([f in word_features for word_features in X]) @ dB for f in names},
        dA,
    )


@gradient.random_cases
def _(rng: Random, size: int) -> Case:
    X, y = _sample_example(rng, size, K := rng.randint(2, 4))
    return X, y, *_sample_model(rng, X, K)


gradient.corpus_case(_sample_corpus_sentence)
gradient.mistake("log_p is the gold path's score minus ln Z.")(
    lambda actual, expected, *_: marginals_agree(actual[1:], expected[1:])
)
gradient.mistake("the sign is wrong. The slope is observed minus expected.")(
    lambda actual, expected, *_: marginals_agree(
        {f: -derivative for f, derivative in actual[1].items()}, expected[1]
    )
)
gradient.mistake("a feature that is not in W yet has a slope too, or it could never be learned.")(
    lambda actual, expected, *_: isinstance(actual, KeyError) or set(actual[1]) < set(expected[1])
)
gradient.mistake("the gold path also steps in from EDGE, and out to EDGE.")(
    lambda actual, expected, *_: (
        marginals_agree(actual[1], expected[1])
        and marginals_agree(actual[2][:EDGE, :EDGE], expected[2][:EDGE, :EDGE])
    )
)
gradient.mistake("a step that the gold path takes twice counts twice. Add 1 for each in a loop.")(
    lambda actual, expected, _, y, *__: (
        marginals_agree(actual[1], expected[1]) and len(set(zip(y, y[1:]))) < len(y) - 1
    )
)
gradient.mistake(
    "a feature that fires at several words adds up their slopes, in an array of its own."
)(
    lambda actual, expected, X, *_: (
        marginals_agree(actual[2], expected[2])
        and sum(map(len, X)) > len(expected[1]) == len(actual[1])
    )
)


@check.step(
    points=2,
    cases=[
        ([([["bias"]], [0])], 2, 1, 1.0),
        ([(TINY_X, [1, 1, 0])], 2, 2, 0.5),
        ([(TINY_X, [1, 1, 0]), (TINY_X[:2], [0, 1])], 2, 1, 0.1),
    ],
    hints=[
        "Start with an empty dict for W. Only the features in dW change at each step.",
        "W.get(f, 0) gives a weight that has not been met yet.",
    ],
    place=_create_path_formatter("W, feature {}, tag {}", "A, from tag {} to tag {}"),
    **MARGINAL_TOLERANCES,
    each_size=2,
)
def train_crf(data: Sequence[Any], K: int, epochs: int, rate: float) -> tuple[Weights, Array]:
    return _run_gradient_ascent([[example] for example in data] * epochs, K, rate)


def _run_gradient_ascent(batches: list[Any], K: int, rate: float) -> tuple[Weights, Array]:
    W: Weights = defaultdict(lambda: np.zeros(K))
    A = np.zeros((K + 1, K + 1))
    for batch in batches:
        for _, dW, dA in [gradient(X, y, W, A) for X, y in batch]:
            for weights, derivatives in [(A, dA), *((W[f], dW[f]) for f in dW)]:
                weights += rate * derivatives
    return dict(W), A


@train_crf.random_cases
def _(rng: Random, size: int) -> Case:
    data = [_sample_example(rng, rng.randint(1, 4), 3) for _ in range(1 + size // 2)]
    return data, 3, rng.randint(1, 3), rng.randint(1, 9) / 20


@train_crf.corpus_case
def _(rng: Random) -> Case:
    tags = _list_tags(sentences := _sample_sentences(rng, 8))
    return _encode_sentences(features, sentences, tags), len(tags), 1, RATE


train_crf.mistake("you went downhill. The log-likelihood should rise, so add the slope.")(
    lambda actual, _, data, K, epochs, rate: marginals_agree(
        actual, train_crf(data, K, epochs, -rate)
    )
)
train_crf.mistake("A is learned too.")(lambda actual, *_: not actual[1].any())
train_crf.mistake("take a step after each sentence, not once an epoch.")(
    lambda actual, _, data, K, epochs, rate: marginals_agree(
        actual, _run_gradient_ascent([data] * epochs, K, rate)
    )
)
train_crf.mistake("each epoch goes on from the weights that the last one left.")(
    lambda actual, _, data, K, __, rate: marginals_agree(actual, train_crf(data, K, 1, rate))
)


@check.step(
    points=2,
    cases=[
        *TABLES,
        (np.array([[0, -5, 0], [-5, 0, 0], [0, 0, 0.0]]), np.array([[1, 0], [0, 3.0]])),
    ],
    hints=[
        "This is forward with max in place of log-sum-exp. Keep each argmax as a backpointer.",
        "Choose the last tag with the weight for ending. Follow the backpointers, and reverse.",
    ],
)
def viterbi(A: Array, B: Array, fixed: dict[int, int] | None = None) -> list[int]:
    B = np.array(B, float)
    for t, tag in (fixed or {}).items():
        B[t, np.arange(B.shape[1]) != tag] = -np.inf
    return _create_trellis(A, B).path


def _is_best(y: Sequence[int], A: Array, B: Array) -> bool:
    return agree(path_score(A, B, y), path_score(A, B, viterbi(A, B)), 1e-9)


@viterbi.compare
def _(actual: Any, expected: list[int], A: Array, B: Array, fixed: Any = None) -> str:
    if len(actual) != len(B) or not all(isinstance(j, int | np.integer) for j in actual):
        return f"It should give a whole number for each word, such as {expected}."
    if min(actual) < 0 or max(actual) >= B.shape[1]:
        return f"Yours gave {list(map(int, actual))}, but the tags are 0 to {B.shape[1] - 1}."
    for t, tag in (fixed or {}).items():
        if actual[t] != tag:
            return f"Word {t} is fixed to tag {tag}, but yours has {actual[t]}."
    score, best_score = (path_score(A, B, y) for y in (actual, expected))
    if agree(score, best_score, 1e-9):
        return ""
    error = difference(actual, expected, "word {}")
    return f"{error} Your path scores {score:.6g}, and the best {best_score:.6g}."


viterbi.random_cases(_sample_tables)
viterbi.corpus_case(_sample_corpus_tables)
viterbi.mistake("a score can be below any fixed number. Start each maximum from -np.inf.")(
    lambda _, __, A, B: B.min() < -1000
)
viterbi.mistake("your path is back to front.")(lambda actual, _, A, B: _is_best(actual[::-1], A, B))
viterbi.mistake(NO_END)(lambda actual, _, A, B: _is_best(actual, _zero_cells(A, ENDS), B))
viterbi.mistake("the best cells of each word need not join up. Follow the backpointers.")(
    lambda actual, _, A, B: agree(actual[:-1], _create_trellis(A, B).v.argmax(axis=1)[:-1])
)

fixed_tags = viterbi.revise(
    2,
    cases=[
        (TINY_A, TINY_B, {1: 0}),
        (UNEVEN, TINY_B, {0: 1, 2: 0}),
        (UNEVEN, TINY_B, {}),
        (UNEVEN, TINY_B - [1100, 0], {1: 0}),
    ],
    hints=["In a copy of B, give every other tag of a fixed word the score -np.inf."],
)


@fixed_tags.random_cases
def _(rng: Random, size: int) -> Case:
    A, B = _sample_tables(rng, size + 1)
    positions = rng.sample(range(size + 1), 1 + size // 3)
    return A, B, {t: rng.randrange(B.shape[1]) for t in positions}


fixed_tags.mistake("fixed has no effect. The path must have the tag fixed[t] at word t.")(
    lambda actual, _, A, B, __: _is_best(actual, A, B)
)
fixed_tags.mistake("a fixed tag can change its neighbours' best tags, so apply it in the search.")(
    lambda actual, _, A, B, fixed: all(actual[t] == tag for t, tag in fixed.items())
)


@check.step(
    points=2,
    cases=[
        ([tags.split() for tags in gold], [tags.split() for tags in predicted])
        for gold, predicted in [
            (["B-PER I-PER O B-LOC"], ["B-PER O O B-LOC"]),
            (["B-PER B-PER"], ["B-PER I-PER"]),
            (["O B-MISC"], ["O I-MISC"]),
            (["B-PER B-LOC"], ["B-PER I-LOC"]),
            (["B-PER", "B-PER", "B-LOC"], ["B-PER", "B-PER", "B-PER"]),
            (["B-WORK-OF-ART"], ["B-WORK-OF-LAW"]),
            (["B-WORK-OF-ART"], ["B-ART"]),
            (["B-WORK-OF-ART O"], ["B-WORK-OF-ART I-WORK"]),
            (["B-LOC"], ["B-DOC"]),
            (["B-LOC"], ["O"]),
            (["O"], ["O"]),
        ]
    ],
    hints=[
        "Write a helper that gives a set of (sentence number, type, start, end).",
        "An I- tag continues a span only if the tag before it has the same type.",
    ],
)
def span_f1(gold: TagLists, predicted: TagLists) -> float:
    return lm.span_f1(gold, predicted)


def _add_tag_errors(rng: Random, gold: TagLists) -> Case:
    tags = ["O", "B-PER", "I-PER", "B-MISC", "I-MISC"]
    return gold, [[rng.choice(tags) if rng.random() < 0.3 else tag for tag in s] for s in gold]


@span_f1.random_cases
def _(rng: Random, size: int) -> Case:
    pieces = [["O"], ["B-PER"], ["B-PER", "I-PER"], ["B-MISC", "I-MISC"], ["B-WORK-OF-ART"]]
    gold = [[tag for piece in rng.choices(pieces, k=size) for tag in piece] for _ in range(2)]
    return _add_tag_errors(rng, gold)


def _pool_spans(tag_lists: TagLists) -> set[Any]:
    return {span for tags in tag_lists for span in spans(tags)}


def _erase_types(tag_lists: TagLists) -> TagLists:
    return [bio_tags([("X", *span[1:]) for span in spans(tags)], len(tags)) for tags in tag_lists]


def _continue_any_span(tag_lists: TagLists) -> TagLists:
    """Rewrite the tags as if an I- continued any span, whatever its type."""

    def extend_span(before: str, tag: str) -> str:
        return "I" + before[1:] if tag[0] == "I" and before != "O" else tag

    return [list(accumulate(tags, extend_span)) for tags in tag_lists]


span_f1.corpus_case(
    lambda rng: _add_tag_errors(rng, [[t for _, t in s] for s in _sample_sentences(rng, 100)])
)
span_f1.mistake("when no span is right, F1 is 0.")(
    lambda actual, *_: isinstance(actual, ZeroDivisionError)
)
span_f1.mistake("an I- tag that continues nothing begins a span.")(
    lambda actual, _, gold, predicted: agree(actual, lm.span_f1(gold, predicted, strict=True))
)
span_f1.mistake("an I- tag of another type does not continue a span. It begins a new one.")(
    lambda actual, _, *case: agree(actual, span_f1(*map(_continue_any_span, case)))
)
span_f1.mistake("a type may hold hyphens, so splitting there cuts it short. It is tag[2:].")(
    lambda actual, _, gold, __: "B-WORK-OF-ART" in gold[0] and len(gold) == 1
)
span_f1.mistake("a span's type must be right too.")(
    lambda actual, _, *case: agree(actual, span_f1(*map(_erase_types, case)))
)
span_f1.mistake("you averaged the sentences' scores. Count the spans of all of them together.")(
    lambda actual, _, *case: agree(actual, np.mean([span_f1([a], [b]) for a, b in zip(*case)]))
)


@span_f1.mistake("spans in different sentences are different. Keep each one's sentence number.")
def _(actual: float, _: float, *case: TagLists) -> bool:
    gold, predicted = map(_pool_spans, case)
    return agree(actual, 2 * len(gold & predicted) / (len(gold) + len(predicted)))


def _compare_with_brute_force(work: Any, rng: Random) -> None:
    """Check Z by enumerating the paths, and the gradient by finite differences."""
    K, (X, y) = 3, _sample_example(rng, 4, 3)
    W, A = (
        {f: _sample_weights(rng, K) for word_features in X for f in word_features},
        _sample_weights(rng, K + 1, K + 1),
    )

    def enumerate_paths() -> tuple[float, float]:
        B = tag_scores(X, W, K)
        scores = [trellis.score(A, B, np.array(path)) for path in product(range(K), repeat=len(X))]
        return (log_z := float(np.logaddexp.reduce(scores))), path_score(A, B, y) - log_z

    log_z = work.expected_counts(A, work.tag_scores(X, W, K))[2]
    if not agree(log_z, enumerate_paths()[0]):
        raise NotYet(
            f"Your ln Z is {log_z:.6f}, but listing every path gives {enumerate_paths()[0]:.6f}."
        )
    _, dW, dA = work.gradient(X, y, W, A)
    for name, weights, derivatives in [("A", A, dA), *((f"W[{f!r}]", W[f], dW[f]) for f in W)]:
        for cell in np.ndindex(weights.shape):
            before = enumerate_paths()[1]
            weights[cell] += 1e-6
            derivative = (enumerate_paths()[1] - before) / 1e-6
            weights[cell] -= 1e-6
            if not abs((actual := np.asarray(derivatives)[cell]) - derivative) < 1e-3:
                raise NotYet(
                    f"Your slope for {name}{list(cell)} is {actual:.5f}, "
                    f"but nudging that weight gives {derivative:.5f}."
                )


def _train_and_score(work: Any, train: Sequence[Any], test: Sequence[Any]) -> float:
    K = len(tags := _list_tags([*train, *test]))
    W, A = work.train_crf(_encode_sentences(work.features, train, tags), K, EPOCHS, RATE)
    data = _encode_sentences(work.features, test, tags)
    paths = [work.viterbi(A, work.tag_scores(X, W, K)) for X, _ in data]
    gold = [[tag for _, tag in sentence] for sentence in test]
    return lm.span_f1(gold, [[tags[j] for j in path] for path in paths])


@check.done_when(
    points=4,
    seconds=450,
    hints=["If it is slow, replace each loop over tags by one NumPy operation on a whole row."],
)
def _(work: Any, rng: Random | None) -> str:
    _compare_with_brute_force(work, rng or Random(0))
    sentences, test = (check.corpus.tagged(split, "entities") for split in ("train", "test"))
    train = sentences[: len(sentences) * 4 // 5]
    if rng or len(train) < 2000:  # the stated F1 needs more text, so lmcore sets the threshold
        train, test = ((rng or Random(0)).sample(s, min(len(s), 120)) for s in (train, test))
        threshold = 0.95 * _train_and_score(SimpleNamespace(**check.steps), train, test)
    else:
        train, test, threshold = train[::4], test[::10], GOAL
    f1 = _train_and_score(work, train, test)
    score = (
        f"Trained on {len(train):,} sentences of {check.corpus.title}, your CRF has an F1 of "
        f"{f1:.3f}. The goal is {threshold:.3f}."
    )
    if f1 < threshold:
        raise NotYet(score)
    return f"Z and the gradient match brute force. {score}"


check.by_hand(
    "experiment",
    4,
    "1 for a question and a prediction stated before the result. 1 for changing one thing, scored "
    "by span F1 on the development text and not the test text. 1 for a plot with labelled axes. "
    "1 for a conclusion that the plot supports, and that does not rest on a tiny difference.",
)
check.by_hand(
    "answer-1",
    2,
    "1: the feature adds the same amount to every tag at its words, so every path's score rises "
    "alike, and the factor cancels between exp(score) and Z; the best path stays too. 1: so the "
    "slope in that direction is 0. Directly: at each word the observed counts sum to 1 over the "
    "tags and so do the marginals, so each row of dB, and each sum of rows, sums to 0.",
)
check.by_hand(
    "answer-2",
    2,
    "1: the observed count is 1 and the expected count is a marginal below 1, so the slope is "
    "always positive and the weight grows without bound, ever more slowly. 1: the model learns "
    "training sentences by their rare features, which leaves less error to teach the features "
    "that carry over to new text. An L2 penalty, stopping early by the development score, or "
    "dropping rare features restrains it.",
)
check.by_hand(
    "answer-3",
    2,
    "1 for a real error of their own model's, with the weights that favoured the wrong tag over "
    "the gold one. 1 for a feature that could mend it and depends on the words and the position "
    "alone, with the reason: the words are given, so only the tags are summed over, and a feature "
    "of a distant tag would break the recurrence, which remembers one tag.",
)
