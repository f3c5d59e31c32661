"""The checks for the lab that builds a hidden Markov tagger."""

import math
from collections import Counter
from collections.abc import Container
from itertools import compress, pairwise
from random import Random
from typing import Any

import numpy as np

import lmcore as lm
from lmcore.exercises.engine.task import Case
from lmcore.exercises.labs import Lab, NotYet, agree, difference
from lmcore.tagging import Evaluation, Trellis, trellis
from lmcore.tagging.batches import count_transitions as count_transition_matrix
from lmcore.tagging.batches import encode_tagged
from lmcore.tagging.hmm_tagger import transition_probabilities
from lmcore.text import BOS, EOS, UNK

check = Lab("ewt", "sample-tagged")

Tagged = list[list[tuple[str, str]]]
Pairs = Counter[tuple[str, str]]
Row = dict[str, float]
Rows = dict[str, Row]
TINY = [
    [("we", "PRON"), ("fish", "VERB")],
    [("fish", "NOUN"), ("swim", "VERB")],
    [("we", "PRON"), ("eat", "VERB"), ("fish", "NOUN")],
]
WORDS = ["a", "b", "ab", "A", "c", "d"]
TIE_TOLERANCE = 1e-6  # float32 cannot order two scores that are this close


def sample_tagged(rng: Random, size: int) -> Tagged:
    tags, words = ["N", "V", "ADJ", "."][: 2 + size // 3], WORDS[: 2 + size]
    lengths = [rng.randint(1, 1 + size) for _ in range(1 + size)]
    return [[(rng.choice(words), rng.choice(tags)) for _ in range(n)] for n in lengths]


def sample_corpus(rng: Random, size: int = 250) -> Tagged:
    return rng.sample(check.corpus.tagged("train"), size)


def list_tags(tagged: Tagged) -> list[str]:
    return encode_tagged(tagged).tags


@check.step(
    points=2,
    cases=[([[("go", "VERB")]],), (TINY[:1],), (TINY,)],
    hints=[
        'Make a list of one sentence\'s tags, with "<s>" before them and "</s>" after.',
        "zip(tags, tags[1:]) gives each tag with the next.",
    ],
    place="the pair {}",
)
def count_transitions(tagged: Tagged) -> Pairs:
    data = encode_tagged(tagged)
    counts = count_transition_matrix(data.y, data.text.offsets, len(data.tags))
    rows, columns = [*data.tags, BOS], [*data.tags, EOS]
    return Counter({(rows[i], columns[j]): int(counts[i, j]) for i, j in np.argwhere(counts)})


count_transitions.random_cases(lambda rng, size: (sample_tagged(rng, size),))
count_transitions.corpus_case(lambda rng: (sample_corpus(rng),))
count_transitions.mistake("both markers are missing. Put <s> before the tags, and </s> after.")(
    lambda actual, expected, _: agree(
        actual, {pair: n for pair, n in expected.items() if not {BOS, EOS} & {*pair}}
    )
)
count_transitions.mistake("the starts are not counted, so no tag could begin a sentence.")(
    lambda actual, expected, _: agree(actual, {p: n for p, n in expected.items() if p[0] != BOS})
)
count_transitions.mistake("the step from each sentence's last tag to </s> is not counted.")(
    lambda actual, expected, _: agree(actual, {p: n for p, n in expected.items() if p[1] != EOS})
)
count_transitions.mistake("the pairs are backwards. The earlier tag comes first.")(
    lambda actual, expected, _: agree(actual, {(b, a): n for (a, b), n in expected.items()})
)


def _create_smoothing_case(tagged: Tagged, k: float) -> Case:
    return count_transitions(tagged), list_tags(tagged), k


@check.step(
    points=3,
    cases=[
        _create_smoothing_case(TINY, 1),
        _create_smoothing_case(TINY, 0.1),
        _create_smoothing_case(TINY[:1], 0.5),
    ],
    hints=[
        'Do one row at a time, for "<s>" and then for each tag. First list the row\'s outcomes.',
        "Add k to each outcome's count. Then divide each by the sum of those.",
    ],
    place="the step from {} to {}",
    absolute_tolerance=1e-9,
)
def make_transitions(
    counts: Pairs, tags: list[str], k: float, forbidden: Container[tuple[str, str]] = ()
) -> Rows:
    rows, columns = [*tags, BOS], [*tags, EOS]
    table = np.array([[counts[i, j] for j in columns] for i in rows], float)
    smoothed = zip(rows, transition_probabilities(table, k).tolist())
    transitions = {i: dict(zip(tags if i == BOS else columns, row)) for i, row in smoothed}
    for i, row in transitions.items():
        remainder = 1 - sum(row.pop(j) for j in list(row) if (i, j) in forbidden)
        row.update({j: p / remainder for j, p in row.items()})
    return transitions


make_transitions.random_cases(
    lambda rng, size: _create_smoothing_case(
        sample_tagged(rng, size), rng.choice([0.01, 0.1, 0.5, 1, 2])
    )
)
make_transitions.corpus_case(lambda rng: _create_smoothing_case(sample_corpus(rng), 0.1))
make_transitions.mistake("a sentence has at least one word, so </s> is no outcome of <s>.")(
    lambda actual, *_: EOS in actual[BOS]
)
make_transitions.mistake("a step that was never seen still gets k, so it needs an entry.")(
    lambda actual, expected, counts, *_: all(counts[i, j] for i in expected for j in actual[i])
)
make_transitions.mistake("a row does not sum to 1. Its total grows by k for each outcome.")(
    lambda actual, expected, *_: any(not agree(sum(actual[i].values()), 1.0) for i in expected)
)

forbidden_transitions = make_transitions.revise(
    2,
    cases=[
        (*_create_smoothing_case(TINY, 1), {pair}) for pair in [("VERB", "PRON"), (BOS, "NOUN")]
    ],
    hints=["Leave the forbidden steps out of the row's outcomes before you add anything up."],
)


@forbidden_transitions.random_cases
def _(rng: Random, size: int) -> Case:
    counts, tags, k = _create_smoothing_case(sample_tagged(rng, size), rng.choice([0.1, 0.5, 1]))
    forbidden = {(i, rng.choice([*tags, EOS])) for i in tags} | {(BOS, j) for j in tags[2:]}
    return counts, tags, k, forbidden


forbidden_transitions.mistake("a forbidden step has no entry in its row.")(
    lambda actual, *rest: any(j in actual[i] for i, j in rest[-1])
)
forbidden_transitions.mistake("a forbidden step adds neither its count nor k to the row's total.")(
    lambda actual, expected, *_: any(not agree(sum(actual[i].values()), 1.0) for i in expected)
)


@check.step(
    points=1,
    cases=[([[("go", "VERB")]],), (TINY,), ([[("Go", "VERB"), ("go", "VERB")]],)],
    hints=["A sentence holds (word, tag) pairs, and the keys are the other way round."],
    place="the pair {}",
)
def count_emissions(tagged: Tagged) -> Pairs:
    data = encode_tagged(tagged)
    cells = zip(*np.divmod(data.pairs, len(data.tags)), data.pair_counts.tolist())
    return Counter({(data.tags[tag], data.text.types[word]): n for word, tag, n in cells})


count_emissions.random_cases(lambda rng, size: (sample_tagged(rng, size),))
count_emissions.corpus_case(lambda rng: (sample_corpus(rng),))
count_emissions.mistake("each key is (tag, word), since the tag is what is given.")(
    lambda actual, expected, _: agree(
        actual, {(word, tag): n for (tag, word), n in expected.items()}
    )
)
count_emissions.mistake("keep each word's capitals. They are a good clue to a name.")(
    lambda actual, *_: actual and all(word == word.lower() for _, word in actual)
)


@check.step(
    points=3,
    cases=[
        (count_emissions(tagged),)
        for tagged in ([[("go", "VERB")] * 2], [[("go", "VERB"), ("on", "ADP")]], TINY)
    ],
    hints=[
        "First total the counts two ways: for each tag, and for each word over all its tags.",
        "Give every tag's row a count of 1 for <unk>. Add 1 for each word of total 1.",
        "Then divide each row by its sum, which includes the count of <unk>.",
    ],
    place="the tag {} and the word {}",
    absolute_tolerance=1e-9,
)
def make_emissions(counts: Pairs) -> Rows:
    tagger = lm.HMMTagger(suffixes=False, split=0)
    tagger.fit([[(word, tag)] * n for (tag, word), n in counts.items()])
    rows = {tag: {UNK: p} for tag, p in zip(tagger.tags, tagger.unknown.tolist())}
    for (tag, word), row in zip(counts, tagger.emissions([word for _, word in counts]).tolist()):
        rows[tag][word] = row[tagger.tags.index(tag)]
    return rows


def _infer_unknown_counts(rows: Rows, counts: Pairs) -> Row:
    """Infer each tag's <unk> count from the ratio of its probability to a known word's."""
    return {tag: rows[tag][UNK] / rows[tag][word] * n for (tag, word), n in counts.items()}


def _count_hapaxes_by_tag(counts: Pairs) -> Row:
    """Return the <unk> counts that result from counting hapaxes within each tag."""
    return {tag: 1.0 + sum(n == 1 for (t, _), n in counts.items() if t == tag) for tag, _ in counts}


make_emissions.random_cases(lambda rng, size: (count_emissions(sample_tagged(rng, size)),))
make_emissions.corpus_case(lambda rng: (count_emissions(sample_corpus(rng)),))
make_emissions.mistake("every tag needs an <unk> above 0, even one with no word seen once.")(
    lambda actual, expected, _: any(not actual[tag].get(UNK) for tag in expected)
)
make_emissions.mistake("a row does not sum to 1. Its total includes the count of <unk>.")(
    lambda actual, expected, _: any(not agree(sum(actual[tag].values()), 1.0) for tag in expected)
)
make_emissions.mistake("a word seen once is seen once in the whole text, not once with this tag.")(
    lambda actual, _, counts: agree(
        _infer_unknown_counts(actual, counts), _count_hapaxes_by_tag(counts)
    )
)


def train_model(tagged: Tagged, k: float = 0.1) -> tuple[Rows, Rows]:
    return make_transitions(*_create_smoothing_case(tagged, k)), make_emissions(
        count_emissions(tagged)
    )


TRANSITIONS, EMISSIONS = train_model(TINY, 1)


@check.step(
    points=2,
    cases=[(word, EMISSIONS) for word in ("fish", "we", "trout", "Fish")],
    hints=[
        "Decide first whether the word is known: is it in any tag's row?",
        "math.log(0) is an error, so write -math.inf yourself for a tag that lacks the word.",
    ],
    place="the tag {}",
)
def emission_column(word: str, emissions: Rows) -> Row:
    K = len(emissions)
    model = lm.HMM(np.ones(K) / K, np.eye(K), emissions, states=emissions)
    return dict(
        zip(emissions, model.trellis([word if word in model.symbols else UNK]).B[0].tolist())
    )


emission_column.random_cases(
    lambda rng, size: (rng.choice(WORDS), train_model(sample_tagged(rng, size))[1])
)
emission_column.mistake("those are probabilities. Return their natural logarithms.")(
    lambda actual, expected, *_: agree(actual, {tag: math.exp(x) for tag, x in expected.items()})
)
emission_column.mistake("<unk> is for a word that no tag has. A known word's other tags get -inf.")(
    lambda actual, _, word, rows: agree(
        actual, {t: math.log(r.get(word, r[UNK])) for t, r in rows.items()}
    )
)
emission_column.mistake("0 is the log of 1. For a probability of 0, the log is -math.inf.")(
    lambda actual, expected, *_: agree(
        actual, {t: x if x > -math.inf else 0 for t, x in expected.items()}
    )
)
emission_column.mistake("a long sentence can score below any fixed number. Use -math.inf.")(
    lambda actual, expected, *_: (
        -math.inf < min(actual.values()) < -20
        and agree({tag: x if x > -20 else -math.inf for tag, x in actual.items()}, expected)
    )
)
emission_column.mistake("math.log(0) is an error. Use -math.inf for a probability of 0.")(
    lambda actual, *_: isinstance(actual, ValueError)
)


def _create_trellis(columns: list[Row], transitions: Rows) -> Trellis:
    tags = list(columns[0])
    a = [[transitions[i].get(j, 0) for j in [*tags, EOS]] for i in [*tags, BOS]]
    return Trellis(columns, tags, trellis.log(a), [[row[j] for j in tags] for row in columns])


def _create_columns(words: list[str], emissions: Rows) -> list[Row]:
    columns_by_word = {word: emission_column(word, emissions) for word in set(words)}
    return [dict(columns_by_word[word]) for word in words]


def _sample_tagging_case(rng: Random, size: int) -> Case:
    return rng.choices(WORDS, k=size), *train_model(
        sample_tagged(rng, size + 1), rng.choice([0.1, 0.3, 0.7])
    )


def _sample_corpus_case(rng: Random) -> Case:
    sentences = [s for s in sample_corpus(rng, 40) if len(s) > 3]
    return [word for word, _ in sentences[0][:20]], *train_model(sample_corpus(rng, 100))


def _create_viterbi_case(words: list[str], transitions: Rows, emissions: Rows) -> Case:
    return _create_columns(words, emissions), transitions


SENTENCES = [["fish"], ["we", "fish"], ["fish", "eat", "trout"], ["trout", "fish"] * 400]


@check.step(
    points=5,
    cases=[_create_viterbi_case(words, TRANSITIONS, EMISSIONS) for words in SENTENCES],
    hints=[
        'The first column has no choice to make: each tag comes from "<s>".',
        "For each later word and each tag j, make a dict from each previous tag i to "
        "v[t - 1][i] + math.log(transitions[i][j]). max(that, key=that.get) is the backpointer.",
        "Build each column as a new dict, and append it only when it is full.",
    ],
    each_size=2,
)
def viterbi(
    columns: list[Row], transitions: Rows, beam: float = math.inf
) -> tuple[list[Row], list[dict[str, str]]]:
    columns = [dict(column) for column in columns]
    for t, column in enumerate(columns if beam < math.inf else []):
        scores = _create_trellis(columns[: t + 1], transitions).v[t]
        column.update(dict.fromkeys(compress(column, scores < scores.max() - beam), -math.inf))
    reference_trellis = _create_trellis(columns, transitions)
    pointers = [
        [BOS] * len(reference_trellis.states),
        *np.array(reference_trellis.states)[reference_trellis.back[1:]].tolist(),
    ]
    v, back = (
        [dict(zip(reference_trellis.states, row)) for row in rows]
        for rows in (reference_trellis.v.tolist(), pointers)
    )
    return v, back


@viterbi.compare
def _(actual: Any, expected: Any, columns: list[Row], transitions: Rows, *_: float) -> str:
    (v, back), expected_v = actual, expected[0]
    if error := difference(v, expected_v, "v[{}][{}]"):
        return error
    if len(back) != len(expected_v):
        return f"back has {len(back)} dicts for {len(expected_v)} words."
    # Either of two tied tags will do, and so will any tag in a cell that no path reaches.
    for t, column in enumerate(expected_v):
        before = expected_v[t - 1] if t else {BOS: 0.0}
        for j in (tag for tag in column if column[tag] > -math.inf):
            i = back[t][j]
            incoming_score = before[i] + math.log(transitions[i][j]) if i in before else -math.inf
            if not agree(incoming_score + columns[t][j], column[j], TIE_TOLERANCE):
                return (
                    f"First difference, at back[{t}][{j!r}]: "
                    f"yours has {i!r}, and lmcore has {expected[1][t][j]!r}."
                )
    return ""


def _transpose_transitions(transitions: Rows) -> Rows:
    return {
        i: {j: transitions[j][i] if i != BOS and j != EOS else p for j, p in row.items()}
        for i, row in transitions.items()
    }


viterbi.random_cases(lambda rng, size: _create_viterbi_case(*_sample_tagging_case(rng, size)))
viterbi.corpus_case(lambda rng: _create_viterbi_case(*_sample_corpus_case(rng)))
viterbi.mistake("the first column leaves out the step from <s>.")(
    lambda actual, _, columns, __: agree(actual[0][0], columns[0])
)
viterbi.mistake("the transitions are probabilities. Take their logs before you add them.")(
    lambda actual, _, columns, transitions: agree(
        actual[0],
        viterbi(
            columns, {i: {j: math.exp(p) for j, p in transitions[i].items()} for i in transitions}
        )[0],
    )
)
viterbi.mistake("the transitions run backwards. transitions[i][j] is for j after i.")(
    lambda actual, _, columns, transitions: agree(
        actual[0], viterbi(columns, _transpose_transitions(transitions))[0]
    )
)
viterbi.mistake("word 0 needs its dict of backpointers too, with <s> for every tag.")(
    lambda actual, expected, *_: (
        len(actual[1]) == len(expected[1]) - 1 and agree(actual[0], expected[0])
    )
)
viterbi.mistake("the scores are right. A backpointer names the tag that won that cell's max.")(
    lambda actual, expected, *_: agree(actual[0], expected[0])
)
viterbi.mistake(
    "the first column is right. In each later cell, add the log of the transition to every cell of "
    "the column before, then take the max, then add this word's emission."
)(lambda actual, expected, *_: agree(actual[0][0], expected[0][0]))


def _sample_dense_case(rng: Random, size: int) -> tuple[list[Row], Rows]:
    """Sample columns in which every tag is possible, with transitions for those tags."""
    transitions, emissions = train_model(sample_tagged(rng, size + 1), rng.choice([0.1, 0.3]))
    columns = [{tag: -rng.randint(1, 30) / 10 for tag in emissions} for _ in range(size + 1)]
    return columns, transitions


def _prune_columns(v: list[Row], beam: float) -> list[Row]:
    return [{j: x if x >= max(c.values()) - beam else -math.inf for j, x in c.items()} for c in v]


beam_search = viterbi.revise(
    2,
    cases=[
        (*_create_viterbi_case(["we", "fish"], TRANSITIONS, EMISSIONS), beam) for beam in (0.2, 0.5)
    ]
    + [(*_create_viterbi_case(["fish", "trout", "fish"], TRANSITIONS, EMISSIONS), 0)],
    hints=["Prune each column as soon as it is full, before you use it for the next word."],
)


@beam_search.random_cases
def _(rng: Random, size: int) -> Case | None:
    case, beam = _sample_dense_case(rng, size), rng.choice([0.25, 0.55, 1.05])
    narrower, wider = (viterbi(*case, beam + margin)[0] for margin in (-1e-3, 1e-3))
    return (*case, beam) if narrower == wider else None


beam_search.mistake("nothing is pruned. A cell more than beam below the best becomes -math.inf.")(
    lambda actual, _, columns, transitions, __: agree(actual[0], viterbi(columns, transitions)[0])
)
beam_search.mistake("you pruned the finished trellis. A pruned cell must not reach the next word.")(
    lambda actual, _, columns, transitions, beam: agree(
        actual[0], _prune_columns(viterbi(columns, transitions)[0], beam)
    )
)


def _rank_last_tags(v: list[Row], transitions: Rows) -> list[tuple[float, str]]:
    return sorted(((x + math.log(transitions[j][EOS]), j) for j, x in v[-1].items()), reverse=True)


def _has_close_scores(ranking: list[tuple[float, str]]) -> bool:
    return any(higher - lower < 1e-3 for (higher, _), (lower, _) in pairwise(ranking))


def _create_backtrace_case(words: list[str], transitions: Rows, emissions: Rows) -> Case | None:
    v, back = viterbi(_create_columns(words, emissions), transitions)
    return None if _has_close_scores(_rank_last_tags(v, transitions)) else (v, back, transitions)


_ENDS = {
    BOS: {"N": 0.5, "V": 0.5},
    "N": {"N": 0.4, "V": 0.5, EOS: 0.1},
    "V": {"N": 0.2, "V": 0.2, EOS: 0.6},
}
_STARTS = {"N": BOS, "V": BOS}


@check.step(
    points=3,
    cases=[
        ([{"N": -3.0, "V": -1.0}], [_STARTS], _ENDS),
        ([{"N": -1.0, "V": -2.0}], [_STARTS], _ENDS),
        ([{"N": -1.0, "V": -0.9}, {"N": -6.0, "V": -3.0}], [_STARTS, {"N": "N", "V": "N"}], _ENDS),
        ([{"N": -5003.0, "V": -5001.0}], [_STARTS], _ENDS),
        ([{"N": -5001.0, "V": -5004.0}], [_STARTS], _ENDS),
    ],
    hints=[
        'The last tag is the one with the largest v[-1][tag] + math.log(transitions[tag]["</s>"]).',
        "Go through back from its last dict to its second. Then reverse the tags that you found.",
    ],
    place="word {}",
)
def backtrace(
    v: list[Row], back: list[dict[str, str]], transitions: Rows, rank: int = 0
) -> list[str]:
    better_tags = {tag: -math.inf for _, tag in _rank_last_tags(v, transitions)[:rank]}
    scores = _create_trellis([*v[:-1], v[-1] | better_tags], transitions)
    tags = scores.states
    pointers = [[tags.index(row[j]) if row.get(j) in tags else 0 for j in tags] for row in back]
    return [tags[j] for j in trellis.backtrace(scores.A, scores.B, np.array(pointers))]


backtrace.random_cases(lambda rng, size: _create_backtrace_case(*_sample_tagging_case(rng, size)))
backtrace.mistake("a long sentence can score below any fixed number. Start from -math.inf.")(
    lambda _, __, v, *___: max(v[-1].values()) < -5000
)
backtrace.mistake("the path holds the words' tags only, and not <s>.")(
    lambda actual, *_: BOS in actual
)
backtrace.mistake("your path runs from the last word to the first. Reverse it.")(
    lambda actual, expected, *_: actual == expected[::-1] and len(actual) > 1
)
backtrace.mistake("the best last cell need not win. Each must still pay for its step to </s>.")(
    lambda actual, _, v, back, transitions: (
        actual == backtrace(v, back, {i: r | {EOS: 1} for i, r in transitions.items()})
    )
)
backtrace.mistake("you took each column's best cell. Those may lie on different paths.")(
    lambda actual, _, v, *__: actual[:-1] == [max(column, key=column.get) for column in v[:-1]]
)

ranked_backtrace = backtrace.revise(
    2,
    cases=[(*backtrace.cases[index], 1) for index in (0, 2)],
    hints=["Sort the last tags by their finished scores, highest first, and start from one."],
)


@ranked_backtrace.random_cases
def _(rng: Random, size: int) -> Case | None:
    columns, transitions = _sample_dense_case(rng, size)
    v, back = viterbi(columns, transitions)
    ranking = _rank_last_tags(v, transitions)
    rank = rng.randrange(len(ranking))
    return None if _has_close_scores(ranking) else (v, back, transitions, rank)


ranked_backtrace.mistake("that is the best path. Start from the last tag with this rank.")(
    lambda actual, _, *case: agree(actual, backtrace(*case[:3]))
)


@check.step(
    points=1,
    cases=[(words, TRANSITIONS, EMISSIONS) for words in [*SENTENCES[:3], []]],
    hints=["Make a column for each word, and pass them to viterbi. Deal with no words first."],
    each_size=2,
)
def tag_sentence(words: list[str], transitions: Rows, emissions: Rows) -> list[str]:
    return _create_trellis(_create_columns(words, emissions), transitions).best if words else []


@tag_sentence.compare
def _(
    actual: Any, expected: list[str], words: list[str], transitions: Rows, emissions: Rows
) -> str:
    if words and isinstance(actual, list) and len(actual) == len(words):
        reference_trellis = _create_trellis(_create_columns(words, emissions), transitions)
        if agree(
            reference_trellis.score(list(map(reference_trellis.states.index, actual))),
            reference_trellis.score(reference_trellis.path),
            TIE_TOLERANCE,
        ):
            return ""  # a path that ties with the best
    return difference(actual, expected, "word {}")


tag_sentence.random_cases(_sample_tagging_case)
tag_sentence.corpus_case(_sample_corpus_case)
tag_sentence.mistake("a sentence of no words has no trellis. Return [] for it.")(
    lambda actual, _, words, *__: not words and isinstance(actual, LookupError)
)
tag_sentence.mistake("return just the tags, not (word, tag) pairs.")(
    lambda actual, *_: isinstance(actual[0], tuple)
)


def _sample_scoring_case(rng: Random, size: int) -> Case | None:
    tagged, known = sample_tagged(rng, size), set(rng.sample(WORDS[:3], 2))
    predicted = [[rng.choice([tag, tag, "N"]) for _, tag in s] for s in tagged]
    has_both_groups = {word in known for s in tagged for word, _ in s} == {True, False}
    return (tagged, predicted, known) if has_both_groups else None


@check.step(
    points=2,
    cases=[(TINY, [["PRON", "VERB"], ["VERB", "VERB"], ["PRON", "NOUN", "VERB"]], {"we", "fish"})],
    hints=["Keep two Counters, of tokens and of right tokens, with the three groups as keys."],
    place="{}",
)
def accuracies(tagged: Tagged, predicted: list[list[str]], known: set[str]) -> dict[str, Any]:
    words, gold = ([[pair[index] for pair in s] for s in tagged] for index in (0, 1))
    result = Evaluation(words, gold, predicted, known)
    return {"known": result.known, "unknown": result.unknown, "all": result.accuracy}


accuracies.random_cases(_sample_scoring_case)
accuracies.mistake("give shares between 0 and 1, not percentages.")(
    lambda actual, expected, *_: agree(actual, {name: 100 * x for name, x in expected.items()})
)
accuracies.mistake("the groups differ in size, so 'all' is not their average. Count its tokens.")(
    lambda actual, expected, *_: agree(actual["all"], (expected["known"] + expected["unknown"]) / 2)
)
accuracies.mistake("each group's right tokens are divided by that group's size, not by the total.")(
    lambda actual, expected, *_: agree(actual["known"] + actual["unknown"], expected["all"])
)


@check.done_when(
    points=4,
    seconds=90,
    hints=["If it is slow, check that emission_column does not build a set of all the words."],
)
def _(work: Any, rng: Random | None) -> str:
    train, test = check.corpus.tagged("train"), check.corpus.tagged("test")
    if rng:
        train, test = (rng.sample(s, min(len(s), n)) for s, n in [(train, 3000), (test, 300)])
    reference = lm.HMMTagger(suffixes=False, split=0).fit(train)
    transitions = work.make_transitions(work.count_transitions(train), list(reference.tags), 0.1)
    emissions = work.make_emissions(work.count_emissions(train))
    reference_result = reference.evaluate(test)
    predicted = [
        work.tag_sentence(list(words), transitions, emissions)
        for words in reference_result.sentences
    ]
    student_result = Evaluation(
        reference_result.sentences, reference_result.gold, predicted, reference.words
    )
    scores = (
        f"On {check.corpus.title}, your tagger gets {student_result.accuracy:.1%} of the test "
        f"tokens right, and lmcore's gets {reference_result.accuracy:.1%}."
    )
    if (student_result.accuracy or 0) < (reference_result.accuracy or 0) - 0.003:
        raise NotYet(scores)
    return scores


check.by_hand(
    "experiment",
    4,
    "1 for a question and a prediction stated before the result. 1 for changing one thing, scored "
    "on the development text and not the test text. 1 for a plot with labelled axes. 1 for a "
    "conclusion that the plot supports.",
)
check.by_hand(
    "answer-1",
    2,
    "1: what follows word t depends on the path only through its tag there (the Markov assumption "
    "and output independence), so of two paths into one cell the worse can never overtake. 1: with "
    "two tags of history a cell must be a pair of tags, so there are K² cells a word, each with K "
    "ways in: m K³ steps in place of m K².",
)
check.by_hand(
    "answer-2",
    2,
    "1: words seen once are the best sample of words not yet seen, and they are mostly nouns, "
    "names, verbs and adjectives: the open classes. 1: with U = 1 for every tag, P(<unk> | tag) "
    "is about 1 / C(tag), largest for the rarest tags, so unknown words drift to those, and to "
    "closed classes, and their accuracy falls.",
)
check.by_hand(
    "answer-3",
    2,
    "1 for a development sentence that their tagger gets wrong, with the gold tag, the guess and "
    "the probabilities that decided it. 1 for blaming the right part, with a reason: an unknown "
    "word, a known word never seen with that tag (emission 0), context that the two assumptions "
    "hide, or a wrong gold tag. It is never the search, which is exact.",
)
