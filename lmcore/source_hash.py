"""Hash a function's source, so that a saved check result can be matched to the code it checked."""

import ast
import inspect
import textwrap
from hashlib import sha256
from typing import Any


def hash_definition(definition: ast.AST) -> str:
    """Return eight hexadecimal digits that do not depend on comments or formatting."""
    return sha256(ast.unparse(definition).encode("utf-8", "replace")).hexdigest()[:8]


def hash_function(function: Any) -> str:
    """Return the hash of the definition of ``function``, or "" if its source is unavailable."""
    try:
        return hash_definition(ast.parse(textwrap.dedent(inspect.getsource(function))).body[0])
    except OSError, TypeError, SyntaxError:
        return ""
