"""Verify each harder part from its printed sheet, by search or by substituting the answer."""

import csv
import re
from bisect import bisect_left
from collections import Counter
from fractions import Fraction as F
from itertools import count, pairwise, product
from math import log2, log10, prod, sqrt

import pytest

from lmcore.cli import main
from lmcore.problems import TOPICS, write_problems
from tests.problems.sheets import Sheet, find_elements, strip_tags

EPSILON = F(1, 10**9)


def verify_zipf(sheet, answer):
    N, V = (int(row[1]) for row in sheet.tables[1])
    limit = int(sheet.search_text(-1, r"at most (\d+) times"))

    def exceeds_limit(n):
        return n / (V * sqrt(n / N)) > limit + 1e-9

    assert answer == bisect_left(range(1, 10**8), True, key=exceeds_limit)


def verify_tokenization(sheet, answer):
    train, held_out = (row[1].split() for row in sheet.tables[1][1:])

    def compute_oov_rate(tokens, min_count):
        return F(sum(train.count(token) < min_count for token in tokens), len(tokens))

    known_word, target = max(train, key=train.count), compute_oov_rate(held_out, 1)
    assert answer == next(
        n for n in count() if compute_oov_rate(held_out + [known_word] * n, 2) <= target
    )


def verify_ngrams(sheet, answer):
    bigrams = [pair for row in sheet.tables[0][1:] for pair in pairwise(row[0].split())]
    # Propagate the distribution over the last token, one position at a time.
    distribution = Counter({"<s>": F(1)})
    totals = Counter(history for history, _ in bigrams)
    for _ in range(int(sheet.search_text(-1, r"exactly (\d+) words")) + 1):
        previous, distribution = distribution, Counter()
        for history, word in bigrams:
            distribution[word] += F(previous[history], totals[history])
    assert answer == distribution["</s>"] > 0


def verify_smoothing(sheet, answer):
    row = sheet.read_table(0)[sheet.code[-1][0]]
    counts = [n for outcome, n in row.items() if outcome != "C(h)"] + [0]  # The 0 is <unk>.

    def compute_seen_mass(k):
        return sum(n + k for n in counts if n) / sum(n + k for n in counts)

    assert compute_seen_mass(answer) >= F(3, 4) > compute_seen_mass(answer + EPSILON)


def verify_perplexity(sheet, answer):
    C = sheet.read_table(1)
    bigrams = [pair for s in sheet.code[3] for pair in pairwise(["<s>", *s.split(), "</s>"])]
    probability = prod(C[h][w] / C[h]["C(h)"] for h, w in bigrams) / F(2) ** answer
    perplexity = int(sheet.search_text(-1, r"exactly (\d+)"))
    assert answer > 0 and probability == F(1, perplexity ** (len(bigrams) + 3 + 1))


def verify_edit_distance(sheet, answer):
    loser, (channel, prior) = sorted(
        ([*r.values()] for r in sheet.read_table(1).values()), key=prod
    )
    assert channel * answer == prod(loser) and answer < prior


def verify_naive_bayes(sheet, answer):
    rows = [(label, text.split()) for label, text in sheet.tables[0][1:]]
    vocabulary = {word for _, words in rows for word in words}
    document = [word for word in sheet.code[3][0].split() if word in vocabulary]
    scores = set()
    for label in {label for label, _ in rows}:
        tokens = [word for c, words in rows if c == label for word in words]
        prior = answer if f"P({label})" in sheet.text[-1] else 1 - answer
        denominator = len(tokens) + len(vocabulary)
        scores.add(prior * prod(F(tokens.count(word) + 1, denominator) for word in document))
    assert len(scores) == 1


def verify_bpe(sheet, answer):
    corpus = [w.split() for w, n in sheet.read_table(0)["count"].items() for _ in range(int(n))]
    new_word = [*sheet.code[-1][0], "</w>"]
    assert new_word not in corpus

    def count_pairs(n):
        return Counter(pair for word in corpus + [new_word] * n for pair in pairwise(word))

    ((first_pair, _),) = count_pairs(0).most_common(1)
    assert answer == next(
        n for n in range(99) if max(count_pairs(n).values()) > count_pairs(n)[first_pair]
    )


