"""Tokenized documents with a class label each, and their training, development and test splits."""

from collections import Counter
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from lmcore.corpora import splits
from lmcore.corpora.corpus import Corpus, TableCorpus, build_corpus, describe_examples
from lmcore.corpora.format_detection import ContentType
from lmcore.corpora.label_columns import FORMAT_ADVICE
from lmcore.corpora.label_sources import Example, collect_examples
from lmcore.corpora.loading import load, read_file, resolve_source
from lmcore.corpora.source_files import remove_markup
from lmcore.corpora.tables import Column, ColumnKey, normalize_cell
from lmcore.errors import InputError
from lmcore.files import PathLike
from lmcore.progress import track_progress
lazy from lmcore.text.conventions import Conventions, tokenize_sentences

_SPLIT_NAMES = ("train", "dev", "test")


@dataclass(frozen=True)
class Labelled:
    """Tokenized documents with a label each, as `read_labelled` returns them.

    Attributes
    ----------
    corpus : Corpus
        The source.
    documents : list of list of str
        The lower-case tokens of each document.
    labels : list of str
        The label of each document.
    tokenize : callable
        A function that tokenizes a new text in the same way.

    Examples
    --------
    >>> import lmcore as lm
    >>> reviews = lm.read_labelled("sample-reviews")
    >>> reviews.tokenize("A dull mess!")
    ['a', 'dull', 'mess']
    """

    corpus: Corpus
    documents: list[list[str]]
    labels: list[str]
    tokenize: Callable[[str], list[str]]
    # Where the files are named for splits: each document's file, and each file's split.
    file_names: list[str] = field(default_factory=list)
    split_by_file: dict[str, str] = field(default_factory=dict)

    def split(self) -> tuple[Labelled, ...]:
        """Return the training, development and test sets.

        Published splits are kept. Of every ten training documents, the ninth goes to a missing
        development set, and the tenth to a missing test set.

        Returns
        -------
        tuple of Labelled
            The three sets.

        Raises
        ------
        InputError
            If a file is in no split, or a set is missing and a class has fewer than ten documents.

        Examples
        --------
        >>> import lmcore as lm
        >>> reviews = lm.read_labelled("sample-reviews")
        >>> [len(part.labels) for part in reviews.split()]
        [192, 24, 24]
        """
        splits.check_assignment(self.split_by_file)
        names = [self.split_by_file[name] for name in self.file_names] or ["train"] * len(
            self.labels
        )
        train_indices = [index for index, name in enumerate(names) if name == "train"]
        if not train_indices:
            raise InputError(f"{self.corpus.title} has no training split: no name has 'train'.")
        missing = {r: name for r, name in [(8, "dev"), (9, "test")] if name not in names}
        label, count = Counter(self.labels[index] for index in train_indices).most_common()[-1]
        if missing and count < 10:
            raise InputError(f"A split takes 10 texts of each class, and {label} has {count}.")
        for position, index in enumerate(train_indices):
            names[index] = missing.get(position % 10, "train")
        return tuple(
            replace(
                self,
                documents=[d for d, name in zip(self.documents, names) if name == split_name],
                labels=[label for label, name in zip(self.labels, names) if name == split_name],
                file_names=[],
                split_by_file={},
            )
            for split_name in _SPLIT_NAMES
        )

    def __repr__(self) -> str:
        classes = ", ".join(f"{n:,} {label}" for label, n in Counter(self.labels).items())
        return f"{len(self.labels):,} documents: {classes}"


