"""Markov chains and HMMs, against Jurafsky and Martin, Eisner's spreadsheet and hmmlearn."""

import signal
import threading
import warnings
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from lmcore import HMM, InputError
from lmcore.tagging import MarkovChain, examples


def test_viterbi_matches_janet_example():
    trellis = examples.janet().trellis("Janet will back the bill".split())
    v = [dict(zip(trellis.states, column)) for column in np.exp(trellis.v)]
    assert trellis.best == ["NNP", "MD", "VB", "DT", "NN"]
    actual = [v[0]["NNP"], v[1]["MD"], v[1]["VB"], v[1]["NN"], v[4]["NN"]]
    expected = [8.8544e-6, 3.004069e-8, 2.231309e-13, 1.034194e-10, 2.013571e-15]
    assert actual == approx(expected, rel=1e-6, abs=0)
    assert trellis.states[trellis.greedy()[2]] == max(v[2], key=v[2].get) == "RB"


@pytest.mark.parametrize(
    ("transitions", "alpha", "v", "path"),
    [
        (
            [[0.6, 0.4], [0.5, 0.5]],
            [0.32, 0.02, 0.0404, 0.069, 0.023496, 0.005066],
            [0.32, 0.02, 0.0384, 0.064, 0.0128, 0.0032],
            "hot cold hot",
        ),
        (
            [[0.7, 0.3], [0.4, 0.6]],
            [0.32, 0.02, 0.0464, 0.054, 0.021632, 0.004632],
            [0.32, 0.02, 0.0448, 0.048, 0.012544, 0.00288],
            "hot hot hot",
        ),
    ],
)
def test_trellis_matches_three_day_example(transitions, alpha, v, path):
    emissions = [[0.2, 0.4, 0.4], [0.5, 0.4, 0.1]]
    model = HMM([0.8, 0.2], transitions, emissions, states=["hot", "cold"], symbols=[1, 2, 3])
    trellis = model.trellis([3, 1, 3])
    assert np.exp(trellis.alpha).ravel() == approx(alpha)
    assert np.exp(trellis.v).ravel() == approx(v)
    assert model.viterbi([3, 1, 3]) == path.split()
    assert np.exp(model.log_prob([3, 1, 3])) == approx(sum(alpha[-2:]))


def test_trellis_matches_eisner_diary():
    trellis = examples.ice_cream().trellis(examples.DIARY)
    assert np.exp(trellis.log_z) == approx(9.13e-19, abs=5e-22)
    assert np.exp(trellis.alpha[:3]).ravel() == approx(
        [0.1, 0.1, 0.009, 0.063, 0.00135, 0.0359], rel=1e-3
    )
    assert np.exp(trellis.beta[0]) == approx([1.18e-18, 7.95e-18], abs=5e-21)
    hot = trellis.posteriors[[0, 1, 10, 13, 26, 32], 1]
    assert hot == approx([0.871, 0.977, 0.752, 0.113, 0.493, 0.775], abs=5e-4)


@pytest.mark.parametrize(
    ("rounds", "start", "transitions", "end", "emissions"),
    [
        (
            1,
            [0.1291, 0.8709],
            [0.8757, 0.1090, 0.0925, 0.8652],
            [0.0153, 0.0423],
            [0.6765, 0.2188, 0.1047, 0.0584, 0.4251, 0.5165],
        ),
        (
            10,
            [0, 1],
            [0.9337, 0.0663, 0.0718, 0.865],
            [0, 0.0632],
            [0.6407, 0.1481, 0.2112, 0.00015, 0.5341, 0.4657],
        ),
    ],
)
def test_fit_matches_eisner_diary(rounds, start, transitions, end, emissions):
    model = examples.ice_cream().fit([examples.DIARY], rounds, tolerance=0)
    actual = np.r_[model.start, model.transitions.ravel(), model.end, model.emissions.ravel()]
    assert actual == approx(start + transitions + end + emissions, abs=6e-5)
    assert len(model.log_likelihoods) == rounds and not model.converged


def test_fit_increases_likelihood_and_converges():
    model = examples.ice_cream().fit(iter([examples.DIARY]))
    assert model.converged and (np.diff(model.log_likelihoods) > 0).all()


def test_fit_keeps_old_model_after_interrupt(interruptible):
    model = examples.ice_cream().fit([examples.DIARY] * 100, 1)
    before = model.log_prob(examples.DIARY), model.log_likelihoods
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            model.fit([examples.DIARY] * 3000, 10**6, tolerance=0)
    finally:
        timer.cancel()
    assert (model.log_prob(examples.DIARY), model.log_likelihoods) == before


