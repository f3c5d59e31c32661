"""GPT-2's forward pass, from token ids to a vector for each token. There is no training here.

An array of vectors has a row for each token. Any axes before the last two are a batch.
"""

import math
from typing import NamedTuple

import numpy as np

from lmcore.classify import softmax

Array = np.ndarray


class Linear(NamedTuple):
    """An affine map, ``x @ W + b``."""

    W: Array
    b: Array

    def __call__(self, x: Array) -> Array:
        y = np.tensordot(x, self.W, 1)  # Unlike x @ W, this is one product for a whole batch.
        y += self.b
        return y


class LayerNorm(NamedTuple):
    """Give each vector mean 0 and variance 1, and then a learned gain and bias."""

    gain: Array
    bias: Array
    epsilon: float

    def __call__(self, x: Array) -> Array:
        x = x - x.mean(axis=-1, keepdims=True)
        variance = np.vecdot(x, x)[..., None] / x.shape[-1]
        return x / np.sqrt(variance + self.epsilon) * self.gain + self.bias


class Block(NamedTuple):
    """The parameters of one layer."""

    head_count: int
    attention_norm: LayerNorm
    attention_input: Linear
    attention_output: Linear
    feed_forward_norm: LayerNorm
    feed_forward_input: Linear
    feed_forward_output: Linear


class Network(NamedTuple):
    """All the parameters. ``token_embeddings`` is also the matrix of the output layer."""

    token_embeddings: Array
    position_embeddings: Array
    blocks: list[Block]
    final_norm: LayerNorm


class KeyValueCache:
    """One layer's keys and values for the tokens that it has processed."""

    def __init__(self) -> None:
        self.length = 0  # Reducing this discards the latest tokens.

    def extend(self, K: Array, V: Array) -> tuple[Array, Array]:
        """Append the keys and values of new tokens, and return those of all tokens."""
        if self.length:
            K = np.concatenate([self.K[..., : self.length, :], K], axis=-2)
            V = np.concatenate([self.V[..., : self.length, :], V], axis=-2)
        self.K: Array = K
        self.V: Array = V
        self.length = K.shape[-2]
        return K, V


def compute_attention(Q: Array, K: Array, V: Array) -> tuple[Array, Array]:
    """Return a weighted average of the values for each query, and the weights."""
    scores = Q / math.sqrt(Q.shape[-1]) @ K.mT  # .mT is the transpose
    m = Q.shape[-2]  # the queries are those of the last m tokens
    scores[..., -m:] += np.triu(np.full((m, m), -np.inf, Q.dtype), 1)  # the causal mask
    weights = softmax(scores)
    return weights @ V, weights


def split_heads(x: Array, head_count: int) -> Array:
    """Reshape (token, dimension) to (head, token, dimension / head_count)."""
    return x.reshape(*x.shape[:-1], head_count, -1).swapaxes(-2, -3)


def merge_heads(x: Array) -> Array:
    """Invert `split_heads`."""
    return x.swapaxes(-2, -3).reshape(*x.shape[:-3], x.shape[-2], -1)


def apply_gelu(x: Array) -> Array:
    """Apply x (1 + tanh(√(2/π) (x + 0.044715 x³))) / 2, a smooth version of max(0, x)."""
    c = math.sqrt(2 / math.pi)
    y = (x * x * (0.044715 * c) + c) * x  # In this order, NumPy reuses one temporary array.
    return (np.tanh(y) + 1) * x * 0.5


def apply_block(x: Array, block: Block, cache: KeyValueCache) -> tuple[Array, Array]:
    """Add attention's output to each token's vector, and then the feed-forward layer's."""
    QKV = block.attention_input(block.attention_norm(x))
    Q, K, V = (split_heads(part, block.head_count) for part in np.split(QKV, 3, axis=-1))
    averages, weights = compute_attention(Q, *cache.extend(K, V))
    x = x + block.attention_output(merge_heads(averages))
    hidden = apply_gelu(block.feed_forward_input(block.feed_forward_norm(x)))
    return x + block.feed_forward_output(hidden), weights


def embed_tokens(network: Network, ids: Array, start: int = 0) -> Array:
    """Add each token's embedding to that of its position, counted from `start`."""
    positions = np.arange(start, start + ids.shape[-1])
    return network.token_embeddings[ids] + network.position_embeddings[positions]


def run_network(network: Network, ids: Array, caches: list[KeyValueCache]) -> Array:
    """Return the last layer's vector for each of `ids`, which follow the cached tokens."""
    x = embed_tokens(network, ids, start=caches[0].length)
    for block, cache in zip(network.blocks, caches):
        x, _ = apply_block(x, block, cache)
    return network.final_norm(x)


def compute_logits(network: Network, x: Array) -> Array:
    """Score every possible next token, by the dot product of its embedding with `x`."""
    return (network.token_embeddings @ x.T).T
