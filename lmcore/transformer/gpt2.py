"""GPT-2 as a language model: windows over a long text, batches, and the key-value cache."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby

import numpy as np

from lmcore.checks import validate_int
from lmcore.classify import softmax
from lmcore.errors import InputError
from lmcore.progress import track_progress
from lmcore.subword.tokenizer import Tokenizer
from lmcore.transformer import pipeline
from lmcore.transformer.language_model import Predictor, SubwordLanguageModel
from lmcore.transformer.network import (
    KeyValueCache,
    Network,
    apply_block,
    compute_logits,
    embed_tokens,
    run_network,
)

CHUNK_SIZE = 256  # Tokens in one forward pass. It bounds the size of the attention weights.
VOCABULARY_BLOCK_SIZE = 2048  # Scoring reduces this many logits a token while they are in cache.


def find_window_start(index: int, context_size: int) -> int:
    """Return the index of the first token that the token at `index` can attend to.

    A full window advances by half its size, so at least half of it remains as context.
    """
    stride = max(context_size // 2, 1)
    return 0 if index < context_size else ((index - context_size) // stride + 1) * stride


def _iterate_windows(indices: range, context_size: int) -> Iterator[tuple[range, int]]:
    """Yield each window that the tokens at `indices` need, and the first index that needs it."""
    for start, group in groupby(indices, lambda i: find_window_start(i, context_size)):
        group_indices = list(group)
        yield range(start, group_indices[-1] + 1), group_indices[0]


class _Reader:
    """Runs a network over successive texts, and reuses the cache for their common prefix."""

    def __init__(self, model: GPT2) -> None:
        self.model = model
        self.caches = [KeyValueCache() for _ in model.network.blocks]
        self.cached_ids: list[int] = []

    def read_ids(self, ids: Sequence[int], count: int) -> Iterator[np.ndarray]:
        """Yield, in chunks, the final vectors after the last `count` prefixes of `ids`."""
        model = self.model
        ids = [model.end_id, *model._validate_ids(ids)]
        indices = range(len(ids) - validate_int("count", count, 1, len(ids)), len(ids))
        for span, first_index in _iterate_windows(indices, model.context_size):
            window, first = ids[span.start : span.stop], first_index - span.start
            for offset in range(self._reuse_cache(window[:first]), len(window), CHUNK_SIZE):
                chunk = window[offset : offset + CHUNK_SIZE]
                x = run_network(model.network, np.array(chunk), self.caches)
                self.cached_ids += chunk
                if len(requested := x[max(first - offset, 0) :]):
                    yield requested

    def _reuse_cache(self, prefix: list[int]) -> int:
        """Truncate the cache to its common prefix with `prefix`, and return that length."""
        mismatches = (i for i, (a, b) in enumerate(zip(prefix, self.cached_ids)) if a != b)
        length = next(mismatches, min(len(prefix), len(self.cached_ids)))
        del self.cached_ids[length:]
        for cache in self.caches:
            cache.length = length
        return length


class GPT2(SubwordLanguageModel):
    """A GPT-2 transformer with its tokenizer. `lmcore.load_gpt2` creates one.

    Parameters
    ----------
    network : Network
        The parameters.
    tokenizer : Tokenizer
        The tokenizer that the network was trained with.
    name : str
        The name to display.

    Attributes
    ----------
    context_size : int
        The maximum number of tokens in a window. A longer text takes several, which overlap.

    Examples
    --------
    >>> import lmcore as lm
    >>> lm.load_gpt2("distilgpt2").context_size  # doctest: +SKIP
    1024
    """

    def __init__(self, network: Network, tokenizer: Tokenizer, name: str = "GPT-2") -> None:
        super().__init__(tokenizer)
        self.network, self.name = network, name
        self.context_size = len(network.position_embeddings)

    @property
    def parameter_count(self) -> int:
        """The number of learned values."""

        def count_values(part: object) -> int:
            if isinstance(part, tuple | list):
                return sum(map(count_values, part))
            return part.size if isinstance(part, np.ndarray) else 0

        return count_values(self.network)

    def create_predictor(self) -> Predictor:
        reader = _Reader(self)

        def predict(ids: Sequence[int], count: int = 1) -> np.ndarray:
            x = np.concatenate(list(reader.read_ids(ids, count)))
            return softmax(compute_logits(self.network, x).astype(float))

        return predict

    def compute_logits(self, ids: Sequence[int]) -> np.ndarray:
        """Compute the scores that the softmax turns into probabilities.

        Parameters
        ----------
        ids : sequence of int
            A text's token ids, without the initial ``<|endoftext|>``.

        Returns
        -------
        ndarray of shape (len(ids) + 1, len(vocabulary))
            Row i scores the token that follows ``ids[:i]``. For GPT-2, a row takes 200 kB.
        """
        x = np.concatenate(list(_Reader(self).read_ids(ids, len(ids) + 1)))
        return compute_logits(self.network, x)

    def score_ids(self, ids: Sequence[int]) -> np.ndarray:
        if not (ids := self._validate_ids(ids)):
            return np.zeros(0)
        if len(ids) <= pipeline.CHUNK_SIZE:
            return self._score_targets(
                np.vstack([*_Reader(self).read_ids(ids[:-1], len(ids))]), ids
            )
        chunks = pipeline.map_final_vectors(
            lambda x, indices: self._score_targets(x, ids[indices.start : indices.stop]),
            self.network,
            np.array([self.end_id, *ids[:-1]]),
            _iterate_windows(range(len(ids)), self.context_size),
        )
        surprisals = []
        with track_progress("Scoring", total=len(ids), unit=" tokens") as bar, closing(chunks):
            for chunk in chunks:
                surprisals.append(chunk)
                bar.update(len(chunk))
        return np.concatenate(surprisals)

    def _score_targets(self, x: np.ndarray, target_ids: list[int] | np.ndarray) -> np.ndarray:
        """Compute -log2 softmax at each target, in log space so that it cannot underflow."""
        embeddings, log_total = self.network.token_embeddings, np.full(len(x), -np.inf)
        for start in range(0, len(embeddings), VOCABULARY_BLOCK_SIZE):
            logits = embeddings[start : start + VOCABULARY_BLOCK_SIZE] @ x.T
            logits -= (largest := logits.max(axis=0))
            total = np.exp(logits, out=logits).sum(axis=0)
            log_total = np.logaddexp(log_total, np.log(total, dtype=float) + largest)
        target_logits = np.vecdot(embeddings[target_ids], x, dtype=float)
        return np.maximum(log_total - target_logits, 0) / math.log(2)  # Rounding can go below 0.

    def score_ngrams(self, ngrams: Sequence[Sequence[int]]) -> np.ndarray:
        """Compute the surprisal of each n-gram's last token, given only its other tokens.

        No ``<|endoftext|>`` is added, so the model does not treat an n-gram as the start of a text.

        Parameters
        ----------
        ngrams : sequence of sequences of int
            Token ids, in rows of one length from 2 to ``context_size + 1``.

        Returns
        -------
        ndarray
            Bits, for each n-gram.

        Raises
        ------
        InputError
            If the rows do not have one valid length.
        """
        rows = [self._validate_ids(row) for row in ngrams]
        if len(lengths := set(map(len, rows))) != 1:
            raise InputError(f"ngrams must have one length, but has lengths {sorted(lengths)}.")
        n = validate_int("The length of ngrams' rows", lengths.pop(), 2, self.context_size + 1)
        array, batch_size, vectors = np.array(rows), max(CHUNK_SIZE // (n - 1), 1), []
        for start in range(0, len(array), batch_size):
            caches = [KeyValueCache() for _ in self.network.blocks]
            x = run_network(self.network, array[start : start + batch_size, :-1], caches)
            vectors.append(x[:, -1].copy())
        boundaries = range(CHUNK_SIZE, len(array), CHUNK_SIZE)
        chunks = np.split(np.concatenate(vectors), boundaries), np.split(array[:, -1], boundaries)
        return np.concatenate(list(map(self._score_targets, *chunks)))

    def compute_attention_weights(self, text: str) -> np.ndarray:
        """Compute every head's attention weights on ``<|endoftext|>`` followed by `text`.

        Parameters
        ----------
        text : str
            A text of fewer than `context_size` tokens.

        Returns
        -------
        ndarray of shape (layers, heads, tokens, tokens)
            Element [layer, head, i, j] is the weight that token i gives to token j.

        Raises
        ------
        InputError
            If `text` does not fit in one window.
        """
        ids = self.tokenizer.encode(text)
        validate_int("The number of tokens in text", len(ids), 0, self.context_size - 1)
        x, layers = embed_tokens(self.network, np.array([self.end_id, *ids])), []
        for block in self.network.blocks:
            x, weights = apply_block(x, block, KeyValueCache())
            layers.append(weights)
        return np.array(layers)

    def __repr__(self) -> str:
        blocks = self.network.blocks
        return (
            f"{self.name}: {self.parameter_count:,} parameters, {len(blocks)} layers of "
            f"{blocks[0].head_count} heads, a context of {self.context_size:,} tokens"
        )
