import random

import pytest
from pytest import approx

import lmcore as lm
from lmcore.ngram import ConfusionTask, Speller, edit_table

TEXT = ["a letter from the bank came .", "please sign the form today .", "it is far from here ."]


@pytest.fixture(scope="module")
def speller():
    return Speller(lm.NgramModel(3).fit([line.split() for line in TEXT] * 20))


def test_edit_table_matches_nltk():
    from nltk import edit_distance

    rng = random.Random(0)
    for _ in range(300):
        a, b = ("".join(rng.choices("abcé", k=rng.randint(0, 6))) for _ in "ab")
        for cost in (1, 2):
            cells = [[(a[:i], b[:j]) for j in range(len(b) + 1)] for i in range(len(a) + 1)]
            assert edit_table(a, b, cost) == [[edit_distance(*c, cost) for c in r] for r in cells]
        # NLTK may edit between two swapped letters, which we do not. That never affects 0 or 1.
        edits, with_swaps = edit_table(a, b, swaps=True)[-1][-1], edit_distance(a, b, 1, True)
        assert with_swaps <= edits <= edit_distance(a, b)
        assert min(edits, 2) == min(with_swaps, 2)


def test_edit_table_matches_slp_example():
    assert [edit_table("intention", "execution", cost)[-1][-1] for cost in (1, 2)] == [5, 8]


def test_find_neighbours_matches_brute_force():
    rng = random.Random(0)
    words = ["".join(rng.choices("abcéя", k=rng.randint(1, 6))) for _ in range(300)]
    speller = Speller(lm.NgramModel(1).fit([words[:270]]))
    for typed in words[240:]:
        edits = {word: edit_table(typed, word, swaps=True)[-1][-1] for word in words[:270]}
        expected = {word: n for word, n in edits.items() if n <= (1 if typed in edits else 2)}
        assert speller.find_neighbours(typed) == expected | {typed: 0}


def test_correct_keeps_input_if_vocabulary_has_no_words():
    assert Speller(lm.NgramModel().fit([["1"]])).correct(["a", "1"]) == ["a", "1"]


@pytest.mark.parametrize(
    "typed, expected",
    [
        ("a letter form the bank came .", TEXT[0]),
        ("please sign the from today .", TEXT[1]),
        ("a lettr frm teh bank came .", TEXT[0]),
        ("Pleese sign THE FROM today .", "Please sign THE FORM today ."),
        ("a letter from Zanzibar 42 $", "a letter from Zanzibar 42 $"),
        ("", ""),
    ],
)
def test_correct_uses_context(speller, typed, expected):
    assert speller.correct(typed.split()) == expected.split()


def test_candidates_posterior_matches_bayes_rule(speller):
    sentence = ["please", "sign", "the", "from", "today", "."]
    channel = {"from": 0.98, "form": 0.02 / 40}
    joint = {
        word: p * 2 ** speller.model.sentence_logprob([*sentence[:3], word, *sentence[4:]])
        for word, p in channel.items()
    }
    posterior = {c.word: c.posterior for c in speller.candidates(sentence, 3)}
    assert posterior == approx({word: p / sum(joint.values()) for word, p in joint.items()})


def test_correct_fixes_most_typos_and_changes_few_other_words(real):
    sentences = real("brown").lowered
    speller = Speller(lm.NgramModel(3).fit([s for i, s in enumerate(sentences) if i % 10 != 9]))
    rng, fixed_count, miscorrected_count, words = random.Random(0), 0, 0, 0
    clean = rng.sample([s for s in sentences[9::10] if 8 < len(s) < 16], 60)
    for sentence in clean:
        i = max(range(len(sentence)), key=lambda i: sentence[i].isalpha() * len(sentence[i]))
        offset, word = rng.randrange(len(sentence[i]) - 1), sentence[i]
        typo = word[:offset] + word[offset + 1] + word[offset] + word[offset + 2 :]
        corrected = speller.correct([*sentence[:i], typo, *sentence[i + 1 :]])
        fixed_count += corrected[i] == word
        miscorrected_count += sum(
            a != b for j, (a, b) in enumerate(zip(corrected, sentence)) if j != i
        )
        words += len(sentence) - 1
    assert fixed_count >= 0.75 * len(clean)
    assert miscorrected_count <= 0.02 * words


def test_confusion_task_matches_sentence_scores():
    rng, sets = random.Random(0), [["a", "b"], ["c", "d", "e"]]
    train, test = ([rng.choices("abcdefg", k=rng.randint(1, 30)) for _ in range(30)] for _ in "12")
    model, task = lm.NgramModel(3).fit(train), ConfusionTask(test, sets)
    is_mistake = [
        max(model.sentence_logprob([*s[:i], w, *s[i + 1 :]]) for w in words if w != word)
        >= model.sentence_logprob(s) - 1e-9
        for s in test
        for i, word in enumerate(s)
        for words in sets
        if word in words
    ]
    assert (len(task.questions), task.mistakes(model)) == (len(is_mistake), sum(is_mistake))
    assert ConfusionTask(test, [["y", "z"]]).mistakes(model) == 0
