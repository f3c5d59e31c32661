"""The reader's defaults on published corpora, against NLTK's readers and the published sizes."""

import os
import zipfile
from pathlib import Path

import pytest
from nltk.corpus.reader import ConllCorpusReader

import lmcore as lm
from lmcore.corpora.tagged import parse_tagged, read_tagged
from lmcore.decoding import decode_text


def data_file(name):
    path = Path(os.environ.get("LMCORE_DATA", ""), name)
    if not path.is_file():
        pytest.skip(f"LMCORE_DATA does not hold {name}")
    return path


def nltk_sentences(text, columns, directory, monkeypatch, separator=None):
    """NLTK knows no comments or document marks, so they are taken out for it."""
    lines = [line for line in text.split("\n") if not line.startswith(("# ", "-DOCSTART-"))]
    (directory / "plain").write_text("\n".join(lines), encoding="utf-8", newline="\n")
    monkeypatch.setattr("nltk.data.path", [str(directory)])
    reader = ConllCorpusReader(str(directory), ["plain"], columns, separator=separator)
    return [sentence for sentence in reader.tagged_sents() if sentence]


def test_read_tagged_matches_ewt_sentence_count():
    sentences = []
    for split in ["train", "dev", "test"]:
        sentences += read_tagged(data_file(f"ud-english-ewt/en_ewt-ud-{split}.conllu"))
    assert len(sentences) == 16_622
    assert len({tag for sentence in sentences for _, tag in sentence}) == 17


@pytest.mark.parametrize(
    ("name", "split", "file"),
    [
        ("ewt", "dev", "ud-english-ewt/en_ewt-ud-dev.conllu"),
        ("wikineural", "test", "wikineural-en/test.conllu"),
        ("uner", "test", "uner-english-ewt/en_ewt-ud-test.iob2"),
    ],
)
def test_catalogue_reader_matches_read_tagged(name, split, file):
    assert lm.load(data_file(file)).tagged() == lm.load(name).tagged(split)


def test_ewt_words_spell_each_sentence():
    path = data_file("ud-english-ewt/en_ewt-ud-dev.conllu")
    lines = path.read_text(encoding="utf-8").split("\n")
    texts = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
    spelled = ["".join(word for word, _ in sentence) for sentence in read_tagged(path)]
    assert spelled == ["".join(text.split()) for text in texts]


@pytest.mark.parametrize(
    "name", ["wikineural-en/val.conllu", "uner-english-ewt/en_ewt-ud-dev.iob2"]
)
def test_indexed_entity_files_match_nltk(name, tmp_path, monkeypatch):
    path = data_file(name)
    text = path.read_text(encoding="utf-8")
    expected = nltk_sentences(text, ["ignore", "words", "pos"], tmp_path, monkeypatch, "\t")
    assert read_tagged(path) == expected


@pytest.mark.parametrize("name", ["esp.testb", "ned.testa"])
def test_conll_2002_matches_nltk(name, tmp_path, monkeypatch):
    with zipfile.ZipFile(data_file("nltk_data/corpora/conll2002.zip")) as archive:
        text = decode_text(archive.read(f"conll2002/{name}"), name)
    entities = nltk_sentences(text, ["words", "ignore", "pos"], tmp_path, monkeypatch)
    assert parse_tagged(text, name) == entities
    parts_of_speech = nltk_sentences(text, ["words", "pos"], tmp_path, monkeypatch)
    assert parse_tagged(text, name, tag_column=1) == parts_of_speech
