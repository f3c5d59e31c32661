"""The catalogue corpora, against NLTK's readers and their published sizes."""

import os
import re
import subprocess
import sys
from collections import Counter

import pytest

import lmcore as lm
from lmcore import corpora
from lmcore.corpora import CATALOGUE, store


@pytest.fixture
def nltk_root(real, monkeypatch):
    """Where NLTK's own reader finds a corpus that we can load."""
    import nltk

    def root(name):
        real(name)
        files = CATALOGUE[name].files + CATALOGUE[name].extras
        path, *extras = [store.locate_file(name, file) for file in files]
        directories = [str(actual.parents[1]) for actual in [path, *extras]]
        monkeypatch.setattr(nltk.data, "path", directories + nltk.data.path)
        return nltk.data.find(f"corpora/{path.stem}/")

    return root


def test_time_machine_counts_match_d2l(real):
    tokens = lm.tokenize(real("time-machine").text, "letters")
    assert (len(tokens), len(set(tokens))) == (32_775, 4_579)
    assert Counter(tokens).most_common(3) == [("the", 2261), ("i", 1267), ("and", 1245)]


def test_brown_matches_nltk_reader(real, nltk_root):
    from nltk.corpus.reader import TaggedCorpusReader
    from nltk.tag import map_tag

    reader = TaggedCorpusReader(nltk_root("brown"), r"c[a-z]\d\d", encoding="ascii")
    expected = list(reader.tagged_sents())
    brown = real("brown")
    assert len(expected) == 57_340
    assert brown.tagged(tags="brown") == expected
    assert brown.sentences == [[word for word, _ in sentence] for sentence in expected]
    coarse = {t: map_tag("brown", "universal", t) for t in {t for s in expected for _, t in s}}
    assert brown.tagged() == [[(word, coarse[tag]) for word, tag in s] for s in expected]
    assert list(brown.documents) == reader.fileids()
    assert brown.text.split() == [word for sentence in brown.sentences for word in sentence]


