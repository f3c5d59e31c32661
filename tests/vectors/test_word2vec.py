import _thread
import random
import threading

import numpy as np
import pytest
from pytest import approx
from tqdm import tqdm

from lmcore.errors import InputError, ShapeError
from lmcore.vectors import Word2Vec, one_update, sgns, training
from lmcore.vectors.counts import index_words

TOPICS = [["cat", "dog", "fox", "hen"], ["red", "tan", "blue", "pink"]]
_rng = random.Random(0)
TEXT = [_rng.choices(_rng.choice(TOPICS), k=6) for _ in range(400)]


def create_model(**settings):
    return Word2Vec(**{"dim": 10, "min_count": 1, "subsample": 0, **settings})


def compute_loss(w, contexts):
    scores = contexts @ w
    return np.logaddexp(0, -scores[0]) + np.logaddexp(0, scores[1:]).sum()


def compute_numerical_gradient(function, x):
    perturbations = 1e-6 * np.eye(x.size).reshape(-1, *x.shape)
    return (
        np.array([function(x + h) - function(x - h) for h in perturbations]).reshape(x.shape) / 2e-6
    )


@pytest.mark.parametrize("dim", [2, 7, 100])
def test_one_update_matches_numerical_gradient(dim):
    rng = np.random.default_rng(dim)
    w, C = rng.normal(0, 0.5, dim), rng.normal(0, 0.5, (4, dim))
    step = one_update(w, C, 0.1)
    assert step.loss == approx(compute_loss(w, C), rel=1e-4)
    assert step.p == approx(1 / (1 + np.exp(-C @ w)), abs=1e-5)
    assert step.w == approx(
        w - 0.1 * compute_numerical_gradient(lambda x: compute_loss(x, C), w), abs=1e-5
    )
    assert step.contexts == approx(
        C - 0.1 * compute_numerical_gradient(lambda x: compute_loss(w, x), C), abs=1e-5
    )


def test_one_update_stays_finite_for_extreme_scores():
    step = one_update([100, 0], [[-100, 0], [100, 0]], 0.1)
    assert np.isfinite(step.loss) and step.w == approx([80, 0])


def run_window(training_loop):
    W, C = np.random.default_rng(0).normal(0, 0.3, (2, 5, 16)).astype(np.float32)
    before = W.copy(), C.copy()
    words = np.array([[0, 3, 4], [1, 3, 4], [2, 4, 3]], np.int32)
    windows = sgns.compute_windows(np.array([1]), 1, np.array([0, 3]))
    return training_loop(W, C, words, windows, np.float32(0.1)), (W, C), before


@pytest.mark.parametrize(
    "training_loop", [sgns.skip_gram, training.SKIP_GRAM], ids=["Python", "compiled"]
)
def test_skip_gram_applies_one_update_to_each_pair(training_loop):
    result, trained, (W, C) = run_window(training_loop)
    total = 0
    for words in ([0, 3, 4], [2, 4, 3]):
        W[1], C[words], _, step_loss = one_update(W[1], C[words], 0.1)
        total += step_loss
    assert result == approx(total)
    assert np.array(trained) == approx(np.array([W, C]), abs=1e-6)


@pytest.mark.parametrize("training_loop", [sgns.cbow, training.CBOW], ids=["Python", "compiled"])
def test_cbow_applies_one_update_to_context_mean(training_loop):
    result, trained, (W, C) = run_window(training_loop)
    mean = W[[0, 2]].mean(axis=0)
    step = one_update(mean, C[[1, 3, 4]], 0.1)
    W[[0, 2]] += step.w - mean
    C[[1, 3, 4]] = step.contexts
    assert result == approx(step.loss)
    assert np.array(trained) == approx(np.array([W, C]), abs=1e-6)


def test_uncompiled_loops_check_indices():
    W, C = np.zeros((2, 2, 3))
    with pytest.raises(IndexError):
        sgns.update(W[0], C, [0, 2], 0.1)
    with pytest.raises(IndexError):
        sgns.skip_gram(W, C, np.array([[0, 1]]), [(0, 0, 2)], 0.1)


def test_compute_windows_stop_at_sentence_boundaries():
    spans = sgns.compute_windows(np.arange(5), 2, np.array([0, 1, 1, 5]))
    assert spans.tolist() == [[0, 0, 1], [1, 1, 4], [2, 1, 5], [3, 1, 5], [4, 2, 5]]


def test_noise_distribution_raises_counts_to_power():
    assert sgns.noise_distribution([16, 1]) == approx([8 / 9, 1 / 9])
    # Jurafsky and Martin's example
    assert sgns.noise_distribution([0.99, 0.01]) == approx([0.97, 0.03], abs=0.005)
    assert sgns.build_unigram_table([16, 1]).mean() == approx(1 / 9, abs=1e-3)


def test_sample_noise_words_excludes_true_word():
    text, table = np.ones(10_000, np.int32), sgns.build_unigram_table([16, 81, 1])
    words = sgns.sample_noise_words(text, table, 5, np.random.default_rng(0))
    assert (words[:, 0] == text).all()
    assert np.bincount(words[:, 1:].ravel()) / 50_000 == approx([8 / 9, 0, 1 / 9], abs=0.005)


