"""What GPT-2 and the n-gram model share, and the algorithms that take either."""

from collections import Counter

import numpy as np
import pytest
from pytest import approx

import lmcore as lm
from lmcore.ngram.sampling import draw, temper
from lmcore.transformer import compress_text, decode_speculatively, decompress_text, verify_drafts
from lmcore.transformer.language_model import adjust_probs

TEXTS = [
    "the cat",
    " ",
    "año 🙂\r\n\0",
    "<s> </s> <unk>",
    "a<|endoftext|><|endoftext|>the hat",
    "\ud83d lone surrogate",
    "the thin cat sat in a hat, and then the cat ran",
]


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_compute_surprisals_agrees_with_normalized_distributions(model, text):
    ids = model.tokenizer.encode(text)
    p = model.create_predictor()(ids[:-1], len(ids))
    assert p.shape == (len(ids), 262)
    assert p.sum(axis=1) == approx(1, abs=1e-9)
    tokens, surprisals = zip(*model.compute_surprisals(text))
    assert list(tokens) == model.tokenizer.tokenize(text)
    assert surprisals == approx(-np.log2(p[range(len(ids)), ids]), abs=1e-3)


def test_compute_bits_per_byte_divides_by_utf8_length(model):
    total = sum(bits for _, bits in model.compute_surprisals("año"))
    assert model.compute_bits_per_byte("año") == approx(total / 4)


def test_empty_text_has_no_surprisals_and_no_bits_per_byte(model):
    assert model.compute_surprisals("") == []
    with pytest.raises(lm.InputError, match="text is empty"):
        model.compute_bits_per_byte("")


@pytest.mark.parametrize("ids", [[262], [-1], [1.5], [[1]], "the"])
def test_score_ids_rejects_invalid_ids(model, ids):
    with pytest.raises(lm.InputError, match="ids must be"):
        model.score_ids(ids)


def test_generate_text_depends_only_on_seed(model):
    texts = [model.generate_text("the", seed=seed, top_p=0.9) for seed in (1, 2, 1)]
    assert texts[0] == texts[2] != texts[1]
    assert all(text.startswith("the") for text in texts)
    assert model.generate_text("the", max_tokens=0) == "the"
    greedy = model.generate_text("the", temperature=0)
    assert model.generate_text("the", top_k=1) == model.generate_text("the", top_p=1e-9) == greedy


@pytest.mark.parametrize(
    "options", [{"temperature": -1}, {"top_p": 0}, {"top_k": 0}, {"seed": "a"}, {"max_tokens": 1e9}]
)
def test_generate_text_names_invalid_parameter(model, options):
    with pytest.raises(lm.InputError, match=next(iter(options))):
        model.generate_text("the", **options)


def test_adjust_probs_matches_temper_at_temperature_zero():
    p = np.array([0.1, 0.4, 0.4, 0.1])
    assert adjust_probs(p, 0).tolist() == temper(p, 0).tolist()


def test_subword_ngram_model_matches_ngram_model_on_same_tokens(tiny_gpt):
    tokenizer, texts = tiny_gpt.tokenizer, ["the cat sat", "a thin hat"]
    vocabulary = [name for name in tokenizer.vocabulary if name not in (r"\xff", "<|endoftext|>")]
    expected = lm.NgramModel(3, vocabulary=vocabulary).fit(map(tokenizer.tokenize, texts))
    for training in texts, ["<|endoftext|>".join(texts), ""]:
        actual = lm.SubwordNgramModel(tokenizer, 3).fit(training).compute_surprisals("the hat!")
        assert actual == expected.surprisals(tokenizer.tokenize("the hat!"))[:-1]


