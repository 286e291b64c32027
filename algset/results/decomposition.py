"""The components of a point cloud."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from ..data.validation import open_points
from ..fitting.neighbours import LANDMARKS
from ..fitting.noise import noise_level
from ..mixture.background import Background
from ..mixture.density import Density
from ..mixture.posterior import Posterior
from ..polynomials.arrays import Floats, Integers
from ..polynomials.rescaling import rescaled
from .display import UnionDisplay
from .fitted_set import FittedSet
from .landmarks import stand_ins

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

    from ..exact import AlgebraicSet


@dataclass(frozen=True, eq=False, repr=False)
class Decomposition(UnionDisplay, Sequence[FittedSet]):
    """The irreducible sets that a point cloud lies on, as a sequence with the largest first.

    Attributes:
        columns: The names of the coordinates.
        degree: The bound on the degree under which it was found.
        outliers: How many rows have the label -1.
        notes: What was not found or is in doubt, as sentences.
        prior: What the search assumed of the data: "general", "scan" or "part". It is None for a result that was
            stored in format version 1 or 2, which did not record it.
    """

    _labels: Integers | None
    columns: tuple[str, ...]
    degree: int
    outliers: int
    notes: tuple[str, ...]
    _sets: tuple[FittedSet, ...]
    _posterior: Posterior
    # A sample of the outliers, in the coordinates of the sets' own points.
    _strays: Floats
    _loaded_with_rows: bool = False
    prior: str | None = "general"

    @property
    def labels(self) -> Integers:
        """Each row's component, in the input's order; -1 for outliers and for rows that are not finite."""
        if self._labels is None:
            raise AttributeError(
                "This result was saved without its rows, and so without their labels. predict(points) gives them "
                "again; save(path, points=True) keeps them."
            )
        return self._labels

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
        return open_points(points, self.columns).map(partial(_distances, self._sets))

    def pieces(self, points: Any) -> Integers:
        """Each point's connected piece within its component, as by ``FittedSet.pieces``; -1 for an outlier."""
        rows = self._rows(points)
        labels, pieces = self.predict(rows), np.full(len(rows), -1)
        for label in np.unique(labels[labels >= 0]):
            pieces[labels == label] = self[label].pieces(rows[labels == label])
        return pieces

    def exact(
        self, strict: bool = False, *, algebraic: bool = False, budget: float | None = None
    ) -> "tuple[AlgebraicSet | None, ...]":
        """``FittedSet.exact`` of each component, in order. One that proves reducible gets a warning.

        ``budget`` is the seconds for each set, and again for the proof that it is irreducible.
        """
        sets = tuple(fitted.exact(algebraic=algebraic, budget=budget) for fitted in self)
        for index, found in enumerate(sets):
            if found is None and strict:
                reason = self[index]._algebraic_form if algebraic else self[index]._exact_form
                raise ValueError(f"Component {index} has no exact form: {reason}.")
            if found is not None and (verdict := found.irreducibility(budget=budget)).status == "reducible":
                message = (
                    f"Component {index} proves reducible; its exact form's components() splits it. {verdict.reason}"
                )
                warnings.warn(message, stacklevel=2)
        return sets

    def intersections(self, *, budget: float = 10) -> "nx.Graph":
        """A graph of the components' indices, with an edge where two of them meet.

        An edge has the ``dimension`` of the intersection. It is ``exact`` if that was proved from exact forms, within
        ``budget`` seconds in all; otherwise the fitted sets were seen to cross at a clear angle. Pairs that neither way
        settles are listed in ``graph.graph["unknown"]``, and all other pairs are proved not to meet.
        """
        from .intersections import intersections

        return intersections(self, budget)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each component, indexed by its label.

        The columns are ``points``, ``dimension``, ``degree``, ``kind``, ``evidence``, ``noise``, the fields of
        each ``Shape``, and ``notes``. Each entry of a field has a column, such as ``radius``, ``centre_x`` or
        ``radii_0``, and its standard error another, such as ``radius_error``. What does not apply is missing.
        """
        from .frame import to_frame

        return to_frame(self, self.columns)

    def export(self, format: str) -> str:
        """``FittedSet.export`` of each component. Scripts define ``ring0`` and ``ideal0``, and so on."""
        from ..equations.export import export

        return export(((fitted._decimals, fitted.exact()) for fitted in self), self.columns, format, numbered=True)

    def _rows(self, points: Any) -> Floats:
        """The points as an array in memory, with their columns in its own order."""
        return np.asarray(open_points(points, self.columns).map(np.asarray))

    def __repr__(self) -> str:
        from .summary import summarise
        from .table import table

        return table(summarise(self))


def _distances(sets: Sequence[FittedSet], block: Floats) -> Floats:
    return np.array([fitted._distances(block) for fitted in sets]).reshape(len(sets), len(block)).T


def memberships(sets: Sequence[FittedSet], points: Any) -> Floats:
    """``Decomposition.memberships`` for any fitted sets, weighted by their counts, with a thousandth of outliers."""
    if isinstance(sets, Decomposition):
        return sets.memberships(points)
    units = sets[0]._units
    if not all(np.array_equal(each._units, units) or each._standardised or sets[0]._standardised for each in sets):
        raise ValueError("The sets must have the same columns and, if noise was given per column, the same noise.")
    densities = tuple(_in_units(fitted, units) for fitted in sets)
    anchors = np.vstack([fitted._anchors * fitted._units / units for fitted in sets])
    background = Background.around(anchors, max(density.scale for density in densities))
    counts = np.array([fitted.count for fitted in sets])
    clutter = np.full(len(background), 1e-3 / len(background))
    posterior = Posterior(densities, background, np.r_[counts / counts.sum(), clutter], units)
    return open_points(points, sets[0].columns).map(posterior.memberships)


def _in_units(fitted: FittedSet, units: Floats) -> Density:
    """The density of a set whose columns may have been standardised otherwise."""
    density, factors = fitted._density, fitted._units / units
    if (factors == 1).all():
        return density
    system, points = rescaled(density.system, factors), stand_ins(density, density.scale, LANDMARKS) * factors
    scale = noise_level(system.descend(points).distances, max(system.codimension, 1))
    return replace(density, system=system, scale=scale, landmarks=density.landmarks * factors)
