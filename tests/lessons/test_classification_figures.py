"""The figures in lesson 5b's prose, and the lesson on a student's own labelled texts."""

from math import exp, log
from random import Random

import numpy as np
import pytest

import lmcore as lm
from lmcore.classify import cross_validate, logistic_loss, precision_recall_f1, sigmoid, softmax
from lmcore.corpora import read_labelled
from lmcore.exercises.classification import LABELS, TINY, check
from lmcore.explore import classification
from lmcore.explore.kit import texts
from lmcore.table import get_cell_value, get_figures
from tools.lessons import (
    ODD_TEXTS,
    drive_explorer,
    find_explorers,
    find_lesson,
    list_interactions,
    run_lesson_cells,
)
from tools.prose import Prose

prose = Prose("05b")


@pytest.fixture(scope="module")
def splits(real):
    return read_labelled(real("sentence-polarity")).split()


@pytest.fixture(scope="module")
def bayes(splits):
    return lm.NaiveBayes().fit(splits[0].documents, splits[0].labels)


def get_rows(explorer, heading):
    """The rows of the picture's table with this column, by their first cells."""
    figures = get_figures(explorer.draw(**explorer.values))
    table = next(t for t in figures if isinstance(t, lm.Table) and heading in t.columns)
    return {
        get_cell_value(row[0]): [get_cell_value(cell) for cell in row[1:]] for row in table.rows
    }


def compute_log_ratio(model, word):
    return np.diff(model.weights[model.vocabulary[word]])[0]


def test_prose_matches_tiny_corpus():
    model = lm.NaiveBayes().fit(TINY, LABELS)
    negative, positive = np.exp(model.scores([["fun", "but", "dull"]])[0])
    prose.says(r"\frac{0 + 1}{6 + 4} = {}", positive)
    prose.says(r"\frac{2 + 1}{4 + 4} = {}", negative)
    share = negative / (negative + positive)
    prose.says("posterior of {} / ({} + {}) = {}", negative, positive, negative, share)
    prose.says(r"are \ln {} and \ln {}", negative, positive)
    votes = (
        np.diff(model.bias)[0],
        compute_log_ratio(model, "fun"),
        compute_log_ratio(model, "dull"),
    )
    prose.says("priors give {}, fun gives {} and dull gives {}", *votes)
    prose.says("positive class gets {}", exp(model.weights[model.vocabulary["fun"], 1]))


def test_prose_matches_spam_filter_scores():
    tp, fn, fp, tn = (
        int(prose.figures(f"{{}} {cell}")[0])
        for cell in ("true positives", "false negatives", "false positives", "true negatives")
    )
    total = tp + fn + fp + tn
    prose.says("on {} messages", total)
    prose.says("The accuracy is {}", (tp + tn) / total)
    prose.says("nothing at all scores {}", (fp + tn) / total)
    precision, recall, f1 = precision_recall_f1(tp, fp, fn)
    prose.says(r"{2 \times {} \times {}}{{} + {}} = {}", *[precision, recall] * 2, f1)


def test_prose_matches_single_review_loss():
    def compute_loss(theta, b=0, y=1):
        return logistic_loss(np.array(theta), b, np.array([[3, 1]]), np.array([y]), 0)

    prose.says(r"\sigma(z) | {} | {} | {} | {} | {}", *sigmoid(np.array([-4, -1, 0, 1, 4])))
    p, (before, gradient, _), perturbed_loss = (
        sigmoid(0.5),
        compute_loss([0.5, -1]),
        compute_loss([0.501, -1])[0],
    )
    prose.says(r"z = 0.5 and \sigma(z) = {}", p)
    prose.says(r"costs -\ln {} = {} if it is positive", p, before)
    prose.says(r"and -\ln {} = {} if not", 1 - p, compute_loss([0.5, -1], y=0)[0])
    prose.says("review falls from {} to {}", before, perturbed_loss)
    prose.says("{{} - {}}{0.001} = {}", perturbed_loss, before, (perturbed_loss - before) / 0.001)
    prose.says(r"({} - 1) \times 3 = {}", p, gradient[0])
    theta, b = check.exercises["gradient_step"].solution([0.5, -1], 0, [3, 1], 1, 0.1)
    prose.says(
        "to ({}, {}), and b to {}. Its loss falls to {}", *theta, b, compute_loss(theta, b)[0]
    )
    prose.says("become {}, {} and 1", exp(2), exp(1))
    prose.says("those are {}, {} and {}", *softmax(np.array([2, 1, 0])))


