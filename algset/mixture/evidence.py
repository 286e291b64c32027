"""Measure the evidence for a component, which is how much worse the mixture would be without it."""

import numpy as np

from ..fitting.noise import gate
from .component import Component, build_component
from .objective import Mixture

# A neighbour can take over the points of a removed component that are within this many gates of its own set.
_NEAR = 1.5
# It does so only if they are more than this share of the removed component's points.
_SHARE = 0.15


def absorbing_neighbours(mixture: Mixture, old: Component) -> dict[Component, Component]:
    """Map each neighbour whose set passes through many members of ``old`` to a copy that has taken them over.

    A neighbour has no density where it has no members, so it would not take them by EM alone.
    """

    def share_near(other: Component) -> float:
        distances = other.at(old.members, other.projection.distances, np.inf)
        return float(np.mean(distances < _NEAR * gate(other.system.codimension) * other.noise))

    others = [other for other in mixture.touching([old]) if share_near(other) > _SHARE / 2]
    # Index zero stands for the points that are near to no neighbour.
    nearest = np.argmin([np.full(len(old), _NEAR), *(other.gates(old.members) for other in others)], axis=0)
    parts = {other: old.members[nearest == index] for index, other in enumerate(others, 1)}
    grown = {
        c: build_component(c.cloud, c.model, np.union1d(c.members, rows))
        for c, rows in parts.items()
        if len(rows) > _SHARE * len(old)
    }
    return {other: new for other, new in grown.items() if new}


def evidence(mixture: Mixture, component: Component) -> float:
    """Return the nats by which the cost would rise without a component, even if neighbours took over its points."""
    grown = absorbing_neighbours(mixture, component)
    trials = [mixture.trial([component], ())]
    if grown:
        trials.append(mixture.trial([component, *grown], list(grown.values())))
    return -max(trial.gain for trial in trials)
