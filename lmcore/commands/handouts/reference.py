"""Write the sources of the API reference, from the `__all__` of lmcore and of its subpackages."""

import inspect
import pkgutil
import re
import reprlib
from importlib import import_module
from types import ModuleType
from typing import Any

import lmcore
from lmcore.commands.handouts.templating import render_template

API_INDEX = "api/index"


def _list_public_packages() -> list[ModuleType]:
    names = [info.name for info in pkgutil.iter_modules(lmcore.__path__, "lmcore.") if info.ispkg]
    return [package for package in map(import_module, names) if hasattr(package, "__all__")]


def _write_directive(name: str, member: object) -> str:
    if inspect.isclass(member):
        return f".. auto{'exception' if issubclass(member, BaseException) else 'class'}:: {name}"
    if callable(member) and inspect.isroutine(inspect.unwrap(member)):
        return f".. autofunction:: {name}"
    value = reprlib.repr(member) if isinstance(member, str | float | int | tuple | list) else ""
    description = f":value: {value}" if value else f":type: {type(member).__name__}"
    return f".. py:data:: {name}\n   {description}"


def _render_module(module: ModuleType, names: list[str], title: str, **variables: object) -> str:
    return render_template(
        "api.rst",
        title=title,
        module=module.__name__,
        summary=(inspect.getdoc(module) or "").partition("\n\n")[0],
        directives=[_write_directive(name, getattr(module, name)) for name in sorted(names)],
        **{"links": {}, "children": []} | variables,
    )


def skip_tuple_field(
    _app: object, _scope: str, _name: str, member: object, *_: object
) -> bool | None:
    """Tell autodoc to skip a named tuple's field that has only the generated docstring."""
    return str(member.__doc__).startswith("Alias for field number") or None


def escape_bars(*arguments: Any) -> None:
    """Escape |v| in the prose of autodoc's docstring lines, or it is read as a substitution."""
    lines = arguments[-1]
    for index, line in enumerate(lines):
        if line.startswith(">>>"):
            break
        if not line.startswith(" "):
            lines[index] = re.sub(r"(`+).*?\1|\|", lambda m: m[0] if m[1] else "\\|", line)


def build_reference_sources() -> dict[str, str]:
    """Map each page of the API reference to its reStructuredText. Each object appears once."""
    packages = _list_public_packages()
    sources = {
        f"api/{package.__name__}": _render_module(package, package.__all__, package.__name__)
        for package in packages
    }
    targets = {
        name: f"{package.__name__}.{name}"
        for package in packages
        for name in set(package.__all__) & set(lmcore.__all__)
        if getattr(package, name) is getattr(lmcore, name)
    }
    sources[API_INDEX] = _render_module(
        lmcore,
        [name for name in lmcore.__all__ if name not in targets],
        "Classes and functions",
        links={name: targets.get(name, f"lmcore.{name}") for name in sorted(lmcore.__all__)},
        children=[package.__name__ for package in packages],
    )
    return sources
