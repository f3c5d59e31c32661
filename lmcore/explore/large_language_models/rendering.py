"""What the lesson's explorers share: each model's colour, typed text, and tokens as chips."""

from collections.abc import Sequence

from lmcore.explore import kit
from lmcore.explore.large_language_models.setup import describe_download
from lmcore.table import Html, number
from lmcore.transformer import GPT2, SubwordLanguageModel, SubwordNgramModel

Model = GPT2 | SubwordNgramModel


def list_models(ngram: SubwordNgramModel, gpt: GPT2 | None) -> list[Model]:
    """Return the models that are available."""
    return [ngram] if gpt is None else [ngram, gpt]


def get_model_colour(model: Model) -> str:
    """Return the colour that this kind of model has throughout the lesson."""
    return kit.BLUE if isinstance(model, GPT2) else kit.ORANGE


def render_missing_model(gpt: GPT2 | None) -> Html | None:
    """Render advice in place of GPT-2's half of a picture, if `gpt` is None."""
    return None if gpt else kit.message(f"GPT-2 is missing here. {describe_download()}")


def encode_typed_text(
    model: SubwordLanguageModel, text: str, max_count: int, min_count: int = 1
) -> list[int]:
    """Encode a text box's value, or raise advice if it has too few or too many tokens."""
    return kit.entered(model.tokenizer.encode(text), max_count, "tokens", min_count)


def render_surprisals(tokens: Sequence[str], surprisals: Sequence[float], caption: str) -> Html:
    """Render tokens above their bits, shaded darker for more bits."""
    chips = [
        kit.chip(token, kit.RED, number(bits, ".1f"), 0.75 * min(bits / 20, 1) ** 1.5)
        for token, bits in zip(tokens, surprisals, strict=True)
    ]
    return kit.chips(chips, ("token", "bits"), caption)
