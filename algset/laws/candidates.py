"""Fitting and scoring many candidate equations at once.

A candidate gives one column, its output, from the others. Its gain is the log likelihood of that column, as a mixture
of the equation and chance, less that of chance alone. The noise is either absolute and in the output alone, or
relative and in every cell. That is enough to find the terms; ``estimation`` then chooses among more kinds of noise.
"""

from collections import defaultdict
from collections.abc import Iterable
from math import pi, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from ..polynomials.arrays import Floats, Integers, Mask
from .table import LogTable

# Residuals follow Student's t with three degrees of freedom, whose density needs no logarithm or power.
_TAILS, _PEAK = 3.0, 2 / (pi * sqrt(3))
# The scale of the residuals starts from this quantile, which outliers and other regimes leave alone.
_QUANTILE, _QUANTILE_IN_SCALES = 0.35, 0.5
# Evaluating terms through logarithms leaves relative errors of this size.
FINEST = 1e-14
# An exact equation holds on this share of the rows.
_NEARLY_ALL = 0.97
# The arrays of one batch hold at most this many numbers each, so that they stay in the processor's cache.
_BATCH = 40_000


class Candidate(NamedTuple):
    """An equation in the scaled columns, whose (terms, columns) ``exponents`` are sorted and have no common factor.

    Once it is fitted, ``gain`` is in nats for each row, ``level`` is the scale of its noise, and ``share`` is the
    share of rows that obey it. It ``is_exact`` if nearly all rows obey it as closely as their digits allow, so that no
    other equation will do better. Before the fit, ``gain`` is that of the equation from which it was derived.
    """

    exponents: Integers
    coefficients: Floats
    output: int
    relative: bool
    gain: float = -np.inf
    level: float = np.inf
    share: float = 0.0
    is_exact: bool = False

    @property
    def terms_key(self) -> bytes:
        """A value that two candidates share if they have the same terms."""
        return self.exponents.tobytes()

    @property
    def degree(self) -> int:
        return int(self.exponents.sum(axis=1).max())

    @property
    def powers(self) -> Integers:
        """The exponent of the output in each term."""
        return self.exponents[:, self.output]

    def with_terms(self, exponents: Integers, coefficients: Floats) -> "Candidate":
        """Return an unfitted candidate with this one's output and noise. The exponents may be negative and unsorted."""
        exponents = exponents - exponents.min(axis=0)
        order = np.lexsort(exponents.T)
        return Candidate(exponents[order], coefficients[order], self.output, self.relative, self.gain)


class Residuals(NamedTuple):
    """The (candidates, rows) distances from some equations, and what a least-squares step needs of them.

    ``distances`` are the equations' values times ``per_value``. ``units`` is the change of the output for one unit of
    distance. The slope in the output, summed over the rows, changes with the coefficient of a term t by
    ``per_slope * t * (its exponent of the output - centres)``.
    """

    distances: Floats
    per_value: Floats
    units: Floats
    per_slope: Floats
    centres: Floats


def residuals(table: LogTable, exponents: Integers, terms: Floats, outputs: Integers, relative: bool) -> Residuals:
    """Measure equations with (candidates, terms, columns) ``exponents`` and (candidates, terms, rows) ``terms``.

    The terms include their coefficients. A plain first-order distance would let a residual explain itself, since the
    gradient of x⁵·f holds a multiple of f. So relative distances are those of log(positive terms / negative terms),
    and absolute ones take the slope halfway to the root, by the curvature.
    """
    batch = np.arange(len(terms))
    powers = exponents[batch, :, outputs].astype(float)[:, None]
    values, sizes = terms.sum(axis=1), table.sizes[outputs]
    if relative:
        magnitudes = np.abs(terms)
        totals = magnitudes.sum(axis=1)
        balance = values / totals
        gradients = exponents.transpose(0, 2, 1).astype(float) @ (terms - balance[:, None] * magnitudes)
        squares, slopes = np.einsum("bcr,bcr->br", gradients, gradients), gradients[batch, outputs]
        lengths, nonzero = np.sqrt(squares), np.abs(balance) + 1e-9
        per_value = np.arctanh(nonzero) / nonzero * (1 - balance**2) / lengths
        units, per_slope = sizes * lengths / np.abs(slopes), slopes / squares
        centres = (powers @ magnitudes)[:, 0] / totals
    else:
        slopes = (powers @ terms)[:, 0]
        per_value, per_slope = sizes / np.abs(slopes), 1 / slopes
        if powers.max() > 1:
            discriminants = 1 - 2 * values * ((powers * (powers - 1)) @ terms)[:, 0] / slopes**2
            roots = np.sqrt(np.abs(discriminants))
            per_value *= 2 * np.where(discriminants > 0, 1 / (1 + roots), 1 + 3 * roots)
        units, centres = np.ones_like(values), np.zeros_like(values)
    distances = values * per_value
    lost = ~(np.abs(distances) + units + np.abs(per_slope) < 1e60)
    if lost.any():
        distances[lost], per_value[lost], units[lost], per_slope[lost], centres[lost] = 1e60, 0, 1, 0, 0
    return Residuals(distances, per_value, units, per_slope, centres)


