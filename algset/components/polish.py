"""Expectation–maximisation: refit each component to the points that the mixture gives it."""

import numpy as np

from ..fitting.neighbours import lots, spread
from ..fitting.noise import gate, student_weights
from ..fitting.refinement import refine, refit
from ..fitting.selection import choose
from ..polynomials.arrays import Floats, Integers
from ..polynomials.system import System
from .admission import Region, without_pivots
from .cloud import Cloud
from .component import Component, describe
from .mixture import Mixture


def polished(mixture: Mixture, steps: int, most_points: int = 2000) -> Mixture:
    """Some steps of EM, stopping early once the likelihood has settled. No component changes its kind."""
    cloud = mixture.cloud
    for _ in range(steps):
        pairs = zip(mixture.components, mixture.even_responsibilities, strict=True)
        refitted = (_maximise(cloud, component, shares, most_points) for component, shares in pairs)
        before, mixture = mixture, Mixture(cloud, tuple(c for c in refitted if c is not None))
        if abs(mixture.score - before.score) < 1 + 0.002 * len(cloud):
            break
    return mixture


def reconsidered(mixture: Mixture, index: int) -> Component | None:
    """The set that a component's own points choose, with due care, if that is of another kind."""
    cloud, component = mixture.cloud, mixture.components[index]
    members = _draw(mixture.responsibilities[index])
    core = members[component.projection.distances[members] < 1.5 * gate(component.system.codimension) * component.noise]
    if len(core) < 5:
        return None
    rows = core[spread(len(core), max(1200, 4 * len(component.system.coefficients)))]
    rows = without_pivots(Region(component.system, rows, component.projection, component.noise))
    fit = choose(cloud.points[rows], cloud.rules, incumbent=component.system)
    if fit is None or fit.system.kind == component.system.kind:
        return None
    return describe(cloud, fit.system, members)


def _draw(shares: Floats) -> Integers:
    """Rows drawn with these probabilities. Doubtful tails are left out."""
    return np.flatnonzero(shares > 0.2 + 0.6 * lots(len(shares)))


def _maximise(cloud: Cloud, component: Component, shares: Floats, most_points: int) -> Component | None:
    density, members = component.density, _draw(shares)
    rows = np.flatnonzero(shares > 0.02)
    rows = rows[spread(len(rows), most_points)]
    system, points, start = component.system, cloud.points[rows], component.projection.take(rows)
    if len(members) <= system.frame.span + 1:
        return None
    weights = shares[rows] * student_weights(start.distances, density.scale, system.codimension, density.tails)

    def loss(distances: Floats) -> float:
        return float(weights @ np.minimum(distances, density.cutoff) ** 2)

    options: list[System] = []
    if system.frame.span < points.shape[1] and len(rows) > len(system.coefficients):
        # Refinement keeps the frame, so the hull is improved by fitting anew.
        options.append(refit(system, points, weights, cloud.rules, start.feet))
    results = [refine(system, points, weights, 1, start), *(refine(option, points, weights, 2) for option in options)]
    system = min(results, key=lambda result: loss(result[1].distances))[0]
    return describe(cloud, system, members, system.descend(cloud.points, cutoff=density.cutoff), shares)
