"""Classifiers on development text: by threshold, by penalty and by the amount of training text."""

from typing import Any

import numpy as np

from lmcore.classify import Classifier, LogisticRegression, NaiveBayes, precision_recall_f1
from lmcore.corpora import Labelled
from lmcore.explore import kit
from lmcore.explore.classification.pictures import render_top_words
from lmcore.explore.kit import Axis, Chart, Explorer, explorer
from lmcore.progress import track_progress
from lmcore.table import Table, number

THRESHOLDS = [0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1]
PENALTIES = [0.01, 0.1, 1, 10, 100]


@explorer
def threshold(model: Classifier, dev: Labelled) -> Explorer:
    """Trade precision for recall, on a class that is common or rare."""
    target_class, P = model.classes[-1], model.probabilities(dev.documents)[:, -1]
    gold = np.array(dev.labels) == target_class

    def count_confusions(cutoff: float, rare: bool) -> list[int]:
        is_included = ~gold | (gold.cumsum() % 20 == 1) | (not rare)
        is_predicted, is_target = P[is_included] > cutoff, gold[is_included]
        return [
            int((g & c).sum())
            for g in (is_target, ~is_target)
            for c in (is_predicted, ~is_predicted)
        ]

    def render_picture(cutoff: float, rare: bool) -> Any:
        y_axis = Axis("score", limits=(0, 1), format=".0%")
        chart = Chart(dev.corpus.title, Axis("threshold", limits=(0, 1)), y_axis, 400, 310)
        curves: dict[str, list[float]] = {"precision": [], "recall": []}
        for tp, fn, fp, _ in (count_confusions(t, rare) for t in THRESHOLDS):
            curves["precision"].append(tp / (tp + fp) if tp + fp else np.nan)
            curves["recall"].append(tp / (tp + fn))
        for name, curve in curves.items():
            chart.line(THRESHOLDS, curve, name)
        chart.rule(x=cutoff)
        tp, fn, fp, tn = count_confusions(cutoff, rare)
        class_names = [target_class, model.classes[0] if len(model.classes) == 2 else "another"]
        matrix = kit.heatmap(
            class_names, class_names, [[tp, fn], [fp, tn]], corner="gold ↓ called →"
        )
        precision, recall, f1 = precision_recall_f1(tp, fp, fn)
        total = tp + fn + fp + tn
        rows = [
            ["precision", f"{tp:,} of {tp + fp:,}", number(precision if tp + fp else None, ".1%")],
            ["recall", f"{tp:,} of {tp + fn:,}", number(recall, ".1%")],
            ["F1", "", number(f1, ".1%")],
            ["accuracy", f"{tp + tn:,} of {total:,}", number((tp + tn) / total, ".1%")],
        ]
        return kit.beside(chart, kit.stack(matrix, Table(["measure", "counts", "score"], rows)))

    return Explorer(
        f"Say “{target_class}” when its probability is above the threshold",
        render_picture,
        cutoff=kit.scale("Threshold", THRESHOLDS, 0.9),
        rare=kit.toggle(f"Make “{target_class}” rare"),
        presets={
            "Even": {"cutoff": 0.5},
            "Miss little": {"cutoff": 0.05},
            "A rare class": {"cutoff": 0.5, "rare": True},
            "Always say no": {"cutoff": 1, "rare": True},
        },
    )


@explorer
def regularization(train: Labelled, dev: Labelled) -> Explorer:
    """Accuracy on training and development text, and the largest weights, by the L2 penalty."""
    splits = {"training": train, "development": dev}
    accuracy, words = {}, {}
    for l2 in track_progress("Training", PENALTIES):
        model = LogisticRegression(l2).fit(train.documents, train.labels)
        accuracy[l2] = [model.evaluate(p.documents, p.labels).accuracy for p in splits.values()]
        words[l2] = kit.beside(
            *(render_top_words(model, c, 4) for c in (len(model.classes) - 1, 0))
        )

    def render_picture(l2: float) -> Any:
        x_axis = Axis("penalty λ", True, ticks={p: f"{p:g}" for p in PENALTIES})
        title = f"Logistic regression: {train.corpus.title}"
        chart = Chart(title, x_axis, Axis("accuracy", format=".0%"), height=250)
        for i, (name, colour) in enumerate(zip(splits, [kit.GREEN, kit.PINK])):
            chart.line(PENALTIES, [accuracy[p][i] for p in PENALTIES], name, colour)
            chart.mark_point(l2, accuracy[l2][i], colour)
        template = "{:.1%} right on the training text, and <b>{:.1%}</b> on the development text."
        return kit.stack(chart, kit.note(template, *accuracy[l2]), words[l2])

    return Explorer(
        "How strong a penalty?",
        render_picture,
        l2=kit.scale("Penalty λ", PENALTIES, PENALTIES[0]),
        presets={"The default": {"l2": 1}, "Too strong": {"l2": PENALTIES[-1]}},
    )


@explorer
def learning_curves(train: Labelled, dev: Labelled) -> Explorer:
    """Both models' accuracy, and how sure they are, by the amount of training text."""
    model_classes = {"naive Bayes": NaiveBayes, "logistic regression": LogisticRegression}
    results_by_size: dict[int, dict[str, tuple[float, float]]] = {}
    for stride in track_progress("Training", (64, 16, 4, 2, 1)):
        documents, labels = train.documents[::stride], train.labels[::stride]
        if set(labels) == set(train.labels) and any(documents):
            results_by_size[len(labels)] = {}
            for name, model_class in model_classes.items():
                model = model_class().fit(documents, labels)
                mean_confidence = model.probabilities(dev.documents).max(axis=1).mean()
                results_by_size[len(labels)][name] = (
                    model.evaluate(dev.documents, dev.labels).accuracy,
                    mean_confidence,
                )
    sizes = list(results_by_size)

    def render_picture(size: int) -> Any:
        x_axis = Axis("training documents", True, ticks={s: f"{s:,}" for s in sizes})
        title = f"Development text: {train.corpus.title}"
        chart = Chart(title, x_axis, Axis("accuracy", format=".0%"), height=270)
        for name, colour in zip(model_classes, [kit.GREEN, kit.PINK]):
            chart.line(sizes, [results_by_size[s][name][0] for s in sizes], name, colour)
            chart.mark_point(size, results_by_size[size][name][0], colour)
        rows = [
            [name, *(number(x, ".1%") for x in results_by_size[size][name])]
            for name in model_classes
        ]
        columns = ["model", "accuracy", "mean probability that it gave its verdicts"]
        return kit.stack(chart, Table(columns, rows))

    return Explorer(
        "Counting against fitting",
        render_picture,
        size=kit.scale("Training documents", sizes, sizes[-1]),
        presets={"Little text": {"size": sizes[:2][-1]}},
    )
