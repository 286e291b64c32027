"""The equations of a fitted set in the user's coordinates: expanded exactly, and rounded to the digits that matter."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np
from flint import fmpq

from ..polynomials.arrays import Floats, Mask
from ..polynomials.monomials import monomial_count
from .covariance import EPSILON
from .echelon import LONE_PIVOT_SHARE, as_fmpq, extent
from .fitted_system import FittedSystem
from .local_origin import about, local_origin
from .rounding import log_size, shortest_decimals
from .sparsity import Sparse
from .term_estimate import TermEstimate
from .terms import Powers, RationalTerms, Terms, as_fraction

# Rounding one coefficient moves a set by at most this share of its size; in print, by at least that share.
_FINEST, _FINEST_IN_PRINT = 1e-13, 1e-7
# A local origin is used when rounding in the expanded form would move the set by this share of its standard error,
# and by so many times more than it does about that origin.
_NOTICEABLE, _GAIN = 0.01, 1e4
# A shape's centre serves as that origin if it is within so many sizes of the points.
_NEAR = 10
# The decimal digits of double precision.
_DOUBLE = 15


@dataclass(frozen=True)
class DecimalEquation:
    """One equation in three forms.

    Attributes
    ----------
    expanded
        In the user's coordinates, with all the digits that the fit has.
    digits
        The precision that evaluating the expanded form takes.
    local
        The same about the origin of its set, which holds in double precision.
    significant
        About that origin too, with just the digits that keep the set within its standard error.
    errors
        The standard error of each expanded coefficient.
    slack
        The share by which each expanded coefficient may be rounded on its own, with the same effect. This and
        ``errors`` are None in a file of format version 2.
    """

    expanded: Terms
    digits: int
    local: Terms
    significant: Terms
    errors: dict[Powers, float] | None = None
    slack: dict[Powers, float] | None = None


@dataclass(frozen=True)
class Decimals:
    """The equations of a set, and the entries of their local ``origin`` that are not zero: usually none."""

    origin: dict[int, Decimal]
    equations: tuple[DecimalEquation, ...]


def decimals(fitted: FittedSystem) -> Decimals:
    """Return the equations of a system over all monomials, in echelon form and without needless terms."""
    size, equations = extent(fitted.system.frame), []
    origin = _local_origin(fitted) if any(map(_cancels, fitted.sparse)) else {}
    for sparse in fitted.sparse:
        expanded = _rounded(sparse, _FINEST * size, {})
        digits = max(_DOUBLE, math.ceil(_log_size(sparse) - math.log10(max(1e-4 * sparse.error, 10 * _FINEST * size))))
        local = _rounded(sparse, max(sparse.error / 10, _FINEST * size), origin) if origin else expanded
        length = max(_room(sparse.estimate.count, len(expanded)) * sparse.error, _FINEST_IN_PRINT * size)
        errors, slack = _errors_and_slack(sparse, expanded, length)
        equations.append(DecimalEquation(expanded, digits, local, _rounded(sparse, length, origin), errors, slack))
    return Decimals(origin, tuple(equations))


def term_decimals(estimate: TermEstimate) -> DecimalEquation:
    """Return an equation with few terms, scaled so that the first term that is not tiny has the coefficient one."""
    sizes, given = estimate.sizes, [Fraction(value) for value in estimate.terms.values()]
    pivot = int(np.argmax(sizes >= LONE_PIVOT_SHARE * sizes.max()))
    unit = given[pivot] if given[pivot] * given[0] > 0 else -given[pivot]
    values, shares = [value / unit for value in given], sizes.max() / sizes
    slack = np.maximum(_room(len(estimate.residuals), len(values)) * estimate.error / sizes, _FINEST_IN_PRINT * shares)
    errors = np.linalg.norm(estimate.root - estimate.root[pivot], axis=1) * [abs(float(value)) for value in values]
    expanded = dict(zip(estimate.terms, shortest_decimals(values, _FINEST * shares), strict=True))
    significant = dict(zip(estimate.terms, shortest_decimals(values, slack), strict=True))
    by_term = (dict(zip(estimate.terms, each.tolist(), strict=True)) for each in (errors, slack))
    return DecimalEquation(expanded, _DOUBLE, expanded, significant, *by_term)


def exact_decimals(generators: Sequence[RationalTerms], points: Floats, centre: Floats | None) -> Decimals:
    """Return exact equations in decimals, with enough digits to tell their fractions from the neighbouring ones.

    Some ``points`` of the set and the ``centre`` of its shape give the local origin, if it needs one.
    """
    origin, equations = local_origin(generators, points, centre), []
    for terms in generators:
        digits = max(_DOUBLE, *(math.ceil(math.log10(abs(v.numerator) * v.denominator)) for v in terms.values()))
        expanded, local = (_with_digits(each, digits) for each in (terms, about(terms, origin, points.shape[1])))
        equations.append(DecimalEquation(expanded, digits, local, local, dict.fromkeys(terms, 0.0)))
    return Decimals(origin, tuple(equations))


def work(fitted: FittedSystem) -> float:
    """Return about how many arithmetic operations ``decimals`` takes; a second does 10¹⁰.

    Each equation takes a regression on its monomials, a pass that drops them, and exact arithmetic.
    """
    system = fitted.system
    sizes = [monomial_count(system.frame.span + (degree == 1), degree) for degree in system.kind[1]]
    return sum(size**2 * (4 * len(fitted.points) + 30 * size) + 3e7 for size in sizes)


def _with_digits(terms: RationalTerms, digits: int) -> Terms:
    slack = np.full(len(terms), 10.0 ** -(digits + 1))
    return dict(zip(terms, shortest_decimals(list(terms.values()), slack), strict=True))


def _room(points: int, terms: int) -> float:
    """Return the standard errors by which printing may move a coefficient: three, or less if points are few."""
    return min(3, math.sqrt(points / terms) / 3)


def _errors_and_slack(sparse: Sparse, terms: Terms, length: float) -> tuple[dict[Powers, float], dict[Powers, float]]:
    """Return each term's standard error, and the share of its coefficient that moves the set by ``length``."""
    basis = sparse.estimate.equation.basis
    places = {basis.powers_of(index): index for index in np.flatnonzero(~sparse.dropped).tolist()}
    rows = [sparse.pivot, *(places[powers] for powers in terms)]
    values, root = basis.shift[rows] @ sparse.coefficients, basis.shift[rows] @ sparse.root
    exponents = basis.monomials.exponents[rows]
    errors = np.linalg.norm(root - np.outer(values / values[0], root[0]), axis=1) / abs(values[0])
    errors = np.ldexp(errors, (exponents[0] - exponents) @ basis.powers)
    # The local variables are of size about a half.
    reach = sparse.estimate.reach[0] * np.prod((0.5 + np.abs(basis.offsets)) ** exponents, axis=1)
    slack = np.minimum(length / np.maximum(np.abs(values) * reach, length), 1)
    return dict(zip(terms, errors[1:].tolist(), strict=True)), dict(zip(terms, slack[1:].tolist(), strict=True))


