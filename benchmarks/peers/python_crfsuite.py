import sys
from functools import partial
from typing import Any

from benchmarks.measurement import Trial
from tools.peers.adapters.python_crfsuite import train_and_tag


def prepare_tagging(train: list[Any], test: list[list[str]], iterations: int) -> Trial:
    for sentence in train:  # Restore the tuples and shared strings that JSON does not preserve.
        sentence[:] = [(sys.intern(word), sys.intern(tag)) for word, tag in sentence]
    return Trial(partial(train_and_tag, train, test, "pa", {"max_iterations": iterations}), list)
