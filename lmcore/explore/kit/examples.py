"""Examples for an explorer to open on, whatever the corpus."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from lmcore.errors import InputError

Sentences = Iterable[Sequence[str]]


def example[T](given: T | None, usual: T, others: Iterable[T], fits: Callable[[T], object]) -> T:
    """Choose an explorer's initial example.

    Parameters
    ----------
    given : object or None
        The instructor's example, which is always used unless it is None.
    usual : object
        The lesson's default example.
    others : iterable
        Alternatives from the corpus, which are read only as far as needed.
    fits : callable
        Whether a candidate suits the corpus.

    Returns
    -------
    object
        The first suitable candidate, or the first of `others` if none is suitable.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> kit.example(None, "cat", ["gato"], lambda word: word in {"gato", "pan"})
    'gato'
    """
    if given is not None:
        return given
    fallback = usual
    for i, candidate in enumerate(chain([usual], islice(others, 200))):
        fallback = candidate if i == 1 else fallback
        try:
            if fits(candidate):
                return candidate
        except InputError:
            continue
    return fallback


def _is_word(token: str) -> bool:
    return token[:1].isalpha() and len(token) <= 20


def short_sentences(sentences: Sentences, least: int = 4, most: int = 9) -> Iterator[str]:
    """Yield short sentences as text, those with the most frequent words first.

    The openings of longer sentences follow, for a corpus that has no short ones.

    Parameters
    ----------
    sentences : iterable of list of str
        The corpus's sentences.
    least, most : int, default 4 and 9
        The preferred range of lengths, in tokens.

    Yields
    ------
    str
        A sentence, with spaces between its tokens.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> next(kit.short_sentences([["no"], ["it", "was", "very", "dark"]]))
    'it was very dark'
    """
    sample = [sentence for sentence in islice(sentences, 5000) if sentence]
    counts = Counter(chain.from_iterable(sample))

    def compute_sort_key(s: Sequence[str]) -> tuple[int, bool, int, int]:
        length_penalty = 2 if len(s) < least else int(len(s) > most)
        s = s[:most]
        symbol_count = sum(not _is_word(token) for token in s[:-1])
        return (
            length_penalty,
            len(set(s)) < len(s),
            symbol_count,
            -min(counts[token] for token in s),
        )

    yield from dict.fromkeys(" ".join(s[:most]) for s in sorted(sample, key=compute_sort_key))


def content_words(ranked: Iterable[str]) -> Iterator[str]:
    """Yield the words that are most likely to be content words first.

    Parameters
    ----------
    ranked : iterable of str
        The vocabulary, from most to least frequent.

    Yields
    ------
    str
        An alphabetic word.

    Examples
    --------
    >>> from lmcore.explore import kit
    >>> next(kit.content_words(["the", ",", "machine"]))
    'machine'
    """
    words = [word for word in islice(ranked, 5000) if _is_word(word)]
    function_words = min(40, len(words) // 10)
    yield from sorted(words[function_words:] + words[:function_words], key=lambda w: len(w) < 5)
