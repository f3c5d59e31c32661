"""Replace the solution of an instructor's own exercise with a table of its results."""

import ast
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from nbformat import NotebookNode

from lmcore.commands.functions import parse_cell
from lmcore.commands.notebooks import get_code_sources, join_segments, split_segments

EXECUTION_TIMEOUT_SECONDS = 600
_REGISTRATION_METHODS = ("mistake", "random_cases", "large_cases")


def _find_registrations(source: str) -> dict[str, str]:
    """Map each exercise that `source` registers to the expression of its checker."""
    checkers = {}
    for node in getattr(parse_cell(source), "body", []):
        for decorator in getattr(node, "decorator_list", []):
            match decorator:
                case ast.Call(ast.Attribute(checker, "exercise")):
                    checkers[node.name] = ast.unparse(checker)
    return checkers


def _extends_exercise(segment: str, name: str) -> bool:
    """Return whether `segment` registers a mistake or a case generator for the exercise `name`."""
    prefixes = tuple(f"{name}.{method}" for method in _REGISTRATION_METHODS)
    return segment.strip().removeprefix("@").startswith(prefixes)


def _record_exercises(
    sources: list[str], checkers: dict[str, str], directory: Path
) -> dict[str, dict[str, str]]:
    """Run `sources` in a new process, and return the "code" or the "error" of each exercise."""
    with TemporaryDirectory() as temporary_directory:
        path = Path(temporary_directory, "recording.json")
        path.write_text(json.dumps({"sources": sources, "checkers": checkers}), encoding="utf-8")
        # A fixed hash seed gives sets the same order each time that the edition is published.
        settings = {"PYTHONHASHSEED": "0", "MPLBACKEND": "agg", "IPYTHONDIR": temporary_directory}
        if data_directory := os.environ.get("LMCORE_DATA"):
            settings["LMCORE_DATA"] = os.path.abspath(os.path.expanduser(data_directory))
        try:
            subprocess.run(
                [sys.executable, "-P", "-m", "lmcore.commands.publish.recorder", path],
                cwd=directory,
                env=os.environ | settings,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=EXECUTION_TIMEOUT_SECONDS,
                check=True,
            )
        except subprocess.SubprocessError as error:
            is_timeout = isinstance(error, subprocess.TimeoutExpired)
            reason = f"ran for over {EXECUTION_TIMEOUT_SECONDS} s" if is_timeout else "crashed"
            return {name: {"error": f"the notebook {reason}"} for name in checkers}
        return json.loads(path.read_bytes())


def _replace_registration(notebook: NotebookNode, name: str, code: str) -> None:
    for cell in notebook.cells:
        if cell.cell_type == "code":
            old_segments = split_segments(cell.source)
            segments = [
                f"\n\n\n{code}" if name in _find_registrations(segment) else segment
                for segment in old_segments
                if not _extends_exercise(segment, name)
            ]
            if segments != old_segments:
                cell.source = join_segments(segments)


def publish_exercises(
    original: NotebookNode, student_version: NotebookNode, directory: Path | None
) -> list[str]:
    """Make the exercises that `original` registers checkable in `student_version`, in place.

    The code of `original` runs in `directory`, unless that is None. Returns a message for each
    exercise.
    """
    sources = get_code_sources(original)
    checkers = {n: checker for s in sources for n, checker in _find_registrations(s).items()}
    if not checkers:
        return []
    if directory is None:
        names = ", ".join(checkers)
        return [f"students cannot check {names}. Add --execute to record the expected results"]
    last_index = max(
        index
        for index, source in enumerate(sources)
        if _find_registrations(source)
        or any(_extends_exercise(s, name) for s in split_segments(source) for name in checkers)
    )
    messages = []
    for name, result in _record_exercises(sources[: last_index + 1], checkers, directory).items():
        if "code" in result:
            _replace_registration(student_version, name, result["code"])
        if "error" in result:
            messages.append(f"students cannot check {name}, because {result['error']}")
        elif any(result["code"] in source for source in get_code_sources(student_version)):
            messages.append(f"students can check {name} against its recorded results")
        else:
            messages.append(
                f"students cannot check {name}, because the cell that registers it is not "
                "published. Remove that cell's solution tag or label"
            )
    return messages
