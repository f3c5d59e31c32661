import random
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from math import log

import pytest

import lmcore as lm


def merge_pair(word, pair):
    out = []
    for token in word:
        if out and (out[-1], token) == pair:
            out[-1] += token.removeprefix("##")
        else:
            out.append(token)
    return out


def score(learner_name, ab, a, b, N):
    if learner_name.startswith("bpe"):
        return ab
    return Fraction(ab, a * b) if "ratio" in learner_name else ab * log(N * (ab / (a * b)))


def recount_pairs(words, learner_name):
    """Learn by counting everything again at each step."""
    while True:
        pairs, tokens = Counter(), Counter()
        for word, n in words:
            for token in word:
                tokens[token] += n
            for pair in pairwise(word):
                pairs[pair] += n
        scores = {
            (a, b): score(learner_name, n, tokens[a], tokens[b], tokens.total())
            for (a, b), n in pairs.items()
        }
        ranked = sorted(scores, key=scores.get, reverse=True)
        yield (
            words,
            [(a, b, pairs[a, b], tokens[a], tokens[b], float(scores[a, b])) for a, b in ranked],
        )
        if not ranked:
            return
        words = [(merge_pair(word, ranked[0]), n) for word, n in words]


def sample_word_counts(seed):
    rng = random.Random(seed)
    letters = "abcd"[: rng.randint(1, 4)]
    words = ("".join(rng.choices(letters, k=rng.randint(1, 14))) for _ in range(rng.randint(1, 12)))
    return {word: rng.randint(1, 4) for word in words}


SPELLINGS = {
    "bpe": list,
    "bpe-marked": lambda word: [*word, "</w>"],
    "wordpiece": list,
    "wordpiece-ratio": list,
    "wordpiece-marked": lambda word: [word[0], *(f"##{letter}" for letter in word[1:])],
}


@pytest.mark.parametrize("learner_name", SPELLINGS)
def test_incremental_counts_equal_recount(fit, learner_name):
    for seed in range(120):
        counts = sample_word_counts(seed)
        model = fit(learner_name, counts, None)
        words = [(SPELLINGS[learner_name](word), n) for word, n in counts.items()]
        expected = list(recount_pairs(words, learner_name))
        assert len(model.steps) == len(expected) - 1
        for k, (step, ((words, pairs), (after, _))) in enumerate(
            zip(model.steps, pairwise(expected))
        ):
            assert (step.left, step.right, step.count, step.score) == (*pairs[0][:3], pairs[0][5])
            assert step.tied == (len(pairs) > 1 and pairs[1][5] == pairs[0][5])
            assert step.saved == sum(n * (len(a) - len(b)) for (a, n), (b, _) in zip(words, after))
            if seed < 20:
                assert model.snapshot(k)[:2] == (words, pairs)


def test_encode_applies_merges_in_order():
    for seed in range(100):
        model = lm.BPE(None).fit(sample_word_counts(seed))
        for word in sample_word_counts(seed + 1):
            cut, ranks = list(word), []
            for rank, pair in enumerate(model.merges):
                ranks += [rank] * (len(cut) - len(cut := merge_pair(cut, pair)))
            symbols, joins = model.trace(word)
            assert model.tokenize(word) == cut == (joins[-1].tokens if joins else symbols)
            assert [join.rank for join in joins] == ranks
            assert all(j.tokens[j.position] == model.steps[j.rank].token for j in joins)


def test_wordpiece_prefers_rare_pair_only_with_ratio():
    assert lm.BPE(257).fit("ab ab ab xy").merges == [("a", "b")]
    for score, expected in [
        ("ratio", {"x": 1, "a": 1 / 3}),
        ("likelihood", {"a": 3 * log(8 / 3), "x": log(8)}),
    ]:
        pairs = lm.WordPiece(None, "characters", score).fit("ab ab ab xy").snapshot(0).pairs
        assert [p.left for p in pairs] == list(expected)
        assert {p.left: p.score for p in pairs} == pytest.approx(expected)


def test_wordpiece_compresses_as_well_as_bpe_by_default():
    text = lm.load("python-docs").text[:100_000]
    sizes = [len(T(1000).fit(text[:90_000]).encode(text[90_000:])) for T in (lm.BPE, lm.WordPiece)]
    assert sizes[1] < 1.05 * sizes[0]


def test_fit_counts_overlapping_pairs():
    step = lm.BPE(257).fit("aaaaa bc bc bc").steps[0]
    assert (step.token, step.count, step.saved) == ("aa", 4, 2)


def test_fit_breaks_ties_by_first_occurrence():
    step = lm.BPE(257).fit("banana").steps[0]
    assert (step.token, step.tied) == ("an", True)


def test_encode_orders_merges_by_rank():
    model = lm.BPE(258).fit({"bc": 2, "ab": 1})
    assert model.tokenize("abc") == ["a", "bc"]


def test_encode_does_not_merge_across_unknown_character():
    assert lm.BPE(257).fit("ab").tokenize("aZb") == ["a", "Z", "b"]
    model = lm.BPE(None, "characters", end_of_word=False).fit("ab")
    assert model.tokenize("aZb") == ["a", "<unk>", "b"]
    assert model.decode(model.encode("aZb")) == "a<unk>b"


@pytest.mark.parametrize("learner", [lm.BPE, lm.WordPiece])
def test_truncated_equals_smaller_fit(learner):
    text = lm.load("python-docs").text[:60_000]
    large, small = learner(2600).fit(text), learner(2300).fit(text)
    large.tokenize("so that it has something to forget")
    assert large.truncated(2300).steps == small.steps
    assert large.truncated(2300).tokenize(text[:9000]) == small.tokenize(text[:9000])
    assert len(large) == 2600
    with pytest.raises(lm.InputError, match="256 to 2,600 tokens"):
        large.truncated(255)


def test_fit_rejects_oversized_vocabulary_from_long_word(monkeypatch):
    monkeypatch.setattr("lmcore.subword.learner.MAX_VOCABULARY", 2000)
    text = "".join(random.Random(0).choices("abcdefghijklmnopqrstuvwxyz", k=600))
    with pytest.raises(lm.InputError, match="fewer tokens"):
        lm.BPE(None).fit(text)
