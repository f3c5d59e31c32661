"""Execute lessons on the real corpora and store them with still pictures.

Run `python -m tools.store`, perhaps naming some by number or path: `01 05b labs/crf`, or `labs`.
"""

import os
import re
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from lmcore.commands.course import list_course_files
from lmcore.commands.notebooks import serialize_notebook, stamp_notebook
from lmcore.corpora import CATALOGUE, available
from lmcore.files import write_atomically
from lmcore.lab import WIDGET_VIEW

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def select_notebooks(names: list[str], patterns: list[str]) -> list[str]:
    """The notebooks that the words pick out. "05" is 05_perplexity, and not 05b_classification."""
    matches = {
        pattern: [
            name for name in names if re.match(rf"{re.escape(pattern.rstrip('/'))}($|[_./])", name)
        ]
        for pattern in patterns
    }
    if unknown := [pattern for pattern in patterns if not matches[pattern]]:
        sys.exit(f"No notebook is called {', '.join(unknown)}.")
    return [
        name
        for name in names
        if not patterns or any(name in selected for selected in matches.values())
    ]


def store_notebook(lesson: Path, name: str) -> None:
    notebook = nbformat.read(lesson, 4)
    client = NotebookClient(notebook, record_timing=False, store_widget_state=False)
    client.coalesce_streams = True
    client.execute(cwd=lesson.parent)
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)
    with write_atomically(lesson) as temporary_path:
        temporary_path.write_bytes(serialize_notebook(stamp_notebook(notebook, name)))


def main(patterns: list[str]) -> None:
    if missing := [name for name in CATALOGUE if not available(name)]:
        sys.exit(f"Run `lmcore data fetch` first. These are missing: {', '.join(missing)}.")
    os.environ["LMCORE_PROGRESS"] = "0"
    files = list_course_files()
    for name in select_notebooks([name for name in files if name.endswith(".ipynb")], patterns):
        if name.startswith("11_") and not available("distilgpt2"):
            sys.exit(f"Run `lmcore data fetch distilgpt2` before storing {name}.")
        start = time.perf_counter()
        store_notebook(files[name], name)
        print(f"{name}: {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    main(sys.argv[1:])
