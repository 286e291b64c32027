"""Whether integers that satisfy some equations are nevertheless rounded measurements.

Pixels satisfy exact equations too: a digital line is a few parallel lines, a small digital circle is a few concentric
ones, and a drawing in space may have a constant height. The set that they were rounded from is the answer there.
"""

from collections.abc import Sequence
from itertools import permutations
from typing import TYPE_CHECKING

import numpy as np

from ..fitting.neighbours import local_dimension, nearest
from ..polynomials.arrays import Floats, Integers

if TYPE_CHECKING:
    from .variety import Variety

# Symmetry can put up to about so many adjacent pixels on one curve or surface of low degree.
_MOST_PIXELS = 100
# Flats must hold all but this share of the rows. Fewer other rows than the second number are not examined.
_MOST_OFF_FLATS, _FEWEST_EXAMINED = 0.05, 20
# Rows fill a flat if their own dimension is above this share of the flat's. A flat that only fixes some columns is
# common among measurements, and needs the second share.
_FILLED, _FILLED_ALONG_AXES = 0.65, 0.8
# The dimension is measured twice: on so many rows for each dimension, where noise is not seen, and on all up to 1,000.
_COARSE_ROWS, _FINE_ROWS, _NEIGHBOURS = 40, 1000, 8
# Drawings and scans have at most this dimension, and no row is this many times as far out as the typical one.
_DRAWN_DIMENSION, _GROWTH = 3, 1e3


def are_rounded(points: Floats, labels: Integers, varieties: Sequence["Variety"]) -> bool:
    """Whether distinct whole rows in random order, with these labels, are better read as rounded measurements."""
    groups = [points[labels == label] for label in range(len(varieties))]
    curved = [(variety, group) for variety, group in zip(varieties, groups, strict=True) if not variety.is_flat]
    if curved:
        one_quadric = not labels.any() and varieties[0].generators[-1].total_degree() == 2
        return not one_quadric and _are_few_pixels(points, curved)
    others = points[labels < 0]
    if len(others) > _MOST_OFF_FLATS * len(points) or _are_thin(others, points.shape[1], _FILLED):
        return True
    if any(
        _are_beside(groups[one], groups[other], varieties[other]) for one, other in permutations(range(len(groups)), 2)
    ):
        return True
    return any(
        may_hide_a_set(group, variety.dimension, variety.constants + variety.dimension == points.shape[1])
        for variety, group in zip(varieties, groups, strict=True)
    )


def may_hide_a_set(points: Floats, dimension: int, along_axes: bool) -> bool:
    """Whether the rows of a flat may be measurements of a smaller set inside it."""
    if dimension < 2:
        return False
    if dimension > _DRAWN_DIMENSION:
        return along_axes
    offsets = np.abs(points - np.median(points, axis=0)).max(axis=1)
    grows = offsets.max() > _GROWTH * np.median(offsets)
    return (
        _are_thin(points, dimension, _FILLED_ALONG_AXES)
        if along_axes
        else not grows and _are_thin(points, dimension, _FILLED)
    )


def _are_thin(points: Floats, dimension: int, share: float) -> bool:
    """Whether some rows, with their columns standardised, have less than a share of a dimension."""
    if len(points) < _FEWEST_EXAMINED:
        return False
    spreads = np.ptp(points, axis=0)
    points = (points - points[0]) / np.where(spreads > 0, spreads, 1)
    samples = points[: _COARSE_ROWS * dimension], points[:_FINE_ROWS]
    own = min(local_dimension(nearest(some, some, _NEIGHBOURS, np.arange(len(some))).squares) for some in samples)
    return own < share * dimension


def _are_beside(points: Floats, others: Floats, flat: "Variety") -> bool:
    """Whether most of some rows are within one unit of a flat, on which the ``others`` lie."""
    columns = points.shape[1]
    units = [tuple(unit) for unit in np.eye(columns, dtype=int).tolist()]
    normals = np.array([[float(f[unit] / max(map(abs, f.coeffs()))) for unit in units] for f in flat.generators])
    distances = np.hypot.reduce((points - others[0]) @ np.linalg.qr(normals.T)[0], axis=1)
    return bool(np.median(np.abs(distances)) <= 1 + 1e-9)


def _are_few_pixels(points: Floats, curved: Sequence[tuple["Variety", Floats]]) -> bool:
    """Whether each curved set has few rows, and most rows touch another, in the columns that the equations use."""
    used = np.any([np.array(f.degrees(), int) > 0 for variety, _ in curved for f in variety.generators], axis=0)
    if any(len(np.unique(group[:, used], axis=0)) > _MOST_PIXELS for _, group in curved):
        return False
    pixels = np.unique(points[:, used], axis=0)
    gaps = np.abs(pixels[:_FINE_ROWS, None] - pixels).max(axis=2)
    return bool((gaps == 1).any(axis=1).mean() > 0.5)
