"""The n-gram language model: scoring and generation from counts and a smoother."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from reprlib import repr as brief

import numpy as np

from lmcore.checks import validate_float, validate_int
from lmcore.errors import InputError, ShapeError
from lmcore.files import PathLike
from lmcore.ngram import arpa
from lmcore.ngram.counts import NgramCounts
from lmcore.ngram.custom import FunctionSmoother
from lmcore.ngram.entropy import Evaluation, surprisal, text_perplexity
from lmcore.ngram.explanation import Explanation, record_steps
from lmcore.ngram.kneser_ney import KneserNey
from lmcore.ngram.sampling import Choice, Distribution, draw, keep_top, nucleus, temper
from lmcore.ngram.smoothing import Smoother
from lmcore.ngram.trie import BOS_ID, MAX_ORDER, UNK_ID, Events, Sentences, Trie
from lmcore.progress import MANY_TOKENS, show_elapsed_time
from lmcore.text import BOS, EOS, UNK, Vocabulary
from lmcore.text.interning import Interned, validate_tokens

Smoothing = Smoother | Callable[..., float]
MAX_GENERATED = 100_000


class NgramModel:
    """A language model that predicts each token from the ``order - 1`` tokens before it.

    Parameters
    ----------
    order : int, default=3
        The n-gram length, from 1 to 10.
    smoothing : Smoother or callable, optional
        The smoother, or a function of some of ``count``, ``total``, ``followers``, ``lower``, ``V``
        and ``n`` that returns P(w | h). The default is ``KneserNey()``.
    min_count : int, default=1
        Words that occur fewer times become ``<unk>``.
    vocabulary : iterable of str, optional
        The known words, instead of `min_count`. All others become ``<unk>``.

    Raises
    ------
    InputError
        If `order` or `min_count` is out of range, or `smoothing` is not a smoother or function.

    References
    ----------
    Jurafsky and Martin. Speech and Language Processing, 3rd edition draft, chapter 3.

    Examples
    --------
    >>> import lmcore as lm
    >>> sentences = [["a", "b"], ["a", "c"], ["b", "a", "b"]]
    >>> lm.NgramModel(order=2, smoothing=lm.AddK(1)).fit(sentences).prob("b", ["a"])
    0.375
    """

    def __init__(
        self,
        order: int = 3,
        smoothing: Smoothing | None = None,
        min_count: int = 1,
        vocabulary: Iterable[str] | None = None,
    ) -> None:
        self._trie: Trie | None = None
        self._configure(order, KneserNey() if smoothing is None else smoothing)
        self.min_count = validate_int("min_count", min_count, 1)
        self._vocabulary_words = None if vocabulary is None else validate_tokens(vocabulary)

    def _configure(self, order: int, smoothing: Smoothing) -> None:
        """Set `order` and `smoothing` atomically, and refit if the counts have that order."""
        order = validate_int("order", order, 1, MAX_ORDER)
        if isinstance(smoothing, type) or not isinstance(smoothing, Smoother | Callable):  # type: ignore[arg-type]
            raise ShapeError(
                "smoothing must be a smoother, like KneserNey(), or a function, "
                f"but it is {brief(smoothing)}."
            )
        smoother = (
            copy(smoothing) if isinstance(smoothing, Smoother) else FunctionSmoother(smoothing)
        )
        if self._trie is not None and order <= _require_counts(self._trie).order:
            smoother = smoother.fit_copy(self._trie, order)
        self._order, self._smoothing = order, smoother

    @property
    def order(self) -> int:
        return self._order

    @order.setter
    def order(self, order: int) -> None:
        """N-gram length. Assigning to it refits the smoother on the existing counts."""
        self._configure(order, self.smoothing)

    @property
    def smoothing(self) -> Smoother:
        """The model's own fitted copy of its smoother. Assign another to change it in place."""
        return self._smoothing

    @smoothing.setter
    def smoothing(self, smoothing: Smoothing) -> None:
        self._configure(self.order, smoothing)

    def fit(self, sentences: Sentences | NgramCounts) -> NgramModel:
        """Count the n-grams of `sentences`, and fit the smoother.

        Parameters
        ----------
        sentences : iterable of list of str, or NgramCounts
            The tokenized text without ``<s>`` and ``</s>``, or existing counts to share.

        Returns
        -------
        NgramModel
            This model.

        Raises
        ------
        InputError
            If `sentences` has no tokens, contains a sentence marker, or has counts of too low an
            order.

        Examples
        --------
        >>> import lmcore as lm
        >>> lm.NgramModel(2).fit([["a", "b"], ["a"]]).counts.count(["a"])
        2
        """
        if not isinstance(sentences, NgramCounts):
            sentences = NgramCounts(sentences, self.order, self.min_count, self._vocabulary_words)
        elif self.min_count != 1 or self._vocabulary_words is not None:
            raise InputError(
                "sentences is an NgramCounts, which has a vocabulary already. "
                "Pass min_count or vocabulary to NgramCounts, not to NgramModel."
            )
        if sentences.order < self.order:
            raise InputError(
                f"order={self.order} is above the counts' order, {sentences.order}. "
                "Lower it, or fit on the sentences."
            )
        self._trie, self._smoothing = sentences, self.smoothing.fit_copy(sentences, self.order)
        return self

    def with_smoothing(self, smoothing: Smoothing, order: int | None = None) -> NgramModel:
        """Create a model that shares these counts and has another smoother.

        Parameters
        ----------
        smoothing : Smoother or callable
            The smoother, or a function of some of ``count``, ``total``, ``followers``, ``lower``,
            ``V`` and ``n`` that returns P(w | h).
        order : int, optional
            The new model's order. The default is this model's.

        Returns
        -------
        NgramModel
            The new, fitted model.

        Raises
        ------
        InputError
            If `order` is above that of the counts, or the model was loaded from an ARPA file.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
        >>> model.with_smoothing(lm.MLE(), order=1).prob("a")
        0.3
        """
        return NgramModel(self.order if order is None else order, smoothing).fit(self.counts)

    @property
    def trie(self) -> Trie:
        """The n-grams of the fitted or loaded model."""
        if self._trie is None or self._trie.order < self.order:
            raise InputError(
                f"The model has not been fitted at order {self.order}: call model.fit(sentences)."
            )
        return self._trie

    @property
    def counts(self) -> NgramCounts:
        """The `NgramCounts` of the training text. A model from an ARPA file has none."""
        return _require_counts(self.trie)

    @property
    def vocabulary(self) -> Vocabulary:
        """The model's tokens, including ``<unk>``, ``<s>`` and ``</s>``."""
        return self.trie.vocabulary

    # One token

    def _encode_history(self, context: Sequence[str]) -> list[int]:
        """Return the ids of the last ``order - 1`` tokens, but none before the last ``<s>``."""
        ids = self.vocabulary.encode(validate_tokens(context)[-self.order :])
        while BOS_ID in ids[1:]:
            del ids[0]
        return ids[max(len(ids) - self.order + 1, 0) :]

    def _encode_ngram(self, word: str, context: Sequence[str]) -> list[int]:
        if not isinstance(word, str):
            raise ShapeError(f"word must be one token, like 'machine', but it is {brief(word)}.")
        return [*self._encode_history(context), self.vocabulary[word]]

    def prob(self, word: str, context: Sequence[str] = ()) -> float:
        """Compute P(word | context).

        Parameters
        ----------
        word : str
            The token to predict. A token outside the vocabulary is scored as ``<unk>``.
        context : sequence of str, default=()
            The preceding tokens, of which the last ``order - 1`` are used. A sentence starts with
            ``["<s>"]``.

        Returns
        -------
        float
            The probability, which is 0 for ``<s>``.

        Raises
        ------
        InputError
            If the model is not fitted, `word` is not a string, or `context` is a string.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
        >>> model.prob("b", ["a"])
        0.375
        """
        chain = self.trie.find_chain(self._encode_ngram(word, context))
        return 0.0 if word == BOS else float(self.smoothing.compute_probability(chain))

    def logprob(self, word: str, context: Sequence[str] = (), base: float = 2) -> float:
        """Compute the logarithm of P(word | context).

        Parameters
        ----------
        word : str
            The token to predict. A token outside the vocabulary is scored as ``<unk>``.
        context : sequence of str, default=()
            The preceding tokens, of which the last ``order - 1`` are used. A sentence starts with
            ``["<s>"]``.
        base : float, default=2
            The base of the logarithm.

        Returns
        -------
        float
            The log probability, which is ``-inf`` for probability 0.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
        >>> model.logprob("c", ["a"])
        -2.0
        """
        return _convert_to_logprob(surprisal(self.prob(word, context)), base)

    def explain(self, word: str, context: Sequence[str] = ()) -> Explanation:
        """List the counts, discounts, weights and fallbacks that give ``prob(word, context)``.

        Parameters
        ----------
        word : str
            The token to predict. A token outside the vocabulary is scored as ``<unk>``.
        context : sequence of str, default=()
            The preceding tokens, of which the last ``order - 1`` are used. A sentence starts with
            ``["<s>"]``.

        Returns
        -------
        Explanation
            One step for each order that contributes. A notebook displays it as a table.

        Raises
        ------
        InputError
            If `word` is ``<s>``.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
        >>> model.explain("b", ["a"]).steps[0].formula
        '(2 + 1) / (3 + 1 × 5) = 0.375'
        """
        ngram = self._encode_ngram(word, context)
        if word == BOS:
            raise InputError("word is '<s>', which is never predicted. Pass it in context.")
        steps = record_steps(
            self.smoothing, self.vocabulary.decode(ngram), self.trie.find_chain(ngram)
        )
        tokens = dict.fromkeys([*context, word][-len(ngram) :])
        unknown_notes = [
            f"“{w}” is unknown, so it is {UNK}." for w in tokens if w not in self.vocabulary
        ]
        return Explanation(steps, repr(self.smoothing), [*unknown_notes, *self.smoothing.notes])

    # Every next token

    def distribution(self, context: Sequence[str] = ()) -> Distribution:
        """Compute the probability of every outcome after `context`.

        Parameters
        ----------
        context : sequence of str, default=()
            The preceding tokens, of which the last ``order - 1`` are used. A sentence starts with
            ``["<s>"]``.

        Returns
        -------
        Distribution
            A mapping from each outcome, including ``</s>`` and ``<unk>``, to its probability.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
        >>> model.distribution(["a"]).top(2)
        [('b', 0.375), ('c', 0.25)]
        """
        p = self.smoothing.compute_probability(
            self.trie.find_vocabulary_chain(self._encode_history(context))
        )
        p[BOS_ID] = 0
        return Distribution(self.vocabulary, p)

    def choices(
        self,
        prompt: Sequence[str] = (),
        temperature: float = 1.0,
        top_k: int | None = None,
        seed: int | None = None,
        max_tokens: int = 100,
        top_p: float | None = None,
    ) -> Iterator[Choice]:
        """Generate a sentence token by token, with the distribution of each step.

        Parameters
        ----------
        prompt : sequence of str, default=()
            The first tokens of the sentence.
        temperature : float, default=1.0
            Probabilities are raised to the power ``1 / temperature``. 0 is greedy decoding.
        top_k : int, optional
            Sample from only this many of the most probable tokens. Applied before `temperature`.
        seed : int, optional
            The random seed.
        max_tokens : int, default=100
            The maximum number of new tokens.
        top_p : float, optional
            Sample from the fewest tokens whose probabilities sum to `top_p`. Applied last.

        Yields
        ------
        Choice
            Each sampled token, including the final ``</s>``, with its history and distributions.

        Raises
        ------
        InputError
            If an argument is out of range, or no token has positive probability after a history.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
        >>> [choice.token for choice in model.choices(temperature=0)]
        ['a', 'b', '</s>']
        """
        temperature = validate_float("temperature", temperature, 0)
        top_k = None if top_k is None else validate_int("top_k", top_k, 1)
        top_p = None if top_p is None else validate_float("top_p", top_p, 1e-9, 1)
        rng = np.random.default_rng(None if seed is None else validate_int("seed", seed, 0))
        vocabulary, sentence = self.vocabulary, [BOS, *_validate_prompt(prompt)]
        for _ in range(validate_int("max_tokens", max_tokens, 0, MAX_GENERATED)):
            history = tuple(sentence[max(len(sentence) - self.order + 1, 0) :])
            p = self.distribution(history).p
            if not np.all((p >= 0) & (p < np.inf)):
                raise InputError(f"{self.smoothing} gives a negative or undefined probability.")
            if not p.max() > 0:
                raise InputError(
                    f"The training text never has “{' '.join(history)}”, so {self.smoothing} has "
                    "nothing to follow it. Change the prompt, lower the order, or smooth."
                )
            q = keep_top(p, top_k) if top_k else p
            q = temper(q, temperature)
            q = nucleus(q, top_p) if top_p else q
            token = vocabulary.tokens[draw(q, rng)]
            sentence.append(token)
            yield Choice(history, token, Distribution(vocabulary, p), Distribution(vocabulary, q))
            if token == EOS:
                return

    def generate(
        self,
        prompt: Sequence[str] = (),
        temperature: float = 1.0,
        top_k: int | None = None,
        seed: int | None = None,
        max_tokens: int = 100,
        top_p: float | None = None,
    ) -> list[str]:
        """Sample a sentence that begins with `prompt`.

        Parameters
        ----------
        prompt : sequence of str, default=()
            The first tokens of the sentence.
        temperature : float, default=1.0
            Probabilities are raised to the power ``1 / temperature``. 0 is greedy decoding.
        top_k : int, optional
            Sample from only this many of the most probable tokens. Applied before `temperature`.
        seed : int, optional
            The random seed.
        max_tokens : int, default=100
            The maximum number of new tokens.
        top_p : float, optional
            Sample from the fewest tokens whose probabilities sum to `top_p`. Applied last.

        Returns
        -------
        list of str
            The prompt and its continuation, without markers. `lmcore.detokenize` converts it to
            text.

        Raises
        ------
        InputError
            If an argument is out of range, or no token has positive probability after a history.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
        >>> model.generate(["b", "a"], temperature=0)
        ['b', 'a', 'b']
        """
        prompt = _validate_prompt(prompt)
        choices = self.choices(prompt, temperature, top_k, seed, max_tokens, top_p)
        return prompt + [choice.token for choice in choices if choice.token != EOS]

    # A whole text

    def token_probs(self, sentences: Sentences | Events) -> np.ndarray:
        """Compute the probability of every token of `sentences`, given its history.

        Parameters
        ----------
        sentences : iterable of list of str
            The tokenized text without ``<s>`` and ``</s>``, or the result of ``counts.events``.

        Returns
        -------
        numpy.ndarray
            One probability for each token and each sentence's ``</s>``, in text order.

        Raises
        ------
        InputError
            If `sentences` is empty or contains a sentence marker.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
        >>> model.token_probs([["a", "b"]]).tolist()
        [0.375, 0.375, 0.375]
        """
        events = self.trie.events(sentences, self.order)
        p, orders = np.empty(len(events.word)), np.minimum(events.max_order, self.order)
        with show_elapsed_time("Scoring", len(p) > MANY_TOKENS):
            for n in range(2 if self.order > 1 else 1, orders.max() + 1):
                # A sentence's first tokens have short histories.
                indices = np.flatnonzero(orders == n)
                p[indices] = self.smoothing.compute_probability(
                    [(h[indices], hw[indices]) for h, hw in events.rows[:n]]
                )
        return p

    def surprisals(self, sentence: Sequence[str]) -> list[tuple[str, float]]:
        """Compute the surprisal in bits of each token of one sentence.

        Parameters
        ----------
        sentence : sequence of str
            The tokens, without ``<s>`` and ``</s>``.

        Returns
        -------
        list of (str, float)
            Each token and then ``</s>``, with its surprisal.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
        >>> model.surprisals(["a", "c"])[1]
        ('c', 2.0)
        """
        sentence = validate_tokens(sentence)
        return list(zip([*sentence, EOS], surprisal(self.token_probs([sentence])).tolist()))

    def sentence_logprob(self, sentence: Sequence[str], base: float = 2) -> float:
        """Compute the log probability of one sentence, including its ``</s>``.

        Parameters
        ----------
        sentence : sequence of str
            The tokens, without ``<s>`` and ``</s>``.
        base : float, default=2
            The base of the logarithm.

        Returns
        -------
        float
            The sum of the tokens' log probabilities.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
        >>> round(model.sentence_logprob(["a", "b"]), 3)
        -4.245
        """
        return _convert_to_logprob(
            surprisal(self.token_probs([validate_tokens(sentence)])).sum(), base
        )

    def evaluate(self, sentences: Sentences | Interned | Events) -> Evaluation:
        """Compute cross-entropy and perplexity, and count tokens, unknown words and zeros.

        Parameters
        ----------
        sentences : iterable of list of str
            The tokenized text without ``<s>`` and ``</s>``, or the result of ``counts.events``.

        Returns
        -------
        Evaluation
            The scores, pooled over all tokens.

        Raises
        ------
        InputError
            If `sentences` is empty, or the smoother's distributions do not sum to 1.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
        >>> result = model.evaluate([["a", "zebra"]])
        >>> result.tokens, result.unknown
        (3, 1)
        """
        events = self.trie.events(sentences, self.order)
        if self.smoothing.fault:
            raise InputError(
                f"{self.smoothing} {self.smoothing.fault}, so it has no perplexity. "
                "Rank sentences with sentence_logprob, or use a smoother that sums to 1."
            )
        p = self.token_probs(events)
        zero_indices, first_zero = np.flatnonzero(p == 0), None
        if len(zero_indices):
            end = zero_indices[0] + 1
            prefix_ids = [BOS_ID, *events.word[end + 1 - events.max_order[zero_indices[0]] : end]]
            first_zero = tuple(self.vocabulary.decode(prefix_ids[-self.order :]))
        bits, unknown_count = (
            float(surprisal(p).sum()),
            int(np.count_nonzero(events.word == UNK_ID)),
        )
        return Evaluation(
            bits, text_perplexity(p), len(p), unknown_count, len(zero_indices), first_zero
        )

    def _evaluate_and_warn(self, sentences: Sentences | Events) -> Evaluation:
        evaluation = self.evaluate(sentences)
        if evaluation.zeros:
            warnings.warn(evaluation.table().caption, stacklevel=3)
        return evaluation

    def cross_entropy(self, sentences: Sentences | Events) -> float:
        """Compute the mean surprisal of the tokens of `sentences`.

        Parameters
        ----------
        sentences : iterable of list of str
            The tokenized text without ``<s>`` and ``</s>``, or the result of ``counts.events``.

        Returns
        -------
        float
            Bits per token. Unknown words and ``</s>`` are scored, and ``<s>`` is not.

        Raises
        ------
        InputError
            If `sentences` is empty, or the smoother's distributions do not sum to 1.

        Warns
        -----
        UserWarning
            If a token has probability 0, so that the result is infinite.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
        >>> round(model.cross_entropy([["a", "b"]]), 3)
        1.415
        """
        return self._evaluate_and_warn(sentences).cross_entropy

    def perplexity(self, sentences: Sentences | Events) -> float:
        """Compute 2 to the power of the cross-entropy of `sentences`.

        Parameters
        ----------
        sentences : iterable of list of str
            The tokenized text without ``<s>`` and ``</s>``, or the result of ``counts.events``.

        Returns
        -------
        float
            The perplexity. It is comparable only between models with the same vocabulary.

        Raises
        ------
        InputError
            If `sentences` is empty, or the smoother's distributions do not sum to 1.

        Warns
        -----
        UserWarning
            If a token has probability 0, so that the result is infinite.

        Examples
        --------
        >>> import lmcore as lm
        >>> model = lm.NgramModel(2, lm.AddK(1)).fit([["a", "b"], ["a", "c"], ["b", "a", "b"]])
        >>> round(model.perplexity([["a", "b"]]), 3)
        2.667
        """
        return self._evaluate_and_warn(sentences).perplexity

    def bits_per_character(self, sentences: Sentences | Events, text: str | int) -> float:
        """Compute the total bits for `sentences`, divided by the length of `text`.

        An unknown word costs the bits of ``<unk>`` plus the bits of its spelling, so the result is
        comparable between models whose vocabularies or tokenizers differ. The spelling model is a
        Kneser-Ney 4-gram over the UTF-8 bytes of the word types in ``vocabulary.counts``.

        Parameters
        ----------
        sentences : iterable of list of str
            The tokenized text, or its ``counts.events``.
        text : str or int
            The text before tokenization, or its number of characters.

        Returns
        -------
        float
            Bits per character.

        Raises
        ------
        InputError
            If `sentences` contains the token ``<unk>``, whose spelling is not available.

        Examples
        --------
        >>> from lmcore import NgramModel
        >>> model = NgramModel(2).fit([["a", "b"], ["b"]])
        >>> model.bits_per_character([["zebra"]], "zebra") > model.evaluate([["zebra"]]).bits / 5
        True
        """
        character_count = validate_int(
            "The length of text", len(text) if isinstance(text, str) else text, 1
        )
        events = self.trie.events(sentences, self.order)
        spelling_bits = _compute_spelling_bits(events.text, self.vocabulary)
        return (self._evaluate_and_warn(events).bits + spelling_bits) / character_count

    def save_arpa(self, path: PathLike) -> None:
        """Write the model as an ARPA file, which KenLM and SRILM read.

        Parameters
        ----------
        path : str or path-like
            The output file. A name that ends in ``.gz`` is compressed with gzip.

        Raises
        ------
        InputError
            If the smoother is not a backoff distribution, or a token is empty or contains white
            space.

        Examples
        --------
        >>> import lmcore as lm
        >>> lm.NgramModel(2).fit([["a", "b"]]).save_arpa("bigram.arpa")
        """
        arpa.write_arpa(self.trie, self.smoothing, self.order, path)

    def __repr__(self) -> str:
        name = f"NgramModel(order={self.order}, smoothing={self.smoothing})"
        if self._trie is None or self._trie.order < self.order:
            return f"{name}, not fitted"
        return "\n".join([f"{name} over {self.trie.V:,} outcomes", *self.smoothing.notes])


