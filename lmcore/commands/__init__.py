"""The work behind the subcommands of ``lmcore``."""

import sys
from importlib import import_module


def _is_validator_import(
    importer: str | None, name: str, from_list: tuple[str, ...] | None
) -> bool:
    is_validator = name == "nbformat.validator" or "validator" in (from_list or ())
    return str(importer).startswith("nbformat") and is_validator


def _import_nbformat() -> None:
    """Import nbformat with a lazy validator, whose jsonschema takes 2 s to build a URL grammar."""
    mode, import_filter = sys.get_lazy_imports(), sys.get_lazy_imports_filter()
    sys.set_lazy_imports_filter(_is_validator_import)
    sys.set_lazy_imports("all")
    try:
        import_module("nbformat")
    finally:
        sys.set_lazy_imports(mode)
        sys.set_lazy_imports_filter(import_filter)


_import_nbformat()
