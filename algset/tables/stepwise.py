"""Robust stepwise regression of one feature on many others, all of which may have gaps."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..polynomials.arrays import Floats, Integers, Mask

# One regression uses this many rows. A candidate must share this many more with it than there are terms.
ROWS, SPARE_ROWS = 400, 6
# A regression is worth a proposal if its residuals are below this share of the target's spread.
PROMISING = 0.6
# The exact gain of a step is computed for this many candidates, which a cheaper estimate picks.
_SHORTLIST = 30
# A term stays if the residual variance would be this many times larger without it.
_NEEDED = 1.3
# Residuals below this share of the target's spread are the regression's own rounding.
_EXACT = 1e-7


class Regression(NamedTuple):
    """The features that explain a target, and their slopes. ``misfit`` is the residuals' size over the target's."""

    features: list[int]
    slopes: Floats
    misfit: float


@dataclass(frozen=True, eq=False)
class View:
    """The (rows, features) ``values`` of some features, centred and divided by ``scales``, with NaN in the gaps."""

    values: Floats
    scales: Floats

    @classmethod
    def of(cls, values: Floats) -> "View":
        centred = values - column_means(values)
        scales = np.sqrt(column_means(centred**2))
        scales[~(scales > 0)] = np.inf
        return cls(np.asfortranarray(centred / scales), scales)

    @cached_property
    def filled(self) -> Floats:
        """The values, with each feature's mean in its gaps."""
        return np.nan_to_num(self.values)

    @cached_property
    def squares(self) -> Floats:
        return self.filled**2

    @cached_property
    def collinear(self) -> Mask:
        """Which features the others together explain for the most part, by their variance inflation factors."""
        correlations = self.filled.T @ self.filled / len(self.values)
        return np.diag(np.linalg.inv(correlations + 1e-6 * np.eye(len(correlations)))) > 3


def column_means(values: Floats) -> Floats:
    """Return the mean of each column without its gaps, which is zero if it has nothing else."""
    return np.nansum(values, axis=0) / np.maximum(np.isfinite(values).sum(axis=0), 1)


def regressions(view: View, target: int, allowed: Mask, longest: int, backward: bool = True) -> list[Regression]:
    """Return the promising regressions of one feature on at most ``longest`` of the ``allowed`` ones.

    They are the first few steps of forward selection, and then its pruned end. With ``backward``, the result of
    backward elimination follows if that is much better.
    """
    problem = _Problem(view, target, _informative_rows(view.values[:, target]))
    if len(problem.rows) < SPARE_ROWS + 2:
        return []
    fit, path = problem.fit([], np.ones(len(problem.rows))), []
    spread, allowed = fit.scale, allowed.copy()
    while len(fit.features) < longest and fit.scale > _EXACT * spread:
        best = problem.best_addition(fit, allowed)
        if best is None:
            break
        allowed[best] = False
        before, fit = fit.scale, problem.fit([*fit.features, best], fit.weights)
        if len(fit.features) <= 3 and before**2 > _NEEDED * fit.scale**2:
            path.append(fit)
    path.append(problem.pruned(fit))
    if backward and fit.scale > _EXACT * spread and (len(path) > 1 or view.collinear[target]):
        # Among strongly correlated columns, two terms may help only together, which no single step shows.
        widest = problem.fit(problem.widest(fit.features, allowed), fit.weights)
        if widest.scale < fit.scale / 2:
            path.append(problem.pruned(widest))
    promising = [step for step in path if step.features and step.scale < PROMISING * spread]
    return [Regression(step.features, step.slopes, step.scale / spread) for step in promising]


def _informative_rows(column: Floats) -> Integers:
    """Return the rows that have the cell, without those of a value so popular that a robust fit would settle on it."""
    rows = np.flatnonzero(np.isfinite(column))
    values, counts = np.unique(column[rows], return_counts=True)
    if len(values) < 2:
        return rows[:0]
    if len(values) > 10 and counts.max() > 0.2 * len(rows):
        rows = rows[column[rows] != values[counts.argmax()]]
    return rows[:ROWS]


class _Fit(NamedTuple):
    """A regression with a constant, under Cauchy weights. Rows that lack one of its cells have the weight zero.

    ``basis`` and ``triangle`` are the QR factors of the weighted design, and ``residuals`` are weighted too.
    """

    features: list[int]
    slopes: Floats
    weights: Floats
    basis: Floats
    triangle: Floats
    residuals: Floats
    scale: float


