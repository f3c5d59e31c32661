"""The checks for the lab that builds a Kneser-Ney language model."""

import math
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from functools import lru_cache
from itertools import product
from random import Random
from typing import Any, NamedTuple

import numpy as np

import lmcore as lm
from lmcore.errors import InputError
from lmcore.exercises.engine.execution_monitor import Function
from lmcore.exercises.engine.formatting import format_value
from lmcore.exercises.engine.task import Case
from lmcore.exercises.labs import Lab, NotYet, Seed, StepTimeoutError, agree, lend
from lmcore.ngram import NgramCounts
from lmcore.text import BOS, EOS, UNK

check = Lab("brown", "python-docs")

Sentences = list[list[str]]
Ngram = tuple[str, ...]
TINY = [["a", "b"], ["a", "c"], ["b", "a", "b"]]
FULL_VOCABULARY, REDUCED_VOCABULARY = {"a", "b", "c", EOS, UNK}, {"a", "b", EOS, UNK}
NO_LIMIT = 10**9


def sample_sentences(rng: Random, size: int) -> Sentences:
    words = rng.sample(["a", "b", "c", "ab", "bc", "the", "The", "."], 2 + size // 2)
    return [rng.choices(words, k=rng.randint(1, 1 + size)) for _ in range(1 + size)]


def sample_text(rng: Random, size: int) -> tuple[Sentences, set[str]]:
    sentences = sample_sentences(rng, size)
    return sentences, make_vocabulary(sentences, rng.randint(1, 3))


def sample_corpus_text(rng: Random, size: int = 300) -> tuple[Sentences, set[str]]:
    sentences = rng.sample(check.corpus.lowered, size)
    return sentences, make_vocabulary(sentences, 2)


def build_counts(sentences: Sentences, vocabulary: set[str], order: int) -> NgramCounts:
    return NgramCounts(sentences, order, vocabulary=sorted(set(vocabulary) - {EOS, UNK}))


@check.step(
    points=1,
    cases=[(TINY, 1), (TINY, 2), (TINY, 3), (TINY, 4), ([["a", "a"], ["B", "b"]], 2)],
    hints=["Count every token with a Counter, and keep those whose count is large enough."],
    place="the token {}",
)
def make_vocabulary(sentences: Sentences, min_count: int) -> set[str]:
    return set(lm.NgramModel(1, lm.MLE(), min_count).fit(sentences).distribution())


make_vocabulary.random_cases(lambda rng, size: (sample_sentences(rng, size), rng.randint(1, 4)))
make_vocabulary.corpus_case(lambda rng: (sample_corpus_text(rng)[0], 2))
make_vocabulary.mistake("<s> is never predicted, so it is not an outcome.")(
    lambda actual, expected, *_: actual == expected | {BOS}
)
make_vocabulary.mistake("</s> and <unk> are both outcomes, whatever the text holds.")(
    lambda actual, expected, *_: actual | {EOS, UNK} == expected
)
make_vocabulary.mistake("a word seen exactly min_count times is kept.")(
    lambda actual, _, sentences, min_count: actual == make_vocabulary(sentences, min_count + 1)
)


@check.step(
    points=1,
    cases=[
        (["a"], FULL_VOCABULARY),
        (["a", "c"], REDUCED_VOCABULARY),
        (["z", "b", "z"], FULL_VOCABULARY),
    ],
    hints=["Build a new list. A conditional expression can choose between the word and <unk>."],
    place="position {}",
)
def pad(sentence: list[str], vocabulary: set[str]) -> list[str]:
    known_words = lm.Vocabulary(
        [word for word in sentence if word in vocabulary], reserved=[BOS, EOS]
    )
    return known_words.decode(known_words.encode([BOS, *sentence, EOS]))


pad.random_cases(lambda rng, size: (sample_sentences(rng, size)[0], sample_text(rng, size)[1]))
pad.mistake("both markers are missing. Put <s> before the sentence, and </s> after it.")(
    lambda actual, expected, *_: agree(actual, expected[1:-1])
)
pad.mistake("one marker is missing. Put <s> before the sentence, and </s> after it.")(
    lambda actual, expected, *_: agree(actual, expected[1:]) or agree(actual, expected[:-1])
)
pad.mistake("<s> is not in the vocabulary, so add it after you replace the unknown words.")(
    lambda actual, expected, *_: actual == [UNK, *expected[1:]]
)
pad.mistake("a word outside the vocabulary becomes <unk>. It is neither kept nor dropped.")(
    lambda actual, expected, *_: UNK in expected and UNK not in actual
)


@check.step(
    points=2,
    cases=[
        ([["a"]], FULL_VOCABULARY, 2),
        (TINY, FULL_VOCABULARY, 1),
        (TINY, FULL_VOCABULARY, 2),
        (TINY, REDUCED_VOCABULARY, 3),
        (TINY, FULL_VOCABULARY, 5),
    ],
    hints=[
        "Pad each sentence, and slide a window of n tokens along it.",
        "A list of L tokens has L - n + 1 windows. Make each a tuple, so that it can be a key.",
    ],
    place="the n-gram {}",
)
def count_ngrams(sentences: Sentences, vocabulary: set[str], n: int) -> Counter[Ngram]:
    return Counter(dict(build_counts(sentences, vocabulary, n).most_common(n, NO_LIMIT)))


count_ngrams.random_cases(lambda rng, size: (*sample_text(rng, size), rng.randint(1, 4)))
count_ngrams.corpus_case(lambda rng: (*sample_corpus_text(rng), 3))
count_ngrams.mistake("both markers are missing. Call pad on each sentence first.")(
    lambda actual, *_: (
        isinstance(actual, dict)
        and all(isinstance(ngram, tuple) and not {BOS, EOS} & {*ngram} for ngram in actual)
    )
)
count_ngrams.mistake("<s> is never predicted, so it is not counted as a unigram.")(
    lambda actual, *_: (BOS,) in actual
)
count_ngrams.mistake("the window stops one short, so no n-gram ends in </s>.")(
    lambda actual, expected, *_: agree(actual, {g: c for g, c in expected.items() if g[-1] != EOS})
)
count_ngrams.mistake("an n-gram runs from one sentence into the next.")(
    lambda actual, *_: any(isinstance(ngram, tuple) and EOS in ngram[:-1] for ngram in actual)
)
count_ngrams.mistake("each key is a tuple of tokens, even that of a unigram.")(
    lambda actual, *_: any(isinstance(ngram, str) for ngram in actual)
)


@check.step(
    points=3,
    cases=[
        (TINY, FULL_VOCABULARY, 1),
        (TINY, FULL_VOCABULARY, 2),
        (TINY * 2, REDUCED_VOCABULARY, 2),
        (TINY * 2, FULL_VOCABULARY, 3),
    ],
    hints=[
        "Each different (n + 1)-gram shows one word that came before an n-gram. Which n-gram?",
        "Go through the keys of count_ngrams at n + 1, and ignore their counts. Then add the "
        "n-grams that begin with <s>, from count_ngrams at n.",
    ],
    place="the n-gram {}",
)
def continuation_counts(sentences: Sentences, vocabulary: set[str], n: int) -> Counter[Ngram]:
    counts = build_counts(sentences, vocabulary, n + 1)
    table = counts.get_continuation_table(n).count
    rows = np.flatnonzero(table)
    ngrams = zip(*map(counts.vocabulary.decode, counts.get_token_ids(n, rows)))
    return Counter(dict(zip(ngrams, table[rows].tolist())))


continuation_counts.random_cases(lambda rng, size: (*sample_text(rng, size), rng.randint(1, 3)))
continuation_counts.corpus_case(lambda rng: (*sample_corpus_text(rng), 2))
continuation_counts.mistake("nothing comes before <s>, so those n-grams keep their plain counts.")(
    lambda actual, expected, *_: all(actual.get(g) == c for g, c in expected.items() if g[0] != BOS)
)
continuation_counts.mistake("you counted occurrences. Count each different word before it once.")(
    lambda actual, _, *case: agree(actual, count_ngrams(*case))
)
continuation_counts.mistake("you counted the words that come after it, not those before.")(
    lambda actual, *_: actual and not any(ngram[-1] == EOS for ngram in actual)
)


@check.step(
    points=2,
    cases=[
        (TINY, FULL_VOCABULARY, 1),
        (TINY, FULL_VOCABULARY, 2),
        (TINY * 2, REDUCED_VOCABULARY, 3),
    ],
    hints=[
        "Loop over n from 1 to the order, and choose which of your two counts to use for each.",
        "An n-gram's history is ngram[:-1], and its word is ngram[-1].",
    ],
    place="the history {} and the word {}",
)
def make_tables(sentences: Sentences, vocabulary: set[str], order: int) -> dict[Ngram, Any]:
    return _group_by_history(
        sentences, vocabulary, [continuation_counts] * (order - 1) + [count_ngrams]
    )


def _group_by_history(
    sentences: Sentences, vocabulary: set[str], count_functions: list[Any]
) -> dict[Ngram, Any]:
    tables: dict[Ngram, Counter[str]] = {}
    for n, count_function in enumerate(count_functions, 1):
        for (*history, word), count in count_function(sentences, vocabulary, n).items():
            tables.setdefault(tuple(history), Counter())[word] = count
    return tables


make_tables.random_cases(lambda rng, size: (*sample_text(rng, size), rng.randint(1, 4)))
make_tables.corpus_case(lambda rng: (*sample_corpus_text(rng, 150), 3))
make_tables.mistake("the shorter histories need continuation counts, not plain ones.")(
    lambda actual, _, text, words, order: agree(
        actual, _group_by_history(text, words, [count_ngrams] * order)
    )
)
make_tables.mistake("the highest order keeps its plain counts.")(
    lambda actual, _, text, words, order: agree(
        actual, _group_by_history(text, words, [continuation_counts] * order)
    )
)
make_tables.mistake("the unigrams are missing. They go under the empty history, ().")(
    lambda actual, *_: isinstance(actual, dict) and () not in actual
)


def _wrap_model(model: Any, description: str) -> Function:
    cached_prob, cached_distribution = (
        lru_cache(1000)(model.prob),
        lru_cache(64)(model.distribution),
    )
    last_history = None

    def prob(word: str, history: Ngram) -> float:
        nonlocal last_history
        previous_history, last_history = last_history, tuple(history)[-model.order :]
        # A sampler asks for every outcome after one history, and they are quicker to get at once.
        if last_history == previous_history and word in (
            outcomes := cached_distribution(last_history)
        ):
            return outcomes[word]
        return cached_prob(word, last_history)

    vars(prob).update(model=model, description=description)
    return lend(prob)


def _get_model(prob: Function) -> Any:
    if not hasattr(prob, "model"):
        raise InputError("lmcore can stand in for this step only if it made the model too.")
    return prob.model


@check.step(
    points=5,
    cases=[
        (TINY, FULL_VOCABULARY, 1, 0.75),
        (TINY, FULL_VOCABULARY, 2, 0.75),
        (TINY, REDUCED_VOCABULARY, 3, 0.5),
        (TINY, FULL_VOCABULARY, 4, 0.9),
    ],
    hints=[
        "Call make_tables once. Then define prob inside kneser_ney, and return it.",
        "Start with p = 1 / V. Go from the empty history up to the longest, and at each one that "
        "is in the tables, put p through the formula as the shorter history's probability.",
        "history[-0:] is the whole history, not the empty one. Use history[len(history) - k:].",
        "Adding up C(h) at every call is slow. Work it out once for each history.",
    ],
    place=lambda key: f"prob({key[0]!r}, {key[1]!r})",
    absolute_tolerance=1e-9,
    each_size=2,
)
def kneser_ney(sentences: Sentences, vocabulary: set[str], order: int, D: float) -> Function:
    counts = build_counts(sentences, vocabulary, order)
    description = f"prob is trained on {format_value(sentences[:8])}, with order={order} and D={D}."
    return _wrap_model(lm.NgramModel(order, lm.KneserNey(D)).fit(counts), description)


kneser_ney.random_cases(
    lambda rng, size: (*sample_text(rng, size), rng.randint(1, 4), rng.randint(1, 19) / 20)
)
kneser_ney.corpus_case(lambda rng: (*sample_corpus_text(rng), 3, 0.75))


def _collect_probabilities(
    train: Function, sentences: Sentences, vocabulary: set[str], *rest: Any
) -> Any:
    """P(w | h) for seen and unseen histories, the shortest first."""
    if not callable(prob := train(sentences, vocabulary, *rest)):
        raise TypeError("kneser_ney should return the function prob, with no brackets after it.")
    words = sorted(vocabulary)[:: 1 + len(vocabulary) // 8]
    texts = [pad(text, vocabulary) for s in sentences[:3] for text in (s[:5], s[:5][::-1])]
    histories = {tuple(text[:i]): text[i] for text in texts for i in range(1, len(text))}
    return {
        (word, history): prob(word, history)
        for history in sorted({(): EOS} | histories, key=len)
        for word in [*words, histories.get(history, EOS)]
    }


kneser_ney.observe(_collect_probabilities)


def _apply_wrong_formula(
    formula: Function, text: Sentences, words: set[str], order: int, D: float
) -> Any:
    """What lmcore gives when its formula is swapped for a mistaken one."""
    model = lm.NgramModel(order, lm.KneserNey(D)).fit(build_counts(text, words, order))

    def prob(word: str, history: Ngram) -> float:
        p = 1 / len(words)
        for step in model.explain(word, history).steps[::-1]:
            p = formula(step, p) if step.numbers.get("total") else p
        return p

    return _collect_probabilities(lambda *_: prob, text, words)


kneser_ney.mistake(
    "a history or a word is missing from the tables. An unseen history passes "
    "everything on to the shorter one, and an unseen word has a count of 0."
)(lambda actual, *_: isinstance(actual, KeyError | ZeroDivisionError))
kneser_ney.mistake("a count of 0 has nothing to give up: use max(count - D, 0).")(
    lambda actual, _, *case: agree(
        actual,
        _apply_wrong_formula(
            lambda s, p: (s.numbers["count"] - case[-1]) / s.numbers["total"] + s.weight * p, *case
        ),
    )
)
kneser_ney.mistake("each of the F(h) followers gave up D, so the weight is D × F(h) / C(h).")(
    lambda actual, _, *case: agree(
        actual, _apply_wrong_formula(lambda s, p: s.own + case[-1] / s.numbers["total"] * p, *case)
    )
)
kneser_ney.mistake("that is backoff. Interpolation adds the shorter history for seen words too.")(
    lambda actual, _, *case: agree(
        actual, _apply_wrong_formula(lambda s, p: s.own or s.weight * p, *case)
    )
)
kneser_ney.mistake(
    "the fault is at the bottom: the empty history is discounted like any other, "
    "and below it each of the V outcomes gets 1 / V."
)(
    lambda actual, expected, *_: any(
        not agree(actual[key], expected[key]) for key in expected if not key[1]
    )
)
kneser_ney.mistake(
    "the empty history is right, so look at how you shorten a history: keep the "
    "last tokens, up to order - 1 of them, and skip any history that is unseen."
)(
    lambda actual, expected, *_: all(
        agree(actual[key], expected[key]) for key in expected if not key[1]
    )
)


def _create_scoring_case(text: Sentences, words: set[str], order: int, test: Sentences) -> Case:
    return kneser_ney(text, words, order, 0.75), test, words


@check.step(
    points=3,
    cases=[
        _create_scoring_case(TINY, FULL_VOCABULARY, 2, [["a", "b"]]),
        _create_scoring_case(TINY, FULL_VOCABULARY, 3, [["a"], ["b", "a", "z", "b"]]),
        _create_scoring_case(TINY, FULL_VOCABULARY, 2, [["c"] * 600]),
    ],
    hints=[
        "Pad each sentence. Score the token at each position from 1 on, given all those before.",
        "Add up -log2 of the probabilities over the whole text, and count them. Divide only once.",
    ],
    each_size=2,
    along_with=["kneser_ney"],
)
def perplexity(prob: Function, sentences: Sentences, vocabulary: set[str]) -> float:
    return _get_model(prob).perplexity(sentences)


perplexity.random_cases(
    lambda rng, size: _create_scoring_case(
        *sample_text(rng, size), rng.randint(1, 4), sample_sentences(rng, size)
    )
)
perplexity.corpus_case(
    lambda rng: _create_scoring_case(*sample_corpus_text(rng), 3, sample_corpus_text(rng, 20)[0])
)


def _list_surprisals(prob: Function, sentences: Sentences) -> list[list[float]]:
    return [[bits for _, bits in _get_model(prob).surprisals(s)] for s in sentences]


def _compute_miscounted_perplexity(prob: Function, sentences: Sentences, extra: int) -> float:
    """The perplexity, had each sentence been counted as its words and ``extra`` tokens more."""
    return 2 ** (
        sum(map(sum, _list_surprisals(prob, sentences))) / sum(len(s) + extra for s in sentences)
    )


perplexity.mistake("that is the cross-entropy. Perplexity is 2 to that power.")(
    lambda actual, expected, *_: agree(actual, math.log2(expected))
)
perplexity.mistake("the base of the power must be the base of the logarithm.")(
    lambda actual, expected, *_: any(
        agree(actual, expected**k) for k in (math.log(2), 1 / math.log(2))
    )
)
perplexity.mistake("N counts what is predicted: every word and each </s>, but not <s>.")(
    lambda actual, _, prob, text, __: any(
        agree(actual, _compute_miscounted_perplexity(prob, text, n)) for n in (0, 2)
    )
)
perplexity.mistake("the loop stops one short. Score each sentence's </s> too.")(
    lambda actual, _, prob, text, __: agree(
        actual, 2 ** np.mean([b for bits in _list_surprisals(prob, text) for b in bits[:-1]])
    )
)


@perplexity.mistake("both markers are missing. Call pad on each sentence first.")
def _(actual: float, _: float, prob: Function, sentences: Sentences, vocabulary: set[str]) -> bool:
    texts = [tuple(pad(sentence, vocabulary)[1:-1]) for sentence in sentences]
    bits = (
        [-math.log2(prob(text[i], text[:i])) for text in texts for i in range(start, len(text))]
        for start in (0, 1)
    )
    return any(agree(actual, 2 ** np.mean(values)) for values in bits if values)


perplexity.mistake("you averaged the sentences' perplexities. Pool the tokens of the whole text.")(
    lambda actual, _, prob, text, __: agree(
        actual, np.mean([2 ** np.mean(b) for b in _list_surprisals(prob, text)])
    )
)
perplexity.mistake("you scored <s>, which has probability 0, or a product underflowed to 0.")(
    lambda actual, *_: isinstance(actual, ValueError | ZeroDivisionError) or actual == math.inf
)

SAMPLE_COUNT = 600


class _OrderedSet(set[str]):
    """A set that iterates in sorted or reverse order, where a plain set's order is arbitrary."""

    is_reversed = False

    @lend
    def __iter__(self) -> Iterator[str]:
        return iter(sorted(super().__iter__(), reverse=self.is_reversed))


class _Samples(NamedTuple):
    sentences: list[Any]
    depends_on_set_order: bool


def _create_sampling_case(text: Sentences, words: set[str], order: int, seed: int) -> Case:
    return kneser_ney(text, words, order, 0.25), words, Seed(seed), 4 + seed % 2


@check.step(
    points=3,
    cases=[
        _create_sampling_case(TINY, FULL_VOCABULARY, 2, 0),
        _create_sampling_case([["a", "b", "a"], ["c", "b", "c"]] * 3, FULL_VOCABULARY, 3, 1),
    ],
    hints=[
        "Keep a history that starts as ('<s>',). Draw a token, stop if it is </s>, or else add it.",
        "rng.choices(outcomes, weights)[0] draws one outcome. It needs a list, not a set.",
    ],
    each_size=1,
    along_with=["kneser_ney"],
)
def sample(prob: Function, vocabulary: set[str], rng: Random, max_tokens: int) -> list[str]:
    return _get_model(prob).generate(seed=rng.getrandbits(32), max_tokens=max_tokens)


sample.random_cases(
    lambda rng, size: (
        _create_sampling_case(*sample_text(rng, size), 3, rng.getrandbits(16))
        if size % 3 == 1
        else None
    )
)
sample.expect(lambda prob, *_: prob)


@sample.observe
def _(
    function: Function, prob: Function, vocabulary: set[str], rng: Random, max_tokens: int
) -> Any:
    def sample_in_order(is_reversed: bool) -> list[Any]:
        outcomes, rng_copy = _OrderedSet(vocabulary), deepcopy(rng)
        outcomes.is_reversed = is_reversed
        return [function(prob, outcomes, rng_copy, max_tokens) for _ in range(20)]

    if (first := function(prob, vocabulary, rng, max_tokens)) is None:
        return None
    sentences = [first, *(function(prob, vocabulary, rng, max_tokens) for _ in range(SAMPLE_COUNT))]
    ascending, repeated, descending = map(sample_in_order, [False, False, True])
    return _Samples(sentences, agree(repeated, ascending) and not agree(descending, ascending))


@sample.compare
def _(actual: _Samples, prob: Function, _: Function, vocabulary: set[str], *rest: Any) -> str:
    max_tokens = rest[-1]
    for sentence in actual.sentences:
        if isinstance(sentence, str):
            return f"Yours gave the string {sentence!r}, and should give a list of tokens."
        if len(sentence) > max_tokens or not set(sentence) <= vocabulary - {EOS}:
            return f"With max_tokens = {max_tokens}, yours gave {list(sentence)}."
    if actual.depends_on_set_order:
        return "One seed gave different sentences when the vocabulary came in another order."
    steps = Counter(
        ((BOS, *sentence[:i]), word)
        for sentence in actual.sentences
        for i, word in enumerate([*sentence, EOS][:max_tokens])
    )
    visits = Counter(history for history, _ in steps.elements())
    for history, word in product(sorted(visits, key=len), sorted(vocabulary)):
        sample_count, n, p = steps[history, word], visits[history], prob(word, history)
        # Bernstein's inequality: a right sampler strays this far less than once in 10**8 times.
        if abs(sample_count - n * p) > 6.7 + math.sqrt(45 + 40 * n * p * (1 - p)):
            return (
                f"After {history}, yours drew {word!r} {sample_count} times in {n}. "
                f"Its probability is {p:.3f}, so about {n * p:.0f} were expected."
            )
    return ""


sample.mistake("return the list of tokens, and do not join them.")(
    lambda actual, *_: isinstance(actual.sentences[0], str)
)
sample.mistake("the sentence is returned without <s> and </s>.")(
    lambda actual, *_: any(BOS in sentence or EOS in sentence for sentence in actual.sentences)
)
sample.mistake("stop once the sentence has max_tokens tokens.")(
    lambda actual, *rest: (
        isinstance(actual, StepTimeoutError) or max(map(len, actual.sentences)) > rest[-1]
    )
)
sample.mistake("every sentence is the same. Draw with rng, and do not seed it again.")(
    lambda actual, *_: len(set(map(tuple, actual.sentences))) == 1
)
sample.mistake("a set's order changes between runs of Python. Use sorted(vocabulary).")(
    lambda actual, *_: actual.depends_on_set_order
)
sample.mistake("you stop one token early. <s> does not count towards max_tokens.")(
    lambda actual, *rest: max(map(len, actual.sentences)) == rest[-1] - 1
)
sample.mistake("each token is drawn by its probability, given all the tokens so far.")(
    lambda actual, *_: isinstance(actual, _Samples)
)


@check.done_when(
    points=4,
    needs=[name for name in check.steps if name != "sample"],
    seconds=90,
    hints=["If it is slow, look for a sum or a count that is done again at every call of prob."],
)
def _(work: Any, rng: Random | None) -> str:
    sentences = check.corpus.lowered
    if rng:
        sentences = rng.sample(sentences, min(len(sentences), 8000))
    train, test = [s for i, s in enumerate(sentences) if i % 10 < 8], sentences[9::10]
    vocabulary = work.make_vocabulary(train, 2)
    prob = work.kneser_ney(train, vocabulary, 3, 0.75)
    for history in [(), (BOS,), (BOS, "the"), ("of", "the"), (UNK, UNK), ("the", "the")]:
        if not abs((total := sum(prob(word, history) for word in vocabulary)) - 1) < 1e-4:
            raise NotYet(f"After {history}, your probabilities sum to {total:.6f}.")
    actual = work.perplexity(prob, test, vocabulary)
    expected = lm.NgramModel(3, lm.KneserNey(0.75), min_count=2).fit(train).perplexity(test)
    scores = (
        f"On {check.corpus.title}, its perplexity is {actual:.2f}, and lmcore's is {expected:.2f}."
    )
    if not agree(actual, expected, 0.001):
        raise NotYet(scores)
    return f"Your trigram model sums to 1. {scores}"


check.by_hand(
    "experiment",
    4,
    "1 for a question and a prediction stated before the result. 1 for changing one thing, with "
    "one vocabulary throughout, scored on the development text and not the test text. 1 for a plot "
    "with labelled axes. 1 for a conclusion that the plot supports.",
)
check.by_hand(
    "answer-1",
    2,
    "1: the F(h) seen words each give up D, so the first terms sum to (C(h) - D F(h)) / C(h); the "
    "shorter history sums to 1 by induction from 1 / V, so the second terms sum to D F(h) / C(h). "
    "1: with D > 1 a count of 1 gives up only 1, because of the max, but the weight hands out D "
    "for it, so the sum is above 1.",
)
check.by_hand(
    "answer-2",
    2,
    "1: more test tokens become <unk>, one frequent outcome that is easy to predict, and there are "
    "fewer outcomes; in the limit every word is <unk> and the perplexity is near 1. 1: so the two "
    "models answer different questions. Compare on one vocabulary, or charge for spelling each "
    "unknown word, as bits per character does.",
)
check.by_hand(
    "answer-3",
    2,
    "1 for a sentence of their own model's, with the place where it goes wrong and the two tokens "
    "of history that it had there. 1 for why a higher order helps little: most long histories are "
    "unseen, so the model falls back on the short ones, or else copies the training text.",
)
