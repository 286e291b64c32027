"""Cyclides: the sets that are quadrics in the coordinates and their squared length.

They include flats, quadrics and tori, with 13 parameters in space where a quartic has 34. So a small patch of one
predicts much of the rest, even where other sets cross it.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from ..fitting.rules import Rules
from ..polynomials.arrays import Floats
from ..polynomials.monomials import monomial_count, monomials
from ..polynomials.system import Frame, System


def as_cyclides(rules: Rules, start: System) -> Rules | None:
    """Rules under which a surface in space is a cyclide; None for other sets, or if ``rules`` leave no room for one."""
    if (start.dimension, start.codimension) != (2, 1) or rules.degree < 4 or rules.frame or rules.rough:
        return None
    return replace(rules, degree=4, dimension=2, frame=_frame())


@cache
def _frame() -> Frame:
    """Its terms are the monomials up to degree two, |x|² times each coordinate, and |x|⁴. They share no monomial."""
    basis, low = monomials(3, 4), monomial_count(3, 2)

    def times_square(column: Floats) -> Floats:
        product = np.zeros(len(basis))
        for raised in basis.raised.T:
            product[raised[raised[:low]]] += column[:low]
        return product

    units = np.eye(len(basis))
    terms = np.array([*units[:low], *map(times_square, units[1:4]), times_square(times_square(units[0]))])
    return Frame(np.zeros(3), np.eye(3), np.ones(3), terms.T / np.linalg.norm(terms, axis=1))
