"""The numbers and claims in the prose of the lesson on large language models."""

import gzip
import math
from fractions import Fraction

import numpy as np
import pytest

import lmcore as lm
from lmcore.corpora.model_catalogue import MODELS
from lmcore.exercises import large_language_models as exercises
from lmcore.explore import large_language_models as llm
from lmcore.explore import numbers
from lmcore.explore.large_language_models.attention import KEYS
from lmcore.table import get_cell_value
from lmcore.transformer import compress_text, narrow_intervals
from tools.prose import Prose


def read_tables(explorer, preset=None):
    if preset:
        explorer.preset(preset)
    return [[list(map(get_cell_value, row)) for row in table.rows] for table in numbers(explorer)]


@pytest.fixture(scope="module")
def prose():
    return Prose("11")


@pytest.fixture(scope="module")
def gpt():
    try:
        return lm.load_gpt2("distilgpt2")
    except lm.corpora.CorpusUnavailable as error:
        pytest.skip(str(error).splitlines()[0])


@pytest.fixture(scope="module")
def split(real):
    return llm.split_corpus(real("inaugural"))


@pytest.fixture(scope="module")
def ngram(gpt, split):
    return lm.SubwordNgramModel(gpt.tokenizer, order=4).fit(split[0])


def test_split_corpus_holds_out_the_latest_address(prose, real, split):
    train, test = split
    *names, last_name = documents = real("inaugural").documents
    assert train == [documents[name] for name in names] and documents[last_name].startswith(test)
    assert (names[-1][:4], last_name[:4]) == ("2017", "2021")
    assert len("".join(train).encode()) < 1e6
    prose.says("the first {} characters", len(test))


def test_split_corpus_holds_out_the_end_of_one_document():
    text = "".join(f"{i} क " for i in range(9000))
    (train,), test = llm.split_corpus(lm.Corpus.from_text(text))
    assert text.startswith(train + test) and 2390 < len(test.encode()) <= 2400


def test_worked_examples_match_the_code(prose):
    rate = exercises.compute_bits_per_byte.solution([0.5, 0.125], "go on")
    prose.says("for {} bytes, or {} bits per byte", 5, rate)
    explorer = llm.explore_tiny_attention()
    rows, _ = read_tables(explorer)
    for (token, key, score, weight, _), vector in zip(rows, KEYS):
        assert score == pytest.approx(vector[0] / math.sqrt(2))
        prose.says(f"| {token} | {key} | {{}} | {{}} | {{}} |", score, math.exp(score), weight)
    prose.says("their sum, {}", sum(math.exp(row[2]) for row in rows), rel=0.001)
    prose.says("The output is ({}, {})", rows[1][3], rows[2][3])
    prose.says("dog gets {}", read_tables(explorer, "A long query")[0][1][3])

    weather = np.array([[1 / 2, 1 / 4, 1 / 8, 1 / 8]])
    intervals = narrow_intervals([1, 0], lambda ids: weather)
    for name, (low, width) in zip(["cloud", "cloud, sun"], intervals):
        fraction = Fraction(width).limit_denominator(100)
        prose.says(f"| {name} | {{}} | {{}} | {fraction} |", float(low), float(low + width))


def test_model_sizes_match_the_checkpoint(prose, gpt):
    blocks = gpt.network.blocks
    prose.says("{} million parameters", gpt.parameter_count / 1e6)
    for phrase in "{} BPE tokens", "{} classes", "contexts by {}":
        prose.says(phrase, len(gpt.vocabulary))
    prose.says("sees up to {}", gpt.context_size)
    prose.says("a vector of {} numbers", gpt.network.token_embeddings.shape[1])
    prose.says("{} layers, or blocks, rework", len(blocks))
    prose.says("each layer has {}", blocks[0].head_count)
    prose.says("the {} heads", len(blocks) * blocks[0].head_count)
    prose.says("a download of {} MB", MODELS["distilgpt2"].megabytes)


def test_next_token_claims_hold(prose, gpt, ngram, split):
    explorer = llm.explore_next_token(ngram, gpt, "")
    counted, learned = map(dict, read_tables(explorer)[1:])
    prose.says("country {}, and GPT-2 gives it {}", counted["␣country"], learned["␣country"])
    prose.says("gives are {}", dict(read_tables(explorer, "A distant subject")[2])["␣are"])
    p = dict(zip(gpt.vocabulary, gpt.compute_next_probs("The key to the cabinet")))
    assert p["␣is"] > 5 * p["␣are"]
    assert read_tables(explorer, "A new topic")[1][0][0] == "␣world"
    assert "jumped onto the" not in "".join(split[0])


