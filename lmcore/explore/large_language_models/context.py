"""What each model gains from a longer context."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import explorer
from lmcore.explore.large_language_models.rendering import (
    encode_typed_text,
    get_model_colour,
    list_models,
    render_missing_model,
)
from lmcore.ngram.trie import MAX_ORDER
from lmcore.progress import track_progress
from lmcore.table import Table, number
from lmcore.transformer import GPT2, SubwordNgramModel

CONTEXT_SIZES = (1, 2, 3, 4, 8, 16)
SAMPLE_COUNT = 100
_OPENING = "The town has a new doctor, and her name is"
_FILLERS = [
    " It rained for most of the week, and rivers rose.",
    " The market stayed open, although few people came to buy.",
    " On Friday the bridge was closed for repairs until the evening.",
    " Several children caught a cold.",
    " By Sunday the sky had cleared, and the fields began to dry.",
    " A farmer slipped in the mud and hurt his knee.",
]
_CLOSING = " Everyone went to see Dr."


def measure_context(
    train: Sequence[str], test: str, ngram: SubwordNgramModel, gpt: GPT2 | None
) -> Table:
    """Score the same 100 evenly spaced tokens of `test`, given each size of context.

    Parameters
    ----------
    train : sequence of str
        The documents from which to count an n-gram model of each order.
    test : str
        The held-out text.
    ngram : SubwordNgramModel
        Supplies the tokenizer.
    gpt : GPT2 or None
        Its column is empty if this is None.

    Returns
    -------
    Table
        For each size: the share of those contexts that occur in `train`, and each model's mean
        surprisal. The n-gram's cells are empty above its maximum order.

    Raises
    ------
    InputError
        If `test` is no longer than the largest context.
    """
    ids = ngram.tokenizer.encode(test)
    if len(ids) <= (first := CONTEXT_SIZES[-1]):
        raise InputError(f"The test text has {len(ids)} tokens, and this needs {first + 1}.")
    targets = np.unique(np.linspace(first, len(ids) - 1, SAMPLE_COUNT).astype(int))
    counted = SubwordNgramModel(ngram.tokenizer, MAX_ORDER - 1).fit(train)
    highest_order_model = counted.model
    training_text = "\0".join(map(_convert_to_string, ngram.tokenizer.encode_all(train)))
    rows = []
    for size in track_progress("Shortening the context", CONTEXT_SIZES):
        ngrams = [ids[i - size : i + 1] for i in targets]
        seen = np.mean([_convert_to_string(row[:-1]) in training_text for row in ngrams])
        ngram_bits = None
        if size < highest_order_model.order:
            counted.model = highest_order_model.with_smoothing(ngram.model.smoothing, size + 1)
            ngram_bits = counted.score_ids(ids)[targets].mean().item()
        gpt_bits = gpt.score_ngrams(ngrams).mean().item() if gpt else None
        cells = number(seen.item(), ".0%"), number(ngram_bits, ".1f"), number(gpt_bits, ".1f")
        rows.append([size, *cells])
    columns = ["tokens of context", "contexts seen in training", "n-gram bits", "GPT-2 bits"]
    return Table(columns, rows, f"Mean surprisal of the same {len(targets)} test tokens")


def _convert_to_string(ids: Sequence[int]) -> str:
    """Map each id to a character other than NUL, so that `in` searches for a sequence of ids."""
    return "".join([chr(token_id + 1) for token_id in ids])


@explorer
def explore_repetition(
    ngram: SubwordNgramModel, gpt: GPT2 | None, example: str = "Zorblat"
) -> kit.Explorer:
    """Compare the bits of a name's first and second mention, with sentences between them."""

    def render_picture(name: str, sentence_count: int, is_introduced: bool) -> Any:
        name = " ".join(kit.entered(name, 40).split())
        name_ids = encode_typed_text(ngram, f" {name}", 20)
        gap = f".{''.join(_FILLERS[:sentence_count])}{_CLOSING}"
        opening_ids, gap_ids = ngram.tokenizer.encode_all([_OPENING, gap])
        first_name = name if is_introduced else "Mary" if name != "Mary" else "Jane"
        first_ids = ngram.tokenizer.encode(f" {first_name}")
        ids = opening_ids + first_ids + gap_ids + name_ids
        labels, totals, colours = [], [], []
        for model in list_models(ngram, gpt):
            bits = model.score_ids(ids)
            mentions = (
                {"first": bits[len(opening_ids) :][: len(first_ids)]} if is_introduced else {}
            )
            mentions["second" if is_introduced else "only"] = bits[-len(name_ids) :]
            for mention, mention_bits in mentions.items():
                labels.append(f"{model.name}, {mention} mention")
                totals.append(mention_bits.sum().item())
                colours.append(get_model_colour(model))
        caption = f"{len(name_ids)} tokens in the name, and {len(gap_ids)} in the gap"
        return kit.stack(
            kit.note("{} <b>{}</b>{} <b>{}</b>", _OPENING, first_name, gap, name),
            kit.bars(labels, totals, ("", "bits"), caption, colours, show="{:.1f}".format),
            render_missing_model(gpt),
        )

    return kit.Explorer(
        "A name, and the same name later",
        render_picture,
        name=kit.textbox("Name", example, wide=False),
        sentence_count=kit.slider("Sentences between", 4, 0, len(_FILLERS)),
        is_introduced=kit.toggle("Mention it first", True),
        presets={"No gap": {"sentence_count": 0}, "Never introduced": {"is_introduced": False}},
    )
