"""A corpus: named documents, read when first needed, and the card that describes them."""

import re
import sys
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from itertools import chain
from reprlib import repr as brief
from typing import Any

from lmcore.corpora import splits
from lmcore.corpora.format_detection import (
    ContentType,
    UnsupportedFormatError,
    detect_content_type,
)
from lmcore.corpora.label_columns import check_row_widths
from lmcore.corpora.label_sources import (
    LabelledTexts,
    collect_examples,
    is_fasttext,
    parse_source_table,
)
from lmcore.corpora.lesson_requirements import MIN_WORD_COUNT, describe_shortfall
from lmcore.corpora.source_files import SourceFile, extract_prose, parse_source_file, remove_markup
from lmcore.corpora.tables import Column, ColumnKey
from lmcore.corpora.tagged import AmbiguousLayoutError, Tagged, parse_tagged
from lmcore.decoding import check_size, clean_text
from lmcore.errors import InputError, ShapeError
from lmcore.progress import show_elapsed_time
from lmcore.table import to_html
lazy from lmcore.text.conventions import Conventions, tokenize_sentences
lazy from lmcore.text.interning import Interned, decode_ids, intern_tokens
lazy from lmcore.text.normalization import lower_case
lazy from lmcore.text.reading import pause_garbage_collection, read_sentences
lazy from lmcore.text.tokenizers import words


