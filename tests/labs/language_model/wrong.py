"""Each is a step, words from its diagnosis, and the edits to the solution that make the mistake."""

WRONG = [
    ("make_vocabulary", "<s> is never predicted", {'{"</s>",': '{"<s>", "</s>",'}),
    ("make_vocabulary", "both outcomes", {'"</s>", "<unk>"': '"<unk>"'}),
    ("make_vocabulary", "exactly min_count", {">=": ">"}),
    ("pad", "add it after", {'["<s>"] + ': "", "in sentence]": 'in ["<s>", *sentence]]'}),
    ("pad", "neither kept nor dropped", {'else "<unk>"': "else word"}),
    ("count_ngrams", "not counted as a unigram", {'del counts[("<s>",)]': "pass"}),
    ("count_ngrams", "stops one short", {"- n + 1": "- n"}),
    (
        "count_ngrams",
        "into the next",
        {
            "in sentences:": "in [[w for s in sentences for w in pad(s, vocabulary)]]:",
            "tuple(pad(sentence, vocabulary))": "tuple(sentence)",
        },
    ),
    ("count_ngrams", "each key is a tuple", {"tokens[i : i + n]": '" ".join(tokens[i : i + n])'}),
    ("continuation_counts", "keep their plain", {"counts[ngram] = count": "pass"}),
    ("continuation_counts", "occurrences", {"in longer)": "in longer.elements())"}),
    (
        "continuation_counts",
        "come after",
        {"ngram[1:]": "ngram[:-1]", "counts[ngram] = count": "pass"},
    ),
    ("make_tables", "need continuation counts", {"n == order": "True"}),
    ("make_tables", "highest order", {"n == order": "False"}),
    ("make_tables", "unigrams are missing", {"range(1,": "range(2,"}),
    ("kneser_ney", "missing from the tables", {"if h in tables": "if True"}),
    ("kneser_ney", "nothing to give up", {"max(count - D, 0)": "count - D"}),
    ("kneser_ney", "each of the F(h)", {" * len(tables[h])": ""}),
    ("kneser_ney", "that is backoff", {"0) + D": "0) or D"}),
    ("kneser_ney", "at the bottom", {"1 / len(vocabulary)": "1 / (len(vocabulary) + 1)"}),
    ("kneser_ney", "how you shorten", {"history[len(history) - k :]": "history[:k]"}),
    ("kneser_ney", "how you shorten", {"history[len(history) - k :]": "history[-k:]"}),
    ("perplexity", "cross-entropy", {"2 ** ": ""}),
    ("perplexity", "the base", {"log2": "log"}),
    ("perplexity", "N counts", {"len(bits)": "sum(map(len, sentences))"}),
    (
        "perplexity",
        "averaged",
        {
            "    bits = []": "    if len(sentences) > 1:\n"
            "        each = [perplexity(prob, [s], vocabulary) for s in sentences]\n"
            "        return sum(each) / len(each)\n    bits = []"
        },
    ),
    ("perplexity", "you scored <s>", {"range(1, ": "range("}),
    (
        "perplexity",
        "underflowed",
        {"-math.log2(": "(", "2 ** (sum(bits) / len(bits))": "math.prod(bits) ** (-1 / len(bits))"},
    ),
    ("perplexity", "stops one short", {"range(1, len(tokens))": "range(1, len(tokens) - 1)"}),
    ("sample", "one token early", {"< max_tokens": "< max_tokens - 1"}),
    ("sample", "without <s>", {"return sentence": 'return ["<s>", *sentence]'}),
    ("sample", "stop once", {"< max_tokens": "<= max_tokens"}),
    ("sample", "do not seed", {"sentence = []": "sentence, rng = [], Random(1)"}),
    ("sample", "given all the tokens", {'("<s>", *sentence)': '("<s>", *sentence)[-1:]'}),
    ("sample", "by its probability", {", [prob(w, history) for w in outcomes]": ""}),
    ("pad", "both markers", {'["<s>"] + ': "", ' + ["</s>"]': ""}),
    ("pad", "one marker", {' + ["</s>"]': ""}),
    ("count_ngrams", "both markers", {"pad(sentence, vocabulary)": "sentence"}),
    (
        "perplexity",
        "both markers",
        {"pad(sentence, vocabulary)": "pad(sentence, vocabulary)[1:-1]", "range(1, ": "range("},
    ),
    ("sample", "do not join", {"return sentence": 'return " ".join(sentence)'}),
    ("sample", "sorted(vocabulary)", {"sorted(": "list("}),
]
