"""What a fitted set needs from the way in which its equations are held: over all monomials, or as a few terms."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from ..data.column_noise import ColumnNoise
from ..equations.sources import EquationSource
from ..equations.terms import RationalTerms
from ..fitting.shapes import Shape
from ..mixture.density import Density
from ..polynomials.arrays import Floats
from ..polynomials.system import Projection


class Representation(Protocol):
    """A set with its noise and a sample of its rows. Methods take and give points in the user's coordinates."""

    @property
    def kind(self) -> tuple[int, tuple[int, ...]]:
        """The dimension of the set, and the degrees of its equations in ascending order."""

    @property
    def noise(self) -> Any:
        """The standard deviation of the distances per direction; an array if noise was given per column."""

    @property
    def column_noise(self) -> ColumnNoise:
        """The noise of each column in its own units."""

    @property
    def anchors(self) -> Floats:
        """Points of the set that depend on no row, divided by the set's units."""

    @property
    def feet(self) -> Floats:
        """The foot of each sampled row or, without rows, the landmarks; divided by the set's units."""

    @property
    def offsets(self) -> Floats:
        """Each sampled row less its foot, scaled so that the noise is alike in all cells."""

    @property
    def expandable(self) -> bool:
        """Whether the monomials are few enough for ``expanded``."""

    @property
    def expanded(self) -> Density:
        """The density around the set, with its equations over all monomials; divided by the set's units."""

    def equations(self, columns: tuple[str, ...], shape: Shape | None, fractions: np.ndarray | None) -> EquationSource:
        """Return what the equations are worked out from. ``fractions`` is all the rows, if they are exact."""

    def project(self, points: Floats) -> Projection:
        """Return the nearest point of the set to each of some finite rows, and the distance to it."""

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """Return random points of the set near the data."""

    def even_coordinates(self, points: Floats) -> Floats:
        """Return coordinates in which the columns compare, so that the neighbours of a point can be sought."""

    def log_density(self, points: Floats) -> Floats:
        """Return the log density of the component at some finite rows."""

    def generator_values(self, points: Floats) -> Floats:
        """Return the (points, equations) values, each equation scaled to a gradient of about one on the data."""

    def density_around(self, generators: Sequence[RationalTerms]) -> Any:
        """Return the set's density with exact equations, which lie within its noise, in place of the fitted ones."""
