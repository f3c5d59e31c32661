"""Sequence labelling: one trellis under a hidden Markov model and a conditional random field."""

from lmcore.tagging.bio import Span, SpanScores, bio_tags, span_f1, spans
from lmcore.tagging.crf import CRFTagger, Entity
from lmcore.tagging.features import TEMPLATES
from lmcore.tagging.hmm import HMM
from lmcore.tagging.hmm_tagger import HMMTagger
from lmcore.tagging.markov import MarkovChain
from lmcore.tagging.scoring import Evaluation, accuracy, confusion
from lmcore.tagging.tagger import BaselineTagger, Tagger, load_tagger
from lmcore.tagging.trellis import Trellis

__all__ = [
    "HMM",
    "TEMPLATES",
    "BaselineTagger",
    "CRFTagger",
    "Entity",
    "Evaluation",
    "HMMTagger",
    "MarkovChain",
    "Span",
    "SpanScores",
    "Tagger",
    "Trellis",
    "accuracy",
    "bio_tags",
    "confusion",
    "load_tagger",
    "span_f1",
    "spans",
]
