"""Points that are read a block at a time, so that no step needs all of them at once."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import reduce
from typing import Any, Protocol, TypeVar

import numpy as np

from ..polynomials.arrays import Floats

T = TypeVar("T")
_BLOCK_NUMBERS = 3 * 2**14


class Source(Protocol):
    """Rows of numbers, which may not all be finite."""

    @property
    def columns(self) -> tuple[str, ...]: ...

    def map(self, function: Callable[[Floats], np.ndarray]) -> Any:
        """The array of what ``function`` gives for each row, in order."""

    def fold(self, function: Callable[[Floats], T], merge: Callable[[T, T], T]) -> T:
        """Summarise each block, and merge the summaries."""


@dataclass(frozen=True, eq=False)
class ArraySource:
    """An array in memory, or mapped from a file. Its blocks are worked on by one thread for each core."""

    array: np.ndarray
    columns: tuple[str, ...]

    def map(self, function: Callable[[Floats], np.ndarray]) -> np.ndarray:
        result, start = None, 0
        for part in self._each(function):
            if result is None:
                result = np.empty((len(self.array), *part.shape[1:]), part.dtype)
            result[start : (start := start + len(part))] = part
        assert result is not None
        return result

    def fold(self, function: Callable[[Floats], T], merge: Callable[[T, T], T]) -> T:
        return reduce(merge, self._each(function))

    def _each(self, function: Callable[[Floats], T]) -> Iterator[T]:
        rows = max(_BLOCK_NUMBERS // len(self.columns), 1024)

        def work(start: int) -> T:
            return function(np.asarray(self.array[start : start + rows], float))

        if len(self.array) <= rows:
            yield work(0)
            return
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            yield from pool.map(work, range(0, len(self.array), rows))
