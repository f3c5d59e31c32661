"""The interface that GPT-2 and the n-gram model share: score a text, and generate one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from reprlib import repr as brief
from typing import Protocol

import numpy as np

from lmcore.checks import validate_float, validate_int
from lmcore.errors import InputError, ShapeError
from lmcore.ngram.model import MAX_GENERATED
from lmcore.ngram.sampling import draw, keep_top, nucleus, temper
from lmcore.progress import track_progress
from lmcore.subword.tokenizer import Tokenizer

END_OF_TEXT = "<|endoftext|>"


class Predictor(Protocol):
    """Maps token ids to the next token's distribution after each of their last `count` prefixes.

    The result has shape (count, outcomes), and its last row follows all of `ids`.
    """

    def __call__(self, ids: Sequence[int], count: int = 1) -> np.ndarray: ...


def adjust_probs(
    p: np.ndarray, temperature: float, top_k: int | None = None, top_p: float | None = None
) -> np.ndarray:
    """Apply top-k, temperature and top-p to `p`, in the same order as `NgramModel.generate`."""
    if temperature == 0:  # `temper` gives the same result, but sorts the whole vocabulary.
        return (np.arange(len(p)) == p.argmax()).astype(float)
    p = temper(keep_top(p, top_k) if top_k else p, temperature)
    return nucleus(p, top_p) if top_p else p


def create_rng(seed: int | None) -> np.random.Generator:
    """Validate `seed`, and create a random number generator from it."""
    return np.random.default_rng(None if seed is None else validate_int("seed", seed, 0))


class SubwordLanguageModel(ABC):
    """A language model over the tokens of a byte-level tokenizer.

    Parameters
    ----------
    tokenizer : Tokenizer
        A fitted tokenizer over bytes, so that every text has an exact encoding.

    Attributes
    ----------
    end_id : int
        The id of ``<|endoftext|>``, which precedes a text's first token and ends generation. It is
        ``len(tokenizer)`` if the tokenizer has no such token.
    vocabulary : list of str
        The readable name of each outcome, by id.

    Raises
    ------
    InputError
        If `tokenizer` is not a fitted, byte-level tokenizer.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        if not isinstance(tokenizer, Tokenizer):
            raise ShapeError(
                f"tokenizer must be a tokenizer, like gpt.tokenizer, but it is {brief(tokenizer)}."
            )
        if tokenizer.spelling.characters:
            raise InputError(
                f"tokenizer is {tokenizer}, which cannot encode every text exactly. "
                "Fit one with alphabet='bytes'."
            )
        self.tokenizer = tokenizer
        self.end_id = tokenizer.special.get(END_OF_TEXT, len(tokenizer))
        self.vocabulary = tokenizer.vocabulary + [END_OF_TEXT] * (self.end_id == len(tokenizer))

    @abstractmethod
    def score_ids(self, ids: Sequence[int]) -> np.ndarray:
        """Compute the surprisal in bits of each of a text's token ids."""

    @abstractmethod
    def create_predictor(self) -> Predictor:
        """Create a `Predictor`, which may cache the work that successive calls share."""

    def _validate_ids(self, ids: Sequence[int]) -> list[int]:
        array = np.asarray(ids)
        if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
            raise ShapeError(f"ids must be a list of integers, but it is {brief(ids)}.")
        if (invalid := array[(array < 0) | (array >= len(self.vocabulary))]).size:
            raise InputError(
                f"ids must be from 0 to {len(self.vocabulary) - 1:,}, but one is {invalid[0]}."
            )
        return array.tolist()

    def compute_next_probs(self, prefix: str) -> np.ndarray:
        """Compute the distribution of the token that follows `prefix`.

        Parameters
        ----------
        prefix : str
            The start of a text. It may be empty.

        Returns
        -------
        ndarray
            The probability of each outcome in `vocabulary`.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.SubwordNgramModel(lm.BPE(256).fit("ab"), order=2).fit(["ab" * 10])
        >>> model.vocabulary[model.compute_next_probs("a").argmax()]
        'b'
        """
        return self.create_predictor()(self.tokenizer.encode(prefix))[0]

    def compute_surprisals(self, text: str) -> list[tuple[str, float]]:
        """Compute the surprisal of each token of `text`.

        The first token follows ``<|endoftext|>``, and the end of the text is not scored.

        Parameters
        ----------
        text : str
            The text to score, of any length.

        Returns
        -------
        list of (str, float)
            Each token's readable name, in which a space is ␣, and its surprisal in bits.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.SubwordNgramModel(lm.BPE(256).fit("ab"), order=2).fit(["ab" * 10])
        >>> [token for token, bits in model.compute_surprisals("a b")]
        ['a', '␣', 'b']
        """
        ids = self.tokenizer.encode(text)
        return list(zip([self.vocabulary[i] for i in ids], self.score_ids(ids).tolist()))

    def compute_bits_per_byte(self, text: str) -> float:
        """Compute the total surprisal of `text`, divided by its length in UTF-8 bytes.

        Parameters
        ----------
        text : str
            The text to score.

        Returns
        -------
        float
            Bits per byte, which is comparable between models with different tokenizers.

        Raises
        ------
        InputError
            If `text` is empty.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.SubwordNgramModel(lm.BPE(256).fit("ab"), order=2).fit(["ab" * 10])
        >>> model.compute_bits_per_byte("abab") < 2 < model.compute_bits_per_byte("xyz")
        True
        """
        if not (ids := self.tokenizer.encode(text)):
            raise InputError("text is empty, so it has no bits per byte. Pass some text.")
        return float(self.score_ids(ids).sum()) / len(text.encode("utf-8", "surrogatepass"))

    def generate_text(
        self,
        prompt: str = "",
        *,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float | None = None,
        seed: int | None = None,
        max_tokens: int = 40,
    ) -> str:
        """Continue `prompt` until ``<|endoftext|>`` is sampled, or for `max_tokens` tokens.

        Parameters
        ----------
        prompt : str
            The start of the text.
        temperature : float
            0 is greedy decoding, and 1 samples from the model's own distribution.
        top_k : int, optional
            Sample only from this many of the most probable tokens.
        top_p : float, optional
            Sample only from the most probable tokens whose probabilities sum to this.
        seed : int, optional
            Makes the result repeatable.
        max_tokens : int
            The maximum number of tokens to add.

        Returns
        -------
        str
            The prompt and its continuation.

        Raises
        ------
        InputError
            If a parameter is out of its range.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.SubwordNgramModel(lm.BPE(256).fit("ab"), order=2).fit(["ab" * 10])
        >>> model.generate_text("a", temperature=0, max_tokens=3)
        'abab'
        """
        temperature = validate_float("temperature", temperature, 0)
        top_k = None if top_k is None else validate_int("top_k", top_k, 1)
        top_p = None if top_p is None else validate_float("top_p", top_p, 1e-9, 1)
        max_tokens = validate_int("max_tokens", max_tokens, 0, MAX_GENERATED)
        rng, ids, predict = create_rng(seed), self.tokenizer.encode(prompt), self.create_predictor()
        with track_progress("Generating", total=max_tokens, unit=" tokens") as bar:
            for _ in range(max_tokens):
                next_id = draw(adjust_probs(predict(ids)[0], temperature, top_k, top_p), rng)
                if next_id == self.end_id:
                    break
                ids.append(next_id)
                bar.update()
        return self.tokenizer.decode(ids)
