import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
import regex

import lmcore as lm
from lmcore.subword import (
    SmallVocabulary,
    alphabet,
    bpe,
    packing,
    splitting,
    tokenizer,
    unigram,
    wordpiece,
)
from lmcore.text.interning import intern_tokens

LEARNERS = [lm.BPE, lm.WordPiece, lm.Unigram]
EXTRA_SPACES = regex.findall(r"\s", "".join(map(chr, range(0x10000))))
EDGE_CASES = [
    "",
    " a",
    "a  b",
    "a\nb",
    "a\r\n",
    "x²",
    "a▁b",
    "a␣b",
    "a\u2028b",
    "किताब",
    "cafe\u0301",
]
EDGE_CASES += [
    "👩‍👩‍👧",
    "a</w>b",
    "##a ## #",
    "<unk> [unknown token] <s>",
    "\0",
    "\ud83d\ude00 \udc80",
]


@pytest.mark.parametrize("marker", ["", alphabet.END])
@pytest.mark.parametrize("batch_length", [30, 10**6])
def test_intern_words_equals_regular_expression(edge_case_text, monkeypatch, marker, batch_length):
    monkeypatch.setattr(splitting, "MIN_CHUNKED_LENGTH", 1)
    monkeypatch.setattr(splitting, "BATCH_LENGTH", batch_length)
    spelling = alphabet.Alphabet(True, marker)
    for seed in range(100):
        texts = [edge_case_text(seed + k, seed * k % 70, wild=0.1) for k in range(seed % 6)]
        texts += [f"a{space} {space}b \ud83d {'long' * 9}{seed % 2}" for space in EXTRA_SPACES]
        expected = intern_tokens(map(spelling.pattern.findall, texts))
        actual = spelling.intern_words(texts)
        assert actual.types == expected.types
        assert actual.ids.tolist() == expected.ids.tolist()
        assert actual.offsets.tolist() == expected.offsets.tolist()


def test_encode_all_gives_same_ids_for_long_and_short_input(fit, edge_case_text, form):
    model = fit(form, edge_case_text(0, 2000))
    texts = ["", *(edge_case_text(seed, seed % 200, wild=0.1) for seed in range(200)), " ", ""]
    assert sum(map(len, texts)) > splitting.MIN_CHUNKED_LENGTH
    assert deepcopy(model).encode_all(texts) == list(map(model.encode, texts))
    blank = "" if model.spelling.marker else " " * 21_000
    assert model.decode(model.encode(" " * 21_000)) == blank


def test_count_keeps_combining_marks_in_word():
    assert list(lm.BPE().spelling.count(["किताब cafe\u0301"])) == ["किताब", " cafe\u0301"]


@pytest.mark.parametrize("learner_class", ["bpe", "wordpiece", "unigram"])
def test_decode_inverts_encode_over_bytes(fit, edge_case_text, learner_class):
    for training in "", "ab ab", "".join(EDGE_CASES * 3), edge_case_text(0, 3000):
        model = fit(learner_class, training)
        for text in EDGE_CASES + [edge_case_text(seed, 30, wild=0.3) for seed in range(50)]:
            assert model.decode(model.encode(text)) == text


def test_encode_escapes_marker_lookalikes(fit, edge_case_text, form):
    text = edge_case_text(1, 1500) + " a</w> ##a <unk> </w> <s>" * 9
    model = fit(form, text, None)
    spaced = regex.sub(r"\s+", " ", text).strip(" ")
    assert model.decode(model.encode(text)) == (spaced if "marked" in form else text)
    assert len(set(model.vocabulary)) == len(model)
    assert all(name.isprintable() and " " not in name for name in model.vocabulary)
    assert not {"<unk>", "<s>", "</s>"} & set(model.tokenize(text))
    assert ("white space" in repr(model)) == ("marked" in form)


def test_tokenizer_accepts_empty_text(fit, form):
    for empty_source in "", [], {}, {"": 3, "a": 0}:
        model = fit(form, empty_source)
        assert len(model) == (1 if model.alphabet == "characters" else 256)
        assert (model.encode(""), model.decode([]), model.encode_all([])) == ([], "", [])
        assert model.tokenize("a") != []


def test_tokenizer_accepts_repeated_letter(fit, form):
    text = "a" * 4800
    model = fit(form, text)
    assert model.decode(ids := model.encode(text)) == text
    if not form.startswith("wordpiece"):
        assert len(ids) == (4800 / 16 if form.startswith("unigram") else 1)


def test_fit_reads_all_of_long_line(fit, form):
    model = fit(form, "a " * 20_000 + "xyz xyz", None)
    assert len(model.tokenize(" xyz")) == 1


