"""Drop surplus equations, which are those beyond the codimension, unless the points give evidence for them."""

from dataclasses import replace
from math import sqrt

import numpy as np

from ..polynomials.arrays import Floats
from ..polynomials.system import System
from .families import General
from .neighbours import spread
from .noise import median, noise_level
from .refinement import refine
from .spectrum import Sample, svd_spectrum

# The test uses at most this many points.
_POINTS = 1500
# An equation that is further from the others' zeros than this many times the error of the fit is not one of them.
_ERRORS = 2.5


def without_surplus(system: System, points: Floats, floor: float) -> System:
    """Return the system without each surplus equation that comes close to the points but misses the others' zeros.

    A true one vanishes on those zeros, up to the error of the fit, which is far below the noise. One that only comes
    within the noise would leave the system without common zeros, as a fourth link locks a four-bar linkage.
    """
    if len(system.degrees) <= system.rank or len(set(system.degrees)) > 1 or system.frame.terms is not None:
        return system
    points = points[spread(len(points), _POINTS)]
    distances = system.descend(points).distances
    noise = noise_level(distances, system.codimension)
    points = points[distances <= 4 * sqrt(system.codimension) * noise]
    error = sqrt(len(system.coefficients) / max(len(points), 1))
    if noise <= 10 * floor or _ERRORS * error > 1:
        return system
    spectrum = svd_spectrum(Sample(system.frame, points, np.full(len(points), 1 / len(points))), system.degree)
    kept = system
    for count in range(len(system.degrees) - 1, system.rank - 1, -1):
        if spectrum.distances[count] < (1 + error) * spectrum.distances[count - 1]:
            break
        fewer = replace(system, coefficients=spectrum.coefficients[:, :count], degrees=system.degrees[:count])
        model, projection = refine(General(system.degree).model(fewer), points, np.ones(len(points)), 2)
        last = System(system.frame, spectrum.coefficients[:, count : count + 1], system.degrees[:1], 1)
        if not _ERRORS * error * noise < 1.48 * median(last.descend(projection.feet).distances) < np.inf:
            break
        kept = model.system
    return kept
