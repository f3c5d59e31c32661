"""Collect labelled texts from tables, fastText files, or a file or directory for each class."""

from collections import Counter
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from lmcore.corpora import splits
from lmcore.corpora.format_detection import FASTTEXT_LABEL, ContentType
from lmcore.corpora.gutenberg import remove_boilerplate
from lmcore.corpora.label_columns import (
    MAX_LABEL_LENGTH,
    apply_header,
    check_row_widths,
    select_columns,
)
from lmcore.corpora.source_files import SourceFile
from lmcore.corpora.tables import (
    DELIMITERS,
    TABLE_EXTENSIONS,
    Column,
    ColumnKey,
    ParsedTable,
    normalize_cell,
    parse_table,
    quote_cell,
)
from lmcore.documents import get_extension
from lmcore.errors import InputError

_UNLABELLED_DIRECTORIES = ("unsup", "unlabeled", "unlabelled")


class Example(NamedTuple):
    """A label, its text, and where they were read."""

    label: str
    text: str
    file_name: str
    line_number: int = 1


class LabelledTexts(NamedTuple):
    """The examples of a corpus, and how they were read."""

    examples: list[Example]
    description: str  # For the card.
    split_by_file: dict[str, str]  # Empty without published splits; "" for a file in no split.
    columns: tuple[Column, Column] | None = None


def parse_source_table(name: str, file: SourceFile, *keys: ColumnKey | None) -> ParsedTable:
    """Parse ``file`` as a table of labelled texts, with its header if it has one."""
    return apply_header(file.worksheet or parse_table(file.text, name, DELIMITERS + ":"), *keys)


def is_fasttext(file: SourceFile) -> bool:
    """Return whether the first line of ``file`` has a ``__label__`` token."""
    return not file.worksheet and bool(FASTTEXT_LABEL.search(file.text.lstrip().partition("\n")[0]))


def collect_examples(
    files: Mapping[str, SourceFile], label_column: ColumnKey | None, text_column: ColumnKey | None
) -> LabelledTexts:
    """Read the labelled texts of ``files``, whose keys are relative paths."""
    if all(map(is_fasttext, files.values())):
        examples = [example for name in files for example in _read_fasttext(name, files[name].text)]
        return LabelledTexts(examples, "The labels are the __label__ tokens.", splits.assign(files))
    has_columns = label_column is not None or text_column is not None
    if (
        has_columns
        or len(files) == 1
        or all(file.content_type == ContentType.TABLE for file in files.values())
        or all(get_extension(name) in TABLE_EXTENSIONS for name in files)
        or all(splits.is_split_name(PurePosixPath(name).stem) and "/" not in name for name in files)
    ):
        return _read_tables(files, label_column, text_column)
    return _read_class_paths(files)


def _read_fasttext(name: str, text: str) -> list[Example]:
    examples = []
    for line_number, line in enumerate(text.split("\n"), 1):
        if len(labels := FASTTEXT_LABEL.findall(line)) == 1:
            examples.append(
                Example(labels[0].rstrip(","), FASTTEXT_LABEL.sub("", line), name, line_number)
            )
        elif line.strip():
            raise InputError(
                f"{name}, line {line_number}: {quote_cell(line)} has {len(labels)} __label__ "
                "tokens. Each line must have exactly one."
            )
    return examples


def _read_tables(
    files: Mapping[str, SourceFile], label_column: ColumnKey | None, text_column: ColumnKey | None
) -> LabelledTexts:
    """Select the columns in the largest table, and use the same headings in the others."""
    examples_by_file: dict[str, list[Example]] = {}
    selections: list[tuple[Column, Column]] = []
    for name in sorted(files, key=lambda name: -len(files[name].text)):
        keys = [label_column, text_column]
        table = parse_source_table(name, files[name], *keys)
        if selections:
            headings = set(map(normalize_cell, table.header))
            for i, column in enumerate(selections[0]):
                has_heading = column.heading and normalize_cell(column.heading) in headings
                if has_heading or not (column.heading or headings):
                    keys[i] = column.key
        selections.append(select_columns(table, *keys))
        examples_by_file[name] = _read_examples(table, *selections[-1])
    examples = [example for name in files for example in examples_by_file[name]]
    _check_labels(examples, selections[0][0], is_requested=label_column is not None)
    description = " ".join(
        dict.fromkeys(f"Label column: {label}. Text column: {text}." for label, text in selections)
    )
    return LabelledTexts(examples, description, splits.assign(files), selections[0])


