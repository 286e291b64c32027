"""Sets that are finer than the search can see."""

from dataclasses import replace

import numpy as np

from ..fitting.neighbours import spread
from ..fitting.noise import gate
from ..fitting.refinement import sharpen
from ..fitting.selection import choose
from .cloud import Cloud
from .component import Component, describe
from .mixture import Mixture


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
