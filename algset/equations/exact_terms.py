"""An exact set as plain numbers, and back, so that it can be stored."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction

import sympy as sp
from flint import fmpq_poly

from ..exact import AlgebraicSet
from ..exact.real.numbers import as_real_root
from ..exact.real.radicals import to_number
from ..exact.real.roots import real_roots
from ..exact.symbolic import to_sympy
from ..exact.typeset import Formula
from .terms import ExactTerms, Powers, Root, as_flint


def exact_terms(exact: AlgebraicSet) -> tuple[ExactTerms, ...]:
    """Return the generators of a set as plain numbers."""
    places, generators = {variable.name: place for place, variable in enumerate(exact.variables)}, []
    for generator in exact.generators:
        sums: dict[Powers, sp.Expr] = defaultdict(int)
        for value, powers in Formula.of(generator, exact.variables).terms:
            sums[tuple((places[name], k) for name, k in powers.items())] += sp.S.One * value
        generators.append({powers: _plain(value) for powers, value in sums.items()})
    return tuple(generators)


def algebraic_set(generators: Sequence[ExactTerms | sp.Expr], columns: Sequence[str]) -> AlgebraicSet:
    """Return the zeros of some polynomials, given as terms or as expressions in the symbols of the columns."""
    variables = [sp.Symbol(name) for name in columns]

    def expression(terms: ExactTerms) -> sp.Expr:
        rational = {powers: value for powers, value in terms.items() if isinstance(value, Fraction)}
        others = (
            sp.Mul(_number(value), *(variables[column] ** power for column, power in powers))
            for powers, value in terms.items()
            if isinstance(value, Root)
        )
        return sum(others, to_sympy(as_flint(rational, len(columns)), variables))

    return AlgebraicSet([expression(each) if isinstance(each, Mapping) else each for each in generators], variables)


def _plain(number: sp.Expr) -> Fraction | Root:
    if number.is_Rational:
        return Fraction(number.p, number.q)
    root = as_real_root(number)
    return Root(tuple(map(int, root.coefficients)), root.index)


def _number(value: Root) -> sp.Expr:
    polynomial = fmpq_poly(list(value.polynomial))
    irreducible = [f.degree() for f, _ in polynomial.factor()[1]] == [len(value.polynomial) - 1]
    roots = real_roots(polynomial) if irreducible else []
    if value.place >= len(roots):
        raise ValueError("The saved result is inconsistent: a coefficient is no real root of a minimal polynomial.")
    return to_number(roots[value.place], {})
