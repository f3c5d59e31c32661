"""Evaluate a ranked list of documents against the set of relevant ones."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from collections.abc import Set as AbstractSet
from reprlib import repr as brief

from lmcore.checks import validate_int
from lmcore.errors import InputError, ShapeError
from lmcore.vectors.tfidf import Hit

Ranking = Iterable[Hit | Hashable]


def compute_precision_at_k(ranking: Ranking, relevant: Iterable[Hashable], k: int) -> float:
    """Compute the fraction of the first `k` ranks that hold a relevant document.

    Parameters
    ----------
    ranking : iterable of Hit or str
        The results of a search, or the documents' names, best first.
    relevant : iterable of str
        The names of all relevant documents, whether or not they were retrieved.
    k : int
        The cut-off. It is the denominator even if `ranking` is shorter.

    Returns
    -------
    float
        The precision, from 0 to 1.

    Raises
    ------
    InputError
        If `k` is below 1, or `ranking` is unordered or repeats a document.

    Examples
    --------
    >>> from lmcore.vectors import compute_precision_at_k
    >>> compute_precision_at_k(["a", "b", "c"], {"a", "c"}, k=2)
    0.5
    """
    k = validate_int("k", k, 1)
    is_relevant, _ = _mark_relevant(ranking, relevant)
    return sum(is_relevant[:k]) / k


def compute_average_precision(ranking: Ranking, relevant: Iterable[Hashable]) -> float:
    """Average the precision at the rank of each relevant document.

    Parameters
    ----------
    ranking : iterable of Hit or str
        The results of a search, or the documents' names, best first.
    relevant : iterable of str
        The names of all relevant documents, whether or not they were retrieved.

    Returns
    -------
    float
        The average precision, from 0 to 1. A relevant document that is not in `ranking`
        contributes 0.

    Raises
    ------
    InputError
        If `relevant` is empty, or `ranking` is unordered or repeats a document.

    References
    ----------
    C. Manning, P. Raghavan and H. Schütze, "Introduction to Information Retrieval" (2008),
    chapter 8.

    Examples
    --------
    >>> from lmcore.vectors import compute_average_precision
    >>> compute_average_precision(["a", "b", "c", "d"], {"a", "d"})
    0.75
    """
    is_relevant, relevant_count = _mark_relevant(ranking, relevant)
    if not relevant_count:
        raise InputError("relevant is empty. Average precision needs a relevant document.")
    ranks = [rank for rank, is_match in enumerate(is_relevant, 1) if is_match]
    return sum(match_count / rank for match_count, rank in enumerate(ranks, 1)) / relevant_count


def _mark_relevant(ranking: Ranking, relevant: Iterable[Hashable]) -> tuple[list[bool], int]:
    """Return whether each ranked document is relevant, and the number of relevant documents."""
    if isinstance(ranking, str | AbstractSet | Mapping) or not isinstance(ranking, Iterable):
        raise ShapeError(f"ranking must be a list of names, best first, not {brief(ranking)}.")
    if isinstance(relevant, str | Mapping) or not isinstance(relevant, Iterable):
        raise ShapeError(f"relevant must be a set of names, not {brief(relevant)}.")
    # An index converts its documents' names to str, so the name 3 must match "3".
    names = [item.document if isinstance(item, Hit) else str(item) for item in ranking]
    relevant_names = set(map(str, relevant))
    if duplicates := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"ranking repeats {brief(duplicates[0])}. List each document once.")
    return [name in relevant_names for name in names], len(relevant_names)
