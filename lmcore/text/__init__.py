"""Text processing: sentences, tokens, normalization, vocabularies and frequencies."""

from lmcore.text.frequencies import (
    by_rank,
    fit_heaps,
    fit_zipf,
    ngram_frequencies,
    random_typing,
    vocabulary_growth,
)
from lmcore.text.normalization import (
    equivalence_classes,
    fold_case,
    join_parts,
    lemmatize,
    lower_case,
    normalize_unicode,
    stem,
    strip_accents,
)
from lmcore.text.sentences import split_sentences
from lmcore.text.tokenizers import TOKENIZERS, tokenize
from lmcore.text.vocabulary import BOS, EOS, UNK, Vocabulary

__all__ = [
    "BOS",
    "EOS",
    "TOKENIZERS",
    "UNK",
    "Vocabulary",
    "by_rank",
    "equivalence_classes",
    "fit_heaps",
    "fit_zipf",
    "fold_case",
    "join_parts",
    "lemmatize",
    "lower_case",
    "ngram_frequencies",
    "normalize_unicode",
    "random_typing",
    "split_sentences",
    "stem",
    "strip_accents",
    "tokenize",
    "vocabulary_growth",
]
