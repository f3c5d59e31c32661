import math
from collections import Counter
from random import Random

import matplotlib.pyplot as plt

train = dev = []  # the notebook's


# %% step-make_vocabulary
def make_vocabulary(sentences, min_count):
    counts = Counter(word for sentence in sentences for word in sentence)
    return {word for word, count in counts.items() if count >= min_count} | {"</s>", "<unk>"}


# %% step-pad
def pad(sentence, vocabulary):
    return ["<s>"] + [word if word in vocabulary else "<unk>" for word in sentence] + ["</s>"]


# %% step-count_ngrams
def count_ngrams(sentences, vocabulary, n):
    counts = Counter()
    for sentence in sentences:
        tokens = tuple(pad(sentence, vocabulary))
        counts.update(tokens[i : i + n] for i in range(len(tokens) - n + 1))
    del counts[("<s>",)]
    return counts


# %% step-continuation_counts
def continuation_counts(sentences, vocabulary, n):
    longer = count_ngrams(sentences, vocabulary, n + 1)
    counts = Counter(ngram[1:] for ngram in longer)
    openings = [sentence[:n] for sentence in sentences]
    for ngram, count in count_ngrams(openings, vocabulary, n).items():
        if ngram[0] == "<s>":
            counts[ngram] = count
    return counts


# %% step-make_tables
def make_tables(sentences, vocabulary, order):
    tables = {}
    for n in range(1, order + 1):
        counter = count_ngrams if n == order else continuation_counts
        for ngram, count in counter(sentences, vocabulary, n).items():
            tables.setdefault(ngram[:-1], {})[ngram[-1]] = count
    return tables


# %% step-kneser_ney
def kneser_ney(sentences, vocabulary, order, D):
    tables = make_tables(sentences, vocabulary, order)
    totals = {h: sum(followers.values()) for h, followers in tables.items()}

    def prob(word, history):
        p = 1 / len(vocabulary)
        for k in range(min(order - 1, len(history)) + 1):
            h = history[len(history) - k :]
            if h in tables:
                count = tables[h].get(word, 0)
                p = (max(count - D, 0) + D * len(tables[h]) * p) / totals[h]
        return p

    return prob


# %% step-perplexity
def perplexity(prob, sentences, vocabulary):
    bits = []
    for sentence in sentences:
        tokens = tuple(pad(sentence, vocabulary))
        for i in range(1, len(tokens)):
            bits.append(-math.log2(prob(tokens[i], tokens[:i])))
    return 2 ** (sum(bits) / len(bits))


# %% step-sample
def sample(prob, vocabulary, rng, max_tokens):
    outcomes = sorted(vocabulary)
    sentence = []
    while len(sentence) < max_tokens:
        history = ("<s>", *sentence)
        word = rng.choices(outcomes, [prob(w, history) for w in outcomes])[0]
        if word == "</s>":
            break
        sentence.append(word)
    return sentence


# %% experiment
# Does the best discount lie near 0.75? I expect a shallow valley.
some = Random(0).sample(train, 1000)
known = make_vocabulary(some, 2)
discounts = [0.25, 0.5, 0.75, 0.95]
scores = [perplexity(kneser_ney(some, known, 3, D), dev[:200], known) for D in discounts]
plt.plot(discounts, scores, marker="o")
plt.xlabel("discount D")
plt.ylabel("perplexity on development text")
plt.show()
