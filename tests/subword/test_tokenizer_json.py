import hashlib
import json
import random
import unicodedata
from itertools import batched
from pathlib import Path
from zipfile import ZipFile

import pytest
import regex

import lmcore as lm

ENVIRONMENTS = ["default", "tokenizers1"]  # these have tokenizers 0.x and 1.x
BATCH_SIZE = 20


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tokenizer.json"


def hash_batches(results):
    """Hash each BATCH_SIZE results, because the ids themselves would be megabytes of records."""
    batches = batched(results, BATCH_SIZE, strict=False)
    return [hashlib.sha256(json.dumps(batch).encode()).hexdigest()[:12] for batch in batches]


def assert_hashes_match(texts, results, expected_hashes):
    batches = batched(texts, BATCH_SIZE, strict=False)
    for batch, actual, expected in zip(
        batches, hash_batches(results), expected_hashes, strict=True
    ):
        assert actual == expected, f"tokenizers gives another result for one of {batch!a:.2000}"


def select_environments(peers, model, path):
    """Return the environments that load path, and assert that the others refuse it."""
    if model.alphabet == "bytes" and not isinstance(model, lm.BPE):  # as docs/subword.md says
        error = peers.call("tokenizers.get_load_error", environment="tokenizers1", path=path)
        assert "needs a BPE model" in error
        return ["default"]
    return ENVIRONMENTS


def assert_ids_match(peers, model, path, texts):
    ids = [model.encode(text) for text in texts]
    for environment in select_environments(peers, model, path):
        expected_hashes = peers.call(
            "tokenizers.encode_texts",
            environment=environment,
            path=path,
            texts=texts,
            summarize=hash_batches,
        )
        assert_hashes_match(texts, ids, expected_hashes)


def test_load_tokenizer_inverts_save(fit, edge_case_text, form, path):
    model, text = fit(form, edge_case_text(0, 4000), 500), edge_case_text(1, 2000, wild=0.1)
    model.save(path)
    loaded, saved = lm.load_tokenizer(path), path.read_bytes()
    assert (type(loaded), loaded.vocabulary) == (type(model), model.vocabulary)
    assert loaded.encode(text) == model.encode(text)
    loaded.save(path)
    assert path.read_bytes() == saved


def test_save_gives_same_ids_and_text_in_tokenizers(peers, fit, edge_case_text, form, path):
    model = fit(form, edge_case_text(0, 6000, wild=0.01), 700)
    model.save(path)
    texts = [edge_case_text(seed, seed % 40, wild=seed % 3 / 4) for seed in range(600)]

    def drop_text_with_unknown_tokens(results):
        return [
            (ids, None if "<unk>" in model.tokenize(text) else decoded)
            for text, (ids, decoded) in zip(texts, results, strict=True)
        ]

    results = drop_text_with_unknown_tokens(
        (ids, model.decode(ids)) for ids in map(model.encode, texts)
    )
    for environment in select_environments(peers, model, path):
        expected_hashes = peers.call(
            "tokenizers.encode_and_decode_texts",
            environment=environment,
            path=path,
            texts=texts,
            summarize=lambda answer: hash_batches(drop_text_with_unknown_tokens(answer)),
        )
        assert_hashes_match(texts, results, expected_hashes)


@pytest.mark.parametrize("word", ["#versions", '"\\%s%d",\0\x7f', ""])
def test_save_preserves_tokens_that_resemble_syntax(peers, fit, form, path, word):
    model = fit(form, {word: 2}, None)
    model.save(path)
    loaded = lm.load_tokenizer(path)
    assert loaded.pieces == model.pieces
    if form.startswith("bpe"):
        assert loaded.merges == model.merges
        for environment in ENVIRONMENTS:
            merge_count = peers.call("tokenizers.count_merges", environment=environment, path=path)
            assert merge_count == len(model.merges)
    assert_ids_match(peers, model, path, [word])


def test_save_splits_at_character_class_boundaries_in_tokenizers(peers, path):
    characters = "".join(chr(code) for code in range(0x110000) if not 0xD800 <= code < 0xE000)
    runs = regex.findall(r"[\p{L}\p{M}]+|\p{N}+|\s+|[^\p{L}\p{M}\p{N}\s]+", characters)
    edges = {*characters[:0x100], "\u200c", "\u200d", *(run[i] for run in runs for i in (0, -1))}
    text = "".join(f"a{c}1{c}!{c}" for c in sorted(edges))
    # With a merge across each seam, the ids show whether a character joined its neighbour.
    model = lm.BPE(None).fit({f"{a}{c}": 1 for a in "a1!" for c in sorted(edges)})
    model.save(path)
    assert_ids_match(peers, model, path, [text])


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("bpe", "84 104 101 32 271 115 116 266 10 32 240 159 153 130 259 32 120 194 178"),
        ("bpe-marked", "0 0 6 1 12 29 25 0 1 21 0 0 1"),
        ("bpe-characters", "0 0 7 2 31 13 14 26 1 2 0 20 2 0 0"),
        ("wordpiece", "84 104 101 32 273 261 276 10 32 240 159 153 130 275 32 120 194 178"),
        ("wordpiece-marked", "0 32 26 24 0 1 0"),
        ("unigram", "84 104 101 32 261 101 115 116 259 10 32 240 159 153 130 267 32 120 194 178"),
        ("unigram-characters", "0 7 2 22 7 13 14 20 1 2 0 28 2 0 0"),
    ],
)
def test_load_tokenizer_reads_first_release_files(path, name, ids):
    with ZipFile(Path(__file__).with_name("first-release.zip")) as files:
        path.write_bytes(files.read(f"{name}.json"))
    model = lm.load_tokenizer(path)
    model.save(path)
    for loaded in model, lm.load_tokenizer(path):
        assert " ".join(map(str, loaded.encode("The  slowest café\n 🙂 a x²"))) == ids


