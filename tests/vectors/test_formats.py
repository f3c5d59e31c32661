import gzip
import random
import tracemalloc

import numpy as np
import pytest

from lmcore.errors import InputError
from lmcore.vectors import WordVectors, load_vectors, word_context

GLOVE_TEXT = "the 0.5 -1 2e-3\ncafé 1 2 3\n1984 0 0 0\n# -0.25 0.125 7\n"
WORD2VEC_TEXT = "4 3\n" + GLOVE_TEXT
ROWS = np.array([[0.5, -1, 2e-3], [1, 2, 3], [0, 0, 0], [-0.25, 0.125, 7]], np.float32)


@pytest.fixture
def load(tmp_path):
    def write_and_load(data, **options):
        (tmp_path / "v.txt").write_bytes(data.encode() if isinstance(data, str) else data)
        return load_vectors(tmp_path / "v.txt", **options)

    return write_and_load


@pytest.mark.parametrize("text", [WORD2VEC_TEXT, GLOVE_TEXT], ids=["word2vec", "glove"])
@pytest.mark.parametrize(
    "transform",
    [
        str,
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \n\n"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", "   "),
        lambda text: "My vectors, trained in 2027\n\n" + text,
        lambda text: "Report 2027\n" + text,
    ],
)
def test_load_vectors_reads_file_variants(load, text, transform):
    vectors = load(transform(text))
    assert vectors.words == ["the", "café", "1984", "#"]
    assert (vectors.matrix == ROWS).all()


def test_save_round_trips_exactly(tmp_path):
    words = ["#", "a\xa0b", "\u2028", "किताब", "😀", "<s>", "3", "%s", '"', "\ufeffx", "\x85"]
    rows = np.random.default_rng(0).normal(size=(11, 9)) * 10.0 ** np.arange(-20, 25, 5)
    vectors = WordVectors(words, rows.astype(np.float32))
    vectors.save(tmp_path / "v.txt")
    loaded = load_vectors(tmp_path / "v.txt")
    assert loaded.words == words and (loaded.matrix == vectors.matrix).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float32, float])
def test_save_formats_numbers_as_python_does(tmp_path, dtype):
    rng = np.random.default_rng(0)
    powers_of_ten = 10.0 ** np.arange(-6, 7).astype(dtype)
    edges = [
        powers_of_ten,
        np.nextafter(powers_of_ten, 0),
        np.nextafter(powers_of_ten, np.inf),
        np.linspace(9998, 10_001, 13),
    ]
    special_values = [
        0,
        -0.0,
        1e-45,
        -3e38,
        1e30,
        100.5,
        0.1,
        0.5,
        2**-13,
        1001,
        20,
        -1.0001,
        1.00000001,
    ]
    spread = rng.normal(size=(2000, 13)) * 10 ** rng.uniform(-7, 7, (2000, 13))
    rows = np.vstack([*edges, special_values, spread, spread.round(2)]).astype(dtype)
    WordVectors(map(str, range(len(rows))), np.asfortranarray(rows)).save(path := tmp_path / "v")
    expected = [" ".join(f"{x:.9g}" for x in [i, *row]) for i, row in enumerate(rows.tolist())]
    assert path.read_text().splitlines()[1:] == expected


def test_save_writes_sparse_vectors(tmp_path):
    counts = word_context([["a", "b", "a"]])
    counts.save(tmp_path / "v.txt")
    assert (tmp_path / "v.txt").read_text() == "2 2\na 2 2\nb 2 0\n"


@pytest.mark.parametrize("word", ["new york", "a\nb", "a\tb", "a\rb", "", "\0", "\ud800"])
def test_save_rejects_unloadable_word(tmp_path, word):
    (path := tmp_path / "v.txt").write_text("old")
    with pytest.raises(InputError, match="Cannot save the word"):
        WordVectors(["a", word], np.eye(2)).save(path)
    assert path.read_text() == "old"


def test_load_vectors_reads_glove_spaces_and_duplicates(load):
    vectors = load("a 1 2\n. . . 3 4\nat name@example.com 5 6\na 7 8\n")
    assert vectors.words == ["a", ". . .", "at name@example.com"]
    assert vectors.matrix.tolist() == [[1, 2], [3, 4], [5, 6]]


@pytest.mark.parametrize("header", ["word\t0\t1", "\t0\t1", "Token 1 2", "word\tx\ty", "\tx\ty"])
def test_load_vectors_skips_column_headings(load, header):
    vectors = load(header + "\nword\t0.5\t1.5\nb\t0.0\t1.0\n")
    assert vectors.words == ["word", "b"] and vectors["word"].tolist() == [0.5, 1.5]


def test_load_vectors_reads_numeric_words_under_header(load):
    assert load("2 1\n7 0.5\n8 0.25\n").words == ["7", "8"]


