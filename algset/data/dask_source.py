"""Dask arrays and frames as a source. Only functions and small summaries travel; the points stay on their workers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd
from dask import delayed

from ..polynomials.arrays import Floats, Integers
from .allocator import reusing_memory
from .sources import ArraySource, Ranking, T, label_counts


@dataclass(frozen=True, eq=False)
class DaskSource:
    """A Dask frame or matrix. Whichever scheduler is current does the work, and retries what a worker loses."""

    points: Any
    columns: tuple[str, ...]

    def map(self, function: Callable[[Floats], np.ndarray]) -> Any:
        """A collection with the same chunks of rows, of which nothing has been computed.

        A frame gives a series or a frame with its own index, since a shuffle or a merge may order the rows anew each
        time that it is computed, and a bare array would then belong to other rows.
        """
        meta = function(np.empty((0, len(self.columns))))
        if self._is_frame:
            return self.points.map_partitions(
                _OnPartition(function, self.columns), meta=_indexed(meta, self.points._meta.index)
            )
        rows = self._rows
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

    def ranked(
        self,
        function: Callable[[Floats], Integers],
        count: int,
        summarise: Callable[[Floats, Integers], T],
        merge: Callable[[T, T], T],
    ) -> Ranking:
        def counted(block: Floats) -> tuple[Integers, T]:
            labels = function(block)
            return label_counts(labels, count), summarise(block, labels)

        counts, summary = self.fold(
            counted,
            lambda first, second: (first[0] + second[0], merge(first[1], second[1])),
        )
        return Ranking.of(counts, summary, lambda table: self.map(lambda block: table[function(block)]))

    @property
    def _is_frame(self) -> bool:
        return hasattr(type(self.points), "map_partitions")

    @property
    def _rows(self) -> Any:
        """An array with whole rows in each chunk."""
        return self.points.astype(float).to_dask_array() if self._is_frame else self.points.rechunk({1: -1})


@dataclass(frozen=True, eq=False)
class _OnPartition:
    """A function of blocks, applied to a partition. Its token spares Dask the hashing of a whole result."""

    function: Callable[[Floats], np.ndarray]
    columns: tuple[str, ...]
    token: str = field(default_factory=lambda: uuid4().hex)

    def __call__(self, partition: pd.DataFrame) -> pd.Series | pd.DataFrame:
        values = _mapped(self.function, self.columns, partition.to_numpy(float, na_value=np.nan))
        return _indexed(values, partition.index)

    def __dask_tokenize__(self) -> str:
        return self.token


def _indexed(values: np.ndarray, index: pd.Index) -> pd.Series | pd.DataFrame:
    return (pd.Series if values.ndim == 1 else pd.DataFrame)(values, index=index)


def _mapped(function: Callable[[Floats], np.ndarray], columns: tuple[str, ...], chunk: np.ndarray) -> np.ndarray:
    with reusing_memory():
        return _source(chunk, columns).map(function)


def _folded(
    function: Callable[[Floats], T], merge: Callable[[T, T], T], columns: tuple[str, ...], chunk: np.ndarray
) -> T:
    with reusing_memory():
        return _source(chunk, columns).fold(function, merge)


def _source(chunk: Any, columns: tuple[str, ...]) -> ArraySource:
    """The rows of one chunk, read in one thread, since Dask runs the chunks side by side."""
    return ArraySource(np.where(chunk.mask, np.nan, chunk) if np.ma.is_masked(chunk) else chunk, columns, False)
