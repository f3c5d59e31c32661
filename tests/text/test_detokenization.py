import pytest

import lmcore as lm


@pytest.mark.parametrize(
    "text, tokenizer",
    [
        ("\"I cannot,\" she said (twice); it isn't Li's $5 book.", "treebank"),
        ("It rained. Did it stop? No!", "treebank"),
        ("we can not and won't", "words"),
        ("a  b,\nc", "characters"),
        ("", "words"),
    ],
)
def test_detokenize_inverts_tokenize(text, tokenizer):
    assert lm.detokenize(lm.tokenize(text, tokenizer), tokenizer) == text


def test_detokenize_omits_markers_and_keeps_unk():
    assert lm.detokenize(["<s>", "a", "<unk>", ",", "b", ".", "</s>"]) == "a <unk>, b."


def test_detokenize_rejects_invalid_arguments():
    with pytest.raises(lm.InputError, match="list of tokens"):
        lm.detokenize("a b")
    with pytest.raises(lm.InputError, match="tokenizer must be .* 'bpe'"):
        lm.detokenize(["a"], "bpe")
