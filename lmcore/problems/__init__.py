"""Generated problems with worked solutions: printable sheets, quizzes and notebook practice."""

from lmcore.problems.generation import TOPICS
from lmcore.problems.sets import FORMATS, MAX_VARIANTS, write_problems
lazy from lmcore.problems.practice import practice_topic

__all__ = ["FORMATS", "MAX_VARIANTS", "TOPICS", "practice_topic", "write_problems"]
