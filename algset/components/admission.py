"""Which points a growing region may take."""

from math import lgamma, log, sqrt
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ..fitting.neighbours import spread
from ..fitting.noise import gate, median
from ..fitting.spectrum import triangular_factor
from ..polynomials.arrays import Floats, Integers, Mask, kernel
from ..polynomials.monomials import monomial_count
from ..polynomials.system import Projection, System
from .cloud import Cloud

# Clutter is measured out to this many gates from the set.
WINDOW = 2.5
# A point is judged only where the set's own variance is at most this many times that of the noise.
_MOST_LEVERAGE = 2.0
# With one surplus equation less, a set passes through any one point, which then has this leverage.
_PIVOT = 0.999
# Within this share of the points' spacing, hardly any point of another set is met by chance.
FINE = 0.02


class Region(NamedTuple):
    """A set, its members, the projection of the whole cloud onto it, and the members' noise."""

    system: System
    members: Integers
    projection: Projection
    noise: float


class Admission(NamedTuple):
    """The new ``members``, their ``noise`` without the clutter, and how much denser they are than their shell."""

    members: Integers
    noise: float
    contrast: float


def fitted_rows(members: Integers, system: System | None) -> Integers:
    """Enough of the members to fit this set, or one of the next degree."""
    needed = 0 if system is None else 6 * monomial_count(system.frame.span, min(system.degree + 1, 6))
    return members[spread(len(members), min(max(300, needed), 1200))]


def admit(cloud: Cloud, region: Region, free: Mask) -> Admission:
    """The free points that the set predicts with confidence and correctly, and whose neighbours it mostly does too.

    The last condition stands in for agreeing tangents: where another set crosses, only a thin band of it passes.
    """
    codimension, fitted = region.system.codimension, fitted_rows(region.members, region.system)
    window = WINDOW * gate(codimension) * region.noise
    considered = region.projection.distances < np.maximum(window * sqrt(1 + _MOST_LEVERAGE), FINE * cloud.radii)
    considered[cloud.neighbours[region.members]] = True
    near = np.flatnonzero(considered & free & np.isfinite(region.projection.distances))
    leverages = _leverages(region, fitted, near)
    is_fitted = np.zeros(len(cloud), bool)
    is_fitted[fitted] = True
    variances = np.where(is_fitted[near], np.maximum(1 - leverages, 0.1), 1 + leverages)
    residuals = region.projection.distances[near] / np.sqrt(variances)
    sure = (leverages <= _MOST_LEVERAGE) | (window * np.sqrt(variances) < FINE * cloud.radii[near])
    judged = residuals[sure & (residuals < window)] / window
    least = max(cloud.rules.floor, 0.5 * region.noise) / window
    scale, reach = _above_clutter(judged, codimension, region.noise / window, least, gate(codimension))
    core, shell = (np.sum(judged < levels * gate(codimension, 0.68) * scale) for levels in (1, 3))
    contrast = core * (3.0**codimension - 1) / (shell - core + 1)
    passes = np.zeros(len(cloud), bool)
    passes[near] = residuals < reach * window
    if _has_surplus(region.system, len(fitted)):
        passes[near[is_fitted[near] & (leverages > _PIVOT)]] = False

    def shares(some: Integers) -> Floats:
        around = cloud.neighbours[some]
        return passes[around].sum(axis=1) / np.maximum(free[around].sum(axis=1), 4)

    rows = near[passes[near] & sure]
    return Admission(rows[shares(rows) >= min(0.6 * median(shares(fitted)), 0.5)], scale * window, contrast)


def without_pivots(region: Region) -> Integers:
    """Its members, less any that the set has given up an equation to reach."""
    rows = region.members
    return rows[_leverages(region, rows, rows) < _PIVOT] if _has_surplus(region.system, len(rows)) else rows


def _has_surplus(system: System, count: int) -> bool:
    return len(system.degrees) > system.rank and count > 3 * len(system.coefficients)


@kernel
def _above_clutter(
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


def _leverages(region: Region, fitted: Integers, rows: Integers) -> Floats:
    """The variance of the fitted set at the feet of ``rows``, in units of the noise's."""
    system, projection = region.system, region.projection
    own = projection.take(fitted[np.isfinite(projection.distances[fitted])])
    design = _design(system, own, own)
    # The equations themselves vanish at every foot; the ridge keeps them from dividing zero by zero.
    root = triangular_factor(np.vstack([design, 1e-9 * np.eye(design.shape[1])]))
    whitened = _design(system, projection.take(rows), own) @ lapack.dtrtri(root)[0]
    return np.einsum("pm,pm->p", whitened, whitened)


def _design(system: System, at: Projection, own: Projection) -> Floats:
    """How far each coefficient moves the set at some feet."""
    values = system.monomials(system.frame.coordinates(at.feet))
    if (terms := system.frame.terms_up_to(system.degree)) is not None:
        values = values @ terms
    return values / np.maximum(at.slopes / (median(own.slopes) + 1e-300), 0.3)[:, None] if system.rank else values
