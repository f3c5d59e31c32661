"""Remove the theme's unused CSS rules, which would be a third of a page's first download."""

import re

_THEME_SHEET = re.compile(r"_static/(styles/.*|mystnb.*)\.css")
_INNERMOST_RULE = re.compile(r"(?<=[{}])([^{}@]++)\{[^{}]*+\}")
_ARGUMENTS = re.compile(r"\([^()]*+\)|\[[^\]]*+\]|/\*.*?\*/", re.DOTALL)


def _list_used_words(files: dict[str, bytes]) -> set[str]:
    """Return the pages' class names, and every word of the scripts, which may add classes."""
    texts = []
    for name, data in files.items():
        if name.endswith(".html"):
            texts += re.findall(r'class="([^"]*)"', data.decode())
        elif name.startswith("_static/") and name.endswith(".js"):
            texts.append(data.decode())
    return set(re.findall(r"[\w-]+", " ".join(texts)))


def remove_unused_rules(files: dict[str, bytes]) -> None:
    """In each theme style sheet of `files`, drop the rules that need a class that no page has."""
    used_words = _list_used_words(files)

    def filter_rule(match: re.Match[str]) -> str:
        selectors, count = match[1], 1
        while count:  # A class inside :not(), :is() or a comment is not required.
            selectors, count = _ARGUMENTS.subn("", selectors)
        is_used = any(
            used_words.issuperset(re.findall(r"\.([A-Za-z_][\w-]*)", selector))
            for selector in selectors.split(",")
        )
        return match[0] if is_used else ""

    for name in filter(_THEME_SHEET.fullmatch, list(files)):
        files[name] = _INNERMOST_RULE.sub(filter_rule, files[name].decode()).encode()
