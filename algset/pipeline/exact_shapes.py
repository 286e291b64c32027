"""The named shape of a set whose equations are known exactly."""

import numpy as np

from ..equations.varieties import dense_system
from ..fitting.shapes import Shape, named
from ..fitting.shapes.survey import Survey
from ..fitting.spectrum import principal_frame
from ..polynomials.arrays import Floats
from ..results.landmarks import private_generator
from ..vanishing.variety import Variety

# Shapes are measured in floating point, to this share of their size, and on so many rows.
_RESOLUTION, _MEASURED = 1e-9, 500
# Floating point cannot tell the kind of a set whose rows extend this many times as far one way as another.
_MOST_STRETCH = 1e3
# Named shapes have a single curved equation of at most this degree, and a size between these limits.
_HIGHEST_DEGREE, _LARGEST = 4, 1e100


def exact_shape(variety: Variety, points: Floats) -> Shape | None:
    """The shape of an irreducible set, measured at some of its rows; None if it has no name."""
    curved, span = variety.curved, variety.span
    if not variety.dimension:
        return Shape("point", centre=points[0], centre_error=np.zeros(points.shape[1]))
    if len(curved) > 1 or any(f.total_degree() > (_HIGHEST_DEGREE if span == 3 else 2) for f in curved):
        return None
    if not 1 / _LARGEST < np.abs(points).max() < _LARGEST or len(points) <= span:
        return None
    frame = principal_frame(points, np.full(len(points), 1 / len(points))).leading(span)
    thinnest = frame.scales.min()
    if thinnest < _RESOLUTION * np.abs(points).max() or (curved and thinnest * _MOST_STRETCH < frame.scales.max()):
        return None
    system = dense_system(curved, variety.dimension, frame, frame.origin, frame.axes * frame.scales)
    estimate = named(system, points[:_MEASURED], _RESOLUTION * frame.scales.max())
    if estimate is None:
        return None
    survey = Survey(estimate, 0)
    return survey.finished(survey.totals(points), private_generator(points))[1]
