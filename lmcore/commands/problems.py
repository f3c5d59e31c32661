"""The ``lmcore problems`` command."""

import argparse
import sys

from lmcore.problems import FORMATS, TOPICS, write_problems
from lmcore.problems.roster import read_roster


def run_problems(args: argparse.Namespace) -> None:
    """Write printable problem sheets with worked keys, or a self-marking quiz.

    Several topics make one paper. Students' sheets go to DIR/sheets, and into one file to
    print. Keep DIR/keys, DIR/answers.csv and the seed from your students.
    """
    roster_options = {key: getattr(args, key) for key in ("encoding", "name_columns", "sheet")}
    paths = write_problems(
        args.topics,
        args.seed,
        args.out,
        variants=args.variants,
        force=args.force,
        roster=args.roster,
        format=args.format,
        harder=args.harder,
        **roster_options,
    )
    if args.roster is not None:
        names = [student.name for student in read_roster(args.roster, **roster_options)]
        summary = (
            f"Read {len(names)} student{'s' * (len(names) > 1)} from {args.roster}: "
            f"{'; '.join(names[:5])}{'; ...' * (len(names) > 5)}"
        )
        # Redirected output on Windows is in a code page, which may lack a name's letters.
        encoding = sys.stdout.encoding or "utf-8"
        print(summary.encode(encoding, "backslashreplace").decode(encoding))
    if args.format == "qti":
        print(f"Wrote {paths[0]}. Import it into your course website as a QTI package.")
        return
    sheet_count, sheet_directory, key_directory = len(paths) // 2, paths[0].parent, paths[1].parent
    plural = "s" if sheet_count > 1 else ""
    print(
        f"Wrote {sheet_count} sheet{plural} in {sheet_directory}, "
        f"and the key{plural} in {key_directory}"
    )
    print(f"One file to print, and answers.csv, are in {sheet_directory.parent}")


def add_problems_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of ``lmcore problems`` to ``parser``."""
    parser.add_argument("topics", nargs="+", metavar="TOPIC", help=", ".join(TOPICS))
    parser.add_argument("--seed", type=int, required=True, metavar="N", help="fixes the problems")
    parser.add_argument("--out", required=True, metavar="DIR")
    parser.add_argument(
        "--variants", type=int, metavar="N", help="how many sheets (1, or the roster's)"
    )
    parser.add_argument("--roster", metavar="FILE", help="a class list: each student gets a sheet")
    parser.add_argument("--encoding", metavar="NAME", help="the roster's encoding, such as cp1252")
    parser.add_argument(
        "--name-columns",
        nargs="+",
        metavar="COLUMN",
        help="the roster's columns that make up a name, in order: headings, or indices from 0",
    )
    parser.add_argument("--sheet", metavar="NAME", help="the roster's sheet in a workbook")
    parser.add_argument("--format", choices=FORMATS, default="html", help="sheets, or a quiz")
    parser.add_argument(
        "--harder", action="store_true", help="add each topic's harder part, for 3 more points"
    )
    parser.add_argument("--force", action="store_true", help="replace files that exist already")
