"""Naive Bayes on character n-grams, for language identification and authorship attribution."""

from typing import Any

import numpy as np

from lmcore import corpora
from lmcore.classify import NaiveBayes, character_ngrams, likelihood
from lmcore.classify.features import count_features
from lmcore.explore import kit
from lmcore.explore.classification.pictures import format_probability, render_votes
from lmcore.explore.kit import Explorer, explorer
from lmcore.table import Table, number
from lmcore.text.normalization import lower_case
from lmcore.text.tokenizers import standardize

LANGUAGES = corpora.UDHR_LANGUAGES | {"Dutch": "nld", "Italian": "ita"}
K = 0.1
SHARED, OWN = "one for all", "one each"


def _extract_ngrams(text: str, n: int) -> list[str]:
    return character_ngrams(f" {' '.join(lower_case(standardize(text)).split())} ", n)


@explorer
def languages(example: str = "Wo ist der Bahnhof?") -> Explorer:
    """Name the language of a typed text, from one document in each."""
    texts = corpora.load("udhr").documents
    models = {
        n: NaiveBayes(K).fit(
            [_extract_ngrams(texts[code], n) for code in LANGUAGES.values()], [*LANGUAGES]
        )
        for n in (1, 2, 3)
    }

    def render_picture(text: str, n: int) -> Any:
        model, tokens = models[n], _extract_ngrams(kit.entered(text, 200), n)
        if not any(token.strip() and token in model.vocabulary for token in tokens):
            return kit.message(f"None of the {len(LANGUAGES)} languages has any of these n-grams.")
        P = model.probabilities([tokens])[0]
        top_indices = np.argsort(-model.scores([tokens])[0].round(9), kind="stable")[:3]
        names = [model.classes[c] for c in top_indices]
        columns = "language", "posterior, trained on the UDHR"
        bars = kit.bars(names, P[top_indices].tolist(), columns, top=1, show=format_probability)
        return kit.stack(render_votes(model, tokens), bars)

    return Explorer(
        f"Which of {len(LANGUAGES)} languages?",
        render_picture,
        text=kit.textbox("Text", example),
        n=kit.slider("Characters n", 3, 1, 3),
        presets={
            "Finnish": {"text": "Missä on rautatieasema?"},
            "One word": {"text": "station"},
            "Portuguese": {"text": "Onde fica a estação de comboios?"},
        },
        keep=["n"],
    )


@explorer
def authors(n: int = 5) -> Explorer:
    """Learn each president's second inaugural address, and name the author of each first one."""
    addresses: dict[str, list[str]] = {}
    for name, text in corpora.load("inaugural").documents.items():
        year, president = name.split("-")
        # Namesakes of later presidents.
        if year not in ("1905", "1989") and president not in ("Adams", "Harrison"):
            addresses.setdefault(president, []).append(text)
    names = sorted(name for name, texts in addresses.items() if len(texts) > 1)
    first_addresses, second_addresses = (
        [_extract_ngrams(addresses[name][i], n) for name in names] for i in (0, 1)
    )
    shared_model = NaiveBayes(K).fit(second_addresses, names)
    X, _ = count_features(second_addresses + first_addresses, binary=False)
    count, test_counts = X[: len(names)].toarray().T, X[len(names) :]
    total, own_V = count.sum(axis=0), np.count_nonzero(count, axis=0) + 1  # with <unk>
    sizes = {SHARED: np.full(len(names), len(shared_model.vocabulary)), OWN: own_V}
    scores = {
        SHARED: shared_model.scores(first_addresses),
        OWN: test_counts @ np.log(likelihood(count, total, own_V, K)),
    }

    def render_picture(vocabulary: str) -> Any:
        predictions, V = [names[c] for c in scores[vocabulary].argmax(axis=1)], sizes[vocabulary]
        chips = [
            kit.chip(name, kit.GREEN, "✓")
            if name == prediction
            else kit.chip(name, kit.RED, f"✗ {prediction}")
            for name, prediction in zip(names, predictions)
        ]
        rows = [
            [names[c], int(total[c]), int(V[c]), number(inverse_probability, ",.0f")]
            for c in (total.argmin(), total.argmax())
            for inverse_probability in [1 / likelihood(0, total[c], V[c], K)]
        ]
        correct_count = sum(name == prediction for name, prediction in zip(names, predictions))
        return kit.stack(
            kit.note(
                "<b>{} right of {}.</b> Under each author is the guess.", correct_count, len(names)
            ),
            kit.with_numbers(kit.chips(chips), Table(["author", "guess"], zip(names, predictions))),
            Table(
                ["model", f"{n}-grams", "V", f"an unseen {n}-gram has 1 chance in"],
                rows,
                "The models with the least text and the most",
            ),
        )

    return Explorer(
        "Who wrote this inaugural address?",
        render_picture,
        vocabulary=kit.choice("Vocabulary", [OWN, SHARED]),
        presets={"Share it": {"vocabulary": SHARED}},
    )