def test_log_prob_sums_all_paths():
    model = HMM([0.6, 0.4], [[0.7, 0.3], [0.4, 0.6]], [[0.9, 0.1], [0.2, 0.8]])
    trellis = model.trellis([0, 1, 0])
    assert np.exp([trellis.log_z, trellis.score(trellis.path)]) == approx([0.10893, 0.046656])
    assert trellis.best == [0, 1, 0]
    assert -np.inf < model.log_prob([0, 1] * 5000) < -5000


@pytest.mark.parametrize("seed", range(3))
def test_hmm_matches_hmmlearn(seed, peers):
    rng = np.random.RandomState(seed)  # unlike default_rng, stable across NumPy releases
    tables = rng.dirichlet(np.ones(4)), rng.dirichlet(np.ones(4), 4), rng.dirichlet(np.ones(6), 4)
    model, sequences = HMM(*tables), [rng.randint(6, size=n) for n in (1, 7, 300)]
    expected = peers.call("hmmlearn.score_sequences", tables=tables, sequences=sequences)
    assert sum(map(model.log_prob, sequences)) == approx(expected["log_probability"])
    for index, path in enumerate(model.viterbi_all(sequences)):
        trellis = model.trellis(sequences[index])
        assert trellis.score(path) == approx(expected["viterbi_scores"][index])
        assert trellis.posteriors == approx(np.array(expected["posteriors"][index]))
    expected = peers.call("hmmlearn.fit_tables", tables=tables, sequences=sequences, iterations=5)
    model.fit(sequences, 5, tolerance=0)
    assert model.transitions == approx(np.array(expected["transitions"]))
    assert model.emissions == approx(np.array(expected["emissions"]))


def test_hmm_matches_hmmlearn_across_batches(peers):
    rng = np.random.RandomState(0)
    tables = [rng.dirichlet(np.ones(40), rows) for rows in (None, 40, 40)]
    lengths = rng.randint(0, 12, 1200)  # some are empty
    model, sequences = HMM(*tables), [rng.permutation(40)[:n].tolist() for n in lengths]
    arguments = {"tables": tables, "sequences": [symbols for symbols in sequences if symbols]}
    paths = model.viterbi_all(sequences)
    assert list(map(len, paths)) == lengths.tolist()
    assert sum(paths, []) == peers.call("hmmlearn.predict_states", **arguments)
    expected = peers.call("hmmlearn.fit_tables", **arguments, iterations=1)
    model.fit(sequences, 1)
    assert model.start == approx(np.array(expected["start"]))
    assert model.transitions == approx(np.array(expected["transitions"]))
    assert model.emissions == approx(np.array(expected["emissions"]))


def test_fit_and_viterbi_all_reject_impossible_sequence_in_later_batch():
    model = HMM([0.5, 0.5], np.eye(2), np.eye(2), symbols=["x", "y"])
    for call in (model.viterbi_all, model.fit):
        with pytest.raises(InputError, match=r"'y' \(word 3\)"):
            call([["x"] * 100] * 1200 + [[], ["x", "x", "y"]])
    assert model.start.tolist() == [0.5, 0.5]


def test_sample_frequencies_match_log_prob():
    model = HMM(
        {"a": 1},
        {"a": {"a": 0.2, "b": 0.3}, "b": {"a": 0.1}},
        {"a": {"x": 0.3, "y": 0.7}, "b": {"y": 1}},
        {"a": 0.5, "b": 0.9},
    )
    sequence_counts = Counter(
        tuple(symbol for symbol, _ in model.sample(seed=seed)) for seed in range(3000)
    )
    for sequence, n in sequence_counts.most_common(4):
        assert n / 3000 == approx(np.exp(model.log_prob(sequence)), abs=0.025)
    assert model.sample(seed=1) == model.sample(seed=1)


