"""Grow a region of any codimension from a patch, moving to a richer family only when the region demands it."""

from dataclasses import replace
from math import log, sqrt

import numpy as np

from ..fitting.description import WIDTH
from ..fitting.families import General, Model
from ..fitting.measurements import along_neighbours
from ..fitting.neighbours import log_density_along, quasi_random, subsample
from ..fitting.noise import gate, median, noise_level
from ..fitting.prices import NO_SURCHARGE
from ..fitting.refinement import refine
from ..fitting.rules import Rules
from ..fitting.selection import choose
from ..mixture.cloud import Cloud
from ..mixture.component import Component, build_component, refitted
from ..mixture.partition import best_component, best_fit
from ..polynomials.arrays import Floats, Integers, Mask
from .admission import Region, admit, fitted_rows, is_trusted, poisson_gain
from .thresholds import ANGLE, CONTRAST, EXCESS, FILLED, FINE, GROWN, INFLATION, RECONSIDER, SLACK, UNSURE, WINDOW
from .tracing import Trace, can_trace

# Growth stalls and goes on with a newly chosen family at most this many times.
_PHASES = 14
# Between two stalls, points are admitted and the set is refitted at most this many times.
_STEPS = 25


def grow(
    cloud: Cloud,
    seed: Integers,
    free: Mask,
    rules: Rules,
    start: Model | None = None,
    log_clutter: Floats | None = None,
    ceiling: float = np.inf,
) -> Component | None:
    """Grow a region from the rows of ``seed`` over the ``free`` rows, and return the best component met, or None.

    ``start`` is the first set; by default it is fitted to the seed. Growth gives up on a large region whose noise is
    above ``ceiling``, and on one that is hardly denser than ``log_clutter``, the background's log intensity at each
    row.
    """
    seed = np.sort(seed)
    if start is None:
        fit = choose(cloud.points[subsample(seed, 240)], replace(rules, prices=NO_SURCHARGE), provisional=True)
        if fit is None:
            return None
        start = fit.model
    region = _measure(cloud, start, seed, None)
    best, best_gain, last_count = None, -np.inf, 0
    for _ in range(_PHASES):
        stalled = _expand(cloud, region, free, rules, log_clutter)
        if stalled is None:
            break
        region = stalled
        count = len(stalled.members)
        system = stalled.model.system
        # Where the set misses its points by far less than their spacing, no other set can be mistaken for it.
        coarse = region.noise > FINE * median(cloud.radii[region.members])
        if coarse and region.noise > ceiling:
            break
        if coarse:
            ceiling = min(ceiling, INFLATION * _upper_bound(region))
        excess = _log_intensity(cloud, region) - log(len(cloud)) - cloud.background.log_uniform
        gain = poisson_gain(count, excess) - 3 * region.model.parameters
        larger = count > 1.1 * last_count and (not coarse or last_count < 4 * len(seed))
        advanced = larger or gain - 3 > best_gain + GROWN * max(best_gain, 0)
        if gain > best_gain:
            best = region
        best_gain = max(gain, best_gain)
        last_count = count
        # A hypersurface is taken to a richer family by tracing.
        if not advanced or (system.codimension == 1 and can_trace(cloud, rules)) or region.noise <= rules.floor < 1e-7:
            break
        ring = _ring(cloud, region, free)
        if len(ring) < GROWN * count + 2:
            break
        region = _refitted(cloud, region, np.union1d(region.members, ring), rules, rechoose=True)
    found = best and _finish(cloud, best, free)
    if found and not found.model.is_allowed(rules):
        return best_component(cloud, found.members, rules, found.model)
    return found


def component_of(cloud: Cloud, traced: Trace, free: Mask, rules: Rules) -> Component | None:
    """Return the component that a trace has found, or None.

    The traced set is used as it is, unless its points may be exact or lie on a smaller set, or the rules forbid it.
    Then the family is chosen with care, and the region is grown again.
    """
    found = build_component(cloud, traced.model, traced.members) if traced.model.is_allowed(rules) else None
    if found and found.filling > FILLED and found.noise > FINE**2 * median(cloud.radii[found.members]):
        # The algebraic fit of a trace can leave a misfit that one step on the true distances removes.
        if traced.plain and not found.white and not rules.prices.allows_misfit:
            return refitted(found, cloud.mask(found.members)[found.rows].astype(float)) or found
        return found
    fit = best_fit(cloud, traced.members, rules, traced.model if rules.shapes else None)
    return grow(cloud, traced.members, free, rules, fit.model) if fit else None


