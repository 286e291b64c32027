"""Taubin's (1991) fit from moments: the equation with the least Σf² over Σ|∇f|²."""

from math import sqrt

from ..polynomials.arrays import Floats, kernel


@kernel
def least_quotient(root: Floats, slopes: Floats, equation: Floats, pull: Floats, steps: int) -> float:
    """Fill ``equation`` by inverse iteration, with a slope of norm one, and return its quotient.

    ``root`` comes as the moments of the values, and leaves with their Cholesky factor in its lower triangle.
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
    total = 0.0
    for a in range(len(vector)):
        for b in range(len(vector)):
            total += vector[a] * matrix[a, b] * vector[b]
    return total
