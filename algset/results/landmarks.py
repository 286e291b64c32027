"""Points of a set that stand in for the user's rows, so that a result works without them."""

import hashlib
from dataclasses import replace

import numpy as np

from ..fitting.neighbours import nearest
from ..mixture.density import Density
from ..polynomials.arrays import Floats
from ..polynomials.system import System

# With fewer a new point would keep to the segments between old ones; with more it would blur ends and gaps.
_NEIGHBOURS = 5
ANCHORS_FOR_EACH = 8


def moved(density: Density, points: Floats) -> Density:
    """Return the density with new landmarks. Its own are the feet of some ``points``, and on clean data are those."""
    return replace(density, landmarks=_redrawn(density.system, density.landmarks, 1, private_generator(points)))


def private_generator(points: Floats) -> np.random.Generator:
    """Return a generator seeded by the points: the same data gives the same draws, and nobody else can undo them."""
    return np.random.default_rng(int.from_bytes(hashlib.sha256(points.tobytes()).digest(), "little"))


def anchors(density: Density) -> Floats:
    """Return points of the set from which to start projections: its landmarks, and several more around each."""
    system, landmarks = density.system, density.landmarks
    drawn = np.vstack([landmarks, _redrawn(system, landmarks, ANCHORS_FOR_EACH - 1, np.random.default_rng(0))])
    feet, distances, _ = system.descend(drawn, tolerance=1e-8)
    return feet[np.isfinite(distances)] if np.isfinite(distances).any() else landmarks


def stand_ins(anchors: Floats, noise: float, count: int) -> Floats:
    """Return at most ``count`` points that lie about a set's anchors as the user's rows did."""
    rng = np.random.default_rng(0)
    return rng.normal(rng.permutation(anchors)[:count], noise)


def near_each(points: Floats, copies: int, rng: np.random.Generator) -> Floats:
    """Return for each point so many random ones, with the mean and covariance of its neighbourhood.

    That keeps the density along a set in any dimension, whereas jitter would widen it and averaging shrink it.
    """
    groups = points[nearest(points, points, _NEIGHBOURS).indices]
    means, size = groups.mean(axis=1, keepdims=True), groups.shape[1]
    weights = rng.uniform(-1, 1, (len(groups), copies, size)) * np.sqrt(3 / size)
    return (means + weights @ (groups - means)).reshape(-1, points.shape[1])


def _redrawn(system: System, landmarks: Floats, copies: int, rng: np.random.Generator) -> Floats:
    drawn = near_each(landmarks, copies, rng)
    feet, distances, _ = system.descend(drawn, tolerance=1e-8)
    return np.where(np.isfinite(distances)[:, None], feet, drawn)
