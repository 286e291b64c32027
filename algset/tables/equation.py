"""One equation among the columns of a table, with the noise that decides which rows obey it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.column_noise import ColumnNoise
from ..polynomials.arrays import Floats, Integers, Mask
from ..polynomials.sparse import SparsePolynomial

# A row obeys an equation if it is within this many standard deviations. Gaussian noise exceeds that in fewer than one
# row in a million, so a large clean table has no violations.
GATE = 5.0
# Arithmetic leaves errors of up to this share of the terms, in the table's own making and here.
_ARITHMETIC = 2e-15
_VARIANCE_STEPS = 20


@dataclass(frozen=True, eq=False)
class Equation:
    """A ``polynomial`` and the ``noise`` of its cells. Its methods take whole rows, and read its own columns only."""

    polynomial: SparsePolynomial
    noise: ColumnNoise

    @property
    def columns(self) -> Integers:
        return self.polynomial.columns

    @cached_property
    def compact(self) -> "Equation":
        """The same equation in a table that has its own columns and no others."""
        exponents = self.polynomial.exponents[:, self.columns]
        return Equation(SparsePolynomial(exponents, self.polynomial.coefficients), self.noise.take(self.columns))

    def linearised(self, rows: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the (rows, terms) terms, the gradients in its own columns, and the standard deviation of each value.

        The three share an arbitrary factor in each row.
        """
        cells = rows[:, self.columns]
        terms, gradients, _ = self.compact.polynomial.scaled_terms(cells)
        spreads = np.linalg.norm(gradients * self.compact.noise.deviations(cells), axis=1)
        return terms, gradients, spreads + _ARITHMETIC * np.abs(terms).sum(axis=1) + 1e-300

    def scores(self, rows: Floats) -> Floats:
        """Return each row's signed first-order distance in standard deviations, or NaN if it lacks a cell."""
        with np.errstate(all="ignore"):
            terms, _, spreads = self.linearised(rows)
            return terms.sum(axis=1) / spreads

    def holds(self, rows: Floats) -> Mask:
        return np.abs(self.scores(rows)) <= GATE

    def deviations_in(self, rows: Floats, column: int) -> Floats:
        """Return the standard deviation of the value that the equation gives to one of its columns, in each row."""
        with np.errstate(all="ignore"):
            _, gradients, spreads = self.linearised(rows)
            return spreads / np.abs(gradients[:, np.searchsorted(self.columns, column)])

    def roots(self, rows: Floats, column: int) -> Floats:
        """Return the (rows, degree) real values of one column that solve the equation, given the other cells.

        NaN stands in for a root that is complex or undefined.
        """
        powers, filled = self.polynomial.exponents[:, column], rows[:, self.columns]
        filled[:, self.columns == column] = 1
        degree = powers.max()
        with np.errstate(all="ignore"):
            coefficients = self.compact.polynomial.scaled_terms(filled)[0] @ np.eye(degree + 1)[powers]
            monic = coefficients[:, :-1] / coefficients[:, -1:]
        defined = np.isfinite(monic).all(axis=1)
        companions = np.tile(np.eye(degree, k=-1), (defined.sum(), 1, 1))
        companions[:, :, -1] = -monic[defined]
        values = np.linalg.eigvals(companions) if degree > 1 else companions[:, 0]
        roots = np.full(monic.shape, np.nan)
        roots[defined] = np.where(np.abs(values.imag) <= 1e-7 * np.abs(values), values.real, np.nan)
        return roots + 0.0

    def nearest_root(self, rows: Floats, column: int) -> Floats:
        """Return the root in one column that is nearest to each row's own cell, or NaN if there is none."""
        roots = self.roots(rows, column)
        gaps = np.nan_to_num(np.abs(roots - rows[:, [column]]), nan=np.inf)
        return roots[np.arange(len(rows)), gaps.argmin(axis=1)]


def with_fitted_noise(polynomial: SparsePolynomial, rows: Floats, floor: ColumnNoise) -> Equation:
    """Return the equation with the absolute and relative noise of each column that best explains some rows' residuals.

    The variances add to the ``floor``. They are found by multiplicative updates (Zhou, Hu, Zhou and Lange 2019).
    """
    own = polynomial.columns
    # A row in which every term is zero obeys the equation exactly, and would make the noise of the others seem smaller.
    telling = ((rows[:, None, own] != 0) | (polynomial.exponents[:, own] == 0)).all(axis=2).any(axis=1)
    rows = rows[telling] if telling.any() else rows
    terms, gradients, least = Equation(polynomial, floor).linearised(rows)
    squares = terms.sum(axis=1) ** 2
    parts = np.hstack([gradients, gradients * rows[:, own]])
    units = np.abs(parts).max(axis=0) + 1e-300
    parts = (parts / units) ** 2
    variances = squares.mean() / (parts.mean(axis=0) + 1e-300) / parts.shape[1] * parts.any(axis=0)
    for _ in range(_VARIANCE_STEPS):
        totals = parts @ variances + least**2 + 1e-100
        variances *= (squares / totals**2) @ parts / ((1 / totals) @ parts + 1e-300)
    absolute, relative = floor.absolute.copy(), floor.relative.copy()
    extra = (np.sqrt(variances) / units).reshape(2, -1)
    absolute[own], relative[own] = np.hypot(absolute[own], extra[0]), np.hypot(relative[own], extra[1])
    return Equation(polynomial, ColumnNoise(floor.step, absolute, relative))


def collected(exponents: Integers, coefficients: Floats, tolerance: float = 1e-9) -> SparsePolynomial:
    """Return a polynomial with like terms added, in their first order, and without a factor that all terms share.

    Terms cancel if their sum is below ``tolerance`` times their size.
    """
    sums: dict[tuple[int, ...], list[float]] = {}
    for term, coefficient in zip(exponents.tolist(), coefficients.tolist(), strict=True):
        sums.setdefault(tuple(term), []).append(coefficient)
    kept = {term: sum(parts) for term, parts in sums.items() if abs(sum(parts)) > tolerance * max(map(abs, parts))}
    terms = np.array(list(kept), np.intp).reshape(len(kept), exponents.shape[1])
    return SparsePolynomial(terms - terms.min(axis=0) if len(terms) > 1 else terms, np.array(list(kept.values())))
