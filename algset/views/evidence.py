"""The numbers behind a fitted set, measured again on the sample that it keeps, in the units of its noise."""

from typing import NamedTuple

import numpy as np

from ..fitting.noise import ResidualPattern, residual_pattern, student_weights
from ..fitting.rules import affordable
from ..fitting.spectrum import Sample, principal_frame, svd_spectrum
from ..polynomials.arrays import Floats
from ..polynomials.monomials import monomial_count
from ..polynomials.system import System
from ..results import FittedSet
from ..results.interface import Model

# Each degree is one dense decomposition, and a picture should not take longer than the fit.
_MOST_MONOMIALS = 700
_MOST_POINTS = 2000


class Residuals(NamedTuple):
    """Each point's distance from the set, and what neighbours share of their residuals."""

    distances: Floats
    pattern: ResidualPattern


def spectra(fitted: FittedSet) -> dict[int, Floats]:
    """For each degree, the ascending rms distances of the points from the polynomials that are new at that degree.

    New means independent of the multiples of the lower equations, so as many values should be at the noise level as
    the set has equations of that degree. The degrees run to one past its highest, as far as the points and terms allow.
    """
    model = Model(fitted)
    model.require_points("The spectrum")
    if not model.expandable:
        return {}
    system, density, points = model.system, model.density, model.points[:_MOST_POINTS]
    distances = np.linalg.norm(model.offsets[:_MOST_POINTS], axis=1)
    weights = student_weights(distances, density.scale, density.codimension, density.tails)
    sample, span = Sample(system.frame, points, weights / weights.sum()), system.frame.span
    terms = system.frame.terms
    found = {1: principal_frame(points, sample.weights).scales[::-1]} if terms is None else {}
    most = _MOST_MONOMIALS if terms is None else min(len(terms), _MOST_MONOMIALS)
    for degree in range(len(found) + 1, system.degree + 2):
        if span < 2 or monomial_count(span, degree) > most or not affordable(span, degree, len(points)):
            break
        found[degree] = svd_spectrum(sample, degree, _below(system, degree)).distances
    return found


def residuals(fitted: FittedSet) -> Residuals:
    """The distances of a set's points from it, and whether neighbours share them."""
    model = Model(fitted)
    offsets, feet = model.offsets[:_MOST_POINTS], model.anchors[:_MOST_POINTS]
    return Residuals(np.linalg.norm(offsets, axis=1), residual_pattern(feet + offsets, feet, codimension(fitted)))


def codimension(fitted: FittedSet) -> int:
    """The number of directions that a set's noise takes."""
    return max(Model(fitted).codimension, 1)


def _below(system: System, degree: int) -> System | None:
    """The equations of lower degree, if there are any."""
    degrees = tuple(each for each in system.degrees if each < degree)
    if not degrees:
        return None
    coefficients = system.coefficients[: monomial_count(system.frame.span, degrees[-1]), : len(degrees)]
    return System(system.frame, coefficients, degrees, system.rank)