@pytest.mark.parametrize("name", ["samples", "time-machine"])
def test_bpe_compresses_held_out_text_as_well_as_tokenizers(peers, real, sample_text, name):
    text = sample_text if name == "samples" else real(name).text
    train, test = text[: len(text) * 9 // 10], text[len(text) * 9 // 10 :]
    count = peers.call("tokenizers.count_held_out_tokens", train=train, test=test, vocab_size=2000)
    assert len(lm.BPE(2000).fit(train).encode(test)) <= 1.02 * count


def test_load_tokenizer_reads_gpt2_style_file(peers, edge_case_text, path):
    document = peers.call(
        "tokenizers.train_gpt2_style",
        text=edge_case_text(0, 5000),
        vocab_size=600,
        special_tokens=["<|end|>"],
        added_tokens=["<|end|> é"],
    )
    path.write_text(document, "utf-8")
    model, texts = lm.load_tokenizer(path), []
    for seed in range(200):
        text = edge_case_text(seed, 9, wild=0.2) + "<|end|>" * (seed % 3) + " é" * (seed % 2) + "a"
        # Such a file leaves it to each library's version of Unicode to say what a letter is.
        texts.append("".join(c for c in text if unicodedata.ucd_3_2_0.category(c) != "Cn"))
    assert [model.decode(model.encode(text)) for text in texts] == texts
    assert_ids_match(peers, model, path, texts)
    model.save(path)
    assert_ids_match(peers, model, path, texts)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_load_tokenizer_accepts_reencoded_file(path, encoding):
    model = lm.BPE(None).fit("naïve café au lait")
    model.save(path)
    document = json.loads(path.read_text("utf-8"))
    document["model"]["merges"] = [" ".join(pair) for pair in document["model"]["merges"]]
    path.write_text(json.dumps(document, indent=2, ensure_ascii=False), encoding, newline="\r\n")
    assert lm.load_tokenizer(path).merges == model.merges


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(normalizer={"type": "Lowercase"}), "normalizer"),
        (lambda d: d.update(pre_tokenizer={"type": "Whitespace"}), "pre_tokenizer"),
        (lambda d: d.update(post_processor={"type": "BertProcessing"}), "post_processor"),
        (lambda d: d.update(truncation={"max_length": 5}), "truncation"),
        (lambda d: d["model"].update(type="WordLevel"), "WordLevel"),
        (lambda d: d["model"].update(dropout=0.1), "dropout"),
        (lambda d: d["model"]["vocab"].update(ab=10**12), "each id"),
        (lambda d: d["model"]["vocab"].update(zz=d["model"]["vocab"].pop("z")), "no token for z"),
        (lambda d: d["model"]["merges"].append("q z"), "'qz'"),
        (lambda d: d["model"].update(merges=[["q", "z"]]), "'qz'"),
        (lambda d: d["model"].update(merges=["a b a", "b"]), "number 1, 'a b a'"),
        (lambda d: d["model"].update(merges=[["a", "b", "a"], ["b"]]), "number 1, .* not a pair"),
        (lambda d: d["model"].update(merges=[["a", "b"], "ab"]), "number 2, 'ab'"),
        (lambda d: d["model"].update(merges={}), "list of merges"),
        (lambda d: d["model"]["vocab"].update({"a中": 257}), "'a中' is not spelled in bytes"),
        (lambda d: d["model"]["vocab"].update({" a": 257}), "' a' is not spelled in bytes"),
        (lambda d: d["model"]["merges"].append("a b"), "remakes an earlier token"),
        (lambda d: d.pop("model"), "'model'"),
    ],
)
def test_load_tokenizer_rejects_unsupported_options(path, change, message):
    lm.BPE(None).fit("ab").save(path)
    change(document := json.loads(path.read_text("utf-8")))
    path.write_text(json.dumps(document))
    with pytest.raises(lm.InputError, match=message):
        lm.load_tokenizer(path)


def test_load_tokenizer_reports_truncation_position(path):
    path.write_text('{\n"model": {"vocab": ')
    with pytest.raises(lm.InputError, match="line 2, column 20"):
        lm.load_tokenizer(path)


def test_load_tokenizer_rejects_or_reads_corrupted_file(fit, form, path):
    fit(form, "the cat sat on the mat, the cat sat").save(path)
    saved, rng, refused = path.read_text("utf-8"), random.Random(0), 0
    for _ in range(60):
        node = document = json.loads(saved)
        while True:
            key = rng.choice(
                [*node, *["model"] * 4 * ("model" in node)]
                if isinstance(node, dict)
                else range(len(node))
            )
            if not (isinstance(node[key], dict | list) and node[key] and rng.random() < 0.85):
                break
            node = node[key]
        node[key] = rng.choice([None, -1, 10**30, 1.0, float("nan"), "", "中", [], {}, [[]], True])
        path.write_text(json.dumps(document))
        try:
            model = lm.load_tokenizer(path)
        except lm.InputError:
            refused += 1
        else:
            assert model.tokenize("the mat")
    assert refused > 20


def test_save_preserves_old_file_on_failure(path):
    path.write_text("old")
    with pytest.raises(lm.InputError, match="surrogate"):
        lm.BPE(None, "characters").fit("a\ud800").save(path)
    assert path.read_text() == "old"
