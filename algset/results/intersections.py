"""Which components meet, and in what dimension."""

import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations
from math import sqrt

import networkx as nx
import numpy as np

from ..equations.covariance import EPSILON, RESOLUTION
from ..equations.echelon import extent
from ..exact import AlgebraicSet, BudgetExceeded
from ..exact.budget import as_seconds, limit
from ..fitting.neighbours import nearest, spread
from ..fitting.spectrum import complement
from ..polynomials.arrays import Floats
from ..polynomials.system import System
from .fitted_set import FittedSet

_STARTS, _STEPS, _LANDMARKS = 24, 15, 500
# A curved set is trusted up to this share of its size from its points.
_TRUSTED = 0.25


def intersections(sets: Sequence[FittedSet], budget: float) -> nx.Graph:
    deadline, graph = time.monotonic() + as_seconds(budget), nx.Graph(unknown=[])
    exact: dict[int, AlgebraicSet | None] = dict.fromkeys(range(len(sets)))
    for index, fitted in enumerate(sets):
        graph.add_node(index, dimension=fitted.dimension, points=fitted.count)
        with suppress(BudgetExceeded):
            exact[index] = fitted.exact(budget=_half_of_what_is_left(deadline))
    for i, j in combinations(range(len(sets)), 2):
        if (dimension := _proved(exact[i], exact[j], _half_of_what_is_left(deadline))) is not None:
            if dimension >= 0:
                graph.add_edge(i, j, dimension=dimension, exact=True)
        elif (dimension := _crossing(sets[i], sets[j])) is not None:
            graph.add_edge(i, j, dimension=dimension, exact=False)
        else:
            graph.graph["unknown"].append((i, j))
    return graph


def _half_of_what_is_left(deadline: float) -> float:
    return max(deadline - time.monotonic(), 0) / 2


def _proved(first: AlgebraicSet | None, second: AlgebraicSet | None, budget: float) -> int | None:
    if first is None or second is None:
        return None
    with suppress(BudgetExceeded), limit(budget):
        return (first & second).dimension
    return None


def _crossing(first: FittedSet, second: FittedSet) -> int | None:
    """The dimension in which two sets cross at a clear angle, if they are seen to.

    Only such a crossing survives every small change of the equations. Sets that touch, or come within the noise of
    each other, might just as well miss, and sets that are apart near their points may meet elsewhere.
    """
    pair, systems = (first, second), (first._system, second._system)
    size = min(extent(system.frame) for system in systems)
    rounding = RESOLUTION * size + 100 * EPSILON * max(np.abs(fitted._feet).max() for fitted in pair)
    space = _common_hull(*systems, rounding)
    dimension = first.dimension + second.dimension - space
    if dimension < 0 or space in (first.dimension, second.dimension):
        return None
    # Moving one of two sets that touch by δ makes them cross at an angle of about √(2δ / radius).
    bend = max(max(f._noise, rounding) / f._system.frame.scales.min() for f in pair)
    least_angle, rank = 2 * sqrt(bend), space - dimension

    landmarks = [fitted._feet[spread(len(fitted._feet), _LANDMARKS)] for fitted in pair]
    gaps = np.nan_to_num(second._system.descend(landmarks[0]).distances, nan=np.inf)
    at = landmarks[0][np.argsort(gaps)[spread(max(len(gaps) // 4, 1), _STARTS)]]
    for _ in range(_STEPS):
        feet = [system.descend(at, tolerance=1e-6) for system in systems]
        normals = [_normals(system, own.feet) for system, own in zip(systems, feet, strict=True)]
        offsets = np.hstack([np.einsum("pcv,pv->pc", n, own.feet - at) for n, own in zip(normals, feet, strict=True)])
        left, strengths, right = np.linalg.svd(np.hstack(normals), full_matrices=False)
        met = (np.maximum(feet[0].distances, feet[1].distances) <= rounding) & (strengths[:, rank - 1] > least_angle)
        if (met & _is_trusted(first, landmarks[0], at) & _is_trusted(second, landmarks[1], at)).any():
            return dimension
        steps = np.einsum("pe,pec->pc", offsets, left[..., :rank]) / np.maximum(strengths[:, :rank], least_angle / 2)
        at = at + np.einsum("pc,pcv->pv", steps, right[:, :rank])
    return None


def _common_hull(first: System, second: System, rounding: float) -> int:
    """The dimension of the least flat that holds both sets."""
    spans = [system.frame.axes * system.frame.scales for system in (first, second)]
    return int(np.linalg.matrix_rank(np.column_stack([*spans, first.frame.origin - second.frame.origin]), rounding))


def _normals(system: System, feet: Floats) -> Floats:
    """The (points, codimension, columns) orthonormal directions across a set."""
    outside = complement(system.frame.axes).T
    normals = np.broadcast_to(outside, (len(feet), *outside.shape))
    if not system.rank:
        return normals
    inside = np.linalg.svd(system.jacobians(feet), full_matrices=False)[2][:, : system.rank] @ system.frame.axes.T
    return np.hstack([normals, inside])


def _is_trusted(fitted: FittedSet, landmarks: Floats, points: Floats) -> np.ndarray:
    if fitted._system.degree == 1:
        return np.ones(len(points), bool)
    spacing = np.median(nearest(landmarks, landmarks, 3)[1][:, -1])
    return nearest(points, landmarks, 1)[1][:, 0] <= max(spacing, (_TRUSTED * extent(fitted._system.frame)) ** 2)
