"""How each catalogue corpus's files become documents or tagged sentences."""

import re
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
lazy from pydoc_data.topics import topics

lazy import numpy as np

from lmcore.corpora.catalogue import CATALOGUE, File
from lmcore.corpora.corpus import Corpus, TableCorpus, TaggedCorpus
from lmcore.corpora.format_detection import ContentType
from lmcore.corpora.source_files import SourceFile
from lmcore.corpora.store import locate_file, read_members
from lmcore.corpora.tagged import Tagged
lazy from lmcore.corpora.brown import Brown
lazy from lmcore.text.interning import decode_ids
lazy from lmcore.text.reading import read_sentences
lazy from lmcore.text.spans import decode_spans, find_fields, rank_keys

Files = dict[str, bytes]
_PLAYS = {
    "a_and_c.xml": "Antony and Cleopatra",
    "dream.xml": "A Midsummer Night's Dream",
    "hamlet.xml": "Hamlet",
    "j_caesar.xml": "Julius Caesar",
    "macbeth.xml": "Macbeth",
    "merchant.xml": "The Merchant of Venice",
    "othello.xml": "Othello",
    "r_and_j.xml": "Romeo and Juliet",
}


def decode_files(files: Files) -> dict[str, str]:
    return {Path(name).stem: data.decode().replace("\r\n", "\n") for name, data in files.items()}


def _convert_lines_to_paragraphs(text: str) -> str:
    return "\n\n".join(filter(None, map(str.strip, text.split("\n"))))


def read_inaugural(files: Files) -> dict[str, str]:
    # This one address has its dashes and quotation marks in Big5.
    return decode_files(files | {"2005-Bush.txt": files["2005-Bush.txt"].decode("big5").encode()})


def read_udhr(files: Files) -> dict[str, str]:
    return {code: _convert_lines_to_paragraphs(text) for code, text in decode_files(files).items()}


def read_shakespeare(files: Files) -> dict[str, str]:
    """Return the spoken lines, a speech to a paragraph: no speakers' names, no stage directions."""

    def extract_speech(line: ElementTree.Element) -> str:
        return " ".join("".join([line.text or "", *(aside.tail or "" for aside in line)]).split())

    return {
        _PLAYS[name]: "\n\n".join(
            "\n".join(filter(None, map(extract_speech, speech.iter("LINE"))))
            for speech in ElementTree.fromstring(data).iter("SPEECH")
        )
        for name, data in files.items()
    }


def read_glosses(files: Files) -> dict[str, str]:
    """WordNet's definitions and examples, by part of speech."""
    return {
        part: "\n\n".join(re.findall(r" \| (.*\S)", files[f"data.{part}"].decode()))
        for part in ("noun", "verb", "adj", "adv")
    }


def read_polarity(files: Files) -> dict[str, str]:
    """Return the snippets of each side, one to a paragraph."""
    file_by_label = {"negative": "rt-polarity.neg", "positive": "rt-polarity.pos"}
    return {
        label: _convert_lines_to_paragraphs(files[name].decode())
        for label, name in file_by_label.items()
    }


def read_word_lists(files: Files) -> dict[str, str]:
    """Return the lists without their comment lines."""
    return {
        name: re.sub(r"(?m)^[;#].*\n", "", text).strip()
        for name, text in decode_files(files).items()
    }


def read_python_docs(_: Files) -> dict[str, str]:
    """Return the prose of Python's help topics: no headings, tables, grammar rules or code."""

    def is_prose(paragraph: str) -> bool:
        if re.search(r"::=|>>>|^\s*(?:[+|][-= ]|#|def |class \w+[:(])", paragraph, re.M):
            return False
        # Headings, signatures and the rest of the code do not read as sentences.
        line = " ".join(paragraph.split())
        return bool(re.search(r"[a-z]+,? [a-z]+", line) and re.search(r'[.:][)"”]?$', line))

    documents, seen = {}, set()
    for name, topic in sorted(topics.items()):
        paragraphs = []
        for paragraph in re.split(r"\n\s*\n", re.sub(r'(?m)^([-=*~^"])\1{2,}$', "", topic)):
            # Some topics repeat others, which would put test sentences in the training text.
            if paragraph.strip() and paragraph not in seen and is_prose(paragraph):
                seen.add(paragraph)
                paragraphs.append(" ".join(paragraph.split()).removeprefix("* "))
        if paragraphs:
            documents[name] = "\n\n".join(paragraphs)
    return documents


class Plays(Corpus):
    """Sentences run on from one line of verse to the next."""

    @cached_property
    def sentences(self) -> list[list[str]]:
        return read_sentences(re.sub(r"(?<!\n)\n(?!\n)", " ", self.text), self.title)


