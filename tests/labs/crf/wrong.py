"""Each is a step, words from its diagnosis, and the edits to the solution that make the mistake."""

TRANSPOSE = {"A[:EDGE, :EDGE]": "A[:EDGE, :EDGE].T"}
WRONG = [
    ("word_shape", "only once", {"not shape.endswith(kind)": "True"}),
    (
        "word_shape",
        "count too",
        {"c.isupper()": '"A" <= c <= "Z"', "c.isalpha()": '"a" <= c <= "z"'},
    ),
    ("features", "(edge)", {"t > 0": "True"}),
    ("features", "(edge)", {"t + 1 < len(words)": "True"}),
    ("features", "before you lower-case", {"word_shape(words[t])": "word_shape(word)"}),
    ("features", "in lower case", {".lower()": ""}),
    ("tag_scores", "adds nothing", {"f in W": "True"}),
    ("tag_scores", "last feature", {"+=": "="}),
    ("path_score", "starting", {"A[EDGE, y[0]] + ": ""}),
    ("path_score", "for ending", {" + A[y[-1], EDGE]": ""}),
    ("path_score", "backwards", {"A[i, j]": "A[j, i]"}),
    ("forward", "starting", {"A[EDGE, :EDGE] + ": ""}),
    ("forward", "backwards", TRANSPOSE),
    ("forward", "as Viterbi does", {"np.logaddexp.reduce": "np.max"}),
    ("forward", "alpha itself", {"return alpha": "return np.exp(alpha)"}),
    ("forward", "overflowed", {"np.logaddexp.reduce(ways, axis=0)": "np.log(np.exp(ways).sum(0))"}),
    ("backward", "for ending", {"= A[:EDGE, EDGE]": "= 0"}),
    ("backward", "backwards", TRANSPOSE),
    ("backward", "the next word", {"B[t + 1]": "B[t]"}),
    (
        "backward",
        "overflowed",
        {"np.logaddexp.reduce(ways, axis=1)": "np.log(np.exp(ways).sum(1))"},
    ),
    ("expected_counts", "ln Z is wrong", {" + A[:EDGE, EDGE]": ""}),
    ("expected_counts", "sum to 1", {"beta - log_z": "beta"}),
    ("expected_counts", "starting and ending", {"= gamma[0], gamma[-1]": "= 0, 0"}),
    ("expected_counts", "not independent", {"+= step": "+= np.outer(gamma[t], gamma[t + 1])"}),
    ("expected_counts", "four parts", {" + B[t + 1]": ""}),
    ("expected_counts", "four parts", {"+= step": "= step"}),
    ("gradient", "minus ln Z", {" - log_z": ""}),
    ("gradient", "the sign", {"-xi, -gamma": "xi, gamma", "+= 1": "-= 1"}),
    ("gradient", "not in W yet", {"f in fired": "f in set(fired) & set(W)"}),
    ("gradient", "in from EDGE", {"[EDGE, *y], [*y, EDGE]": "y, y[1:]"}),
    ("gradient", "counts twice", {"zip([EDGE, *y], [*y, EDGE])": "[([EDGE, *y], [*y, EDGE])]"}),
    ("gradient", "several words", {"dW.get(f, 0) + ": ""}),
    (
        "gradient",
        "several words",
        {"dW.get(f, 0) + dB[t]": "np.add(dW[f], dB[t], out=dW[f]) if f in dW else dB[t]"},
    ),
    ("train_crf", "downhill", {"rate *": "-rate *"}),
    ("train_crf", "learned too", {"A += rate * dA": "pass"}),
    (
        "train_crf",
        "after each sentence",
        {
            "X, y in data:": "_, dW, dA in [gradient(X, y, W, A) for X, y in data]:",
            "_, dW, dA = gradient(X, y, W, A)": "pass",
        },
    ),
    ("train_crf", "goes on from", {"(epochs):": "(epochs):\n        W, A = {}, 0 * A"}),
    ("viterbi", "back to front", {"path[::-1]": "path"}),
    ("viterbi", "for ending", {"(v + A[:EDGE, EDGE])": "v"}),
    ("viterbi", "need not join up", {"ways.argmax(axis=0)": "[v.argmax()] * len(v)"}),
    ("span_f1", "F1 is 0", {"not right & guessed": "False"}),
    (
        "span_f1",
        "continues nothing",
        {'tag != "O"': 'tag[0] == "B"', "t > 0 and": "found and found[-1][::3] == [s, t] and"},
    ),
    ("span_f1", "type must be right", {"[s, tag[2:], ": "[s, "}),
    ("span_f1", "different sentences", {"[s, tag[2:], ": "[tag[2:], "}),
    (
        "span_f1",
        "averaged",
        {
            "    right, guessed =": "    if len(gold) > 1:\n"
            "        return np.mean([span_f1([a], [b]) for a, b in zip(gold, predicted)])\n"
            "    right, guessed ="
        },
    ),
]