def test_fit_agrees_on_counts_texts_and_text(fit, form):
    counts = {"low": 1, " low": 4, " newest": 2}
    if "marked" in form:
        counts = {"low": 5, "newest": 2}
    text = "low low low low low newest newest"
    assert fit(form, counts).vocabulary == fit(form, text).vocabulary
    assert fit(form, iter([text[:7], text[7:]])).vocabulary == fit(form, text).vocabulary


def test_fit_rejects_word_list_without_spaces(fit, form):
    text = "the cat sat on the mat"
    if "marked" in form:
        assert fit(form, text.split()).vocabulary == fit(form, text).vocabulary
    else:
        with pytest.raises(lm.InputError, match="' '.join"):
            fit(form, text.split())
    assert fit(form, ["GATTACA" * 5] * 2).vocabulary == fit(form, {"GATTACA" * 5: 2}).vocabulary


def test_fit_reads_series_as_counts_or_texts(fit, form):
    counts, texts = {"low": 5, "newest": 6, "wider": 3}, ["the cat sat", "the cat ran"]
    repeated = pd.Series([2, 6, 3, 3], ["low", "newest", "wider", "low"])
    for series in pd.Series(counts), pd.Series(counts, dtype=object), repeated:
        assert fit(form, series).vocabulary == fit(form, counts).vocabulary
    assert fit(form, pd.Series(texts)).vocabulary == fit(form, texts).vocabulary
    with pytest.raises(lm.InputError, match="word counts|Word counts"):
        fit(form, pd.DataFrame({"word": list(counts), "count": list(counts.values())}))
    assert lm.Unigram.from_scores(pd.Series({"a": -1.0, "b": -2.0})).loss("ab") == 3


@pytest.mark.parametrize("learner", LEARNERS)
def test_parameter_change_takes_effect_at_next_fit(learner):
    text = lm.load("python-docs").text[:3000]
    model, untouched = learner(300).fit(text), learner(300).fit(text)
    model.vocab_size, model.alphabet, model.score = 150, "characters", "ratio"
    assert (repr(model), model.steps) == (repr(untouched), untouched.steps)
    assert model.tokenize("The café") == untouched.tokenize("The café")
    options = {"score": "ratio"} if learner is lm.WordPiece else {}
    assert model.fit(text).vocabulary == learner(150, "characters", **options).fit(text).vocabulary


@pytest.mark.parametrize(
    ("learner", "module", "name"),
    [
        (lm.BPE, bpe, "merge_everywhere"),
        (lm.WordPiece, wordpiece.merging, "merge_everywhere"),
        (lm.Unigram, unigram, "removal_costs"),
    ],
)
def test_fit_preserves_old_model_on_interrupt(monkeypatch, learner, module, name):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    model = learner(None).fit("low lower low")
    before = deepcopy(model)
    monkeypatch.setattr(module, name, raise_interrupt)
    model.alphabet = "characters"
    with pytest.raises(KeyboardInterrupt):
        model.fit("wide wider wide")
    assert (model.vocabulary, model.steps) == (before.vocabulary, before.steps)
    assert model.encode("a lower") == before.encode("a lower")


@pytest.mark.parametrize("learner_class", ["bpe", "wordpiece", "unigram"])
def test_fit_gives_same_result_when_compiled(fit, edge_case_text, monkeypatch, learner_class):
    text = lm.load("python-docs").text[:9000] + edge_case_text(0, 500)
    plain = fit(learner_class, text, 600)
    ids = plain.encode(text)
    monkeypatch.setattr(packing, "COMPILE_THRESHOLD", 0)
    monkeypatch.setattr(packing, "LOAD_THRESHOLD", 0)
    compiled = fit(learner_class, text, 600)
    assert (compiled.vocabulary, compiled.encode(text)) == (plain.vocabulary, ids)
    if learner_class == "unigram":
        assert compiled.scores == pytest.approx(plain.scores)
    else:
        assert compiled.steps == plain.steps


@pytest.mark.parametrize("text", ["ab" * 40, "ab" * 40 + " b", "b " + "ab" * 40])
def test_compiled_unigram_accepts_empty_or_uneven_halves(monkeypatch, text):
    plain = lm.Unigram(260).fit(text)
    monkeypatch.setattr(packing, "COMPILE_THRESHOLD", 0)
    assert lm.Unigram(260).fit(text).scores == pytest.approx(plain.scores)
    assert plain.decode(plain.encode(text)) == text


