import math
from collections import Counter, defaultdict

import matplotlib.pyplot as plt

train = dev = tags = []  # the notebook's


# %% step-count_transitions
def count_transitions(tagged):
    counts = Counter()
    for sentence in tagged:
        path = ["<s>"] + [tag for word, tag in sentence] + ["</s>"]
        counts.update(zip(path, path[1:]))
    return counts


# %% step-make_transitions
def make_transitions(counts, tags, k, forbidden=()):
    transitions = {}
    for i in ["<s>", *tags]:
        outcomes = tags if i == "<s>" else [*tags, "</s>"]
        outcomes = [j for j in outcomes if (i, j) not in forbidden]
        total = sum(counts[i, j] for j in outcomes) + k * len(outcomes)
        transitions[i] = {j: (counts[i, j] + k) / total for j in outcomes}
    return transitions


# %% step-count_emissions
def count_emissions(tagged):
    return Counter((tag, word) for sentence in tagged for word, tag in sentence)


# %% step-make_emissions
def make_emissions(counts):
    seen = Counter()
    for (_, word), count in counts.items():
        seen[word] += count
    rows = defaultdict(lambda: Counter({"<unk>": 1}))
    for (tag, word), count in counts.items():
        rows[tag][word] = count
        if seen[word] == 1:
            rows[tag]["<unk>"] += 1
    emissions = {}
    for tag, row in rows.items():
        total = sum(row.values())
        emissions[tag] = {word: count / total for word, count in row.items()}
    return emissions


# %% step-emission_column
def emission_column(word, emissions):
    if not any(word in row for row in emissions.values()):
        word = "<unk>"
    column = {}
    for tag, row in emissions.items():
        column[tag] = math.log(row[word]) if word in row else -math.inf
    return column


# %% step-viterbi
def viterbi(columns, transitions, beam=math.inf):
    v, back = [], []
    previous = {"<s>": 0.0}
    for column in columns:
        scores, pointers = {}, {}
        for j in column:
            ways = {i: previous[i] + math.log(transitions[i][j]) for i in previous}
            pointers[j] = max(ways, key=ways.get)
            scores[j] = max(ways.values()) + column[j]
        floor = max(scores.values()) - beam
        scores = {j: score if score >= floor else -math.inf for j, score in scores.items()}
        v.append(scores)
        back.append(pointers)
        previous = scores
    return v, back


# %% step-backtrace
def backtrace(v, back, transitions, rank=0):
    endings = {j: score + math.log(transitions[j]["</s>"]) for j, score in v[-1].items()}
    path = [sorted(endings, key=endings.get, reverse=True)[rank]]
    for t in range(len(v) - 1, 0, -1):
        path.append(back[t][path[-1]])
    return path[::-1]


# %% step-tag_sentence
def tag_sentence(words, transitions, emissions):
    if not words:
        return []
    v, back = viterbi([emission_column(word, emissions) for word in words], transitions)
    return backtrace(v, back, transitions)


# %% step-accuracies
def accuracies(tagged, predicted, known):
    tokens, right = Counter(), Counter()
    for sentence, guesses in zip(tagged, predicted):
        for (word, tag), guess in zip(sentence, guesses):
            for group in ["known" if word in known else "unknown", "all"]:
                tokens[group] += 1
                right[group] += tag == guess
    return {group: right[group] / tokens[group] for group in tokens}


# %% experiment
# How much does more training text help? I expect less and less.
sizes, scores = [50, 200, 2000], []
for size in sizes:
    some = train[:size]
    moves = make_transitions(count_transitions(some), tags, 0.1)
    emits = make_emissions(count_emissions(some))
    guesses = [tag_sentence([word for word, _ in s], moves, emits) for s in dev[:100]]
    scores.append(accuracies(dev[:100], guesses, {w for s in some for w, _ in s})["all"])
plt.semilogx(sizes, scores, marker="o")
plt.xlabel("training sentences")
plt.ylabel("accuracy on development text")
plt.show()
