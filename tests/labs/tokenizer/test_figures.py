"""The numbers in the lab's prose."""

import lmcore as lm
from lmcore.exercises.labs import tokenizer as lab
from lmcore.explore.bpe import hold_out
from lmcore.subword.lattice import viterbi
from lmcore.subword.piece_trie import PieceTrie
from tools.labs import read_lab_notebook

PROSE = {cell.id: cell.source for cell in read_lab_notebook("tokenizer").cells}


def test_prose_matches_worked_examples():
    merges = lab.learn("banana", 258)
    for step, answer in [
        ("spell", lab.spell("né")),
        ("count_words", lab.count_words("ab b b")),
        ("count_pairs", dict(lab.count_pairs(lab.count_words("ab b b")))),
        ("learn", merges),
        ("encode", lab.encode("band an", merges)),
        ("decode", lab.decode([110, 195], [])),
        ("find_holders", lab.find_holders(lab.count_words("ab ab b"))),
    ]:
        assert f"`{answer!r}`".replace("'", '"') in PROSE[f"about-{step}"]


def test_target_equals_package_score_and_is_beatable(real):
    train, held_out = hold_out(real("time-machine").text)
    model = lm.BPE(2000).fit(train)
    tokens = len(model.encode(held_out))
    assert f"**{len(held_out) / tokens:.2f}**" in PROSE["target"]
    assert round(len(model.snapshot(0).words) * len(model.merges), -6) == 10_000_000
    trie = PieceTrie([piece.decode("latin-1") for piece in model.pieces])
    fewest = sum(
        n * len(viterbi(trie.find_arcs([model.spelling.spell(word)]).tolist(), [-1.0] * 2000)[1])
        for word, n in model.spelling.count([held_out]).items()
    )
    assert fewest < tokens
