"""The CRF's probabilities, gradient, trainers, features and explanations."""

import signal
import threading
from itertools import product

import numpy as np
import pytest
from pytest import approx

import lmcore as lm
from lmcore.tagging import TEMPLATES, CRFTagger, spans
from lmcore.tagging.crf_training import MIN_COMPILED_TOKENS
from lmcore.tagging.features import shape

TINY = [
    list(zip(words.split(), tags.split()))
    for words, tags in [
        ("Ann Lee left Rome", "B-PER I-PER O B-LOC"),
        ("Rome met Ann", "B-PER O B-PER"),
        ("Lee", "B-LOC"),
    ]
]
WORDS = ["Ann", "Rome", "met", "Bo"]


def get_length(words, i):
    return float(len(words[i]))


@pytest.fixture(scope="module")
def tiny_crf():
    return CRFTagger(functions=[get_length], epochs=2).fit(TINY)


def enumerate_paths(crf, words):
    """Return each tag sequence's probability, from the named weights alone."""
    B = [sum(crf.weights(words, i).values()) for i in range(len(words))]
    scores = {
        tuple(crf.tags[j] for j in y): np.exp(
            sum(b[j] for b, j in zip(B, y)) + sum(crf.A[arc] for arc in zip((-1, *y), (*y, -1)))
        )
        for y in product(range(len(crf.tags)), repeat=len(words))
    }
    return {tags: score / sum(scores.values()) for tags, score in scores.items()}


def test_log_likelihood_and_marginals_match_enumeration(tiny_crf):
    paths = enumerate_paths(tiny_crf, WORDS)
    assert tuple(tiny_crf.tag(WORDS)) == max(paths, key=paths.get)
    for tags in list(paths)[::17]:
        assert np.exp(tiny_crf.log_likelihood([list(zip(WORDS, tags))])) == approx(
            paths[tags], rel=1e-5
        )
    for i, row in enumerate(tiny_crf.marginals(WORDS)):
        assert row == approx({t: sum(p for y, p in paths.items() if y[i] == t) for t in row}, 1e-5)


def test_entities_confidence_is_span_probability(tiny_crf):
    words = ["Ann", "Lee", "left", "Rome"]
    paths, entities = enumerate_paths(tiny_crf, words), tiny_crf.entities(words)
    assert [(e.text, e.type) for e in entities] == [("Ann Lee", "PER"), ("Rome", "LOC")]
    for e in entities:
        expected = sum(p for y, p in paths.items() if (e.type, e.start, e.end) in spans(y, True))
        assert e.confidence == approx(expected, rel=1e-5)


def test_gradient_matches_finite_differences():
    crf = CRFTagger(["bias", "suffixes", "shape with neighbour"], [get_length], epochs=1).fit(TINY)
    crf.W = crf.W.astype(float)
    for weights, gradient in zip((crf.W, crf.A), crf.gradient(TINY)):
        for cell in np.ndindex(weights.shape):
            log_likelihoods = []
            for step in (1e-5, -2e-5):
                weights[cell] += step
                log_likelihoods.append(crf.log_likelihood(TINY))
            weights[cell] += 1e-5
            assert gradient[cell] == approx(
                (log_likelihoods[0] - log_likelihoods[1]) / 2e-5, abs=1e-6
            )


@pytest.mark.parametrize("word_count", [1, 2, 9])
def test_gradient_is_equal_compiled_and_interpreted(word_count):
    crf = CRFTagger(epochs=1).fit(TINY)
    sentence = (TINY[0] * 3)[:word_count]
    copy_count = MIN_COMPILED_TOKENS + 1
    for compiled, interpreted in zip(
        crf.gradient([sentence] * copy_count), crf.gradient([sentence])
    ):
        assert compiled == approx(copy_count * interpreted, abs=1e-9)


def test_fit_approaches_penalized_optimum():
    exact = CRFTagger(["word", "shape"], trainer="lbfgs", l2=1).fit(TINY)
    assert exact.converged and exact.losses == sorted(exact.losses, reverse=True)
    for gradient, weights in zip(exact.gradient(TINY), (exact.W, exact.A)):
        assert gradient == approx(exact.l2 * weights, abs=0.01)
    stochastic = CRFTagger(["word", "shape"], l2=1, epochs=500).fit(TINY)
    assert stochastic.losses[-1] == approx(exact.losses[-1], rel=0.02)
    assert stochastic.log_likelihood(TINY) == approx(exact.log_likelihood(TINY), rel=0.03)


