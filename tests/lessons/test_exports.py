"""For every explorer, Numbers and Save give the data, which each test computes by another route."""

import csv
import math
import re
from collections import Counter, defaultdict
from itertools import chain, pairwise, product
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import lmcore as lm
import lmcore.explore
from lmcore.corpora import read_labelled
from lmcore.explore import (
    bpe,
    classification,
    crf,
    hmm,
    large_language_models,
    ngrams,
    numbers,
    perplexity,
    save,
    smoothing,
    start,
    tokenization,
    vector_semantics,
    word2vec,
    zipf,
)
from lmcore.ngram import NgramCounts
from lmcore.table import get_cell_value
from lmcore.tagging import examples
from lmcore.vectors import ppmi, svd, word_context
from tools.tiny_gpt2 import write_tiny_checkpoint

CORPUS = lm.load("sample-tagged")
SENTENCES = CORPUS.lowered
TRAIN, DEV = [s for i, s in enumerate(SENTENCES) if i % 10], SENTENCES[::10]
TOKENS = list(chain(*SENTENCES))
WORD_COUNTS = Counter(TOKENS)
BIGRAM_COUNTS = Counter(pair for s in SENTENCES for pair in pairwise(["<s>", *s, "</s>"]))
AFTER_THE = {w: n / WORD_COUNTS["the"] for (h, w), n in BIGRAM_COUNTS.items() if h == "the"}


@pytest.fixture
def export(tmp_path):
    """Return an explorer's tables as rows of values, after checking each against its CSV file."""

    def export_tables(explorer, **settings):
        explorer.set(**settings)
        tables = numbers(explorer)
        paths = [path for path in save(explorer, str(tmp_path / "out")) if path.suffix == ".csv"]
        values = [[list(map(get_cell_value, row)) for row in table.rows] for table in tables]
        for path, rows in zip(paths, values, strict=True):
            with path.open(encoding="utf-8-sig", newline="") as file:
                _, *saved_rows = csv.reader(file)
            expected = ["" if value is None else str(value) for value in chain(*rows)]
            assert [c.lstrip("'") for c in chain(*saved_rows)] == [c.lstrip("'") for c in expected]
            assert not [cell for cell in expected if "…" in cell or cell == "nan"]
        return values

    return export_tables


def group_series(rows):
    series = defaultdict(dict)
    for name, x, y in rows:
        assert x not in series[name], f"{name} repeats x={x}"
        series[name][x] = y
    return series


def get_column(rows, index):
    return [row[index] for row in rows]


def compute_cosine(v, w):
    return float(v @ w / np.linalg.norm(v) / np.linalg.norm(w))


def assert_likeliest_after_the(rows):
    assert [row[1] for row in rows] == approx([AFTER_THE[row[0]] for row in rows])
    assert get_column(rows, 1) == approx(sorted(AFTER_THE.values(), reverse=True)[: len(rows)])


def assert_cosines(rows, vectors, word):
    expected = [compute_cosine(vectors[word], vectors[row[0]]) for row in rows]
    assert rows and get_column(rows, 1) == approx(expected, abs=1e-5)


def test_numbers_is_tested_for_every_explorer():
    root, source = Path(lmcore.explore.__file__).parent, Path(__file__).read_text("utf-8")
    names = [
        f"{path.relative_to(root).parts[0].removesuffix('.py')}.{name}("
        for path in root.rglob("*.py")
        for name in re.findall(r"^@explorer\ndef (\w+)", path.read_text("utf-8"), re.M)
    ]
    assert len(names) > 60
    assert [name for name in names if name not in source] == []


def test_numbers_of_the_start_page(export):
    assert_likeliest_after_the(export(start.next_word(CORPUS, "the"))[0])
    for (line,) in export(start.writer(CORPUS))[0]:
        assert all(pair in BIGRAM_COUNTS for pair in pairwise(line.split()))
    rows = export(start.judge(CORPUS, ("the man", "man the")))[0]
    model = lm.NgramModel(2).fit(SENTENCES)
    assert get_column(rows, 1) == approx(model.token_probs([["the", "man"]]))


