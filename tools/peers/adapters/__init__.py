"""The functions that tests call through the ``peers`` fixture. They run on Python 3.12.

Each module has the name of its peer's distribution, with underscores for hyphens.
"""

import pkgutil
from importlib.metadata import version
from typing import Any


def call_adapter(function: str, arguments: dict[str, Any]) -> tuple[str, Any]:
    """Return the peer's version, and the result of ``module.function(**arguments)``."""
    distribution = function.partition(".")[0]
    return version(distribution), pkgutil.resolve_name(f"{__name__}.{function}")(**arguments)
