"""A set's equations in decimals as sympy objects to compute with."""

from collections.abc import Sequence
from decimal import Decimal

import sympy as sp

from .decimals import Decimals

# A Poly nests one list for each variable, so with more than these it has only the ones that occur.
_MOST_VARIABLES = 100


def polys(decimals: Decimals, variables: Sequence[sp.Symbol]) -> tuple[sp.Poly, ...]:
    """Return the expanded equations, over floats that are as long as the distance from the origin requires."""
    found = []
    for equation in decimals.equations:
        field, terms = sp.RR if equation.digits == sp.RR.dps else sp.RealField(dps=equation.digits), equation.expanded
        columns = list(range(len(variables)))
        if len(columns) > _MOST_VARIABLES:
            columns = sorted({column for powers in terms for column, _ in powers})
        table = {tuple(dict(powers).get(c, 0) for c in columns): field(str(value)) for powers, value in terms.items()}
        found.append(sp.Poly.from_dict(table, *(variables[c] for c in columns), domain=field))
    return tuple(found)


def expressions(decimals: Decimals, variables: Sequence[sp.Symbol]) -> tuple[sp.Expr, ...]:
    """Return the equations about their local origin."""
    bases = [variable - _number(decimals.origin.get(column, Decimal(0))) for column, variable in enumerate(variables)]

    def term(value: Decimal, monomial: sp.Expr) -> sp.Expr:
        # sympy would multiply a lone difference out.
        return sp.Mul(_number(value), monomial, evaluate=not monomial.is_Add)

    return tuple(
        sp.Add(*(term(value, sp.Mul(*(bases[c] ** k for c, k in powers))) for powers, value in equation.local.items()))
        for equation in decimals.equations
    )


def _number(value: Decimal) -> sp.Expr:
    return sp.Integer(int(value)) if value in (0, 1, -1) else sp.Float(str(value))
