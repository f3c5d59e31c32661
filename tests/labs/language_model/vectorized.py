"""A correct solution that counts with NumPy and computes in float32."""

# %% imports
import numpy as np


# %% step-make_vocabulary
def make_vocabulary(sentences, min_count):
    words, counts = np.unique([word for s in sentences for word in s], return_counts=True)
    return frozenset([*words[counts >= min_count].tolist(), "<unk>", "</s>"])


# %% step-pad
def pad(sentence, vocabulary):
    return ("<s>", *(word if word in vocabulary else "<unk>" for word in sentence), "</s>")


# %% step-count_ngrams
def count_ngrams(sentences, vocabulary, n):
    tokens = [token for sentence in sentences for token in pad(sentence, vocabulary)]
    if len(tokens) < n:
        return {}
    types, ids = np.unique(tokens, return_inverse=True)
    windows = np.lib.stride_tricks.sliding_window_view(ids, n)
    is_start = types == "<s>"
    windows = windows[~is_start[windows[:, min(1, n - 1) :]].any(axis=1)]
    rows, counts = np.unique(windows, axis=0, return_counts=True)
    return dict(zip(map(tuple, types[rows].tolist()), counts))


# %% step-continuation_counts
def continuation_counts(sentences, vocabulary, n):
    plain = count_ngrams(sentences, vocabulary, n)
    counts = {ngram: count * (ngram[0] == "<s>") for ngram, count in plain.items()}
    for ngram in count_ngrams(sentences, vocabulary, n + 1):
        counts[ngram[1:]] += 1
    return counts


# %% step-make_tables
def make_tables(sentences, vocabulary, order):
    counts = dict(count_ngrams(sentences, vocabulary, order))
    for n in range(order - 1, 0, -1):
        counts |= continuation_counts(sentences, vocabulary, n)
    tables = {}
    for (*history, word), count in counts.items():
        tables.setdefault(tuple(history), {})[word] = count
    return tables


# %% step-kneser_ney
def kneser_ney(sentences, vocabulary, order, D):
    tables, D = make_tables(sentences, vocabulary, order), np.float32(D)
    totals = {history: np.float32(sum(row.values())) for history, row in tables.items()}

    def prob(word, history):
        history = history[max(0, len(history) - order + 1) :]
        lower = prob(word, history[1:]) if history else np.float32(1 / len(vocabulary))
        if history not in tables:
            return lower
        discounted = max(np.float32(tables[history].get(word, 0)) - D, 0)
        return discounted / totals[history] + D * len(tables[history]) / totals[history] * lower

    return prob


# %% step-perplexity
def perplexity(prob, sentences, vocabulary):
    padded = [tuple(pad(sentence, vocabulary)) for sentence in sentences]
    p = np.array([prob(s[i], s[:i]) for s in padded for i in range(1, len(s))], np.float32)
    return np.exp(-np.log(p).mean())


# %% step-sample
def sample(prob, vocabulary, rng, max_tokens):
    outcomes, history = sorted(vocabulary), ("<s>",)
    for _ in range(max_tokens):
        totals = np.cumsum([prob(word, history) for word in outcomes], dtype=np.float32)
        word = outcomes[totals.searchsorted(rng.random() * totals[-1])]
        if word == "</s>":
            break
        history += (word,)
    return list(history[1:])
