"""The ``lmcore handouts`` command, which writes the course as a website with slide decks."""

import argparse
import sys
from pathlib import Path

lazy from lmcore.commands.handouts.website import write_website


def run_handouts(args: argparse.Namespace) -> None:
    """Write the course as a website with slide decks, which needs no kernel or network.

    The course's lessons are executed to record their explorers, which takes a few minutes.
    """
    messages = write_website(
        args.out.expanduser(),
        args.source and args.source.expanduser(),
        force=args.force,
        notes=args.notes,
        execute=args.execute,
        record=args.record,
    )
    # Redirected output on Windows is in a code page, which may lack a file name's letters.
    encoding = sys.stdout.encoding or "utf-8"
    print("\n".join(messages).encode(encoding, "backslashreplace").decode(encoding))


def add_handouts_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of ``lmcore handouts`` to `parser`."""
    parser.add_argument("--out", type=Path, default=Path("handouts"), metavar="DIRECTORY")
    parser.add_argument(
        "--from", dest="source", type=Path, metavar="DIRECTORY", help="your notebooks"
    )
    parser.add_argument("--force", action="store_true", help="overwrite existing pages")
    parser.add_argument(
        "--notes", action="store_true", help="keep the speaker notes, and add the speaker view"
    )
    execution = parser.add_mutually_exclusive_group()
    execution.add_argument(
        "--execute", action="store_true", help="run your notebooks, to record changed explorers"
    )
    execution.add_argument(
        "--no-record",
        dest="record",
        action="store_false",
        help="run no notebook, and show each explorer's saved picture",
    )
