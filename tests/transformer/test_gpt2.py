"""The forward pass, against the recorded answers of transformers and against brute force."""

import math

import numpy as np
import pytest
from pytest import approx

import lmcore as lm
from lmcore.classify import softmax
from lmcore.corpora.model_catalogue import HUB_SCHEME, MODELS
from lmcore.transformer import gpt2, network, pipeline
from lmcore.transformer.checkpoint import FILE_NAMES

SHORT_TEXTS = [
    "The keeper of the lighthouse kept a list of the ships that passed in the night.",
    "El año pasado llovió poco. 机器从文字中学习语言。 किताब मेज़ पर है। 🙂",
    "One text.<|endoftext|>Another,  with\n\n  odd   spaces\tand it's 1,234.5",
]
LONG_TEXT = " ".join(
    f"On day {day}, {day * 7 % 11 + 2} ships passed the {['north', 'old', 'red'][day % 3]} light."
    for day in range(1, 100)
)


def load_or_skip(name):
    try:
        return lm.load_gpt2(name)
    except lm.corpora.CorpusUnavailable as error:
        pytest.skip(str(error).splitlines()[0])


def get_hub_arguments(name):
    source = MODELS[name].files[0].sources[0].removeprefix(HUB_SCHEME).rpartition("/")[0]
    return dict(zip(["source", "revision"], source.split("@")))


def round_answers(answers):
    return [{key: np.round(x, 5).tolist() for key, x in answer.items()} for answer in answers]


def measure_errors(gpt, texts, answers):
    """Return the largest differences from transformers, in logits and in surprisals."""
    logit_errors, surprisal_errors = [], []
    for text, expected in zip(texts, answers, strict=True):
        ids = gpt.tokenizer.encode(text)
        assert ids == expected["ids"]
        logits = gpt.compute_logits(ids[:-1])
        logit_errors += [
            *(logits[range(len(ids)), ids] - expected["target_logits"]),
            *(logits.max(axis=1) - expected["max_logits"]),
            *(logits[-1, :: math.ceil(logits.shape[1] / 300)] - expected["last_logits"]),
        ]
        surprisals = np.array([bits for _, bits in gpt.compute_surprisals(text)])
        surprisal_errors += list(surprisals - expected["surprisals"])
    return np.abs(logit_errors).max(), np.abs(surprisal_errors).max()


def test_compute_logits_matches_transformers_on_random_model(peers, tiny_directory, tiny_gpt):
    paths = dict(zip(["config", "tokenizer", "weights"], map(tiny_directory.joinpath, FILE_NAMES)))
    texts = ["the end", *SHORT_TEXTS]  # All but the first are longer than the context.
    answers = peers.call(
        "transformers.score_texts_from_files",
        environment="transformers",
        summarize=round_answers,
        **paths,
        texts=texts,
    )
    assert measure_errors(tiny_gpt, texts, answers) == approx((0, 0), abs=1e-3)


@pytest.mark.parametrize("name", MODELS)
def test_compute_logits_matches_transformers_on_pretrained_model(peers, name):
    gpt, texts = load_or_skip(name), [*SHORT_TEXTS, LONG_TEXT]
    answers = peers.call(
        "transformers.score_texts",
        environment="transformers",
        summarize=round_answers,
        **get_hub_arguments(name),
        texts=texts,
    )
    assert len(answers[-1]["ids"]) > gpt.context_size + 50
    logit_error, surprisal_error = measure_errors(gpt, texts, answers)
    assert surprisal_error < 1e-3
    if name == "gpt2" and logit_error >= 1e-3:
        pytest.xfail("float32 rounding moves gpt2's logits by over 1e-3: see docs/transformer.md")
    assert logit_error < 1e-3


def test_generate_text_and_attention_weights_match_transformers(peers):
    gpt, prompt = load_or_skip("distilgpt2"), "The best thing about rain is"
    expected_text, expected_weights = peers.call(
        "transformers.generate_and_attend",
        environment="transformers",
        **get_hub_arguments("distilgpt2"),
        prompt=prompt,
        token_count=20,
    )
    assert gpt.generate_text(prompt, temperature=0, max_tokens=20) == expected_text
    weights = gpt.compute_attention_weights(prompt)[:, :, -1]
    assert weights == approx(np.array(expected_weights), abs=1e-4)


