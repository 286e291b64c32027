"""Points that are read a block at a time, so that no step needs all of them at once."""

from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from ..polynomials.arrays import Floats, Integers
from .blas import one_blas_thread
from .progress import progress

T = TypeVar("T")
# The numbers in a block: enough for threads to be out of each other's way, and few enough for the cache.
_NUMBERS = 3 * 2**14
# More threads than this would only wait for the interpreter's lock.
_MOST_THREADS = 8


class Ranking(NamedTuple):
    """Label i was ``order[i]`` before, and has ``counts[i]`` rows. The counts fall, but for the last, that of -1.

    ``summary`` is of the rows with their labels as they were before.
    """

    labels: Any
    order: Integers
    counts: Integers
    summary: Any

    @classmethod
    def of(cls, counts: Integers, summary: Any, renumber: Callable[[Integers], Any]) -> "Ranking":
        order = np.argsort(-counts[:-1], kind="stable")
        return cls(renumber(np.r_[np.argsort(order), -1]), order, counts[np.r_[order, -1]], summary)


class Source(Protocol):
    """Rows of numbers, which may not all be finite. The functions get blocks of floats, perhaps empty, to read only."""

    @property
    def columns(self) -> tuple[str, ...]: ...

    def map(self, function: Callable[[Floats], np.ndarray]) -> Any:
        """The array of what ``function`` gives for each row, in order."""

    def fold(self, function: Callable[[Floats], T], merge: Callable[[T, T], T]) -> T:
        """Summarise each block, and merge the summaries."""

    def ranked(
        self,
        function: Callable[[Floats], Integers],
        count: int,
        summarise: Callable[[Floats, Integers], T],
        merge: Callable[[T, T], T],
    ) -> Ranking:
        """``map`` of a function that gives labels from -1 to below ``count``, renumbered by how many rows have each.

        The same pass summarises each block with its labels.
        """


@dataclass(frozen=True, eq=False)
class ArraySource:
    """An array in memory, or mapped from a file. If ``threaded``, each core that the process may use takes blocks."""

    array: np.ndarray
    columns: tuple[str, ...]
    threaded: bool = True

    def map(self, function: Callable[[Floats], np.ndarray]) -> np.ndarray:
        with closing(self._each(function)) as parts:
            first = next(parts)
            result, start = np.empty((len(self.array), *first.shape[1:]), first.dtype), 0
            for part in chain([first], parts):
                result[start : start + len(part)] = part
                start += len(part)
        return result

    def fold(self, function: Callable[[Floats], T], merge: Callable[[T, T], T]) -> T:
        with closing(self._each(function)) as summaries:
            return reduce(merge, summaries)

    def ranked(
        self,
        function: Callable[[Floats], Integers],
        count: int,
        summarise: Callable[[Floats, Integers], T],
        merge: Callable[[T, T], T],
    ) -> Ranking:
        labels, start, summaries = np.empty(len(self.array), np.intp), 0, list[T]()

        def labelled(block: Floats) -> tuple[Integers, T]:
            own = function(block)
            return own, summarise(block, own)

        with closing(self._each(labelled)) as parts:
            for own, summary in parts:
                labels[start : start + len(own)] = own
                start += len(own)
                summaries = [reduce(merge, [*summaries, summary])]
        return Ranking.of(label_counts(labels, count), summaries[0], lambda table: table[labels])

    def _each(self, function: Callable[[Floats], T]) -> Generator[T, None, None]:
        rows = max(_NUMBERS // len(self.columns), 1024)
        starts = range(0, max(len(self.array), 1), rows)

        def work(start: int) -> T:
            return function(np.ascontiguousarray(self.array[start : start + rows], float))

        yield from _in_threads(work, starts) if self.threaded and len(starts) > 1 else map(work, starts)


def label_counts(labels: Integers, count: int) -> Integers:
    """The number of rows with each label from 0 to below ``count``, and last the number with -1."""
    return np.roll(np.bincount(labels + 1, minlength=count + 1), -1)


def _in_threads(work: Callable[[int], T], starts: range) -> Generator[T, None, None]:
    """The results in order. Only a few blocks are ever queued, so results cannot pile up and an interrupt is prompt."""
    from joblib import cpu_count

    threads, queued = min(cpu_count(), _MOST_THREADS), deque[Future[T]]()
    pool = ThreadPoolExecutor(threads, "algset")
    with one_blas_thread(), pool, progress("Reading", "blocks", len(starts)) as bar:
        for start in starts:
            queued.append(pool.submit(work, start))
            if len(queued) > 2 * threads:
                yield queued.popleft().result()
                bar.update()
        yield from (future.result() for future in queued)
