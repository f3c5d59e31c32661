"""The numbers and claims in the prose of the lesson on vector semantics."""

import math
import re

import numpy as np
import pytest

import lmcore as lm
from lmcore.exercises import vector_semantics as exercises
from lmcore.explore import vector_semantics
from lmcore.vectors import (
    BM25,
    TfIdf,
    WordVectors,
    compute_average_precision,
    cosine,
    dot,
    ppmi,
    svd,
    term_document,
    word_context,
)
from lmcore.vectors.bm25 import compute_bm25_tf
from lmcore.vectors.reduction import truncated_svd
from tools.prose import Prose

PROSE = Prose("07")
FOOD = set(
    "cup milk sugar tea whisky bread cream butter beer meat toast wine soup salt supper".split()
)


@pytest.fixture(scope="module")
def plays(real):
    return vector_semantics.as_documents(real("shakespeare"))


@pytest.fixture(scope="module")
def sentences(real):
    return [[word for word in s if word[0].isalpha()] for s in real("brown").lowered]


def get_text(explorer, preset=""):
    explorer.preset(preset)
    return " ".join(re.sub("<[^>]+>", " ", explorer.picture).split())


def get_neighbours(vectors, word, n=8):
    return [other for other, _ in vectors.most_similar(word, n)]


@pytest.fixture(scope="module")
def relations():
    if not all(map(lm.corpora.available, ["wordnet", "opinion-lexicon"])):
        pytest.skip("WordNet or the opinion lexicon is not on this computer.")
    return vector_semantics.relations()


@pytest.mark.parametrize(
    "a, b, answer",
    [
        ("dog", "cat", "4 steps apart, and meet at “carnivore”"),
        ("dog", "wolf", "2 steps apart, and meet at “canine”"),
        ("Dog", "canid", "1 step apart"),
        ("winners", "losers", "yes, as “winner” and “loser”"),
        ("women", "men", "yes, as “woman” and “man”"),
        ("hot dog", "cold", "Antonyms? no"),
    ],
)
def test_relations_reports_distances_and_antonyms(relations, a, b, answer):
    relations.set(a=a, b=b)
    assert answer in " ".join(re.sub("<[^>]+>", " ", relations.picture).split())


def test_prose_matches_wordnet(relations):
    senses, synsets = vector_semantics.senses(), lm.corpora.wordnet().synsets
    PROSE.says(
        "Mouse has {} senses, and {} are verbs. Mice has only {}",
        *map(len, [synsets("mouse"), synsets("mouse", "v"), synsets("mice")]),
    )
    steps = synsets("coffee")[0].shortest_path_distance(synsets("cocoa")[0])
    PROSE.says("both beverages, {} steps apart", steps)
    assert "WordNet: 6 " in get_text(senses) and "shiner, black eye bruise" in get_text(senses)
    assert "WordNet: 4 " in get_text(senses, "mice") and "verb" not in get_text(senses, "mice")
    assert "WordNet: 75 " in get_text(senses, "break") and "WordNet: 1 " in get_text(
        senses, "oxygen"
    )
    assert "showing 1 to 6" in get_text(senses, "break") and "showing" not in get_text(senses)
    senses.set(word="mouse", first=5)
    assert "showing 5 to 6" in senses.picture and "rodent" not in senses.picture
    slider = senses.controls["first"]
    for word, count in {"break": 75, "mice": 4, "oxygen": 1, "qqq": 1, "": 1}.items():
        senses.controls["word"].value = word
        assert (slider.value, slider.max, slider.disabled) == (1, count, count == 1)
        slider.value = count
        assert count == 1 or f"showing {count};" in senses.picture
    assert "2 steps apart, and meet at “beverage”" in get_text(relations)
    assert "meet at “physical entity”" in get_text(relations, "coffee, cup")
    assert "Synonyms? yes" in get_text(relations, "sofa, couch")
    assert "yes: baseball" in get_text(relations, "inning, shortstop")
    assert "Antonyms? yes" in get_text(relations, "hot, cold")
    assert "thrifty: positive; stingy: negative" in get_text(relations, "thrifty, stingy")


def test_guessing_game_hides_word_until_correct_guess():
    corpus = lm.Corpus.from_text("The horse met a horse. " * 6)
    game = vector_semantics.guessing_game(corpus.lowered, corpus)
    game.set(**game.actions["Next word"])
    game.set(clues=6, guess="pony")
    assert "horse" not in game.picture and "Not “pony”" in game.picture
    game.set(guess=" Horse")
    assert "Yes, it is “horse”" in game.picture
    game.set(reveal=True)
    game.controls["game"].value = "Warm-up"
    assert "ladder" not in game.picture and game.values["guess"] == ""


