"""Both models' predictions: after one prefix, and along one text."""

from typing import Any

from lmcore.explore import kit
from lmcore.explore.kit import explorer
from lmcore.explore.large_language_models.rendering import (
    encode_typed_text,
    get_model_colour,
    list_models,
    render_missing_model,
    render_surprisals,
)
from lmcore.ngram import entropy
from lmcore.text.frequencies import find_top_indices
from lmcore.transformer import GPT2, SubwordNgramModel

MAX_TOKEN_COUNT = 200
_HISTORY_COUNT = 40  # The number of a prefix's final tokens to display.


@explorer
def explore_next_token(
    ngram: SubwordNgramModel, gpt: GPT2 | None, title: str, example: str | None = None
) -> kit.Explorer:
    """Show both models' distributions after a typed prefix. `title` names the n-gram's corpus."""

    def render_picture(text: str) -> Any:
        ids = encode_typed_text(ngram, text, MAX_TOKEN_COUNT, min_count=0)
        columns = []
        for model in list_models(ngram, gpt):
            p = model.create_predictor()(ids)[0]
            best = find_top_indices(p, 7)
            bars = kit.bars(
                [model.vocabulary[i] for i in best],
                p[best].tolist(),
                ("next token", "probability"),
                f"{model.name}: entropy {entropy(p):.1f} bits",
                [get_model_colour(model)] * len(best),
                top=max(0.5, p.max()),
                width=170,
                show=lambda value: f"{value:.1%}",
            )
            columns.append(bars)
        visible_start = len(ids) - (ngram.model.order - 1)
        chips = [
            kit.chip(ngram.vocabulary[token_id], kit.ORANGE if i >= visible_start else kit.GREY)
            for i, token_id in enumerate(ids)
        ]
        legend = f"The n-gram model, counted from {title}, sees only the orange tokens."
        has_final_space = text.endswith(" ") and bool(text.strip())
        space_advice = kit.message(
            "A space belongs to the token after it, so a prefix that ends in one is unusual. "
            "Delete the space to see the likely words."
        )
        return kit.stack(
            kit.chips(chips[-_HISTORY_COUNT:]) if chips else None,
            kit.beside(*columns),
            space_advice if has_final_space else kit.aside(legend),
            render_missing_model(gpt),
        )

    presets = {
        "Home ground": "The future of our",
        "A set phrase": "We will rebuild our roads and",
        "A distant subject": "The keys to the cabinet",
        "A new topic": "The cat jumped onto the",
    }
    return kit.Explorer(
        "The next token, by two models",
        render_picture,
        text=kit.textbox("Prefix", presets["Home ground"] if example is None else example),
        presets={name: {"text": text} for name, text in presets.items()},
    )


@explorer
def explore_surprisal(
    ngram: SubwordNgramModel,
    gpt: GPT2 | None,
    title: str,
    test: str = "",
    example: str | None = None,
) -> kit.Explorer:
    """Shade a typed text by each model's surprisal. A preset shows the start of `test`."""

    def render_picture(text: str) -> Any:
        ids = encode_typed_text(ngram, text, MAX_TOKEN_COUNT)
        tokens = [ngram.vocabulary[i] for i in ids]
        byte_count, parts = len(text.encode("utf-8", "surrogatepass")), []
        for model in list_models(ngram, gpt):
            bits = model.score_ids(ids)
            name = f"{model.name} of {title}" if model is ngram else model.name
            template = "<b>{}</b>: {:.0f} bits / {} bytes = <b>{:.2f}</b> bits per byte"
            parts.append(kit.note(template, name, bits.sum(), byte_count, bits.sum() / byte_count))
            parts.append(render_surprisals(tokens, bits.tolist(), name))
        return kit.stack(*parts, render_missing_model(gpt))

    presets = {
        "Two halves": "My fellow citizens, we must update the software on our phones.",
        "Old-fashioned": "Fellow-citizens, the preservation of the Union is our solemn duty.",
        "Spanish": "El gato duerme en la cocina.",
    }
    if test:
        presets["The test text"] = ngram.tokenizer.decode(ngram.tokenizer.encode(test)[:36])
    return kit.Explorer(
        "Who is surprised where?",
        render_picture,
        text=kit.textbox("Text", presets["Two halves"] if example is None else example, rows=2),
        presets={name: {"text": text} for name, text in presets.items()},
    )