class Corpus:
    """A named collection of documents, which displays as a card with its size and licence.

    Create one with `load`, `Corpus.from_text` or `Corpus.from_bytes`.

    Parameters
    ----------
    name : str
        The name on the card.
    read : callable
        A function that returns the text of each document, by name. It is called at the first use.

    Attributes
    ----------
    documents : dict of str to str
        The text of each document, by name.
    text : str
        All the documents, separated by blank lines.
    sentences, lowered : list of list of str
        The tokens of each sentence, with case preserved and in lower case.

    Examples
    --------
    >>> import lmcore as lm
    >>> corpus = lm.Corpus.from_text("It ran. It stopped.")
    >>> corpus.lowered
    [['it', 'ran'], ['it', 'stopped']]
    """

    def __init__(self, name: str, read: Callable[[], dict[str, str]]) -> None:
        self.name = self.title = name
        self.licence = "Your own text"
        self.citation = ""
        self.builtin = False
        self.note = ""  # A warning for the card.
        self.details = ""  # How the files were read, for the card.
        self.source_files: Mapping[str, SourceFile] = {}  # Empty for most catalogue corpora.
        self.columns: list[Column] = []
        self.label_column: ColumnKey | None = None
        self.text_column: ColumnKey | None = None
        self._read = read
        self._parsed: dict[tuple[str, str | int | None], Tagged] = {}

    @staticmethod
    def from_text(
        text: str,
        name: str = "pasted text",
        *,
        label_column: ColumnKey | None = None,
        text_column: ColumnKey | None = None,
    ) -> Corpus:
        """Create a corpus from a string.

        Parameters
        ----------
        text : str
            Prose, a table of labelled texts, or tagged words.
        name : str, default "pasted text"
            The name on the card.
        label_column, text_column : str or int, optional
            The columns of a table, each as a heading or an index from 0.

        Returns
        -------
        Corpus
            The corpus.

        Raises
        ------
        InputError
            If `text` is empty, too large, or in an unsupported format.

        Examples
        --------
        >>> import lmcore as lm
        >>> corpus = lm.Corpus.from_text("It ran. It stopped.")
        >>> len(corpus.sentences)
        2
        """
        if not isinstance(text, str):
            raise ShapeError(f"text must be a string, like 'It ran.', but got {brief(text)}.")
        check_size(len(text), name)
        text = clean_text(text, name)
        files = {name: SourceFile(text, detect_content_type(text, name))}
        return build_corpus(name, files, label_column, text_column, min_word_count=0)

    @staticmethod
    def from_bytes(
        data: bytes | memoryview,
        name: str = "uploaded file",
        *,
        encoding: str | None = None,
        label_column: ColumnKey | None = None,
        text_column: ColumnKey | None = None,
        sheet: str | None = None,
    ) -> Corpus:
        """Create a corpus from the contents of a file.

        Parameters
        ----------
        data : bytes
            The contents.
        name : str, default "uploaded file"
            The file name, whose extension gives the format.
        encoding : str, optional
            The encoding of a text file. By default it is detected.
        label_column, text_column : str or int, optional
            The columns of a table, each as a heading or an index from 0.
        sheet : str, optional
            The sheet to read, if a workbook has several.

        Returns
        -------
        Corpus
            The corpus.

        Raises
        ------
        InputError
            If `data` is empty, damaged or too large, or its encoding or sheet is ambiguous.

        Examples
        --------
        >>> import lmcore as lm
        >>> lm.Corpus.from_bytes(b"It ran.", "story.txt").text
        'It ran.'
        """
        if not isinstance(data, bytes | bytearray | memoryview):
            raise ShapeError(f"data must be a file's bytes, but got {brief(data)}.")
        check_size(len(data), name)
        files = {name: parse_source_file(bytes(data), name, encoding, sheet)}
        return build_corpus(name, files, label_column, text_column)

    @cached_property
    def documents(self) -> dict[str, str]:
        """The text of each document, by name."""
        return self._read()

    @cached_property
    def text(self) -> str:
        """All the documents, with a blank line between them."""
        return "\n\n".join(self.documents.values())

    @cached_property
    def sentences(self) -> list[list[str]]:
        """Each sentence as a list of tokens. Case is kept."""
        return read_sentences(self.text, self.title)

    @cached_property
    def lowered(self) -> list[list[str]]:
        """The sentences in lower case."""
        words, ids, offsets = self._interned
        with pause_garbage_collection():
            return decode_ids([sys.intern(lower_case(word)) for word in words], ids, offsets)

    @cached_property
    def _interned(self) -> Interned:
        return intern_tokens(self.sentences)

    def split(self, text: str, lower: bool = False) -> list[list[str]]:
        """Split new text into sentences of tokens, by this corpus's conventions.

        Parameters
        ----------
        text : str
            The new text.
        lower : bool, default False
            Whether to match `lowered` in place of `sentences`.

        Returns
        -------
        list of list of str
            The tokens of each sentence.

        Examples
        --------
        >>> import lmcore as lm
        >>> corpus = lm.Corpus.from_text("It ran. It stopped.")
        >>> corpus.split("We ran. We hid.")
        [['We', 'ran'], ['We', 'hid']]
        """
        return tokenize_sentences(text, self._sentence_tokenizer, lower)

    def tokenize(self, text: str, lower: bool = False) -> list[str]:
        """Split new text into tokens, by this corpus's conventions.

        Parameters
        ----------
        text : str
            The new text.
        lower : bool, default False
            Whether to match `lowered` in place of `sentences`.

        Returns
        -------
        list of str
            The tokens of all the sentences.

        Examples
        --------
        >>> import lmcore as lm
        >>> corpus = lm.Corpus.from_text("It ran. It stopped.")
        >>> corpus.tokenize("We ran.", lower=True)
        ['we', 'ran']
        """
        return list(chain.from_iterable(self.split(text, lower)))

    @cached_property
    def _sentence_tokenizer(self) -> Callable[[str], list[str]]:
        return words

    def tagged(self, split: str | None = None, tags: str | int | None = None) -> Tagged:
        """Return the sentences as (word, tag) pairs.

        Files that are named for splits are the splits. Otherwise, of every ten sentences eight are
        for training, the ninth is dev and the tenth is test.

        Parameters
        ----------
        split : {"train", "dev", "test"}, optional
            The split. By default all the sentences are returned.
        tags : str or int, optional
            The name of a tag set or, for a user's file, a column index from 0.

        Returns
        -------
        list of list of (str, str)
            The tagged sentences.

        Raises
        ------
        InputError
            If the corpus has no tags, or lacks the split or the tag set.

        Examples
        --------
        >>> import lmcore as lm
        >>> len(lm.load("sample-tagged").tagged("test", "upos"))
        36
        """
        remainders = {None: range(10), "train": range(8), "dev": [8], "test": [9]}
        if split not in remainders:
            raise InputError(f"There is no split {split!r}. Choose from ['train', 'dev', 'test'].")
        if split and (split_by_part := splits.assign(self._list_parts())):
            splits.check_assignment(split_by_part)
            if split not in (names := list(dict.fromkeys(split_by_part.values()))):
                raise InputError(f"{self.title} has no {split!r} split. Choose from {names}.")
            parts = [part for part in split_by_part if split_by_part[part] == split]
            return [s for part in parts for s in self._get_tagged_part(part, tags)]
        sentences = [s for part in self._list_parts() for s in self._get_tagged_part(part, tags)]
        if not (selected := [s for i, s in enumerate(sentences) if i % 10 in remainders[split]]):
            raise InputError(
                f"A {split} split takes 10 sentences, and {self.title} has {len(sentences)}."
            )
        return selected

    def _list_parts(self) -> list[str]:
        return list(self.documents)

    def _get_tagged_part(self, part: str, tags: str | int | None) -> Tagged:
        if (part, tags) not in self._parsed:
            self._parsed[part, tags] = self._parse_part(part, tags)
        return self._parsed[part, tags]

    def _parse_part(self, part: str, tags: str | int | None) -> Tagged:
        if self.citation:
            raise InputError(
                f"{self.title} has no tags. The tagged corpora are brown, ewt, wikineural, uner, "
                "conll2002 and sample-tagged."
            )
        text = self.source_files[part].text if self.source_files else self.documents[part]
        try:
            return _parse_user_tags({part: text}, part, tags)
        except InputError as error:
            raise InputError(
                f"This needs tagged text, with one word and its tag on each line.\n{error}"
            ) from None

    @property
    def size(self) -> str:
        """The size as the card gives it. How many tokens raw text has depends on the tokenizer."""
        return f"{len(self.text):,} characters"

    def __repr__(self) -> str:
        lines = [f"{self.title}: {self.size}. {self.licence}.", self.details, self.note]
        return "\n".join(filter(None, lines))

    def _repr_html_(self) -> str:
        # Colours are inherited or translucent, so that they suit light and dark themes alike.
        name = f" <code>{to_html(self.name)}</code>" if self.name != self.title else ""
        credit = f"{self.citation}. Licence: {self.licence}." if self.citation else self.licence
        note = re.sub("`(.+?)`", r"<code>\1</code>", to_html(self.note))
        rows = [f"<b>{to_html(self.title)}</b>{name}", self.size, to_html(credit)]
        rows += [to_html(self.details), note]
        colour = "230,159,0" if self.note else "86,180,233"
        return (
            f'<div style="border-left:4px solid rgb({colour});background:rgba({colour},0.12);'
            'padding:8px 14px;max-width:46em;font-size:15px;line-height:1.5">'
            f"{''.join(f'<div>{row}</div>' for row in rows if row)}</div>"
        )


