"""The labs' checks: a module for each notebook in notebooks/labs, under the same name."""

from lmcore.exercises.engine.comparison import agree, difference
from lmcore.exercises.engine.execution_monitor import StepTimeoutError, lend
from lmcore.exercises.engine.formatting import Seed
from lmcore.exercises.labs.lab import Lab, NotYet
