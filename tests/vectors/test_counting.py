"""Counts, tf-idf, PMI and SVD. SLP3 is Jurafsky and Martin's Speech and Language Processing."""

import math
import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import sparse
from sklearn.feature_extraction import text
from threadpoolctl import threadpool_limits

from lmcore.errors import InputError, ShapeError
from lmcore.vectors import (
    TfIdf,
    WordVectors,
    cosine,
    dot,
    explain_pmi,
    pmi,
    ppmi,
    svd,
    term_document,
    truncated_svd,
    word_context,
)
from lmcore.vectors.similarity import to_dense
from lmcore.vectors.tfidf import VARIANTS, idf

SWEET = [
    text.split()
    for text in ["sweet sweet nurse love", "sweet sorrow", "how sweet is love", "nurse"]
]
FRUIT = WordVectors(
    ["cherry", "strawberry", "digital", "information"],
    [[2, 8, 9, 442, 25], [0, 0, 1, 60, 19], [1670, 1683, 85, 5, 4], [3325, 3982, 378, 5, 13]],
    ["computer", "data", "result", "pie", "sugar"],
)


def sample_sentences(seed):
    rng = random.Random(seed)
    return [rng.choices("abcdefgh", [9, 7, 5, 3, 2, 1, 1, 1], k=rng.randrange(9)) for _ in range(9)]


def test_tfidf_matches_slp3_shakespeare_weights():
    counts = {
        "battle": [1, 0, 7, 13],
        "good": [114, 80, 62, 89],
        "fool": [36, 58, 1, 4],
        "wit": [20, 15, 2, 3],
    }
    plays = [[word for word in counts for _ in range(counts[word][d])] for d in range(4)]
    plays += [[] for _ in range(33)]
    for word, df in {"battle": 21, "good": 37, "fool": 36, "wit": 34}.items():
        for play in plays[4 : 4 + df - np.count_nonzero(counts[word])]:
            play.append(word)
    weights = TfIdf("log(1+count)").fit(plays).weights
    rounded = {word: [float(f"{x:.2g}") for x in weights[word][:4]] for word in counts}
    assert rounded == {
        "battle": [0.074, 0, 0.22, 0.28],
        "good": [0, 0, 0, 0],
        "fool": [0.019, 0.021, 0.0036, 0.0083],
        "wit": [0.049, 0.044, 0.018, 0.022],
    }
    assert TfIdf().fit(plays).weights["battle"][:4] == approx([0.246, 0, 0.454, 0.520], abs=5e-4)
    assert idf(np.array([1, 2, 4, 12, 37]), 37) == approx([1.57, 1.27, 0.966, 0.489, 0], abs=5e-3)


def test_tfidf_search_matches_slp3_ranking():
    index = TfIdf().fit(SWEET)
    hits = index.search(["sweet", "love"])
    assert [hit.document for hit in hits] == ["d1", "d3", "d2"]
    assert [round(hit.score, digits) for hit, digits in zip(hits, [3, 4, 4])] == [
        0.747,
        0.3575,
        0.0779,
    ]
    assert index.lengths[:2] == approx([0.456, 0.615], abs=5e-4)
    explanation = index.explain(["sweet", "love"], "d1")
    assert "0.7469" in explanation.caption and "|query| = 0.3259" in explanation.caption
    assert explanation.rows[0][:6] == approx(["sweet", 3, 0.125, 0.125, 2, 1.301], abs=5e-4)
    assert sum(row[-1] for row in explanation.rows) == approx(hits[0].score)
    assert [row[-1] for row in index.explain(["sweet", "love"], "d4").rows] == [0, 0]


def test_tfidf_uses_unsmoothed_idf_and_keeps_one_letter_words():
    index = TfIdf().fit([["a", "b"], ["a", "c"]])
    assert dict(zip(index.counts, index.idf)) == approx({"a": 0, "b": 0.30103, "c": 0.30103})
    assert index.search(["a"]) == index.search(["zebra"]) == index.search([]) == []


