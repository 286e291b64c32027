"""The densities around sets whose equations have few terms, and the mixture of such sets."""

from collections.abc import Callable
from dataclasses import dataclass
from math import log

import numpy as np
from scipy.special import softmax

from ..data.column_noise import ColumnNoise, read_rounding
from ..data.sampling import gumbels
from ..fitting.neighbours import spread
from ..fitting.noise import log_density_across
from ..laws.law import LawDensity
from ..laws.marginals import IndependentColumns
from ..polynomials.arrays import Floats, Integers
from ..polynomials.sparse import SparsePolynomial, SparseSystem

# Floats that stand for points of an exact set are taken to be within this share of the true values.
_PRECISION = 1e-12
# With so many degrees of freedom Student's t is nearly Gaussian, so a row that is off by more is an outlier.
_TAILS = 100.0
_HISTOGRAM_ROWS = 5000


@dataclass(frozen=True, eq=False)
class ShiftedPolynomial(SparsePolynomial):
    """A sparse polynomial in the differences of the columns from an ``origin`` that is near the data."""

    origin: Floats

    def scaled_terms(self, points: Floats) -> tuple[Floats, Floats, Integers]:
        return super().scaled_terms(points - self.origin)


@dataclass(frozen=True, eq=False)
class ExactDensity:
    """The density around a set whose points have no noise but that of floating point.

    It is the ``background`` times a large factor for each normal direction, as long as every equation holds. So a row
    goes to the smallest set that it lies on. Unlike a ``LawDensity`` the set need be no complete intersection.
    ``precision`` is the noise of the cells, if that is more than double precision leaves.
    """

    system: SparseSystem
    background: IndependentColumns
    precision: ColumnNoise | None = None

    @property
    def noise(self) -> ColumnNoise:
        """The noise of each column: its ``precision``, or else what floating point leaves."""
        scales = self.background_scales
        return self.precision or ColumnNoise(0 * scales, _PRECISION * scales, np.full(len(scales), _PRECISION))

    @property
    def background_scales(self) -> Floats:
        """The size of a small cell in each column."""
        return np.array([marginal.scale for marginal in self.background.marginals])

    def __call__(self, points: Floats) -> Floats:
        """Return the log density at some finite (points, columns) rows."""
        deviations, distances = self.noise.deviations(points), np.zeros(len(points))
        for equation in self.system.equations:
            terms, gradients, _ = equation.scaled_terms(points)
            spreads = np.hypot.reduce(gradients * deviations, axis=1) + 1e-300
            distances = np.maximum(distances, np.abs(terms.sum(axis=1)) / spreads)
        # The set is thinner than the background by the share of its columns that is noise.
        share = np.clip(np.median(self.noise.deviations(self.background_scales) / self.background_scales), 1e-16, 0.01)
        across = log_density_across(distances, 1.0, 1, _TAILS) - self.system.codimension * log(share)
        return self.background.log_densities(points)[0] + across


@dataclass(frozen=True, eq=False)
class SparseDensity:
    """All that is kept of a sparse set without its rows, in the user's coordinates.

    Attributes
    ----------
    model : LawDensity or ExactDensity
        The equations, their noise, and the density that labels rows.
    landmarks : (any, columns) array
        Random points of the set where the data is.
    metric : (columns,) array
        The length that counts as one in each column: one, unless noise was given per column.
    approximate : bool
        Whether the search saw that the residuals are not only noise.
    """

    model: LawDensity | ExactDensity
    landmarks: Floats
    metric: Floats
    approximate: bool = False

    def __call__(self, points: Floats) -> Floats:
        """Return the log density at some finite (points, columns) rows."""
        return self.model(points)


@dataclass(frozen=True, eq=False)
class SparsePosterior:
    """A mixture in the user's coordinates, whose outliers have independent columns. It reads like ``Posterior``.

    Each of the ``densities`` maps rows to log densities. ``shares`` has an entry for each, and then the outliers'.
    """

    densities: tuple[Callable[[Floats], Floats], ...]
    background: IndependentColumns
    shares: Floats

    @property
    def units(self) -> Floats:
        return np.ones(len(self.background.marginals))

    def memberships(self, block: Floats) -> Floats:
        """Return the (points, components + 1) probabilities. A row that is not finite is an outlier, the last."""
        return softmax(self._log_joint(block), axis=0).T

    def labels(self, block: Floats, keys: Floats | None = None) -> Integers:
        """Return the likeliest component of each row, or -1. Given the rows' keys, draw one by its probability."""
        logs = self._log_joint(block)
        winners = (logs if keys is None else logs + gumbels(keys, len(logs))).argmax(axis=0)
        return np.where(winners == len(self.densities), -1, winners)

    def _log_joint(self, block: Floats) -> Floats:
        finite = np.isfinite(block).all(axis=1)
        logs = np.full((len(self.shares), len(block)), -np.inf)
        with np.errstate(all="ignore"):
            own = [
                *(density(block[finite]) for density in self.densities),
                *self.background.log_densities(block[finite]),
            ]
            logs[:, finite] = np.array(own) + np.log(self.shares)[:, None]
        logs[np.isnan(logs)] = -np.inf
        logs[-1, np.isneginf(logs).all(axis=0)] = 0
        return logs


def independent_columns(points: Floats) -> IndependentColumns:
    """Return the density of some finite rows if their columns were independent."""
    sample = points[spread(len(points), _HISTOGRAM_ROWS)]
    return IndependentColumns.of(sample, read_rounding(sample))
