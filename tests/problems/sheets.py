"""Parse a printed sheet, so that tests can solve it as a student would."""

import re
from fractions import Fraction as F
from html import unescape


def strip_tags(html):
    return unescape(re.sub("<[^>]+>", "", html)).replace("−", "-").replace("\xa0", " ")


def find_elements(tag, html):
    return re.findall(rf"<{tag}(?: [^>]*)?>(.*?)</{tag}>", html, re.S)


class Sheet:
    def __init__(self, html):
        statement = html.partition("<section>")[0]
        parts = [
            statement,
            *(find_elements("p", part)[0] for part in find_elements("section", html)),
        ]
        self.text = [strip_tags(part) for part in parts]  # the preamble, then parts 1, 2, ...
        self.code = [[strip_tags(code) for code in find_elements("code", part)] for part in parts]
        self.tables = [
            [
                [strip_tags(cell) for cell in find_elements("t[hd]", row)]
                for row in find_elements("tr", table)
            ]
            for table in find_elements("table", statement)
        ]

    def read_table(self, i):
        head, *rows = self.tables[i]
        return {row[0]: dict(zip(head[1:], map(F, row[1:]))) for row in rows}

    def search_text(self, part, pattern):
        return re.search(pattern, self.text[part])[1]
