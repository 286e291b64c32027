"""Which few columns, among many, may be related.

Each column is regressed on the others by robust stepwise selection, in three views of the table. Among the columns
themselves a sum is linear, among their logarithms a product of powers is, and among their products so is any quadric.
The result is a list of proposals, which ``rules`` then fits and ``chance`` judges.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from ..polynomials.arrays import Floats, Integers, Mask

# One regression uses this many rows. A candidate must share this many more with it than there are terms.
_ROWS, _SPARE_ROWS = 400, 6
# A sum may have this many terms, and any other equation this many.
_LONGEST_SUM, _LONGEST = 40, 8
# The exact gain of a step is computed for this many products, which a cheaper estimate picks.
_SHORTLIST = 40
# The products of up to this many columns are few enough to be eliminated backwards too.
_FEW_COLUMNS = 7
# A term stays if the residual variance would be this many times larger without it.
_NEEDED = 1.3
# A regression is worth a proposal if its residuals are below this share of the column's spread.
_PROMISING = 0.6
# Residuals below this share of the column's spread are the regression's own rounding.
_EXACT = 1e-7


class Proposal(NamedTuple):
    """The (terms, columns) exponents of an equation that may hold. Its first term has the column ``output``."""

    exponents: Integers
    output: int

    @classmethod
    def of(cls, exponents: Integers) -> "Proposal":
        """Choose as the output a column that is in the fewest terms and of the lowest power, and put its term first."""
        own = np.flatnonzero(exponents.any(axis=0))
        output = min(own[::-1], key=lambda column: (np.count_nonzero(exponents[:, column]), exponents[:, column].max()))
        return cls(exponents[np.argsort(-exponents[:, output], kind="stable")], int(output))

    @property
    def columns(self) -> Integers:
        return np.flatnonzero(self.exponents.any(axis=0))

    @property
    def key(self) -> frozenset[bytes]:
        """What two proposals with the same terms have in common."""
        return frozenset(term.tobytes() for term in self.exponents.astype(np.intp))


class Regression(NamedTuple):
    """The features that explain a target, in the order of their entry, and their slopes.

    ``misfit`` is the size of the residuals over that of the target.
    """

    features: list[int]
    slopes: Floats
    misfit: float


@dataclass(frozen=True, eq=False)
class View:
    """The (rows, features) ``values`` of some features, centred and divided by ``scales``, with NaN in the gaps."""

    values: Floats
    scales: Floats

    @cached_property
    def collinear(self) -> Mask:
        """Which features the others together explain for the most part, by their variance inflation factors."""
        filled = np.nan_to_num(self.values)
        return np.diag(np.linalg.inv(filled.T @ filled / len(filled) + 1e-6 * np.eye(filled.shape[1]))) > 3

    @classmethod
    def of(cls, values: Floats) -> "View":
        centred = values - _means(values)
        scales = np.sqrt(_means(centred**2))
        scales[~(scales > 0)] = np.inf
        return cls(centred / scales, scales)


def _means(values: Floats) -> Floats:
    return np.nansum(values, axis=0) / np.maximum(np.isfinite(values).sum(axis=0), 1)


def without_wild_cells(numbers: Floats) -> Floats:
    """Return the columns in units of their own size, with gaps for the cells that are far outside the others' range."""
    tamed = np.full(numbers.shape, np.nan)
    for index, column in enumerate(numbers.T):
        values = np.unique(column[np.isfinite(column)])
        if len(values) > 1:
            low, high = np.quantile(values, [0.1, 0.9])
            usual = np.abs(column - (low + high) / 2) <= 3.5 * (high - low)
            tamed[usual, index] = column[usual] / max(abs(low), abs(high))
    return tamed


def sums(tamed: Floats, pool: Mask) -> Iterator[tuple[Proposal, float]]:
    """Yield linear equations among the columns of the ``pool``, each with the misfit of its regression."""
    view, units = View.of(tamed), np.eye(tamed.shape[1], dtype=np.intp)
    for target in np.flatnonzero(pool).tolist():
        for found in _regressions(view, target, pool & (units[target] == 0), _LONGEST_SUM):
            yield Proposal(np.vstack([units[[target, *found.features]], 0 * units[0]]), target), found.misfit


def products(numbers: Floats, pool: Mask, degree: int) -> Iterator[tuple[Proposal, float]]:
    """Yield equations of two terms, whose exponents are the slopes of regressions among logarithms."""
    logarithms = np.log(np.where(numbers == 0, np.nan, np.abs(numbers)))
    view, width = View.of(logarithms), numbers.shape[1]
    for target in np.flatnonzero(pool).tolist():
        for found in _regressions(view, target, pool & (np.arange(width) != target), _LONGEST):
            powers = np.zeros(width)
            powers[found.features] = -found.slopes * view.scales[target] / view.scales[found.features]
            powers[target] = 1
            yield binomial(_nearest_whole(powers, degree), target), found.misfit