class TaggedCorpus(Corpus):
    """A corpus that comes cut into tokens, each with a tag.

    ``read(part, tags)`` gives the sentences of one of the ``parts``, which are the documents.
    ``tag_sets`` starts with the default. It is empty for a user's file, whose reader decides.
    """

    def __init__(
        self, name: str, parts: list[str], tag_sets: list[str], read: Callable[[str, Any], Tagged]
    ) -> None:
        super().__init__(name, self._join_words)
        self.tag_sets, self._names, self._read_part = tag_sets, parts, read

    def _list_parts(self) -> list[str]:
        return self._names

    def _parse_part(self, part: str, tags: str | int | None) -> Tagged:
        if self.tag_sets and tags is None:
            return self._get_tagged_part(part, self.tag_sets[0])
        if self.tag_sets and tags not in self.tag_sets:
            raise InputError(f"{self.title} has no {tags!r} tags. Choose from {self.tag_sets}.")
        return self._read_part(part, tags)

    def _get_words(self, part: str) -> list[list[str]]:
        return [
            [sys.intern(word) for word, _ in sentence]
            for sentence in self._get_tagged_part(part, None)
        ]

    def count_sentences(self) -> list[int]:
        """Return the number of sentences in each document."""
        return [len(self._get_words(part)) for part in self._names]

    def _join_words(self) -> dict[str, str]:
        return {part: "\n".join(map(" ".join, self._get_words(part))) for part in self._names}

    @cached_property
    def sentences(self) -> list[list[str]]:
        """Each sentence in the corpus's own tokens."""
        return [sentence for part in self._names for sentence in self._get_words(part)]

    @cached_property
    def _sentence_tokenizer(self) -> Callable[[str], list[str]]:
        return Conventions(self._interned).tokenize_sentence

    @property
    def size(self) -> str:
        lengths = [len(s) for part in self._names for s in self._get_tagged_part(part, None)]
        return f"{len(lengths):,} sentences, {sum(lengths):,} tokens"


class UserTaggedCorpus(TaggedCorpus):
    """A user's tagged files. An error is raised at once, but an ambiguity waits for ``tags``."""

    def __init__(self, name: str, texts: Mapping[str, str]) -> None:
        super().__init__(name, list(texts), [], partial(_parse_user_tags, texts))
        self._line_count = 0
        try:
            for file_name in texts:
                self._get_tagged_part(file_name, None)
        except AmbiguousLayoutError as error:
            self.note = str(error)
            self._line_count = sum(text.rstrip().count("\n") + 1 for text in texts.values())

    @property
    def size(self) -> str:
        return f"{self._line_count:,} lines" if self._line_count else super().size


