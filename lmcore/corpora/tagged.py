"""Reading tagged sentences from CoNLL-U and from column files, one word a line.

The layout comes from the text, never from the file's ending: WikiNEuRal's ".conllu" files are
not CoNLL-U. A file that could be read in two ways is an error that says how to settle it.
"""

import re
from collections import Counter
from itertools import islice, pairwise, takewhile, zip_longest
from sys import intern

from lmcore.corpora import tagged_rows
from lmcore.corpora.tables import (
    WORKBOOK_EXTENSIONS,
    format_as_tsv,
    normalize_cell,
    parse_workbook,
    quote_cell,
)
from lmcore.corpora.tagged_rows import (
    NUMBER,
    SAMPLE_ROWS,
    RowError,
    Rows,
    find_headings,
    matches_most,
)
from lmcore.documents import decompress, get_extension
from lmcore.errors import InputError, ShapeError
from lmcore.files import PathLike, read_bytes, read_text, resolve_file_path
from lmcore.progress import show_elapsed_time
from lmcore.text.reading import pause_garbage_collection

Tagged = list[list[tuple[str, str]]]
SPAN_TAG = re.compile(r"O|[BIESLU]-.+")
_CONLLU = tuple("id form lemma upos xpos feats head deprel deps misc".split())
KNOWN_TAG = re.compile(
    f"{SPAN_TAG.pattern}|AD[JPV]|AUX|[CS]?CONJ|DET|INTJ|NOUN|NUM|PA?RT|PROP?N|PUNCT|SYM|VERB|X|[.]"
)
_SENTENCE_HEADING = r"sent(ence)?.?(#|id|idx|no\.?|num|number)?"
_STOPS = set(".!?。．！？।॥؟۔።")


class AmbiguousRowError(RowError):
    """An ambiguity that ``tag_column`` or ``word_column`` resolves."""


class AmbiguousLayoutError(InputError):
    """The file can be read once a column is named."""


