"""Solve each sheet from what is printed on it, with none of lmcore's algorithms."""

import re
from collections import Counter
from fractions import Fraction as F
from functools import cache
from itertools import combinations, product
from math import isqrt, log2, log10, prod, sqrt

import pytest

from lmcore.problems import TOPICS, write_problems
from tests.problems.sheets import Sheet, find_elements, strip_tags


def find_unique_argmax(scores):
    first, *others = sorted(scores, key=scores.get, reverse=True)
    assert all(scores[first] > scores[other] for other in others), "a tie"
    return first


def list_bigrams(sentence):
    padded = ["<s>", *sentence.split(), "</s>"]
    return list(zip(padded, padded[1:]))


def solve_ngrams(sheet):
    corpus = [row[0].split() for row in sheet.tables[0][1:]]
    C = Counter(tuple(s[i:j]) for s in corpus for j in range(len(s) + 1) for i in range(j))
    words = sorted({w for s in corpus for w in s[1:-1]})
    outcomes = [*words, "</s>"]
    yield [n for h in ["<s>", *words] for n in [*(C[h, w] for w in outcomes), C[h,]]]
    b, _, a, *_ = sheet.code[2]
    yield [F(C[b,], sum(C[w,] for w in outcomes)), F(C[a, b], C[a,]), F(C[b, a], C[b,])]
    new = ("<s>", *sheet.code[3][0].split(), "</s>")
    assert not C[new]
    for n in 2, 3:
        grams = [new[max(i - n, 0) : i] for i in range(2, len(new) + 1)]
        p = prod(F(C[g], C[g[:-1]] or 1) for g in grams)
        assert (p > 0) == (n == 2)
        yield [p]
    generated = ["<s>"]
    while generated[-1] != "</s>":
        generated.append(find_unique_argmax({w: C[generated[-1], w] for w in outcomes}))
    yield [
        *(F(C[h, w], C[h,]) for h, w in zip(generated, generated[1:])),
        " ".join(generated[1:-1]),
    ]


def solve_smoothing(sheet):
    C = sheet.read_table(0)
    total = {h: row.pop("C(h)") for h, row in C.items()}
    target_words, h = sheet.code[1][::2], sheet.code[1][1]
    V, N, F_h = len(C[h]) + 1, sum(total.values()), sum(map(bool, C[h].values()))
    assert f"V = {V} " in sheet.text[0] and f"N = {N}." in sheet.text[0]
    yield [(C[h][w] + 1) / (total[h] + V) for w in target_words]
    yield [(V - F_h) / (total[h] + V)]
    one, two = (F(sheet.search_text(3, rf"λ{n} = (\d/\d)")) for n in (1, 2))
    mix = [one * sum(r[w] for r in C.values()) / N + two * C[h][w] / total[h] for w in target_words]
    yield mix
    K = {w: sum(row[w] > 0 for row in C.values()) for w in C[h]}
    cont = {w: F(K[w], sum(K.values())) for w in K}
    yield [cont[w] for w in target_words]
    D = F(sheet.search_text(5, r"D = (0\.\d+)"))
    kn = [(max(C[h][w] - D, 0) + D * F_h * cont[w]) / total[h] for w in target_words]
    assert mix[1] > mix[2] and kn[1] < kn[2]
    yield kn


def solve_perplexity(sheet):
    def compute_bits(p):
        assert p.numerator == 1 and p.denominator.bit_count() == 1
        return p.denominator.bit_length() - 1

    (p, q), C = sheet.read_table(0).values(), sheet.read_table(1)
    assert sum(p.values()) == sum(q.values()) == 1
    H, cross = (sum(p[x] * compute_bits(r[x]) for x in p) for r in (p, q))
    yield [H, f"{2 ** float(H):.2f}"]
    yield [cross, cross - H]
    costs = [
        compute_bits(C[h][w] / C[h]["C(h)"]) for s in sheet.code[3] for h, w in list_bigrams(s)
    ]
    yield costs
    yield [F(sum(costs), len(costs)), f"{2 ** (sum(costs) / len(costs)):.2f}"]
    yield [next(f"{h} {w}" for h, w in list_bigrams(sheet.code[5][0]) if not C[h][w]), "infinite"]


