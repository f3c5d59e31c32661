"""Every exported class and function documents its parameters and has a runnable example."""

import inspect
import re

import pytest

import lmcore as lm

PACKAGES = [lm, lm.classify, lm.corpora, lm.ngram, lm.subword, lm.tagging, lm.text, lm.vectors]
EXPORTS = {
    f"{value.__module__}.{name}": value
    for package in PACKAGES
    for name in package.__all__
    if inspect.isfunction(value := getattr(package, name)) or inspect.isclass(value)
}


@pytest.mark.parametrize("name", EXPORTS)
def test_export_has_numpydoc_docstring(name):
    value = EXPORTS[name]
    docstring = inspect.getdoc(value) or ""
    assert "Examples\n--------" in docstring and ">>>" in docstring
    function = vars(value).get("__init__") if inspect.isclass(value) else value
    if function and "Attributes\n---" not in docstring:
        entries = re.findall(r"(?m)^(\**\w+(?:, \**\w+)*)(?: : |$)", docstring)
        documented = set(re.findall(r"\w+", " ".join(entries)))
        assert set(inspect.signature(function).parameters) - {"self"} <= documented
