"""The Jacobian criterion for a prime ideal in its first ``size`` variables. Any later variables are constants."""

import math
from functools import cache
from itertools import combinations

from ..arithmetic import Polynomial, distinct, primitive, ring, support
from ..groebner.basis import GroebnerBasis
from ..groebner.monomials import hilbert_series

# Where the singular locus is only one way among others, it is not worth more minors than this.
MOST_MINORS = 200


def singular_minors(basis: GroebnerBasis, size: int) -> list[Polynomial]:
    """Polynomials that cut the singular points out of the prime's zeros, by Laplace expansion in the quotient ring."""
    equations, variables, rank = _curved_part(basis, size)
    jacobian = [{variable: f.derivative(variable) for variable in variables} for f in equations]
    context = ring(basis.order.count)

    @cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Polynomial:
        if not rows:
            return context.constant(1)
        expansion = (
            (-1) ** place * entry * minor(rows[1:], columns[:place] + columns[place + 1 :])
            for place, column in enumerate(columns)
            if (entry := jacobian[rows[0]][column])
        )
        return basis.normal_form(sum(expansion, start=context.constant(0)))

    choices = ((r, c) for r in combinations(range(len(equations)), rank) for c in combinations(variables, rank))
    return distinct(primitive(minor(rows, columns)) for rows, columns in choices)


def has_few_minors(basis: GroebnerBasis, size: int) -> bool:
    equations, variables, rank = _curved_part(basis, size)
    return math.comb(len(equations), rank) * math.comb(len(variables), rank) <= MOST_MINORS


def _curved_part(basis: GroebnerBasis, size: int) -> tuple[list[Polynomial], list[int], int]:
    """The nonlinear equations, their variables, and their rank at a smooth point. A linear one has its own column."""
    degrees = [sum(lead[:size]) for lead in basis.leads]
    equations = [f for f, degree in zip(basis.polynomials, degrees, strict=True) if degree > 1]
    variables = sorted({variable for f in equations for variable in support(f) if variable < size})
    codimension = size - hilbert_series(basis.leads, basis.order.count).dimension
    return equations, variables, codimension - degrees.count(1)
