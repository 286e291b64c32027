"""Notes on curves in space that may only be the passes of a probe or a sensor over one surface."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..fitting.noise import gate
from ..fitting.shapes.primitives import algebraic_sphere
from ..fitting.spectrum import complement
from ..polynomials.arrays import Floats
from ..polynomials.system import System

# So many curves are tried as the first of a surface's.
_MOST_SETS = 12


class Curve(NamedTuple):
    """A curve in space that was found: its named shape or None, its equations, some of its points, and their noise."""

    shape: Any
    system: System
    points: Floats
    noise: float


def passes_note(curves: Sequence[Curve], beside_a_surface: bool) -> str | None:
    """Return a note if several curves lie on one surface. The points allow both readings, so it names a hint."""
    circles, lines = ([c for c in curves if c.shape and c.shape.kind == kind] for kind in ("circle", "line"))
    return (_scan_lines(curves) if beside_a_surface else None) or _rings(circles) or _rulings(lines)


def _rings(circles: Sequence[Curve]) -> str | None:
    """A probe measures a bore or a taper in a few passes, and the points cannot tell those from circles."""
    found = [each for first in circles[:_MOST_SETS] for each in _surfaces_through(first, circles)]
    if not found:
        return None
    kind, count = max(found, key=lambda each: each[1])
    return (
        f'{count} of the circles lie on one {kind}. If they are passes of a probe, give shapes="{kind}" or dimension=2.'
    )


def _rulings(lines: Sequence[Curve]) -> str | None:
    """A probe may go along the bore too. Any three parallel lines lie on a cylinder, and the edges of a box do."""
    if len(lines) < 5:
        return None
    points = np.vstack([line.points[:50] for line in lines]) @ complement(lines[0].shape.axis[:, None])
    *centre, radius = algebraic_sphere(points)
    misfit = np.quantile(np.abs(np.linalg.norm(points - centre, axis=1) - radius), 0.9)
    if not misfit < gate(2) * lines[0].noise + 1e-8 * radius or radius > np.ptp(points, axis=0).max():
        return None
    return f'The {len(lines)} lines lie on one cylinder. If they are passes of a probe, give shapes="cylinder".'


def _scan_lines(curves: Sequence[Curve]) -> str | None:
    """A sensor's beams may be so far apart on a surface that each draws a curve of its own."""
    for first in (curve for curve in curves[:_MOST_SETS] if curve.system.frame.span == 2):
        plane = System.flat(first.system.frame)
        gaps = [np.median(plane.descend(curve.points[:50]).distances) / (curve.noise + 1e-300) for curve in curves]
        if (count := sum(gap < gate(1) for gap in gaps)) > 2:
            return f"{count} of the curves lie in one plane. If a sensor has drawn them on it, give dimension=2."
    return None


def _surfaces_through(first: Curve, circles: Sequence[Curve]) -> Iterator[tuple[str, int]]:
    """The surfaces of revolution that hold a circle and more others than any could, each with the number on it."""
    rings, tolerance = [], 3 * first.noise + 1e-8 * first.shape.radius
    for other in circles:
        offset = other.shape.centre - first.shape.centre
        height = offset @ first.shape.axis
        # The line through two centres is known better than either circle's own axis.
        leeway = tolerance * (1 + abs(height) / first.shape.radius)
        parallel = other.shape.radius * np.linalg.norm(np.cross(other.shape.axis, first.shape.axis)) < leeway
        if parallel and np.linalg.norm(offset - height * first.shape.axis) < leeway:
            rings.append((other.shape.radius, height))
    radii, heights = np.transpose(rings)
    if (count := int(np.sum(np.abs(radii - first.shape.radius) < tolerance))) > 1:
        yield "cylinder", count
    if len(rings) < 3:
        return
    if np.ptp(heights) < tolerance:
        yield "plane", len(rings)
        return
    design = np.vander(heights, 2)
    for kind, values in (("cone", radii), ("sphere", (radii**2 + heights**2) / (2 * radii.mean()))):
        if np.abs(values - design @ np.linalg.lstsq(design, values)[0]).max() < tolerance:
            yield kind, len(rings)
