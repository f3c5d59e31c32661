"""Explorers for the lesson on text classification."""

from lmcore.explore.classification.characters import authors, languages
from lmcore.explore.classification.learning import by_hand, descent, three_classes
from lmcore.explore.classification.reviews import MESSAGES, domains, negation, votes
from lmcore.explore.classification.scoring import learning_curves, regularization, threshold
from lmcore.explore.classification.significance import explore_bootstrap
