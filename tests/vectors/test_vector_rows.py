"""The first and last rows of a vector file, and the pairing of words with rows."""

import pandas as pd
import pytest

import lmcore as lm

BODY = "cat 0.5 1.5 2.5\ndog 1.0 2.0 3.0\nfox 4.0 5.0 6.25"


def load_text(directory, text):
    path = directory / "vectors.txt"
    path.write_text(text)
    return lm.load_vectors(path)


@pytest.mark.parametrize("header", ["", "3 3\n", "Vectors\n3 3\n", "My vectors\n", "0 1 2\n"])
def test_load_vectors_reads_file_without_final_newline(tmp_path, header):
    vectors = load_text(tmp_path, header + BODY)
    assert vectors.words == ["cat", "dog", "fox"]
    assert vectors["fox"].tolist() == [4, 5, 6.25]


@pytest.mark.parametrize("first_row", ["the", "the 0.5", "the 7", "the 0.5 0.25", "0.1 0.2 0.3"])
@pytest.mark.parametrize(("title", "line_number"), [("", 1), ("My vectors\n", 2)])
def test_load_vectors_rejects_short_first_row(tmp_path, first_row, title, line_number):
    with pytest.raises(lm.InputError, match=f"Line {line_number} has [012] numbers"):
        load_text(tmp_path, f"{title}{first_row}\n{BODY}\n")


def test_word_vectors_pairs_pandas_words_and_rows_by_index():
    frame = pd.DataFrame({"word": ["cat", "dog"], "x": [1.0, 2.0]})
    assert lm.WordVectors(frame.word[::-1], frame[["x"]])["cat"].tolist() == [1]
    assert lm.WordVectors(frame.word[::-1], frame.set_index("word"))["cat"].tolist() == [1]