@pytest.mark.parametrize("tf", VARIANTS)
@pytest.mark.parametrize("seed", range(5))
def test_tfidf_search_matches_brute_force(tf, seed):
    documents, query = sample_sentences(seed), list("abbhz")
    df = Counter(word for document in documents for word in set(document))
    formula = {
        "count": float,
        "1+log": lambda c: 1 + math.log10(c),
        "log(1+count)": lambda c: math.log10(c + 1),
        "binary": lambda c: 1,
    }[tf]

    def compute_vector(tokens):
        return [formula(tokens.count(t)) * math.log10(9 / df[t]) if t in tokens else 0 for t in df]

    q = compute_vector(query)
    hits = TfIdf(tf).fit(documents).search(query)
    expected = {f"d{i + 1}": cosine(q, compute_vector(d)) for i, d in enumerate(documents)}
    assert {h.document: h.score for h in hits} == approx({d: s for d, s in expected.items() if s})
    assert [h.score for h in hits] == sorted((h.score for h in hits), reverse=True)
    for hit in hits:
        d = compute_vector(documents[int(hit.document[1:]) - 1])
        parts = {t: x * y / math.hypot(*q) / math.hypot(*d) for t, x, y in zip(df, q, d) if x}
        assert hit.shares == approx(parts)


@pytest.mark.parametrize("n", [1, 3, 50])
def test_tfidf_search_returns_prefix_of_full_ranking(n):
    documents = [document for seed in range(400) for document in sample_sentences(seed)]
    index = TfIdf().fit(documents)
    for query in ("a", "ha", "bcg", "aaab", "fgh", "abcdefgh"):
        expected = index.search(list(query), len(documents))
        assert len(expected) == sum(bool(set(query) & set(document)) for document in documents)
        assert expected == sorted(expected, key=lambda hit: (-hit.score, int(hit.document[1:])))
        assert index.search(list(query), n) == expected[:n]


def test_tfidf_stores_counts_and_weights_separately():
    index = TfIdf().fit([["a", "b"], ["a", "c"]])
    assert index.counts.columns == index.weights.columns == ["d1", "d2"]
    assert (index.counts.matrix.nnz, index.weights.matrix.nnz) == (4, 2)
    index.weights["b"] = [0, 9]
    assert index.counts.matrix.toarray().tolist() == [[1, 1], [1, 0], [0, 1]]


def test_tfidf_matches_scikit_learn_counts_and_idf():
    documents = sample_sentences(0)
    peer = text.TfidfVectorizer(analyzer=list, smooth_idf=False).fit(documents)
    counts = text.CountVectorizer(analyzer=list).fit_transform(documents).toarray()
    index = TfIdf().fit(documents)
    for word, j in peer.vocabulary_.items():
        assert index.counts[word].tolist() == counts[:, j].tolist()
        assert index.idf[index.counts.get_row_index(word)] * math.log(10) + 1 == approx(
            peer.idf_[j]
        )


def test_tfidf_applies_changed_variant_at_next_fit():
    index = TfIdf().fit(SWEET)
    query = ["sweet", "sweet", "love"]
    before = index.search(query), repr(index.explain(query, "d1")), repr(index)
    index.tf = "binary"
    assert (index.search(query), repr(index.explain(query, "d1")), repr(index)) == before
    assert index.fit(SWEET).search(query) == TfIdf("binary").fit(SWEET).search(query) != before[0]
    index.tf = "log"
    with pytest.raises(InputError, match="tf must be one of .* but it is 'log'"):
        index.fit(SWEET)


