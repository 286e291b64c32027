"""How well points determine the coefficients of an equation with few terms, in the user's own coordinates."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import hypot, sqrt

import numpy as np

from ..fitting.neighbours import nearest, spread
from ..fitting.noise import gate, median, residual_pattern
from ..polynomials.arrays import Floats
from ..polynomials.sparse import SparsePolynomial, SparseSystem
from .covariance import EPSILON, PATTERN_POINTS, RESOLUTION, is_misfit
from .terms import Powers, as_sparse, from_sparse

# Rows whose residuals are beyond this many standard deviations take no part.
_STRAY = 5.0
_NEIGHBOURS = 6


@dataclass(frozen=True, eq=False)
class TermEstimate:
    """An equation with given terms, as a weighted regression of those terms at the feet of its points.

    Changes and errors of coefficients are relative, so that nothing overflows whatever the columns' units are. The
    largest term is held fixed.

    Attributes
    ----------
    terms : dict
        The given coefficient of each monomial, by falling degree.
    step : (terms,) array
        The relative change that makes each coefficient the least-squares one.
    root : (terms, terms - 1) array
        The covariance of the relative errors is ``root @ root.T``.
    sizes : (terms,) array
        The root mean square of each term, in standard deviations of the equation's value.
    residuals : (rows,) array
        The least-squares residuals, in those standard deviations.
    feet : (rows, columns of the equation) array
        The points of the set at which the residuals were measured.
    error : float
        The standard error of the mean residual, which is at least the rounding error of floating point.
    only_rounded : bool
        Whether the rounding of the cells explains all the residuals.
    """

    terms: dict[Powers, float]
    step: Floats
    root: Floats
    sizes: Floats
    residuals: Floats
    feet: Floats
    error: float
    only_rounded: bool = False

    @classmethod
    def of(
        cls,
        polynomial: SparsePolynomial,
        points: Floats,
        deviations: Callable[[Floats], Floats],
        only_rounded: bool = False,
    ) -> "TermEstimate":
        """Estimate an equation from rows near it. ``deviations`` maps rows to the standard deviations of their cells.

        The deviations weigh the rows, and need only be about right: the errors are measured from the residuals.
        """
        terms = from_sparse(polynomial)
        design, residuals, feet = _linearised(as_sparse(terms, points.shape[1]), points, deviations)
        count, free = len(residuals), len(terms) - 1
        if not free or count <= free:
            unknown = np.eye(len(terms))[:, 1:]
            return cls(terms, np.zeros(len(terms)), unknown, np.ones(len(terms)), residuals[:0], feet[:0], EPSILON)

        sizes = np.sqrt(np.mean(design**2, axis=0)) + 1e-300
        rounding = EPSILON * sizes.sum()
        others = np.delete(np.diag(1 / sizes), np.argmax(sizes), axis=1)
        # The ridge keeps the errors finite if the terms admit a second equation.
        left, strengths, right = np.linalg.svd(design @ others, full_matrices=False)
        inverse = others @ right.T / np.hypot(strengths, EPSILON * strengths[0] + 1e-300)
        step = -inverse @ (residuals @ left)
        residuals = residuals + design @ step
        noise = sqrt(residuals @ residuals / (count - free))

        # Where the weights do not suit the noise, White's sandwich estimate of the errors is the larger one.
        sandwich = np.linalg.norm(inverse @ (left.T * residuals), axis=1) / (np.linalg.norm(inverse, axis=1) + 1e-300)
        error = hypot(max(noise, sandwich.max()) / sqrt(count), rounding)
        return cls(terms, step, inverse * error * sqrt(count), sizes, residuals, feet, error, only_rounded)

    @property
    def freedom(self) -> int:
        """The degrees of freedom of the residuals."""
        return max(len(self.residuals) - self.root.shape[1], 1)

    def at_least_squares(self) -> "TermEstimate":
        """Return the estimate with the coefficients that fit its rows best in place of the given ones."""
        values = np.array(list(self.terms.values())) * (1 + self.step)
        return replace(self, terms=dict(zip(self.terms, values.tolist(), strict=True)), step=np.zeros(len(values)))

    @cached_property
    def is_misfit(self) -> bool:
        """Whether neighbouring rows share their residuals, so that the equation only approximates them."""
        if not len(self.residuals) or self.residuals.std() <= RESOLUTION * self.sizes.max():
            return False
        rows = spread(len(self.feet), PATTERN_POINTS)
        feet, distinct = np.unique(self.feet[rows], axis=0, return_index=True)
        if len(feet) <= _NEIGHBOURS:
            return False
        ranks = feet.argsort(axis=0).argsort(axis=0).astype(float)
        neighbours = nearest(ranks, ranks, _NEIGHBOURS, np.arange(len(ranks))).indices
        residuals = self.residuals[rows[distinct], None]
        return is_misfit(residual_pattern(residuals, np.zeros_like(residuals), 1, neighbours))


def _linearised(
    polynomial: SparsePolynomial, points: Floats, deviations: Callable[[Floats], Floats]
) -> tuple[Floats, Floats, Floats]:
    """Return the terms at each row's foot and the row's residual, both in standard deviations, and the feet.

    Strays are left out, and so are rows at which every term vanishes.
    """
    feet = SparseSystem((polynomial,), 1).descend(points, tolerance=1e-3, deviations=deviations).feet
    terms, gradients, _ = polynomial.scaled_terms(feet)
    values = terms.sum(axis=1) + np.einsum("pc,pc->p", gradients, points - feet)
    rounding = EPSILON * np.abs(terms).sum(axis=1)
    spreads = np.hypot(np.linalg.norm(gradients * deviations(feet), axis=1), rounding)
    kept = (rounding > 0) & np.isfinite(spreads) & np.isfinite(values)
    if kept.any():
        # A sum of rounded cells is exact in most rows, and the others are no strays.
        noise = max(median(np.abs(values[kept]) / spreads[kept]) / gate(1, 0.5), 1)
        kept &= np.abs(values) <= _STRAY * np.maximum(noise * spreads, rounding)
    return terms[kept] / spreads[kept, None], values[kept] / spreads[kept], feet[kept][:, polynomial.columns]
