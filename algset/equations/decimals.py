"""The equations of a fitted set in the user's coordinates: expanded exactly, and rounded to the digits that matter."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np
from flint import fmpq

from ..polynomials.arrays import Floats, Mask
from ..polynomials.monomials import monomial_count
from .covariance import EPSILON
from .echelon import as_fmpq, extent
from .fitted_system import FittedSystem
from .sparsity import Sparse
from .terms import Terms

# Rounding one coefficient moves a set by at most this share of its size; in print, by at least that share.
_FINEST, _FINEST_IN_PRINT = 1e-13, 1e-7
# A local origin is used when rounding in the expanded form would move the set by this share of its standard error,
# and by so many times more than it does about that origin.
_NOTICEABLE, _GAIN = 0.01, 1e4
# A shape's centre serves as that origin if it is within so many sizes of the points.
_NEAR = 10


@dataclass(frozen=True)
class DecimalEquation:
    """One equation in three forms.

    Attributes:
        expanded: In the user's coordinates, with all the digits that the fit has.
        digits: The precision that evaluating the expanded form takes.
        local: The same about the origin of its set, which holds in double precision.
        significant: About that origin too, with just the digits that keep the set within its standard error.
    """

    expanded: Terms
    digits: int
    local: Terms
    significant: Terms


@dataclass(frozen=True)
class Decimals:
    """The equations of a set, and the entries of their local ``origin`` that are not zero: usually none."""

    origin: dict[int, Decimal]
    equations: tuple[DecimalEquation, ...]


def decimals(fitted: FittedSystem) -> Decimals:
    size, equations = extent(fitted.system.frame), []
    origin = _local_origin(fitted) if any(map(_cancels, fitted.sparse)) else {}
    for sparse in fitted.sparse:
        expanded = _rounded(sparse, _FINEST * size, {})
        digits = max(15, math.ceil(_log_size(sparse) - math.log10(max(1e-4 * sparse.error, 10 * _FINEST * size))))
        local = _rounded(sparse, max(sparse.error / 10, _FINEST * size), origin) if origin else expanded
        room = min(3, math.sqrt(sparse.estimate.count / np.count_nonzero(~sparse.dropped)) / 3)
        significant = _rounded(sparse, max(room * sparse.error, _FINEST_IN_PRINT * size), origin)
        equations.append(DecimalEquation(expanded, digits, local, significant))
    return Decimals(origin, tuple(equations))


def work(fitted: FittedSystem) -> float:
    """About how many arithmetic operations ``decimals`` takes; a second does 10¹⁰.

    Each equation takes a regression on its monomials, a pass that drops them, and exact arithmetic.
    """
    system = fitted.system
    sizes = [monomial_count(system.frame.span + (degree == 1), degree) for degree in system.kind[1]]
    return sum(size**2 * (4 * len(fitted.points) + 30 * size) + 3e7 for size in sizes)


def _log_size(sparse: Sparse, expanded: bool = True) -> float:
    """The base-10 logarithm of the largest term near the set, as the length by which leaving it out would move it."""
    basis = sparse.estimate.equation.basis
    growth = basis.monomials.exponents @ np.log10(1 + 2 * np.abs(basis.offsets)) if expanded else 0
    return float((np.log10(np.abs(sparse.coefficients) * sparse.estimate.reach + 1e-300) + growth).max())


def _cancels(sparse: Sparse) -> bool:
    """Whether expanding loses digits that the data has. A linear equation loses none that its points still have."""
    least = max(math.log10(_NOTICEABLE * sparse.error / EPSILON), _log_size(sparse, False) + math.log10(_GAIN))
    return sparse.estimate.equation.basis.degree > 1 and _log_size(sparse) > least


def _local_origin(fitted: FittedSystem) -> dict[int, Decimal]:
    """A shape's centre to the digits that are known, or else a round point among the data."""
    frame = fitted.system.frame
    size, centre = extent(frame), getattr(fitted.shape, "centre", None)
    point, steps = frame.origin * fitted.units, size * fitted.units
    if centre is not None and np.abs(centre - point).max() < _NEAR * size:
        point, steps = centre, max(*(sparse.error for sparse in fitted.sparse), _FINEST_IN_PRINT * size) * fitted.units
    # The origin itself must be short enough for a double.
    places = -np.floor(np.log10(np.maximum(steps, 1e-13 * np.abs(point)))).astype(int)
    rounded = (round(value, place) for value, place in zip(point.tolist(), places.tolist(), strict=True))
    return {column: Decimal(repr(value).removesuffix(".0")) for column, value in enumerate(rounded) if value}


