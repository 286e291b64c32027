"""The equations of a fitted set in the user's coordinates: expanded exactly, and rounded to the digits that matter."""

import math
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpq

from ..polynomials.arrays import Floats
from .echelon import as_fmpq, extent
from .fitted_system import FittedSystem
from .sparsity import Sparse

if TYPE_CHECKING:
    import sympy as sp

# For each term, by falling degree, its (column, power) pairs and its coefficient.
Terms = dict[tuple[tuple[int, int], ...], Decimal]

# Rounding one coefficient moves a set by at most this share of its size; in print, by at least that share.
_FINEST, _FINEST_IN_PRINT = 1e-13, 1e-7
# A Poly nests one list for each variable, so with more than these it has only the ones that occur.
_MOST_VARIABLES = 100


def polys(fitted: FittedSystem) -> "tuple[sp.Poly, ...]":
    """Polys over floats that are as long as the distance from the origin requires."""
    import sympy as sp

    found, size = [], extent(fitted.system.frame)
    for sparse, terms in zip(fitted.sparse, decimals(fitted), strict=True):
        field = sp.RealField(dps=_digits(sparse, max(1e-4 * sparse.error, 10 * _FINEST * size)))
        field = sp.RR if field.dps == sp.RR.dps else field
        columns = list(range(len(fitted.columns)))
        if len(columns) > _MOST_VARIABLES:
            columns = sorted({column for powers in terms for column, _ in powers})
        table = {tuple(dict(powers).get(c, 0) for c in columns): field(str(value)) for powers, value in terms.items()}
        found.append(sp.Poly.from_dict(table, *(fitted.variables[c] for c in columns), domain=field))
    return tuple(found)


def decimals(fitted: FittedSystem) -> Iterator[Terms]:
    """The equations with all the digits that the fit has."""
    return (_rounded(sparse, _FINEST * extent(fitted.system.frame)) for sparse in fitted.sparse)


def significant(fitted: FittedSystem) -> Iterator[Terms]:
    """The equations with just the digits that keep the set within its standard error, and well within its noise."""
    for sparse in fitted.sparse:
        room = min(3, math.sqrt(sparse.estimate.count / np.count_nonzero(~sparse.dropped)) / 3)
        yield _rounded(sparse, max(room * sparse.error, _FINEST_IN_PRINT * extent(fitted.system.frame)))


def _rounded(sparse: Sparse, length: float) -> Terms:
    """The user's coefficients, each the shortest decimal that moves the set by at most ``length``.

    Degrees are rounded from the top down, and each change is made about the local origin. The lower terms then make
    up for it, so that only they need more digits when the user's origin is far away.
    """
    equation = sparse.estimate.equation
    basis, exponents = equation.basis, equation.basis.monomials.exponents
    local = basis.exactly(sparse.coefficients) + basis.exactly(equation.corrections)
    ring = local.context()
    shifted = [variable - as_fmpq(offset) for variable, offset in zip(ring.gens(), basis.offsets, strict=True)]
    expanded, powers = local.compose(*shifted), exponents @ basis.powers
    scale = expanded[tuple(exponents[sparse.pivot].tolist())]
    allowances = np.log10(length / abs(float(scale)) / _effects(sparse)) + (powers[sparse.pivot] - powers) * np.log10(2)

    terms: Terms = {}
    for level in basis.levels:
        keys = list(map(tuple, exponents[level].tolist()))
        factors = [fmpq(2) ** int(powers[sparse.pivot] - powers[index]) / scale for index in level]
        values = [expanded[key] * factor for key, factor in zip(keys, factors, strict=True)]
        kept = [place for place, value in enumerate(values) if value and not sparse.dropped[level[place]]]
        changes = {key: -expanded[key] for key in keys}
        for place, number in zip(kept, _shortest([values[p] for p in kept], allowances[level[kept]]), strict=True):
            changes[keys[place]] += fmpq(*number.as_integer_ratio()) / factors[place]
            terms[tuple((int(c), k) for c, k in zip(basis.columns, keys[place], strict=True) if k)] = number
        expanded += ring.from_dict(changes).compose(*shifted)
    return terms if next(iter(terms.values())) > 0 else {key: value.copy_negate() for key, value in terms.items()}


def _effects(sparse: Sparse) -> Floats:
    """How far a unit of each coefficient moves the set, when the dropped terms below it may not make up for it."""
    basis, effects = sparse.estimate.equation.basis, sparse.estimate.reach + 1e-300
    for level in basis.levels[-2::-1]:
        below = np.flatnonzero(sparse.dropped[: level[0]])
        effects[level] += effects[below] @ np.abs(basis.shift[np.ix_(below, level)])
    return effects


def _shortest(values: list[fmpq], allowances: Floats) -> Iterator[Decimal]:
    """The shortest decimals within 10^allowance, and 5%, of nonzero values. Values that agree are rounded alike."""
    sizes = np.array([math.log10(abs(int(value.p))) - math.log10(int(value.q)) for value in values])
    allowances = np.minimum(allowances, sizes - math.log10(20))
    for value, size, own in zip(values, sizes, allowances, strict=True):
        allowance = allowances[np.abs(sizes - size) <= max(10 ** (own - size), 1e-12)].min()
        exact, exponent = Fraction(int(value.p), int(value.q)), math.floor(allowance + math.log10(2))
        units = exact / Fraction(10) ** exponent
        digits = 10 * round(units / 10)
        if abs(digits - units) > 10 ** (allowance - exponent):
            digits = round(units)
        while digits % 10 == 0:
            digits, exponent = digits // 10, exponent + 1
        yield Decimal(f"{digits}e{exponent}")


def _digits(sparse: Sparse, length: float) -> int:
    """The decimal digits with which the expanded equation places the set within ``length``."""
    basis, reach = sparse.estimate.equation.basis, sparse.estimate.reach
    growth = basis.monomials.exponents @ np.log10(1 + 2 * np.abs(basis.offsets))
    sizes = np.log10(np.abs(sparse.coefficients) * reach / length + 1e-300) + growth
    return max(15, math.ceil(sizes.max()))
