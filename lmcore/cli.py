"""The ``lmcore`` command."""

import argparse
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lmcore.commands.handouts import add_handouts_arguments, run_handouts
from lmcore.commands.problems import add_problems_arguments, run_problems
from lmcore.commands.publish import add_publish_arguments, run_publish
from lmcore.errors import InputError
lazy from lmcore.commands.assign.course import assign_lab
lazy from lmcore.commands.collect import collect_submissions
lazy from lmcore.commands.compilation import fill_cache
lazy from lmcore.commands.course import resolve_course_directory
lazy from lmcore.commands.export import export_marks
lazy from lmcore.commands.lab import launch_jupyterlab
lazy from lmcore.commands.update import update_course
lazy from lmcore.corpora.store import build_inventory, fetch_all

_INSTALL_ADVICE = "requires nbgrader, which lmcore's `grading` extra installs."


def run_lab(args: argparse.Namespace) -> None:
    """Open the course in JupyterLab. Missing lessons are copied to DIRECTORY.

    DIRECTORY is my-notebooks in a clone, and ./notebooks elsewhere. Other options, such as
    --no-browser or --port 9999, are passed to JupyterLab.
    """
    launch_jupyterlab(args.extra_arguments, args.source)


def run_update(args: argparse.Namespace) -> None:
    """Update your lessons to the installed version or your edition, and keep your work in them.

    DIRECTORY is as for `lmcore lab`. The old files are kept in DIRECTORY/backups.
    """
    update_course(resolve_course_directory(args.directory), args.source)


def run_compile(args: argparse.Namespace) -> None:
    """Compile the algorithms now, so that no lesson waits for the compiler.

    `lmcore lab` does this in the background. Run by the owner of a shared installation, it fills
    a cache that every account reads.
    """
    fill_cache()


def run_data_list(args: argparse.Namespace) -> None:
    """List the corpora, and show which are on this computer."""
    print(build_inventory())


def run_data_fetch(args: argparse.Namespace) -> None:
    """Download the named corpora, or all of them."""
    fetch_all(args.names, args.to)


def run_assign(args: argparse.Namespace) -> None:
    """Add a lab to an nbgrader course, with points, hidden tests and marking guides.

    COURSE is created if it does not exist. Do not disclose the seed to students.
    """
    print(f"Wrote {assign_lab(args.lab, args.seed, args.out)}")
    print(f"Next, in {args.out}: nbgrader generate_assignment {args.lab}")
    if not find_spec("nbgrader"):
        print(f"That {_INSTALL_ADVICE}")


def run_collect(args: argparse.Namespace) -> None:
    """Copy the submissions in a Canvas or Moodle bulk download into an nbgrader course.

    Run it again with a later download to add late work and new attempts.
    """
    if not find_spec("nbgrader"):
        raise InputError(f"collect {_INSTALL_ADVICE}")
    print(*collect_submissions(args.lab, args.archive, args.course), sep="\n")
    print(f"Next, in {args.course}: nbgrader autograde {args.lab}")


def run_export(args: argparse.Namespace) -> None:
    """Write a lab's marks and feedback pages for upload to Canvas or Moodle.

    A student whose work is missing, unmarked or ungradable is listed, and gets no mark.
    """
    if not find_spec("nbgrader"):
        raise InputError(f"export {_INSTALL_ADVICE}")
    options = {"column": args.column, "scale": args.scale, "encoding": args.encoding}
    print(*export_marks(args.lab, args.course, args.out, args.gradebook, **options), sep="\n")


def _parse_path(text: str) -> Path:
    return Path(text).expanduser()


def _add_command(subparsers: Any, name: str, run: Callable[..., None], **options: Any) -> Any:
    description = run.__doc__ or ""
    summary = description.partition(".")[0]
    parser = subparsers.add_parser(name, help=summary, description=description, **options)
    parser.set_defaults(run=run)
    return parser


def _add_grading_commands(commands: Any) -> None:
    assign = _add_command(commands, "assign", run_assign)
    collect = _add_command(commands, "collect", run_collect)
    export = _add_command(commands, "export", run_export)
    for parser in (assign, collect, export):
        parser.add_argument("lab", metavar="LAB", help="such as language_model")
    for parser in (collect, export):
        parser.add_argument(
            "--course", type=_parse_path, default=Path(), help="default: the current directory"
        )

    assign.add_argument("--seed", type=int, required=True, metavar="N", help="of the hidden tests")
    assign.add_argument("--out", type=_parse_path, required=True, metavar="COURSE")

    collect.add_argument("archive", type=_parse_path, metavar="ZIP", help="the bulk download")

    export.add_argument("--gradebook", type=_parse_path, metavar="CSV", help="the site's export")
    export.add_argument("--out", type=_parse_path, required=True, metavar="DIRECTORY")
    export.add_argument("--column", metavar="HEADING", help="the gradebook column to fill")
    export.add_argument(
        "--scale",
        action=argparse.BooleanOptionalAction,
        help="whether to convert marks to the site's maximum, if it differs from the lab's",
    )
    export.add_argument("--encoding", metavar="NAME", help="of the gradebook, such as cp1252")


def build_parser() -> argparse.ArgumentParser:
    """Build the parser of every subcommand. Each sets ``run`` to its handler."""
    parser = argparse.ArgumentParser(prog="lmcore", description="A course on language models.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    # Only JupyterLab knows which of its options take a value, so `lab` parses DIRECTORY itself.
    usage = "lmcore lab [DIRECTORY] [--from SOURCE] [OPTION ...]"
    lab_parser = _add_command(commands, "lab", run_lab, usage=usage, allow_abbrev=False)

    update_parser = _add_command(commands, "update", run_update)
    update_parser.add_argument("directory", nargs="?", metavar="DIRECTORY")
    source_help = "an instructor's edition, as a directory or a git URL. It is remembered."
    for student_parser in (lab_parser, update_parser):
        student_parser.add_argument("--from", dest="source", metavar="SOURCE", help=source_help)

    _add_command(commands, "compile", run_compile)

    data = commands.add_parser("data", help="List or download the corpora")
    actions = data.add_subparsers(required=True, metavar="ACTION")
    _add_command(actions, "list", run_data_list)
    fetch = _add_command(actions, "fetch", run_data_fetch)
    fetch.add_argument("names", nargs="*", metavar="NAME", help="a name from `lmcore data list`")
    fetch.add_argument("--to", metavar="DIRECTORY", help="download here, for use as LMCORE_DATA")

    add_handouts_arguments(_add_command(commands, "handouts", run_handouts))
    add_publish_arguments(_add_command(commands, "publish", run_publish))
    add_problems_arguments(_add_command(commands, "problems", run_problems))
    _add_grading_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, or else in ``sys.argv``, and return its exit status."""
    parser = build_parser()
    args, extra_arguments = parser.parse_known_args(argv)
    if extra_arguments and args.run is not run_lab:
        parser.error(f"unrecognized arguments: {' '.join(extra_arguments)}")
    args.extra_arguments = extra_arguments
    try:
        args.run(args)
    except (InputError, OSError) as error:
        print(f"lmcore: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
