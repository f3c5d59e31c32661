"""A random number generator whose results for a seed are the same in every Python version."""

from collections.abc import Iterable, Sequence
from random import Random


class StableRandom:
    """Selections built on ``Random.random``, the only method whose sequence Python guarantees."""

    def __init__(self, seed: str) -> None:
        self._generator = Random()
        self._generator.seed(seed, version=2)

    def choice[T](self, items: Sequence[T]) -> T:
        """Return one of ``items``, uniformly at random."""
        return items[int(self._generator.random() * len(items))]

    def sample[T](self, items: Iterable[T], k: int) -> list[T]:
        """Return up to ``k`` of ``items``, without replacement and in a random order."""
        remaining = list(items)
        sample_size = min(k, len(remaining))
        return [remaining.pop(self.choice(range(len(remaining)))) for _ in range(sample_size)]
