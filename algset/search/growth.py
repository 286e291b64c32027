"""Grow a region from a patch, moving to a richer family only when the region demands it."""

import logging
from dataclasses import replace
from math import exp, log, sqrt

import numpy as np

from ..fitting.description import WIDTH
from ..fitting.families import General, Model
from ..fitting.fit import along_neighbours
from ..fitting.neighbours import log_density_along, quasi_random, subsample
from ..fitting.noise import gate, median, noise_level
from ..fitting.refinement import refine
from ..fitting.rules import Rules
from ..fitting.selection import choose
from ..mixture.cloud import Cloud
from ..mixture.component import Component, build_component
from ..mixture.partition import best_fit
from ..polynomials.arrays import Floats, Integers, Mask
from .admission import Region, admit, fitted_rows
from .thresholds import CONTRAST, EXCESS, FILLED, FINE, INFLATION, SLACK, WINDOW
from .tracing import Trace, can_trace

_log = logging.getLogger("algset.growth")
_PHASES, _STEPS = 14, 25
# The family is chosen afresh whenever the region, or its noise, has changed by this factor.
_RECONSIDER = 2.5
# Another set is far denser than a region if its points are this many times as close together.
_DENSER = 2.0


def grow(
    cloud: Cloud,
    seed: Integers,
    free: Mask,
    rules: Rules,
    start: Model | None = None,
    log_clutter: Floats | None = None,
    ceiling: float = np.inf,
) -> Component | None:
    """The best component met while growing from ``seed`` over the ``free`` points, or None.

    It gives up on a large region whose noise is above ``ceiling``, and on one that is hardly denser than the clutter.
    """
    seed = np.sort(seed)
    if start is None:
        if (fit := choose(cloud.points[subsample(seed, 240)], replace(rules, roughness=0), hasty=True)) is None:
            return None
        start = fit.model
    region = _measure(cloud, start, seed, None)
    best, reached = (-np.inf, region), 0
    for _ in range(_PHASES):
        if (settled := _expand(cloud, region, free, rules, log_clutter)) is None:
            break
        region, count = settled, len(settled.members)
        excess = max(_log_intensity(cloud, region) - log(len(cloud)) - cloud.background.log_uniform, -0.5) + 0.5
        # The likelihood ratio of a Poisson count.
        gain = count * (excess - 1 + exp(-excess)) - 3 * region.model.parameters
        _log.debug(
            "%s %s %d %.3g: %.0f",
            type(region.model.family).__name__,
            region.model.system.kind,
            len(region.members),
            region.noise,
            gain,
        )
        # Where the set misses its points by far less than their spacing, no other set can be mistaken for it.
        coarse = region.noise > FINE * median(cloud.radii[region.members])
        if coarse and region.noise > ceiling:
            break
        if coarse and count > 20 + 4 * region.model.parameters / region.model.system.codimension:
            ceiling = min(ceiling, INFLATION * _upper_bound(region))
        advanced = gain > 1.03 * max(best[0], 0) + min(best[0], 0) + 3 or (
            count > 1.1 * reached and (not coarse or reached < 4 * len(seed))
        )
        best, reached = max(best, (gain, region), key=lambda pair: pair[0]), count
        traced = region.model.system.codimension == 1 and can_trace(cloud, rules)
        if not advanced or traced or region.noise <= rules.floor < 1e-7:
            break
        if len(ring := _ring(cloud, region, free)) < 0.03 * count + 2:
            break
        region = _refitted(cloud, region, np.union1d(region.members, ring), rules, True)
    return _finish(cloud, best[1], free) if best[0] > -np.inf else None


def component_of(cloud: Cloud, traced: Trace, free: Mask, rules: Rules) -> Component | None:
    """The traced set itself, unless its points call for a careful choice: they may be exact, or lie on a smaller set."""
    found = build_component(cloud, traced.model, traced.members)
    if (
        found
        and found.filling > FILLED
        and found.noise > FINE**2 * median(cloud.radii[found.members])
        and not rules.shapes
    ):
        return found
    fit = best_fit(cloud, traced.members, rules)
    return fit and grow(cloud, traced.members, free, rules, fit.model)