class Agreement(NamedTuple):
    """How well some equations agree with the rows. ``weights`` and ``odds`` against chance are (candidates, rows)."""

    levels: Floats
    shares: Floats
    weights: Floats
    odds: Floats

    @property
    def gains(self) -> Floats:
        return np.log(self.shares[:, None] * self.odds + (1 - self.shares[:, None])).mean(axis=1)


def agreement(
    table: LogTable, measured: Residuals, outputs: Integers, steps: int, quantile: float = _QUANTILE
) -> Agreement:
    """Fit the scale of the distances and the share of rows that obey each equation, by some ``steps`` of EM."""
    squares, rank = measured.distances**2, int(quantile * len(table))
    variances = np.partition(squares, rank, axis=1)[:, rank] / _QUANTILE_IN_SCALES**2 + FINEST**2
    widths, chance = table.widths[outputs], table.chance[outputs]
    # The peak of the density may not pass a probability of one for a rounded cell.
    floors = np.minimum(_PEAK * widths / measured.units, np.maximum(0.3, _PEAK * widths)) ** 2
    heights, ceilings = _PEAK / (measured.units * chance), 1 / (widths * chance)
    shares = np.full(len(squares), min(2.5 * quantile, 0.9))
    for step in range(steps + 1):
        spreads = variances[:, None] + floors
        weights = spreads / (spreads + squares / _TAILS)
        odds = np.minimum(heights * weights**2 / np.sqrt(spreads), ceilings)
        if step < steps:
            members = odds / (odds + (1 / shares - 1)[:, None])
            counts = members.sum(axis=1)
            pulls = members * weights
            variances = np.einsum("br,br->b", pulls, squares) / (pulls.sum(axis=1) + 1e-300) + FINEST**2
            shares = (counts + 0.5) / (len(table) + 1)
    return Agreement(np.sqrt(variances), shares, weights * variances[:, None] / spreads, odds)


