"""A correct solution that learns on arrays of token ids, compiled with Numba."""

# %% imports
from collections import Counter

import numba
import numpy as np

WORD = None  # defined by the notebook


# %% step-spell
def spell(word):
    data = word.encode("utf-8", "surrogatepass")
    return [data[i : i + 1] for i in range(len(data))]


# %% step-count_words
def count_words(text):
    words, first, counts = np.unique(
        np.array(WORD.findall(text), object), return_index=True, return_counts=True
    )
    return [[spell(words[i]), counts[i]] for i in np.argsort(first)]


# %% step-count_pairs
def count_pairs(words, max_bytes=None):
    pairs = Counter()
    for tokens, count in words[::-1]:
        for i in range(1, len(tokens)):
            if len(tokens[i - 1] + tokens[i]) <= (max_bytes or np.inf):
                pairs[tokens[i - 1], tokens[i]] += count
    return dict(sorted(pairs.items()))


# %% step-merge
def merge(tokens, pair, skip=()):
    merged, can_merge = [], False
    for i, token in enumerate(tokens):
        if can_merge and token == pair[1]:
            merged[-1], can_merge = merged[-1] + token, False
        else:
            merged.append(token)
            can_merge = token == pair[0] and i not in skip
    return merged


# %% step-learn
@numba.njit
def learn_ids(ids, weights, vocab_size):
    """``ids`` holds the words one after another, each followed by -1."""
    counts, merges, length = np.zeros((vocab_size, vocab_size), np.int32), [], len(ids)
    for new_id in range(256, vocab_size):
        for i in range(length - 1):
            if ids[i] >= 0 and ids[i + 1] >= 0:
                counts[ids[i], ids[i + 1]] += weights[i]
        top, a, b = 0, 0, 0
        for i in range(length - 1):
            if ids[i] >= 0 and ids[i + 1] >= 0:
                if counts[ids[i], ids[i + 1]] > top:
                    top, a, b = counts[ids[i], ids[i + 1]], ids[i], ids[i + 1]
                counts[ids[i], ids[i + 1]] = 0
        if top == 0:
            break
        merges.append((a, b))
        end = 0
        for i in range(length):
            if end and ids[end - 1] == a and ids[i] == b:
                ids[end - 1] = new_id
            else:
                ids[end], weights[end] = ids[i], weights[i]
                end += 1
        length = end
    return merges


def learn(text, vocab_size):
    words = count_words(text)
    ids = np.array([n for tokens, _ in words for n in [*b"".join(tokens), -1]], int)
    weights = np.repeat([count for _, count in words], [len(tokens) + 1 for tokens, _ in words])
    tokens, merges = [bytes([n]) for n in range(256)], []
    for a, b in learn_ids(ids, weights, vocab_size):
        merges.append((tokens[a], tokens[b]))
        tokens.append(tokens[a] + tokens[b])
    return merges


# %% step-make_vocabulary
def make_vocabulary(merges):
    return (*map(bytes, zip(range(256))), *map(b"".join, merges))


# %% step-encode
def encode(text, merges):
    ranks = dict(zip(merges, range(len(merges))))
    ids, cache = {token: i for i, token in enumerate(make_vocabulary(merges))}, {}
    for word in set(words := WORD.findall(text)):
        tokens = spell(word)
        while found := sorted(ranks[p] for p in zip(tokens, tokens[1:]) if p in ranks):
            tokens = merge(tokens, merges[found[0]])
        cache[word] = [ids[token] for token in tokens]
    return np.array([i for word in words for i in cache[word]], np.int32)


# %% step-decode
def decode(ids, merges):
    data = b"".join(np.array(make_vocabulary(merges), object)[np.array(ids, int)])
    try:
        return str(data, "utf-8", "surrogatepass")
    except ValueError:
        return str(data, "utf-8", "replace")


# %% step-find_holders
def find_holders(words):
    holders = {pair: set() for pair in count_pairs(words)}
    for index, (tokens, _) in enumerate(words):
        for pair in count_pairs([(tokens, 1)]):
            holders[pair] |= {index}
    return holders


# %% step-learn_quickly
def learn_quickly(text, vocab_size):
    return learn(text, vocab_size)
