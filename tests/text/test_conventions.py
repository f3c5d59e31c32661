"""New text is cut as its corpus was: checked by retyping sentences that were held out."""

import re
import unicodedata

import pytest

import lmcore as lm
from lmcore.corpora import CATALOGUE
from lmcore.corpora.store import locate_file
from lmcore.text.conventions import Conventions, tokenize_sentences


def retype(tokens, curly=False):
    """A sentence as a person would type it, with no spaces round punctuation."""
    text = " ".join(tokens)
    text = re.sub(r"([?!;]) \1", r"\1", text)
    text = re.sub(r'" (.*?) "', r"`` \1 ''", text)
    text = re.sub(r"`` ?", "“", re.sub(r" ?''", "”", text))
    text = re.sub(r" ([.,;:?!%)\]]|n't|'(?:s|m|d|re|ve|ll))(?!\w)", r"\1", text)
    text = re.sub(r"([(\[$£¿]) ", r"\1", text)
    if curly:
        return unicodedata.normalize("NFD", text.replace("'", "’"))
    return re.sub("[“”]", '"', text)


@pytest.mark.parametrize(
    ("name", "share"),
    [("brown", 0.97), ("wikineural", 0.97), ("conll2002", 0.9), ("sample-tagged", 0.97)],
)
@pytest.mark.parametrize("curly", [False, True])
def test_tokenize_recovers_held_out_tokens(real, name, share, curly):
    sentences = real(name).sentences
    cut = Conventions([s for i, s in enumerate(sentences) if i % 10 != 9]).tokenize_sentence
    held_out = sentences[9::10][:1500]
    right = [sum(tokenize_sentences(retype(s, curly), cut, False), []) == s for s in held_out]
    assert sum(right) / len(right) >= share


def test_tokenize_matches_web_treebank_annotation(real):
    corpus = real("ewt")
    cut = Conventions([[word for word, _ in s] for s in corpus.tagged("train")]).tokenize_sentence
    file = locate_file("ewt", CATALOGUE["ewt"].files[2])
    raw = re.findall("^# text = (.*)$", lm.read_text(file), re.M)
    gold = [[word for word, _ in s] for s in corpus.tagged("test")]
    right = [
        sum(tokenize_sentences(r, cut, False), []) == s for r, s in zip(raw, gold, strict=True)
    ]
    assert sum(right) / len(right) >= 0.85  # web text, in which they also mended typing slips


@pytest.mark.parametrize(
    ("name", "typed", "tokens"),
    [
        ("brown", "said Mr. Smith", "said Mr. Smith"),
        ("brown", "a well-known u.s. firm paid 1,000.", "a well-known u.s. firm paid 1,000 ."),
        ("brown", 'He said "no" to me.', "He said `` no '' to me ."),
        ("brown", "“I don’t”—Zork’s $5 isn’t 5%?", "`` I don't '' -- Zork's $5 isn't 5% ? ?"),
        ("brown", "<s> the <unk> </s>", "<s> the <unk> </s>"),
        ("ewt", "Zork's well-known e-mail didn’t.", "Zork 's well - known e-mail did n't ."),
        ("wikineural", "John F. Kennedy’s “aide”.", 'John F. Kennedy \'s " aide " .'),
        ("wikineural", "Jean-Paul Sartre left the U.S.", "Jean-Paul Sartre left the U.S."),
        ("sample-tagged", "She can't pay $5.", "She ca n't pay $ 5 ."),
        ("python-docs", "<s> I don’t, Mr. Li.", "<s> I don't Mr Li"),
    ],
)
def test_tokenize_follows_corpus_conventions(real, name, typed, tokens):
    corpus = real(name)
    assert corpus.tokenize(typed) == tokens.split()
    assert corpus.tokenize(typed, lower=True) == tokens.lower().split()


def test_tokenize_follows_tagged_file_conventions():
    words = unicodedata.normalize("NFD", "L’ été arrive . L’ homme l’ aime aujourd’hui .").split()
    rows = "".join(f"{word}\tX\n" + "\n" * (word == ".") for word in words)
    corpus = lm.Corpus.from_bytes(rows.encode(), "fr.conll")
    assert corpus.split("L'été arrive. L'homme l'aime aujourd'hui.") == corpus.sentences


@pytest.mark.parametrize(
    "saved",
    [
        "La liberté n'est pas finie.",
        "La liberte\u0301 n’est pas finie.",
        "La li\u00adber\u00adté nʼest pas ﬁnie.",
        "\u200eLa liber\u2060té n´est pas finie.",
    ],
)
def test_tokenize_normalizes_equivalent_spellings(saved):
    corpus = lm.Corpus.from_text(saved)
    assert corpus.sentences == corpus.split(saved) == [["La", "liberté", "n'est", "pas", "finie"]]
    assert corpus.text == saved


@pytest.mark.parametrize("tokenizer", ["words", "letters", "treebank"])
def test_tokenize_ignores_soft_hyphen(tokenizer):
    assert lm.tokenize("co\u00adoperate", tokenizer) == ["cooperate"]
