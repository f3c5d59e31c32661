"""N-gram language models: count once, smooth in any way, then score, explain and generate."""

from lmcore.ngram.comparison import ConfusionTask, compare
from lmcore.ngram.counts import NgramCounts
from lmcore.ngram.entropy import (
    Evaluation,
    cross_entropy,
    entropy,
    huffman_code,
    perplexity,
    text_perplexity,
)
from lmcore.ngram.explanation import Explanation, Step
from lmcore.ngram.interpolation import Interpolation
from lmcore.ngram.katz import Katz, good_turing
from lmcore.ngram.kneser_ney import AbsoluteDiscounting, KneserNey
from lmcore.ngram.model import NgramModel, load_arpa
from lmcore.ngram.sampling import Choice, Distribution, beam_search
from lmcore.ngram.smoothing import MLE, AddK, Smoother, StupidBackoff
from lmcore.ngram.spelling import Speller, edit_table

__all__ = [
    "AbsoluteDiscounting",
    "AddK",
    "Choice",
    "ConfusionTask",
    "Distribution",
    "Evaluation",
    "Explanation",
    "Interpolation",
    "Katz",
    "KneserNey",
    "MLE",
    "NgramCounts",
    "NgramModel",
    "Smoother",
    "Speller",
    "Step",
    "StupidBackoff",
    "beam_search",
    "compare",
    "cross_entropy",
    "edit_table",
    "entropy",
    "good_turing",
    "huffman_code",
    "load_arpa",
    "perplexity",
    "text_perplexity",
]
