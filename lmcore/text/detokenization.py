"""Conversion of tokens back to text."""

from collections.abc import Iterable

lazy from nltk.tokenize.treebank import TreebankWordDetokenizer

from lmcore.errors import InputError
from lmcore.interrupts import defer_interrupts
from lmcore.text.interning import validate_tokens
from lmcore.text.tokenizers import TOKENIZERS
from lmcore.text.vocabulary import BOS, EOS


def _is_plain_word(token: str) -> bool:
    return token.lower() != "n't" and all(map(str.isalnum, token.split("'")))


def detokenize(tokens: Iterable[str], tokenizer: str = "words") -> str:
    r"""Join tokens into text, with English spacing around punctuation and clitics.

    ``<s>`` and ``</s>`` are omitted. Case and punctuation that tokenization discarded are not
    restored. For subword tokens, use the subword tokenizer's ``decode``.

    Parameters
    ----------
    tokens : iterable of str
        The tokens, such as `NgramModel.generate` returns.
    tokenizer : {"words", "letters", "treebank", "characters"}, default="words"
        The tokenizer that produced them. "characters" joins them without spaces. "treebank" also
        rejoins the words that it splits, such as "can", "not".

    Returns
    -------
    str
        The text.

    Raises
    ------
    InputError
        If `tokens` is not a list of strings, or `tokenizer` is unknown.

    Examples
    --------
    >>> import lmcore as lm
    >>> lm.detokenize(["``", "Well", ",", "it", "is", "n't", "(", "yet", ")", "!", "''"])
    '"Well, it isn\'t (yet)!"'
    >>> lm.detokenize(["a", " ", "c", "a", "t"], "characters")
    'a cat'
    """
    if tokenizer not in TOKENIZERS:
        raise InputError(f"tokenizer must be one of {list(TOKENIZERS)}, but it is {tokenizer!r}.")
    tokens = [token for token in validate_tokens(tokens) if token not in (BOS, EOS)]
    if tokenizer == "characters":
        return "".join(tokens)
    if tokenizer != "treebank" and all(map(_is_plain_word, tokens)):
        return " ".join(tokens)  # NLTK would do the same, but takes over a second to import.
    with defer_interrupts():  # The first call imports NLTK.
        detokenizer = TreebankWordDetokenizer()
    if tokenizer != "treebank":
        detokenizer.CONTRACTIONS2 = detokenizer.CONTRACTIONS3 = []
    return detokenizer.detokenize(tokens)
