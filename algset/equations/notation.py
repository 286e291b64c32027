"""A set's equations as sympy objects to compute with, and as formulas to print."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy as sp

from ..exact import AlgebraicSet
from ..exact.typeset import Formula
from .decimals import Decimals
from .terms import Terms

# A Poly nests one list for each variable, so with more than these it has only the ones that occur.
_MOST_VARIABLES = 100


def polys(decimals: Decimals, variables: Sequence[sp.Symbol]) -> tuple[sp.Poly, ...]:
    """The expanded equations, over floats that are as long as the distance from the origin requires."""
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
    """The equations about their local origin."""
    bases = [variable - _number(decimals.origin.get(column, Decimal(0))) for column, variable in enumerate(variables)]

    def term(value: Decimal, monomial: sp.Expr) -> sp.Expr:
        # sympy would multiply a lone difference out.
        return sp.Mul(_number(value), monomial, evaluate=not monomial.is_Add)

    return tuple(
        sp.Add(*(term(value, sp.Mul(*(bases[c] ** k for c, k in powers))) for powers, value in equation.local.items()))
        for equation in decimals.equations
    )


def fitted_formulas(decimals: Decimals, columns: Sequence[str], all_digits: bool = False) -> tuple[Formula, ...]:
    """The equations about their local origin, by default with significant digits only."""

    def formula(terms: Terms) -> Formula:
        return Formula([(value, {columns[c]: k for c, k in powers}) for powers, value in terms.items()], origin)

    origin = _named(decimals.origin, columns)
    return tuple(formula(each.local if all_digits else each.significant) for each in decimals.equations)


def exact_formulas(exact: AlgebraicSet, origin: Mapping[int, Decimal]) -> tuple[Formula, ...]:
    """The rational generators of a set about a local origin, each with a positive first term."""
    columns = [variable.name for variable in exact.variables]
    formulas = (Formula.of(generator, exact.variables) for generator in exact.generators)
    positive = (f if f.terms[0][0] > 0 else Formula([(-value, powers) for value, powers in f.terms]) for f in formulas)
    return tuple(formula.about(_named(origin, columns), columns) if origin else formula for formula in positive)


def as_json(formula: Formula, columns: Sequence[str]) -> dict[str, Any]:
    """Its ``text`` and its expanded ``terms``, with coefficients as text; about a local origin, ``local_terms`` too."""
    terms = [(str(value), powers) for value, powers in formula.terms]
    if not formula.origin:
        return {"text": formula.text(), "terms": terms}
    write = _decimal_text if isinstance(formula.terms[0][0], Decimal) else str
    return {
        "text": formula.text(),
        "terms": [(write(Fraction(value)), powers) for value, powers in formula.about({}, columns).terms],
        "origin": {name: f"{value:f}" for name, value in formula.origin.items()},
        "local_terms": terms,
    }


def _decimal_text(value: Fraction) -> str:
    """All the digits of a fraction whose denominator divides a power of ten."""
    places = next(places for places in range(value.denominator.bit_length()) if not 10**places % value.denominator)
    return str(Decimal(f"{int(value * 10**places)}e-{places}"))


def _named(origin: Mapping[int, Decimal], columns: Sequence[str]) -> dict[str, Decimal]:
    return {columns[column]: value for column, value in origin.items()}


def _number(value: Decimal) -> sp.Expr:
    return sp.Integer(int(value)) if value in (0, 1, -1) else sp.Float(str(value))
