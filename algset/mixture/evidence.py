"""What a mixture would be without one of its components."""

import numpy as np

from ..fitting.noise import gate
from .component import Component, build_component
from .objective import Mixture

# A neighbour inherits the points within this many gates of its set, if they are at least this share of them.
_NEAR, _SHARE = 1.5, 0.15


def absorbing_neighbours(mixture: Mixture, old: Component) -> dict[Component, Component]:
    """The neighbours whose sets pass through many of a component's points, each with itself after taking them.

    A neighbour has no density where it has no members, so it would not take them by EM alone.
    """
    others = [
        other
        for other in mixture.touching([old])
        if np.mean(
            other.at(old.members, other.projection.distances, np.inf)
            < _NEAR * gate(other.system.codimension) * other.noise
        )
        > _SHARE / 2
    ]
    nearest = np.argmin([np.full(len(old), _NEAR), *(other.gates(old.members) for other in others)], axis=0)
    parts = {other: old.members[nearest == index] for index, other in enumerate(others, 1)}
    grown = {
        c: build_component(c.cloud, c.model, np.union1d(c.members, rows))
        for c, rows in parts.items()
        if len(rows) > _SHARE * len(old)
    }
    return {other: new for other, new in grown.items() if new}


def evidence(mixture: Mixture, component: Component) -> float:
    """The nats by which the cost would rise without a component."""
    grown = absorbing_neighbours(mixture, component)
    trials = [
        mixture.trial([component], ()),
        *([mixture.trial([component, *grown], list(grown.values()))] if grown else []),
    ]
    return -max(trial.gain for trial in trials)
