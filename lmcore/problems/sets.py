"""Write a set of problems as printable sheets with keys, or as a quiz."""

import os
import reprlib
from collections.abc import Sequence
from itertools import islice
from numbers import Integral
from pathlib import Path

from lmcore.errors import InputError, ShapeError
from lmcore.files import PathLike, write_all
from lmcore.problems.answers import build_answers_csv
from lmcore.problems.generation import iterate_problems, validate_topic
from lmcore.problems.problem import Problem
from lmcore.problems.qti import build_quiz
from lmcore.problems.rendering import Paper, render_template
from lmcore.problems.roster import Student, read_roster

FORMATS = ("html", "qti")
MAX_VARIANTS = 500


def write_problems(
    topic: str | Sequence[str],
    seed: int,
    out: PathLike,
    variants: int | None = None,
    force: bool = False,
    roster: PathLike | None = None,
    format: str = "html",
    *,
    harder: bool = False,
    encoding: str | None = None,
    name_columns: Sequence[str | int] | None = None,
    sheet: str | None = None,
) -> list[Path]:
    """Write papers that have one problem on each topic, with worked keys, or write one quiz.

    Parameters
    ----------
    topic : str or list of str
        One or more of `TOPICS`.
    seed : int
        Determines the problems. No output file contains it.
    out : str or path
        The output directory, which is created if necessary.
    variants : int, optional
        The number of variants, up to `MAX_VARIANTS`. The default is 1, or the roster's length.
    force : bool, default False
        Whether to replace existing files.
    roster : str or path, optional
        A class list. Each student gets one variant, with their name on it.
    format : {"html", "qti"}, default "html"
        Printable sheets, or a quiz for a course website.
    harder : bool, default False
        Whether to append each topic's harder part. The other parts do not change.
    encoding, name_columns, sheet : optional
        How to read ``roster``. See `lmcore.problems.roster.read_roster`.

    Returns
    -------
    list of Path
        Each sheet followed by its key, or the quiz. The file of all sheets and answers.csv are
        written directly in ``out``, and are not listed.

    Raises
    ------
    InputError
        If an argument is invalid, or an output file exists and ``force`` is False. Nothing is
        written in either case.

    Examples
    --------
    >>> from lmcore.problems import write_problems
    >>> [path.name for path in write_problems("zipf", 40721, "week1")]
    ['zipf-001.html', 'zipf-001-key.html']
    """
    requested_topics = topic if isinstance(topic, list | tuple) and topic else [topic]
    topics = list(dict.fromkeys(map(validate_topic, requested_topics)))
    students = []
    if roster is not None:
        students = read_roster(roster, encoding=encoding, name_columns=name_columns, sheet=sheet)
    elif (encoding, name_columns, sheet) != (None, None, None):
        raise InputError("encoding, name_columns and sheet describe a roster, but roster is None.")
    students = _assign_variants(students, roster, variants)
    _validate_options(seed, out, format, roster)

    output_directory = Path(os.path.expanduser(out))
    set_name = "exam" if len(topics) > 1 else topics[0]
    stems = [f"{set_name}-{variant:03}" for variant in range(1, len(students) + 1)]
    sheet_paths = [output_directory / "sheets" / f"{stem}.html" for stem in stems]
    key_paths = [output_directory / "keys" / f"{stem}-key.html" for stem in stems]
    combined_path = output_directory / f"{set_name}-all.html"
    answers_path = output_directory / "answers.csv"
    if format == "qti":
        paths = [output_directory / f"{set_name}-qti.zip"]
        _validate_output_paths(paths, force)
    else:
        paths = [path for pair in zip(sheet_paths, key_paths) for path in pair]
        _validate_output_paths([*paths, combined_path], force)

    problems_by_topic = [_list_variants(name, int(seed), len(students), harder) for name in topics]
    papers = [
        Paper(variant, student.name, problems)
        for variant, (student, *problems) in enumerate(zip(students, *problems_by_topic), 1)
    ]
    if format == "qti":
        contents = {paths[0]: build_quiz(problems_by_topic)}
    else:
        title = "Exam" if len(topics) > 1 else papers[0].problems[0].title
        contents = {}
        for paper, sheet_path, key_path in zip(papers, sheet_paths, key_paths):
            label = f"variant {paper.variant}"
            contents[sheet_path] = _render_page(f"{title}, {label}", [paper])
            contents[key_path] = _render_page(f"{title}: key, {label}", [paper], is_key=True)
        contents[combined_path] = _render_page(title, papers)
        contents[answers_path] = build_answers_csv(answers_path, set_name, papers, students, force)
    for directory in {path.parent for path in contents}:
        directory.mkdir(parents=True, exist_ok=True)
    write_all(contents)
    return paths


def _list_variants(topic: str, seed: int, variant_count: int, harder: bool) -> list[Problem]:
    problems = list(islice(iterate_problems(topic, seed), variant_count))
    if harder:
        return [p._replace(parts=[*p.parts, p.harder_part]) for p in problems]
    return problems


def _render_page(title: str, papers: Sequence[Paper], is_key: bool = False) -> bytes:
    return render_template("papers.html", title=title, papers=papers, is_key=is_key).encode()


def _assign_variants(
    students: list[Student], roster: PathLike | None, variants: int | None
) -> list[Student]:
    """Return a student for each variant. Those beyond the roster have no name."""
    if variants is None:
        variants = len(students) or 1
    if not isinstance(variants, Integral) or not 1 <= variants <= MAX_VARIANTS:
        raise InputError(
            f"variants must be an integer from 1 to {MAX_VARIANTS}, got {reprlib.repr(variants)}."
        )
    if variants < len(students):
        raise InputError(
            f"variants={variants} is too few for the {len(students)} students in {roster}. "
            "Omit it to get one variant for each student."
        )
    return students + [Student()] * (variants - len(students))


def _validate_options(seed: object, out: object, format: object, roster: object) -> None:
    if not isinstance(seed, Integral):
        raise ShapeError(f"seed must be an integer, such as 40721, got {reprlib.repr(seed)}.")
    if not isinstance(out, str | os.PathLike) or out == "":
        raise ShapeError(f"out must be a directory, such as 'week1', got {reprlib.repr(out)}.")
    if format not in FORMATS:
        raise InputError(f"format must be {' or '.join(FORMATS)}, got {reprlib.repr(format)}.")
    if format == "qti" and roster is not None:
        raise InputError(
            f"roster={str(roster)!r} cannot be used with format='qti', because the course website "
            "assigns the variants. Omit the roster."
        )


def _validate_output_paths(paths: list[Path], force: bool) -> None:
    """Raise InputError if a path is not writable, or exists while ``force`` is False."""
    for directory in dict.fromkeys(path.parent for path in paths):
        ancestor = next(filter(os.path.lexists, [directory, *directory.parents]))
        if not ancestor.is_dir() or not os.access(ancestor, os.W_OK):
            raise InputError(f"{ancestor} is not a writable directory. Choose another for out.")
    existing_paths = list(filter(os.path.lexists, paths))
    if directories := [path for path in existing_paths if path.is_dir()]:
        raise InputError(f"{directories[0]} is a directory, so nothing was written. Move it first.")
    if existing_paths and not force:
        other_count = len(existing_paths) - 1
        predicate = f"and {other_count} more exist" if other_count else "exists"
        raise InputError(
            f"{existing_paths[0]} {predicate} already, so nothing was written. "
            "Choose another directory, or overwrite with --force (in Python, force=True)."
        )