def test_prose_matches_toy_review_losses():
    explorer = classification.by_hand()
    for preset, phrase in [("All right", "is still {}"), ("Twice as sure", "the loss to {}")]:
        explorer.preset(preset)
        *reviews, total = get_figures(explorer.draw(**explorer.values))[1].rows
        assert all(get_cell_value(row[-1]) < log(2) for row in reviews)
        prose.says(phrase, get_cell_value(total[-1]))
    record = classification.descent()._record
    default_losses, small_rate_losses, large_rate_losses = (
        [step[2] for step in record(rate, 0)] for rate in (0.1, 0.01, 1)
    )
    assert (
        max(np.diff(default_losses)) < 0 < max(np.diff(large_rate_losses[:12]))
        and small_rate_losses[-1] > 1.5 * default_losses[-1]
    )
    assert np.abs(record(0.1, 1)[-1][3]).max() < 0.01 < np.abs(record(0.1, 0)[-1][3]).max()


def test_prose_matches_word_weights(splits, bayes):
    prose.says("warm votes {} in favour", compute_log_ratio(bayes, "warm"))
    puzzle = splits[0].tokenize("A warm and witty film, if a little too long.")
    assert min(puzzle, key=lambda word: compute_log_ratio(bayes, word)) == "too"
    assert bayes.predict([puzzle]) == ["positive"]
    assert (
        compute_log_ratio(bayes, "seagal")
        < compute_log_ratio(bayes, "bad")
        < compute_log_ratio(bayes, "movie")
        < 0
    )
    assert compute_log_ratio(bayes, "film") > 0


def test_prose_matches_language_and_author_predictions(real):
    real("udhr")
    explorer = classification.languages()
    assert next(iter(get_rows(explorer, "language"))) == "German"
    explorer.preset("Portuguese")
    assert get_rows(explorer, "language")["Spanish"][0] > 0.99
    explorer.preset("One word")
    assert list(get_rows(explorer, "language"))[:2] in (
        ["English", "French"],
        ["French", "English"],
    )

    words = real("inaugural").documents["1793-Washington"].split()
    prose.says("only {} words long", len(words))
    explorer = classification.authors()

    def count_correct():
        return sum([author] == guess for author, guess in get_rows(explorer, "guess").items())

    guesses = [guess for (guess,) in get_rows(explorer, "guess").values()]
    assert set(guesses) == {"Washington"}
    prose.says("{} American presidents", len(guesses))
    prose.says("and {} of {} is right", count_correct(), len(guesses))
    explorer.preset("Share it")
    prose.says("and {} of {} are right", count_correct(), 17)


def test_prose_matches_evaluation_scores(splits, bayes):
    train, dev, test = splits
    explorer = classification.threshold(bayes, dev)
    strict = get_rows(explorer, "measure")
    explorer.preset("Even")
    even = get_rows(explorer, "measure")
    assert strict["precision"][1] > even["precision"][1] and strict["recall"][1] < even["recall"][1]
    explorer.preset("A rare class")
    rare = get_rows(explorer, "measure")
    prose.says("precision falls from {} to {}", even["precision"][1], rare["precision"][1])
    explorer.preset("Always say no")
    scores = get_rows(explorer, "measure")
    prose.says("then {} accurate, with an F1 of {}", scores["accuracy"][1], scores["F1"][1])
    folds = cross_validate(bayes, train.documents, train.labels)
    prose.says("are {} points apart", 100 * np.ptp(folds))
    logistic = lm.LogisticRegression().fit(train.documents, train.labels)
    accuracies = [
        model.evaluate(test.documents, test.labels).accuracy for model in (bayes, logistic)
    ]
    prose.says("naive Bayes scores {} and logistic regression {}", *accuracies)


