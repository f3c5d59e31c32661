import pytest

import lmcore as lm
from lmcore.text.interning import intern_tokens

TOKENS = "b a c a b a d".split()


def test_vocabulary_orders_ids_by_frequency():
    vocabulary = lm.Vocabulary(TOKENS, reserved=["<s>", "</s>"])
    assert list(vocabulary) == ["<unk>", "<s>", "</s>", "a", "b", "c", "d"]
    assert vocabulary.encode(["a", "z"]) == [3, 0]
    assert vocabulary.decode([3, 0]) == ["a", "<unk>"]
    assert (vocabulary["b"], vocabulary["z"], "z" in vocabulary) == (4, 0, False)


def test_vocabulary_applies_min_count_and_max_size():
    assert list(lm.Vocabulary(TOKENS, min_count=2)) == ["<unk>", "a", "b"]
    assert list(lm.Vocabulary(iter(TOKENS), max_size=2)) == ["<unk>", "a"]
    assert list(lm.Vocabulary({"x": 1, "<unk>": 9, "y": 2})) == ["<unk>", "y", "x"]
    assert lm.Vocabulary(TOKENS, min_count=2).unknown_rate(["a", "c", "z", "z"]) == 0.75


@pytest.mark.parametrize(
    "call",
    [
        lambda: lm.Vocabulary("a b"),
        lambda: lm.Vocabulary([["a", "b"]]),
        lambda: lm.Vocabulary(TOKENS, reserved="<s>"),
        lambda: lm.Vocabulary(TOKENS, max_size=0),
        lambda: lm.Vocabulary(TOKENS).decode([-1]),
        lambda: intern_tokens("a b"),
        lambda: intern_tokens(["a", "b"]),
        lambda: intern_tokens([[["a"]]]),
        lambda: intern_tokens([[("a", "DET")]]),
    ],
)
def test_vocabulary_rejects_invalid_input(call):
    with pytest.raises(lm.InputError):
        call()


def test_intern_concatenates_sentences():
    types, ids, offsets = intern_tokens(iter([["b", "a"], [], ["a"]]))
    assert (types, list(ids), list(offsets)) == (["b", "a"], [0, 1, 1], [0, 2, 2, 3])
