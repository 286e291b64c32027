"""Raise the degree of a hypersurface where that leaves only white noise.

A misfit that the next degree removes entirely is no roughness of the surface, however small it is.
"""

from dataclasses import replace

import numpy as np

from .families import General
from .fit import Fit
from .refinement import refine
from .rules import affordable
from .spectrum import Sample

# The nats that each further parameter must gain. Chance gains half of one.
_PRICE = 3.0
# The nats that the higher degree must gain for each point.
_LEAST_GAIN = 0.18
# Refinement starts from the old equation, and from this many of the best algebraic fits.
_STARTS = 4


def whitened(fit: Fit) -> Fit | None:
    """Return a fit of the next degree if its residuals are white where a general hypersurface's are not, or None.

    Named shapes and flats are left alone, since it is they that scans show with a roughness of their own.
    """
    system, points, rules = fit.system, fit.points, fit.rules
    general = len(system.degrees) == 1 and not fit.model.family.is_named and not rules.shapes and not rules.frame
    degree, weights = system.degree + 1, np.ones(len(points))
    if not general or fit.white or degree > rules.degree or not affordable(system.frame.span, degree, len(points) // 5):
        return None
    sample = Sample(system.frame, points, weights / len(points))
    lowest = rules.solver(sample, degree, None).coefficients
    # Near a lower degree the algebraic fit is nearly a product, and which one leads to the best set is open.
    own = np.pad(system.coefficients, ((0, len(lowest) - len(system.coefficients)), (0, 0)))
    fits = []
    for equation in (own, *np.hsplit(lowest[:, :_STARTS], _STARTS)):
        start = General(degree).model(replace(system, coefficients=equation, degrees=(degree,)))
        model, projection = refine(start, points, weights, 15)
        fits.append(Fit(model, points, projection, rules))
    higher = min(fits, key=lambda each: each.cost_across)
    gain = len(points) * np.log(fit.noise / higher.noise)
    reached = np.isfinite(higher.projection.distances).mean() > 0.99
    spent = max(_PRICE * (higher.model.parameters - fit.model.parameters), _LEAST_GAIN * len(points))
    return higher if reached and higher.white and gain > spent else None