def test_train_sgd_prunes_tags_without_losing_accuracy(monkeypatch):
    corpus = lm.load("sample-tagged")
    train, dev = corpus.tagged("train", "upos"), corpus.tagged("dev", "upos")
    unpruned = CRFTagger().fit(train)
    monkeypatch.setattr("lmcore.tagging.crf_training.MAX_UNPRUNED_TAGS", 0)
    pruned = CRFTagger().fit(train)
    assert pruned.losses != unpruned.losses
    assert pruned.evaluate(dev).accuracy >= unpruned.evaluate(dev).accuracy - 0.01
    monkeypatch.setattr("lmcore.tagging.crf_training.BEAM", 1e9)  # Every tag is within this beam.
    assert np.array_equal(CRFTagger().fit(train).W, unpruned.W)


def test_train_lbfgs_fits_only_observed_pairs_of_large_model(monkeypatch):
    monkeypatch.setattr("lmcore.tagging.crf_training.MAX_DENSE_WEIGHTS", 0)
    crf = CRFTagger(["word"], trainer="lbfgs").fit(TINY)
    assert np.count_nonzero(crf.W) == len({pair for sentence in TINY for pair in sentence})
    assert crf.evaluate(TINY).accuracy == 1


@pytest.mark.parametrize("trainer", ["sgd", "lbfgs"])
def test_fit_reports_no_convergence_at_epoch_limit(trainer):
    crf = CRFTagger(trainer=trainer, epochs=2).fit(TINY)
    assert len(crf.losses) == 2 and not crf.converged and "short of convergence" in repr(crf)


def test_log_likelihood_matches_crfsuite_given_its_weights(peers):
    crf = CRFTagger(["word", "nearby shapes"], epochs=0).fit(TINY)
    examples = [(crf.features(words), tags) for words, tags in (zip(*pairs) for pairs in TINY)]
    crfsuite_result = peers.call(
        "python_crfsuite.train_and_explain", examples=examples, features=crf.features(WORDS)
    )
    names = crf.index.get_names(range(len(crf.W)))
    for name, tag, weight in crfsuite_result["state_features"]:
        crf.W[names.index(name), crf.tags.index(tag)] = weight
    for previous_tag, tag, weight in crfsuite_result["transitions"]:
        crf.A[crf.tags.index(previous_tag), crf.tags.index(tag)] = weight
    assert crf.tag(WORDS) == crfsuite_result["tags"]
    log_likelihood = crf.log_likelihood([list(zip(WORDS, crfsuite_result["tags"]))])
    assert np.exp(log_likelihood) == approx(crfsuite_result["probability"], 1e-4)


def test_features_match_template_names(tiny_crf):
    assert [shape(w) for w in ("DC10-30", "Élan", "iPod", "中文", "A", "")] == [
        "Xd-d",
        "Xx",
        "xXx",
        "x",
        "X",
        "",
    ]
    crf = CRFTagger(["bias", "words two away", "word with neighbour"])
    assert list(crf.features(["In", "Rome", "today"])[0]) == [
        "bias",
        "word[-2]=(edge)",
        "word[+2]=today",
        "suffix2[-1]=(edge) & word=in",
        "word=in & suffix2[+1]=me",
    ]
    seen = {name for s in TINY for row in tiny_crf.features([w for w, _ in s]) for name in row}
    for i, row in enumerate(tiny_crf.features(WORDS)):
        assert {name for name, w in tiny_crf.weights(WORDS, i).items() if w.any()} <= set(
            row
        ) & seen
        assert set(tiny_crf.weights(WORDS, i)) >= set(row) & seen
    assert all(CRFTagger([name]).fit(TINY).W.any() for name in TEMPLATES)