def test_prose_matches_paired_bootstrap(splits, bayes):
    train, dev, test = splits

    def mark_predictions(model, split):
        return np.array(model.predict(split.documents)) == split.labels

    logistic = lm.LogisticRegression().fit(train.documents, train.labels)
    a, b = mark_predictions(bayes, test), mark_predictions(logistic, test)
    result = lm.compute_paired_bootstrap(a, b)
    prose.says("is {} points, and its 95%", 100 * result.mean_difference)
    prose.says("runs from {} to {} points", *(100 * np.array(result.interval)))
    prose.says("p-value is {}, so", result.p_value)
    prose.says("Of the {} test reviews", len(a))
    prose.says("On {} reviews the interval", len(a[::8]))
    explorer = classification.explore_bootstrap(a, b, train.corpus)
    assert "excludes" in explorer.picture
    explorer.preset("A small test set")
    assert "includes" in explorer.picture and a[::8].mean() < b[::8].mean()
    result = lm.compute_paired_bootstrap(
        mark_predictions(bayes, dev), mark_predictions(logistic, dev)
    )
    prose.says("about {} points either side", 100 * np.ptp(result.interval) / 2)
    assert result.p_value > 0.5
    models = [
        cls().fit(train.documents[::16], train.labels[::16])
        for cls in (lm.NaiveBayes, lm.LogisticRegression)
    ]
    assert lm.compute_paired_bootstrap(*(mark_predictions(m, dev) for m in models)).interval[0] > 0


def test_prose_matches_penalties_and_learning_curves(splits):
    train, dev, _ = splits
    models = {
        l2: lm.LogisticRegression(l2).fit(train.documents, train.labels)
        for l2 in classification.scoring.PENALTIES
    }
    dev_accuracies = {
        l2: model.evaluate(dev.documents, dev.labels).accuracy for l2, model in models.items()
    }
    train_accuracy = models[0.01].evaluate(train.documents, train.labels).accuracy
    prose.says(
        "gets {} of its training text right, and only {} of new",
        train_accuracy,
        dev_accuracies[0.01],
    )
    prose.says(
        r"best at \lambda = {}, with {}",
        max(dev_accuracies, key=dev_accuracies.get),
        max(dev_accuracies.values()),
    )
    explorer = classification.learning_curves(train, dev)
    bayes, logistic = get_rows(explorer, "model").values()
    for accuracy, _ in bayes, logistic:
        prose.says("both are right {} of the time", accuracy)
    prose.says("a mean probability of {}", bayes[1])
    prose.says("Logistic regression says {}", logistic[1])
    explorer.preset("Little text")
    bayes, logistic = get_rows(explorer, "model").values()
    assert bayes[0] > logistic[0] + 0.02


def test_prose_matches_negation_and_domain_errors(splits, bayes):
    train = splits[0]
    not_good = bayes.probabilities([train.tokenize("This film is not good.")])[0]
    prose.says("toss-up: {} each way", not_good[0])
    explorer = classification.negation(train)
    explorer.set(bigrams=True)
    assert "Verdict: <b>negative" in explorer.picture
    for preset, expected in [("Never dull", "negative"), ("Hopes dashed", "positive")]:
        explorer.preset(preset)
        assert f"Verdict: <b>{expected}" in explorer.picture
    films, products = (read_labelled(f"sample-{name}") for name in ("reviews", "products"))
    prose.says("gets {} of the film", bayes.evaluate(films.documents, films.labels).accuracy)
    prose.says("{} of the product", bayes.evaluate(products.documents, products.labels).accuracy)
    assert not {"mattress", "rust"} & bayes.vocabulary.keys()
    assert (
        max(compute_log_ratio(bayes, "thin"), compute_log_ratio(bayes, "flat"))
        < -1
        < 1
        < compute_log_ratio(bayes, "unpredictable")
    )


@pytest.mark.parametrize(
    "script",
    ["markup", *(pytest.param(s, marks=pytest.mark.slow) for s in ("Hindi", "Chinese", "emoji"))],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_lesson_runs_on_minimum_labelled_corpus(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, words = Random(0), [*ODD_TEXTS[script].split(), "one", "two"]
    labels = ["<s>", "$b$", words[0]] * 10
    lines = [f"{label}\t{' '.join(rng.choices(words, k=6))}\n" for label in labels]
    (tmp_path / "mine.tsv").write_text("".join(lines), encoding="utf-8")
    texts.set_chosen_source("mine.tsv")
    all_explorers = find_explorers(list(run_lesson_cells(find_lesson("05b"))))
    assert "mine.tsv" in all_explorers[0].title
    for explorer in all_explorers:
        assert not explorer.advice, explorer.title
        drive_explorer(explorer, list_interactions(explorer))
