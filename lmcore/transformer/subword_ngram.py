"""A Kneser-Ney model with exactly GPT-2's outcomes, so that their bits are comparable."""

from collections.abc import Iterable, Sequence
from reprlib import repr as brief
from typing import Self

import numpy as np

from lmcore.checks import validate_int
from lmcore.errors import InputError, ShapeError
from lmcore.ngram import NgramModel
from lmcore.ngram.entropy import surprisal
from lmcore.subword.tokenizer import Tokenizer
from lmcore.text import BOS, EOS, UNK
from lmcore.transformer.language_model import Predictor, SubwordLanguageModel


class SubwordNgramModel(SubwordLanguageModel):
    """A Kneser-Ney `NgramModel` over a tokenizer's tokens, with the same methods as GPT-2.

    Each text is one sequence, so a history continues across sentences. ``<|endoftext|>`` serves as
    both ``<s>`` and ``</s>``.

    Parameters
    ----------
    tokenizer : Tokenizer
        A fitted, byte-level tokenizer, such as ``gpt.tokenizer``.
    order : int
        The length of the n-grams, from 1 to 10.

    Attributes
    ----------
    model : NgramModel
        The underlying model, whose words are the tokens' readable names.

    Raises
    ------
    InputError
        If `order` is out of range, or `tokenizer` is not a fitted, byte-level tokenizer.

    Examples
    --------
    >>> import lmcore as lm
    >>> tokenizer = lm.BPE(260).fit("the time machine, the time")
    >>> ngram = SubwordNgramModel(tokenizer, order=3).fit(["the time machine", "the time"])
    >>> ngram.generate_text("the time m", temperature=0)
    'the time machine'
    """

    def __init__(self, tokenizer: Tokenizer, order: int = 4) -> None:
        super().__init__(tokenizer)
        # No readable name contains a space, so adding one keeps a token distinct from the markers.
        self._words = [f"{name} " if name in (BOS, EOS, UNK) else name for name in self.vocabulary]
        self._words[self.end_id] = EOS
        # No token is unknown. The byte 0xFF, which UTF-8 never uses, takes the probability that
        # NgramModel reserves for <unk>, so the distribution over the tokens sums to 1.
        if b"\xff" in tokenizer.pieces:
            self._words[tokenizer.pieces.index(b"\xff")] = UNK
        self.model = NgramModel(order, vocabulary=[w for w in self._words if w not in (EOS, UNK)])

    @property
    def name(self) -> str:
        """The name to display."""
        return f"Kneser-Ney {self.model.order}-gram"

    def _split_documents(self, ids: Sequence[int]) -> list[list[str]]:
        documents: list[list[str]] = [[]]
        for token_id in ids:
            if token_id == self.end_id:
                documents.append([])
            else:
                documents[-1].append(self._words[token_id])
        return documents

    def fit(self, texts: str | Iterable[str]) -> Self:
        """Count the n-grams of `texts`.

        Parameters
        ----------
        texts : str or iterable of str
            One document, or several.

        Returns
        -------
        SubwordNgramModel
            This model.

        Raises
        ------
        InputError
            If `texts` contains no text, or is a mapping.
        """
        if isinstance(texts, dict):
            raise ShapeError(f"texts is a dict, {brief(texts)}. Pass texts.values().")
        encoded = self.tokenizer.encode_all([texts] if isinstance(texts, str) else texts)
        if not (documents := [d for ids in encoded for d in self._split_documents(ids) if d]):
            raise InputError(f"texts must contain some text, but it is {brief(texts)}.")
        self.model.fit(documents)
        return self

    def score_ids(self, ids: Sequence[int]) -> np.ndarray:
        documents = self._split_documents(self._validate_ids(ids))
        return surprisal(self.model.token_probs(documents)[:-1])

    def create_predictor(self) -> Predictor:
        model = self.model
        model_ids = np.array(model.vocabulary.encode(self._words))

        def predict(ids: Sequence[int], count: int = 1) -> np.ndarray:
            count, rows = validate_int("count", count, 1, len(ids) + 1), []
            for end in range(len(ids) - count + 1, len(ids) + 1):
                recent_ids = self._validate_ids(ids[max(end - model.order, 0) : end])
                history = [BOS, *self._split_documents(recent_ids)[-1]]
                rows.append(model.distribution(history).p[model_ids])
            return np.array(rows)

        return predict

    def __repr__(self) -> str:
        return f"Subword{self.model!r}"
