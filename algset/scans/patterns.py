"""Detect and hide the pattern in which a sensor took the points.

A sensor that rounds a coordinate, a depth or a range puts its points on exact planes or spheres, called *levels*. The
search would find those, so it is given the points with enough noise added to hide them (dithering).
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import sqrt
from typing import NamedTuple

import numpy as np

from ..data.quantisation import grid_step
from ..fitting.neighbours import spread
from ..fitting.noise import median
from ..mixture.cloud import Cloud
from ..polynomials.arrays import Floats

# A rounded quantity takes at least this many values.
_FEWEST_LEVELS = 8
# Levels are uneven if the mean of some neighbouring gaps is typically this many times the narrowest of them.
_UNEVEN = 3.0
# Levels are steps of a sensor if on most of them this share of the neighbours are on others.
_MINGLED = 0.3
# Gaps are regular if they typically differ from the next by less than this share.
_REGULAR = 0.1
# Steps come from rounding if spreading the points over them makes the surfaces less than this many times as rough.
_ROUGHER = 3.0
# Normals and roughness are measured at this many points.
_PROBES = 150
# Heights on one level agree to this share of the spacing of the points.
_TOLERANCE = 1e-3
# The pairs of edges on one level have normals that agree to this.
_ALIKE = 0.004


class Height(NamedTuple):
    """The coordinate along a unit ``vector``; or, if it is ``radial``, the range from a sensor at that place."""

    vector: Floats
    radial: bool = False

    def of(self, points: Floats) -> Floats:
        """Return the height of each of some points."""
        return np.linalg.norm(points - self.vector, axis=1) if self.radial else points @ self.vector

    def gradients(self, points: Floats) -> Floats:
        """Return the unit direction in which the height rises: one for each point if it is radial, else just one."""
        return (points - self.vector) / (self.of(points)[:, None] + 1e-300) if self.radial else self.vector


class Steps(NamedTuple):
    """The ascending ``levels`` that a ``height`` takes, and the width of the step at each."""

    height: Height
    levels: Floats
    widths: Floats

    def is_mostly_level(self, points: Floats) -> bool:
        """Return whether most of some points lie within half a step of their median height."""
        heights = self.height.of(points)
        middle = median(heights)
        return bool(np.mean(np.abs(heights - middle) < np.interp(middle, self.levels, self.widths) / 2) > 0.5)

    def spread_over(self, points: Floats, rng: np.random.Generator) -> Floats:
        """Return the points, each moved at random by up to half a step in height."""
        widths = np.interp(self.height.of(points), self.levels, self.widths)
        return points + (widths * rng.uniform(-0.5, 0.5, len(points)))[:, None] * self.height.gradients(points)


@dataclass(frozen=True)
class SamplingPattern:
    """What is known of how the points were sampled.

    ``steps`` are the rounded columns, depths or ranges. ``scatter`` is the noise of the ranges if the search has met
    the sensor's beams or rows of pixels, and otherwise zero.
    """

    steps: tuple[Steps, ...] = ()
    scatter: float = 0.0
    is_of_a_sensor: bool = False

    @classmethod
    def of_columns(cls, cloud: Cloud) -> "SamplingPattern":
        """Find the columns that are rounded more coarsely than the others."""
        axes = np.eye(cloud.points.shape[1])
        grids = [axis for axis, column in zip(axes, cloud.points.T, strict=True) if grid_step(column)]
        return cls(tuple(filter(None, (_steps(cloud, Height(axis), 1e-9) for axis in grids))))

    @classmethod
    def of_sensor(cls, cloud: Cloud, origin: Floats, rng: np.random.Generator) -> "SamplingPattern":
        """Find rounded columns, or else a camera's steps of depth, or rounded ranges from the origin."""
        pattern = cls.of_columns(cloud)
        if pattern.steps:
            return pattern
        steps = _depth_steps(cloud, rng) or range_steps(cloud, [origin])
        return cls((steps,), is_of_a_sensor=True) if steps else pattern

    def dithered(self, cloud: Cloud, rng: np.random.Generator) -> Cloud:
        """Return the cloud with the noise added that hides the pattern; the same cloud if there is none to hide."""
        points = self.blurred(cloud.points, rng)
        return cloud if points is cloud.points else replace(cloud, points=points, undithered=cloud.points)

    def blurred(self, points: Floats, rng: np.random.Generator) -> Floats:
        """Return the points with the noise added that hides the pattern; the same array if there is none to hide."""
        for steps in self.steps:
            points = steps.spread_over(points, rng)
        return rng.normal(points, self.scatter) if self.scatter else points