def solve_bpe(sheet):
    def count_pairs(words):
        occurrences = [w.split() for w, n in words.items() for _ in range(int(n))]
        return Counter(" ".join(pair) for w in occurrences for pair in zip(w, w[1:]))

    def merge_pair(word, pair):
        return re.sub(rf"(?<!\S){pair}(?!\S)", pair.replace(" ", ""), word)

    start = words = sheet.read_table(0)["count"]
    yield [n for _, n in count_pairs(words).most_common()]
    merges = {}
    for _ in range(4):
        pair = find_unique_argmax(count_pairs(words))
        merges[pair] = count_pairs(words)[pair]
        words = {merge_pair(word, pair): n for word, n in words.items()}
    yield [x for row in merges.items() for x in row]
    yield [sum(len(w.split()) * n for w, n in stage.items()) for stage in (start, words)]
    new = [" ".join([*word, "</w>"]) for word in sheet.code[4][:2]]
    assert not set(new) & set(start)
    for pair in merges:
        new = [merge_pair(word, pair) for word in new]
    yield new


def solve_tfidf(sheet):
    def dot(a, b):
        return int(sum(row[a] * row[b] for row in weights))

    D, query = int(sheet.search_text(0, r"D = (\d+)")), sheet.code[0][-1].split()
    books, weights = ["d1", "d2", "d3"], []
    for term, row in sheet.read_table(0).items():
        idf, row["q"] = round(log10(D / row.pop("df"))), query.count(term)
        weights.append({"idf": idf} | {d: n and round(1 + log10(n)) * idf for d, n in row.items()})
    yield [x for row in weights for x in row.values()]
    dots = {d: dot("q", d) for d in books}
    squared = {d: F(dots[d] ** 2, dot(d, d) * dot("q", "q")) for d in books}
    assert len({*dots.values()}) == len({*squared.values()}) == 3 and find_unique_argmax(
        dots
    ) != find_unique_argmax(squared)
    yield [*dots.values(), ", ".join(sorted(books, key=dots.get, reverse=True))]
    yield [isqrt(n) if isqrt(n) ** 2 == n else f"√{n}" for n in (dot(v, v) for v in [*books, "q"])]
    cosines = [x for s in squared.values() for x in (f"{sqrt(s) + 1e-9:.2f}", s)]
    yield [*cosines, ", ".join(sorted(books, key=squared.get, reverse=True))]


def solve_ppmi(sheet):
    def compute_log2(ratio):
        """Use only the logarithms that the sheet states."""
        logs = {2: 1} | {p: float(sheet.search_text(0, rf"log2 {p} = (\d\.\d+)")) for p in (3, 5)}
        value = 0
        for sign, n in zip((1, -1), ratio.as_integer_ratio()):
            for prime in logs:
                while n % prime == 0:
                    n, value = n // prime, value + sign * logs[prime]
        assert value == pytest.approx(log2(ratio), abs=1e-4)
        return f"{value:.2f}"

    text, word = sheet.code[1][0].split(), sheet.code[1][1]
    size, indices = int(sheet.search_text(1, r"window of (\d)")), product(enumerate(text), repeat=2)
    context_counts = Counter(
        c for (i, w), (j, c) in indices if w == word and 0 < abs(i - j) <= size
    )
    yield [context_counts[c] for c in sorted(context_counts)]
    C, (w, c) = sheet.read_table(0), sheet.code[2][:2]
    N = sum(sum(row.values()) for row in C.values())
    p_w = {a: sum(C[a].values()) / N for a in C}
    p_c = {b: sum(C[a][b] for a in C) / N for b in C[w]}
    ratios = {(a, b): C[a][b] / N / p_w[a] / p_c[b] for a in p_w for b in p_c}
    assert (
        find_unique_argmax(C[w]) == "the"
        and find_unique_argmax({b: ratios[w, b] for b in p_c}) == c
    )
    yield [C[w][c] / N, p_w[w], p_c[c], compute_log2(ratios[w, c])]
    yield list(ratios.values())
    yield [compute_log2(r) if r > 1 else 0 for r in ratios.values()]


def solve_viterbi(sheet):
    def compute_joint(tags):
        return prod(A[i][j] * B[j][w] for i, j, w in zip(["<s>", *tags], tags, words))

    def score_paths_into(t, j):
        return {(*tags, j): compute_joint([*tags, j]) for tags in product("NV", repeat=t)}

    A, B, words = sheet.read_table(0), sheet.read_table(1), sheet.code[0][0].split()
    assert all(sum(row.values()) == 1 for row in [*A.values(), *B.values()])
    yield [compute_joint(sheet.search_text(1, "tags ([NV ]+):").split())]
    winners = [find_unique_argmax(score_paths_into(t, j)) for j in "NV" for t in range(3)]
    yield [x for tags in winners for x in (compute_joint(tags), *tags[-2:-1])]
    paths, greedy = score_paths_into(2, "N") | score_paths_into(2, "V"), []
    yield [" ".join(find_unique_argmax(paths)), max(paths.values())]
    for _ in words:
        greedy.append(find_unique_argmax({j: compute_joint([*greedy, j]) for j in "NV"}))
    assert compute_joint(greedy) < max(paths.values())
    yield [" ".join(greedy), compute_joint(greedy)]
    yield [
        *(sum(score_paths_into(t, j).values()) for j in "NV" for t in range(3)),
        sum(paths.values()),
    ]