def binomial(powers: Integers, output: int) -> Proposal:
    """Return the equation that says that a product of positive and negative powers is constant."""
    powers = powers // np.gcd.reduce(powers) * np.sign(powers[output])
    return Proposal(np.array([np.maximum(powers, 0), np.maximum(-powers, 0)]), output)


def _nearest_whole(powers: Floats, degree: int) -> Integers:
    """Round the least multiple of some powers that is nearly whole, or else the powers themselves."""
    for multiple in range(1, degree + 1):
        if np.abs(multiple * powers - np.rint(multiple * powers)).max() < 0.25 / multiple:
            return np.rint(multiple * powers).astype(np.intp)
    return np.rint(powers).astype(np.intp)


def quadrics(tamed: Floats, pool: Mask) -> Iterator[tuple[Proposal, float]]:
    """Yield equations that give a column, or its square, from the others and their products in pairs."""
    units, columns = np.eye(tamed.shape[1], dtype=np.intp), np.flatnonzero(pool)
    first, second = np.array(list(combinations_with_replacement(columns, 2)), np.intp).reshape(-1, 2).T
    exponents = np.vstack([units[columns], units[first] + units[second]])
    rows = tamed[: 2 * _ROWS]
    view = View.of(np.hstack([rows[:, columns], rows[:, first] * rows[:, second]]))
    for target in np.flatnonzero(np.count_nonzero(exponents, axis=1) == 1).tolist():
        output = int(exponents[target].argmax())
        for found in _regressions(
            view, target, exponents[:, output] == 0, _LONGEST, backward=len(columns) <= _FEW_COLUMNS
        )[-1:]:
            yield Proposal(np.vstack([exponents[[target, *found.features]], 0 * units[0]]), output), found.misfit


