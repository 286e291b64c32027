"""Grow a region from a patch, raising the degree only when the region demands it."""

from dataclasses import replace
from math import exp, log, sqrt

import numpy as np

from ..fitting.fit import Fit
from ..fitting.neighbours import lots, spread
from ..fitting.noise import gate, median, noise_level
from ..fitting.refinement import improve, refine, refit
from ..fitting.rules import Rules, parameter_count, term_count
from ..fitting.selection import choose
from ..polynomials.arrays import Integers, Mask
from ..polynomials.system import System
from .admission import FINE, WINDOW, Region, admit, fitted_rows
from .cloud import Cloud
from .component import Component, describe

_PHASES = 14
_STEPS = 25
# The factors by which the noise may rise while a region expands, and over all of its growth.
_SLACK, _INFLATION = 1.15, 1.8
# A large region that is hardly denser than its surroundings is a slice of the clutter.
_LEAST_CONTRAST = 1.5
# The kind of set is chosen afresh whenever the region, or its noise, has changed by this factor.
_RECONSIDER = 1.5
# Another set is far denser than a region if its points are this many times as close together.
_DENSER = 2.0


def grow(
    cloud: Cloud, seed: Integers, free: Mask, rules: Rules, start: System | None = None, ceiling: float = np.inf
) -> Component | None:
    """The best component met while growing from ``seed`` over the ``free`` points, or None.

    It gives up on a large region whose noise is above ``ceiling``.
    """
    if start is None:
        fit = choose(cloud.points[fitted_rows(seed, None)], rules, growing_from=1)
        if fit is None:
            return None
        start = fit.system
    region = _measure(cloud, start, seed, None)
    best, reached, fresh, tried = (-np.inf, region), 0, True, 1
    for _ in range(_PHASES):
        if (settled := _expand(cloud, region, free, rules, fresh)) is None:
            break
        region, gain = settled, _gain(cloud, settled)
        # Where the set misses its points by far less than their spacing, no other set can be mistaken for it.
        coarse = region.noise > FINE * median(cloud.radii[region.members])
        if coarse and region.noise > ceiling:
            break
        if coarse:
            ceiling = min(ceiling, _INFLATION * _upper_bound(region))
        advanced = gain > best[0] or (len(region.members) > 1.1 * reached and (not coarse or reached < 4 * len(seed)))
        best, reached = max(best, (gain, region), key=lambda pair: pair[0]), len(region.members)
        degree = region.system.degree + 1 if advanced else max(tried, region.system.degree) + 1
        highest = min(rules.degree, max(region.system.degree + 2, 4))
        if not advanced and (degree > highest or region.system.codimension > 1):
            break
        ring = _ring(cloud, region, free)
        if len(ring) < 0.01 * reached + 2:
            break
        region, fresh = _widened(cloud, region, np.union1d(region.members, ring), rules, degree), False
        tried = degree
    return _finish(cloud, best[1], free) if best[0] > -np.inf else None


def _expand(cloud: Cloud, region: Region, free: Mask, rules: Rules, fresh: bool) -> Region | None:
    """Admit and refit in turn until the region stalls; ``fresh`` says that its kind has just been chosen.

    The gate hardly widens meanwhile. If it followed the misfit, it would soon take in every other set.
    """
    chosen, most, least, bound = region, 0, np.inf, np.inf
    for _ in range(_STEPS):
        gated = region._replace(noise=min(region.noise, _SLACK * bound))
        members, noise, contrast = admit(cloud, gated, free)
        if contrast < _LEAST_CONTRAST and len(members) > 60 + 3 * parameter_count(region.system):
            return None
        if len(members) < parameter_count(region.system) / region.system.codimension + 3:
            return None
        # A few strays can hide an exact set, so the rms counts here, and not the robust noise.
        rms = sqrt(np.mean(region.projection.distances[members] ** 2)) + rules.floor
        advanced = len(members) > 1.04 * most + 1 or rms < 0.9 * least
        if fresh and not advanced:
            break
        most, least, bound = max(most, len(members)), min(least, rms), min(bound, _upper_bound(region))
        fresh = not advanced or len(members) > _RECONSIDER * len(chosen.members) or _RECONSIDER * noise < chosen.noise
        if fresh:
            chosen = region = _rechosen(cloud, region, members, rules)
        else:
            region = _refitted(cloud, region, members, rules)
    return region


def _upper_bound(region: Region) -> float:
    """The noise, plus one standard error: a small region can seem much thinner than it is."""
    system = region.system
    return region.noise * (1 + 1 / sqrt(2 * max(len(region.members) * system.codimension - parameter_count(system), 1)))


def _plausible(fit: Fit) -> bool:
    return fit.thin or fit.noise < 1.3 * fit.floor


