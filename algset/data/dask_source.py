"""Dask arrays and frames as a source. Only functions and small summaries travel; the points stay on their workers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import add
from typing import Any
from uuid import uuid4

import numpy as np
from dask import delayed

from ..polynomials.arrays import Floats, Integers
from .sources import ArraySource, Ranking, T, label_counts


@dataclass(frozen=True, eq=False)
class LazySource:
    """A two-dimensional Dask array. Whichever scheduler is current does the work, and retries what a worker loses."""

    array: Any
    columns: tuple[str, ...]

    def map(self, function: Callable[[Floats], np.ndarray]) -> Any:
        """A Dask array with the same chunks of rows, of which nothing has been computed."""
        rows, meta = self._rows, function(np.empty((0, len(self.columns))))
        return rows.map_blocks(
            partial(_mapped, function, self.columns),
            name=f"algset-map-{uuid4().hex}",
            chunks=(rows.chunks[0], *((size,) for size in meta.shape[1:])),
            drop_axis=[1] if meta.ndim == 1 else [],
            meta=meta,
        )

    def fold(self, function: Callable[[Floats], T], merge: Callable[[T, T], T]) -> T:
        # As a step of the array, summarising is fused with reading. The results are no arrays, but only merged.
        summarise, name = partial(_folded, function, merge, self.columns), f"algset-fold-{uuid4().hex}"
        parts = list(self._rows.map_blocks(summarise, name=name, meta=np.empty((0, 0))).to_delayed().flat)
        while len(parts) > 1:
            pairs = [delayed(merge)(*pair) for pair in zip(parts[::2], parts[1::2], strict=False)]
            parts = pairs + parts[2 * len(pairs) :]
        return parts[0].compute()

    def ranked(self, function: Callable[[Floats], Integers], count: int) -> Ranking:
        counts = self.fold(lambda block: label_counts(function(block), count), add)
        return Ranking.of(counts, lambda table: self.map(lambda block: table[function(block)]))

    @property
    def _rows(self) -> Any:
        """The array with whole rows in each chunk."""
        return self.array.rechunk({1: -1})


def _mapped(function: Callable[[Floats], np.ndarray], columns: tuple[str, ...], chunk: np.ndarray) -> np.ndarray:
    return _source(chunk, columns).map(function)


def _folded(
    function: Callable[[Floats], T], merge: Callable[[T, T], T], columns: tuple[str, ...], chunk: np.ndarray
) -> T:
    return _source(chunk, columns).fold(function, merge)


def _source(chunk: Any, columns: tuple[str, ...]) -> ArraySource:
    """Dask has the threads."""
    return ArraySource(np.where(chunk.mask, np.nan, chunk) if np.ma.is_masked(chunk) else chunk, columns, False)
