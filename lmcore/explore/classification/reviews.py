"""Naive Bayes on a typed review, and two ways to fool it."""

from typing import Any

from lmcore.classify import Classifier, NaiveBayes, with_bigrams
from lmcore.corpora import Labelled, read_labelled
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.classification.pictures import render_top_words, render_votes
from lmcore.explore.kit import Explorer, explorer

MAX_WORDS = 150
MESSAGES = """\
spam, You have won a free holiday! Claim your prize now.
spam, Cheap watches, free delivery, today only.
spam, Your account is locked. Click here now to claim it.
spam, Win cash every day with this one free trick.
work, The meeting has moved to Tuesday at ten.
work, Please send me your comments on the draft report.
work, The report is due before the budget meeting.
work, Can you review the slides today?
home, Dinner is at seven, and your sister is coming.
home, Can you buy milk and bread on the way home?
home, The dog needs a walk before dinner.
home, Happy birthday! We miss you at home."""


def _build_text_controls(
    model: Classifier,
    train: Labelled,
    example: str | None,
    default: str,
    preset_texts: dict[str, str],
) -> tuple[Any, dict[str, dict[str, Any]]]:
    """Return a text box and presets, with texts that are mostly in the model's vocabulary."""

    def is_suitable(text: str) -> bool:
        known = [token in model.vocabulary for token in train.tokenize(text)]
        return sum(known) > 0.7 * len(known)

    text = kit.example(example, default, kit.short_sentences(train.documents), is_suitable)
    presets = {
        name: {"text": preset_text}
        for name, preset_text in preset_texts.items()
        if is_suitable(preset_text)
    }
    return kit.textbox("Text", text), presets


@explorer
def votes(model: Classifier, train: Labelled, example: str | None = None) -> Explorer:
    """What each word of a typed text adds to the log odds."""
    text_box, presets = _build_text_controls(
        model,
        train,
        example,
        "A warm and witty film, if a little too long.",
        {
            "A bad review": "The jokes are flat and the plot is a mess.",
            "Only the facts": "It is a movie with Steven Seagal.",
            "Say it again": "A warm film, a warm film, a warm film.",
        },
    )
    top_words = kit.beside(
        *(render_top_words(model, c, 5) for c in range(len(model.classes))[::-1])
    )

    def render_picture(text: str) -> Any:
        tokens = kit.entered(train.tokenize(text), MAX_WORDS, "tokens")
        return kit.stack(
            render_votes(model, tokens), top_words if len(model.classes) <= 4 else None
        )

    return Explorer(
        f"Each word's vote: {train.corpus.title}", render_picture, text=text_box, presets=presets
    )


@explorer
def negation(train: Labelled, example: str | None = None) -> Explorer:
    """Sentences whose meaning is in their order, with and without bigrams."""
    unigram_model = NaiveBayes().fit(train.documents, train.labels)
    bigram_model = NaiveBayes().fit(map(with_bigrams, train.documents), train.labels)
    text_box, presets = _build_text_controls(
        unigram_model,
        train,
        example,
        "This film is not good.",
        {
            "Good, not bad": "The film is good, not bad.",
            "Bad, not good": "The film is bad, not good.",
            "Never dull": "It is never dull.",
            "Hopes dashed": "I expected a wonderful, moving film. I did not get one.",
        },
    )

    def render_picture(text: str, bigrams: bool) -> Any:
        tokens = kit.entered(train.tokenize(text), MAX_WORDS, "tokens")
        return (
            render_votes(bigram_model, with_bigrams(tokens))
            if bigrams
            else render_votes(unigram_model, tokens)
        )

    return Explorer(
        f"Word order: {train.corpus.title}",
        render_picture,
        text=text_box,
        bigrams=kit.toggle("Add bigrams"),
        presets=presets,
        keep=["bigrams"],
    )


@explorer
def domains(model: Classifier, train: Labelled) -> Explorer:
    """A sentiment classifier on reviews of films and of products, and its surest mistakes."""
    class_by_label = {str(name).strip().casefold(): name for name in model.classes}
    if len(model.classes) != 2 or class_by_label.keys() != {"negative", "positive"}:
        raise InputError(f"This needs the labels negative and positive, not {model.classes[:5]}.")
    training_documents, results = set(map(tuple, train.documents)), {}
    for domain, name in [("products", "sample-products"), ("films", "sample-reviews")]:
        sample = read_labelled(name)
        if unseen_pairs := [
            p for p in zip(sample.documents, sample.labels) if tuple(p[0]) not in training_documents
        ]:
            documents, labels = (
                [d for d, _ in unseen_pairs],
                [class_by_label[label] for _, label in unseen_pairs],
            )
            minimum_probabilities = model.probabilities(documents).min(axis=1).round(9)
            predictions = zip(minimum_probabilities, model.predict(documents), labels, documents)
            mistakes = sorted(
                prediction for prediction in predictions if prediction[1] != prediction[2]
            )
            results[domain] = model.evaluate(documents, labels), mistakes

    def render_picture(domain: str) -> Any:
        evaluation, mistakes = results[domain]
        rows = [
            kit.join(
                [
                    kit.aside(f"Really {label}, but called {prediction}"),
                    render_votes(model, text, False),
                ]
            )
            for _, prediction, label, text in mistakes[:3]
        ]
        return kit.stack(evaluation, *rows)

    return Explorer(
        f"Trained on {train.corpus.title}, and tried on model-written reviews",
        render_picture,
        domain=kit.choice("Reviews of", list(results)),
    )
