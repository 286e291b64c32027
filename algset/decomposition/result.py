"""The components of a point cloud."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np

from ..components.cloud import Background
from ..polynomials.arrays import Floats, Integers
from .door import open_points
from .fitted import FittedSet
from .posterior import Posterior
from .shown import Shown


@dataclass(frozen=True, eq=False, repr=False)
class Decomposition(Shown, Sequence[FittedSet]):
    """The irreducible sets that a point cloud lies on, as a sequence with the largest first.

    Attributes:
        labels: Each row's component, in the input's order; -1 for outliers and for rows that are not finite.
        columns: The names of the coordinates.
        degree: The bound on the degree under which it was found.
        outliers: How many rows have the label -1.
        notes: What was not found or is in doubt, as sentences.
    """

    labels: Integers
    columns: tuple[str, ...]
    degree: int
    outliers: int
    notes: tuple[str, ...]
    _sets: tuple[FittedSet, ...]
    _posterior: Posterior
    # A sample of the outliers, in the coordinates of the sets' own points.
    _strays: Floats

    def __len__(self) -> int:
        return len(self._sets)

    @overload
    def __getitem__(self, index: int) -> FittedSet: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[FittedSet, ...]: ...
    def __getitem__(self, index: int | slice) -> FittedSet | tuple[FittedSet, ...]:
        return self._sets[index]

    def predict(self, points: Any) -> Integers:
        """The likeliest component of each point, or -1 where it is more likely an outlier."""
        return open_points(points, self.columns).map(self._posterior.labels)

    def memberships(self, points: Any) -> Floats:
        """The (points, components + 1) probabilities of each component and, last, of being an outlier."""
        return open_points(points, self.columns).map(self._posterior.memberships)

    def distances(self, points: Any) -> Floats:
        """The (points, components) distances."""
        return open_points(points, self.columns).map(self._distances)

    def _distances(self, block: Floats) -> Floats:
        return np.array([fitted._distances(block) for fitted in self]).reshape(len(self), len(block)).T


def memberships(sets: Sequence[FittedSet], points: Any) -> Floats:
    """``Decomposition.memberships`` for any fitted sets, weighted by their counts, with a thousandth of outliers."""
    if isinstance(sets, Decomposition):
        return sets.memberships(points)
    units, densities = sets[0]._units, tuple(fitted._density for fitted in sets)
    if not all(np.array_equal(fitted._units, units) for fitted in sets):
        raise ValueError("The sets must have the same columns and, if noise was given per column, the same noise.")
    background = Background.around(np.vstack([fitted._points for fitted in sets]), max(d.scale for d in densities))
    counts = np.array([fitted.count for fitted in sets])
    posterior = Posterior(densities, background, np.r_[counts / counts.sum(), 5e-4, 5e-4], units)
    return open_points(points, sets[0].columns).map(posterior.memberships)
