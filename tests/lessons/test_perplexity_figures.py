"""The numbers and claims in the prose of the lesson on perplexity."""

import re

import numpy as np
import pytest
from pytest import approx

import lmcore as lm
from lmcore.exercises import perplexity as exercises
from lmcore.explore import kit, perplexity
from lmcore.explore.perplexity import game, tasks
from lmcore.ngram import ConfusionTask, cross_entropy, entropy, huffman_code
from tools.prose import Prose

prose = Prose("05")


@pytest.fixture(scope="module")
def brown(real):
    sentences = real("brown").lowered
    train = [sentence for i, sentence in enumerate(sentences) if i % 10 < 8]
    return train, sentences[8::10], sentences[9::10], lm.NgramModel(3, min_count=2).fit(train)


def read_bold_number(explorer, preset="", **values):
    explorer.preset(preset)
    explorer.set(**values)
    return float(re.search(r"<b>([\d,.]+)</b>", explorer.picture)[1].replace(",", ""))


def test_huffman_code_matches_prose_and_shannon_bounds():
    weather = {"sun": 1 / 2, "cloud": 1 / 4, "rain": 1 / 8, "snow": 1 / 8}
    assert list(huffman_code(weather).values()) == ["0", "10", "110", "111"]
    for phrase in ["= {} bits. Shannon proved", "Our code uses {} bits", "and not {}"]:
        prose.says(phrase, entropy(weather))
    prose.says("One nat is {} bits", np.log2(np.e))
    for probs in np.random.default_rng(0).dirichlet([0.3] * 4, 200):
        code = huffman_code(p := dict(zip(weather, probs)))
        assert entropy(p) <= sum(p[x] * len(code[x]) for x in p) < entropy(p) + 1
    assert cross_entropy([0.75, 0.25], [0.99, 0.01]) > cross_entropy([0.75, 0.25], [0.5, 0.5])


def test_score_guesses_counts_guesses_per_letter():
    assert game.score_guesses("ab c", "xXy!Ab e") == ([3, 1, 1], "e")
    assert game.score_guesses("ab", "abab") == ([1, 1], "")
    model = lm.NgramModel(1, lm.MLE()).fit([list("ccc bb")])
    assert game.score_guesses("cb a", game.simulate_keystrokes(model, "", "cb a"))[0] == [
        1,
        2,
        3,
        4,
    ]


def test_letter_model_cross_entropy_matches_prose(real):
    letters = perplexity.in_letters(real("time-machine"))
    model = lm.NgramModel(6).fit([s for i, s in enumerate(letters) if i % 10 != 9])
    assert model.cross_entropy(letters[9::10]) < prose.figures("under {} bits a letter")[0]
    assert model.perplexity(letters[9::10]) < prose.figures("a perplexity under {}")[0]


def test_branching_and_surprisal_match_prose(brown, real):
    model = brown[3]
    explorer = perplexity.branching(model, real("brown"))
    assert (
        read_bold_number(explorer, "Easy") < prose.figures("it is under {} for")[0]
        and read_bold_number(explorer, "Hard") > 1000
    )
    explorer.preset("Easy")
    choices = lm.ngram.perplexity(model.distribution(["the", "united"]))
    assert kit.numbers(explorer)[1].rows == [[approx(choices), 2]]
    assert model.logprob("of", ["a", "cup"]) > -1
    assert model.prob("zorblax", ["cup", "of"]) > 100 * model.prob("gravel", ["cup", "of"])