class TableCorpus(Corpus):
    """Tables of labelled texts. They are running text only if ``text_column`` is given."""

    def __init__(
        self,
        name: str,
        files: Mapping[str, SourceFile],
        label_column: ColumnKey | None = None,
        text_column: ColumnKey | None = None,
    ) -> None:
        super().__init__(name, self._read_text_column)
        self.source_files, self.requested_columns = files, (label_column, text_column)
        self.label_column, self.text_column = label_column, text_column
        largest = max(files, key=lambda file_name: len(files[file_name].text))
        if not is_fasttext(files[largest]):
            table = parse_source_table(largest, files[largest], label_column, text_column)
            self.columns = table.list_columns()
            for key, parameter in [(label_column, "label_column"), (text_column, "text_column")]:
                if key is not None:
                    table.find_column(key, parameter)
        try:
            self.details = describe_examples(self.labelled_texts)
        except InputError as error:
            self.note = str(error)
        else:
            if columns := self.labelled_texts.columns:
                self.label_column, self.text_column = (column.key for column in columns)

    @cached_property
    def labelled_texts(self) -> LabelledTexts:
        """The label and the text of each row."""
        return collect_examples(self.source_files, *self.requested_columns)

    def _read_text_column(self) -> dict[str, str]:
        if (text_column := self.requested_columns[1]) is None:
            raise UnsupportedFormatError(
                f"{self._list_parts()[0]} is a table, and only the classifiers can use it as it "
                "is. To use one column as running text, give `lm.load` its `text_column=`."
            )
        documents = {}
        for name, file in self.source_files.items():
            check_row_widths(table := parse_source_table(name, file, *self.requested_columns))
            index = table.find_column(text_column, "text_column")
            documents[name] = "\n\n".join(remove_markup(row.get_cell(index)) for row in table.rows)
        return documents

    def _list_parts(self) -> list[str]:
        return list(self.source_files)

    @property
    def size(self) -> str:
        return f"{sum(len(file.text) for file in self.source_files.values()):,} characters"


def describe_examples(texts: LabelledTexts) -> str:
    """Describe for the card where the labels, the texts and the splits come from."""
    split_names = set(texts.split_by_file.values())
    if len(split_names) < 2 or "" in split_names:
        return texts.description
    names = [name for name in ("train", "dev", "test") if name in split_names]
    return f"{texts.description} Published splits: {', '.join(names)}."


def _parse_user_tags(texts: Mapping[str, str], name: str, tags: str | int | None) -> Tagged:
    """Parse the file ``name``, with the tags that have this name or are in this column."""
    try:
        if isinstance(tags, str):
            return parse_tagged(texts[name], name, tag_set=tags)
        return parse_tagged(texts[name], name, tag_column=tags)
    except AmbiguousLayoutError as error:
        raise AmbiguousLayoutError(
            f"{error} `lm.read_tagged` takes both columns, and `corpus.tagged` takes the tag's, "
            "as in `tags=2`."
        ) from None


def build_corpus(
    name: str,
    files: Mapping[str, SourceFile],
    label_column: ColumnKey | None = None,
    text_column: ColumnKey | None = None,
    min_word_count: int = MIN_WORD_COUNT,
) -> Corpus:
    """Make a corpus of a user's ``files``, with a card that says how they were read."""
    content_types = {file.content_type for file in files.values()}
    size = sum(len(file.text) for file in files.values())
    corpus: Corpus
    if label_column is not None or text_column is not None or content_types == {ContentType.TABLE}:
        with show_elapsed_time(f"Parsing {name}", size > 10_000_000):
            corpus = TableCorpus(name, files, label_column, text_column)
    elif ContentType.TAGGED in content_types:
        corpus = UserTaggedCorpus(name, {path: file.text for path, file in files.items()})
    else:
        with show_elapsed_time(f"Cleaning {name}", size > 30_000_000):
            prose = {path: extract_prose(file.text) for path, file in files.items()}
        if not any(text.strip() for text, _ in prose.values()):
            raise InputError(f"{name} is empty, but for markup or Project Gutenberg's licence.")
        corpus = Corpus(name, partial(dict, {path: text for path, (text, _) in prose.items()}))
        if removed := sorted({item for _, items in prose.values() for item in items}):
            corpus.details = f"Removed from the text: {', '.join(removed)}."
        corpus.note = describe_shortfall(corpus.text, min_word_count)
    corpus.source_files = files
    notes = [corpus.note, *[file.note for file in files.values() if file.note][:5]]
    if code_pages := sorted({file.detected_code_page for file in files.values()} - {""}):
        notes.append(
            f"Read as {' and '.join(code_pages)}, which is a guess. If letters look wrong, save "
            "the text as UTF-8, or give `lm.load` its `encoding=`."
        )
    corpus.note = " ".join(filter(None, notes))
    return corpus
