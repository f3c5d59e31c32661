"""Word lists, similarity judgements, analogies and WordNet."""

import io
import shlex
import warnings
from functools import cache
from pathlib import Path
from typing import Any

lazy import nltk
lazy from nltk.corpus.reader import WordNetCorpusReader

from lmcore.corpora.catalogue import CATALOGUE
from lmcore.corpora.readers import open_corpus
from lmcore.corpora.store import CorpusUnavailable, locate_file
from lmcore.errors import InputError
from lmcore.interrupts import defer_interrupts
from lmcore.progress import show_elapsed_time
lazy from lmcore.text.reading import pause_garbage_collection

_SCANNED_FILES = ("index.noun", "index.verb", "index.adj", "index.adv", "data.adj")  # all ASCII


def stopwords() -> frozenset[str]:
    """Load NLTK's English stop words.

    Returns
    -------
    frozenset of str
        The words, in lower case.

    Raises
    ------
    CorpusUnavailable
        If the data is not on this computer and cannot be downloaded.

    Examples
    --------
    >>> import lmcore as lm
    >>> "the" in lm.corpora.stopwords()
    True
    """
    return frozenset(open_corpus("stopwords").text.split())


def opinion_lexicon() -> dict[str, frozenset[str]]:
    """Load Hu and Liu's opinion words.

    Returns
    -------
    dict of str to frozenset of str
        The words, under the keys "positive" and "negative".

    Raises
    ------
    CorpusUnavailable
        If the data is not on this computer and cannot be downloaded.

    Examples
    --------
    >>> import lmcore as lm
    >>> "dull" in lm.corpora.opinion_lexicon()["negative"]
    True
    """
    lists = open_corpus("opinion-lexicon").documents
    return {
        polarity: frozenset(lists[f"{polarity}-words"].split())
        for polarity in ("positive", "negative")
    }


def similarity_pairs(name: str = "wordsim353") -> list[tuple[str, str, float]]:
    """Load pairs of words with human similarity judgements.

    Parameters
    ----------
    name : {"wordsim353", "simlex999"}, default "wordsim353"
        The data set.

    Returns
    -------
    list of (str, str, float)
        Each pair, with case preserved, and its mean score from 0 to 10.

    Raises
    ------
    CorpusUnavailable
        If the data is not on this computer and cannot be downloaded.

    Examples
    --------
    >>> import lmcore as lm
    >>> len(lm.corpora.similarity_pairs())
    353
    """
    if name not in (names := ["wordsim353", "simlex999"]):
        raise InputError(f"There is no similarity set {name!r}. Choose from {names}.")
    lines = open_corpus("word-similarity").documents[name].split("\n")
    return [(a, b, float(score)) for a, b, score in map(str.split, lines)]


def analogies() -> dict[str, list[tuple[str, ...]]]:
    """Load Mikolov's analogy questions.

    Returns
    -------
    dict of str to list of tuple
        The questions of each section. In (a, b, c, d), a is to b as c is to d.

    Raises
    ------
    CorpusUnavailable
        If the data is not on this computer and cannot be downloaded.

    Examples
    --------
    >>> import lmcore as lm
    >>> len(lm.corpora.analogies())
    14
    """
    text = open_corpus("word-similarity").documents["questions-words"]
    sections = (section.strip().split("\n") for section in text.split(": ")[1:])
    return {title: [tuple(line.split()) for line in lines] for title, *lines in sections}


def wordnet() -> Any:
    """Load the English WordNet 3.0.

    Returns
    -------
    WordNetCorpusReader
        NLTK's reader.

    Raises
    ------
    CorpusUnavailable
        If the data is not on this computer and cannot be downloaded.

    Examples
    --------
    >>> import lmcore as lm
    >>> lm.corpora.wordnet().synsets("dog")[0].name()
    'dog.n.01'
    """
    return _load_wordnet(locate_file("wordnet", CATALOGUE["wordnet"].files[0]).resolve())


@cache
def _load_wordnet(path: Path) -> Any:
    with show_elapsed_time("Opening WordNet"), pause_garbage_collection():
        return _open_wordnet(path)


def _open_wordnet(path: Path) -> Any:
    with defer_interrupts():  # An interrupt would leave NLTK partly imported.
        reader_class: Any = WordNetCorpusReader

    class EnglishWordNet(reader_class):
        def map_wn(self, version: str = "wordnet") -> None:
            """Skip the slow mapping between versions, which only other languages need."""

        def open(self, file: str) -> Any:
            """NLTK's own stream is slow to give lines, and these files have 173,000."""
            if file not in _SCANNED_FILES:
                return super().open(file)
            with super().open(file) as stream:
                return io.StringIO(stream.read())

    # NLTK reads only from its data path, and `find` checks there that no one else can write.
    directory = str(path.parents[1])
    if directory not in nltk.data.path:
        nltk.data.path.append(directory)
    resource = f"{path.parent.name}/{path.name}" + ("" if path.is_dir() else "/wordnet/")
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The multilingual functions|NLTK will not read")
            return EnglishWordNet(nltk.data.find(resource, [directory]), None)
    except (LookupError, PermissionError) as error:
        raise CorpusUnavailable(
            f"NLTK will not read WordNet from {directory}: it takes only plain files that belong "
            "to you or to root, and that no one else can write to.\n"
            f"Run `chmod -R go-w {shlex.quote(directory)}`, or make a copy of your own with "
            "`lmcore data fetch wordnet --to FOLDER` and set LMCORE_DATA to that folder."
        ) from error