def test_learning_curves_match_prose(brown):
    train, dev, _, model = brown
    explorer = perplexity.learning_curves(train, dev, model.vocabulary, "")
    by_order = {n: read_bold_number(explorer, order=n) for n in (2, 3, 5)}
    assert 0.97 * by_order[3] < by_order[5] <= by_order[3]
    by_size = [
        read_bold_number(explorer, size=size) for _, size in explorer.controls["size"].options
    ]
    assert by_size == sorted(by_size, reverse=True)
    assert by_size[-2] / by_size[-1] > by_order[2] / by_order[5]
    explorer.preset("Little text")
    assert "16.7 on its training text" in explorer.picture
    explorer.preset()
    assert "22.2 on its training text" in explorer.picture
    poor = [read_bold_number(explorer, "Poor smoothing", order=n) for n in (1, 2, 3)]
    assert poor[0] > poor[1] < poor[2]


def test_domains_in_domain_model_is_best(real):
    for name in ("time-machine", "brown", "inaugural", "shakespeare"):
        real(name)
    cells = re.findall(r">([\d,]+)</div>", perplexity.domains().picture)
    grid = np.array([int(cell.replace(",", "")) for cell in cells]).reshape(5, 6)[:, :5]
    assert list(grid.argmin(axis=0)) == [0, 1, 2, 3, 4]
    assert (grid.max(axis=0) / grid.min(axis=0)).max() > prose.figures("can be {} times worse")[0]
    in_domain = grid.diagonal()
    assert (in_domain.argmin(), in_domain.argmax(), (grid.sum(axis=1) - in_domain).argmin()) == (
        4,
        1,
        1,
    )


def test_small_vocabulary_perplexity_grows_with_size(brown):
    explorer = perplexity.small_vocabulary(*brown[:2], "")
    perplexities = [
        read_bold_number(explorer, size=size) for _, size in explorer.controls["size"].options
    ]
    assert perplexities == sorted(perplexities) and perplexities[0] < 1.5


def test_speller_corrects_each_preset(brown, real):
    explorer = perplexity.speller(brown[3], real("brown"))
    for preset, change in [
        ("", ("from", "form")),
        ("The other way", ("form", "from")),
        ("Not a word", ("door", "dor")),
        ("Same slip, new context", ("for", "dor")),
        ("A careful typist", None),
    ]:
        explorer.preset()
        explorer.preset(preset)
        changes = re.findall(r"<bdi>(\w+)</bdi><div[^>]*>typed: (\w+)", explorer.picture)
        assert changes == ([change] if change else [])


def test_speller_posterior_matches_prose(brown):
    words = ["he", "came", "form", "the", "city", "."]
    intended, typed, *_ = lm.ngram.Speller(brown[3]).candidates(words, 2)
    prose.says("which is 1 in {}, or {} bits", 2**intended.channel_bits, intended.channel_bits)
    saved = typed.language_bits - intended.language_bits
    prose.says("costs {} channel bits and saves {} language", intended.channel_bits, saved)
    prose.says("= {} times as likely", intended.posterior / typed.posterior)


def test_rankings_differ_between_perplexity_and_tasks(brown):
    *_, test, model = brown
    form, sounds = (ConfusionTask(test, sets) for sets in tasks.TASKS.values())
    unigram, bigram = (model.with_smoothing(lm.KneserNey(), n) for n in (1, 2))
    add_one, katz = model.with_smoothing(lm.AddK(1), 2), model.with_smoothing(lm.Katz())
    assert add_one.perplexity(test) > unigram.perplexity(test)
    assert sounds.mistakes(add_one) < sounds.mistakes(unigram) / 2
    assert sounds.mistakes(model) < min(sounds.mistakes(bigram), sounds.mistakes(katz))
    prose.says("make only {} to {} mistakes", form.mistakes(katz), form.mistakes(model))
    assert form.mistakes(unigram) == sum(sentence.count("form") for sentence in test)
    prose.says("about {} in ten", 10 - 10 * form.mistakes(unigram) / len(form.questions))


