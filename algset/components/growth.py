"""Grow a region from a patch, raising the degree only when the region demands it."""

from math import log
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ..fitting.neighbours import spread
from ..fitting.noise import gate, median, noise_level
from ..fitting.refinement import inverse_slopes, refine, refit
from ..fitting.rules import Rules, parameter_count
from ..fitting.selection import Fit, choose
from ..polynomials.arrays import Floats, Integers, Mask
from ..polynomials.monomials import monomial_count
from ..polynomials.system import Projection, System
from .cloud import Cloud
from .component import Component, describe

_STEPS = 40
# A point is judged only where the set's own variance is at most this many times that of the noise.
_MOST_LEVERAGE = 2.0
# The kind of set is chosen afresh whenever the region, or its noise, has changed by this factor.
_RECONSIDER = 1.4


class _Region(NamedTuple):
    system: System
    members: Integers
    projection: Projection
    noise: float


def grow(
    cloud: Cloud, seed: Integers, free: Mask, rules: Rules, start: System | None = None, ceiling: float = np.inf
) -> Component | None:
    """The best component met while growing from ``seed`` over the ``free`` points, or None.

    It gives up on a large region whose noise is above ``ceiling``.
    """
    if start is None:
        fit = choose(cloud.points[_sample(seed, None)], rules, growing_from=1)
        if fit is None:
            return None
        start = fit.system
    region = _measure(cloud, start, seed, None)
    chosen, best, stalled_at, fresh = region, (-np.inf, region), 0, True
    for _ in range(_STEPS):
        members = _admit(cloud, region, free)
        if len(members) < parameter_count(region.system) / region.system.codimension + 3:
            break
        changed = len(np.setxor1d(members, region.members, assume_unique=True))
        stalled = changed <= 0.02 * len(members) + 1 and _collapse(region, members, rules.floor) > 0.8
        if stalled and fresh:
            best = max(best, (_gain(cloud, region), region), key=lambda pair: pair[0])
            ring = _ring(cloud, region, free)
            if len(members) < 1.1 * stalled_at or len(ring) < 0.01 * len(members) + 2:
                break
            members, stalled_at = np.union1d(members, ring), len(members)
        changes = (len(members) / len(chosen.members), region.noise / chosen.noise)
        fresh = stalled or max(abs(log(change)) for change in changes) > log(_RECONSIDER)
        rows = _sample(members, region.system)
        if fresh:
            fit = choose(cloud.points[rows], rules, growing_from=region.system.degree)
            if fit is None or (len(members) > 3 * len(seed) and not _plausible(fit)):
                break
            if len(members) > 4 * len(seed) and fit.noise > max(ceiling, 1.2 * chosen.noise):
                return None
            chosen = region = _measure(cloud, fit.system, members, fit.noise)
            best = max(best, (_gain(cloud, region), region), key=lambda pair: pair[0])
        else:
            feet = np.where(np.isfinite(region.projection.distances[rows, None]), region.projection.feet[rows], 0)
            system = refit(region.system, cloud.points[rows], np.ones(len(rows)), rules, feet)
            region = _measure(cloud, system, members, region.noise)
    return _finish(cloud, best[1], rules)


def _plausible(fit: Fit) -> bool:
    return fit.thin or fit.noise < 1.3 * fit.floor


def _finish(cloud: Cloud, region: _Region, rules: Rules) -> Component | None:
    """Refine the set, and give it every point that it explains, free or not."""
    rows = _sample(region.members, region.system)
    system = refine(region.system, cloud.points[rows], np.ones(len(rows)), steps=2)[0]
    region = _measure(cloud, system, region.members, region.noise)
    members = _admit(cloud, region, np.ones(len(cloud), bool))
    members = np.union1d(members, region.members[region.projection.distances[region.members] < _width(region)])
    component = describe(cloud, system, members, region.projection)
    return component if component is not None and _plausible(component.fit) else None


def _sample(members: Integers, system: System | None) -> Integers:
    """Enough of the members to fit this set, or one of the next degree."""
    needed = 0 if system is None else 6 * monomial_count(system.frame.span, min(system.degree + 1, 6))
    return members[spread(len(members), min(max(300, needed), 1200))]


