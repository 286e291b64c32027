"""Coordinates that a sensor has rounded to steps, and sets that are finer than the search can see."""

from dataclasses import replace
from math import sqrt

import numpy as np

from ..fitting.neighbours import spread
from ..fitting.noise import gate
from ..fitting.refinement import sharpen
from ..fitting.selection import choose
from ..polynomials.arrays import Floats
from .cloud import Cloud
from .component import Component, describe
from .mixture import Mixture

_FEWEST_LEVELS = 8


def grid_step(column: Floats) -> float:
    """The step of the grid that some numbers lie on; zero if there is none."""
    gaps = np.diff(np.unique(column))
    if len(gaps := gaps[gaps > 1e-9 * gaps.max(initial=0)]) < 2:
        return 0.0
    step = float(np.quantile(gaps, 0.02, method="lower"))
    multiples = gaps / step
    return step if np.median(np.abs(multiples - np.rint(multiples))) < 0.01 and np.median(multiples) < 100 else 0.0


def dithered(cloud: Cloud, rng: np.random.Generator) -> Cloud:
    """The cloud with each rounded coordinate spread over its step, since every step would be an exact hyperplane.

    Levels that are further apart than the points on them are structure, and stay.
    """
    steps = np.zeros(cloud.points.shape[1])
    for index, column in enumerate(cloud.points.T):
        if _FEWEST_LEVELS <= len(np.unique(column)) < len(column) / 3:
            step = grid_step(column)
            mingled = np.mean(column[cloud.neighbours] != column[:, None]) > 0.3
            steps[index] = step if mingled and step / sqrt(12) > 1.5 * cloud.rules.floor else 0
    if not steps.any():
        return cloud
    return replace(cloud, points=cloud.points + steps * rng.uniform(-0.5, 0.5, cloud.points.shape))


def sharpened(mixture: Mixture, cloud: Cloud) -> Mixture:
    """Give each component the set that fits its true points, those of ``cloud``, to the last digit, if there is one."""
    suspects = [
        c for c in mixture.components if c.noise <= cloud.rules.floor or cloud.points is not mixture.cloud.points
    ]
    sharper = {c: other for c in suspects if (other := _sharper(cloud, c))}
    return Mixture(cloud, tuple(sharper.get(c, c) for c in mixture.components)) if sharper else mixture


def _sharper(cloud: Cloud, component: Component) -> Component | None:
    system, members = component.system, component.members
    rows = members[spread(len(members), max(600, 4 * len(system.coefficients)))]
    rows = rows[component.projection.distances[rows] < gate(system.codimension) * component.noise]
    exact, rules = system, replace(cloud.rules, dimension=system.dimension)
    if component.noise > rules.floor:
        fit = choose(cloud.points[rows], rules)
        if fit is None or fit.noise > rules.floor or np.ptp(cloud.points[rows], axis=0).min() == 0 < system.rank:
            return None
        exact = fit.system
    exact = sharpen(exact, cloud.points[rows], rules)
    return None if exact is system else describe(cloud, exact, members)
