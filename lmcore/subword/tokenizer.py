"""The interface that BPE, WordPiece and Unigram share.

Each implements `_learn`, from word counts to a vocabulary, and `_segment_words`, from words to
tokens. No token crosses a word boundary, so each distinct word is segmented only once.
"""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import chain, filterfalse, pairwise
from numbers import Integral
from reprlib import repr as brief
from typing import Any, Self

import numpy as np

from lmcore.checks import validate_int
from lmcore.errors import InputError, ShapeError
from lmcore.files import PathLike
from lmcore.progress import show_elapsed_time
from lmcore.subword import tokenizer_json
from lmcore.subword.alphabet import UNKNOWN, Alphabet
from lmcore.subword.splitting import MIN_CHUNKED_LENGTH
from lmcore.text.reading import pause_garbage_collection
from lmcore.text.spans import expand_spans

Source = str | Iterable[str] | Mapping[str, int]
MAX_SYMBOLS = 50_000_000
MAX_TOTAL = 10**15
MIN_REPORTED_WORDS = 20_000  # Work on this many distinct words shows its elapsed time.
MAX_CACHED_WORDS = 130_000  # words whose ids are cached between calls


class SmallVocabulary(UserWarning):
    """A warning that training ended before the vocabulary reached `vocab_size`.

    Examples
    --------
    >>> import warnings
    >>> from lmcore.subword import BPE, SmallVocabulary
    >>> with warnings.catch_warnings(action="ignore", category=SmallVocabulary):
    ...     len(BPE(2000).fit("aa"))
    257
    """


def _validate_texts(texts: Any, expected_form: str) -> list[str]:
    if isinstance(texts, Iterable) and not isinstance(texts, str | bytes):
        texts = list(texts)
        if all(isinstance(text, str) for text in texts):
            return texts
    raise ShapeError(f"Expected {expected_form}, but got {brief(texts)}.")


def count_words(source: Any, spelling: Alphabet, is_training: bool = False) -> dict[str, int]:
    """Count each distinct word. The keys of a mapping are not split further."""
    # A pandas Series holds either texts, or counts that are indexed by word.
    is_count_series = hasattr(source, "items") and not all(
        isinstance(v, str) for _, v in source.items()
    )
    if not isinstance(source, Mapping) and not is_count_series:
        expected_form = "a text, a list of texts, or word counts like {'low': 5, 'newer': 6}"
        texts = [source] if isinstance(source, str) else _validate_texts(source, expected_form)
        is_word_list = len(texts) > 1 and 0 < sum(map(len, texts)) < 16 * len(texts)
        if (
            is_training
            and is_word_list
            and not spelling.marker
            and not re.search(r"\s", "".join(texts))
        ):
            raise ShapeError(
                f"{brief(texts)} looks like a list of words, from which no token would learn a "
                "space. Give the text itself, or ' '.join(words). To learn from these strings "
                "just as they are, give Counter(words)."
            )
        return spelling.count(texts)
    counts: Counter[str] = Counter()
    for word, count in source.items():
        if not isinstance(word, str) or not isinstance(count, int | Integral) or count < 0:
            raise ShapeError(
                "Word counts map strings to whole numbers from 0 up, like {'low': 5}, "
                f"but one entry is {brief(word)}: {brief(count)}."
            )
        if count and spelling.characters and spelling.has_ambiguous_space(word):
            raise InputError(f"{brief(word)} has white space in it. Count each word on its own.")
        counts[word] += int(count)
    if sum(len(word) * count for word, count in counts.items()) > MAX_TOTAL:
        raise InputError(f"These counts stand for more than {MAX_TOTAL:,} characters.")
    return {word: count for word, count in counts.items() if word and count}