def solve_crf(sheet):
    def b(t, j):
        capital = words[t][0].isupper()
        conditions = {
            "a capital": capital,
            "no capital": not capital,
            "first": t == 0,
            "last": t == 2,
        }
        return sum(
            int(weight)
            for _, when, tag, weight in sheet.tables[0][1:]
            if tag == j and next(conditions[test] for test in conditions if test in when)
        )

    def compute_score(y):
        return sum(b(t, j) for t, j in enumerate(y)) + sum(A[i][j] for i, j in zip(y, y[1:]))

    def count_feature(y):
        return sum(w[0].isupper() and j == "PER" for w, j in zip(words, y))

    A, words = sheet.read_table(1), sheet.code[0][0].split()
    yield [b(t, j) for j in A for t in range(3)]
    paths = {y: F(2) ** compute_score(y) for y in product(A, repeat=3)}
    Z = sum(paths.values())
    yield [*(x for y in paths for x in (compute_score(y), paths[y])), Z]
    yield [" ".join(find_unique_argmax(paths)), max(paths.values()) / Z]
    cells = product(A, range(3))
    yield [
        *(sum(F(2) ** compute_score([*y, j]) for y in product(A, repeat=t)) for j, t in cells),
        Z,
    ]
    observed = count_feature(sheet.search_text(5, r"tags are ([A-Z ]+)\.").split())
    expected = sum(count_feature(y) * paths[y] / Z for y in paths)
    yield [
        observed,
        expected,
        observed - expected,
        find_unique_argmax({"up": observed, "down": expected}),
    ]


def solve_naive_bayes(sheet):
    rows = [(c, text.split()) for c, text in sheet.tables[0][1:]]
    classes = sheet.tables[1][0][1:]
    text = {c: [w for label, words in rows if label == c for w in words] for c in classes}
    vocabulary = {w for _, words in rows for w in words}
    prior = {c: F(sum(label == c for label, _ in rows), len(rows)) for c in classes}
    yield [*prior.values(), len(vocabulary)]
    known = [w for w in sheet.code[3][0].split() if w in vocabulary]
    P = {
        (w, c): F(text[c].count(w) + 1, len(text[c]) + len(vocabulary))
        for w in known
        for c in classes
    }
    yield list(P.values())
    joint = {c: prior[c] * prod(P[w, c] for w in known) for c in classes}
    yield [*joint.values(), find_unique_argmax(joint)]
    yield [max(joint.values()) / sum(joint.values())]
    (tp, fn), (fp, tn) = (row.values() for row in sheet.read_table(1).values())
    yield [
        tp / (tp + fp),
        tp / (tp + fn),
        tp / (tp + (fp + fn) / 2),
        (tp + tn) / (tp + fp + fn + tn),
    ]


def solve_zipf(sheet):
    text = sheet.code[0][0].split()
    counts, bigrams = Counter(text), Counter(zip(text, text[1:]))
    yield [len(text), len(counts)]
    yield [F(sum(sorted(counts.values())[-2:]), len(text))]
    yield [bigrams.total(), len(bigrams), F(sum(n == 1 for n in bigrams.values()), len(bigrams))]
    (r1, r2), (f1, f2) = (map(int, row[1:]) for row in sheet.tables[0])
    alpha, rank = log2(f1 / f2) / log2(r2 / r1), int(sheet.search_text(4, r"rank (\d+)"))
    yield [F(alpha).limit_denominator(100), F(f1 * (r1 / rank) ** alpha).limit_denominator(100)]
    N, V = (int(row[1]) for row in sheet.tables[1])
    yield [k := F(V, isqrt(N)), (int(sheet.search_text(5, r"(\d+) types")) / k) ** 2]


def solve_tokenization(sheet):
    text = " ".join(row[0] for row in sheet.tables[0][1:])
    words, lowercase_runs = (
        "".join(c if f(c) else " " for c in text).split() for f in (str.isalnum, str.islower)
    )
    yield [len(text.split()), len(words)]
    yield [len(lowercase_runs)]
    yield [len(set(words)), len({word.lower() for word in words})]
    train, held_out = (row[1].split() for row in sheet.tables[1][1:])
    for min_count in 1, 2:
        known = {word for word in train if train.count(word) >= min_count}
        yield [len(known) + 1, F(sum(word not in known for word in held_out), len(held_out))]


