"""Speculative decoding: a cheap model drafts tokens, and an expensive one verifies them at once.

The output has exactly the expensive model's distribution (Leviathan, Kalman and Matias, 2023).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lmcore.checks import validate_float, validate_int
from lmcore.errors import InputError
from lmcore.ngram.model import MAX_GENERATED
from lmcore.ngram.sampling import draw
from lmcore.transformer.language_model import SubwordLanguageModel, adjust_probs, create_rng

MAX_DRAFT_COUNT = 32
Distributions = Sequence[np.ndarray]


def verify_drafts(
    drafts: list[int], q: Distributions, p: Distributions, rng: np.random.Generator
) -> list[int]:
    """Return the accepted drafts and one more token. q is the draft model, and p the target."""
    for i, token in enumerate(drafts):
        if rng.random() >= p[i][token] / q[i][token]:  # rejected
            return [*drafts[:i], draw(np.maximum(p[i] - q[i], 0), rng)]
    return [*drafts, draw(p[-1], rng)]


class SpeculativeStep(NamedTuple):
    """One forward pass of the target model."""

    draft_ids: list[int]
    output_ids: list[int]  # the accepted drafts, and then a token from the target model
    accepted_count: int


def decode_speculatively(
    target: SubwordLanguageModel,
    draft: SubwordLanguageModel,
    prompt: str,
    *,
    draft_count: int = 3,
    temperature: float = 0.0,
    seed: int | None = None,
    max_tokens: int = 40,
) -> list[SpeculativeStep]:
    """Continue `prompt` as `target` would, with tokens that `draft` proposes.

    Parameters
    ----------
    target, draft : GPT2 or SubwordNgramModel
        Two models with the same vocabulary.
    prompt : str
        The start of the text.
    draft_count : int
        The number of tokens to draft for each forward pass of `target`, from 0 to 32.
    temperature, seed, max_tokens
        As for ``generate_text``. Temperature 0 gives the target's greedy continuation.

    Returns
    -------
    list of SpeculativeStep
        One for each forward pass. The last may end in ``<|endoftext|>``.

    Raises
    ------
    InputError
        If the vocabularies differ, or a parameter is out of its range.

    Examples
    --------
    >>> import lmcore as lm
    >>> model = lm.SubwordNgramModel(lm.BPE(256).fit("ab"), order=2).fit(["ab" * 10])
    >>> [step.accepted_count for step in decode_speculatively(model, model, "a", max_tokens=8)]
    [3, 3]
    """
    if target.vocabulary != draft.vocabulary:
        raise InputError("target and draft have different vocabularies. Give them one tokenizer.")
    draft_count = validate_int("draft_count", draft_count, 0, MAX_DRAFT_COUNT)
    temperature = validate_float("temperature", temperature, 0)
    rng, ids = create_rng(seed), target.tokenizer.encode(prompt)
    max_length = len(ids) + validate_int("max_tokens", max_tokens, 0, MAX_GENERATED)
    predict_target, predict_draft = target.create_predictor(), draft.create_predictor()
    steps = []
    while len(ids) < max_length:
        drafts: list[int] = []
        q = []
        while len(drafts) < min(draft_count, max_length - len(ids) - 1):
            q.append(adjust_probs(predict_draft(ids + drafts)[0], temperature))
            drafts.append(draw(q[-1], rng))
            if drafts[-1] == target.end_id:
                break
        p = [adjust_probs(row, temperature) for row in predict_target(ids + drafts, len(q) + 1)]
        output_ids = verify_drafts(drafts, q, p, rng)
        accepted_count = len(output_ids) - 1
        if target.end_id in output_ids:
            del output_ids[output_ids.index(target.end_id) + 1 :]
        steps.append(SpeculativeStep(drafts, output_ids, accepted_count))
        if output_ids[-1] == target.end_id:
            break
        ids += output_ids
    return steps