@pytest.mark.parametrize("header", ["2 2\n", ""])
def test_load_vectors_rejects_truncated_line(load, header):
    full_text = header + "a 0.1 0.2\nb 0.3 1.5e-05\n"
    for end in range(full_text.index("b") + 1, full_text.index("1.5e") + 1):
        with pytest.raises(InputError):
            load(full_text[:end])
    assert load(full_text[:-5], limit=1).words == ["a"]


@pytest.mark.parametrize("word", ["café", "книга", "机器", "a机", "a😀"])
def test_load_vectors_replaces_truncated_character(load, word):
    vectors = load(b"2 1\n" + word.encode()[:-1] + b" 0.5\nb 1\n")
    assert vectors.words == [word[:-1] + "\ufffd", "b"]


def test_save_compresses_gz_path(tmp_path):
    vectors = WordVectors(["a"], [[1, 2]])
    vectors.save(path := tmp_path / "v.txt.gz")
    assert gzip.decompress(path.read_bytes()) == b"1 2\na 1 2\n"
    assert load_vectors(path)["a"].tolist() == [1, 2]
    path.write_text("1 2\nb 3 4\n")  # plain text, as the first release wrote under this name
    assert load_vectors(path).words == ["b"]
    with pytest.raises(InputError, match="cannot be saved as \\.zip"):
        vectors.save(tmp_path / "v.zip")


def test_load_vectors_stops_at_limit(load):
    assert load("2000000000 3\n" + GLOVE_TEXT + "rubbish", limit=2).words == ["the", "café"]
    assert len(load(WORD2VEC_TEXT, limit=100)) == 4


@pytest.mark.parametrize(
    "data, message",
    [
        ("", "empty"),
        ("0 3\n", "no words"),
        ("5 3\n" + GLOVE_TEXT, "declares 5 words, but it has 4"),
        ("3 3\n" + GLOVE_TEXT, "declares 3 words"),
        (WORD2VEC_TEXT[:-9], "Line 5 has 1 numbers"),
        (GLOVE_TEXT + "x 1 2 3 4", "Line 5 has 4 numbers"),
        (GLOVE_TEXT + "x", "Line 5 has 0 numbers"),
        (WORD2VEC_TEXT.replace("0.5", "0,5"), "Line 2 has '0,5'"),
        (GLOVE_TEXT.replace("0.5 -1", "x y"), "Line 1 has 'x'"),
        (WORD2VEC_TEXT.replace(" 7", " nan"), "Line 5 has 'nan'"),
        (WORD2VEC_TEXT.replace(" 7", " 1e99"), "Line 5 has '1e99'"),
        (GLOVE_TEXT.replace(" ", ","), "not commas"),
        (WORD2VEC_TEXT.encode("cp1252"), "Line 3 is not UTF-8"),
        (gzip.compress(WORD2VEC_TEXT.encode(), mtime=0)[:-12], "ended before"),
        (b"PK\3\4\0\0", "Unpack"),
        ("0.1\t0.2\t0.3\n0.4\t0.5\t0.6\n", "numbers but no words"),
        ("1 2 3\n4 5 6\n", "numbers but no words"),
        ("Wort 0 1\nder 0.5 0.25\n", "headings or a vector"),
        (b"1 3\nthe " + ROWS[0].tobytes(), r"\.bin"),
        ("999999999999 300\n", "over the limit"),
        ("2 999999999\n", "dimensions"),
    ],
)
def test_load_vectors_rejects_malformed_file(load, data, message):
    with pytest.raises(InputError, match=message):
        load(data)


def test_load_vectors_does_not_preallocate_declared_size(load):
    load(WORD2VEC_TEXT)
    tracemalloc.start()
    with pytest.raises(InputError, match="truncated"):
        load("200000000 3\n" + GLOVE_TEXT)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000


@pytest.mark.filterwarnings("error")
def test_load_vectors_loads_or_rejects_fuzzed_file(load):
    rng, rejected_count = random.Random(0), 0
    for _ in range(1000):
        data = bytearray(
            rng.choice([WORD2VEC_TEXT, GLOVE_TEXT]).encode(rng.choice(["utf-8", "utf-16"]))
        )
        for _ in range(rng.randint(1, 3)):
            index = rng.randrange(len(data))
            data[index : index + rng.randrange(4)] = rng.choices(b" \n\t\x0b\x1c\0\xff-.e9x_", k=2)
        try:
            vectors = load(bytes(data[: rng.choice([None, rng.randrange(len(data))])]))
            assert np.isfinite(vectors.matrix).all()
        except InputError as error:
            assert "v.txt" in str(error)
            rejected_count += 1
    assert 500 < rejected_count < 1000


def test_vector_files_round_trip_through_gensim(tmp_path, load, peers):
    words = ["the", "café", "1984", "#"]
    WordVectors(words, ROWS).save(path := tmp_path / "saved.txt")
    answer = peers.call("gensim.load_and_save_vectors", path=path)
    assert answer["words"] == words and (np.array(answer["matrix"], np.float32) == ROWS).all()
    with_header, without_header = map(load, answer["files"])
    for loaded in with_header, without_header:
        assert loaded.words == words and (loaded.matrix == ROWS).all()
