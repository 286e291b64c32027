"""Improve a set without changing its kind: refit it algebraically, or descend the true squared distances."""

from dataclasses import replace

import numpy as np

from ..polynomials.arrays import Floats
from ..polynomials.monomials import monomial_count, monomials
from ..polynomials.system import Frame, Projection, System
from .noise import median
from .rules import Rules
from .spectrum import Sample, joined, outside_ideal, spectrum_within, triangular_factor

_ROUNDING = 2e-15
_MOST_SHARPENED = 60


def refit(system: System, points: Floats, weights: Floats, rules: Rules, denoised: Floats | None = None) -> System:
    """The best set, algebraically, with the same span and the same number of equations of each degree."""
    weights = weights / weights.sum()
    frame = rules.frame_for(points, weights).leading(system.frame.span)
    fitted = None
    for degree in sorted(set(system.degrees)):
        spectrum = rules.solver(Sample(frame, points, weights, denoised), degree, fitted)
        fitted = joined(fitted, frame, spectrum.coefficients[:, : system.degrees.count(degree)], degree, system.rank)
    return fitted or System.flat(frame)


def improve(system: System, points: Floats, weights: Floats, rules: Rules, start: Projection) -> System:
    """Follow points that have changed, in a frame of their own. ``start`` is their projection onto the old set.

    One equation takes a geometric step. Several are fitted anew, which also keeps them independent.
    """
    if len(system.degrees) != 1:
        return refit(system, points, weights, rules, start.feet)
    frame = rules.frame_for(points, weights).leading(system.frame.span)
    return refine(system.moved_to(frame), points, weights, 1, start if frame.span == points.shape[1] else None)[0]


def refine(
    system: System, points: Floats, weights: Floats, steps: int, start: Projection | None = None
) -> tuple[System, Projection]:
    """Gauss–Newton on the weighted squared distances, within the frame; also returns the final projection.

    Each step is linearised at the feet, which carry no noise across the set. That removes the bias that pulls an
    algebraic fit of a short arc towards high curvature.
    """
    projection = start or system.descend(points)
    if not system.rank:
        return system, projection
    cap = 10 * median(projection.distances) + 1e-300
    loss = weights @ np.minimum(projection.distances, cap) ** 2
    for _ in range(steps):
        change = _gauss_newton(system, points, weights * (projection.distances < cap), projection)
        for length in (1, 0.3):
            moved = replace(system, coefficients=system.coefficients + length * change)
            landed = moved.descend(points)
            if (lower := weights @ np.minimum(landed.distances, cap) ** 2) < loss:
                break
        else:
            break
        system, projection, loss, gain = moved, landed, lower, 1 - lower / loss
        if gain < 0.5 / len(points):
            break
    return system, projection


def inverse_slopes(system: System, projection: Projection) -> Floats:
    """What turns an equation's value into a distance, bounded where a singular point is within the noise."""
    bend = 3 * median(projection.distances) / system.frame.scales.min() + 1e-4
    return 1 / np.hypot(projection.slopes, min(bend, 1) * median(projection.slopes) + 1e-300)


def _gauss_newton(system: System, points: Floats, weights: Floats, projection: Projection) -> Floats:
    frame, feet = system.frame, np.where(weights[:, None] > 0, projection.feet, system.frame.origin)
    roots = (np.sqrt(weights) * inverse_slopes(system, projection))[:, None]
    design = roots * system.monomials(frame.coordinates(feet))
    offsets = np.einsum("pev,pv->pe", system.jacobians(feet), (points - feet) @ frame.axes)
    factor = triangular_factor(np.hstack([design, design @ system.coefficients + roots * offsets]))
    change, size = np.zeros_like(system.coefficients), len(system.coefficients)
    for degree in set(system.degrees):
        # Adding one equation to another moves nothing, so the change is sought outside the ideal.
        free, own = outside_ideal(system, degree), np.array(system.degrees) == degree
        rows = len(monomials(frame.span, degree))
        change[:rows, own] = -free @ np.linalg.lstsq(factor[:, :rows] @ free, factor[:, size:][:, own], 1e-12)[0]
    return change


def sharpen(system: System, points: Floats, rules: Rules) -> System:
    """A hypersurface of higher degree that fits to the last digit, where the given one fits only down to the floor.

    The floor leaves room for the digits that a fit of high degree loses, and so can hide a very small term.
    """
    rounding = _ROUNDING * max(np.abs(points).max(), 1)
    if rules.noise_is_known or rules.frame or len(system.degrees) > 1 or system.codimension != 1:
        return system
    if median(system.descend(points, tolerance=1e-8).distances) < 10 * rounding:
        return system
    frame = Frame(points.mean(axis=0), np.eye(points.shape[1]), points.std(axis=0) + rules.floor)
    sample = Sample(frame, points, np.full(len(points), 1 / len(points)))
    for degree in range(system.degree + 1, rules.degree + 1):
        if (size := monomial_count(frame.span, degree)) > min(len(points) / 2, _MOST_SHARPENED):
            break
        if spectrum_within(sample, degree, None).distances[0] < rounding:
            # So near a lower degree, several equations vanish alike. The one with the fewest terms is meant.
            orders = [
                sorted(range(size - 1), key=lambda j: -powers[j + 1])
                for powers in monomials(frame.span, degree).exponents.T
            ]
            kept = min((_needed_terms(sample, degree, order, rounding) for order in orders), key=len)
            return System(
                frame, spectrum_within(sample, degree, np.eye(size - 1)[:, kept]).coefficients[:, :1], (degree,), 1
            )
    return system


def _needed_terms(sample: Sample, degree: int, order: list[int], rounding: float) -> list[int]:
    """The monomials, after the constant, that are left when each in turn is dropped if some equation still vanishes."""
    kept = list(order)
    for term in order:
        fewer = [other for other in kept if other != term]
        if fewer and spectrum_within(sample, degree, np.eye(len(order))[:, fewer]).distances[0] < rounding:
            kept = fewer
    return kept