def _rounded(sparse: Sparse, length: float, origin: dict[int, Decimal]) -> Terms:
    """The coefficients about an origin, each the shortest decimal that moves the set by at most ``length``.

    Degrees are rounded from the top down, and each change is made about the middle of the data. The lower terms then
    make up for it, so that only they need more digits when the origin is far away.
    """
    equation = sparse.estimate.equation
    basis, exponents = equation.basis, equation.basis.monomials.exponents
    local = basis.exactly(sparse.coefficients) + basis.exactly(equation.corrections)
    ring = local.context()
    shifted = [
        variable - as_fmpq(offset) + fmpq(*origin.get(column, 0).as_integer_ratio()) / fmpq(2) ** int(power)
        for variable, offset, column, power in zip(ring.gens(), basis.offsets, basis.columns, basis.powers, strict=True)
    ]
    expanded, powers = local.compose(*shifted), exponents @ basis.powers
    # Terms were dropped about the user's origin, and about another only those of the top degree stay zero.
    dropped = sparse.dropped & (not origin or exponents.sum(axis=1) == basis.degree)
    scale = expanded[tuple(exponents[sparse.pivot].tolist())]
    allowances = np.log10(length / abs(float(scale)) / _effects(sparse, dropped))
    allowances += (powers[sparse.pivot] - powers) * np.log10(2)

    terms: Terms = {}
    for level in basis.levels:
        keys = list(map(tuple, exponents[level].tolist()))
        factors = [fmpq(2) ** int(powers[sparse.pivot] - powers[index]) / scale for index in level]
        values = [expanded[key] * factor for key, factor in zip(keys, factors, strict=True)]
        kept = [place for place, value in enumerate(values) if value and not dropped[level[place]]]
        if origin and sparse.pivot not in level:
            kept = [place for place in kept if _log_abs(values[place]) > allowances[level[place]]]
        changes = {key: -expanded[key] for key in keys}
        for place, number in zip(kept, _shortest([values[p] for p in kept], allowances[level[kept]]), strict=True):
            changes[keys[place]] += fmpq(*number.as_integer_ratio()) / factors[place]
            terms[tuple((int(c), k) for c, k in zip(basis.columns, keys[place], strict=True) if k)] = number
        expanded += ring.from_dict(changes).compose(*shifted)
    return terms if next(iter(terms.values())) > 0 else {key: value.copy_negate() for key, value in terms.items()}


def _log_abs(value: fmpq) -> float:
    return math.log10(abs(int(value.p))) - math.log10(int(value.q))


def _effects(sparse: Sparse, dropped: Mask) -> Floats:
    """How far a unit of each coefficient moves the set, when the dropped terms below it may not make up for it."""
    basis, effects = sparse.estimate.equation.basis, sparse.estimate.reach + 1e-300
    for level in basis.levels[-2::-1]:
        below = np.flatnonzero(dropped[: level[0]])
        effects[level] += effects[below] @ np.abs(basis.shift[np.ix_(below, level)])
    return effects


def _shortest(values: list[fmpq], allowances: Floats) -> Iterator[Decimal]:
    """The shortest decimals within 10^allowance, and 5%, of nonzero values. Values that agree are rounded alike."""
    sizes = np.array([_log_abs(value) for value in values])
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
