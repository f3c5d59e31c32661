"""Tokenize new text by the conventions of a pre-tokenized corpus, inferred from its token counts.

Brown keeps "didn't" and "well-known" whole, and the English Web Treebank splits both. Where a
corpus has both forms, the more frequent one is used.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, groupby

import numpy as np
import regex

from lmcore.text.interning import Interned, intern_tokens
from lmcore.text.normalization import lower_case
from lmcore.text.sentences import split_sentences
from lmcore.text.tokenizers import RUN, standardize

_MARKER = regex.compile("(</?s>|<unk>)")
_ADDRESS = r"(?:https?://|www\.)[^\s<>\"“”]*[\w/]|\w[\w.-]*@\w+(?:\.\w+)*"
_WORD = rf"{RUN}(?:(?:[-–'./&_·]|\.'|(?<=\d)[,:](?=\d)){RUN})*"
# A word match includes the punctuation that may belong to it: $5, 'em, 5%, dogs', Mr.
_PIECE = regex.compile(
    rf"(?P<address>{_ADDRESS})|(?P<word>(?:[$£€#']|(?<!\S)\.(?=\d))?{_WORD}(?:%|'(?!')|\.(?!\.))?)"
    r"|\.+|-+|!+|\*+|=+|``|''|(?!\s)\X"
)
_INITIALS = regex.compile(r"\p{Lu}\.|(?:\p{L}{1,2}\.){2,}")
_PREFIX = regex.compile(r"[$£€#']|\p{L}+'")  # $ 5, l' homme
_SUFFIX = regex.compile(r"(?:n't|'\p{L}*|%)$", regex.I)  # did n't, dog 's, 5 %
_JOINERS = set("-–&/")
_JOINER = regex.compile(r"(?<=\w)([-–&]|(?<!\d)/)(?=\w)")
_COMPOUND = regex.compile(r"\p{Ll}+(?:[-–&/]\p{Ll}+)+")
_OPENING, _CLOSING = ["“", '"', "``", "«"], ["”", '"', "''", "»"]
# The spellings of each punctuation mark. The most frequent one in the corpus is used.
_MARKS = {
    **dict.fromkeys(_OPENING, _OPENING),
    **dict.fromkeys(_CLOSING, _CLOSING),
    **dict.fromkeys(["—", "--"], ["—", "--", "–"]),
    **dict.fromkeys(["…", "..."], ["…", "..."]),
    "–": ["–", "--"],
    "(": ["(", "-LRB-"],
    ")": [")", "-RRB-"],
}


def _standardize_spelling(text: str) -> str:
    return standardize(text).replace("’", "'").replace("‘", "'")


class Conventions:
    """The tokenization conventions of `sentences`, which `cut` applies to a new sentence."""

    def __init__(self, sentences: Sequence[Sequence[str]] | Interned) -> None:
        tokens, ids, offsets = intern_tokens(sentences)
        counts: dict[str, int] = {}  # by standard spelling, in lower case
        self.spellings: dict[str, str] = {}  # the corpus's own, for each standard spelling
        self.attached_counts = Counter[str]()  # how often an affix or joiner is inside a token
        for token, count in Counter(dict(zip(tokens, np.bincount(ids).tolist()))).most_common():
            standard = token if token.isascii() else _standardize_spelling(token)
            word = lower_case(standard)
            self.spellings.setdefault(standard, token)
            counts[word] = counts.get(word, 0) + count
            if not word.isalnum():
                joiners = _JOINER.findall(token) if _COMPOUND.fullmatch(token) else []
                for part in [*_find_affixes(word), *joiners]:
                    self.attached_counts[part] += count
        self.counts = Counter(counts)
        # A hyphen token between two lower-case words was split from a compound.
        is_inner_joiner = np.fromiter(map(_JOINERS.__contains__, tokens), bool)[ids]
        starts, ends = offsets[:-1], offsets[1:]
        is_inner_joiner[starts[ends > starts]] = is_inner_joiner[ends[ends > starts] - 1] = False
        triples = ([tokens[j] for j in ids[i - 1 : i + 2]] for i in np.flatnonzero(is_inner_joiner))
        self.split_joiner_counts = Counter(t[1] for t in triples if _COMPOUND.fullmatch("".join(t)))
        # Brown writes ? ! and ; twice.
        last, before_last = (ids[ends[ends - starts > 1] - k] for k in (1, 2))
        pairs = Counter(tokens[i] for i in last[last == before_last].tolist())
        self.doubled_marks = {mark for mark in "?!;" if 3 * pairs[mark] > self.counts[mark]}

    def tokenize_sentence(self, sentence: str) -> list[str]:
        """Tokenize one sentence."""
        sentence, tokens = _standardize_spelling(sentence), []
        for piece in _PIECE.finditer(sentence):
            if piece["word"]:
                is_last = not regex.match(r"\W*\w", sentence, pos=piece.end())
                tokens += self._split_word(piece[0], is_last)
            else:
                tokens.append(
                    self._normalize_punctuation(
                        piece[0], sentence[piece.start() - 1 : piece.start()]
                    )
                )
        runs = [
            [t[0]] * 2 if t[0] in self.doubled_marks else list(run) for t, run in groupby(tokens)
        ]
        return [self.spellings.get(token, token) for token in chain.from_iterable(runs)]

    def _get_count(self, token: str) -> int:
        return self.counts[lower_case(token)]

    def _is_separate_token(self, part: str) -> bool:
        return self._get_count(part) > self.attached_counts[lower_case(part)]

    def _normalize_punctuation(self, mark: str, before: str) -> str:
        spellings = _MARKS.get(mark, [])
        if mark == '"':
            spellings = _CLOSING if before.strip() not in "([" else _OPENING
        return max([mark, *spellings], key=self._get_count)

    def _split_word(self, word: str, is_last: bool = False) -> list[str]:
        if word.endswith("."):
            count_with_stop, count_without_stop = self._get_count(word), self._get_count(word[:-1])
            # Inside a sentence a stop marks an abbreviation. At the end it may only end it.
            if (
                count_with_stop > count_without_stop
                or not is_last
                and (count_with_stop or _INITIALS.fullmatch(word))
            ):
                return [word]
            return [*self._split_word(word[:-1]), "."]
        for affix in filter(self._is_separate_token, _find_affixes(word)):
            is_prefix = word.startswith(affix)
            remainder = word.removeprefix(affix) if is_prefix else word.removesuffix(affix)
            if self._get_count(word) <= min(self._get_count(remainder), self._get_count(affix)) / 2:
                return (
                    [affix, *self._split_word(remainder)]
                    if is_prefix
                    else [*self._split_word(remainder), affix]
                )
        splits_joiners = any(
            self.split_joiner_counts[mark] > self.attached_counts[mark]
            for mark in _JOINER.findall(word)
        )
        return _JOINER.split(word) if splits_joiners and not self._get_count(word) else [word]


def _find_affixes(word: str) -> Iterable[str]:
    """Return the suffix and prefix of `word` that a corpus might treat as separate tokens."""
    matches = [_SUFFIX.search(word), _PREFIX.match(word)]
    return [affix[0] for affix in matches if affix and affix[0] != word]


def tokenize_sentences(text: str, cut: Callable[[str], list[str]], lower: bool) -> list[list[str]]:
    """Split `text` into sentences of tokens. <s>, </s> and <unk> are preserved."""
    sentences = []
    for sentence in split_sentences(standardize(text)):
        parts = _MARKER.split(sentence)
        tokens = [t for part in parts for t in ([part] if _MARKER.fullmatch(part) else cut(part))]
        if tokens:
            sentences.append([lower_case(token) for token in tokens] if lower else tokens)
    return sentences
