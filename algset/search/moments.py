"""Taubin's (1991) fit from moments: the equation with the least Σf² over Σ|∇f|²."""

from math import sqrt

import numpy as np

from ..polynomials.arrays import Floats, Integers, kernel
from ..polynomials.monomials import add_gradient_moments

# Moments square the condition number, so they cannot see a residual below this share of a region's size.
FINEST = 1e-6
# Beyond this many monomials, a fit from moments takes longer than all else that a step does.
MOST_MONOMIALS = 130


@kernel
def least_quotient(root: Floats, slopes: Floats, equation: Floats, pull: Floats, steps: int) -> float:
    """Minimise xᵀ·root·x over xᵀ·slopes·x by ``steps`` of inverse iteration, and return that quotient.

    Both matrices are (terms, terms). The minimiser is written into ``equation``, scaled so that the denominator is one.
    The lower triangle of ``root`` is overwritten by its Cholesky factor, and ``pull`` is scratch space.
    """
    size, first = len(root), root[0, 0]
    for a in range(size):
        equation[a], ridge = 1.0 + 0.37 * (a * a % 7), 1e-14 * (root[a, a] + first)
        for b in range(a + 1):
            total = root[a, b]
            for k in range(b):
                total -= root[a, k] * root[b, k]
            root[a, b] = total / root[b, b] if b < a else sqrt(max(total, 0.0) + ridge)
    square, norm = 0.0, 1.0
    for step in range(steps + 1):
        norm = 1e-300
        for a in range(size):
            total = 0.0
            for b in range(size):
                total += slopes[a, b] * equation[b]
            pull[a], norm = total, norm + total * equation[a]
        if step == steps:
            break
        square = 0.0
        for a in range(size):
            total = pull[a] / sqrt(abs(norm))
            for b in range(a):
                total -= root[a, b] * pull[b]
            pull[a] = total / root[a, a]
            square += pull[a] ** 2
        for a in range(size - 1, -1, -1):
            equation[a] = pull[a] / root[a, a]
            for b in range(a):
                pull[b] -= root[a, b] * equation[a]
    for a in range(size):
        equation[a] /= sqrt(abs(norm))
    return square / abs(norm)


@kernel
def quadratic_form(matrix: Floats, vector: Floats) -> float:
    """Return vectorᵀ·matrix·vector."""
    total = 0.0
    for a in range(len(vector)):
        for b in range(len(vector)):
            total += vector[a] * matrix[a, b] * vector[b]
    return total


def moments(
    points: Floats,
    feet: Floats,
    squared_slopes: Floats,
    parents: Integers,
    factors: Integers,
    raised: Integers,
    exponents: Integers,
) -> tuple[Floats, float, Floats, Floats]:
    """Return the centre and scale of some points, and the moment matrices of their monomials and of their gradients.

    ``points`` and ``feet`` are (points, columns), and both matrices are (monomials, monomials). The last four arguments
    are the tables of ``polynomials.monomials``. The gradients are taken at the feet, where a doubled surface has none.
    A point weighs about as one over its squared slope.
    """
    count, size = len(points), len(parents)
    centre, design, lower = np.zeros(points.shape[1]), np.empty((count, size)), np.empty((count, len(raised)))
    scale = _fill_monomials(points, feet, squared_slopes, parents, factors, centre, design, lower)
    slopes = np.zeros((size, size))
    add_gradient_moments(lower.T @ lower, exponents, raised, np.ones(len(centre)), slopes)
    return centre, scale, design.T @ design, slopes


@kernel
def _fill_monomials(
    points: Floats,
    feet: Floats,
    squared_slopes: Floats,
    parents: Integers,
    factors: Integers,
    centre: Floats,
    design: Floats,
    lower: Floats,
) -> float:
    """Fill in the centre, and the weighted monomials of the points and of their feet. Return the points' scale."""
    (count, width), size, below = points.shape, design.shape[1], lower.shape[1]
    scale, usual = 1e-300, 0.0
    for i in range(count):
        usual += squared_slopes[i] / count
        for v in range(width):
            centre[v] += points[i, v] / count
    for i in range(count):
        for v in range(width):
            scale += (points[i, v] - centre[v]) ** 2 / count
    scale = sqrt(scale)
    for i in range(count):
        design[i, 0] = lower[i, 0] = 1 / sqrt(0.2 + squared_slopes[i] / usual)
        for j in range(1, size):
            design[i, j] = design[i, parents[j]] * ((points[i, factors[j]] - centre[factors[j]]) * (1 / scale))
        for j in range(1, below):
            lower[i, j] = lower[i, parents[j]] * ((feet[i, factors[j]] - centre[factors[j]]) * (1 / scale))
    return scale


def solve(values: Floats, slopes: Floats, count: int, basis: Floats, whiten: bool) -> tuple[float, Floats, Floats]:
    """Fit an equation in the span of a (terms, monomials) ``basis`` to the two moment matrices of ``count`` points.

    Return the rms distance, the equation's coefficients, and a (terms, monomials) matrix that is meaningful only with
    ``whiten``. It maps a point's monomials to uncorrelated terms. The equation's weighted slope is one in the mean, so
    the squared length of those terms is the point's leverage.
    """
    terms, size = basis.shape
    equation, whitener = np.zeros(size), np.empty((terms, size))
    scratch = np.zeros((terms, terms)), np.zeros((terms, terms)), np.empty(terms), np.empty(terms)
    rms = _solve(values, slopes, count, basis, whiten, equation, whitener, scratch)
    return rms, equation, whitener


@kernel
def _solve(
    values: Floats,
    slopes: Floats,
    count: int,
    basis: Floats,
    whiten: bool,
    equation: Floats,
    whitener: Floats,
    scratch: tuple,
) -> float:
    """The loops of ``solve``, which fill ``equation`` and ``whitener``. Return the rms distance."""
    terms, size = basis.shape
    root, bend, weights, pull = scratch
    for a in range(terms):
        for i in range(size):
            whitener[a, i] = basis[a, i]
            for b in range(terms if basis[a, i] else 0):
                for j in range(size) if terms < size else range(b, b + 1):
                    root[a, b] += basis[a, i] * basis[b, j] * values[i, j]
                    bend[a, b] += basis[a, i] * basis[b, j] * slopes[i, j]
    quotient = least_quotient(root, bend, weights, pull, 8)
    for a in range(terms):
        for b in range(a if whiten else 0):
            for i in range(size):
                whitener[a, i] -= root[a, b] * whitener[b, i]
        for i in range(size):
            equation[i] += basis[a, i] * weights[a] * sqrt(count)
            whitener[a, i] /= root[a, a]
    return sqrt(quotient)
