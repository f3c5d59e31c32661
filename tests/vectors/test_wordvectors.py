import subprocess
import sys

import numpy as np
import pytest
from pytest import approx
from scipy import sparse
from scipy.stats import spearmanr

from lmcore.errors import InputError
from lmcore.text.frequencies import find_top_indices
from lmcore.vectors import UnknownWord, WordVectors, cosine

ROYAL = {
    "man": [1, 0, 1],
    "woman": [0, 1, 1],
    "king": [1, 0, -1],
    "queen": [0, 1, -1],
    "apple": [-1, -1, 0],
    "nothing": [0, 0, 0],
}


@pytest.fixture(params=[np.array, sparse.csr_array])
def create_vectors(request):
    return lambda words, rows: WordVectors(words, request.param(np.array(rows)))


@pytest.fixture
def royal(create_vectors):
    return create_vectors(ROYAL, list(ROYAL.values()))


def sample_vectors(create_vectors, n=60):
    return create_vectors([f"w{i}" for i in range(n)], np.random.default_rng(0).normal(size=(n, 4)))


def test_setitem_updates_cosines(create_vectors):
    vectors = create_vectors(["a", "b"], [[1, 0], [0, 1]])
    assert vectors.most_similar("a") == [("b", 0)]
    vectors["b"] = [10, 10]
    assert vectors.similarity("a", "b") == approx(0.7071, abs=5e-5)
    assert vectors.most_similar("a") == [("b", approx(0.7071, abs=5e-5))]


def test_matrix_is_read_only_copy():
    rows = np.eye(2)
    vectors = WordVectors(["a", "b"], rows)
    rows[0] = 5
    assert vectors["a"].tolist() == [1, 0]
    with pytest.raises(ValueError, match="read-only"):
        vectors.matrix[0] = 5
    with pytest.raises(ValueError, match="read-only"):
        vectors["a"][0] = 5


def test_zero_vector_has_cosine_zero(royal):
    assert royal.similarity("nothing", "king") == cosine([0, 0], [0, 0]) == 0
    assert royal.most_similar("nothing") == []
    assert dict(royal.most_similar("king"))["nothing"] == 0
    assert np.isfinite(royal.project(royal)).all()


@pytest.mark.parametrize("n", [60, 1500])
def test_most_similar_matches_brute_force(create_vectors, n):
    vectors = sample_vectors(create_vectors, n)
    ranked = sorted(vectors.words[1:], key=lambda w: -cosine(vectors["w0"], vectors[w]))
    assert [word for word, _ in vectors.most_similar("w0", 7)] == ranked[:7]
    assert len(vectors.most_similar("w0", 2000)) == n - 1
    assert vectors.most_similar(3 * vectors["w5"], 1) == [("w5", approx(1))]


@pytest.mark.parametrize("levels", [1, 3, 10**6])
def test_top_k_matches_stable_sort(levels):
    rng = np.random.default_rng(levels)
    for size in [0, 1, 9, 150, 1500, 20_011]:
        scores = rng.integers(levels, size=size).astype(float)
        for order in (scores, np.sort(scores)):
            for n in (1, 10, 200):
                assert (
                    find_top_indices(order, n).tolist()
                    == np.argsort(-order, kind="stable")[:n].tolist()
                )


def test_neighbours_omit_excluded_words(create_vectors):
    assert create_vectors(["a"], [[1]]).most_similar("a") == []
    assert create_vectors(["a", "b"], [[1, 0], [0, 1]]).analogy("a", "a", "b", n=5) == []


def test_most_similar_clips_cosines():
    for row in np.random.default_rng(0).normal(size=(50, 7)).astype(np.float32):
        neighbours = WordVectors("a b c".split(), np.array([row, row, -row])).most_similar("a")
        assert 1 >= neighbours[0][1] > 0.999 and -1 <= neighbours[1][1] < -0.999


def test_most_similar_keeps_vocabulary_order_for_ties(create_vectors):
    vectors = create_vectors(list("dcbae"), [[1, 0]] * 5)
    assert [word for word, _ in vectors.most_similar("c", 3)] == list("dba")


def test_shared_contributions_sum_to_cosine():
    vectors = WordVectors(["a", "b"], [[1, 2, 2, 0], [3, 4, 0, 0]], ["w", "x", "y", "z"])
    assert vectors.shared("a", "b") == [("x", approx(8 / 15)), ("w", approx(3 / 15))]
    assert vectors.similarity("a", "b") == approx(11 / 15)


def test_analogy_excludes_query_words_by_default(royal):
    assert royal.analogy("man", "king", "woman") == [("queen", approx(1))]
    assert royal.analogy("man", "man", "king", exclude=False)[0][0] == "king"
    assert royal.analogy("man", "man", "king")[0][0] == "queen"


@pytest.mark.parametrize(
    "misspelling, expected", [("kign", "king"), ("QUEEN", "queen"), ("qpple", "apple")]
)
def test_unknown_word_error_suggests_spellings(royal, misspelling, expected):
    assert misspelling not in royal
    with pytest.raises(UnknownWord, match=f"Did you mean '{expected}'"):
        royal.most_similar(misspelling)


