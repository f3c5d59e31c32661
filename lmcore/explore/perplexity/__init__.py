"""Explorers for the lesson on perplexity."""

from lmcore.explore.perplexity.codes import code_lengths, wrong_code
from lmcore.explore.perplexity.comparing import domains, learning_curves, small_vocabulary
from lmcore.explore.perplexity.editing import edit_distance
from lmcore.explore.perplexity.game import in_letters, shannon_game
from lmcore.explore.perplexity.surprise import branching, surprisal
from lmcore.explore.perplexity.tasks import rankings, speller

__all__ = [
    "branching",
    "code_lengths",
    "domains",
    "edit_distance",
    "in_letters",
    "learning_curves",
    "rankings",
    "shannon_game",
    "small_vocabulary",
    "speller",
    "surprisal",
    "wrong_code",
]