def _expand(cloud: Cloud, region: Region, free: Mask, rules: Rules, log_clutter: Floats | None) -> Region | None:
    """Admit and refit in turn until the region stalls.

    The gate hardly widens meanwhile. If it followed the misfit, it would soon take in every other set.
    """
    chosen, most, least, bound = region, len(region.members), np.inf, np.inf
    for step in range(_STEPS):
        if not np.isfinite(region.at(region.members).distances).mean() > 0.5:
            return None
        members, noise, contrast = admit(cloud, region._replace(noise=min(region.noise, SLACK * bound)), free)
        parameters = region.model.parameters / region.model.system.codimension
        if len(members) < parameters + 3 or (contrast < CONTRAST and len(members) > 60 + 3 * parameters):
            return None
        # A few strays can hide an exact set, so the rms counts here, and not the robust noise.
        rms = sqrt(np.mean(region.at(members).distances ** 2)) + rules.floor
        advanced = len(members) > 1.04 * most + 1 or rms < 0.9 * least < np.inf
        changed = len(members) > _RECONSIDER * len(chosen.members) or _RECONSIDER * noise < chosen.noise
        if log_clutter is not None and (not step or changed or not advanced) and noise > FINE * cloud.radii[members[0]]:
            excess = _log_intensity(cloud, region._replace(members=members, noise=noise)) - log_clutter[members].mean()
            if excess < EXCESS:
                return None
        settled = len(members) < 1.15 * len(chosen.members) and not changed
        if settled and not advanced:
            return region._replace(members=members) if step else _refitted(cloud, region, members, rules, False)
        most, least, bound = (
            max(most, len(members)),
            min(least, rms),
            min(bound, _upper_bound(region)) if len(members) > 20 + 4 * parameters else bound,
        )
        rechoose = not advanced or changed
        region = _refitted(cloud, region, members, rules, rechoose)
        if (
            rechoose
            and not advanced
            and region.model.family is chosen.model.family
            and region.model.system.kind == chosen.model.system.kind
        ):
            break
        chosen = region if rechoose else chosen
    return region


def _upper_bound(region: Region) -> float:
    """The noise, plus one standard error: a small region can seem much thinner than it is."""
    spare = len(region.members) * region.model.system.codimension - region.model.parameters
    return region.noise * (1 + 1 / sqrt(2 * max(spare, 1)))


def _refitted(cloud: Cloud, region: Region, members: Integers, rules: Rules, rechoose: bool) -> Region:
    """The region with new members, which its set follows by one step; or the best set of any family for them."""
    model, rows = region.model, fitted_rows(members, region.model)
    rows = rows[np.isfinite(region.at(rows).distances)]
    points, weights, start, noise = cloud.points[rows], np.ones(len(rows)), region.at(rows), region.noise
    if len(model.system.degrees) > 1 and isinstance(model.family, General):
        model = model.family.refitted(model, points, weights, rules, start.feet)
    else:
        model = refine(model, points, weights, 1, start)[0]
    if rechoose and (fit := choose(points, replace(rules, roughness=rules.roughness / 2), True, model)):
        model, noise = fit.model, max(noise, fit.noise)
    return _measure(cloud, model, members, noise)


def _finish(cloud: Cloud, region: Region, free: Mask) -> Component | None:
    """Give the set the points that it explains, free or not.

    Where it crosses a far denser set, it takes only as many as its own density accounts for.
    """
    system = region.model.system
    members, noise, _ = admit(cloud, region, np.ones(len(cloud), bool))
    sparseness = _DENSER * cloud.radii[members] / median(cloud.radii[region.members])
    members = members[free[members] | (sparseness ** (system.dimension + 1) > quasi_random(members))]
    kept = region.at(region.members).distances < gate(system.codimension) * noise
    return build_component(cloud, region.model, np.union1d(members, region.members[kept]))


def _measure(cloud: Cloud, model: Model, members: Integers, noise: float | None) -> Region:
    system = model.system
    rows = cloud.around(subsample(members, 200), 3.0)
    if len(rows) < len(cloud):
        rows = np.union1d(rows, members)
    cutoff = np.inf if noise is None else 3 * gate(system.codimension) * noise
    region = Region(model, members, 0.0, rows, system.descend(cloud.points[rows], cutoff=cutoff))
    level = noise_level(region.at(members).distances, system.codimension, model.parameters)
    return region._replace(noise=min(max(level, cloud.rules.floor), 1e3))


def _ring(cloud: Cloud, region: Region, free: Mask) -> Integers:
    """The free neighbours just outside the gate. Those inside it can never argue for more curvature.

    While there are too few members to trust the set, that includes all which it misses by a small angle.
    """
    codimension, inside, distances = (
        region.model.system.codimension,
        cloud.mask(region.members),
        region.projection.distances,
    )
    reach = np.full(len(region.rows), WINDOW * gate(codimension) * region.noise)
    if len(region.members) * codimension < 20 * region.model.parameters:
        reach = np.maximum(reach, 0.07 * cloud.radii[region.rows])
    rows = region.rows[(distances < reach) & free[region.rows] & ~inside[region.rows]]
    touched = np.bincount(cloud.neighbours[region.members].ravel(), minlength=len(cloud))[rows]
    return rows[touched + inside[cloud.neighbours[rows]].sum(axis=1) > 1]


def _log_intensity(cloud: Cloud, region: Region) -> float:
    """The mean log of the number of members in a unit of volume about each, if their set and its noise are right."""
    rows, system = subsample(region.members, 120), region.model.system
    projection = region.at(rows)
    if len(feet := projection.feet[np.isfinite(projection.distances)]) < 3:
        return -np.inf
    squares = along_neighbours(system, feet, np.arange(len(feet))).squares
    along = log_density_along(squares, len(feet), system.dimension).mean()
    return log(len(region.members)) + along - system.codimension * log(WIDTH * region.noise)
