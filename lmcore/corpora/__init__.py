"""Text to learn from: a catalogue of corpora, their downloads, and users' own files."""

from lmcore.corpora.catalogue import CATALOGUE, UDHR_LANGUAGES
from lmcore.corpora.corpus import Corpus
from lmcore.corpora.label_columns import AmbiguousColumnsError
from lmcore.corpora.labelled import Labelled, list_columns, read_labelled
from lmcore.corpora.lexicons import analogies, opinion_lexicon, similarity_pairs, stopwords, wordnet
from lmcore.corpora.loading import load, load_first
from lmcore.corpora.store import CorpusUnavailable, available, fetch
from lmcore.corpora.tables import Column
from lmcore.corpora.tagged import read_tagged

__all__ = [
    "CATALOGUE",
    "UDHR_LANGUAGES",
    "AmbiguousColumnsError",
    "Column",
    "Corpus",
    "CorpusUnavailable",
    "Labelled",
    "analogies",
    "available",
    "fetch",
    "list_columns",
    "load",
    "load_first",
    "opinion_lexicon",
    "read_labelled",
    "read_tagged",
    "similarity_pairs",
    "stopwords",
    "wordnet",
]
