"""A system rewritten over the user's own monomials, in reduced echelon form.

Polynomials stay centred and scaled, but along the user's axes. Such a change of origin leaves the terms of top degree
alone, and the pivots are among those, so the form is the same as if the polynomials had been expanded first.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx
from scipy.linalg import blas, orth

from ..fitting.spectrum import ideal_basis
from ..polynomials.arrays import Floats, Integers
from ..polynomials.monomials import Monomials, monomial_count, monomials
from ..polynomials.system import Frame, System
from .terms import Powers

# The pivot is the first term that has this share of the largest. Small pivots make equations nearly parallel, which
# a lone equation need not fear. Neither share is a ratio that simple coefficients are likely to have.
PIVOT_SHARE, LONE_PIVOT_SHARE = 0.31, 0.007
# Where rewriting a polynomial cancels more than this, its coefficients are kept to twice the precision.
_CANCELLATION = 1e3


@dataclass(frozen=True, eq=False)
class Basis:
    """The monomials in the local variables u = x / 2^powers − offsets, where x is the user's ``columns``.

    The offsets are whole numbers, so going from u to x is exact. Points come divided by their units, as a system's do,
    and ``stretch`` turns them into x / 2^powers.
    """

    columns: Integers
    degree: int
    powers: Integers
    offsets: Floats
    stretch: Floats

    @classmethod
    def around(cls, frame: Frame, units: Floats, columns: Integers, degree: int) -> "Basis":
        """Return the basis for a set's frame. Each column is scaled by its own extent, except in a linear equation."""
        size = extent(frame)
        extents = np.maximum(np.linalg.norm(frame.axes[columns] * frame.scales, axis=1), 1e-15 * size)
        powers = np.ceil(np.log2((extents if degree > 1 else size) * units[columns] * 1.2)).astype(np.intp)
        stretch = np.ldexp(units[columns], -powers)
        return cls(columns, degree, powers, np.rint(frame.origin[columns] * stretch), stretch)

    @property
    def monomials(self) -> Monomials:
        return monomials(len(self.columns), self.degree)

    @property
    def levels(self) -> list[Integers]:
        """The monomials of each degree, the highest first."""
        return [_level(len(self.columns), degree) for degree in range(self.degree, -1, -1)]

    @cached_property
    def shift(self) -> Floats:
        """The matrix from coefficients in u to coefficients in x / 2^powers."""
        return self.monomials.substitution(np.column_stack([-self.offsets, np.eye(len(self.columns))]))

    def powers_of(self, index: int) -> Powers:
        """Return one of its monomials, over the user's columns."""
        pairs = zip(self.columns.tolist(), self.monomials.exponents[index].tolist(), strict=True)
        return tuple((column, power) for column, power in pairs if power)

    def coordinates(self, points: Floats) -> Floats:
        """Return the local variables of some points."""
        return points[:, self.columns] * self.stretch - self.offsets

    def gradients(self, coefficients: Floats, points: Floats) -> Floats:
        """Return the (points, columns) derivatives of a polynomial, per unit of true length."""
        lower = monomials(len(self.columns), self.degree - 1)(self.coordinates(points))
        return lower @ self.monomials.derivatives(coefficients[:, None])[0].T * self.stretch

    def exactly(self, coefficients: Floats) -> fmpq_mpoly:
        """Return the FLINT polynomial whose coefficients are the exact values of these floats."""
        return _polynomial(self.monomials, coefficients)


@dataclass(frozen=True, eq=False)
class Equation:
    """One generator, over a ``basis``. ``corrections`` is what its ``coefficients`` lost in rounding.

    It has the coefficient one at its ``pivot``, and none at its ``zeros``: the pivots of the ideal's other elements.
    ``directions`` is (monomials, count) and spans the changes that keep this so; None allows them all.
    """

    basis: Basis
    coefficients: Floats
    corrections: Floats
    pivot: int
    zeros: list[int]
    directions: Floats | None = None


