"""The ``lmcore publish`` command."""

import argparse
from pathlib import Path

lazy from lmcore.commands.publish.writing import publish_edition


def run_publish(args: argparse.Namespace) -> None:
    """Write the students' edition of your notebooks, without answers or speaker notes.

    Share the output as a directory or a git repository. Students open it with
    `lmcore lab --from SOURCE`, and merge each later version with `lmcore update`.
    """
    source, output_directory = Path(args.source).expanduser(), Path(args.out).expanduser()
    print(*publish_edition(source, output_directory, execute=args.execute), sep="\n")


def add_publish_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `run_publish` to `parser`."""
    parser.add_argument(
        "--from", dest="source", required=True, metavar="DIRECTORY", help="your notebooks"
    )
    parser.add_argument("--out", required=True, metavar="DIRECTORY", help="the edition")
    parser.add_argument(
        "--execute",
        action="store_true",
        help="run the notebooks that register your own exercises, to record the expected results",
    )