def verify_tfidf(sheet, answer):
    D, query = int(sheet.search_text(-1, r"grows to (\d+)")), sheet.code[0][-1].split()

    def compute_weight(term_count, df):
        return (1 + log10(term_count)) * log10(D / df) if term_count else 0

    expected = sum(
        compute_weight(row["d1"], row["df"]) * compute_weight(query.count(term), row["df"])
        for term, row in sheet.read_table(0).items()
    )
    assert float(answer) == pytest.approx(expected)


def verify_ppmi(sheet, answer):
    C, (word, context) = sheet.read_table(0), sheet.code[-1][:2]
    target = int(sheet.search_text(-1, r"at least (\d+)"))

    def compute_pmi(n):
        total = n + sum(sum(row.values()) for row in C.values())
        p_word = sum(C[word].values()) / total
        p_context = sum(row[context] for row in C.values()) / total
        return log2(C[word][context] / total / (p_word * p_context))

    assert answer == next(n for n in count() if compute_pmi(n) >= target) > 0


def verify_word2vec(sheet, answer):
    w, context, _ = (list(row.values()) for row in sheet.read_table(1).values())

    def compute_probability(c):
        return 1 / (1 + F(2) ** -(c[0] * w[0] + c[1] * w[1]))

    step = answer * (1 - compute_probability(context))
    assert compute_probability([c + step * x for c, x in zip(context, w)]) == F(8, 9)


def verify_viterbi(sheet, answer):
    A, B, words = sheet.read_table(0), sheet.read_table(1), sheet.code[0][0].split()
    A["<s>"] = {"N": answer, "V": 1 - answer}
    scores = {
        tags: prod(A[i][j] * B[j][word] for i, j, word in zip(["<s>", *tags], tags, words))
        for tags in product("NV", repeat=3)
    }
    assert {tags[0] for tags in scores if scores[tags] == max(scores.values())} == {"N", "V"}


def verify_crf(sheet, answer):
    A, words = sheet.read_table(1), sheet.code[0][0].split()
    factors = [F(2) ** int(row[-1]) for row in sheet.tables[0][1:4]] + [answer]
    potentials = {}
    for tags in product(A, repeat=3):
        feature_counts = [
            sum(word.istitle() and tag == "PER" for word, tag in zip(words, tags)),
            sum(word.islower() and tag == "O" for word, tag in zip(words, tags)),
            tags[0] == "O",
            tags[-1] == "PER",
        ]
        transition_score = sum(A[i][j] for i, j in pairwise(tags))
        potentials[tags] = prod(map(pow, factors, feature_counts)) * F(2) ** transition_score
    person_sum = sum(value for tags, value in potentials.items() if tags[-1] == "PER")
    assert person_sum / sum(potentials.values()) == F(3, 4)


def verify_attention(sheet, answer):
    query = list(map(int, sheet.search_text(0, r"q = \((.*?)\)").split(",")))
    rows = [list(row.values()) for row in sheet.read_table(0).values()]
    rows[-1][-1] = answer
    powers = [F(2) ** (sum(q * k for q, k in zip(query, row)) / 2) for row in rows]
    assert sum(power * row[-1] for power, row in zip(powers, rows)) == 10 * sum(powers)


@pytest.mark.parametrize("topic", TOPICS)
def test_harder_part_is_correct(topic, tmp_path):
    verify = globals()["verify_" + topic.replace("-", "_")]
    pages = [p.read_text("utf-8") for p in write_problems(topic, 58113, tmp_path, 40, harder=True)]
    for sheet, key in zip(pages[::2], pages[1::2]):
        (printed,) = find_elements("strong", find_elements("section", key)[-1])
        answer = F(strip_tags(printed))
        verify(Sheet(sheet), answer)
        with pytest.raises(AssertionError):
            verify(Sheet(sheet), answer + 1)
        assert not re.search(r"\*\*|`|[_^]\{|np\.", sheet + key) and "<strong" not in sheet


def test_harder_option_appends_one_part_and_changes_no_other(tmp_path):
    def read_rows(name, *options):
        arguments = ["--seed", "7", "--variants", "2", "--out", str(tmp_path / name), *options]
        assert main(["problems", *TOPICS, *arguments]) == 0
        with open(tmp_path / name / "answers.csv", encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    default_rows, harder_rows = read_rows("default"), read_rows("harder", "--harder")
    assert [row for row in harder_rows if row in default_rows] == default_rows
    added_rows = [row for row in harder_rows if row not in default_rows]
    assert [row["points"] for row in added_rows] == ["3"] * 2 * len(TOPICS)