def test_markov_chain_scores_forecasts_and_samples():
    chain = MarkovChain([1, 0], [[0.9, 0.1], [0.3, 0.7]], states=["dry", "wet"])
    assert np.exp(chain.log_prob(["dry", "wet", "wet"])) == approx(0.07)
    assert chain.after(200) == approx({"dry": 0.75, "wet": 0.25})
    assert chain.sample(20_000, seed=0).count("wet") == approx(5000, abs=300)
    with pytest.raises(InputError, match="give a length"):
        chain.sample()
    estimated = MarkovChain.from_sequences([["a", "b"], ["a", "c"], ["b", "a", "b"]])
    assert np.exp(estimated.log_prob(["a", "b"])) == approx(2 / 3 * 2 / 3 * 2 / 3)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (([0.5, 0.4], np.eye(2), np.eye(2)), "sum to 0.9, not 1.*excerpt=True"),
        (([1, 0], [[1, 0.5], [0, 1]], np.eye(2)), "transitions of state 0 sum to 1.5"),
        (([1, 0], np.eye(2), np.eye(2), [0.1, 0.1]), "transitions and end of state 0"),
        (([1, 0], np.eye(2), [[2, -1], [0, 1]]), "emissions holds 2"),
        (([1, np.nan], np.eye(2), np.eye(2)), "start holds nan"),
        (([1, 0], np.eye(2), [[1], [0, 1]]), "emissions must hold 2 by 1"),
        (([1], [[1]], []), "one or more symbols"),
        (({"z": 1}, {"a": {"a": 1}}, {"a": {"x": 1}}), "'z' in start"),
        ((1, 1, 1), "Expected a list"),
    ],
)
def test_hmm_rejects_invalid_tables(tables, message):
    with pytest.raises(InputError, match=message):
        HMM(*tables)


def test_hmm_rejects_impossible_observations():
    model = HMM([1, 0], np.eye(2), np.eye(2), symbols=["x", "y"])
    assert model.log_prob(["x", "y"]) == -np.inf
    for call in (model.viterbi, lambda s: model.viterbi_all([[], s]), lambda s: model.fit([s])):
        with pytest.raises(InputError, match=r"'y' \(word 2\)"):
            call(["x", "y"])
        with pytest.raises(InputError, match="No state can emit 'z'"):
            call(["z"])
        with pytest.raises(TypeError, match="Expected a list"):
            call("x y")
    with pytest.raises(InputError, match="excerpt"):
        examples.janet().sample(3)


def test_hmm_reads_pandas_tables_by_label():
    start = pd.Series({"cold": 0.2, "hot": 0.8})
    transitions = pd.DataFrame([[0.4, 0.6], [0.5, 0.5]], ["hot", "cold"], ["cold", "hot"])
    emissions = pd.DataFrame([[0.1, 0.4, 0.5], [0.4, 0.4, 0.2]], ["cold", "hot"], [3, 2, 1])
    rows = {state: emissions.loc[state] for state in ("cold", "hot")}
    for model in (
        HMM(start, transitions, emissions),
        HMM(start, transitions, rows, states=["cold", "hot"], symbols=[1, 2, 3]),
        HMM(
            pd.Series([0.8, 0.2]), transitions, emissions
        ),  # no labels, so in the order of the states
    ):
        assert np.exp(model.log_prob(pd.Series([3, 1, 3]))) == approx(0.028562)
    assert MarkovChain(pd.Series({1: 0.9, 0: 0.1}), np.eye(2)).start.tolist() == [0.1, 0.9]
    for labels, message in [(["hot", "wet"], "'wet' in start"), (["hot", "hot"], "used twice")]:
        with pytest.raises(InputError, match=message):
            HMM(pd.Series([0.5, 0.5], labels), transitions, emissions)


@pytest.mark.parametrize("start", [[0.5, 0.5], [0.51, 0.49]])
@pytest.mark.parametrize("transitions", [[[0.5, 0.5], [0.5, 0.5]], [[0.8, 0.2], [0.2, 0.8]]])
def test_fit_warns_of_identical_states(start, transitions):
    model = HMM(start, transitions, np.full((2, 3), 1 / 3), states=["a", "b"], symbols=[1, 2, 3])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.fit([examples.DIARY])
    has_diverged = abs(model.emissions[0] - model.emissions[1]).sum() > 0.5
    assert has_diverged != any("'a' and 'b' have identical" in str(w.message) for w in caught)


@pytest.mark.parametrize("length", [400, 4000])  # as Python, and compiled
def test_fit_counts_path_below_float_range(length):
    model = HMM([0.5, 0.5], np.eye(2), [[1, 0], [0.01, 0.99]])
    model.fit([[0] * length + [1]], rounds=1)
    assert model.log_likelihoods == approx([length * np.log(0.01) + np.log(0.495)])
    assert model.start == approx([0, 1]) and model.emissions[1, 1] == approx(1 / (length + 1))