class Tokenizer:
    """The base class of `BPE`, `WordPiece` and `Unigram`.

    Only `fit` reads the constructor's parameters, so a change to one takes effect at the next fit.

    Parameters
    ----------
    vocab_size : int or None, default 2000
        The number of tokens, including the alphabet. None continues until nothing is left to learn.
    alphabet : {"bytes", "characters"}, default "bytes"
        The initial symbols.

    Raises
    ------
    InputError
        If `alphabet` is unknown, or `vocab_size` is smaller than the alphabet.

    Examples
    --------
    >>> import lmcore as lm
    >>> bpe = lm.BPE(260).fit("low lower lowest slow slower")
    >>> len(bpe), bpe.vocabulary[-1]
    (260, '␣lowe')
    """

    spelling: Alphabet
    special: dict[str, int]  # a loaded file's tokens such as <|endoftext|>
    _tokens: list[str]
    _requested_size: int | None
    _learn: Callable[..., None]
    _segment_words: Callable[..., list[list[int]]]
    _serialize_model: Callable[..., dict[str, Any]]

    def __init__(self, vocab_size: int | None = 2000, alphabet: str = "bytes") -> None:
        self.vocab_size, self.alphabet = vocab_size, alphabet
        self._replace_state(self._validate_parameters(), [])

    def _get_marker(self) -> str:
        return ""

    def _validate_parameters(self) -> Alphabet:
        if self.alphabet not in ("bytes", "characters"):
            raise InputError(f"alphabet must be 'bytes' or 'characters', not {self.alphabet!r}.")
        spelling = (
            Alphabet(False) if self.alphabet == "bytes" else Alphabet(True, self._get_marker())
        )
        self._build_initial_tokens(spelling, [])
        return spelling

    def _build_initial_tokens(self, spelling: Alphabet, words: Iterable[str]) -> list[str]:
        tokens = spelling.build_initial_tokens(words)
        if self.vocab_size is None:
            return tokens
        if validate_int("vocab_size", self.vocab_size, 1) < len(tokens):
            advice = "" if spelling.characters else ", or use alphabet='characters'"
            raise InputError(
                f"vocab_size is {self.vocab_size}, but the alphabet alone takes {len(tokens):,} "
                f"tokens. Ask for more{advice}."
            )
        return tokens

    def _replace_state(self, spelling: Alphabet, tokens: list[str], **trained_state: Any) -> Self:
        """Replace the state in one assignment, so that an interrupt cannot mix two models."""
        attributes = {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }
        new_state = {"spelling": spelling, "_tokens": tokens, "_requested_size": self.vocab_size}
        self.__dict__ = attributes | new_state | {"special": {}, "_word_cache": {}} | trained_state
        return self

    @pause_garbage_collection()
    def fit(self, source: Source) -> Self:
        """Learn a vocabulary.

        Parameters
        ----------
        source : str, list of str, or mapping
            A text, a list of texts, or a count for each word.

        Returns
        -------
        Tokenizer
            This tokenizer.

        Raises
        ------
        InputError
            If `source` has the wrong form or is over a limit.

        Warns
        -----
        SmallVocabulary
            If `source` has too little to learn to reach `vocab_size`.

        Examples
        --------
        >>> import lmcore as lm
        >>> lm.BPE(257).fit({"low": 5, "lower": 2})
        BPE over bytes: 257 tokens
        """
        spelling = self._validate_parameters()
        counts = count_words(source, spelling, is_training=True)
        if (size := len(spelling.spell("".join(counts)))) > MAX_SYMBOLS:
            raise InputError(
                f"The distinct words of source hold {size:,} symbols, over the limit of "
                f"{MAX_SYMBOLS:,}. Use a part of the text."
            )
        with show_elapsed_time("Learning the vocabulary", len(counts) >= MIN_REPORTED_WORDS):
            self._learn(spelling, counts)
        if self.vocab_size is not None and len(self) < self.vocab_size:
            message = (
                f"{type(self).__name__} stopped at {len(self):,} of {self.vocab_size:,} tokens"
            )
            warnings.warn(f"{message}: the text has no more to learn.", SmallVocabulary, 3)
        return self

    def _get_fitted_tokens(self) -> list[str]:
        if not self._tokens:
            raise InputError(f"This {type(self).__name__} has no vocabulary yet: call fit(text).")
        return self._tokens

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {token: i for i, token in enumerate(self._get_fitted_tokens())}

    @cached_property
    def _max_token_length(self) -> int:
        return max(map(len, self._get_fitted_tokens()))

    @property
    def _unknown_id(self) -> int:
        return self._ids[UNKNOWN] if self.spelling.characters else -1

    @cached_property
    def pieces(self) -> list[bytes]:
        """The bytes of each token, by id."""
        return [self.spelling.to_bytes(token) for token in self._get_fitted_tokens()]

    @cached_property
    def vocabulary(self) -> list[str]:
        """The readable name of each token, by id."""
        return [self.spelling.format_token(token) for token in self._get_fitted_tokens()]

    def _encode_words(self, words: list[str]) -> list[list[int]]:
        """Return the ids of each of the distinct `words`. The lists may belong to the cache."""
        if len(words) >= MIN_REPORTED_WORDS:  # The cache would cost more than it saves.
            with show_elapsed_time("Encoding"):
                return self._segment_words(self.spelling.spell_all(words))
        cache = self._word_cache
        if new_words := list(filterfalse(cache.__contains__, words)):
            cache.update(zip(new_words, self._segment_words(self.spelling.spell_all(new_words))))
        if len(cache) > MAX_CACHED_WORDS:
            self._word_cache: dict[str, list[int]] = {}
        return list(map(cache.__getitem__, words))

    def _encode_texts(self, texts: list[str]) -> list[list[int]]:
        """Encode texts that contain no special token."""
        if sum(map(len, texts)) < MIN_CHUNKED_LENGTH:  # Arrays would take longer to set up.
            words_by_text = list(map(self.spelling.pattern.findall, texts))
            words = list(dict.fromkeys(chain.from_iterable(words_by_text)))
            ids_by_word = dict(zip(words, self._encode_words(words)))
            return [[*ids_by_word[word] for word in text_words] for text_words in words_by_text]
        words, word_ids, offsets = self.spelling.intern_words(texts)
        encoded_words = self._encode_words(words)
        lengths = np.fromiter(map(len, encoded_words), int, len(words))
        # Equal ids share one int object, which saves 32 bytes for each token.
        flat_ids = np.fromiter(chain.from_iterable(encoded_words), int)
        flat_ids = np.arange(len(self)).astype(object)[flat_ids]
        starts, lengths = (lengths.cumsum() - lengths)[word_ids], lengths[word_ids]
        ids = flat_ids[expand_spans(starts, lengths)]
        text_offsets = np.append(0, lengths.cumsum())[offsets].tolist()
        return [ids[start:end].tolist() for start, end in pairwise(text_offsets)]

    @pause_garbage_collection()
    def encode_all(self, texts: Iterable[str]) -> list[list[int]]:
        """Encode many texts, which is faster than a loop over `encode`.

        Parameters
        ----------
        texts : iterable of str
            The texts.

        Returns
        -------
        list of list of int
            The token ids of each text.

        Raises
        ------
        InputError
            If the tokenizer is not fitted, or `texts` is not a list of strings.

        Examples
        --------
        >>> import lmcore as lm
        >>> bpe = lm.BPE(260).fit("low lower lowest slow slower")
        >>> bpe.encode_all(["low", "a"])
        [[257], [97]]
        """
        texts = _validate_texts(texts, "a list of texts, like ['It ran.', 'It stopped.']")
        self._get_fitted_tokens()
        if not self.special:
            return self._encode_texts(texts)
        longest_first = sorted(self.special, key=len, reverse=True)
        pattern = re.compile(f"({'|'.join(map(re.escape, longest_first))})")
        parts_by_text = list(map(pattern.split, texts))  # The odd parts are special tokens.
        encoded = iter(self._encode_texts([part for parts in parts_by_text for part in parts[::2]]))
        results = []
        for parts in parts_by_text:
            results.append(ids := next(encoded))
            for token in parts[1::2]:
                ids += [self.special[token], *next(encoded)]
        return results

    def encode(self, text: str) -> list[int]:
        """Convert a text to token ids.

        Parameters
        ----------
        text : str
            The text.

        Returns
        -------
        list of int
            The index in `vocabulary` of each token.

        Raises
        ------
        InputError
            If the tokenizer is not fitted, or `text` is not a string.

        Examples
        --------
        >>> import lmcore as lm
        >>> bpe = lm.BPE(260).fit("low lower lowest slow slower")
        >>> bpe.encode("slow")
        [115, 257]
        """
        if not isinstance(text, str):
            raise ShapeError(
                f"text must be a string, like 'The time machine', but got {brief(text)}."
            )
        return self.encode_all([text])[0]

    def tokenize(self, text: str) -> list[str]:
        """Convert a text to readable token names.

        Parameters
        ----------
        text : str
            The text.

        Returns
        -------
        list of str
            The name of each token, in which a space is ␣.

        Raises
        ------
        InputError
            If the tokenizer is not fitted, or `text` is not a string.

        Examples
        --------
        >>> import lmcore as lm
        >>> bpe = lm.BPE(260).fit("low lower lowest slow slower")
        >>> bpe.tokenize("slow")
        ['s', 'low']
        """
        return list(map(self.vocabulary.__getitem__, self.encode(text)))

    @cached_property
    def _surfaces(self) -> list[str]:
        return [self.spelling.get_surface_text(token) for token in self._get_fitted_tokens()]

    def decode(self, ids: Iterable[int]) -> str:
        """Convert token ids to text.

        Parameters
        ----------
        ids : iterable of int
            The token ids.

        Returns
        -------
        str
            The text, with U+FFFD in place of an incomplete character.

        Raises
        ------
        InputError
            If the tokenizer is not fitted, or an id is out of range.

        Examples
        --------
        >>> import lmcore as lm
        >>> bpe = lm.BPE(260).fit("low lower lowest slow slower")
        >>> bpe.decode([115, 257])
        'slow'
        """
        surfaces = self._surfaces
        try:
            ids = list(ids)
            if invalid_ids := [i for i in set(ids) if not 0 <= i < len(self)]:
                raise InputError(f"ids run from 0 to {len(self) - 1}, but one is {invalid_ids[0]}.")
            data = self.spelling.to_bytes("".join([surfaces[i] for i in ids]))
        except TypeError:
            raise ShapeError(
                f"ids must be a list of ids, like [72, 105], not {brief(ids)}."
            ) from None
        data = data.strip(b" ") if self.spelling.marker else data
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8", "surrogatepass")
        return data.decode("utf-8", "replace")

    def save(self, path: PathLike) -> None:
        """Write a Hugging Face ``tokenizer.json``, which `load_tokenizer` reads.

        Parameters
        ----------
        path : str or path-like
            The file to write. An existing file is replaced atomically.

        Raises
        ------
        InputError
            If the tokenizer is not fitted, or the directory does not exist.

        Examples
        --------
        >>> import lmcore as lm
        >>> bpe = lm.BPE(260).fit("low lower lowest slow slower")
        >>> bpe.save("tokenizer.json")
        """
        names = tokenizer_json.format_token_names(
            self._get_fitted_tokens(), self.spelling, self.special
        )
        tokenizer_json.write_tokenizer(
            path, self._serialize_model(names), self.spelling, self.special
        )

    def __len__(self) -> int:
        return len(self._tokens)

    def __repr__(self) -> str:
        name = f"{type(self).__name__} over {self.spelling}"
        if not self._tokens:
            return f"{name}, not yet fitted"
        is_incomplete = len(self) < (self._requested_size or 0)
        return f"{name}: {len(self):,} tokens" + (
            f" of the {self._requested_size:,} asked" if is_incomplete else ""
        )
