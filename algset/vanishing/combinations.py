"""The combinations of some given polynomials that vanish on rows, at a cost that depends on those polynomials alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh, qr

from ..polynomials.arrays import Floats, Integers
from ..polynomials.sparse import SparsePolynomial, SparseSystem
from .dependence import CLEAR, Dependence
from .generators import jacobian_rank
from .modular import SURPLUS
from .samples import column_units, in_units, satisfy, scaled_monomials
from .staircase import monomial_keys

# Noisy equations stand out if the next best combination is this many times as far from the rows.
_GAP = 3.0
# The rows are weighted anew so many times, by the gradients of the equations so far.
_ROUNDS = 4
# Gradients below this quantile are those of rows near singular points, whose weights are capped.
_NEAR_SINGULAR = 0.1
# A term stays if its coefficient is so many standard errors from zero.
_SIGNIFICANT = 4.0
# Noisy gradients are dependent if what is left of them is below this share.
_NOISY_RANK = 0.05


class Terms(NamedTuple):
    """Polynomials as the rows of a ``table`` in echelon form, over monomials whose ``exponents`` ascend by degree."""

    exponents: Integers
    table: Floats

    def polynomial(self, weights: Floats) -> SparsePolynomial:
        """The combination with these weights."""
        coefficients = weights @ self.table
        return SparsePolynomial(self.exponents[coefficients != 0], coefficients[coefficients != 0])

    def over(self, units: Floats) -> "Terms":
        """The same polynomials, up to factors, of the columns divided by their ``column_units``."""
        powers = self.exponents @ np.log2(units).astype(int)
        largest = np.where(self.table != 0, powers, powers.min()).max(axis=1, keepdims=True)
        return Terms(self.exponents, np.ldexp(self.table, powers - largest))


def vanishing_combinations(terms: Terms, points: Floats) -> SparseSystem | None:
    """Minimal generators among the combinations that vanish to rounding error; None if there are none."""
    units = column_units(points)
    terms, points = terms.over(units), points / units
    if len(points) < len(terms.table) - 1 + SURPLUS:
        return None
    dependence = Dependence.of((terms.table @ scaled_monomials(points, terms.exponents)).T)
    equations = [terms.polynomial(vector) for vector in dependence.vectors]
    if not equations or not dependence.is_clear or not satisfy(equations, points).all():
        return None
    generators = _without_multiples(equations, terms.exponents)
    return SparseSystem(tuple(in_units(f, units) for f in generators), jacobian_rank(generators, points))


def _without_multiples(equations: Sequence[SparsePolynomial], exponents: Integers) -> list[SparsePolynomial]:
    """Those of some equations, by ascending degree, that are no sums of multiples of the earlier ones."""
    keys = np.sort(monomial_keys(exponents))
    kept, multiples = [], np.empty((len(keys), 0))
    for f in equations:
        shifts = exponents[(exponents >= f.exponents[-1]).all(axis=1)] - f.exponents[-1]
        products = monomial_keys(shifts)[:, None] + monomial_keys(f.exponents)
        products = products[np.isin(products, keys).all(axis=1)]
        own = np.zeros((len(keys), len(products)))
        own[np.searchsorted(keys, products), np.arange(len(products))[:, None]] = f.coefficients
        own /= np.abs(f.coefficients).max()
        # The monomials ascend, so the first multiple is the equation itself.
        if np.abs(own[:, 0] - multiples @ np.linalg.lstsq(multiples, own[:, 0])[0]).max() > CLEAR:
            kept.append(f)
            multiples = np.hstack([multiples, own])
    return kept


def nearest_combinations(terms: Terms, points: Floats, deviations: Floats, least: int) -> SparseSystem | None:
    """The ``least`` or more combinations that pass far closer to noisy rows than any others; None if there are none.

    ``deviations`` is each column's noise, up to a common factor. Closeness is the sum of squared values over that of
    squared gradients (Taubin 1991), with each row weighted so that this becomes its first-order distance.
    """
    units = column_units(points)
    terms, points, deviations = terms.over(units), points / units, deviations / units
    count = len(terms.table)
    if len(points) < 2 * count or count <= least:
        return None
    values, gradients = _values_and_gradients(terms, points)
    gradients *= deviations / deviations.max()
    vectors, gap, weights = _closest(values, gradients, range(least, max(count // 2, least) + 1))
    if gap < _GAP:
        return None
    weighted = values * np.sqrt(weights)[:, None]
    # In echelon form each equation has a term of its own, and the pivoting picks terms that are surely there.
    leads = qr((vectors * np.linalg.norm(weighted, axis=0)[:, None]).T, mode="r", pivoting=True)[1][: vectors.shape[1]]
    equations = []
    for lead in leads:
        kept = np.sort(np.append(_significant(weighted, lead, np.setdiff1d(range(count), leads)), lead))
        combination = np.zeros(count)
        combination[kept] = _closest(values[:, kept], gradients[:, kept], range(1, 2))[0][:, 0]
        equations.append(terms.polynomial(combination))
    # With errors in their coefficients, more equations than the codimension have no common zeros near the rows.
    if jacobian_rank(equations, points, _NOISY_RANK) < len(equations):
        return None
    return SparseSystem(tuple(in_units(f, units) for f in equations), len(equations))


def _closest(values: Floats, gradients: Floats, numbers: range) -> tuple[Floats, float, Floats]:
    """The (terms, equations) closest combinations, how many times farther the next one is, and the rows' weights.

    Their number is that among ``numbers`` after which the gap is widest.
    """
    count = values.shape[1]
    weights = 1 / (np.square(gradients).sum(axis=(1, 2)) + 1e-300)
    for _ in range(_ROUNDS):
        whitener = np.linalg.inv(qr(values * np.sqrt(weights)[:, None], mode="r")[0][:count])
        slopes = (gradients.transpose(0, 2, 1) * np.sqrt(weights)[:, None, None]).reshape(-1, count) @ whitener
        steepness, vectors = eigh(slopes.T @ slopes)
        steepness = np.append(np.abs(steepness[::-1]), 0) + 1e-300
        gaps = np.sqrt(steepness[:-1] / steepness[1:])
        number = max(numbers, key=lambda number: gaps[number - 1])
        closest = whitener @ vectors[:, ::-1][:, :number]
        squares = np.square(gradients.transpose(0, 2, 1) @ closest).sum(axis=(1, 2))
        weights = 1 / (squares + np.quantile(squares, _NEAR_SINGULAR))
    return closest, float(gaps[number - 1]), weights


def _significant(values: Floats, target: int, others: Integers) -> Integers:
    """Those of the other columns that a regression of the target column keeps, by backward elimination."""
    inverse = np.linalg.inv(qr(values[:, others], mode="r")[0][: len(others)])
    covariance = inverse @ inverse.T
    coefficients = np.linalg.lstsq(values[:, others], values[:, target])[0]
    variance = np.square(values[:, others] @ coefficients - values[:, target]).sum() / (len(values) - len(others))
    while len(others):
        scores = coefficients**2 / (variance * covariance.diagonal())
        weakest = scores.argmin()
        if scores[weakest] > _SIGNIFICANT**2:
            break
        effects, kept = covariance[weakest] / covariance[weakest, weakest], np.arange(len(others)) != weakest
        coefficients = (coefficients - effects * coefficients[weakest])[kept]
        covariance = (covariance - np.outer(effects, covariance[weakest]))[np.ix_(kept, kept)]
        others = others[kept]
    return others


def _values_and_gradients(terms: Terms, points: Floats) -> tuple[Floats, Floats]:
    """The (points, terms) values and the (points, terms, columns) derivatives."""
    polynomials = [terms.polynomial(weights) for weights in np.eye(len(terms.table))]
    return np.column_stack([f(points) for f in polynomials]), np.stack([f.gradients(points) for f in polynomials], 1)
