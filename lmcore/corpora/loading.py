"""From a catalogue name or a path to a corpus."""

import os
from pathlib import Path
from reprlib import repr as brief

from lmcore.corpora.catalogue import CATALOGUE
from lmcore.corpora.corpus import Corpus, build_corpus
from lmcore.corpora.directories import read_directory
from lmcore.corpora.readers import open_corpus
from lmcore.corpora.source_files import SourceFile, parse_source_file
from lmcore.corpora.store import CorpusUnavailable, format_fetch_advice, suggest_name
from lmcore.corpora.tables import ColumnKey
from lmcore.errors import InputError, ShapeError
from lmcore.files import PathLike, read_bytes


def resolve_source(source: PathLike) -> str | Path:
    """Return a catalogue name, or a path that exists."""
    if not isinstance(source, str | os.PathLike):
        raise ShapeError(f"Expected a name like 'brown', or a path, but got {brief(source)}.")
    if isinstance(source, str) and source in CATALOGUE:
        return source
    path_text = os.fspath(source)
    # A path copied from a file manager often comes in quotation marks.
    for spelling in (path_text, path_text.strip().strip("'\"")):
        if os.path.exists(path := os.path.expanduser(spelling)):
            return Path(os.path.abspath(path))
    if "\n" in path_text or len(path_text) > 1000:
        raise InputError("That is text, not a name or a path. Use Corpus.from_text(text).")
    directory, name = os.path.split(os.path.abspath(path))
    sibling_names = (
        os.listdir(directory) if os.path.isdir(directory) and os.access(directory, os.R_OK) else []
    )
    raise InputError(
        f"There is no corpus named {path_text!r}, and no such file or folder in {directory}. "
        f"{suggest_name(name, sibling_names)}"
    )


def load(
    source: PathLike,
    *,
    encoding: str | None = None,
    label_column: ColumnKey | None = None,
    text_column: ColumnKey | None = None,
    sheet: str | None = None,
) -> Corpus:
    """Load a catalogue corpus, or a user's file or directory.

    Parameters
    ----------
    source : str or path
        A catalogue name or a path. A file's extension gives its format.
    encoding : str, optional
        The encoding of text files. By default it is detected.
    label_column, text_column : str or int, optional
        The columns of a table, each as a heading or an index from 0. With ``text_column``, that
        column is also the corpus's running text.
    sheet : str, optional
        The sheet to read, if a workbook has several.

    Returns
    -------
    Corpus

    Raises
    ------
    InputError
        If the source is missing or unreadable, or its encoding or sheet is ambiguous.

    Examples
    --------
    >>> load("sample-reviews").label_column
    'label'
    """
    resolved = resolve_source(source)
    if isinstance(resolved, str):
        return open_corpus(resolved)
    if resolved.is_dir():
        return read_directory(resolved, encoding, sheet, label_column, text_column)
    return build_corpus(
        resolved.name, read_file(resolved, encoding, sheet), label_column, text_column
    )


def read_file(path: Path, encoding: str | None, sheet: str | None) -> dict[str, SourceFile]:
    """Return the one source file of the corpus at ``path``, by name."""
    return {path.name: parse_source_file(read_bytes(path), path.name, encoding, sheet)}


def load_first(*sources: PathLike) -> Corpus:
    """Load the first available corpus. If it is a fallback, its card says so.

    Parameters
    ----------
    *sources : str or path
        Catalogue names or paths, in order of preference.

    Returns
    -------
    Corpus
        The first corpus that is on this computer or can be downloaded.

    Raises
    ------
    InputError
        If a source is unknown or unreadable, or none is available.

    Examples
    --------
    >>> import lmcore as lm
    >>> lm.load_first("python-docs", "sample-tagged").name
    'python-docs'
    """
    if not sources:
        raise InputError("Name at least one corpus, as in load_first('brown', 'python-docs').")
    missing: list[CorpusUnavailable] = []
    for source in [resolve_source(source) for source in sources]:
        try:
            corpus = load(source)
        except CorpusUnavailable as error:
            missing.append(error)
            continue
        if missing:
            name = str(sources[0])
            corpus.note = (
                f"The lesson's figures are for another text, {CATALOGUE[name].title}, which is "
                f"not on this computer, so yours will differ. "
                f"{format_fetch_advice(name)} {corpus.note}"
            ).strip()
        return corpus
    raise missing[0]