@pytest.mark.parametrize("templates", [list(TEMPLATES), ["suffixes"], ["shape with neighbour"]])
def test_weights_lists_only_features_seen_in_training(templates):
    train = lm.load("sample-tagged").tagged(tags="upos")
    crf = CRFTagger(templates, epochs=0).fit(train[:100])
    seen_features = set(crf.index.get_names(range(len(crf.W))))
    for words in ([word for word, _ in sentence] for sentence in train[98:104]):
        for i, row in enumerate(crf.features(words)):
            assert set(crf.weights(words, i)) == set(row) & seen_features
    assert crf.features([]) == []


def test_features_distinguishes_categorical_and_real_values():
    def compute_features(words, i):
        return {
            "position": i,
            "size": 0.5,
            "yes": True,
            "no": False,
            "none": None,
            "in": ["a", "b"],
        }

    expected = {"f.position=0": 1, "f.size": 0.5, "f.yes": 1, "f.in=a": 1, "f.in=b": 1}
    assert CRFTagger([], {"f": compute_features}).features(["x"]) == [expected]
    crf = CRFTagger([], {"position": lambda words, i: i}).fit([[("x", t) for t in "ABBA"]] * 5)
    assert crf.tag(["x"] * 4) == list("ABBA")
    assert crf.top_features("A", 2).rows[0][1] > 0 and "position=0" in crf.weights(["x"], 0)


@pytest.mark.parametrize("trainer", ["sgd", "lbfgs"])
def test_fit_tolerates_large_feature_value(trainer):
    crf = CRFTagger(functions={"big": lambda words, i: 2000.0}, trainer=trainer).fit(TINY * 5)
    assert crf.evaluate(TINY).accuracy == 1
    crf.W[:] = np.random.default_rng(0).normal(size=crf.W.shape)
    assert [sum(row.values()) for row in crf.marginals(WORDS)] == approx([1] * 4)


def test_explain_total_is_path_score_difference(tiny_crf):
    paths, best = enumerate_paths(tiny_crf, WORDS), tiny_crf.tag(WORDS)
    for i in range(len(WORDS)):
        table = tiny_crf.explain(WORDS, i)
        rival = (*best[:i], table.columns[2], *best[i + 1 :])
        assert table.rows[-1][3] == approx(np.log(paths[tuple(best)] / paths[rival]), abs=1e-5)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"templates": "word"}, "list of templates"),
        ({"templates": ["wrod"]}, "no template 'wrod'"),
        ({"functions": ["word"]}, r"functions f\(words, i\)"),
        ({"functions": "word"}, r"functions f\(words, i\)"),
        ({"functions": [lambda w, i: 1, lambda w, i: 2]}, "share a name"),
        ({"functions": [lambda w, i: float("nan")]}, "is nan"),
        ({"functions": [lambda w, i: w[i].isupper]}, "Return True or False"),
        ({"trainer": "em"}, "'sgd' or 'lbfgs'"),
        ({"l2": -1}, "l2 must be"),
        ({"epochs": 1.5}, "whole number"),
    ],
)
def test_crf_tagger_rejects_invalid_settings(settings, message):
    with pytest.raises(lm.InputError, match=message):
        CRFTagger(**settings).fit(TINY)


def test_fit_rejects_too_many_weights():
    with pytest.raises(lm.InputError, match="smaller tag set"):
        CRFTagger().fit([[(f"w{i}", f"t{i % 1000}") for i in range(20_000)]])


@pytest.mark.parametrize("trainer", ["sgd", "lbfgs"])
def test_fit_keeps_old_model_after_interrupt(trainer, interruptible):
    crf = CRFTagger(trainer=trainer, epochs=2).fit(TINY)
    before, crf.epochs = crf.marginals(WORDS), 10**6
    corpus = lm.load("sample-tagged").tagged(tags="upos") * 100
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            crf.fit(corpus)
    finally:
        timer.cancel()
    assert crf.marginals(WORDS) == before


def test_fit_with_large_rate_gives_finite_weights_or_error():
    train = lm.load("sample-tagged").tagged(tags="upos")
    try:
        crf = CRFTagger(rate=100, l2=0).fit(train)
    except lm.InputError as error:
        assert "lower rate" in str(error)
    else:
        assert np.isfinite(crf.log_likelihood(train)) and np.isfinite(crf.W).all()
