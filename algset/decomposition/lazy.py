"""Dask arrays and frames as a source. Only functions and small summaries travel; the points stay on their workers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import Any
from uuid import uuid4

import numpy as np

from ..extras import needs
from ..polynomials.arrays import Floats, Integers
from .sources import ArraySource, T, label_counts

with needs("dask", "Working on Dask collections"):
    import dask.array as da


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
        rows, meta = self._rows, np.empty((0, 0), object)
        summaries = rows.map_blocks(
            partial(_folded, function, merge, self.columns),
            name=f"algset-fold-{uuid4().hex}",
            chunks=(1, 1),
            meta=meta,
        )
        merged = partial(_merged, merge)
        return da.reduction(summaries, merged, merged, keepdims=True, dtype=object, split_every=4, meta=meta).compute()[
            0, 0
        ]

    def tally(self, function: Callable[[Floats], Integers], count: int) -> tuple[Any, Integers]:
        return self.map(function), self.fold(lambda block: label_counts(function(block), count), add)

    @property
    def _rows(self) -> Any:
        """The array with whole rows in each chunk."""
        return self.array.rechunk({1: -1})


def _mapped(function: Callable[[Floats], np.ndarray], columns: tuple[str, ...], chunk: np.ndarray) -> np.ndarray:
    return _source(chunk, columns).map(function)


def _folded(
    function: Callable[[Floats], T], merge: Callable[[T, T], T], columns: tuple[str, ...], chunk: np.ndarray
) -> np.ndarray:
    return _boxed(_source(chunk, columns).fold(function, merge))


def _merged(merge: Callable[[T, T], T], boxes: np.ndarray, axis: Any, keepdims: bool) -> np.ndarray:
    return _boxed(reduce(merge, boxes.flat))


def _source(chunk: np.ndarray, columns: tuple[str, ...]) -> ArraySource:
    """Dask has the threads."""
    return ArraySource(np.where(chunk.mask, np.nan, chunk) if np.ma.is_masked(chunk) else chunk, columns, False)


def _boxed(summary: object) -> np.ndarray:
    box = np.empty((1, 1), object)
    box[0, 0] = summary
    return box