def read_labelled(
    source: Corpus | PathLike,
    *,
    label_column: ColumnKey | None = None,
    text_column: ColumnKey | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Labelled:
    """Read labelled texts as lower-cased documents, one class after another.

    Parameters
    ----------
    source : Corpus, str or path
        A corpus, a catalogue name, a table, or a directory with a file or directory for each class.
    label_column, text_column : str or int, optional
        A heading, or an index from 0. Each is needed only if the table leaves a choice.
    encoding : str, optional
        The encoding of the files at a path. By default it is detected.
    sheet : str, optional
        The sheet to read, if the workbook at a path has several.

    Returns
    -------
    Labelled
        The card of its ``corpus`` names the columns that were read.

    Raises
    ------
    AmbiguousColumnsError
        If several columns could be the labels or the texts.
    InputError
        If a row has no label or no text, or there are fewer than two classes.

    Examples
    --------
    >>> read_labelled("sample-reviews", label_column="label", text_column=1)
    240 documents: 120 positive, 120 negative
    """
    corpus = _load_labelled_corpus(source, label_column, text_column, encoding, sheet)
    if corpus.name == "sentence-polarity" and corpus.citation:
        return _read_polarity(corpus)
    if isinstance(corpus, TableCorpus):
        texts = corpus.labelled_texts
    elif corpus.source_files:
        texts, corpus = collect_examples(corpus.source_files, None, None), copy(corpus)
        corpus.details = describe_examples(texts)
    else:
        raise InputError(f"{corpus.title} has no class labels. {FORMAT_ADVICE}")
    # Alternating labels would put a single class at every tenth index, so classes are grouped.
    classes: dict[str, list[Example]] = {}
    for example in texts.examples:
        classes.setdefault(normalize_cell(example.label), []).append(example)
    if len(classes) < 2:
        raise InputError(f"{corpus.title} has one class, and needs two or more. {FORMAT_ADVICE}")
    examples = [example for group in classes.values() for example in group]
    tokenize = partial(_tokenize_document, corpus)
    return Labelled(
        corpus,
        [tokenize(example.text) for example in track_progress(f"Reading {corpus.title}", examples)],
        [group[0].label for group in classes.values() for _ in group],
        tokenize,
        [example.file_name for example in examples] if texts.split_by_file else [],
        texts.split_by_file,
    )


def list_columns(
    source: Corpus | PathLike, *, encoding: str | None = None, sheet: str | None = None
) -> list[Column]:
    """List the columns of a table.

    Parameters
    ----------
    source, encoding, sheet
        As for `read_labelled`.

    Returns
    -------
    list of Column
        A column's ``key`` selects it as ``label_column`` or ``text_column``. The list is empty
        for a source that is not a table.

    Examples
    --------
    >>> [column.key for column in list_columns("sample-reviews")]
    ['label', 'text']
    """
    return _load_labelled_corpus(source, None, None, encoding, sheet).columns


def _load_labelled_corpus(
    source: Corpus | PathLike,
    label_column: ColumnKey | None,
    text_column: ColumnKey | None,
    encoding: str | None,
    sheet: str | None,
) -> Corpus:
    """Load ``source`` with these columns. A single file is a table, whatever it resembles."""
    if isinstance(source, Corpus):
        if encoding is not None or sheet is not None:
            raise InputError(f"{source.title} is read already. Give encoding and sheet to lm.load.")
    elif isinstance(path := resolve_source(source), Path):
        if path.is_dir():
            options = {"label_column": label_column, "text_column": text_column}
            return load(path, encoding=encoding, sheet=sheet, **options)
        files = read_file(path, encoding, sheet)
        files = {n: file._replace(content_type=ContentType.TABLE) for n, file in files.items()}
        return build_corpus(path.name, files, label_column, text_column)
    else:
        source = load(path)
    if not source.source_files or (label_column is None and text_column is None):
        return source
    previous = source.requested_columns if isinstance(source, TableCorpus) else (None, None)
    keys = [old if new is None else new for old, new in zip(previous, (label_column, text_column))]
    corpus = build_corpus(source.name, source.source_files, keys[0], keys[1])
    corpus.title, corpus.licence, corpus.citation = source.title, source.licence, source.citation
    corpus.builtin = source.builtin
    return corpus


def _tokenize_document(corpus: Corpus, text: str) -> list[str]:
    return corpus.tokenize(remove_markup(text) if isinstance(text, str) else text, lower=True)


def _tokenize_snippet(cut: Callable[[str], list[str]], text: str) -> list[str]:
    return [token for sentence in tokenize_sentences(text, cut, lower=True) for token in sentence]


def _read_polarity(corpus: Corpus) -> Labelled:
    """Read sentence-polarity, which is published in tokens, with its punctuation."""
    texts = {label: corpus.documents[label].split("\n\n") for label in ("positive", "negative")}
    documents = [text.split() for label in texts for text in texts[label]]
    tokenize = partial(_tokenize_snippet, Conventions(documents).tokenize_sentence)
    return Labelled(corpus, documents, [label for label in texts for _ in texts[label]], tokenize)
