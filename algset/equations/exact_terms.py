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
from ..exact.typeset import Formula
from .terms import ExactTerms, Powers, Root


def exact_terms(exact: AlgebraicSet) -> tuple[ExactTerms, ...]:
    places, generators = {variable.name: place for place, variable in enumerate(exact.variables)}, []
    for generator in exact.generators:
        sums: dict[Powers, sp.Expr] = defaultdict(int)
        for value, powers in Formula.of(generator, exact.variables).terms:
            sums[tuple((places[name], k) for name, k in powers.items())] += sp.S.One * value
        generators.append({powers: _plain(value) for powers, value in sums.items()})
    return tuple(generators)


def exact_set(generators: Sequence[Mapping[Powers, Fraction | Root]], variables: Sequence[sp.Symbol]) -> AlgebraicSet:
    def term(powers: Powers, value: Fraction | Root) -> sp.Expr:
        return sp.Mul(_number(value), *(variables[c] ** k for c, k in powers))

    return AlgebraicSet([sp.Add(*(term(*item) for item in terms.items())) for terms in generators], variables)


def _plain(number: sp.Expr) -> Fraction | Root:
    if number.is_Rational:
        return Fraction(number.p, number.q)
    root = as_real_root(number)
    return Root(tuple(map(int, root.coefficients)), root.index)


def _number(value: Fraction | Root) -> sp.Expr:
    if isinstance(value, Fraction):
        return sp.Rational(*value.as_integer_ratio())
    polynomial = fmpq_poly(list(value.polynomial))
    irreducible = [f.degree() for f, _ in polynomial.factor()[1]] == [len(value.polynomial) - 1]
    if not irreducible or value.place >= len(roots := real_roots(polynomial)):
        raise ValueError("The saved result is inconsistent: a coefficient is no real root of a minimal polynomial.")
    return to_number(roots[value.place], {})
