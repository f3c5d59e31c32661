"""Sanitize a notebook's HTML, as JupyterLab does for a notebook that it does not trust."""

import re
from dataclasses import replace

from turbohtml import Element, parse_fragment
from turbohtml.clean import DEFAULT_CSS_PROPERTIES, OnDisallowed, Policy, Sanitizer

_TAGS = """
    a abbr acronym address article aside audio b bdi bdo big blockquote br caption center cite code
    col colgroup dd del details dfn div dl dt em figcaption figure font footer h1 h2 h3 h4 h5 h6
    header hr i img input ins kbd li mark meter ol p pre progress q rp rt ruby s samp section small
    source span strike strong sub summary sup table tbody td tfoot th thead time tr tt u ul var
    video svg circle clipPath defs ellipse g line linearGradient marker path polygon polyline rect
    stop text textPath tspan use math menclose mfrac mi mlabeledtr mmultiscripts mn mo mover
    mpadded mphantom mprescripts mroot mrow mspace msqrt mstyle msub msubsup msup mtable mtd mtext
    mtr munder munderover none
"""
_ATTRIBUTES = """
    align alt aria-label bgcolor border cellpadding cellspacing checked class color colspan controls
    dir disabled face height href id lang loading max name open role rowspan scope size span src
    start style title type valign value width
    clip-path cx cy d display dx dy fill font-family font-size font-weight marker-end offset opacity
    points r rx ry side startOffset stop-color stroke stroke-dasharray stroke-width text-anchor
    transform viewBox x x1 x2 xlink:href y y1 y2
"""
_CSS_PROPERTIES = """
    align-items background border border-bottom border-left border-radius border-right
    border-spacing border-style border-top border-width box-shadow box-sizing flex flex-direction
    flex-wrap gap grid-template-columns justify-content list-style list-style-type margin
    margin-bottom margin-left margin-right margin-top max-height max-width min-height min-width
    opacity outline overflow-wrap overflow-x overflow-y padding padding-bottom padding-left
    padding-right padding-top text-transform user-select word-break word-spacing
"""
# CSS that would load a resource. A backslash could spell one of these functions with escapes.
_RESOURCE_REFERENCE = re.compile(r"url\((?!['\"]?#)|image-set\(|\\", re.IGNORECASE)


def _filter_attribute(tag: str, name: str, value: str) -> str | None:
    if name in ("href", "xlink:href"):
        return value if tag == "a" or value.startswith("#") else None
    if name == "src":
        return value if tag in ("img", "audio", "video", "source") else None
    if name in ("alt", "title"):
        return value
    return None if _RESOURCE_REFERENCE.search(value) else value


_POLICY = Policy(
    tags=frozenset(_TAGS.split()),
    attributes={"*": frozenset(_ATTRIBUTES.split())},
    css_properties=DEFAULT_CSS_PROPERTIES | frozenset(_CSS_PROPERTIES.split()),
    on_disallowed_tag=OnDisallowed.STRIP,
    remove_with_content=frozenset({"script", "style", "noscript", "textarea", "select", "title"}),
    attribute_filter=_filter_attribute,
    set_attributes={"input": {"disabled": ""}},
)
_SANITIZER = Sanitizer(_POLICY)
_FORMULA_SANITIZER = Sanitizer(
    replace(_POLICY, tags=_POLICY.tags | {"mjx-container"}, attributes={"*": frozenset("*")})
)


def sanitize_html(root: Element) -> Element:
    """Return a copy of `root` without scripts, style sheets, frames, forms or event handlers."""
    return _SANITIZER.sanitize_node(root)


def sanitize_formula(markup: str) -> Element:
    r"""Parse and sanitize MathJax's output, into which \href and \style can insert any URL."""
    return _FORMULA_SANITIZER.sanitize_node(parse_fragment(markup))
