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
_ANCHORS_FOR_EACH = 8


def moved(density: Density, points: Floats) -> Density:
    """The density with new landmarks, since its own are the feet of some ``points``, and on clean data are those."""
    return replace(density, landmarks=_redrawn(density.system, density.landmarks, 1, private_generator(points)))


def private_generator(points: Floats) -> np.random.Generator:
    """Seeded by the points, so the same data gives the same result, and nobody without it can undo a draw."""
    return np.random.default_rng(int.from_bytes(hashlib.sha256(points.tobytes()).digest(), "little"))


def anchors(density: Density) -> Floats:
    """Points of the set from which to start projections: its landmarks, and several more around each."""
    system, landmarks = density.system, density.landmarks
    drawn = np.vstack([landmarks, _redrawn(system, landmarks, _ANCHORS_FOR_EACH - 1, np.random.default_rng(0))])
    feet, distances, _ = system.descend(drawn, tolerance=1e-8)
    return feet[np.isfinite(distances)] if np.isfinite(distances).any() else landmarks


def stand_ins(density: Density, noise: float, count: int) -> Floats:
    """At most ``count`` points that lie about the set as the user's did."""
    rng = np.random.default_rng(0)
    return rng.normal(rng.permutation(anchors(density))[:count], noise)


def _redrawn(system: System, landmarks: Floats, copies: int, rng: np.random.Generator) -> Floats:
    """For each landmark, random points with the mean and covariance of its neighbourhood, projected onto the set.

    That keeps the density along the set in any dimension, whereas jitter would widen it and averaging shrink it.
    """
    groups = landmarks[nearest(landmarks, landmarks, _NEIGHBOURS)[0]]
    means, size = groups.mean(axis=1, keepdims=True), groups.shape[1]
    weights = rng.uniform(-1, 1, (len(groups), copies, size)) * np.sqrt(3 / size)
    drawn = (means + weights @ (groups - means)).reshape(-1, landmarks.shape[1])
    feet, distances, _ = system.descend(drawn, tolerance=1e-8)
    return np.where(np.isfinite(distances)[:, None], feet, drawn)
