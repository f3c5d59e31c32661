"""Models side by side: by their perplexity, and by their mistakes on a task."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from reprlib import repr as brief
from typing import Any

import numpy as np

from lmcore.errors import ShapeError
from lmcore.ngram.entropy import surprisal, text_perplexity
from lmcore.ngram.model import NgramModel
from lmcore.ngram.trie import MAX_ORDER, UNK_ID, Events, Sentences
from lmcore.table import Table
from lmcore.text.interning import validate_sentences

_COLUMNS = [
    "model",
    "rank",
    "known-word perplexity",
    "outcomes",
    "unknown",
    "bits a token",
    "perplexity",
]


def compare(models: Mapping[str, NgramModel], sentences: Sentences) -> Table:
    """Score several models on one text, and rank them by their perplexity on its known words.

    The perplexity of all tokens depends on the probability that each smoother reserves for
    ``<unk>``. The known-word perplexity does not: it skips the unknown tokens, and scores each
    other token by P(w | h) / (1 - P(<unk> | h)).

    Parameters
    ----------
    models : mapping of str to NgramModel
        The fitted models, by name.
    sentences : iterable of list of str
        The held-out text.

    Returns
    -------
    Table
        One row for each model, in the order of `models`. If the vocabularies differ, there is a
        warning and no model has a rank.

    Raises
    ------
    ShapeError
        If `models` is not a mapping with at least one item.

    Examples
    --------
    >>> from lmcore.ngram import NgramModel, compare
    >>> train = [["a", "b"], ["a", "b"], ["b"]]
    >>> models = {"unigram": NgramModel(1).fit(train), "bigram": NgramModel(2).fit(train)}
    >>> [row[:2] for row in compare(models, [["a", "b"]]).rows]
    [['unigram', 2], ['bigram', 1]]
    """
    if not isinstance(models, Mapping) or not models:
        raise ShapeError(
            f"models must be a dict like {{'bigram': model}}, but it is {brief(models)}."
        )
    sentences, notes = validate_sentences(sentences), []
    rows: list[list[Any]] = []
    for name, model in models.items():
        if model.smoothing.fault:
            notes.append(f"“{name}” {model.smoothing.fault}, so it has no perplexity.")
            rows.append([name, None, None, model.trie.V, None, None, None])
            continue
        events = model.trie.events(sentences, model.order)
        result, known_perplexity = model.evaluate(events), _compute_known_perplexity(model, events)
        all_token_scores = [result.unknown, result.cross_entropy, result.perplexity]
        rows.append([name, None, known_perplexity, model.trie.V, *all_token_scores])
    first, *others = (model.vocabulary.ids.keys() for model in models.values())
    if any(other != first for other in others):
        notes.append(
            "The vocabularies differ, so these perplexities cannot be compared. "
            "Give every model the same vocabulary, or use bits_per_character."
        )
        warnings.warn(notes[-1], stacklevel=2)
    else:
        notes.insert(0, "Ranked on the known words. The last two columns also score <unk>.")
        scored_rows = [row for row in rows if row[2] is not None]
        for row in scored_rows:
            row[1] = 1 + sum(other[2] < row[2] * (1 - 1e-9) for other in scored_rows)
    best_indices = [index for index, row in enumerate(rows) if row[1] == 1]
    return Table(_COLUMNS, rows, " ".join(notes), best_indices)


def _compute_known_perplexity(model: NgramModel, events: Events) -> float:
    """Compute the perplexity of the known tokens, conditioned on each token being known."""
    levels = model.trie.levels[1:]
    unknown_rows = [(h, level.find_rows(h, UNK_ID)) for level, (h, _) in zip(levels, events.rows)]
    p_unknown = model.token_probs(events._replace(rows=unknown_rows))
    p = model.token_probs(events)
    p = np.divide(p, 1 - p_unknown, out=np.zeros_like(p), where=p_unknown < 1)
    return text_perplexity(p[events.word != UNK_ID])


class ConfusionTask:
    """A test in which a model chooses among easily confused words, such as "form" and "from".

    Parameters
    ----------
    sentences : iterable of list of str
        The test text. Each occurrence of a word from `sets` is one question.
    sets : iterable of list of str
        The confusion sets.

    Attributes
    ----------
    questions : list
        For each question, the context with each word of the set, the true version first.

    Examples
    --------
    >>> from lmcore.ngram import ConfusionTask
    >>> len(ConfusionTask([["far", "from", "the", "form"]], [["form", "from"]]).questions)
    2
    """

    def __init__(self, sentences: Sentences, sets: Iterable[Sequence[str]]) -> None:
        alternatives = {
            w: [x for x in words if x != w] for words in validate_sentences(sets) for w in words
        }
        self.questions: list[list[list[str]]] = []  # each has its versions, the true one first
        for sentence in validate_sentences(sentences):
            for i, word in enumerate(sentence):
                if alternatives.get(word):
                    # No n-gram that contains the word extends beyond this window.
                    left_context = sentence[max(i - MAX_ORDER, 0) : i]
                    right_context = sentence[i + 1 : i + MAX_ORDER]
                    self.questions.append(
                        [[*left_context, w, *right_context] for w in [word, *alternatives[word]]]
                    )
        versions = list(chain.from_iterable(self.questions))
        self._offsets = _compute_offsets(versions, padding=1)
        self._get_events = lru_cache(1)(
            lambda trie: trie.events(versions)
        )  # models may share counts

    def mistakes(self, model: NgramModel) -> int:
        """Count the questions in which a wrong version scores at least as high as the true one.

        Parameters
        ----------
        model : NgramModel
            The fitted model.

        Returns
        -------
        int
            The number of mistakes.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2).fit([["sign", "the", "form"], ["far", "from", "it"]] * 50)
        >>> lm.ngram.ConfusionTask([["sign", "the", "form"]], [["form", "from"]]).mistakes(model)
        0
        """
        if not self.questions:
            return 0
        bits = np.add.reduceat(
            surprisal(model.token_probs(self._get_events(model.trie))), self._offsets
        )
        true_indices = _compute_offsets(self.questions)
        true_bits, bits[true_indices] = bits[true_indices], np.inf
        return int(np.sum(np.minimum.reduceat(bits, true_indices) <= true_bits + 1e-9))


def _compute_offsets(lists: Sequence[Sequence[object]], padding: int = 0) -> np.ndarray:
    return np.cumsum([0, *(len(items) + padding for items in lists[:-1])])
