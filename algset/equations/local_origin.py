"""An origin near the data for exact equations whose terms would cancel in floating point."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

import numpy as np
from flint import fmpq

from ..polynomials.arrays import Floats
from .rounding import shortest_decimals
from .terms import RationalTerms, as_flint, as_sparse, from_flint, total_degree

# An origin is used if it makes the terms of some equation smaller by this many binary digits.
_GAIN = 13
# A centre serves as the origin if it is within so many ranges of the points, and is rounded to this share of a range.
_NEAR, _FINEST = 10, 1e-7


def local_origin(generators: Sequence[RationalTerms], points: Floats, centre: Floats | None) -> dict[int, Decimal]:
    """Return the entries that are not zero of an origin for some equations of a set; usually there are none.

    It is a round point among the set's ``points``, or the ``centre`` of its shape. A product gains nothing by one,
    and a linear equation loses no digits that its points have.
    """
    curved = [terms for terms in generators if total_degree(terms) > 1]
    middle, ranges = np.median(points, axis=0), np.ptp(points, axis=0)
    used = {column for terms in curved for powers in terms for column, _ in powers}
    far = [column for column in sorted(used) if 0 < ranges[column] < abs(middle[column])]
    if not far:
        return {}
    if centre is not None and centre[far].all() and np.abs(centre - middle).max() < _NEAR * ranges.max():
        middle, ranges = centre, _FINEST * ranges
    slack = np.maximum(ranges[far] / np.abs(middle[far]) / 2, 1e-14)
    origin = dict(zip(far, shortest_decimals([Fraction(value) for value in middle[far]], slack), strict=True))
    columns = points.shape[1]
    for terms in curved:
        before = as_sparse(terms, columns).scaled_terms(points)[2]
        after = as_sparse(about(terms, origin, columns), columns).scaled_terms(points - as_point(origin, columns))[2]
        if np.median(before - after) >= _GAIN:
            return origin
    return {}


def about(terms: RationalTerms, origin: dict[int, Decimal], columns: int) -> RationalTerms:
    """Return a polynomial in so many columns as one in their differences from an origin."""
    if not origin:
        return terms
    polynomial = as_flint(terms, columns)
    variables = enumerate(polynomial.context().gens())
    return from_flint(polynomial.compose(*(x + fmpq(*origin.get(j, 0).as_integer_ratio()) for j, x in variables)))


def as_point(origin: dict[int, Decimal], columns: int) -> Floats:
    """Return an origin as an array with an entry for each column."""
    return np.array([float(origin.get(column, 0)) for column in range(columns)])