def test_neighbours_normalizes_typed_word():
    corpus = lm.Corpus.from_text("I don’t like café. I can’t like tea. We don’t see tea.")
    explorer = vector_semantics.neighbours(corpus.lowered, corpus, 1, example="like")
    for spelling in ["Don’t", "don't", "CAFE\u0301"]:
        explorer.set(word=spelling)
        assert not explorer.advice
    explorer.set(**explorer.actions["Raw counts"])
    assert explorer.values["word"] == "CAFE\u0301"
    explorer.set(word="laptop")
    assert "no vector for 'laptop'" in explorer.advice


def test_prose_matches_play_directions(plays):
    counts = term_document(plays)
    PROSE.says("A word's row has {} dimensions", counts.dim)
    by_slope = [counts.columns[i] for i in np.argsort(counts["blood"] / counts["love"])]
    assert by_slope[:2] == ["A Midsummer Night's Dream", "Romeo and Juliet"]
    assert by_slope[-2:] == ["Julius Caesar", "Macbeth"]
    assert np.ptp(np.degrees(np.arctan2(counts["of"], counts["the"]))) < 10
    lengths = np.hypot(counts["of"], counts["the"])
    assert np.corrcoef(lengths, [len(play) for play in plays.values()])[0, 1] > 0.7
    assert {word for word, _ in counts.transposed().shared("Hamlet", "Othello", 3)} == {
        "the",
        "and",
        "i",
    }


def test_prose_matches_dot_product_and_cosine():
    v, w, distant = [4, 3], [3, 4], [0, 10]
    PROSE.says("so the cosine is {}/{} = {}", dot(v, w), 25, cosine(v, w))
    PROSE.says("to {}, and leaves the cosine at {}", dot(v, [6, 8]), cosine(v, [6, 8]))
    PROSE.says("larger dot product, {} to {}", dot(v, distant), dot(v, w))
    assert cosine(v, distant) < cosine(v, w)


def test_prose_matches_worked_weights():
    texts = ["sweet sweet nurse love", "sweet sorrow", "how sweet is love", "nurse"]
    index = TfIdf().fit([text.split() for text in texts])
    sweet, love = index.explain(["sweet", "love"], "d1").rows
    PROSE.says("(4/3) = {}. It is twice", sweet[2])
    PROSE.says("tf is {}, and the weight is their product, {}", *sweet[5:7])
    lengths = math.hypot(sweet[3], love[3]), index.lengths[0]
    PROSE.says(r"is {} \times {} / ({} \times {}) = {}", love[3], love[6], *lengths, love[7])
    PROSE.says("2 = {} in the first", TfIdf().fit([["a", "b"], ["a", "c"]]).weights["b"][0])
    PROSE.says("Sums of 16 and 1 become {} and 1", 16**0.75)
    PROSE.says("grows from 1/{} to 1/{}", 16 + 1, 16**0.75 + 1)


def test_smoothing_lowers_rare_contexts_and_raises_common_ones(plays):
    pairs = word_context(plays.values(), 2, 10)
    sums, plain, smooth = pairs.matrix.sum(axis=0), ppmi(pairs)["sweet"], ppmi(pairs, 0.75)["sweet"]
    rare, common = ((plain > 0) & part for part in (sums < 100, sums > 10_000))
    assert rare.any() and (smooth[rare] < plain[rare]).all()
    assert common.any() and (smooth[common] > plain[common]).all()


def test_prose_matches_tfidf_search(plays):
    index = TfIdf().fit(plays)
    assert index.search(["a", "pound", "of", "flesh"])[0].document == "The Merchant of Venice"
    assert index.search(["a", "of", "good", "sweet", "love"]) == []
    assert index.search(["doctor"])[0].document != index.search(["physician"])[0].document


def test_prose_matches_ppmi_neighbours(sentences):
    counts = word_context(sentences, 5, 10)
    wide, narrow = ppmi(counts, 0.75), ppmi(word_context(sentences, 1, 10), 0.75)
    PROSE.says("counting alone finds {}, {} and {}".format(*get_neighbours(wide, "coffee", 3)))
    assert "tea" not in get_neighbours(wide, "coffee")
    PROSE.says("Brown uses it only {} times", sum(s.count("tea") for s in sentences))
    for other, similarity in counts.most_similar("coffee", 8):
        assert similarity > 0.85
        assert [context for context, _ in counts.shared("coffee", other, 2)] == ["the", "and"]
    assert "february" in set(get_neighbours(narrow, "monday")) - set(get_neighbours(wide, "monday"))
    assert {"afternoon", "week"} <= set(get_neighbours(wide, "monday")) - set(
        get_neighbours(narrow, "monday")
    )
    assert get_neighbours(narrow, "good", 1) == ["bad"]


