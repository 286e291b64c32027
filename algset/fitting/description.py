"""The nats that describe a set. The choice of one set and the objective of a mixture both pay them."""

from math import e, exp, log, pi, sqrt

import numpy as np

from ..polynomials.arrays import Floats
from ..polynomials.system import Projection, System
from .families import Model
from .neighbours import spread

# Gaussian noise has the entropy of an interval of this many standard deviations.
WIDTH = sqrt(2 * pi * e)
# A cloud is this many times as wide as the noise of an isolated point in it, at the least.
_POINT_CLEARANCE = 3.0
# Close sheets are sought from this many points.
_PROBES = 160
# A hypersurface with three sheets within its noise is a blob, and has noise above this share of its size.
_STACKED = 0.04


def parameter_cost(model: Model, noise: float, count: float, sampled: float = 1.0) -> float:
    """Return the nats that describe the parameters of a set which is fitted to ``count`` points.

    Each parameter is written as precisely as the noise, or the number of points, makes useful. If the points are only a
    ``sampled`` share of the set's, they pay that share, but no less than a parameter would gain by chance.
    """
    size = model.system.frame.scales.max(initial=0) or 1.0
    return model.parameters * max(sampled * log(size / noise), sampled * log(count / sampled + 2) / 2, 1.5)


def thickness(model: Model, noise: float, log_volume: float) -> float:
    """Return the nats that each member pays because the set is short beside its noise.

    ``log_volume`` is the logarithm of the volume along the set that its members cover.

    With p parameters for each normal direction, a set can pass through any p blobs as wide as its noise. The price is
    the square of p over the number of blobs that it has room for, so it vanishes for a thin set.
    """
    system = model.system
    if not system.dimension:
        return (_POINT_CLEARANCE * WIDTH * noise) ** 2
    log_blobs = log_volume - system.dimension * log(WIDTH * noise)
    return exp(min(log(model.parameters / system.codimension) - log_blobs, 20) * 4 / max(system.dimension, 2))


def log_sheets(system: System, points: Floats, projection: Projection, noise: float) -> float:
    """Return the nats for each point that say which of several sheets within the noise it lies on.

    Stacked sheets always shrink the residuals, by cutting the noise into layers. The density along a hypersurface tells
    two sheets apart by their gradients. More are found by probes: a step off one of j sheets heads for another in
    (j − 1) / j of the cases, and then ends nearer to the set than it was long.
    """
    told_apart = len(system.degrees) == 1
    if not system.rank or (told_apart and (system.degree < 3 or noise < _STACKED * system.frame.scales.max())):
        return 0.0
    rows = spread(len(points), _PROBES)
    feet, distances, _ = projection.take(rows)
    step, signs = 3.5 * noise, 1 - 2 * (np.arange(len(rows)) % 2)
    probes = feet + (points[rows] - feet) * (step * signs / (distances + 1e-300))[:, None]
    crowded = min(float(np.mean(system.descend(probes).distances < 0.8 * step)), 0.9)
    return max(-log(2 * (1 - crowded)), 0) if told_apart else -system.rank * log(1 - crowded) * (1 + crowded)