def test_exercise_solutions_match_package():
    p, q = [0.5, 0.3, 0.2], [0.1, 0.1, 0.8]
    assert exercises.entropy.solution(p) == approx(entropy(p))
    assert exercises.cross_entropy.solution(p, q) == approx(cross_entropy(p, q))
    model, text = lm.NgramModel(2).fit([["a", "b"], ["b"]]), [["a"], ["b", "b", "a"]]
    actual = exercises.text_perplexity.solution([model.token_probs([s]) for s in text])
    assert actual == approx(model.perplexity(text))
    assert exercises.bits_per_character.solution(actual, 6, 8) == approx(
        model.bits_per_character(text, "a\nb b a\n")
    )


def test_surprisal_uses_example_from_user_corpus(tmp_path):
    sentence = ["नदी", "बहती", "है"]
    (tmp_path / "mine.txt").write_text(" ".join(sentence), "utf-8")
    corpus = lm.load(tmp_path / "mine.txt")
    picture = perplexity.surprisal(lm.NgramModel(3).fit(corpus.lowered), corpus).picture
    assert "बहती" in picture and "unk" not in picture


def test_explorers_use_corpus_tokenizer_and_report_unknown_words(brown, real):
    model, corpus = brown[3], real("brown")
    explorer = perplexity.speller(model, corpus)
    explorer.set(text="It was well-known, said Mr. Smith.")
    assert "mr." in explorer.picture and "typed:" not in explorer.picture
    explorer = perplexity.branching(model, corpus)
    assert read_bold_number(explorer, text="said Mr.") == approx(
        lm.ngram.perplexity(model.distribution(["said", "mr."])), abs=0.05
    )
    assert "scored as" not in explorer.picture
    explorer.set(text="my laptop")
    assert "scored as" in explorer.picture
    explorer = perplexity.surprisal(model, corpus)
    assert read_bold_number(explorer, text="<s> He left. She came. </s>") == approx(
        model.perplexity([["he", "left", "."], ["she", "came", "."]]), abs=0.05
    )


def test_edit_distance_matches_prose():
    top, middle, bottom = lm.ngram.edit_table("at", "cut")
    prose.says("| # | {} | {} | {} | {} | | a | {} | {} | {} | {} |", *top, *middle)
    prose.says("| t | {} | {} | {} | {} |", *bottom)
    explorer = perplexity.edit_distance()
    prose.says("It takes {} edits", read_bold_number(explorer))
    prose.says("are {} edits apart", read_bold_number(explorer, "A swap"))
    explorer.preset("The worked example")
    assert re.findall("<bdi>(.*?)</bdi>", explorer.picture) == ["insert\xa0c", "a→u", "keep\xa0t"]


def test_shannon_game_resets_guesses_only_for_new_puzzle():
    explorer = perplexity.shannon_game({"2-gram": lm.NgramModel(2).fit([list("a cat")])}, "")
    explorer.controls["watch"].value = True
    assert explorer.values["keys"] == "wman " and "2-gram&#x27;s guesses" in explorer.picture
    explorer.controls["puzzle"].value = 2
    assert explorer.values == {"keys": "", "puzzle": 2, "watch": False}


def test_unknown_word_figures_match_prose(real):
    sentences = real("time-machine").lowered
    train, test = [s for index, s in enumerate(sentences) if index % 10 != 9], sentences[9::10]
    text = "\n".join(map(" ".join, test))
    models = {count: lm.NgramModel(3, min_count=count).fit(train) for count in (1, 2, 50)}
    bits = {count: model.bits_per_character(test, text) for count, model in models.items()}
    assert bits[2] < bits[1] < bits[50]
    prose.says("a perplexity of only {}", models[50].perplexity(test))
    prose.says("worst of the three at {} bits", bits[50])
    prose.says("min_count=2, at {}", bits[2])
    compared_models = {"Katz": models[1].with_smoothing(lm.Katz()), "Kneser-Ney": models[1]}
    table = lm.ngram.compare(compared_models, test).to_pandas()
    prose.says("Katz seems to win, by {} to {}", *table["perplexity"])
    prose.says("Kneser-Ney wins by {} to {}", *table["known-word perplexity"][::-1])
