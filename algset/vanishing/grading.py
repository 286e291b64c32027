"""Gradings that split the monomials of a degree into blocks, within each of which equations can be sought alone.

If scaling each column by a power of t keeps a set in place, the set has generators whose terms all have one weight,
the sum of their exponents times those powers (Cummings and Hollering 2023).
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import null_space

from ..polynomials.arrays import Floats, Integers
from ..polynomials.sparse import SparsePolynomial

# Weights, and singular values as a share of the largest, that differ by less than this are equal.
_EQUAL = 1e-9
# The logarithms are taken of so many rows for each column.
_ROWS_FOR_EACH_COLUMN = 4


def binomial_directions(points: Floats) -> Floats:
    """A (directions, columns) basis of the exponents of the products of powers that are constant on some rows."""
    usable = points[(points != 0).all(axis=1)][: _ROWS_FOR_EACH_COLUMN * points.shape[1]]
    if len(usable) <= 2 * points.shape[1]:
        return np.empty((0, points.shape[1]))
    logarithms = np.log(np.abs(usable))
    return null_space(logarithms - logarithms[0], _EQUAL).T


def weights(equations: Sequence[SparsePolynomial], directions: Floats) -> Floats:
    """A generic weight for each column, among those under which the equations and the binomials are homogeneous."""
    differences = np.vstack([directions, *(f.exponents - f.exponents[0] for f in equations)])
    basis = null_space(differences.T @ differences, _EQUAL)
    return basis @ np.random.default_rng(0).normal(size=basis.shape[1])


def blocks(exponents: Integers, weights: Floats) -> list[Integers]:
    """The ascending indices of the monomials of each weight that has more than one."""
    totals = exponents @ weights
    order = np.argsort(totals)
    groups = np.split(order, np.flatnonzero(np.diff(totals[order]) > _EQUAL) + 1)
    return [np.sort(group) for group in groups if len(group) > 1]
