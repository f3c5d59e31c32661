import gzip
import random
import warnings

import numpy as np
import pytest
from pytest import approx

import lmcore as lm
from lmcore.ngram import arpa, arpa_parser

SENTENCES = [["a", "b"], ["a", "c"], ["b", "a", "b"]]
ARPA_TEXT = """\\data\\
ngram 1=4
ngram 2=2

\\1-grams:
-1\t<unk>
-99\t<s>\t-0.5
-0.5\t</s>
-0.25\ta\t-0.30103

\\2-grams:
-0.125\t<s> a
-0.75\ta </s>

\\end\\
"""


@pytest.fixture
def load_from_data(tmp_path):
    def load_from_data(data):
        (tmp_path / "m.arpa").write_bytes(data.encode() if isinstance(data, str) else data)
        return lm.load_arpa(tmp_path / "m.arpa")

    return load_from_data


VARIANTS = {
    "plain": ARPA_TEXT,
    "crlf": ARPA_TEXT.replace("\n", "\r\n"),
    "spaces": ARPA_TEXT.replace("\t", "  ").replace("\n", " \n ").replace("=", " =  "),
    "no blank lines": ARPA_TEXT.replace("\n\n", "\n").strip(),
    "a title": "Made for the seminar\n\n" + ARPA_TEXT,
    "capitals": ARPA_TEXT.replace("unk", "UNK").replace("data", "DATA").replace("grams", "GRAMS"),
    "exponents": ARPA_TEXT.replace("-0.125", "-1.25E-01")
    .replace("-99", "-inf")
    .replace("-0.2", "-.2"),
    "byte-order mark": ARPA_TEXT.encode("utf-8-sig"),
    "utf-16": ARPA_TEXT.encode("utf-16"),
    "gzip": gzip.compress(ARPA_TEXT.encode()),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_load_arpa_accepts_format_variants(load_from_data, variant):
    model = load_from_data(VARIANTS[variant])
    assert model.logprob("z", ["a"], base=10) == approx(-1.30103)
    assert model.sentence_logprob(["a"], base=10) == approx(-0.875)
    assert [step.order for step in model.explain("z", ["a"]).steps] == [2, 1]


@pytest.mark.parametrize("order", [1, 2, 3, 10])
@pytest.mark.parametrize("smoothing", [lm.KneserNey(), lm.Katz(), lm.Interpolation()], ids=repr)
def test_save_arpa_round_trips(smoothing, order, tmp_path):
    sentences = [*SENTENCES, ["#", "\\end\\", "-1", "किताब", "a\u2028b", "10\u00a0000"]]
    model = lm.NgramModel(10).fit(sentences).with_smoothing(smoothing, order)
    model.save_arpa(tmp_path / "m.arpa.gz")
    loaded = lm.load_arpa(tmp_path / "m.arpa.gz")
    test = [*sentences, ["c", "z", "a", "a", "b"], []]
    assert loaded.order == order
    assert loaded.token_probs(test) == approx(model.token_probs(test), rel=1e-5)
    assert dict(loaded.distribution(["b", "a"])) == approx(model.distribution(["b", "a"]), rel=1e-5)
    loaded.save_arpa(tmp_path / "again.arpa")
    saved = gzip.decompress((tmp_path / "m.arpa.gz").read_bytes())
    assert (tmp_path / "again.arpa").read_bytes() == saved


@pytest.mark.parametrize("smoothing", [lm.KneserNey(), lm.Katz(), lm.Interpolation()], ids=repr)
def test_save_arpa_scores_match_in_kenlm(smoothing, tmp_path, peers):
    model, test = lm.NgramModel(3, smoothing).fit(SENTENCES), [["b", "a", "c", "z", "a", "b", "b"]]
    model.save_arpa(path := tmp_path / "m.arpa")
    scores = peers.call("kenlm.score_tokens", arpa_path=path, sentences=test)
    assert scores == approx(np.log10(model.token_probs(test)), abs=1e-5)


def test_load_arpa_warns_if_unk_is_missing(load_from_data):
    with pytest.warns(UserWarning, match="has no <unk>"):
        model = load_from_data(ARPA_TEXT.replace("-1\t<unk>\n", "").replace("1=4", "1=3"))
    assert model.prob("z", ["a"]) == 0


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("\\data\\", "", "not an ARPA file"),
        ("2=2", "2=3", "declares 3 2-grams, but there are only 2"),
        ("2=2", "2=1", "declares 1 2-grams, but there are more"),
        ("2=2", "2=999999999999999999", "there are only 2"),
        ("\\end\\", "", "line 16: expected .end."),
        ("-0.75", "0.75", "line 13: expected a log10 probability"),
        ("-0.75", "-0,75", "line 13: expected a log10 probability"),
        ("-0.75", "nan", "line 13: expected a log10 probability"),
        ("a </s>", "a", "line 13: expected 2 word"),
        ("a </s>", "a b", "line 13: a word here is not among"),
        ("a </s>", "<s> a", "line 13: this n-gram is listed twice"),
        ("-0.5\t</s>", "-0.5\ta", "line 9: this n-gram is listed twice"),
        ("-0.30103", "x", "line 9: only a log10 backoff weight"),
        ("-0.30103", "1e999", "line 9: only a log10 backoff weight"),
    ],
)
@pytest.mark.parametrize("chunk_size", [1, 30, 1000])
def test_load_arpa_reports_line_of_error(
    load_from_data, monkeypatch, old, new, message, chunk_size
):
    monkeypatch.setattr(arpa_parser, "_CHUNK_SIZE", chunk_size)
    with pytest.raises(lm.InputError, match=message):
        load_from_data(ARPA_TEXT.replace(old, new))


