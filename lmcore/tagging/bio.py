"""Entities as BIO tags: B-X begins a span of type X, I-X continues it, and O is outside."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from lmcore.errors import InputError, ShapeError
from lmcore.table import Table, number
from lmcore.tagging.batches import MAX_TAGS
from lmcore.text.interning import validate_sentences, validate_tokens
from lmcore.text.labels import align_by_index
from lmcore.text.reading import pause_garbage_collection

TagLists = Iterable[Sequence[str]]


class Span(NamedTuple):
    """An entity's type and position in its sentence.

    Attributes
    ----------
    type : str
        The entity type, such as "PER".
    start, end : int
        The span is ``words[start:end]``.

    Examples
    --------
    >>> from lmcore.tagging import Span
    >>> Span("PER", 0, 2).end
    2
    """

    type: str
    start: int
    end: int


@lru_cache(MAX_TAGS)
def _parse_tag(tag: str) -> tuple[bool, str]:
    """Return whether `tag` is an I- tag, and its entity type."""
    prefix, entity_type = tag[:2], tag[2:]
    if prefix not in ("B-", "I-") or not entity_type:
        is_bilou = prefix in ("U-", "L-", "S-", "E-")
        hint = "Convert BILOU to BIO first." if is_bilou else "Check which column was read."
        raise InputError(f"{tag!r} is not a BIO tag such as B-PER, I-PER or O. {hint}")
    return prefix == "I-", entity_type


def spans(tags: Sequence[str], strict: bool = False) -> list[Span]:
    """Convert one sentence's BIO tags to spans.

    Parameters
    ----------
    tags : list of str
        Tags such as "B-PER", "I-PER" and "O".
    strict : bool
        Whether to ignore an I- tag that continues no span. By default it begins one.

    Returns
    -------
    list of Span
        The spans, in order.

    Raises
    ------
    ValueError
        If a tag is not a BIO tag.

    Examples
    --------
    >>> from lmcore.tagging import spans
    >>> spans(["B-PER", "I-PER", "O", "B-LOC"])
    [Span(type='PER', start=0, end=2), Span(type='LOC', start=3, end=4)]
    """
    result: list[Span] = []
    span_type, start, end = "", 0, -1  # of the latest span
    for i, tag in enumerate(validate_tokens(tags)):
        if tag == "O":
            continue
        is_inside, entity_type = _parse_tag(tag)
        if is_inside and end == i and span_type == entity_type:
            end += 1
        elif not (is_inside and strict):
            if span_type:
                result.append(Span(span_type, start, end))
            span_type, start, end = entity_type, i, i + 1
    if span_type:
        result.append(Span(span_type, start, end))
    return result


def bio_tags(spans: Iterable[tuple[str, int, int]], length: int) -> list[str]:
    """Convert one sentence's spans to BIO tags.

    Parameters
    ----------
    spans : iterable of (str, int, int)
        The type, start and end of each span.
    length : int
        The number of words in the sentence.

    Returns
    -------
    list of str
        A tag for each word.

    Raises
    ------
    ValueError
        If a span is empty, is out of range, or overlaps another.

    Examples
    --------
    >>> from lmcore.tagging import bio_tags
    >>> bio_tags([("PER", 0, 2)], 3)
    ['B-PER', 'I-PER', 'O']
    """
    tags = ["O"] * length
    for entity_type, start, end in spans:
        if not 0 <= start < end <= length or set(tags[start:end]) != {"O"}:
            raise InputError(
                f"The span {start}:{end} is empty, is out of range for length={length}, "
                "or overlaps another."
            )
        tags[start:end] = [f"B-{entity_type}"] + [f"I-{entity_type}"] * (end - start - 1)
    return tags


def pair_tag_lists(gold: TagLists, predicted: TagLists) -> list[tuple[list[str], list[str]]]:
    """Return each sentence's gold and predicted tags, after checking that their lengths match."""
    predicted = align_by_index(gold, predicted, "gold", "predicted")
    try:
        gold_lists = list(map(validate_tokens, validate_sentences(gold)))
        predicted_lists = list(map(validate_tokens, validate_sentences(predicted)))
    except ShapeError:
        raise ShapeError(
            "gold and predicted must each hold a list of tags for each sentence, "
            "like [['B-PER', 'O'], ['O']]."
        ) from None
    if len(gold_lists) != len(predicted_lists):
        raise InputError(
            f"There are {len(gold_lists)} gold sentences but {len(predicted_lists)} predicted."
        )
    pairs = list(zip(gold_lists, predicted_lists))
    for n, (gold_tags, predicted_tags) in enumerate(pairs, 1):
        if len(gold_tags) != len(predicted_tags):
            raise InputError(
                f"Sentence {n} has {len(gold_tags)} gold tags but {len(predicted_tags)} predicted."
            )
    return pairs


