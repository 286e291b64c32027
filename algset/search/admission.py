"""The test of which points may join a growing region.

The *leverage* of a point is the variance of the fitted set's position there, in units of the variance of the noise.
Where it is high the set is extrapolated, and a small distance from it proves nothing.
"""

from math import exp, lgamma, log, sqrt
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ..fitting.families import Model
from ..fitting.neighbours import spread
from ..fitting.noise import gate, median
from ..fitting.spectrum import triangular_factor
from ..mixture.cloud import Cloud
from ..polynomials.arrays import Floats, Integers, Mask, kernel
from ..polynomials.system import Projection
from .thresholds import AGREEMENT, FINE, LEVERAGE, TRUSTED_EXTRA, TRUSTED_PER_PARAMETER, WINDOW

# A set with more equations than its codimension can give one up to pass through any one point. Such a point is called a
# pivot, and its leverage is above this.
_PIVOT = 0.999


class Region(NamedTuple):
    """A set that is being grown, with its members and their noise level.

    ``rows`` are the rows of the cloud around the members, in ascending order, and ``projection`` has an entry for each.
    """

    model: Model
    members: Integers
    noise: float
    rows: Integers
    projection: Projection

    def at(self, rows: Integers) -> Projection:
        """Return the projection onto the set of some of the region's ``rows``."""
        return self.projection.take(np.searchsorted(self.rows, rows))


class Admission(NamedTuple):
    """A region's new ``members``, their ``noise`` without the clutter, and their ``contrast``.

    The contrast is the density of points close to the set over that in a shell around them.
    """

    members: Integers
    noise: float
    contrast: float


def poisson_gain(count: int, excess: float) -> float:
    """Return the log likelihood ratio of ``count`` points whose mean log density is ``excess`` above the clutter's."""
    # The density at the set itself is higher than that mean by half a nat.
    excess = max(excess + 0.5, 0.0)
    return count * (excess - 1 + exp(-excess))


def is_trusted(count: int, parameters: float) -> bool:
    """Return whether a region of ``count`` points is large enough for its noise to bound that of its later stages."""
    return count > TRUSTED_PER_PARAMETER * parameters + TRUSTED_EXTRA


def fitted_rows(members: Integers, model: Model) -> Integers:
    """Return a sample of the members that is large enough to fit this set, or one of the next degree."""
    return members[spread(len(members), min(max(240, 9 * len(model.system.coefficients)), 1000))]


def admit(cloud: Cloud, region: Region, free: Mask) -> Admission:
    """Return the free points that may be members of a region, with their noise and contrast.

    A point is admitted if its leverage is low, it lies within the noise of the set, and most of its neighbours lie
    within that noise too. The last condition stands in for agreeing tangents: where another set crosses, only a thin
    band of it passes.
    """
    codimension = region.model.system.codimension
    fitted = fitted_rows(region.members, region.model)
    window = WINDOW * gate(codimension) * region.noise
    distances = region.projection.distances
    considered = distances < np.maximum(window * sqrt(1 + LEVERAGE), FINE * cloud.radii[region.rows])
    considered |= cloud.mask(cloud.neighbours[fitted].ravel())[region.rows] & (distances < np.inf)
    places = np.flatnonzero(considered & free[region.rows])
    near = region.rows[places]
    is_fitted = cloud.mask(fitted)[near]
    leverages = _leverages(region.model, region.at(fitted), region.projection.take(places))
    deviations = np.sqrt(np.where(is_fitted, np.maximum(1 - leverages, 0.1), 1 + leverages))
    residuals = distances[places] / deviations
    sure = (leverages <= LEVERAGE) | (window * deviations < FINE * cloud.radii[near])
    judged = residuals[sure & (residuals < window)] / window
    least = max(cloud.rules.floor, 0.5 * region.noise) / window
    scale, reach = above_clutter(judged, codimension, region.noise / window, least, gate(codimension))
    core, shell = (np.count_nonzero(judged < levels * gate(codimension, 0.68) * scale) for levels in (1, 3))
    passing = residuals < reach * window
    if _has_surplus(region.model, len(fitted)):
        passing &= ~(is_fitted & (leverages > _PIVOT))
    passes = cloud.mask(near[passing])
    rows = near[passing & sure]
    typical = median(_shares_passing(cloud.neighbours, fitted, passes, free))
    rows = rows[_shares_passing(cloud.neighbours, rows, passes, free) >= min(AGREEMENT * typical, 0.5)]
    contrast = core * (3.0 ** min(codimension, 30) - 1) / (shell - core + 1)
    return Admission(rows, scale * window, contrast)


def without_pivots(model: Model, projection: Projection) -> Mask:
    """Return a mask of a set's projected points that is False for those that it gave up an equation to reach."""
    count = len(projection.distances)
    return _leverages(model, projection, projection) < _PIVOT if _has_surplus(model, count) else np.ones(count, bool)


def _has_surplus(model: Model, count: int) -> bool:
    """Return whether a set has more equations than it needs, and ``count`` points are enough to tell its pivots."""
    return len(model.system.degrees) > model.system.rank and count > 3 * len(model.system.coefficients)


def _leverages(model: Model, fitted: Projection, others: Projection) -> Floats:
    """Return the leverage at each foot of ``others``, for a set that was fitted to the points of ``fitted``."""
    fitted = fitted.take(np.isfinite(fitted.distances))
    slope = median(fitted.slopes)
    design = model.design_matrix(fitted, slope)
    # The equations themselves vanish at every foot; the ridge keeps them from dividing zero by zero.
    root = triangular_factor(np.vstack([design, 1e-9 * np.eye(design.shape[1])]))
    whitened = model.design_matrix(others, slope) @ lapack.dtrtri(root)[0]
    return np.einsum("pm,pm->p", whitened, whitened)


def _shares_passing(neighbours: Integers, rows: Integers, passes: Mask, free: Mask) -> Floats:
    """Return, for each of some rows, the number of its neighbours that pass over the number that are free."""
    shares = np.empty(len(rows))
    _fill_shares(neighbours, rows, passes, free, shares)
    return shares


@kernel
def _fill_shares(neighbours: Integers, rows: Integers, passes: Mask, free: Mask, shares: Floats) -> None:
    for i in range(len(rows)):
        passing, counted = 0, 0
        for j in range(neighbours.shape[1]):
            passing += passes[neighbours[rows[i], j]]
            counted += free[neighbours[rows[i], j]]
        shares[i] = passing / max(counted, 4)


@kernel
def above_clutter(
    distances: Floats, codimension: int, scale: float, least: float, widest: float
) -> tuple[float, float]:
    """Fit a mixture of Gaussian noise and uniform clutter to distances in the unit ball, by EM from ``scale``.

    Return the scale of the noise, which is at least ``least``, and the distance within which a point is worth taking,
    which is at most ``widest`` scales. A scale from the points inside the gate alone would take in clutter, widen the
    gate, and so grow without bound.
    """
    share, log_odds, most = 0.7, 0.0, 1.3 * scale
    for _ in range(8):
        log_odds = log(share / (1 - share)) - codimension * log(sqrt(2.0) * scale) - lgamma(codimension / 2 + 1)
        total, squares = 1e-9, 0.0
        for distance in distances:
            weight = 1 / (1 + np.exp(min((distance / scale) ** 2 / 2 - log_odds, 50.0)))
            total, squares = total + weight, squares + weight * distance**2
        share = (total + 0.5) / (len(distances) + 1)
        scale = max(min(sqrt(squares / (codimension * total)), most), least)
    return scale, scale * min(sqrt(max(2 * (log_odds + 1), codimension + 1.0)), widest)
