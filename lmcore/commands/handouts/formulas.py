"""Typeset LaTeX as SVG when the site is built, with MathJax, the library that JupyterLab uses."""

import json
import re
from collections.abc import Callable
from importlib.resources import files
from typing import Any

import quickjs
from turbohtml import Element, Node, Text, parse_fragment

from lmcore.commands.handouts.sanitizing import sanitize_formula

_MATHJAX_DIRECTORY = files("sphinx-mathjax-offline") / "static/mathjax"
# MathJax takes a formula whose braces or delimiters do not match for ordinary text.
_UNCLOSED_FORMULA = re.compile(r"\$[^$]*(\\[A-Za-z]|[_^]\{)|\\begin\{")
_SKIPPED_ELEMENTS = "pre, code, svg, math, .lm-recorded"


def _read_component(path: str) -> str:
    return (_MATHJAX_DIRECTORY / path).read_text(encoding="utf-8")


def _build_formula(svg: str, mathml: str) -> Node:
    """Combine a formula's SVG with MathML for screen readers, and drop its unused markup."""
    container = sanitize_formula(re.sub(r' xmlns(:xlink)?="[^"]+"', "", svg)).select(
        "mjx-container"
    )[0]
    for element in container.select("g, use"):
        element.attrs.pop("data-c", None)
        element.attrs.pop("data-mjx-texclass", None)
        if element.attr("data-mml-node") != "mtable":
            element.attrs.pop("data-mml-node", None)
        if not element.attrs:
            element.unwrap()
    container.select("svg")[0].attrs["aria-hidden"] = "true"
    description = Element("span", {"class": "lm-mathml"})
    mathml = re.sub(r'\n *| data-mjx-\w+="\w+"| xmlns="[^"]+"', "", mathml)
    description.extend(list(sanitize_formula(mathml).children))
    container.append(description)
    return container


class Typesetter:
    """A MathJax instance. Macros and labels persist until `start_page` is called."""

    def __init__(self) -> None:
        self._context = quickjs.Context()
        self._context.set_max_stack_size(700_000)  # Windows gives the main thread 1 MB.
        self._context.add_callable("readComponent", _read_component)
        self._evaluate((files(__package__) / "formulas.js").read_text(encoding="utf-8"))
        self._evaluate(_read_component("startup.js"))

    def _evaluate(self, script: str) -> Any:
        value = self._context.eval(script)
        while self._context.execute_pending_job():
            pass
        return value

    def start_page(self) -> None:
        """Discard the macros, labels and glyphs of the previous page."""
        self._evaluate("startPage()")

    def typeset_formulas(self, root: Element, report: Callable[[str], None]) -> None:
        """Replace each formula in `root` with SVG, or else `report` it and show its source."""
        for node in [node for node in root.descendants if isinstance(node, Text)]:
            if not {"$", "\\"} & set(node.data) or node.closest(_SKIPPED_ELEMENTS):
                continue
            # A title is repeated on other pages, which do not define this page's glyphs.
            font_cache = "none" if node.closest("h1") else "global"
            self._evaluate(f"startTypesetting({json.dumps(node.data)}, '{font_cache}')")
            replacements: list[Node] = []
            for part in json.loads(self._evaluate("result")):
                if "svg" in part:
                    replacements.append(_build_formula(part["svg"], part["mathml"]))
                elif "error" in part:
                    source = " ".join(part["text"].split())[:60]
                    report(f"LaTeX error in {source}: {part['error']}")
                    replacements.append(code := Element("code", {"class": "lm-error"}))
                    code.text = part["text"]
                else:
                    if match := _UNCLOSED_FORMULA.search(part["text"]):
                        source = " ".join(part["text"][match.start() :].split())[:60]
                        report(f"LaTeX error in {source}: a brace or a delimiter is not closed")
                    replacements.append(Text(part["text"]))
            node.replace_with(*replacements)

    def get_glyphs(self) -> str:
        """Return a hidden SVG element that defines the glyphs used since `start_page`."""
        return parse_fragment(f"<svg hidden>{self._evaluate('getGlyphs()')}</svg>").inner_html

    def get_style_sheet(self) -> str:
        """Return the CSS that the formulas need."""
        return self._evaluate("getStyleSheet()")
