"""A document's tokens, each with its vote between two classes."""

from collections.abc import Sequence

import numpy as np

from lmcore.classify import Classifier
from lmcore.explore import kit
from lmcore.table import Cell, Html


def format_signed(value: float) -> Cell:
    return Cell(f"{round(value, 2) + 0:+.2f}".replace("-", "−"), float(value))


def format_probability(probability: float) -> str:
    """Rounding must not make a probability look like a certainty."""
    return (
        "over 99.9%"
        if probability > 0.999
        else "under 0.1%"
        if probability < 0.001
        else f"{probability:.1%}"
    )


def render_votes(model: Classifier, tokens: Sequence[str], verdict: bool = True) -> Html:
    """Render each token's log odds. Of over two classes, the two highest-scoring are compared."""
    probabilities, scores = model.probabilities([tokens])[0], model.scores([tokens])[0]
    ranked = np.argsort(-scores.round(9), kind="stable")
    positive_index, negative_index = ranked[:2] if len(ranked) > 2 else (1, 0)
    rows = {t: model.weights[model.vocabulary[t]] for t in tokens if t in model.vocabulary}
    vote = {token: row[positive_index] - row[negative_index] for token, row in rows.items()}

    def render_chip(token: str) -> Html:
        if token not in vote:
            return kit.chip(token, kit.GREY, "unknown", 0.15)
        colour = kit.BLUE if vote[token] > 0 else kit.ORANGE
        return kit.chip(
            token, colour, format_signed(vote[token]), min(0.06 + abs(vote[token]) / 5, 0.5)
        )

    chips = kit.chips(map(render_chip, tokens), ("token", "vote"))
    if not verdict:
        return chips
    class_names, prior = (
        (model.classes[positive_index], model.classes[negative_index]),
        model.bias[positive_index] - model.bias[negative_index],
    )
    log_odds = scores[positive_index] - scores[negative_index]
    return kit.stack(
        kit.note("Blue (+) votes for <b>{}</b>, and orange (−) for <b>{}</b>.", *class_names),
        chips,
        kit.formula(
            "log odds = {} from the priors, {} from the tokens = <b>{}</b><br>"
            "Verdict: <b>{}</b>, with probability {}",
            *map(format_signed, (prior, log_odds - prior, log_odds)),
            model.classes[ranked[0]],
            format_probability(probabilities[ranked[0]]),
        ),
    )


def render_top_words(model: Classifier, c: int, word_count: int = 6) -> Html:
    """Render the words whose weight for class c most exceeds that for any other class."""
    margins = model.weights[:, c] - np.delete(model.weights, c, axis=1).max(axis=1)
    words, top_indices = (
        list(model.vocabulary),
        np.argsort(-margins.round(6), kind="stable")[:word_count],
    )
    is_negative = len(model.classes) == 2 and c == 0
    colour, sign = (kit.ORANGE, -1) if is_negative else (kit.BLUE, 1)
    chips = [kit.chip(words[w], colour, format_signed(sign * margins[w])) for w in top_indices]
    heading = kit.aside(f"Strongest for {model.classes[c]}")
    return kit.join([heading, kit.chips(chips, ("word", "weight"))])
