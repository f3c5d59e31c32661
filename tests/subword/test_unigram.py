import random
from collections import Counter
from math import exp, inf, log

import numpy as np
import pytest

import lmcore as lm
from lmcore.subword.lattice import expected_counts
from lmcore.subword.piece_trie import PieceTrie
from lmcore.subword.unigram import find_frequent_substrings


def enumerate_segmentations(word, pieces):
    if not word:
        return [[]]
    heads = [word[:n] for n in range(1, len(word) + 1) if word[:n] in pieces]
    return [
        [head, *rest]
        for head in heads
        for rest in enumerate_segmentations(word[len(head) :], pieces)
    ]


def sample_case(seed):
    rng = random.Random(seed)
    pieces = [*"abc", *("".join(rng.choices("abc", k=rng.randint(2, 4))) for _ in range(12))]
    words = ("".join(rng.choices("abc", k=rng.randint(1, 8))) for _ in range(5))
    return {p: -rng.uniform(1, 6) for p in pieces}, {w: rng.randint(1, 5) for w in words}


def find_best_score(word, scores):
    return max(enumerate_segmentations(word, scores), key=lambda cut: sum(map(scores.get, cut)))


def loss(counts, scores):
    return -sum(
        n * sum(map(scores.get, find_best_score(word, scores))) for word, n in counts.items()
    )


def test_viterbi_is_not_greedy():
    model = lm.Unigram.from_scores({"a": -1, "b": -3, "c": -4, "ab": -2, "bc": -2})
    assert (model.tokenize("abc"), model.loss("abc")) == (["a", "bc"], 3)
    assert [tuple(arc) for arc in model.lattice("abc")] == [
        (0, 1, "a", -1, -1, True, True),
        (1, 2, "b", -3, -4, False, False),
        (0, 2, "ab", -2, -2, True, False),
        (2, 3, "c", -4, -6, False, False),
        (1, 3, "bc", -2, -3, True, True),
    ]
    assert model.tokenize("aZZb") == ["a", "<unk>", "b"]


def test_viterbi_breaks_ties_by_longer_last_piece():
    model = lm.Unigram.from_scores(dict.fromkeys(["a", "b", "c", "ab", "bc"], -1))
    assert model.tokenize("abc") == ["a", "bc"]


def test_viterbi_and_expected_counts_equal_enumeration():
    for seed in range(60):
        scores, counts = sample_case(seed)
        model, expected, total = lm.Unigram.from_scores(scores), Counter(), 0
        assert model.loss(counts) == pytest.approx(loss(counts, scores))
        for word, n in counts.items():
            assert sum(map(scores.get, model.tokenize(word))) == pytest.approx(
                -loss({word: 1}, scores)
            )
            weighted_paths = [
                (cut, exp(sum(map(scores.get, cut))))
                for cut in enumerate_segmentations(word, scores)
            ]
            mass = sum(p for _, p in weighted_paths)
            total -= n * log(mass)
            for cut, p in weighted_paths:
                for piece in cut:
                    expected[piece] += n * p / mass
        lattices = [PieceTrie(list(scores)).find_arcs([word]).tolist() for word in counts]
        actual_counts, actual_total = expected_counts(
            lattices, [*counts.values()], [*scores.values()]
        )
        assert actual_total == pytest.approx(total)
        assert actual_counts == pytest.approx([expected[token] for token in scores])


def test_find_arcs_equals_brute_force():
    for seed in range(60):
        scores, counts = sample_case(seed)
        pieces, words = list(scores), [*counts, "a?b", "?"]
        expected = [
            [i, j, pieces.index(word[i:j]) if word[i:j] in scores else -7]
            for word in words
            for i in range(len(word))
            for j in range(i + 1, len(word) + 1)
            if word[i:j] in scores or j == i + 1
        ]
        assert PieceTrie(pieces).find_arcs(words, unknown_id=-7).tolist() == expected


def test_removal_costs_equal_loss_increase():
    positive = 0
    for seed in range(60):
        scores, counts = sample_case(seed)
        costs = lm.Unigram.from_scores(scores).removal_costs(counts)
        for piece in scores:
            fits = (sum(w.startswith(piece, i) for i in range(len(w))) for w in counts)
            if len(piece) > 1 and max(fits) < 2:
                without = {p: score for p, score in scores.items() if p != piece}
                rise = loss(counts, without) - loss(counts, scores)
                assert costs[piece] == pytest.approx(rise, abs=1e-6)
                positive += rise > 0
    assert positive > 100


def test_find_frequent_substrings_equals_brute_force():
    for seed in range(40):
        _, counts = sample_case(seed)
        actual = Counter()
        for word, n in counts.items():
            for i in range(len(word)):
                for j in range(i + 1, min(i + 5, len(word)) + 1):
                    actual[word[i:j]] += n
        expected = {
            s: n
            for s, n in actual.items()
            if n > 1 and (len(s) == 1 or all(actual[s + c] < n for c in "abc"))
        }
        assert find_frequent_substrings(counts, 5, 999) == expected


def test_fit_lowers_loss_and_prunes_cheapest_pieces():
    model = lm.Unigram(600).fit(lm.load("python-docs").text[:60_000])
    assert len(model) == model.steps[-1].size == 600 < model.steps[0].size
    assert sum(map(exp, model.scores.values())) == pytest.approx(1)
    for step, following in zip(model.steps, model.steps[1:]):
        assert step.losses[1] < step.losses[0]
        kept = [c for c in step.candidates if c.kept]
        assert [c.token for c in kept] == following.tokenizer().vocabulary
        assert max(c.cost for c in step.candidates if not c.kept) <= min(c.cost for c in kept)
        assert all(c.cost == inf for c in kept[:256])


def test_fit_does_not_underflow_on_long_word():
    word = "".join(random.Random(0).choices("abcdefgh", k=5000))
    model = lm.Unigram(300).fit(word)
    assert np.isfinite([loss for step in model.steps for loss in step.losses]).all()
    assert model.loss(word) == pytest.approx(len(word) * log(8), rel=0.15)


def test_tokenize_matches_sentencepiece_given_its_scores(peers, sample_text):
    words = lm.tokenize(sample_text, "letters")
    answer = peers.call("sentencepiece.train_and_segment", words=words, vocab_size=300)
    scores = answer["scores"]
    model = lm.Unigram.from_scores(scores)
    for word, segmentation in zip(sorted(set(words)), answer["segmentations"], strict=True):
        expected = sum(map(scores.get, segmentation.split()))
        assert sum(map(scores.get, model.tokenize(word))) == pytest.approx(expected, abs=1e-4)
