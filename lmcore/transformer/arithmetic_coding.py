"""Arithmetic coding: a language model turns a text into bits, and those bits into the text.

The interval is held in exact fractions, so there is no renormalization, and time grows faster than
the text. The decoder must compute bit-identical probabilities, so both sides call the model one
token at a time. A code may not decode on another processor.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from reprlib import repr as brief
from typing import NamedTuple

import numpy as np

from lmcore.checks import validate_int
from lmcore.errors import InputError
from lmcore.transformer.language_model import Predictor, SubwordLanguageModel

MAX_TOKEN_COUNT = 2000
TOTAL = 2**40  # Probabilities are rounded to multiples of 1 / TOTAL.


def compute_boundaries(p: np.ndarray) -> np.ndarray:
    """Divide the range from 0 to TOTAL among the outcomes, with at least 1 for each."""
    shares = 1 + (p / p.sum() * (TOTAL - len(p))).astype(np.int64)
    shares[shares.argmax()] += TOTAL - shares.sum()  # the remainder after rounding down
    return np.concatenate([[0], shares.cumsum()])


def narrow_intervals(ids: Sequence[int], predict: Predictor) -> Iterator[tuple[Fraction, Fraction]]:
    """Yield the interval's lower end and its width, after each token."""
    low, width = Fraction(0), Fraction(1)
    for i, token in enumerate(ids):
        start, end = compute_boundaries(predict(ids[:i])[0])[token : token + 2].tolist()
        low += width * start / TOTAL  # skip the tokens that come before this one
        width *= Fraction(end - start, TOTAL)  # multiply by this token's probability
        yield low, width


def choose_bits(low: Fraction, width: Fraction) -> str:
    """Return the digits of a binary fraction that lies in the interval, whatever digits follow."""
    bit_count = (math.ceil(1 / width) - 1).bit_length() + 1  # log2(1 / width), rounded up, plus 1
    return f"{math.ceil(low * 2**bit_count):0{bit_count}b}"


class ArithmeticCode(NamedTuple):
    """An encoded text. The decoder needs the number of tokens to know where to stop."""

    bits: str
    token_count: int


def compress_text(model: SubwordLanguageModel, text: str) -> ArithmeticCode:
    """Encode `text` in at most about 2 bits more than its total surprisal.

    Parameters
    ----------
    model : GPT2 or SubwordNgramModel
        The model that supplies the probabilities.
    text : str
        A text of 1 to 2,000 tokens.

    Returns
    -------
    ArithmeticCode
        A string of 0s and 1s, and the number of tokens.

    Raises
    ------
    InputError
        If `text` is empty or too long.

    Examples
    --------
    >>> import lmcore as lm
    >>> model = lm.SubwordNgramModel(lm.BPE(256).fit("ab"), order=2).fit(["ab" * 10])
    >>> code = compress_text(model, "abab")
    >>> len(code.bits) < 8, decompress_text(model, *code)
    (True, 'abab')
    """
    ids = model.tokenizer.encode(text)
    validate_int("The number of tokens in text", len(ids), 1, MAX_TOKEN_COUNT)
    *_, (low, width) = narrow_intervals(ids, model.create_predictor())
    return ArithmeticCode(choose_bits(low, width), len(ids))


def decompress_text(model: SubwordLanguageModel, bits: str, token_count: int) -> str:
    """Decode the result of `compress_text`.

    Parameters
    ----------
    model : GPT2 or SubwordNgramModel
        The model that encoded the text. Any other gives a different text.
    bits : str
        A string of 0s and 1s.
    token_count : int
        The number of tokens to decode. Decoding also stops at an outcome that is not a token.

    Returns
    -------
    str
        The text.

    Raises
    ------
    InputError
        If `bits` contains another character, or `token_count` is not from 1 to 2,000.
    """
    if not isinstance(bits, str) or not bits or bits.strip("01"):
        raise InputError(f"bits must be a string of 0s and 1s, but it is {brief(bits)}.")
    point, predict = Fraction(int(bits, 2), 2 ** len(bits)), model.create_predictor()
    ids: list[int] = []
    for _ in range(validate_int("token_count", token_count, 1, MAX_TOKEN_COUNT)):
        boundaries = compute_boundaries(predict(ids)[0])
        token = int(boundaries.searchsorted(int(point * TOTAL), side="right")) - 1
        if token >= len(model.tokenizer):
            break
        start, end = boundaries[token : token + 2].tolist()
        point = (point * TOTAL - start) / (end - start)  # the position within this token's range
        ids.append(token)
    return model.tokenizer.decode(ids)
