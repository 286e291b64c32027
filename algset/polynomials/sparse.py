"""Polynomials with few terms in the user's own coordinates, and their zero sets."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Floats, Integers
from .system import Projection

# Newton's method takes at most this many steps towards a zero set.
_MOST_STEPS = 30
# An equation holds at a point if its value is below this share of its largest term, which is rounding error.
_ROUNDING = 1e-14
# A binary exponent below that of any product of floats. It stands for a factor of zero.
_ZERO_EXPONENT = -(2**14)


@dataclass(frozen=True, eq=False)
class SparsePolynomial:
    """The sum over terms t of ``coefficients[t]`` times the product over columns j of ``x[j] ** exponents[t, j]``.

    >>> ohm = SparsePolynomial(np.array([[1, 0, 0], [0, 1, 1]]), np.array([1.0, -1.0]))
    >>> ohm.degree, ohm(np.array([[7.0, 2.0, 3.0]]))
    (2, array([1.]))
    """

    exponents: Integers
    coefficients: Floats

    def __len__(self) -> int:
        return len(self.coefficients)

    @cached_property
    def degree(self) -> int:
        """The highest total degree of a term."""
        return int(self.exponents.sum(axis=1).max())

    @cached_property
    def columns(self) -> Integers:
        """The indices of the columns that appear in some term."""
        return np.flatnonzero(self.exponents.any(axis=0))

    def __call__(self, points: Floats) -> Floats:
        """Return the value at each of some (points, columns) rows."""
        terms, _, shifts = self.scaled_terms(points)
        return np.ldexp(terms.sum(axis=1), shifts)

    def gradients(self, points: Floats) -> Floats:
        """Return the (points, columns) partial derivatives."""
        _, gradients, shifts = self.scaled_terms(points)
        return np.ldexp(gradients, shifts[:, None])

    def scaled_terms(self, points: Floats) -> tuple[Floats, Floats, Integers]:
        """Return the (points, terms) terms and the (points, columns) gradient, each row divided by ``2 ** shift``.

        The (points,) shifts are returned last. They bring each row's largest term near one, so that nothing overflows
        whatever the units are. Only the columns that appear in the polynomial are read.
        """
        cells, own = points.T[self.columns], self.exponents[:, self.columns]
        terms, shifts = _scaled_products(cells, own, self.coefficients, len(self))
        gradients = np.zeros(points.shape[::-1])
        with np.errstate(all="ignore"):
            gradients[self.columns] = own.T.astype(float) @ terms / cells
        # Dividing by the cells is much faster than evaluating the derivatives, which only rows with zeros need.
        rows = np.flatnonzero(~cells.all(axis=0))
        if len(rows):
            derivatives = _scaled_products(cells[:, rows], *self._terms_and_derivatives, len(self))[0][len(self) :]
            gradients[np.ix_(self.columns, rows)] = np.add.reduceat(derivatives, self._first_derivatives)
        return terms.T, gradients.T, shifts

    def in_columns(self, columns: Integers, count: int) -> "SparsePolynomial":
        """Return the same polynomial in a table of ``count`` columns, among which its own have these indices."""
        exponents = np.zeros((len(self), count), np.intp)
        exponents[:, columns] = self.exponents
        return SparsePolynomial(exponents, self.coefficients)

    @cached_property
    def _terms_and_derivatives(self) -> tuple[Integers, Floats]:
        """The exponents and coefficients of the terms, followed by those of each partial derivative in turn."""
        own = self.exponents[:, self.columns]
        columns, terms = np.nonzero(own.T)
        lowered = own[terms] - np.eye(own.shape[1], dtype=np.intp)[columns]
        return np.vstack([own, lowered]), np.r_[self.coefficients, self.coefficients[terms] * own[terms, columns]]

    @cached_property
    def _first_derivatives(self) -> Integers:
        counts = np.count_nonzero(self.exponents[:, self.columns], axis=0)
        return np.cumsum(counts) - counts


def _scaled_products(cells: Floats, exponents: Integers, factors: Floats, leading: int) -> tuple[Floats, Integers]:
    """Evaluate terms at (columns, points) cells, in units of the power of two near the largest of the ``leading`` ones.

    Mantissas and binary exponents are multiplied apart, so that no product overflows or loses a digit.
    """
    mantissas, powers = np.frexp(cells)
    powers[mantissas == 0] = _ZERO_EXPONENT
    factor_mantissas, factor_powers = np.frexp(factors)
    products = np.repeat(factor_mantissas[:, None], cells.shape[1], axis=1)
    for column, own in zip(mantissas, exponents.T, strict=True):
        for power in range(own.max()):
            products[own > power] *= column
    binary = (exponents.astype(float) @ powers + factor_powers[:, None]).astype(np.int32)
    shifts = binary[:leading].max(axis=0)
    shifts[shifts < _ZERO_EXPONENT // 2] = 0
    with np.errstate(over="ignore"):
        return np.ldexp(products, binary - shifts), shifts


@dataclass(frozen=True, eq=False)
class SparseSystem:
    """The common zeros of some sparse polynomials in the user's coordinates.

    ``rank`` is the rank of their Jacobian on the set, which is less than their number if the set is no complete
    intersection. The reading names are those of ``System``.

    >>> hyperbola = SparseSystem((SparsePolynomial(np.array([[1, 1], [0, 0]]), np.array([1.0, -1.0])),), rank=1)
    >>> hyperbola.kind, hyperbola.descend(np.array([[1.1, 1.1]])).feet.round(3)
    ((1, (2,)), array([[1., 1.]]))
    """

    equations: tuple[SparsePolynomial, ...]
    rank: int

    @property
    def codimension(self) -> int:
        return self.rank

    @property
    def dimension(self) -> int:
        return self.equations[0].exponents.shape[1] - self.rank

    @property
    def degrees(self) -> tuple[int, ...]:
        """The degrees of the equations in ascending order, which need not be the order of ``equations``."""
        return tuple(sorted(equation.degree for equation in self.equations))

    @property
    def degree(self) -> int:
        """The highest degree of an equation."""
        return self.degrees[-1]

    @property
    def kind(self) -> tuple[int, tuple[int, ...]]:
        """The dimension, and the degrees of the equations."""
        return self.dimension, self.degrees

    def values(self, points: Floats) -> Floats:
        """Return the (points, equations) values."""
        return np.column_stack([equation(points) for equation in self.equations])

    def jacobians(self, points: Floats) -> Floats:
        """Return the (points, equations, columns) derivatives."""
        return np.stack([equation.gradients(points) for equation in self.equations], axis=1)

    def descend(
        self,
        points: Floats,
        starts: Floats | None = None,
        tolerance: float = 1e-4,
        cutoff: float = np.inf,
        deviations: Callable[[Floats], Floats] = np.ones_like,
    ) -> Projection:
        """Project points onto the set by Newton's method from ``starts``, by default the points themselves.

        Distances are Euclidean unless ``deviations`` maps rows to the standard deviations of their cells. They are
        then counted in those, and a cell without noise does not move. The descent ends when a step is below
        ``tolerance`` times the distance. Distances above ``cutoff`` are first-order only, and a point that reaches no
        zero is infinitely far.
        """
        feet = np.array(points if starts is None else starts, float)
        distances, slopes = np.full(len(points), np.inf), np.zeros(len(points))
        active = np.arange(len(points))
        with np.errstate(all="ignore"):
            for _ in range(_MOST_STEPS):
                targets, current = points[active], feet[active]
                units = deviations(current)
                values, jacobians, slopes[active] = self._linearised(current, units)
                offsets = np.where(units > 0, (targets - current) / units, 0)
                moves = self._shortest_moves(jacobians, values + np.einsum("pec,pc->pe", jacobians, offsets))
                lengths = np.linalg.norm(moves, axis=1)
                feet[active] = targets - moves * units
                steps = np.linalg.norm(moves - offsets, axis=1)
                resolution = _ROUNDING * np.abs(jacobians * np.where(units > 0, current / units, 0)[:, None])
                done = (steps <= tolerance * lengths + resolution.sum(axis=(1, 2))) | (lengths > cutoff)
                distances[active[done]] = lengths[done]
                active = active[~done & np.isfinite(lengths)]
                if not len(active):
                    break
        lost = ~np.isfinite(distances)
        feet[lost] = points[lost]
        return Projection(feet, distances, slopes)

    def _linearised(self, points: Floats, units: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the values and Jacobians with each gradient scaled to length one, and the Jacobians' own norms."""
        values, jacobians, slopes = [], [], np.zeros(len(points))
        for equation in self.equations:
            terms, gradients, shifts = equation.scaled_terms(points)
            gradients = gradients * units
            lengths = np.linalg.norm(gradients, axis=1)
            sums = terms.sum(axis=1)
            values.append(np.where(sums == 0, 0, sums / lengths))
            jacobians.append(gradients / np.where(lengths > 0, lengths, 1)[:, None])
            slopes = np.hypot(slopes, np.ldexp(lengths, shifts))
        return np.column_stack(values), np.stack(jacobians, axis=1), slopes

    def _shortest_moves(self, jacobians: Floats, values: Floats) -> Floats:
        """Return the shortest vectors that the Jacobians, cut to the system's rank, map to the values."""
        if len(self.equations) == 1:
            return jacobians[:, 0] * values
        left, strengths, right = np.linalg.svd(np.nan_to_num(jacobians), full_matrices=False)
        along = np.einsum("pe,per->pr", values, left[..., : self.rank]) / np.maximum(strengths[:, : self.rank], 1e-15)
        return np.einsum("pr,prc->pc", along, right[:, : self.rank])
