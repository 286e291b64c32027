"""A set whose equations are held as a few terms in the user's own coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..data.column_noise import ColumnNoise, read_rounding
from ..data.spreads import column_spreads
from ..equations.round_numbers import is_only_rounded
from ..equations.sources import TermEquations
from ..equations.term_estimate import TermEstimate
from ..equations.terms import RationalTerms, as_sparse, from_sparse
from ..fitting.shapes import Shape
from ..laws.law import LawDensity
from ..mixture.density import USUAL_TAILS, Density
from ..polynomials.arrays import Floats
from ..polynomials.monomials import monomial_count, monomials
from ..polynomials.sparse import SparsePolynomial, SparseSystem
from ..polynomials.system import Frame, Projection, System
from . import landmarks
from .sparse_density import SparseDensity
from .sparse_projection import ScaledSet

# A set is written over all monomials, for a picture, only if there are at most so many.
_MOST_MONOMIALS = 5000


@dataclass(frozen=True, eq=False)
class SparseRepresentation:
    """A ``Representation`` by a ``density`` and sampled ``points``, whose distances have the noise ``level``."""

    density: SparseDensity
    level: float
    points: Floats

    @property
    def system(self) -> SparseSystem:
        return self.density.model.system

    @property
    def kind(self) -> tuple[int, tuple[int, ...]]:
        return self.system.kind

    @property
    def noise(self) -> Any:
        return self.level if (self.density.metric == 1).all() else self.level * self.density.metric

    @property
    def column_noise(self) -> ColumnNoise:
        return self.density.model.noise

    @cached_property
    def zeros(self) -> ScaledSet:
        """The zero set, with the scales of its columns."""
        marginals = self.density.model.background.marginals
        origin = getattr(self.system.equations[0], "origin", np.zeros(len(marginals)))
        near_origin = np.abs(self.density.landmarks - origin).mean(axis=0)
        return ScaledSet(self.system, origin, np.where(origin == 0, [each.scale for each in marginals], near_origin))

    @cached_property
    def anchors(self) -> Floats:
        own = self.density.landmarks
        return np.vstack([own, self.redrawn(own, landmarks.ANCHORS_FOR_EACH - 1, np.random.default_rng(0))])

    @cached_property
    def feet(self) -> Floats:
        if not len(self.points):
            return self.density.landmarks
        likeliest = self.system.descend(self.points, deviations=self.column_noise.deviations).feet
        feet, reached = self.zeros.settle(likeliest)
        return np.where(reached[:, None], feet, likeliest)

    @property
    def offsets(self) -> Floats:
        feet = self.feet[: len(self.points)]
        deviations = self.column_noise.deviations(feet)
        return self.level * (self.points - feet) / np.where(deviations > 0, deviations, np.inf)

    @property
    def expandable(self) -> bool:
        return monomial_count(len(self.density.metric), self.system.degree) <= _MOST_MONOMIALS

    @cached_property
    def expanded(self) -> Density:
        columns, system = len(self.density.metric), self.system
        if not self.expandable:
            raise ValueError(
                f"This needs the equations over all monomials, and degree {system.degree} in {columns} columns has "
                f"{monomial_count(columns, system.degree):,}, above the limit of {_MOST_MONOMIALS:,}."
            )
        origin = self.zeros.origin
        scales = np.maximum(np.abs(self.density.landmarks - origin).max(axis=0), self.zeros.scales)
        corner = origin + scales
        places = {tuple(row): place for place, row in enumerate(monomials(columns, system.degree).exponents.tolist())}
        coefficients = np.zeros((len(places), len(system.equations)))
        for column, equation in zip(coefficients.T, self._by_degree(system.equations), strict=True):
            terms = equation.scaled_terms(corner[None])[0][0]
            column[[places[tuple(row)] for row in equation.exponents.tolist()]] = terms / np.linalg.norm(terms)
        frame = Frame(origin, np.eye(columns), corner - origin)
        dense = System(frame, coefficients, system.degrees, system.rank)
        return Density(dense, max(self.level, 1e-300), USUAL_TAILS, self.density.landmarks, system.codimension)

    def equations(self, columns: tuple[str, ...], shape: Shape | None, fractions: np.ndarray | None) -> TermEquations:
        # Each law is weighed by its own noise, so that a loose one does not blur an exact one.
        laws = getattr(self.density.model, "laws", ())
        noises = {law.polynomial: law.noise for law in laws}
        rounding, spreads = read_rounding(self.points), column_spreads(self.points)
        estimates = [
            TermEstimate.of(
                equation,
                self.points,
                noises.get(equation, self.column_noise).deviations,
                bool(laws) and is_only_rounded(equation, self.points, rounding, spreads),
            )
            for equation in self._by_degree(self.system.equations)
        ]
        return TermEquations(columns, estimates, fractions, self.density.approximate)

    def project(self, points: Floats) -> Projection:
        return self.zeros.project(points, self.anchors, self.density.metric)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        drawn = self.redrawn(self.feet, -(-count // len(self.feet)), rng)
        return rng.permutation(drawn)[:count]

    def redrawn(self, points: Floats, copies: int, rng: np.random.Generator) -> Floats:
        """Return so many random points of the set from the neighbourhood of each of some points.

        A draw that does not reach the set is replaced by another that did.
        """
        zeros = self.zeros
        feet, reached = zeros.settle(zeros.from_even(landmarks.near_each(zeros.even(points), copies, rng)))
        if reached.any():
            feet[~reached] = rng.choice(feet[reached], np.count_nonzero(~reached))
        return feet

    def even_coordinates(self, points: Floats) -> Floats:
        # Without the spreads, a column that varies little about a large value would not count.
        even, own = self.zeros.even(points), self.zeros.even(self.density.landmarks)
        return even / np.maximum(own.std(axis=0), 1e-9)

    def log_density(self, points: Floats) -> Floats:
        return self.density(points)

    def generator_values(self, points: Floats) -> Floats:
        values = []
        for equation in self._by_degree(self.system.equations):
            _, gradients, shifts = equation.scaled_terms(self.density.landmarks)
            slopes = np.ldexp(np.hypot.reduce(gradients * self.density.metric, axis=1), shifts - shifts.max())
            terms, _, own_shifts = equation.scaled_terms(points)
            slope = np.hypot.reduce(slopes) / np.sqrt(len(slopes))
            values.append(np.ldexp(terms.sum(axis=1) / slope, own_shifts - shifts.max()))
        return np.column_stack(values)

    def density_around(self, generators: Sequence[RationalTerms]) -> SparseDensity:
        model = self.density.model
        if not isinstance(model, LawDensity):
            return self.density
        exact = {frozenset(terms): as_sparse(terms, len(self.density.metric)) for terms in generators}
        laws = tuple(
            replace(law, polynomial=exact.get(frozenset(from_sparse(law.polynomial)), law.polynomial))
            for law in model.laws
        )
        moved = replace(self, density=replace(self.density, model=replace(model, laws=laws)))
        return replace(moved.density, landmarks=moved.zeros.settle(self.density.landmarks)[0])

    @staticmethod
    def _by_degree(equations: Sequence[SparsePolynomial]) -> list[SparsePolynomial]:
        return sorted(equations, key=lambda equation: equation.degree)
