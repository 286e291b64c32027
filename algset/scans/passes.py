"""Notes on curves in space that may only be the passes of a probe or a sensor over one surface."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..fitting.noise import gate
from ..fitting.shapes.primitives import algebraic_sphere
from ..fitting.spectrum import complement
from ..polynomials.arrays import Floats
from ..polynomials.system import System

# This many curves are each tried as the start of a surface that holds several.
_MOST_SETS = 12


class Curve(NamedTuple):
    """A curve in space that was found: its named shape or None, its equations, some of its points, and their noise."""

    shape: Any
    system: System
    points: Floats
    noise: float


def passes_note(curves: Sequence[Curve], beside_a_surface: bool) -> str | None:
    """Return a note if several curves lie on one surface, or None.

    The points cannot say whether the curves or the surface are meant, so the note names the argument that decides it.
    """
    circles, lines = ([c for c in curves if c.shape and c.shape.kind == kind] for kind in ("circle", "line"))
    return (_scan_lines(curves) if beside_a_surface else None) or _rings(circles) or _rulings(lines)


def _rings(circles: Sequence[Curve]) -> str | None:
    """Return a note if several circles lie on one surface, as when a probe measures a bore in a few passes."""
    found = [each for first in circles[:_MOST_SETS] for each in _surfaces_through(first, circles)]
    if not found:
        return None
    kind, count = max(found, key=lambda each: each[1])
    return (
        f'{count} of the circles lie on one {kind}. If they are passes of a probe, give shapes="{kind}" or dimension=2.'
    )


def _rulings(lines: Sequence[Curve]) -> str | None:
    """Return a note if five or more lines lie on one cylinder, as when a probe goes along a bore.

    Fewer say nothing: any three parallel lines lie on a cylinder, and so do four edges of a box.
    """
    if len(lines) < 5:
        return None
    points = np.vstack([line.points[:50] for line in lines]) @ complement(lines[0].shape.axis[:, None])
    *centre, radius = algebraic_sphere(points)
    misfit = np.quantile(np.abs(np.linalg.norm(points - centre, axis=1) - radius), 0.9)
    if not misfit < gate(2) * lines[0].noise + 1e-8 * radius or radius > np.ptp(points, axis=0).max():
        return None
    return f'The {len(lines)} lines lie on one cylinder. If they are passes of a probe, give shapes="cylinder".'


def _scan_lines(curves: Sequence[Curve]) -> str | None:
    """Return a note if three or more curves lie in one plane, as when each beam of a sensor draws its own curve."""
    for first in (curve for curve in curves[:_MOST_SETS] if curve.system.frame.span == 2):
        plane = System.flat(first.system.frame)
        gaps = [np.median(plane.descend(curve.points[:50]).distances) / (curve.noise + 1e-300) for curve in curves]
        count = sum(gap < gate(1) for gap in gaps)
        if count > 2:
            return f"{count} of the curves lie in one plane. If a sensor has drawn them on it, give dimension=2."
    return None


def _surfaces_through(first: Curve, circles: Sequence[Curve]) -> Iterator[tuple[str, int]]:
    """Yield the kind of each surface of revolution through ``first`` and other circles, and the number on it.

    A kind counts only if it holds more circles than it could be fitted to whatever their sizes.
    """
    rings = []
    tolerance = 3 * first.noise + 1e-8 * first.shape.radius
    for other in circles:
        offset = other.shape.centre - first.shape.centre
        height = offset @ first.shape.axis
        # The line through two centres is known better than either circle's own axis.
        leeway = tolerance * (1 + abs(height) / first.shape.radius)
        parallel = other.shape.radius * np.linalg.norm(np.cross(other.shape.axis, first.shape.axis)) < leeway
        if parallel and np.linalg.norm(offset - height * first.shape.axis) < leeway:
            rings.append((other.shape.radius, height))
    radii, heights = np.transpose(rings)
    count = int(np.sum(np.abs(radii - first.shape.radius) < tolerance))
    if count > 1:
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
