"""First guesses at a primitive, from points alone."""

from collections.abc import Iterator

import numpy as np

from ...polynomials.arrays import Floats
from ..neighbours import nearest
from .kinds import AXIAL
from .primitives import Primitive, about_direction, algebraic_sphere

# The number of random subsets. With a third of outliers, some subset of five points has none 98 times in 100.
_DRAWS = 30
# The number of trial directions for an axis, which puts neighbouring ones some 20° apart.
_DIRECTIONS = 50
# A normal is estimated from this many neighbours.
_NORMAL_NEIGHBOURS = 10


def starts(primitive: Primitive, points: Floats, robust: bool, rng: np.random.Generator) -> list[Floats]:
    """Return guesses at a primitive's parameters, for points that are given in their principal frame.

    If ``robust``, some guesses come from random subsets, which may be free of outliers.
    """
    with np.errstate(all="ignore"):
        method = _about_axes if primitive.kind in AXIAL else _algebraic
        guesses = list(method(primitive, points, robust, rng))
    return [guess for guess in guesses if np.isfinite(guess).all()]


def subsets(points: Floats, size: int, rng: np.random.Generator) -> Iterator[Floats]:
    """Yield random subsets of ``size`` points each."""
    return (rng.choice(points, size, replace=False) for _ in range(_DRAWS))


def _algebraic(primitive: Primitive, points: Floats, robust: bool, rng: np.random.Generator) -> Iterator[Floats]:
    """Yield algebraic fits of a sphere or an ellipsoid. An ellipsoid also starts from the best sphere."""
    span, sphere = points.shape[1], algebraic_sphere(points)
    yield primitive.guess(points, points)
    if primitive.freedom > span + 1:
        yield np.append(sphere[:-1], sphere[-1] * np.eye(span)[np.triu_indices(span)])
    if robust:
        yield from (primitive.guess(some, some) for some in subsets(points, primitive.freedom, rng))


def _about_axes(primitive: Primitive, points: Floats, robust: bool, rng: np.random.Generator) -> Iterator[Floats]:
    """Yield guesses at a shape with an axis: from trial directions and, if there are enough points, from normals."""
    heights = (np.arange(_DIRECTIONS) + 0.5) / _DIRECTIONS
    turns = np.arange(_DIRECTIONS) * np.pi * (3 - np.sqrt(5))
    widths = np.sqrt(1 - heights**2)
    for direction in [*np.eye(3), *np.column_stack([widths * np.cos(turns), widths * np.sin(turns), heights])]:
        guess = about_direction(primitive.kind, direction, points)
        for _ in range(2 if robust else 0):
            distances = np.nan_to_num(np.abs(primitive.model(guess, points)[0]))
            guess = about_direction(primitive.kind, direction, points[distances <= 2 * np.median(distances)])
        yield guess
    if len(points) >= 3 * _NORMAL_NEIGHBOURS:
        groups = points[nearest(points, points, _NORMAL_NEIGHBOURS).indices]
        normals = np.linalg.svd(groups - groups.mean(axis=1, keepdims=True), full_matrices=False)[2][:, -1]
        yield primitive.guess(points, normals)
        if robust:
            drawn = subsets(np.hstack([points, normals]), primitive.freedom + 1, rng)
            yield from (primitive.guess(*np.hsplit(some, 2)) for some in drawn)
