from collections import Counter, defaultdict

import matplotlib.pyplot as plt

train = held_out = WORD = None  # the notebook's


# %% step-spell
def spell(word):
    return [bytes([n]) for n in word.encode("utf-8", "surrogatepass")]


# %% step-count_words
def count_words(text):
    counts = Counter(WORD.findall(text))
    return [(spell(word), count) for word, count in counts.items()]


# %% step-count_pairs
def count_pairs(words, max_bytes=None):
    pairs = Counter()
    for tokens, count in words:
        for pair in zip(tokens, tokens[1:]):
            if max_bytes is None or len(b"".join(pair)) <= max_bytes:
                pairs[pair] += count
    return pairs


# %% step-merge
def merge(tokens, pair, skip=()):
    merged, i = [], 0
    while i < len(tokens):
        if tuple(tokens[i : i + 2]) == pair and i not in skip:
            merged.append(tokens[i] + tokens[i + 1])
            i += 2
        else:
            merged.append(tokens[i])
            i += 1
    return merged


# %% step-learn
def learn(text, vocab_size):
    words, merges = count_words(text), []
    while 256 + len(merges) < vocab_size:
        pairs = count_pairs(words)
        if not pairs:
            break
        best = max(pairs, key=pairs.get)
        words = [(merge(tokens, best), count) for tokens, count in words]
        merges.append(best)
    return merges


# %% step-make_vocabulary
def make_vocabulary(merges):
    return [bytes([n]) for n in range(256)] + [a + b for a, b in merges]


# %% step-encode
def encode(text, merges):
    rank = {pair: i for i, pair in enumerate(merges)}
    id_of = {token: i for i, token in enumerate(make_vocabulary(merges))}
    ids = []
    for word in WORD.findall(text):
        tokens = spell(word)
        while fitting := [pair for pair in zip(tokens, tokens[1:]) if pair in rank]:
            tokens = merge(tokens, min(fitting, key=rank.get))
        ids += [id_of[token] for token in tokens]
    return ids


# %% step-decode
def decode(ids, merges):
    vocabulary = make_vocabulary(merges)
    data = b"".join(vocabulary[i] for i in ids)
    try:
        return data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return data.decode("utf-8", "replace")


# %% step-find_holders
def find_holders(words):
    holders = defaultdict(set)
    for w, (tokens, _) in enumerate(words):
        for pair in zip(tokens, tokens[1:]):
            holders[pair].add(w)
    return holders


# %% step-learn_quickly
def learn_quickly(text, vocab_size):
    words, merges = count_words(text), []
    pairs, holders = count_pairs(words), defaultdict(set, find_holders(words))
    while pairs and 256 + len(merges) < vocab_size:
        top = max(pairs.values())
        first, _ = words[min(min(holders[pair]) for pair, n in pairs.items() if n == top)]
        best = next(pair for pair in zip(first, first[1:]) if pairs[pair] == top)
        for w in list(holders[best]):
            old, count = words[w]
            for pair in zip(old, old[1:]):
                pairs[pair] -= count
                holders[pair].discard(w)
                if pairs[pair] == 0:
                    del pairs[pair]
            new = merge(old, best)
            for pair in zip(new, new[1:]):
                pairs[pair] += count
                holders[pair].add(w)
            words[w] = new, count
        merges.append(best)
    return merges


# %% experiment
# How much text does a vocabulary of 500 need? I expect little gain after a few pages.
sizes = [2000, 6000, 20_000]
test = held_out[:5000]
rates = [len(test) / len(encode(test, learn_quickly(train[:size], 500))) for size in sizes]
plt.semilogx(sizes, rates, marker="o")
plt.xlabel("characters of training text")
plt.ylabel("characters per token, held out")
plt.show()
