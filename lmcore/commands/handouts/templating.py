"""The website's Jinja templates."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

_ENVIRONMENT = Environment(
    loader=PackageLoader(__package__),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render_template(name: str, /, **variables: Any) -> str:
    """Render the template `name`. An HTML template escapes its `variables`."""
    return _ENVIRONMENT.get_template(name).render(variables)
