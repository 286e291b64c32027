"""Polynomials that are constant within each group of rows, such as the conserved quantities of trajectories.

An invariant is an equation among the monomials less their means within each group. The best one has the least variance
within groups for the size of its gradient, which is a generalised singular value problem. Solutions whose gradient
lies in the span of earlier invariants' gradients are functions of those, and are passed over.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular

from ..equations.term_estimate import TermEstimate
from ..equations.terms import from_sparse
from ..polynomials.arrays import Floats, Integers, Mask
from ..polynomials.monomials import monomial_count, monomials
from ..polynomials.sparse import SparsePolynomial
from ..search.state import Budget
from .consensus import triangle_of

MOST_MONOMIALS = 500
_ROWS, _ROWS_PER_MONOMIAL = 2000, 3
# Misfits are distances from the level sets, as shares of the columns' spreads. An invariant has at most
# the first, and the second stands for rounding.
_LOOSEST, _EXACT = 0.06, 1e-9
# A polynomial is new if this share of its gradient is independent of the gradients of earlier invariants.
_NOVEL = 0.12
# Fewer terms are preferred unless the misfit grows by the first factor, and a lower degree unless by the second.
_WORSE, _WORSE_DEGREE = 1.3, 2.0
# A parameter varies within groups by less than this share of what the most varied column does.
_PARAMETER = 0.02
# An invariant varies within groups by at most this share of what its columns would make it vary on their own.
_CANCELLED = 0.2
# An invariant that is much looser than the best may be only approximately conserved, and must then be short.
_MUCH_LOOSER, _SHORT, _LONGEST = 3.0, 4, 24


class Invariant(NamedTuple):
    """A ``polynomial`` without a constant, and the ``estimate`` of its coefficients."""

    polynomial: SparsePolynomial
    estimate: TermEstimate


def highest_degree(columns: int, freedom: int, degree: int) -> int:
    """Return the highest degree, up to a bound, that so many columns and degrees of freedom allow. It may be zero."""
    most = min(MOST_MONOMIALS, freedom / _ROWS_PER_MONOMIAL)
    return max(each for each in range(degree + 1) if monomial_count(columns, each) - 1 <= most)


def find_invariants(rows: Floats, groups: Integers, degree: int, budget: Budget) -> Iterator[Invariant]:
    """Yield independent invariants of some finite (rows, columns) rows, whose ``groups`` are numbered from zero."""
    rows, groups = rows[:_ROWS], groups[:_ROWS]
    sizes = np.abs(rows).max(axis=0) + 1e-300
    rows = rows / sizes
    # A column that hardly varies within groups is a parameter, measured with noise. Its functions are no invariants.
    variation = _centred(rows, groups).std(axis=0) / (rows.std(axis=0) + 1e-300)
    is_parameter = variation < _PARAMETER * variation.max()
    known = np.tile(np.eye(len(sizes))[:, is_parameter], (len(rows), 1, 1))
    problem, best = _Problem.of(rows, groups, degree, known), None
    for _ in range(np.count_nonzero(~is_parameter) - 1):
        if not budget.is_left():
            return
        solution = problem.without_strays().shortest()
        is_tight = solution.misfit < max(_MUCH_LOOSER * (best or np.inf), 1e-4)
        if solution.misfit > _LOOSEST or len(solution.terms) > (_LONGEST if is_tight else _SHORT):
            return
        exponents = problem.exponents[solution.terms]
        scaled = SparsePolynomial(exponents, solution.coefficients)
        if solution.problem.cancellation(scaled, solution) < _CANCELLED:
            best = best or solution.misfit
            polynomial = SparsePolynomial(exponents, solution.coefficients / np.prod(sizes**exponents, axis=1))
            yield Invariant(polynomial, solution.problem.estimate(solution, polynomial))
        problem = problem.beyond(scaled)


class _Solution(NamedTuple):
    """The ``coefficients`` of some of a problem's ``terms``, and the ``losses`` in fit if each is dropped."""

    problem: "_Problem"
    terms: Integers
    coefficients: Floats
    misfit: float
    losses: Floats


