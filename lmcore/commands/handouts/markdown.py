"""Convert Markdown to HTML as JupyterLab does: GitHub's dialect, with LaTeX left for MathJax."""

import re
from contextlib import suppress
from html import escape

from markdown_it import MarkdownIt
from mdit_py_plugins.gfm import gfm_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound
from turbohtml import Element, parse_fragment

_PARSER = MarkdownIt("commonmark").use(gfm_plugin)
_IN_PARAGRAPH = r"(?:(?!\n[ \t]*\n).)"
_CODE_OR_LATEX = re.compile(
    rf"""
      ^[ \t>]*(?P<fence>`{{3,}}(?![^\n]*`)|~{{3,}}) .*? (?:^[ \t>]*(?P=fence)|\Z)
    | (?<!`)(?P<ticks>`+)(?!`) {_IN_PARAGRAPH}+? (?<!`)(?P=ticks)(?!`)
    | \\\\(?P<bracketed>\({_IN_PARAGRAPH}+?\\\\\) | \[{_IN_PARAGRAPH}+?\\\\\])
    | (?P<latex>
          \\\$
        | \$\$ {_IN_PARAGRAPH}+? \$\$
        | \$ (?:\\. | \{{[^{{}}$\n]*(?:\$[^{{}}$\n]*\$[^{{}}$\n]*)+\}} | (?!\n[ \t]*\n)[^$`\\])++ \$
        | \\begin\{{(?P<environment>[^{{}}]+)\}} .*? \\end\{{(?P=environment)\}}
      )
    | \\[\\`]
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def highlight_code(code: str, language: str) -> str:
    """Return `code` as a highlighted block. An unknown `language` gives plain text."""
    lexer = get_lexer_by_name("text")
    with suppress(ClassNotFound):
        lexer = get_lexer_by_name(language)
    return highlight(code, lexer, HtmlFormatter())


def render_markdown(source: str) -> Element:
    """Convert `source` to unsanitized HTML, in which each formula is unchanged text."""
    formulas: list[str] = []

    def extract_formula(match: re.Match[str]) -> str:
        if not (latex := match["latex"] or match["bracketed"]):
            return match[0]
        if match["bracketed"]:
            latex = f"\\{latex[:-3]}\\{latex[-1]}"
        if source[source.rfind("\n", 0, match.start()) + 1 :].startswith(">"):
            latex = re.sub(r"\n(> ?)+", "\n", latex)
        formulas.append(latex)
        return f"@@formula{len(formulas) - 1}@@"

    def restore_formula(match: re.Match[str]) -> str:
        if int(match[1]) >= len(formulas):
            return match[0]
        return re.sub("&amp;(lt|gt|amp);", r"&\1;", escape(formulas[int(match[1])]))

    markup = _PARSER.render(_CODE_OR_LATEX.sub(extract_formula, source))
    root = parse_fragment(re.sub(r"@@formula(\d+)@@", restore_formula, markup))
    for code in root.select("pre > code:only-child"):
        language = (code.attr("class") or "").removeprefix("language-")
        if block := code.closest("pre"):
            block.replace_with(*parse_fragment(highlight_code(code.text, language)).children)
    return root