def _log_size(sparse: Sparse, expanded: bool = True) -> float:
    """Return the base-10 logarithm of the length by which leaving out the largest term would move the set."""
    basis = sparse.estimate.equation.basis
    growth = basis.monomials.exponents @ np.log10(1 + 2 * np.abs(basis.offsets)) if expanded else 0
    return float((np.log10(np.abs(sparse.coefficients) * sparse.estimate.reach + 1e-300) + growth).max())


def _cancels(sparse: Sparse) -> bool:
    """Return whether expanding an equation loses digits that the data has. A linear equation loses none."""
    least = max(math.log10(_NOTICEABLE * sparse.error / EPSILON), _log_size(sparse, False) + math.log10(_GAIN))
    return sparse.estimate.equation.basis.degree > 1 and _log_size(sparse) > least


def _local_origin(fitted: FittedSystem) -> dict[int, Decimal]:
    """Return a shape's centre to the digits that are known, or else a round point among the data."""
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
    """Return the coefficients about an origin, each the shortest decimal that moves the set by at most ``length``.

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
        log_slack = {place: allowances[level[place]] - log_size(as_fraction(values[place])) for place in kept}
        if origin and sparse.pivot not in level:
            kept = [place for place in kept if log_slack[place] < 0]
        changes = {key: -expanded[key] for key in keys}
        numbers = shortest_decimals([as_fraction(values[p]) for p in kept], [10 ** min(log_slack[p], 0) for p in kept])
        for place, number in zip(kept, numbers, strict=True):
            changes[keys[place]] += fmpq(*number.as_integer_ratio()) / factors[place]
            terms[basis.powers_of(level[place])] = number
        expanded += ring.from_dict(changes).compose(*shifted)
    return terms if next(iter(terms.values())) > 0 else {key: value.copy_negate() for key, value in terms.items()}


def _effects(sparse: Sparse, dropped: Mask) -> Floats:
    """Return how far a unit of each coefficient moves the set, when dropped terms may not make up for it."""
    basis, effects = sparse.estimate.equation.basis, sparse.estimate.reach + 1e-300
    for level in basis.levels[-2::-1]:
        below = np.flatnonzero(dropped[: level[0]])
        effects[level] += effects[below] @ np.abs(basis.shift[np.ix_(below, level)])
    return effects
