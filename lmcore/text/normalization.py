"""Token normalization. Each function loses information, so none is applied implicitly."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any

import regex
lazy from nltk.stem import PorterStemmer

from lmcore.errors import InputError
from lmcore.interrupts import defer_interrupts
from lmcore.text.interning import validate_tokens

PARTS_OF_SPEECH = {"noun": "n", "verb": "v", "adjective": "a", "adverb": "r"}
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{Mn}+")
_JOINS = regex.compile(r"(?<=\p{L})-(?=\p{L})|(?<=\b\p{L})\.")


def lower_case(text: str) -> str:
    """Convert `text` to lower case, with a plain ``i`` for the dotted capital ``İ``.

    ``str.lower`` maps ``İ`` to ``i`` and a combining dot, which matches no lower-case spelling.

    Parameters
    ----------
    text : str
        A token or a longer text.

    Returns
    -------
    str
        The text in lower case.

    Examples
    --------
    >>> lower_case("İstanbul")
    'istanbul'
    """
    return text.lower().replace("i\u0307", "i")


def fold_case(token: str) -> str:
    """Remove case distinctions. Unlike lower(), this also equates Straße and STRASSE.

    Parameters
    ----------
    token : str
        The token.

    Returns
    -------
    str
        The case-folded token.

    Examples
    --------
    >>> from lmcore.text import fold_case
    >>> fold_case("Straße")
    'strasse'
    """
    return lower_case(token).casefold()


def normalize_unicode(token: str, form: Any = "NFKC") -> str:
    """Give equivalent characters one spelling. NFKC also turns ﬁ into fi, and ² into 2.

    Parameters
    ----------
    token : str
        The token.
    form : {"NFC", "NFD", "NFKC", "NFKD"}, default "NFKC"
        The Unicode normalization form.

    Returns
    -------
    str
        The normalized token.

    Examples
    --------
    >>> from lmcore.text import normalize_unicode
    >>> normalize_unicode("ﬁre")
    'fire'
    """
    return unicodedata.normalize(form, token)


def strip_accents(token: str) -> str:
    """Remove marks from Latin and Greek letters. In other scripts they may be vowels.

    Parameters
    ----------
    token : str
        The token.

    Returns
    -------
    str
        The token without accents.

    Examples
    --------
    >>> from lmcore.text import strip_accents
    >>> strip_accents("Café")
    'Cafe'
    """
    return normalize_unicode(_ACCENTS.sub("", normalize_unicode(token, "NFD")), "NFC")


def join_parts(token: str) -> str:
    """Remove inner hyphens and the dots after initials. Numbers keep their dots and dashes.

    Parameters
    ----------
    token : str
        The token.

    Returns
    -------
    str
        The joined token.

    Examples
    --------
    >>> from lmcore.text import join_parts
    >>> join_parts("U.S.A."), join_parts("to-morrow")
    ('USA', 'tomorrow')
    """
    return _JOINS.sub("", token)


@cache
@defer_interrupts()  # The first call imports NLTK.
def _load_stemmer() -> Any:
    return PorterStemmer()


def stem(token: str) -> str:
    """Remove English suffixes by Porter's rules.

    Parameters
    ----------
    token : str
        The token.

    Returns
    -------
    str
        The stem, which need not be a word.

    References
    ----------
    Porter (1980), "An Algorithm for Suffix Stripping".

    Examples
    --------
    >>> from lmcore.text import stem
    >>> stem("studies")
    'studi'
    """
    return _load_stemmer().stem(token, to_lowercase=False)


def lemmatize(token: str, wordnet: Any, part_of_speech: str = "noun") -> str:
    """Look up a token's dictionary form in WordNet.

    Parameters
    ----------
    token : str
        The token.
    wordnet : WordNetCorpusReader
        The result of ``lmcore.corpora.wordnet()``.
    part_of_speech : {"noun", "verb", "adjective", "adverb"}, default "noun"
        The token's part of speech.

    Returns
    -------
    str
        The more frequent of the matching lemmas, or `token` if there is none.

    Raises
    ------
    InputError
        If `part_of_speech` is unknown.

    Examples
    --------
    >>> from lmcore.text import lemmatize
    >>> from lmcore.corpora import wordnet
    >>> lemmatize("went", wordnet(), "verb")
    'go'
    """
    if part_of_speech not in PARTS_OF_SPEECH:
        raise InputError(
            f"part_of_speech is {part_of_speech!r}, but must be one of {list(PARTS_OF_SPEECH)}."
        )
    part = PARTS_OF_SPEECH[part_of_speech]
    rules = wordnet.MORPHOLOGICAL_SUBSTITUTIONS[part]
    regular = (token.removesuffix(old) + new for old, new in rules if token.endswith(old))
    lemmas = partial(wordnet.lemmas, pos=part)
    bases = _load_irregular_forms(wordnet, part).get(token) or list(filter(lemmas, regular))[:1]
    # A word may be a lemma and a form of another too, as "saw" and "feed" are. Take the commoner.
    candidates = filter(lemmas, [token, *bases])
    return max(
        candidates, key=lambda word: sum(lemma.count() for lemma in lemmas(word)), default=token
    )


@cache
def _load_irregular_forms(wordnet: Any, part: str) -> dict[str, list[str]]:
    """Load WordNet's list of irregular forms, such as mice and went."""
    exception_list = wordnet.raw({"n": "noun", "v": "verb", "a": "adj", "r": "adv"}[part] + ".exc")
    return {form: bases for form, *bases in map(str.split, exception_list.splitlines())}


def equivalence_classes(
    tokens: Iterable[str], *steps: Callable[[str], str]
) -> dict[str, list[str]]:
    """Group the types that become equal when the steps are applied in turn.

    Parameters
    ----------
    tokens : iterable of str
        The tokens of a text, in order.
    *steps : callable
        Functions from a token to its normalized form.

    Returns
    -------
    dict of str to list of str
        The types that have each normalized form.

    Raises
    ------
    InputError
        If `tokens` is not a list of strings.

    Examples
    --------
    >>> from lmcore.text import equivalence_classes, fold_case
    >>> equivalence_classes(["May", "may", "June"], fold_case)
    {'may': ['May', 'may'], 'june': ['June']}
    """
    classes = defaultdict(list)
    for token in dict.fromkeys(validate_tokens(tokens)):
        normalized = token
        for step in steps:
            normalized = step(normalized)
        classes[normalized].append(token)
    return dict(classes)
