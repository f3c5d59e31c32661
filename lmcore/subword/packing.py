"""Pack words into flat arrays, and run an algorithm on them: as Python, or with `jit` if large."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from lmcore.jit import is_cached, jit

Function = Callable[..., Any]

COMPILE_THRESHOLD = 300_000  # items, such as the symbols in the distinct words of 3 MB of English
LOAD_THRESHOLD = 20_000  # items, from which code that is compiled already is worth loading


def pack_code_points(words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the concatenated code points of `words`, and the offsets of the word boundaries."""
    codes = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), "<i4")
    return codes, np.cumsum([0, *map(len, words)])


@cache
def _create_driver(function: Function) -> Any:
    def call_on_words(items: np.ndarray, offsets: np.ndarray, *args: Any) -> Any:
        words = [items[offsets[w] : offsets[w + 1]] for w in range(len(offsets) - 1)]
        return function(words, *args)

    call_on_words.__name__ = call_on_words.__qualname__ = function.__name__
    return jit(call_on_words, forceinline=True)  # The functions that it calls inherit the option.


class PackedWords:
    """Words in one array: word w is ``items[offsets[w] : offsets[w + 1]]``.

    `cost` is an algorithm's work for each item, relative to BPE's for each symbol.
    """

    def __init__(self, items: np.ndarray, offsets: np.ndarray, cost: float = 1) -> None:
        self.items, self.offsets, self.cost = items, offsets, cost

    @cached_property
    def lists(self) -> list[list[Any]]:
        """The words, as lists."""
        items = self.items.tolist()
        return [items[start:end] for start, end in pairwise(self.offsets.tolist())]

    @property
    def middle(self) -> int:
        """The index of the word at which `run_halves` divides the words."""
        return int(self.offsets.searchsorted(len(self.items) // 2))

    def _should_compile(self, function: Function) -> bool:
        return len(self.items) * self.cost > COMPILE_THRESHOLD or (
            len(self.items) > LOAD_THRESHOLD and is_cached(_create_driver(function))
        )

    def run(self, function: Function, *args: Any) -> Any:
        """Return ``function(words, *args)``. `function` must be `register_jitable`."""
        if self._should_compile(function):
            args = tuple(np.array(arg) if isinstance(arg, list) else arg for arg in args)
            return _create_driver(function)(self.items, self.offsets, *args)
        return function(self.lists, *_convert_arrays(args))

    def run_halves(self, function: Function, shared: np.ndarray, *by_word: np.ndarray) -> list[Any]:
        """Return ``function(words, *by_word, shared)`` for each half. Compiled, it uses 2 cores."""
        halves = (0, self.middle), (self.middle, len(self.offsets) - 1)
        is_compiled = self._should_compile(function)

        def run_half(start: int, end: int) -> Any:
            args = *(values[start:end] for values in by_word), shared
            if is_compiled:
                return _create_driver(function)(self.items, self.offsets[start : end + 1], *args)
            return function(self.lists[start:end], *_convert_arrays(args))

        if not is_compiled:
            return [run_half(*half) for half in halves]
        with ThreadPoolExecutor(1) as pool:
            second_half = pool.submit(run_half, *halves[1])
            return [run_half(*halves[0]), second_half.result()]


def _convert_arrays(args: tuple[Any, ...]) -> list[Any]:
    return [arg.tolist() if isinstance(arg, np.ndarray) else arg for arg in args]