@pytest.mark.parametrize("context_size", [1, 2, 5, 16, 1024])
def test_find_window_start_keeps_at_least_half_of_context(context_size):
    for index in range(4 * context_size):
        visible_count = index + 1 - gpt2.find_window_start(index, context_size)
        assert min(index + 1, context_size // 2 + 1) <= visible_count <= context_size


@pytest.mark.parametrize("length", [0, 1, 15, 16, 17, 24, 25, 60])
@pytest.mark.parametrize("chunk_size", [3, 256])
def test_score_ids_scores_each_token_once_in_its_window(tiny_gpt, length, chunk_size, monkeypatch):
    ids = np.random.RandomState(length).randint(261, size=length).tolist()
    padded = [tiny_gpt.end_id, *ids]
    ngrams = [padded[gpt2.find_window_start(i, 16) : i + 2] for i in range(length)]
    expected = [tiny_gpt.score_ngrams([ngram])[0] for ngram in ngrams]
    monkeypatch.setattr(gpt2, "CHUNK_SIZE", chunk_size)
    monkeypatch.setattr(pipeline, "CHUNK_SIZE", chunk_size)
    monkeypatch.setattr(gpt2, "VOCABULARY_BLOCK_SIZE", 100)
    assert tiny_gpt.score_ids(ids) == approx(expected, abs=1e-3)


def test_score_ids_raises_error_of_one_chunk(tiny_gpt, monkeypatch):
    def fail_on_first_chunk(model, ids, caches):
        if caches[0].length == 0:
            raise MemoryError
        return network.run_network(model, ids, caches)

    monkeypatch.setattr(pipeline, "CHUNK_SIZE", 3)
    monkeypatch.setattr(pipeline, "run_network", fail_on_first_chunk)
    with pytest.raises(MemoryError):
        tiny_gpt.score_ids(list(range(40)))


def test_score_ngrams_gives_same_bits_in_batches(tiny_gpt, monkeypatch):
    ngrams = np.random.RandomState(0).randint(261, size=(25, 4))
    expected = [tiny_gpt.score_ngrams([ngram])[0] for ngram in ngrams]
    monkeypatch.setattr(gpt2, "CHUNK_SIZE", 10)
    assert tiny_gpt.score_ngrams(ngrams) == approx(expected, abs=1e-3)


@pytest.mark.parametrize("ngrams", [[], [[1]], [[1, 2], [1, 2, 3]], [[1] * 18]])
def test_score_ngrams_rejects_invalid_lengths(tiny_gpt, ngrams):
    with pytest.raises(lm.InputError, match="ngrams"):
        tiny_gpt.score_ngrams(ngrams)


def test_predictor_matches_uncached_pass_after_any_edit(tiny_gpt):
    random, predict, ids = np.random.RandomState(0), tiny_gpt.create_predictor(), []
    for _ in range(60):
        ids = ids[: max(len(ids) - random.randint(4), 0)]
        ids += random.randint(3, size=random.randint(6)).tolist()
        count = random.randint(1, min(len(ids) + 1, 20) + 1)
        expected = softmax(tiny_gpt.compute_logits(ids))[-count:]
        np.testing.assert_allclose(predict(ids, count), expected, atol=1e-4)
    assert len(ids) > 2 * tiny_gpt.context_size


def test_generate_text_processes_each_token_once(tiny_gpt, monkeypatch):
    lengths, run_network = [], gpt2.run_network

    def record_length(network, ids, caches):
        lengths.append(len(ids))
        return run_network(network, ids, caches)

    monkeypatch.setattr(gpt2, "run_network", record_length)
    tiny_gpt.generate_text("abc", temperature=0, max_tokens=6)
    assert lengths == [4, 1, 1, 1, 1, 1]


def test_compute_attention_weights_is_causal_and_normalized(tiny_gpt):
    weights = tiny_gpt.compute_attention_weights("abcd")
    assert weights.shape == (2, 3, 5, 5)
    assert not np.triu(weights, 1).any()
    assert weights.sum(axis=-1) == approx(1, abs=1e-5)
    with pytest.raises(lm.InputError, match="from 0 to 15, but it is 16"):
        tiny_gpt.compute_attention_weights("x" * 16)