def _depth_steps(cloud: Cloud, rng: np.random.Generator) -> Steps | None:
    """Find a camera's steps of depth, along any one direction in space, or return None.

    If hiding the steps adds much roughness, they are the treads of a real stair, and do not count.
    """
    normal = _commonest_normal(cloud) if cloud.points.shape[1] == 3 and len(cloud) > _PROBES else None
    steps = None if normal is None else _steps(cloud, *normal)
    if steps is None:
        return None
    is_stair = _roughness(cloud, steps.spread_over(cloud.points, rng)) > _ROUGHER * _roughness(cloud, cloud.points)
    return None if is_stair else steps


def range_steps(cloud: Cloud, sensors: Iterable[Floats]) -> Steps | None:
    """Return the steps of the range from the first of some sensor positions that shows any, or None.

    Only clouds in the plane or in space are tested.
    """
    if cloud.points.shape[1] > 3:
        return None
    found = (_steps(cloud, Height(sensor, True), _TOLERANCE * median(cloud.radii)) for sensor in sensors)
    return next(filter(None, found), None)


def _steps(cloud: Cloud, height: Height, tolerance: float) -> Steps | None:
    """Return the steps of a height if it takes few and regular values, as rounding makes it; otherwise None.

    Heights that differ by less than ``tolerance`` are on one level.
    """
    heights = height.of(cloud.points)
    ordered = np.sort(heights)
    levels = ordered[np.diff(ordered, prepend=-np.inf) > tolerance]
    if not _FEWEST_LEVELS <= len(levels) < len(heights) / 3:
        return None
    gaps = np.diff(levels)
    level_of = np.searchsorted(levels, heights, "right") - 1
    on_other_levels = (level_of[cloud.neighbours] != level_of[:, None]).mean(axis=1)
    mingled = median(np.bincount(level_of, on_other_levels) / np.bincount(level_of))
    regular = median(np.abs(np.diff(np.log(gaps)))) < _REGULAR or grid_step(heights)
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(gaps, 3, "edge"), 6)
    # Some of a sensor's levels have no points, so its step is the narrowest of the gaps nearby. The values that a
    # column was set to may be uneven, and a set is cut into slices unless the noise that hides them closes the gaps.
    is_uneven = median(nearby.mean(axis=1)) > _UNEVEN * median(nearby.min(axis=1))
    widths = np.full(len(levels), median(nearby.mean(axis=1))) if is_uneven else nearby.min(axis=1)
    coarse = median(widths) / sqrt(12) > 1.5 * cloud.rules.floor
    return Steps(height, levels, widths) if regular and coarse and mingled > _MINGLED else None


def _commonest_normal(cloud: Cloud) -> tuple[Height, float] | None:
    """Return the height along the commonest normal of two edges between neighbours, and the tolerance of a level.

    Return None if no normal is common. On a steep surface the edges within a level all have one direction, so those of
    different places are paired too.
    """
    rows = spread(len(cloud), _PROBES)
    edges = cloud.points[cloud.neighbours[rows, :6]] - cloud.points[rows, None]
    first, second = np.triu_indices(6, 1)
    partners = [np.roll(edges[:, second], shift, axis=0) for shift in range(3)]
    pairs = np.stack([np.vstack([edges[:, first]] * 3), np.vstack(partners)], axis=2).reshape(-1, 2, 3)
    normals = np.cross(pairs[:, 0], pairs[:, 1])
    areas = np.linalg.norm(normals, axis=1)
    wide = areas > 0.3 * np.prod(np.linalg.norm(pairs, axis=2), axis=1)
    pairs = pairs[wide]
    normals = normals[wide] / areas[wide, None]
    cells = np.abs(np.rint(normals / _ALIKE) @ (4 / _ALIKE) ** np.arange(3))
    values, counts = np.unique(cells, return_counts=True)
    if counts.max(initial=0) < _PROBES / 10:
        return None
    level = pairs[cells == values[counts.argmax()]].reshape(-1, 3)
    direction = np.linalg.svd(level, full_matrices=False)[2][-1]
    return Height(direction), 20 * sqrt(np.mean((level @ direction) ** 2)) + _TOLERANCE * median(cloud.radii)


def _roughness(cloud: Cloud, points: Floats) -> float:
    """Return how far neighbourhoods are from a quadratic graph over their plane, as the 85th percentile."""
    patches = points[cloud.neighbours[spread(len(cloud), _PROBES)]]
    left, singular, _ = np.linalg.svd(patches - patches.mean(axis=1, keepdims=True), full_matrices=False)
    u, v, heights = left.transpose(2, 0, 1)
    basis = np.linalg.qr(np.stack([np.ones_like(u), u, v, u * u, u * v, v * v], axis=2))[0]
    residuals = heights - np.einsum("pnt,pt->pn", basis, np.einsum("pnt,pn->pt", basis, heights))
    return float(np.quantile(singular[:, 2] * np.linalg.norm(residuals, axis=1), 0.85))
