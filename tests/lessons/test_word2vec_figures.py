"""The claims in the prose of the lesson on word2vec.

Trained vectors differ in their last bits between processors, so these are thresholds.
"""

import math
from collections import Counter

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import lmcore as lm
from lmcore.exercises import word2vec as exercises
from lmcore.explore import word2vec
from lmcore.explore.word2vec import learning, meaning
from lmcore.vectors import cosine, one_update, ppmi, sgns, svd, word_context
from tools.prose import Prose

PROSE = Prose("08")
SETTINGS = {"window": 5, "min_count": 10, "epochs": 6, "subsample": 1e-4}


@pytest.fixture(scope="module")
def sentences(real):
    return [[word for word in sentence if word[0].isalpha()] for sentence in real("brown").lowered]


@pytest.fixture(scope="module")
def first_and_last(sentences):
    (rate,) = PROSE.figures("falls from {} to 0")
    first, *_, last = lm.Word2Vec(rate=rate, **SETTINGS).train(sentences)
    return first, last


@pytest.fixture(scope="module")
def vectors(first_and_last):
    return first_and_last[1]


def get_neighbours(vectors, word, n=8):
    return {other for other, _ in vectors.most_similar(word, n)}


def test_prose_matches_worked_update():
    update = one_update([1, 0], [[0, 1], [1, 0]], rate=0.5)
    PROSE.says("c_+ becomes ({}, {}), and c_1 becomes ({}, {})", *update.contexts.ravel())
    PROSE.says(r"\sigma(0) = {} and \sigma(1) = {}", *update.p)
    PROSE.says(r"\ln(1 - {}) = {}", update.p[1], update.loss)


def test_prose_matches_first_noise_words(sentences, real):
    picture = word2vec.sliding_window(sentences, real("brown")).picture
    assert "<bdi>to</bdi>" in picture and "<bdi>table</bdi>" in picture
    PROSE.says("to and table often do occur near coffee")


def test_prose_matches_worked_probabilities_and_losses():
    PROSE.says("chances of {}/9 and {}/9", *9 * sgns.noise_distribution([16, 1]))
    kept = sgns.keep_probability([1, 99], *PROSE.figures("with t = {}"))[0]
    PROSE.says("= {} of its tokens, against the paper's {}", kept, math.sqrt(1e-4 / 0.01))
    PROSE.says(r"6 \ln 2 = {}", one_update([0], [[0]] * 6, 0).loss)
    PROSE.says("1/6 would have {}", one_update([1], [[math.log(1 / 5)]] * 6, 0).loss)


def test_toy_model_converges_unless_rate_is_low():
    def compute_similarity(vectors):
        return cosine(vectors["tea"], vectors["coffee"])

    steps, slow_steps = learning.train_toy_model(0.3, 1), learning.train_toy_model(0.01, 1)
    PROSE.says("the same {} updates", len(steps))
    PROSE.says("is {} updates, and we run {} epochs", 8, len(steps) / 8)
    assert (steps[1].word, steps[1].contexts) == ("cat", ["furry", "pet"])
    assert (
        compute_similarity(steps[0].before) < -0.8
        and compute_similarity(slow_steps[-1].after) < -0.8
    )
    assert compute_similarity(steps[-1].after) > 0.8


def test_cosines_fall_as_neighbours_improve(first_and_last):
    first, last = first_and_last
    assert first.most_similar("coffee")[-1][1] > 0.9 > 0.85 > last.most_similar("coffee")[0][1]
    assert "cup" in get_neighbours(last, "coffee", 3)


def test_word_map_clusters_topics_and_antonyms(vectors):
    def find_misplaced_words(text):
        """The words whose nearest point on the map belongs to another group."""
        group = {word: i for i, words in enumerate(text.split(";")) for word in words.split()}
        points, words = vectors.project(group), list(group)
        nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, 1]
        return [word for word, i in zip(words, nearest) if group[word] != group[words[i]]]

    assert not find_misplaced_words(meaning.TOPICS)
    opposites = vectors.project(meaning.MAPS["Opposites"].replace(";", "").split())
    assert np.linalg.norm(opposites[::2] - opposites[1::2], axis=1).max() < pdist(opposites).mean()
    assert find_misplaced_words(meaning.MAPS["A fourth subject"])


