"""The worked examples of Jurafsky and Martin, Sennrich et al. and the Hugging Face course."""

from math import exp, log

import pytest

import lmcore as lm

HUGS = {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}
PIECES = {"h": 15, "u": 36, "g": 20, "hu": 15, "ug": 20, "p": 17, "pu": 17, "n": 16, "un": 16}
PIECES |= {"b": 4, "bu": 4, "s": 5, "hug": 15, "gs": 5, "ugs": 5}


def fit_model(source, merges, **options):
    model = lm.BPE(None, "characters", **options).fit(source)
    return model.truncated(len(model) - len(model.steps) + merges)


def list_steps(model):
    """Each merge with its count, and a star if it tied."""
    return ", ".join(f"{s.left} {s.right} {s.count}{'*' * s.tied}" for s in model.steps)


def test_bpe_matches_jurafsky_and_martin_2020():
    model = fit_model({"low": 5, "lowest": 2, "newer": 6, "wider": 3, "new": 2}, 8)
    assert list_steps(model) == (
        "e r 9*, er </w> 9, n e 8*, ne w 8, l o 7*, lo w 7, new er</w> 6, low </w> 5"
    )
    assert model.tokenize("newer lower") == ["newer</w>", "low", "er</w>"]


def test_bpe_matches_jurafsky_and_martin_with_spaces():
    model = fit_model({" new": 2, " renew": 2, "set": 1, " reset": 1}, 8, end_of_word=False)
    assert (
        list_steps(model) == "n e 4*, ne w 4, ␣ r 3*, ␣r e 3, ␣ new 2*, ␣re new 2*, s e 2*, se t 2"
    )
    running = fit_model("set new new renew reset renew", 8, end_of_word=False)
    assert running.merges[4:6] == [("s", "e"), ("se", "t")]


def test_bpe_matches_jurafsky_and_martin_on_letters():
    model = lm.BPE(258).fit("ABDCABECAB")
    assert model.merges == [("A", "B"), ("C", "AB")]
    assert model.tokenize("ABDCABECAB") == ["AB", "D", "CAB", "E", "CAB"]


def test_bpe_matches_sennrich():
    assert list_steps(fit_model({"low": 5, "lower": 2, "newest": 6, "widest": 3}, 10)) == (
        "e s 9*, es t 9*, est </w> 9, l o 7*, lo w 7, n e 6*, ne w 6*, new est</w> 6, "
        "low </w> 5, w i 3*"
    )


def test_bpe_matches_hugging_face_course():
    model = fit_model(HUGS, 3, end_of_word=False)
    assert list_steps(model) == "u g 20, u n 16, h ug 15"
    assert [model.tokenize(word) for word in ("bug", "mug", "thug")] == [
        ["b", "ug"],
        ["<unk>", "ug"],
        ["<unk>", "hug"],
    ]


def test_wordpiece_merges_match_hugging_face_course():
    model = lm.WordPiece(11, "characters", score="ratio").fit(HUGS)
    # The course prints "hug" third, but hu ##g scores 2/45 and so does not tie with 1/15.
    assert [(s.token, s.score, s.tied) for s in model.steps] == [
        ("##gs", 1 / 20, False),
        ("hu", 1 / 36, True),
        ("hugs", 1 / 15, False),
    ]
    assert {(p.left, p.right): p.score for p in model.snapshot(2).pairs}["hu", "##g"] == 2 / 45


def test_longest_match_matches_hugging_face_course():
    tokens = ["b", "h", "p", "##g", "##n", "##s", "##u", "##gs", "hu", "hug"]
    model = lm.WordPiece.from_vocabulary(tokens)
    assert model.tokenize("hugs bugs") == ["hug", "##s", "b", "##u", "##gs"]
    assert model.tokenize("mug bum") == ["<unk>", "<unk>"]
    assert model.decode(model.encode("hugs bum bugs")) == "hugs <unk> bugs"


def test_unigram_matches_hugging_face_course():
    model = lm.Unigram.from_scores({piece: log(n / 210) for piece, n in PIECES.items()})
    best = {"hug": 0.071429, "pug": 0.007710, "pun": 0.006168, "bun": 0.001451, "hugs": 0.001701}
    for word, probability in (best | {"unhug": 0.005442}).items():
        assert exp(-model.loss(word)) == pytest.approx(probability, abs=5e-7)
    assert model.tokenize("unhug") == ["un", "hug"]
    assert model.loss(HUGS) == pytest.approx(169.8028, abs=5e-5)
    costs = model.removal_costs(HUGS)
    assert (costs["pu"], costs["hug"]) == (0, pytest.approx(23.5138, abs=5e-5))
    # The course prints 0.000389 for p u g, taking 5/210 for p where its own table has 17/210.
    assert exp(sum(model.scores[piece] for piece in "pug")) == pytest.approx(0.0013217, abs=5e-8)
