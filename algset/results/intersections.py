"""Which components meet, and in what dimension."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import sqrt
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np

from ..data.progress import working
from ..equations.covariance import EPSILON, RESOLUTION
from ..equations.echelon import extent
from ..exact.budget import BudgetExceeded, as_seconds, limit
from ..fitting.neighbours import nearest, spread
from ..fitting.spectrum import complement
from ..polynomials.arrays import Floats, Mask
from ..polynomials.system import System
from .fitted_set import FittedSet

if TYPE_CHECKING:
    from ..exact import AlgebraicSet

_STARTS, _STEPS, _LANDMARKS = 24, 15, 500
# A curved set is trusted up to this share of its size from its points.
_TRUSTED = 0.25


@working("Looking for intersections")
def intersections(sets: Sequence[FittedSet], budget: float) -> nx.Graph:
    """Return the graph that ``Decomposition.intersections`` describes. Proofs get ``budget`` seconds of CPU in all."""
    deadline, graph = time.process_time() + as_seconds(budget), nx.Graph(unknown=[])
    exact: dict[int, AlgebraicSet | None] = dict.fromkeys(range(len(sets)))
    for index, fitted in enumerate(sets):
        graph.add_node(index, dimension=fitted.dimension, points=fitted.count)
        with suppress(BudgetExceeded):
            exact[index] = fitted.exact(budget=_half_of_what_is_left(deadline))
    patches = [_Patch(fitted) for fitted in sets]
    for i, j in combinations(range(len(sets)), 2):
        proved = _proved(exact[i], exact[j], _half_of_what_is_left(deadline))
        dimension = _crossing(patches[i], patches[j]) if proved is None else proved
        if dimension is None:
            graph.graph["unknown"].append((i, j))
        elif dimension >= 0:
            graph.add_edge(i, j, dimension=dimension, exact=proved is not None)
    return graph


@dataclass(frozen=True, eq=False)
class _Patch:
    """A fitted set, and the region near its points in which its equations are trusted."""

    fitted: FittedSet

    @property
    def system(self) -> System:
        return self.fitted._representation.expanded.system

    @cached_property
    def landmarks(self) -> Floats:
        feet = self.fitted._representation.feet
        return feet[spread(len(feet), _LANDMARKS)]

    @cached_property
    def reach(self) -> float:
        """How far from the landmarks it is trusted. A flat is trusted everywhere."""
        if self.system.degree == 1:
            return np.inf
        spacing = sqrt(np.median(nearest(self.landmarks, self.landmarks, 3).squares[:, -1]))
        return max(spacing, _TRUSTED * extent(self.system.frame))

    def is_near(self, points: Floats, margin: float = 0.0) -> Mask:
        """Return whether each point is within a margin of the trusted region."""
        if np.isinf(self.reach + margin):
            return np.ones(len(points), bool)
        return nearest(points, self.landmarks, 1).squares[:, 0] <= (self.reach + margin) ** 2


def _half_of_what_is_left(deadline: float) -> float:
    return max(deadline - time.process_time(), 0) / 2


def _proved(first: "AlgebraicSet | None", second: "AlgebraicSet | None", budget: float) -> int | None:
    if first is None or second is None:
        return None
    with suppress(BudgetExceeded), limit(budget):
        return (first & second).dimension
    return None


def _crossing(first: _Patch, second: _Patch) -> int | None:
    """Return the dimension in which two sets cross at a clear angle, if they are seen to.

    Only such a crossing survives every small change of the equations. Sets that touch, or come within the noise of
    each other, might just as well miss, and sets that are apart near their points may meet elsewhere.
    """
    pair = (first, second)
    if not all(patch.fitted._representation.expandable for patch in pair):
        return None
    if not second.is_near(first.landmarks, first.reach).any():
        return None
    systems = (first.system, second.system)
    size = min(extent(system.frame) for system in systems)
    rounding = RESOLUTION * size + 100 * EPSILON * max(np.abs(patch.landmarks).max() for patch in pair)
    space = _common_hull(*systems, rounding)
    dimensions = [system.dimension for system in systems]
    dimension = sum(dimensions) - space
    if dimension < 0 or space in dimensions:
        return None
    # Moving one of two sets that touch by δ makes them cross at an angle of about √(2δ / radius).
    bend = max(max(patch.fitted._noise, rounding) / patch.system.frame.scales.min() for patch in pair)
    least_angle, rank = 2 * sqrt(bend), space - dimension

    gaps = np.nan_to_num(second.system.descend(first.landmarks).distances, nan=np.inf)
    at = first.landmarks[np.argsort(gaps)[spread(max(len(gaps) // 4, 1), _STARTS)]]
    for _ in range(_STEPS):
        feet = [system.descend(at, tolerance=1e-6) for system in systems]
        normals = [_normals(system, own.feet) for system, own in zip(systems, feet, strict=True)]
        offsets = np.hstack([np.einsum("pcv,pv->pc", n, own.feet - at) for n, own in zip(normals, feet, strict=True)])
        left, strengths, right = np.linalg.svd(np.hstack(normals), full_matrices=False)
        met = (np.maximum(feet[0].distances, feet[1].distances) <= rounding) & (strengths[:, rank - 1] > least_angle)
        if met.any() and (met & first.is_near(at) & second.is_near(at)).any():
            return dimension
        steps = np.einsum("pe,pec->pc", offsets, left[..., :rank]) / np.maximum(strengths[:, :rank], least_angle / 2)
        if np.abs(steps).max() < rounding / 10:
            break
        at = at + np.einsum("pc,pcv->pv", steps, right[:, :rank])
    return None


def _common_hull(first: System, second: System, rounding: float) -> int:
    """Return the dimension of the least flat that holds both sets."""
    spans = [system.frame.axes * system.frame.scales for system in (first, second)]
    return int(np.linalg.matrix_rank(np.column_stack([*spans, first.frame.origin - second.frame.origin]), rounding))


def _normals(system: System, feet: Floats) -> Floats:
    """Return the (points, codimension, columns) orthonormal directions across a set."""
    outside = complement(system.frame.axes).T
    normals = np.broadcast_to(outside, (len(feet), *outside.shape))
    if not system.rank:
        return normals
    inside = np.linalg.svd(system.jacobians(feet), full_matrices=False)[2][:, : system.rank] @ system.frame.axes.T
    return np.hstack([normals, inside])