def _parse_pinned_columns(data: bytes, word: int, tag: int) -> Tagged:
    """Parse a column file whose layout is known, without ``read_tagged``'s checks."""
    starts, lengths, line_offsets = find_fields(data, b"\t" if b"\t" in data else b" ")
    lines, widths = line_offsets[:-1], np.diff(line_offsets)
    sentence_ids = np.cumsum(widths == 0)[widths > max(word, tag)]
    lines = lines[widths > max(word, tag)]
    columns = [decode_spans(data, starts[lines + k], lengths[lines + k]) for k in (0, word, tag)]
    (numbers, number_ids), (words, word_ids), (tags, tag_ids) = columns
    # Where words are numbered, comments and multiword tokens have no plain number.
    is_word = np.array([not word or number.isdigit() for number in numbers])[number_ids]
    keys, pair_ids = rank_keys((word_ids * len(tags) + tag_ids)[is_word])
    pairs = [(words[key // len(tags)], tags[key % len(tags)]) for key in keys.tolist()]
    offsets = np.flatnonzero(np.diff(sentence_ids[is_word], prepend=-1, append=-1))
    return decode_ids(pairs, pair_ids, offsets)


_RAW_TEXT = {
    "time-machine": decode_files,
    "inaugural": read_inaugural,
    "shakespeare": read_shakespeare,
    "udhr": read_udhr,
    "wordnet": read_glosses,
    "word-similarity": read_word_lists,
    "opinion-lexicon": read_word_lists,
    "sentence-polarity": read_polarity,
    "stopwords": read_word_lists,
    "python-docs": read_python_docs,
}
_EWT = {split: f"en_ewt-ud-{split}.conllu" for split in ("train", "dev", "test")}
_UNER = {split: f"en_ewt-ud-{split}.iob2" for split in ("dev", "test")}
_SPANISH = {"train": "esp.train", "dev": "esp.testa", "test": "esp.testb"}
# The file of each part, the column of the words, and the column of each tag set.
_COLUMNS = {
    "ewt": (_EWT, 1, {"upos": 3, "xpos": 4}),
    "wikineural": ({"train": "val.conllu", "test": "test.conllu"}, 1, {"entities": 2}),
    "uner": (_UNER, 1, {"entities": 2}),
    "conll2002": (_SPANISH, 0, {"entities": 2, "pos": 1}),
    "sample-tagged": ({"sample": "sample_tagged.tsv"}, 0, {"upos": 1, "entities": 2}),
}


def _read_files(name: str, paths: dict[File, Path], file_name: str = "") -> Files:
    if name.startswith("sample-"):
        sample = Path(__file__).with_name(f"{name.replace('-', '_')}.tsv")
        return {sample.name: sample.read_bytes()}
    files: Files = {}
    for file, path in paths.items():
        if file.members:
            files.update(read_members(file, path))
        elif file_name in ("", path.name):
            files[path.name] = path.read_bytes()
    return files


def _read_documents(name: str, paths: dict[File, Path]) -> dict[str, str]:
    return _RAW_TEXT[name](_read_files(name, paths))


def _read_part(name: str, paths: dict[File, Path], part: str, tags: Any) -> Tagged:
    file_names, word_column, tag_columns = _COLUMNS[name]
    data = _read_files(name, paths, file_names[part])[file_names[part]]
    return _parse_pinned_columns(data, word_column, tag_columns[tags])


def open_corpus(name: str) -> Corpus:
    """Open a catalogue corpus. Its files are verified now. Only Brown is also parsed now."""
    entry = CATALOGUE[name]
    paths = {file: locate_file(name, file) for file in entry.files}
    corpus: Corpus
    # The readers are partials of module-level functions, so that a corpus can be pickled.
    if name == "brown":
        corpus = Brown(_read_files(name, paths))
    elif name in _COLUMNS:
        parts, _, tag_sets = _COLUMNS[name]
        corpus = TaggedCorpus(name, list(parts), list(tag_sets), partial(_read_part, name, paths))
    elif name.startswith("sample-"):
        texts = decode_files(_read_files(name, paths))
        corpus = TableCorpus(name, {k: SourceFile(v, ContentType.TABLE) for k, v in texts.items()})
    else:
        corpus_class = Plays if name == "shakespeare" else Corpus
        corpus = corpus_class(name, partial(_read_documents, name, paths))
    corpus.title, corpus.licence, corpus.citation = entry.title, entry.licence, entry.citation
    corpus.builtin = not entry.files
    return corpus
