"""Signs that the columns are coordinates of one space, and not measured quantities with origins and units of their own.

Coordinates are described best by dense equations and named shapes, and quantities by laws with few terms.
"""

import numpy as np

from ..data.column_noise import read_rounding
from ..data.spreads import are_magnitudes, standard_units
from ..fitting.neighbours import density_neighbours, log_density_along, nearest
from ..polynomials.arrays import Floats
from ..polynomials.sparse import SparsePolynomial

# Densities are estimated on this many rows.
DENSITY_ROWS = 600
# Columns whose spreads are within this ratio may be the coordinates of one space.
_MODERATE = 50
# Columns whose spreads differ by more than this are quantities in units of their own, whatever their signs.
_VAST = 1e4
# A column that is rounded to this share of its standard deviation was read off an instrument, and is no coordinate.
_COARSE_STEP = 0.003
# A column surrounds the origin if this share of its cells lie on either side.
_EITHER_SIDE = 0.1
# Columns count as independent if they share less information than this, in nats for each row.
_INDEPENDENT = 0.5
# A column has round values if so many of its values are each this many times as frequent as the typical one.
_FEWEST_ROUND, _POPULAR = 4, 8


def looks_like_geometry(points: Floats) -> bool:
    """Return whether some (points, columns) rows may be coordinates.

    That is so if they surround the origin on comparable scales, or if they fill no hypersurface in more than three
    columns that have many digits and like spreads.
    """
    if surrounds_origin(points):
        return standard_units(points, _VAST) is None
    if points.shape[1] <= 3:
        return False
    return not are_readings(points) and have_like_spreads(points) and is_thinner_than_hypersurface(points)


def are_readings(points: Floats) -> bool:
    """Test whether a table of over three columns has one with few digits. Up to three such columns may be pixels."""
    return points.shape[1] > 3 and bool((read_rounding(points).step > _COARSE_STEP * points.std(axis=0)).any())


def have_like_spreads(points: Floats) -> bool:
    """Test whether the columns vary by amounts that one unit of length could explain."""
    return standard_units(points, _MODERATE) is None


def surrounds_origin(points: Floats) -> bool:
    """Test whether most columns take both signs, as coordinates do and measured quantities seldom do."""
    both = np.minimum(np.mean(points < 0, axis=0), np.mean(points > 0, axis=0)) > _EITHER_SIDE
    return bool(both.mean() >= 0.5)


def has_round_values(column: Floats) -> bool:
    """Test whether a few values are far more frequent than the others, as amounts that people choose are.

    The values of a grid are all about equally frequent.
    """
    counts = np.unique(column, return_counts=True)[1]
    return bool(np.count_nonzero(counts >= _POPULAR * np.median(counts)) >= _FEWEST_ROUND)


def is_thinner_than_hypersurface(points: Floats) -> bool:
    """Test whether the columns stay tied whichever one is left out, so that no single equation describes the rows."""
    rows = points[: DENSITY_ROWS // 2]
    return all(are_tied(np.delete(rows, column, axis=1)) for column in range(rows.shape[1]))


def are_tied(points: Floats) -> bool:
    """Test whether the ranks of some columns lie clearly denser than they would if each column were shuffled."""
    if points.shape[1] < 2 or len(points) < 20:
        return False
    rng = np.random.default_rng(0)
    places = np.column_stack([np.lexsort([rng.random(len(points)), column]).argsort() for column in points.T])
    ranks = places + rng.random(points.shape)
    real, shuffled = (log_densities(own, points.shape[1]) for own in (ranks, rng.permuted(ranks, axis=0)))
    return bool(np.mean(real - shuffled) > _INDEPENDENT)


def log_densities(points: Floats, dimension: int) -> Floats:
    """Return the log density at each point along a set of this dimension, from its nearest neighbours."""
    squares = nearest(points, points, density_neighbours(len(points)), np.arange(len(points))).squares
    return log_density_along(squares, len(points), dimension, False)


def is_round(polynomial: SparsePolynomial) -> bool:
    """Test whether a polynomial has the constant and the pure powers of an ellipse, an ellipsoid or a torus."""
    highest = polynomial.exponents.max(axis=1)
    shaped = np.count_nonzero(highest == polynomial.degree) > 1 and len(polynomial) >= 1.5 * polynomial.degree
    return bool(polynomial.degree in (2, 4) and len(polynomial.columns) <= 3 and shaped and not highest.all())


def is_product_of_magnitudes(polynomial: SparsePolynomial, points: Floats) -> bool:
    """Test whether a quadric of at most three terms multiplies three magnitudes, as in z = xy or 1/f = 1/u + 1/v."""
    own = polynomial.columns
    is_bilinear = polynomial.degree == 2 and polynomial.exponents.max() == 1
    return bool(is_bilinear and len(polynomial) <= len(own) == 3 and are_magnitudes(points[:, own]).all())


def may_be_named(polynomial: SparsePolynomial) -> bool:
    """Test whether a polynomial may be a flat, a conic or quadric surface, a torus, or a sphere in many columns."""
    exponents = polynomial.exponents
    if is_round(polynomial) or (exponents.shape[1] <= 3 and polynomial.degree <= 2):
        return True
    return polynomial.degree <= 2 and bool((np.count_nonzero(exponents, axis=1) < 2).all())
