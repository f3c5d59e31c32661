"""Each is a step, words from its diagnosis, and the edits to the solution that make the mistake."""

WRONG = [
    ("count_transitions", "starts are not counted", {'["<s>"] + ': ""}),
    ("count_transitions", "last tag to </s>", {' + ["</s>"]': ""}),
    ("count_transitions", "backwards", {"zip(path, path[1:])": "zip(path[1:], path)"}),
    ("make_transitions", "no outcome of <s>", {'tags if i == "<s>" else ': ""}),
    (
        "make_transitions",
        "never seen",
        {"total for j in outcomes": "total for j in outcomes if counts[i, j]"},
    ),
    ("make_transitions", "does not sum to 1", {"k * len(outcomes)": "k * len(tags)"}),
    ("count_emissions", "(tag, word)", {"(tag, word)": "(word, tag)"}),
    ("count_emissions", "capitals", {"(tag, word)": "(tag, word.lower())"}),
    ("make_emissions", "above 0", {'{"<unk>": 1}': '{"<unk>": 0}', "+= 1": "+= 0"}),
    (
        "make_emissions",
        "does not sum to 1",
        {"sum(row.values())": 'sum(row.values()) - row["<unk>"]'},
    ),
    ("make_emissions", "the whole text", {"seen[word] == 1": "count == 1"}),
    (
        "emission_column",
        "are probabilities",
        {"math.log(row[word])": "row[word]", "-math.inf": "0"},
    ),
    ("emission_column", "no tag has", {"-math.inf": 'math.log(row["<unk>"])'}),
    ("emission_column", "the log of 1", {"-math.inf": "0"}),
    ("emission_column", "is an error", {"-math.inf": "math.log(0)"}),
    (
        "viterbi",
        "leaves out the step",
        {"math.log(transitions[i][j])": '(i != "<s>") * math.log(transitions[i][j])'},
    ),
    ("viterbi", "Take their logs", {"math.log(transitions[i][j])": "transitions[i][j]"}),
    (
        "viterbi",
        "run backwards",
        {"transitions[i][j]": 'transitions[i][j] if i == "<s>" else transitions[j][i]'},
    ),
    ("viterbi", "word 0 needs", {"return v, back": "return v, back[1:]"}),
    ("viterbi", "A backpointer", {"max(ways, key=ways.get)": "max(ways)"}),
    (
        "viterbi",
        "first column is right",
        {"max(ways.values())": "ways[max(previous, key=previous.get)]"},
    ),
    ("backtrace", "not <s>", {"- 1, 0, -1": "- 1, -1, -1"}),
    ("backtrace", "Reverse it", {"[::-1]": ""}),
    ("backtrace", "step to </s>", {' + math.log(transitions[j]["</s>"])': ""}),
    ("backtrace", "each column's best", {"back[t][path[-1]]": "max(v[t - 1], key=v[t - 1].get)"}),
    ("tag_sentence", "no words", {"if not words": "if False"}),
    (
        "tag_sentence",
        "just the tags",
        {"backtrace(v, back, transitions)": "list(zip(words, backtrace(v, back, transitions)))"},
    ),
    ("accuracies", "percentages", {"right[group] /": "100 * right[group] /"}),
    (
        "accuracies",
        "not their average",
        {
            "    return {": '    right["all"] = sum(right[g] / tokens[g]'
            ' for g in ("known", "unknown"))'
            '\n    tokens["all"] = 2\n    return {'
        },
    ),
    ("accuracies", "that group's size", {"/ tokens[group]": '/ tokens["all"]'}),
    ("count_transitions", "both markers", {'["<s>"] + ': "", ' + ["</s>"]': ""}),
    ("make_transitions", "no entry", {"(i, j) not in forbidden": "True"}),
    (
        "make_transitions",
        "neither its count",
        {
            " if (i, j) not in forbidden": "",
            "total for j in outcomes": "total for j in outcomes if (i, j) not in forbidden",
        },
    ),
    ("emission_column", "any fixed number", {"-math.inf": "-999"}),
    ("viterbi", "nothing is pruned", {"score >= floor": "True"}),
    (
        "viterbi",
        "finished trellis",
        {
            "        floor =": "        previous = scores\n        floor =",
            "(pointers)\n        previous = scores": "(pointers)",
        },
    ),
    ("backtrace", "any fixed number", {"key=endings.get": "key=lambda j: max(endings[j], -999)"}),
    ("backtrace", "with this rank", {"[rank]": "[0]"}),
]