def test_numbers_of_the_zipf_lesson(export):
    ranked = WORD_COUNTS.most_common()
    count_by_rank = {rank: count for rank, (_, count) in enumerate(ranked, 1)}
    assert export(zipf.top_words(TOKENS, "t")) == [[[r + 1, *ranked[r]] for r in range(20)]]

    series = group_series(export(zipf.rank_frequency(TOKENS, "t"), ranks=(1, 100))[0])
    assert series["words"] == count_by_rank
    slope, intercept = np.polyfit(np.log(range(1, 101)), np.log([n for _, n in ranked[:100]]), 1)
    fitted = series["fit to words"]
    assert fitted.keys() <= count_by_rank.keys()
    assert fitted == approx({rank: math.exp(intercept) * rank**slope for rank in fitted})
    assert group_series(export(zipf.fitting_methods(TOKENS, "t"), n=1)[0])["words"] == count_by_rank

    seen, once = map(group_series, export(zipf.sparsity(TOKENS, "t")))
    grams = {n: Counter(zip(*(TOKENS[i:] for i in range(n)))) for n in range(1, 6)}
    assert seen == {
        "seen": {n: len(counts) for n, counts in grams.items()},
        "possible, Vⁿ": approx({n: len(ranked) ** n for n in grams}),
    }
    shares = {n: list(counts.values()).count(1) / len(counts) for n, counts in grams.items()}
    assert once == {"seen only once": approx(shares)}

    growth = group_series(export(zipf.heaps(TOKENS, "t"))[0])["counted"]
    assert growth == {size: len(set(TOKENS[:size])) for size in growth}


def test_numbers_of_zipf_rivals(export, monkeypatch):
    monkeypatch.setattr(zipf, "_try_fetch", lambda name: False)
    shares = group_series(export(zipf.rivals(TOKENS, "t"))[0])["t"]
    assert list(shares.values()) == approx([n / len(TOKENS) for _, n in WORD_COUNTS.most_common()])


