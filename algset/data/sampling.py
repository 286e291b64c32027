"""Random samples of the distinct rows, which depend neither on their order nor on how they are cut into blocks.

A hash gives each row a key between zero and one, and a sample is the rows whose keys are below a rate (Cohen and
Kaplan 2007). Samples of blocks then merge into that of the whole, and a repeated row is drawn at most once.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from ..polynomials.arrays import Floats, Integers, kernel
from .sources import Source

_MOST_PIECES = 200

Sorter = Callable[[Floats, Floats], Integers]
"""From finite rows and their keys to the stratum of each; -1 is the last."""


class Draw(NamedTuple):
    """The distinct finite ``points`` whose ``keys`` are below the ``rate``, by ascending key: any prefix is a sample.

    ``eligible`` counts the rows that they were drawn from, and ``not_finite`` those that were passed over.
    """

    points: Floats
    keys: Floats
    rate: float
    eligible: int
    not_finite: int

    @property
    def population(self) -> float:
        """About how many distinct rows there are."""
        return len(self.points) / self.rate


class _Pile(NamedTuple):
    """A draw in the making: ``pieces`` of points and their keys, unsorted, with all the rows below the ``rate``."""

    pieces: tuple[tuple[Floats, Floats], ...]
    rate: float
    eligible: int
    not_finite: int = 0


def draw(source: Source, most: int, seed: int) -> Draw:
    """At most ``most`` of the distinct finite rows."""
    return _least(source.fold(partial(_of_block, seed=seed), partial(_merged, most=most)), most)


def stratify(source: Source, sorter: Sorter, rates: Sequence[float], most: int, seed: int) -> list[Draw]:
    """A draw from each stratum at its own rate, or at a lower one if that would give more than ``most`` rows."""
    strata = source.fold(
        partial(_strata_of_block, sorter=sorter, rates=rates, seed=seed),
        lambda first, second: [_merged(one, other, most) for one, other in zip(first, second, strict=True)],
    )
    return [_least(stratum, most) for stratum in strata]


def most_frequent(source: Source, most: int, seed: int) -> tuple[Floats, Integers]:
    """The finite rows that occur most often, and how often they do.

    The counts are exact unless there are more than ``most`` distinct rows; rare rows may then be undercounted.
    """

    def tallied(points: Floats, keys: Floats, counts: Integers) -> tuple[Floats, Floats, Integers]:
        keys, first, groups = np.unique(keys, return_index=True, return_inverse=True)
        counts = np.bincount(groups, counts, len(keys)).astype(np.intp)
        kept = np.sort(np.argsort(-counts, kind="stable")[:most])
        return points[first[kept]], keys[kept], counts[kept]

    def of_block(block: Floats) -> tuple[Floats, Floats, Integers]:
        ((points, keys),) = _of_block(block, seed).pieces
        return tallied(points, keys, np.ones(len(keys), np.intp))

    points, _, counts = source.fold(of_block, lambda *both: tallied(*map(np.concatenate, zip(*both, strict=True))))
    return points, counts


def pooled(draws: Sequence[Draw], most: int) -> Draw:
    """A draw from the union of some strata."""
    return _least(reduce(partial(_merged, most=most), map(_piled, draws)), most)


def _of_block(block: Floats, seed: int) -> _Pile:
    keys = row_keys(block, seed)
    finite = keys < 1
    points = block if finite.all() else block[finite]
    return _Pile(((points, keys[finite]),), 1.0, len(points), len(block) - len(points))


def _strata_of_block(block: Floats, sorter: Sorter, rates: Sequence[float], seed: int) -> list[_Pile]:
    ((points, keys),) = _of_block(block, seed).pieces
    strata = sorter(points, keys) % len(rates)
    counts, drawn = np.bincount(strata, minlength=len(rates)), np.flatnonzero(keys < np.take(rates, strata))
    groups = (drawn[strata[drawn] == index] for index in range(len(rates)))
    return [_Pile(((points[g], keys[g]),), r, int(n)) for g, r, n in zip(groups, rates, counts, strict=True)]


def _merged(first: _Pile, second: _Pile, most: int) -> _Pile:
    """Their union at the lower rate. It is sorted and cut down only once it has grown, which keeps merging cheap."""
    rate = min(first.rate, second.rate)
    pieces = first.pieces + tuple(
        (points[low], keys[low]) for points, keys in second.pieces if (low := keys < rate).any()
    )
    union = _Pile(pieces, rate, first.eligible + second.eligible, first.not_finite + second.not_finite)
    large = len(pieces) > _MOST_PIECES or sum(len(keys) for _, keys in pieces) > 1.5 * most
    return _piled(_least(union, most)) if large else union


def _least(pile: _Pile, most: int) -> Draw:
    points, keys = map(np.concatenate, zip(*pile.pieces, strict=True))
    keys, first = np.unique(keys, return_index=True)
    rate = min(float(keys[most]), pile.rate) if len(keys) > most else pile.rate
    count = np.searchsorted(keys, rate)
    return Draw(points[first[:count]], keys[:count], rate, pile.eligible, pile.not_finite)


def _piled(rows: Draw) -> _Pile:
    return _Pile(((rows.points, rows.keys),), rows.rate, rows.eligible, rows.not_finite)


def row_keys(block: Floats, seed: int) -> Floats:
    """Each row's key; one for a row that is not finite."""
    keys = np.empty(len(block))
    # Adding zero makes the two zeros one.
    _fill_keys((block + 0.0).view(np.uint64), np.uint64(seed), keys)
    return keys


def gumbels(keys: Floats, count: int) -> Floats:
    """(count, rows) independent Gumbel variates that depend on the keys alone."""
    variates = np.empty((count, len(keys)))
    _fill_gumbels(keys, variates)
    return variates


@kernel
def _fill_gumbels(keys: Floats, variates: Floats) -> None:
    for i in range(len(keys)):
        state = np.uint64(keys[i] * 2.0**53)
        for j in range(len(variates)):
            state = _stirred(state + np.uint64(0x9E3779B97F4A7C15))
            variates[j, i] = -np.log(-np.log(((state >> np.uint64(12)) + 0.5) / 2.0**52))


@kernel
def _fill_keys(bits: np.ndarray, seed: np.uint64, keys: Floats) -> None:
    exponent = np.uint64(0x7FF << 52)
    for i in range(len(bits)):
        state, finite = seed, True
        for j in range(bits.shape[1]):
            state = _stirred(state ^ bits[i, j])
            finite &= (bits[i, j] & exponent) != exponent
        keys[i] = (state >> np.uint64(11)) / 2.0**53 if finite else 1.0


@kernel
def _stirred(state: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64 (Steele, Lea and Flood 2014)."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))
