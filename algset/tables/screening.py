"""Which few columns, among many, may be related.

Each column is regressed on the others by robust stepwise selection, in three views of the table. Among the columns
themselves a sum is linear, among their logarithms a product of powers is, and among their products so is any quadric.
Each screen takes the ``pool`` of columns that it may use and the ``outputs`` that it regresses. It yields proposals
with the misfits of their regressions, which ``rules`` then fits and ``chance`` judges.
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy.linalg import qr

from ..polynomials.arrays import Floats, Integers, Mask
from .stepwise import PROMISING, ROWS, SPARE_ROWS, View, column_means, regressions

# A sum may have this many terms, and any other equation this many.
_LONGEST_SUM, _LONGEST = 40, 8
# The products of up to this many columns are few enough to be eliminated backwards too.
_FEW_COLUMNS = 7
# Exact sums are sought on this many rows, among the columns that have this share of their cells.
_EXACT_ROWS, _FULL = 2000, 0.95
# A standardised column is a sum of others if they leave less than this of it.
_DEPENDENT = 1e-7


class Proposal(NamedTuple):
    """The (terms, columns) exponents of an equation that may hold. Its first term has the column ``output``.

    It ``is_exact`` if it is known to hold in every row that was screened.
    """

    exponents: Integers
    output: int
    is_exact: bool = False

    @classmethod
    def of(cls, exponents: Integers) -> "Proposal":
        """Choose as the output the column whose terms are fewest and of the lowest degree, and put its term first."""
        own, costs = np.flatnonzero(exponents.any(axis=0)), (1 + exponents.sum(axis=1)) @ (exponents > 0)
        output = min(own[::-1], key=costs.__getitem__)
        return cls(exponents[np.argsort(-exponents[:, output], kind="stable")], int(output))

    @property
    def columns(self) -> Integers:
        return np.flatnonzero(self.exponents.any(axis=0))

    @property
    def key(self) -> frozenset[bytes]:
        """What two proposals with the same terms have in common."""
        return frozenset(term.tobytes() for term in self.exponents.astype(np.intp))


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


def sums(tamed: Floats, pool: Mask, outputs: Mask) -> Iterator[tuple[Proposal, float]]:
    """Yield linear equations."""
    view, units = View.of(tamed), np.eye(tamed.shape[1], dtype=np.intp)
    for target in np.flatnonzero(pool & outputs).tolist():
        for found in regressions(view, target, pool & (units[target] == 0), _LONGEST_SUM):
            yield Proposal(np.vstack([units[[target, *found.features]], 0 * units[0]]), target), found.misfit


def exact_sums(tamed: Floats, pool: Mask) -> Iterator[tuple[Proposal, float]]:
    """Yield the linear equations that hold in every row, however long they are.

    Robust regression misses those among indicators, since it takes the few ones of each for outliers.
    """
    columns = np.flatnonzero(pool & (np.isfinite(tamed).mean(axis=0) > _FULL))
    rows = tamed[np.isfinite(tamed[:, columns]).all(axis=1)][:_EXACT_ROWS, columns]
    if len(rows) < len(columns) + SPARE_ROWS or len(columns) < 2:
        return
    triangle, order = qr(View.of(rows).values, mode="r", pivoting=True)
    rank = np.count_nonzero(np.abs(triangle.diagonal()) > _DEPENDENT * np.sqrt(len(rows)))
    slopes = np.linalg.solve(triangle[:rank, :rank], triangle[:rank, rank:])
    units = np.eye(tamed.shape[1], dtype=np.intp)[columns[order]]
    for target, own in enumerate(slopes.T, int(rank)):
        inputs = units[:rank][np.abs(own) > _DEPENDENT]
        yield Proposal(np.vstack([units[target], inputs, 0 * units[0]]), int(columns[order[target]]), True), 0.0


def products(numbers: Floats, pool: Mask, outputs: Mask, degree: int) -> Iterator[tuple[Proposal, float]]:
    """Yield equations of two terms, whose exponents are the slopes of regressions among logarithms."""
    logarithms = np.log(np.where(numbers == 0, np.nan, np.abs(numbers)))
    view, width = View.of(logarithms), numbers.shape[1]
    for target in np.flatnonzero(pool & outputs).tolist():
        for found in regressions(view, target, pool & (np.arange(width) != target), _LONGEST):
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


def quadrics(tamed: Floats, pool: Mask, outputs: Mask) -> Iterator[tuple[Proposal, float]]:
    """Yield equations that give a column, or its square, from the others and their products in pairs."""
    units, columns = np.eye(tamed.shape[1], dtype=np.intp), np.flatnonzero(pool)
    first, second = np.array(list(combinations_with_replacement(columns, 2)), np.intp).reshape(-1, 2).T
    exponents = np.vstack([units[columns], units[first] + units[second]])
    # A product has the gaps of both its factors, so a table with many gaps needs more rows.
    rows = tamed[: int(ROWS / max(np.isfinite(tamed).mean(), 0.4))]
    view = View.of(np.hstack([rows[:, columns], rows[:, first] * rows[:, second]]))
    for target in np.flatnonzero(
        (np.count_nonzero(exponents, axis=1) == 1) & exponents[:, outputs].any(axis=1)
    ).tolist():
        output = int(exponents[target].argmax())
        for found in regressions(
            view, target, exponents[:, output] == 0, _LONGEST, backward=len(columns) <= _FEW_COLUMNS
        )[-1:]:
            yield Proposal(np.vstack([exponents[[target, *found.features]], 0 * units[0]]), output), found.misfit


def ratios(numbers: Floats) -> Iterator[tuple[Proposal, float]]:
    """Yield the pairs of columns whose ratio is the same in many rows, which a regression misses in a minority."""
    logarithms = np.log(np.where(numbers == 0, np.nan, np.abs(numbers)))[:ROWS]
    units = np.eye(numbers.shape[1], dtype=np.intp)
    for target, column in enumerate(logarithms.T):
        # Repeats of a popular value would crowd the ratios by themselves.
        rows = logarithms[np.unique(column, return_index=True)[1]]
        ordered = np.sort(rows[:, [target]] - rows, axis=0)
        run = max(len(rows) // 8, SPARE_ROWS)
        if len(rows) < 2 * run:
            continue
        lengths = np.nan_to_num(ordered[run:] - ordered[:-run], nan=np.inf)
        typical = column_means(np.where(np.isfinite(lengths), lengths, np.nan))
        for other in np.flatnonzero(lengths.min(axis=0) < typical / 30):
            yield binomial(units[target] - units[other], target), PROMISING
