"""Equations with a few terms and small whole coefficients, found from a single row without noise.

A row in double precision carries some fifty bits, which is enough to single out a vanishing sum of six monomials among
all such sums. Two halves of the sum are then equal, so sorting all the halves finds it (Horowitz and Sahni 1974).
Since one row suffices, it does not matter what share of the other rows satisfy the equation.
"""

from collections.abc import Iterator
from itertools import islice, product
from math import comb

import numpy as np

from ..polynomials.arrays import Floats, Integers
from ..polynomials.monomials import monomial_count, monomials
from ..polynomials.sparse import SparsePolynomial

# The most halves that are sorted, which take 130 MB and a fifth of a second.
_MOST_HALVES = 16_500_000
# Two halves are equal if they differ by less than this share, and at most so many such pairs are tried at a time.
_EQUAL, _MOST_PAIRS = 2e-14, 100
_BLOCK = 2**16


def short_sums(rows: Floats, bound: int) -> Iterator[SparsePolynomial]:
    """Polynomials up to a degree that vanish at one of a few rows, the simplest first. Some do so by chance.

    The absolute values of their coefficients add up to six at most, or to four where the monomials are many. The more
    halves a degree has, the fewer of the rows are tried.
    """
    columns = rows.shape[1]
    for degree, length in product(range(1, bound + 1), (2, 3)):
        halves = comb(2 * monomial_count(columns, degree) + length, length) // 2
        for row in rows[: _MOST_HALVES // halves]:
            exponents = monomials(columns, degree).exponents
            for coefficients in _vanishing_sums(np.prod(row**exponents, axis=1), length):
                yield SparsePolynomial(exponents[coefficients != 0], coefficients[coefficients != 0].astype(float))


def _vanishing_sums(values: Floats, length: int) -> Iterator[Integers]:
    """Whole coefficients that make some values cancel, as differences of two halves of at most ``length`` terms.

    A term is an index of ``signed``: zero, and then each value and its negative. A half is a positive last term and a
    stem of earlier ones, so that each occurs once, up to its sign.
    """
    signed = np.r_[0, np.column_stack([values, -values]).ravel()]
    stems = np.arange(len(signed))[:, None] if length == 2 else _pairs(len(signed))
    stem_sums = signed[stems].sum(axis=1)
    lasts = np.arange(1, len(signed), 2)
    counts = np.searchsorted(stems[:, 0], lasts, side="right")
    halves = np.empty(counts.sum())
    for last, count, end in zip(lasts, counts, np.cumsum(counts), strict=True):
        np.abs(signed[last] + stem_sums[:count], out=halves[end - count : end])
    halves.sort()
    order = np.argsort(stem_sums)
    ascending = stem_sums[order]
    for total in islice(_repeated(halves), _MOST_PAIRS):
        lows, highs = np.searchsorted(ascending, total * np.array([[1 - 2 * _EQUAL], [1 + 2 * _EQUAL]]) - signed)
        found = np.flatnonzero(highs > lows)
        terms = [[term, *stems[order[lows[term]]]] for term in found]
        tallies = np.array([np.bincount(half, minlength=len(signed)) for half in terms]).reshape(-1, len(signed))
        vectors = np.unique(tallies[:, 1::2] - tallies[:, 2::2], axis=0)
        yield from vectors[1:2] - vectors[:1]


def _pairs(count: int) -> Integers:
    """The pairs of terms that do not cancel, with the later term first, in ascending order."""
    later, earlier = np.tril_indices(count)
    return np.column_stack([later, earlier])[(later % 2 == 1) | (earlier != later - 1)]


def _repeated(ascending: Floats) -> Iterator[float]:
    """The numbers that equal their successors."""
    for start in range(0, len(ascending), _BLOCK):
        block = ascending[start : start + _BLOCK + 1]
        yield from block[:-1][block[:-1] >= (1 - _EQUAL) * block[1:]].tolist()
