"""What the search for laws finds: equations with their own noise, and components that are made of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.column_noise import ColumnNoise
from ..fitting.noise import log_density_across
from ..polynomials.arrays import Floats
from ..polynomials.sparse import SparsePolynomial, SparseSystem
from .marginals import IndependentColumns

# Beyond this many standard deviations from an equation, a first-order distance is good enough.
_FAR = 12.0
# Relative noise is measured at a row's foot, but counts as no less than this share of that at the row itself. A foot
# at zero would otherwise have no noise, and give a row an infinite density however far away it is.
_LEAST_NOISE = 0.1


@dataclass(frozen=True, eq=False)
class Law:
    """One sparse equation, with the noise that explains its residuals.

    Attributes
    ----------
    polynomial : SparsePolynomial
        The equation in the user's coordinates. One of its coefficients is 1.
    noise : ColumnNoise
        The precision of this equation. It is zero in the columns that do not appear in it.
    tails : float
        The degrees of freedom of Student's t, which the residuals follow.
    output : int
        The column that the density treats as given by the others.
    sheets : float
        The entropy, in nats, of the choice among the roots in that column. It is zero if there is one root.
    covariance : (terms, terms) array
        The covariance of the *relative* errors of the coefficients. It is zero for the coefficient that is 1.
    """

    polynomial: SparsePolynomial
    noise: ColumnNoise
    tails: float
    output: int
    sheets: float
    covariance: Floats

    @property
    def standard_errors(self) -> Floats:
        """The standard error of each coefficient."""
        return np.abs(self.polynomial.coefficients) * np.sqrt(np.diag(self.covariance))

    @property
    def is_exact(self) -> bool:
        """Whether the residuals are no more than rounding or single precision leave."""
        return not self.noise.absolute.any() and self.noise.relative.max() < 1e-6

    def distances(self, points: Floats) -> Floats:
        """Return each row's distance from the equation in standard deviations. Only its own columns are read."""
        return self.project(points)[1]

    def log_density(self, points: Floats, widths: Floats) -> Floats:
        """Return the log density of each row's output given its other cells.

        ``widths`` are those of the rounded output cells, none of which can have a probability above one.
        """
        feet, distances = self.project(points)
        own = np.where(self.polynomial.exponents.any(axis=0), points, 0.0)
        noise = np.maximum(self.noise.deviations(feet), _LEAST_NOISE * self.noise.deviations(own))
        with np.errstate(all="ignore"):
            logs = log_density_across(distances, 1.0, 1, self.tails) - np.log(self._output_deviations(feet, noise))
        return np.minimum(np.where(np.isnan(logs), -np.inf, logs), -np.log(widths)) - self.sheets

    def relative_error(self, points: Floats) -> float:
        """Return the typical error with which the law gives its output on some rows, as a share of that output."""
        with np.errstate(all="ignore"):
            shares = self._output_deviations(points, self.noise.deviations(points)) / np.abs(points[:, self.output])
        defined = np.isfinite(shares)
        return float(np.median(shares[defined])) if defined.any() else 0.0

    def _output_deviations(self, points: Floats, noise: Floats) -> Floats:
        gradients = self.polynomial.scaled_terms(points)[1]
        return np.linalg.norm(gradients * noise, axis=1) / np.abs(gradients[:, self.output])

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        """Return each row's foot on the equation, which is zero in the other columns, and its distance."""
        points = np.where(self.polynomial.exponents.any(axis=0), points, 0.0)
        system = SparseSystem((self.polynomial,), 1)
        projection = system.descend(points, tolerance=0.02, cutoff=_FAR, deviations=self.noise.deviations)
        return projection.feet, projection.distances


@dataclass(frozen=True, eq=False)
class LawDensity:
    """The density around the set on which some laws hold. It needs no cloud, and holds no row.

    Each law gives its output column from the other columns, and no output depends on itself through other laws. The
    columns that are no output follow the ``background``.
    """

    laws: tuple[Law, ...]
    background: IndependentColumns

    @cached_property
    def system(self) -> SparseSystem:
        """The equations, in the order of the laws."""
        return SparseSystem(tuple(law.polynomial for law in self.laws), len(self.laws))

    @cached_property
    def noise(self) -> ColumnNoise:
        """The noise of each column: the least that any law with noise in that column gives it."""
        parts = np.array([[law.noise.step, law.noise.absolute, law.noise.relative] for law in self.laws])
        typical = np.array([marginal.scale for marginal in self.background.marginals])
        sizes = np.array([law.noise.deviations(typical) for law in self.laws])
        sharpest = np.where(sizes > 0, sizes, np.inf).argmin(axis=0)
        return ColumnNoise(*parts[sharpest, :, np.arange(len(typical))].T)

    def __call__(self, points: Floats) -> Floats:
        """Return the log density at some (points, columns) rows in the user's units."""
        cells = self.background.of_cells(points)
        for law in self.laws:
            widths = self.background.marginals[law.output].cell_widths(points[:, law.output])
            cells[:, law.output] = law.log_density(points, widths)
        return cells.sum(axis=1)


@dataclass(frozen=True, eq=False)
class LawComponent:
    """A set of laws that hold together on a ``share`` of the rows.

    ``evidence`` is the nats that it saves over independent columns, after the price of its terms. ``rival`` is another
    equation that is about as short and fits as well, if there is one. It is ``approximate`` if its residuals still
    depend on the columns, so that they are misfit and not only noise. It is ``isotropic`` if one level of noise for
    all the columns would fit each of its laws about as well.
    """

    density: LawDensity
    share: float
    evidence: float
    rival: SparsePolynomial | None = None
    approximate: bool = False
    isotropic: bool = False

    @property
    def laws(self) -> tuple[Law, ...]:
        return self.density.laws

    @property
    def system(self) -> SparseSystem:
        return self.density.system


@dataclass(frozen=True, eq=False)
class LawMixture:
    """The components that a search found, the largest first, and the background that has the other rows.

    ``memberships`` holds the (points, components + 1) probabilities of the rows that were searched, with the
    background last. ``price`` is the nats that it takes to state all the equations.
    """

    components: tuple[LawComponent, ...]
    background: IndependentColumns
    memberships: Floats
    price: float

    @property
    def shares(self) -> Floats:
        """The share of each component, and then the background's."""
        shares = [component.share for component in self.components]
        return np.array([*shares, 1 - sum(shares)])
