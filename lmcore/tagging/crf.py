"""A linear-chain conditional random field: P(tags | words) = exp(score(tags, words)) / Z(words).

The score sums a weight for each feature that fires with each word's tag, and a weight for each
pair of adjacent tags. A feature may depend on the whole sentence, but on only one tag.
"""

import reprlib
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from lmcore.checks import validate_float, validate_int
from lmcore.errors import InputError, ShapeError
from lmcore.progress import MANY_TOKENS, show_elapsed_time
from lmcore.table import Table
from lmcore.tagging import crf_training, storage
from lmcore.tagging.batches import EncodedCorpus, TaggedSentence, encode_tagged
from lmcore.tagging.bio import spans
from lmcore.tagging.crf_training import TrainingData
from lmcore.tagging.extraction import FeatureIndex
from lmcore.tagging.features import TEMPLATES, FeatureFunctions, index_functions
from lmcore.tagging.tagger import Tagger
from lmcore.tagging.trellis import EDGE, validate_trellis_size
from lmcore.text.frequencies import find_top_indices
from lmcore.text.interning import Interned, intern_tokens, validate_tokens

MAX_WEIGHTS = 150_000_000


class Entity(NamedTuple):
    """A span that a CRF predicted.

    Attributes
    ----------
    text : str
        The words of the span, joined by spaces.
    type : str
        The entity type, such as "PER".
    start, end : int
        The span is ``words[start:end]``.
    confidence : float
        The probability that exactly these words form an entity of this type.

    Examples
    --------
    >>> from lmcore.tagging import Entity
    >>> Entity("Ada Lovelace", "PER", 0, 2, 0.98).type
    'PER'
    """

    text: str
    type: str
    start: int
    end: int
    confidence: float


