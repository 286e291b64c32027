"""The combinations of some given polynomials that vanish on rows, at a cost that depends on those polynomials alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh, qr, solve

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
        powers = self.exponents @ np.frexp(units)[1]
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
    if len(points) < 2 * count:
        return None
    values, gradients = _values_and_gradients(terms, points)
    gradients *= deviations / deviations.max()
    weights = 1 / (np.square(gradients).sum(axis=(1, 2)) + 1e-300)
    found = 0
    for _ in range(_ROUNDS):
        whitener = np.linalg.inv(qr(values * np.sqrt(weights)[:, None], mode="r")[0][:count])
        slopes = np.einsum("ptc,tk->pck", gradients * np.sqrt(weights)[:, None, None], whitener).reshape(-1, count)
        steepness, vectors = eigh(slopes.T @ slopes)
        steepness, vectors = steepness[::-1], whitener @ vectors[:, ::-1]
        gaps = np.sqrt(steepness[:-1] / np.abs(steepness[1:]))[: max(count // 2, least)]
        gaps[: least - 1] = 0
        found = found or int(gaps.argmax()) + 1
        squares = np.square(np.einsum("ptc,tk->pck", gradients, vectors[:, :found])).sum(axis=(1, 2))
        weights = 1 / (squares + np.quantile(squares, 0.1))
    if gaps[found - 1] < _GAP:
        return None
    leads = qr((vectors[:, :found] * np.linalg.norm(values, axis=0)[:, None]).T, mode="r", pivoting=True)[1][:found]
    equations = [terms.polynomial(vector) for vector in solve(vectors[leads, :found].T, vectors[:, :found].T)]
    return SparseSystem(tuple(in_units(f, units) for f in equations), jacobian_rank(equations, points, _NOISY_RANK))


def _values_and_gradients(terms: Terms, points: Floats) -> tuple[Floats, Floats]:
    """The (points, terms) values and the (points, terms, columns) derivatives."""
    polynomials = [terms.polynomial(weights) for weights in np.eye(len(terms.table))]
    return np.column_stack([f(points) for f in polynomials]), np.stack([f.gradients(points) for f in polynomials], 1)
