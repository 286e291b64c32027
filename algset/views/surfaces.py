"""The surfaces of a result as meshes for other tools: with their vertices on the set, and trimmed to its points."""

from itertools import product
from math import cos, tau

import numpy as np
from scipy.spatial import ConvexHull, Delaunay, KDTree

from ..fitting.shapes import Shape
from ..fitting.shapes.extent import Ruler
from ..polynomials.arrays import Floats, Integers
from ..results import Decomposition, FittedSet
from ..results.interface import Model

# A gap among random points is rarely so wide that it could hold this many of them.
_NEIGHBOURS = 12
# Points within so many radians of where an angle wraps round are repeated beyond it.
_SEAM = 1.5


def surfaces(result: Decomposition | FittedSet) -> dict[int, tuple[Floats, Integers]]:
    """The vertices and the triangles of each surface, by its label."""
    if len(result.columns) != 3:
        raise ValueError(f"A mesh needs points in 3 columns, and these have {len(result.columns)}.")
    sets = enumerate([result] if isinstance(result, FittedSet) else result)
    meshes = {label: _mesh(fitted) for label, fitted in sets if fitted.dimension == 2}
    return {label: (vertices, faces) for label, (vertices, faces) in meshes.items() if len(faces)}


def _mesh(fitted: FittedSet) -> tuple[Floats, Integers]:
    model, shape = Model(fitted), fitted.shape
    feet = np.unique(model.anchors, axis=0)
    if shape and shape.kind in ("sphere", "ellipsoid"):
        faces = _on_convex(feet, shape.centre)
    elif shape and shape.kind in ("plane", "cylinder", "cone", "torus"):
        faces = _on_chart(feet, shape)
    else:
        from .geometry import mesh

        vertices, faces = mesh(model.system, feet) or (feet[:0], np.empty((0, 3), np.intp))
        return model.system.descend(vertices, tolerance=1e-8).feet * model.units, faces
    reaches = KDTree(feet).query(feet, [min(_NEIGHBOURS + 1, len(feet))])[0][:, 0]
    edges = np.linalg.norm(feet[faces] - feet[np.roll(faces, 1, axis=1)], axis=2)
    faces = faces[(edges.max(axis=1) < 2 * np.median(reaches[faces], axis=1)) & (edges.min(axis=1) > 0)]
    used, renumbered = np.unique(faces, return_inverse=True)
    return feet[used], renumbered.reshape(-1, 3)


def _on_convex(feet: Floats, centre: Floats) -> Integers:
    """The faces of the convex hull that look away from the centre."""
    hull = ConvexHull(feet - centre, qhull_options="QJ")
    faces = hull.simplices[hull.equations[:, 3] < 0]
    return np.where(np.linalg.det(feet[faces] - centre)[:, None] > 0, faces, faces[:, ::-1])


def _on_chart(feet: Floats, shape: Shape) -> Integers:
    """The Delaunay triangles in the shape's own two coordinates, scaled to lengths, of which angles are periodic."""
    assert shape.axis is not None
    assert shape.centre is not None
    lengths, angles = Ruler(shape, feet).coordinates(feet)
    periodic, reach = angles.shape[1], np.linalg.norm(np.cross(feet - shape.centre, shape.axis), axis=1).mean()
    units = [reach, 1 / cos(shape.angle or 0) if shape.radii is None else shape.radii[1]] if periodic else [1, 1]
    chart = np.hstack([angles, lengths])
    # Four points of a grid lie on one circle, and their copies must be split in the same way as they are.
    chart += 1e-7 * np.ptp(chart, axis=0) * np.random.default_rng(0).random(chart.shape)
    shifts = [(*turns, 0, 0)[:2] for turns in product((0, -tau, tau), repeat=periodic)]
    copies, rows = np.vstack([chart + shift for shift in shifts]), np.tile(np.arange(len(feet)), len(shifts))
    near = (np.abs(copies[:, :periodic] - tau / 2) < tau / 2 + _SEAM).all(axis=1)
    copies, rows = copies[near], rows[near]
    faces = Delaunay(copies * units).simplices
    turns = copies[faces][..., :periodic]
    once = (np.abs(turns.mean(axis=1) - tau / 2) < tau / 2) & (np.ptp(turns, axis=1) < _SEAM)
    return rows[faces[once.all(axis=1)]]