def solve_edit_distance(sheet):
    source, target = sheet.tables[0][1]

    @cache
    def compute_distance(a, b, cost):
        if not (a and b):
            return len(a + b)
        substitution = compute_distance(a[1:], b[1:], cost) + cost * (a[0] != b[0])
        return min(
            substitution, 1 + compute_distance(a[1:], b, cost), 1 + compute_distance(a, b[1:], cost)
        )

    for cost in 1, 2:
        yield [
            compute_distance(source[:i], target[:j], cost) for i in range(1, 5) for j in range(1, 6)
        ]
    yield [max(n for n in range(5) if {*combinations(source, n)} & {*combinations(target, n)})]
    scores = {word: prod(row.values()) for word, row in sheet.read_table(1).items()}
    yield [*scores.values(), find_unique_argmax(scores)]
    yield [max(scores.values()) / sum(scores.values())]


def solve_word2vec(sheet):
    indices, window = range(len(sheet.code[0][0].split())), int(sheet.search_text(1, r"is (\d)"))
    yield [sum(0 < abs(i - j) <= window for i in indices for j in indices)]
    weights = [round(float(n) ** 0.75) for n in sheet.read_table(0)["count"].values()]
    yield [F(weight, sum(weights)) for weight in weights]
    w, *contexts = (list(row.values()) for row in sheet.read_table(1).values())
    p = [1 / (1 + F(2) ** -(c[0] * w[0] + c[1] * w[1])) for c in contexts]
    yield p
    errors = [1 - p[0], 0 - p[1]]
    yield [c[d] + e * w[d] for c, e in zip(contexts, errors) for d in range(2)]
    yield [w[d] + sum(e * c[d] for c, e in zip(contexts, errors)) for d in range(2)]


def solve_attention(sheet):
    query = list(map(int, sheet.search_text(0, r"q = \((.*?)\)").split(",")))
    rows = [list(row.values()) for row in sheet.read_table(0).values()]
    scores = [sum(q * k for q, k in zip(query, row)) / isqrt(len(query)) for row in rows]
    powers = [F(2) ** score for score in scores]
    yield scores
    yield [power / sum(powers) for power in powers]
    for length in 3, 2:
        yield [sum(p * row[-1] for p, row in zip(powers[:length], rows)) / sum(powers[:length])]
    byte_count = len(sheet.search_text(5, "“(.*)”").encode())
    probabilities = [
        prod(map(F, sheet.search_text(5, rf"{prefix} ([\d/, ]+)\.").split(",")))
        for prefix in ("probabilities", "B's have")
    ]
    yield [F(round(-log2(p)), byte_count) for p in probabilities]


def parse_answer(answer):
    return F(answer) if re.fullmatch(r"-?\d[\d./]*", str(answer)) else answer


@pytest.mark.parametrize("topic", TOPICS)
@pytest.mark.parametrize(("seeds", "variants"), [(range(25), 1), ([40721], 200)])
def test_write_problems_gives_correct_keys_and_distinct_variants(topic, seeds, variants, tmp_path):
    for seed in seeds:
        paths = write_problems(topic, seed, tmp_path / str(seed), variants)
        pages, data, answers = [path.read_text("utf-8") for path in paths], set(), set()
        conceptual_questions = set()
        for page, key in zip(pages[::2], pages[1::2]):
            sheet, parts = Sheet(page), find_elements("section", key)
            printed = [
                [parse_answer(strip_tags(x)) for x in find_elements("strong", part)]
                for part in parts
            ]
            assert printed[:-1] == [
                list(map(parse_answer, part))
                for part in globals()["solve_" + topic.replace("-", "_")](sheet)
            ]
            assert Sheet(key).text[1:] == sheet.text[1:] and "Why" in sheet.text[-1]
            assert "<strong" not in page and 'class="working"' not in page
            assert not re.search(r"<script|http|src=|\*\*|`|[_^]\{|np\.|\r", page + key)
            data.add(str([sheet.text[0], *map(sorted, sheet.tables)]))
            conceptual_questions.add(sheet.text[-1])
            answers.add(str([x for part in printed for x in part if isinstance(x, F)]))
        assert len(data) == len(answers) == variants
        assert len(conceptual_questions) >= min(variants, 4)
