"""A correct solution that computes on float32 matrices."""

# %% imports
from collections import Counter

import numpy as np


# %% step-count_transitions
def count_transitions(tagged):
    paths = (["<s>", *(tag for _, tag in s), "</s>"] for s in tagged)
    return Counter(sorted((p[t - 1], p[t]) for p in paths for t in range(1, len(p))))


# %% step-make_transitions
def make_transitions(counts, tags, k, forbidden=()):
    rows, columns = [*tags, "<s>"], ["</s>", *tags]
    allowed = np.array([[(i, j) not in forbidden for j in columns] for i in rows])
    allowed[-1, 0] = False
    table = (np.array([[counts[i, j] for j in columns] for i in rows], np.float32) + k) * allowed
    table /= table.sum(axis=1, keepdims=True)
    return {i: {j: p for j, p in zip(columns, row) if p} for i, row in zip(rows, table)}


# %% step-count_emissions
def count_emissions(tagged):
    return Counter(sorted(pair[::-1] for sentence in tagged for pair in sentence))


# %% step-make_emissions
def make_emissions(counts):
    tags, rows = np.unique([tag for tag, _ in counts], return_inverse=True)
    words, columns = np.unique([word for _, word in counts], return_inverse=True)
    table = np.zeros((len(tags), len(words) + 1), np.float32)
    table[rows, columns] = list(counts.values())
    table[:, -1] = 1 + table[:, table.sum(axis=0) == 1].sum(axis=1)
    table /= table.sum(axis=1, keepdims=True)
    words = [*words.tolist(), "<unk>"]
    return {t: {words[w]: r[w] for w in r.nonzero()[0]} for t, r in zip(tags.tolist(), table)}


# %% step-emission_column
def emission_column(word, emissions):
    p = np.array([[row.get(word, 0), row["<unk>"]] for row in emissions.values()], np.float32).T
    with np.errstate(divide="ignore"):
        return dict(zip(emissions, np.log(p[0] if p[0].any() else p[1])))


# %% step-viterbi
def viterbi(columns, transitions, beam=np.inf):
    tags = sorted(columns[0], reverse=True)
    names = [*tags, "<s>"]
    A = np.log(np.array([[transitions[i][j] for j in tags] for i in names], np.float32))
    scores, v, back = np.array([-np.inf] * len(tags) + [0], np.float32), [], []
    for column in columns:
        paths = scores[:, None] + A
        scores[:-1] = paths.max(axis=0) + np.array([column[j] for j in tags], np.float32)
        scores[-1] = -np.inf
        scores[scores < scores.max() - beam] = -np.inf
        v.append(dict(zip(tags, scores)))
        back.append({j: names[i] for j, i in zip(tags, paths.argmax(axis=0))})
    return v, back


# %% step-backtrace
def backtrace(v, back, transitions, rank=0):
    tags = list(v[-1])
    scores = np.float32([v[-1][j] for j in tags])
    scores += np.log(np.float32([transitions[j]["</s>"] for j in tags]))
    path = [tags[np.argsort(-scores)[rank]]]
    for pointers in back[:0:-1]:
        path.insert(0, pointers[path[0]])
    return path


# %% step-tag_sentence
def tag_sentence(words, transitions, emissions):
    columns = [emission_column(word, emissions) for word in words]
    return tuple(backtrace(*viterbi(columns, transitions), transitions) if words else ())


# %% step-accuracies
def accuracies(tagged, predicted, known):
    words, gold = zip(*(pair for sentence in tagged for pair in sentence))
    correct = (np.array(gold) == np.concatenate(predicted)).astype(np.float32)
    is_known = np.isin(words, list(known))
    groups = {"all": correct, "unknown": correct[~is_known], "known": correct[is_known]}
    return {name: group.mean() for name, group in groups.items()}
