"""The trellis against enumeration, published examples and extreme inputs."""

from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

from lmcore import InputError
from lmcore.tagging import Trellis
from lmcore.tagging.trellis import (
    backward,
    build_transition_matrix,
    forward,
    forward_backward,
    log,
    run_without_underflow,
    viterbi,
)


def compute_expected_counts(trellis):
    gamma, xi, log_z = run_without_underflow(forward_backward, trellis.A, trellis.B)
    return log_z, gamma.astype(float), xi.astype(float)


@pytest.mark.parametrize("standard_deviation", [1, 1000])
@pytest.mark.parametrize("seed", range(30))
def test_trellis_matches_enumeration(seed, standard_deviation):
    rng = np.random.default_rng(seed)
    T, N = rng.integers(1, 6), rng.integers(1, 5)
    A, B = (
        rng.normal(0, standard_deviation, (N + 1, N + 1)),
        rng.normal(0, standard_deviation, (T, N)),
    )
    A[:N, 1:N][rng.random((N, N - 1)) < 0.3] = -np.inf  # state 0 stays reachable
    B[:, 1:][rng.random((T, N - 1)) < 0.2] = -np.inf
    trellis = Trellis(range(T), range(N), A, B)
    paths = list(product(range(N), repeat=T))
    arcs = [list(zip((N, *path), (*path, N))) for path in paths]
    scores = [sum(A[arc] for arc in a) + sum(B[range(T), path]) for a, path in zip(arcs, paths)]
    gamma, xi = np.zeros((T, N)), np.zeros(A.shape)
    for path, steps, p in zip(paths, arcs, np.exp(scores - logsumexp(scores))):
        gamma[range(T), path] += p
        np.add.at(xi, tuple(zip(*steps)), p)
    assert tuple(trellis.path) == paths[np.argmax(scores)]
    assert trellis.score(trellis.path) == pytest.approx(max(scores))
    assert trellis.log_z == pytest.approx(logsumexp(scores))
    assert trellis.posteriors == pytest.approx(gamma, abs=1e-9)
    for actual, expected in zip(compute_expected_counts(trellis), (logsumexp(scores), gamma, xi)):
        assert actual == pytest.approx(expected, abs=1e-9)


def create_positional_trellis(labels, transitions):
    """Create a trellis whose transitions vary: state 2t + k is label k + 1 at word t."""
    A, B = np.zeros((7, 7)), np.full((3, 6), -np.inf)
    for t in range(3):
        B[t, 2 * t : 2 * t + 2] = labels[t]
    A[0:2, 2:4], A[2:4, 4:6] = transitions
    return Trellis("abc", [1, 2] * 3, A, B)


@pytest.mark.parametrize(
    ("w", "v", "log_z"),
    [(0.5, [1, 0.5, 2.3, 2.5, 4.3, 3.8], 5.537134), (0.6, [1, 0.5, 2.4, 2.5, 4.3, 3.9], 5.564463)],
)
def test_trellis_matches_li_hang_examples_11_1_and_11_3(w, v, log_z):
    trellis = create_positional_trellis(
        [(1, 0.5), (0.8, 0.5), (0.8, 0.5)], ([[w, 1], [1, 0]], [[0, 1], [1, 0.2]])
    )
    assert np.exp(trellis.score([0, 3, 5])) == pytest.approx(24.5325, abs=5e-5)
    assert trellis.best == [1, 2, 1]
    assert trellis.v[np.isfinite(trellis.v)] == pytest.approx(v)
    assert trellis.log_z == pytest.approx(log_z, abs=1e-6)


def test_trellis_matches_li_hang_exercise_11_4():
    transitions = log([[[0.3, 0.7], [0.7, 0.3]], [[0.5, 0.5], [0.6, 0.4]]])
    trellis = create_positional_trellis(log([(0.5, 0.5), (1, 1), (1, 1)]), transitions)
    actual = [np.exp(trellis.score(path)) for path in product((0, 1), (2, 3), (4, 5))]
    assert actual == pytest.approx([0.075, 0.075, 0.21, 0.14, 0.175, 0.175, 0.09, 0.06])
    assert (trellis.best, trellis.log_z) == ([1, 2, 1], pytest.approx(0))


def test_trellis_keeps_path_below_float_range():
    # After 10,000 words state 1 trails by a factor of 10^10000; then only it can go on.
    B = log([[0.5, 0.05]] * 10_000 + [[0, 0.5]])
    trellis = Trellis(
        range(len(B)), "ab", build_transition_matrix(log([0.5, 0.5]), log(np.eye(2)), 0), B
    )
    assert set(trellis.best) == {"b"}
    assert trellis.log_z == pytest.approx(10_000 * np.log(0.05) + np.log(0.25))
    assert trellis.posteriors[:, 1] == pytest.approx(1)
    assert compute_expected_counts(trellis)[2][1, 1] == pytest.approx(10_000)


def test_viterbi_breaks_ties_by_lower_index():
    assert Trellis("xyz", "ab", np.zeros((3, 3)), np.zeros((3, 2))).best == ["a"] * 3


def test_trellis_validates_tables_and_escapes_words():
    with pytest.raises(InputError, match="must be 3 by 3"):
        Trellis("x", "ab", np.zeros((2, 2)), np.zeros((1, 2)))
    with pytest.raises(InputError, match="NaN"):
        Trellis("x", "ab", np.zeros((3, 3)), np.array([[0, np.nan]]))
    html = Trellis(["<script>"] * 50, "a", np.zeros((2, 2)), np.zeros((50, 1)))._repr_html_()
    assert "<script>" not in html and "first 12 of 50" in html


def test_forward_and_backward_match_textbook_when_unscaled():
    a = np.array([[0.6, 0.4, 1], [0.5, 0.5, 1], [0.8, 0.2, 0]])
    b = np.array([[0.4, 0.1], [0.2, 0.5], [0.4, 0.1]])
    alpha, scale = forward(a, b)
    assert alpha[1] * scale[:2].prod() == pytest.approx([0.0404, 0.069])
    assert backward(a, b, scale)[1] * scale[2:].prod() == pytest.approx([0.28, 0.25])
    assert scale.prod() == pytest.approx(0.028562)


@pytest.mark.parametrize("algorithm", [viterbi, forward, forward_backward])
@pytest.mark.parametrize("B", [np.ones((2, 3)), np.ones((0, 2)), np.ones(2), np.ones((3, 2), int)])
def test_algorithms_reject_wrong_shape_or_dtype(algorithm, B):
    with pytest.raises(InputError, match="m by K floats"):
        algorithm(np.ones((3, 3)), B)


def test_trellis_has_tables_for_impossible_sentence():
    trellis = Trellis("xyz", "a", log([[0.5, 0.5], [1, 0]]), log([[0.2], [0], [0.4]]))
    assert np.exp(trellis.alpha).ravel() == pytest.approx([0.2, 0, 0])
    assert np.exp(trellis.beta).ravel() == pytest.approx([0, 0.1, 0.5])
