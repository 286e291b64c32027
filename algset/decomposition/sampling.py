"""A random sample of the distinct rows, which depends neither on their order nor on how they are cut into blocks."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..polynomials.arrays import Floats, Mask
from .sources import Source


class Draw(NamedTuple):
    """Distinct finite ``points`` in ascending order of their ``keys``, and counts of the rows they were drawn from."""

    points: Floats
    keys: np.ndarray
    eligible: int
    not_finite: int


def draw(source: Source, most: int, seed: int, wanted: Callable[[Floats], Mask] | None = None) -> Draw:
    """The ``most`` rows with the least hashes, among the finite rows that are ``wanted``. Any prefix is a sample too."""
    return source.fold(partial(_of_block, most=most, seed=seed, wanted=wanted), partial(_merged, most=most))


def _of_block(block: Floats, most: int, seed: int, wanted: Callable[[Floats], Mask] | None) -> Draw:
    finite = block[np.isfinite(block).all(axis=1)]
    points = finite if wanted is None else finite[wanted(finite)]
    return _least(Draw(points, _hashes(points, seed), len(points), len(block) - len(finite)), most)


def _merged(first: Draw, second: Draw, most: int) -> Draw:
    rows = second.keys < first.keys[-1] if len(first.keys) == most else slice(None)
    points, keys = np.vstack([first.points, second.points[rows]]), np.r_[first.keys, second.keys[rows]]
    return _least(Draw(points, keys, first.eligible + second.eligible, first.not_finite + second.not_finite), most)


def _least(rows: Draw, most: int) -> Draw:
    keys, first = np.unique(rows.keys, return_index=True)
    return rows._replace(points=rows.points[first[:most]], keys=keys[:most])


def _hashes(points: Floats, seed: int) -> np.ndarray:
    """Each row's bits, stirred by the finaliser of SplitMix64 (Steele, Lea and Flood 2014)."""
    keys = np.full(len(points), seed, np.uint64)
    for column in points.T:
        # Adding zero makes the two zeros one.
        keys ^= (column + 0.0).view(np.uint64)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            keys ^= keys >> np.uint64(shift)
            keys *= np.uint64(factor)
    return keys
