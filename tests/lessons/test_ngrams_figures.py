"""The numbers and claims in the prose of the lesson on n-grams, and what its explorers promise."""

import math
import re
import unicodedata
from itertools import permutations

import numpy as np
import pytest
from pytest import approx

import lmcore as lm
from lmcore.exercises import ngrams as exercises
from lmcore.explore import ngrams, numbers
from lmcore.explore.ngrams.generating import mark_copied_words
from lmcore.ngram import NgramCounts, beam_search
from lmcore.ngram.sampling import keep_top, nucleus, temper
from tools.prose import Prose

prose = Prose("03")
SPANISH = "El niño come pan. El niño bebe agua. La niña come queso. El gato come pan y queso. Sí."


@pytest.fixture(scope="module")
def novel(real):
    return real("time-machine")


@pytest.fixture(scope="module")
def counts(novel):
    return NgramCounts(novel.lowered, 10)


def fit_mle(order, counts):
    return lm.NgramModel(order, lm.MLE()).fit(counts)


def find_bold_text(explorer):
    return re.findall("<b>(.*?)</b>", explorer.picture)


def test_chain_rule_reaches_zero_at_fourth_word(counts, novel):
    words = ["<s>", "i", "saw", "the", "little"]
    prose.says("from {} sentences to {} in three", counts.count(words[:1]), counts.count(words[:4]))
    explorer = ngrams.chain_rule(counts, novel, 10)
    assert (explorer.values["step"], find_bold_text(explorer)) == (4, ["0", "0"])


def test_bigram_allows_one_permutation_of_puzzle(counts):
    words, bigram = ("i", "saw", "the", "little", "people"), fit_mle(2, counts)
    assert counts.count(words) == 0
    impossible = [o for o in permutations(words) if bigram.sentence_logprob(o) == -math.inf]
    assert words not in impossible
    prose.says("the other {} has a pair", len(impossible))
    prose.says("{} orders", len(impossible) + 1)


def test_chain_rule_bigram_allows_nonsense_and_unigram_ignores_order(counts, novel):
    explorer, products = ngrams.chain_rule(counts, novel, 2), []
    for preset in ("Nonsense", "", "Unigram", "Unigram, shuffled"):
        explorer.preset(preset)
        products.append(float(find_bold_text(explorer)[-1]))
    assert min(products) > 0 and products[2] == products[3] < products[1]


def test_tables_is_asymmetric_and_sparse(counts, novel):
    assert counts.count(["saw", "the"]) > counts.count(["the", "saw"]) == 0
    explorer = ngrams.tables(counts, novel)
    zeros, cells = map(int, re.search(r"(\d+) of these (\d+)", explorer.picture).groups())
    assert zeros > cells / 2
    explorer.set(text="a b c d e f g h")
    assert "room for 7" in explorer.advice


def test_underflow_token_matches_prose(counts, novel):
    explorer = ngrams.underflow(fit_mle(2, counts), novel.lowered, "")
    prose.says("takes {} tokens", int(re.search(r"from token (\d+)", explorer.picture)[1]))
    explorer.preset("32-bit numbers")
    assert int(re.search(r"from token (\d+)", explorer.picture)[1]) < 40


@pytest.mark.parametrize(
    "typed, key, result",
    [
        ("Then I could s", "see", "Then I could see "),
        ("Then I could,", "see", "Then I could, see "),
        ("Then I could  ", "see", "Then I could see "),
        ("It was late.", "i", "It was late. I "),
        ("I don’", "don't", "I don't "),
        ("The time machine ", "</s>", "The time machine. "),
        ("", "i", "I "),
    ],
)
def test_keyboard_key_completes_text(counts, novel, typed, key, result):
    explorer = ngrams.keyboard(counts, novel, typed)
    assert explorer.actions[key] == {"text": result}


def test_keyboard_uses_only_unigram_after_unknown_word(counts, novel):
    explorer = ngrams.keyboard(counts, novel)
    explorer.preset("Off the map")
    assert "The trigram has no suggestion" in explorer.picture and "scored as" in explorer.picture
    assert list(explorer.actions)[0] == "the"


def test_generator_reports_truncation_and_unseen_history(counts, novel):
    explorer = ngrams.generator(counts, novel)
    assert "We stopped it" not in explorer.picture
    explorer.set(order=1, temperature=0)
    assert "We stopped it" in explorer.picture
    explorer.set(order=2, prompt="my laptop")
    assert "Nothing follows “laptop”" in explorer.advice


@pytest.mark.parametrize("order, low, high", [(2, 0, 0.1), (4, 0.9, 1)])
def test_mark_copied_words_rate_grows_with_order(counts, order, low, high):
    samples = [fit_mle(order, counts).generate(["i", "saw"], seed=seed) for seed in range(50)]
    flags = [flag for sample in samples for flag in mark_copied_words([*sample, "</s>"], counts)]
    assert low <= sum(flags) / len(flags) <= high


