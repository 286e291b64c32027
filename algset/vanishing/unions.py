"""The irreducible components of floating-point rows that are exact but for rounding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..polynomials.arrays import Floats, Mask
from ..polynomials.monomials import monomial_count
from ..polynomials.sparse import SparsePolynomial
from .dependence import SPARE_ROWS
from .samples import SampledIdeal, sampled_ideal, satisfy
from .short_sums import short_sums

# Short sums are sought at so many rows at a time: once while the rows may be noisy, and later up to so many times.
_PROBED, _PATIENCE = 3, 3
# A coefficient counts as a fraction if it is this close to one with at most this denominator. One in 3,000 real
# numbers is. The fractions only sort the rows, whose own equations are then found anew.
_CLOSE, _LARGEST_DENOMINATOR = 1e-9, 1000
# About a second's worth of steps for the minimal primes.
_STEPS = 10_000
# Equations above the degree bound, which show that rows do not fill a set, are sought among so many monomials.
_MOST_ABOVE_BOUND = 1500


@dataclass(frozen=True, eq=False)
class SampledComponent:
    """The ``ideal`` of some of the rows. Unless it is ``irreducible``, algebra could not show that it is no union."""

    ideal: SampledIdeal
    irreducible: bool


def split_ideal(points: Floats, ideal: SampledIdeal, bound: int) -> list[SampledComponent]:
    """The components of distinct rows in random order, given their ideal up to a degree."""
    groups = rows_of_primes(ideal.system.equations, points)
    if groups is None:
        return [SampledComponent(ideal, False)]
    if groups[0].all():
        return _smaller_components(points, ideal, bound) or [SampledComponent(ideal, True)]
    found, left = list[SampledComponent](), np.ones(len(points), bool)
    for on in groups:
        found += _components(points[on & left], bound)
        left &= ~on
    return found


def _smaller_components(points: Floats, ideal: SampledIdeal, bound: int) -> list[SampledComponent]:
    """The components of the rows of an irreducible set, if they all have a lower dimension than it; otherwise none.

    Up to the degree bound, a union can have just the equations of one larger irreducible set around it.
    """
    for on in _parts(points, ideal, bound):
        if SPARE_ROWS < on.sum() < len(points) - SPARE_ROWS:
            inside, outside = _components(points[on], bound), _components(points[~on], bound)
            smaller = all(each.ideal.system.rank > ideal.system.rank for each in inside + outside)
            return inside + outside if inside and outside and smaller else []
    return []


def _parts(points: Floats, ideal: SampledIdeal, bound: int) -> Iterator[Mask]:
    """Groups of rows that may satisfy more equations than the ideal of all the rows has.

    Dense equations show through their products, which have up to twice the degree. Sparse ones show at a single row.
    """
    degree = 2 * bound
    while degree > bound and monomial_count(points.shape[1], degree) > _MOST_ABOVE_BOUND:
        degree -= 1
    wider = sampled_ideal(points, degree) if degree > bound else None
    if wider is not None and wider.system.rank > ideal.system.rank:
        yield from rows_of_primes(wider.system.equations, points) or []
    for f in short_sums(points[:1], bound):
        yield satisfy([f], points)


def rows_of_primes(equations: Sequence[SparsePolynomial], points: Floats) -> list[Mask] | None:
    """The rows on each component of the equations' zeros, the most first; None if algebra cannot find those."""
    primes = _minimal_primes(equations)
    return None if primes is None else sorted((satisfy(prime, points) for prime in primes), key=np.sum, reverse=True)


def sparse_components(points: Floats, bound: int) -> list[SampledComponent]:
    """The components of rows that share no equation, but fall into groups that each satisfy a short sum.

    The last group needs no short sum, since its rows are then alone.
    """
    found = list[SampledComponent]()
    while True:
        on = _on_a_short_sum(points, bound, _PATIENCE if found else 1)
        if on is None:
            return found
        found += _components(points[on], bound)
        points = points[~on]
        last = _components(points, bound)
        if last:
            return found + last


def _components(points: Floats, bound: int) -> list[SampledComponent]:
    ideal = sampled_ideal(points, bound) if len(points) > SPARE_ROWS else None
    return [] if ideal is None else split_ideal(points, ideal, bound)


def _on_a_short_sum(points: Floats, bound: int, tries: int) -> Mask | None:
    """The rows that satisfy a short sum which vanishes at one of the first rows, if they are more than a few."""
    if len(points) <= SPARE_ROWS:
        return None
    for rows in np.split(points[: tries * _PROBED], tries):
        for f in short_sums(rows, bound):
            on = satisfy([f], points)
            if on.sum() > SPARE_ROWS:
                return on
    return None


def _minimal_primes(equations: Sequence[SparsePolynomial]) -> list[list[SparsePolynomial]] | None:
    """The generators of each minimal prime over Q; None if the coefficients are not fractions, or it takes too long."""
    if all(f.degree == 1 for f in equations):
        return [list(equations)]
    fractions = [_as_fractions(f.coefficients) for f in equations]
    if not all(fractions):
        return None
    from flint import fmpq

    from ..exact.arithmetic import ring
    from ..exact.budget import BudgetExceeded, counting
    from ..exact.groebner.flint_ideal import FlintIdeal
    from ..exact.primes.minimal import minimal_primes

    columns = equations[0].exponents.shape[1]
    generators = [
        ring(columns).from_dict(
            {tuple(m): fmpq(*c.as_integer_ratio()) for m, c in zip(f.exponents.tolist(), own, strict=True)}
        )
        for f, own in zip(equations, fractions, strict=True)
    ]
    try:
        with counting(_STEPS):
            primes = [model.prime.generators for model in minimal_primes(FlintIdeal(generators, columns))]
    except BudgetExceeded:
        return None
    return [
        [SparsePolynomial(np.array(f.monoms(), np.intp), np.array([float(c) for c in f.coeffs()])) for f in prime]
        for prime in primes
    ]


def _as_fractions(coefficients: Floats) -> list[Fraction]:
    """The coefficients over the smallest of them, as simple fractions; none unless all are such."""
    ratios = coefficients / np.abs(coefficients).min()
    fractions = [Fraction(ratio).limit_denominator(_LARGEST_DENOMINATOR) for ratio in ratios.tolist()]
    return fractions if np.abs(np.array(fractions, float) - ratios).max() < _CLOSE else []
