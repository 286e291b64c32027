"""The ideal of floating-point rows that are exact but for rounding, found degree by degree in the user's coordinates.

Each degree is first solved in the blocks of a grading, which are small and give sparse generators. One elimination on
all the monomials that remain then finds any other equation, or shows that there is none.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..polynomials.arrays import Floats, Integers, Mask, kernel
from ..polynomials.sparse import SparsePolynomial, SparseSystem
from . import grading
from .dependence import CLEAR, ROUNDING, SPARE_ROWS, Dependence
from .generators import jacobian_rank, new_generators
from .staircase import monomial_keys, standard_monomials

# The most monomials in one elimination, which then takes a few seconds and 400 MB, and the most in all the blocks.
MOST_MONOMIALS, _MOST_GRADED = 5000, 100_000
# If no column is nearer than this to a combination of the others, an approximation cannot improve so quickly from one
# degree to the next that it would pass for an equation.
_THINNEST = ROUNDING / CLEAR
# A remainder that is this many times smaller than the next is that of an equation with noise.
_NOISY_GAP = 30
# A row at which all the terms are below this share of their usual size keeps the rounding errors of larger numbers.
_NEAR_ORIGIN = 1e-3
# Equations are evaluated at so many rows at a time.
_BLOCK = 1000


@dataclass(frozen=True, eq=False)
class SampledIdeal:
    """Minimal generators as a ``system``. Up to ``complete_up_to``, every equation of the rows follows from them.

    ``monomials`` is how many the next degree would have taken, or None if they were too many to count.
    """

    system: SparseSystem
    complete_up_to: int
    monomials: int | None


class _Unclear(Exception):
    """Floating point cannot tell whether some polynomial vanishes."""


def sampled_ideal(points: Floats, bound: int) -> SampledIdeal | None:
    """The ideal up to a degree of some distinct rows in random order; None if they satisfy no equation to rounding."""
    units = column_units(points)
    points = points / units
    directions = grading.binomial_directions(points)
    basis: list[SparsePolynomial] = []
    generators: list[SparsePolynomial] = []
    complete, skipped = 0, None
    for degree in range(1, bound + 1):
        leads = np.array([f.exponents[-1] for f in basis], np.intp).reshape(-1, len(units))
        exponents = standard_monomials(leads, degree, _MOST_GRADED if basis or len(directions) else 2 * MOST_MONOMIALS)
        if complete == degree - 1:
            skipped = None if exponents is None else len(exponents)
        if exponents is None:
            break
        try:
            layer, whole = _layer(points, exponents, basis, directions)
        except _Unclear:
            break
        generators += new_generators(basis, layer)
        basis += layer
        if whole:
            complete = degree
    if not generators:
        return None
    system = SparseSystem(tuple(in_units(f, units) for f in generators), jacobian_rank(generators, points))
    return SampledIdeal(system, complete, skipped)


def column_units(points: Floats) -> Floats:
    """A power of two near the size of each column, by which it can be divided without error."""
    sizes = np.quantile(np.abs(points), 0.75, axis=0)
    return np.ldexp(1.0, np.frexp(np.where(sizes > 0, sizes, np.abs(points).max(axis=0)))[1])


def in_units(f: SparsePolynomial, units: Floats) -> SparsePolynomial:
    """A polynomial of the columns over their ``column_units``, as a monic one of the columns themselves."""
    powers = f.exponents @ np.log2(units).astype(int)
    return SparsePolynomial(f.exponents, np.ldexp(f.coefficients / f.coefficients[-1], powers[-1] - powers))


def _layer(
    points: Floats, exponents: Integers, basis: Sequence[SparsePolynomial], directions: Floats
) -> tuple[list[SparsePolynomial], bool]:
    """The new equations among some standard monomials, and whether all the monomials were tried together."""
    most = min(MOST_MONOMIALS, len(points) - SPARE_ROWS)
    degree = exponents[-1].sum()
    layer: list[SparsePolynomial] = []
    for weights in _gradings(basis, directions, len(exponents) > most):
        kept = np.ones(len(exponents), bool)
        for block in grading.blocks(exponents, weights):
            if len(block) <= most and exponents[block[-1]].sum() == degree:
                found, leading = _equations(points, exponents[block], False)
                layer += found
                kept[block[leading]] = False
        exponents = exponents[kept]
    if len(exponents) > most:
        return layer, False
    return layer + _equations(points, exponents, not basis and not layer)[0], True


def _gradings(basis: Sequence[SparsePolynomial], directions: Floats, too_many: bool) -> Iterator[Floats]:
    """The grading that is known so far. If the monomials are ``too_many``, the total degree is worth a try as well."""
    if basis or len(directions):
        yield grading.weights(basis, directions)
    if too_many:
        yield np.ones(directions.shape[1])


def _equations(points: Floats, exponents: Integers, first: bool) -> tuple[list[SparsePolynomial], Mask]:
    """The echelon basis of the equations in some ascending monomials, and which monomials lead one.

    If they would be the ``first`` equations, signs of noise end the search.
    """
    dependence = Dependence.of(scaled_monomials(points[: len(exponents) + 2 * SPARE_ROWS], exponents).T)
    leading = dependence.remainders < ROUNDING
    others = np.sort(dependence.remainders[~leading])
    thin = exponents[-1].sum() == 1 and (others < _THINNEST).any()
    noisy = first and not leading.any() and (others[1:] > _NOISY_GAP * others[:-1]).any()
    if thin or noisy or not dependence.is_clear:
        raise _Unclear
    equations = [SparsePolynomial(exponents[vector != 0], vector[vector != 0]) for vector in dependence.vectors]
    if equations and not satisfy(equations, points).all():
        raise _Unclear
    return equations, leading


def satisfy(equations: Sequence[SparsePolynomial], points: Floats, typical: Floats | None = None) -> Mask:
    """Whether all the equations hold at each row, to within the rounding of their terms.

    ``typical`` are rows that show the usual size of the terms; by default they are the first of the points.
    """
    terms = np.vstack([f.exponents for f in equations])
    _, first, places = np.unique(monomial_keys(terms), return_index=True, return_inverse=True)
    coefficients = np.zeros((len(equations), len(first)))
    owners = np.repeat(range(len(equations)), [len(f) for f in equations])
    coefficients[owners, places] = np.concatenate([f.coefficients for f in equations])
    usual = _products(np.ascontiguousarray((points if typical is None else typical)[:_BLOCK].T), terms[first])
    floors = _NEAR_ORIGIN * np.median(np.abs(coefficients) @ np.abs(usual), axis=1, keepdims=True)
    holds = np.empty(len(points), bool)
    for start in range(0, len(points), _BLOCK):
        values = _products(np.ascontiguousarray(points[start : start + _BLOCK].T), terms[first])
        with np.errstate(invalid="ignore"):
            excess = np.abs(coefficients @ values) - ROUNDING * (np.abs(coefficients) @ np.abs(values) + floors)
        holds[start : start + _BLOCK] = (excess <= 0).all(axis=0)
    return holds


def scaled_monomials(points: Floats, exponents: Integers) -> Floats:
    """The (monomials, rows) values, with far rows scaled down so that they do not outweigh the others."""
    values = _products(np.ascontiguousarray(points.T), exponents)
    values /= np.maximum(np.abs(points).max(axis=1), 1) ** exponents[-1].sum()
    return values


def _products(columns: Floats, exponents: Integers) -> Floats:
    values = np.ones((len(exponents), columns.shape[1]))
    _multiply(values, exponents, columns)
    return values


@kernel
def _multiply(values: Floats, exponents: Integers, columns: Floats) -> None:
    for j in range(len(exponents)):
        for v in range(len(columns)):
            for _ in range(exponents[j, v]):
                for i in range(columns.shape[1]):
                    values[j, i] *= columns[v, i]
