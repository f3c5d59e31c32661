"""Token-level scores of a tagger: accuracy and the confusion matrix."""

from collections import Counter
from collections.abc import Container, Sequence
from itertools import chain, starmap
from operator import eq

import numpy as np

from lmcore.errors import InputError
from lmcore.table import Table, number
from lmcore.tagging.bio import SpanScores, TagLists, pair_tag_lists
from lmcore.text.labels import align_by_index, sort_labels


def confusion(gold: TagLists, predicted: TagLists) -> Counter[tuple[str, str]]:
    """Count each (gold tag, predicted tag) pair.

    Parameters
    ----------
    gold, predicted : iterable of list of str
        The tags of each sentence.

    Returns
    -------
    Counter
        The number of tokens with each pair.

    Raises
    ------
    ValueError
        If the lengths of `gold` and `predicted` differ.

    Examples
    --------
    >>> from lmcore.tagging import confusion
    >>> confusion([["N", "N", "V"]], [["V", "V", "V"]])
    Counter({('N', 'V'): 2, ('V', 'V'): 1})
    """
    return Counter(chain.from_iterable(starmap(zip, pair_tag_lists(gold, predicted))))


def accuracy(gold: TagLists, predicted: TagLists) -> float:
    """Compute the fraction of tokens whose predicted tag is the gold tag.

    Parameters
    ----------
    gold, predicted : iterable of list of str
        The tags of each sentence.

    Returns
    -------
    float
        The accuracy, from 0 to 1.

    Raises
    ------
    ValueError
        If there are no tags, or the lengths of `gold` and `predicted` differ.

    Examples
    --------
    >>> from lmcore.tagging import accuracy
    >>> accuracy([["N", "V"]], [["V", "V"]])
    0.5
    """
    if not (counts := confusion(gold, predicted)):
        raise InputError("gold and predicted have no tags to score.")
    return sum(n for pair, n in counts.items() if pair[0] == pair[1]) / counts.total()


class Evaluation(Table):
    """A tagger's predictions and their accuracy, as returned by its `evaluate` method.

    Parameters
    ----------
    sentences, gold, predicted : sequence of list of str
        The words, the gold tags and the predicted tags of each sentence.
    vocabulary : container of str
        The words seen in training.

    Attributes
    ----------
    accuracy, known, unknown : float or None
        The accuracy on all tokens, on those in `vocabulary`, and on the rest. None if there are
        no such tokens.
    confusion : Counter
        The count of each (gold tag, predicted tag) pair.

    Raises
    ------
    ValueError
        If the lengths of `gold` and `predicted` differ.

    Examples
    --------
    >>> from lmcore.tagging import Evaluation
    >>> result = Evaluation([["the", "fox"]], [["D", "N"]], [["D", "V"]], {"the"})
    >>> result.known, result.unknown, result.accuracy
    (1.0, 0.0, 0.5)
    """

    def __init__(
        self,
        sentences: Sequence[Sequence[str]],
        gold: Sequence[Sequence[str]],
        predicted: Sequence[Sequence[str]],
        vocabulary: Container[str],
    ) -> None:
        gold = align_by_index(sentences, gold, "sentences", "gold")
        predicted = align_by_index(gold, predicted, "gold", "predicted")
        predicted = align_by_index(sentences, predicted, "sentences", "predicted")
        self.sentences, self.gold, self.predicted = list(sentences), list(gold), list(predicted)
        self.confusion = confusion(gold, predicted)
        self._span_scores: dict[bool, SpanScores] = {}
        is_correct = np.fromiter(map(eq, chain(*gold), chain(*predicted)), bool)
        is_known = np.fromiter(map(vocabulary.__contains__, chain(*sentences)), bool)
        groups = {
            "known": is_correct[is_known],
            "unknown": is_correct[~is_known],
            "all": is_correct,
        }
        scores = [float(group.mean()) if len(group) else None for group in groups.values()]
        self.known, self.unknown, self.accuracy = scores
        rows = [[name, len(groups[name]), number(x, ".1%")] for name, x in zip(groups, scores)]
        super().__init__(["words", "tokens", "accuracy"], rows, highlight=[2])

    def confusion_matrix(self) -> Table:
        """Tabulate the confusion counts.

        Returns
        -------
        Table
            A row for each gold tag, and a column for each predicted tag.

        Examples
        --------
        >>> from lmcore.tagging import Evaluation
        >>> Evaluation([["a", "b"]], [["N", "V"]], [["V", "V"]], set()).confusion_matrix().rows
        [['N', 0, 1], ['V', 0, 1]]
        """
        tags = sort_labels(tag for pair in self.confusion for tag in pair)
        rows = [[gold, *(self.confusion[gold, predicted] for predicted in tags)] for gold in tags]
        return Table(["right \\ predicted", *tags], rows)

    def examples(self, right: str, guess: str) -> list[tuple[int, int]]:
        """Find the tokens in one cell of the confusion matrix.

        Parameters
        ----------
        right : str
            The gold tag.
        guess : str
            The predicted tag.

        Returns
        -------
        list of (int, int)
            The sentence index and the word index of each token.

        Examples
        --------
        >>> from lmcore.tagging import Evaluation
        >>> Evaluation([["the", "fox"]], [["D", "N"]], [["D", "V"]], set()).examples("N", "V")
        [(0, 1)]
        """
        return [
            (s, i)
            for s, (gold, predicted) in enumerate(zip(self.gold, self.predicted))
            if right in gold
            for i, pair in enumerate(zip(gold, predicted))
            if pair == (right, guess)
        ]

    def spans(self, strict: bool = False) -> SpanScores:
        """Score the predictions as BIO spans.

        Parameters
        ----------
        strict : bool
            Whether a span must begin with a B- tag.

        Returns
        -------
        SpanScores
            Precision, recall and F1 by entity type.

        Raises
        ------
        ValueError
            If a tag is not a BIO tag.

        Examples
        --------
        >>> from lmcore.tagging import Evaluation
        >>> Evaluation([["Ann"]], [["B-PER"]], [["B-PER"]], set()).spans().overall.f1
        1.0
        """
        if strict not in self._span_scores:
            self._span_scores[strict] = SpanScores(self.gold, self.predicted, strict)
        return self._span_scores[strict]
