"""The base class of the taggers. A subclass supplies the scores A and B for the trellis."""

import reprlib
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from lmcore.errors import InputError
from lmcore.files import PathLike, resolve_file_path
from lmcore.progress import track_progress
from lmcore.tagging import storage
from lmcore.tagging.batches import (
    EncodedCorpus,
    TaggedSentence,
    encode_tagged,
    split_batches,
)
from lmcore.tagging.features import FeatureFunctions, index_functions
from lmcore.tagging.scoring import Evaluation
from lmcore.tagging.trellis import Trellis, find_best_paths, validate_trellis_size
from lmcore.text.interning import (
    Interned,
    decode_ids,
    intern_tokens,
    validate_sentences,
    validate_tokens,
)
from lmcore.text.reading import pause_garbage_collection


class Tagger:
    """The methods that `BaselineTagger`, `HMMTagger` and `CRFTagger` share.

    Attributes
    ----------
    tags : list of str
        The tags seen in training, sorted.
    words : dict
        The id of each word seen in training.
    states : list of str
        The states of the trellis. They are the tags, plus any lexicalized states.
    labels : list of str
        The tag of each state.
    A : ndarray
        Log transition scores. The last row is for starting, and the last column for ending.

    Examples
    --------
    >>> import lmcore as lm
    >>> tagger = lm.HMMTagger().fit([[("the", "D"), ("dog", "N")]])
    >>> tagger.tags, tagger.words
    (['D', 'N'], {'the': 0, 'dog': 1})
    """

    tags: list[str]
    states: list[str]
    labels: list[str]
    words: dict[str, int]
    A: np.ndarray
    SETTINGS: tuple[str, ...] = ()
    _fit_encoded: Callable[..., None]
    _compute_scores: Callable[..., np.ndarray]  # B: a row for each token, a column for each state
    _export_fields: Callable[..., dict[str, Any]]  # The fields of a file that `save` does not add.
    _import_fields: Callable[..., None]

    @pause_garbage_collection()
    def fit(self, tagged: Iterable[TaggedSentence]) -> Self:
        """Train from scratch with the current settings. An interrupt leaves the tagger unchanged.

        Parameters
        ----------
        tagged : iterable of list of (str, str)
            Sentences of (word, tag) pairs.

        Returns
        -------
        Tagger
            This tagger.

        Raises
        ------
        ValueError
            If `tagged` has no words or over 1,000 tags, or a setting is out of range.
        TypeError
            If `tagged` does not hold sentences of (word, tag) pairs.

        Examples
        --------
        >>> import lmcore as lm
        >>> lm.HMMTagger().fit([[("the", "D"), ("dog", "N")]])
        HMMTagger: 2 tags, 2 known words
        """
        trained = type(self)(**{name: getattr(self, name) for name in self.SETTINGS})
        data = encode_tagged(tagged)
        trained._set_vocabulary(data.tags, data.text.types)
        trained._fit_encoded(data)
        self.__dict__ = vars(trained)
        return self

    def _set_vocabulary(self, tags: list[str], words: list[str]) -> None:
        self.tags = self.states = self.labels = tags
        self.words = dict(zip(words, range(len(words))))
        self._fitted_settings = {
            name: copy(getattr(self, name)) for name in self.SETTINGS if name != "functions"
        }

    def _require_fit(self) -> None:
        if not hasattr(self, "tags"):
            raise InputError(f"This {type(self).__name__} is untrained. Call .fit(tagged) first.")

    def _validate_ready(self, word_count: int) -> None:
        """Raise InputError unless the tagger can score a sentence of `word_count` words."""
        self._require_fit()
        validate_trellis_size(word_count, len(self.states))

    def trellis(self, words: Sequence[str]) -> Trellis:
        """Build the trellis of one sentence.

        Parameters
        ----------
        words : list of str
            The tokens of the sentence.

        Returns
        -------
        Trellis
            The Viterbi, forward, backward and posterior tables over `states`.

        Raises
        ------
        ValueError
            If the tagger is untrained, or `words` is empty.

        Examples
        --------
        >>> import lmcore as lm
        >>> lm.HMMTagger().fit([[("the", "D"), ("dog", "N")]]).trellis(["the", "dog"]).path
        [0, 1]
        """
        words = validate_tokens(words)
        self._validate_ready(len(words))
        return Trellis(words, self.states, self.A, self._compute_scores(intern_tokens([words])))

    def tag(self, words: Sequence[str]) -> list[str]:
        """Find the best tag sequence for one sentence.

        Parameters
        ----------
        words : list of str
            The tokens of the sentence.

        Returns
        -------
        list of str
            A tag for each token.

        Raises
        ------
        ValueError
            If the tagger is untrained, or every tag sequence has probability 0.
        TypeError
            If `words` is not a list of strings.

        Examples
        --------
        >>> import lmcore as lm
        >>> lm.HMMTagger().fit([[("the", "D"), ("dog", "N")]]).tag(["the", "fox"])
        ['D', 'N']
        """
        return self.tag_all([validate_tokens(words)])[0]

    @pause_garbage_collection()
    def tag_all(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """Find the best tag sequence for each sentence. This is faster than repeating `tag`.

        Parameters
        ----------
        sentences : iterable of list of str
            Tokenized sentences.

        Returns
        -------
        list of list of str
            A tag for each token of each sentence.

        Raises
        ------
        ValueError
            If the tagger is untrained, or every tag sequence of a sentence has probability 0.
        TypeError
            If a sentence is not a list of strings.

        Examples
        --------
        >>> import lmcore as lm
        >>> lm.HMMTagger().fit([[("the", "D"), ("dog", "N")]]).tag_all([["the", "fox"], []])
        [['D', 'N'], []]
        """
        sentences = validate_sentences(sentences)
        self._validate_ready(max(map(len, sentences), default=0))
        batches = split_batches(sentences, len(self.states))
        tag_lists = []
        for batch in track_progress("Tagging", batches) if len(batches) > 1 else batches:
            text = intern_tokens(batch)
            paths = find_best_paths(batch, self.A, self._compute_scores(text), text.offsets)
            tag_lists += decode_ids(self.labels, paths, text.offsets)
        return tag_lists

    def marginals(self, words: Sequence[str]) -> list[dict[str, float]]:
        """Compute each tag's probability at each word, given the whole sentence.

        Parameters
        ----------
        words : list of str
            The tokens of the sentence.

        Returns
        -------
        list of dict
            For each token, a dict from tag to probability.

        Raises
        ------
        ValueError
            If the tagger is untrained, or every tag sequence has probability 0.

        Examples
        --------
        >>> import lmcore as lm
        >>> lm.HMMTagger(smoothing=0).fit([[("go", "N")], [("go", "V")]]).marginals(["go"])
        [{'N': 0.5, 'V': 0.5}]
        """
        if not (words := validate_tokens(words)):
            return []
        posteriors = self.trellis(words).posteriors
        by_tag = np.zeros((len(self.tags), len(words)))
        np.add.at(by_tag, [self.tags.index(tag) for tag in self.labels], posteriors.T)
        return [dict(zip(self.tags, row)) for row in by_tag.T.tolist()]

    @pause_garbage_collection()
    def evaluate(self, tagged: Iterable[TaggedSentence]) -> Evaluation:
        """Tag sentences, and compare the result with their gold tags.

        Parameters
        ----------
        tagged : iterable of list of (str, str)
            Sentences of (word, gold tag) pairs.

        Returns
        -------
        Evaluation
            Accuracies, the confusion matrix and span scores.

        Raises
        ------
        ValueError
            If the tagger is untrained, or `tagged` has no words or none of the tagger's tags.

        Examples
        --------
        >>> import lmcore as lm
        >>> tagger = lm.HMMTagger().fit([[("the", "D"), ("dog", "N")]])
        >>> tagger.evaluate([[("the", "D"), ("fox", "N")]]).accuracy
        1.0
        """
        data = encode_tagged(tagged)
        self._require_fit()
        if set(data.tags).isdisjoint(self.tags):
            raise InputError(
                f"tagged has the tags {reprlib.repr(data.tags)}, none of which is among the "
                f"tagger's, {reprlib.repr(self.tags)}. Use the tag set that the tagger was "
                "trained on."
            )
        sentences = decode_ids(*data.text)
        gold = decode_ids(data.tags, data.y, data.text.offsets)
        return Evaluation(sentences, gold, self.tag_all(sentences), self.words)

    def save(self, path: PathLike) -> None:
        """Write a file for `load_tagger`. It holds text and numbers, and no code.

        Parameters
        ----------
        path : str or Path
            The file to create or replace.

        Raises
        ------
        ValueError
            If the tagger is untrained.

        Examples
        --------
        >>> import lmcore as lm
        >>> lm.HMMTagger().fit([[("the", "D"), ("dog", "N")]]).save("pets.tagger")
        """
        self._require_fit()
        fields = {
            "kind": type(self).__name__,
            "settings": self._fitted_settings,
            "tags": self.tags,
            "words": list(self.words),
            "A": self.A,
        }
        storage.write_fields(path, fields | self._export_fields())

    def __repr__(self) -> str:
        if not hasattr(self, "tags"):
            return f"{type(self).__name__}, untrained"
        return f"{type(self).__name__}: {len(self.tags):,} tags, {len(self.words):,} known words"


class BaselineTagger(Tagger):
    """A tagger that assigns each word its most frequent tag in training.

    An unknown word gets the most frequent tag overall, which also breaks ties.

    Examples
    --------
    >>> from lmcore.tagging import BaselineTagger
    >>> tagger = BaselineTagger().fit([[("dogs", "N"), ("chase", "V"), ("cats", "N")]])
    >>> tagger.tag(["chase", "foxes"])
    ['V', 'N']
    """

    def _fit_encoded(self, data: EncodedCorpus) -> None:
        K = len(self.tags)
        word_ids, tag_ids = np.divmod(data.pairs, K)
        tag_counts = np.bincount(data.y)
        order = np.lexsort((-tag_counts[tag_ids], -data.pair_counts, word_ids))
        _, first_indices = np.unique(word_ids, return_index=True)
        # The last entry, at index -1, is for unknown words.
        self._best_tag_ids = np.append(tag_ids[order][first_indices], tag_counts.argmax())
        self.A = np.zeros((K + 1, K + 1))

    def _compute_scores(self, text: Interned) -> np.ndarray:
        word_ids = [self.words.get(word, -1) for word in text.types]
        tag_ids = self._best_tag_ids[word_ids][text.ids]
        return np.where(tag_ids[:, None] == np.arange(len(self.tags)), 0.0, -np.inf)

    def _export_fields(self) -> dict[str, Any]:
        return {"choice": self._best_tag_ids}

    def _import_fields(self, fields: dict[str, Any]) -> None:
        shape = (len(self.words) + 1,)
        self._best_tag_ids = storage.validate_indices(fields["choice"], shape, len(self.tags))


def load_tagger(path: PathLike, functions: FeatureFunctions = ()) -> Tagger:
    """Load a tagger from a file that its `save` method wrote.

    Parameters
    ----------
    path : str or Path
        The file to read.
    functions : list or dict of callable
        The feature functions that a CRF was trained with. The file holds only their names.

    Returns
    -------
    Tagger
        A tagger of the class that was saved.

    Raises
    ------
    ValueError
        If the file is missing, damaged or in a newer format, or a feature function is missing.

    Examples
    --------
    >>> import lmcore as lm
    >>> lm.HMMTagger().fit([[("the", "D"), ("dog", "N")]]).save("pets.tagger")
    >>> lm.load_tagger("pets.tagger").tag(["the", "fox"])
    ['D', 'N']
    """
    path, functions = resolve_file_path(path), index_functions(functions)
    classes_by_name = {cls.__name__: cls for cls in Tagger.__subclasses__()}
    try:
        fields = storage.read_fields(path)
        if missing := [name for name in fields.get("functions", []) if name not in functions]:
            raise InputError(
                f"{path.name} was trained with feature functions, which a file cannot hold. "
                f"Pass them again: load_tagger(path, functions=[{', '.join(missing)}])."
            )
        if "functions" in fields:
            fields["settings"]["functions"] = {n: functions[n] for n in fields["functions"]}
        tagger = classes_by_name[fields["kind"]](**fields["settings"])
        tags, words = storage.index_names(fields["tags"]), storage.index_names(fields["words"])
        if not tags or not words:
            raise ValueError("tags or words is empty")
        tagger._set_vocabulary(list(tags), list(words))
        tagger._import_fields(fields)
        tagger.A = storage.validate_array(fields["A"], (len(tagger.states) + 1,) * 2)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as e:
        raise InputError(f"{path.name} is damaged: line 2 describes no tagger ({e!r}).") from None
    return tagger