def _require_counts(trie: Trie) -> NgramCounts:
    if not isinstance(trie, NgramCounts):
        raise InputError("A model from an ARPA file has probabilities, but no counts.")
    return trie


def _compute_spelling_bits(text: Interned, vocabulary: Vocabulary) -> float:
    """Compute the bits that spell every token of `text` that is not in `vocabulary`."""
    if UNK in text.types:
        raise InputError(
            f"sentences contains the token {UNK}, so the cost of its spelling is undefined. "
            "Pass the original words, or use a tokenizer with alphabet='bytes'."
        )
    counts = zip(text.types, np.bincount(text.ids).tolist())
    unknown_counts = {word: count for word, count in counts if word not in vocabulary}
    if not unknown_counts:
        return 0.0
    # All 256 bytes are in this model's vocabulary, so it can spell any string.
    byte_model = NgramModel(4, vocabulary=map(chr, range(256)))
    byte_model.fit(map(_split_bytes, dict.fromkeys([*vocabulary.counts, UNK])))
    spellings = list(map(_split_bytes, unknown_counts))
    weights = np.repeat(list(unknown_counts.values()), [len(word) + 1 for word in spellings])
    return float(weights @ surprisal(byte_model.token_probs(spellings)))


def _split_bytes(word: str) -> list[str]:
    return list(word.encode("utf-8", "surrogatepass").decode("latin-1"))


