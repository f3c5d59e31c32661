"""How machines learn language, from Zipf's law to GPT-2.

The imports are lazy, so ``import lmcore`` loads no NumPy, NLTK, Numba or Matplotlib.
"""

lazy import lmcore.classify as classify
lazy import lmcore.corpora as corpora
lazy import lmcore.errors as errors
lazy import lmcore.files as files
lazy import lmcore.ngram as ngram
lazy import lmcore.subword as subword
lazy import lmcore.table as table
lazy import lmcore.tagging as tagging
lazy import lmcore.text as text
lazy import lmcore.transformer as transformer
lazy import lmcore.vectors as vectors
lazy from lmcore.classify import LogisticRegression, NaiveBayes, compute_paired_bootstrap
lazy from lmcore.corpora import Corpus, load, load_first, read_labelled, read_tagged
lazy from lmcore.corpora.pretrained import load_gpt2
lazy from lmcore.errors import InputError
lazy from lmcore.files import read_text
lazy from lmcore.ngram import (
    MLE,
    AbsoluteDiscounting,
    AddK,
    Interpolation,
    Katz,
    KneserNey,
    NgramModel,
    StupidBackoff,
    load_arpa,
)
lazy from lmcore.subword import BPE, Unigram, WordPiece, load_tokenizer
lazy from lmcore.table import Table
lazy from lmcore.tagging import HMM, CRFTagger, HMMTagger, load_tagger, span_f1
lazy from lmcore.text import Vocabulary, split_sentences, tokenize
lazy from lmcore.text.detokenization import detokenize
lazy from lmcore.transformer import SubwordNgramModel
lazy from lmcore.vectors import Word2Vec, WordVectors, load_vectors

__all__ = [
    "AbsoluteDiscounting",
    "AddK",
    "BPE",
    "CRFTagger",
    "Corpus",
    "HMM",
    "HMMTagger",
    "InputError",
    "Interpolation",
    "Katz",
    "KneserNey",
    "LogisticRegression",
    "MLE",
    "NaiveBayes",
    "NgramModel",
    "StupidBackoff",
    "SubwordNgramModel",
    "Table",
    "Unigram",
    "Vocabulary",
    "Word2Vec",
    "WordPiece",
    "WordVectors",
    "compute_paired_bootstrap",
    "detokenize",
    "load",
    "load_arpa",
    "load_first",
    "load_gpt2",
    "load_tagger",
    "load_tokenizer",
    "load_vectors",
    "read_labelled",
    "read_tagged",
    "read_text",
    "span_f1",
    "split_sentences",
    "tokenize",
]
