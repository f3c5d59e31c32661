"""The peer process: python -m tools.peers.worker FUNCTION INPUT_PATH OUTPUT_PATH"""

import json
import pkgutil
import sys
from pathlib import Path


def main(function: str, input_path: str, output_path: str) -> None:
    result = pkgutil.resolve_name(function)(**json.loads(Path(input_path).read_text()))
    Path(output_path).write_text(json.dumps(result, default=lambda array: array.tolist()))


if __name__ == "__main__":
    main(*sys.argv[1:])
