"""Pieces of a component that have linear equations of their own, even where the rest of it lies close by."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.spatial import KDTree

from ...fitting.neighbours import spread
from ...fitting.spectrum import principal_frame
from ...mixture.component import Component
from ...mixture.precedence import HALO
from ...polynomials.arrays import Floats, Integers
from ...polynomials.system import System
from ..state import State

_BALLS, _WIDENINGS, _TYLER_STEPS, _MOST_PIECES = 30, 3, 20, 3


def in_smaller_flats(state: State, whole: Component) -> Iterator[Integers]:
    """The flat of some ball of the members gives the points of a piece, if it holds far beyond that ball."""
    cloud, rng, frame, members = state.cloud, state.rng, whole.system.frame, whole.members
    inside, size = frame.coordinates(cloud.points[members]) * frame.scales, max(len(members) // 50, 4 * frame.span)
    if frame.span < whole.system.dimension + 3 or len(members) < 8 * size:
        return
    balls = KDTree(inside).query(inside[rng.integers(len(inside), size=_BALLS)], size)[1]
    flats = (members[np.sort(_widened(inside, ball, whole.noise))] for ball in balls)
    wide = (rows for rows in flats if 2 * size < len(rows) < 0.9 * len(members))
    yield from islice(wide, _MOST_PIECES)


def _widened(points: Floats, rows: Integers, noise: float) -> Integers:
    """The points near the flat that most of some rows are on, nearest first; none if there is no clear flat."""
    for _ in range(_WIDENINGS):
        core = _flattest_half(points[rows[spread(len(rows), 20 * points.shape[1])]], noise)
        hull = principal_frame(core, np.full(len(core), 1 / len(core)))
        span = int(np.argmax(hull.scales[:-1] / np.maximum(hull.scales[1:], noise))) + 1
        if hull.scales[span] > 2 * noise or hull.scales[span - 1] < HALO * noise:
            return rows[:0]
        gaps = System.flat(hull.leading(span)).descend(points).distances
        before, rows = len(rows), np.argsort(gaps)[: np.sum(gaps < HALO * noise)]
        if len(rows) <= before:
            break
    return rows


def _flattest_half(points: Floats, noise: float) -> Floats:
    """Tyler's (1987) scatter about the first point collapses onto any flat with more than its dimension's share."""
    offsets = points[1:] - points[0]
    weights, ridge = np.ones(len(offsets)), noise**2 * np.eye(points.shape[1])
    for _ in range(_TYLER_STEPS):
        scatter = (offsets.T * weights) @ offsets / weights.sum() + ridge
        weights = 1 / (np.einsum("pv,pv->p", offsets @ np.linalg.pinv(scatter, hermitian=True), offsets) + 1)
    return points[1:][weights >= np.median(weights)]