def fitted(
    table: LogTable, candidates: Iterable[Candidate], steps: int = 2, quantile: float = _QUANTILE
) -> list[Candidate]:
    """Improve each candidate's coefficients by some ``steps`` of robust least squares, and score it."""
    groups = defaultdict(list)
    for candidate in candidates:
        groups[len(candidate.exponents), candidate.relative].append(candidate)
    done = []
    with np.errstate(all="ignore"):
        for (length, _), group in groups.items():
            size = max(_BATCH // (length * len(table)), 1)
            for first in range(0, len(group), size):
                done += _fitted_batch(table, group[first : first + size], steps, quantile)
    return [candidate for candidate in done if np.isfinite(candidate.gain)]


def _fitted_batch(table: LogTable, group: list[Candidate], steps: int, quantile: float) -> list[Candidate]:
    """Each step minimises the weighted squares of the values while the mean slope in the output stays fixed."""
    exponents = np.array([candidate.exponents for candidate in group])
    coefficients = np.array([candidate.coefficients for candidate in group])
    outputs, relative = np.array([candidate.output for candidate in group]), group[0].relative
    monomials, powers = table.terms(exponents), exponents[np.arange(len(group)), :, outputs]
    for _ in range(steps):
        measured = residuals(table, exponents, monomials * coefficients[..., None], outputs, relative)
        weights = agreement(table, measured, outputs, 0, quantile).weights
        weighted = monomials * (np.sqrt(weights) * measured.per_value)[:, None]
        pulls = weights * measured.per_slope
        sums = monomials @ np.stack([pulls, pulls * measured.centres], axis=2)
        coefficients = least_squares(weighted, powers * sums[..., 0] - sums[..., 1], coefficients)
    terms = monomials * coefficients[..., None]
    measured = residuals(table, exponents, terms, outputs, relative)
    agreed = agreement(table, measured, outputs, 3, quantile)
    if powers.max() > 1:
        sizes = table.sizes[outputs] / (measured.units * agreed.levels[:, None])
        sheets = sheet_entropies(powers, terms, table.negative[outputs], sizes, agreed.weights)
        agreed = agreed._replace(odds=agreed.odds * np.exp(-sheets)[:, None])
    exact = (agreed.levels < table.exact_level) & (agreed.shares > _NEARLY_ALL)
    scores = zip(agreed.gains.tolist(), agreed.levels.tolist(), agreed.shares.tolist(), exact.tolist(), strict=True)
    return [
        Candidate(old.exponents, new, old.output, relative, *score)
        for old, new, score in zip(group, coefficients, scores, strict=True)
    ]


def sheet_entropies(powers: Integers, terms: Floats, negative: Mask, sizes: Floats, weights: Floats) -> Floats:
    """Estimate the nats that it takes to say which root of each equation a row's output is.

    Without this price, an equation would gain by laying several sheets through the noise. ``powers`` are the
    (candidates, terms) exponents of the output, whose (candidates, rows) signs are ``negative`` and whose ``sizes`` are
    in noise levels. Neighbouring roots have slopes of opposite signs, so the rows of one sheet have slopes of one
    sign. If both occur, Descartes's rule bounds the number of sheets by the number of distinct powers.

    A law with a square root loses the sign of its output when it is squared. It should not lose to a longer series
    that keeps the sign, so it pays for the sign only on rows whose two roots are close enough to share the noise.
    """

    def mean(values: np.ndarray) -> Floats:
        return np.clip((weights * values).sum(axis=1) / (weights.sum(axis=1) + 1e-300), 0, 1)

    def entropy(chosen: Mask) -> Floats:
        shares = mean(chosen)
        return entr(shares) + entr(1 - shares)

    highest, even = powers.max(axis=1, keepdims=True), (powers % 2).sum(axis=1) == 0
    slopes, leading = (np.stack([powers, powers == highest], axis=1).astype(float) @ terms).transpose(1, 0, 2)
    rising = (slopes * leading >= 0) ^ (negative & (highest % 2 == 0) & ~even[:, None])
    steps = np.count_nonzero(np.diff(np.sort(powers, axis=1), axis=1), axis=1)
    signs = np.where(even, entropy(negative) * mean(sizes < 5), 0)
    return entropy(rising) * np.log2(np.maximum(steps, 2)) + signs


def least_squares(weighted: Floats, constraints: Floats, starts: Floats) -> Floats:
    """Minimise each ``|c @ weighted|²`` while ``constraints @ c`` stays as at the start, and scale c to size one.

    ``weighted`` is (candidates, terms, rows). Solving for the change from the start keeps the digits that the normal
    equations would lose on exact rows.
    """
    count, length = starts.shape
    grams = weighted @ weighted.transpose(0, 2, 1)
    lengths = np.sqrt(np.einsum("btt->bt", grams)) + 1e-150
    border = constraints / lengths
    systems, sides = np.zeros((count, length + 1, length + 1)), np.zeros((count, length + 1, 1))
    systems[:, :-1, :-1] = grams / (lengths[:, :, None] * lengths[:, None]) + 1e-14 * np.eye(length)
    systems[:, -1, :-1] = systems[:, :-1, -1] = border / np.abs(border).max(axis=1, keepdims=True)
    systems[~np.isfinite(systems).all(axis=(1, 2))] = np.eye(length + 1)
    sides[:, :-1] = weighted @ (starts[:, None] @ weighted).transpose(0, 2, 1) / lengths[..., None]
    solutions = starts - np.linalg.solve(systems, sides)[:, :-1, 0] / lengths
    return solutions / np.abs(solutions).max(axis=1, keepdims=True)


def through_random_rows(monomials: Floats, trials: int, rng: np.random.Generator) -> Floats:
    """Return (..., trials, terms) coefficients that each make (..., terms, rows) monomials cancel on a few rows."""
    length, rows = monomials.shape[-2:]
    chosen = np.moveaxis(monomials[..., rng.integers(rows, size=(trials, length - 1))], -3, -1)
    if length == 2:
        return chosen[..., 0, ::-1] * [1, -1]
    lengths = np.abs(chosen).max(axis=-2, keepdims=True)
    chosen = chosen / lengths
    chosen /= np.abs(chosen).max(axis=-1, keepdims=True)
    return np.linalg.svd(chosen)[2][..., -1, :] / lengths[..., 0, :]