def _expand(cloud: Cloud, region: Region, free: Mask, rules: Rules, log_clutter: Floats | None) -> Region | None:
    """Admit points and refit in turn until the region stops growing. Return it, or None if it is mere clutter.

    The gate hardly widens meanwhile. If it followed the misfit, it would soon take in every other set.
    """
    # ``chosen`` is the region as it was when its family was last chosen.
    chosen = region
    most_members = len(region.members)
    least_rms = np.inf
    noise_bound = np.inf
    for step in range(_STEPS):
        if np.isfinite(region.at(region.members).distances).mean() <= 0.5:
            return None
        members, noise, contrast = admit(cloud, region._replace(noise=min(region.noise, SLACK * noise_bound)), free)
        count = len(members)
        parameters = region.model.parameters / region.model.system.codimension
        if count < parameters + 3 or (contrast < CONTRAST and count > 60 + 3 * parameters):
            return None
        # A few strays can hide an exact set, so the rms counts here, and not the robust noise.
        rms = sqrt(np.mean(region.at(members).distances ** 2)) + rules.floor
        stalled = not (count > (1 + GROWN) * most_members + 1 or rms < 0.9 * least_rms < np.inf)
        changed = count > RECONSIDER * len(chosen.members) or RECONSIDER * noise < chosen.noise
        if log_clutter is not None and (stalled or changed or not step) and noise > FINE * cloud.radii[members[0]]:
            intensity = _log_intensity(cloud, region._replace(members=members, noise=noise))
            if intensity - log_clutter[members].mean() < EXCESS:
                return None
        if stalled and not changed and count < 1.15 * len(chosen.members):
            return region._replace(members=members) if step else _refitted(cloud, region, members, rules, False)
        most_members = max(most_members, count)
        least_rms = min(least_rms, rms)
        noise_bound = min(noise_bound, _upper_bound(region))
        region = _refitted(cloud, region, members, rules, rechoose=stalled or changed)
        if stalled and region.model.kind == chosen.model.kind:
            break
        if stalled or changed:
            chosen = region
    return region


def _upper_bound(region: Region) -> float:
    """Return a region's noise plus one standard error; infinity if it is small, and so may seem thinner than it is."""
    count = len(region.members)
    parameters = region.model.parameters
    codimension = region.model.system.codimension
    if not is_trusted(count, parameters / codimension):
        return np.inf
    return region.noise * (1 + 1 / sqrt(2 * (count * codimension - parameters)))


def _refitted(cloud: Cloud, region: Region, members: Integers, rules: Rules, rechoose: bool) -> Region:
    """Return the region with new members and its set refitted by one step. With ``rechoose``, the family may change."""
    model, rows = region.model, fitted_rows(members, region.model)
    rows = rows[np.isfinite(region.at(rows).distances)]
    points = cloud.points[rows]
    weights = np.ones(len(rows))
    start = region.at(rows)
    noise = region.noise
    if len(model.system.degrees) > 1 and isinstance(model.family, General):
        model = model.family.refitted(model, points, weights, rules, start.feet)
    else:
        model = refine(model, points, weights, 1, start)[0]
    if rechoose:
        fit = choose(points, replace(rules, prices=rules.prices.halved()), True, model)
        if fit:
            model, noise = fit.model, max(noise, fit.noise)
    return _measure(cloud, model, members, noise)


def _finish(cloud: Cloud, region: Region, free: Mask) -> Component | None:
    """Return the component of a grown region, with all the points that its set explains, free or not.

    Where it crosses a far denser set, it takes only as many as its own density accounts for.
    """
    system = region.model.system
    members, noise, _ = admit(cloud, region, np.ones(len(cloud), bool))
    sparseness = 2 * cloud.radii[members] / median(cloud.radii[region.members])
    members = members[free[members] | (sparseness ** (system.dimension + 1) > quasi_random(members))]
    kept = region.at(region.members).distances < gate(system.codimension) * noise
    return build_component(cloud, region.model, np.union1d(members, region.members[kept]))


def _measure(cloud: Cloud, model: Model, members: Integers, noise: float | None) -> Region:
    """Return the region of a set and its members. ``noise`` is a guess that limits how far rows are projected."""
    system = model.system
    rows = cloud.around(subsample(members, 200), 3.0)
    if len(rows) < len(cloud):
        rows = np.union1d(rows, members)
    if noise is None:
        distances = system.descend(cloud.points[subsample(members, 100)]).distances
        noise = max(2 * noise_level(distances, system.codimension), cloud.rules.floor)
    cutoff = 3 * gate(system.codimension) * noise
    region = Region(model, members, 0.0, rows, system.descend(cloud.points[rows], cutoff=cutoff))
    level = noise_level(region.at(members).distances, system.codimension, model.parameters)
    return region._replace(noise=min(max(level, cloud.rules.floor), 1e3))


def _ring(cloud: Cloud, region: Region, free: Mask) -> Integers:
    """Return the free neighbours of a region just outside its gate. Points inside it never argue for more curvature.

    While there are too few members to trust the set, that includes all neighbours that it misses by a small angle.
    """
    codimension = region.model.system.codimension
    inside = cloud.mask(region.members)
    reach = np.full(len(region.rows), WINDOW * gate(codimension) * region.noise)
    if len(region.members) * codimension < UNSURE * region.model.parameters:
        reach = np.maximum(reach, ANGLE * cloud.radii[region.rows])
    rows = region.rows[(region.projection.distances < reach) & free[region.rows] & ~inside[region.rows]]
    touched = np.bincount(cloud.neighbours[region.members].ravel(), minlength=len(cloud))[rows]
    return rows[touched + inside[cloud.neighbours[rows]].sum(axis=1) > 1]


def _log_intensity(cloud: Cloud, region: Region) -> float:
    """Return the mean log of the number of members per unit volume at a member, if the set and its noise are right."""
    rows = subsample(region.members, 120)
    system = region.model.system
    projection = region.at(rows)
    feet = projection.feet[np.isfinite(projection.distances)]
    if len(feet) < 3:
        return -np.inf
    squares = along_neighbours(system, feet, np.arange(len(feet))).squares
    along = log_density_along(squares, len(feet), system.dimension).mean()
    return log(len(region.members)) + along - system.codimension * log(WIDTH * region.noise)
