"""Fit a hypersurface from several starts, where the plain algebraic fit leads to a poor local minimum.

That happens near a singular point, where the equation's slope is small and so the algebraic fit ignores the points. It
also happens near a set of lower degree, whose multiples all fit about as well.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..polynomials.arrays import Floats
from ..polynomials.system import Frame, System
from .families import General, Model
from .fit import Fit
from .neighbours import spread
from .refinement import refine
from .spectrum import Sample, svd_spectrum

# The algebraic fit is made several times, each with the points weighted by the slopes of the one before (Sampson 1982).
# No squared slope counts as less than these shares of the median, which fall so as to near a singular point by steps.
_LEAST_SLOPES = (0.05, 0.05, 0.005, 0.005, 0.005)
# The two best equations of each fit are mixed at these angles, most of them small.
_ANGLES = (0.0, -0.05, 0.05, -0.35, 0.35)
# The starts are ranked on this many points.
_RANKED_ON = 250
# This many of the best starts are refined.
_REFINED = 3


def from_several_starts(fit: Fit, degree: int, steps: int) -> Fit:
    """Return the closest hypersurface of a degree in a fit's hull, after ``steps`` steps from each good start."""
    points, reach = fit.points, 4 * fit.noise
    some = points[spread(len(points), _RANKED_ON)]

    def misfit(start: Model) -> float:
        return float(np.sum(np.minimum(start.system.descend(some, cutoff=reach).distances, reach) ** 2))

    starts = sorted(_starts(fit.system.frame, points, degree), key=misfit)[:_REFINED]
    refined = (refine(start, points, np.ones(len(points)), steps) for start in starts)
    fits = [replace(fit, model=model, projection=projection) for model, projection in refined]
    return min(fits, key=lambda each: each.cost_across)


def _starts(frame: Frame, points: Floats, degree: int) -> Iterator[Model]:
    """Yield algebraic fits under several weightings of the points, each mixed with the second best equation."""
    weights = np.ones(len(points))
    for least in _LEAST_SLOPES:
        best = svd_spectrum(Sample(frame, points, weights / weights.sum()), degree).coefficients[:, :2]
        for angle in _ANGLES:
            equation = best @ [[np.cos(angle)], [np.sin(angle)]]
            yield General(degree).model(System(frame, equation / np.linalg.norm(equation), (degree,), 1))
        squared_slopes = np.sum(System(frame, best[:, :1], (degree,), 1).jacobians(points)[:, 0] ** 2, axis=1)
        weights = 1 / (squared_slopes + least * np.median(squared_slopes) + 1e-300)