def test_subsample_tokens_follows_keep_probability():
    assert sgns.keep_probability([400, 1, 599], 0.1)[:2] == approx([0.75, 1])
    corpus, _ = index_words([["the"] * 10_000, ["rare"], [], ["cat", "cat"]], 2)
    text, offsets = training._subsample_tokens(
        corpus, np.array([0.25, 1]), np.random.default_rng(0)
    )
    assert np.diff(offsets) == approx([2500, 0, 0, 2], rel=0.05)
    assert text[-3:].tolist() == [0, 1, 1]


@pytest.mark.parametrize("architecture", ["skip-gram", "cbow"])
@pytest.mark.parametrize("threads", [1, 2])
def test_fit_groups_words_by_topic(architecture, threads):
    model = create_model(architecture=architecture, threads=threads).fit(TEXT)
    for topic in TOPICS:
        assert {word for word, _ in model.vectors.most_similar(topic[0], 3)} == set(topic[1:])
    assert model.vectors.matrix.shape == (8, 10)
    assert len(model.losses) == 5 and 0 < model.losses[-1] < model.losses[0] < 6 * np.log(2)


def test_fit_is_deterministic_for_seed():
    model = create_model(subsample=0.01)
    first, losses = model.fit(TEXT).vectors.matrix, model.losses
    assert (model.fit(iter(TEXT)).vectors.matrix == first).all() and model.losses == losses
    assert (create_model(subsample=0.01, seed=1).fit(TEXT).vectors.matrix != first).any()


def test_train_yields_independent_snapshots():
    first, last = create_model(epochs=2).train(TEXT)
    assert (first.matrix != last.matrix).any()
    assert (last.matrix == create_model(epochs=2).fit(TEXT).vectors.matrix).all()


def test_train_ignores_settings_changed_during_training():
    model = create_model(epochs=2)
    for _ in model.train(TEXT):
        model.dim, model.window, model.epochs, model.architecture = 4, 1, 3, "cbow"
    assert (model.vectors.matrix == create_model(epochs=2).fit(TEXT).vectors.matrix).all()
    assert repr(model) == "Word2Vec (skip-gram, 10 dimensions): 8 words, 2 of 2 epochs"
    assert repr(model.fit(TEXT)) == "Word2Vec (cbow, 4 dimensions): 8 words, 3 of 3 epochs"
    model.window = 0
    with pytest.raises(InputError, match="window must be"):
        model.fit(TEXT)


def test_fit_uses_every_pair_of_long_sentence(monkeypatch):
    updates, training_loop = [], training.SKIP_GRAM

    def count_updates(W, C, words, windows, rate):
        updates.append(sum(stop - start - 1 for _, start, stop in windows))
        return training_loop(W, C, words, windows, rate)

    monkeypatch.setattr(training, "SKIP_GRAM", count_updates)
    create_model(window=1, epochs=1).fit([["a", "b"] * 10_000])
    assert len(updates) > 1 and sum(updates) == 2 * 19_999


def test_fit_keeps_last_epoch_when_interrupted(monkeypatch, interruptible):
    model, training_loop, late_batches = create_model(epochs=3, threads=2), training.SKIP_GRAM, []
    interrupt_lock, pause = threading.Lock(), threading.Event()

    def interrupt_training(*arguments):
        if model.losses:
            late_batches.append(1)
            if interrupt_lock.acquire(blocking=False):
                _thread.interrupt_main()
            pause.wait(0.02)
        return training_loop(*arguments)

    monkeypatch.setattr(training, "SKIP_GRAM", interrupt_training)
    with pytest.raises(KeyboardInterrupt):
        model.fit(TEXT * 50)
    assert len(model.losses) == 1 and "cat" in model.vectors
    assert len(late_batches) < 30  # of the epoch's 55 batches


def test_fit_completes_progress_bar(monkeypatch):
    bars = []

    def create_progress_bar(label, **options):
        bars.append(tqdm(desc=label, **options))
        return bars[-1]

    monkeypatch.setattr("lmcore.vectors.training.track_progress", create_progress_bar)
    create_model(epochs=3).fit(TEXT)
    assert bars[0].n == bars[0].total and "epoch 3: loss" in bars[0].postfix


@pytest.mark.parametrize("invalid_input", ["a b", ["a", "b"]])
def test_fit_rejects_untokenized_input(invalid_input):
    with pytest.raises(ShapeError, match="list of sentences"):
        Word2Vec().fit(invalid_input)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: Word2Vec(dim=0), "dim must be"),
        (lambda: Word2Vec(window=2.5), "window must be"),
        (lambda: Word2Vec(negatives=10**6), "1 to 100"),
        (lambda: Word2Vec(rate=0), "above 0"),
        (lambda: Word2Vec(architecture="glove"), "skip-gram"),
        (lambda: Word2Vec().vectors, "fit"),
        (lambda: Word2Vec().fit([]), "no words"),
        (lambda: Word2Vec().fit([["a", "b"]]), "lower min_count"),
        (lambda: create_model().fit([["a"] * 9]), "two or more words"),
        (lambda: create_model().fit([["a"], ["b"]]), "No two words"),
        (lambda: create_model(rate=1, negatives=20).fit(TEXT), "diverged"),
    ],
)
def test_word2vec_rejects_invalid_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call()
