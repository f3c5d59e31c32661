"""Display the package's source code in a lesson."""

import inspect
import re
import textwrap
from collections.abc import Callable
from typing import Any

lazy from pygments import highlight
lazy from pygments.formatters import HtmlFormatter
lazy from pygments.lexers import PythonLexer

from lmcore.explore.kit.markup import html
from lmcore.table import Html

# From the blank line before a docstring's first numpydoc heading to its closing quotes.
_NUMPYDOC_SECTIONS = re.compile(r'\n\n +[A-Z][\w ]+\n +-{4,}\n.*?(?=""")', re.DOTALL)


def source(*functions: Callable[..., Any], folded: bool = False) -> Html:
    """Display the code that really runs, without the reference sections of its docstrings.

    Parameters
    ----------
    *functions : callable
        The functions or classes to list, in order.
    folded : bool, default False
        Whether the listing is hidden until the reader opens it.

    Returns
    -------
    Html
        The listing, coloured by JupyterLab's theme.

    Examples
    --------
    >>> from lmcore.classify import sigmoid
    >>> listing = source(sigmoid)
    >>> "Convert a score" in listing, "Parameters" in listing
    (True, False)
    """
    originals = list(map(inspect.unwrap, functions))
    code = "\n".join(textwrap.dedent(inspect.getsource(function)) for function in originals)
    code = _NUMPYDOC_SECTIONS.sub("", code)
    paths = ", ".join(dict.fromkeys(f.__module__.replace(".", "/") + ".py" for f in originals))
    formatter = HtmlFormatter(prestyles="margin:0;padding:8px;font-size:var(--jp-code-font-size)")
    # Only some versions of Pygments escape quotation marks, and stored outputs must match them all.
    listing = re.sub("&#39;|&#x27;", "'", highlight(code, PythonLexer(), formatter))
    listing = Html(listing.replace("&quot;", '"'))
    if folded:
        names = ", ".join(function.__name__ for function in originals)
        template = '<details><summary style="cursor:pointer">Show {} ({})</summary>{}</details>'
        return html(template, names, paths, listing)
    return html('<div style="font-size:13px;opacity:0.8">{}</div>{}', paths, listing)
