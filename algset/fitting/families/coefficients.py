"""The Gauss–Newton change of a general set's coefficients.

In every function, ``design`` has the (points, monomials) values of the monomials at the feet, and ``values`` has the
(points, equations) values of the equations at the points, linearised about the feet.
"""

import numpy as np
from scipy.linalg import lapack

from ...polynomials.arrays import Floats
from ...polynomials.monomials import monomial_count
from ...polynomials.system import System
from ..spectrum import outside_ideal, triangular_factor


def change_of_one(design: Floats, values: Floats, roots: Floats, coefficients: Floats) -> Floats:
    """Return the (monomials, 1) change of a single equation. ``roots`` are the square roots of the points' weights.

    Scaling an equation does not move its set, so its largest coefficient is held.
    """
    held, size = int(np.argmax(np.abs(coefficients))), len(coefficients)
    table = np.zeros((len(design) + size, size + 1), order="F")
    table[size:, :size], table[size:, held], table[size:, size:] = design, 0, values
    table[size:] *= roots[:, None]
    table[np.arange(size), np.arange(size)] = 1e-13 * np.abs(table[size:, :size]).max() + 1e-300
    factor = triangular_factor(table)
    return -lapack.dtrtrs(factor[:size, :size], factor[:size, size:])[0]


def change_of_several(system: System, factor: Floats) -> Floats:
    """Return the (monomials, equations) change of several equations, each fitted on its own.

    ``factor`` is the triangular factor of the weighted design and values, side by side. Adding one equation to another
    does not move the set, so the change is sought outside the ideal.
    """
    change = np.zeros_like(system.coefficients)
    size = len(system.coefficients)
    for degree in set(system.degrees):
        free = outside_ideal(system, degree)
        own = np.array(system.degrees) == degree
        rows = monomial_count(system.frame.span, degree)
        change[:rows, own] = -free @ np.linalg.lstsq(factor[:, :rows] @ free, factor[:, size:][:, own], 1e-12)[0]
    return change


def distance_forms(jacobians: Floats, weights: Floats, blur: float) -> Floats:
    """Return the weighted (points, equations, equations) forms that turn values into squared distances.

    They are bounded where a singular point is within the ``blur``, which is the noise over the set's size.
    """
    grams = jacobians @ jacobians.transpose(0, 2, 1)
    typical = np.tensordot(weights / weights.sum(), grams, 1)
    return weights[:, None, None] * np.linalg.inv(
        grams + blur * typical + 1e-14 * np.trace(typical) * np.eye(len(typical))
    )


def coupled_change(system: System, design: Floats, values: Floats, forms: Floats) -> Floats:
    """Return the (monomials, equations) change of all equations together, under the ``distance_forms``.

    Where the equations are nearly tangent, a small error in their values is a long distance, so those points count
    most.
    """
    by_degree = {degree: outside_ideal(system, degree) for degree in set(system.degrees)}
    frees = [by_degree[degree] for degree in system.degrees]
    tables = [design[:, : len(free)] @ free for free in frees]
    normal = np.block([[(a.T * forms[:, i, j]) @ b for j, b in enumerate(tables)] for i, a in enumerate(tables)])
    pulls = np.concatenate([pull @ a for pull, a in zip(np.einsum("pij,pj->ip", forms, values), tables, strict=True)])
    steps = np.linalg.solve(normal + np.diag(1e-12 * normal.diagonal() + 1e-300), -pulls)
    change = np.zeros_like(system.coefficients)
    ends = np.cumsum([table.shape[1] for table in tables])
    for column, free, step in zip(change.T, frees, np.split(steps, ends[:-1]), strict=True):
        column[: len(free)] = free @ step
    return change
