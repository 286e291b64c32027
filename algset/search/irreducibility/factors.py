"""Split a hypersurface into two factors."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...fitting.neighbours import spread, subsample
from ...fitting.noise import gate, noise_level
from ...fitting.selection import choose
from ...mixture.component import Component
from ...mixture.partition import best_component
from ...polynomials.arrays import Integers
from ..state import State
from .ruppert import can_factor, sides

# In each round of reassigning points, the factors' noise may be at most this many times the whole's.
_RISES = (8, 2.5, 1.5)


def factors(state: State, whole: Component) -> Iterator[list[Component]]:
    """Yield the likeliest division of a hypersurface in two, if its polynomial is small enough to be factored."""
    if can_factor(whole.system):
        places = spread(len(whole), max(500, 12 * len(whole.system.coefficients)))
        scores = sides(whole.system, whole.projection.feet[whole.own[places]], state.rng)
        groups = [places[side > np.quantile(side[side > 0], 0.25)] for side in (scores, -scores) if (side > 0).any()]
        yield _fit_and_reassign(state, whole, [whole.members[group] for group in groups])


def _fit_and_reassign(state: State, whole: Component, groups: list[Integers]) -> list[Component]:
    """Fit a set of lower degree to each of two groups of rows, give each member to the nearer set, and repeat.

    Return the components of the two sets, or an empty list if they fit much worse than the whole.
    """
    cloud = state.cloud
    system = whole.system
    rules = replace(state.rules, degree=whole.system.degree - 1)
    points = cloud.points[whole.members]
    for rise in _RISES:
        fits = [
            choose(cloud.points[subsample(group, 400)], rules, provisional=True) for group in groups if len(group) > 4
        ]
        models = [fit.model for fit in fits if fit]
        if len(models) < 2:
            return []
        # Distances in more normal directions are shrunk to what the same noise gives in the whole's.
        distances = np.array([m.system.descend(points).distances / gate(m.system.codimension, 0.9) for m in models])
        distances *= gate(system.codimension, 0.9)
        level = noise_level(distances.min(axis=0), system.codimension)
        if level > rise * whole.noise + 1e-3 * (rise - _RISES[-1]) * system.frame.scales[0]:
            return []
        near = distances.min(axis=0) < gate(system.codimension) * max(level, rules.floor)
        groups = [whole.members[near & (distances.argmin(axis=0) == side)] for side in range(2)]
    pieces = (best_component(cloud, group, rules, model) for model, group in zip(models, groups, strict=True))
    return list(filter(None, pieces))