def _convert_to_logprob(bits: float, base: float) -> float:
    return 0.0 - float(bits) / math.log2(validate_float("base", base, 1.001))


def _validate_prompt(prompt: Sequence[str]) -> list[str]:
    words = validate_tokens(prompt)
    words = words[1:] if words[:1] == [BOS] else words
    if BOS in words or EOS in words:
        raise InputError(
            "prompt is the start of one sentence, so <s> and </s> cannot be in it, "
            f"but it is {brief(words)}."
        )
    return words


def load_arpa(path: PathLike, *, encoding: str | None = None) -> NgramModel:
    """Load a backoff model from an ARPA file.

    Parameters
    ----------
    path : str or path-like
        The file, which may be compressed with gzip.
    encoding : str, optional
        The text encoding. By default it is detected.

    Returns
    -------
    NgramModel
        A model that scores and generates. It has no counts, so its smoothing is fixed.

    Raises
    ------
    InputError
        If the file is missing, too large or malformed. The message gives the line number.

    Warns
    -----
    UserWarning
        If the file has no ``<unk>`` or no ``</s>``.

    Examples
    --------
    >>> import lmcore as lm
    >>> lm.NgramModel(2).fit([["a", "b"]]).save_arpa("bigram.arpa")
    >>> lm.load_arpa("bigram.arpa").generate(temperature=0)
    ['a', 'b']
    """
    smoother = arpa.read_arpa(path, encoding)
    model = NgramModel(smoother.order)
    model._trie, model._smoothing = smoother.counts, smoother
    return model
