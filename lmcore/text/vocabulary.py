"""The fixed list of tokens that a model knows, each with a number."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from lmcore.errors import InputError
from lmcore.text.interning import validate_tokens

UNK, BOS, EOS = "<unk>", "<s>", "</s>"


class Vocabulary:
    """A fixed list of tokens, each with an integer id.

    ``<unk>`` has id 0. The reserved tokens follow, and then the others from most to least
    frequent, with ties in order of first appearance.

    Parameters
    ----------
    tokens : iterable of str, or mapping of str to int
        The tokens of a text, or the count of each type.
    min_count : int, default 1
        The minimum count of a token that is kept.
    max_size : int, optional
        The maximum number of tokens, including the special ones.
    reserved : sequence of str, optional
        Special tokens to include whatever their counts.

    Raises
    ------
    InputError
        If `tokens` is not a list of strings, or `max_size` is too small for the special tokens.

    Examples
    --------
    >>> import lmcore as lm
    >>> vocabulary = lm.Vocabulary("b a c a b a".split(), min_count=2)
    >>> list(vocabulary)
    ['<unk>', 'a', 'b']
    """

    def __init__(
        self,
        tokens: Iterable[str] | Mapping[str, int],
        min_count: int = 1,
        max_size: int | None = None,
        reserved: Sequence[str] = (),
    ) -> None:
        special = list(dict.fromkeys([UNK, *validate_tokens(reserved)]))
        if max_size is not None and max_size < len(special):
            raise InputError(f"max_size must leave room for {special}, but it is {max_size}.")
        self.counts = Counter(tokens if isinstance(tokens, Mapping) else validate_tokens(tokens))
        counts = np.array(list(self.counts.values()), float)
        ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
        frequent_tokens = np.fromiter(self.counts, object, len(counts))[ranked].tolist()
        for token in special:
            if token in self.counts and self.counts[token] >= min_count:
                frequent_tokens.remove(token)
        self.tokens: list[str] = (special + frequent_tokens)[:max_size]
        self.ids = dict(zip(self.tokens, range(len(self.tokens))))

    def encode(self, tokens: Iterable[str]) -> list[int]:
        """Convert tokens to ids.

        Parameters
        ----------
        tokens : iterable of str
            The tokens of a text, in order.

        Returns
        -------
        list of int
            The id of each token, which is 0 if it is not in the vocabulary.

        Raises
        ------
        InputError
            If `tokens` is not a list of strings.

        Examples
        --------
        >>> import lmcore as lm
        >>> vocabulary = lm.Vocabulary("b a c a b a".split(), min_count=2)
        >>> vocabulary.encode(["a", "c"])
        [1, 0]
        """
        return [self.ids.get(token, 0) for token in validate_tokens(tokens)]

    def decode(self, ids: Iterable[int]) -> list[str]:
        """Convert ids to tokens.

        Parameters
        ----------
        ids : iterable of int
            The ids.

        Returns
        -------
        list of str
            The token with each id.

        Raises
        ------
        InputError
            If an id is out of range.

        Examples
        --------
        >>> import lmcore as lm
        >>> vocabulary = lm.Vocabulary("b a c a b a".split(), min_count=2)
        >>> vocabulary.decode([1, 0])
        ['a', '<unk>']
        """
        ids = list(ids)
        if invalid_ids := [i for i in ids if not 0 <= i < len(self)]:
            raise InputError(f"Ids run from 0 to {len(self) - 1}, but one is {invalid_ids[0]}.")
        return [self.tokens[i] for i in ids]

    def unknown_rate(self, tokens: Iterable[str]) -> float:
        """Compute the fraction of the tokens that become ``<unk>``.

        Parameters
        ----------
        tokens : iterable of str
            The tokens of a text, in order.

        Returns
        -------
        float
            A value from 0 to 1.

        Raises
        ------
        InputError
            If `tokens` is empty.

        Examples
        --------
        >>> import lmcore as lm
        >>> vocabulary = lm.Vocabulary("b a c a b a".split(), min_count=2)
        >>> vocabulary.unknown_rate(["a", "c"])
        0.5
        """
        if not (ids := self.encode(tokens)):
            raise InputError("tokens is empty. An unknown-word rate needs at least one token.")
        return ids.count(0) / len(ids)

    def __getitem__(self, token: str) -> int:
        return self.ids.get(token, 0)

    def __contains__(self, token: object) -> bool:
        return token in self.ids

    def __iter__(self) -> Iterator[str]:
        return iter(self.tokens)

    def __len__(self) -> int:
        return len(self.tokens)

    def __repr__(self) -> str:
        ellipsis = " ..." if len(self) > 8 else ""
        return f"Vocabulary of {len(self):,} tokens: {' '.join(self.tokens[:8])}{ellipsis}"
