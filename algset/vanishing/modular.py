"""Linear algebra modulo a prime, which shows cheaply which polynomials vanish on exact rows. It needs no FLINT."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..equations.integer_rows import homogenised
from ..polynomials.arrays import Integers, Mask, kernel
from ..polynomials.monomials import monomial_count, monomials

# The greatest prime below 2²⁶, so that 4,096 products of residues can be added in 64 bits before one reduction.
PRIME = 67_108_859
# The most monomials that are tried in one degree. An elimination of that order takes about a quarter of a second.
MOST_MONOMIALS = 1100
# The equations of a union have the sum of its components' degrees. They are sought while they have so few monomials,
# or up to the second number once the rows are known to be exact. Their degree is at most twice the bound, or six.
_MOST_FOR_UNIONS, _MOST_FOR_EXACT_UNIONS, _DEGREE_OF_UNIONS = 220, 600, 6
# An elimination takes this many more rows than monomials. A set with 2% of the rows is then all but sure to have one.
_SPARE_ROWS = 200
# With few monomials it takes as many rows as this many multiplications allow, since rows may share their values.
_WORK_FOR_ROWS, _MOST_ROWS = 10_000_000, 1500
# An equation must hold on this many more rows than it could have been made to pass through.
SURPLUS = 3
# Columns that take at most so many combinations of values are states of a program, such as a flag or a sign.
FEW_STATES = 4
# The share of the rows that may be wrong.
MOST_WRONG = 0.25
# Wrong rows are sought in at most so many orders of the rows, and with at most so many multiplications in all.
_MOST_ORDERS, _WORK_FOR_ORDERS = 8, 2e7


class Echelon(NamedTuple):
    """The nonzero rows of a reduced echelon form, each with a one in its column among the ``pivots``, which ascend."""

    matrix: np.ndarray
    pivots: Integers

    @classmethod
    def of(cls, matrix: np.ndarray) -> "Echelon":
        reduced, pivots = np.array(matrix, np.uint32, order="C"), np.full(len(matrix), -1)
        _eliminate(reduced, pivots, np.empty(matrix.shape[1], np.uint64))
        order = np.argsort(pivots)[np.count_nonzero(pivots < 0) :]
        return cls(reduced[order], pivots[order])

    def null_space(self) -> Integers:
        """For each column that depends on earlier ones, a row that says so, which ends in a one at that column."""
        size = self.matrix.shape[1]
        free = np.setdiff1d(np.arange(size), self.pivots)
        vectors = np.zeros((len(free), size), np.int64)
        vectors[np.arange(len(free)), free] = 1
        vectors[:, self.pivots] = -self.matrix[:, free].T.astype(np.int64) % PRIME
        return vectors


class Relations(NamedTuple):
    """What some monomials say about some rows.

    ``equations`` is the (equations, monomials) echelon basis of the polynomials that vanish on the rows. It is
    ``determined`` if leaving out any one row would not change it. ``suspects`` marks a minority of the rows without
    which there would be further equations.
    """

    equations: Integers
    determined: bool
    suspects: Mask

    @classmethod
    def of(cls, values: np.ndarray) -> "Relations":
        """The relations among the (monomials, rows) values.

        Each row of the echelon form is a polynomial that vanishes at all pivots but its own. Where that polynomial is
        zero at most other rows too, those at which it is not are suspects (as in information-set decoding).
        """
        form = Echelon.of(values)
        spare = values.shape[1] - len(form.pivots)
        nonzero = form.matrix != 0
        others = nonzero.sum(axis=1) - 1
        suspects = nonzero[others <= MOST_WRONG * spare].any(axis=0)
        if spare < SURPLUS or suspects.mean() > 0.5:
            suspects[:] = False
        equations = np.empty((0, len(values)), np.int64)
        if len(form.pivots) < len(values):
            equations = Echelon.of(values[:, form.pivots].T).null_space()
        return cls(equations, bool(spare >= SURPLUS and others.all()), suspects)


def residues(rows: np.ndarray) -> Integers:
    """Integers of any size modulo the prime."""
    return (rows % PRIME).astype(np.int64)


def monomial_values(exponents: Integers, rows: Integers) -> np.ndarray:
    """The (monomials, rows) values at the residues of rows in homogeneous coordinates."""
    values = np.ones((len(exponents), len(rows)), np.uint32)
    _multiply(values, np.ascontiguousarray(homogenised(exponents)), np.ascontiguousarray(rows.T, np.uint32))
    return values


def zeros(equations: Integers, exponents: Integers, rows: Integers) -> Mask:
    """Whether all the (equations, monomials) polynomials vanish at each row of residues."""
    used = equations.any(axis=0)
    values = monomial_values(exponents[used], rows).astype(np.uint64)
    return np.count_nonzero(equations[:, used].astype(np.uint64) @ values % PRIME, axis=0) == 0


def most_monomials(degree: int, bound: int, surely_exact: bool = False) -> int:
    """How many monomials may be tried in a degree. Above the user's ``bound``, only unions are sought."""
    if degree <= bound:
        return MOST_MONOMIALS
    if degree > max(2 * bound, _DEGREE_OF_UNIONS):
        return 0
    return _MOST_FOR_EXACT_UNIONS if surely_exact else _MOST_FOR_UNIONS


