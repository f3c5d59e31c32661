"""Subword tokenizers, which learn their tokens from text: BPE, WordPiece and Unigram."""

from lmcore.subword.bpe import BPE
from lmcore.subword.loading import load_tokenizer
from lmcore.subword.tokenizer import SmallVocabulary, Tokenizer
from lmcore.subword.unigram import Unigram
from lmcore.subword.wordpiece import WordPiece

__all__ = ["BPE", "SmallVocabulary", "Tokenizer", "Unigram", "WordPiece", "load_tokenizer"]