@dataclass(frozen=True, eq=False)
class _Problem:
    """The regressions of the feature ``target`` of a view, on some of its ``rows``."""

    view: View
    target: int
    rows: Integers

    def cells(self, features: list[int] | Integers) -> Floats:
        return self.view.values[:, features][self.rows]

    def fit(self, features: list[int], weights: Floats) -> _Fit:
        """Fit some features by a few rounds of reweighting, starting from given weights."""
        design = np.column_stack([np.ones(len(self.rows)), self.cells(features)])
        complete = np.isfinite(design).all(axis=1)
        design[~complete] = 0
        response = self.view.values[self.rows, self.target] * complete
        weights = np.where(weights > 0, weights, 1) * complete
        # A fit of few rows passes through as many as it has terms, so the quantile is taken beyond those.
        rank = (3 * complete.sum() + 2 * design.shape[1]) // 5
        # The ridge keeps the slopes finite if the features are related among themselves.
        ridge = _EXACT * np.eye(design.shape[1])
        for remaining in reversed(range(3 if features else 1)):
            basis, triangle = np.linalg.qr(np.vstack([design * weights[:, None], ridge]))
            basis = basis[: len(design)]
            coefficients = np.linalg.solve(triangle, basis.T @ (response * weights))
            residuals = response - design @ coefficients
            scale = float(np.partition(np.abs(residuals[complete]), rank)[rank])
            if remaining:
                weights = complete / np.hypot(1, residuals / (3 * scale + _EXACT))
        return _Fit(features, coefficients[1:], weights, basis, triangle, residuals * weights, scale)

    def pruned(self, fit: _Fit) -> _Fit:
        """Drop the feature that matters least, for as long as the residual variance hardly grows without it."""
        inverse = np.linalg.inv(fit.triangle)[1:]
        slopes, kept = fit.slopes, list(fit.features)
        total = fit.residuals @ fit.residuals + _EXACT**2 * len(self.rows)
        while kept:
            losses = slopes**2 / np.sum(inverse**2, axis=1)
            weakest = int(losses.argmin())
            if losses[weakest] > (_NEEDED - 1) * total:
                break
            # Holding one slope at zero conditions the others on it.
            shifts = inverse @ inverse[weakest] / (inverse[weakest] @ inverse[weakest])
            slopes = np.delete(slopes - shifts * slopes[weakest], weakest)
            inverse = np.delete(inverse - np.outer(shifts, inverse[weakest]), weakest, axis=0)
            total += losses[weakest]
            del kept[weakest]
        return fit if kept == fit.features else self.pruned(self.fit(kept, fit.weights))

    def widest(self, features: list[int], allowed: Mask) -> list[int]:
        """Add to some features the allowed ones with the fewest gaps, while twice as many complete rows remain."""
        present = np.isfinite(self.view.values[self.rows])
        features, complete = list(features), present[:, features].all(axis=1)
        others = np.flatnonzero(allowed)
        for candidate in others[np.argsort(-present[:, others].sum(axis=0), kind="stable")].tolist():
            if np.count_nonzero(complete & present[:, candidate]) >= 2 * len(features) + SPARE_ROWS:
                features.append(candidate)
                complete &= present[:, candidate]
        return features

    def best_addition(self, fit: _Fit, allowed: Mask) -> int | None:
        """Return the feature that explains most of the residuals, if that is more than the best would by chance."""
        candidates = self._shortlist(fit, allowed)
        cells = self.cells(candidates) * fit.weights[:, None]
        present = np.isfinite(cells) & (fit.weights > 0)[:, None]
        cells[~present] = 0
        along, squares = fit.basis.T @ cells, np.einsum("rc,rc->c", cells, cells)
        remainders, crossed = squares - np.einsum("tc,tc->c", along, along), fit.residuals @ cells
        totals, counts = fit.residuals**2 @ present, present.sum(axis=0)
        # A candidate with gaps is judged on the rows that it has, in which the basis is no longer orthonormal.
        gappy = np.flatnonzero(counts < np.count_nonzero(fit.weights))
        if len(gappy):
            bases = present[:, gappy].T[:, None] * fit.basis.T
            sides = np.stack([along[:, gappy].T, bases @ fit.residuals], axis=2)
            explained = sides.transpose(0, 2, 1) @ np.linalg.solve(
                bases @ fit.basis + 1e-13 * np.eye(len(along)), sides
            )
            remainders[gappy] = squares[gappy] - explained[:, 0, 0]
            crossed[gappy] -= explained[:, 0, 1]
            totals[gappy] -= explained[:, 1, 1]
        freedom = counts - len(along) - 1
        usable = (remainders > 1e-11 * squares) & (freedom >= SPARE_ROWS) & (totals > 0)
        if not usable.any():
            return None
        correlations = crossed[usable] ** 2 / (remainders * totals)[usable]
        gains = -freedom[usable] / 2 * np.log(np.maximum(1 - correlations, 1e-12))
        return int(candidates[usable][gains.argmax()]) if gains.max() > np.log(allowed.sum()) + 4 else None

    def _shortlist(self, fit: _Fit, allowed: Mask) -> Integers:
        """Return the allowed features with the highest partial correlations, taking each gap for the mean."""
        if np.count_nonzero(allowed) <= _SHORTLIST:
            return np.flatnonzero(allowed)
        # The view may be large, so the few weighted vectors are spread over its rows, and it is not copied.
        length = self.rows[-1] + 1
        vectors = np.zeros((fit.basis.shape[1] + 2, length))
        vectors[:, self.rows] = np.vstack([fit.weights, fit.residuals, fit.basis.T]) * fit.weights
        squares, products = vectors[0] @ self.view.squares[:length], vectors[1:] @ self.view.filled[:length]
        remainders = np.maximum(squares - np.sum(products[1:] ** 2, axis=0), 1e-12 * squares + 1e-300)
        return np.argpartition(np.where(allowed, -(products[0] ** 2) / remainders, 1), _SHORTLIST)[:_SHORTLIST]