def samples(count: int, size: int, repeated: bool) -> Iterator[Integers]:
    """The indices, among ``count`` rows in random order, of those to eliminate with ``size`` monomials.

    Wrong rows show only if few of them come first, so if ``repeated`` there are further samples in other orders.
    """
    taken = min(count, size + _SPARE_ROWS)
    yield np.arange(min(count, max(taken, min(_WORK_FOR_ROWS // size**2, _MOST_ROWS))))
    if repeated:
        rng = np.random.default_rng(size)
        for _ in range(1, min(int(_WORK_FOR_ORDERS / (taken * size**2)), _MOST_ORDERS)):
            yield rng.choice(count, taken, replace=False)


def may_have_equations(rows: Integers, bound: int) -> bool:
    """Whether most of some distinct rows, as residues in random order, satisfy an equation.

    This is the quick test that spares rounded measurements all exact work.
    """
    columns, degree = rows.shape[1] - 1, 1
    while monomial_count(columns, degree) <= most_monomials(degree, bound):
        exponents = monomials(columns, degree).exponents
        for sample in samples(len(rows), len(exponents), degree <= bound):
            relations = Relations.of(monomial_values(exponents, rows[sample]))
            if relations.suspects.any() or (relations.determined and len(relations.equations)):
                return True
            if not relations.determined:
                return False
        degree += 1
    return False


@kernel
def _multiply(values: np.ndarray, exponents: Integers, columns: np.ndarray) -> None:
    """Multiply the (monomials, rows) values by those of the monomials."""
    for j in range(len(exponents)):
        for v in range(len(columns)):
            for _ in range(exponents[j, v]):
                for i in range(columns.shape[1]):
                    values[j, i] = np.uint64(values[j, i]) * np.uint64(columns[v, i]) % np.uint64(PRIME)


@kernel
def _eliminate(matrix: np.ndarray, pivots: Integers, total: np.ndarray) -> None:
    """Gauss–Jordan elimination in place. Each row gets its pivot, or keeps -1. ``total`` is room for one row.

    The first sweep clears each row by those above it, and the second, upwards, by those below it.
    """
    count, size = matrix.shape
    prime = np.uint64(PRIME)
    for step in range(2 * count):
        downwards = step < count
        row = step if downwards else 2 * count - 1 - step
        for i in range(size):
            total[i] = matrix[row, i]
        for other in range(0 if downwards else row + 1, row if downwards else count):
            if pivots[other] >= 0 and total[pivots[other]] % prime:
                factor = np.uint32(prime - total[pivots[other]] % prime)
                for i in range(size):
                    total[i] += np.uint64(factor) * np.uint64(matrix[other, i])
        first = 0
        while first < size and not total[first] % prime:
            first += 1
        # The pivot's inverse is its power PRIME - 2, by Fermat's little theorem.
        inverse = np.uint64(1)
        if first < size:
            pivots[row] = first
            for bit in range(25, -1, -1):
                inverse = inverse * inverse % prime
                if (PRIME - 2) >> bit & 1:
                    inverse = inverse * (total[first] % prime) % prime
        for i in range(size):
            matrix[row, i] = total[i] % prime * inverse % prime