def _rechosen(cloud: Cloud, region: Region, members: Integers, rules: Rules) -> Region:
    rows = fitted_rows(members, region.system)
    incumbent = _improved(cloud, region, rows, rules)
    fit = choose(cloud.points[rows], rules, growing_from=region.system.degree, incumbent=incumbent)
    return _measure(
        cloud, incumbent if fit is None else fit.system, members, max(region.noise, fit.noise if fit else 0)
    )


def _refitted(cloud: Cloud, region: Region, members: Integers, rules: Rules) -> Region:
    return _measure(cloud, _improved(cloud, region, fitted_rows(members, region.system), rules), members, region.noise)


def _improved(cloud: Cloud, region: Region, rows: Integers, rules: Rules) -> System:
    rows = rows[np.isfinite(region.projection.distances[rows])]
    return improve(region.system, cloud.points[rows], np.ones(len(rows)), rules, region.projection.take(rows))


def _widened(cloud: Cloud, region: Region, members: Integers, rules: Rules, degree: int) -> Region:
    """The set for a stalled region and its ring.

    A hypersurface takes the next degree on trust, since clutter in the ring can hide that it is needed.
    """
    system = region.system
    needed = 1.3 * term_count(rules.frame or cloud.background.frame, degree) + 3
    if system.codimension > 1 or degree > rules.degree or len(members) < needed or needed > 200:
        return _rechosen(cloud, region, members, rules)
    rows = fitted_rows(members, system)
    points, weights, feet = cloud.points[rows], np.ones(len(rows)), region.projection.feet[rows]
    kind = replace(system, frame=rules.frame or cloud.background.frame, degrees=(degree,), rank=1)
    raised = refine(refit(kind, points, weights, rules, feet), points, weights, steps=2)[0]
    return _measure(cloud, raised, members, 3 * region.noise)


def _finish(cloud: Cloud, region: Region, free: Mask) -> Component | None:
    """Refine the set, and give it the points that it explains, free or not.

    Where it crosses a far denser set, it takes only as many as its own density accounts for.
    """
    rows = fitted_rows(region.members, region.system)
    system = refine(region.system, cloud.points[rows], np.ones(len(rows)), steps=2)[0]
    region = _measure(cloud, system, region.members, region.noise)
    members, noise, _ = admit(cloud, region, np.ones(len(cloud), bool))
    sparseness = _DENSER * cloud.radii / median(cloud.radii[region.members])
    members = members[(free | (sparseness ** (system.dimension + 1) > lots(len(cloud))))[members]]
    kept = region.projection.distances[region.members] < gate(system.codimension) * noise
    component = describe(cloud, system, np.union1d(members, region.members[kept]), region.projection)
    return component if component is not None and _plausible(component.fit) else None


def _measure(cloud: Cloud, system: System, members: Integers, noise: float | None) -> Region:
    cutoff = np.inf if noise is None else 3 * gate(system.codimension) * noise
    projection = system.descend(cloud.points, cutoff=cutoff)
    level = noise_level(projection.distances[members], system.codimension, parameter_count(system))
    return Region(system, members, projection, min(max(level, cloud.rules.floor), 1e3))


def _ring(cloud: Cloud, region: Region, free: Mask) -> Integers:
    """The free neighbours just outside the gate. Those inside it can never argue for more curvature.

    While there are too few members to trust the set, that includes all which it misses by a small angle.
    """
    system, members = region.system, region.members
    touched = np.bincount(cloud.neighbours[members].ravel(), minlength=len(cloud))
    touched += cloud.mask(members)[cloud.neighbours].sum(axis=1)
    touched[members] = 0
    rows = np.flatnonzero((touched > 1) & free)
    reach = np.full(len(rows), WINDOW * gate(system.codimension) * region.noise)
    if len(members) * system.codimension < 20 * parameter_count(system):
        reach = np.maximum(reach, 0.07 * cloud.radii[rows])
    return rows[region.projection.distances[rows] < reach]


def _gain(cloud: Cloud, region: Region) -> float:
    """Roughly the nats that the region saves against the background: the likelihood ratio of a Poisson count."""
    rows, count = region.members[spread(len(region.members), 300)], len(region.members)
    rows = rows[np.isfinite(region.projection.distances[rows])]
    if len(rows) < 3:
        return -np.inf
    fit = Fit(region.system, cloud.points[rows], region.projection.take(rows), cloud.rules.floor)
    across = region.system.codimension * log(4.13 * region.noise)
    excess = max(log(count / len(cloud)) - cloud.background.log_uniform - fit.log_volume - across, -0.5) + 0.5
    return count * (excess - 1 + exp(-excess)) - 3 * parameter_count(region.system)