def test_prose_matches_analogy_ranks(vectors, sentences):
    def solve_analogy(question, n, exclude=True):
        return [word for word, _ in vectors.analogy(*question.split(), n, exclude)]

    assert solve_analogy("he his she", 1) == ["her"] and "years" in solve_analogy(
        "day days year", 20
    )
    assert "queen" not in solve_analogy("man king woman", int(*PROSE.figures("in the top {}")))
    assert "rome" not in solve_analogy("france paris italy", 8)
    assert solve_analogy("man king woman", 1, exclude=False) == ["king"]
    PROSE.says("the word only {} times", sum(s.count("queen") for s in sentences))


def test_prose_matches_method_scores(vectors, sentences, real):
    real("word-similarity")
    weights = ppmi(word_context(sentences, window=5, min_count=10), alpha=0.75)
    cbow = lm.Word2Vec(architecture="cbow", rate=0.12, **SETTINGS).fit(sentences)
    methods = [weights, svd(weights, 100), cbow.vectors, vectors]
    wordsim, simlex = (
        [method.score_similarity(lm.corpora.similarity_pairs(name)).spearman for method in methods]
        for name in ("wordsim353", "simlex999")
    )
    assert max(wordsim) == wordsim[1] > PROSE.figures("SVD scores above {}")[0]
    assert max(simlex) < PROSE.figures("Every method is below {}")[0]
    analogy_scores = [method.score_analogies(lm.corpora.analogies()) for method in methods]
    assert all(s.right < s.tried / 10 for s in analogy_scores)
    assert analogy_scores[1].right == max(s.right for s in analogy_scores)
    days = {"tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
    day_counts = [len(get_neighbours(method, "monday") & days) for method in methods]
    PROSE.says("finds all {} other days", day_counts[1])
    assert all(0 < n < 6 for n in [day_counts[0], *day_counts[2:]])


def test_by_epoch_accepts_contraction(vectors, real):
    explorer = word2vec.by_epoch({1: vectors}, [2.0], real("brown"), example="Don’t")
    assert "near “don" in explorer.picture and not explorer.advice


def test_prose_matches_bias_directions(vectors, sentences):
    def compute_bias(word):
        return meaning.compute_bias(vectors, word, ["he", "his", "man"], ["she", "her", "woman"])

    assert compute_bias("maid") > 0.05
    assert all(compute_bias(word) < -0.05 for word in ["scientist", "senator", "soldier"])
    assert compute_bias("secretary") < 0.05
    after = Counter(b for s in sentences for a, b in zip(s, s[2:]) if a == "secretary")
    assert after["state"] > 20


def test_contextual_neighbours_separate_senses_of_bank(vectors):
    def compute_cosines(share):
        sentences = [[w for w in s.split() if w in vectors] for s in meaning.BANKS]
        return [
            dict(meaning.find_contextual_neighbours(vectors, "bank", s, share)[:8])
            for s in sentences
        ]

    assert compute_cosines(0)[0] == compute_cosines(0)[1]
    river, money = compute_cosines(0.7)
    assert not set(river) & set(money) and "loans" in money


def test_solutions_match_package():
    words, contexts = learning._parse_windows(lm.Corpus.from_text("a"), learning.SENTENCE, 2)
    pairs = [(words[i], words[j]) for i, context in enumerate(contexts) for j in context]
    assert exercises.positive_pairs.solution(words, 2) == pairs
    PROSE.says("{} words give {} positive pairs", len(words), len(pairs))
    for count, total, t in exercises.chance_kept.cases:
        kept = sgns.keep_probability([count, total - count], t)[0]
        assert exercises.chance_kept.solution(count, total, t) == pytest.approx(kept)
    assert exercises.chance_kept.solution(1, 100, 1e-4) == pytest.approx(0.11)
    for w, c_pos, c_neg, rate in exercises.move_centre.cases:
        updated_w = exercises.move_centre.solution(w, c_pos, c_neg, rate)
        assert updated_w == pytest.approx(one_update(w, [c_pos, c_neg], rate).w, abs=1e-6)