def test_brown_interns_strings_without_nltk(real):
    real("brown")
    script = (
        "import sys, lmcore; brown = lmcore.load('brown'); brown.tagged();"
        "print(len({id(w) for s in brown.sentences for w in s}), 'nltk' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.split() == ["56057", "False"]


@pytest.mark.parametrize("name", ["brown", "sample-tagged"])
def test_tagged_splits_by_index(real, name):
    corpus = real(name)
    everything = corpus.tagged()
    assert corpus.tagged("test") == everything[9::10]
    assert corpus.tagged("dev") == everything[8::10]
    assert corpus.tagged("train") == [s for i, s in enumerate(everything) if i % 10 < 8]


@pytest.mark.parametrize(
    ("name", "sizes", "tag", "other"),
    [
        ("ewt", {"train": 12_544, "dev": 2_001, "test": 2_077}, "PROPN", ("xpos", "NNP")),
        ("wikineural", {"train": 11_590, "test": 11_597}, "B-MISC", ("entities", "B-PER")),
        ("uner", {"dev": 2_001, "test": 2_077}, "B-ORG", ("entities", "B-PER")),
        ("conll2002", {"train": 8_323, "dev": 1_915, "test": 1_517}, "B-LOC", ("pos", "NC")),
    ],
)
def test_tagged_keeps_published_splits(real, name, sizes, tag, other):
    corpus = real(name)
    assert {split: len(corpus.tagged(split)) for split in sizes} == sizes
    assert tag in {t for sentence in corpus.tagged("test") for _, t in sentence}
    assert other[1] in {t for sentence in corpus.tagged("test", other[0]) for _, t in sentence}
    for split in {"train", "dev"} - set(sizes):
        with pytest.raises(lm.InputError, match=f"has no '{split}' split"):
            corpus.tagged(split)


def test_load_reads_inaugural_addresses(real):
    addresses = real("inaugural").documents
    assert (len(addresses), min(addresses), max(addresses)) == (59, "1789-Washington", "2021-Biden")
    assert "sabbatical—and" in addresses["2005-Bush"]
    assert {c for text in addresses.values() for c in text if not c.isascii()} <= set("‘’“”—…")


def test_load_omits_shakespeare_stage_directions(real):
    plays = real("shakespeare").documents
    assert len(plays) == 8
    assert plays["Macbeth"].startswith("When shall we three meet again\nIn thunder")
    assert "\nA little more than kin, and less than kind." in plays["Hamlet"]  # after an [Aside]
    assert not re.search("(?m)Exeunt|^HAMLET|SCENE|Aside", plays["Hamlet"])


def test_udhr_languages_use_expected_scripts(real):
    import regex

    documents = real("udhr").documents
    scripts = {"Russian": "Cyrillic", "Hindi": "Devanagari", "Chinese": "Han", "Korean": "Hangul"}
    scripts |= {"Japanese": "Hiragana"} | {s: s for s in ("Greek", "Hebrew", "Arabic", "Thai")}
    for language, code in corpora.UDHR_LANGUAGES.items():
        letters = regex.findall(rf"\p{{{scripts.get(language, 'Latin')}}}", documents[code])
        assert len(letters) > len(documents[code]) / 4, language


def test_load_reads_python_docs_as_prose():
    docs = lm.load("python-docs")
    assert docs.builtin
    assert not re.search(r"::=|>>>|\*{4}|={4}|-{4}", docs.text)
    lengths = sorted(map(len, docs.sentences))
    assert sum(lengths) > 40_000
    assert 12 <= lengths[len(lengths) // 2] <= 22
    assert lengths[len(lengths) // 20] >= 3 and lengths[-3] < 100


def test_lexicons_have_published_sizes(real):
    for name in ("stopwords", "opinion-lexicon", "word-similarity"):
        real(name)
    assert len(corpora.stopwords()) == 179 and "the" in corpora.stopwords()
    opinions = corpora.opinion_lexicon()
    assert {side: len(words) for side, words in opinions.items()} == {
        "positive": 2006,
        "negative": 4783,
    }
    assert len(corpora.similarity_pairs("simlex999")) == 999
    pairs = corpora.similarity_pairs("wordsim353")
    assert len(pairs) == 353 and ("tiger", "cat", 7.35) in pairs
    sections = corpora.analogies()
    assert (len(sections), sum(map(len, sections.values()))) == (14, 19_544)
    assert ("man", "woman", "king", "queen") in sections["family"]


def test_wordnet_needs_no_other_package(real):
    real("wordnet")
    wordnet = corpora.wordnet()
    dog, cat = wordnet.synset("dog.n.01"), wordnet.synset("cat.n.01")
    assert dog.path_similarity(cat) == 0.2  # as in NLTK's WordNet how-to
    assert wordnet.morphy("geese") == "goose"


@pytest.mark.skipif(os.name != "posix", reason="NLTK checks ownership on POSIX only")
def test_wordnet_reads_zip_and_reports_permissions(real, tmp_path, monkeypatch):
    import nltk

    real("wordnet")
    monkeypatch.setattr(nltk.data, "path", list(nltk.data.path))
    corpora.fetch("wordnet", tmp_path)
    monkeypatch.setenv("LMCORE_DATA", str(tmp_path))
    archive = tmp_path / "nltk_data/corpora/wordnet.zip"
    if hasattr(nltk.data, "_refuse_file_not_ours"):  # older releases have no such check
        archive.chmod(0o664)
        with pytest.raises(corpora.CorpusUnavailable, match="chmod -R go-w"):
            corpora.wordnet()
        archive.chmod(0o644)
    wordnet = corpora.wordnet()
    assert str(archive) in str(wordnet.root)
    assert wordnet.synset("dog.n.01").lemma_names()[:2] == ["dog", "domestic_dog"]


def test_data_directories_match_nltk_path(tmp_path):
    script = (
        "from lmcore.corpora.store import list_nltk_directories; actual = list_nltk_directories();"
        "import nltk; expected = list_nltk_directories(); assert actual == expected"
    )
    environment = os.environ | {"NLTK_DATA": f"{tmp_path}{os.pathsep}~/more"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
