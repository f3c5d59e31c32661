"""Explorers for the lesson on conditional random fields."""

from lmcore.explore.crf.comparing import contest, domains, retrain
from lmcore.explore.crf.decisions import NEWS, entities, entities_in
from lmcore.explore.crf.examples import has_entities
from lmcore.explore.crf.reading import firing, span_scoring, two_contexts, weights
from lmcore.explore.crf.tiny import every_path, gradient_ascent

__all__ = [
    "NEWS",
    "contest",
    "domains",
    "entities",
    "entities_in",
    "every_path",
    "firing",
    "gradient_ascent",
    "has_entities",
    "retrain",
    "span_scoring",
    "two_contexts",
    "weights",
]