def test_prose_matches_rank_one_decomposition():
    U, singular_values, Vt = truncated_svd(
        np.array([[2.0, 0, 0], [2, 2, 0], [0, 2, 0], [0, 0, 3]]), 3
    )
    PROSE.says(r"here are \sqrt{{}}, {} and {}", singular_values[0] ** 2, *singular_values[1:])
    expected_factors = [
        ([1, 2, 1, 0], [1, 1, 0]),
        ([0, 0, 0, 3], [0, 0, 1]),
        ([1, 0, -1, 0], [1, -1, 0]),
    ]
    for u, sigma, v, part in zip(U.T, singular_values, Vt, expected_factors):
        assert sigma * np.outer(u, v) == pytest.approx(np.outer(*part))


def test_prose_matches_svd_neighbours(sentences):
    weights = ppmi(word_context(sentences, 2, 10), 0.75)
    (k,) = PROSE.figures("In Brown, {} numbers find food and drink")
    assert len(FOOD & set(get_neighbours(svd(weights, int(k)), "coffee"))) >= 4
    two_dimensional = svd(weights, 2)
    assert (
        min(two_dimensional.most_similar(word, 1)[0][1] for word in two_dimensional.words[::100])
        > 0.99
    )


def test_solutions_match_package():
    for v, w in exercises.cosine.cases:
        assert exercises.cosine.solution(v, w) == pytest.approx(cosine(v, w))
    for term, document, documents in exercises.tf_idf.cases:
        weight = TfIdf().fit(documents).weights[term][documents.index(document)]
        assert exercises.tf_idf.solution(term, document, documents) == pytest.approx(weight)
    for ranking, relevant in exercises.compute_average_precision.cases:
        actual = exercises.compute_average_precision.solution(ranking, relevant)
        assert actual == pytest.approx(compute_average_precision(ranking, relevant))
    for counts, w, c in exercises.ppmi_cell.cases:
        cell = ppmi(WordVectors(["x", "y"], counts)).matrix[w, c]
        assert exercises.ppmi_cell.solution(counts, w, c) == pytest.approx(cell)
    assert [exercises.ppmi_cell.solution([[4, 4], [0, 8]], 0, c) for c in (0, 1)] == [1, 0]


def test_search_chooses_initial_query_from_documents():
    documents = {"one": ["नदी", "पानी", "पानी"], "two": ["नदी", "घर"]}
    picture = vector_semantics.search(documents, lm.Corpus.from_text("नदी")).picture
    assert "No match" not in picture and "पानी" in picture


def test_prose_matches_worked_bm25_weights():
    counts = np.array([1, 2, 10])
    PROSE.says(
        "counts of 1, 2 and 10 give {}, {} and {}", *compute_bm25_tf(counts, 1, k1=1.2, b=0.75)
    )
    PROSE.says("never passes {}", compute_bm25_tf(1e9, 1, k1=1.2, b=0.75))
    PROSE.says(r"= 4.4 / 4.1 = {}", compute_bm25_tf(2, 2, k1=1.2, b=0.75))


def test_prose_matches_bm25_rankings(plays):
    def rank_plays(**settings):
        hits = BM25(**settings).fit(plays).search(["rome", "ghost"])
        return {hit.document: hit.score for hit in hits}

    counts = term_document(plays).transposed()
    antony, hamlet = counts.table(["Antony and Cleopatra", "Hamlet"], ["rome", "ghost"]).rows
    PROSE.says("has Rome {} times, and no ghost", antony[1])
    PROSE.says("has Rome {} times and ghost {} times", *hamlet[1:])
    assert antony[2] == 0
    assert list(rank_plays())[:3] == ["Julius Caesar", "Hamlet", "Antony and Cleopatra"]
    assert list(rank_plays(k1=100))[1:3] == ["Antony and Cleopatra", "Hamlet"]
    scores, unnormalized = rank_plays(), rank_plays(b=0)
    assert scores["Macbeth"] > scores["Romeo and Juliet"]
    assert unnormalized["Macbeth"] == unnormalized["Romeo and Juliet"]
    assert len(plays["Macbeth"]) < len(plays["Romeo and Juliet"])


def test_prose_matches_search_evaluation(plays):
    PROSE.says("(1/1 + 2/3 + 0) / 3 = {}", compute_average_precision(list("axby"), set("abc")))
    hits = BM25().fit(plays).search(["poison"])
    relevant = {"Romeo and Juliet", "Hamlet", "Antony and Cleopatra"}
    assert hits[1].document == "Othello"
    PROSE.says("says poison {} times", plays["Othello"].count("poison"))
    PROSE.says("(1/1 + 2/3 + 3/4) / 3 = {}", compute_average_precision(hits, relevant))
    assert [hit.document in relevant for hit in hits[:4]] == [True, False, True, True]
