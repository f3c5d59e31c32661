"""From a string to sentences of tokens.

NLTK's side is its untrained Punkt sentence splitter and its regular-expression tokenizer, which
like ours need no download.
"""

lazy from nltk.tokenize import PunktSentenceTokenizer, RegexpTokenizer

import lmcore as lm
from benchmarks import texts
from benchmarks.harness import OURS, Job
from benchmarks.measurement import Trial


def format_counts(sentences: list[list[str]]) -> str:
    return f"{len(sentences):,} sentences, {sum(map(len, sentences)):,} tokens"


def create_lmcore_trial(size: str) -> Trial:
    text = texts.text(size)
    return Trial(lambda: lm.Corpus.from_text(text).sentences, format_counts)


def nltk(size: str) -> Trial:
    text, words = texts.text(size), RegexpTokenizer(r"\w+(?:['’]\w+)*")
    return Trial(
        lambda: words.tokenize_sents(PunktSentenceTokenizer().tokenize(text)), format_counts
    )


JOBS = [Job("Split and tokenize", {OURS: create_lmcore_trial, "NLTK": nltk}, ("medium",))]