def test_project_matches_pca(create_vectors):
    vectors = sample_vectors(create_vectors, 9)
    unit = np.array([vectors[w] / np.linalg.norm(vectors[w]) for w in vectors])
    U, sigma, _ = np.linalg.svd(unit - unit.mean(axis=0))
    assert abs(vectors.project(vectors)) == approx(abs(U[:, :2] * sigma[:2]))


def test_score_similarity_reports_coverage(royal):
    pairs = [("King", "queen", 9), ("man", "king", 1), ("man", "apple", 4), ("man", "dog", 5)]
    score = royal.score_similarity(pairs)
    assert (score.spearman, score.used, score.total) == (approx(0.5), 3, 4)
    assert score.table().rows == [[score.spearman, 3, 4]]
    assert repr(score) == "Spearman 0.50 on 3 of 4 pairs"
    with pytest.raises(InputError, match="cover 0 of these 1"):
        royal.score_similarity(pairs[3:])


def test_score_similarity_matches_scipy_with_ties():
    vectors = sample_vectors(WordVectors)
    pairs = [(f"w{i % 7}", f"w{10 + i % 5}", i % 4) for i in range(60)]
    expected = spearmanr([vectors.similarity(a, b) for a, b, _ in pairs], [p[2] for p in pairs])
    assert vectors.score_similarity(pairs).spearman == approx(expected.statistic)


def test_score_analogies_counts_skipped_question_as_incorrect(royal):
    questions = {"a": [("Man", "king", "woman", "queen")], "b": [("man", "boy", "woman", "girl")]}
    score = royal.score_analogies(questions)
    assert (score.right, score.tried, score.total, score.accuracy) == (1, 1, 2, 0.5)
    assert "1 skipped" in repr(score) and "100" not in repr(score)
    assert score.table().rows == [["a", 1, 1, 0, 1], ["b", 0, 0, 1, 1], ["all", 1, 1, 1, 2]]
    assert royal.score_analogies(questions["b"]).tried == 0


def test_score_analogies_matches_analogy(create_vectors):
    vectors, rng = sample_vectors(create_vectors), np.random.default_rng(1)
    questions = [rng.choice(vectors.words, 3, replace=False).tolist() for _ in range(80)]
    first, second = ([[*q, vectors.analogy(*q, n=2)[i][0]] for q in questions] for i in (0, 1))
    assert vectors.score_analogies(first).right == 80
    assert vectors.score_analogies(second).right == 0


def test_score_analogies_excludes_query_words_ignoring_case(create_vectors):
    vectors = create_vectors(["a", "b", "c", "C", "D"], [[1, 0], [1, 0], [0, 1], [0, 1], [1, 9]])
    assert vectors.score_analogies([["a", "b", "c", "d"]]).right == 1


def test_analogy_and_score_similarity_match_gensim(tmp_path, peers):
    # Unlike default_rng, RandomState is stable across NumPy releases.
    words, matrix = [f"w{i}" for i in range(60)], np.random.RandomState(0).normal(size=(60, 4))
    vectors, analogy = WordVectors(words, matrix), ["w0", "w1", "w2"]
    pairs, path = [(f"w{i}", f"W{i + 7}", i % 9) for i in range(60)], tmp_path / "pairs.tsv"
    path.write_text("".join(f"{a}\t{b}\t{rating}\n" for a, b, rating in pairs), newline="\n")
    expected = peers.call(
        "gensim.query_vectors", words=words, matrix=matrix, analogy=analogy, pairs_path=path
    )
    assert dict(vectors.analogy(*analogy, 5)) == approx(expected["analogy"], abs=1e-5)
    assert vectors.score_similarity(pairs).spearman == approx(expected["spearman"])


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda v: WordVectors(["a", "a"], [[1], [2]]), "two rows"),
        (lambda v: WordVectors(["a"], [[1], [2]]), r"not \(2, 1\)"),
        (lambda v: WordVectors(["a", "b"], [[1], [2, 3]]), "equal length"),
        (lambda v: v.most_similar([1, 2]), "3 numbers"),
        (lambda v: v.most_similar("king", 0), "n must be"),
        (lambda v: v[0], "Expected a word"),
        (lambda v: v.project(["king"]), "from 2"),
        (lambda v: v.project("king"), "list of tokens"),
        (lambda v: v.score_similarity([("king", "queen")]), "triples"),
        (lambda v: v.score_analogies([("king", "queen")]), "four words"),
        (lambda v: v.score_analogies([("a", "b", "c", 4)]), "list of tokens"),
        (lambda v: v.score_analogies([]), "no analogy questions"),
    ],
)
def test_word_vectors_rejects_invalid_arguments(royal, call, message):
    with pytest.raises(InputError, match=message):
        call(royal)


def test_import_does_not_load_numba():
    code = "import sys, lmcore.vectors; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
