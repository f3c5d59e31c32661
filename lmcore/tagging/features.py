"""The CRF's feature templates, and the conversion of a feature function's result to features.

An *attribute* is a string computed from one word, such as its last two letters. A *template* lists
attributes of the words at or near a position. Each of their values is one feature, which has a
weight for each tag.
"""

import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from math import isfinite
from numbers import Integral, Real
from typing import Any

import numpy as np

from lmcore.errors import InputError, ShapeError

FeatureFunction = Callable[[Sequence[str], int], Any]
FeatureFunctions = Iterable[FeatureFunction] | Mapping[str, FeatureFunction]


def shape(word: str) -> str:
    """Write capitals as X, other letters as x and digits as d, without repeats: DC10-30 is Xd-d.

    Parameters
    ----------
    word : str
        A token.

    Returns
    -------
    str
        The word shape. Any other character stands for itself.

    Examples
    --------
    >>> from lmcore.tagging.features import shape
    >>> shape("McKay"), shape("DC10-30")
    ('XxXx', 'Xd-d')
    """
    if word.isalpha() and word[1:].islower():  # A fast path for most words.
        return "Xx" if word[0].isupper() else "x"
    pattern = ""
    for character in word:
        if character.isupper():
            symbol = "X"
        elif character.isalpha():
            symbol = "x"
        elif character.isdigit():
            symbol = "d"
        else:
            symbol = character
        if not pattern.endswith(symbol):
            pattern += symbol
    return pattern


# A saved CRF lists its attributes in this order.
ATTRIBUTES = (
    "bias prefix1 prefix2 prefix3 prefix4 shape suffix1 suffix2 suffix3 suffix4 word".split()
)


def compute_attributes(word: str) -> tuple[str, ...]:
    """Return the value of each of ATTRIBUTES. All but the shape are in lower case."""
    w = word.lower()
    return "", w[:1], w[:2], w[:3], w[:4], shape(word), w[-1:], w[-2:], w[-3:], w[-4:], w


# "word[-1]" is an attribute of the previous word. "&" makes a conjunction of up to three.
TEMPLATES = {
    "bias": ["bias"],
    "word": ["word"],
    "shape": ["shape"],
    "prefixes": ["prefix1", "prefix2", "prefix3", "prefix4"],
    "suffixes": ["suffix1", "suffix2", "suffix3", "suffix4"],
    "previous word": ["word[-1]"],
    "next word": ["word[+1]"],
    "words two away": ["word[-2]", "word[+2]"],
    "nearby shapes": ["shape[-1]", "shape[+1]", "shape[-1] & shape & shape[+1]"],
    "shape with neighbour": ["word[-1] & shape", "shape & word[+1]"],
    "word with neighbour": ["suffix2[-1] & word", "word & suffix2[+1]"],
}


def index_functions(functions: Any) -> dict[str, FeatureFunction]:
    """Return feature functions by name, given one function, a list of them or a dict."""
    if isinstance(functions, Mapping):
        pairs = list(functions.items())
    else:
        is_list = isinstance(functions, Iterable) and not callable(functions)
        items = functions if is_list else [functions]
        pairs = [(getattr(f, "__name__", type(f).__name__), f) for f in items]
    if not all(callable(function) for _, function in pairs):
        raise ShapeError(
            "functions must be a list of functions f(words, i), "
            f"but it is {reprlib.repr(functions)}."
        )
    functions_by_name = {str(name): function for name, function in pairs}
    if len(functions_by_name) < len(pairs):
        raise InputError(
            f"Two of functions share a name: {reprlib.repr([name for name, _ in pairs])}. "
            "Pass a dict: {'name': function}."
        )
    return functions_by_name


def expand_result(name: str, result: Any, positional: bool = True) -> Iterator[tuple[str, float]]:
    """Yield the (feature, value) pairs for the `result` of the feature function `name`.

    True yields the feature ``name``, and False and None yield nothing. A string or an integer is
    categorical: 0 yields ``name=0``. A float is the value of the feature ``name``. A dict or a list
    yields the features of each item. Item k of a list, tuple or array has the name ``name[k]``,
    unless it is a string. `positional` is False for a tagger loaded from format 1, in which all
    items have the name ``name``.
    """
    if result is None or isinstance(result, bool | np.bool_):
        if result:
            yield name, 1.0
    elif isinstance(result, str | Integral):
        yield f"{name}={result}", 1.0
    elif isinstance(result, Real):
        if not isfinite(result) or abs(float(result)) > 1e12:
            raise InputError(f"The feature {name} is {result}. Its value must lie within ±1e12.")
        yield name, float(result)
    elif isinstance(result, Mapping):
        for key, value in result.items():
            yield from expand_result(f"{name}.{key}", value, positional)
    elif isinstance(result, np.ndarray):
        yield from expand_result(name, result.tolist(), positional)
    elif isinstance(result, list | tuple):
        for index, value in enumerate(result):
            is_indexed = positional and not isinstance(value, str)
            yield from expand_result(f"{name}[{index}]" if is_indexed else name, value, positional)
    elif isinstance(result, set | frozenset):
        if positional and any(isinstance(value, float | np.floating) for value in result):
            raise ShapeError(
                f"The feature {name} returned the set {reprlib.repr(result)}, whose floats have no "
                "positions to identify their weights. Return a list or a dict."
            )
        for value in sorted(result, key=str):
            yield from expand_result(name, value, positional)
    else:
        raise ShapeError(
            f"The feature {name} returned {reprlib.repr(result)}. Return True or False, a string, "
            "a number, or a list, array or dict of those."
        )