def test_surprisal_claims_hold(prose, gpt, ngram, split):
    explorer = llm.explore_surprisal(ngram, gpt, "")
    counted, learned = map(dict, read_tables(explorer))
    assert all(counted[token] < learned[token] for token in ("My", "␣fellow", "␣citizens"))
    (bound,) = prose.figures("pays over {} bits each")
    for word in "software", "phones":
        assert counted[f"␣{word}"] > bound > learned[f"␣{word}"]
        assert f" {word}" not in "".join(split[0])
    assert all(np.mean([row[1] for row in rows]) > 8 for rows in read_tables(explorer, "Spanish"))


def test_bits_per_byte_match_the_prose(prose, gpt, ngram, split):
    data, ids = split[1].encode(), gpt.tokenizer.encode(split[1])
    counted, learned = ngram.score_ids(ids), gpt.score_ids(ids)
    mixed = -np.log2(0.1 * 2**-counted + 0.9 * 2**-learned)
    prose.says("Kneser-Ney takes {} bits per byte", counted.sum() / len(data))
    prose.says("GPT-2 takes {}", learned.sum() / len(data))
    prose.says("better still, at {}", mixed.sum() / len(data))
    assert 1 - learned.sum() / counted.sum() == pytest.approx(1 / 3, abs=0.03)
    assert 8 * len(gzip.compress(data)) > 2 * counted.sum()


def test_context_claims_hold(prose, gpt, ngram, split):
    rows = [list(map(get_cell_value, row)) for row in llm.measure_context(*split, ngram, gpt).rows]
    sizes, seen, counted, learned = zip(*rows)
    assert sizes == (1, 2, 3, 4, 8, 16) and seen[4] == 0
    prose.says("{} of the two-token contexts", seen[1])
    prose.says("only {} of the four-token ones", seen[3])
    assert counted[0] - counted[1] > 0.1 > np.ptp(counted[1:5])
    assert list(learned) == sorted(learned, reverse=True) and learned[0] > counted[0]
    prose.says("down to {} bits at {} tokens", learned[-1], sizes[-1])


def test_repetition_claims_hold(prose, gpt, ngram):
    explorer = llm.explore_repetition(ngram, gpt)
    assert "and 50 in the gap" in explorer.picture
    *counted, first, second = [bits for _, bits in read_tables(explorer)[0]]
    assert min(counted) > prose.figures("pays over {} bits for the name")[0]
    prose.says("GPT-2 pays {} bits the first time", first)
    assert second < prose.figures("under {} the second")[0]
    assert read_tables(explorer, "Never introduced")[0][1][1] > 30


def test_embedding_and_head_claims_hold(gpt):
    assert "␣London" in dict(read_tables(llm.explore_embeddings(gpt))[0])
    explorer = llm.explore_attention_heads(gpt)

    def find_targets(preset):
        (rows,) = read_tables(explorer, preset)
        return [row[0] for row in rows], [int(np.argmax(row[1:])) for row in rows]

    tokens, targets = find_targets("Previous token")
    assert targets[1:] == list(range(len(tokens) - 1))
    first, second = (i for i, token in enumerate(tokens) if token == "␣Z")
    assert find_targets("Same token")[1][second] == first
    assert find_targets("What came next")[1][second] == first + 1 == tokens.index("or")
    assert np.mean(np.equal(find_targets("Nothing to add")[1], 0)) > 0.9


def test_speculation_claims_hold(prose, gpt, ngram):
    def measure_acceptance(prompt):
        steps = lm.transformer.decode_speculatively(gpt, ngram, prompt, max_tokens=16)
        drafted_count = sum(len(step.draft_ids) for step in steps)
        return sum(step.accepted_count for step in steps) / drafted_count, len(steps)

    explorer = llm.explore_speculation(ngram, gpt)
    share, pass_count = measure_acceptance(explorer.presets["Home ground"]["prompt"])
    prose.says("{} of the drafts are accepted, and {} tokens take {} passes", share, 16, pass_count)
    assert f"accepted: {share:.0%}" in explorer.picture
    prose.says("only {} are.", measure_acceptance(explorer.presets["A new topic"]["prompt"])[0])


def test_compression_claims_hold(prose, gpt, ngram):
    presets = llm.explore_compression(ngram, None).presets
    text, shuffled = presets["Predictable"]["text"], presets["Shuffled"]["text"]
    lengths = [len(compress_text(model, text).bits) for model in (ngram, gpt)]
    prose.says("takes {} bits as plain bytes", 8 * len(text))
    prose.says("The n-gram needs {} bits and GPT-2 needs {}", *lengths)
    assert len(compress_text(gpt, shuffled).bits) > 2 * lengths[1]


def test_failure_claims_hold(gpt):
    explorer = llm.explore_failures(gpt)
    assert "was a man named" in read_tables(explorer)[0][0][1]
    assert "four" not in read_tables(explorer, "Arithmetic")[0][0][1]
    assert read_tables(explorer, "An instruction")[0][0][1].strip().endswith("about the sea.")
