"""Improve a set within its family, by descent on the true squared distances."""

import numpy as np

from ..polynomials.arrays import Floats
from ..polynomials.system import Projection
from .families import Model
from .gauss_newton import Linearisation, gauss_newton
from .noise import median

# Distances are capped at this many times their median, and points beyond the cap do not move the fit.
_FAR = 10

_Estimate = tuple[Model, Projection]


def refine(
    model: Model, points: Floats, weights: Floats, steps: int, start: Projection | None = None
) -> tuple[Model, Projection]:
    """Return the model after at most ``steps`` Gauss–Newton steps, and the projection of the points onto it.

    ``start`` is their projection onto the given model, if that is known.
    """
    projection = start or model.system.descend(points)
    cap = _FAR * median(projection.distances) + 1e-300 if steps else np.inf
    if not np.isfinite(cap):
        return model, projection

    def loss(projection: Projection) -> float:
        return float(weights @ np.minimum(projection.distances, cap) ** 2)

    def linearise(estimate: _Estimate) -> Linearisation[_Estimate] | None:
        model, projection = estimate
        near = weights * (projection.distances < cap)
        if np.count_nonzero(near) <= model.system.frame.span:
            return None
        step = model.family.step(model, points, near, projection)

        def moved(share: float) -> tuple[_Estimate, float]:
            new = step(share)
            landed = new.system.descend(points, cutoff=cap)
            return (new, landed), loss(landed)

        return Linearisation(loss(projection), moved, 1 / len(points))

    # Each attempt projects all the points again, so the shortest step is not worth one.
    return gauss_newton((model, projection), linearise, steps, attempts=2)