@pytest.mark.parametrize("stage", ["term_document", "tf_idf", "idf"])
def test_tfidf_fit_keeps_previous_index_when_interrupted(monkeypatch, stage):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    index = TfIdf().fit(SWEET)
    before = index.search(["sweet", "love"])
    monkeypatch.setattr(f"lmcore.vectors.tfidf.{stage}", raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        index.fit([["love"], ["other", "words"]])
    assert index.search(["sweet", "love"]) == before and index.counts.dim == 4


def test_vectors_align_pandas_input_by_label():
    v, w = pd.Series({"a": 1, "b": 0}), pd.Series({"b": 1, "a": 0})
    assert dot(v, w) == cosine(v, w) == 0 and dot(v, [1, 0]) == 1
    with pytest.raises(InputError, match="labels"):
        cosine(v, pd.Series({"a": 1, "z": 0}))
    frame = pd.DataFrame({"b": [1, 2], "a": [3, 4]}, index=["y", "x"])
    vectors = WordVectors(["x", "y"], frame, ["a", "b"])
    assert vectors.matrix.tolist() == [[4, 2], [3, 1]]
    vectors["x"] = w
    assert vectors["x"].tolist() == [0, 1] and vectors.most_similar(w, 1) == [("x", approx(1))]
    assert WordVectors(["x"], pd.DataFrame([[1, 2]]))["x"].tolist() == [1, 2]
    documents = pd.Series([["a"], ["b"]], index=[7, 3])
    assert TfIdf().fit(documents).search(["b"])[0].document == "3"


def test_tfidf_search_keeps_document_order_for_ties():
    documents = {"z": ["a", "b"], "y": ["a", "b"], "x": ["c"], "empty": []}
    assert [hit.document for hit in TfIdf().fit(documents).search(["a"])] == ["z", "y"]
    assert term_document(documents).transposed()["x"].tolist() == [0, 0, 1]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("window, min_count", [(1, 1), (2, 4), (100, 1)])
def test_word_context_matches_brute_force(seed, window, min_count):
    sentences = sample_sentences(seed)
    word_counts = Counter(word for s in sentences for word in s)
    pairs = Counter(
        (w, c)
        for s in sentences
        for i, w in enumerate(s)
        for j, c in enumerate(s)
        if 0 < abs(i - j) <= window
    )
    counts = word_context(iter(sentences), window, min_count)
    assert counts.words == [word for word, n in word_counts.most_common() if n >= min_count]
    assert counts.matrix.toarray().tolist() == [[pairs[w, c] for c in counts] for w in counts]


def test_ppmi_and_cosine_match_slp3():
    expected = [
        [0, 0, 0, 4.38, 3.30],
        [0, 0, 0, 4.10, 5.51],
        [0.18, 0.01, 0, 0, 0],
        [0.02, 0.09, 0.28, 0, 0],
    ]
    assert ppmi(FRUIT).matrix.toarray() == approx(np.array(expected), abs=0.005)
    assert pmi(FRUIT, "information", "data") == approx(0.0944, abs=5e-5)
    assert pmi(FRUIT, "cherry", "computer") == approx(-6.7, abs=0.05)
    assert pmi(FRUIT, "strawberry", "data") == -math.inf
    assert cosine([442, 8, 2], [5, 3982, 3325]) == approx(0.018, abs=5e-4)
    assert cosine([5, 1683, 1670], [5, 3982, 3325]) == approx(0.996, abs=5e-4)
    explanation = explain_pmi(FRUIT, "information", "data").rows
    assert [row[1] for row in explanation[:3]] == [
        "3,982 / 11,716",
        "7,703 / 11,716",
        "5,673 / 11,716",
    ]
    assert explanation[-1][-1] == approx(0.0944, abs=5e-5)


def test_pmi_uses_marginals_of_pair_counts():
    counts = word_context([["a", "b", "a", "b"]], window=1, symmetric=False)
    assert pmi(counts, "a", "b") == approx(math.log2(1.5))


def test_pmi_smooths_context_counts():
    counts = WordVectors(["x", "y"], [[8, 1], [8, 0]], ["common", "rare"])
    assert pmi(counts, "x", "rare", alpha=0.75) == approx(math.log2((1 / 17) / (9 / 17 * 1 / 9)))
    assert ppmi(counts, 0.75)["y"] == approx([math.log2(9 / 8), 0])
    assert explain_pmi(counts, "x", "rare", 0.75).rows[2][1:] == ["1^0.75 / 9", approx(1 / 9)]
    assert counts["x"].tolist() == [8, 1]


def test_ppmi_does_not_modify_input():
    counts = word_context(sample_sentences(1))
    before = counts.matrix.toarray()
    ppmi(counts)
    assert (counts.matrix.toarray() == before).all()


@pytest.mark.parametrize("k", [1, 5, 29, 30])
def test_truncated_svd_is_best_rank_k_approximation(k):
    matrix = sparse.csr_array(np.random.default_rng(k).poisson(0.3, (40, 30)).astype(float))
    U, sigma, Vt = truncated_svd(matrix, k)
    expected = np.linalg.svd(matrix.toarray(), compute_uv=False)
    assert sigma == approx(expected[:k])
    assert ((U * sigma @ Vt - matrix) ** 2).sum() == approx((expected[k:] ** 2).sum())
    assert (U.max(axis=0) >= -U.min(axis=0)).all()


@pytest.fixture(scope="module", autouse=True)
def single_thread():
    """Limit LAPACK to one thread, since its threads are slow while other tests use the cores."""
    with threadpool_limits(1):
        yield


def build_large_matrix(matrix_type):
    rng = np.random.default_rng(0)
    words = (rng.zipf(1.2, (3000, 12)) % 700).astype(str).tolist()
    return {
        "counts": lambda: word_context(words).matrix.astype(np.float32),
        "ppmi": lambda: ppmi(word_context(words)).matrix.astype(np.float32),
        "wide": lambda: term_document(words[:900]).matrix.astype(int),
        "flat": lambda: rng.normal(size=(700, 600)),
        "low rank": lambda: rng.normal(size=(700, 5)) @ rng.normal(size=(5, 400)),
    }[matrix_type]()


@pytest.mark.parametrize("k", [3, 50])
@pytest.mark.parametrize("matrix_type", ["counts", "ppmi", "wide", "flat", "low rank"])
def test_truncated_svd_is_exact_and_deterministic_for_large_matrix(matrix_type, k):
    matrix = build_large_matrix(matrix_type)
    U, sigma, Vt = truncated_svd(matrix, k)
    table = to_dense(matrix).astype(float)
    expected = np.linalg.svd(table, compute_uv=False)
    assert sigma == approx(expected[:k], abs=1e-5 * expected[0])
    excess_error = ((U * sigma @ Vt - table) ** 2).sum() - (expected[k:] ** 2).sum()
    assert excess_error < 1e-5 * (expected[:k] ** 2).sum()
    assert abs(U.T @ U - np.eye(k)).max() < 1e-3 and abs(Vt @ Vt.T - np.eye(k)).max() < 1e-3
    assert (np.diff(sigma) <= 0).all() and (U.max(axis=0) >= -U.min(axis=0)).all()
    assert (truncated_svd(matrix, k)[0][:, :3] == U[:, :3]).all()
    assert (U.dtype == np.float32) == (matrix.dtype == np.float32)


@pytest.mark.parametrize("k", [50, 100])
@pytest.mark.parametrize("seed", range(5))
def test_truncated_svd_finds_repeated_singular_values(seed, k):
    block = np.random.default_rng(seed).random((6, 6), np.float32)
    matrix = sparse.csr_array(sparse.block_diag([block] * 100))
    U, sigma, Vt = truncated_svd(matrix, k)
    assert sigma == approx([np.linalg.norm(block, 2)] * k, rel=1e-4)
    assert abs(U.T @ U - np.eye(k)).max() < 1e-3 and abs(matrix @ Vt.T - U * sigma).max() < 1e-3


def test_truncated_svd_handles_rank_one_matrix():
    matrix = sparse.coo_array(([2.0], ([3], [4])), (500, 600))
    assert truncated_svd(matrix, 2)[1] == approx([2, 0])


def test_truncated_svd_is_exact_for_tall_matrix():
    matrix = np.random.default_rng(0).normal(size=(30_000, 13))
    assert truncated_svd(matrix, 2)[1] == approx(np.linalg.svd(matrix, compute_uv=False)[:2])


def test_svd_preserves_cosines_and_zero_vectors():
    weights = ppmi(word_context([*sample_sentences(2), ["alone"]]))
    reduced = svd(weights, len(weights), power=1)
    assert reduced.cosines(reduced) == approx(weights.cosines(weights), abs=1e-4)
    assert not svd(weights, 2)["alone"].any()


@pytest.mark.parametrize("n", [30, 600])
def test_svd_zeroes_dimensions_beyond_rank(n):
    matrix = np.outer(np.arange(1, n + 1), np.arange(1, n + 1))
    reduced = svd(WordVectors(map(str, range(n)), matrix), 5, power=0)
    assert reduced.similarity("0", "29") == approx(1)


@pytest.mark.parametrize("build", [term_document, word_context, TfIdf().fit])
@pytest.mark.parametrize("invalid_input", ["a b", ["a", "b"], [[1, 2]], None])
def test_counting_rejects_untokenized_input(build, invalid_input):
    with pytest.raises(ShapeError, match="list of sentences"):
        build(invalid_input)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: term_document([[], []]), "no words"),
        (lambda: word_context([["a"]], min_count=2), "lower min_count"),
        (lambda: word_context([["a"]], window=0), "window must be"),
        (lambda: ppmi(word_context([["a"]])), "counts is all zeros"),
        (lambda: ppmi(FRUIT, alpha=2), "alpha"),
        (lambda: ppmi(WordVectors(["a"], [[-1, 2]])), "must not be negative, but contains -1"),
        (lambda: pmi(FRUIT, "cherry", "pies"), "Did you mean 'pie'"),
        (lambda: svd(FRUIT, 5), "from 1 to 4"),
        (lambda: truncated_svd(np.full((600, 600), np.nan), 5), "NaN"),
        (lambda: TfIdf("log"), "1\\+log"),
        (lambda: TfIdf().search(["a"]), "fit"),
        (lambda: TfIdf().fit(SWEET).search("sweet love"), "list of tokens"),
        (lambda: dot([1, 2], [1, 2, 3]), "2 and 3"),
        (lambda: cosine([1, math.nan], [1, 2]), "contains nan"),
    ],
)
def test_counting_rejects_invalid_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call()
