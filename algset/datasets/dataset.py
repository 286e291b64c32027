"""A sample with its truth, and how one is drawn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from .piece import Floats, Piece

if TYPE_CHECKING:
    from sympy import Poly

Seed = int | np.random.Generator | None


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Shuffled ``points``, (rows, columns), and the ``labels`` of the components they came from, −1 for outliers."""

    points: Floats
    labels: NDArray[np.intp]
    _pieces: tuple[Piece, ...]

    @property
    def names(self) -> tuple[str, ...]:
        """What each component is, such as ``"torus"``."""
        return tuple(piece.name for piece in self._pieces)

    @property
    def dimensions(self) -> tuple[int, ...]:
        """The dimension of each component."""
        return tuple(piece.dimension for piece in self._pieces)

    @property
    def degrees(self) -> tuple[tuple[int, ...], ...]:
        """For each component, the ascending degrees of its minimal generators."""
        return tuple(piece.degrees for piece in self._pieces)

    @property
    def degree(self) -> int:
        """The highest degree of a generator: the bound to pass to ``decompose``."""
        return max(map(max, self.degrees))

    @cached_property
    def equations(self) -> tuple[tuple["Poly", ...], ...]:
        """For each component, its minimal generators over Q in x0, x1, …."""
        return tuple(piece.equations() for piece in self._pieces)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self.points):,} points in {self.points.shape[1]} columns: {', '.join(self.names)}>"


def draw(
    pieces: Sequence[Piece], weights: Sequence[int], count: int | None, noise: float, outliers: float, seed: Seed
) -> Dataset:
    """Share ``count`` rows among the outliers and the pieces. With no count, each piece gets its weight in points."""
    if not 0 <= noise < math.inf:
        raise ValueError(f"noise must be a standard deviation of 0 or more, not {noise!r}.")
    if not 0 <= outliers < 1:
        raise ValueError(f"outliers must be a share of the rows, at least 0 and below 1, not {outliers!r}.")
    if count is None:
        count = round(sum(weights) / (1 - outliers))
    if not isinstance(count, Integral) or count - round(outliers * count) < len(pieces):
        raise ValueError(
            f"count must be an integer that leaves a point for each of {len(pieces)} pieces, not {count!r}."
        )

    generator = np.random.default_rng(seed)
    strays = round(outliers * count)
    sizes = _shares(count - strays, weights)
    points = np.vstack([piece.sample(size, generator) for piece, size in zip(pieces, sizes, strict=True)])
    points += noise * generator.standard_normal(points.shape)
    clutter = generator.uniform(points.min(axis=0), points.max(axis=0), (strays, points.shape[1]))
    labels = np.repeat([*range(len(pieces)), -1], [*sizes, strays])
    order = generator.permutation(count)
    return Dataset(np.vstack([points, clutter])[order], labels[order], tuple(pieces))


def _shares(count: int, weights: Sequence[int]) -> list[int]:
    """Positive integers that sum to ``count``, nearly in proportion to ``weights``."""
    spare = np.array(weights) - 1
    ends = np.round(np.cumsum(spare) * (count - len(weights)) / spare.sum()).astype(int)
    return (np.diff(ends, prepend=0) + 1).tolist()