def extent(frame: Frame) -> float:
    """Return the size of a set's points; for a single point, that of its coordinates."""
    return float(frame.scales.max(initial=0) or np.abs(frame.origin).max() or 1)


def echelon(system: System, units: Floats, directions: Floats | None = None) -> Iterator[Equation]:
    """Yield the generators by ascending degree, each reduced by the others and by the multiples of the lower ones.

    ``directions`` restricts how the system's polynomials may change, in the frame's monomials; so do its terms.
    """
    frame, lone = system.frame, len(system.kind[1]) == 1
    share = LONE_PIVOT_SHARE if lone else PIVOT_SHARE
    free = _free_columns(frame.axes, share)
    solved = np.setdiff1d(np.arange(len(frame.axes)), free)
    for column, slopes in zip(solved, np.linalg.solve(frame.axes[free].T, frame.axes[solved].T).T, strict=True):
        basis = Basis.around(frame, units, np.union1d(free, [column]), 1)
        yield _linear(basis, slopes, frame.origin, int(column))

    pivots: list[int] = []
    for degree in range(min(system.degrees, default=2), max(system.degrees, default=0) + 1):
        basis = Basis.around(frame, units, free, degree)
        forms, size = _forms(frame, basis), len(basis.monomials)
        change = basis.monomials.substitution(forms)
        known, new = _multiples(system, degree), system.coefficients[:size, np.array(system.degrees) == degree]
        inherited = _top_pivots(change @ known, known.shape[1] - len(pivots), basis, pivots, [], share)
        ideal = np.hstack([known, new])
        own = _top_pivots(change @ ideal, new.shape[1], basis, pivots, inherited, share)
        pivots = [*pivots, *inherited, *own]
        if not own:
            continue
        reduced = ideal @ np.linalg.pinv(change[pivots] @ ideal, rcond=0)
        local = change @ reduced
        allowed = frame.terms_up_to(degree) if directions is None else directions
        if allowed is not None:
            allowed = orth(change @ orth(allowed - reduced @ (change[pivots] @ allowed), 1e-9))
        for pivot in sorted(own):
            column = pivots.index(pivot)
            coefficients, corrections = local[:, column].copy(), np.zeros(size)
            coefficients[pivots] = np.array(pivots) == pivot
            if (np.abs(change) @ np.abs(reduced[:, column])).max() > _CANCELLATION * np.abs(reduced[:, column]).max():
                corrections = _corrections(basis, reduced[:, column], forms, coefficients)
            yield Equation(basis, coefficients, corrections, pivot, [p for p in pivots if p != pivot], allowed)


def as_fmpq(value: float) -> fmpq:
    """Return the exact value of a float."""
    return fmpq(*float(value).as_integer_ratio())


def _free_columns(axes: Floats, share: float) -> Integers:
    """Return the columns that are left when ``_pivots`` is run on the normals of a flat, from its few axes.

    After elimination, the squared norm of a column's row of normals is one minus its leverage among those left.
    """
    if not axes.size:
        return np.arange(0)
    rows, free = np.array(axes, order="F"), np.ones(len(axes), bool)
    squares = 1 - np.einsum("cs,cs->c", rows, rows)
    for _ in range(len(axes) - axes.shape[1]):
        pivot = int(np.argmax(free & (squares >= share**2 * squares[free].max())))
        free[pivot], norm, overlaps = False, np.sqrt(squares[pivot]), rows @ rows[pivot]
        squares -= (overlaps / norm) ** 2
        # This update, in place, makes the axes orthonormal on the columns that are left.
        rows = blas.dger(1 / (norm * (1 + norm)), overlaps * free, rows[pivot].copy(), a=rows, overwrite_a=True)
    return np.flatnonzero(free)