class CRFTagger(Tagger):
    """A linear-chain conditional random field.

    Parameters
    ----------
    templates : iterable of str
        The built-in feature templates to use, from `TEMPLATES`. The default is all of them.
    functions : list or dict of callable
        Additional feature functions ``f(words, i)``. Each returns a bool, a string, a number, or
        a list, array or dict of those.
    trainer : {"sgd", "lbfgs"}
        Stochastic gradient descent with AdaGrad's step sizes, or L-BFGS.
    l2 : float
        The strength of the L2 penalty.
    epochs : int, optional
        The number of passes over the data. By default SGD makes 3 for a large corpus and up to 20
        for a small one, and L-BFGS takes at most 40 steps.
    rate : float
        The learning rate of SGD.
    seed : int
        The seed for the order in which SGD visits the sentences.

    Attributes
    ----------
    W : ndarray
        The weights, with a row for each feature and a column for each tag.
    A : ndarray
        Transition weights. The last row is for starting, and the last column for ending.
    losses : list of float
        The loss per token in each epoch.
    converged : bool
        Whether the loss had stopped falling when training ended.

    Raises
    ------
    ValueError
        If a template or the trainer is unknown, or a number is out of range.
    TypeError
        If `templates` or `functions` is not a list.

    References
    ----------
    J. Lafferty, A. McCallum and F. Pereira, "Conditional random fields: probabilistic models for
    segmenting and labeling sequence data", 2001.

    Examples
    --------
    >>> import lmcore as lm
    >>> crf = lm.CRFTagger().fit([[("in", "O"), ("Rome", "B-LOC")]])
    >>> crf.tag(["in", "Oslo"])
    ['O', 'B-LOC']
    """

    SETTINGS = ("templates", "functions", "trainer", "l2", "epochs", "rate", "seed")

    def __init__(
        self,
        templates: Iterable[str] = tuple(TEMPLATES),
        functions: FeatureFunctions = (),
        trainer: str = "sgd",
        l2: float = 0.1,
        epochs: int | None = None,
        rate: float = 0.15,
        seed: int = 0,
    ) -> None:
        if isinstance(templates, str) or not isinstance(templates, Iterable):
            raise ShapeError(
                f"templates must be a list of templates, like ['word'], but it is {templates!r}."
            )
        templates = list(templates)
        if unknown := [name for name in templates if name not in list(TEMPLATES)]:
            raise InputError(
                f"There is no template {reprlib.repr(unknown[0])}. Choose templates from "
                f"{list(TEMPLATES)}, and pass your own features as functions=[...]."
            )
        if trainer not in ("sgd", "lbfgs"):
            raise InputError(f"trainer must be 'sgd' or 'lbfgs', but it is {trainer!r}.")
        self.templates = [name for name in TEMPLATES if name in templates]
        self.functions = index_functions(functions)
        self.trainer = trainer
        self.l2 = validate_float("l2", l2, 0, 1e9)
        self.rate = validate_float("rate", rate, 1e-9, 100)
        self.epochs = None if epochs is None else validate_int("epochs", epochs, 0)
        self.seed = validate_int("seed", seed, 0, 2**53)

    def _fit_encoded(self, corpus: EncodedCorpus) -> None:
        text, K = corpus.text, len(self.tags)
        validate_trellis_size(int(np.diff(text.offsets).max()), K)
        self.index = FeatureIndex(self.templates, self.functions)
        cost = 2 + 6 * len(self.functions)  # The passes that each token is worth.
        with show_elapsed_time("Extracting features", len(corpus.y) * cost > MANY_TOKENS):
            X = self.index.extract_features(text, learn=True)
        data = TrainingData(X, corpus.y, text.offsets)
        if len(self.index) * K > MAX_WEIGHTS:
            raise InputError(
                f"{len(self.index):,} features by {K:,} tags need over {MAX_WEIGHTS:,} weights. "
                "Use a smaller tag set, fewer templates or fewer sentences, or an HMMTagger."
            )
        self.W = np.zeros((len(self.index), K), np.float32)
        self.A = np.zeros((K + 1, K + 1))
        default_epochs = 40 if self.trainer == "lbfgs" else min(max(500_000 // len(data.y), 3), 20)
        epochs = default_epochs if self.epochs is None else self.epochs
        arguments = data, self.W, self.A, self.l2, epochs
        if self.trainer == "lbfgs" and epochs:
            self.losses, self.converged = crf_training.train_lbfgs(*arguments)
        else:
            self.losses, self.converged = crf_training.train_sgd(*arguments, self.rate, self.seed)

    def _validate_ready(self, word_count: int) -> None:
        super()._validate_ready(word_count)
        K = len(self.tags)
        expected = (len(self.index), K), (K + 1, K + 1)
        if (self.W.shape, self.A.shape) != expected:
            raise ShapeError(
                f"W and A have the shapes {self.W.shape} and {self.A.shape}, but they must keep "
                f"the shapes that they had after training, {expected[0]} and {expected[1]}."
            )

    def _compute_scores(self, text: Interned) -> np.ndarray:
        return crf_training.compute_corpus_scores(self.index.extract_features(text), self.W)

    def _get_tag_id(self, tag: str) -> int:
        self._require_fit()
        if tag not in self.tags:
            raise InputError(f"This CRF has no tag {tag!r}. Choose from {reprlib.repr(self.tags)}.")
        return self.tags.index(tag)

    def _compute_gradient(self, tagged: Iterable[TaggedSentence]) -> tuple[float, Any, Any]:
        corpus = encode_tagged(tagged)
        self._validate_ready(int(np.diff(corpus.text.offsets).max()))
        y = np.array([self._get_tag_id(tag) for tag in corpus.tags])[corpus.y]
        data = TrainingData(self.index.extract_features(corpus.text), y, corpus.text.offsets)
        dW, dA = np.zeros(self.W.shape), np.zeros(self.A.shape)
        return crf_training.add_gradient(data, self.W, np.asarray(self.A, float), dW, dA), dW, dA

    def log_likelihood(self, tagged: Iterable[TaggedSentence]) -> float:
        """Compute Σ ln P(tags | words), without the L2 penalty.

        Parameters
        ----------
        tagged : iterable of list of (str, str)
            Sentences of (word, tag) pairs.

        Returns
        -------
        float
            The sum over the sentences, in natural logarithms.

        Raises
        ------
        ValueError
            If the tagger is untrained, or `tagged` has a tag that training did not see.

        Examples
        --------
        >>> import lmcore as lm
        >>> tagged = [[("in", "O"), ("Rome", "B-LOC")]]
        >>> round(lm.CRFTagger(epochs=0).fit(tagged).log_likelihood(tagged), 3)  # ln(1 / 4)
        -1.386
        """
        return min(self._compute_gradient(tagged)[0], 0.0)

    def gradient(self, tagged: Iterable[TaggedSentence]) -> tuple[np.ndarray, np.ndarray]:
        """Compute the gradient of `log_likelihood`: observed minus expected counts.

        Parameters
        ----------
        tagged : iterable of list of (str, str)
            Sentences of (word, tag) pairs.

        Returns
        -------
        dW, dA : ndarray
            The partial derivatives, with the shapes of `W` and `A`.

        Raises
        ------
        ValueError
            If the tagger is untrained, or `tagged` has a tag that training did not see.

        Examples
        --------
        >>> import lmcore as lm
        >>> tagged = [[("in", "O"), ("Rome", "B-LOC")]]
        >>> dW, dA = lm.CRFTagger(epochs=0).fit(tagged).gradient(tagged)
        >>> print(dA[1, 0])  # B-LOC follows O once, and is expected to 0.25 times.
        0.75
        """
        return self._compute_gradient(tagged)[1:]

    def features(self, words: Sequence[str]) -> list[dict[str, float]]:
        """List the features that fire at each word, whether or not training saw them.

        A trained tagger uses the templates and functions of its last `fit`.

        Parameters
        ----------
        words : list of str
            The tokens of the sentence.

        Returns
        -------
        list of dict
            For each token, a dict from feature name to value.

        Raises
        ------
        TypeError
            If a feature function returns an unsupported type.

        Examples
        --------
        >>> import lmcore as lm
        >>> lm.CRFTagger(["shape", "previous word"]).features(["in", "Rome"])[1]
        {'shape=Xx': 1.0, 'word[-1]=in': 1.0}
        """
        if hasattr(self, "index"):
            index = FeatureIndex(self.index.templates, self.index.functions, self.index.positional)
        else:
            index = FeatureIndex(self.templates, index_functions(self.functions))
        offsets, ids, values = index.extract_features(
            intern_tokens([validate_tokens(words)]), learn=True
        )
        pairs = list(zip(index.get_names(ids), values.tolist()))
        totals_by_word: list[dict[str, float]] = [{} for _ in offsets[1:]]
        for totals, (start, stop) in zip(totals_by_word, pairwise(offsets)):
            for name, value in pairs[start:stop]:  # Scoring adds up a repeated feature's values.
                totals[name] = totals.get(name, 0.0) + value
        return totals_by_word

    def weights(self, words: Sequence[str], i: int) -> dict[str, np.ndarray]:
        """Compute what each known feature at one word adds to the score of each tag.

        Parameters
        ----------
        words : list of str
            The tokens of the sentence.
        i : int
            The index of the word.

        Returns
        -------
        dict
            For each feature name, an array of its value times its weight for each of `tags`.

        Raises
        ------
        ValueError
            If the tagger is untrained, or `i` is out of range.

        Examples
        --------
        >>> import lmcore as lm
        >>> crf = lm.CRFTagger(["word", "shape"]).fit([[("in", "O"), ("Rome", "B-LOC")]])
        >>> list(crf.weights(["in", "Oslo"], 1))
        ['shape=Xx']
        """
        words = validate_tokens(words)
        self._validate_ready(len(words))
        if i not in range(len(words)):
            raise InputError(f"i must be a word index from 0 to {len(words) - 1}, but it is {i!r}.")
        offsets, ids, values = self.index.extract_features(intern_tokens([words]))
        known = [k for k in range(offsets[i], offsets[i + 1]) if ids[k] >= 0]
        scores: dict[str, np.ndarray] = {}
        for name, f, value in zip(self.index.get_names(ids[known]), ids[known], values[known]):
            scores[name] = scores.get(name, 0.0) + (value * self.W[f]).astype(float)
        return scores

    def explain(self, words: Sequence[str], i: int, rival: str | None = None) -> Table:
        """Compare one word's predicted tag with another tag, keeping the adjacent tags fixed.

        Parameters
        ----------
        words : list of str
            The tokens of the sentence.
        i : int
            The index of the word.
        rival : str, optional
            The tag to compare with. The default is the second best.

        Returns
        -------
        Table
            Each feature's score for the two tags and their difference, and then the totals.

        Raises
        ------
        ValueError
            If the tagger is untrained, `i` is out of range, or `rival` is not one of `tags`.

        Examples
        --------
        >>> import lmcore as lm
        >>> crf = lm.CRFTagger().fit([[("in", "O"), ("Rome", "B-LOC")]])
        >>> crf.explain(["in", "Oslo"], 1).caption
        "Why 'Oslo' is B-LOC and not O"
        """
        words = validate_tokens(words)
        scores = self.weights(words, i)
        previous, best, following = [EDGE, *self.trellis(words).path, EDGE][i : i + 3]
        labels = [*self.tags, "(edge)"]
        scores[f"tag[-1]={labels[previous]}"] = self.A[previous, :EDGE]
        scores[f"tag[+1]={labels[following]}"] = self.A[:EDGE, following]
        if rival is None:
            ranking = np.argsort(-sum(scores.values()), kind="stable")
            other = next((j for j in ranking if j != best), best)
        else:
            other = self._get_tag_id(rival)
        rows: list = [[f, w[best], w[other], w[best] - w[other]] for f, w in scores.items()]
        rows.sort(key=lambda row: -abs(row[3]))
        rows.append(["total", *np.sum([row[1:] for row in rows], axis=0)])
        caption = f"Why {words[i]!r} is {labels[best]} and not {labels[other]}"
        columns = ["feature", labels[best], labels[other], "difference"]
        return Table(columns, rows, caption, highlight=[len(rows) - 1])

    def top_features(self, tag: str, n: int = 10, against: bool = False) -> Table:
        """List the features with the highest weights for one tag.

        Parameters
        ----------
        tag : str
            One of `tags`.
        n : int
            The number of features.
        against : bool
            Whether to list the lowest weights instead.

        Returns
        -------
        Table
            The name and the weight of each feature.

        Raises
        ------
        ValueError
            If the tagger is untrained, or `tag` is not one of `tags`.

        Examples
        --------
        >>> import lmcore as lm
        >>> crf = lm.CRFTagger(["word"]).fit([[("in", "O"), ("Rome", "B-LOC")]])
        >>> crf.top_features("B-LOC", 1).rows[0][0]
        'word=rome'
        """
        j = self._get_tag_id(tag)
        ids = find_top_indices(-self.W[:, j] if against else self.W[:, j], validate_int("n", n, 0))
        rows = zip(self.index.get_names(ids), self.W[ids, j].tolist())
        return Table(["feature", "weight"], rows, f"{'Against' if against else 'For'} {tag}")

    def entities(self, words: Sequence[str]) -> list[Entity]:
        """Find the spans in the best tag sequence, each with its probability.

        Parameters
        ----------
        words : list of str
            The tokens of the sentence.

        Returns
        -------
        list of Entity
            The spans, in order.

        Raises
        ------
        ValueError
            If the tagger is untrained, or was not trained on BIO tags.

        Examples
        --------
        >>> import lmcore as lm
        >>> crf = lm.CRFTagger().fit([[("in", "O"), ("Rome", "B-LOC")]])
        >>> [(entity.text, entity.type) for entity in crf.entities(["in", "Oslo"])]
        [('Oslo', 'LOC')]
        """
        if not (words := validate_tokens(words)):
            return []
        trellis = self.trellis(words)
        A, B, path = trellis.A, trellis.B, trellis.path
        entities = []
        for entity_type, start, end in spans(trellis.best):
            # Sum over the paths that match the best path in the span, and do not extend the span.
            score = trellis.alpha[start, path[start]]
            score += sum(A[path[t - 1], path[t]] + B[t, path[t]] for t in range(start + 1, end))
            if end == len(words):
                score += A[path[end - 1], EDGE]
            else:
                next_scores = A[path[end - 1], :EDGE] + B[end] + trellis.beta[end]
                ends_span = [tag != f"I-{entity_type}" for tag in self.tags]
                score += np.logaddexp.reduce(next_scores[ends_span])
            confidence = min(float(np.exp(score - trellis.log_z)), 1.0)
            entities.append(Entity(" ".join(words[start:end]), entity_type, start, end, confidence))
        return entities

    def _export_fields(self) -> dict[str, Any]:
        return {
            "version": 2 if self.index.functions and self.index.positional else 1,
            "functions": list(self.index.functions),
            "views": [list(values) for values in self.index.codes.values()],
            "fired": list(self.index.function_features),
            "losses": self.losses,
            "converged": self.converged,
            "keys": self.index.keys,
            "W": self.W,
        }

    def _import_fields(self, fields: dict[str, Any]) -> None:
        self.index = FeatureIndex(self.templates, self.functions, positional=fields["version"] >= 2)
        for codes, values in zip(self.index.codes.values(), fields["views"], strict=True):
            codes.update(storage.index_names(values, 1))
        self.index.function_features = storage.index_names(fields["fired"])
        keys = fields["keys"]
        self.index.set_keys(storage.validate_array(keys, (keys.size,), np.int64))
        self.W = storage.validate_array(fields["W"], (len(self.index), len(self.tags)), np.float32)
        self.losses = list(map(float, fields["losses"]))
        self.converged = bool(fields["converged"])

    def __repr__(self) -> str:
        if not getattr(self, "losses", None):
            return super().__repr__()
        status = "converged" if self.converged else "stopped short of convergence"
        training = f"{status} after {len(self.losses)} epochs"
        return f"{super().__repr__()}, {len(self.index):,} features; {training}"