def test_fit_on_small_text_does_not_import_numba():
    code = (
        "import sys, lmcore as lm; text = lm.load('python-docs').text[:9000]\n"
        "for T in lm.BPE, lm.WordPiece, lm.Unigram: T(300).fit(text).encode(text)\n"
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_encode_all_separates_texts(fit, edge_case_text, form):
    model = fit(form, edge_case_text(0, 2000))
    texts = [
        "a'",
        "s",
        "a'r",
        "e",
        " ",
        "a",
        "",
        *(edge_case_text(seed, seed % 9) for seed in range(60)),
    ]
    assert model.encode_all(texts) == [model.encode(text) for text in texts]


def test_encode_is_unchanged_by_cache_eviction(fit, monkeypatch):
    rng, model = random.Random(0), fit("bpe", " ".join(map(str, range(300))))
    texts = [" ".join(map(str, rng.sample(range(200), 20))) for _ in range(30)]
    expected = deepcopy(model).encode_all(texts)
    monkeypatch.setattr(tokenizer, "MAX_CACHED_WORDS", 50)
    assert list(map(model.encode, texts)) == expected
    model.encode("7").append(0)
    assert model.encode("7") == [ord("7")]


def test_encode_is_thread_safe(fit, edge_case_text):
    model = fit("bpe", edge_case_text(0, 3000))
    texts = [edge_case_text(seed, seed % 200, wild=0.2) for seed in range(40)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            actual = list(pool.map(lambda _: list(map(model.encode, texts)), range(8)))
    finally:
        sys.setswitchinterval(interval)
    assert actual == [model.encode_all(texts)] * 8


def test_tokenizer_supports_copy_and_pickle(fit, form):
    model = fit(form, "low lower lowest")
    ids = model.encode("slower lows")
    for other in deepcopy(model), pickle.loads(pickle.dumps(model)):
        assert other.encode("slower lows") == ids
        assert other.decode(ids) == model.decode(ids)


def test_decode_takes_any_sequence_of_integers():
    model = lm.BPE(256).fit("")
    for ids in (72, 105), np.array([72, 105]), iter([72, 105]), [np.uint8(72), np.int64(105)]:
        assert model.decode(ids) == "Hi"


def test_fit_discards_previous_state(fit, form):
    model = fit(form, "abab abab", None)
    assert model.decode(model.encode("abab")) == "".join(model.tokenize("abab")).removesuffix(
        "</w>"
    )
    assert model.fit("xyz xyz").tokenize("xyz ab") == fit(form, "xyz xyz", None).tokenize("xyz ab")


def test_tokenize_escapes_unprintable_bytes():
    model = lm.BPE(None).fit(" café")
    assert model.tokenize(" café\n€") == ["␣café", "\\n", "\\xe2", "\\x82", "\\xac"]
    assert model.decode(model.encode("€")[:2]) == "\ufffd"


@pytest.mark.parametrize("learner", LEARNERS)
def test_fit_warns_with_size_reached(learner):
    with pytest.warns(SmallVocabulary, match="stopped at 257 of 1,000"):
        model = learner(1000).fit({"ab": 2})
    assert len(model) == 257 and "257 tokens of the 1,000 asked" in repr(model)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda T: T(100), "alphabet alone takes 256"),
        (lambda T: T(2, "characters").fit("abc"), "alphabet alone"),
        (lambda T: T(300.5), "whole number"),
        (lambda T: T(300, "chars"), "'bytes' or 'characters'"),
        (lambda T: T().encode("a"), "call fit"),
        (lambda T: T().fit([["a", "b"]]), "a list of texts"),
        (lambda T: T().fit(b"ab"), "a list of texts"),
        (lambda T: T().fit({"a": -1}), "whole numbers"),
        (lambda T: T().fit({"a": 0.5}), "whole numbers"),
        (lambda T: T().fit({"a": 10**20}), "more than"),
        (lambda T: T(None, "characters").fit({"a b": 1}), "white space"),
        (lambda T: T(256).fit("a").encode(["a"]), "text must be a string"),
        (lambda T: T(256).fit("a").encode_all("a"), "a list of texts"),
        (lambda T: T(256).fit("a").decode([-1]), "from 0 to 255"),
        (lambda T: T(256).fit("a").decode([256]), "from 0 to 255"),
        (lambda T: T(256).fit("a").decode([5, 2**40]), "one is 1099511627776"),
        (lambda T: T(256).fit("a").decode([2**31]), "from 0 to 255"),
        (lambda T: T(256).fit("a").decode([1.0]), "list of ids"),
        (lambda T: T(256).fit("a").decode(["a"]), "list of ids"),
        (lambda T: T(256).fit("a").decode([[1], [2, 3]]), "list of ids"),
    ],
)
def test_tokenizer_rejects_invalid_input(learner, call, message):
    with pytest.raises(lm.InputError, match=message):
        call(learner)


def test_fit_accepts_one_long_word():
    assert lm.BPE(None).fit("ab" * 2**16).pieces[-1] == b"ab" * 2**16


def test_fit_rejects_input_over_limits(monkeypatch):
    monkeypatch.setattr(tokenizer, "MAX_SYMBOLS", 10)
    with pytest.raises(lm.InputError, match="over the limit"):
        lm.BPE().fit("abcdefghijkl")