def _measure(cloud: Cloud, system: System, members: Integers, noise: float | None) -> _Region:
    cutoff = np.inf if noise is None else 3 * gate(system.codimension) * noise
    projection = system.descend(cloud.points, cutoff=cutoff)
    level = noise_level(projection.distances[members], system.codimension, parameter_count(system))
    return _Region(system, members, projection, min(max(level, cloud.rules.floor), 1e3))


def _width(region: _Region) -> float:
    return gate(region.system.codimension) * region.noise


def _admit(cloud: Cloud, region: _Region, free: Mask) -> Integers:
    """The free points that the set predicts with confidence and correctly, and whose neighbours it mostly does too.

    The last condition stands in for agreeing tangents: where another set crosses, only a thin band of it passes.
    """
    distances, width = region.projection.distances, _width(region)
    near = np.flatnonzero(free & (distances < width * np.sqrt(1 + _MOST_LEVERAGE)))
    fitted = _sample(region.members, region.system)
    leverages = _leverages(region, fitted, near)
    is_fitted = np.zeros(len(cloud), bool)
    is_fitted[fitted] = True
    variances = np.where(is_fitted[near], np.maximum(1 - leverages, 0.1), 1 + np.minimum(leverages, _MOST_LEVERAGE))
    passes = np.zeros(len(cloud), bool)
    passes[near] = distances[near] < width * np.sqrt(variances)
    rows = near[passes[near] & (leverages <= _MOST_LEVERAGE)]

    def shares(some: Integers) -> Floats:
        around = cloud.neighbours[some]
        return passes[around].sum(axis=1) / np.maximum(free[around].sum(axis=1), 4)

    return rows[shares(rows) >= min(0.6 * median(shares(fitted)), 0.5)]


def _leverages(region: _Region, fitted: Integers, rows: Integers) -> Floats:
    """The variance of the fitted set at the feet of ``rows``, in units of the noise's."""
    system, projection = region.system, region.projection
    own = projection.take(fitted[np.isfinite(projection.distances[fitted])])
    design = system.monomials(system.frame.coordinates(own.feet))
    moments = design.T @ design
    root = lapack.dpotrf(moments + np.diag(1e-11 * moments.diagonal() + 1e-12), clean=True)[0]
    whitened = system.monomials(system.frame.coordinates(projection.feet[rows])) @ lapack.dtrtri(root)[0]
    ratios = np.minimum(median(own.slopes) * inverse_slopes(system, projection.take(rows)), 3) if len(rows) else 1
    return np.einsum("pm,pm->p", whitened, whitened) * ratios**2


def _collapse(region: _Region, members: Integers, floor: float) -> float:
    """The factor by which the sum of squares falls with the new members: a few strays can hide an exact set."""
    before, after = (region.projection.distances[rows] for rows in (region.members, members))
    return float((np.mean(after**2) + floor**2) / (np.mean(np.minimum(before, 1e100) ** 2) + floor**2))


def _ring(cloud: Cloud, region: _Region, free: Mask) -> Integers:
    """The free neighbours just outside the gate. Those inside it can never argue for more curvature."""
    touched = np.bincount(cloud.neighbours[region.members].ravel(), minlength=len(cloud))
    touched[region.members] = 0
    return np.flatnonzero((touched > 1) & free & (region.projection.distances < 2.5 * _width(region)))


def _gain(cloud: Cloud, region: _Region) -> float:
    """Roughly the nats that the region saves against the background."""
    rows, count = region.members[spread(len(region.members), 300)], len(region.members)
    rows = rows[np.isfinite(region.projection.distances[rows])]
    if len(rows) < 3:
        return -np.inf
    fit = Fit(region.system, cloud.points[rows], region.projection.take(rows), cloud.rules.floor)
    across = region.system.codimension * log(4.13 * region.noise)
    each = log(count / len(cloud)) + 1 - cloud.background.log_uniform - fit.log_volume - across
    return count * each - 4 * parameter_count(region.system)