@dataclass(frozen=True, eq=False)
class _Problem:
    """Rows in groups, and the triangular factors of three quadratic forms in the coefficients of some monomials.

    They give the ``variation`` within groups, the size of the ``gradient``, and that of its ``novel`` part. ``known``
    holds, for each row, an orthonormal basis of the gradients of earlier invariants.
    """

    rows: Floats
    groups: Integers
    degree: int
    spreads: Floats
    known: Floats
    exponents: Integers
    values: Floats
    variation: Floats
    gradient: Floats
    novel: Floats

    @classmethod
    def of(cls, rows: Floats, groups: Integers, degree: int, known: Floats) -> "_Problem":
        spreads = rows.std(axis=0) * (_centred(rows, groups).std(axis=0) > 1e-12)
        basis = monomials(rows.shape[1], degree)
        # A column that is constant within groups is a parameter: it may be a factor of a term, but no term itself.
        varying = basis.exponents[:, spreads > 0].any(axis=1)
        values = basis(rows)
        # The gradients of a few rows are enough to weigh the terms.
        probes = np.linspace(0, len(rows) - 1, min(len(rows), 100 + 4 * len(basis) // rows.shape[1])).astype(int)
        derivatives = basis.derivatives(np.eye(len(basis))[:, varying])
        slopes = np.einsum("tcm,rm->rct", derivatives, values[probes, : derivatives.shape[2]], optimize=True)
        slopes *= spreads[:, None] / np.sqrt(len(probes))
        novel = slopes - known[probes] @ (known[probes].transpose(0, 2, 1) @ slopes)
        gradient, novel = (triangle_of(each.reshape(-1, varying.sum())) for each in (slopes, novel))
        centred = _centred(values[:, varying], groups)
        freedom = max(len(rows) - len(np.unique(groups)), 1)
        variation = triangle_of(np.vstack([centred / np.sqrt(freedom), _EXACT * gradient]))
        return cls(rows, groups, degree, spreads, known, basis.exponents[varying], centred, variation, gradient, novel)

    def beyond(self, invariant: SparsePolynomial) -> "_Problem":
        """Return the problem whose solutions are independent of one more invariant."""
        gradients = np.concatenate([self.known, (invariant.gradients(self.rows) * self.spreads)[:, :, None]], axis=2)
        return self.of(self.rows, self.groups, self.degree, np.linalg.qr(gradients)[0])

    def without_strays(self) -> "_Problem":
        """Return the problem without the rows that are far from their group's value of the best polynomial."""
        problem = self
        for _ in range(4):
            usual = problem._usual_rows()
            if usual.all():
                break
            problem = self.of(problem.rows[usual], problem.groups[usual], self.degree, problem.known[usual])
        return problem

    def _usual_rows(self) -> Mask:
        solution = self.solve(np.arange(len(self.exponents)))
        values = self.values @ solution.coefficients
        slopes = SparsePolynomial(self.exponents, solution.coefficients).gradients(self.rows) * self.spreads
        norms = np.linalg.norm(slopes, axis=1)
        distances = np.abs(_centred(values, self.groups, "median")) / (norms + np.median(norms))
        # A stray row has leverage too: a fit of many terms bends to it, and it then shows only by the others' misfit.
        leverages = np.sum(solve_triangular(self.variation, self.values.T, trans="T") ** 2, axis=0) / len(values)
        return distances / np.maximum(1 - leverages, 0.01) <= 8 * np.quantile(distances, 0.7) + 100 * _EXACT

    def solve(self, terms: Integers) -> _Solution:
        """Return the best polynomial with these terms that is no function of earlier invariants."""
        triangle = triangle_of(self.variation[:, terms])
        inverse = solve_triangular(triangle + 1e-300 * np.eye(len(terms)), np.eye(len(terms)))
        _, strengths, right = np.linalg.svd(self.gradient[:, terms] @ inverse, full_matrices=False)
        # These polynomials have orthonormal gradients, and come by rising misfit. The first few may be old ones.
        vectors, misfits = inverse @ right.T / strengths, 1 / strengths
        novel = self.novel[:, terms] @ vectors
        is_new = np.linalg.norm(novel, axis=0) > _NOVEL
        index = int(is_new.argmax())
        best, misfit = vectors[:, index], misfits[index] if is_new.any() else np.inf
        # To second order, holding one coefficient at zero costs this share of the variance. Old ones come free.
        gaps = np.maximum((np.delete(misfits, index) / misfits[index]) ** 2 - 1, 1e-3)
        losses = best**2 / (np.delete(vectors, index, axis=1) ** 2 @ (1 / gaps) + 1e-300)
        overfit = np.sqrt(1 - min(len(terms) / len(self.rows), 0.5))
        return _Solution(self, terms, best, float(misfit / overfit), losses)

    def shortest(self) -> _Solution:
        """Return the best polynomial of the lowest degree that fits as well as any, less the needless terms."""
        degrees = self.exponents.sum(axis=1)
        solutions = [self.solve(np.flatnonzero(degrees <= degree)) for degree in range(1, self.degree + 1)]
        allowed = _WORSE_DEGREE * max(min(solution.misfit for solution in solutions), 10 * _EXACT)
        solution = next(solution for solution in solutions if solution.misfit <= allowed)
        allowed = _WORSE * max(solution.misfit, 10 * _EXACT)
        while len(solution.terms) > 1 and solution.misfit <= _LOOSEST:
            # Many terms go at once if they can, and else one of the weakest.
            order = np.argsort(solution.losses)
            counts = [len(order) // share for share in (4, 16) if len(order) > share]
            trials = [order[count:] for count in counts] + [np.delete(order, place) for place in range(len(order))[:5]]
            fewer = (self.solve(np.sort(solution.terms[kept])) for kept in trials)
            shorter = next((each for each in fewer if each.misfit <= allowed), None)
            if shorter is None:
                break
            solution = shorter
        return solution

    def cancellation(self, polynomial: SparsePolynomial, solution: _Solution) -> float:
        """Return a polynomial's variation within groups, over what independent changes of its columns would give."""
        changes = polynomial.gradients(self.rows) * _centred(self.rows, self.groups)
        return float(np.linalg.norm(self.values[:, solution.terms] @ solution.coefficients) / np.linalg.norm(changes))

    def estimate(self, solution: _Solution, polynomial: SparsePolynomial) -> TermEstimate:
        """Return the relative errors of a solution's coefficients, with its largest term held fixed."""
        design = self.values[:, solution.terms] * solution.coefficients
        residuals, sizes = design.sum(axis=1), np.sqrt(np.mean(design**2, axis=0)) + 1e-300
        others = np.delete(np.eye(len(sizes)), sizes.argmax(), axis=1)
        # Errors along a trajectory are correlated, so each group counts as one observation of them.
        inverse = np.linalg.pinv(design @ others)
        influences = (
            np.stack([np.bincount(self.groups, row * residuals) for row in inverse]) if len(inverse) else inverse
        )
        noise = np.hypot(residuals.std(), 1e-14 * sizes.sum())
        inflation = np.max(np.linalg.norm(influences, axis=1) / np.linalg.norm(inverse * noise, axis=1), initial=1)
        root = others @ triangle_of(inverse.T).T * noise * inflation
        error = float(noise * inflation / np.sqrt(len(design)))
        unordered = TermEstimate({}, np.zeros(len(sizes)), root, sizes, residuals, self.rows, error)
        # Monomials come by rising degree, and an estimate has them by falling degree.
        order = np.argsort(-polynomial.exponents.sum(axis=1), kind="stable")
        return replace(unordered, terms=from_sparse(polynomial), root=root[order], sizes=sizes[order])


def _centred(values: Floats, groups: Integers, centre: str = "mean") -> Floats:
    """Return (rows, ...) values less their mean or median within each group."""
    return values - pd.DataFrame(values).groupby(groups).transform(centre).to_numpy().reshape(values.shape)
