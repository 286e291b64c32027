"""Improve a set within its family, by descent on the true squared distances."""

import numpy as np

from ..polynomials.arrays import Floats
from ..polynomials.system import Projection
from .families import Model
from .noise import median

# A point this many times as far as the median one counts as no farther, and does not pull.
_FAR = 10


def refine(
    model: Model, points: Floats, weights: Floats, steps: int, start: Projection | None = None
) -> tuple[Model, Projection]:
    """The model after at most so many Gauss–Newton steps, and the projection of the points onto it."""
    projection = start or model.system.descend(points)
    if not steps or not np.isfinite(cap := _FAR * median(projection.distances) + 1e-300):
        return model, projection
    loss = weights @ np.minimum(projection.distances, cap) ** 2
    for _ in range(steps):
        near = weights * (projection.distances < cap)
        if np.count_nonzero(near) <= model.system.frame.span:
            break
        step = model.family.step(model, points, near, projection)
        for share in (1, 0.3):
            moved = step(share)
            landed = moved.system.descend(points, cutoff=cap)
            if (lower := weights @ np.minimum(landed.distances, cap) ** 2) < loss * (1 + 1e-3 / len(points)):
                break
        else:
            break
        model, projection, loss, gain = moved, landed, lower, 1 - lower / (loss + 1e-300)
        if gain < 1 / len(points):
            break
    return model, projection
