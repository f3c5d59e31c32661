"""A solution's source, as a student would write it in a cell of the lesson."""

import ast
import inspect
import re
import sys

from lmcore.exercises.engine.execution_monitor import Function


def get_standalone_source(solution: Function) -> str:
    """The imports that it uses, then the function without its decorator or type annotations."""
    source = inspect.getsource(solution)
    source = source[source.index("\ndef ") + 1 :]
    definition = ast.parse(source).body[0]
    assert isinstance(definition, ast.FunctionDef)
    # Annotations name aliases, such as Sentences, that a lesson does not have.
    for parameter in ast.walk(definition.args):
        if isinstance(parameter, ast.arg):
            parameter.annotation = None
    body = re.split(r"\) -> .*:\n|\):\n", source, maxsplit=1)[1]
    body = re.sub(r"(?m)^( +\w+): [^=\n]+ = ", r"\1 = ", body)
    code = f"def {definition.name}({ast.unparse(definition.args)}):\n{body}"

    used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    imports = ""
    for line in ast.parse(inspect.getsource(sys.modules[solution.__module__])).body:
        if isinstance(line, ast.Import | ast.ImportFrom):
            line.names = [name for name in line.names if (name.asname or name.name) in used]
            imports += f"{ast.unparse(line)}\n" if line.names else ""
    return f"{imports}\n\n{code}".lstrip()
