"""Leave out the header and licence that Project Gutenberg puts around a book, and nothing else."""

import re


def _compile_marker(pattern: str) -> re.Pattern[str]:
    """Compile a pattern for the start of a line, in which a space matches any white space."""
    # A search for a line end is far quicker than one for ^, which is tried at every character.
    return re.compile(f"\n *+{pattern}".replace(" ", r"[ \t\xa0\ufeff]"), re.I | re.M)


_MAX_BOILERPLATE_LENGTH = 40_000  # characters in a header or a licence
_PROJECT = "(?:TH(?:E|IS) )?(?:COPYRIGHTED )?PROJECT GUTENBERG"
_TITLE = _compile_marker(
    rf"\**(?:A )?{_PROJECT}(?:['’]s .*\bby\b|(?:['’]s)? (?:E-?)?(?:BOOK|TEXT)(?: of|,|$))"
)
_NOTICE = _compile_marker("(?:This e-?book is for the use of|Copyright laws are changing)")
# Older files have the licence in the header, and end it with the small print.
_START = _compile_marker(rf"\*\*\* ?START OF {_PROJECT}(?s:.){{0,400}}?\*\*\* *$")
_SMALL_PRINT = _compile_marker(r"\*END(?:\*| )THE SMALL PRINT!.*")
_END = _compile_marker(
    rf"(?:\*\*\* ?END OF {_PROJECT}(?s:.){{0,400}}?\*\*\* *$"
    rf"|(?:\*\*\* ?)?(?:THE )?(?-i:End|END) OF {_PROJECT}(?:['’]s|,? E-?(?:BOOK|TEXT)).*)"
)
# Lines that only a licence has. The last of them is the licence's last line.
_LICENCE = re.compile(
    r"(?:Gutenberg(?:-tm|™)|Literary\sArchive\sFoundation|about\s+new\s+eBooks|END: FULL LICENSE"
    r"|END.THE SMALL PRINT|Updated editions will replace|gutenberg\.(?:org|net)/\d)"
    r"(?:.*\bnew\s+eBooks)?.*"
)
_CREDIT = re.compile(r"\s*(?:(?:This )?e-?text (?:was )?prepared|Produced) by .*(?:\n.+)*", re.I)


def remove_boilerplate(text: str) -> str:
    """Remove the header and licence of each book in `text`."""
    if "Gutenberg" not in text and "GUTENBERG" not in text:
        return text
    original, text = text, f"\n{text}"
    ends, removed_spans = list(_END.finditer(text)), []
    starts = list(_START.finditer(text)) or list(_SMALL_PRINT.finditer(text))
    marks = sorted([*starts, *ends], key=re.Match.start)
    for before, mark, after in zip([None, *marks], marks, [*marks[1:], None]):
        start, end = mark.span()
        if mark.re is _END:
            limit = min(after.start() if after else len(text), end + _MAX_BOILERPLATE_LENGTH)
            title = _TITLE.search(text, end, limit)
            lines = _LICENCE.finditer(text, end, title.start() if title else limit)
            end = max((line.end() for line in lines), default=end)
            if after and after.re is _END and after.start() - end < 200:
                end = after.start()  # a title that was wrapped between two end marks
        else:
            span = max(before.end() if before else 0, start - _MAX_BOILERPLATE_LENGTH), start
            if opening := _TITLE.search(text, *span) or _NOTICE.search(text, *span):
                start = opening.start()
            # A credit is a short paragraph. One that runs on may be the book itself.
            credit = _CREDIT.match(text, end, end + 500)
            end = credit.end() if credit and text.startswith("\n\n", credit.end()) else end
        removed_spans.append((start, end))
    retained_parts = (
        text[a:b].strip()
        for (_, a), (b, _) in zip([(0, 0), *removed_spans], [*removed_spans, (len(text), 0)])
    )
    return "\n\n".join(filter(None, retained_parts)) if removed_spans else original
