"""Read a user's directory as a corpus, and list on its card the files that are left out."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from lmcore.corpora.corpus import Corpus, build_corpus
from lmcore.corpora.format_detection import TAGGED_EXTENSIONS, ContentType, UnsupportedFormatError
from lmcore.corpora.source_files import SourceFile, parse_source_file
from lmcore.corpora.splits import find_split_names
from lmcore.corpora.tables import TABLE_EXTENSIONS, WORKBOOK_EXTENSIONS, ColumnKey
from lmcore.decoding import AmbiguousEncodingError, EmptyTextError, check_size
from lmcore.documents import DOCUMENT_EXTENSIONS, get_extension
from lmcore.errors import InputError
from lmcore.files import read_bytes
from lmcore.progress import track_progress

MAX_FILES = 200_000
_PLAIN_EXTENSIONS = (".txt", ".text", ".md", ".rst", "")
_EXTENSIONS = _PLAIN_EXTENSIONS + TABLE_EXTENSIONS + TAGGED_EXTENSIONS + DOCUMENT_EXTENSIONS
_SYSTEM_FILE = re.compile(
    r"\..*|~\$.*|.*~|__macosx|__pycache__|thumbs\.db|desktop\.ini|icon\r", re.I
)
# The IMDB data set keeps its lists of addresses beside its class directories.
_METADATA_STEM = re.compile(r"readme|licen[cs]e|copying|urls_(pos|neg|unsup)", re.I)


def read_directory(
    directory: Path,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: ColumnKey | None = None,
    text_column: ColumnKey | None = None,
) -> Corpus:
    """Read the prose, tagged files or tables in and below ``directory``."""
    paths = {
        p.relative_to(directory).as_posix(): p for p in islice(_walk(directory), MAX_FILES + 1)
    }
    if len(paths) > MAX_FILES:
        raise InputError(f"{directory} holds over {MAX_FILES:,} files. Use a part of it.")
    paths = {name: paths[name] for name in sorted(paths, key=_make_natural_sort_key)}
    names = _remove_converted_originals([name for name in paths if _is_candidate(paths[name])])
    description = f"The folder {directory.name}"
    check_size(sum(paths[name].stat().st_size for name in names), description)
    files, errors, character_count = {}, [], 0
    for name in track_progress(f"Reading {directory.name}", names, unit=" files"):
        try:
            files[name] = parse_source_file(read_bytes(paths[name]), name, encoding, sheet)
        except EmptyTextError:
            continue
        except InputError as error:
            extension = get_extension(name)
            is_ambiguous = isinstance(error, AmbiguousEncodingError)
            is_optional = extension in DOCUMENT_EXTENSIONS and not is_ambiguous
            if isinstance(error, UnsupportedFormatError) or is_optional:
                errors.append(str(error))
            elif extension or is_ambiguous or find_split_names(name):
                error.args = (f"In {directory}: {error}",)
                raise
        else:
            character_count += len(files[name].text)
            check_size(character_count, f"Decompressed, {directory.name}")
    if not files:
        contents = f"no readable text, only {_format_names(list(paths))}" if paths else "no files"
        advice = errors[0] if errors else "Save your texts there as .txt files."
        raise InputError(f"The folder {directory} holds {contents}. {advice}")
    files = _select_files(files, prefers_tables=label_column is not None or text_column is not None)
    corpus = build_corpus(directory.name, files, label_column, text_column)
    if omitted_names := [name for name in paths if name not in files]:
        note = f"Left out, as empty or not part of the text: {_format_names(omitted_names)}."
        corpus.note = " ".join(filter(None, [corpus.note, note, *errors[:1]]))
    return corpus


def _select_files(files: dict[str, SourceFile], prefers_tables: bool) -> dict[str, SourceFile]:
    """Keep the files of the directory's main content type."""
    sizes = Counter[ContentType]()
    for file in files.values():
        sizes[file.content_type] += len(file.text)
    table_names = [name for name, file in files.items() if file.content_type == ContentType.TABLE]
    table_splits = {split for name in table_names for split in find_split_names(Path(name).name)}
    has_split_tables = "train" in table_splits and len(table_splits) > 1
    has_plain_text = any(
        file.content_type != ContentType.TABLE and get_extension(name) not in DOCUMENT_EXTENSIONS
        for name, file in files.items()
    )
    if table_names and (prefers_tables or (has_split_tables and ContentType.TAGGED not in sizes)):
        main_type = ContentType.TABLE
    else:
        main_type = max(sizes, key=lambda t: (has_plain_text and t != ContentType.TABLE, sizes[t]))
    # The extension and the neighbours of a short file outweigh its resemblance to a table.
    parents = Counter(
        name.rpartition("/")[0] for name, file in files.items() if file.content_type == main_type
    )
    selected = {}
    for name, file in files.items():
        parent = name.rpartition("/")[0]
        is_plain = get_extension(name) in _PLAIN_EXTENSIONS
        if file.content_type == main_type:
            selected[name] = file
        elif main_type == ContentType.PROSE:
            if is_plain and parent and parents[parent]:
                selected[name] = file._replace(content_type=main_type)
        elif find_split_names(Path(name).name) and get_extension(name) not in DOCUMENT_EXTENSIONS:
            # An omitted split would change every score, so it is read or raises an error.
            selected[name] = file._replace(content_type=main_type)
    return selected


def _walk(directory: Path) -> Iterator[Path]:
    def raise_error(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.")

    for parent, subdirectories, file_names in os.walk(directory, onerror=raise_error):
        subdirectories[:] = [name for name in subdirectories if not _SYSTEM_FILE.fullmatch(name)]
        yield from (Path(parent, name) for name in file_names if not _SYSTEM_FILE.fullmatch(name))
        # A link to a directory could form a cycle, so it is reported and not followed.
        yield from (Path(parent, n) for n in subdirectories if Path(parent, n).is_symlink())


def _make_natural_sort_key(name: str) -> tuple[list[str], str]:
    """Return a sort key that puts chapter2 before chapter10."""
    runs = re.split(r"(\d+)", name.lower())
    return [run.zfill(20) if run.isdigit() else run for run in runs], name


def _is_candidate(path: Path) -> bool:
    extension = get_extension(path.name)
    is_known = extension in _EXTENSIONS or bool(find_split_names(extension))
    return is_known and not _METADATA_STEM.fullmatch(path.stem) and path.is_file()


def _remove_converted_originals(names: list[str]) -> list[str]:
    """Of essay.txt, essay.docx and essay.pdf, keep only the first, so no text is counted twice."""
    formats = (".txt", ".csv", *WORKBOOK_EXTENSIONS, *DOCUMENT_EXTENSIONS)
    name_set = {name.lower() for name in names}

    def has_preferred_copy(name: str) -> bool:
        if name.endswith(".gz") and name.removesuffix(".gz") in name_set:
            return True
        stem, extension = os.path.splitext(name)
        preferred = formats[: formats.index(extension)] if extension in formats[2:] else ()
        return any(stem + other in name_set for other in preferred)

    return [name for name in names if not has_preferred_copy(name.lower())]


def _format_names(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