@pytest.mark.parametrize("order", [1, 2, 10])
@pytest.mark.parametrize("tokenizer_type", [lm.BPE, lm.Unigram])
def test_subword_ngram_model_adds_end_token_to_own_tokenizer(tokenizer_type, order):
    text = "the time machine, the time traveller"
    ngram = lm.SubwordNgramModel(tokenizer_type(259).fit(text), order).fit(text)
    p = ngram.compute_next_probs(text)
    assert (len(p), ngram.vocabulary[-1], p.sum()) == (260, "<|endoftext|>", approx(1))
    if order == 10:
        assert ngram.generate_text("the time mach", temperature=0) == text


def test_subword_ngram_model_rejects_invalid_input(tiny_gpt):
    with pytest.raises(lm.InputError, match="alphabet='bytes'"):
        lm.SubwordNgramModel(lm.BPE(None, alphabet="characters").fit("a b"))
    with pytest.raises(lm.InputError, match="gpt.tokenizer"):
        lm.SubwordNgramModel(tiny_gpt)
    ngram = lm.SubwordNgramModel(tiny_gpt.tokenizer)
    for texts, message in [([""], "some text"), ([["a"]], "list of texts"), ({"a": "b"}, "values")]:
        with pytest.raises(lm.InputError, match=message):
            ngram.fit(texts)
    with pytest.raises(lm.InputError, match="not been fitted"):
        ngram.compute_surprisals("a")


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_compress_text_round_trips_within_two_bits_of_surprisal(model, text):
    code = compress_text(model, text)
    surprisal = sum(bits for _, bits in model.compute_surprisals(text))
    assert surprisal + 0.99 <= len(code.bits) <= surprisal + 2.01
    for suffix in "", "1" * 40:
        assert decompress_text(model, code.bits + suffix, code.token_count) == text


def test_compress_text_rejects_invalid_input(tiny_ngram):
    for text in "", "x" * 2001:
        with pytest.raises(lm.InputError, match="from 1 to 2,000"):
            compress_text(tiny_ngram, text)
    with pytest.raises(lm.InputError, match="0s and 1s"):
        decompress_text(tiny_ngram, "012", 1)


@pytest.mark.parametrize("bits", ["0", "1" * 100], ids=["zero", "ones"])
def test_decompress_text_accepts_any_bits(model, bits):
    assert model.tokenizer.encode(decompress_text(model, bits, 3))


def test_verify_drafts_samples_from_target_distribution():
    rng, q, p = np.random.default_rng(0), np.array([0.7, 0.2, 0.1]), np.array([0.2, 0.3, 0.5])
    outputs = [verify_drafts([draw(q, rng)], [q], [p, q], rng) for _ in range(8000)]
    counts = Counter(output[0] for output in outputs)
    assert [counts[i] / 8000 for i in range(3)] == approx(p, abs=0.025)
    assert np.mean([len(output) == 2 for output in outputs]) == approx(0.5, abs=0.025)


@pytest.mark.parametrize("draft_count", [0, 1, 4])
@pytest.mark.parametrize("draft_name", ["tiny_gpt", "tiny_ngram"])
def test_decode_speculatively_reproduces_greedy_text(model, draft_name, draft_count, request):
    draft = request.getfixturevalue(draft_name)
    steps = decode_speculatively(model, draft, "a c", draft_count=draft_count, max_tokens=30)
    ids = [i for step in steps for i in step.output_ids]
    text = model.tokenizer.decode(model.tokenizer.encode("a c") + ids)
    expected = model.generate_text("a c", temperature=0, max_tokens=30)
    assert text.removesuffix("<|endoftext|>") == expected
    for step in steps:
        assert step.output_ids[: step.accepted_count] == step.draft_ids[: step.accepted_count]
        assert draft is not model or step.accepted_count == len(step.draft_ids)


def test_decode_speculatively_rejects_different_vocabularies(tiny_gpt):
    draft = lm.SubwordNgramModel(lm.BPE(256).fit("ab")).fit("ab")
    with pytest.raises(lm.InputError, match="different vocabularies"):
        decode_speculatively(tiny_gpt, draft, "a")
