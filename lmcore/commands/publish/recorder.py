"""The process that `lmcore publish --execute` starts, to run an instructor's cells.

Its argument is a JSON file with the cells' sources and each exercise's checker. It replaces that
file with the code that registers each exercise for students, or with the reason that it cannot.
"""

import json
import sys
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell

from lmcore.errors import InputError
from lmcore.exercises.engine.recorded import format_registration


def record_exercises(sources: list[str], checkers: dict[str, str]) -> dict[str, dict[str, str]]:
    """Run `sources`, and return the "code" or the "error" of each exercise in `checkers`."""
    sys.path.append("")  # A kernel imports modules from the notebook's directory.
    shell = InteractiveShell.instance()
    errors = [shell.run_cell(source).error_in_exec for source in sources]
    results = {}
    for name, checker in checkers.items():
        try:
            results[name] = {
                "code": format_registration(shell.ev(checker).exercises[name], checker)
            }
        except InputError as error:
            results[name] = {"error": str(error)}
        except Exception as error:  # The instructor's code may raise any exception.
            cause = next(filter(None, errors), error) if name in error.args else error
            results[name] = {"error": f"its code raised {cause!r}"}
    return results


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(json.dumps(record_exercises(**json.loads(path.read_bytes()))), encoding="utf-8")
