"""Which columns of a floating-point matrix are combinations of earlier ones, to rounding error."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import get_lapack_funcs, solve_triangular

from ..polynomials.arrays import Floats, Integers

# A column depends on the earlier ones if less than the first share of it remains, and does not if more than the second
# does. Polynomials that only approximate a smooth set leave remainders of every size, and so some in between.
ROUNDING, CLEAR = 1e-9, 1e-6
# Remainders in between are no doubt if they are this many times as large as those of all the dependent columns.
_WIDE_GAP = 1e6
# With this many rows to spare, a remainder is not small by chance.
SPARE_ROWS = 20
# A combination of at most so many columns is fitted again on those alone, which restores its last digits.
_MOST_REFITTED = 300
# Coefficients below each of these shares of the largest are tried as zeros, in turn.
_NEGLIGIBLE = (1e-4, 1e-7, 1e-10)
_LAST_DIGITS = 1e-13


class Dependence(NamedTuple):
    """The share of each column that the earlier ones leave in ``remainders``, and the ``vectors`` of the null space.

    There is one (columns,) vector for each dependent column, and its last nonzero entry is in that column.
    """

    remainders: Floats
    vectors: Floats

    @classmethod
    def of(cls, values: Floats) -> "Dependence":
        """The dependence among the columns of a matrix with more rows than columns, which is overwritten.

        Gaussian elimination with row pivoting takes the columns in order, and is twice as fast as a QR factorisation.
        """
        scales = np.maximum(values.max(axis=0), -values.min(axis=0))
        scales[scales == 0] = 1
        values /= scales
        (factorise,) = get_lapack_funcs(["getrf"], [values])
        upper = factorise(values)[0]
        remainders = np.abs(upper.diagonal())
        dependent = np.flatnonzero(remainders < ROUNDING)
        vectors = np.zeros((len(dependent), len(scales)))
        if len(dependent):
            free = np.flatnonzero(remainders >= ROUNDING)
            targets = upper[np.ix_(free, dependent)] * (free[:, None] < dependent)
            vectors[:, free] = -solve_triangular(upper[np.ix_(free, free)], targets, check_finite=False).T
            for vector, column in zip(vectors, dependent.tolist(), strict=True):
                vector[:] = _thinned(values, vector, column)
        return cls(remainders, vectors / scales)

    @property
    def is_clear(self) -> bool:
        """Whether each column is plainly dependent or plainly independent."""
        dependent = self.remainders < ROUNDING
        least = self.remainders[~dependent].min(initial=1)
        return bool(least >= CLEAR or (dependent.any() and least >= _WIDE_GAP * self.remainders[dependent].max()))


def _thinned(values: Floats, vector: Floats, column: int) -> Floats:
    """A null vector without the entries that are only rounding error. ``vector`` lacks its one in ``column``."""
    thin = vector.copy()
    tolerance = 10 * np.abs(values @ vector + values[:, column]).max() + _LAST_DIGITS
    for share in _NEGLIGIBLE:
        support: Integers = np.flatnonzero(np.abs(vector) > share * max(np.abs(vector).max(), 1))
        if len(support) > _MOST_REFITTED:
            break
        coefficients = np.linalg.lstsq(values[:, support], -values[:, column])[0]
        if np.abs(values[:, support] @ coefficients + values[:, column]).max() < tolerance:
            thin[:] = 0
            thin[support] = coefficients
            break
    thin[column] = 1
    return thin
