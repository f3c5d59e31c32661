"""Explorers for the lesson on hidden Markov models and the Viterbi algorithm."""

from lmcore.explore.hmm.decoding import viterbi_on_any_sentence, viterbi_on_janet
from lmcore.explore.hmm.diary import baum_welch, forward_backward
from lmcore.explore.hmm.faults import broken
from lmcore.explore.hmm.taggers import (
    accuracies,
    ambiguity,
    mistakes,
    new_words,
    tag_text,
    three_sets,
)
from lmcore.explore.hmm.weather import hidden_weather, weather_chain

__all__ = [
    "accuracies",
    "ambiguity",
    "baum_welch",
    "broken",
    "forward_backward",
    "hidden_weather",
    "mistakes",
    "new_words",
    "tag_text",
    "three_sets",
    "viterbi_on_any_sentence",
    "viterbi_on_janet",
    "weather_chain",
]
