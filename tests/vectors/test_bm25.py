"""BM25, and the metrics of a ranking."""

import math
import random

import pytest
from pytest import approx
from sklearn.metrics import average_precision_score, precision_score

from lmcore.errors import InputError
from lmcore.vectors import BM25, compute_average_precision, compute_precision_at_k

TEXTS = ["a a a b c", "a b", "a c c c c d d e", "a", "a e e b b b b b b b f", "a d"]
DOCUMENTS = [text.split() for text in TEXTS]
QUERIES = [["b"], ["a"], ["c", "d", "f"], ["e", "e", "b"], ["f", "unseen"]]


@pytest.mark.parametrize(("k1", "b"), [(1.2, 0.75), (0, 0.75), (2, 0), (100, 1)])
def test_bm25_search_matches_bm25s(peers, k1, b):
    documents = [*DOCUMENTS, ["c"]]
    peer_scores = peers.call(
        "bm25s.score_documents", documents=documents, queries=QUERIES, k1=k1, b=b
    )
    index = BM25(k1, b).fit(documents)
    for query, scores in zip(QUERIES, peer_scores, strict=True):
        # bm25s uses the natural logarithm in idf.
        expected = {f"d{i}": score / math.log(10) for i, score in enumerate(scores, 1) if score}
        hits = index.search(query)
        assert {hit.document: hit.score for hit in hits} == approx(expected)
        assert [hit.score for hit in hits] == approx(sorted(expected.values(), reverse=True))
        assert [sum(hit.shares.values()) for hit in hits] == approx([hit.score for hit in hits])


@pytest.mark.parametrize("query", [[], ["unseen"], ["a"]])
def test_bm25_search_omits_documents_that_score_zero(query):
    assert BM25().fit(DOCUMENTS).search(query) == []


def test_bm25_search_keeps_document_order_for_ties():
    index = BM25(b=1).fit({"z": ["a"], "empty": [], "y": ["a"], "x": ["a"]})
    assert [hit.document for hit in index.search(["a"], n=2)] == ["z", "y"]


def test_bm25_applies_changed_setting_at_next_fit():
    index = BM25().fit(DOCUMENTS)
    original_hits = index.search(["b"])
    index.k1 = 5
    assert index.search(["b"]) == original_hits and "k1=1.2" in repr(index)
    expected = BM25(k1=5).fit(DOCUMENTS).search(["b"])
    assert index.fit(DOCUMENTS).search(["b"]) == expected != original_hits


@pytest.mark.parametrize("seed", range(10))
def test_ranking_metrics_match_scikit_learn(seed):
    rng = random.Random(seed)
    ranking, relevant = rng.sample(range(12), 12), set(rng.sample(range(12), rng.randint(1, 12)))
    labels, k = [name in relevant for name in ranking], rng.randint(1, 12)
    expected = average_precision_score(labels, range(12, 0, -1))
    assert compute_average_precision(ranking, relevant) == approx(expected)
    expected = precision_score(labels, [rank < k for rank in range(12)])
    assert compute_precision_at_k(ranking, relevant, k) == approx(expected)


def test_ranking_metrics_penalize_unretrieved_documents():
    hits = BM25().fit({1: ["a"], 2: ["b"], 3: ["c"]}).search(["a"])
    assert compute_average_precision(hits, [1, 2, 2]) == 1 / 2
    assert compute_precision_at_k(hits, {1, 2}, 4) == 1 / 4
    assert compute_average_precision([], {1}) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: BM25(k1=-1), "k1 must be .* -1"),
        (lambda: BM25(b=1.5), "b must be .* 1.5"),
        (lambda: BM25().search(["a"]), "not fitted"),
        (lambda: BM25().fit(["a b"]), "list of sentences"),
        (lambda: BM25().fit(DOCUMENTS).search("a b"), "list of tokens"),
        (lambda: BM25().fit(DOCUMENTS).search(["b"], n=0), "n must be"),
        (lambda: compute_precision_at_k(["a"], {"a"}, 0), "k must be"),
        (lambda: compute_average_precision(["a"], set()), "relevant is empty"),
        (lambda: compute_average_precision(["a", "a"], {"a"}), "repeats 'a'"),
        (lambda: compute_average_precision({"a", "b"}, ["a"]), "ranking must be a list"),
        (lambda: compute_average_precision(["d1"], "d1"), "relevant must be a set"),
        (lambda: compute_average_precision(["d1"], {"d1": False}), "relevant must be a set"),
    ],
)
def test_search_and_metrics_reject_invalid_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call()