def ratios(numbers: Floats) -> Iterator[tuple[Proposal, float]]:
    """Yield the pairs of columns whose ratio is the same in many rows, which a regression misses in a minority."""
    logarithms = np.log(np.where(numbers == 0, np.nan, np.abs(numbers)))[:_ROWS]
    units = np.eye(numbers.shape[1], dtype=np.intp)
    for target, column in enumerate(logarithms.T):
        # Repeats of a popular value would crowd the ratios by themselves.
        rows = logarithms[np.unique(column, return_index=True)[1]]
        ordered = np.sort(rows[:, [target]] - rows, axis=0)
        run = max(len(rows) // 8, _SPARE_ROWS)
        if len(rows) < 2 * run:
            continue
        lengths = np.nan_to_num(ordered[run:] - ordered[:-run], nan=np.inf)
        typical = _means(np.where(np.isfinite(lengths), lengths, np.nan))
        for other in np.flatnonzero(lengths.min(axis=0) < typical / 30):
            yield binomial(units[target] - units[other], target), _PROMISING


def _regressions(view: View, target: int, allowed: Mask, longest: int, backward: bool = True) -> list[Regression]:
    """Return the promising regressions of one feature: the first few steps, and last the pruned end of the path."""
    rows = _informative_rows(view.values[:, target])
    if len(rows) < _SPARE_ROWS + 2:
        return []
    values, candidates = view.values[rows], np.flatnonzero(allowed)
    fit, path = _RobustFit.of(values, target, [], np.ones(len(rows))), []
    spread = fit.scale
    while len(fit.features) < longest and fit.scale > _EXACT * spread:
        best = _best_addition(values, fit, np.setdiff1d(candidates, fit.features))
        if best is None:
            break
        before, fit = fit.scale, _RobustFit.of(values, target, [*fit.features, best], fit.weights)
        if len(fit.features) <= 3 and before**2 > _NEEDED * fit.scale**2:
            path.append(fit)
    ends = [fit.pruned(values, target)]
    if backward and fit.scale > _EXACT * spread and (path or view.collinear[target]):
        # Among strongly correlated columns, two terms may help only together, which no single step shows.
        widest = _RobustFit.of(values, target, _widest(values, fit.features, candidates), fit.weights)
        if widest.scale < fit.scale / 2:
            ends.append(widest.pruned(values, target))
    path += ends
    promising = [step for step in path if step.features and step.scale < _PROMISING * spread]
    return [Regression(step.features, step.slopes, step.scale / spread) for step in promising]


def _informative_rows(column: Floats) -> Integers:
    """Return the rows that have the cell, without those of a value so popular that a robust fit would settle on it."""
    rows = np.flatnonzero(np.isfinite(column))
    values, counts = np.unique(column[rows], return_counts=True)
    if len(values) < 2:
        return rows[:0]
    if len(values) > 10 and counts.max() > 0.2 * len(rows):
        rows = rows[column[rows] != values[counts.argmax()]]
    return rows[:_ROWS]


@dataclass(frozen=True, eq=False)
class _RobustFit:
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

    @classmethod
    def of(cls, values: Floats, target: int, features: list[int], weights: Floats) -> "_RobustFit":
        design = np.column_stack([np.ones(len(values)), values[:, features]])
        complete = np.isfinite(design).all(axis=1)
        design[~complete] = 0
        response = values[:, target] * complete
        weights = np.where(weights > 0, weights, 1) * complete
        # A fit of few rows passes through as many as it has terms, so the quantile is taken beyond those.
        rank = (3 * complete.sum() + 2 * design.shape[1]) // 5
        # The ridge keeps the slopes finite if the features are related among themselves.
        ridge = _EXACT * np.eye(design.shape[1])
        for remaining in reversed(range(3 if features else 1)):
            basis, triangle = np.linalg.qr(np.vstack([design * weights[:, None], ridge]))
            basis = basis[: len(values)]
            coefficients = np.linalg.solve(triangle, basis.T @ (response * weights))
            residuals = response - design @ coefficients
            scale = float(np.partition(np.abs(residuals[complete]), rank)[rank])
            if remaining:
                weights = complete / np.hypot(1, residuals / (3 * scale + _EXACT))
        return cls(features, coefficients[1:], weights, basis, triangle, residuals * weights, scale)

    def pruned(self, values: Floats, target: int) -> "_RobustFit":
        """Drop the feature that matters least, for as long as the residual variance hardly grows without it."""
        inverse = np.linalg.inv(self.triangle)[1:]
        slopes, kept = self.slopes, list(self.features)
        total = self.residuals @ self.residuals + _EXACT**2 * len(values)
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
        return self if kept == self.features else self.of(values, target, kept, self.weights).pruned(values, target)


def _widest(values: Floats, features: list[int], candidates: Integers) -> list[int]:
    """Add to some features the candidates with the fewest gaps, while twice as many complete rows remain."""
    present = np.isfinite(values)
    features, complete = list(features), present[:, features].all(axis=1)
    others = np.setdiff1d(candidates, features)
    for candidate in others[np.argsort(-present[:, others].sum(axis=0), kind="stable")]:
        if np.sum(complete & present[:, candidate]) >= 2 * len(features) + _SPARE_ROWS:
            features.append(int(candidate))
            complete &= present[:, candidate]
    return features


def _best_addition(values: Floats, fit: _RobustFit, candidates: Integers) -> int | None:
    """Return the candidate that explains most of the residuals, if that is more than the best would by chance."""
    price = np.log(max(len(candidates), 1)) + 4
    cells = values[:, candidates] * fit.weights[:, None]
    present = np.isfinite(cells) & (fit.weights > 0)[:, None]
    cells[~present] = 0
    along = fit.basis.T @ cells
    squares, crossed = np.einsum("rc,rc->c", cells, cells), fit.residuals @ cells
    remainders = squares - np.einsum("tc,tc->c", along, along)
    totals = np.full(len(candidates), fit.residuals @ fit.residuals)
    shortlist = np.argsort(-(crossed**2) / np.maximum(remainders, 1e-12 * squares + 1e-300))[:_SHORTLIST]
    counts = present.sum(axis=0)
    # A candidate with gaps is judged on the rows that it has, in which the basis is no longer orthonormal.
    gappy = shortlist[counts[shortlist] < np.count_nonzero(fit.weights)]
    if len(gappy):
        bases = present[:, gappy].T[:, None] * fit.basis.T
        grams = bases @ fit.basis + 1e-13 * np.eye(len(along))
        sides = np.stack([along[:, gappy].T, bases @ fit.residuals], axis=2)
        explained = sides.transpose(0, 2, 1) @ np.linalg.solve(grams, sides)
        remainders[gappy] = squares[gappy] - explained[:, 0, 0]
        crossed[gappy] -= explained[:, 0, 1]
        totals[gappy] = fit.residuals**2 @ present[:, gappy] - explained[:, 1, 1]
    freedom = counts - len(along) - 1
    usable = (remainders > 1e-11 * squares) & (freedom >= _SPARE_ROWS) & (totals > 0)
    shortlist = shortlist[usable[shortlist]]
    if not len(shortlist):
        return None
    correlations = crossed[shortlist] ** 2 / (remainders * totals)[shortlist]
    gains = -freedom[shortlist] / 2 * np.log(np.maximum(1 - correlations, 1e-12))
    return int(candidates[shortlist[gains.argmax()]]) if gains.max() > price else None