def read_tagged(
    path: PathLike,
    *,
    word_column: int | None = None,
    tag_column: int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Tagged:
    """Read the sentences of a CoNLL-U file, a column file or a workbook.

    Parameters
    ----------
    path : str or path
        The file, with one word in each row and an empty row between sentences.
    word_column, tag_column : int, optional
        Column indices from 0. By default the word is in the first column that is not a numbering,
        and the tag is CoNLL-U's UPOS, or else the one column of BIO tags, or else the only other.
    encoding : str, optional
        The encoding of a text file. By default it is detected.
    sheet : str, optional
        The sheet to read, if a workbook has several.

    Returns
    -------
    list of list of (str, str)
        The (word, tag) pairs of each sentence.

    Raises
    ------
    InputError
        If a row is malformed or the columns are ambiguous. The message gives the line.

    Examples
    --------
    >>> from importlib.resources import files
    >>> len(read_tagged(files("lmcore.corpora") / "sample_tagged.tsv", tag_column=1))
    368
    """
    name = resolve_file_path(path).name
    if get_extension(name) in WORKBOOK_EXTENSIONS:
        text = format_as_tsv(parse_workbook(decompress(read_bytes(path), name), name, sheet))
    else:
        text = read_text(path, encoding=encoding)
    return parse_tagged(text, name, word_column=word_column, tag_column=tag_column)


@pause_garbage_collection()
def parse_tagged(
    text: str,
    name: str,
    *,
    word_column: int | None = None,
    tag_column: int | None = None,
    tag_set: str = "",
) -> Tagged:
    """As ``read_tagged``, for clean text. ``tag_set`` is a heading, or a kind of tag."""
    for column in (word_column, tag_column):
        if column is not None and (type(column) is not int or column < 0):
            raise ShapeError(f"A column is a number from 0 up, as in tag_column=2, not {column!r}.")
    with show_elapsed_time(f"Parsing {name}", len(text) > 2_000_000):
        return _parse_columns(text, name, word_column, tag_column, tag_set)


def _parse_columns(
    text: str, name: str, word_column: int | None, tag_column: int | None, tag_set: str
) -> Tagged:
    try:
        rows, header, separator = tagged_rows.read_rows(text)
        width = tagged_rows.find_modal_width(rows)
        if declared := re.search(r"(?m)^#\s*global\.columns\s*=(.*)", text[:10_000]):
            header = tuple(declared[1].lower().replace(",", " ").split())
        elif not header and width == 10 and matches_most(NUMBER, _sample_columns(rows)[0]):
            header = _CONLLU
        treebank = bool(declared or find_headings("id", header) and find_headings("form", header))
        if None in (word_column, tag_column):
            # A spreadsheet's last cells may be empty, but a treebank has "_" there.
            loose = header and separator != " " and not (declared or header == _CONLLU)
            _check_widths(rows, range(len(header) + 1) if loose else range(width, width + 1))
        headed = find_headings(re.escape(tag_set.lower()), header) if tag_set else []
        upos = find_headings("upos", header) if treebank and tag_column is None else []
        word, tag, numberings = _select_columns(
            rows, header, word_column, [*headed, *upos, tag_column][0]
        )
        sentences, lines = _group_sentences(rows, header, word, tag, numberings)
        _check_rows(sentences, lines, bool(header))
        if tag_column is None:
            _check_inferred_columns(sentences, lines)
        spans = any(tag.startswith(("B-", "I-")) for sentence in sentences for _, tag in sentence)
        tag_types = ["", "entities"] if spans else ["", "pos", "upos", "universal"]
        if not headed and tag_set not in tag_types:
            raise AmbiguousRowError(lines[0], f"found no {tag_set!r} tags. Give their column.")
        return sentences
    except RowError as error:
        tag_type = AmbiguousLayoutError if isinstance(error, AmbiguousRowError) else InputError
        raise tag_type("{}, line {}: {}".format(name, *error.args)) from None


def _sample_columns(rows: Rows) -> list[tuple[str, ...]]:
    """Return the top of each column."""
    top = (row[: tagged_rows.MAX_COLUMNS] for row in islice(rows.values(), SAMPLE_ROWS))
    return list(zip_longest(*top, fillvalue=""))


def _check_widths(rows: Rows, widths: range) -> None:
    for n, row in rows.items():
        if widths[-1] == 1:
            raise RowError(
                n, f"{quote_cell(*row)} has no tag. Put a word, a tab and a tag on each line."
            )
        if len(row) not in widths:
            raise RowError(
                n,
                f"{quote_cell(*row)} has {len(row)} column{'s' * (len(row) > 1)}, "
                f'not {widths[-1]}. Put tabs between the columns, and "# " before a title. If only '
                "the last columns are ragged, give both word_column and tag_column.",
            )


def _select_columns(
    rows: Rows, header: tuple[str, ...], word: int | None, tag: int | None
) -> tuple[int, int, list[int]]:
    """Return the word's column, the tag's, and those that number the words or the sentences."""
    first, cells = next(iter(rows)), _sample_columns(rows)
    header, column_list = header[: len(cells)], _describe_cells(rows[first])
    if (asked := max(word or 0, tag or 0)) >= len(cells):
        raise RowError(first, f"there is no column {asked}: {column_list}.")
    if all("/" in cell[1:-1] for column in cells for cell in column):
        raise RowError(first, "this is word/TAG text. Put a word, a tab and a tag on each line.")
    words, names = (
        find_headings(tagged_rows.WORD_HEADING, header),
        find_headings(_SENTENCE_HEADING, header),
    )
    used = [i for i, column in enumerate(cells) if (any(column) or i in words) and i not in names]
    numberings = [
        *takewhile(lambda i: i not in (word, tag) and matches_most(NUMBER, cells[i]), used[:-2])
    ]
    if word is None:
        word = [*words, *(i for i in used if i != tag and i not in numberings), 0][0]
    if tag is None:
        choices = [i for i in used if i != word and i not in numberings]
        spans = [i for i in choices if matches_most(SPAN_TAG, cells[i])]
        for alternatives in (
            [i for i in choices if set(cells[i]) - {"", "-", "_"}],
            find_headings(tagged_rows.TAG_HEADING, header),
            spans,
            [i for i in spans if {"B-NP", "I-NP", "B-VP"}.isdisjoint(cells[i])],  # not chunks
            [i for i in spans if set(cells[i]) != {"O"}],
        ):
            choices = [i for i in choices if i in alternatives] or choices
        if len(choices) != 1:
            raise AmbiguousRowError(
                first, f"which column is the tag? Give tag_column: {column_list}."
            )
        tag = choices[0]
    if word == tag:
        raise RowError(first, f"word_column and tag_column are the same: {column_list}.")
    return word, tag, numberings


def _group_sentences(
    rows: Rows, header: tuple[str, ...], word: int, tag: int, numberings: list[int]
) -> tuple[Tagged, list[int]]:
    """Return the sentences, and the line of each word."""
    starts = {n for n in rows if n - 1 not in rows}
    conllu, cells = (
        find_headings("id", header) == find_headings("form", header[1:]) == [0],
        _sample_columns(rows),
    )
    numberings = [i for i in numberings if any(map(str.isdigit, cells[i]))]
    counters = [i for i in numberings if (conllu and i == 0) or not _has_runs(cells[i])]
    names = find_headings(_SENTENCE_HEADING, header)
    for i in names or [i for i in numberings if i not in counters]:
        # A sentence is named on every row, or on its first.
        labels = [(n, row[i]) for n, row in rows.items() if row[i:] and row[i]]
        changes = {n for (_, before), (n, label) in pairwise(labels) if label != before}
        # Numbers that span many blank lines count documents, not sentences.
        named_rightly = changes and (names or len(starts - changes) <= len(changes))
        starts = changes if named_rightly else starts | changes
    for i in counters:
        # Multiword tokens ("1-2") and empty nodes ("2.1") are not words.
        starts |= _find_restarts(rows, i, starts, conllu)
        rows = {n: row for n, row in rows.items() if row[i].isdigit()}
    untagged = ("", "_") if tag in find_headings("upos", header) else ("",)
    sentences: Tagged = []
    for before, (n, row) in zip([0, *rows], rows.items()):
        if not before or not starts.isdisjoint(range(before + 1, n + 1)):
            sentences.append([])
        if word >= len(row) or not row[word]:
            raise RowError(n, f"there is no word in column {word}: {_describe_cells(row)}.")
        if tag >= len(row) or row[tag] in untagged:
            raise RowError(n, f"there is no tag in column {tag}: {_describe_cells(row)}.")
        sentences[-1].append((intern(row[word]), intern(row[tag])))
    if all(row[tag] in ("_", "-") for row in rows.values()):
        raise AmbiguousRowError(
            min(rows, default=1), f"column {tag} holds no tags. Give another tag_column."
        )
    return sentences, list(rows)


def _find_restarts(rows: Rows, column: int, starts: set[int], conllu: bool) -> set[int]:
    """Find the lines where word numbering restarts. Any other jump means a missing line."""
    for n, row in rows.items():
        if column >= len(row) or not NUMBER.fullmatch(row[column]):
            raise RowError(n, f"{quote_cell(*row)} lacks the word's number.")
    numbers = {n: int(row[column]) for n, row in rows.items() if row[column].isdigit()}
    origin = 0 if 0 in numbers.values() else 1
    running = not conllu and all(a < b for a, b in pairwise(numbers.values()))  # row numbers
    for (m, before), (n, number) in pairwise([(0, 0), *numbers.items()]):
        if number == origin:
            continue
        if m and starts.isdisjoint(range(m + 1, n + 1)):
            if number != before + 1:
                raise RowError(
                    n, f"word {number} follows word {before}: a line is lost or repeated."
                )
        elif not running:
            raise RowError(n, f"a sentence starts at word {number}: a line above is lost or blank.")
    return {n for n, number in numbers.items() if number == origin}


def _check_rows(sentences: Tagged, lines: list[int], headed: bool) -> None:
    """Refuse what is wrong whichever columns are read."""
    if sum(word in _STOPS for s in sentences for word, _ in s) > 10 * len(sentences):
        raise RowError(
            lines[0], "many sentences run on as one sentence. Leave a blank line after each."
        )
    (word, tag), *rest = (pair for sentence in sentences for pair in sentence)
    tags = {tag for _, tag in rest}
    if headed or len(rest) < 2 or tag in tags or KNOWN_TAG.fullmatch(tag):
        return
    # The first row's tag occurs nowhere else. Is it unlike the others?
    if (
        tagged_rows.TAG_HEADING.fullmatch(tag)
        or (len(tag) > 3 and (word.isupper() or tagged_rows.WORD_HEADING.fullmatch(word)))
        or (tag.isalpha() and not tag.isupper() and all(t == t.upper() for t in tags))
        or (len(rest) > 20 and len(tag) > max(map(len, tags)) + 1)
        or (len(rest) > 20 and all(map(KNOWN_TAG.fullmatch, tags)))
    ):
        raise RowError(
            lines[0],
            f"{quote_cell(word, tag)} looks like a title or header. Delete it, or head the columns "
            "'word' and 'tag'.",
        )


def _check_inferred_columns(sentences: Tagged, lines: list[int]) -> None:
    """Refuse what has the shape of words and tags, but is probably something else."""

    def make_error(line: int, problem: str) -> AmbiguousRowError:
        return AmbiguousRowError(line, f"{problem} To read the file as it is, give tag_column.")

    words, tags = zip(*(pair for sentence in sentences for pair in sentence))
    top, counts = words[:SAMPLE_ROWS], Counter(tags)
    swapped = 2 * sum(tag != tag.upper() for tag in tags[:SAMPLE_ROWS]) > len(top) and (
        matches_most(SPAN_TAG, top) or matches_most(NUMBER, top) or all(map(str.isupper, top))
    )
    phrases = 4 * sum(" " in word for word in top) > 3 * len(top)
    if len(top) > 2 and (swapped or phrases or (len(top) > 20 and _has_runs(top))):
        raise make_error(
            lines[0], f"{quote_cell(top[0])} does not look like a word. Is word_column needed?"
        )
    if len(sentences) == len(words) > 20:
        raise make_error(
            lines[0], "every sentence is one word. Leave blank lines only between them."
        )
    keys = {tag: normalize_cell(tag).rstrip(".") for tag in counts}
    typical = {keys[tag]: tag for tag, _ in reversed(counts.most_common())}
    unusual = {
        t: f"is {quote_cell(typical[keys[t]])} elsewhere" for t in counts if typical[keys[t]] != t
    }
    bare = [tag for tag in counts if not SPAN_TAG.fullmatch(tag)]
    if 2 * sum(counts[tag] for tag in bare) < len(tags) - counts["O"]:
        unusual |= dict.fromkeys(bare, "is not O, B-TYPE or I-TYPE, as the others are")
    for n, tag in zip(lines, tags):
        if tag in unusual:
            raise make_error(n, f"the tag {quote_cell(tag)} {unusual[tag]}.")


def _has_runs(cells: tuple[str, ...]) -> bool:
    """Whether cells tend to equal the one above, as the names of sentences do."""
    return 2 * sum(a == b for a, b in pairwise(cells)) >= len(cells)


def _describe_cells(row: tuple[str, ...]) -> str:
    return ", ".join(f"{i} is {quote_cell(cell)}" for i, cell in enumerate(row[:10]))
