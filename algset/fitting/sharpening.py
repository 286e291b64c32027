"""Find terms of higher degree that are too small for the usual choice of a set to see, on data without noise."""

import numpy as np

from ..polynomials.arrays import Floats
from ..polynomials.monomials import monomial_count, monomials
from ..polynomials.system import Frame, System
from .noise import median
from .rules import Rules
from .spectrum import Sample, spectrum_within

# The relative error that rounding alone leaves in a fit.
_ROUNDING = 2e-15
# Degrees with more monomials than this are not tried.
_MOST_SHARPENED = 60


def sharpen(system: System, points: Floats, rules: Rules) -> System:
    """Return a hypersurface of higher degree that fits the points to the last digit, or else the given system.

    The floor leaves room for the digits that a fit of high degree loses, and so can hide a very small term.
    """
    rounding = _ROUNDING * max(np.abs(points).max(), 1)
    if rules.noise_is_known or rules.frame or len(system.degrees) > 1 or system.codimension != 1:
        return system
    if median(system.descend(points, tolerance=1e-8).distances) < 10 * rounding:
        return system
    frame = Frame(points.mean(axis=0), np.eye(points.shape[1]), points.std(axis=0) + rules.floor)
    sample = Sample(frame, points, np.full(len(points), 1 / len(points)))
    # The given equation may only have lost digits that its own degree can win back.
    if spectrum_within(sample, system.degree, None).distances[0] < 10 * rounding:
        return system
    for degree in range(system.degree + 1, rules.degree + 1):
        size = monomial_count(frame.span, degree)
        if size > min(len(points) / 2, _MOST_SHARPENED):
            break
        if spectrum_within(sample, degree, None).distances[0] < rounding:
            # So near a lower degree, several equations vanish alike. The one with the fewest terms is meant.
            orders = [
                sorted(range(size - 1), key=lambda j: -powers[j + 1])
                for powers in monomials(frame.span, degree).exponents.T
            ]
            kept = min((_needed_terms(sample, degree, order, rounding) for order in orders), key=len)
            equation = spectrum_within(sample, degree, np.eye(size - 1)[:, kept]).coefficients[:, :1]
            return System(frame, equation, (degree,), 1)
    return system


def _needed_terms(sample: Sample, degree: int, order: list[int], rounding: float) -> list[int]:
    """Drop each monomial in ``order`` if some equation still vanishes without it, and return those that are left.

    The indices count the monomials after the constant, which always stays.
    """
    kept = list(order)
    for term in order:
        fewer = [other for other in kept if other != term]
        if fewer and spectrum_within(sample, degree, np.eye(len(order))[:, fewer]).distances[0] < rounding:
            kept = fewer
    return kept