class Score(NamedTuple):
    """Span counts, and the ratios between them. A ratio whose denominator is 0 is 0.

    Attributes
    ----------
    correct, predicted, gold : int
        The number of correctly predicted spans, of all predicted spans, and of gold spans.

    Examples
    --------
    >>> from lmcore.tagging.bio import Score
    >>> score = Score(correct=2, predicted=2, gold=8)
    >>> score.precision, score.recall, score.f1
    (1.0, 0.25, 0.4)
    """

    correct: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        """The fraction of predicted spans that are correct."""
        return self.correct / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        """The fraction of gold spans that were predicted."""
        return self.correct / max(self.gold, 1)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return 2 * self.correct / max(self.predicted + self.gold, 1)


class SpanScores(Table):
    """Precision, recall and F1 by entity type. A correct span has the gold type, start and end.

    Parameters
    ----------
    gold, predicted : iterable of list of str
        The BIO tags of each sentence.
    strict : bool
        Whether an I- tag that continues no span is ignored in `predicted`, and rejected in `gold`.
        By default it begins a span, as in the CoNLL shared tasks.

    Attributes
    ----------
    overall : Score
        The counts and ratios over all types.
    by_type : dict
        A `Score` for each type.

    Raises
    ------
    ValueError
        If a tag is not a BIO tag, or the lengths of `gold` and `predicted` differ.

    Examples
    --------
    >>> from lmcore.tagging import SpanScores
    >>> SpanScores([["B-PER", "B-LOC"]], [["B-PER", "O"]]).overall
    Score(correct=1, predicted=1, gold=2)
    """

    @pause_garbage_collection()
    def __init__(self, gold: TagLists, predicted: TagLists, strict: bool = False) -> None:
        correct_spans, predicted_spans, gold_spans = list[Span](), list[Span](), list[Span]()
        stray_count = 0  # Gold spans that begin with I-.
        for n, (gold_tags, predicted_tags) in enumerate(pair_tag_lists(gold, predicted), 1):
            expected = spans(gold_tags)
            for span in expected:
                stray_count += gold_tags[span.start][0] == "I"
                if stray_count and strict:
                    raise InputError(
                        f"Gold sentence {n} is not strict BIO: {gold_tags[span.start]} at word "
                        f"{span.start + 1} continues no span. Correct it, or pass strict=False."
                    )
            actual = expected if predicted_tags == gold_tags else spans(predicted_tags, strict)
            correct_spans += set(expected).intersection(actual)
            predicted_spans += actual
            gold_spans += expected
        groups = correct_spans, predicted_spans, gold_spans  # The fields of Score.
        counters = [Counter(span.type for span in group) for group in groups]
        self.by_type = {
            entity_type: Score(*(counter[entity_type] for counter in counters))
            for entity_type in sorted(set().union(*counters))
        }
        self.overall = Score(*map(len, groups))
        rows = [
            [name, *(number(x, ".3f") for x in (s.precision, s.recall, s.f1)), s.gold]
            for name, s in [*self.by_type.items(), ("all", self.overall)]
        ]
        rule = "Strict: a stray I- is no span" if strict else "Lenient: a stray I- begins a span"
        caption = f"{rule} ({stray_count:,} in the gold tags)" if stray_count else rule
        columns = ["type", "precision", "recall", "F1", "gold spans"]
        super().__init__(columns, rows, caption, highlight=[len(rows) - 1])


def span_f1(gold: TagLists, predicted: TagLists, strict: bool = False) -> float:
    """Compute the micro-averaged F1 score over the spans of all sentences.

    Parameters
    ----------
    gold, predicted : iterable of list of str
        The BIO tags of each sentence.
    strict : bool
        Whether an I- tag that continues no span is ignored in `predicted`, and rejected in `gold`.
        By default it begins a span, as in the CoNLL shared tasks.

    Returns
    -------
    float
        The score, from 0 to 1.

    Raises
    ------
    ValueError
        If a tag is not a BIO tag, or the lengths of `gold` and `predicted` differ.

    Examples
    --------
    >>> import lmcore as lm
    >>> lm.span_f1([["B-PER", "O", "B-LOC"]], [["B-PER", "O", "B-ORG"]])
    0.5
    """
    return SpanScores(gold, predicted, strict).overall.f1