def test_mark_copied_words_marks_short_text_only_if_whole_sentence():
    counts = NgramCounts([list("ab"), list("cdefg")], 7)
    actual = [mark_copied_words([*words, "</s>"], counts) for words in ("ab", "cdefg", "cde")]
    assert actual == [[True] * 2, [True] * 5, [False] * 3]


def test_generate_4_gram_rarely_branches_and_greedy_unigram_loops(counts):
    choices = [c for seed in range(50) for c in fit_mle(4, counts).choices(["i", "saw"], seed=seed)]
    assert sum(len(c.scored.top(2)) == 1 for c in choices) / len(choices) > 0.75
    assert fit_mle(1, counts).generate(temperature=0) == ["the"] * 100


def test_top_p_figures_match_prose(counts, novel):
    after = [fit_mle(2, counts).distribution([word]).p for word in ("began", "the")]
    [p], [k] = prose.figures("With p = {}, how many"), prose.figures("With k = {}, top-k")
    kept_counts = [np.count_nonzero(nucleus(probs, p)) for probs in after]
    prose.says("keeps {} words after began and {} after the", *kept_counts)
    masses = [probs[keep_top(probs, int(k)) > 0].sum() for probs in after]
    prose.says("keeps {} of the probability after began, and only {} after", *masses)
    explorer = ngrams.top_p(fit_mle(2, counts), novel)
    assert find_bold_text(explorer)[1::2] == list(map(str, kept_counts))
    explorer.preset("Greedy")
    assert find_bold_text(explorer) == ["1"] * 4


def test_beam_figures_match_prose(counts, novel):
    def find_best_candidate(prompt, width):
        return list(beam_search(fit_mle(2, counts).distribution, ["<s>", *prompt], width, 30))[-1][
            0
        ]

    (logprob, short), (greedy, long) = (
        find_best_candidate(["she"], 3),
        find_best_candidate(["she"], 1),
    )
    prose.says("log probability {}, where greedy decoding gets {}", logprob, greedy)
    assert find_bold_text(ngrams.beam(counts, novel)) == [f"{logprob:.2f}", f"{greedy:.2f}"]
    assert len(short) < len(long) and short[2] != long[2]
    assert find_best_candidate(["we"], 1)[0] > find_best_candidate(["we"], 3)[0]
    assert find_best_candidate(["i", "saw"], 6)[1] == ["<s>", "i", "saw", "</s>"]


def test_viewer_crossover_matches_prose(real):
    def compute_count_difference(first, last):
        texts = real("inaugural").documents
        text = " ".join(texts[title] for title in texts if first <= int(title[:4]) <= last)
        counts = NgramCounts(real("inaugural").split(text, lower=True), 3)
        return counts.count(["america"]) - counts.count(["the", "united", "states"])

    assert compute_count_difference(1789, 1900) < 0 and compute_count_difference(1885, 1909) < 0
    assert compute_count_difference(1917, 1941) > 0 and compute_count_difference(1941, 2021) > 0


def test_explorers_use_examples_and_tokenizer_of_other_corpus(tmp_path):
    (tmp_path / "es.txt").write_text(SPANISH, "utf-8")
    corpus = lm.load(tmp_path / "es.txt")
    counts = NgramCounts(corpus.lowered, 10)
    builders = [ngrams.tables, ngrams.keyboard, ngrams.generator, ngrams.beam]
    explorers = [ngrams.chain_rule(counts, corpus, 2), ngrams.top_p(fit_mle(2, counts), corpus)]
    for explorer in [*explorers, *(build(counts, corpus) for build in builders)]:
        assert not explorer.advice and "scored as" not in explorer.picture, explorer.title
    explorers[0].set(text=unicodedata.normalize("NFD", "<s> El ni\xadño come pan. </s>"), step=99)
    factors = [factor for _, factor in numbers(explorers[0])[0].rows[1:]]
    assert [factor.value for factor in factors] == approx([3 / 5, 2 / 3, 1 / 2, 2 / 3, 1 / 2])


def test_exercise_solutions_match_package():
    bigram = lm.NgramModel(2, lm.MLE()).fit(exercises.SAM)
    pairs = exercises.count_bigrams.solution(exercises.SAM)
    assert pairs == dict(bigram.counts.most_common(2, 100))
    P = {(h, w): exercises.bigram_prob.solution(w, h, exercises.SAM) for h, w in pairs}
    assert approx({(h, w): bigram.prob(w, [h]) for h, w in pairs}) == P
    actual = exercises.sentence_logprob.solution(["I", "am"], P)
    assert [actual, bigram.sentence_logprob(["I", "am"])] == approx([math.log2(2 / 9)] * 2)
    tempered = exercises.apply_temperature.solution([0.2, 0.8], 0.5)
    assert tempered == approx(temper(np.array([0.2, 0.8]), 0.5))
    prose.says("become {}/{} and {}/{}", tempered[0] * 17, 17, tempered[1] * 17, 17)
    for p in (0.5, 0.7, 1):
        probs = [0.1, 0.3, 0.6]
        assert exercises.top_p.solution(probs, p) == approx(nucleus(np.array(probs), p))
