"""The last word on a mixture: where likelihood cannot tell two answers apart, the plainer one stands."""

from dataclasses import replace
from math import log

import numpy as np

from ..fitting.selection import SAME_NOISE, choose
from ..fitting.trimming import inliers
from .component import Component, describe
from .containment import doubled
from .mixture import Mixture
from .polish import polished

# A blob's noise is this many times what would be crisp, and the others' noise.
_BLOB = 10
# The nats on each point that a set of lower dimension may lose.
_SPINE_LOSS = 0.3
# The share of a component's points that must be near it.
_ON_SPINE = 0.85


def tidied(mixture: Mixture) -> Mixture:
    mixture = _without_blobs(mixture)
    if cores := doubled(mixture.components):
        mixture = polished(mixture.replaced(cores, []), steps=3)
    for index in range(len(mixture.components)):
        if spine := _spine(mixture, index):
            components = (*mixture.components[:index], spine, *mixture.components[index + 1 :])
            trial = polished(Mixture(mixture.cloud, components), steps=3)
            loss = (mixture.score - trial.score) / len(spine.members)
            if len(trial.components) == len(components) and loss < _SPINE_LOSS:
                mixture = trial
    return mixture


def without_idle_clutter(mixture: Mixture) -> Mixture:
    """The background must pay for its shares too. Else it takes the tails of heavy noise, at no loss of likelihood."""
    clean = replace(mixture, clean=True)
    return clean if mixture.components and mixture.score - clean.score < log(len(mixture.cloud)) else mixture


def _without_blobs(mixture: Mixture) -> Mixture:
    """Beside far finer components, one that is hardly thinner than the cloud is the uneven density of the outliers."""
    components = mixture.components

    def finer(than: Component) -> int:
        return sum(len(c.members) for c in components if _BLOB * c.noise < than.noise)

    # A blob may well hold more points than the true sets do.
    blobs = [c for c in components if not mixture.cloud.is_crisp(c.noise / _BLOB) and 3 * finer(c) > len(c.members)]
    return mixture.replaced(blobs, []) if blobs else mixture


def _spine(mixture: Mixture, index: int) -> Component | None:
    """A set of lower dimension that is as close to those points of a component that no other could claim.

    In heavy noise a plane through a line is as likely as the line, by the points that it takes from sets in its way.
    """
    cloud, component = mixture.cloud, mixture.components[index]
    system, rows = component.system, np.flatnonzero(mixture.responsibilities[index] > 0.9)
    if cloud.rules.dimension or system.dimension == 1 or system.degree > 2 or cloud.is_crisp(component.noise):
        return None
    rules = replace(cloud.rules, degree=2, dimension=system.dimension - 1)
    points = cloud.points[rows[:600]]
    near = inliers([points], rules) if len(rows) > 12 else None
    fit = choose(points[near[0]], rules, rules.degree) if near and near[0].mean() > _ON_SPINE else None
    return describe(cloud, fit.system, rows) if fit and fit.noise < SAME_NOISE * component.noise else None
