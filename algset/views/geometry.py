"""Curves as paths and surfaces as meshes, trimmed to where the data is. Only arrays here, and no drawing."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..extras import needs
from ..polynomials.arrays import Floats, Integers
from ..polynomials.system import Frame, System

with needs("plot", "Plotting"):
    from skimage.measure import marching_cubes

# Lengths are in the box around the data, whose sides count as one.
_MARGIN = 0.02
_STEP = 0.008
_MOST_STEPS = 4000
# This many steps along a curve are tried at once, and are kept while the cosine of each turn is above the next figure.
_STEPS_AT_ONCE = 16
_STRAIGHT = 0.99
# Along each side of the grid in which a surface is meshed.
_MOST_CELLS, _FEWEST_CELLS = 40, 20
_NEIGHBOURS = 10


class Mesh(NamedTuple):
    """(vertices, columns) ``vertices``, and the (triangles, 3) indices of the ``faces``."""

    vertices: Floats
    faces: Integers


def paths(system: System, anchors: Floats) -> list[Floats]:
    """A curve near some of its points, as (steps, columns) paths. It may lie in any number of dimensions."""
    box = _Box(system, anchors)
    found, left = [], box.anchors[box.excess(box.anchors) < 0]
    while len(left):
        path, closed = _follow(box, left[0], +1)
        if not closed:
            path = np.vstack([_follow(box, left[0], -1)[0][:0:-1], path])
        found.append(path)
        left = left[KDTree(path).query(left)[0] > 2 * _STEP]
    return [box.outward(path) for path in found if len(path) > 1]


def mesh(system: System, anchors: Floats, share: float = 1) -> Mesh | None:
    """A surface near some of its points, or None if it spans more than three dimensions.

    ``share`` is the surface's size over that of the picture. A small surface gets fewer triangles.
    """
    span = system.frame.span
    if span > 3:
        return None
    cells = int(np.clip(2 * share * _MOST_CELLS, _FEWEST_CELLS, _MOST_CELLS))
    box, ticks = _Box(system, anchors), np.linspace(0, 1, cells + 1)
    grid = np.stack(np.meshgrid(*[ticks] * 3, indexing="ij"), axis=-1)
    # A plane is the middle level of a third coordinate, which is dropped again.
    values = box.system.values(grid.reshape(-1, 3))[:, 0].reshape(grid.shape[:3]) if span == 3 else grid[..., 2] - 0.51
    if not values.min() < 0 < values.max():
        return None
    vertices, faces, _, _ = marching_cubes(values / np.abs(values).max(), 0, allow_degenerate=False)
    vertices = vertices[:, :span].astype(float) / cells
    vertices, faces = _trimmed(Mesh(vertices, faces), box.excess(vertices))
    return Mesh(box.outward(vertices), faces) if len(faces) else None


class _Box:
    """A set in coordinates where its anchors fill the unit cube, so that a long or thin one is drawn as finely."""

    def __init__(self, system: System, anchors: Floats) -> None:
        self._frame, inside = system.frame, system.frame.coordinates(anchors)
        extents = np.maximum(np.ptp(inside, axis=0), 1e-9)
        self._corner, self._sides = inside.min(axis=0) - _MARGIN * extents, (1 + 2 * _MARGIN) * extents
        self.system = replace(system, frame=Frame(-self._corner / self._sides, np.eye(len(extents)), 1 / self._sides))
        self.anchors = (inside - self._corner) / self._sides
        self._tree, self._ranks = KDTree(self.anchors), np.arange(min(_NEIGHBOURS, len(anchors))) + 1
        spacings = self._tree.query(self.anchors, self._ranks)[0].mean(axis=1)
        # Chance gaps are wider along a curve than on a surface. A lone point is not given a reach of its own.
        reaches = (4 if system.dimension == 1 else 2) * np.minimum(spacings, np.quantile(spacings, 0.9))
        self._reaches = np.maximum(reaches, 2 * _MARGIN)

    def excess(self, points: Floats) -> Floats:
        """Negative near the data, positive away from it, and smooth between. Where it is sparse, near is farther."""
        distances, nearest = self._tree.query(points, self._ranks)
        return (distances - self._reaches[nearest]).mean(axis=1)

    def outward(self, points: Floats) -> Floats:
        frame = self._frame
        return frame.origin + ((self._corner + points * self._sides) * frame.scales) @ frame.axes.T


def _follow(box: _Box, start: Floats, sense: int) -> tuple[Floats, bool]:
    """Walk along a curve until it leaves the data, stalls at a cusp, or closes; and whether it closed.

    Steps go along the tangent and are projected back, so the walk runs straight through a crossing.
    """
    system, path = box.system, [start]
    heading = sense * (np.linalg.svd(system.jacobians(start[None])[0])[2][-1] if system.rank else np.ones(1))
    departure = heading
    while len(path) < _MOST_STEPS:
        points, headings = _steps(box, path[-1], heading)
        if not len(points):
            break
        closing = (np.linalg.norm(points - start, axis=1) < _STEP) & (headings @ departure > 0.7)
        # The first few points are near the start because they have only just left it.
        closing[: max(4 - len(path), 0)] = False
        if closing.any():
            return np.array([*path, *points[: closing.argmax()], start]), True
        path.extend(points)
        heading = headings[-1]
    return np.array(path), False


def _steps(box: _Box, start: Floats, heading: Floats) -> tuple[Floats, Floats]:
    """The next points of a walk, and its unit heading at each. There are none where the walk ends."""
    guesses = start + _STEP * np.outer(np.arange(1, _STEPS_AT_ONCE + 1), heading)
    points = box.system.descend(guesses, tolerance=1e-4).feet
    moves = np.diff(points, axis=0, prepend=start[None])
    strides = np.linalg.norm(moves, axis=1)
    headings = moves / np.maximum(strides, _STEP / 4)[:, None]
    good = (strides > _STEP / 4) & (strides < 2 * _STEP) & (np.abs(points - 0.5).max(axis=1) <= 0.5)
    good[good] = box.excess(points[good]) <= 0
    # A later guess may land on another branch, which shows as a sharp turn.
    good[1:] &= np.sum(headings[1:] * headings[:-1], axis=1) > _STRAIGHT
    kept = np.logical_and.accumulate(good)
    return points[kept], headings[kept]


def _trimmed(whole: Mesh, excess: Floats) -> Mesh:
    """The part where the vertices' ``excess`` is negative, with a smooth rim in place of the grid's staircase.

    A vertex just outside is pulled back to the mean of the places where the excess crosses zero on its edges.
    """
    vertices, faces = whole.vertices.copy(), whole.faces[(excess[whole.faces] < 0).any(axis=1)]
    outer, inner = np.repeat(faces, 3, axis=1).ravel(), np.tile(faces, 3).ravel()
    crossing = (excess[outer] >= 0) & (excess[inner] < 0)
    outer, inner = outer[crossing], inner[crossing]
    shares = excess[outer] / (excess[outer] - excess[inner]) / np.bincount(outer)[outer]
    np.add.at(vertices, outer, shares[:, None] * (vertices[inner] - vertices[outer]))
    used, renumbered = np.unique(faces, return_inverse=True)
    return Mesh(vertices[used], renumbered.reshape(faces.shape))