@pytest.mark.parametrize("word", ["x\fy", "\v", "x\xa0y", "\u3000", "þÿ", "\\end\\"])
def test_load_arpa_splits_only_at_spaces_and_tabs(load_from_data, word):
    model = load_from_data(ARPA_TEXT.replace("\ta", f"\t{word}").replace(" a\n", f" {word}\n"))
    assert model.logprob("</s>", [word], base=10) == approx(-0.75)


def test_load_arpa_rejects_ngram_without_history(load_from_data):
    text = ARPA_TEXT.replace("2=2", "2=2\nngram 3=1").replace(
        "\\end", "\\3-grams:\n-1 a a a\n\\end"
    )
    with pytest.raises(lm.InputError, match="line 17: this n-gram's history"):
        load_from_data(text)


def test_load_arpa_rejects_every_truncation(load_from_data):
    for data in (ARPA_TEXT.strip().encode(), VARIANTS["gzip"]):
        for length in range(len(data)):
            with pytest.raises(lm.InputError):
                load_from_data(data[:length])


def test_load_arpa_loads_or_rejects_fuzzed_file(load_from_data):
    rng, rejected_count = random.Random(0), 0
    for _ in range(600):
        data = bytearray(ARPA_TEXT.encode())
        for _ in range(rng.randint(1, 3)):
            offset = rng.randrange(len(data))
            noise = rng.choices(b"\n\t \\-.e09a=\x00\x0b\xff", k=rng.randrange(3))
            data[offset : offset + rng.randrange(4)] = noise
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                assert not np.isnan(load_from_data(bytes(data)).token_probs(SENTENCES)).any()
        except lm.InputError:
            rejected_count += 1
    assert 300 < rejected_count < 600


@pytest.mark.parametrize(
    "data", [ARPA_TEXT * 9, gzip.compress(ARPA_TEXT.encode() * 9)], ids=["plain", "gzip"]
)
def test_load_arpa_rejects_oversized_file(load_from_data, monkeypatch, data):
    monkeypatch.setattr(arpa, "MAX_BYTES", 500)
    with pytest.raises(lm.InputError, match="over the limit"):
        load_from_data(data)


@pytest.mark.parametrize(
    "smoothing, token, message",
    [
        *((None, token, "cannot store the token") for token in ["a b", "\n", "\t", ""]),
        *(
            (smoother_type(), "a", "back off")
            for smoother_type in [lm.MLE, lm.AddK, lm.StupidBackoff]
        ),
    ],
)
def test_save_arpa_rejects_unrepresentable_model(smoothing, token, message, tmp_path):
    (path := tmp_path / "m.arpa").write_text("the old file")
    with pytest.raises(lm.InputError, match=message):
        lm.NgramModel(2, smoothing).fit([[token]]).save_arpa(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["the old file"]


def test_with_smoothing_rejects_arpa_model(load_from_data):
    with pytest.raises(lm.InputError, match="no counts"):
        load_from_data(ARPA_TEXT).with_smoothing(lm.Katz())


def test_order_setter_rejects_arpa_model(load_from_data):
    model = load_from_data(ARPA_TEXT)
    for order in (1, 3):
        with pytest.raises(lm.InputError, match="no counts"):
            model.order = order
    assert model.order == 2


def test_save_arpa_writes_seven_decimals(tmp_path):
    lm.NgramModel(2, lm.Interpolation([0.5, 0.5])).fit([["a"]]).save_arpa(tmp_path / "m")
    assert (tmp_path / "m").read_bytes().decode().split("\n") == [
        *["\\data\\", "ngram 1=4", "ngram 2=2", "", "\\1-grams:", "-0.6989700\t<unk>\t0"],
        *["-99.0000000\t<s>\t-0.3010300", "-0.3979400\t</s>\t0", "-0.3979400\ta\t-0.3010300", ""],
        *["\\2-grams:", "-0.1549020\t<s> a", "-0.1549020\ta </s>", "", "\\end\\", ""],
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251", "utf-16"])
def test_load_arpa_detects_encoding_from_all_unigrams(tmp_path, encoding):
    rare = "вчера мы долго читали книгу о языке а сегодня считаем её слова и буквы".split()
    model = lm.NgramModel(2).fit([[f"w{i}" for i in range(20_000)] * 2, rare])
    model.save_arpa(tmp_path / "saved.arpa")
    path = tmp_path / "encoded.arpa"
    path.write_bytes((tmp_path / "saved.arpa").read_text("utf-8").encode(encoding))
    if encoding == "cp1251":  # So few Cyrillic words do not identify a code page.
        with pytest.raises(lm.InputError, match="encoding="):
            lm.load_arpa(path)
        loaded = lm.load_arpa(path, encoding=encoding)
    else:
        loaded = lm.load_arpa(path)
    assert loaded.token_probs([rare]) == approx(model.token_probs([rare]), rel=1e-5)


def test_load_arpa_ignores_text_after_end(load_from_data):
    assert load_from_data(ARPA_TEXT + "“Made for the café’s seminar”\n").order == 2


def test_load_arpa_uses_encoding_argument(tmp_path):
    path, words = tmp_path / "model.arpa", ["Chloé", "José", "Muñoz"]
    lm.NgramModel(2).fit([words]).save_arpa(path)
    path.write_bytes(path.read_text("utf-8").encode("cp1252"))
    assert set(words) < set(lm.load_arpa(path, encoding="cp1252").vocabulary)
    with pytest.raises(lm.InputError, match="not utf-8"):
        lm.load_arpa(path, encoding="utf-8")
    with pytest.raises(lm.InputError, match="encoding='unknown'"):
        lm.load_arpa(path, encoding="unknown")