def test_numbers_of_the_tokenization_lesson(export):
    text = "It isn't. " * 150
    tables = export(tokenization.side_by_side(text))
    assert [get_column(t, 0) for t in tables] == [lm.tokenize(text, n) for n in lm.text.TOKENIZERS]
    assert export(tokenization.patterns("ab CD ef")) == [[["ab"], ["ef"]]]
    assert export(tokenization.sentence_ends("Dr. Li ran. Go."))[1] == [
        [1, "Dr. Li ran."],
        [2, "Go."],
    ]
    corpus = lm.Corpus.from_text("May may may be")
    assert export(tokenization.normalizers(corpus, "The US")) == [
        [["The", "the"], ["US", "us"]],
        [["may", "May (1), may (2)"]],
    ]
    assert export(tokenization.stems_and_lemmas("walked"))[0][0][:2] == ["walked", "walk"]

    train, held_out = Counter(TOKENS[: len(TOKENS) * 9 // 10]), TOKENS[len(TOKENS) * 9 // 10 :]
    rows = export(tokenization.cut_off(CORPUS))[0]
    expected = [np.mean([train[w] < k for w in held_out]) for k in (1, 2, 3, 5, 10, 20, 50, 100)]
    assert set(get_column(rows, 0)) == {"training text", "held-out text"}
    assert [row[2] for row in rows if row[0] == "held-out text"] == approx(expected)


def test_numbers_of_the_ngram_lesson(export):
    counts = NgramCounts(SENTENCES, 3)
    bigram = lm.NgramModel(2, lm.MLE()).fit(counts)
    word = max(AFTER_THE, key=AFTER_THE.get)
    factors = export(ngrams.chain_rule(counts, CORPUS, 2, f"the {word}"), step=2)[0]
    first_factor = BIGRAM_COUNTS["<s>", "the"] / len(SENTENCES)
    assert get_column(factors, 1) == [None, approx(first_factor), approx(AFTER_THE[word]), None]

    row = export(ngrams.tables(counts, CORPUS, f"the {word}"))[0][1]
    count, total = BIGRAM_COUNTS["the", word], WORD_COUNTS["the"]
    assert row == ["the", 0, count, 0, total - count, total]
    assert_likeliest_after_the(export(ngrams.keyboard(counts, CORPUS, "the "))[1])
    assert_likeliest_after_the(export(ngrams.top_p(bigram, CORPUS, "the"))[0])
    assert_likeliest_after_the(export(ngrams.generator(counts, CORPUS, "the"))[1][:3])

    for text, log_probability, _ in export(ngrams.beam(counts, CORPUS, "the"))[0]:
        shares = [BIGRAM_COUNTS[pair] / WORD_COUNTS[pair[0]] for pair in pairwise(text.split())]
        assert log_probability == approx(np.log2(shares).sum())

    series = group_series(export(ngrams.underflow(bigram, SENTENCES[:3], "t"))[0])
    expected = np.log2(bigram.token_probs(SENTENCES[:3])).cumsum()
    assert series["sum of logarithms"] == approx(dict(enumerate(expected, 1)))


def test_numbers_of_the_ngram_viewer(export, real):
    corpus = real("inaugural")
    rows = export(ngrams.viewer("war"), window_years=0, raw=True)[0]
    documents = corpus.documents.items()
    expected = [
        [int(t[:4]), corpus.tokenize(text, lower=True).count("war")] for t, text in documents
    ]
    assert [row[1:] for row in rows] == expected


def test_numbers_of_the_smoothing_lesson(export):
    counts = NgramCounts(SENTENCES, 3)
    rows = export(smoothing.continuations(counts, CORPUS))[0]
    contexts = Counter(word for _, word in BIGRAM_COUNTS)
    expected = WORD_COUNTS + Counter({"</s>": len(SENTENCES)})
    assert sorted(rows) == sorted([word, n, contexts[word]] for word, n in expected.items())

    vocabulary, dev_tokens = set(chain(*TRAIN)), list(chain(*DEV))
    shares = dict(export(smoothing.zeros(TRAIN, DEV, CORPUS))[1])
    unknown_count = sum(word not in vocabulary for word in dev_tokens)
    assert shares["OOV word"] == approx(unknown_count / (len(dev_tokens) + len(DEV)))

    word, count, _, smoothed, _ = export(smoothing.add_k(counts, CORPUS, "the"))[0][0]
    assert count == BIGRAM_COUNTS["the", word]
    assert smoothed == approx((count + 1) / (WORD_COUNTS["the"] + counts.V))

    train_counts = NgramCounts(TRAIN, 3)
    series = group_series(export(smoothing.choose_k(train_counts, TRAIN, DEV, "t"))[0])
    assert series.keys() == {"training text", "development text"}
    for k, score in series["development text"].items():
        assert score == approx(-lm.NgramModel(2, lm.AddK(k)).fit(TRAIN).cross_entropy(DEV))

    series = group_series(export(smoothing.good_turing(counts, DEV, "t"))[0])
    N, forecast = Counter(BIGRAM_COUNTS.values()), series["Good-Turing's forecast"]
    assert len(series) == 2
    assert forecast == approx({r: r - (r + 1) * N[r + 1] / N[r] for r in forecast})

    katz = lm.NgramModel(3, lm.Katz()).fit(counts).prob(word, ["in", "the"])
    phrase = f"in the {word}"
    assert export(smoothing.backoff(counts, CORPUS, example=phrase))[1][0][-1] == approx(katz)
    rows = export(smoothing.contest(counts, {"Katz": lm.Katz()}, DEV, CORPUS, phrase))[0]
    assert rows[0][:3] == ["Katz", approx(katz), approx(1)]
    rows = export(
        smoothing.interpolation(counts, DEV, CORPUS, phrase),
        unigram_percent=50,
        bigram_percent=50,
        trigram_percent=0,
    )[0]
    assert get_column(rows, 1)[1:] == approx([AFTER_THE[word] / 2, 0])


def test_numbers_of_the_perplexity_lesson(export):
    rows = export(perplexity.code_lengths(), sun=15)[0]
    assert rows[0][:3] == ["sun", approx(15 / 31), approx(math.log2(31 / 15))]
    series = group_series(export(perplexity.wrong_code())[0])
    assert series["cross-entropy H(p, q)"] == approx(
        {q / 100: -0.75 * math.log2(q / 100) - 0.25 * math.log2(1 - q / 100) for q in range(1, 100)}
    )
    assert export(perplexity.edit_distance(("at", "cut")))[0][-1] == ["t", 2, 2, 2, 2]

    rows = export(perplexity.small_vocabulary(TRAIN, DEV, "t"))[0]
    ranked = [word for word, _ in Counter(chain(*TRAIN)).most_common()]
    assert get_column(rows, 0) == [0, 10, 100, 1000, len(ranked)]
    for size, value, _ in rows[:2] + rows[-1:]:
        model = lm.NgramModel(2, vocabulary=ranked[:size]).fit(TRAIN)
        assert value == approx(model.evaluate(DEV).perplexity)

    model = lm.NgramModel(3, lm.KneserNey(), min_count=2).fit(TRAIN)
    by_order = group_series(
        export(perplexity.learning_curves(TRAIN, DEV, model.vocabulary, "t"))[0]
    )
    assert list(by_order["held-out"]) == [1, 2, 3, 4, 5] and len(by_order) == 2
    assert by_order["held-out"][3] == approx(model.evaluate(DEV).perplexity)

    for word, probability in export(perplexity.branching(model, CORPUS, "in the"))[0]:
        assert probability == approx(model.prob(word, ["in", "the"]))
    rows = export(perplexity.surprisal(model, CORPUS, "in the"))[0]
    assert get_column(rows, 1) == approx(-np.log2(model.token_probs([["in", "the"]])))
    corrected, candidates = export(perplexity.speller(model, CORPUS, "in teh"))
    assert corrected == [["in", "in"], ["teh", "the"]]
    assert candidates[0][3] == candidates[0][1] + candidates[0][2] != round(candidates[0][3], 1)
    rows = export(perplexity.rankings({"trigram": model}, DEV, CORPUS))[0]
    assert rows[0][:2] == ["trigram", approx(model.evaluate(DEV).perplexity)]

    letters = lm.NgramModel(1).fit(perplexity.in_letters(CORPUS))
    guesses, players = export(perplexity.shannon_game({"unigram": letters}, "t"), keys="xman")
    assert guesses[8:11] == [["m", 2], ["a", 1], ["n", 1]]
    assert players[0] == ["you", "2 1 1", 2, approx(4 / 3)]


def test_numbers_of_perplexity_domains(export, monkeypatch):
    monkeypatch.setattr(lm.corpora, "available", lambda name: name == "sample-tagged")
    mine = lm.Corpus.from_text("The cat sat on a mat. " * 600, "mine.txt")
    rows = export(perplexity.domains(mine, "The cat sat on a mat."))[0]
    assert get_column(rows, 0) == ["mine.txt", "built-in sample"]
    assert rows[0][1] == approx(rows[0][3]) and 1 < rows[0][1] < 1.1


def test_numbers_of_the_classification_lesson(export):
    train, dev, _ = read_labelled("sample-reviews").split()
    model = lm.NaiveBayes().fit(train.documents, train.labels)
    counts = {label: Counter() for label in model.classes}
    for document, label in zip(train.documents, train.labels):
        counts[label].update(document)
    V = len(model.vocabulary)
    likelihoods = {label: (c["film"] + 1) / (c.total() + V) for label, c in counts.items()}
    vote = [["film", approx(math.log(likelihoods["positive"] / likelihoods["negative"]))]]
    assert export(classification.votes(model, train, "film"))[0] == vote
    assert export(classification.negation(train, "film"))[0] == vote

    products = read_labelled("sample-products")
    expected = model.evaluate(products.documents, products.labels).rows
    assert export(classification.domains(model, train))[0] == [
        list(map(get_cell_value, r)) for r in expected
    ]

    series = group_series(export(classification.threshold(model, dev))[0])
    positive = model.probabilities(dev.documents)[np.array(dev.labels) == "positive", 1]
    assert series.keys() == {"precision", "recall"} and series["precision"][1] is None
    assert series["recall"] == approx({t: np.mean(positive > t) for t in series["recall"]})

    logistic = lm.LogisticRegression(1).fit(train.documents, train.labels)
    accuracy = approx(np.mean(np.array(logistic.predict(dev.documents)) == dev.labels))
    series = group_series(export(classification.regularization(train, dev))[0])
    assert len(series) == 2 and series["development"][1] == accuracy
    series = group_series(export(classification.learning_curves(train, dev))[0])
    assert len(series) == 2 and series["logistic regression"][len(train.labels)] == accuracy

    rows = export(classification.by_hand(), theta1=1, theta2=-2, b=0.5)[0]
    expected = [1 / (1 + math.exp(2 * x2 - x1 - 0.5)) for x1, x2, _, _ in rows]
    assert len(rows) == 8 and get_column(rows, 3) == approx(expected)
    assert export(classification.descent(), step=1)[1] == [["loss", 1, approx(8 * math.log(2))]]
    bins = export(classification.explore_bootstrap([1, 1], [0, 1], train.corpus))[0][:3]
    assert get_column(bins, 1) == [0, 50, 100]
    assert get_column(bins, 2) == approx([500, 1000, 500], rel=0.1)
    powers = np.exp([5, 4, 3])
    assert get_column(export(classification.three_classes())[0], 1) == approx(powers / powers.sum())


def test_classification_domains_ignores_the_case_of_labels(export):
    train = read_labelled("sample-reviews").split()[0]
    tables = []
    for labels in (train.labels, [label.capitalize() for label in train.labels]):
        model = lm.NaiveBayes().fit(train.documents, labels)
        tables.append(str(export(classification.domains(model, train))).lower())
    assert tables[0] == tables[1]


def test_numbers_of_the_character_classifiers(export, real):
    real("udhr"), real("inaugural")
    votes, posteriors = export(classification.languages("der Bahnhof"))
    assert get_column(votes, 0) == [" der bahnhof "[i : i + 3] for i in range(11)]
    log_odds = sum(vote for _, vote in votes if vote != "unknown")
    assert math.log(posteriors[0][1] / posteriors[1][1]) == approx(log_odds)
    explorer = classification.authors()
    rows = export(explorer)[0]
    assert set(get_column(rows, 1)) <= set(get_column(rows, 0))
    assert f"{sum(author == guess for author, guess in rows)} right of" in explorer.picture


@pytest.mark.filterwarnings("ignore:.*the text has no more to learn")
def test_numbers_of_the_subword_lesson(export):
    corpus = lm.Corpus.from_text(CORPUS.text[:6000])
    train, held_out = bpe.hold_out(corpus.text)
    tokenizer = lm.BPE(300).fit(train)
    words, characters, _ = export(bpe.units(train, held_out, "t", "a the"))
    assert get_column(characters, 0) == list("a␣the") and words[1] == ["␣the"]

    pairs, merged_words = export(bpe.learning("banana"), start_from="plain")
    assert pairs == [["a n", 2], ["n a", 2], ["b a", 1]]
    assert merged_words == [[1, "b a n a n a", "b an an a"]]
    rows = export(bpe.encoding(tokenizer, "t", "the"))[0]
    assert rows and all(tokenizer.steps[rank - 1].token == token for rank, token in rows)
    by_count, by_ratio, _ = export(bpe.count_or_score(train, "t", "ab ab ab xy"))
    assert by_count == [["a ##b", 3], ["x ##y", 1]]
    assert by_ratio == [["x ##y", 1], ["a ##b", approx(1 / 3)]]

    rate = approx(len(held_out) / len(tokenizer.encode(held_out)))
    series = group_series(export(bpe.vocabulary_size(corpus))[0])
    assert len(series) == 2 and series["held-out text"][300] == rate
    tokens, rates = export(bpe.side_by_side([tokenizer], held_out, "t", "then"))
    assert get_column(tokens, 0) == tokenizer.tokenize("then") and rates == [["BPE", rate]]
    curves, rows = export(bpe.bits(train, held_out, "t"))
    for unit, _, _, _, bit_count, _ in rows:
        assert group_series(curves)[unit][3] == approx(bit_count / len(held_out), rel=1e-12)

    unigram = lm.Unigram(300).fit(train)
    rows = export(bpe.lattice(unigram, "t"), word="abc", source="toy")[0]
    assert {row[2]: row[3] for row in rows} == {"a": -1, "b": -3, "c": -4, "ab": -2, "bc": -2}
    rows = export(bpe.pruning(unigram, "t"), source="corpus")[0]
    assert {tuple(row) for row in rows} <= set(map(tuple, unigram.steps[-1].candidates)) and rows


def test_numbers_of_subword_languages(export, real):
    english = real("udhr").documents["eng"]
    costs = dict(export(bpe.languages(lm.BPE(256).fit("a"), "t"))[0])
    assert len(costs) == len(lm.corpora.UDHR_LANGUAGES)
    assert costs["English"] == len(english[len(english) // 2 :].encode())


def test_numbers_of_the_vector_semantics_lesson(export):
    title = "The first document, whose title is too long to display"
    documents = {title: ["a", "a", "b"], "second": ["b", "c"]}
    assert export(vector_semantics.plays(documents, CORPUS, "a b")) == [
        [[title, 2, 1], ["second", 0, 1]]
    ]
    assert export(vector_semantics.dot_and_cosine()) == [[["v", 4, 3], ["w", 6, 8]]]
    weights, hits, _ = export(vector_semantics.search(documents, CORPUS, "a"))
    assert weights == [["a", approx(math.log10(2))]] and hits == [[title, approx(1), approx(1)]]
    curves, _, hits = export(vector_semantics.tune_bm25(documents, CORPUS, "a"), k1=2, b=1.0)
    assert group_series(curves)["long (× 2)"] == approx({n: 3 * n / (n + 4) for n in range(1, 31)})
    score = approx(2 * 3 / (2 + 2 * 3 / 2.5) * math.log10(2))
    assert hits == [[title, score, score]]
    clues = export(vector_semantics.guessing_game(SENTENCES, CORPUS), reveal=True)[0]
    assert clues[0] == ["we keep the", "ladder", "behind the shed"]

    vectors = ppmi(word_context(SENTENCES, 5, 5), 0.75)
    assert_cosines(
        export(vector_semantics.neighbours(SENTENCES, CORPUS, 5, "she"))[0], vectors, "she"
    )
    entries, rows, _, dense_rows = export(vector_semantics.sparse_and_dense(vectors, CORPUS, "she"))
    assert dict(entries) == {i + 1: value for i, value in enumerate(vectors["she"]) if value}
    assert_cosines(rows, vectors, "she")
    assert_cosines(dense_rows, svd(vectors, 100), "she")


def test_numbers_of_the_wordnet_explorers(export):
    if not lm.corpora.available("wordnet"):
        pytest.skip("WordNet is not installed.")
    senses = lm.corpora.wordnet().synsets("mouse")
    rows = export(vector_semantics.senses("mouse"), define=True)[0]
    assert get_column(rows, 4) == [sense.definition() for sense in senses]
    assert export(vector_semantics.relations(("hot", "cold")))[0][1] == ["Antonyms?", "yes"]


def test_numbers_of_the_word2vec_lesson(export):
    rows = export(word2vec.sliding_window(SENTENCES, CORPUS, "she was in the house"))[1]
    assert [row[:2] for row in rows] == [["the", "was"], ["the", "in"], ["the", "house"]]
    assert all(WORD_COUNTS[a] and WORD_COUNTS[b] for a, b in (row[2].split() for row in rows))
    skip_gram, cbow = export(word2vec.two_architectures(CORPUS, "a b c d"))[1:]
    assert (skip_gram, cbow) == ([["d", "b"], ["d", "c"]], [["b + c", "d"]])
    rows = export(word2vec.one_at_a_time())[0]
    expected = word2vec.learning.train_toy_model(0.3, 1)[-1].after
    assert {row[0]: row[2:] for row in rows} == {w: list(v) for w, v in expected.items()}

    model = lm.Word2Vec(dim=10, epochs=2, min_count=5)
    snapshots, words = dict(enumerate(model.train(SENTENCES), 1)), ["he", "his", "she", "her"]
    vectors = model.vectors
    losses, rows = export(word2vec.by_epoch(snapshots, model.losses, CORPUS, "she"))
    assert losses == [["mean loss", epoch, loss] for epoch, loss in enumerate(model.losses, 1)]
    assert_cosines(rows, snapshots[1], "she")
    losses = export(word2vec.playground(CORPUS, "she"), epochs=2)[0]
    expected = lm.Word2Vec(window=5, epochs=2, min_count=1, subsample=0).fit(SENTENCES).losses
    assert get_column(losses, 2) == approx(expected, rel=0.05)

    points = [[word, *map(approx, point)] for word, point in zip(words, vectors.project(words))]
    assert export(word2vec.word_map(vectors, CORPUS, " ".join(words))) == [points]
    assert export(word2vec.analogies(vectors, CORPUS, " ".join(words)))[0] == points
    lean = vectors.similarity("his", "she") - vectors.similarity("his", "he")
    assert export(word2vec.bias(vectors, CORPUS, ("his", "he", "she"))) == [[["his", approx(lean)]]]
    rows = export(word2vec.in_context(vectors, CORPUS, ("she", "she was", "she is")))[0]
    assert_cosines(rows, vectors, "she")
    rows = export(word2vec.side_by_side({"skip-gram": vectors}, CORPUS, "she"))[0]
    assert rows == [[word] for word, _ in vectors.most_similar("she", 8)]


def test_numbers_of_the_weather_explorers(export):
    forecast = group_series(export(hmm.weather_chain())[1])
    assert len(forecast) == 2 and forecast["this chain"][2] == approx(0.8 * 0.6 + 0.2 * 0.5)
    _, emissions, paths = export(hmm.hidden_weather(), text="3")
    assert emissions[0] == ["hot", 0.2, 0.4, 0.4]
    assert paths[0] == ["hot", approx(0.8), approx(0.4), approx(0.32)]

    model, days = examples.ice_cream(), [3, 1, 2]
    trellis = model.trellis(days)
    joint = {path: math.exp(trellis.score(path)) for path in product((0, 1), repeat=3)}
    hot = [sum(p for path, p in joint.items() if path[t]) / sum(joint.values()) for t in range(3)]
    for explorer, index in [(hmm.forward_backward(), 3), (hmm.baum_welch(), 2)]:
        rows = export(explorer, text="3 1 2")[0]
        assert [row[:2] for row in rows] == [[1, 3], [2, 1], [3, 2]]
        assert get_column(rows, index) == approx(hot)
    paths = export(hmm.viterbi_on_janet())[1]
    assert paths[0][1] == "Janet/NNP will/MD back/VB the/DT bill/NN"


def test_numbers_of_the_hmm_taggers(export):
    train, dev, _ = hmm.three_sets(CORPUS)
    tagger, words = lm.HMMTagger(split=0).fit(train), ["She", "was", "there"]
    text, trellis = " ".join(words), tagger.trellis(words)
    tag_counts = Counter(tag for word, tag in chain(*train) if word == "to")
    rows = export(hmm.ambiguity(tagger, {"to": tag_counts}, CORPUS, "to"))[0]
    assert rows == [["to", *pair] for pair in tag_counts.most_common()]

    cells = export(hmm.viterbi_on_any_sentence(tagger, CORPUS, text))[0]
    assert [row[1:] for row in cells] == trellis.v.T.tolist()
    rows = export(hmm.broken(train, dev, CORPUS, tagger, text), starts=True, smoothing=True)[0]
    best = trellis.v.max(axis=1) / math.log(10)
    assert rows == [[i + 1, word, approx(best[i])] for i, word in enumerate(words)]
    rows = export(hmm.new_words(tagger, CORPUS, "googled"))[0]
    assert [r[1:] for r in rows] == [
        list(map(get_cell_value, r[2:])) for r in tagger.guess("googled").rows
    ]
    rows = export(hmm.tag_text(tagger, CORPUS, lm.Corpus.from_text(text)))[0]
    assert rows == [list(pair) for pair in zip(words, tagger.tag(words))]

    result = tagger.evaluate(dev)
    rows = export(hmm.mistakes(result, "t"))[0]
    errors = Counter(p for p in zip(chain(*result.gold), chain(*result.predicted)) if p[0] != p[1])
    tags = get_column(rows, 0)
    assert rows == [[gold, *(errors[gold, guess] for guess in tags)] for gold in tags]


def test_numbers_of_the_crf_lesson(export):
    assert export(crf.span_scoring())[0][-1][1:4] == approx([2 / 3] * 3)
    assert ["word", "word=rome"] in export(crf.firing(CORPUS, "to Rome"))[0]
    path, score, _, probability = export(crf.every_path(), text="Rome")[0][0]
    assert (path, score, probability) == ("LOC", approx(0.5), approx(1 / (1 + math.exp(-0.5))))
    curve, counts = export(crf.gradient_ascent())
    assert get_column(curve, 1) == list(range(1, 61)) and curve[0][2] == approx(-17 * math.log(2))
    assert counts[0][1:] == approx([0, 5, 8.5, -3.5])

    train, test = CORPUS.tagged("train", "entities"), CORPUS.tagged("test", "entities")
    model, words = lm.CRFTagger().fit(train), ["She", "flew", "to", "Paris"]
    result, text = model.evaluate(test), " ".join(words)
    f1 = approx(result.spans().overall.f1)
    assert export(crf.contest({"CRF": result, "same": result}, "t"))[0][0][-1] == f1
    tables = export(crf.domains({"CRF": model}, {"t": {"CRF": result}}))
    assert len(tables) == 1 and tables[0][0][:2] == ["t", f1]
    rows = export(crf.weights(model, "t"), tag="B-PER")[0]
    assert rows == [list(row) for row in model.top_features("B-PER", 10).rows]
    shares = dict(export(crf.two_contexts({"CRF": model}, CORPUS, ("to _", "_ said")))[0])
    assert shares["O"] == approx(model.marginals(["to", "Tarvin"])[1]["O"])
    entities = [[e.text, e.type, e.confidence] for e in model.entities(words)]
    assert entities and export(crf.entities(model, CORPUS, text))[0] == entities
    assert export(crf.entities_in(lm.Corpus.from_text(text), model, CORPUS))[0] == entities

    losses = group_series(export(crf.retrain(train[:50], "t"))[0])["your choice"]
    assert list(losses.values()) == approx(lm.CRFTagger(["bias", "word"]).fit(train[:40]).losses)


def test_numbers_of_the_large_language_models_lesson(export, tmp_path):
    gpt = lm.load_gpt2(write_tiny_checkpoint(tmp_path / "model", context_size=64))
    ngram = lm.SubwordNgramModel(gpt.tokenizer, order=3).fit(CORPUS.text)
    models, text = [ngram, gpt], "the cat"

    _, *tables = export(large_language_models.explore_next_token(ngram, gpt, "t", text))
    for model, rows in zip(models, tables, strict=True):
        p = dict(zip(model.vocabulary, model.compute_next_probs(text)))
        assert get_column(rows, 1) == approx([p[token] for token in get_column(rows, 0)])
        assert get_column(rows, 1) == approx(sorted(p.values(), reverse=True)[:7])
    tables = export(large_language_models.explore_surprisal(ngram, gpt, "t", example=text))
    assert tables == [list(map(list, model.compute_surprisals(text))) for model in models]
    (rows,) = export(large_language_models.explore_repetition(ngram, gpt, "X"))
    surprisals = ngram.compute_surprisals("The town has a new doctor, and her name is X")
    assert rows[0][1] == approx(surprisals[-2][1] + surprisals[-1][1])

    vectors = dict(zip(gpt.vocabulary, gpt.network.token_embeddings))
    assert_cosines(export(large_language_models.explore_embeddings(gpt, "the"))[0], vectors, "␣the")
    rows, _ = export(large_language_models.explore_tiny_attention())
    powers = np.exp(np.array([0, 2, 1]) / math.sqrt(2))
    assert get_column(rows, 3) == approx(powers / powers.sum())
    (rows,) = export(large_language_models.explore_attention_heads(gpt, text), layer=2, head=3)
    assert [row[1:] for row in rows] == gpt.compute_attention_weights(text)[1, 2].tolist()

    options = {"temperature": 0.8, "top_p": 0.9, "seed": 2, "max_tokens": 24}
    (rows,) = export(large_language_models.explore_sampling(ngram, gpt, text))
    assert rows == [[model.name, model.generate_text(text, **options)] for model in models]
    (rows,) = export(large_language_models.explore_failures(gpt, text))
    assert rows == [[gpt.name, gpt.generate_text(text, temperature=0, max_tokens=24)]]
    speculation = large_language_models.explore_speculation(ngram, gpt, text)
    outputs = [export(speculation, draft_count=count)[0] for count in (0, 3)]
    assert len({"".join(row[1] + row[3] for row in rows) for rows in outputs}) == 1
    _, *tables = export(large_language_models.explore_compression(ngram, gpt, text))
    for model, (interval,), (code,) in zip(models, tables[::2], tables[1::2], strict=True):
        total = sum(bits for _, bits in model.compute_surprisals(text))
        assert (interval[-1], code[1], code[-1]) == (
            approx(total, 1e-4),
            math.ceil(total) + 1,
            text,
        )
