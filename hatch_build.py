"""Put the lessons and the manual into the wheel. An editable install reads the checkout instead."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# `lmcore lab` copies the notebooks, and `lmcore handouts` publishes all of these.
_PATTERNS = ["notebooks/**/*", "docs/**/*", "README.md", "CHANGELOG.md", "LICENSE"]


class CourseFilesHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        for path in (path for pattern in _PATTERNS for path in Path(self.root).glob(pattern)):
            name = path.relative_to(self.root)
            if path.is_file() and not any(p.startswith((".", "__pycache__")) for p in name.parts):
                build_data["force_include"][str(path)] = f"lmcore/{name.as_posix()}"