def _read_examples(table: ParsedTable, label_column: Column, text_column: Column) -> list[Example]:
    check_row_widths(table)
    examples = []
    for row in table.rows:
        label, text = row.get_cell(label_column.index), row.get_cell(text_column.index)
        if not (label and text):
            role, column = ("text", text_column) if label else ("label", label_column)
            raise InputError(
                f"{table.name}, line {row.line_number}: {role}_column {column.key!r} is empty in "
                f"{quote_cell(*row.cells)}. Fill in the cell, or delete the row."
            )
        if len(label) > MAX_LABEL_LENGTH:
            raise InputError(
                f"{table.name}, line {row.line_number}: the label {quote_cell(label)} is over the "
                f"limit of {MAX_LABEL_LENGTH} characters. Is {label_column.key!r} the label_column?"
            )
        examples.append(Example(label, text, table.name, row.line_number))
    if table.delimiter:
        _check_quoted_rows(examples, table.delimiter)
    return examples


def _check_quoted_rows(examples: list[Example], delimiter: str) -> None:
    """Raise if a stray quotation mark has turned complete rows into one quoted text."""
    multiline_examples = [example for example in examples if "\n" in example.text]
    if len(multiline_examples) > 10:  # A program wrote the file, so its quoting is deliberate.
        return
    labels = {example.label for example in examples}
    for _, text, name, line_number in multiline_examples:
        rows = [line.split(delimiter) for line in text.split("\n")[1:] if line.strip()]
        if all(row[1:] and row[0] in labels for row in rows) or (
            text.partition("\n")[0].rpartition(delimiter)[2].strip() in labels
            and delimiter in text.partition("\n")[0]
        ):
            raise InputError(
                f"{name}, line {line_number}: a quoted text continues over lines that look like "
                'rows of their own. Write a quotation mark inside a quoted text as "".'
            )


def _check_labels(examples: list[Example], column: Column, is_requested: bool) -> None:
    """Raise if a label occurs once, as an unrecognised header or a mistyped label does."""
    label_counts = Counter(example.label for example in examples)
    class_counts: Counter[str] = Counter()
    for label, count in label_counts.items():
        class_counts[normalize_cell(label)] += count
    for label, text, name, line_number in examples:
        if label_counts[label] > 1 or class_counts[normalize_cell(label)] > 1 or label.isdigit():
            continue
        problem = f"{name}, line {line_number}: no other row has the label {quote_cell(label)}"
        if not column.heading and line_number == examples[0].line_number:
            raise InputError(
                f"{problem} of the text {quote_cell(text)}. If the row is a header, give "
                f"label_column={label!r}. Otherwise correct the label, or add a header row."
            )
        if not is_requested:
            raise InputError(
                f"{problem}. Correct it, or give label_column={column.key!r} to accept every label."
            )


def _read_class_paths(files: Mapping[str, SourceFile]) -> LabelledTexts:
    """Take each label from a file's directory or, where there is none, from its name."""
    paths = {name: PurePosixPath(name.removesuffix(".gz")) for name in files}
    unlabelled = {n for n in files if paths[n].parent.name.lower() in _UNLABELLED_DIRECTORIES}
    directories = {name: paths[name].parts[:-1] for name in files if name not in unlabelled}
    split_by_file = splits.assign_by_directory(directories)
    if split_by_file:
        directories = {
            name: tuple(part for part in parts if not splits.is_split_name(part))
            for name, parts in directories.items()
        }
    if nested := [name for name, parts in directories.items() if parts]:
        if loose := [name for name, parts in directories.items() if not parts]:
            raise InputError(
                f"{loose[0]} has no class. Move it to a folder, like {paths[nested[0]].parent}."
            )
        examples = [
            Example(parts[-1], remove_boilerplate(files[name].text), name)
            for name, parts in directories.items()
        ]
        description = "Each file is a text, labelled with the name of its folder."
    else:
        labels = {name: paths[name].stem for name in directories}
        if not split_by_file and all(map(splits.find_split_names, labels.values())):
            split_by_file = splits.assign(labels)  # pos_train.txt, neg_test.txt
            labels = {name: splits.remove_split_name(stem) for name, stem in labels.items()}
        examples = [
            Example(label, line, name)
            for name, label in labels.items()
            for line in remove_boilerplate(files[name].text).split("\n")
            if line.strip()
        ]
        description = "Each line is a text, labelled with the name of its file."
    if unlabelled:
        description += f" {len(unlabelled):,} unlabelled files are left out."
    return LabelledTexts(examples, description, split_by_file)
