"""Which points a growing region may take."""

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
from .thresholds import AGREEMENT, FINE, LEVERAGE, TRUSTED, WINDOW

# With one surplus equation less, a set passes through any one point, which then has this leverage.
_PIVOT = 0.999


class Region(NamedTuple):
    """A set, its members and their noise; and the ``projection`` of the ``rows`` about them, which ascend."""

    model: Model
    members: Integers
    noise: float
    rows: Integers
    projection: Projection

    def at(self, rows: Integers) -> Projection:
        return self.projection.take(np.searchsorted(self.rows, rows))


class Admission(NamedTuple):
    """The new ``members``, their ``noise`` without the clutter, and how much denser they are than their shell."""

    members: Integers
    noise: float
    contrast: float


def poisson_gain(count: int, excess: float) -> float:
    """The log likelihood ratio of a count whose mean log density is by ``excess`` above the clutter's."""
    # The density at the set itself is higher than that mean by half a nat.
    excess = max(excess + 0.5, 0.0)
    return count * (excess - 1 + exp(-excess))


def is_trusted(count: int, parameters: float) -> bool:
    """Whether a region is large enough for its noise to be a bound on later ones."""
    return count > TRUSTED[0] * parameters + TRUSTED[1]


def fitted_rows(members: Integers, model: Model) -> Integers:
    """Enough of the members to fit this set, or one of the next degree."""
    return members[spread(len(members), min(max(240, 9 * len(model.system.coefficients)), 1000))]


def admit(cloud: Cloud, region: Region, free: Mask) -> Admission:
    """The free points that the set predicts with confidence and correctly, and whose neighbours it mostly does too.

    The last condition stands in for agreeing tangents: where another set crosses, only a thin band of it passes.
    """
    codimension, fitted = region.model.system.codimension, fitted_rows(region.members, region.model)
    window, distances = WINDOW * gate(codimension) * region.noise, region.projection.distances
    considered = distances < np.maximum(window * sqrt(1 + LEVERAGE), FINE * cloud.radii[region.rows])
    considered |= cloud.mask(cloud.neighbours[fitted].ravel())[region.rows] & (distances < np.inf)
    places = np.flatnonzero(considered & free[region.rows])
    near, is_fitted = region.rows[places], cloud.mask(fitted)[region.rows[places]]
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
    passes, rows = cloud.mask(near[passing]), near[passing & sure]
    typical = median(_shares_passing(cloud.neighbours, fitted, passes, free))
    rows = rows[_shares_passing(cloud.neighbours, rows, passes, free) >= min(AGREEMENT * typical, 0.5)]
    return Admission(rows, scale * window, core * (3.0 ** min(codimension, 30) - 1) / (shell - core + 1))


def without_pivots(model: Model, projection: Projection) -> Mask:
    """Which of a set's points are not ones that it has given up an equation to reach."""
    count = len(projection.distances)
    return _leverages(model, projection, projection) < _PIVOT if _has_surplus(model, count) else np.ones(count, bool)


def _has_surplus(model: Model, count: int) -> bool:
    return len(model.system.degrees) > model.system.rank and count > 3 * len(model.system.coefficients)


def _leverages(model: Model, fitted: Projection, others: Projection) -> Floats:
    """The variance of a set at some feet, in units of the noise's, if it was fitted to those of ``fitted``."""
    fitted = fitted.take(np.isfinite(fitted.distances))
    slope = median(fitted.slopes)
    design = model.design_matrix(fitted, slope)
    # The equations themselves vanish at every foot; the ridge keeps them from dividing zero by zero.
    root = triangular_factor(np.vstack([design, 1e-9 * np.eye(design.shape[1])]))
    whitened = model.design_matrix(others, slope) @ lapack.dtrtri(root)[0]
    return np.einsum("pm,pm->p", whitened, whitened)


@kernel
def _shares_passing(neighbours: Integers, rows: Integers, passes: Mask, free: Mask) -> Floats:
    shares = np.empty(len(rows))
    for i in range(len(rows)):
        passing, counted = 0, 0
        for j in range(neighbours.shape[1]):
            passing += passes[neighbours[rows[i], j]]
            counted += free[neighbours[rows[i], j]]
        shares[i] = passing / max(counted, 4)
    return shares


@kernel
def above_clutter(
    distances: Floats, codimension: int, scale: float, least: float, widest: float
) -> tuple[float, float]:
    """Fit Gaussian noise and clutter that is uniform in the unit ball, by EM from ``scale``.

    Returns the scale, and the distance within which a point is worth taking. A scale from gated points alone would take
    in clutter, widen the gate, and so run away.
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