def _linear(basis: Basis, slopes: Floats, origin: Floats, column: int) -> Equation:
    """Return the equation that gives a column by its ``slopes`` along the free ones."""
    pivot = int(np.searchsorted(basis.columns, column))
    local = np.insert(-slopes, pivot, 1) / basis.stretch
    coefficients = np.r_[-local @ basis.coordinates(origin[None])[0], local] / local[pivot]
    return Equation(basis, coefficients, np.zeros(len(coefficients)), pivot + 1, [])


def _forms(frame: Frame, basis: Basis) -> Floats:
    """Return the frame's coordinates, on its own subspace, as rows over one and the local variables."""
    slopes = np.linalg.inv(frame.axes[basis.columns]) / basis.stretch / frame.scales[:, None]
    return np.column_stack([-slopes @ basis.coordinates(frame.origin[None])[0], slopes])


def _multiples(system: System, degree: int) -> Floats:
    """Return a basis of the multiples of the equations below this degree that stay within the frame's terms."""
    span, count = system.frame.span, sum(other < degree for other in system.degrees)
    if not count:
        return np.empty((monomial_count(span, degree), 0))
    terms = system.frame.terms_up_to(degree)
    if terms is None:
        lower = replace(system, coefficients=system.coefficients[:, :count], degrees=system.degrees[:count])
        return ideal_basis(lower, degree)
    multiples = np.empty((1, 0))
    for current in range(1, degree):
        own = system.coefficients[: monomial_count(span, current), np.array(system.degrees) == current]
        multiples = np.hstack([multiples, own]) if multiples.size else own
        if multiples.size:
            multiples = orth(monomials(span, current + 1).multiples(multiples), 1e-9)
    _, sines, combinations = np.linalg.svd(multiples - terms @ (terms.T @ multiples), full_matrices=False)
    return multiples @ combinations[sines < 1e-9].T


def _top_pivots(space: Floats, count: int, basis: Basis, lower: list[int], taken: list[int], share: float) -> list[int]:
    """Return ``count`` pivots of top degree besides those ``taken``, trying multiples of ``lower`` ones first."""
    if count <= 0:
        return []
    top = basis.levels[0]
    order = top[np.argsort(~np.isin(top, basis.monomials.raised[lower]), kind="stable")]
    leading = np.linalg.svd(space[order], full_matrices=False)[0][:, : len(taken) + count]
    first = [int(np.flatnonzero(order == pivot)[0]) for pivot in taken]
    return order[_pivots(leading, share, first)[len(taken) :]].tolist()


def _pivots(space: Floats, share: float, first: Sequence[int] = ()) -> list[int]:
    """Return as many independent rows as there are columns, by threshold pivoting. They begin with ``first``."""
    rows, chosen = space.copy(), list(first)
    for step in range(space.shape[1]):
        norms = np.linalg.norm(rows, axis=1)
        if step == len(chosen):
            chosen.append(int(np.argmax(norms >= share * norms.max())))
        direction = rows[chosen[step]] / norms[chosen[step]]
        rows -= np.outer(rows @ direction, direction)
    return chosen


def _level(variables: int, degree: int) -> Integers:
    return np.arange(monomial_count(variables, degree - 1), monomial_count(variables, degree))


def _corrections(basis: Basis, in_frame: Floats, forms: Floats, rounded: Floats) -> Floats:
    linear = monomials(len(basis.columns), 1)
    lost = basis.exactly(in_frame).compose(*(_polynomial(linear, form) for form in forms)) - basis.exactly(rounded)
    return np.array([float(lost[exponents]) for exponents in map(tuple, basis.monomials.exponents.tolist())])


def _polynomial(table: Monomials, coefficients: Floats) -> fmpq_mpoly:
    ring, rows = fmpq_mpoly_ctx.get(("x", table.exponents.shape[1]), "deglex"), np.flatnonzero(coefficients)
    terms = zip(table.exponents[rows].tolist(), coefficients[rows], strict=True)
    return ring.from_dict({tuple(exponents): as_fmpq(value) for exponents, value in terms})
